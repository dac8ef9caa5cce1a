//! Editing styles: the tables that the form is made from, drafts, names, patterns and thumbnails.

use super::{Hand, errors, says};
use crate::styles::keys::{Control, Group, TYPES};
use crate::styles::pattern::{Ink, Pattern};
use crate::styles::templates::{TEMPLATES, Template};
use crate::styles::{Change, at};
use crate::swatch::Swatch;
use std::collections::{BTreeMap, BTreeSet};
use tilecraft::brush::Style;
use tilecraft::{Slot, Tileset};

pub(super) fn path(keys: &str) -> Vec<String> {
    keys.split(' ').map(str::to_owned).collect()
}

fn set(keys: &str, value: &str) -> Change {
    Change::Set(path(keys), value.parse().unwrap())
}

/// The names that the tileset's reader says it would have taken in place of an unknown one.
fn expected(style: &str) -> BTreeSet<String> {
    let error = toml::from_str::<BTreeMap<String, Style>>(&format!("own = {style}")).unwrap_err();
    let names = error.message().split_once("expected").unwrap().1.split('`').skip(1).step_by(2);
    names.map(str::to_owned).collect()
}

/// `style` makes a whole style of the keys of the table that `groups` describe.
fn check_keys(groups: &[Group], style: &dyn Fn(&str) -> String) {
    let keys = Vec::from_iter(groups.iter().flat_map(|group| group.1));
    let names = BTreeSet::from_iter(keys.iter().map(|key| key.name.to_owned()));
    assert_eq!((&names, keys.len()), (&expected(&style("unknown = 1")), names.len()));
    for key in keys {
        let with = |value: &str| style(&format!("{} = {value}", key.name));
        let sample = match key.control {
            Control::Table(inner) | Control::Optional(inner) => {
                check_keys(inner, &|keys| with(&format!("{{ {keys} }}")));
                "{}".into()
            }
            Control::Rules(inner, starts) => {
                check_keys(inner, &|keys| with(&format!("[{{ {keys} }}]")));
                format!("[{}]", Vec::from_iter(starts.iter().map(|start| start.1)).join(", "))
            }
            Control::Choice(all) | Control::Choices(all) => {
                assert_eq!(
                    BTreeSet::from_iter(all.iter().map(|own| (*own).to_owned())),
                    expected(&with("'?'"))
                );
                format!("'{}'", all[0])
            }
            Control::Whole(_, most) => most.to_string(),
            Control::Real(..) => "0.5".into(),
            Control::Numbers(parts, _) => format!("{:?}", vec![1; parts.len()]),
            Control::Switch => "true".into(),
            Control::Pieces | Control::Prefabs => "[{ kind = 'a' }]".into(),
            Control::Tags | Control::Pattern | Control::List(Control::Pieces) => "['a']".into(),
            Control::List(_) => "[-1]".into(),
            Control::ByTag(Control::Whole(..)) => "{ a = 1 }".into(),
            Control::ByTag(_) | Control::ByPathStyle(_) | Control::Letters => "{ a = 'b' }".into(),
            Control::Text => "'a'".into(),
        };
        let read = toml::from_str::<BTreeMap<String, Style>>(&format!("own = {}", with(&sample)));
        assert!(read.is_ok() && key.help.ends_with('.'), "{}: {read:?}", key.name);
    }
}

#[test]
fn the_form_has_every_key_and_choice_that_a_tileset_reads_with_a_control_that_suits_it() {
    assert_eq!(BTreeSet::from_iter(TYPES.iter().map(|own| own.0.to_owned())), expected("{ type = '?' }"));
    // A custom style takes any key.
    for (sort, groups) in TYPES.iter().filter(|own| own.0 != "custom") {
        check_keys(groups, &|keys| format!("{{ type = '{sort}', {keys} }}"));
    }
}

#[test]
fn every_template_and_every_style_of_the_starter_has_a_sheet() {
    let mut hand = Hand::new("");
    for Template { name, keys, .. } in TEMPLATES {
        let name = hand.new_style(name, keys).unwrap();
        assert!(hand.drafts.problem(&name).is_none_or(|problem| problem.contains("needs `")), "{name}");
    }
    for name in hand.style_names() {
        assert!(hand.style_sheet(&name).unwrap().full.get("rank").is_some(), "{name}");
    }
    assert_eq!(errors(&hand), [""; 0]);
}

#[test]
fn changes_wait_until_the_style_can_paint_and_are_then_one_step() {
    let mut hand = Hand::on_field("area hut yard --rect 0,0 3,3");
    hand.change_style("yard", vec![set("roof", "{}")]);
    hand.change_style("yard", vec![set("roof form", "'flat'")]);
    assert!(hand.drafts.problem("yard").unwrap().contains("needs `flat`") && !hand.is_unsaved());
    assert_eq!(at(&hand.style_sheet("yard").unwrap().full, &["roof", "levels"]), Some(&4.into()));
    hand.change_style("yard", vec![set("roof flat", "'stone'")]);
    assert_eq!((hand.kind([1, 1, 1]), hand.steps()), ("stone".into(), vec!["Change yard: flat"]));

    // Undo takes back an unfinished change first.
    hand.change_style("yard", vec![Change::Remove(path("roof flat"))]);
    hand.step_back(1);
    assert!(hand.drafts.get("yard").is_none() && hand.kind([1, 1, 1]) == "stone");
    hand.step_back(1);
    assert!(hand.world().tileset().is_starter() && !hand.is_unsaved() && hand.kind([1, 1, 1]).is_empty());
}

