//! Buildings: storeys, doors, stairs and foundations.

use crate::site::{Site, styles};
use std::collections::{BTreeMap, BTreeSet};
use tilecraft_brush::*;
use tilecraft_grid::{CellPos, Face, Loose, Orientation, Slot, Tile};

/// Styles that use every key between them.
pub(crate) const BUILT: &str = r#"
[styles.cottage]
type = "room"
floor = "floor"
wall = "panel"
doorway = "doorway"
door = "door"
stairs = "stairs"
[styles.cottage.roof]
levels = 3
slope = "roof.slope"
hip = "roof.hip"
valley = "roof.valley"
ridge = "roof.ridge"
ridge_end = "roof.end"
peak = "roof.peak"
flat = "roof.flat"

[styles.manor]
type = "room"
storeys = 3
floor = "floor"
ceiling = "ceiling"
wall = ["panel", "panel.cracked"]
outside = "facade"
post = "post"
inner_post = "post.inner"
ground = { wall = "panel.ground" }
doorway = "doorway"
door = "door"
door_reach = 7
stairs = "stairs.long"
steps = "stairs"
railing = "railing"
foundation = "foundation"
along = [
    { kinds = "window", at = "outside", every = 3, replace = true },
    { kinds = "bench", at = "floor", every = 2 },
    { kinds = "lamp", at = "roof", every = 3, loose = true },
]
[styles.manor.roof]
form = "gabled"
levels = 3
rise = 0.5
slope = "roof.slope"
hip = "roof.hip"
ridge = "roof.ridge"
ridge_end = "roof.end"
peak = "roof.peak"
flat = "roof.flat"
gable = "gable"
gable_slope = "gable.slope"
gable_peak = "gable.peak"

[styles.tower]
type = "room"
height = 2
floor = "floor"
wall = "panel"
post = "post"
doorway = "doorway"
stairs = "stairs"
railing = "railing"
roof = { form = "flat", flat = "floor", parapet = "parapet", post = "post", access = true }
along = [{ kinds = "lamp", every = 3 }, { kinds = "bench", at = "corner" }]
"#;

fn storeys(site: &mut Site, name: &str, count: u32) {
    site.edit(|edit| edit.set_storeys(name, Some(count)));
}

fn front(tile: Tile) -> Face {
    tile.orientation().apply_face(Face::PosZ)
}

fn step([x, y, z]: [i32; 3], face: Face, cells: i32) -> [i32; 3] {
    let [dx, dy, dz] = face.normal();
    [x + dx * cells, y + dy * cells, z + dz * cells]
}

/// For each door, the cell inside it and the way out.
fn doors(site: &Site) -> Vec<([i32; 3], Face)> {
    let doors = site.all("door").into_iter().filter(|(_, tile)| site.name(Some(*tile)) == "door");
    let inside =
        |(cell, tile)| (step(cell, front(tile), (!front(tile).is_positive()).into()), front(tile).opposite());
    doors.map(inside).collect()
}

pub(crate) fn loose(site: &Site, prefix: &str) -> Vec<(CellPos, Loose)> {
    let overlay = site.overlay();
    let all = overlay.chunks().flat_map(|key| overlay.loose(key).iter().copied());
    all.filter(|(_, loose)| site.name(Some(loose.tile())).starts_with(prefix)).collect()
}

