package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A Job is work on a range of indices.
type Job interface {
	// Do processes the indices in [first, end). Calls with the same worker number never overlap.
	Do(worker, first, end int)
}

// A Pool spreads jobs over cores, one job at a time, without allocating. A nil *Pool uses the caller alone.
type Pool struct {
	count         int
	wake          chan struct{}
	sleepingCount atomic.Int32
	jobAnnounced  atomic.Bool
	// started counts jobs, and blocked is true once the caller has stopped spinning for the end of one.
	started atomic.Uint32
	blocked atomic.Bool

	job         Job
	size, grain int
	chunks      int64
	done        sync.WaitGroup
	// Each on its own cache line: idle workers spin on the first, and the caller the second.
	_          [64]byte
	unclaimed  atomic.Int64
	_          [64]byte
	unfinished atomic.Int64
}

// Waking a thread takes as long as posing hundreds of characters, so a thread spins before it sleeps: for spinTimeout after a
// job, and for extendedSpinTimeout if another job has been announced or it is the caller.
const spinTimeout, extendedSpinTimeout = 50 * time.Microsecond, 500 * time.Microsecond

// New returns a pool of count threads, the caller among them, or of one for each core if count is not positive.
func New(count int) *Pool {
	if count <= 0 {
		count = runtime.GOMAXPROCS(0)
	}
	p := &Pool{count: count, wake: make(chan struct{}, count)}
	for worker := 1; worker < count; worker++ {
		p.sleepingCount.Add(1)
		go p.runWorker(worker)
	}
	return p
}

// Count returns the number of threads, which worker numbers stay below.
func (p *Pool) Count() int {
	if p == nil {
		return 1
	}
	return p.count
}

// Close ends the pool's goroutines. Call it once.
func (p *Pool) Close() {
	if p != nil {
		close(p.wake)
	}
}

// Grain returns the number of indices in a chunk of perChunk units of work, given that size indices total work units.
func Grain(size, work, perChunk int) int { return max(perChunk*size/max(work, 1), 1) }

// Run runs job on size indices, in chunks of grain, and returns when it has finished.
func (p *Pool) Run(job Job, size, grain int) {
	p.start(job, size, grain, 1)
	p.Wait()
}

// RunShortJob is Run for chunks of a few microseconds. It wakes sleeping threads only if there are many chunks.
func (p *Pool) RunShortJob(job Job, size, grain int) {
	const chunksPerThread = 10
	p.start(job, size, grain, chunksPerThread)
	p.Wait()
}

// Start starts job on the other threads. The caller may do other work before it joins them in [Pool.Wait].
func (p *Pool) Start(job Job, size, grain int) {
	if p != nil {
		p.jobAnnounced.Store(false)
	}
	p.start(job, size, grain, 1)
}

func (p *Pool) start(job Job, size, grain, chunksPerThread int) {
	if p.Count() == 1 || size <= grain {
		job.Do(0, 0, size)
		return
	}
	p.job, p.size, p.grain, p.chunks = job, size, grain, int64((size+grain-1)/grain)
	p.done.Add(1)
	p.started.Add(1)
	p.unfinished.Store(p.chunks)
	p.unclaimed.Store(p.chunks)
	p.ensureAwake(int(p.chunks) / chunksPerThread)
}

// WakeWorkers announces a [Pool.Start], so that the threads are awake by then, and for the jobs that lead up to it.
func (p *Pool) WakeWorkers() {
	if p != nil {
		p.jobAnnounced.Store(true)
		p.ensureAwake(p.count)
	}
}

// ensureAwake ensures that this many threads, the caller among them, are awake.
func (p *Pool) ensureAwake(count int) {
	sleepingCount := int(p.sleepingCount.Load())
	for range min(sleepingCount, count-(p.count-sleepingCount)) {
		p.sleepingCount.Add(-1)
		p.wake <- struct{}{}
	}
}

// Wait helps with the started job until it is finished.
func (p *Pool) Wait() {
	if p == nil {
		return
	}
	p.runChunks(0)
	for start := time.Now(); p.unfinished.Load() > 0 && time.Since(start) < extendedSpinTimeout; {
	}
	if p.unfinished.Load() > 0 {
		p.blocked.Store(true)
		p.done.Wait()
		p.blocked.Store(false)
	}
	p.job = nil
}

func (p *Pool) runWorker(worker int) {
	for range p.wake {
		for idle, lastStarted := time.Now(), p.started.Load(); p.shouldSpin(time.Since(idle)); {
			// A job whose chunks were all claimed by other workers still resets the idle timer.
			if started := p.started.Load(); p.runChunks(worker) || started != lastStarted {
				idle, lastStarted = time.Now(), started
			}
		}
		p.sleepingCount.Add(1)
	}
}

func (p *Pool) shouldSpin(idle time.Duration) bool {
	return idle < spinTimeout || idle < extendedSpinTimeout && p.jobAnnounced.Load()
}

// runChunks runs chunks until none is left, and reports whether it found any. The job's fields are read only after a claim,
// which keeps the job from ending.
func (p *Pool) runChunks(worker int) (worked bool) {
	for p.unclaimed.Load() > 0 {
		remaining := p.unclaimed.Add(-1)
		if remaining < 0 {
			break
		}
		first := int(p.chunks-1-remaining) * p.grain
		p.job.Do(worker, first, min(first+p.grain, p.size))
		if worked = true; p.unfinished.Add(-1) == 0 {
			if p.done.Done(); p.blocked.Load() {
				runtime.Gosched() // The caller is now queued behind this goroutine, which is about to spin.
			}
		}
	}
	return worked
}
