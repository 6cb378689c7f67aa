package timeslice

import "time"

const (
	sliceDuration = 4 * time.Millisecond
	// Reading the clock is a call to JavaScript, so Yield does it once in callsPerCheck calls.
	callsPerCheck = 256
)

// There is one thread, and these are reset whenever the computation gives it up.
var (
	sliceEnd time.Time
	// remainingCalls counts down to the next check, and is 0 outside a slice.
	remainingCalls int
)

// Run calls compute, in which [Yield] suspends the goroutine every 4 ms. compute must not block otherwise.
func Run(compute func()) {
	defer func() { remainingCalls = 0 }()
	startSlice()
	compute()
}

// Yield lets the browser run if the caller is within [Run] and its time slice has ended.
func Yield() {
	if remainingCalls > 0 {
		countCall()
	}
}

func countCall() {
	if remainingCalls--; remainingCalls > 0 {
		return
	}
	if time.Now().After(sliceEnd) {
		startSlice()
	}
	remainingCalls = callsPerCheck
}

// startSlice sleeps, because Go returns to the browser only when every goroutine is blocked.
func startSlice() {
	time.Sleep(time.Millisecond)
	sliceEnd, remainingCalls = time.Now().Add(sliceDuration), callsPerCheck
}
