//! Tiled maps' objects, templates and properties.
#![cfg(feature = "tiled")]

use crate::tiled::{beside, map};
use crate::{assert_refused, world_of};
use tilecraft::morsels::{Object, Value};
use tilecraft::placed::Transform;
use tilecraft::{CellBox, World};
use tilecraft_formats::{import, tiled};

fn named(world: &World, name: &str) -> Object {
    world.objects().named(name).next().expect(name).data().clone()
}

fn place(world: &World, name: &str) -> Transform {
    Transform::of(&named(world, name)).unwrap()
}

const OBJECTS: &str = r#"<layer><data encoding="csv">1,1,1,1</data></layer>
<group offsetx="16"><objectgroup name="things">
 <object id="1" name="box" type="chest" x="16" y="32" width="32" height="16">
  <properties>
   <property name="gold" type="int" value="12"/><property name="locked" type="bool" value="true"/>
   <property name="x" type="float" value="0.5"/><property name="key" type="object" value="2"/>
   <property name="lost" type="object" value="99"/><property name="note">two
lines &amp; more</property>
   <property name="stats" type="class"><properties><property name="hp" type="int" value="3"/></properties></property>
  </properties>
 </object>
 <object id="2" name="key" class="brush.area" x="8" y="8"><point/></object>
 <object id="3" name="turned" x="0" y="0" width="32" height="16" rotation="90"/>
 <object id="4" name="tree" gid="2147483650" x="0" y="32" width="16" height="32"/>
 <object id="5" name="fence" x="0" y="0"><polyline points="0,0 24,-8"/></object>
</objectgroup></group>"#;

const OBJECTS_AS_JSON: &str = r#"{"width": 2, "height": 2, "tilewidth": 16, "tileheight": 16,
"tilesets": [{"firstgid": 1, "name": "t"}], "layers": [{"type": "tilelayer", "data": [1, 1, 1, 1]},
{"type": "group", "offsetx": 16, "layers": [{"type": "objectgroup", "name": "things", "objects": [
 {"id": 1, "name": "box", "type": "chest", "x": 16, "y": 32, "width": 32, "height": 16, "properties": [
  {"name": "gold", "type": "int", "value": 12.0}, {"name": "locked", "type": "bool", "value": true},
  {"name": "x", "type": "float", "value": 0.5}, {"name": "key", "type": "object", "value": 2},
  {"name": "lost", "type": "object", "value": 99}, {"name": "note", "value": "two\nlines & more"},
  {"name": "stats", "type": "class", "value": {"hp": 3}}]},
 {"id": 2, "name": "key", "class": "brush.area", "x": 8, "y": 8, "point": true},
 {"id": 3, "name": "turned", "x": 0, "y": 0, "width": 32, "height": 16, "rotation": 90},
 {"id": 4, "name": "tree", "gid": 2147483650, "x": 0, "y": 32, "width": 16, "height": 32},
 {"id": 5, "name": "fence", "x": 0, "y": 0, "polyline": [{"x": 0, "y": 0}, {"x": 24, "y": -8}]}]}]}]}"#;

