//! Solids as Avian's bodies and colliders.

use crate::Solids;
use avian3d::prelude::{Collider, ColliderOf, ContactGraph, RigidBody, Sleeping, WakeBody};
use bevy::math::bounding::BoundingVolume;
use bevy::prelude::*;

/// A body's shapes, with their trees already built.
#[derive(Clone)]
pub(crate) struct Parts {
    body: RigidBody,
    colliders: Vec<Collider>,
}

/// The children that hold a body's colliders.
#[derive(Component)]
struct Holders(Vec<Entity>);

impl Parts {
    /// A compound cannot hold a mesh, so there are up to two.
    pub(crate) fn of(solids: &Solids, moves: bool) -> Self {
        let boxes = solids.boxes.iter().map(|own| {
            let sides = own.half_size() * 2.0;
            (Vec3::from(own.center()), Quat::IDENTITY, Collider::cuboid(sides.x, sides.y, sides.z))
        });
        let wedges = solids.wedges.iter().filter_map(|corners| {
            let around = corners.iter().map(|corner| corner - corners[0]).collect();
            Some((corners[0], Quat::IDENTITY, Collider::convex_hull(around)?))
        });
        let convex: Vec<_> = boxes.chain(wedges).collect();
        let indices =
            (0..solids.triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
        let mesh = Collider::try_trimesh(solids.triangles.as_flattened().to_vec(), indices.collect()).ok();
        let compound = (!convex.is_empty()).then(|| Collider::compound(convex));
        let body = if moves { RigidBody::Kinematic } else { RigidBody::Static };
        Self { body, colliders: compound.into_iter().chain(mesh).collect() }
    }
}

/// Replaces an entity's colliders.
pub(crate) fn embody(entity: &mut EntityWorldMut, parts: Option<Parts>) {
    let (id, old) = (entity.id(), entity.take::<Holders>());
    let had_body = old.is_some();
    entity.world_scope(|world| {
        old.into_iter().flat_map(|old| old.0).for_each(|old| _ = world.try_despawn(old))
    });
    match parts {
        Some(Parts { body, colliders }) => {
            entity.insert_if_new(body);
            let holders = entity.world_scope(|world| {
                colliders
                    .into_iter()
                    .map(|own| world.spawn((own, Transform::IDENTITY, ChildOf(id))).id())
                    .collect()
            });
            entity.insert(Holders(holders));
        }
        None if had_body => _ = entity.remove::<RigidBody>(),
        None => {}
    }
}

/// Wakes the bodies that sleep against an entity's colliders. Avian does not when a static one goes.
pub(crate) fn wake_neighbours(mut entity: EntityWorldMut) {
    let world = entity.world();
    let (Some(Holders(holders)), Some(contacts)) = (entity.get(), world.get_resource::<ContactGraph>())
    else {
        return;
    };
    let colliders = holders.iter().flat_map(|&holder| contacts.entities_colliding_with(holder));
    let bodies = colliders.filter_map(|collider| Some(world.get::<ColliderOf>(collider)?.body));
    let sleeping: Vec<_> = bodies.filter(|&body| world.get::<Sleeping>(body).is_some()).collect();
    entity.world_scope(|world| sleeping.into_iter().for_each(|body| _ = WakeBody(body).apply(world)));
}
