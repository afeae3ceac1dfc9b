// go-tasks yield|spawn|hand-off|sleep COUNT: bench/tasks.c for goroutines, on one core.
package main

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

const batch = 100

// many runs a goroutine for each slot and joins them. Each says how many operations it completed.
func many(completed []int, task func(i int) int) (sum int) {
	var group sync.WaitGroup
	group.Add(len(completed))
	for i := range completed {
		i := i
		go func() {
			completed[i] = task(i)
			group.Done()
		}()
	}
	group.Wait()
	for _, n := range completed {
		sum += n
	}
	return sum
}

func main() {
	runtime.GOMAXPROCS(1)
	count, err := strconv.Atoi(os.Args[2])
	if err != nil {
		panic(err)
	}
	done := 0
	switch os.Args[1] {
	case "yield":
		done = many(make([]int, 2), func(i int) (turns int) {
			for ; turns < (count+i)/2; turns++ {
				runtime.Gosched()
			}
			return turns
		})
	case "spawn":
		completed := make([]int, batch)
		for i := 0; i < count/batch; i++ {
			done += many(completed, func(int) int { return 1 })
		}
	case "hand-off":
		there, back := make(chan int), make(chan int)
		done = many(make([]int, 2), func(i int) (passes int) {
			for ; passes < count/2; passes++ {
				if i == 0 {
					there <- passes
					<-back
				} else {
					back <- <-there
				}
			}
			return passes
		})
	case "sleep":
		var started int64
		done = many(make([]int, count), func(int) int {
			atomic.AddInt64(&started, 1)
			for {
				time.Sleep(500 * time.Millisecond)
				if atomic.LoadInt64(&started) == int64(count) {
					return 1
				}
			}
		})
	}
	fmt.Println(done)
}