/// The floors that can be reached from `start` on foot, by stairs of this length.
fn walk(site: &Site, start: [i32; 3], length: i32) -> BTreeSet<[i32; 3]> {
    let (cells, floors, stairs) = (site.cells(), site.all("floor"), site.all("stairs"));
    let run =
        |(cell, tile): (&[i32; 3], &Tile)| Vec::from_iter((0..length).map(|i| step(*cell, front(*tile), i)));
    let treads: BTreeSet<_> = stairs.iter().flat_map(run).collect();
    let is_open = |cell: [i32; 3], face: Face| {
        let (owner, slot) = Slot::on_face(cell.into(), face).unwrap();
        cells.get(&(owner.to_array(), slot)).is_none_or(|tile| site.name(*tile).starts_with("door"))
    };
    let (mut reached, mut waiting) = (BTreeSet::new(), vec![start]);
    while let Some(cell) = waiting.pop() {
        if !floors.contains_key(&cell) || treads.contains(&cell) || !reached.insert(cell) {
            continue;
        }
        for face in
            [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ].into_iter().filter(|own| is_open(cell, *own))
        {
            let mut next = step(cell, face, 1);
            while stairs.get(&next).is_some_and(|tile| front(*tile) == face) {
                let above = step(step(next, face, length - 1), Face::PosY, 1);
                assert!(!floors.contains_key(&above) && !treads.contains(&above), "{above:?} is closed");
                next = step(above, face, 1);
            }
            waiting.push(next);
        }
    }
    reached
}

/// Checks that every floor that has no stairs on it can be reached from the only door.
#[track_caller]
fn check_walkable(site: &Site, length: i32) {
    assert_eq!(site.faults(), [""; 0]);
    let [(inside, _)] = doors(site)[..] else { panic!("doors: {:?}", doors(site)) };
    let (floors, stairs) = (site.all("floor").len(), site.all("stairs").len());
    assert_eq!(walk(site, inside, length).len(), floors - stairs * length as usize);
}

#[test]
fn walls_face_into_their_room_unless_their_kind_is_not_a_wall() {
    let mut site = Site::flat(BUILT);
    site.area("new", "tower", "rect -3,-3 -1,-1").area("old", "room", "rect 4,4 6,6");
    let facing = |slot, cell| front(site.get(slot, cell).unwrap());
    assert_eq!([facing(Slot::WallZ, [-2, 1, -3]), facing(Slot::WallZ, [-2, 1, 0])], [Face::PosZ, Face::NegZ]);
    assert_eq!([facing(Slot::WallX, [-3, 1, -2]), facing(Slot::WallX, [0, 1, -2])], [Face::PosX, Face::NegX]);
    // A half turn would carry a kind with another slot across its cell.
    assert_eq!([facing(Slot::WallZ, [5, 1, 4]), facing(Slot::WallZ, [5, 1, 7])], [Face::PosZ; 2]);
}

#[test]
fn every_floor_is_reached_from_the_door() {
    let shapes = ["rect 0,0 2,2", "rect -9,-3 -2,0", "circle -3,2 4", "polygon 0,0 8,0 8,2 2,2 2,8 0,8"];
    for (shape, count, seed) in shapes.into_iter().flat_map(|own| (1..=5).map(move |n| (own, n, n * 7))) {
        let mut site = Site::flat(BUILT);
        site.area("a", "cottage", shape).edit(|edit| edit.set_seed("a", seed.into()));
        storeys(&mut site, "a", count);
        assert_eq!(site.all("stairs").len() as u32, count - 1);
        check_walkable(&site, 1);
    }
    let mut site = Site::flat(BUILT);
    check_walkable(site.area("a", "manor", "rect -2,-2 2,2"), 2);
    assert_eq!(site.all("railing").len(), 2 * 3);
}

#[test]
fn tall_storeys_have_long_flights_that_go_on_to_a_flat_roof() {
    let mut site = Site::flat(BUILT);
    site.area("a", "tower", "rect 0,0 5,3");
    storeys(&mut site, "a", 2);
    assert_eq!(site.all("stairs").keys().map(|cell| cell[1]).collect::<BTreeSet<_>>(), [1, 2, 3, 4].into());
    let on_the_roof = walk(&site, [2, 1, 1], 1).into_iter().filter(|cell| cell[1] == 5);
    assert_eq!(on_the_roof.count(), 6 * 4 - 2);
    assert_eq!(site.all("parapet").keys().map(|cell| cell[1]).collect::<BTreeSet<_>>(), [5].into());
}

