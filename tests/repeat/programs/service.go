// Clients call an HTTP service on loopback, and one loop selects among their answers and a ticker.
package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"
)

const clients, calls = 4, 6

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	runtime.GOMAXPROCS(4) // Otherwise one CPU means one thread for all goroutines.
	var served atomic.Int32
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go http.Serve(listener, http.HandlerFunc(func(reply http.ResponseWriter, call *http.Request) {
		number := served.Add(1)
		time.Sleep(time.Duration(number%3) * 5 * time.Millisecond)
		fmt.Fprintf(reply, "%s was call %d", call.URL.Path, number)
	}))

	answers := [2]chan string{make(chan string), make(chan string, clients)}
	for client := 0; client < clients; client++ {
		go func(client int) {
			for call := 0; call < calls; call++ {
				reply := must(http.Get(fmt.Sprintf("http://%s/%d/%d", listener.Addr(), client, call)))
				text := must(io.ReadAll(reply.Body))
				reply.Body.Close()
				answers[client%2] <- string(text)
			}
		}(client)
	}

	start := time.Now()
	ticker := time.NewTicker(5 * time.Millisecond)
	for left := clients * calls; left > 0; {
		select {
		case text := <-answers[0]:
			fmt.Println("even:", text)
			left--
		case text := <-answers[1]:
			fmt.Println("odd:", text)
			left--
		case <-ticker.C:
			fmt.Println("tick at", time.Since(start))
		}
	}
	fmt.Println("done")
}
