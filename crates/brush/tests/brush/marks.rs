//! What an edit marks: never too little, and not much more than it can change.

use crate::incremental::{Loaded, Random, edit_brushes, edit_ground};
use crate::site::{Site, cells_of, loose_of, points, styles};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_brush::*;
use tilecraft_grid::{CellBox, CellPos, ChunkSize, Orientation, Slot};

/// Styles whose effects often go as far as they may, so that a mark one column short shows.
const KEEN: &str = "
    steps = { type = 'path', straight = 'road.straight', ramp = 'road.ramp', step = 1, reach = 2, span = 3, run = 9 }
    wide = { type = 'path', width = 4, surface = 'paving', edge = 'paving.edge', ramp = 'paving.ramp', reach = 1, span = 1 }
    brook = { type = 'path', rank = 200, width = 2, surface = 'water', depth = 1, bank = 'sand', reach = 3, span = 2 }
    sea = { type = 'fill', rank = 200, surface = 'water', level = true, depth = 7 }
    field = { type = 'fill', rank = 400, surface = 'paving', inner = 'paving.inner', bank = 'sand' }
    moss = { type = 'detail', rank = 700, kinds = 'rock.small', density = 1, avoid = { building = 2, road = 1 } }
    thicket = { type = 'detail', rank = 700, kinds = 'tree.oak', density = 0.2, spacing = 5, max_slope = 1 }
    huts = { type = 'detail', rank = 700, kinds = 'house', density = 0.05, avoid = { building = 3 } }
    weeds = { type = 'detail', rank = 800, kinds = 'flower.red', density = 1, near = { building = 1 } }";

const SIDE: i32 = 14;

/// What each column shows and reports, unless that is the base.
fn by_column(overlay: &Overlay) -> BTreeMap<Column, String> {
    let cells = cells_of(overlay).into_iter().map(|cell| (CellPos::from(cell.0.0), format!("{cell:?}")));
    let faults = overlay.diagnostics().iter().map(|fault| (fault.at.unwrap(), fault.to_string()));
    let loose =
        BTreeSet::from_iter(loose_of(overlay)).into_iter().map(|own| (own.0.into(), format!("{own:?}")));
    let mut columns = BTreeMap::<Column, String>::new();
    cells
        .chain(loose)
        .chain(faults)
        .for_each(|(cell, text)| columns.entry(cell.into()).or_default().push_str(&text));
    columns
}

fn changed(old: &BTreeMap<Column, String>, new: &BTreeMap<Column, String>) -> BTreeSet<Column> {
    old.keys().chain(new.keys()).filter(|column| old.get(column) != new.get(column)).copied().collect()
}

/// Changes a column or two of the ground, or what stands on it.
fn touch_ground(site: &mut Site, random: &mut Random) -> Region {
    let (at, y) = (random.column(), random.within(4));
    let to = at.offset(random.within(1), random.within(1));
    match random.pick(&["empty", "grass", "water", "house", "road.straight"]) {
        "empty" => site.fill(at.at(y - 2).to_array(), to.at(9).to_array(), "empty"),
        "grass" => site.fill(at.at(-9).to_array(), to.at(y + 3).to_array(), "grass"),
        kind => site.fill(at.at(1).to_array(), at.at(1).to_array(), kind),
    }
}

fn nudged(shape: &Shape, random: &mut Random) -> Shape {
    let [dx, dz] = [random.within(1), random.within(1)];
    match shape.clone() {
        Shape::Rect(rect) => Shape::rect(rect.min().offset(dx, dz), rect.max()),
        Shape::Circle { centre, radius } => {
            Shape::circle(centre.offset(dx, 0), radius.saturating_add_signed(dz))
        }
        Shape::Polygon(mut corners) => {
            let i = random.0.below(corners.len() as u32) as usize;
            let moved = corners[i].offset(dx, dz);
            if random.0.below(4) == 0 {
                corners.insert(i, moved)
            } else {
                corners[i] = moved
            }
            Shape::Polygon(corners)
        }
        Shape::Cells(cells) => Shape::Cells(cells.columns().skip(1).chain([random.column()]).collect()),
        other => other.offset(dx, dz),
    }
}

