//! Models, materials and textures as Bevy assets. Each is made once, and shared by all that show it.

use crate::space::MIRROR;
use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemParam;
use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, Face, TextureDimension, TextureFormat};
use std::sync::{Arc, LazyLock};
use tilecraft::grid::{Opacity, Texture};
use tilecraft::{Alpha, ModelMaterial, Orientation, Part, Tile, Wrap};

/// One part of a model, ready to be put on an entity.
pub(crate) type Drawn = (Mesh3d, MeshMaterial3d<StandardMaterial>);

/// What has been made for one world.
#[derive(Default)]
pub(crate) struct Art {
    /// By unturned tile, whether it is mirrored, and level of detail.
    models: HashMap<(Tile, bool, u8), Arc<[Drawn]>>,
    /// By name and colour, since a material cannot be hashed.
    materials: HashMap<(String, [u8; 4]), Vec<(ModelMaterial, Handle<StandardMaterial>)>>,
    images: HashMap<(Texture, bool, [Wrap; 2]), Handle<Image>>,
}

/// A server has none of these.
#[derive(SystemParam)]
pub(crate) struct Stores<'w> {
    meshes: Option<ResMut<'w, Assets<Mesh>>>,
    materials: Option<ResMut<'w, Assets<StandardMaterial>>>,
    images: Option<ResMut<'w, Assets<Image>>>,
}

impl Stores<'_> {
    pub(crate) fn can_draw(&self) -> bool {
        self.meshes.is_some() && self.materials.is_some() && self.images.is_some()
    }

    pub(crate) fn painter<'a>(&'a mut self, art: &'a mut Art) -> Painter<'a> {
        let stores = match (&mut self.meshes, &mut self.materials, &mut self.images) {
            (Some(meshes), Some(materials), Some(images)) => {
                Some((meshes.reborrow(), materials.reborrow(), images.reborrow()))
            }
            _ => None,
        };
        Painter { art, stores }
    }
}

/// Makes what is not yet in a world's [`Art`].
pub(crate) struct Painter<'a> {
    art: &'a mut Art,
    stores: Option<(Mut<'a, Assets<Mesh>>, Mut<'a, Assets<StandardMaterial>>, Mut<'a, Assets<Image>>)>,
}

impl Painter<'_> {
    /// The parts of a tile's model. A mirror image is a mesh of its own, with [`MIRROR`] applied and wound to
    /// face outwards, so that no instance needs a negative scale.
    pub(crate) fn model(
        &mut self,
        world: &tilecraft::World,
        tile: Tile,
        mirrored: bool,
        level: u8,
    ) -> Arc<[Drawn]> {
        let key = (tile.with_orientation(Orientation::IDENTITY), mirrored, level);
        if let Some(parts) = self.art.models.get(&key) {
            return parts.clone();
        }
        let parts = world.model_at(key.0, level).parts.into_iter().filter(|part| !part.indices.is_empty());
        let parts: Arc<[Drawn]> =
            parts.filter_map(|part| self.paint(mesh(&part, mirrored), &part.material)).collect();
        self.art.models.insert(key, parts.clone());
        parts
    }

    /// `None` if the app draws nothing.
    pub(crate) fn paint(&mut self, mesh: Mesh, material: &ModelMaterial) -> Option<Drawn> {
        let (meshes, materials, images) = self.stores.as_mut()?;
        let alike = self.art.materials.entry((material.name.clone(), material.colour)).or_default();
        let known = alike.iter().find(|(own, _)| own == material).map(|(_, handle)| handle.clone());
        let handle = known.unwrap_or_else(|| {
            let texture = material.texture.as_ref().map(|texture| {
                let entry = self.art.images.entry((texture.clone(), material.smooth, material.wrap));
                entry.or_insert_with(|| images.add(image(texture, material))).clone()
            });
            let handle =
                materials.add(StandardMaterial { base_color_texture: texture, ..standard(material) });
            alike.push((material.clone(), handle.clone()));
            handle
        });
        Some((Mesh3d(meshes.add(mesh)), MeshMaterial3d(handle)))
    }
}

