//! Things along paths and the borders of areas.

use crate::marks::{check_small_edits, seeds};
use crate::site::{Site, styles};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_brush::*;
use tilecraft_grid::{CellBox, CellPos, Face, Orientation, Slot, Tile};

/// The starter's styles for streets and walls, and others that use every key.
pub(crate) const DRESSED: &str = concat!(
    include_str!("../../../tileset/src/starter/streets.toml"),
    "
    [styles.parade]
    type = 'path'
    straight = 'road.straight'
    corner = 'road.corner'
    tee = 'road.tee'
    cross = 'road.cross'
    ramp = 'road.ramp'
    reach = 2
    span = 1
    along = [
        { kinds = 'house.hall', every = 4, side = 'left', offset = 2, level = 4, above = ['rock.small'] },
        { kinds = ['house', 'tree.oak'], side = 'right', offset = 1, gap = 1, chance = 0.8 },
        { kinds = 'rock.large', offset = 1 },
        { kinds = 'bench', offset = 0.4, slide = 0.3, chance = 0.5, face = 'any', size = 1.5 },
        { kinds = 'lamp', offset = 1.7, every = 2 },
        { kinds = 'lamp', at = 'approach', side = 'right', offset = 0.4, slide = 0.4 },
    ]
    [styles.estate]
    type = 'path'
    straight = 'road.straight'
    corner = 'road.corner'
    along = [{ prefabs = 'hut', largest = 7, offset = 1 }]
    [styles.boulevard]
    type = 'path'
    width = 3
    surface = 'paving'
    ramp = 'paving.ramp'
    along = [{ kinds = 'tree.birch', every = 3 }, { kinds = 'house.cottage', offset = 1 }]
    [styles.towpath]
    type = 'path'
    rank = 200
    straight = 'river.straight'
    corner = ['river.corner', 'river.corner.2']
    depth = 1
    along = [{ kinds = 'tree.birch', every = 2, offset = 1 }]
    [styles.market]
    type = 'fill'
    rank = 450
    surface = 'paving'
    level = true
    along = [
        { kinds = 'house.cottage', at = 'corner', replace = true },
        { kinds = 'house', offset = -1 },
        { kinds = 'lamp', at = 'floor', every = 3 },
        { kinds = 'rock.large', offset = 1, gates = { road = 'lamp', water = 'pier' } },
    ]
    "
);

fn site() -> Site {
    Site::flat(DRESSED)
}

fn front(tile: Tile) -> [i32; 3] {
    tile.orientation().apply_face(Face::PosZ).normal()
}

/// The columns that each house takes, with the way that it faces.
fn houses(site: &Site) -> Vec<(Rect, [i32; 3])> {
    let cells = |at: [i32; 3], tile: Tile| {
        site.brushes.rules().kinds()[tile.kind()].cells_at(at.into(), tile.orientation())
    };
    site.all("house").into_iter().map(|(at, tile)| (cells(at, tile).unwrap().into(), front(tile))).collect()
}

fn columns_of(site: &Site, prefix: &str) -> BTreeSet<Column> {
    site.all(prefix).into_keys().map(|at| CellPos::from(at).into()).collect()
}

type Shown = ([i32; 3], String, [i8; 3], [i32; 3]);

fn loose(site: &Site) -> Vec<Shown> {
    let overlay = site.overlay();
    let all = overlay.chunks().flat_map(|key| overlay.loose(key).to_vec());
    let described = all.map(|(at, own)| {
        (at.to_array(), site.name(Some(own.tile())).to_owned(), own.offset(), front(own.tile()))
    });
    BTreeSet::from_iter(described).into_iter().collect()
}

#[track_caller]
fn check_houses_line_the_street(site: &Site, least: usize) {
    let (road, mut taken) = (columns_of(site, "road"), BTreeSet::new());
    for (rect, [dx, _, dz]) in houses(site) {
        assert!(rect.columns().all(|column| !road.contains(&column) && taken.insert(column)), "{rect:?}");
        let ahead =
            rect.columns().map(|column| column.offset(dx, dz)).filter(|column| !rect.contains(*column));
        assert!(
            ahead.into_iter().all(|column| !road.contains(&column) && road.contains(&column.offset(dx, dz))),
            "{rect:?} does not face the street"
        );
    }
    assert!(houses(site).len() >= least, "{} houses", houses(site).len());
}

