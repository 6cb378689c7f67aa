package lua

import (
	"context"
	"runtime"
	"time"
)

// A timeLimit is a timer that the script's goroutine can pause.
type timeLimit struct {
	timeout  time.Duration
	deadline time.Time
	timer    *time.Timer
}

func newTimeLimit(timeout time.Duration) *timeLimit {
	return &timeLimit{timeout, time.Now().Add(timeout), time.NewTimer(timeout)}
}

func (l *timeLimit) pause() (resume func()) {
	remaining := time.Until(l.deadline)
	l.timer.Stop()
	return func() {
		l.deadline = time.Now().Add(remaining)
		l.timer.Reset(remaining)
	}
}

// A yieldingContext lets other goroutines run while a script polls it. WebAssembly has no preemption, so the one that
// enforces the limits would otherwise never run. It is not safe on several threads.
type yieldingContext struct {
	context.Context
	pollCount int
}

func (c *yieldingContext) Done() <-chan struct{} {
	const pollsPerYield = 1024
	if c.pollCount++; c.pollCount%pollsPerYield == 0 {
		runtime.Gosched()
	}
	return c.Context.Done()
}

func (c *yieldingContext) Err() error {
	c.Done()
	return c.Context.Err()
}
