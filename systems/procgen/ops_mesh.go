package procgen

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

// A surface is a mesh as one geometry with normals and indices.
type surface struct {
	key nodeKey
	// model is the source of the geometry, or nil.
	model    *asset.Model
	hasUVs   bool
	geometry func() *asset.Geometry
}

// flattenModel merges the parts of model in its rest pose. If their materials differ, it bakes the base colours into the vertices.
func flattenModel(model *asset.Model) (*surface, error) {
	g := &asset.Geometry{Name: model.Name}
	mixed := false
	for _, part := range model.Parts {
		if !hasVisibleTriangles(model, &part) {
			continue
		}
		material := model.Materials[model.Primitives[part.Primitive].Material]
		mixed = mixed || (g.Material != nil && g.Material != material)
		g.Material = material
	}
	for i := range model.Parts {
		addPart(g, model, &model.Parts[i], mixed)
	}
	if len(g.Indices) == 0 {
		return nil, errors.New("the model has no triangles")
	}
	if mixed {
		shared := g.Material.BaseColorMap
		g.Material = asset.NewMaterial()
		if !slices.ContainsFunc(model.Materials, func(m *asset.Material) bool { return m.BaseColorMap != shared }) {
			g.Material.BaseColorMap = shared
		}
	}
	return &surface{
		key:   computeKey(gpu.Bytes(g.Positions), gpu.Bytes(g.Normals), gpu.Bytes(g.UVs), gpu.Bytes(g.Indices)),
		model: model, hasUVs: g.UVs != nil, geometry: func() *asset.Geometry { return g },
	}, nil
}

func hasVisibleTriangles(model *asset.Model, part *asset.Part) bool {
	return model.Primitives[part.Primitive].IndexCount > 0 && !model.Rig.Properties.IsHidden(part.Node, nil)
}

func addPart(g *asset.Geometry, model *asset.Model, part *asset.Part, bakeColor bool) {
	primitive := model.Primitives[part.Primitive]
	indices := model.Indices[primitive.FirstIndex:][:primitive.IndexCount]
	if !hasVisibleTriangles(model, part) {
		return
	}
	matrix := *model.Rest.PartMatrix(part)
	normals, mirrored := scene.ComputeNormalMatrix(matrix), matrix.Det() < 0
	shift := uint32(len(g.Positions) - primitive.FirstVertex)
	for t := range slices.Chunk(indices, 3) {
		swap := boolToUint(mirrored != model.Vertices.IsMirrored(int(t[0])))
		g.Indices = append(g.Indices, t[0]+shift, t[1+swap]+shift, t[2-swap]+shift)
	}
	first, end := primitive.FirstVertex, int(slices.Max(indices))+1
	for i := first; i < end; i++ {
		g.Positions = append(g.Positions, matrix.Mul4x1(model.Vertices.Position(i).Vec4(1)).Vec3())
		g.Normals = append(g.Normals, normalizeOrUp(normals.Mul4x1(model.Vertices.Normal(i).Vec4(0)).Vec3()))
		color := mgl32.Vec4{1, 1, 1, 1}
		if model.Colors != nil {
			color = model.Colors[i]
		}
		if base := model.Materials[primitive.Material].BaseColor; bakeColor {
			color = mgl32.Diag4(base).Mul4x1(color)
		}
		g.Colors = append(g.Colors, color)
	}
	if model.UVs != nil {
		g.UVs = append(g.UVs, model.UVs[first:end]...)
	}
	if model.UVs1 != nil {
		g.UVs1 = append(g.UVs1, model.UVs1[first:end]...)
	}
}

// normalizeOrUp returns +Y if v has zero length.
func normalizeOrUp(v mgl32.Vec3) mgl32.Vec3 {
	if size := v.Len(); size > 0 {
		return v.Mul(1 / size)
	}
	return mgl32.Vec3{0, 1, 0}
}

// defineGeometryColumns defines P, N and uv as the vertex attributes of geometry.
func (n *node) defineGeometryColumns(count float64, hasUVs bool, geometry func() *asset.Geometry) error {
	n.columns = []column{{"P", vec3Type}, {"N", vec3Type}, {"uv", vec2Type}}[:2+boolToUint(hasUVs)]
	n.ownedColumns = n.columnNames()
	n.generateColumns = func() [][]uint32 {
		g := geometry()
		return [][]uint32{castToWords(g.Positions), castToWords(g.Normals), castToWords(g.UVs)}
	}
	return n.setCount(count)
}

