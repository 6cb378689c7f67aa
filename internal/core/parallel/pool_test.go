package parallel_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/sinew/sinew/internal/core/parallel"
)

type countingJob []atomic.Int32

func (c countingJob) Do(_, first, end int) {
	for i := first; i < end; i++ {
		c[i].Add(1)
	}
}

func TestRunProcessesEachIndexOnce(t *testing.T) {
	pool := parallel.New(5)
	defer pool.Close()
	for size := range 1000 {
		counts := make(countingJob, size%97)
		if size%7 == 0 {
			pool.WakeWorkers()
		}
		pool.Run(counts, len(counts), 1+size%5)
		for i := range counts {
			if done := counts[i].Load(); done != 1 {
				t.Fatalf("index %d of %d was processed %d times, expected 1", i, len(counts), done)
			}
		}
	}
}

// A slowCountingJob keeps the other threads busy for longer than the caller spins.
type slowCountingJob struct{ countingJob }

func (c slowCountingJob) Do(worker, first, end int) {
	time.Sleep(time.Duration(1+3*min(worker, 1)) * time.Millisecond)
	c.countingJob.Do(worker, first, end)
}

func TestRunWaitsForSlowWorker(t *testing.T) {
	pool, counts := parallel.New(3), make(countingJob, 3)
	defer pool.Close()
	for round := range int32(20) {
		pool.Run(slowCountingJob{counts}, len(counts), 1)
		for i := range counts {
			if done := counts[i].Load(); done != round+1 {
				t.Fatalf("index %d was processed %d times in %d rounds", i, done, round+1)
			}
		}
	}
}
