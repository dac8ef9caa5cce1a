// How much of the sky each point of a depth picture sees. A result is the bits of the point's distance along the
// camera's axis, with that share in the lowest eight.

struct Lens {
    // Half the picture's width and height at a distance of 1.
    half_view: vec2f,
    near: f32,
    // How far away something still shades.
    radius: f32,
}

@group(0) @binding(0) var<uniform> lens: Lens;
// OpenGL reads a depth texture only as colour, and only through a sampler.
@group(0) @binding(1) var depths: texture_2d<f32>;
@group(0) @binding(2) var nearest: sampler;
@group(0) @binding(3) var noisy: texture_2d<u32>;

const TAPS = 10;

@vertex
fn whole(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// What shows at a pixel's centre, along the picture's right, down and forward.
fn point_at(pixel: vec2f, size: vec2f) -> vec3f {
    let depth = textureSampleLevel(depths, nearest, pixel / size, 0.0).x;
    return vec3f((pixel / size * 2.0 - 1.0) * lens.half_view, 1.0) * (lens.near / max(depth, 1e-9));
}

// A step along the surface, taken on the side where there is no edge.
fn tangent(point: vec3f, pixel: vec2f, along: vec2f, size: vec2f) -> vec3f {
    let ahead = point_at(pixel + along, size) - point;
    let behind = point - point_at(pixel - along, size);
    let is_first = dot(pixel, along) < 1.0;
    let is_last = dot(size - pixel, along) < 1.0;
    return select(behind, ahead, is_first || (!is_last && abs(ahead.z) < abs(behind.z)));
}

fn packed(distance: f32, open: f32) -> u32 {
    return (bitcast<u32>(distance) & 0xFFFFFF00u) | u32(saturate(open) * 255.0 + 0.5);
}

// Each pixel of a square of sixteen looks along another spiral.
@fragment
fn estimate(@builtin(position) at: vec4f) -> @location(0) u32 {
    let size = vec2f(textureDimensions(depths));
    let point = point_at(at.xy, size);
    let normal = normalize(cross(tangent(point, at.xy, vec2f(0.0, 1.0), size), tangent(point, at.xy, vec2f(1.0, 0.0), size)));
    let reach = min(lens.radius / (point.z * lens.half_view.y), 0.5) * size.y / 2.0;
    // Each row and column of the square has the whole range of both.
    let square = vec2u(at.xy) & vec2u(3u);
    let number = 4u * (square.x ^ square.y) + square.y;
    let first = (f32(4u * (square.x ^ ((0x78u >> (2u * square.y)) & 3u)) + square.x) + 0.5) / 16.0;
    var turn = vec2f(cos(f32(number) * 0.3926991), sin(f32(number) * 0.3926991));
    var blocked = 0.0;
    for (var tap = 0; tap < TAPS; tap++) {
        let aside = turn * (1.0 + reach * (f32(tap) + first) / f32(TAPS));
        let other = point_at(clamp(floor(at.xy + aside), vec2f(0.0), size - 1.0) + 0.5, size) - point;
        let apart = max(dot(other, other), 1e-12);
        blocked += saturate(dot(other, normal) * inverseSqrt(apart) - 0.1)
            * saturate(1.5 - apart / (lens.radius * lens.radius));
        // By the golden angle.
        turn = vec2f(-0.7373688 * turn.x - 0.6754903 * turn.y, 0.6754903 * turn.x - 0.7373688 * turn.y);
    }
    return packed(point.z, 1.0 - blocked / f32(TAPS));
}

// The mean of such a square, but for what lies at other distances.
@fragment
fn smoothed(@builtin(position) at: vec4f) -> @location(0) u32 {
    let last = vec2i(textureDimensions(noisy)) - 1;
    let distance = bitcast<f32>(textureLoad(noisy, vec2i(at.xy), 0).x);
    var sum = vec2f(0.0);
    for (var tap = 0; tap < 16; tap++) {
        let bits = textureLoad(noisy, clamp(vec2i(at.xy) + vec2i(tap & 3, tap >> 2u) - 2, vec2i(0), last), 0).x;
        let weight = saturate(1.0 - abs(bitcast<f32>(bits) - distance) / (0.02 * distance + 0.3 * lens.radius));
        sum += vec2f(f32(bits & 255u) / 255.0, 1.0) * weight;
    }
    // Few of the taps meet even a wall that is close by, so the shade is deepened.
    return packed(distance, pow(max(sum.x / sum.y, 1e-3), 3.6));
}
