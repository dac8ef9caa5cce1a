// The vertex stage. `records.rs` describes what it reads.

// Outside the picture, so that its triangle is dropped.
fn nothing() -> Surface {
    var out: Surface;
    out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
    return out;
}

// From cells, counted from the eye's.
fn place_of(cells: vec3f) -> vec3f {
    return cells * globals.cell_size.xyz - globals.eye.xyz;
}

// A hair nearer to the camera. The sun's view has a w of exactly 1, and stays as it is.
fn nearer(clip: vec4f, factor: f32) -> vec4f {
    return vec4f(clip.xy, clip.z * select(factor, 1.0, clip.w == 1.0) + 4e-6 * globals.switches.z, clip.w);
}

fn linear(colour: vec4f) -> vec4f {
    let curve = pow((colour.rgb + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curve, colour.rgb / 12.92, colour.rgb <= vec3f(0.04045)), colour.a);
}

fn unit(axis: u32) -> vec3f {
    return vec3f(vec3u(axis) == vec3u(0u, 1u, 2u));
}

fn face_normal(face: u32) -> vec3f {
    return unit(face >> 1u) * (f32(face & 1u) * 2.0 - 1.0);
}

// As `TextureTurn::uv`.
fn face_uv(face: u32, turn: u32, point: vec3f) -> vec2f {
    let right = (0x101145u >> (4u * face)) & 7u;
    let down = (0x225422u >> (4u * face)) & 7u;
    let uv = vec2f(dot(face_normal(right), point), dot(face_normal(down), point));
    let signs = select(vec2f(1.0), vec2f(-1.0), (vec2u(turn) & vec2u(2u, 4u)) != vec2u(0u));
    return select(uv, uv.yx, (turn & 1u) != 0u) * signs;
}

fn shaped_corner(bits: u32, corner: u32) -> vec3f {
    let digits = (bits >> (7u * corner)) & 127u;
    return vec3f(vec3u(digits, digits / 5u, digits / 25u) % 5u) / 4.0;
}

@vertex
fn cube_vertex(@builtin(vertex_index) vertex: u32, @location(0) origin: vec3i, @location(1) bits: vec2u) -> Surface {
    let is_shaped = (bits.x >> 31u) != 0u;
    let side = (bits.x >> select(25u, 28u, is_shaped)) & 7u;
    let face = select(side, 3u, side == 6u);
    let in_block = select((vec3u(bits.x) >> vec3u(0u, 5u, 10u)) & vec3u(31u), vec3u(0u), is_shaped);
    let cell = origin + vec3i(in_block) - globals.origin.xyz;
    let headroom = globals.origin.w - cell.y;
    // At the cut, caps take the place of top faces.
    if bits.x == 0u || headroom < 0 || (headroom == 0 && side == 3u) {
        return nothing();
    }
    // The triangles are corners 0, 1, 2 and 0, 2, 3.
    var corner = (0x320210u >> (4u * vertex)) & 3u;
    var point: vec3f;
    var normal = face_normal(face);
    var outward = vec3f(0.0);
    if is_shaped {
        let first = shaped_corner(bits.x, 0u);
        let second = 1u + vertex / 3u;
        normal = cross(shaped_corner(bits.x, second) - first, shaped_corner(bits.x, second + 1u) - first);
        normal = normalize(normal / globals.cell_size.xyz + vec3f(0.0, 1e-12, 0.0));
        point = shaped_corner(bits.x, corner);
    } else {
        // Folding along the lighter diagonal makes the shading the same however the face is turned.
        let shades = (vec4u(bits.y) >> vec4u(0u, 2u, 4u, 6u)) & vec4u(3u);
        corner = (corner + u32(shades.x + shades.w > shades.y + shades.z)) & 3u;
        // From the order of winding to `u + 2 * v`.
        corner = (select(0x1320u, 0x2310u, face == 1u || face == 2u || face == 5u) >> (4u * corner)) & 3u;
        let u = unit(u32(face < 2u));
        let v = unit(2u - u32(face >= 4u));
        let along = vec2f(vec2u(corner & 1u, corner >> 1u));
        let size = vec2f((vec2u(bits.x) >> vec2u(15u, 20u)) & vec2u(31u)) + 1.0;
        point = max(normal, vec3f(0.0)) + u * along.x * size.x + v * along.y * size.y;
        point.y = min(point.y, f32(headroom) + 1.0);
        outward = u * (along.x - 0.5) + v * (along.y - 0.5);
    }
    let number = (bits.y >> 8u) & 0x1FFFFFu;
    let material = textureLoad(materials, min(vec2u(number & 1023u, number >> 10u), textureDimensions(materials) - 1u), 0);
    var out: Surface;
    out.place = place_of(vec3f(cell) + point);
    // Quads of different sizes share no corners, so they overlap by a hair to leave no cracks.
    out.clip = globals.clip * vec4f(out.place + outward * length(out.place) * 2e-5, 1.0);
    out.normal = vec4f(normal, 1.0 - 0.21 * f32((bits.y >> (2u * corner)) & 3u));
    out.colour = linear(vec4f((vec4u(material.x) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u)) / 255.0);
    out.uv = face_uv(face, bits.y >> 29u, point);
    out.even_uv = out.uv;
    out.paint = vec4u(material.yzw, bitcast<u32>(f32(NEARLY_OPAQUE)));
    return out;
}

