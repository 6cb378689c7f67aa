package procgen

import "slices"

// Output kinds of an op.
const (
	outputDomain = "domain"
	outputValue  = "value"
	outputColumn = "column"
	outputGraph  = "graph"
)

func newRequiredInput(name, kind, doc string) InputInfo {
	return InputInfo{Name: name, Type: kind, Required: true, Doc: doc}
}

func newOptionalInput(name, kind string, defaultValue any, doc string) InputInfo {
	return InputInfo{Name: name, Type: kind, Default: defaultValue, Doc: doc}
}

func newChoiceInput(name, doc string, choices ...string) InputInfo {
	return InputInfo{Name: name, Type: "choice", Default: choices[0], Choices: choices, Doc: doc}
}

const defaultStep = 1.0 / 60

var (
	domainInput  = newRequiredInput("domain", "domain", "The input points.")
	columnInput  = newRequiredInput("name", "name", "The column.")
	modelInput   = newRequiredInput("model", "model", "The mesh, in its rest pose.")
	seedInput    = newOptionalInput("seed", "count", 0, "The random seed.")
	spacingInput = newOptionalInput("spacing", "number", 1, "The distance between neighbours.")
	labelInput   = newOptionalInput("label", "name", nil, "Identifies the node in Instance.Set.")
	wrapInput    = newChoiceInput("wrap", "How the texture extends beyond the UVs 0 and 1.", "clamp", "repeat", "mirror")
	shaderInputs = []InputInfo{
		newOptionalInput("bind", "bindings", nil, "The source of each binding, if that is not the column of the same name."),
		newOptionalInput("uniforms", "uniforms", nil, "Values for the shader's params."),
		newOptionalInput("textures", "textures", nil, "Textures in place of the files in the shader's header."),
		newOptionalInput("neighborRadius", "positive", nil, "The width of the neighbour grid's cells. A shader with the grid's bindings needs it."),
		labelInput,
	}
)