func castToWords[T any](values []T) []uint32 { return gpu.Slice[uint32](gpu.Bytes(values)) }

func planVertices(n *node, a arguments) error {
	n.surface = getArgument[*surface](a, "model")
	return n.defineGeometryColumns(float64(len(n.surface.geometry().Positions)), n.surface.hasUVs, n.surface.geometry)
}

func planMeshGrid(n *node, a arguments) error {
	countX, countZ, spacing := getArgument[float64](a, "countX"), getArgument[float64](a, "countZ"), getArgument[float64](a, "spacing")
	if countX < 2 || countZ < 2 {
		return fmt.Errorf("countX is %v and countZ is %v, expected at least 2 for each", countX, countZ)
	}
	n.surface = &surface{hasUVs: true, geometry: sync.OnceValue(func() *asset.Geometry {
		g := buildGridGeometry(int(countX), int(countZ), spacing)
		if texture := getArgument[*asset.Texture](a, "texture"); texture != nil {
			g.Material = asset.NewMaterial()
			g.Material.BaseColorMap = asset.TextureBinding{Texture: texture, Sampler: getSampler(a)}
		}
		return g
	})}
	return n.defineGeometryColumns(countX*countZ, true, n.surface.geometry)
}

func buildGridGeometry(nx, nz int, spacing float64) *asset.Geometry {
	g := &asset.Geometry{
		Name: "mesh.grid", Positions: make([]mgl32.Vec3, nx*nz), UVs: make([]mgl32.Vec2, nx*nz),
		Normals: slices.Repeat([]mgl32.Vec3{{0, 1, 0}}, nx*nz), Indices: make([]uint32, 0, 6*nx*nz),
	}
	for i := range g.Positions {
		x, z := i%nx, i/nx
		g.Positions[i] = mgl32.Vec3{float32(computeCenteredOffset(x, nx, spacing)), 0, float32(computeCenteredOffset(z, nz, spacing))}
		g.UVs[i] = mgl32.Vec2{float32(x) / float32(nx-1), float32(z) / float32(nz-1)}
		if a, b := uint32(i), uint32(i+nx); x < nx-1 && z < nz-1 {
			g.Indices = append(g.Indices, a, b, a+1, a+1, b, b+1)
		}
	}
	return g
}

var errNotMesh = errors.New("the points are not a mesh's vertices; start from mesh.vertices or mesh.grid")

func planNormals(n *node, _ arguments) error {
	if n.surface == nil {
		return errNotMesh
	}
	if err := n.defineColumn("N", vec3Type); err != nil {
		return err
	}
	spans, corners := buildVertexAdjacency(n.surface.geometry())
	bind := Inputs{"spans": &numericArray{scalar: u32, words: spans}, "corners": &numericArray{scalar: u32, words: corners}}
	return n.planBuiltin(arguments{"bind": bind}, &program{}, "normals")
}

// buildVertexAdjacency returns each vertex's triangles as a span of corners. Vertices that differ only in UV or colour share a
// span, so that seams stay smooth.
func buildVertexAdjacency(g *asset.Geometry) (spans, corners []uint32) {
	welded, firstVertices := make([]uint32, len(g.Positions)), make(map[[2]mgl32.Vec3]uint32, len(g.Positions))
	for i := range g.Positions {
		vertex := [2]mgl32.Vec3{g.Positions[i], g.Normals[i]}
		if _, ok := firstVertices[vertex]; !ok {
			firstVertices[vertex] = uint32(i)
		}
		welded[i] = firstVertices[vertex]
	}
	starts := make([]uint32, len(welded)+1)
	for _, i := range g.Indices {
		starts[welded[i]+1] += 3
	}
	for i := range welded {
		starts[i+1] += starts[i]
	}
	for _, vertex := range welded {
		spans = append(spans, starts[vertex], starts[vertex+1])
	}
	corners = make([]uint32, 3*len(g.Indices))
	for k, i := range g.Indices {
		starts[welded[i]] += uint32(copy(corners[starts[welded[i]]:], g.Indices[k-k%3:][:3]))
	}
	return spans, corners
}
