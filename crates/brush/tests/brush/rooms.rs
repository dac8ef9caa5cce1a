//! Rooms and corridors.

use crate::site::Site;
use tilecraft_grid::Slot;

/// Draws each cell as its floor, with the walls on its -X and -Z sides to its left and above it.
#[track_caller]
fn check(site: &Site, y: i32, [x, z]: [i32; 2], expected: &str) {
    let expected: Vec<_> = expected.split_whitespace().collect();
    let glyph = |across: i32, down: i32| {
        let slot = match (across % 2, down % 2) {
            (0, 0) => return '.',
            (0, _) => Slot::WallX,
            (_, 0) => Slot::WallZ,
            _ => Slot::Floor,
        };
        match site.name(site.get(slot, [x + across / 2, y, z + down / 2])) {
            "wall" if slot == Slot::WallX => '|',
            "wall" => '-',
            "doorway" => 'D',
            "floor" => 'o',
            _ => '.',
        }
    };
    let row = |down| (0..expected[0].len() as i32).map(|across| glyph(across, down)).collect::<String>();
    let drawn: Vec<_> = (0..expected.len() as i32).map(row).collect();
    assert!(drawn == expected, "expected\n{}\nbut found\n{}", expected.join("\n"), drawn.join("\n"));
}

#[test]
fn a_corridor_opens_doorways_and_they_follow_a_room_that_moves() {
    let mut site = Site::flat("");
    site.area("west", "room", "rect -3,-1 -2,0")
        .area("east", "room", "rect 2,0 3,1")
        .path("corridor", "-2,0 2,0");
    check(
        &site,
        1,
        [-3, -1],
        "
        .-.-...........
        |o.o|..........
        .....-.-.-.-.-.
        |o.oDo.o.oDo.o|
        .-.-.-.-.-.....
        ..........|o.o|
        ...........-.-.",
    );
    site.edit(|edit| edit.offset("east", [-1, 0, -1]));
    check(
        &site,
        1,
        [-3, -1],
        "
        .-.-.....-.-.
        |o.o|...|o.o|
        .....-.-.....
        |o.oDo.oDo.o|
        .-.-.-.-.-.-.",
    );
    check(&site, 2, [-3, 0], ".... |...");
    let ceilings = site.all("ceiling");
    assert_eq!((ceilings.len(), ceilings.keys().filter(|cell| cell[1] == 2).count()), (10, 8));
}

#[test]
fn rooms_that_touch_share_a_doorway_and_rooms_that_overlap_are_one() {
    let mut site = Site::flat("");
    site.area("a", "room", "rect -2,-1 -1,1").area("b", "room", "rect 0,-1 1,1").area(
        "c",
        "room",
        "rect 1,1 2,1",
    );
    check(
        &site,
        1,
        [-2, -1],
        "
        .-.-.-.-...
        |o.o|o.o|..
        ...........
        |o.oDo.o|..
        .........-.
        |o.o|o.o.o|
        .-.-.-.-.-.",
    );
}

#[test]
fn a_corridor_that_ends_at_a_wall_enters_and_one_that_runs_along_it_does_not() {
    let mut site = Site::flat("");
    site.area("a", "room", "rect 0,0 1,0").path("corridor", "-2,0 -1,0").path("corridor", "0,1 1,1");
    check(
        &site,
        1,
        [-2, 0],
        "
        .-.-.-.-.
        |o.oDo.o|
        .-.-.-.-.
        ....|o.o|
        .....-.-.",
    );
}

#[test]
fn a_corridor_takes_stairs_down_to_a_cellar() {
    let mut site = Site::flat("");
    site.area("cellar", "room", "rect 2,-1 4,1")
        .path("corridor", "-6,0 3,0")
        .edit(|edit| edit.set_height("cellar", Some(-1)));
    site.check_side(
        0,
        [-2, 1],
        r"
        ........
        gg\....g
        ###\...#",
    );
    assert_eq!(site.name(site.get(Slot::WallX, [2, 0, 0])), "wall");
    assert_eq!(site.name(site.get(Slot::WallX, [2, -1, 0])), "doorway");
    assert_eq!(site.faults(), [""; 0]);
}

#[test]
fn no_tree_grows_in_a_room() {
    let mut site = Site::flat("");
    site.area("wood", "forest", "rect -20,-20 20,20").area("hall", "room", "rect -9,-9 9,9");
    assert!(site.all("tree").keys().all(|cell| cell[0].abs().max(cell[2].abs()) > 9));
}
