//! An entity for each tile of the kinds that ask for one, used again and again.

use crate::origin::Anchor;
use crate::scenes::{RestPose, model_file};
use crate::solids::{ChunkSolids, give};
use crate::space::{MIRROR, affine, stand, transform};
use crate::stage::Crew;
use bevy::math::{Affine3A, DVec3};
use bevy::prelude::*;
use tilecraft::grid::{KindId, Look, PropertyValue};
use tilecraft::stream::{Hooks, PlacedTile, Pools};
use tilecraft::{ChunkContent, Tile};

/// A tile with an entity of its own, which carries the kind's whole glTF scene. The entity stands at the
/// middle of the tile's foot, turned with it and unscaled.
///
/// It is inserted when the tile comes into view, and again when its orientation or appearance changes. When
/// the tile leaves, the entity is hidden and kept for another: it loses this and all other components and
/// children that the game gave it, and its scene's nodes get their first transforms and visibility back.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Deref)]
#[component(immutable)]
pub struct PooledTile(PlacedTile);

pub(crate) struct Pooled {
    pub(crate) entity: Entity,
    /// A child for each appearance that it has shown, and whether that is a mirror image.
    looks: Vec<((u8, bool), Entity)>,
    tile: Option<Tile>,
}

/// The kinds that ask to be pooled, and those that are `named`.
pub(crate) fn kinds(world: &tilecraft::World, named: &[String]) -> Vec<KindId> {
    let asking = world
        .kinds()
        .iter()
        .filter(|(_, kind)| kind.properties.get("scene") == Some(&PropertyValue::Bool(true)));
    let named = named
        .iter()
        .filter_map(|name| world.tile(name).inspect_err(|error| warn!("cannot pool a kind: {error}")).ok());
    let mut kinds: Vec<_> = asking.map(|(id, _)| id).chain(named.map(Tile::kind)).collect();
    kinds.retain(|&id| {
        let kind = &world.kinds()[id];
        let is_model = matches!(kind.look, Look::Model(_));
        if !is_model {
            warn!("cannot pool the kind `{}`: it is not a model", kind.name);
        }
        is_model
    });
    kinds
}

/// Hands the pooled tiles that move their own solids.
pub(crate) fn give_solids(
    pools: &Pools<Pooled>,
    content: &ChunkContent,
    solids: &mut ChunkSolids,
    crew: &mut Crew,
) {
    for at in content.pooled.iter().filter(|at| content.kinds[at.tile.kind()].moves) {
        let Some((object, _)) = pools.handle(at.cell, at.slot).and_then(|handle| pools.get(handle)) else {
            continue;
        };
        let place = (crew.world.chunk_size().split(at.cell).1, at.slot);
        give(object.entity, solids.moving.remove(&place), &mut crew.commands);
    }
}

impl Crew<'_, '_, '_> {
    /// Shows the child for this tile, and hides the others.
    fn show_look(&mut self, object: &mut Pooled, tile: Tile) {
        let scene = model_file(self.world, tile).filter(|model_file| self.scenes.has(model_file));
        let is_mirrored = tile.orientation().is_mirrored();
        let sides = Vec3::from(tile.orientation().inverse().apply_size(self.cell_size.to_array()));
        let matrix = match scene {
            Some(model_file) => {
                Affine3A::from_scale(if is_mirrored { sides * MIRROR } else { sides })
                    * affine(model_file.matrix())
            }
            None => Affine3A::from_scale(sides),
        };
        let key = (tile.appearance(), is_mirrored);
        if object.looks.iter().all(|(own, _)| *own != key) {
            let mut look =
                self.commands.spawn((Transform::IDENTITY, Visibility::Inherited, ChildOf(object.entity)));
            let root =
                scene.and_then(|model_file| self.scenes.root(model_file, matrix.matrix3.determinant() < 0.0));
            let entities = if let Some((root, entities)) = root {
                look.insert(root);
                entities
            } else {
                let parts = self.painter.model(self.world, tile, is_mirrored, 0);
                parts.iter().for_each(|part| _ = look.with_child(part.clone()));
                parts.len()
            };
            object.looks.push((key, look.id()));
            self.spend(entities);
        }
        for &(own, look) in &object.looks {
            let visibility = if own == key { Visibility::Inherited } else { Visibility::Hidden };
            self.commands.entity(look).try_insert(visibility).try_insert_if(transform(matrix), || own == key);
        }
    }
}

impl Hooks<Pooled> for Crew<'_, '_, '_> {
    fn create(&mut self, _: KindId) -> Pooled {
        let entity = self.commands.spawn((Transform::IDENTITY, Visibility::Hidden, ChildOf(self.root))).id();
        Pooled { entity, looks: Vec::new(), tile: None }
    }

    fn activate(&mut self, object: &mut Pooled, at: PlacedTile) {
        // The game may have despawned it.
        if self.commands.get_entity(object.entity).is_err() {
            *object = self.create(at.tile.kind());
        }
        self.commands.entity(object.entity).try_insert(Visibility::Inherited);
        self.change(object, at);
    }

    fn change(&mut self, object: &mut Pooled, at: PlacedTile) {
        if self.commands.get_entity(object.entity).is_err() {
            return;
        }
        self.show_look(object, at.tile);
        self.spend(1 + object.looks.len());
        let mut entity = self.commands.entity(object.entity);
        if object.tile.replace(at.tile).map(Tile::orientation) != Some(at.tile.orientation()) {
            let stand = transform(stand(at.tile.orientation(), self.cell_size));
            let corner = DVec3::from(IVec3::from(at.cell)) * self.cell_size.as_dvec3();
            let anchor = Anchor(corner + stand.translation.as_dvec3());
            entity.try_insert((anchor, stand.with_translation(anchor.at(&self.origin))));
        }
        entity.try_insert(PooledTile(at));
    }

    fn reset(&mut self, object: &mut Pooled) {
        object.tile = None;
        let (root, looks) = (self.root, Vec::from_iter(object.looks.iter().map(|(_, look)| *look)));
        self.commands
            .entity(object.entity)
            .queue_silenced(move |entity: EntityWorldMut| reset(entity, root, &looks));
    }

    fn park(&mut self, object: &mut Pooled) {
        self.commands.entity(object.entity).try_insert(Visibility::Hidden);
    }

    fn has_room(&self) -> bool {
        self.room > 0
    }
}

fn reset(mut entity: EntityWorldMut, root: Entity, looks: &[Entity]) {
    let children = entity.get::<Children>().map(|children| children.to_vec()).unwrap_or_default();
    entity.world_scope(|world| {
        for child in children {
            if !looks.contains(&child) {
                _ = world.try_despawn(child);
            } else if let Some(RestPose(nodes)) = world.get(child).cloned() {
                for &(node, transform, visibility) in nodes.iter() {
                    _ = world.get_entity_mut(node).map(|mut node| _ = node.insert((transform, visibility)));
                }
            }
        }
    });
    entity.retain::<(Transform, Visibility, ChildOf, Children)>();
    if entity.get::<ChildOf>().map(ChildOf::parent) != Some(root) {
        entity.insert(ChildOf(root));
    }
}
