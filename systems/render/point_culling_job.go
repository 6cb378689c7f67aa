package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/lod"
	"github.com/sinew/sinew/internal/scene"
)

// cullingJob is CullingJob in point_culling_job.wgsl.
type cullingJob struct {
	center      mgl32.Vec3
	radius      float32
	camera      mgl32.Vec3
	hysteresis  float32
	sortAxis    mgl32.Vec3
	pointCount  uint32
	partCount   uint32
	diagonal    float32
	rasterParts uint32
	levels      [levelsPerView]cullingLevel
	_           uint32
	views       [maxViewCount]cullingView
}

type cullingLevel struct {
	error, smallPixelSize, triangleCount   float32
	firstCluster, clusterCount, firstBlock uint32
}

type cullingView struct {
	volume                            scene.CullingPlanes
	maxError                          float32
	orthographic, levelCount          uint32
	firstLevel                        uint32
	pixelSize, minRasterTriangleCount float32
	_                                 uint32
}

// newCullingJob describes the domain in slot, which instances m. It returns the zero value if no view gains from lists.
// isSorted is true if it has glass or blended parts, whose points the camera must draw in order, and so at one level.
// sortsPoints is true if that order is from far to near. rasterParts has a bit for each part that the compute rasterizer can draw.
func newCullingJob(frame *scene.Frame, slot int, m *model, isSorted, sortsPoints bool, rasterParts uint32) cullingJob {
	instance, camera := &frame.Instances[slot], frame.Camera().Position
	box, stretch := &instance.Pose.Bounds, computeMaxStretch(&instance.Points.World)
	job := cullingJob{
		camera: camera, hysteresis: lod.Hysteresis, diagonal: box.Size().Len(),
		pointCount: uint32(instance.Points.Count), partCount: uint32(len(m.parts)), rasterParts: rasterParts,
	}
	job.center, job.radius = getPointSphere(instance)
	levelCount, errorScale := 1, stretch
	if chain := frame.GetPointLevels(slot); chain != nil && m.chain != nil {
		for i := range chain.Levels {
			job.levels[i].error = chain.Levels[i].GetError(instance.MaxDisplacement / stretch)
		}
		levelCount, errorScale = len(chain.Levels), stretch*max(1, box.Size().Len()/(lod.MaxPoseGrowth*instance.Model.Rest.Bounds.Size().Len()))
	}
	if rasterParts != 0 {
		job.describeClusters(m, instance.Points.PoseTable != nil)
	}
	hasLists := false
	for v := range frame.Views[:1+frame.Shadows.Count] {
		view := &frame.Views[v]
		sortsView := sortsPoints && v == 0
		if !view.IsVisible(slot) || !sortsView && !instance.HasCostlyPoints() {
			continue
		}
		listed := cullingView{volume: getCullingPlanes(frame, v), orthographic: toBit(view.Camera.Orthographic()), levelCount: 1}
		for i := range listed.volume.Count {
			listed.volume.Planes[i][3] += instance.MaxDisplacement
		}
		if levelCount > 1 && (v > 0 || !isSorted) {
			listed.levelCount, listed.maxError = uint32(levelCount), frame.GetMaxError(v)*view.GetPixelSize()/errorScale
		}
		// In a cascade the level depends only on the scale. The largest rules out the finer ones, whose empty draws are not free.
		for v > 0 && instance.PointScale > 0 && listed.firstLevel+1 < listed.levelCount && job.levels[listed.firstLevel+1].error*instance.PointScale <= lod.Hysteresis*listed.maxError {
			listed.firstLevel++
		}
		if sortsView {
			job.sortAxis = view.Camera.Forward
		}
		if rasterParts != 0 {
			listed.pixelSize, listed.minRasterTriangleCount = view.GetSmallPixelSize()/errorScale, getMinRasterTriangleCount(view)
		}
		if sortsView || rasterParts != 0 || listed.levelCount > 1 || instance.BoundsUnknown || instance.Points.HasDeadPoints || !containsMost(&listed.volume, &instance.Bounds, camera) {
			job.views[v], hasLists = listed, true
		}
	}
	if !hasLists {
		return cullingJob{}
	}
	return job
}

func (job *cullingJob) describeClusters(m *model, hasPointPoses bool) {
	for i, clusters := range m.clusters.levels {
		level := &job.levels[i]
		level.smallPixelSize, level.triangleCount = clusters.smallPixelSize, float32(clusters.triangleCount)
		level.firstCluster, level.clusterCount, level.firstBlock = uint32(clusters.start), uint32(clusters.end-clusters.start), uint32(m.countBlocks(i))
		if hasPointPoses {
			level.firstBlock = uint32(i * len(m.parts))
		}
	}
}

// getPointSphere bounds the instance on a point of scale 1. center is in model space, and radius in world space.
func getPointSphere(instance *scene.Instance) (center mgl32.Vec3, radius float32) {
	box := &instance.Pose.Bounds
	return box.Center(), computeMaxStretch(&instance.Points.World) * box.Size().Len() / 2
}

// computeMaxStretch returns a bound on the factor by which m lengthens a vector. Without shear it is exact.
func computeMaxStretch(m *mgl32.Mat4) float32 {
	x, y, z := m.Mat3().Cols()
	xy, yz, zx := mgl32.Abs(x.Dot(y)), mgl32.Abs(y.Dot(z)), mgl32.Abs(z.Dot(x))
	return float32(math.Sqrt(float64(max(x.Dot(x)+xy+zx, y.Dot(y)+xy+yz, z.Dot(z)+yz+zx))))
}

// getCullingPlanes returns the volume that a view draws, relative to the camera.
func getCullingPlanes(frame *scene.Frame, viewIndex int) (volume scene.CullingPlanes) {
	if viewIndex == 0 {
		for _, plane := range scene.NewFrustum(frame.Camera().RelativeToClip()) {
			volume.Add(plane, 0)
		}
		return volume
	}
	volume = frame.Views[viewIndex].CasterPlanes
	for i, plane := range volume.Planes[:volume.Count] {
		volume.Planes[i][3] = plane.Dot(frame.Camera().Position.Vec4(1))
	}
	return volume
}

// containsMost reports whether so little of box is outside volume, which is relative to origin, that culling its
// points might cost more than it saves. It tests the ellipsoid within the box, at half its size.
func containsMost(volume *scene.CullingPlanes, box *asset.Bounds, origin mgl32.Vec3) bool {
	center, radii := box.Center().Sub(origin).Vec4(1), box.Size().Mul(0.25)
	for _, p := range volume.Planes[:volume.Count] {
		if !(p.Dot(center) >= mgl32.Vec3{p[0] * radii[0], p[1] * radii[1], p[2] * radii[2]}.Len()) {
			return false
		}
	}
	return true
}
