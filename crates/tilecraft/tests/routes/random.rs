//! Random edits, against a plain search over the cells.

use std::collections::{HashMap, VecDeque};
use tilecraft::brush::Dice;
use tilecraft::nav::{Doors, NavError, Navigator, Search, Unit};
use tilecraft::{CellBox, CellPos, ChunkSize, Settings, Slot, Tileset, Transaction, World};

const SIDE: i32 = 56;
const LOW: i32 = -28;
const TOP: i32 = 7;

/// The rules for a unit one cell wide among cubes, water, floors, walls and doors, written out cell by cell.
struct Plain<'a> {
    world: &'a World,
    height: i32,
    drop: i32,
    opens_doors: bool,
}

impl Plain<'_> {
    fn name(&self, slot: Slot, cell: [i32; 3]) -> &str {
        self.world.composed(slot, cell).unwrap().map_or("", |tile| &self.world.kinds()[tile.kind()].name)
    }

    fn is_solid(&self, cell: [i32; 3]) -> bool {
        self.name(Slot::Body, cell) == "stone"
    }

    fn holds(&self, [x, y, z]: [i32; 3]) -> bool {
        self.is_solid([x, y - 1, z]) || self.name(Slot::Floor, [x, y, z]) == "floor"
    }

    /// Whether nothing is in a column from the bottom of one cell up to that of another.
    fn is_free(&self, [x, y, z]: [i32; 3], up_to: i32) -> bool {
        (y..up_to).all(|own| !self.is_solid([x, own, z]) && (own == y || !self.holds([x, own, z])))
    }

    fn can_stand(&self, cell @ [x, y, z]: [i32; 3]) -> bool {
        let mut open = (y..=TOP + 4).take_while(|own| self.is_free(cell, own + 1));
        self.holds(cell)
            && self.is_free(cell, y + self.height)
            && !open.any(|own| self.name(Slot::Body, [x, own, z]) == "water")
    }

    fn can_step(&self, from: [i32; 3], to: [i32; 3]) -> bool {
        let (rise, head) = (to[1] - from[1], from[1].max(to[1]) + self.height);
        let (slot, [x, z]) =
            (if from[0] == to[0] { Slot::WallZ } else { Slot::WallX }, [0, 2].map(|i| from[i].max(to[i])));
        let is_wall =
            |y| matches!((self.name(slot, [x, y, z]), self.opens_doors), ("wall", _) | ("door", false));
        (-self.drop..=1).contains(&rise)
            && (rise < 1 || self.is_solid([to[0], from[1], to[2]]))
            && self.can_stand(to)
            && self.is_free(from, head)
            && self.is_free(to, head)
            && !(from[1]..head).any(is_wall)
    }

    fn steps(&self, from @ [x, y, z]: [i32; 3], [dx, dz]: [i32; 2]) -> impl Iterator<Item = [i32; 3]> {
        (y - self.drop..=y + 1)
            .map(move |y| [x + dx, y, z + dz])
            .filter(move |to| self.holds(*to) && self.can_step(from, *to))
    }

    fn is_legal(&self, from: [i32; 3], to: [i32; 3]) -> bool {
        let round =
            |first, second| self.steps(from, first).any(|via| self.steps(via, second).any(|end| end == to));
        match [to[0] - from[0], to[2] - from[2]] {
            [0, -1 | 1] | [-1 | 1, 0] => self.can_step(from, to),
            [x @ (-1 | 1), z @ (-1 | 1)] => round([x, 0], [0, z]) && round([0, z], [x, 0]),
            _ => false,
        }
    }

    fn distances(&self, from: [i32; 3]) -> HashMap<[i32; 3], u32> {
        let (mut known, mut open) = (HashMap::from([(from, 0)]), VecDeque::from([(from, 0)]));
        while let Some((cell, distance)) = open.pop_front() {
            for next in [[0, 1], [1, 0], [0, -1], [-1, 0]].into_iter().flat_map(|way| self.steps(cell, way)) {
                known.entry(next).or_insert_with(|| {
                    open.push_back((next, distance + 1));
                    distance + 1
                });
            }
        }
        known
    }
}