/// One of the small edits that a drag is made of.
fn nudge(site: &mut Site, random: &mut Random) -> Result<Region, BrushError> {
    let brushes = site.brushes.brushes();
    let areas: Vec<_> =
        brushes.iter().filter_map(|b| Some((b.name().to_owned(), b.shape()?.clone()))).collect();
    let edge = site.brushes.edge_near(random.column(), 200).map(|(edge, at)| (*edge, at));
    let (cell, by) = (random.column().at(1), [random.within(1), random.within(1)]);
    let (tile, turn) = (site.tile(random.pick(&["empty", "house"])), Orientation::turn_y(random.within(2)));
    let mut edit = site.brushes.edit(&mut site.ids).over(&site.base);
    match (random.0.below(14), edge) {
        (0..=3, _) if !areas.is_empty() => {
            let (name, shape) = random.pick(&areas);
            edit.reshape(&name, &nudged(&shape, random))
        }
        (4, _) => edit.pin(cell, Slot::Body, tile),
        (5, _) => edit.place("hut", "hut", cell, turn).map(drop),
        (6, Some((edge, at))) => edit.split_edge(edge.id(), at).map(drop),
        (7, Some((edge, _))) => edit.set_course(edge.id(), random.pick(&[None, Some(Course::BendZ)])),
        (8, Some((edge, _))) => edit.delete_edge(edge.id()),
        (_, Some((edge, _))) => {
            let Node { id, at, .. } = random.pick(&edge.ends());
            let height = at.height.map(|y| y + random.within(1));
            edit.move_node(id, Point { column: at.column.offset(by[0], by[1]), height })
        }
        _ => Ok(()),
    }?;
    let changes = edit.finish();
    Ok(site.apply(&changes).1)
}

/// A few brushes on top of each other on rough ground, and a prefab with a house and a road.
fn crowded_site(styles: &BTreeMap<String, Style>, seed: u64, random: &mut Random) -> Site {
    let size = [[8; 3], [3, 4, 2]][seed as usize % 2].try_into().unwrap();
    let mut site = Site::with(styles, size);
    site.fill([-40, -3, -40], [40, 0, 40], "grass");
    if styles.values().any(|style| matches!(style, Style::Curve(_))) {
        site.fill([-40, -3, -40], [6, 0, 40], "grass.smooth");
    }
    (0..seed % 5).for_each(|_| drop(edit_ground(&mut site, random)));
    (0..seed % 3 * 20).for_each(|_| drop(touch_ground(&mut site, random)));

    site.path("road", "100,0 104,0 104,3");
    let group = Group::in_area(&site.store.snapshot(), CellBox::new([99, -9, -1], [105, 9, 4]));
    let house = Content::Tile { kind: "house".into(), orientation: Orientation::IDENTITY, appearance: 0 };
    site.edit(|edit| edit.set_prefab("hut", &group, [("body", CellPos::new(100, -9, 1), house)]));
    site.edit(|edit| edit.remove("road"));

    let rules = site.brushes.rules().clone();
    let (paths, areas) = (Vec::from_iter(rules.network_styles()), Vec::from_iter(rules.area_styles()));
    let (paths, areas) = ([(); 2].map(|()| random.pick(&paths)), [(); 3].map(|()| random.pick(&areas)));
    for (path, area) in [("p0", "a0"), ("p1", "a1"), ("p2", "a2")] {
        let through = [(); 4].map(|()| random.point());
        drop(site.try_edit(|edit| edit.add_path(path, random.pick(&paths), &through)));
        site.edit(|edit| edit.set_area(area, random.pick(&areas), &random.shape()));
    }
    drop(site.try_edit(|edit| edit.set_mask(random.pick(&["p0", "a0"]), "a2", random.0.below(4) > 0)));
    site
}

