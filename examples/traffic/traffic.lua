-- Cars that follow the car ahead on ring roads, where jams form from nothing: sinew view examples/traffic/traffic.lua
local lanes = args.lanes or 8
local headway = args.headway or 11 -- metres of road for each car

local positions, radii = {}, {}
for lane = 1, lanes do
    local radius = 36 + 4 * lane
    local count = math.floor(2 * math.pi * radius / headway)
    for car = 1, count do
        local angle = 2 * math.pi * (car + 0.3 * math.random()) / count
        table.insert(positions, { radius * math.cos(angle), 0, radius * math.sin(angle) })
        table.insert(radii, radius)
    end
end

local cars = g.op.points.data({ columns = { P = positions, lane = radii } })
cars = g.op.attribute.set({ domain = cars, name = "scale", value = { 1.9, 1.5, 4.4 } })
cars = g.op.attribute.random({ domain = cars, name = "desiredSpeed", min = 14, max = 18 })
cars = g.op.attribute.set({ domain = cars, name = "Cd", value = { 0.8, 0.02, 0.01 } }) -- until the first step

return g.op.sim.shader({ domain = cars, shader = asset.resolve("follow", "computeShader"), neighborRadius = 35, dt = 1 / 30 })
