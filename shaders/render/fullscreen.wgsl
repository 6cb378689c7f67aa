// A fullscreen triangle at the far plane.

struct FullscreenVaryings {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vs_screen(@builtin(vertex_index) vertex: u32) -> FullscreenVaryings {
    let uv = vec2(f32(vertex & 1u), f32(vertex >> 1u)) * 2.0;
    return FullscreenVaryings(vec4(uv * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0), uv);
}
