//! Pattern rules.

use crate::incremental::Random;
use crate::natural::instances;
use crate::site::Site;
use std::collections::BTreeSet;
use tilecraft_brush::Dice;
use tilecraft_grid::{CellBox, Face, Orientation, Slot};

/// For the property tests.
pub(crate) const MANY: &str = "
    [styles.moss]
    type = 'patterns'
    key = { g = 'ground', b = 'building road', d = '!water' }
    rules = [
        { layers = ['? g ?', 'd . g', '? ? .'], turns = true, put = 'slope', chance = 0.8 },
        { layers = ['??? b.? ???'], turns = true, mirrors = true, put = 'wall_z', chance = 0.3, go_on = true },
        { layers = ['?', 'g', '.'], chance = 0.05, erase = true, offset = [2, 0, 1], turns = true },
        { layers = ['g', '.', '?'], chance = 0.1, put = 'flower.red', loose = { offset = 0.3 } },
    ]
";

fn with_rules(rules: &str) -> Site {
    let key = "{ g = 'ground', S = 'stone', n = 'ground !stone', f = 'floor', H = 'house' }";
    let mut site = Site::flat(&format!("[styles.own]\ntype = 'patterns'\nkey = {key}\nrules = [{rules}]"));
    site.area("own", "own", "rect -12,-12 12,12");
    site
}

#[test]
fn patterns_match_in_caves_and_under_overhangs_and_the_first_wins() {
    let mut site = with_rules(
        "{ layers = ['?', '.', 'S'], put = 'tree.oak' },
         { layers = ['?', '.', 'n'], put = 'flower.red' },
         { layers = ['? . g'], turns = true, put = 'slope' }",
    );
    site.fill([-2, -4, -9], [2, -3, 9], "empty");
    site.fill([0, -2, -9], [0, -2, 9], "stone");
    site.fill([2, 1, -9], [2, 3, 9], "stone");
    site.fill([1, 3, -9], [1, 3, 9], "stone");
    site.check_side(
        0,
        [-3, 3],
        ".../SS\\
         ....TS\\
         ..../S\\
         ggggggg
         #######
         ###S###
         #FFTFF#
         #\\.../#
         #######",
    );
}

#[test]
fn a_rule_may_erase_go_on_write_at_an_offset_or_only_keep_others_out() {
    let mut site = with_rules(
        "{ layers = ['SSS'] },
         { layers = ['S'], put = 'sand', offset = [0, 2, 0], go_on = true },
         { layers = ['S'], put = 'water', offset = [0, 2, 0], go_on = true },
         { layers = ['S'], erase = true },
         { layers = ['S'], put = 'water' }",
    );
    site.fill([0, 1, 0], [2, 1, 0], "stone");
    site.check_side(0, [0, 3], "s.s  ...  .S.");
}

#[test]
fn the_tile_turns_and_mirrors_with_the_pattern_and_a_wall_takes_its_side() {
    let mut site =
        with_rules("{ layers = ['??? ?.? ?SS'], turns = true, mirrors = true, put = 'rock.small' }");
    site.fill([0, 1, 0], [1, 1, 0], "stone");
    let rocks = site.all("rock");
    assert_eq!(rocks.len(), 4);
    for (cell, tile) in rocks {
        let at = |offset| std::array::from_fn(|i| cell[i] + tile.orientation().apply::<i32>(offset)[i]);
        assert_eq!(
            [[0, 0, 1], [1, 0, 1]].map(|offset| site.get(Slot::Body, at(offset))),
            [site.tile("stone"); 2]
        );
    }

    let mut site = with_rules("{ layers = ['. S n'], turns = true, put = 'wall_z' }");
    site.fill([0, 1, 0], [2, 1, 0], "stone");
    site.fill([1, 1, 0], [1, 1, 0], "sand");
    let facing = |x| site.get(Slot::WallX, [x, 1, 0]).map(|tile| tile.orientation().apply_face(Face::PosZ));
    assert_eq!([0, 1, 2, 3].map(facing), [Some(Face::PosX), None, None, Some(Face::NegX)]);
}

#[test]
fn patterns_see_floors_footprints_and_what_lower_ranks_made() {
    let mut site = with_rules(
        "{ layers = ['f'], put = 'pier' }, { layers = ['H', '.', '?'], put = 'sand', loose = {} }",
    );
    let [floor, house] = ["floor", "house"].map(|kind| site.tile(kind));
    site.base.set(Slot::Floor, [3, 500, 3], floor);
    site.base.set(Slot::Body, [12, 1, 11], house);
    site.area("hall", "yard", "rect -5,-5 -4,-5");
    assert_eq!(Vec::from_iter(site.all("pier").into_keys()), [[-5, 1, -5], [-4, 1, -5], [3, 500, 3]]);
    assert_eq!(Vec::from_iter(instances(&site).into_iter().map(|own| own.0)), [[12, 2, 11], [12, 2, 12]]);
}

#[test]
fn chance_takes_its_share_at_each_height_apart() {
    let site = with_rules("{ layers = ['n'], chance = 0.25, put = 'stone' }");
    let stones = site.all("stone");
    assert!((1300..1520).contains(&stones.len()), "{}", stones.len());
    let stacked = stones.keys().filter(|[x, y, z]| stones.contains_key(&[*x, y + 1, *z])).count();
    assert!((230..400).contains(&stacked), "{stacked}");
}

#[test]
fn random_patterns_match_where_a_look_at_every_cell_says() {
    let (cells, mut total) = (CellBox::new([-5, -6, -5], [5, 12, 5]), 0);
    for seed in 0..20 {
        let mut random = Random(Dice::new(seed, "patterns").roll(0, 0), 0);
        let mut letters =
            [(); 27].map(|()| if random.0.below(7) == 0 { random.pick(&['S', 'n', '.', '*']) } else { '?' });
        letters[random.0.below(27) as usize] = 'S';
        let layer = |layer: &[char]| Vec::from_iter(layer.chunks(3).map(String::from_iter)).join(" ");
        let layers = Vec::from_iter(letters.chunks(9).map(layer));
        let mut site =
            with_rules(&format!("{{ layers = {layers:?}, turns = true, put = 'pier', loose = {{}} }}"));
        for cell in cells.iter() {
            let tile = site.tile(random.pick(&["stone", "stone", "sand", "empty"]));
            site.base.set(Slot::Body, cell, tile);
        }
        let fits = |cell: tilecraft_grid::CellPos, turn| {
            (0..).zip(letters).all(|(i, letter)| {
                let offset = Orientation::turn_y(turn).apply([i % 3 - 1, i / 9 - 1, i / 3 % 3 - 1]);
                let name = site.name(site.base.map(Slot::Body).get(cell.offset(offset).unwrap()).copied());
                match letter {
                    'S' => name == "stone",
                    'n' => name != "stone" && name != "empty",
                    '.' => name == "empty",
                    '*' => name != "empty",
                    _ => true,
                }
            })
        };
        let matching = cells.grown([1; 3]).iter().filter(|cell| (0..4).any(|turn| fits(*cell, turn)));
        let expected: BTreeSet<_> = matching.map(|cell| cell.to_array()).collect();
        assert_eq!(
            BTreeSet::from_iter(instances(&site).into_iter().map(|own| own.0)),
            expected,
            "seed {seed}"
        );
        total += expected.len();
    }
    assert!(total > 1000);
}
