package animation

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/scene"
)

// computeParentMatrix returns the matrix that the current instance's Transform is relative to: that of parent, or of
// its joint. hidden is true if parent is, or if the joint is in a model that is still loading.
func (p *poseEvaluator) computeParentMatrix(parent *scene.Instance) (matrix mgl32.Mat4, hidden bool) {
	hidden = parent.Hidden || parent.Mesh == nil && parent.Shape != nil && parent.Shape.Hidden
	switch joint := p.item.Parent.Joint; {
	case joint == "":
	case parent.Mesh != nil && parent.Mesh.Model == nil:
		hidden = true
	case parent.Model == nil:
		p.fail(fmt.Errorf("Parent.Joint is %q, but its parent has no model", joint))
	default:
		if node, ok := p.findJointIn(parent.Model, joint); ok {
			matrix = parent.Pose.Nodes[node]
			for axis := range 3 {
				if restScale := parent.Model.Rest.Nodes[node].Col(axis).Len(); restScale > 0 {
					matrix.SetCol(axis, matrix.Col(axis).Mul(1/restScale))
				}
			}
			return parent.Matrix.Mul4(matrix), hidden
		}
	}
	if parent.Model != nil && parent.Mesh.Centered {
		return translate(parent.Matrix, parent.Model.Bounds.Center()), hidden
	}
	return parent.Matrix, hidden
}
