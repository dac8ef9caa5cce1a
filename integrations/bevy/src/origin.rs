//! Keeping single-precision transforms exact far from cell 0,0,0.

use crate::{TileWorld, WorldChange, WorldEvent};
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use tilecraft::stream::Origin;

/// On a world's entity, keeps another entity near Bevy's zero however far it travels.
///
/// When that entity strays, the world's [origin](TileWorld::origin) moves to it. The world's siblings, which
/// for a world with no parent are all entities with no parent, are moved to match, and
/// [`WorldChange::OriginMoved`] is sent.
#[derive(Component, Clone, Copy, Debug)]
pub struct FloatingOrigin {
    follows: Entity,
    distance: f32,
}

impl FloatingOrigin {
    /// Follows an entity once it is more than `distance` from the origin along any axis.
    pub fn following(entity: Entity, distance: f32) -> Self {
        Self { follows: entity, distance }
    }
}

/// Keeps a [`FloatingOrigin`] from moving this entity, such as an overlay's camera.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct IgnoresOrigin;

/// A point of the world, in its units, that one of the plugin's entities is placed from.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Anchor(pub(crate) DVec3);

impl Anchor {
    pub(crate) fn at(self, origin: &Origin) -> Vec3 {
        origin.to_engine(self.0.into()).into()
    }
}

/// Places the children of `root` afresh, so that no rounding builds up, and keeps what the game moved them by.
pub(crate) fn place_again(world: &mut World, root: Entity, old: Origin, new: Origin) {
    for child in world.get::<Children>(root).map(|children| children.to_vec()).unwrap_or_default() {
        if let Some(&anchor) = world.get::<Anchor>(child)
            && let Some(mut transform) = world.get_mut::<Transform>(child)
        {
            transform.translation = anchor.at(&new) + (transform.translation - anchor.at(&old));
        }
    }
}

pub(crate) fn follow(
    mut worlds: Query<(Entity, &FloatingOrigin, &mut TileWorld)>,
    mut transforms: ParamSet<(TransformHelper, Query<(Entity, &mut Transform)>)>,
    (parents, ignoring): (Query<&ChildOf>, Query<(), With<IgnoresOrigin>>),
    mut events: MessageWriter<WorldEvent>,
) {
    for (world, &FloatingOrigin { follows, distance }, mut tiles) in &mut worlds {
        let parent = |entity| parents.get(entity).ok().map(ChildOf::parent);
        let is_moved =
            |entity| entity != world && parent(entity) == parent(world) && !ignoring.contains(entity);
        let helper = transforms.p0();
        let [Ok(own), Ok(target)] = [world, follows].map(|entity| helper.compute_global_transform(entity))
        else {
            continue;
        };
        if !(is_moved(follows) || parents.iter_ancestors(follows).any(is_moved)) {
            warn_once!("a FloatingOrigin cannot follow {follows}, because it would not move that entity");
            continue;
        }
        let origin = &mut tiles.bypass_change_detection().origin;
        let point = origin.to_world(own.affine().inverse().transform_point3(target.translation()).into());
        let Some(shift) = origin.follow(point, distance) else { continue };
        let mut transforms = transforms.p1();
        let Ok((_, own)) = transforms.get(world) else { continue };
        let shift = own.rotation * (own.scale * Vec3::from(shift));
        for (_, mut transform) in transforms.iter_mut().filter(|(entity, _)| is_moved(*entity)) {
            transform.translation += shift;
        }
        WorldEvent::send(&mut events, world, WorldChange::OriginMoved(shift));
    }
}
