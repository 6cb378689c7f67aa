-- Two armies that charge, fight and withdraw:
-- sinew view examples/army/army.lua --mesh examples/army/soldier.glb --mesh examples/army/soldier.glb --set count=2000
local side = math.ceil(math.sqrt(args.count or 2500))
local soldier = asset.resolve("soldier", "model")

local army = g.op.points.grid({ countX = side, countZ = math.ceil((args.count or 2500) / side), spacing = 1.5 })
army = g.op.attribute.random({ domain = army, name = "clipTime", max = 5 }) -- so that no two are in step
army = g.op.shader.compute({ domain = army, shader = asset.resolve("deploy", "computeShader") })

return g.op.sim.shader({
    domain = army,
    shader = asset.resolve("march", "computeShader"),
    neighborRadius = 2.5,
    uniforms = {
        idleClip = asset.findClip(soldier, "Idle").index,
        walkClip = asset.findClip(soldier, "Walk").index,
        runClip = asset.findClip(soldier, "Run").index,
        attackClip = asset.findClip(soldier, "Swing").index,
        -- Both armies turn around after 12 s, and again after 18.
        turn = g.op.value.keyframes({ times = { 0, 12, 13, 18, 19 }, values = { 0, 0, math.pi, math.pi, 2 * math.pi }, loop = true }),
    },
})