#[test]
fn every_house_faces_its_street_and_none_overlap() {
    let mut site = site();
    site.path("street", "-50,-3 -20,-3 -20,20 30,20 50,-30").path("street", "-20,7 10,7 10,20");
    site.path("street", "-50,2 -26,2").path("street", "0,-40 0,40");
    check_houses_line_the_street(&site, 170);
    assert_eq!(site.faults(), [""; 0]);
}

#[test]
fn a_row_leaves_no_gap_but_at_its_ends_and_lamps_keep_their_rhythm() {
    let mut site = site();
    site.path("street", "-49,0 48,0");
    let taken: BTreeSet<_> = houses(&site).iter().flat_map(|(rect, _)| rect.columns()).collect();
    assert!((-48..=47).all(|x| [-2, 2].iter().all(|z| taken.contains(&Column::new(x, *z)))));
    assert_eq!(BTreeSet::from_iter(site.all("house").values().map(|tile| tile.kind())).len(), 3);
    let lamps: Vec<_> = site.all("lamp").into_iter().map(|(at, tile)| (at[0], front(tile)[2])).collect();
    assert_eq!(lamps, Vec::from_iter((-16..16).map(|i| (3 * i, if i % 2 == 0 { -1 } else { 1 }))));
    assert_eq!(site.name(site.get(Slot::Body, [3, 1, 0])), "road.straight");
}

#[test]
fn a_longer_street_or_a_branch_moves_nothing_far_away() {
    let mut site = site();
    let before = site.path("street", "-50,0 20,0").cells();
    site.edit(|edit| edit.move_node(edit.node_at("street", [-50, 0])?, [-57, 0]));
    site.edit(|edit| edit.branch("street", [-45, 0], [-45, 9]));
    let far =
        |cells: crate::site::Cells| Vec::from_iter(cells.into_iter().filter(|((at, _), _)| at[0] >= -32));
    assert_eq!(far(site.cells()), far(before));
}

#[test]
fn houses_give_way_to_rooms_other_paths_water_and_what_was_placed() {
    let mut site = site();
    site.path("street", "-30,0 30,0").path("rail", "-20,-9 -20,9").area("hall", "room", "rect -10,2 -5,6");
    site.fill([0, 0, 2], [4, 0, 4], "water");
    site.fill([12, 1, 3], [12, 1, 3], "rock.large");
    let house = site.tile("house");
    site.edit(|edit| edit.pin([20, 1, 2], Slot::Body, house));
    let barred = [([-20, -9], [-20, 9]), ([-10, 2], [-5, 6]), ([0, 2], [4, 4]), ([12, 3], [12, 3])];
    let found = houses(&site);
    assert!(found.iter().all(|(rect, _)| barred.iter().all(|(a, b)| !rect.intersects(Rect::new(*a, *b)))));
    assert_eq!(found.iter().filter(|(rect, _)| rect.intersects(Rect::new([20, 2], [21, 4]))).count(), 1);
    assert!(found.len() > 35 && site.faults().is_empty(), "{} {:?}", found.len(), site.faults());
    let why = site.brushes.describe(&site.brushes.explain([-7, 1, 2].into(), &site.base));
    assert!(why.contains("keeps out, the place is taken"), "{why}");
}

#[test]
fn a_lot_is_levelled_unless_it_is_too_steep() {
    let mut site = site();
    site.fill([-20, 1, 2], [-1, 2, 9], "grass");
    site.fill([0, 1, 2], [20, 3, 9], "grass");
    site.path("street", "-20,0 20,0");
    let uphill: Vec<_> = houses(&site).into_iter().filter(|(rect, _)| rect.min().z > 0).collect();
    assert!(uphill.len() >= 7 && uphill.iter().all(|(rect, _)| rect.max().x < 0));
    for column in uphill.iter().flat_map(|(rect, _)| rect.columns()) {
        assert_eq!(site.name(site.get(Slot::Body, column.at(0).to_array())), "grass");
        assert_eq!(site.get(Slot::Body, column.at(2).to_array()), None);
    }
}

