-- A dam break by smoothed-particle hydrodynamics: sinew view examples/fluid/fluid.lua --set side=32
local side = args.side or 20 -- particles across the tank
local spacing = 1 / side

local water = g.op.points.grid({ countX = side, countY = side, countZ = side, spacing = spacing })
water = g.op.attribute.set({ domain = water, name = "scale", value = 1.5 * spacing })
water = g.op.attribute.set({ domain = water, name = "Cd", value = { 0.01, 0.12, 0.5 } }) -- until the first step

return g.op.sim.shader({
    domain = water,
    shader = { asset.resolve("density", "computeShader"), asset.resolve("forces", "computeShader") },
    neighborRadius = 2 * spacing,
    dt = spacing / 25, -- sound must not cross a particle in one step
    cellOrder = true,
    uniforms = { spacing = spacing, low = { -0.5, -0.5, -0.5 }, high = { 2.2, 2, 0.5 } },
})
