//! Brush types of the user's own.

use crate::site::{Site, kinds, points, styles};
use std::hash::{DefaultHasher, Hash, Hasher};
use tilecraft_brush::*;
use tilecraft_grid::{CellPos, Slot};

/// Draws a path's links with road pieces, and `verge` in the other columns that it is given.
#[derive(Debug)]
struct Trail {
    pieces: [Tiles; 3],
    verge: Tiles,
    margin: u32,
}

impl CustomBrush for Trail {
    fn rank(&self) -> i32 {
        650
    }

    fn reach(&self) -> u32 {
        0
    }

    fn margin(&self) -> u32 {
        self.margin
    }

    fn forms(&self) -> &[Form] {
        &[Form::Network, Form::Area]
    }

    fn paint(&self, spot: &mut Spot<'_, '_>) {
        let Some(y) = spot.height().or(spot.ground([0, 0]).map(|y| y + 1)) else {
            return spot.fail(0, "no ground to walk on");
        };
        let links = spot.links([0, 0]);
        let shapes = [[true, false, false, false], [true, false, true, false], [true, true, false, false]];
        let fits = |shape: &[bool; 4]| (0..4).find(|turn| (0..4).all(|i| links[(i + turn) % 4] == shape[i]));
        match shapes.iter().zip(&self.pieces).find_map(|(shape, tiles)| Some((tiles, fits(shape)?))) {
            Some((tiles, turn)) => spot.place(tiles, y, turn),
            None if spot.is_inside([0, 0]) => {}
            None => spot.place(&self.verge, y, 0),
        }
    }
}

/// Its tile depends on all that it can see, and it looks farther than it may.
#[derive(Debug)]
struct Nosy {
    tiles: Tiles,
    reach: u32,
    margin: u32,
}

impl CustomBrush for Nosy {
    fn rank(&self) -> i32 {
        400
    }

    fn reach(&self) -> u32 {
        self.reach
    }

    fn margin(&self) -> u32 {
        self.margin
    }

    fn forms(&self) -> &[Form] {
        &[Form::Network, Form::Area]
    }

    fn paint(&self, spot: &mut Spot<'_, '_>) {
        let (mut seen, far) = (DefaultHasher::new(), self.reach.max(self.margin) as i32);
        for at in [0, 1, -far, far, far + 1].into_iter().flat_map(|d| [[d, 0], [0, d], [d, -d]]) {
            (spot.is_inside(at), spot.links(at), spot.top(at), spot.ground(at)).hash(&mut seen);
        }
        let y = spot.height().or(spot.ground([0, 0])).unwrap_or(0);
        spot.place(&self.tiles, y + (seen.finish() % 3) as i32, (seen.finish() >> 8) as usize);
    }
}

pub(crate) fn types() -> [BrushType; 2] {
    let trail = |keys: &mut Keys<'_>| {
        Ok(Trail {
            pieces: [keys.optional_tiles("end")?, keys.tiles("straight")?, keys.optional_tiles("corner")?],
            verge: keys.optional_tiles("verge")?,
            margin: keys.number("margin", 0..=99)?.unwrap_or(0),
        })
    };
    let nosy = |keys: &mut Keys<'_>| {
        let [reach, margin] = keys.get("sight")?.unwrap_or_default();
        Ok(Nosy { tiles: keys.tiles("tiles")?, reach, margin })
    };
    [BrushType::new("trail", trail), BrushType::new("nosy", nosy)]
}

/// Enough custom styles for random edits to choose one about half of the time.
pub(crate) const MANY: &str = "
    [styles]
    a = { type = 'custom', brush = 'nosy', tiles = ['stone', 'rock.small'], sight = [3, 0] }
    b = { type = 'custom', brush = 'nosy', tiles = 'wall_z', sight = [0, 2], rank = 700, step = 1 }
    c = { type = 'custom', brush = 'nosy', tiles = 'house', sight = [9, 1], rank = 100, course = 'bend-z' }
    d = { type = 'custom', brush = 'nosy', tiles = 'grass', sight = [0, 0] }
    e = { type = 'custom', brush = 'trail', straight = 'road.straight', verge = 'sand', margin = 3 }
    f = { type = 'custom', brush = 'lacking' }";