pub(crate) fn check_small_edits(styles: &BTreeMap<String, Style>, seed: u64) {
    let mut random = Random(Dice::new(seed, "marks").roll(0, 0), SIDE);
    let (mut site, whole) = (crowded_site(styles, seed, &mut random), Rect::new([-64, -64], [64, 64]));
    let mut before = by_column(&site.brushes.overlay(whole, &site.base));
    for step in 0..40 {
        let marked = match random.0.below(8) {
            0 | 1 => Ok(touch_ground(&mut site, &mut random)),
            2 => edit_brushes(&mut site, &mut random).map(|(_, marked)| marked),
            _ => nudge(&mut site, &mut random),
        };
        let Ok(marked) = marked else { continue };
        let after = by_column(&site.brushes.overlay(whole, &site.base));
        for column in changed(&before, &after) {
            assert!(
                marked.intersects(Rect::single(column)),
                "seed {seed}, step {step}: {column} is unmarked"
            );
        }
        // Small blocks have the narrowest margins, so they show whether all that they read is painted first.
        let mut blocks = Vec::from_iter(marked.rects().iter().take(2).map(|rect| rect.intersection(whole)));
        blocks.extend([0, 0, 1].map(|radius| Rect::single(random.column()).grown(radius)));
        for blocks in [&blocks[..], &blocks[blocks.len() - 2..][..1]] {
            for overlay in site.brushes.overlays(blocks, &Loaded(&site.base, site.brushes.needs_all(blocks)))
            {
                let found = by_column(&overlay);
                for column in overlay.columns().columns() {
                    assert_eq!(
                        found.get(&column),
                        after.get(&column),
                        "seed {seed}, step {step}: {blocks:?}"
                    );
                }
            }
        }
        before = after;
    }
}

/// `BRUSH_SEEDS=1000` searches for longer.
#[test]
fn every_column_that_a_small_edit_changes_is_marked() {
    let styles = styles(&format!("{}{KEEN}", crate::custom::MANY));
    seeds(28).for_each(|seed| check_small_edits(&styles, seed));
}

#[test]
fn so_is_every_column_that_curves_hills_and_lakes_change_in_smooth_ground() {
    let mut styles = styles(crate::incremental::CURVED);
    styles.retain(|name, style| {
        matches!(style, Style::Curve(_) | Style::Hill(_))
            || ["road", "lake", "forest"].contains(&name.as_str())
    });
    seeds(6).for_each(|seed| check_small_edits(&styles, seed));
}