#[test]
fn objects_stand_on_the_layers_under_them_and_keep_their_properties() {
    for text in [map(OBJECTS), OBJECTS_AS_JSON.to_owned()] {
        let (world, notes) = world_of(text, &beside(&[]));
        assert_eq!(world.placed_in(CellBox::EVERYWHERE).len(), 5);
        let positions = ["box", "key", "turned", "tree"].map(|name| place(&world, name).position);
        assert_eq!(positions, [[3.0, 1.0, 2.5], [1.5, 1.0, 0.5], [0.5, 1.0, 1.0], [1.5, 1.0, 1.0]]);
        let [_, y, _, w] = place(&world, "turned").rotation;
        assert!((y + 0.5f64.sqrt()).abs() < 1e-8 && y == -w);
        assert_eq!(place(&world, "tree").scale, [-1.0, 1.0, 2.0]);

        let key = Value::Reference(world.objects().named("key").next().unwrap().id());
        let chest = named(&world, "box");
        assert_eq!([chest.type_name(), named(&world, "key").type_name()], [&"chest", &"class.brush.area"]);
        assert_eq!(
            ["gold", "locked", "property.x", "key", "note", "stats.hp"]
                .map(|name| chest.value(name).cloned()),
            [12.into(), true.into(), 0.5.into(), key, "two\nlines & more".into(), 3.into()].map(Some)
        );
        assert_eq!(named(&world, "tree").value("kind"), Some(&"t.1".into()));
        assert_eq!(named(&world, "fence").value("tiled.points"), Some(&"0.0,0.0 1.5,-0.5".into()));
        assert!(
            ["1 reference(s)", "1 property name(s)", "1 object(s) have a class"]
                .iter()
                .all(|words| notes.contains(words)),
            "{notes}"
        );
    }
}

