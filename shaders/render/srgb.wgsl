// Conversions for the pipelines that draw to the screen.

// The target has an sRGB format, so the hardware encodes what is written.
override SRGB_TARGET = false;

fn encode_srgb(c: vec3f) -> vec3f { return select(1.055 * (pow(c, vec3(1.0 / 2.4)) - 1.0) + 1.0, 12.92 * c, c <= vec3(0.0031308)); }

fn decode_srgb(c: vec3f) -> vec3f { return select(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, c <= vec3(0.04045)); }

fn convert_for_target(color: vec4f) -> vec4f {
    if (!SRGB_TARGET) { return color; }
    return vec4(decode_srgb(color.rgb / max(color.a, 1e-6)) * color.a, color.a);
}
