// The fragment stage. Software rasterisers run it too, so each entry point does only what its surfaces need.

const NADIR = vec3f(0.47, 0.56, 0.76);
const LAMP = vec3f(1.7, 1.36, 0.92);

fn sky(direction: vec3f) -> vec3f {
    return mix(mix(HORIZON, NADIR, saturate(-direction.y * 1.2)), ZENITH, saturate(direction.y * 3.0));
}

// Rolls highlights off softly, and encodes for the target.
fn shown(light: vec3f) -> vec3f {
    let over = max(light - 0.7, vec3f(0.0));
    let exposed = clamp(light, vec3f(0.0), vec3f(0.7)) + over / (1.0 + over / 0.3);
    if !ENCODES {
        return exposed;
    }
    // Close to sRGB's curve, and cheaper than a power.
    let a = sqrt(exposed);
    let b = sqrt(a);
    let curve = 0.662002687 * a + 0.684122060 * b - 0.323583601 * sqrt(b) - 0.0225411470 * exposed;
    return select(curve, exposed * 12.92, exposed <= vec3f(0.0031308));
}

// How far towards a cascade's edge a point is: 1 at the edge.
fn reach(point: vec3f, cascade: vec4f) -> f32 {
    let apart = abs(point - cascade.xyz) * cascade.w;
    return max(max(apart.x, apart.y), apart.z * 0.5);
}

// The share of the sun that is not shadowed.
fn sunlit(place: vec3f, normal: vec3f) -> f32 {
    if globals.switches.x == 0.0 {
        return 1.0;
    }
    let point = globals.to_sun * place;
    let is_near = reach(point, globals.near) < 0.99;
    let is_middle = reach(point, globals.middle) < 0.99;
    let cascade = select(select(globals.far, globals.middle, is_middle), globals.near, is_near);
    let depth = select(select(globals.depths.z, globals.depths.y, is_middle), globals.depths.x, is_near);
    let layer = select(select(2, 1, is_middle), 0, is_near);
    // Lifted by about a texel, so that a surface does not shadow itself.
    let lifted = point - cascade.xyz + globals.to_sun * normal * (2.4 * globals.depths.w / cascade.w);
    let at = lifted * vec3f(cascade.w, -cascade.w, depth) * 0.5 + 0.5;
    let aside = vec4f(0.8, 0.3, -0.3, 0.8) * globals.depths.w;
    let lit = textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy + aside.xy, layer, at.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy - aside.xy, layer, at.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy + aside.zw, layer, at.z)
        + textureSampleCompareLevel(shadow_maps, shadow_sampler, at.xy - aside.zw, layer, at.z);
    let fade = select(saturate(reach(point, globals.far) * 10.0 - 9.0), 0.0, is_near || is_middle);
    return mix(lit * 0.25, 1.0, fade);
}

// One texel of occlusion, weighted by `share` and by how well it suits a surface at this distance, and that weight.
fn occlusion_at(texel: vec2i, share: f32, distance: f32) -> vec2f {
    let bits = textureLoad(occlusion, clamp(texel, vec2i(0), vec2i(textureDimensions(occlusion)) - 1), 0).x;
    let apart = abs(bitcast<f32>(bits) - distance) / (0.02 * distance + 0.2 * globals.cell_size.w);
    return vec2f(f32(bits & 255u) / 255.0, 1.0) * (share * saturate(1.0 - apart));
}

// How much of the sky a solid surface sees.
fn openness(in: Surface) -> f32 {
    if globals.switches.x == 0.0 || globals.switches.z != 0.0 {
        return in.normal.w;
    }
    let distance = -dot(in.place, globals.back.xyz);
    let at = in.clip.xy * 0.5 - 0.5;
    let texel = vec2i(floor(at));
    let shares = vec4f(1.0 - fract(at), fract(at));
    let sum = vec2f(1e-3)
        + occlusion_at(texel, shares.x * shares.y, distance)
        + occlusion_at(texel + vec2i(1, 0), shares.z * shares.y, distance)
        + occlusion_at(texel + vec2i(0, 1), shares.x * shares.w, distance)
        + occlusion_at(texel + vec2i(1, 1), shares.z * shares.w, distance);
    return min(in.normal.w, mix(1.0, sum.x / sum.y, 0.8 * saturate(2.5 - 2.5 * distance * globals.haze.z)));
}

