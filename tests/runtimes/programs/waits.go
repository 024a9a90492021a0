// Usage: waits UNIT_MS. Waits one unit in several ways, and prints the nanoseconds of each.
package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"time"
)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func measure(name string, wait func()) {
	start := time.Now()
	wait()
	fmt.Println(name, time.Since(start).Nanoseconds())
}

func main() {
	unit, err := time.ParseDuration(os.Args[1] + "ms")
	must(err)
	measure("sleep", func() { time.Sleep(unit) })
	measure("context", func() {
		limited, cancel := context.WithTimeout(context.Background(), unit)
		defer cancel()
		<-limited.Done()
	})
	measure("answer", func() {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		must(err)
		time.AfterFunc(unit, func() {
			runtime.GC()
			socket.WriteTo([]byte("x"), socket.LocalAddr())
		})
		must(socket.SetReadDeadline(time.Now().Add(1000 * unit)))
		_, _, err = socket.ReadFrom(make([]byte, 1))
		must(err)
	})
	measure("child", func() { must(exec.Command("sleep", fmt.Sprint(unit.Seconds())).Run()) })
}
