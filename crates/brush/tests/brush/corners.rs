//! Land that is tiled by its corners.

use crate::natural::instances;
use crate::site::Site;
use tilecraft_brush::Shape;
use tilecraft_grid::Slot;

/// The slopes have their land where the pieces of a plateau do. They are for the property tests too.
pub(crate) const MANY: &str = "
    [styles.bluff]
    type = 'corners'
    top = { full = 'grass', edge = 'slope', outer = 'slope.outer', inner = 'slope.inner' }
    below = { full = 'stone', edge = 'rock.large' }
    [styles.mesa]
    type = 'corners'
    storeys = 3
    inset = 2
    top = { full = 'grass', edge = 'slope', outer = 'slope.outer', inner = 'slope.inner' }
    below = { full = 'stone' }
    [styles.isle]
    type = 'corners'
    storeys = 2
    floats = true
    top = { full = 'sand', edge = 'slope', outer = 'slope.outer', inner = 'slope.inner', diagonal = 'pier' }
";

fn raise(site: &mut Site, name: &str, style: &str, shape: &str, storeys: u32) {
    site.area(name, style, shape).edit(|edit| edit.set_storeys(name, Some(storeys)));
}

#[test]
fn an_area_is_whole_cells_with_the_pieces_around_it_and_areas_merge() {
    let mut site = Site::flat(MANY);
    site.area("a", "bluff", "rect -2,-2 1,-1").area("b", "bluff", "rect -2,0 -1,1");
    site.check_plan(
        1,
        [-3, -3],
        "◢vvvv◣
         /gggg\\
         /gggg\\
         /gg◸^◤
         /gg\\..
         ◥^^◤..",
    );
}

#[test]
fn every_set_of_corners_gets_the_piece_whose_land_is_there() {
    let corners = [[1, 1], [1, -1], [-1, -1], [-1, 1]];
    for land in 1..15 {
        let wanted: Vec<_> = (0..4).filter(|bit| land >> bit & 1 == 1).map(|bit| corners[bit]).collect();
        let shape = Shape::Cells(wanted.iter().map(|&column| column.into()).collect());
        let mut site = Site::flat(MANY);
        site.edit(|edit| edit.set_area("a", "bluff", &shape));
        let loose = instances(&site).into_iter().map(|own| own.1.tile());
        let mut found = Vec::new();
        for tile in site.get(Slot::Body, [0, 1, 0]).into_iter().chain(loose) {
            let own: &[usize] = match site.name(Some(tile)) {
                "slope" => &[0, 3],
                "slope.outer" => &[0],
                _ => &[0, 1, 3],
            };
            found.extend(
                own.iter()
                    .map(|i| tile.orientation().apply([corners[*i][0], 0, corners[*i][1]]))
                    .map(|[x, _, z]| [x, z]),
            );
        }
        found.sort_by_key(|own| corners.iter().position(|corner| corner == own));
        assert_eq!(found, wanted);
    }
}

#[test]
fn levels_stack_and_reach_down_to_uneven_ground() {
    let mut site = Site::flat(MANY);
    raise(&mut site, "a", "bluff", "rect 0,-9 6,9", 2);
    raise(&mut site, "b", "bluff", "rect 3,-5 4,5", 4);
    site.fill([-2, -1, -1], [1, 0, 1], "empty");
    site.fill([6, 1, 0], [8, 3, 0], "sand");
    site.edit(|edit| ["a", "b"].into_iter().try_for_each(|name| edit.set_height(name, Some(1))));
    site.check_side(
        0,
        [-2, 4],
        "..../gg\\...
         ....RSSRsss
         ./gggSSgsss
         .RSSSSSSsss
         .RSSggggggg
         .RSS#######",
    );
}

#[test]
fn an_inset_makes_terraces_of_the_whole_landform() {
    let mut site = Site::flat(MANY);
    site.area("a", "mesa", "rect 0,-9 4,9").area("b", "mesa", "rect 5,-9 9,9");
    site.check_side(
        0,
        [-1, 3],
        "..../gg\\....
         ../ggSSgg\\..
         /ggSSSSSSgg\\",
    );
}

#[test]
fn land_may_float_and_a_shore_keeps_its_water() {
    let mut site = Site::flat(MANY);
    site.area("a", "isle", "rect 0,0 1,0").edit(|edit| edit.set_height("a", Some(3)));
    site.check_side(0, [-1, 4], "/ss\\  /ss\\  ....  ....  gggg");

    let mut site = Site::flat(MANY);
    site.fill([-9, 1, -9], [9, 2, 9], "water");
    site.area("a", "bluff", "rect 0,0 1,0").check_side(0, [-2, 3], "./gg\\.  ~~SS~~  ~~SS~~");
    assert_eq!(instances(&site).len(), 2 * 10);
}

#[test]
fn roads_rooms_and_forests_stand_on_top_and_follow_it_up() {
    let mut site = Site::flat(MANY);
    site.area("a", "bluff", "rect -20,-20 20,20").path("road", "-10,0 10,0");
    site.area("wood", "forest", "rect -20,-20 20,-5").area("hall", "room", "rect 2,5 8,9");
    for storeys in [1, 5] {
        site.edit(|edit| edit.set_storeys("a", Some(storeys)));
        for prefix in ["road", "tree", "floor"] {
            let cells = site.all(prefix);
            assert!(cells.len() > 20 && cells.keys().all(|cell| cell[1] == storeys as i32 + 1), "{prefix}");
        }
    }
    site.edit(|edit| edit.reshape("a", &Shape::rect([-20, -20], [2, 20])));
    assert!(site.all("floor").keys().all(|cell| cell[1] == 1));
    assert_eq!(site.faults(), [""; 0]);
}
