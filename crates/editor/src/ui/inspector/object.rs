//! A placed object. Its type says which controls it gets.

use crate::objects;
use crate::selection::Selection;
use crate::ui::commands::Command;
use crate::ui::{Desk, widgets};
use eframe::egui::Ui;
use lucide_icons::Icon;
use tilecraft::World;
use tilecraft::morsels::{Name, ObjectId, ObjectRef, PropertyKind, Value};
use tilecraft::placed::Transform;

/// How many objects a list offers to link to. Any other can be linked with the tool.
const MOST_OFFERED: usize = 300;

fn title_of(world: &World, id: ObjectId) -> String {
    objects::find(world, id).map_or_else(|| "(gone)".into(), |object| objects::title(object).to_owned())
}

/// Whether it stands in the world, and is not a prefab's own original of such an object.
fn is_placed(world: &World, object: ObjectRef<'_>) -> bool {
    Transform::of(object.data()).is_some() && world.objects().owner(object.id()).is_none()
}

/// An object of a placed prefab is first offered the others of that placement.
fn link_choice(
    ui: &mut Ui,
    (world, from): (&World, ObjectId),
    name: &str,
    shown: &str,
) -> Option<Option<ObjectId>> {
    widgets::choice(ui, name, shown, || {
        let host = objects::placement_of(world, from);
        let area = host.and_then(|name| world.brushes().brush(name)?.placed());
        let inside = area.into_iter().flat_map(|own| world.placed_in(own.0)).take(MOST_OFFERED);
        let inside = inside.filter(move |own| own.id != from && objects::placement_of(world, own.id) == host);
        let stored =
            world.objects().objects().filter(move |object| object.id() != from && is_placed(world, *object));
        let placed = inside.filter_map(|own| objects::find(world, own.id)).chain(stored);
        let placed =
            placed.take(MOST_OFFERED).map(|object| (Some(object.id()), objects::title(object).to_owned()));
        [(None, "none".into())].into_iter().chain(placed)
    })
}

/// The control for one property. Returns its new value if it has changed.
fn control(
    ui: &mut Ui,
    (world, id): (&World, ObjectId),
    name: &str,
    kind: PropertyKind,
    value: Option<&Value>,
) -> Option<Option<Value>> {
    let new = match (value, kind) {
        (Some(&Value::Bool(mut on)), _) => {
            ui.checkbox(&mut on, "").accessible_name(name).changed().then(|| on.into())
        }
        (Some(&Value::Integer(number)), _) => widgets::number(ui, name, number).map(Value::from),
        (Some(&Value::Float(number)), _) => widgets::number(ui, name, number).map(Value::from),
        (Some(Value::String(text)), _) => widgets::text(ui, name, text).map(|text| text.as_str().into()),
        (Some(Value::Buffer(bytes)), _) => {
            ui.label(format!("{} bytes", widgets::count(bytes.len())));
            None
        }
        (_, PropertyKind::Reference) => {
            let shown = value
                .and_then(|value| value.targets().next())
                .map_or("none".into(), |id| title_of(world, id));
            return link_choice(ui, (world, id), name, &shown).map(|id| id.map(Value::Reference));
        }
        (_, PropertyKind::ReferenceSet) => {
            let mut members: Vec<_> = value.into_iter().flat_map(Value::targets).collect();
            let count = members.len();
            ui.vertical(|ui| {
                members.retain(|id| {
                    let title = title_of(world, *id);
                    !ui.horizontal(|ui| {
                        (ui.label(&title), widgets::icon_button(ui, Icon::X, &format!("Unlink {title}"))).1
                    })
                    .inner
                });
                members.extend(link_choice(ui, (world, id), name, "Add…").flatten());
            });
            let changed =
                (members.len() != count).then(|| Value::ReferenceSet(members.into_iter().collect()));
            return changed.map(|set| Some(set).filter(|set| set.targets().next().is_some()));
        }
        _ => {
            let parts: Vec<_> =
                value.into_iter().flat_map(Value::targets).take(8).map(|id| title_of(world, id)).collect();
            ui.label(if parts.is_empty() { "none".into() } else { parts.join(", ") });
            None
        }
    };
    new.map(Some)
}

/// Those that its type declares, then any others that it has. Its place has controls of its own.
fn properties(object: ObjectRef<'_>) -> Vec<(Name, PropertyKind)> {
    let declared = object.object_type().into_iter().flat_map(|own| own.properties());
    let mut all: Vec<_> = declared.map(|own| (own.name().clone(), own.kind())).collect();
    for (name, value) in object.data().properties() {
        if all.iter().all(|(own, _)| own != name) {
            all.push((name.clone(), value.kind()));
        }
    }
    all.retain(|(name, _)| Transform::at([0.0; 3]).properties().all(|(own, _)| *name != own));
    all.sort_by_key(|(name, _)| *name != "name");
    all
}

fn place(ui: &mut Ui, transform: Transform) -> Option<Transform> {
    let mut new = transform;
    new.position = widgets::row(ui, "position", |ui| widgets::numbers(ui, "position", new.position))
        .unwrap_or(new.position);
    let heading = objects::heading(transform).round() as i32;
    if let Some(to) = widgets::row(ui, "heading", |ui| widgets::number(ui, "heading", heading)) {
        new = objects::turned(new, f64::from(to) - objects::heading(transform));
    }
    new.scale = widgets::row(ui, "scale", |ui| widgets::numbers(ui, "scale", new.scale)).unwrap_or(new.scale);
    (new != transform).then_some(new)
}

pub(super) fn show(ui: &mut Ui, desk: &mut Desk, id: ObjectId) {
    let editor = &mut desk.editor;
    let world = editor.document.world();
    let Some(object) = objects::find(world, id) else { return };
    super::title(ui, Icon::MapPin, objects::title(object));
    if !world.objects().contains(id) {
        widgets::hint(
            ui,
            "It is part of a placed prefab. A change here holds for this one alone; edit the prefab to change them all.",
        );
    }
    let mut changes = Vec::new();
    widgets::form(ui, "object", |ui| {
        widgets::fact(ui, "type", object.type_name());
        for (name, kind) in properties(object) {
            let new =
                widgets::row(ui, &name, |ui| control(ui, (world, id), &name, kind, object.value(&name)));
            changes.extend(new.map(|value| (name, value)));
        }
        let moved = Transform::of(object.data()).and_then(|transform| place(ui, transform));
        changes.extend(
            moved.into_iter().flat_map(Transform::properties).map(|(name, value)| (name.into(), value)),
        );
    });
    let linked: Vec<_> = world
        .brushes()
        .objects()
        .referrers(id)
        .filter(|link| objects::find(world, link.from).is_some_and(|own| is_placed(world, own)))
        .take(16)
        .map(|link| (link.from, title_of(world, link.from)))
        .collect();
    if !changes.is_empty() {
        editor.attempt(|document| objects::set(document, "Change object", id, changes));
    }
    Command::Delete.button(ui, desk, Icon::Trash2);
    if !linked.is_empty() {
        widgets::section(ui, "Linked from");
    }
    for (from, title) in linked {
        if ui.link(title).clicked() {
            desk.editor.selection = Selection::Object(from);
        }
    }
}