fn random_edit(world: &World, below: &mut impl FnMut(i32) -> i32) -> Transaction {
    let [x, y, z] = [LOW + below(SIDE), below(4), LOW + below(SIDE)];
    let (slot, kind, size) = match below(10) {
        0 | 1 => (Slot::Body, Some("stone"), [below(14), below(3), below(14)]),
        2 => (Slot::Body, Some("stone"), if below(2) == 0 { [below(50), 2, 0] } else { [0, 2, below(50)] }),
        3 | 4 => (Slot::Body, None, [below(8), below(3), below(8)]),
        5 => (Slot::Body, Some("water"), [below(6), 0, below(6)]),
        6 => (Slot::Floor, Some("floor"), [below(12), 0, below(12)]),
        7 => (Slot::WallX, Some(["wall", "door"][below(2) as usize]), [0, below(3), below(50)]),
        8 => (Slot::WallZ, Some(["wall", "door"][below(2) as usize]), [below(50), below(3), 0]),
        _ => ([Slot::WallX, Slot::WallZ, Slot::Floor][below(3) as usize], None, [below(9), 3, below(9)]),
    };
    let cells = CellBox::new([x, y, z], [x + size[0], y + size[1], z + size[2]]);
    match kind {
        Some(kind) => Transaction::new().fill(slot, cells, world.tile(kind).unwrap()),
        None => Transaction::new().erase(slot, cells),
    }
}

#[test]
fn routes_agree_with_a_plain_search_after_random_edits() {
    let mut counts = [0; 2];
    for seed in 0..6 {
        let mut rolls = 0..;
        let mut below =
            |end: i32| Dice::new(seed, "").roll(rolls.next().unwrap(), 0).below(end as u32) as i32;
        let size = [[32, 32, 32], [8, 4, 8], [5, 3, 7]][seed as usize % 3];
        let settings = Settings::default().with_chunk_size(ChunkSize::try_from(size).unwrap());
        let mut world = World::with_settings(settings, Tileset::starter()).unwrap();
        let ground = CellBox::new([LOW, -1, LOW], [LOW + SIDE, 0, LOW + SIDE]);
        world.apply(&Transaction::new().fill(Slot::Body, ground, world.tile("stone").unwrap())).unwrap();
        let (height, drop, opens_doors, has_diagonals) =
            (1 + below(2), below(4), below(2) == 0, seed % 2 == 0);
        let unit = Unit::new(1.0, height.into()).with_drop(drop.into()).with_diagonals(has_diagonals);
        let unit = unit.with_doors(if opens_doors { Doors::All } else { Doors::Never });
        let mut navigator = Navigator::new(&mut world, unit.clone()).unwrap();
        for round in 0..8 {
            (0..12).for_each(|_| _ = world.apply(&random_edit(&world, &mut below)).unwrap());
            navigator.update(&mut world);
            let (plain, mut fresh) = (
                Plain { world: &world, height, drop, opens_doors },
                Navigator::of_view(world.view(), unit.clone()).unwrap(),
            );
            let mut cells = std::iter::repeat_with(|| [LOW + below(SIDE), below(TOP), LOW + below(SIDE)]);
            let from = cells.find(|cell| plain.can_stand(*cell)).unwrap();
            let distances = plain.distances(from);
            for to in cells.take(60) {
                let (found, case) =
                    (navigator.route(from, to), format!("seed {seed}, round {round}, {from:?} to {to:?}"));
                if !plain.can_stand(to) {
                    assert!(
                        matches!(found, Err(NavError::NoFooting { .. } | NavError::Outside(_))),
                        "{case}"
                    );
                    continue;
                }
                let found = found.expect(&case);
                assert_eq!(found.is_some(), distances.contains_key(&to), "{case}");
                counts[usize::from(found.is_some())] += 1;
                let Some(route) = found else { continue };
                let cells = Vec::from_iter(route.cells().iter().copied().map(CellPos::to_array));
                assert_eq!([cells[0], cells[cells.len() - 1]], [from, to], "{case}");
                assert!(cells.array_windows().all(|[a, b]| plain.is_legal(*a, *b)), "{case}: {cells:?}");
                assert_eq!(fresh.route(from, to).unwrap().unwrap().cells(), route.cells(), "{case}");
                assert_eq!(route.smoothed().last(), route.points().last().as_ref(), "{case}");
                let best = navigator.finish(&mut Search::new(from, to).exact()).unwrap().unwrap().cost();
                assert!(has_diagonals || best == f64::from(distances[&to]), "{case}");
                assert!((best..=best * 1.15).contains(&route.cost()), "{case}: {} for {best}", route.cost());
            }
        }
    }
    assert!(counts.iter().all(|count| *count > 50), "{counts:?}");
}
