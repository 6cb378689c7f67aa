package posetable

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// A spinSampler turns every node about Y, at the rate in radians per second that it has for each clip.
type spinSampler struct {
	rates []float32
	pose  asset.Pose
}

func (s *spinSampler) SampleClip(model *asset.Model, clipIndex int, time float32) (*asset.Pose, error) {
	s.pose.Nodes, s.pose.Bounds = s.pose.Nodes[:0], model.Bounds
	matrix := mgl32.HomogRotate3DY(s.rates[clipIndex] * time)
	for range model.Rest.Nodes {
		s.pose.Nodes = append(s.pose.Nodes, matrix)
	}
	return &s.pose, nil
}

// createModel returns a triangle on each of nodeCount nodes, with clips of these durations.
func createModel(t *testing.T, nodeCount int, durations ...float32) *asset.Model {
	triangle := &asset.Geometry{Positions: []mgl32.Vec3{{}, {1, 0, 0}, {0, 1, 0}}}
	source := &asset.Source{Nodes: slices.Repeat([]asset.SourceNode{{Node: asset.NewNode("node", -1), Mesh: []*asset.Geometry{triangle}}}, nodeCount)}
	for _, duration := range durations {
		source.Clips = append(source.Clips, &asset.Clip{Duration: duration})
	}
	model, err := asset.NewModel(source)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestFrameRateFollowsMotion(t *testing.T) {
	rates := []float32{0, 4, 16, 40, 1000}
	table := Get(createModel(t, 1, 1, 1, 1, 1, 1), &spinSampler{rates: rates})
	for i, rate := range rates {
		// A chord lies 1 − cos(angle/2) inside its arc.
		expected := uint32(minFrameRate)
		for expected < maxFrameRate && 1-math.Cos(float64(rate)/float64(expected)/2) > maxError/limbLength {
			expected *= 2
		}
		if actual := table.Clips[i].IntervalCount; actual != expected {
			t.Errorf("a clip that turns at %v rad/s has %d intervals, expected %d", rate, actual, expected)
		}
	}
}

func TestMemoryIsBoundedForLongClips(t *testing.T) {
	durations := append(slices.Repeat([]float32{30}, 20), 1, 0, 1e30)
	model := createModel(t, 64, durations...)
	table := Get(model, &spinSampler{rates: make([]float32, len(durations))})
	if size := 64 * len(table.matrices); size > maxMatrixBytes || size < maxMatrixBytes*9/10 {
		t.Errorf("the matrices take %d bytes, expected nearly all of %d", size, maxMatrixBytes)
	}
	if short, empty := table.Clips[20].IntervalCount, table.Clips[21].IntervalCount; short != minFrameRate || empty != 1 {
		t.Errorf("the clips of 1 s and 0 s have %d and %d intervals, expected %d and 1", short, empty, minFrameRate)
	}
	if count, limit := len(table.Encode([]*asset.Model{model, model, model})), maxMatrixBytes/16+maxBakedTexelCount; count > limit {
		t.Errorf("the texture has %d texels, expected at most %d", count, limit)
	}
}
