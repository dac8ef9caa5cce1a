//! Roofs, held against the surfaces that they should make.

use crate::buildings::{BUILT, loose};
use crate::incremental::Random;
use crate::site::Site;
use std::collections::BTreeMap;
use tilecraft_brush::*;
use tilecraft_grid::{Face, Loose, Orientation, Slot, Tile};

/// Heights and places are counted in quarters of a slope.
struct Roof(BTreeMap<[i32; 2], Vec<(i32, String, Orientation)>>);

impl Roof {
    /// For a building whose roof begins at `base`, and rises one cell in `run` slopes.
    fn of(site: &Site, base: i32, run: i32) -> Self {
        let fixed = site.all("roof").into_iter().map(|(cell, tile)| (cell.into(), Loose::new(tile)));
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for (cell, piece) in loose(site, "roof").into_iter().chain(fixed) {
            let low = 4 * run * ((cell.y - base) * Loose::CELL + i32::from(piece.offset()[1])) / Loose::CELL;
            let name = site.name(Some(piece.tile())).to_owned();
            columns.entry([cell.x, cell.z]).or_default().push((low, name, piece.tile().orientation()));
        }
        Self(columns)
    }

    /// At a point from -2 to 2 about the middle of a column.
    fn height(&self, column: [i32; 2], [x, z]: [i32; 2]) -> i32 {
        let of_piece = |(low, name, turn): &(i32, String, Orientation)| {
            let [x, _, z] = turn.inverse().apply([x, 0, z]);
            low + match &name["roof.".len()..] {
                "slope" => z + 2,
                "hip" => x.min(z) + 2,
                "valley" => x.max(z) + 2,
                "ridge" => 2 - x.abs(),
                "end" => (2 - x.abs()).min(z + 2),
                "peak" => 2 - x.abs().max(z.abs()),
                _ => 0,
            }
        };
        self.0[&column].iter().map(of_piece).max().unwrap()
    }

    /// The height in the middle of each column, in halves of a slope.
    #[track_caller]
    fn check(&self, expected: &str) {
        let expected: Vec<_> = expected.split_whitespace().collect();
        let glyph = |at| {
            if self.0.contains_key(&at) { (self.height(at, [0, 0]) / 2).to_string() } else { ".".into() }
        };
        let row = |z| (0..expected[0].len() as i32).map(|x| glyph([x, z])).collect::<String>();
        let drawn: Vec<_> = (0..expected.len() as i32).map(row).collect();
        assert!(drawn == expected, "expected\n{}\nbut found\n{}", expected.join("\n"), drawn.join("\n"));
    }
}

fn build(style: &str, shape: &Shape) -> Site {
    let mut site = Site::flat(BUILT);
    site.edit(|edit| edit.set_area("a", style, shape).and_then(|_| edit.set_storeys("a", Some(1))));
    site
}

/// A few rectangles laid over each other.
fn wings(seed: u64) -> Selection {
    let mut random = Random(Dice::new(seed, "roof").roll(0, 0), 7);
    let rects: Vec<_> = (0..1 + seed % 5).map(|_| Rect::new(random.column(), random.column())).collect();
    rects.into_iter().flat_map(Rect::columns).collect()
}

fn points() -> impl Iterator<Item = [i32; 2]> {
    (-2..=2).flat_map(|x| (-2..=2).map(move |z| [x, z]))
}

#[test]
fn a_hipped_roof_is_as_high_as_it_is_far_from_the_outline() {
    for seed in 0..60 {
        let columns = wings(seed);
        let roof = Roof::of(&build("cottage", &Shape::Cells(columns.clone())), 2, 1);
        for (column, [x, z]) in columns.columns().flat_map(|own| points().map(move |at| (own, at))) {
            let outside = Rect::single(column).grown(4).columns().filter(|own| !columns.contains(*own));
            let gap =
                |own: Column| (4 * (own.x - column.x) - x).abs().max((4 * (own.z - column.z) - z).abs()) - 2;
            let expected = outside.map(gap).fold(4 * 3, i32::min);
            assert_eq!(roof.height([column.x, column.z], [x, z]), expected, "seed {seed}, {column}");
        }
    }
}

#[test]
fn a_gabled_roof_has_no_gap_and_its_ends_are_walled_up() {
    for seed in 0..60 {
        let columns = wings(seed);
        let site = build("manor", &Shape::Cells(columns.clone()));
        let (roof, mut walls) = (Roof::of(&site, 2, 2), 0);
        for (column, side) in
            columns.columns().flat_map(|own| [[1, 0], [0, 1], [-1, 0], [0, -1]].map(|side| (own, side)))
        {
            let ([dx, dz], next) = (side, column.offset(side[0], side[1]));
            let along = |column: Column, way: i32| {
                [-2, -1, 0, 1, 2]
                    .map(|i| roof.height([column.x, column.z], [way * dx + i * dz, way * dz + i * dx]))
            };
            if columns.contains(next) {
                assert_eq!(along(column, 2), along(next, -2), "seed {seed}, {column} and {next}");
            } else {
                walls += (along(column, 2).into_iter().max().unwrap() + 3) / 4;
            }
        }
        let fixed = site.cells().into_values().filter(|tile| site.name(*tile).starts_with("gable")).count();
        assert_eq!(fixed + loose(&site, "gable").len(), walls as usize, "seed {seed}");
    }
}

#[test]
fn gables_end_the_wings_of_an_l_a_t_and_a_u() {
    for expected in [
        "1111111 1333333 1311111 131.... 131....",
        "1111111 3333333 1113111 ..131.. ..131..",
        "1111111 1333331 1311111 131...1 131...1",
        "11111 33333 33333 11111",
    ] {
        let rows = (0..).zip(expected.split(' '));
        let columns = rows.flat_map(|(z, row)| {
            (0..).zip(row.chars()).filter(|own| own.1 != '.').map(move |(x, _)| Column::new(x, z))
        });
        Roof::of(&build("manor", &Shape::Cells(columns.collect())), 2, 2).check(expected);
    }
    let site = build("manor", &Shape::rect([0, 0], [4, 1]));
    let uphill = |tile: Option<Tile>| tile.unwrap().orientation().apply_face(Face::PosX);
    for x in [0, 5] {
        assert_eq!([0, 1].map(|z| uphill(site.get(Slot::WallX, [x, 2, z]))), [Face::PosZ, Face::NegZ]);
    }
}

#[test]
fn a_low_roof_runs_into_a_taller_building_and_equals_share_one() {
    let mut site = build("cottage", &Shape::rect([0, 0], [3, 2]));
    site.area("b", "tower", "rect 4,-1 8,3");
    Roof::of(&site, 2, 1).check("1111. 1333. 1111.");
    site.area("b", "cottage", "rect 4,0 6,2");
    Roof::of(&site, 2, 1).check("1111111 1333331 1111111");
}
