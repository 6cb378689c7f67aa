package animation

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/systems"
)

// An errorMetric converts pixels to distances in world space. The zero value allows no error.
type errorMetric struct {
	maxPixelError     float32
	position, forward mgl32.Vec3
	// pixelSize is in metres, at a depth of 1 m unless the view is orthographic.
	pixelSize    float32
	orthographic bool
	// minCosine is that of the angle between forward and a corner of the view.
	minCosine float32
}

func newErrorMetric(view *systems.View, maxPixelError float32) errorMetric {
	if !(maxPixelError > 0) || view.Height <= 0 {
		return errorMetric{}
	}
	halfWidth, halfHeight := 1/view.Projection[0], 1/view.Projection[5]
	return errorMetric{
		maxPixelError: maxPixelError, position: view.Position, forward: view.Forward, pixelSize: 2 * halfHeight / float32(view.Height),
		orthographic: view.Orthographic(), minCosine: 1 / mgl32.Vec3{halfWidth, halfHeight, 1}.Len(),
	}
}

// measure returns the distance and the depth from the camera of a point that matrix transforms.
func (m *errorMetric) measure(matrix *mgl32.Mat4, x, y, z float32) (distance, depth float32) {
	dx := matrix[0]*x + matrix[4]*y + matrix[8]*z + matrix[12] - m.position[0]
	dy := matrix[1]*x + matrix[5]*y + matrix[9]*z + matrix[13] - m.position[1]
	dz := matrix[2]*x + matrix[6]*y + matrix[10]*z + matrix[14] - m.position[2]
	return sqrt(dx*dx + dy*dy + dz*dz), dx*m.forward[0] + dy*m.forward[1] + dz*m.forward[2]
}

// computePixelSize returns a length that projects to at most one pixel, in any direction and anywhere within a sphere. It is not
// positive if the sphere contains the camera. A sphere outside the view counts as being in its corner, for the sake of its shadow.
func (m *errorMetric) computePixelSize(distance, depth, radius float32) float32 {
	if m.orthographic {
		return m.pixelSize
	}
	// Perspective magnifies by 1 / (depth × cosine), where the angle is that from forward.
	minDepth, cosine := depth-radius, (depth-radius)/(distance+radius)
	if cosine < m.minCosine {
		minDepth, cosine = (distance-radius)*m.minCosine, m.minCosine
	}
	return m.pixelSize * minDepth * cosine
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
