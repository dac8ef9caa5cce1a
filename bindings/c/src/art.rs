//! Meshes, models, materials and textures.

use crate::memory::{Keep, Kept};
use crate::plain::{self, no_such};
use crate::status::TcStatus;
use crate::world::{Open, from_world};
use crate::{TcText, TcTile, TcWorld};
use rustc_hash::FxHashMap;
use std::mem::MaybeUninit;
use std::sync::Arc;
use tilecraft::{Alpha, ModelMaterial, World, Wrap};
use tilecraft_arrays::{Flattener, Mesh, Palette, Space};

/// What a world has lent out for as long as it lives.
#[derive(Debug)]
pub(crate) struct Art {
    pub(crate) flattener: Arc<Flattener>,
    pub(crate) palette: Palette,
    models: FxHashMap<(TcTile, u8), Kept<TcModel>>,
    materials: FxHashMap<u32, Kept<TcMaterial>>,
}

impl Art {
    pub(crate) fn new(world: &World, space: Space) -> Self {
        let (palette, models, materials) = Default::default();
        Self { flattener: Arc::new(Flattener::new(world, space)), palette, models, materials }
    }
}

/// Triangles of one material. A point's colour is the product of the material's, the texture's and the vertices'.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcMesh {
    /// Three floats for each vertex.
    pub positions: *const f32,
    /// Three for each, of length 1.
    pub normals: *const f32,
    /// Two for each, or null if the material has no texture. The texture's first pixel is at 0, 0.
    pub uvs: *const f32,
    /// Four for each: red, green and blue in linear light, then opacity.
    pub colours: *const f32,
    /// How many vertices there are.
    pub vertex_count: usize,
    /// Three for each triangle.
    pub indices: *const u32,
    /// How many those are.
    pub index_count: usize,
    /// The low corner of the box around it.
    pub min: [f32; 3],
    /// The high corner.
    pub max: [f32; 3],
    /// For `tc_world_material`.
    pub material: u32,
}

impl TcMesh {
    pub(crate) fn list(keep: &mut Keep, palette: &mut Palette, meshes: Vec<Mesh>) -> (*const Self, usize) {
        keep.list(meshes, |keep, mesh| {
            let (positions, vertex_count) = keep.array(mesh.positions);
            let (indices, index_count) = keep.array(mesh.triangles.into_flattened());
            Self {
                positions: positions.cast(),
                normals: keep.array(mesh.normals).0.cast(),
                uvs: keep.array(mesh.uvs).0.cast(),
                colours: keep.array(mesh.colours).0.cast(),
                vertex_count,
                indices,
                index_count,
                min: mesh.bounds[0],
                max: mesh.bounds[1],
                material: palette.number(&mesh.material),
            }
        })
    }
}

/// What a batch draws: its size is that in your space, and its origin the middle of its cell's floor.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcModel {
    /// One for each material. A kind that is not seen has none.
    pub meshes: *const TcMesh,
    /// How many.
    pub mesh_count: usize,
}

/// What a material's opacity means.
pub type TcAlpha = u32;
/// Nothing.
pub const TC_ALPHA_OPAQUE: TcAlpha = 0;
/// Below `cutoff` there is a hole.
pub const TC_ALPHA_CUTOUT: TcAlpha = 1;
/// How much it hides of what lies behind, as for water.
pub const TC_ALPHA_BLEND: TcAlpha = 2;

/// What lies beyond the edge of a texture.
pub type TcWrap = u32;
/// The texture again.
pub const TC_WRAP_REPEAT: TcWrap = 0;
/// Its mirror image.
pub const TC_WRAP_MIRROR: TcWrap = 1;
/// Its last pixel.
pub const TC_WRAP_CLAMP: TcWrap = 2;