#[test]
fn towers_follow_the_corners_and_gates_follow_what_passes_through() {
    for road_rank in [None, Some(490)] {
        let mut site = site();
        site.path("rampart", "0,0 12,0 12,9 0,9 0,0").path("road", "5,-5 5,4").path("river", "9,5 9,20");
        site.edit(|edit| edit.set_rank("road", road_rank));
        site.edit(|edit| edit.move_edge(edit.edge_at("rampart", [3, 0])?.id(), [0, -2]));
        let at = |prefix| Vec::from_iter(site.all(prefix).into_keys());
        assert_eq!(at("rampart.tower"), [[0, 1, -2], [0, 1, 9], [12, 1, -2], [12, 1, 9]]);
        assert_eq!((at("rampart.gate"), at("rampart.arch")), (vec![[5, 1, -2]], vec![[9, 1, 9]]));
        assert_eq!(site.name(site.get(Slot::Body, [5, 1, -2])), "road.straight");
        assert_eq!(front(site.get(Slot::Prop, [5, 1, -2]).unwrap()), [1, 0, 0]);
        assert_eq!(site.faults(), [""; 0]);
    }
}

#[test]
fn a_fence_faces_into_its_field_and_has_a_gate_for_a_road() {
    let mut site = site();
    site.area("field", "paddock", "rect 0,0 3,2").path("road", "2,-4 2,1").path("road", "4,-2 4,9");
    let fence: BTreeMap<_, _> =
        site.cells().into_iter().filter(|(_, tile)| site.name(*tile).starts_with("fence")).collect();
    assert_eq!(fence.len(), 14);
    let piece = |at, slot| fence[&(at, slot)].map(|tile| (site.name(Some(tile)), front(tile)));
    assert_eq!(piece([2, 1, 0], Slot::WallZ), Some(("fence.gate", [0, 0, 1])));
    assert_eq!(piece([2, 1, 3], Slot::WallZ), Some(("fence", [0, 0, -1])));
    assert_eq!(piece([4, 1, 1], Slot::WallX), Some(("fence", [-1, 0, 0])));
}

fn lane(along: &str) -> Site {
    Site::flat(&format!(
        "{DRESSED}[styles.lane]\ntype = 'path'\nstraight = 'road.straight'\ncorner = 'road.corner'\ntee = 'road.tee'\nalong = [{along}]"
    ))
}

#[test]
fn left_and_right_go_by_the_way_that_a_path_was_drawn_through_splits_and_joins() {
    let mut site = lane(
        "{ kinds = 'rock.large', side = 'left', offset = 1 }, { kinds = 'tree.oak', side = 'right', offset = 1 }",
    );
    site.path("lane", "4,0 0,0");
    let expected = "TTTTT ───── RRRRR";
    site.check_plan(1, [0, -1], expected);
    site.edit(|edit| edit.split_edge(edit.edge_at("lane", [2, 0])?.id(), [2, 0]));
    site.check_plan(1, [0, -1], expected);
    site.edit(|edit| edit.delete_node(edit.node_at("lane", [2, 0])?));
    site.check_plan(1, [0, -1], expected);
    assert!(!site.edit(|edit| edit.reverse_edge(edit.edge_at("lane", [2, 0])?.id())).is_empty());
    site.check_plan(1, [0, -1], "RRRRR ───── TTTTT");
}

#[test]
fn several_things_share_a_cell_with_the_road_but_not_a_spot() {
    let mut site = lane(
        "{ kinds = 'lamp', side = 'left', offset = 0.4, every = 2 },
         { kinds = 'bench', side = 'left', offset = 0.4 },
         { kinds = 'rock.small', side = 'right', offset = 0.25, face = 'along', every = 2 }",
    );
    site.path("lane", "0,0 1,0");
    let expected = [
        ([0, 1, 0], "lamp", [0, 0, -51], [0, 0, 1]),
        ([0, 1, 0], "rock.small", [0, 0, 32], [1, 0, 0]),
        ([1, 1, 0], "bench", [0, 0, -51], [0, 0, 1]),
    ];
    assert_eq!(loose(&site), expected.map(|(at, name, offset, front)| (at, name.to_owned(), offset, front)));
}

