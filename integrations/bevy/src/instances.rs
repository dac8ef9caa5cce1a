//! Batches as entities that share a mesh and a material, which Bevy draws as instances.

use crate::space::turn;
use crate::stage::Crew;
use bevy::camera::visibility::VisibilityRange;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use std::f32::consts::FRAC_PI_2;
use tilecraft::stream::{Batch, BatchKey, Instance};
use tilecraft::{Loose, Model};

/// The entities of some batches, by key and level of detail, under one parent whose unit is the cell.
#[derive(Default)]
pub(crate) struct Instances(HashMap<(BatchKey, u8), Shown>);

#[derive(Default)]
struct Shown {
    /// That of the batch which it shows all of.
    revision: Option<u64>,
    instances: Vec<Instance>,
    /// For each instance, one for each part of the model.
    entities: Vec<Entity>,
}

impl Instances {
    pub(crate) fn entity_count(&self) -> usize {
        self.0.values().map(|shown| shown.entities.len()).sum()
    }

    /// Touches only the entities of instances that differ, and says whether it got through them all. It stops when the
    /// crew has no room left, and goes on when it is called again.
    pub(crate) fn show<'a>(
        &mut self,
        (batches, level): (impl Iterator<Item = &'a Batch>, u8),
        parent: Entity,
        crew: &mut Crew,
    ) -> bool {
        let (level, mut keys) = (level.min(Model::COARSEST), Vec::new());
        for batch in batches.filter(|batch| !batch.instances().is_empty()) {
            keys.push((batch.key(), level));
            let shown = self.0.entry((batch.key(), level)).or_default();
            if shown.revision != Some(batch.revision()) && !shown.update((batch, level), parent, crew) {
                return false;
            }
        }
        for (_, shown) in self.0.extract_if(|key, _| !keys.contains(key)) {
            shown.entities.into_iter().rev().for_each(|entity| crew.despawn(entity));
        }
        true
    }
}

/// What fades out an instance of far scatter. Bevy keeps a table of the ranges in use, so there are few different ones.
fn fading(instance: Instance, cell: f32) -> Option<VisibilityRange> {
    let range = ((instance.range()?.log2() * 4.0).floor() / 4.0).exp2() * cell;
    Some(VisibilityRange { start_margin: 0.0..0.0, end_margin: 0.8 * range..range, use_aabb: false })
}

impl Shown {
    fn update(&mut self, (batch, level): (&Batch, u8), parent: Entity, crew: &mut Crew) -> bool {
        let key = batch.key();
        let parts = crew.painter.model(crew.world, key.tile(), key.is_mirrored(), level);
        self.revision = None;
        for (index, (&instance, matrix)) in batch.instances().iter().zip(batch.matrices()).enumerate() {
            let old = self.instances.get(index).copied();
            if old == Some(instance) {
                continue;
            }
            if crew.room == 0 {
                return false;
            }
            let angle = f32::from(instance.turn()) / f32::from(Loose::QUARTER_TURN) * FRAC_PI_2;
            let scale = f32::from(instance.scale()) / f32::from(Loose::FULL_SIZE);
            let transform = Transform {
                translation: matrix.map(|row| row[3]).into(),
                rotation: Quat::from_rotation_y(angle) * Quat::from_mat3(&turn(instance.orientation())),
                scale: Vec3::from(key.scale()) * scale,
            };
            for (part, number) in parts.iter().zip(index * parts.len()..) {
                match self.entities.get(number) {
                    Some(&entity) => _ = crew.commands.entity(entity).try_insert(transform),
                    None => self
                        .entities
                        .push(crew.commands.spawn((part.clone(), transform, ChildOf(parent))).id()),
                }
                let mut entity = crew.commands.entity(self.entities[number]);
                match fading(instance, crew.cell_width) {
                    Some(fading) => _ = entity.try_insert(fading),
                    None if old.and_then(Instance::range).is_some() => {
                        _ = entity.try_remove::<VisibilityRange>()
                    }
                    None => {}
                }
            }
            crew.spend(parts.len());
            match self.instances.get_mut(index) {
                Some(own) => *own = instance,
                None => self.instances.push(instance),
            }
        }
        self.entities
            .drain(batch.instances().len() * parts.len()..)
            .rev()
            .for_each(|entity| crew.despawn(entity));
        self.instances.truncate(batch.instances().len());
        self.revision = Some(batch.revision());
        true
    }
}