#[test]
fn a_building_with_no_room_for_stairs_says_where() {
    let mut site = Site::flat(BUILT);
    site.area("hut", "cottage", "rect 3,4 4,5").area("hall", "room", "rect 10,0 15,5");
    storeys(&mut site, "hut", 2);
    storeys(&mut site, "hall", 2);
    assert_eq!(
        site.faults(),
        [
            "brush `hall` at 10,1,0: the style has no `stairs` piece",
            "brush `hut` at 3,1,4: no room for stairs between the storeys",
        ]
    );
    for count in [0, 65] {
        let refusal = site.try_edit(|edit| edit.set_storeys("hut", Some(count))).unwrap_err();
        assert_eq!(refusal.to_string(), format!("a building has from 1 to 64 storeys, not {count}"));
    }
}

#[test]
fn the_door_follows_the_road_and_the_stairs_stay() {
    let mut site = Site::flat(BUILT);
    site.area("a", "cottage", "rect -3,-2 3,2");
    storeys(&mut site, "a", 2);
    let stairs = site.all("stairs");
    assert_eq!(doors(&site), [([0, 1, 2], Face::PosZ)]);
    site.path("road", "-20,-9 20,-9");
    assert_eq!(doors(&site), [([0, 1, -2], Face::NegZ)]);
    site.edit(|edit| edit.offset("road", [0, 0, 26]));
    assert_eq!(doors(&site), [([0, 1, 2], Face::PosZ)]);
    site.path("road", "-20,17 -20,1 -6,1");
    assert_eq!(doors(&site), [([-3, 1, 1], Face::NegX)]);
    assert_eq!(site.all("stairs"), stairs);
    check_walkable(&site, 1);
}

#[test]
fn steps_lead_from_the_door_to_the_ground() {
    let mut site = Site::flat(BUILT);
    site.area("a", "cottage", "rect 0,0 2,2").path("road", "9,-9 9,9");
    site.edit(|edit| edit.set_height("a", Some(3)));
    site.check_side(1, [3, 2], r"\... g\.. #ggg");
    site.edit(|edit| edit.set_height("a", Some(-1)));
    site.check_side(1, [3, 0], r"./g /## ###");
    assert_eq!(site.faults(), [""; 0]);
    site.edit(|edit| edit.set_height("a", Some(9)));
    assert_eq!(site.faults(), ["brush `a` at 3,9,1: no way leads from the door to the ground"]);
}

#[test]
fn the_door_does_not_open_onto_a_cliff_or_water() {
    for kind in ["empty", "water"] {
        let mut site = Site::flat(BUILT);
        site.fill([-9, -7, 3], [9, 0, 7], kind);
        site.area("a", "cottage", "rect 0,0 2,2").path("road", "-9,9 5,9");
        assert!(matches!(doors(&site)[..], [([_, 1, 2], Face::NegX | Face::PosX)]), "{:?}", doors(&site));
    }
    assert_eq!(doors(Site::empty(BUILT).area("a", "cottage", "rect 0,0 2,2")).len(), 1);
}

#[test]
fn a_foundation_takes_the_place_of_the_embankment() {
    let mut site = Site::flat(BUILT);
    site.fill([-9, 1, -9], [3, 1, 9], "grass");
    site.fill([-9, 2, -9], [2, 2, 9], "grass");
    site.area("a", "manor", "rect 0,0 4,4").edit(|edit| edit.set_height("a", Some(3)));
    site.check_side(4, [1, 2], "ggFF. gggF. ggggg");
}

