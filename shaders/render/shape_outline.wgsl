// Draws shapes into the outline mask.
#include "outline_style.wgsl"

@fragment
fn fs_outline(in: Varyings, @builtin(sample_index) sample: u32) -> OpaqueOutput {
    shape = shapes[in.shape];
    let pixel = floor(in.clip.xy) + get_sample_position(sample);
    var hit = intersect_shape(pixel);
    if (HAS_MATERIAL_SHADER) { hit = shade_nearest_surface(pixel, hit, materials[shape.material].cutoff).hit; }
    if (hit.distance == MISS) { discard; }
    // The bias passes the test against the shape's own depth, which for glass is that of the pixel's centre.
    let point = evaluate_ray(compute_camera_ray(pixel), hit.distance);
    return OpaqueOutput(encode_outline_mask(), saturate(project_to_screen(point - frame.forward * 4.0 * compute_pixel_footprint(point)).z));
}
