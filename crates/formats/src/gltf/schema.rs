//! The parts of glTF's JSON that a static model needs.
//!
//! The `gltf` crate, as of 1.4.1, cannot take the place of these structs:
//!
//! - Its validation panics on a `POSITION` that names no accessor. It refuses a `POSITION` with no `min`, and files
//!   that require `KHR_mesh_quantization` or `EXT_mesh_gpu_instancing`, as packed models do.
//! - Without validation its getters panic on a bad index, and its accessor readers take no quantised positions, so
//!   only `gltf-json`'s structs would be of use, and every check here would stay.
//! - Those structs have no instancing, and refuse a valid scene that has no `nodes`.
//! - They cover all of glTF, for reading and writing, and take longer to compile than this whole crate.

use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;

/// Declares structs whose every key is optional and in camel case.
macro_rules! objects {
    ($($name:ident { $($(#[$about:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Debug, Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$about])* pub(super) $field: $type),* }
    )*};
}

objects! {
    Root {
        asset: About,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
    }
    About { version: String }
    Scene { nodes: Vec<usize> }
    Node {
        name: String,
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Option<Vec<f64>>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")]
        instancing: Option<Instancing>,
        #[serde(rename = "KHR_node_visibility")]
        visibility: Visibility,
    }
    Visibility { visible: Option<bool> }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Instancing { attributes: BTreeMap<String, usize> }
    Mesh { name: String, primitives: Vec<Primitive>, weights: Vec<f64> }
    Primitive {
        attributes: BTreeMap<String, usize>,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<BTreeMap<String, usize>>,
    }
    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")]
        shape: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: Option<usize> }
    Buffer { uri: Option<String> }
    Material {
        name: String,
        pbr_metallic_roughness: Pbr,
        emissive_factor: [f32; 3],
        emissive_texture: Option<IgnoredAny>,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")]
        unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
        glossy: Option<Pbr>,
        #[serde(rename = "KHR_materials_transmission")]
        transmission: Transmission,
    }
    Transmission { transmission_factor: f32, transmission_texture: Option<IgnoredAny> }
    Pbr {
        #[serde(alias = "diffuseFactor")]
        base_color_factor: Option<[f32; 4]>,
        #[serde(alias = "diffuseTexture")]
        base_color_texture: Option<TextureUse>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<IgnoredAny>,
    }
    TextureUse { index: usize, tex_coord: usize, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "KHR_texture_transform")]
        transform: TextureTransform,
    }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize> }
    Sampler { mag_filter: Option<u32>, wrap_s: Option<u32>, wrap_t: Option<u32> }
    Image { uri: Option<String>, buffer_view: Option<usize> }
}

// OpenGL's numbers, which glTF uses.
pub(super) const BYTE: u32 = 5120;
pub(super) const UNSIGNED_BYTE: u32 = 5121;
pub(super) const SHORT: u32 = 5122;
pub(super) const UNSIGNED_SHORT: u32 = 5123;
pub(super) const UNSIGNED_INT: u32 = 5125;
pub(super) const FLOAT: u32 = 5126;
pub(super) const NEAREST: u32 = 9728;
pub(super) const CLAMP_TO_EDGE: u32 = 33071;
pub(super) const MIRRORED_REPEAT: u32 = 33648;
