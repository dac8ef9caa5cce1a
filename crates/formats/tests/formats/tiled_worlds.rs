//! Tiled's worlds and projects.
#![cfg(feature = "tiled")]

use crate::tiled::{beside, csv, map};
use crate::{assert_refused, listing, world_of};
use tilecraft::morsels::Value;
use tilecraft::placed::Transform;
use tilecraft_formats::tiled;

const WORLD: &str = r#"{"type": "world", "maps": [{"fileName": "inside/a.tmx", "x": -32, "y": 16}, {"fileName": "gone.tmx"}],
    "patterns": [{"regexp": "m_(-?\\d+)_(\\d+)\\.tmx", "multiplierX": 32, "multiplierY": 48, "offsetY": 160}]}"#;

#[test]
fn a_world_lays_out_the_maps_that_it_lists_and_those_that_its_patterns_match() {
    let objects = r#"<objectgroup><object id="1" name="key" x="8" y="8"><properties>
        <property name="own" type="object" value="1"/></properties></object></objectgroup>"#;
    let (plain, inside) = (
        map(&(csv("1,0,0,0") + objects)),
        map(&(r#"<tileset firstgid="5" source="u.tsx"/>"#.to_owned() + &csv("0,0,0,6"))),
    );
    let options = beside(&[
        ("m_-1_0.tmx", plain.as_bytes()),
        ("m_2_1.tmx", plain.as_bytes()),
        ("m_3_3.tmx.bak", b"junk"),
        ("inside/a.tmx", inside.as_bytes()),
        ("inside/u.tsx", br#"<tileset name="found"/>"#),
    ]);
    let (mut world, notes) = world_of(WORLD, &options);
    assert_eq!(listing(&mut world), ["-1,0,2 found.1", "-2,0,10 t-2.0", "4,0,13 t-2.0"]);
    assert!(notes.contains("the map `gone.tmx` (not found), so it is left out"), "{notes}");
    let keys = Vec::from_iter(world.objects().named("key"));
    assert!(keys.iter().all(|key| key.value("own") == Some(&Value::Reference(key.id()))));
    let places = Vec::from_iter(keys.iter().map(|key| Transform::of(key.data()).unwrap().position));
    assert!(places.contains(&[-1.5, 1.0, 10.5]) && places.contains(&[4.5, 1.0, 13.5]), "{places:?}");
    assert_eq!([tiled::WORLD, tiled::MAP].map(|sort| world.objects().of_type(sort).count()), [1, 3]);
    crate::assert_survives_mutation(WORLD.as_bytes(), &options);
}

#[test]
fn isometric_maps_that_touch_on_the_screen_touch_among_the_cells() {
    let small = map(&csv("1,0,0,0")).replace("orthogonal", "isometric");
    let large = small.replacen(r#"height="2""#, r#"height="4""#, 1);
    let text = r#"{"maps": [{"fileName": "a.tmx"}, {"fileName": "b.tmx", "x": 0, "y": 16}]}"#;
    let (mut world, _) = world_of(text, &beside(&[("a.tmx", small.as_bytes()), ("b.tmx", large.as_bytes())]));
    assert_eq!(listing(&mut world), ["0,0,0 t.0", "2,0,0 t.0"]);
}

#[test]
fn a_bad_world_is_refused_with_its_file_and_cause() {
    let (good, bad) = (map(&csv("1,0,0,0")), map(&csv("1")));
    let options =
        beside(&[("a.tmx", good.as_bytes()), ("bad.tmx", bad.as_bytes()), ("w.world", WORLD.as_bytes())]);
    let pattern = |text: &str| format!(r#"{{"patterns": [{{"regexp": "{text}"}}]}}"#);
    let listed = |entry: &str| format!(r#"{{"maps": [{entry}]}}"#);
    for (text, words) in [
        (listed(r#"{"fileName": "bad.tmx"}"#), "in `bad.tmx`: line 4: layer `Ground`"),
        (listed(r#"{"fileName": "w.world"}"#), "in `w.world`: it is a Tiled world, not a map"),
        (listed(r#"{"fileName": "gone.tmx"}"#), "none of its maps is found, such as `gone.tmx`"),
        (listed(r#"{"fileName": "a.tmx", "x": 1e20}"#), "beyond the largest coordinate"),
        (listed("{}"), "no `fileName`"),
        (listed(&[r#"{"fileName": "a.tmx"}"#; 16_385].join(",")), "the limit is 16384"),
        (pattern("x(1)(2)"), "no pattern matches"),
        (pattern("(1)"), "two groups"),
        (pattern("(a)(.)"), "two whole numbers in `a.tmx`"),
        (pattern("(a{1000}){1000}(b)"), "cannot be used"),
    ] {
        assert_refused(text, &options, words);
    }
}

const PROJECT: &str = r#"{"folders": ["."], "objectTypesFile": "old.xml", "propertyTypes": [
    {"name": "Loot", "type": "class", "members": [{"name": "gold", "type": "int", "value": 5},
        {"name": "weight", "type": "float", "value": 1}, {"name": "icon", "type": "file", "value": "art/bag.png"}]},
    {"name": "Enemy", "type": "class", "members": [{"name": "hp", "type": "int", "value": 10},
        {"name": "speed", "type": "int", "value": 1},
        {"name": "loot", "type": "class", "propertyType": "Loot", "value": {"gold": 7}}]},
    {"name": "Loop", "type": "class", "members": [{"name": "a", "type": "class", "propertyType": "Loop", "value": {}}]},
    {"name": "Mood", "type": "enum", "values": ["calm"]}]}"#;

#[test]
fn classes_take_their_defaults_from_the_nearest_project() {
    let xml = map(
        r#"<objectgroup name="layer" class="Loot"><object name="old" type="Door"/><object name="orc" type="Enemy">
        <properties><property name="speed" type="int" value="3"/><property name="loot" type="class" propertytype="Loot">
        <properties><property name="weight" type="float" value="2"/></properties></property></properties></object></objectgroup>"#,
    );
    let json = r#"{"layers": [{"type": "objectgroup", "name": "layer", "class": "Loot", "objects": [{"name": "old", "type": "Door"},
        {"name": "orc", "type": "Enemy", "properties": [{"name": "speed", "type": "int", "value": 3},
        {"name": "loot", "type": "class", "propertytype": "Loot", "value": {"weight": 2}}]}]}]}"#;
    let old = br#"<objecttypes><objecttype name="Door"><property name="open" type="bool" default="true"/></objecttype></objecttypes>"#;
    let options = beside(&[
        ("../game.tiled-project", PROJECT.as_bytes()),
        ("../old.xml", old),
        ("../../far.tiled-project", b"junk"),
    ]);
    for text in [&xml, json] {
        let (world, notes) = world_of(text, &options);
        let value =
            |object, name| world.objects().named(object).next().unwrap().value(name).cloned().unwrap();
        assert_eq!(
            ["hp", "speed", "loot.gold", "loot.weight", "loot.icon"].map(|name| value("orc", name)),
            [10.into(), 3.into(), 7.into(), 2.0.into(), "../art/bag.png".into()]
        );
        assert_eq!([value("layer", "gold"), value("old", "open")], [5.into(), true.into()]);
        assert_eq!(notes, "classes take their defaults from `../game.tiled-project`");
    }
    assert_refused(xml.replace("Door", "Loop"), &options, "`Loop`: the class has itself as a member");
    let (_, notes) = world_of(&xml, &beside(&[("cut.tiled-project", &PROJECT.as_bytes()[..99])]));
    assert!(notes.contains("cannot read the project `cut.tiled-project` (the file is cut short"), "{notes}");
}
