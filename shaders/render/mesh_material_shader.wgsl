// Runs a material shader on a mesh's vertices, and on the texels of its shadow.

// Returns v in world space, as the material shader displaces it. Without one, its normal is valid only if has_normal is true.
fn compute_world_vertex(v: Vertex, row: u32, has_normal: bool) -> WorldVertex {
    let rows = instances[row].transform;
    var normal = vec3(0.0, 1.0, 0.0);
    if (has_normal || HAS_MATERIAL_SHADER) { normal = transform_normal(rows, load_normal(v.first_block, v.index)); }
    var world = transform_vertex(v, rows, load_position(v.first_block, v.index), normal);
    if (HAS_MATERIAL_SHADER) {
        var s = create_view_independent_surface(instances[row].material, world.position, world.normal);
        apply_vertex_shader(&s, SurfaceAttributes(get_uvs(v).xy, compute_vertex_color(row, world.color, v.color), v.bind_pose));
        world.position = s.position;
        world.normal = s.normal;
    }
    return world;
}

// Returns the alpha that the material shader gives a texel of a shadow map, and sets is_discarded.
fn apply_shadow_shader(in: ShadowVaryings) -> f32 {
    var s = create_view_independent_surface(in.material, in.position, normalize_or(in.normal, vec3(0.0, 1.0, 0.0)));
    s.color = max(in.color, vec4(0.0)) * materials[in.material].color * sample_base_color(in.uvs);
    var inputs = get_untextured_inputs(s);
    apply_surface_shader(&s, &inputs, SurfaceAttributes(in.uvs.xy, in.color, in.bind_pose));
    return s.color.a;
}