// The light that falls on a surface, which sees `open` of the sky and takes `sun_share` of the sun's.
fn light_on(in: Surface, open: f32, sun_share: f32) -> vec3f {
    let normal = in.normal.xyz;
    let sun = SUN * (max(dot(normal, globals.sun.xyz), 0.0) * sunlit(in.place, normal) * sun_share);
    // What is near by blocks some of the sky, and gives back some of the sun.
    // Walls along x and along z differ a little, so that a corner shows in the shade.
    let ambient = (mix(GROUNDLIGHT * 0.6, SKYLIGHT * 0.85, saturate(normal.y * 0.5 + 0.5)) + SUN * 0.055)
        * (1.0 - 0.2 * normal.z * normal.z);
    var light = sun * (0.6 + 0.4 * open) + ambient * open * (1.0 - 0.68 * globals.switches.y);
    if globals.switches.y != 0.0 {
        let apart = length(in.place);
        let cells = apart / globals.cell_size.w;
        let facing = (0.3 + 0.7 * saturate(-dot(normal, in.place) / apart)) * (1.0 + 0.3 * normal.y);
        // It does not show in sunlight.
        light += LAMP * (facing * open * saturate(1.0 - sun.g) / (1.35 + 0.075 * cells * cells));
    }
    return light;
}

// Along the camera's ray to a place.
fn sight(place: vec3f) -> vec3f {
    return select(place, globals.back.xyz * min(dot(place, globals.back.xyz), -1e-6), globals.switches.z != 0.0);
}

fn hazed(light: vec3f, at: vec3f) -> vec3f {
    let place = sight(at);
    let apart = length(place);
    let depth = saturate((apart - globals.haze.x) * globals.haze.y);
    let cubed = depth * depth * depth;
    return shown(mix(light, sky(place / apart), depth * (0.3 + 0.7 * cubed * cubed)));
}

fn solid(in: Surface, colour: vec4f) -> vec4f {
    return vec4f(hazed(colour.rgb * light_on(in, openness(in), 0.93), in.place), 1.0);
}

// Water or glass: thicker at a slant, under a reflection of the sky.
fn blended(in: Surface, colour: vec4f) -> vec4f {
    let direction = normalize(sight(in.place));
    // The ripples repeat every 64 cells, so that they stay put as the eye's cell changes.
    let at = ((in.place + globals.eye.xyz) / globals.cell_size.xyz + vec3f(globals.origin.xyz & vec3i(63))).xz;
    let phase = at * 0.09817477;
    let ripple = sin(phase * vec2f(23.0, 32.0) + sin(phase.yx * vec2f(17.0, 13.0)) * vec2f(1.5, 2.0));
    // From afar they would show as stripes.
    let height = 0.018 * in.normal.y * saturate(1.2 - length(in.place) / (60.0 * globals.cell_size.w));
    let normal = normalize(in.normal.xyz + vec3f(ripple.x, 0.0, ripple.y) * height);
    let facing = saturate(-dot(direction, normal));
    let slant = (1.0 - facing) * (1.0 - facing);
    let mirror = (0.06 + 0.6 * slant * slant) * saturate(colour.a * 4.0);
    let body = (1.0 - pow(max(1.0 - colour.a, 1e-4), 0.7 + 0.45 / max(facing, 0.2))) * (1.0 - mirror);
    let light = colour.rgb * light_on(in, in.normal.w, 0.65) * body + sky(reflect(direction, normal)) * mirror;
    return vec4f(hazed(light / max(body + mirror, 1e-4), in.place), body + mirror);
}

fn is_solid(in: Surface, colour: vec4f) -> bool {
    return colour.a >= bitcast<f32>(in.paint.w);
}

fn hash(point: vec3i) -> f32 {
    let parts = bitcast<vec3u>(point) * vec3u(0x8DA6B343u, 0xD8163841u, 0xCB1AB31Fu);
    var bits = parts.x ^ parts.y ^ parts.z;
    bits = (bits ^ (bits >> 15u)) * 0x2C1B3C6Du;
    return f32(((bits ^ (bits >> 12u)) * 0x297A2D39u) >> 8u) / 16777216.0;
}

// Natural ground varies from cell to cell, exactly as the ray tracer's does.
fn grained(in: Surface, colour: vec4f) -> vec4f {
    if in.paint.z == 0u {
        return colour;
    }
    let inside = (in.place + globals.eye.xyz) / globals.cell_size.xyz - in.normal.xyz * 0.1;
    let cell = vec3i(floor(inside)) + globals.origin.xyz;
    let corner = vec3i(cell.x >> 4u, 0, cell.z >> 4u);
    let along = smoothstep(vec2f(0.0), vec2f(16.0), vec2f(cell.xz & vec2i(15)));
    let near = mix(hash(corner), hash(corner + vec3i(1, 0, 0)), along.x);
    let far = mix(hash(corner + vec3i(0, 0, 1)), hash(corner + vec3i(1, 0, 1)), along.x);
    let dryness = vec3f(0.2 + 1.1 * max(colour.g - colour.r, 0.0), 0.2, 0.1);
    return colour * vec4f((1.0 + dryness * (mix(near, far, along.y) - 0.5)) * (0.955 + 0.09 * hash(cell)), 1.0);
}

