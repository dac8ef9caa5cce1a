//! Placed objects as entities with the game's own components.

use crate::origin::Anchor;
use crate::stage::{Built, Crew};
use bevy::math::{DQuat, DVec3};
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use bevy::reflect::PartialReflect;
use bevy::reflect::structs::Struct;
use tilecraft::morsels::{NAME, Object, ObjectId, Value};
use tilecraft::placed::{self, Placed};
use tilecraft::stream::Readiness;
use tilecraft::{CellBox, CellPos, ChunkKey, Stream};

/// A [placed object](tilecraft::placed) that is in view. It is inserted again whenever the object changes.
///
/// The entity has the object's transform and `Name`, and the components [registered](RegisterPlaced) for its
/// type. If the object's property `kind` names a kind, that kind's model is its child. It keeps its entity as
/// it moves from chunk to chunk. Changing the entity does not change the object.
#[derive(Component, Clone, Debug, PartialEq, Deref)]
#[component(immutable)]
pub struct PlacedObject(Placed);

/// Ties the game's components to types of placed object.
pub trait RegisterPlaced {
    /// Gives a `C` to the entity of each object of this type, and a new one when any property but its
    /// transform changes. Each field takes the value of the property with its name, if there is one: a `bool`,
    /// a `String` or any type of number.
    fn register_placed<C: Component + Struct + Default>(&mut self, object_type: &str) -> &mut Self;
}

type Maker = fn(&Placed, &tilecraft::World, &mut EntityCommands);

#[derive(Resource, Default)]
pub(crate) struct Makers(HashMap<String, Vec<Maker>>);

impl RegisterPlaced for App {
    fn register_placed<C: Component + Struct + Default>(&mut self, object_type: &str) -> &mut Self {
        let mut makers = self.world_mut().get_resource_or_init::<Makers>();
        makers.0.entry_ref(object_type).or_default().push(|placed, world, entity| {
            let mut component = C::default();
            fill(&mut component, placed, world);
            entity.try_insert(component);
        });
        self
    }
}

/// A property's value, or its type's default.
fn value<'a>(object: &'a Object, name: &str, world: &'a tilecraft::World) -> Option<&'a Value> {
    object
        .value(name)
        .or_else(|| world.objects().object_type(object.type_name())?.property(name)?.default_value())
}

fn text<'a>(object: &'a Object, name: &str, world: &'a tilecraft::World) -> Option<&'a str> {
    if let Value::String(text) = value(object, name, world)? { Some(text) } else { None }
}

fn fill(component: &mut dyn Struct, placed: &Placed, world: &tilecraft::World) {
    for index in 0..component.field_len() {
        let name = component.name_at(index).unwrap_or_default().to_owned();
        if let (Some(value), Some(field)) =
            (value(&placed.object, &name, world), component.field_at_mut(index))
            && assign(field, value).is_none()
        {
            let (object_type, wanted) = (placed.object.type_name(), field.reflect_type_path());
            warn!(
                "`{name}` of the {object_type} at {:?} is {value:?}, which is no {wanted}",
                placed.transform.position
            );
        }
    }
}

/// `None` if the value does not fit the field.
fn assign(field: &mut dyn PartialReflect, value: &Value) -> Option<()> {
    fn set<T: 'static>(field: &mut dyn PartialReflect, value: T) -> Option<()> {
        field.try_downcast_mut().map(|field| *field = value)
    }
    fn whole<T: TryFrom<i64> + 'static>(field: &mut dyn PartialReflect, value: i64) -> Option<()> {
        set(field, T::try_from(value).ok()?)
    }
    match *value {
        Value::Bool(value) => set(field, value),
        Value::String(ref value) => set(field, value.to_string()),
        Value::Float(value) => set(field, value).or_else(|| set(field, value as f32)),
        Value::Integer(value) => {
            let signed = [whole::<i8>, whole::<i16>, whole::<i32>, whole::<i64>, whole::<isize>];
            let unsigned = [whole::<u8>, whole::<u16>, whole::<u32>, whole::<u64>, whole::<usize>];
            let done = signed.into_iter().chain(unsigned).find_map(|whole| whole(field, value));
            done.or_else(|| assign(field, &Value::Float(value as f64)))
        }
        _ => None,
    }
}

/// The entities of a world's placed objects.
#[derive(Default)]
pub(crate) struct Objects {
    shown: HashMap<ObjectId, Shown>,
    chunks: HashMap<ChunkKey, Vec<ObjectId>>,
    /// Those that no chunk lists. The chunk that one has moved to may arrive after the one that it left.
    strays: HashSet<ObjectId>,
}

struct Shown {
    entity: Entity,
    model: Option<Entity>,
    placed: Placed,
    /// How many chunks list it.
    listed: usize,
}

impl Objects {
    pub(crate) fn entity(&self, id: ObjectId) -> Option<Entity> {
        Some(self.shown.get(&id)?.entity)
    }

