// Takes an hour's ticks at 10 Hz, and prints the nanoseconds that passed and the ticks that were off.
package main

import (
	"fmt"
	"time"
)

func main() {
	const period = 100 * time.Millisecond
	start := time.Now()
	ticker := time.NewTicker(period)
	off := 0
	for due := period; due <= time.Hour; due += period {
		<-ticker.C
		if time.Since(start) != due {
			off++
		}
	}
	fmt.Println(time.Since(start).Nanoseconds(), off)
}