const TRAIL: &str = "[styles.trail]\ntype = 'custom'\nbrush = 'trail'
    end = 'road.end'\nstraight = 'road.straight'\ncorner = 'road.corner'";

#[test]
fn a_custom_path_sees_its_links_and_joins_another_of_its_style() {
    let mut site = Site::flat(TRAIL);
    site.path("trail", "-2,0 1,0 1,1").path("trail", "-2,1 0,1");
    site.edit(|edit| edit.add_path("other", "trail", &points("1,1 1,2 3,2")));
    site.check_plan(1, [-2, 0], "╶──┐.. ╶─╴│.. ...└─╴");
    let reasons = site.brushes.explain(CellPos::new(1, 1, 2), &site.base).reasons;
    let [Reason { brush, edge: Some(_), effect: Effect::Wrote { rule, .. }, .. }] = &reasons[..] else {
        panic!("{reasons:?}")
    };
    assert_eq!((brush.as_deref(), *rule), (Some("other"), "corner"));
}

#[test]
fn a_margin_surrounds_a_path_and_an_area() {
    let mut site = Site::flat(&format!("{TRAIL}\nverge = 'sand'\nmargin = 1"));
    site.path("trail", "0,0 2,0").area("patch", "trail", "rect 6,0 7,0");
    site.check_plan(1, [-2, -2], "............ .sssss.ssss. .s╶─╴s.s..s. .sssss.ssss. ............");
    assert_eq!(site.brushes.rules().reach("trail"), Some(1));
}

#[test]
fn a_custom_path_keeps_fixed_heights_and_passes_over_another() {
    let mut site = Site::flat(TRAIL);
    site.path("trail", "0,1 2,1").path("trail", "1,5,0 1,5,2");
    site.check_plan(1, [0, 0], "... ╶─╴ ...");
    site.check_plan(5, [0, 0], ".╷. .│. .╵.");
    let route = site.brushes.route("trail", [0, 1], [2, 1]).unwrap();
    assert_eq!(site.brushes.route_cells(&route, &site.base), [0, 1, 2].map(|x| CellPos::new(x, 1, 1)));
}

#[test]
fn a_wall_takes_the_slot_that_its_turn_asks_for() {
    let mut site = Site::flat("[styles.screen]\ntype = 'custom'\nbrush = 'trail'\nstraight = 'wall_z'");
    site.path("screen", "0,0 2,0 2,2");
    assert_eq!(
        Vec::from_iter(site.cells().into_keys()),
        [([1, 1, 0], Slot::WallX), ([2, 1, 1], Slot::WallZ)]
    );
}

#[test]
fn what_a_custom_brush_cannot_build_is_a_diagnostic() {
    let mut site = Site::flat(TRAIL);
    site.path("trail", "59,0 61,0");
    assert_eq!(site.faults(), ["brush `trail` at 61,0,0: no ground to walk on"]);
}

#[test]
fn without_its_type_a_brush_paints_nothing_says_so_and_keeps_its_course() {
    let mut site = Site::flat("[styles.hedge]\ntype = 'custom'\nbrush = 'topiary'\ncourse = 'bend-z'\nx = 1");
    site.path("hedge", "0,0 5,5");
    assert!(site.cells().is_empty());
    let needs = "the style `hedge` needs the brush type `topiary`, which this program lacks";
    assert_eq!(site.faults(), [format!("brush `hedge`: {needs}")]);
    assert!(site.brushes.edge_near([0, 5], 0).is_some());
}

#[test]
fn a_mistake_in_a_custom_style_is_named() {
    for (keys, expected) in [
        ("", "style `x` needs `straight`"),
        ("straight = 'raod'", "`straight` names the kind `raod`"),
        ("straight = 4", "`straight`: invalid type: integer `4`"),
        ("straight = 'pier'\nvreg = 'sand'", "there is no key `vreg`"),
        ("straight = 'pier'\nmargin = 100", "`margin` is 100, but must be from 0 to 99"),
        ("straight = 'pier'\nmargin = 17", "`margin` is 17, but must be from 0 to 16"),
        ("straight = 'pier'\nstep = 0", "`step` is 0"),
    ] {
        let styles = styles(&format!("[styles.x]\ntype = 'custom'\nbrush = 'trail'\n{keys}"));
        let message = Rules::with_brush_types(kinds(), &styles, &types()).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
