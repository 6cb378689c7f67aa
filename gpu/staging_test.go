package gpu_test

import (
	"errors"
	"sync"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestStagingRingMatchesASlice(t *testing.T) {
	dev := gputest.Device(t)
	const words = 100_000
	rapid.Check(t, func(r *rapid.T) {
		dst, expected := must(dev.NewBuffer(gpu.BufferDesc{Size: 4 * words})), make([]uint32, words)
		ring, enc := dev.NewStagingRing(rapid.IntRange(0, 3).Draw(r, "frames")), dev.NewEncoder("staging")
		defer dst.Release()
		defer ring.Release()
		var baseValue uint32
		for range rapid.IntRange(1, 7).Draw(r, "submissions") {
			var writers sync.WaitGroup
			outcome := rapid.SampledFrom([]string{"submit", "submit", "discard", "fail"}).Draw(r, "outcome")
			for range rapid.IntRange(0, 4).Draw(r, "uploads") {
				start := rapid.IntRange(0, words-1).Draw(r, "start")
				n := words - start - rapid.IntRange(0, words-start-1).Draw(r, "slack")
				memory := gpu.Slice[uint32](must(ring.Upload(enc, dst, 4*start, 4*n)))
				if address := uintptr(unsafe.Pointer(&memory[0])); address%gpu.UploadAlignment != 0 || len(memory) != n {
					r.Fatalf("%d words at %#x, expected %d aligned", len(memory), address, n)
				}
				baseValue += words
				first := baseValue
				writers.Go(func() { fillSequence(memory, first) })
				if outcome == "submit" {
					fillSequence(expected[start:start+n], first)
				}
			}
			writers.Wait()
			switch outcome {
			case "submit":
				requireNoError(t, enc.Submit())
			case "discard":
				enc.Discard()
			default:
				enc.CopyBuffer(dst, 0, dst, 4, 4)
				expectError(t, enc.Submit(), "same buffer")
			}
		}
		for i, got := range readWords(t, dst) {
			if got != expected[i] {
				r.Fatalf("word %d is %d, expected %d", i, got, expected[i])
			}
		}
	})
}

func fillSequence(words []uint32, first uint32) {
	for i := range words {
		words[i] = first + uint32(i)
	}
}

func TestStagingRingStopsAllocatingThenShrinks(t *testing.T) {
	dev := gputest.Device(t)
	dst := must(dev.NewBuffer(gpu.BufferDesc{Size: 4 << 20}))
	ring, enc := dev.NewStagingRing(0), dev.NewEncoder("staging")
	run := func(frames int, sizes ...int) gpu.Stats {
		for range frames {
			for _, size := range sizes {
				must(ring.Upload(enc, dst, 0, size))
			}
			requireNoError(t, enc.Submit())
		}
		return dev.Stats()
	}
	afterWarmup := run(2, 64, 2<<20, 300<<10)
	if steady := run(3*gpu.TrimIntervalFrames, 64, 2<<20, 300<<10); steady.Created != afterWarmup.Created {
		t.Errorf("Created is %+v after steady frames, expected %+v", steady.Created, afterWarmup.Created)
	}
	if retainedBytes := run(5*gpu.TrimIntervalFrames, 64).BufferBytes - dst.Size(); retainedBytes > 1<<20 {
		t.Errorf("small frames retain %d bytes, expected at most 1 MiB", retainedBytes)
	}
	if retainedBytes := run(gpu.IdleTimeoutSubmits).BufferBytes - dst.Size(); retainedBytes != 0 {
		t.Errorf("an idle ring retains %d bytes, expected 0", retainedBytes)
	}
}

func TestStagingRingUploadsMoreThanMaxBufferSize(t *testing.T) {
	dev := gputest.Device(t)
	ring, enc := dev.NewStagingRing(1), dev.NewEncoder("staging")
	size := dev.Limits().MaxBufferSize/2 + 64
	dst := must(dev.NewBuffer(gpu.BufferDesc{Size: size + 4}))
	must(ring.Upload(enc, dst, 4, size))[size-4] = 1
	must(ring.Upload(enc, dst, 0, size))[size-4] = 2
	requireNoError(t, enc.Submit())
	end := make([]byte, 5)
	requireNoError(t, dst.Read(size-4, end))
	expectEqual(t, []byte{end[0], end[4]}, 2, 1)
}

func TestStagingRingCountsOnlyWaitsForTheGPU(t *testing.T) {
	dev := gputest.Device(t)
	dst, ring, enc := newBuffer[uint32](dev, 0, 1), dev.NewStagingRing(1), dev.NewEncoder("staging")
	var waited []bool
	for frame := range 3 {
		before := dev.Waited()
		must(ring.Upload(enc, dst, 0, 4))
		requireNoError(t, enc.Submit())
		if waited = append(waited, dev.Waited() > before); frame == 0 {
			requireNoError(t, dev.Wait())
		}
	}
	expectEqual(t, waited, false, false, true)
}

func TestStagingRingRejectsInvalidUse(t *testing.T) {
	dev := gputest.Device(t)
	dst := newBuffer[uint32](dev, 0, 1)
	ring, first, second := dev.NewStagingRing(0), dev.NewEncoder("first"), dev.NewEncoder("second")
	expectError(t, getError(ring.Upload(first, dst, 0, 3)), "multiples of four")
	first.Discard()
	expectError(t, getError(ring.Upload(gputest.Device(t).NewEncoder("other"), dst, 0, 4)), "different devices")
	must(ring.Upload(first, dst, 0, 4))
	expectError(t, getError(ring.Upload(second, dst, 0, 4)), `in use by encoder "first"`)
	ring.Release()
	if err := first.Submit(); !errors.Is(err, gpu.ErrReleased) {
		t.Errorf("Submit after the ring's Release returned %v, expected ErrReleased", err)
	}
}

func TestStagingMemoryIsWritableAfterFinish(t *testing.T) {
	dev := gputest.Device(t)
	enc, ring, dst := dev.NewEncoder("frame"), dev.NewStagingRing(0), newBuffer[uint32](dev, 0, 0)
	for frame := range uint32(5) {
		memory := must(ring.Upload(enc, dst, 0, 4))
		enc.Finish()
		enc.Finish()
		gpu.Slice[uint32](memory)[0] = 7 + frame
		if frame == 2 {
			enc.Discard()
			continue
		}
		requireNoError(t, enc.Submit())
		expectEqual(t, readWords(t, dst), 7+frame)
	}
}

// A mapped buffer fails the submission after the ring has unmapped its chunks.
func TestStagingRingRemapsAfterAFailedSubmit(t *testing.T) {
	dev := gputest.Device(t)
	enc, ring, dst := dev.NewEncoder("frame"), dev.NewStagingRing(0), newBuffer[uint32](dev, 0, 0)
	mapped := newBuffer[uint32](dev, gpu.BufferMapRead, 0)
	must(ring.Upload(enc, dst, 0, 4))
	enc.ClearBuffer(mapped, 0, 4)
	requireNoError(t, mapped.Map())
	expectError(t, enc.Submit(), "is mapped")
	expectError(t, getError(ring.Upload(enc, dst, 4, 4)), "a range within 4 bytes")
	expectError(t, enc.Err(), "a range within 4 bytes")
	enc.Discard()
	gpu.Slice[uint32](must(ring.Upload(enc, dst, 0, 4)))[0] = 7
	requireNoError(t, enc.Submit())
	expectEqual(t, readWords(t, dst), 7)
}
