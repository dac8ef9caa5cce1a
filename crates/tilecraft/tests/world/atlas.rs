//! The atlas of cube textures, read as a shader reads it.

use tilecraft::cubegroup::{MeshOptions, Mesher, Neighbourhood, Pass, Quads, Triangles};
use tilecraft::grid::{Cube, Kind, KindTable, Look, Map, Material, MaterialId, Texture};
use tilecraft::*;

/// No two pixels of any of these are alike.
fn picture(number: u8, [width, height]: [u32; 2]) -> Texture {
    let pixel = |i: u32| [number, (i % width) as u8, (i / width) as u8, 255];
    Texture::new(width, height, (0..width * height).map(pixel).collect()).unwrap()
}

fn table(textures: impl IntoIterator<Item = Texture>) -> KindTable {
    let mut kinds = KindTable::new();
    for (number, texture) in textures.into_iter().enumerate() {
        kinds.set_material(Material::textured(number.to_string(), texture)).unwrap();
    }
    kinds
}

fn nearest(texture: &Texture, [u, v]: [f32; 2]) -> [u8; 4] {
    let [x, y] = [u * texture.width() as f32, v * texture.height() as f32].map(|at| at as u32);
    texture.pixels()[(y * texture.width() + x) as usize]
}

fn sample(atlas: &CubeAtlas, swatch: usize, uv: [f32; 2], level: usize) -> [u8; 4] {
    let swatch = &atlas.swatches()[swatch];
    let rect = atlas.rect(swatch);
    let pixel =
        nearest(&atlas.levels()[level], [0, 1].map(|a| rect[a] + uv[a].rem_euclid(1.0) * rect[2 + a]));
    std::array::from_fn(|i| (u32::from(pixel[i]) * u32::from(swatch.colour[i]) / 255) as u8)
}

const SIZES: [[u32; 2]; 6] = [[16, 16], [24, 24], [1, 1], [64, 8], [3, 7], [16, 16]];

#[test]
fn one_mesh_shows_textures_of_any_size_and_plain_colours_over_merged_quads() {
    let mut kinds = table((0..).zip(SIZES).map(|(number, size)| picture(number, size)));
    kinds.set_material(Material::new("paint", [200, 30, 90, 255])).unwrap();
    let mut map: Map<Tile> = Map::default();
    for number in 0..7 {
        let kind =
            kinds.add(Kind::new(number.to_string(), Look::Cube(Cube::solid(MaterialId(number))))).unwrap();
        map.fill(CellBox::new([0, 0, 3 * number as i32], [9, 4, 3 * number as i32 + 2]), Tile::new(kind))
            .unwrap();
    }
    let (mut quads, mut mesh, mut numbers) = (Quads::new(), Triangles::new(), Vec::new());
    Mesher::new().mesh_chunk(
        &Neighbourhood::of_map(&map, ChunkKey::ZERO),
        &kinds,
        MeshOptions::GREEDY,
        &mut quads,
    );
    quads.triangulate(Pass::Opaque, kinds.materials(), &mut mesh);
    CubeAtlas::index(&mesh, &mut numbers);
    let atlas = CubeAtlas::new(&kinds, 2048);
    assert_eq!((atlas.levels()[0].width(), mesh.len()), (128, 60));
    for (corners, id) in mesh.indices.as_chunks::<3>().0.iter().zip(&mesh.materials) {
        let material = kinds.material(*id).unwrap();
        for &vertex in corners {
            let uv = [0, 1].map(|a| mesh.uvs[vertex as usize][a] + [0.3, 0.93][a]);
            let own = material.texture.as_ref().map(|own| nearest(own, uv.map(|v| v.rem_euclid(1.0))));
            assert_eq!(
                sample(&atlas, numbers[vertex as usize] as usize, uv, 0),
                own.unwrap_or(material.colour)
            );
        }
    }
}

#[test]
fn no_texture_bleeds_into_another_at_any_of_its_levels() {
    let textures = Vec::from_iter((0..).zip(SIZES).map(|(number, size)| picture(40 * number, size)));
    let atlas = CubeAtlas::new(&table(textures.clone()), 2048);
    for (number, texture) in textures.iter().enumerate() {
        for level in 0..mipmaps(texture).count() {
            for uv in [[0.0, 0.0], [0.999_999, 0.0], [0.5, 0.999_999], [-1e-9, -1e-9]] {
                let [red, .., opacity] = sample(&atlas, number, uv, level);
                assert_eq!([red, opacity], [40 * number as u8, 255], "level {level} at {uv:?}");
            }
        }
    }
}

#[test]
fn a_late_texture_changes_the_picture_and_a_new_colour_only_the_swatches() {
    let mut kinds = KindTable::new();
    kinds.set_material(Material::new("wall", [9, 9, 9, 255])).unwrap();
    let mut atlas = CubeAtlas::new(&kinds, 2048);
    assert_eq!((atlas.update(&kinds), sample(&atlas, 0, [0.5; 2], 0)), (AtlasChange::None, [9, 9, 9, 255]));

    kinds.set_material(Material::textured("wall", picture(7, [4, 4]))).unwrap();
    assert_eq!(
        (atlas.update(&kinds), sample(&atlas, 0, [0.6; 2], 0)),
        (AtlasChange::Picture, [7, 2, 2, 255])
    );

    kinds.set_material(Material::new("glass", [1, 2, 3, 99])).unwrap();
    kinds.set_material(Material::textured("same", picture(7, [4, 4]))).unwrap();
    assert_eq!(
        (atlas.update(&kinds), sample(&atlas, 1, [0.5; 2], 0)),
        (AtlasChange::Swatches, [1, 2, 3, 99])
    );
    assert_eq!(atlas.swatches()[0], atlas.swatches()[2]);
}

#[test]
fn on_a_small_device_the_largest_textures_shrink_and_the_last_keep_their_colours() {
    let kinds =
        table([picture(1, [256, 256]), picture(2, [8, 8]), picture(3, [100, 30]), picture(4, [1, 1])]);
    let sizes =
        |largest| Vec::from_iter(CubeAtlas::new(&kinds, largest).swatches().iter().map(|own| own.size));
    assert_eq!(sizes(100), [[32, 32], [8, 8], [25, 7], [1, 1]]);
    assert_eq!(sizes(2), [[1, 1], [1, 1], [1, 1], [0, 0]]);
    assert_eq!(sample(&CubeAtlas::new(&kinds, 0), 3, [0.5; 2], 0), [4, 0, 0, 255]);
}

#[test]
fn a_mipmap_is_a_mean_in_linear_light_and_holes_add_no_colour() {
    let smallest =
        |pixels: [[u8; 4]; 2]| mipmaps(&Texture::new(2, 1, pixels.into()).unwrap()).last().unwrap();
    assert_eq!(smallest([[0, 0, 0, 255], [255; 4]]).pixels(), [[188, 188, 188, 255]]);
    assert_eq!(smallest([[0; 4], [10, 200, 30, 255]]).pixels(), [[10, 200, 30, 128]]);
}
