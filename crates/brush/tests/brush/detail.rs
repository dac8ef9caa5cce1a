//! Scatter and its rules.

use crate::site::Site;
use std::collections::BTreeSet;
use tilecraft_brush::{Dice, Effect, Refusal};
use tilecraft_grid::{Orientation, Slot};

fn forest() -> Site {
    let mut site = Site::flat("");
    site.area("wood", "forest", "rect -30,-30 30,30");
    site
}

/// A style that wants a rock in every column, on a strip from X = -5 to 5.
fn strip(rules: &str) -> Site {
    let mut site =
        Site::flat(&format!("[styles.rocks]\ntype = 'detail'\nkinds = 'rock.small'\ndensity = 1\n{rules}"));
    site.area("rocks", "rocks", "rect -5,0 5,0");
    site
}

fn apart(a: [i32; 3], b: [i32; 3]) -> i32 {
    (a[0] - b[0]).pow(2) + (a[2] - b[2]).pow(2)
}

/// The expected values come from the formula in the documentation of `Dice`, worked out in Python.
#[test]
fn the_hash_never_changes() {
    let mut roll = Dice::new(7, "forest").roll(-3, 5);
    assert_eq!((roll.bits(), roll.below(1000)), (0xB443_6569_B70A_9EA0, 914));
}

#[test]
fn kinds_follow_their_weights_with_every_turn_and_appearance() {
    let mut site = Site::flat("");
    site.area("wood", "forest", "rect -60,-60 60,60");
    let share = |prefix| site.all(prefix).len() * 100 / site.all("").len();
    assert!((45..=55).contains(&share("tree.pine")) && (25..=35).contains(&share("tree.oak")));
    let looks: BTreeSet<_> = site.all("tree.pine").into_values().collect();
    assert_eq!(looks.len(), 4 * 3);
}

#[test]
fn spacing_holds_also_between_overlapping_forests_with_different_seeds() {
    let mut site = forest();
    site.area("more", "forest", "circle 0,0 20").edit(|edit| edit.set_seed("more", 9));
    let trees: Vec<_> = site.all("").into_keys().collect();
    assert!(trees.len() > 250);
    assert!(trees.iter().all(|a| trees.iter().all(|b| a == b || apart(*a, *b) >= 4)));
    assert_ne!(site.all(""), forest().all(""));
}

#[test]
fn a_road_takes_exactly_the_trees_near_it_and_gives_them_back() {
    let mut site = forest();
    let before = site.all("");
    let mut expected = before.clone();
    expected.retain(|cell, _| cell[2].abs() > 2);
    site.path("road", "-40,0 40,0");
    assert!(expected.len() < before.len());
    assert!(site.all("").into_iter().filter(|(cell, _)| cell[2] != 0).eq(expected));
    site.edit(|edit| edit.offset("road", [0, 0, 45]));
    assert!(site.all("").into_iter().filter(|(cell, _)| cell[2] != 45).eq(before));
}

#[test]
fn widening_an_area_or_raising_its_ground_leaves_the_trees_in_their_columns() {
    let mut site = forest();
    let inner = |site: &Site| -> Vec<_> {
        site.all("")
            .into_iter()
            .filter(|(cell, _)| cell[0] < 30)
            .map(|(cell, tile)| (cell[0], cell[2], tile))
            .collect()
    };
    let before = inner(&site);
    assert_eq!(inner(site.area("wood", "forest", "rect -30,-30 50,30")), before);
    site.fill([-60, 1, -60], [60, 11, 60], "grass");
    assert_eq!(inner(&site), before);
    assert!(site.all("").keys().all(|cell| cell[1] == 12));
}

#[test]
fn each_rule_keeps_detail_out() {
    let check = |rules: &str, kind: &str, y: i32, expected: &str| {
        let mut site = strip(rules);
        site.fill([-1, y, 0], [0, y, 0], kind);
        let drawn =
            (-5..=5).map(|x| if site.all("rock").keys().any(|cell| cell[0] == x) { 'R' } else { '.' });
        assert_eq!(drawn.collect::<String>(), expected, "{rules}");
    };
    check("", "stone", 0, "RRRRRRRRRRR");
    check("", "water", 0, "RRRR..RRRRR");
    check("on = ['soil']", "stone", 0, "RRRR..RRRRR");
    check("never_on = ['soil']", "stone", 0, "....RR.....");
    check("avoid = { water = 2 }", "water", 0, "RR......RRR");
    check("near = { water = 2 }", "water", 0, "..RR..RR...");
    check("max_slope = 1", "stone", 2, "RRR....RRRR");
    check("min_height = 2", "stone", 1, "....RR.....");
    check("max_height = 1", "stone", 1, "RRRR..RRRRR");
}