/// What a mesh is made of, in glTF's terms.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcMaterial {
    /// As in the tileset or the model's file. It is empty where all colours are the vertices'.
    pub name: TcText,
    /// Red, green and blue in linear light, then opacity.
    pub colour: [f32; 4],
    /// The light that it gives off.
    pub emissive: [f32; 3],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// What opacity means.
    pub alpha: TcAlpha,
    /// The least opacity that shows, for `TC_ALPHA_CUTOUT`.
    pub cutoff: f32,
    /// For `tc_world_texture`; 0 if it has none.
    pub texture: u32,
    /// Beyond the texture's sides.
    pub wrap_u: TcWrap,
    /// Beyond its first and last rows.
    pub wrap_v: TcWrap,
    /// Whether the texture's pixels blend when magnified. Otherwise they show as squares.
    pub is_smooth: bool,
    /// Whether the back of a triangle shows.
    pub is_double_sided: bool,
    /// Whether it asks to be drawn without lighting.
    pub is_unlit: bool,
}

impl TcMaterial {
    fn new(keep: &mut Keep, material: &ModelMaterial, texture: u32) -> Self {
        let (alpha, cutoff) = match material.alpha {
            Alpha::Opaque => (TC_ALPHA_OPAQUE, 0.0),
            Alpha::Cutout(least) => (TC_ALPHA_CUTOUT, f32::from(least) / 255.0),
            Alpha::Blend => (TC_ALPHA_BLEND, 0.0),
        };
        let [wrap_u, wrap_v] = material.wrap.map(|wrap| match wrap {
            Wrap::Repeat => TC_WRAP_REPEAT,
            Wrap::Mirror => TC_WRAP_MIRROR,
            Wrap::Clamp => TC_WRAP_CLAMP,
        });
        let [red, green, blue] = material.emissive;
        let [emissive @ .., _] = Mesh::linear([red, green, blue, 0]);
        Self {
            name: keep.text(&material.name),
            colour: Mesh::linear(material.colour),
            emissive,
            metallic: material.metallic,
            roughness: material.roughness,
            alpha,
            cutoff,
            texture,
            wrap_u,
            wrap_v,
            is_smooth: material.smooth,
            is_double_sided: material.double_sided,
            is_unlit: material.unlit,
        }
    }
}

/// A picture.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcTexture {
    /// Four bytes for each pixel, row by row: red, green and blue in sRGB, then opacity.
    pub pixels: *const u8,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
}

/// The meshes for a batch's `model`, or for any tile as if it were not turned. At a chunk's `level` above 0, they have fewer
/// triangles. They stay as they are until the world is freed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_model(
    world: *const TcWorld,
    tile: TcTile,
    level: u32,
    model: Option<&mut MaybeUninit<TcModel>>,
) -> TcStatus {
    from_world(world, (model, "model"), |Open { world, art, .. }| {
        let (known, level) = (plain::tile(world.kinds(), tile)?, level.try_into().unwrap_or(u8::MAX));
        let make = |keep: &mut Keep| {
            let (meshes, mesh_count) =
                TcMesh::list(keep, &mut art.palette, art.flattener.model(world.kinds(), known, level));
            TcModel { meshes, mesh_count }
        };
        Ok(art.models.entry((tile, level)).or_insert_with(|| Kept::new(make)).value)
    })
}

/// The material with a mesh's number. It stays as it is until the world is freed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_material(
    world: *const TcWorld,
    number: u32,
    material: Option<&mut MaybeUninit<TcMaterial>>,
) -> TcStatus {
    from_world(world, (material, "material"), |Open { art, .. }| {
        let (own, texture) = art.palette.material(number).ok_or_else(|| no_such("material", number))?;
        Ok(art
            .materials
            .entry(number)
            .or_insert_with(|| Kept::new(|keep| TcMaterial::new(keep, own, texture)))
            .value)
    })
}

/// The texture with a material's number. It stays as it is until the world is freed.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_texture(
    world: *const TcWorld,
    number: u32,
    texture: Option<&mut MaybeUninit<TcTexture>>,
) -> TcStatus {
    from_world(world, (texture, "texture"), |Open { art, .. }| {
        let own = art.palette.texture(number).ok_or_else(|| no_such("texture", number))?;
        Ok(TcTexture { pixels: own.pixels().as_ptr().cast(), width: own.width(), height: own.height() })
    })
}
