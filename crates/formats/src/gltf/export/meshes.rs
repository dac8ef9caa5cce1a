//! Meshes, materials and textures, each written once.

use super::ExportError;
use super::spool::{Glb, List};
use crate::gltf::schema::{CLAMP_TO_EDGE, FLOAT, MIRRORED_REPEAT, NEAREST, UNSIGNED_INT, UNSIGNED_SHORT};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::io::Write;
use tilecraft::grid::Texture;
use tilecraft::{Alpha, ModelMaterial, Part, Wrap};

const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);
const LINEAR: u32 = 9729;
const NEAREST_MIPMAP_LINEAR: u32 = 9986;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const REPEAT: u32 = 10497;

/// A mesh's primitives, by the index of their material. The parts' own materials are not used.
pub(super) type Primitives = BTreeMap<usize, Part>;

/// A list in which equal items are one.
#[derive(Default)]
struct Table {
    items: Vec<Value>,
    places: HashMap<String, usize>,
}

impl Table {
    fn index(&mut self, item: Value) -> usize {
        *self.places.entry(item.to_string()).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

pub(super) struct Meshes<'a> {
    pub(super) glb: Glb<'a>,
    materials: Table,
    textures: Table,
    samplers: Table,
    images: Table,
    image_places: HashMap<Texture, usize>,
    pub(super) has_unlit: bool,
    /// From sRGB.
    linear: [f32; 256],
}

impl<'a> Meshes<'a> {
    pub(super) fn new(glb: Glb<'a>) -> Self {
        let decode = |v: f32| if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4).min(1.0) };
        let [materials, textures, samplers, images] = Default::default();
        let linear = std::array::from_fn(|i| decode(i as f32 / 255.0));
        Self {
            glb,
            materials,
            textures,
            samplers,
            images,
            image_places: HashMap::new(),
            has_unlit: false,
            linear,
        }
    }

    fn to_linear(&self, [r, g, b, a]: [u8; 4]) -> [f32; 4] {
        let [r, g, b] = [r, g, b].map(|v| self.linear[usize::from(v)]);
        [r, g, b, f32::from(a) / 255.0]
    }

    pub(super) fn material(&mut self, own: &ModelMaterial) -> Result<usize, ExportError> {
        let mut pbr = json!({
            "baseColorFactor": self.to_linear(own.colour),
            "metallicFactor": own.metallic,
            "roughnessFactor": own.roughness,
        });
        if let Some(texture) = &own.texture {
            pbr["baseColorTexture"] = json!({ "index": self.texture(texture, own)? });
        }
        let mut material = json!({ "name": own.name, "pbrMetallicRoughness": pbr });
        match own.alpha {
            Alpha::Opaque => {}
            Alpha::Blend => material["alphaMode"] = "BLEND".into(),
            Alpha::Cutout(least) => {
                material["alphaMode"] = "MASK".into();
                material["alphaCutoff"] = ((f64::from(least) - 0.5).max(0.0) / 255.0).into();
            }
        }
        if let [r, g, b] = own.emissive
            && own.emissive != [0; 3]
        {
            material["emissiveFactor"] = json!(self.to_linear([r, g, b, 0])[..3]);
        }
        if own.double_sided {
            material["doubleSided"] = true.into();
        }
        if own.unlit {
            material["extensions"] = json!({ "KHR_materials_unlit": {} });
            self.has_unlit = true;
        }
        Ok(self.materials.index(material))
    }

    fn texture(&mut self, texture: &Texture, material: &ModelMaterial) -> Result<usize, ExportError> {
        if !self.image_places.contains_key(texture) {
            let view = self.glb.written_view(&mut |out| crate::image::write_png(texture, out), None)?;
            let image = self.images.index(json!({ "bufferView": view, "mimeType": "image/png" }));
            self.image_places.insert(texture.clone(), image);
        }
        let [s, t] = material.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Mirror => MIRRORED_REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
        });
        let [near, far] =
            if material.smooth { [LINEAR, LINEAR_MIPMAP_LINEAR] } else { [NEAREST, NEAREST_MIPMAP_LINEAR] };
        let sampler =
            self.samplers.index(json!({ "magFilter": near, "minFilter": far, "wrapS": s, "wrapT": t }));
        Ok(self.textures.index(json!({ "source": self.image_places[texture], "sampler": sampler })))
    }

    /// `more` is further keys as JSON, each with a comma before it.
    fn accessor(
        &mut self,
        bytes: &[u8],
        target: Option<u32>,
        component: u32,
        [count, width]: [usize; 2],
        more: &str,
    ) -> Result<usize, ExportError> {
        let (view, shape) = (self.glb.view(bytes, target)?, ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1]);
        let json = format!(
            r#"{{"bufferView":{view},"componentType":{component},"count":{count},"type":"{shape}"{more}}}"#
        );
        self.glb.push(List::Accessors, json)
    }

    fn floats<const N: usize>(
        &mut self,
        values: &[[f32; N]],
        target: Option<u32>,
        more: &str,
    ) -> Result<usize, ExportError> {
        let bytes: Vec<_> = values.as_flattened().iter().map(|v| v.to_le_bytes()).collect();
        self.accessor(bytes.as_flattened(), target, FLOAT, [values.len(), N], more)
    }

    /// An attribute of a node's instances.
    pub(super) fn column<const N: usize>(&mut self, values: &[[f32; N]]) -> Result<usize, ExportError> {
        self.floats(values, None, "")
    }

    fn primitive(&mut self, material: usize, part: &Part) -> Result<Value, ExportError> {
        let end = |pick: fn(f32, f32) -> f32| {
            json!(part.positions.iter().copied().reduce(|a, b| [0, 1, 2].map(|i| pick(a[i], b[i]))))
        };
        let bounds = format!(r#","min":{},"max":{}"#, end(f32::min), end(f32::max));
        let mut attributes = json!({
            "POSITION": self.floats(&part.positions, VERTICES, &bounds)?,
            "NORMAL": self.floats(&part.normals, VERTICES, "")?,
        });
        if !part.uvs.is_empty() {
            attributes["TEXCOORD_0"] = self.floats(&part.uvs, VERTICES, "")?.into();
        }
        if !part.colours.is_empty() {
            // Eight bits of linear light would lose the dark colours.
            let shorts = |colour: &[u8; 4]| {
                self.to_linear(*colour).map(|v| ((v * 65_535.0 + 0.5) as u16).to_le_bytes())
            };
            let bytes: Vec<_> = part.colours.iter().map(shorts).collect();
            let (bytes, size) = (bytes.as_flattened().as_flattened(), [part.colours.len(), 4]);
            attributes["COLOR_0"] =
                self.accessor(bytes, VERTICES, UNSIGNED_SHORT, size, r#","normalized":true"#)?.into();
        }
        let (component, width) =
            if part.positions.len() < 0xFFFF { (UNSIGNED_SHORT, 2) } else { (UNSIGNED_INT, 4) };
        let mut bytes = Vec::with_capacity(width * part.indices.len());
        part.indices.iter().for_each(|index| bytes.extend_from_slice(&index.to_le_bytes()[..width]));
        let indices = self.accessor(&bytes, INDICES, component, [part.indices.len(), 1], "")?;
        Ok(json!({ "attributes": attributes, "indices": indices, "material": material }))
    }

    /// `None` if there are no triangles.
    pub(super) fn mesh(
        &mut self,
        name: &str,
        parts: &Primitives,
        extras: Option<Value>,
    ) -> Result<Option<usize>, ExportError> {
        let parts = parts.iter().filter(|(_, part)| !part.indices.is_empty());
        let primitives =
            parts.map(|(material, part)| self.primitive(*material, part)).collect::<Result<Vec<_>, _>>()?;
        if primitives.is_empty() {
            return Ok(None);
        }
        let mut mesh = json!({ "name": name, "primitives": primitives });
        extras.into_iter().for_each(|extras| mesh["extras"] = extras);
        self.glb.push(List::Meshes, mesh).map(Some)
    }

    /// Writes the file, and returns its length.
    pub(super) fn finish(self, mut root: Value, out: &mut dyn Write) -> Result<u64, ExportError> {
        let tables = [
            ("materials", self.materials),
            ("textures", self.textures),
            ("samplers", self.samplers),
            ("images", self.images),
        ];
        for (name, table) in tables.into_iter().filter(|(_, table)| !table.items.is_empty()) {
            root[name] = table.items.into();
        }
        self.glb.finish(root, out)
    }
}