#[test]
fn detail_keeps_its_distance_from_other_scatter() {
    let mut site = Site::flat(
        "[styles.shy]\ntype = 'detail'\nrank = 720\nkinds = 'flower.red'\ndensity = 1\navoid = { tree = 2 }",
    );
    site.area("wood", "forest", "circle 0,0 15").area("shy", "shy", "circle 0,0 15");
    let (trees, flowers) = (site.all("tree"), site.all("flower"));
    assert!(
        flowers.len() > 20 && flowers.keys().all(|flower| trees.keys().all(|tree| apart(*flower, *tree) > 4))
    );
}

#[test]
fn a_house_is_one_tile_that_reserves_its_footprint_in_every_turn() {
    let mut site = Site::flat(
        "[styles.houses]\ntype = 'detail'\nrank = 700\nkinds = 'house'\ndensity = 0.05
         [styles.same]\ntype = 'detail'\nrank = 700\nkinds = 'rock.small'\ndensity = 1
         [styles.later]\ntype = 'detail'\nrank = 701\nkinds = 'flower.red'\ndensity = 1",
    );
    for style in ["houses", "same", "later"] {
        site.area(style, style, "rect -20,-20 20,20");
    }
    let turned = site.tile("house").map(|house| house.with_orientation(Orientation::turn_y(2)));
    site.base.set(Slot::Body, [0, 1, 0], turned);
    site.edit(|edit| edit.pin([16, 1, 16], Slot::Body, turned));
    let mut houses = site.all("house");
    houses.extend(turned.map(|house| ([0, 1, 0], house)));
    let mut taken = BTreeSet::new();
    for (anchor, house) in &houses {
        let cells = site.brushes.rules().kinds()[house.kind()]
            .cells_at((*anchor).into(), house.orientation())
            .unwrap();
        assert!(
            cells.iter().all(|cell| taken.insert(cell.to_array())),
            "the house at {anchor:?} overlaps another"
        );
    }
    assert_eq!(houses.values().collect::<BTreeSet<_>>().len(), 4);
    assert!(site.all("rock").keys().chain(site.all("flower").keys()).all(|cell| taken.insert(*cell)));
    assert!((-20..=20).all(|x| (-20..=20).all(|z| taken.contains(&[x, 1, z]))));
}

#[test]
fn a_deleted_tree_stays_deleted_while_the_forest_lives_on() {
    let mut site = forest();
    let mut trees = site.all("");
    let (felled, _) = trees.pop_first().unwrap();
    site.edit(|edit| edit.pin(felled, Slot::Body, None));
    assert_eq!(site.all(""), trees);
    site.area("wood", "forest", "rect -30,-30 40,40");
    assert!(site.all("").len() > trees.len() && !site.all("").contains_key(&felled));
    site.edit(|edit| edit.unpin(felled));
    assert!(site.all("").contains_key(&felled));
}

#[test]
fn explain_names_the_brush_the_edge_and_the_rule() {
    let mut site = strip("avoid = { road = 1 }");
    site.path("road", "0,-3 0,3").edit(|edit| edit.pin([4, 1, 0], Slot::Body, None));
    let explain = |cell: [i32; 3]| -> Vec<_> {
        let reasons = site.brushes.explain(cell.into(), &site.base).reasons;
        reasons
            .into_iter()
            .map(|reason| (reason.brush.unwrap_or_default(), reason.edge.is_some(), reason.effect))
            .collect()
    };
    let wrote = |cell, rule| Effect::Wrote { slot: Slot::Body, tile: site.get(Slot::Body, cell), rule };
    assert_eq!(
        explain([0, 1, 0]),
        [
            ("road".into(), true, wrote([0, 1, 0], "straight")),
            ("rocks".into(), false, Effect::KeptOut(Refusal::Taken))
        ]
    );
    let avoided = Effect::KeptOut(Refusal::Avoid { tag: "road".into(), distance: 1 });
    assert_eq!(explain([1, 1, 0]), [("rocks".into(), false, avoided)]);
    assert_eq!(explain([2, 1, 0]), [("rocks".into(), false, wrote([2, 1, 0], "scatter"))]);
    assert_eq!(explain([4, 1, 0])[1], (String::new(), false, wrote([4, 1, 0], "pin")));
    assert_eq!(explain([1, 0, 0]), []);
    assert_eq!(
        site.brushes.explain([1, 0, 0].into(), &site.base).base,
        [(Slot::Body, site.tile("grass").unwrap())]
    );
}
