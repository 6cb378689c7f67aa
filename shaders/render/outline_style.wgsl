// The style of an outline, and what the pipelines of meshes and shapes write to the outline mask.

struct OutlineStyle {
    color: vec4f,
    width: f32,
    @size(236) index: u32, // each style is at a valid dynamic offset
}

// The bindings below this one are those of lighting and transmission.
@group(3) @binding(32) var<uniform> outline_style: OutlineStyle;

fn encode_outline_mask() -> vec4f { return vec4(f32(outline_style.index) / 255.0); }