struct Vertex {
    @location(5) position: vec3f,
    @location(6) normal: vec4f,
    @location(7) uv: vec2f,
    @location(8) colour: vec4f,
    @location(9) solid_from: f32,
}

fn model_surface(vertex: Vertex, cells: vec3f, normal: vec3f, tint: vec4f) -> Surface {
    var out: Surface;
    out.place = place_of(cells);
    out.clip = globals.clip * vec4f(out.place, 1.0);
    out.normal = vec4f(normalize(normal / globals.cell_size.xyz), 1.0);
    out.colour = linear(vertex.colour) * vec4f(tint.rgb, 1.0);
    out.uv = vertex.uv;
    out.even_uv = out.uv;
    out.paint = vec4u(bitcast<u32>(tint.a), 0u, 0u, bitcast<u32>(vertex.solid_from));
    return out;
}

@vertex
fn tile_vertex(vertex: Vertex, @location(0) origin: vec3i, @location(1) bits: vec2u) -> Surface {
    let cell = origin - globals.origin.xyz;
    if bits.y == 0u || cell.y > globals.origin.w {
        return nothing();
    }
    var within = vec3f(vec3u(bits.x, bits.x >> 16u, bits.y) & vec3u(0xFFFFu)) / 65536.0;
    let axes = (vec3u(bits.y) >> vec3u(22u, 25u, 28u)) & vec3u(7u);
    var turn = mat3x3f(face_normal(axes.x), face_normal(axes.y), face_normal(axes.z));
    if (bits.y & (1u << 21u)) != 0u {
        within = vec3f(vec3u(bits.x, bits.x >> 12u, bits.y) & vec3u(0xFFFu)) / 4096.0;
        // From -128 to 127, where sine and cosine are precise.
        let angle = f32(bitcast<i32>(bits.x) >> 24u) * (6.2831853 / 256.0);
        var scale = f32((bits.y >> 12u) & 255u) / 64.0;
        if (bits.y & (1u << 20u)) != 0u {
            // As `Instance::size_at`.
            within = vec3f(f32(bits.x & 255u) / 256.0, f32((bits.x >> 8u) & 255u) / 256.0, within.z);
            let apart = length((place_of(vec3f(cell) + within) / globals.cell_size.xyz).xz);
            let size = saturate(5.0 - 5.0 * apart / exp2(f32((bits.x >> 16u) & 255u) / 16.0));
            if size == 0.0 {
                return nothing();
            }
            within.y -= 0.5 * scale * (1.0 - size);
            scale *= size;
        }
        let c = cos(angle) * scale;
        let s = sin(angle) * scale;
        turn = mat3x3f(vec3f(c, 0.0, -s), vec3f(0.0, scale, 0.0), vec3f(s, 0.0, c)) * turn;
    }
    return model_surface(vertex, vec3f(cell) + within + turn * vertex.position, turn * vertex.normal.xyz, vec4f(1.0));
}

@vertex
fn free_vertex(
    vertex: Vertex,
    @location(0) origin: vec4i,
    @location(1) x: vec4f,
    @location(2) y: vec4f,
    @location(3) z: vec4f,
    @location(4) tint: vec4f,
) -> Surface {
    let cell = origin.xyz - globals.origin.xyz;
    let is_streamed = origin.w != 0;
    if tint.a == 0.0 || (is_streamed && cell.y > globals.origin.w) {
        return nothing();
    }
    let point = vec4f(vertex.position, 1.0);
    let cofactors = mat3x3f(cross(y.xyz, z.xyz), cross(z.xyz, x.xyz), cross(x.xyz, y.xyz));
    let normal = vertex.normal.xyz * cofactors * select(1.0, -1.0, dot(x.xyz, cofactors[0]) < 0.0);
    var out = model_surface(vertex, vec3f(cell) + vec3f(dot(x, point), dot(y, point), dot(z, point)), normal, tint);
    // A tile that is not streamed is a hair nearer than a streamed one in its place.
    out.clip = select(nearer(out.clip, 1.0004), out.clip, is_streamed);
    return out;
}

@vertex
fn sky_vertex(@builtin(vertex_index) vertex: u32) -> Backdrop {
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0;
    return Backdrop(vec4f(corner, 0.0, 1.0), (globals.right * corner.x + globals.up * corner.y - globals.back).xyz);
}

@vertex
fn grid_vertex(@builtin(vertex_index) vertex: u32) -> Backdrop {
    let corner = (0x312210u >> (4u * vertex)) & 3u;
    let along = vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0;
    let place = globals.grid.xyz + vec3f(along.x, 0.0, along.y) * globals.grid.w;
    return Backdrop(nearer(globals.clip * vec4f(place, 1.0), 1.0003), place);
}

