package raycast

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/scene"
)

// maxContactCount limits the overlaps that one move resolves, and the surfaces that it slides along.
const maxContactCount = 6

// MoveCapsule pushes a capsule out of what it overlaps, moves it by motion, and slides it along the surfaces that block it.
// It returns the total displacement. filter.MaxDistance is ignored.
func (c *Caster) MoveCapsule(frame *scene.Frame, capsule Capsule, motion mgl32.Vec3, filter Filter) (displacement mgl32.Vec3) {
	for range maxContactCount {
		overlap, ok := c.FindOverlap(frame, capsule.Translate(displacement), filter)
		if !ok {
			break
		}
		displacement = displacement.Add(overlap.Normal.Mul(overlap.Depth))
	}
	var normals [maxContactCount]point
	remaining := toPoint(motion)
	// A remainder that opposes the motion would oscillate in a corner. A NaN motion stops here too.
	for i := 0; i < maxContactCount && remaining.dot(toPoint(motion)) > 1e-10*toPoint(motion).dot(toPoint(motion)); i++ {
		step := remaining.toVec3()
		filter.MaxDistance = float32(remaining.length())
		hit, ok := c.CastCapsule(frame, capsule.Translate(displacement), step, filter)
		if !ok {
			return displacement.Add(step)
		}
		fraction := hit.Distance / filter.MaxDistance
		displacement, normals[i] = displacement.Add(step.Mul(fraction)), toPoint(hit.Normal).normalize()
		remaining = clipMotion(remaining.times(float64(1-fraction)), normals[i], normals[:i])
	}
	return displacement
}

// clipMotion projects motion on the plane with this normal, or on its intersection with the plane of one of previousNormals,
// so that it enters none of them. It returns zero if there is no such projection.
func clipMotion(motion, normal point, previousNormals []point) point {
	isFree := func(clipped point) bool {
		for _, previous := range previousNormals {
			if clipped.dot(previous) < -minApproachSlope/2*clipped.length() {
				return false
			}
		}
		return true
	}
	if clipped := motion.minus(normal.times(motion.dot(normal))); isFree(clipped) {
		return clipped
	}
	for _, previous := range previousNormals {
		crease := normal.cross(previous).normalize()
		if clipped := crease.times(motion.dot(crease)); crease != (point{}) && isFree(clipped) {
			return clipped
		}
	}
	return point{}
}
