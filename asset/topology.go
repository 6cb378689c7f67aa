package asset

// Topology is how a geometry's vertices form primitives.
type Topology uint8

// The topologies. Points and lines are one pixel wide. They cast no shadow, and no cast hits them.
const (
	Triangles Topology = iota
	Lines              // a segment for each two vertices
	Points
)

// getCornerCount returns the number of vertices in one triangle, segment or point.
func (t Topology) getCornerCount() int { return 3 - int(t) }