#[test]
fn an_object_lies_on_the_tile_that_tiled_draws_under_it() {
    let read = |layout: &str, layer: &str, object: &str| {
        let text = format!(
            r#"<map orientation={layout} tilewidth="64" tileheight="32"><tileset firstgid="1" name="t"/>
            <objectgroup {layer}><object name="o" {object}</object></objectgroup></map>"#
        );
        world_of(text, &beside(&[])).0
    };
    let iso = r#""isometric""#;
    for (layout, layer, object, expected) in [
        (iso, "", r#"x="32" y="64" width="32" height="64">"#, [1.5, 3.0]),
        (iso, "", r#"gid="1" x="96" y="96" width="64" height="32">"#, [2.5, 2.5]),
        (iso, "", r#"gid="1" x="96" y="96" width="64" height="128">"#, [2.5, 2.5]),
        (iso, "", r#"gid="1" x="96" y="96" width="128" height="64">"#, [2.0, 2.0]),
        (iso, r#"offsetx="32" offsety="16""#, r#"x="32" y="32"><point/>"#, [2.0, 1.0]),
        (r#""staggered""#, "", r#"x="96" y="16"><point/>"#, [1.5, 0.5]),
        (r#""staggered""#, "", r#"x="64" y="24"><point/>"#, [0.5, 1.25]),
        (
            r#""staggered" staggerindex="even""#,
            "",
            r#"gid="1" x="0" y="48" width="64" height="96">"#,
            [0.5, 1.5],
        ),
        (r#""hexagonal" staggeraxis="x" hexsidelength="32""#, "", r#"x="80" y="32"><point/>"#, [1.5, 0.5]),
    ] {
        let [x, _, z] = place(&read(layout, layer, object), "o").position;
        assert_eq!([x, z], expected, "{layout} {object}");
    }
    assert_eq!(place(&read(iso, "", r#"gid="1" width="64" height="32">"#), "o").scale, [1.0; 3]);
    let line = named(&read(iso, "", r#"rotation="90"><polyline points="0,0 32,32"/>"#), "o");
    assert_eq!(
        (line.value("tiled.points"), line.value("rotation.y")),
        (Some(&"0.0,0.0 -0.5,0.5".into()), None)
    );
}

#[test]
fn a_whole_import_moves_its_objects_and_can_be_undone() {
    let (mut world, imported) =
        (World::new(), import(map(OBJECTS).as_bytes(), &beside(&[]), |_, _| {}).unwrap());
    let transaction = imported.into_transaction(&mut world, [10, -20, 30]).unwrap();
    let undo = world.apply(&transaction).unwrap().undo;
    assert_eq!(
        (place(&world, "box").position, crate::tiles(&mut world)[0].0),
        ([13.0, -19.0, 32.5], [10, -20, 30])
    );
    world.apply(&undo).unwrap();
    assert!(world.objects().is_empty() && crate::tiles(&mut world).is_empty());
}

#[test]
fn an_object_falls_back_on_its_template_and_then_on_its_tile() {
    let properties = |pairs: &[(&str, &str)]| {
        let list: String = pairs
            .iter()
            .map(|(name, value)| format!(r#"<property name="{name}" value="{value}"/>"#))
            .collect();
        format!("<properties>{list}</properties>")
    };
    let of_tile = properties(&[("a", "tile"), ("b", "tile"), ("c", "tile")]);
    let tileset = format!(r#"<tileset name="people"><tile id="2" type="guard">{of_tile}</tile></tileset>"#);
    let of_template = properties(&[("b", "template"), ("c", "template")]);
    let template = format!(
        r#"<template><tileset firstgid="1" source="../people.tsx"/><object name="Bob" gid="3" width="32" height="16">{of_template}</object></template>"#
    );
    let objects = format!(
        r#"<objectgroup><object template="t/guard.tx" x="16" y="16">{}</object><object template="gone.tx"/></objectgroup>"#,
        properties(&[("c", "own")])
    );
    let options = beside(&[("t/guard.tx", template.as_bytes()), ("people.tsx", tileset.as_bytes())]);
    let (world, notes) = world_of(map(&objects), &options);
    let bob = named(&world, "Bob");
    assert_eq!((bob.type_name().as_str(), place(&world, "Bob").position), ("guard", [2.0, 0.0, 0.5]));
    assert_eq!(
        ["kind", "a", "b", "c"].map(|name| bob.value(name).cloned()),
        ["people.2", "tile", "template", "own"].map(|text| Some(text.into()))
    );
    assert_eq!(
        (named(&world, "people.2").type_name().as_str(), named(&world, "people.2").value("b")),
        (tiled::TILE, Some(&"tile".into()))
    );
    assert!(notes.contains("the template `gone.tx` (not found)"), "{notes}");
}

#[test]
fn properties_are_read_as_tiled_wrote_them_before_1_2() {
    let text = r#"{"layers": [{"type": "tilelayer", "name": "old", "width": 1, "height": 1, "data": [1],
        "properties": {"speed": 2, "data": "x"}, "propertytypes": {"speed": "float"}}],
        "tilesets": [{"firstgid": 1, "name": "t", "tileproperties": {"0": {"solid": true}}, "tiles": {"0": {"type": "wall"}}}]}"#;
    let (world, _) = world_of(text, &beside(&[]));
    assert_eq!(named(&world, "old").value("speed"), Some(&2.0.into()));
    assert_eq!(named(&world, "t.0").value("solid"), Some(&true.into()));
    assert!(world.kinds()[world.tile("t.0").unwrap().kind()].has_tag("wall"));
}

#[test]
fn templates_cannot_loop_or_multiply_without_end() {
    let heavy = format!(
        r#"<template><object><properties><property name="a" value="{}"/></properties></object></template>"#,
        "x".repeat(1 << 22)
    );
    let options = beside(&[
        ("a.tx", br#"<template><object template="a.tx"/></template>"#),
        ("heavy.tx", heavy.as_bytes()),
        ("map.tx", b"<map/>"),
    ]);
    let using = |file: &str, count| {
        map(&format!(
            "<objectgroup>{}</objectgroup>",
            format!(r#"<object template="{file}"/>"#).repeat(count)
        ))
    };
    assert_refused(
        using("a.tx", 1),
        &options,
        "in `a.tx`: line 1: object: a template cannot have a template",
    );
    assert_refused(using("map.tx", 1), &options, "in `map.tx`: it is a Tiled map, not a template");
    assert_refused(using("heavy.tx", 1000), &options, "MiB to read");
}

#[test]
fn changed_objects_never_panic() {
    crate::assert_survives_mutation(map(OBJECTS).as_bytes(), &beside(&[]));
    crate::assert_survives_mutation(OBJECTS_AS_JSON.as_bytes(), &beside(&[]));
}