#[test]
fn a_change_that_is_put_off_shows_in_the_form_and_reaches_the_world_later() {
    let mut hand = Hand::on_field("path main road 0,-4 0,4");
    hand.put_off("road", vec![set("straight", "'paving'")]);
    assert_eq!(hand.style_sheet("road").unwrap().written["straight"].as_str(), Some("paving"));
    assert_eq!((hand.kind([0, 0, 0]), hand.drafts.problem("road")), ("road.straight".into(), None));
    hand.change_style("road", Vec::new());
    assert!(hand.kind([0, 0, 0]) == "paving" && hand.drafts.get("road").is_none());
}

#[test]
fn a_renamed_style_keeps_its_brushes_and_one_in_use_is_not_deleted() {
    let mut hand = Hand::on_field("");
    let copy = hand.duplicate_style("road").unwrap();
    hand.change_style(&copy, vec![set("straight", "'paving'")]);
    hand.change_style("highway", vec![Change::Set(path(&format!("joins {copy}")), "highway.join".into())]);
    hand.document.edit_brushes("Lay", |edit| edit.add_path("main", &copy, &[[0, -4], [0, 4]])).unwrap();
    assert!(hand.rename_style(&copy, "rail").is_err());
    hand.rename_style(&copy, "lane").unwrap();
    assert!(!hand.world().tileset().text().contains(&copy) && hand.kind([0, 0, 0]) == "paving");
    assert!(hand.delete_style("lane").unwrap_err().to_string().contains("`main` has the style"));
    hand.step_back(1);
    assert_eq!(hand.world().brushes().brush("main").unwrap().style(), copy);
    assert_eq!(hand.kind([0, 0, 0]), "paving");

    hand.step_back(1);
    assert!(hand.delete_style(&copy).unwrap_err().to_string().contains("`highway` has a piece"));
    ["highway", &copy].into_iter().for_each(|style| hand.delete_style(style).unwrap());
    assert_eq!(hand.style_names(), Vec::from_iter(Tileset::starter().styles().keys().cloned()));
}

#[test]
fn a_style_that_saved_worlds_may_use_keeps_its_old_name_in_a_shared_file() {
    let (_folder, path, file) = super::tileset::with_file();
    let mut hand = super::files::Running::open(&path).hand;
    hand.rename_style("road", "lane").unwrap();
    hand.rename_style("lane", "way").unwrap();
    let text = std::fs::read_to_string(file).unwrap();
    assert!(text.contains("[styles.lane]") && text.contains("[styles.way]") && says(&hand, "saved worlds"));
    assert_eq!(hand.kind([0, 0, 0]), "slab");
}

#[test]
fn a_pattern_is_written_no_larger_than_it_must_be() {
    let mut pattern = Pattern::read(["??? ?g? ???", "???\n?.?\n?s?", "??? ??? ???"]);
    assert_eq!(pattern.layers(), ["? g ?", "? . s", "? ? ?"]);
    pattern.set([-1, 0, 0], '*');
    assert_eq!(pattern.within([1, 0, 0]).layers(), ["*.?"]);

    let (key, ink) = (BTreeMap::from([('s', "stone".to_owned())]), |words: &str| Ink::Words(words.into()));
    let letters =
        [ink("stone"), ink("sand"), ink("stone").opposite().unwrap()].map(|ink| ink.letter(&key).unwrap());
    assert_eq!((letters, ink("ground !stone").opposite()), (['s', 'a', 'S'], None));
}

#[test]
fn every_style_of_the_starter_builds_something_in_its_thumbnail() {
    let hand = Hand::new("");
    let (world, rules) = (hand.world(), hand.world().brushes().rules());
    let paths = rules.network_styles().map(|style| Swatch::Path(style.into()));
    for swatch in paths.chain(rules.area_styles().map(|style| Swatch::Area(style.into()))) {
        let (diorama, own) = (swatch.diorama(world).unwrap(), Vec::from_iter(rules.kinds_of(swatch.name())));
        let built = diorama.chunks.iter().filter(|chunk| {
            let mut tiles = Vec::from_iter(chunk.tiles.loose().iter().map(|(_, loose)| loose.tile()));
            let cells = diorama
                .area
                .iter()
                .map(|cell| world.chunk_size().split(cell))
                .filter(|own| own.0 == chunk.key);
            tiles.extend(
                cells.flat_map(|(_, pos)| Slot::ALL.map(|slot| chunk.tiles.tile(slot, pos))).flatten(),
            );
            assert!(!tiles.contains(&world.tile("fallback").unwrap()), "{swatch:?}");
            match world.tileset().styles()[swatch.name()] {
                Style::Curve(_) => chunk.bent.triangles().count() > 0,
                Style::Hill(_) => diorama.area.max().y > 2,
                _ => tiles.iter().any(|tile| own.contains(&tile.kind())),
            }
        });
        assert!(built.count() > 0, "{swatch:?}");
    }
    assert!(!hand.is_unsaved());
}
