// Shades the triangles that the compute rasterizer found, as the fragment stage would: once for each pixel that one covers.
#include "mesh_surface.wgsl"
#include "no_layers.wgsl"
#include "no_material_shader.wgsl"
#include "raster_item.wgsl"

@group(2) @binding(6) var<storage, read_write> pixels: array<vec4u>;

// The screen-space derivatives of the triangle that is being shaded, for the functions of derivatives.wgsl.
var<private> varying_derivatives: array<mat2x3f, 3>;
var<private> uv_derivatives: mat2x4f;

fn differentiate(value: vec3f, varying_index: u32) -> mat2x3f { return varying_derivatives[varying_index]; }

fn differentiate_uv(map: u32, uvs: vec4f) -> mat2x2f {
    let uv = transform_uv(map, uvs);
    return mat2x2f(transform_uv(map, uvs + uv_derivatives[0]) - uv, transform_uv(map, uvs + uv_derivatives[1]) - uv);
}

fn sample_map(map_texture: texture_2d<f32>, map_sampler: sampler, map: u32, uvs: vec4f) -> vec4f {
    let gradients = differentiate_uv(map, uvs);
    return textureSampleGrad(map_texture, map_sampler, transform_uv(map, uvs), gradients[0], gradients[1]);
}

struct ShadedCorner {
    projected: vec4f,
    position: vec3f,
    normal: vec3f,
    bind_pose: vec3f,
    color: vec4f,
    uvs: vec4f,
}

fn load_corner(item: Item, lane: u32) -> ShadedCorner {
    let vertex = get_cluster_vertex(item, lane);
    let world = transform_item_vertex(item, vertex.x, vertex.y);
    let a = clusters[item.cluster].attributes[lane];
    return ShadedCorner(
        project_to_target(world[0], 0u), world[0], world[1], vec3(a.bind_pose[0], a.bind_pose[1], a.bind_pose[2]),
        vec4(unpack2x16unorm(a.color[0]), unpack2x16unorm(a.color[1])), vec4(a.uvs[0], a.uvs[1], a.uvs[2], a.uvs[3]),
    );
}

// Returns the perspective-correct barycentric coordinates of a pixel in a triangle of projected corners.
fn compute_weights(corners: mat3x4f, pixel: vec2f) -> vec3f {
    let a = corners[0].xy - pixel;
    let b = corners[1].xy - pixel;
    let c = corners[2].xy - pixel;
    let weights = vec3(compute_cross_2d(b, c) * corners[0].w, compute_cross_2d(c, a) * corners[1].w, compute_cross_2d(a, b) * corners[2].w);
    let sum = dot(weights, vec3(1.0));
    // This pipeline may snap a corner otherwise than the rasterizer did, and so flatten a sliver.
    return select(vec3(1.0 / 3.0), weights / sum, abs(sum) > 1e-6 * dot(abs(weights), vec3(1.0)));
}

// covered is 1 for each sample of the pixel that shows the triangle.
fn shade_triangle(item: Item, corners: vec4u, pixel: vec2f, covered: vec4f) -> vec3f {
    let a = load_corner(item, corners.x);
    let b = load_corner(item, corners.y);
    let c = load_corner(item, corners.z);
    let projected = mat3x4f(a.projected, b.projected, c.projected);
    let positions = mat3x3f(a.position, b.position, c.position);
    let normals = mat3x3f(a.normal, b.normal, c.normal);
    let bind_poses = mat3x3f(a.bind_pose, b.bind_pose, c.bind_pose);
    let uvs = mat3x4f(a.uvs, b.uvs, c.uvs);

    let center = compute_weights(projected, pixel + 0.5);
    let centroid = saturate(compute_weights(projected, pixel + SAMPLE_POSITIONS * covered / dot(covered, vec4(1.0))));
    let steps = mat2x3f(compute_weights(projected, pixel + vec2(1.5, 0.5)) - center, compute_weights(projected, pixel + vec2(0.5, 1.5)) - center);
    varying_derivatives = array(positions * steps, normals * steps, bind_poses * steps);
    uv_derivatives = uvs * steps;

    let row = get_item_row(item, corners.w);
    var in: Varyings;
    in.clip = vec4(pixel + 0.5, 0.0, 1.0);
    in.position = positions * center;
    in.centroid = vec4(normals * centroid, dot(positions * centroid, frame.forward) / dot(centroid, vec3(1.0)));
    in.color = compute_vertex_color(row, get_item_color(item), mat3x4f(a.color, b.color, c.color) * center);
    in.uvs = uvs * center;
    in.bind_pose = bind_poses * center;
    var winding = instances[row].object & MIXED_WINDING;
    if (winding != 0u && !is_vertex_mirrored(get_item_block(item), get_cluster_vertex(item, corners.x).x)) { winding = 0u; }
    in.ids = vec4(instances[row].material, 0u, row, winding);
    var s = compute_mesh_surface(in, is_front_facing(compute_cross_2d(b.projected.xy - a.projected.xy, c.projected.xy - a.projected.xy), corners.w));
    let inputs = sample_shading_inputs(in, &s);
    return shade_opaque(s, inputs).rgb;
}

// Shades the samples of params.drawn_parts, and clears their triangles for the next batch.
@compute @workgroup_size(8, 8)
fn shade_pixels(@builtin(global_invocation_id) invocation_id: vec3u) {
    const SAMPLE_BITS = vec4(1u, 2u, 4u, 8u);
    let pixel = invocation_id.xy;
    let tile_word = get_tile_word(0u, pixel / TILE_SIZE);
    if (any(pixel >= get_target_size(0u)) || (pixels[tile_word / 4u][tile_word % 4u] & get_batch_bit()) == 0u) { return; }
    var ids = pixels[get_pixel_index(TRIANGLE_PLANE, pixel)];
    if (all(ids == vec4(0u))) { return; }
    let previous = pixels[get_pixel_index(COLOR_PLANE, pixel)];
    var sum = bitcast<vec3f>(previous.xyz);
    var mask = previous.w & 15u;
    for (var pending = ids; any(pending != vec4(0u));) {
        let id = max(max(pending.x, pending.y), max(pending.z, pending.w));
        let matches = pending == vec4(id);
        pending = select(pending, vec4(0u), matches);
        let item = get_item(~id / CLUSTER_TRIANGLE_COUNT);
        let corners = get_cluster_triangle(item, ~id % CLUSTER_TRIANGLE_COUNT);
        if (!has_part(params.drawn_parts, corners.w)) { continue; }
        ids = select(ids, vec4(0u), matches);
        // An earlier batch keeps a sample at which it has the same depth.
        let covered = matches & ((vec4(mask) & SAMPLE_BITS) == vec4(0u));
        if (!any(covered)) { continue; }
        mask |= dot(vec4u(covered), SAMPLE_BITS);
        sum += shade_triangle(item, corners, vec2f(pixel), vec4f(covered)) * dot(vec4f(covered), vec4(1.0));
    }
    let depths = select(vec4(0u), pixels[get_pixel_index(DEPTH_PLANE, pixel)], (vec4(mask) & SAMPLE_BITS) != vec4(0u));
    pixels[get_pixel_index(TRIANGLE_PLANE, pixel)] = ids;
    pixels[get_pixel_index(COLOR_PLANE, pixel)] = vec4(bitcast<vec3u>(sum), (max(max(depths.x, depths.y), max(depths.z, depths.w)) & ~15u) | mask);
}
