//! Guessing again, over a tileset that has been edited.

use crate::gltf::read;
use crate::models::kit;
use tilecraft::Tileset;
use tilecraft::stream::asset::AssetPath;
use tilecraft_formats::kit::{Guess, guess};

fn update(
    text: &str,
    models: &[(AssetPath, tilecraft::Model)],
) -> Result<Guess, tilecraft::tileset::TilesetError> {
    tilecraft_formats::kit::update(text, models, &|_| Vec::new())
}

/// The kit without the files whose names have one of these words.
fn without(words: &[&str]) -> Vec<(AssetPath, tilecraft::Model)> {
    let files = kit(1).into_iter().filter(|(name, _)| words.iter().all(|word| !name.contains(word)));
    files.filter_map(|(name, bytes)| Some((AssetPath::new(name).unwrap(), read(bytes).ok()?))).collect()
}

/// `text` without one table.
fn less(text: &str, header: &str) -> String {
    let (before, after) = text.split_once(header).unwrap();
    format!("{before}{}", after.split_once("\n\n").unwrap().1)
}

#[test]
fn new_models_take_their_places_and_every_edit_stays() {
    let first = guess(&without(&["Bend", "river"])).toml;
    let edited = less(&less(&first, "[kinds.tree]"), "[styles.forest]")
        .replace("[kinds.road_straight]", "# The plain one.\n[kinds.lane]")
        .replace("\"road_straight\"", "'lane'  # renamed")
        .replace("[styles.road]\n", "[styles.road]\nrank = 410 # above the rest\n")
        + "\n[kinds.lava]\ncolour = '#ff0000'\n";
    for line_end in ["\n", "\r\n"] {
        let edited = edited.replace('\n', line_end);
        assert_eq!(update(&edited, &without(&["Bend", "river"])).unwrap().toml, edited);
        let second = update(&edited, &without(&[])).unwrap();
        let mut lines = second.toml.split(line_end);
        for line in edited.split(line_end).filter(|line| {
            !line.starts_with("corner") && !line.contains(".glb\",") && !line.contains("GLB\",")
        }) {
            assert!(lines.any(|own| own == line), "{line} is lost from\n{}", second.toml);
        }
        let tileset = Tileset::from_toml(&second.toml).unwrap();
        let has = |kind| tileset.kinds().find(kind).is_some();
        assert_eq!(
            ["roadBend", "river-straight", "tree", "road_straight"].map(has),
            [true, true, false, false]
        );
        assert_eq!(Vec::from_iter(tileset.styles().keys()), ["river", "road"]);
        assert!(second.toml.contains("corner = \"roadBend\""), "{}", second.toml);
        assert_eq!(update(&second.toml, &without(&[])).unwrap().toml, second.toml);
    }
}

#[test]
fn a_key_that_was_edited_keeps_its_value_when_a_better_piece_comes() {
    let first = guess(&without(&["Bend"])).toml;
    let edited = first.replace("corner = \"road_intersection\"", "corner = \"road_crossroad\"");
    assert_ne!(edited, first);
    let second = update(&edited, &without(&[])).unwrap().toml;
    assert!(
        second.contains("corner = \"road_crossroad\"") && second.contains("[kinds.roadBend]"),
        "{second}"
    );
}

#[test]
fn a_model_that_was_left_over_is_turned_when_it_gains_a_role() {
    let first = guess(&without(&["straight"])).toml;
    let second = update(&first, &without(&[])).unwrap().toml;
    let table = |text: &str| {
        let lines = text.split_once("[kinds.roadBend]").unwrap().1.split_once("\n\n").unwrap().0.lines();
        std::collections::BTreeSet::from_iter(lines.map(str::to_owned))
    };
    assert_ne!(table(&first), table(&second));
    assert_eq!(table(&second), table(&guess(&without(&[])).toml));
}

#[test]
fn a_tileset_of_ones_own_gains_the_models_that_it_lacks_in_its_own_units() {
    let own = "cell_size = 2\nkinds = { oak = { models = ['tree.glb', 'Road End.GLB'] }, grass = { colour = '#00ff00' } }\n";
    let text = update(own, &without(&[])).unwrap().toml;
    let tileset = Tileset::from_toml(&text).unwrap();
    assert_eq!(
        ["oak", "tree", "grass.2", "roadBend"].map(|kind| tileset.kinds().find(kind).is_some()),
        [true, false, true, true]
    );
    assert!(tileset.styles().contains_key("road"), "{text}");
    assert_eq!(update("kinds.a.colur = 1", &without(&[])).unwrap_err().line, Some(1));
}
