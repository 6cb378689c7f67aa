// Bind group 0: per-view uniforms and camera helpers. Positions are camera-relative, which preserves precision far from
// the origin. Depth is reversed-Z: larger is nearer.

const PI = 3.14159265;

// The upper bound of written radiance, well within half-float range.
const MAX_RADIANCE = 1e4;

// Added to an alpha of 1 to flag refracted pixels. They are shaded once per pixel, so fs_present antialiases them.
const REFRACTED_FLAG = 1.0 / 256.0;

// WebGPU's standard 4x MSAA sample positions within a pixel.
const SAMPLE_POSITIONS = mat4x2f(0.375, 0.125, 0.875, 0.375, 0.125, 0.625, 0.625, 0.875);

struct Fog {
    color: vec3f,
    density: f32,
    start: f32,
    end: f32,
    height_falloff: f32,
    height: f32, // relative to the camera
    is_enabled: u32,
}

struct Bloom {
    threshold: f32, // before exposure
    level_weight: f32,
    intensity: f32,
}

struct AmbientOcclusion {
    intensity: f32,
    radius: f32,
}

struct Frame {
    view_projection: mat4x4f,
    position: vec3f,
    orthographic: u32,
    right: vec3f,
    pixel_size: f32, // in metres, at a view depth of 1
    up: vec3f,
    depth_slope: f32, // the projection's third row
    forward: vec3f,
    far: f32,
    zenith: vec3f,
    ambient: f32,
    horizon: vec3f,
    near: f32,
    ground: vec3f,
    directional_light_count: u32,
    size: vec2f,
    has_environment_map: u32, // the environment is an image, not the procedural sky
    tone_mapped: u32,
    light_axes: mat3x3f,
    cascades: array<vec4f, 4>, // xyz: camera position relative to the cascade's centre, in light space; w: 1 / radius
    caster_rects: array<vec4f, 4>, // the centre and half size of the part of each cascade that has casters, in [-1, 1]
    cascade_blend_starts: vec4f,
    cascade_ends: vec4f,
    cascade_count: u32,
    exposure: f32,
    transparent: u32,
    shadow_atlas_size: f32, // of the part that has the cascades, in texels
    background: vec3f,
    time: f32, // in seconds, or 0 if no material shader reads it
    clear_color: vec3f,
    @align(16) tile_column_count: u32, // of the light clusters; 0 without local lights
    inverse_tile_size: f32,
    distance_bias: f32,
    ibl_half_texel: f32, // in u
    shadow_texel: f32,   // in uv
    local_shadow_layer: u32,
    @align(16) fog: Fog,
    @align(16) bloom: Bloom,
    @align(16) occlusion: AmbientOcclusion,
    @align(16) zeros: array<vec4u, 2>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

// Lavapipe 22 recompiles some shaders that branch on a uniform alone for every draw, and leaks each copy. Every such if
// and loop therefore tests prevent_folding(uniform), which it cannot constant-fold.
fn prevent_folding(value: u32) -> u32 { return value + frame.zeros[value & 1u].x; }

struct Ray {
    origin: vec3f,
    direction: vec3f,
}

// Returns the ray through pixel, scaled so that t is the view depth.
fn compute_camera_ray(pixel: vec2f) -> Ray {
    let offset = (pixel - 0.5 * frame.size) * frame.pixel_size;
    let lateral = frame.right * offset.x - frame.up * offset.y;
    if (prevent_folding(frame.orthographic) != 0u) { return Ray(lateral, frame.forward); }
    return Ray(vec3(0.0), frame.forward + lateral);
}

fn evaluate_ray(ray: Ray, t: f32) -> vec3f { return ray.origin + ray.direction * t; }

// Returns 1 / direction for ray-box slab tests. A zero component gives a large finite value.
fn invert_direction(direction: vec3f) -> vec3f { return 1.0 / select(direction, vec3(1e-20), abs(direction) < vec3(1e-20)); }

// Returns the camera-relative translation of a row-major affine matrix.
fn get_translation(rows: mat3x4f) -> vec3f { return vec3(rows[0].w, rows[1].w, rows[2].w) - frame.position; }

// Returns the width of a pixel at point, in metres.
fn compute_pixel_footprint(point: vec3f) -> f32 {
    return frame.pixel_size * select(max(dot(point, frame.forward), 1e-6), 1.0, frame.orthographic != 0u);
}

// Returns the pixel coordinates and depth of point.
fn project_to_screen(point: vec3f) -> vec3f {
    let clip = frame.view_projection * vec4(point, 1.0);
    let ndc = clip.xyz / max(clip.w, 1e-6);
    return vec3((ndc.xy * vec2(0.5, -0.5) + 0.5) * frame.size, ndc.z);
}

// Returns the screen-space displacement, in pixels, of point under the small offset v.
fn project_offset(point: vec3f, v: vec3f) -> vec2f {
    var lateral = v;
    if (prevent_folding(frame.orthographic) == 0u) { lateral -= point * (dot(v, frame.forward) / max(dot(point, frame.forward), 1e-6)); }
    return vec2(dot(lateral, frame.right), -dot(lateral, frame.up)) / compute_pixel_footprint(point);
}

// Returns the unit vector at half the angle of v: an ellipse's major axis, given ((xx - yy) / 2, xy) of its covariance.
fn compute_major_axis(v: vec2f) -> vec2f {
    let magnitude = length(v);
    return normalize(select(vec2(v.y, magnitude - v.x), vec2(magnitude + v.x + 1e-15, v.y), v.x > -1e-15));
}

// Normalizes v, which is no longer than a few units. Returns fallback if v is zero or NaN.
fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let length_squared = dot(v, v);
    return select(fallback, v * inverseSqrt(length_squared), length_squared > 1e-30);
}

// Normalizes v without overflow or underflow. Returns fallback, not NaN, if v is zero or not finite.
fn safe_normalize(v: vec3f, fallback: vec3f) -> vec3f {
    let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
    if (!(largest > 1e-30 && largest < 1e30)) { return fallback; }
    return normalize(v / largest);
}
