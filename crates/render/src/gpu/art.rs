//! The meshes and materials of a world's kinds, kept in step with it.

use super::context::Context;
use super::materials::Materials;
use super::mesh::Mesh;
use super::shapes::Shape;
use super::textures::Pictures;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use tilecraft::grid::KindTable;
use tilecraft::{Model, World};

/// A shape, and whether its instances are mirror images.
pub(super) type MeshKey = (Shape, bool);

/// What differs if a world's looks may have changed, and costs nothing to find.
struct Stamp {
    /// Held, so that no other table can come to have its address.
    tileset: Arc<KindTable>,
    counts: [usize; 5],
}

pub(super) struct Art {
    stamp: Option<Stamp>,
    pub(super) materials: Materials,
    pub(super) meshes: FxHashMap<MeshKey, Mesh>,
    pictures: Pictures,
    pub(super) white: wgpu::BindGroup,
}

impl Art {
    pub(super) fn new(gpu: &Context, picture_layout: &wgpu::BindGroupLayout) -> Self {
        let mut pictures = Pictures::new(picture_layout);
        Self {
            stamp: None,
            materials: Materials::new(gpu, &KindTable::new(), None),
            meshes: FxHashMap::default(),
            white: pictures.white(gpu),
            pictures,
        }
    }

    /// Makes again whatever the world now shows otherwise. Returns whether it had cause to look.
    pub(super) fn follow(&mut self, gpu: &Context, world: &World) -> bool {
        let (tileset, kinds, assets) = (world.tileset().kinds(), world.kinds(), world.asset_progress());
        let address = std::ptr::from_ref(kinds).addr();
        let counts = [address, kinds.len(), kinds.materials().len(), assets.done, assets.total];
        if self.stamp.as_ref().is_some_and(|old| Arc::ptr_eq(&old.tileset, tileset) && old.counts == counts) {
            return false;
        }
        self.stamp = Some(Stamp { tileset: tileset.clone(), counts });
        if !self.materials.are_those_of(kinds) {
            self.materials = Materials::new(gpu, kinds, Some(&self.materials));
        }
        for (&(shape, mirrored), mesh) in
            self.meshes.iter_mut().filter(|(key, _)| !matches!(key.0, Shape::Surface(_)))
        {
            let model = shape.model(world);
            if model != mesh.model {
                *mesh = Mesh::new(gpu, &mut self.pictures, model, mirrored);
            }
        }
        let parts = self.meshes.values().flat_map(|mesh| &mesh.model.parts);
        self.pictures.keep_only(parts.map(|part| &part.material));
        true
    }

    /// Gives a mesh a model that no kind has. Returns whether that is another than it had.
    pub(super) fn set(&mut self, gpu: &Context, key: MeshKey, model: Model) -> bool {
        let differs = self.meshes.get(&key).is_none_or(|old| old.model != model);
        self.meshes.extend(differs.then(|| (key, Mesh::new(gpu, &mut self.pictures, model, key.1))));
        differs
    }

    pub(super) fn mesh(&mut self, gpu: &Context, world: &World, key @ (shape, mirrored): MeshKey) -> &Mesh {
        let make = || Mesh::new(gpu, &mut self.pictures, shape.model(world), mirrored);
        self.meshes.entry(key).or_insert_with(make)
    }
}