#[test]
fn ends_corners_junctions_and_approaches_each_get_their_own() {
    let mut site = lane(
        "{ kinds = 'stone', at = 'end', replace = true, above = ['sand', 'dirt'] },
         { kinds = 'pier', at = 'approach', replace = true },
         { kinds = 'tree.oak', at = ['corner', 'junction'] }",
    );
    site.path("lane", "0,0 6,0 6,3").path("lane", "3,0 3,3");
    site.check_plan(1, [0, 0], "S─I┬I─┐ ...I..│ ...│..│ ...S..S");
    site.check_side(0, [0, 3], "# s S");
    assert_eq!(Vec::from_iter(site.all("tree").into_keys()), [[3, 1, 0], [6, 1, 0]]);
}

#[test]
fn a_mask_and_a_pin_take_one_house_and_leave_its_neighbours() {
    let mut site = site();
    let before = site.path("street", "-40,0 40,0").all("house");
    let doomed = *before.keys().find(|at| at[0] > 20).unwrap();
    let mut edit = site.brushes.edit(&mut site.ids).over(&site.base);
    edit.pin(doomed, Slot::Body, None).unwrap();
    let changes = edit.finish();
    site.apply(&changes);
    assert_eq!(
        Vec::from_iter(site.all("house").into_keys()),
        Vec::from_iter(before.into_keys().filter(|at| *at != doomed))
    );
    site.area("park", "", "rect -9,2 -1,9").edit(|edit| edit.set_mask("street", "park", false));
    assert!(houses(&site).iter().all(|(rect, _)| !rect.intersects(Rect::new([-9, 2], [-1, 9]))));
}

#[test]
fn a_row_of_prefabs_shows_their_brushes_and_follows_their_edits() {
    let mut site = site();
    site.path("estate", "0,0 5,0");
    assert!(site.faults()[0].contains("at 0,1,-1: the prefab `hut` cannot be placed: the world has none"));

    site.area("shed", "yard", "rect 30,30 32,31");
    let group = Group::in_area(&site.store.snapshot(), CellBox::new([30, 1, 30], [32, 2, 31]));
    let furnish = |site: &mut Site, kind: &str| {
        let tile = Content::Tile { kind: kind.into(), orientation: Orientation::IDENTITY, appearance: 0 };
        site.edit(|edit| edit.set_prefab("hut", &group, [("body", CellPos::new(30, 1, 31), tile)]))
    };
    furnish(&mut site, "rock.large");
    site.edit(|edit| edit.remove("shed"));
    site.check_plan(1, [0, -2], "...... R..R.. ────── ..R..R ......");
    assert_eq!((site.all("floor").len(), site.faults().len()), (24, 0));
    assert!(furnish(&mut site, "tree.oak").intersects(Rect::single(Column::new(5, 1))));
    assert_eq!(site.all("tree").len(), 4);
}

#[test]
fn a_mistake_in_a_rule_names_its_key_and_its_place_in_the_list() {
    let cases = [
        (
            "{ kinds = 'lamp' }, { kinds = 'lump' }",
            "`kinds` names the kind `lump`, which the tileset lacks (in `along` number 2)",
        ),
        ("{ every = 2 }", "needs `kinds`"),
        ("{ kinds = 'lamp', every = 0 }", "`every` is 0"),
        ("{ kinds = 'lamp', offset = nan }", "`offset`: NaN is not from -16 to 16"),
        ("{ kinds = 'lamp', offset = 0.5, replace = true }", "`replace`: a loose instance cannot have this"),
        ("{ kinds = 'lamp', side = 'left' }", "`side`: only a path has a left and a right"),
    ];
    for (along, expected) in cases {
        let style: Style = toml::from_str(&format!("type = 'fill'\nalong = [{along}]")).unwrap();
        let error = Rules::new(crate::site::kinds(), [("yard", &style)]).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn every_column_of_a_dressing_that_a_small_edit_changes_is_marked() {
    let (mut dressed, plain) = (styles(DRESSED), styles(""));
    dressed
        .retain(|name, _| !plain.contains_key(name) || ["road", "lake", "forest"].contains(&name.as_str()));
    seeds(24).for_each(|seed| check_small_edits(&dressed, seed));
}