// registry contains every op, grouped by pack.
var registry = []op{
	{
		id: "points.grid", pack: "points", output: outputDomain, plan: planGrid,
		summary: "A block of points, centred on the origin. X varies fastest, then Y, then Z. Creates P.",
		inputs: []InputInfo{
			newOptionalInput("countX", "count", 10, "Points along X."), newOptionalInput("countY", "count", 1, "Points along Y."),
			newOptionalInput("countZ", "count", 10, "Points along Z."), spacingInput,
		},
	},
	{
		id: "points.sphere", pack: "points", output: outputDomain, plan: planSphere,
		summary: "Points distributed uniformly over the surface of a sphere. Creates P.",
		inputs:  []InputInfo{newOptionalInput("count", "count", 100, "The number of points."), newOptionalInput("radius", "positive", 1, "The sphere's radius.")},
	},
	{
		id: "points.data", pack: "points", output: outputDomain, plan: planData,
		summary: "A domain from Go slices or Lua lists.",
		inputs:  []InputInfo{newRequiredInput("columns", "columns", "A value for each point, by column. P is required.")},
	},
	{
		id: "points.neighbors", pack: "points", output: outputDomain, plan: planNeighbors,
		summary: "A fixed-radius neighbour search: the other points within a radius, inclusive. Creates neighborCount, nearest (an index), " +
			"nearestDistance, neighborCentroid and, given an attribute, neighborMean. A point with none gets 0, -1, -1, its own P and its own value.",
		inputs: []InputInfo{
			domainInput, newRequiredInput("radius", "positive", "The search radius."),
			newOptionalInput("attribute", "name", nil, "The column of floats to average."), labelInput,
		},
	},
	{
		id: "points.filter", pack: "points", output: outputDomain, plan: planFilter,
		summary: "Keeps the points at which a column is within a range, inclusive, in their order. A NaN is in no range. The count stays on the GPU.",
		inputs: []InputInfo{
			domainInput, newRequiredInput("attribute", "name", "The column to test. Every component of a vector must be in range, so give infinite limits to those that do not matter."),
			newOptionalInput("min", "limits", nil, "The minimum. A scalar applies to every component."), newOptionalInput("max", "limits", nil, "The maximum, likewise."),
		},
	},
	{
		id: "points.merge", pack: "points", output: outputDomain, plan: planMerge,
		summary: "The points of several domains, in order, with the columns of all. A column is zeros for the points of a domain that lacks it.",
		inputs:  []InputInfo{newRequiredInput("domains", "domains", "The input domains.")},
	},
	{
		id: "attribute.set", pack: "attribute", output: outputDomain, plan: planSet,
		summary: "Sets a column to the same value for every point.",
		inputs:  []InputInfo{domainInput, columnInput, newRequiredInput("value", "numbers", "One number creates a Float, and more a Vec2, Vec3 or Vec4.")},
	},
	{
		id: "attribute.random", pack: "attribute", output: outputDomain, plan: planRandom,
		summary: "Fills a column with uniform random numbers, which depend on the seed and the column's name alone.",
		inputs: []InputInfo{
			domainInput, columnInput, newOptionalInput("min", "numbers", 0, "The minimum. A scalar applies to every component."),
			newOptionalInput("max", "numbers", 1, "The maximum. The longer of min and max sets the column's component count."), seedInput,
		},
	},
	{
		id: "attribute.sampleTexture", pack: "attribute", output: outputDomain, plan: planSampleTexture,
		summary: "Fills a column with a texture's value at each point's uv. rgb and rgba are decoded from sRGB, and one channel is read as data.",
		inputs: []InputInfo{
			domainInput, newRequiredInput("texture", "texture", "The texture."), columnInput,
			newChoiceInput("channel", "The channels, which make the column a Vec3, a Vec4 or a Float.", "rgb", "rgba", "r", "g", "b", "a"),
			wrapInput, newChoiceInput("filter", "The interpolation between texels.", "linear", "nearest"), labelInput,
		},
	},
	{
		id: "attribute.reduce", pack: "attribute", output: outputValue, plan: planReduce,
		summary: "Reduces a column to one value on the GPU, per component, for a uniform or an output. count counts the points whose value is not zero. " +
			"argmin and argmax give an index, the lowest of equals. Values that are not finite are skipped, and with none the result is 0, or the index -1.",
		inputs: []InputInfo{
			newOptionalInput("domain", "domain", nil, "The source of the column. By default the node with the uniform, in its state before each dispatch."),
			newOptionalInput("name", "name", nil, "The column. Only count may omit it, and then counts every point."),
			newChoiceInput("mode", "The reduction.", reduceModes...),
			newOptionalInput("select", "name", nil, "A column whose value at the point that argmin or argmax finds replaces the index."),
		},
	},
	{
		id: "attribute.column", pack: "attribute", output: outputColumn, plan: planColumn,
		summary: "A column of another node, of its own length, for a read binding.",
		inputs:  []InputInfo{newRequiredInput("domain", "domain", "The source of the column."), columnInput},
	},
	{
		id: "value.clock", pack: "value", output: outputValue, plan: planClock,
		summary: "The time in seconds, scaled and offset, for a uniform.",
		inputs:  []InputInfo{newOptionalInput("scale", "numbers", 1, "The change per second."), newOptionalInput("offset", "numbers", 0, "The value at time 0.")},
	},
	{
		id: "value.keyframes", pack: "value", output: outputValue, plan: planKeyframes,
		summary: "A uniform animated by keys. Outside their time range, the value is clamped to the first or last key.",
		inputs: []InputInfo{
			newRequiredInput("times", "list", "Each key's time in seconds, strictly increasing."), newRequiredInput("values", "list", "Each key's value: 1 to 4 numbers."),
			newChoiceInput("interpolation", "The interpolation between keys; smooth eases in and out.", "linear", "step", "smooth"),
			newOptionalInput("loop", "bool", false, "Repeats from the first key after the last."),
		},
	},
	{
		id: "value.math", pack: "value", output: outputValue, plan: planMath,
		summary: "Arithmetic on values, per component except for dot, length and normalize. A scalar applies to every component, and a result that is not finite is 0. " +
			"Lua's arithmetic operators and math functions create it from a value node.",
		inputs: []InputInfo{
			newChoiceInput("operation", "The operation.", getMathOperationNames()...),
			newRequiredInput("a", "value", "The first operand."), newOptionalInput("b", "value", nil, "The second operand, if the operation has one."),
		},
	},
	{
		id: "value.vector", pack: "value", output: outputValue, plan: planVector,
		summary: "A vector of up to four components, concatenated from values. A list that contains a value node creates it.",
		inputs: []InputInfo{
			newRequiredInput("x", "value", "The first part."), newOptionalInput("y", "value", nil, "The second part."),
			newOptionalInput("z", "value", nil, "The third part."), newOptionalInput("w", "value", nil, "The fourth part."),
		},
	},
	{
		id: "value.swizzle", pack: "value", output: outputValue, plan: planSwizzle,
		summary: "Components of a value, in any order. In Lua, a field of a value node such as centre.xz creates it.",
		inputs:  []InputInfo{newRequiredInput("value", "value", "The vector."), newRequiredInput("components", "name", "1 to 4 of the letters x, y, z and w.")},
	},
	{
		id: "graph.outputs", pack: "graph", output: outputGraph, plan: planOutputs,
		summary: "Ends a graph with named results, which share its solvers and clock: domains for entities to draw or read, and values for the game.",
		inputs: []InputInfo{
			newRequiredInput("domain", "domain", "The main result, and the source of a reduction that has no domain."),
			newRequiredInput("outputs", "outputs", "The other results."),
		},
	},
	{
		id: "mesh.vertices", pack: "mesh", output: outputDomain, plan: planVertices,
		summary: "A mesh's vertices as points, drawn as the deformed mesh. Creates P, N and, if the mesh has them, uv.",
		inputs:  []InputInfo{modelInput},
	},
	{
		id: "mesh.grid", pack: "mesh", output: outputDomain, plan: planMeshGrid,
		summary: "The vertices of a flat grid that faces +Y, in the order of points.grid, drawn as the deformed mesh. Creates P, N and uv.",
		inputs: []InputInfo{
			newOptionalInput("countX", "count", 10, "Vertices along X."), newOptionalInput("countZ", "count", 10, "Vertices along Z."), spacingInput,
			newOptionalInput("texture", "texture", nil, "The base colour, which Cd multiplies. Its top left corner is at -X and -Z."), wrapInput,
		},
	},
	{
		id: "mesh.normals", pack: "mesh", output: outputDomain, plan: planNormals,
		summary: "Computes N from P, for later nodes to read after a shader has moved a mesh's vertices. Hard edges stay hard.",
		inputs:  []InputInfo{domainInput},
	},
	{
		id: "mesh.scatter", pack: "mesh", output: outputDomain, plan: planScatter,
		summary: "Points scattered at random over a mesh, uniformly by area. Creates P, N and, if the mesh has them, uv. " +
			"On a domain the points follow the deformed mesh, and interpolate all its columns.",
		inputs: []InputInfo{
			newOptionalInput("model", "model", nil, "The mesh, in its rest pose. Give this or domain."),
			newOptionalInput("domain", "domain", nil, "A mesh's vertices, from mesh.grid or mesh.vertices."),
			newOptionalInput("count", "count", 100, "The number of points, before minDistance removes any."), seedInput,
			newOptionalInput("density", "name", nil, "A Float column of domain that weights the area. A value that is negative or not finite counts as 0."),
			newOptionalInput("minDistance", "positive", nil, "Removes each point that is nearer than this to an earlier one that remains."),
		},
	},
	{
		id: "shader.compute", pack: "shader", output: outputDomain, plan: planCompute,
		summary: "Runs a .computeShader once for each point. Its writable bindings become columns.",
		inputs:  slices.Concat([]InputInfo{domainInput, newRequiredInput("shader", "shader", "The shader.")}, shaderInputs),
	},
	{
		id: "sim.shader", pack: "shader", output: outputDomain, plan: planSolver,
		summary: "A solver: its state starts as the domain's columns, and a .computeShader changes them in place at every fixed step.",
		inputs: slices.Concat(
			[]InputInfo{domainInput, newRequiredInput("shader", "shaders", "The step, or the passes of a step in order.")}, shaderInputs,
			[]InputInfo{
				newOptionalInput("dt", "positive", defaultStep, "The length of a step in seconds."),
				newOptionalInput("cellOrder", "bool", false, "Keeps the columns sorted by cell, which is faster. Indices then change at every step, and a pointId column contains each point's initial index."),
				newOptionalInput("follow", "bool", nil, "True copies the columns that the shader does not write from the domain before each step. False reads an animated domain once, at step 0."),
			}),
	},
	particlesOp,
}