pub(crate) fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("BRUSH_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

/// Checks that an edit marks what it changes, which is something, and at most `most` columns.
#[track_caller]
fn check_marks(site: &mut Site, most: usize, edit: impl FnOnce(&mut Site) -> Region) {
    let before = by_column(&site.overlay());
    let marked: BTreeSet<_> = edit(site).rects().iter().flat_map(|rect| rect.columns()).collect();
    let changed = changed(&before, &by_column(&site.overlay()));
    assert!(!changed.is_empty() && changed.is_subset(&marked), "{changed:?}");
    assert!(marked.len() <= most, "{} columns are marked, and {} changed", marked.len(), changed.len());
}

fn wooded_road() -> Site {
    let mut site = Site::flat("");
    site.path("road", "-900,0 -12,0 0,0 0,900").path("rail", "-900,30 900,30");
    site.area("wood", "forest", "polygon -55,-50 50,-40 55,55 -50,50");
    site
}

#[test]
fn moving_a_node_marks_only_the_road_around_what_moved() {
    check_marks(&mut wooded_road(), 900, |site| {
        site.edit(|edit| edit.move_node(edit.node_at("road", [0, 0])?, [0, -1]))
    });
    check_marks(&mut wooded_road(), 800, |site| site.edit(|edit| edit.branch("road", [-20, 0], [-20, 2])));
}

#[test]
fn moving_a_corner_marks_only_the_slivers_along_its_sides() {
    let shape = "polygon -55,-50 51,-40 55,55 -50,50".parse().unwrap();
    check_marks(&mut wooded_road(), 100, |site| site.edit(|edit| edit.reshape("wood", &shape)));
}

#[test]
fn a_dig_marks_the_road_only_if_it_lies_in_line_with_it() {
    check_marks(&mut wooded_road(), 850, |site| site.fill([-20, -2, 0], [-20, 0, 0], "empty"));
    let beside = wooded_road().fill([-20, -2, 5], [-20, 0, 5], "empty");
    assert_eq!(beside.rects(), [Rect::new([-24, 1], [-16, 9])]);
}

#[test]
fn splitting_an_edge_marks_nothing() {
    let mut site = Site::with(&styles(""), ChunkSize::DEFAULT);
    site.edit(|edit| edit.add_path("road", "road", &points("0,0 5000,0")));
    assert!(site.edit(|edit| edit.split_edge(edit.edge_at("road", [70, 0])?.id(), [70, 0])).is_empty());
}

fn keen_site() -> Site {
    Site::flat(&format!("[styles]{KEEN}"))
}

#[test]
fn a_bump_marks_the_whole_slope_that_leads_over_it() {
    for height in 1..12 {
        let mut site = Site::flat(
            "[styles.lane]\ntype = 'path'\nstraight = 'road.straight'\nramp = 'road.ramp'\nreach = 3\nspan = 0",
        );
        site.path("lane", "-30,0 30,0");
        check_marks(&mut site, 65, |site| site.fill([0, 1, 0], [0, height, 0], "grass"));
    }
}

#[test]
fn a_room_that_sinks_marks_the_stairs_of_its_corridor() {
    let mut site = keen_site();
    site.area("cellar", "room", "rect 0,-2 4,2").path("corridor", "5,0 40,0");
    check_marks(&mut site, 120, |site| site.edit(|edit| edit.set_height("cellar", Some(-6))));
}

#[test]
fn a_longer_room_marks_the_doorway_in_the_middle_of_its_wall() {
    let mut site = keen_site();
    site.area("hall", "room", "rect 0,0 40,3").area("porch", "room", "rect 0,4 20,6");
    site.edit(|edit| ["hall", "porch"].iter().try_for_each(|room| edit.set_height(room, Some(1))));
    check_marks(&mut site, 130, |site| {
        site.edit(|edit| edit.reshape("porch", &Shape::rect([0, 4], [22, 6])))
    });
}

#[test]
fn a_lake_whose_corner_comes_to_lower_ground_is_marked_whole() {
    let mut site = keen_site();
    site.area("lake", "lake", "polygon 0,0 30,0 30,29 30,30 0,30").fill([31, -1, 30], [31, 0, 30], "empty");
    let shape = "polygon 0,0 30,0 30,29 31,30 30,30 0,30".parse().unwrap();
    check_marks(&mut site, 1600, |site| site.edit(|edit| edit.reshape("lake", &shape)));
}

#[test]
fn a_candidate_that_leaves_marks_the_anchors_of_the_houses_that_it_kept_out() {
    for seed in 0..4 {
        let mut site = keen_site();
        site.area("huts", "huts", "rect -50,-9 50,9").edit(|edit| edit.set_seed("huts", seed));
        let shape = Shape::Cells(Rect::new([-50, -9], [50, 9]).columns().filter(|c| c.z != 0).collect());
        check_marks(&mut site, 800, |site| site.edit(|edit| edit.reshape("huts", &shape)));
    }
}

#[test]
fn the_far_end_of_a_wide_path_marks_the_foot_of_a_ramp_that_shares_its_node() {
    let mut site =
        Site::flat("[styles.wide]\ntype = 'path'\nwidth = 9\nsurface = 'paving'\nramp = 'paving.ramp'");
    site.path("wide", "0,0 0,14,12").path("wide", "0,0 1,-55");
    let before = by_column(&site.overlay());
    check_marks(&mut site, 1200, |site| {
        site.edit(|edit| edit.move_node(edit.node_at("wide", [1, -55])?, [-1, -55]))
    });
    assert!(changed(&before, &by_column(&site.overlay())).iter().any(|column| column.z > 0));
}
