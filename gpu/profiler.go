package gpu

import (
	"slices"
	"strings"
	"time"

	"github.com/sinew/sinew/gpu/internal/driver"
)

const (
	maxTimedPasses        = 256
	timestampBytes        = 8
	maxPendingSubmissions = 4
)

// Timing is the GPU's time for the passes of one label in one submission.
type Timing struct {
	Label    string
	Passes   int
	Duration time.Duration
}

// Profiler times passes on the GPU, without ever waiting for it. It times the first 256 passes of a submission, and
// skips a submission if four are still unread. On an adapter without timestamps it reports nothing.
type Profiler struct {
	queries object
	period  float64 // nanoseconds per tick
	// buffers are a readback buffer for each pending submission, and then the one that queries are resolved to.
	buffers   []*Buffer
	labels    [maxPendingSubmissions][]string // of each pending submission's passes
	ringIndex int                             // the submission being recorded, which is also the oldest
	enc       *Encoder                        // that is recording it
	timings   []Timing
}

// NewProfiler creates a profiler, for Encoder.Profile.
func (d *Device) NewProfiler() (*Profiler, error) {
	defer d.lock().Unlock()
	p := &Profiler{queries: object{dev: d, kind: driver.KindQuerySet, label: "profiler"}}
	if !d.adapter.Timestamps || d.terminalError != nil {
		return nilOnError(p, d.terminalError)
	}
	p.period = float64(d.backend.TimestampPeriod())
	err := p.queries.create(nil, 0, &driver.QuerySetDescriptor{Type: driver.QueryTimestamp, Count: 2 * maxTimedPasses})
	for err == nil && len(p.buffers) <= maxPendingSubmissions {
		var b *Buffer
		usage := driver.Select(len(p.buffers) < maxPendingSubmissions, BufferMapRead, bufferQueryResolve)
		if b, err = d.newBuffer(BufferDesc{Label: "profiler", Size: 2 * maxTimedPasses * timestampBytes, Usage: usage}, false); err == nil {
			p.buffers = append(p.buffers, b)
		}
	}
	if err != nil {
		p.releaseLocked()
	}
	return nilOnError(p, err)
}

// Profile makes p time the encoder's passes from now on, in this submission and later ones. Nil stops that.
// A profiler times one encoder's submission at a time.
func (e *Encoder) Profile(p *Profiler) {
	defer e.dev.lock().Unlock()
	if p != nil && p.queries.dev != e.dev {
		e.setError(errorf("encoder %q and the profiler belong to different devices", e.label))
	} else if p != e.profiler {
		e.profiler.detachEncoder(e)
		e.profiler = p
	}
}

// allocateTimestamps returns where a new pass writes its timestamps, or nil if it is not timed.
func (p *Profiler) allocateTimestamps(e *Encoder, label string) *driver.PassTimestampWrites {
	if p == nil || p.queries.handle == 0 {
		return nil
	}
	labels := &p.labels[p.ringIndex]
	if p.enc == nil {
		if p.collectTimings(); p.buffers[p.ringIndex].mapping.State != driver.Unmapped {
			return nil
		}
		p.enc, *labels = e, (*labels)[:0]
	}
	n := len(*labels)
	if p.enc != e || n == maxTimedPasses {
		return nil
	}
	// Keeping the caller's string would move its whole descriptor to the heap. The previous copy usually matches.
	if *labels = slices.Grow(*labels, 1)[:n+1]; (*labels)[n] != label {
		(*labels)[n] = strings.Clone(label)
	}
	writes := &e.dev.scratch.timestamps
	*writes = driver.PassTimestampWrites{QuerySet: p.queries.handle, BeginningOfPassWriteIndex: uint32(2 * n), EndOfPassWriteIndex: uint32(2*n + 1)}
	return writes
}

func (p *Profiler) isRecording(e *Encoder) bool { return p != nil && p.enc == e }

func (p *Profiler) resolveQueries(e *Encoder) {
	if p.isRecording(e) {
		resolved, queryCount := p.buffers[maxPendingSubmissions], 2*len(p.labels[p.ringIndex])
		e.setError(e.dev.backend.Record(driver.ResolveQuerySet, e.handle, driver.Args{p.queries.handle, 0, uintptr(queryCount), resolved.handle}))
		e.copyBuffer(p.buffers[p.ringIndex], 0, resolved, 0, queryCount*timestampBytes)
	}
}

func (p *Profiler) onSubmit(e *Encoder) {
	if p.isRecording(e) {
		e.setError(p.buffers[p.ringIndex].startMap())
		p.ringIndex = (p.ringIndex + 1) % maxPendingSubmissions
	}
}

func (p *Profiler) detachEncoder(e *Encoder) {
	if p.isRecording(e) {
		p.enc = nil
	}
}

// collectTimings reads the submissions that have finished, oldest first.
func (p *Profiler) collectTimings() {
	for age := range maxPendingSubmissions {
		i := (p.ringIndex + age) % maxPendingSubmissions
		if b := p.buffers[i]; b.mapping.State != driver.Unmapped && b.mapping.State != driver.MapPending {
			if memory, err := b.getMappedRange(); err == nil {
				p.sumTimings(p.labels[i], Slice[uint64](memory))
			}
			_ = b.unmap(0) // Only a lost device fails here, and the next Submit reports that.
		}
	}
}

func (p *Profiler) sumTimings(labels []string, timestamps []uint64) {
	p.timings = p.timings[:0]
	for i, label := range labels {
		index := slices.IndexFunc(p.timings, func(t Timing) bool { return t.Label == label })
		if index < 0 {
			index, p.timings = len(p.timings), append(p.timings, Timing{Label: label})
		}
		p.timings[index].Passes++
		if begin, end := timestamps[2*i], timestamps[2*i+1]; end > begin {
			p.timings[index].Duration += time.Duration(float64(end-begin) * p.period)
		}
	}
}

// Timings appends to dst the times of the latest submission that the GPU has finished, in the order of their passes.
func (p *Profiler) Timings(dst []Timing) []Timing {
	defer p.queries.dev.lock().Unlock()
	if p.queries.handle != 0 {
		p.collectTimings()
	}
	return append(dst, p.timings...)
}

// Release releases the profiler. Encoders that have it stop timing.
func (p *Profiler) Release() {
	if p != nil {
		defer p.queries.dev.lock().Unlock()
		p.releaseLocked()
	}
}

func (p *Profiler) releaseLocked() {
	p.enc = nil
	p.queries.releaseLocked()
	for _, b := range p.buffers {
		b.releaseLocked()
	}
}
