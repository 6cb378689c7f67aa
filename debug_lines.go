package sinew

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
)

// DebugLines returns the lines, boxes and skeletons that the next frame shows in the scene. Each frame starts with none.
func (e *Engine) DebugLines() *systems.DebugLines { return &e.frame.DebugLines }

// drawSkeletons adds the lines of the requested skeletons, and returns the first error.
func (e *Engine) drawSkeletons() (err error) {
	for _, request := range e.frame.DebugLines.Skeletons {
		if drawErr := e.drawSkeleton(request.ID, request.Style); drawErr != nil {
			err = cmp.Or(err, fmt.Errorf("sinew: DrawSkeleton: %w", drawErr))
		}
	}
	return err
}

func (e *Engine) drawSkeleton(id uint64, style systems.LineStyle) error {
	item, slot, err := e.findPosed(id)
	if err != nil {
		return err
	}
	if item.Model == nil {
		return fmt.Errorf("entity %d has no model", id)
	}
	skeleton, pose, dotStyle := item.Model.Skeleton, e.frame.GetExactPose(slot), style
	dotStyle.Width = components.Float(2.5 * style.Width.Or(systems.DefaultLineWidth))
	isJoint := func(node int) bool {
		_, found := slices.BinarySearch(skeleton.Joints, node)
		return found || len(skeleton.Joints) == 0
	}
	getPosition := func(node int) mgl32.Vec3 { return item.Matrix.Mul4x1(pose.Nodes[node].Col(3)).Vec3() }
	for node := range skeleton.Nodes {
		if !isJoint(node) {
			continue
		}
		position, parent := getPosition(node), skeleton.Nodes[node].Parent
		for parent >= 0 && !isJoint(parent) {
			parent = skeleton.Nodes[parent].Parent
		}
		if e.frame.DebugLines.DrawLine(position, position, dotStyle); parent >= 0 {
			e.frame.DebugLines.DrawLine(getPosition(parent), position, style)
		}
	}
	return nil
}