fn atlas_pixel(corner: vec2u, size: vec2u, uv: vec2f, level: u32) -> vec4f {
    let sides = max(size >> vec2u(level), vec2u(1u));
    return textureLoad(atlas, (corner >> vec2u(level)) + min(vec2u(uv * vec2f(sides)), sides - 1u), i32(level));
}

// A cube's colour, whose pixels show as squares from near and blend from afar.
fn from_atlas(in: Surface) -> vec4f {
    let corner = vec2u(in.paint.x & 0xFFFFu, in.paint.x >> 16u);
    let size = vec2u(in.paint.y & 0xFFFFu, in.paint.y >> 16u);
    let steps = max(abs(dpdx(in.even_uv)), abs(dpdy(in.even_uv))) * vec2f(size);
    if in.paint.y == 0u {
        return in.colour;
    }
    let last = floor(log2(f32(max(size.x, size.y)) + 0.5));
    let level = clamp(log2(max(max(steps.x, steps.y), 1e-6)), 0.0, last);
    let finer = atlas_pixel(corner, size, fract(in.uv), u32(level));
    return in.colour * mix(finer, atlas_pixel(corner, size, fract(in.uv), u32(ceil(level))), fract(level));
}

fn from_picture(in: Surface) -> vec4f {
    return in.colour * textureSampleGrad(picture, picture_sampler, in.uv, dpdx(in.even_uv), dpdy(in.even_uv));
}

@fragment
fn cube_solid(in: Surface) -> @location(0) vec4f {
    return solid(in, grained(in, in.colour));
}

@fragment
fn cube_blended(in: Surface) -> @location(0) vec4f {
    return blended(in, in.colour);
}

@fragment
fn atlas_solid(in: Surface) -> @location(0) vec4f {
    return solid(in, grained(in, from_atlas(in)));
}

@fragment
fn atlas_holed(in: Surface) -> @location(0) vec4f {
    let colour = from_atlas(in);
    if !is_solid(in, colour) {
        discard;
    }
    return solid(in, colour);
}

@fragment
fn atlas_blended(in: Surface) -> @location(0) vec4f {
    let colour = from_atlas(in);
    if is_solid(in, colour) || colour.a < 0.06 {
        discard;
    }
    return blended(in, colour);
}

@fragment
fn atlas_depth(in: Surface) {
    if !is_solid(in, from_atlas(in)) {
        discard;
    }
}

@fragment
fn plain_solid(in: Surface) -> @location(0) vec4f {
    return solid(in, in.colour);
}

@fragment
fn plain_blended(in: Surface) -> @location(0) vec4f {
    return blended(in, in.colour);
}

@fragment
fn picture_solid(in: Surface) -> @location(0) vec4f {
    return solid(in, from_picture(in));
}

@fragment
fn picture_holed(in: Surface) -> @location(0) vec4f {
    let colour = from_picture(in);
    if !is_solid(in, colour) {
        discard;
    }
    return solid(in, colour);
}

@fragment
fn picture_blended(in: Surface) -> @location(0) vec4f {
    let colour = from_picture(in);
    if is_solid(in, colour) || colour.a < 0.06 {
        discard;
    }
    return blended(in, colour);
}

@fragment
fn picture_depth(in: Surface) {
    if !is_solid(in, from_picture(in)) {
        discard;
    }
}

// A ghost is lit from all round, so that it shows in the dark, and otherwise along each axis, so that it shows
// against its own kind.
@fragment
fn picture_ghost(in: Surface) -> @location(0) vec4f {
    let colour = from_picture(in);
    if colour.a < min(bitcast<f32>(in.paint.w), 0.25) {
        discard;
    }
    let light = dot(in.normal.xyz * in.normal.xyz, vec3f(0.85, 1.75, 1.25));
    return vec4f(shown(colour.rgb * light), bitcast<f32>(in.paint.x));
}

@fragment
fn sky_colour(in: Backdrop) -> @location(0) vec4f {
    return vec4f(shown(sky(normalize(in.place))), 1.0);
}

// How much of a pixel is on lines one unit apart. They fade where they crowd together.
fn lines(at: vec2f, pixel: vec2f) -> f32 {
    let on = saturate(1.0 - abs(fract(at + 0.5) - 0.5) / pixel) * saturate(1.3 - pixel * 5.0);
    return max(on.x, on.y);
}

@fragment
fn grid_colour(in: Backdrop) -> @location(0) vec4f {
    let at = ((in.place + globals.eye.xyz) / globals.cell_size.xyz + vec3f(globals.origin.xyz & vec3i(7))).xz;
    let pixel = max(fwidth(at), vec2f(1e-6));
    let fade = saturate(2.0 - 2.0 * distance(in.place, globals.grid.xyz) / globals.grid.w);
    let strength = max(0.17 * lines(at, pixel), 0.32 * lines(at / 8.0, pixel / 8.0));
    return vec4f(shown(vec3f(0.01, 0.02, 0.04)), strength * fade);
}