/// An sRGB colour in linear light.
pub(crate) fn linear([r, g, b, a]: [u8; 4]) -> [f32; 4] {
    static TABLE: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|level| Srgba::gamma_function(level as f32 / 255.0)));
    let table = &*TABLE;
    [table[usize::from(r)], table[usize::from(g)], table[usize::from(b)], f32::from(a) / 255.0]
}

pub(crate) fn mesh(part: &Part, mirrored: bool) -> Mesh {
    let mut own = Part::default();
    own.append(part, if mirrored { MIRROR } else { Vec3::ONE }.into(), Orientation::IDENTITY, [0.0; 3]);
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, own.positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, own.normals)
        .with_inserted_indices(Indices::U32(own.indices));
    if !own.uvs.is_empty() {
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, own.uvs);
    }
    if !own.colours.is_empty() {
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, Vec::from_iter(own.colours.into_iter().map(linear)));
    }
    mesh
}

fn standard(material: &ModelMaterial) -> StandardMaterial {
    StandardMaterial {
        base_color: Srgba::from_u8_array(material.colour).into(),
        emissive: Srgba::from_u8_array_no_alpha(material.emissive).into(),
        metallic: material.metallic,
        perceptual_roughness: material.roughness,
        unlit: material.unlit,
        double_sided: material.double_sided,
        cull_mode: (!material.double_sided).then_some(Face::Back),
        alpha_mode: match material.alpha {
            Alpha::Opaque => AlphaMode::Opaque,
            Alpha::Cutout(threshold) => AlphaMode::Mask(f32::from(threshold) / 255.0),
            Alpha::Blend => AlphaMode::Blend,
        },
        ..default()
    }
}

/// A picture of half the size, whose pixels are means in linear light.
fn halved(pixels: &[[u8; 4]], [width, height]: [usize; 2]) -> (Vec<[u8; 4]>, [usize; 2]) {
    let size = [width, height].map(|side| (side / 2).max(1));
    let pixel = |index: usize| {
        let (x, y) = (index % size[0] * 2, index / size[0] * 2);
        let at = |(dx, dy): (usize, usize)| {
            Vec4::from(linear(pixels[(y + dy).min(height - 1) * width + (x + dx).min(width - 1)]))
        };
        let sum: Vec4 = [(0, 0), (1, 0), (0, 1), (1, 1)].map(at).into_iter().sum();
        Srgba::from(LinearRgba::from_vec4(sum / 4.0)).to_u8_array()
    };
    ((0..size[0] * size[1]).map(pixel).collect(), size)
}

fn image(texture: &Texture, material: &ModelMaterial) -> Image {
    let extent = Extent3d { width: texture.width(), height: texture.height(), depth_or_array_layers: 1 };
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut image = Image::new_uninit(extent, TextureDimension::D2, format, RenderAssetUsages::RENDER_WORLD);
    let (mut pixels, mut size) = (texture.pixels().to_vec(), [extent.width as usize, extent.height as usize]);
    let mut start = 0;
    // Leaves and fences would thin out with distance, so a picture with holes has no smaller copies.
    while size != [1, 1] && texture.opacity() != Opacity::Cutout {
        let (smaller, sides) = halved(&pixels[start..], size);
        (start, size) = (pixels.len(), sides);
        pixels.extend(smaller);
        image.texture_descriptor.mip_level_count += 1;
    }
    image.data = Some(pixels.into_flattened());
    let [address_mode_u, address_mode_v] = material.wrap.map(|wrap| match wrap {
        Wrap::Repeat => ImageAddressMode::Repeat,
        Wrap::Mirror => ImageAddressMode::MirrorRepeat,
        Wrap::Clamp => ImageAddressMode::ClampToEdge,
    });
    let mag_filter = if material.smooth { ImageFilterMode::Linear } else { ImageFilterMode::Nearest };
    let sampler = ImageSamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter,
        ..ImageSamplerDescriptor::linear()
    };
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}
