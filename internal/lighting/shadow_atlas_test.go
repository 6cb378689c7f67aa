package lighting

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// newLightFrame returns a frame whose camera sees lightCount point lights of random ranges.
func newLightFrame(t *testing.T, lightCount int) *scene.Frame {
	frame, random := new(scene.Frame), rand.New(rand.NewPCG(1, 2))
	camera, err := systems.NewView(components.Camera{}, mgl32.Ident4(), 1920, 1080)
	if err != nil {
		t.Fatal(err)
	}
	frame.Views[0].Camera = camera
	frame.Views[0].Viewport = image.Rect(0, 0, 1920, 1080)
	for i := range lightCount {
		reach := 0.2 + 8*random.Float32()*random.Float32()
		frame.Lights = append(frame.Lights, scene.Light{
			Light: components.Light{Kind: asset.PointLight, Range: reach}, Reach: reach, Key: uint64(i),
			Position: mgl32.Vec3{20*random.Float32() - 10, 20*random.Float32() - 10, -40},
		})
	}
	return frame
}

func TestAtlasBlocksAreDisjointAndOrderedBySize(t *testing.T) {
	for _, lightCount := range []int{1, 5, 128, 1000} {
		frame := newLightFrame(t, lightCount)
		new(AtlasAllocator).Allocate(frame)
		maps, atlas := frame.LocalShadows.Maps, image.Rect(0, 0, 4096, 4096)
		if len(maps) != min(lightCount, scene.MaxLocalShadows) {
			t.Errorf("%d lights have %d maps, expected %d", lightCount, len(maps), min(lightCount, scene.MaxLocalShadows))
		}
		for i, m := range maps {
			for _, earlier := range maps[:i] {
				if m.Block.Overlaps(earlier.Block) || m.Block.Dx() > earlier.Block.Dx() || !m.Block.In(atlas) {
					t.Fatalf("of %d lights, block %v follows %v, expected a disjoint one in the atlas that is no larger", lightCount, m.Block, earlier.Block)
				}
			}
		}
	}
}

func TestAtlasLayoutIsStableAndIndependentOfHistory(t *testing.T) {
	var allocator AtlasAllocator
	frame, fresh := newLightFrame(t, 128), newLightFrame(t, 128)
	allocator.Allocate(frame)
	for _, m := range frame.LocalShadows.Maps {
		m.DirtyFaces.Store(0)
	}
	frame.Lights, fresh.Lights = frame.Lights[1:], fresh.Lights[1:]
	allocator.Allocate(frame)
	new(AtlasAllocator).Allocate(fresh)
	dirtyCount := 0
	for i, light := range frame.Lights {
		if expected := fresh.Lights[i].Shadow.Block; light.Shadow.Block != expected {
			t.Errorf("the block of light %d is %v, expected a new allocator's %v", i, light.Shadow.Block, expected)
		}
		dirtyCount += int(min(light.Shadow.DirtyFaces.Load(), 1))
	}
	if dirtyCount > 16 {
		t.Errorf("removing one of 128 lights invalidates %d maps, expected at most 16", dirtyCount)
	}
}
