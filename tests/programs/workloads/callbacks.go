// Goroutines call C, which calls back into Go, which grows its stack and panics.
package main

/*
#include <stdlib.h>
extern int compare(void *, void *);
*/
import "C"

import (
	"fmt"
	"os/exec"
	"runtime"
	"unsafe"
)

func depth(n int) int {
	if n == 0 {
		return 0
	}
	return depth(n-1) + 1
}

//export compare
func compare(left, right unsafe.Pointer) C.int {
	defer func() { _ = recover() }()
	if depth(100) != 100 || *(*C.int)(left) == *(*C.int)(right) {
		panic("equal")
	}
	return *(*C.int)(left) - *(*C.int)(right)
}

func median(seed int, results chan<- int) {
	var numbers [500]C.int
	for i := range numbers {
		numbers[i] = C.int((i + seed) * 7919 % 401)
	}
	C.qsort(unsafe.Pointer(&numbers[0]), C.size_t(len(numbers)), C.sizeof_int, (*[0]byte)(C.compare))
	runtime.GC()
	results <- int(numbers[len(numbers)/2])
}

func main() {
	results, sum := make(chan int), 0
	for seed := 0; seed < 32; seed++ {
		go median(seed, results)
	}
	for seed := 0; seed < 32; seed++ {
		sum += <-results
	}
	child, err := exec.Command("echo", "child").Output()
	fmt.Println(sum, string(child), err)
}
