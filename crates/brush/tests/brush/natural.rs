//! Scatter that is loose, clumped or faded, and scatter indoors.

use crate::incremental::Random;
use crate::site::{Site, loose_of};
use std::collections::BTreeSet;
use tilecraft_brush::{Dice, Effect, Refusal};
use tilecraft_grid::{CellBox, Loose, Slot};

/// For the property tests.
pub(crate) const MANY: &str = "
    [styles.grove]
    type = 'detail'
    kinds = ['tree.oak', 'house']
    density = 0.3
    spacing = 2
    loose = { offset = 0.4, scale = [0.5, 2] }
    clumps = { size = 6, cover = 0.8 }
    fade = 4
    fade_near = { road = 3 }
    [styles.shrubs]
    type = 'detail'
    rank = 705
    kinds = 'rock.small'
    density = 0.6
    fade = 3
    avoid = { tree = 1 }
    [styles.clutter]
    type = 'detail'
    kinds = ['rock.large', 'house']
    density = 0.5
    on = ['floor']
    near = { building = 1 }
";

fn style(name: &str, keys: &str) -> String {
    format!("[styles.{name}]\ntype = 'detail'\n{keys}\n")
}

fn wood(keys: &str) -> Site {
    let mut site = Site::flat(&style("wood", &format!("kinds = 'tree.oak'\n{keys}")));
    site.area("wood", "wood", "rect -50,-50 50,50");
    site
}

pub(crate) fn instances(site: &Site) -> BTreeSet<([i32; 3], Loose)> {
    loose_of(&site.overlay()).collect()
}

fn refusal(site: &Site, cell: [i32; 3]) -> Option<Refusal> {
    let reasons = site.brushes.explain(cell.into(), &site.base).reasons;
    reasons.into_iter().find_map(|own| if let Effect::KeptOut(why) = own.effect { Some(why) } else { None })
}

#[test]
fn loose_instances_take_the_whole_of_their_ranges() {
    let site = wood("density = 0.5\nloose = { offset = 0.25, scale = [0.5, 1.5] }");
    let all = instances(&site);
    let values = |of: fn(Loose) -> i32| all.iter().map(|own| of(own.1)).collect::<BTreeSet<_>>();
    assert!(site.cells().is_empty() && (4800..5400).contains(&all.len()));
    assert_eq!(values(|loose| loose.offset()[2].into()), (-32..=32).collect());
    assert_eq!(values(|loose| loose.scale().into()), (32..=96).collect());
    assert_eq!(values(|loose| loose.turn().into()).len(), 256);
    assert!(instances(&wood("turn = false\nloose = {}")).iter().all(|own| own.1 == Loose::new(own.1.tile())));
}

#[test]
fn a_higher_density_only_adds_even_between_brushes() {
    for seed in 0..12 {
        let mut random = Random(Dice::new(seed, "density").roll(0, 0), 8);
        let extras = ["", "clumps = { size = 5 }", "fade = 5", "fade_near = { road = 6 }"];
        let keys = ["tree.oak", "rock.large"].map(|kind| {
            let (spacing, extra) = (1 + random.0.below(4), random.pick(&extras));
            format!("kinds = '{kind}'\nloose = {{ offset = 0.5 }}\nspacing = {spacing}\n{extra}")
        });
        let shapes = [(); 2].map(|()| random.shape().to_string());
        let painted = |tenths: [u32; 2]| {
            let styles = [0, 1].map(|i| {
                style(["a", "b"][i], &format!("{}\ndensity = {}", keys[i], f64::from(tenths[i]) / 10.0))
            });
            let mut site = Site::flat(&styles.concat());
            site.path("road", "-30,3 30,3").area("a", "a", "circle 0,0 20").area("b", "b", &shapes[0]);
            site.area("more", "a", &shapes[1]).edit(|edit| edit.set_seed("more", 3));
            instances(&site)
        };
        let (mut tenths, mut before) = ([0; 2], painted([0; 2]));
        assert!(before.is_empty());
        for step in 0..8 {
            let raised = &mut tenths[step % 2];
            *raised = (*raised + 1 + random.0.below(3)).min(10);
            let after = painted(tenths);
            assert!(before.is_subset(&after), "seed {seed}, {tenths:?}");
            before = after;
        }
        assert!(before.len() > 5, "seed {seed}");
    }
}

#[test]
fn spacing_holds_between_steady_brushes_and_leaves_a_plain_one_as_it_was() {
    let mut site = wood("density = 0.9\nspacing = 3\nloose = {}");
    site.area("more", "wood", "circle 0,0 20").edit(|edit| edit.set_seed("more", 9));
    site.area("old", "forest", "rect 30,30 50,50");
    let mut plain = Site::flat("");
    plain.area("old", "forest", "rect 30,30 50,50");
    assert_eq!(site.cells(), plain.cells());
    let all = instances(&site);
    let apart = |a: [i32; 3], b: [i32; 3]| (a[0] - b[0]).pow(2) + (a[2] - b[2]).pow(2);
    assert!(all.len() > 300 && all.iter().all(|a| all.iter().all(|b| a == b || apart(a.0, b.0) >= 9)));
    assert!(all.iter().all(|a| site.all("").keys().all(|b| apart(a.0, *b) >= 4)));
}