#[test]
fn walls_have_two_faces_posts_and_variants_of_their_own() {
    let mut site = Site::flat(BUILT);
    site.area("a", "manor", "polygon 0,0 9,0 9,4 4,4 4,9 0,9");
    let at = |y: i32| {
        let walls = site.all("panel").into_iter().filter(|(cell, _)| cell[1] == y);
        walls.map(|([x, _, z], tile)| ([x, z], site.name(Some(tile)))).collect::<BTreeMap<_, _>>()
    };
    assert!(at(1).values().all(|name| *name == "panel.ground"));
    assert_eq!(at(2).into_values().collect::<BTreeSet<_>>(), ["panel", "panel.cracked"].into());
    assert_ne!(at(2), at(3));
    // A window or a door takes the place of both faces.
    let panels = site.cells().into_values().filter(|tile| site.name(*tile).starts_with("panel")).count();
    assert!(!site.all("window").is_empty() && loose(&site, "facade").len() == panels);
    let inner = loose(&site, "post.inner");
    assert_eq!((loose(&site, "post").len() - inner.len(), inner.len()), (5 * 3, 3));
    assert!(
        inner
            .iter()
            .all(|(cell, own)| (cell.x, cell.z, own.tile().orientation()) == (4, 4, Orientation::turn_y(2)))
    );
}

#[test]
fn a_corridor_climbs_to_the_room_above_whatever_their_names() {
    for (name, style, top) in [("a", "yard", 2), ("z", "yard", 2), ("a", "room", 3)] {
        let mut site = Site::flat("");
        site.area("lower", style, "rect 0,0 8,4").area("upper", style, "rect 0,0 8,4");
        site.edit(|edit| edit.set_height("upper", Some(top)));
        site.edit(|edit| edit.add_path(name, "corridor", &[[1, 1, 2], [7, top, 2]]));
        assert_eq!(site.faults(), [""; 0]);
        assert_eq!(walk(&site, [0, 1, 0], 1).into_iter().filter(|cell| cell[1] == top).count(), 9 * 5 - 1);
        assert!(site.all("wall").keys().all(|[x, _, z]| x % 9 == 0 || z % 5 == 0));
    }
}

#[test]
fn stairs_keep_out_of_doorways() {
    for seed in 0..12 {
        let mut site = Site::flat(BUILT);
        site.area("a", "cottage", "rect 0,0 2,2").area("b", "yard", "rect 3,0 5,2");
        site.path("corridor", "1,-4 1,0").path("corridor", "-4,1 -1,1").edit(|edit| edit.set_seed("a", seed));
        storeys(&mut site, "a", 2);
        assert_eq!(site.all("stairs").into_keys().collect::<Vec<_>>(), [[1, 1, 2]]);
    }
}

#[test]
fn a_huge_building_has_doors_and_stairs_all_along_and_a_road_changes_only_those_near_it() {
    let mut site = Site::flat(BUILT);
    site.area("a", "cottage", "rect -999999999,0 999999999,5");
    storeys(&mut site, "a", 2);
    assert!(doors(&site).len() >= 3 && site.all("stairs").len() >= 3);
    let dirty = site.edit(|edit| edit.add_path("r", "road", &[[0, -4], [5, -4]]));
    assert!(dirty.bounds_in(Rect::new([-999, -999], [999, 999])).size()[0] < 120, "{dirty:?}");
}

#[test]
fn a_mistake_names_its_key() {
    for (keys, problem) in [
        ("storeys = 0", "`storeys`"),
        ("ground = { wall = 'nil' }", "(in `ground`)"),
        ("roof = {}", "`slope`"),
        ("roof = { slope = 'floor', rise = nan }", "`rise`"),
        ("roof = { slope = 'floor', levels = 17 }", "`levels`"),
        ("roof = { slope = 'floor', access = true }", "`access`"),
        ("steps = 'stairs.long'", "`steps`"),
    ] {
        let styles = styles(&format!("[styles.bad]\ntype = 'room'\nfloor = 'floor'\n{keys}"));
        let error = Rules::new(crate::site::kinds(), styles.get_key_value("bad")).unwrap_err().to_string();
        assert!(error.contains(problem), "{error}");
    }
}

#[test]
fn every_column_that_an_edit_changes_among_buildings_is_marked() {
    let mut styles = styles(BUILT);
    styles.retain(|name, _| ["cottage", "manor", "tower", "yard", "road"].contains(&name.as_str()));
    crate::marks::seeds(12).for_each(|seed| crate::marks::check_small_edits(&styles, seed));
}