    /// Spawns as many of those that a chunk is about to list as the crew has room for.
    pub(crate) fn spawn_ahead(&mut self, objects: &[Placed], makers: &Makers, crew: &mut Crew) {
        for placed in objects {
            if crew.room == 0 {
                return;
            }
            self.shown.entry(placed.id).or_insert_with(|| Shown::spawn(placed, makers, crew));
            self.strays.remove(&placed.id);
        }
    }

    pub(crate) fn set_chunk(&mut self, key: ChunkKey, objects: &[Placed], makers: &Makers, crew: &mut Crew) {
        for placed in objects {
            // The chunk may be older than the object, and than another chunk that has listed it since.
            let is_current =
                crew.world.objects().object(placed.id).is_some_and(|own| *own.data() == placed.object);
            let shown = self.shown.entry(placed.id).or_insert_with(|| Shown::spawn(placed, makers, crew));
            if shown.placed != *placed
                && (is_current || shown.placed_in(crew) == Some(key) || shown.listed == 0)
            {
                shown.update(placed, makers, crew);
            }
            shown.listed += 1;
            self.strays.remove(&placed.id);
        }
        for id in self.chunks.remove(&key).unwrap_or_default() {
            let Some(shown) = self.shown.get_mut(&id) else { continue };
            shown.listed -= 1;
            self.strays.extend((shown.listed == 0).then_some(id));
        }
        if !objects.is_empty() {
            self.chunks.insert(key, objects.iter().map(|placed| placed.id).collect());
        }
    }

    /// Despawns the strays that no chunk is going to bring.
    pub(crate) fn sweep(&mut self, stream: &Stream<Built>, is_settled: bool, crew: &mut Crew) {
        let objects = crew.world.objects();
        self.strays.retain(|&id| {
            let object = objects.object(id).filter(|_| objects.owner(id).is_none());
            let cell =
                object.and_then(|own| CellPos::containing(placed::Transform::of(own.data())?.position));
            let readiness = cell.map(|cell| stream.readiness(CellBox::single(cell)));
            let is_coming = !is_settled && matches!(readiness, Some(Readiness::Ready | Readiness::Waiting));
            if !is_coming && let Some(shown) = self.shown.remove(&id) {
                crew.commands.entity(shown.entity).try_despawn();
            }
            is_coming
        });
    }
}

impl Shown {
    fn spawn(placed: &Placed, makers: &Makers, crew: &mut Crew) -> Self {
        let entity = crew.commands.spawn((Visibility::Inherited, ChildOf(crew.root))).id();
        let mut shown = Self { entity, model: None, placed: placed.clone(), listed: 0 };
        shown.place(crew);
        shown.furnish(makers, crew);
        crew.commands.entity(entity).try_insert(PlacedObject(placed.clone()));
        shown
    }

    fn placed_in(&self, crew: &Crew) -> Option<ChunkKey> {
        Some(crew.world.chunk_size().key_of(CellPos::containing(self.placed.transform.position)?))
    }

    fn update(&mut self, placed: &Placed, makers: &Makers, crew: &mut Crew) {
        let old = std::mem::replace(&mut self.placed, placed.clone());
        // The game may have despawned it.
        if crew.commands.get_entity(self.entity).is_err() {
            return;
        }
        if old.transform != placed.transform {
            self.place(crew);
        }
        if placed.transform.on(old.object) != placed.transform.on(placed.object.clone()) {
            self.furnish(makers, crew);
        }
        crew.commands.entity(self.entity).try_insert(PlacedObject(placed.clone()));
    }

    fn place(&self, crew: &mut Crew) {
        let placed::Transform { position, rotation, scale } = self.placed.transform;
        let anchor = Anchor(DVec3::from(position) * crew.cell_size.as_dvec3());
        let rotation =
            bevy::math::DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4);
        let scale = Some(DVec3::from(scale).as_vec3()).filter(|scale| scale.is_finite()).unwrap_or(Vec3::ONE);
        let transform =
            Transform { translation: anchor.at(&crew.origin), rotation: rotation.as_quat(), scale };
        crew.commands.entity(self.entity).try_insert((anchor, transform));
    }

    fn furnish(&mut self, makers: &Makers, crew: &mut Crew) {
        let (object, world) = (&self.placed.object, crew.world);
        crew.spend(1);
        self.model.take().into_iter().for_each(|model| crew.commands.entity(model).try_despawn());
        if let Some(tile) = text(object, "kind", world).and_then(|kind| world.tile(kind).ok()) {
            let own = (Transform::from_scale(crew.cell_size), Visibility::Inherited, ChildOf(self.entity));
            let mut model = crew.commands.spawn(own);
            let parts = crew.painter.model(world, tile, false, 0);
            parts.iter().for_each(|part| _ = model.with_child(part.clone()));
            self.model = Some(model.id());
            crew.spend(1 + parts.len());
        }
        let name =
            text(object, NAME.name(), world).filter(|name| !name.is_empty()).unwrap_or(object.type_name());
        let mut entity = crew.commands.entity(self.entity);
        entity.try_insert(Name::new(name.to_owned()));
        makers
            .0
            .get(&**object.type_name())
            .into_iter()
            .flatten()
            .for_each(|make| make(&self.placed, world, &mut entity));
    }
}