#[test]
fn clumps_cover_their_share_and_leave_clearings() {
    for (cover, expected) in [(0.0, 0..=0), (0.25, 18..=32), (0.5, 42..=58), (0.8, 72..=88), (1.0, 100..=100)]
    {
        let trees = wood(&format!("density = 1\nclumps = {{ size = 8, cover = {cover} }}")).all("tree");
        assert!(expected.contains(&(trees.len() * 100 / (101 * 101))), "{cover}: {}", trees.len());
        let with_neighbours = trees.keys().filter(|[x, y, z]| trees.contains_key(&[x + 1, *y, *z]));
        assert!(with_neighbours.count() * 10 >= trees.len() * 7, "{cover}");
    }
}

#[test]
fn density_fades_towards_the_border_and_a_tag_but_not_towards_a_like_area() {
    let mut site = wood("density = 1\nfade = 8\nfade_near = { road = 4 }");
    site.path("road", "0,-60 0,60").area("next", "wood", "rect 51,-50 60,50");
    let trees = site.all("tree");
    let share = |x: i32| (-40..40).filter(|z| trees.contains_key(&[x, 1, *z])).count() * 100 / 80;
    for (x, expected) in [
        (-50, 3..=25),
        (-47, 35..=65),
        (-43, 100..=100),
        (1, 12..=40),
        (-3, 60..=90),
        (4, 100..=100),
        (50, 100..=100),
    ] {
        assert!(expected.contains(&share(x)), "{x}: {}", share(x));
    }
    let why = |x| (-40..40).find_map(|z| refusal(&site, [x, 1, z]));
    assert_eq!((why(-50), why(1)), (Some(Refusal::Border), Some(Refusal::Fade { tag: "road".into() })));
}

#[test]
fn later_detail_sees_loose_instances() {
    for (rule, distances) in
        [("", 1..=i32::MAX), ("avoid = { tree = 2 }", 5..=i32::MAX), ("near = { tree = 1 }", 1..=1)]
    {
        let under = style("under", &format!("rank = 710\nkinds = 'flower.red'\ndensity = 1\n{rule}"));
        let mut site = wood(&format!("density = 0.03\nloose = {{}}\n{under}"));
        let trees = instances(&site);
        site.area("under", "under", "rect -15,-15 15,15");
        let nearest =
            |[x, _, z]: [i32; 3]| trees.iter().map(|(at, _)| (at[0] - x).pow(2) + (at[2] - z).pow(2)).min();
        let cells = CellBox::new([-15, 1, -15], [15, 1, 15]).iter().map(|cell| cell.to_array());
        let expected: BTreeSet<_> =
            cells.filter(|cell| distances.contains(&nearest(*cell).unwrap())).collect();
        assert_eq!(
            (site.all("flower").into_keys().collect::<BTreeSet<_>>(), instances(&site)),
            (expected, trees.clone())
        );
    }
}

/// Two floors of 7 by 3, built by hand, with no ground.
fn house(keys: &str) -> Site {
    let mut site = Site::empty(&style("clutter", &format!("on = ['floor']\n{keys}")));
    let floor = site.tile("floor");
    for y in [-20, -19] {
        site.base.fill(Slot::Floor, CellBox::new([-3, y, 0], [3, y, 2]), floor).unwrap();
    }
    site.area("clutter", "clutter", "rect -9,-9 9,9");
    site
}

#[test]
fn detail_stands_on_every_floor_and_keeps_doorways_and_stairs_clear() {
    let mut site = house("kinds = 'rock.small'\ndensity = 1");
    let [stairs, doorway, large] = ["stairs", "doorway", "house"].map(|kind| site.tile(kind));
    site.base.set(Slot::Body, [-2, -20, 1], stairs);
    site.base.set(Slot::WallZ, [0, -20, 3], doorway);
    site.base.set(Slot::Body, [2, -19, 0], large);
    site.check_plan(-20, [-3, 0], "R.RRRRR  .v.RRRR  R.R.RRR");
    site.check_plan(-19, [-3, 0], "R.RRRH.  ...RR..  R.RRR..");
    assert_eq!(refusal(&site, [0, -20, 2]), Some(Refusal::Passage));
    assert_eq!(refusal(&site, [3, -19, 2]), Some(Refusal::Taken));
}

#[test]
fn each_storey_has_its_own_furniture_which_never_stands_through_a_wall() {
    let rocks = house("kinds = 'rock.small'\ndensity = 0.5").all("rock");
    let on = |y| rocks.keys().filter(|cell| cell[1] == y).map(|cell| [cell[0], cell[2]]).collect::<Vec<_>>();
    assert!(!on(-20).is_empty() && !on(-19).is_empty() && on(-20) != on(-19));

    let mut site =
        Site::empty(&style("clutter", "on = ['floor']\nkinds = 'house'\ndensity = 1\nturn = false"));
    let (hall, [floor, wall]) =
        (CellBox::new([0, 0, 0], [30, 0, 30]), ["floor", "wall"].map(|kind| site.tile(kind)));
    site.base.fill(Slot::Floor, hall, floor).unwrap();
    assert!(site.area("clutter", "clutter", "rect 0,0 30,30").all("house").len() > 15);
    site.base.fill(Slot::WallX, hall, wall).unwrap();
    assert!(site.all("house").is_empty());
}

#[test]
fn indoors_avoid_sees_the_walls_on_every_side() {
    let mut site = house("kinds = 'rock.small'\ndensity = 1\navoid = { tree = 0 }");
    let marked = site.tile("tree.oak");
    site.base.set(Slot::WallX, [0, -20, 1], marked);
    site.check_plan(-20, [-3, 0], "RRRRRRR  RR..RRR  RRRRRRR");
    site.check_plan(-19, [-3, 1], "RRRRRRR");
}
