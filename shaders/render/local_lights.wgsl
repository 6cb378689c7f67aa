// Point and spot lights, and the clusters that list those near each point. internal/lighting describes their layout.
//
//     for (var cursor = find_local_lights(s); has_local_light(&cursor);) {
//         var light: LightSample;
//         if (sample_local_light(&cursor, s.position, normal, &light)) { ... }
//     }
#include "local_shadows.wgsl"
#include "material.wgsl"

struct LocalLight {
    position: vec4f, // camera-relative; w is 1 / range²
    color: vec4u,    // the bits of the radiance of a white Lambertian surface that faces it at one metre; w has the flags
    cone: vec4f,     // a spot light's falloff, as an affine function of the direction toward it
    shadow_block: ShadowBlock,
    shadow_right: vec4f, // the X axis of a planar shadow map; w scales cone.xyz to its Z axis
}

// If false, no point or spot light of the scene casts shadows.
override HAS_LOCAL_SHADOWS = false;

const IS_SPOT_LIGHT = 1u;
const HAS_SHADOW_MAP = 2u;
const HAS_PLANAR_SHADOW_MAP = 4u;

struct LightTile {
    offset: u32,
    word_count: u32,
    first_key: u32,
    slices: u32, // the last index in the low 16 bits, and the shift from keys to slices in the high 16
}

@group(3) @binding(4) var shadow_atlas: texture_depth_2d_array;
@group(3) @binding(5) var shadow_sampler: sampler_comparison;
@group(3) @binding(6) var<storage, read> local_lights: array<LocalLight>;
@group(3) @binding(7) var<storage, read> light_tiles: array<LightTile>;
@group(3) @binding(8) var<storage, read> cluster_words: array<u32>;

// A light at a surface point. color * scale is the radiance of a white Lambertian surface there.
struct LightSample {
    direction: vec3f, // toward the light
    cosine: f32,      // of the angle of incidence
    color: vec3f,
    scale: f32,
}

// A position in a cluster's bit mask. Its words and first_light index cluster_words.
struct LightCursor {
    mask: u32,        // the bits of the current word that are not yet visited
    first_light: u32, // the light of that word's bit 0
    next_word: u32,
    end_word: u32,
    normal: vec3f, // the surface's, without bumps
}

// s.position must be on a ray through s.pixel.
fn find_local_lights(s: Surface) -> LightCursor {
    var cursor: LightCursor;
    if (prevent_folding(frame.tile_column_count) != 0u) {
        let cell = vec2u(s.pixel * frame.inverse_tile_size);
        let tile = light_tiles[cell.y * frame.tile_column_count + cell.x];
        // view is the negated direction of the ray, in either projection.
        let key = bitcast<u32>(frame.distance_bias - dot(s.position, s.view));
        let last_slice = tile.slices & 0xffffu;
        let slice = min((max(key, tile.first_key) - tile.first_key) >> (tile.slices >> 16u), last_slice);
        let first_word = tile.offset + slice * tile.word_count;
        cursor = LightCursor(0u, tile.offset + (last_slice + 1u) * tile.word_count - 32u, first_word, first_word + tile.word_count, s.normal);
    }
    return cursor;
}

fn has_local_light(cursor: ptr<function, LightCursor>) -> bool {
    if ((*cursor).mask == 0u) {
        while ((*cursor).mask == 0u && (*cursor).next_word != (*cursor).end_word) {
            (*cursor).mask = cluster_words[(*cursor).next_word];
            (*cursor).next_word++;
            (*cursor).first_light += 32u;
        }
    }
    return (*cursor).mask != 0u;
}

fn get_local_light_index(cursor: ptr<function, LightCursor>) -> u32 { return cluster_words[(*cursor).first_light + firstTrailingBit((*cursor).mask)]; }

// Returns the visibility of a light from the point that it is offset from, with one bilinear comparison.
fn sample_local_shadow(index: u32, is_planar: bool, offset: vec3f, distance: f32, normal: vec3f) -> f32 {
    let block = local_lights[index].shadow_block;
    // Normal offset bias, toward the light's side of the surface.
    var v = normal * (distance * select(-block.extent.z, block.extent.z, dot(normal, offset) > 0.0)) - offset;
    var column = 2.0;
    if (is_planar) {
        let right = local_lights[index].shadow_right;
        let forward = local_lights[index].cone.xyz * right.w;
        let depth = max(dot(v, forward), LOCAL_SHADOW_NEAR);
        v = vec3(clamp(vec2(dot(v, right.xyz), dot(v, cross(forward, right.xyz))), vec2(-depth), vec2(depth)), depth);
    } else {
        let is_x = abs(v.x) > max(abs(v.y), abs(v.z));
        let is_y = abs(v.y) > abs(v.z);
        column = select(select(2.0, 1.0, is_y), 0.0, is_x);
        v = select(select(v, v.zxy, is_y), v.yzx, is_x);
    }
    let inverse_depth = 1.0 / v.z;
    let uv = face_to_atlas(block, vec2(column, f32(v.z < 0.0)), v.xy * vec2(abs(inverse_depth), inverse_depth));
    return mix(1.0, textureSampleCompareLevel(shadow_atlas, shadow_sampler, uv, frame.local_shadow_layer, LOCAL_SHADOW_NEAR * abs(inverse_depth)), block.extent.w);
}

// Advances cursor, and evaluates its light with KHR_lights_punctual's attenuation. The result includes its shadow.
// Returns false, and leaves result unset, if point is out of range or faces away.
fn sample_local_light(cursor: ptr<function, LightCursor>, point: vec3f, normal: vec3f, result: ptr<function, LightSample>) -> bool {
    let index = get_local_light_index(cursor);
    (*cursor).mask &= (*cursor).mask - 1u;
    let position = local_lights[index].position;
    let offset = position.xyz - point;
    let distance_squared = dot(offset, offset);
    let ratio_squared = distance_squared * position.w;
    let height = dot(normal, offset);
    let is_lit = (ratio_squared < 1.0) & (height > 0.0);
    if (is_lit) {
        let inverse_distance = inverseSqrt(max(distance_squared, 1e-12));
        let direction = offset * inverse_distance;
        let cosine = height * inverse_distance;
        let color = local_lights[index].color;
        var scale = (1.0 - ratio_squared * ratio_squared) * inverse_distance * inverse_distance * cosine;
        if (color.w != 0u) {
            if (!HAS_LOCAL_SHADOWS | ((color.w & IS_SPOT_LIGHT) != 0u)) {
                let cone = local_lights[index].cone;
                let falloff = saturate(dot(direction, cone.xyz) + cone.w);
                scale *= falloff * falloff;
            }
            if (HAS_LOCAL_SHADOWS & (color.w >= HAS_SHADOW_MAP)) {
                scale *= sample_local_shadow(index, color.w >= HAS_PLANAR_SHADOW_MAP, offset, distance_squared * inverse_distance, (*cursor).normal);
            }
        }
        *result = LightSample(direction, cosine, bitcast<vec3f>(color.rgb), scale);
    }
    return is_lit;
}
