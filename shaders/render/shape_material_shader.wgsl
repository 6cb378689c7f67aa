// Runs a material shader on a shape. Where it discards, the ray continues to the shape's next surface.

// The most surfaces that a ray meets, as it does through a torus.
const MAX_SHAPE_SURFACES = 4;

// Returns the texture coordinates at a local-space point: planar on each face of a box, and otherwise the angle around the
// Y axis and that along the profile, from the top.
fn compute_shape_uv(p: vec3f) -> vec2f {
    if (shape.revolved != 0u || all(shape.core == vec3(0.0))) {
        let v = atan2(length(p.xz) - shape.core.z, p.y) / select(2.0 * PI, PI, is_convex());
        return vec2(0.5 + atan2(p.x, p.z) / (2.0 * PI), select(v, v + 1.0, v < 0.0));
    }
    let distances = abs(p) - shape.bounds;
    let q = p / shape.bounds;
    var face = vec2(q.x * sign(q.z), -q.y);
    if (distances.x > max(distances.y, distances.z)) { face = vec2(-q.z * sign(q.x), -q.y); }
    if (distances.y > max(distances.x, distances.z)) { face = vec2(q.x, q.z * sign(q.y)); }
    return 0.5 + 0.5 * face;
}

fn apply_shape_shader(s: ptr<function, Surface>, inputs: ptr<function, ShadingInputs>) {
    let local = world_to_local((*s).position);
    apply_surface_shader(s, inputs, SurfaceAttributes(compute_shape_uv(local), shape.color, local));
}

// Returns the hit after hit on a world-space ray.
fn find_next_hit(world: Ray, hit: Hit, tolerance: f32) -> Hit {
    let ray = Ray(world_to_local(world.origin), shape.to_local * world.direction);
    if (hit.front) { return Hit(march_from_inside(ray, hit.distance, tolerance), false); }
    if (is_convex()) { return Hit(MISS, true); }
    return Hit(march_from_outside(ray, vec2(hit.distance + 0.1 * shape.rounding / length(ray.direction), intersect_bounds(ray).y), tolerance), true);
}

struct ShadedHit {
    hit: Hit,
    surface: Surface,
    inputs: ShadingInputs,
}

// Returns the first surface on the ray of pixel, from first_hit on, that is not discarded and whose alpha reaches cutoff.
// Its distance is MISS if there is none.
fn shade_nearest_surface(pixel: vec2f, first_hit: Hit, cutoff: f32) -> ShadedHit {
    var hit = first_hit;
    for (var i = 0; i < MAX_SHAPE_SURFACES && hit.distance != MISS; i++) {
        var s = compute_shape_surface(pixel, hit);
        var inputs = get_untextured_inputs(s);
        apply_shape_shader(&s, &inputs);
        if (!is_discarded && saturate(s.color.a) >= cutoff) { return ShadedHit(hit, s, inputs); }
        hit = find_next_hit(compute_camera_ray(pixel), hit, compute_march_tolerance());
    }
    return ShadedHit(Hit(MISS, true), Surface(), ShadingInputs());
}

// Returns the distance along a light's world-space ray to the first surface, from first_hit on, that is not discarded, or MISS.
fn skip_discarded_surfaces(world: Ray, first_hit: Hit, tolerance: f32) -> f32 {
    var hit = first_hit;
    for (var i = 0; i < MAX_SHAPE_SURFACES && hit.distance != MISS; i++) {
        let position = evaluate_ray(world, hit.distance);
        var s = create_view_independent_surface(shape.material, position, safe_normalize(evaluate_sdf(world_to_local(position)).xyz * shape.to_local, vec3(0.0, 1.0, 0.0)));
        s.color = shape.color * materials[shape.material].color;
        var inputs = get_untextured_inputs(s);
        apply_shape_shader(&s, &inputs);
        if (!is_discarded && saturate(s.color.a) >= materials[shape.material].cutoff) { return hit.distance; }
        hit = find_next_hit(world, hit, tolerance);
    }
    return MISS;
}
