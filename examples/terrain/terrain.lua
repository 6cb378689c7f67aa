-- A sheet displaced by drifting noise, coloured by its height and slope, and wooded: sinew view examples/terrain/terrain.lua
local side = args.side or 256

local land = g.op.shader.compute({
    domain = g.op.mesh.grid({ countX = side, countZ = side, spacing = 10 / (side - 1) }),
    shader = asset.resolve("hills", "computeShader"),
    uniforms = { drift = g.op.value.clock({ scale = { 0, -0.4 } }) },
})
land = g.op.mesh.normals({ domain = land })

local top = g.op.attribute.reduce({ domain = land, name = "P", mode = "max" })

local soil = g.op.shader.compute({
    domain = land,
    shader = asset.resolve("fertility", "computeShader"),
    uniforms = { treeLine = 0.6 * top.y },
})
local count = args.trees or 3000
local spacing = 5 / math.sqrt(count)
local trees = g.op.mesh.scatter({ domain = soil, count = count, density = "fertility", minDistance = spacing })
trees = g.op.attribute.random({ domain = trees, name = "scale", min = 0.7 * spacing, max = 1.5 * spacing })
trees = g.op.attribute.random({ domain = trees, name = "Cd", min = { 0.005, 0.04, 0.005 }, max = { 0.05, 0.12, 0.02 } })

return g.op.graph.outputs({
    domain = g.op.shader.compute({ domain = land, shader = asset.resolve("paint", "computeShader"), uniforms = { top = top } }),
    outputs = { trees = trees },
})
