//! Numbers for materials and textures.

use rustc_hash::FxHashMap;
use tilecraft::ModelMaterial;
use tilecraft::grid::Texture;

/// Numbers the materials and the textures that meshes have, from 1 up, so that an engine makes each of them once.
#[derive(Debug, Default)]
pub struct Palette {
    /// Each with the number of its texture.
    materials: Vec<(ModelMaterial, u32)>,
    /// By colour and texture, since a material cannot be hashed.
    alike: FxHashMap<([u8; 4], u32), Vec<u32>>,
    textures: Vec<Texture>,
    texture_numbers: FxHashMap<Texture, u32>,
}

impl Palette {
    /// With nothing numbered yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A material's number, which an equal one has too.
    pub fn number(&mut self, material: &ModelMaterial) -> u32 {
        let texture = material.texture.as_ref().map_or(0, |own| {
            *self.texture_numbers.entry(own.clone()).or_insert_with(|| {
                self.textures.push(own.clone());
                self.textures.len() as u32
            })
        });
        let alike = self.alike.entry((material.colour, texture)).or_default();
        let known = alike.iter().find(|&&number| self.materials[number as usize - 1].0 == *material).copied();
        known.unwrap_or_else(|| {
            self.materials.push((material.clone(), texture));
            alike.push(self.materials.len() as u32);
            self.materials.len() as u32
        })
    }

    /// The material with a number, and the number of its texture, which is 0 if it has none.
    pub fn material(&self, number: u32) -> Option<(&ModelMaterial, u32)> {
        self.materials.get((number as usize).checked_sub(1)?).map(|(own, texture)| (own, *texture))
    }

    /// The texture with a number.
    pub fn texture(&self, number: u32) -> Option<&Texture> {
        self.textures.get((number as usize).checked_sub(1)?)
    }
}
