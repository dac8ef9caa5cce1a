// What both stages share. The colours of the light, ENCODES and NEARLY_OPAQUE are put before this.

// Lengths are in world units, and places are measured from the eye.
struct Globals {
    clip: mat4x4f,
    // From the low corner of its cell.
    eye: vec4f,
    // In w, the length of a cell's shorter level side.
    cell_size: vec4f,
    // The camera's axes. The first two reach the picture's edges at a distance of 1.
    right: vec4f,
    up: vec4f,
    back: vec4f,
    to_sun: mat3x3f,
    sun: vec4f,
    // Each cascade's centre along the sun's axes, and one over its radius.
    near: vec4f,
    middle: vec4f,
    far: vec4f,
    // One over the depth of each, and over the texels along a side.
    depths: vec4f,
    // Its centre and radius.
    grid: vec4f,
    // Where it begins, and one over its depth. In z, one over the distance at which occlusion ends.
    haze: vec4f,
    // Shadows, the lamp, and whether this is an orthographic camera's view: 0 or 1.
    switches: vec4f,
    // The eye's cell, and the highest layer that shows, counted from it.
    origin: vec4i,
}

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var materials: texture_2d<u32>;
@group(0) @binding(2) var atlas: texture_2d<f32>;
@group(0) @binding(3) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(4) var shadow_sampler: sampler_comparison;
// As `occlusion.wgsl` writes it.
@group(0) @binding(5) var occlusion: texture_2d<u32>;
@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var picture_sampler: sampler;

struct Surface {
    @builtin(position) @invariant clip: vec4f,
    @location(0) place: vec3f,
    // In w, how much of the sky it sees. A small triangle's values run wild at a pixel centre outside it.
    @location(1) @interpolate(perspective, centroid) normal: vec4f,
    @location(2) @interpolate(perspective, centroid) colour: vec4f,
    @location(3) @interpolate(perspective, centroid) uv: vec2f,
    // The same at the pixel's centre, whose changes tell how large the texture shows.
    @location(5) even_uv: vec2f,
    // A cube's corner and size in the atlas and whether it is natural, or a model's ghostly alpha in x.
    // In w, the least opacity that is solid. Floats are kept as their bits.
    @location(4) @interpolate(flat, either) paint: vec4u,
}

struct Backdrop {
    @builtin(position) clip: vec4f,
    @location(0) place: vec3f,
}

