//! Batches as entities that share a mesh and a material, which Bevy draws as instances.

use crate::space::turn;
use crate::stage::Crew;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use std::f32::consts::FRAC_PI_2;
use tilecraft::Loose;
use tilecraft::stream::{Batch, BatchKey, Instance};

/// The entities of some batches, under one parent whose unit is the cell.
#[derive(Default)]
pub(crate) struct Instances(HashMap<BatchKey, Shown>);

#[derive(Default)]
struct Shown {
    revision: u64,
    instances: Vec<Instance>,
    /// For each instance, one for each part of the model.
    entities: Vec<Entity>,
}

impl Instances {
    /// Touches only the entities of instances that differ.
    pub(crate) fn show<'a>(
        &mut self,
        batches: impl Iterator<Item = &'a Batch>,
        parent: Entity,
        crew: &mut Crew,
    ) {
        let mut old = std::mem::take(&mut self.0);
        for batch in batches.filter(|batch| !batch.instances().is_empty()) {
            let mut shown = old.remove(&batch.key()).unwrap_or_default();
            if std::mem::replace(&mut shown.revision, batch.revision()) != batch.revision() {
                shown.update(batch, parent, crew);
            }
            self.0.insert(batch.key(), shown);
        }
        for entity in old.into_values().flat_map(|shown| shown.entities) {
            crew.commands.entity(entity).try_despawn();
        }
    }
}

impl Shown {
    fn update(&mut self, batch: &Batch, parent: Entity, crew: &mut Crew) {
        let key = batch.key();
        let parts = crew.painter.model(crew.world, key.tile(), key.is_mirrored());
        for (index, (instance, matrix)) in batch.instances().iter().zip(batch.matrices()).enumerate() {
            if self.instances.get(index) == Some(instance) {
                continue;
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
            }
        }
        for entity in self.entities.drain(batch.instances().len() * parts.len()..).rev() {
            crew.commands.entity(entity).try_despawn();
        }
        batch.instances().clone_into(&mut self.instances);
    }
}
