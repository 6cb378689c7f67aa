package procgen

import (
	"slices"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

// findColumn returns nil and 0 unless s has a column with this name and one of types.
func (s *nodeState) findColumn(name string, types ...columnType) (buffer *gpu.Buffer, componentCount uint32) {
	if actual := s.getColumnType(name); slices.Contains(types, actual) {
		return s.buffers[name], uint32(actual.componentCount)
	}
	return nil, 0
}

// newPointColumns lists the columns of s that the renderer reads. isDeformed is true if the points are drawn as a mesh's vertices.
func (s *nodeState) newPointColumns(interpolationStates *gpu.Buffer, isDeformed bool) *scene.PointColumns {
	c := &scene.PointColumns{IsShared: s.getSharedPool() != nil}
	buffers := [scene.ColumnCount]*gpu.Buffer{scene.IDColumn: s.getStateIndices(), scene.StateColumn: interpolationStates}
	if buffers[scene.ColorColumn], c.ColorComponents = s.findColumn(colorColumn.name, colorColumn.types...); isDeformed {
		buffers[scene.ScaleColumn], c.UVComponents = s.findColumn(uvColumn.name, uvColumn.types...) // see points_scale in points.wgsl
	} else {
		buffers[scene.ScaleColumn], c.ScaleComponents = s.findColumn(scaleColumn.name, scaleColumn.types...)
	}
	buffers[scene.VelocityColumn], _ = s.findColumn("v", vec3Type)
	for i, name := range [...]string{"angle", "age", "lifetime", "frame"} {
		buffers[scene.AngleColumn+i], _ = s.findColumn(name, floatType)
	}
	for i, buffer := range buffers {
		if buffer != nil {
			c.Buffers[i], c.Mask = buffer, c.Mask|1<<i
		}
	}
	return c
}
