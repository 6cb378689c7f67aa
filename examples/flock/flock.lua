-- A flock that chases a goal round a loop: sinew view examples/flock/flock.lua --set count=20000
local count = args.count or 4000
local extent = (count / 4) ^ (1 / 3)

local birds = g.op.points.sphere({ count = count, radius = extent })
birds = g.op.attribute.random({ domain = birds, name = "v", min = { -2, -2, -2 }, max = 2 })
birds = g.op.attribute.set({ domain = birds, name = "Cd", value = { 0.46, 0.17, 0.19 } }) -- until the first step

return g.op.sim.shader({
    domain = birds,
    shader = asset.resolve("flock", "computeShader"),
    neighborRadius = 1.5,
    cellOrder = true,
    uniforms = {
        centre = g.op.attribute.reduce({ name = "P", mode = "mean" }),
        goal = g.op.value.keyframes({
            times = { 0, 5, 10, 15 },
            values = { { extent, 0, 0 }, { -extent, 0, extent }, { 0, 0, -extent }, { extent, 0, 0 } },
            interpolation = "smooth",
            loop = true,
        }),
    },
})
