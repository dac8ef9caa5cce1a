use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeMap;
use tilecraft_grid::*;
use tilecraft_stream::{Batch, Batches, Matrix, Place};

/// A model, a block of two of it, the same block moving, and a cube.
fn kinds() -> (KindTable, [Tile; 4]) {
    let mut kinds = KindTable::new();
    let cube = Look::Cube(Cube::solid(kinds.set_material(Material::new("grey", [99; 4])).unwrap()));
    let mut add = |kind| Tile::new(kinds.add(kind).unwrap());
    let plank = add(Kind::new("plank", Look::Model(vec!["plank".into()])));
    let tiles = [([0, 0, 0], plank), ([1, 3, 0], plank.turned(Orientation::turn_y(1)))];
    let block = Look::Block(Block::new([2, 4, 1], tiles).unwrap());
    let rest =
        [Kind::new("fence", block.clone()), Kind::new("gate", block).moving(), Kind::new("stone", cube)]
            .map(add);
    (kinds, [plank, rest[0], rest[1], rest[2]])
}

fn at(x: u32) -> Place {
    (LocalPos::new(x, 0, 0), Slot::Body)
}

/// Where the corners of a model that fills its cell end up, as a box.
fn bounds(matrix: Matrix) -> [[f32; 3]; 2] {
    let [a, b] = [[-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]]
        .map(|[x, y, z]| matrix.map(|row| row[0] * x + row[1] * y + row[2] * z + row[3]));
    [f32::min, f32::max].map(|pick| std::array::from_fn(|axis| pick(a[axis], b[axis])))
}

fn boxes(matrices: impl Iterator<Item = Matrix>) -> Vec<[[f32; 3]; 2]> {
    let mut boxes: Vec<_> = matrices.map(bounds).collect();
    boxes.sort_by(|a, b| a.partial_cmp(b).unwrap());
    boxes
}

#[test]
fn mirrored_instances_are_batched_apart_and_cubes_not_at_all() {
    let (kinds, [plank, .., stone]) = kinds();
    let mut batches = Batches::new();
    batches.spawn(
        &kinds,
        Orientation::all().zip(0..).map(|(turn, x)| (at(x), plank.turned(turn))).chain([(at(99), stone)]),
    );
    let mut found: Vec<_> =
        batches.iter().map(|batch| (batch.key().is_mirrored(), batch.instances().len())).collect();
    found.sort_unstable();
    assert_eq!(found, [(false, 24), (true, 24)]);
    let cells = Vec::from_iter((0..48).map(|x| [[x as f32, 0.0, 0.0], [x as f32 + 1.0, 1.0, 1.0]]));
    assert_eq!(boxes(batches.iter().flat_map(|batch| batch.matrices())), cells);
}

#[test]
fn micro_tiles_fill_their_places_however_they_and_their_block_are_turned() {
    let (kinds, [_, fence, ..]) = kinds();
    let mut batches = Batches::new();
    batches.spawn(&kinds, [(at(0), fence), (at(2), fence.turned(Orientation::turn_y(1)))]);
    let unturned = [[[0.0, 0.0, 0.0], [0.5, 0.25, 1.0]], [[0.5, 0.75, 0.0], [1.0, 1.0, 1.0]]];
    let turned = [[[2.0, 0.0, 0.5], [3.0, 0.25, 1.0]], [[2.0, 0.75, 0.0], [3.0, 1.0, 0.5]]];
    assert_eq!(boxes(batches.iter().flat_map(|batch| batch.matrices())), [unturned, turned].concat());
}

#[test]
fn a_block_that_moves_carries_its_micro_tiles_along() {
    let (kinds, [_, _, gate, _]) = kinds();
    let mut batches = Batches::new();
    batches.spawn(&kinds, [(at(4), gate)]);
    assert_eq!((batches.iter().count(), batches.len()), (0, 2));
    assert_eq!(batches.restyle(&kinds, [(at(4), MicroPos::new([1, 3, 0]).unwrap(), Block::GONE)]), 1);
    let half_turn_and_lift = [[-1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 3.0], [0.0, 0.0, -1.0, 0.0]];
    let moved =
        batches.movers().flat_map(|mover| mover.matrices(half_turn_and_lift)).map(|(_, matrix)| matrix);
    assert_eq!(boxes(moved), [[[4.5, 3.0, 0.0], [5.0, 3.25, 1.0]]]);
}

fn instances(batches: &Batches) -> Vec<String> {
    let each = batches
        .at_rest()
        .flat_map(|batch| batch.instances().iter().map(|one| format!("{:?} {one:?}", batch.key())));
    let mut all: Vec<_> = each.collect();
    all.sort();
    all
}

#[test]
fn a_small_change_to_a_large_batch_keeps_the_revisions_of_its_other_runs() {
    let (kinds, [plank, ..]) = kinds();
    let mut batches = Batches::new();
    batches.spawn(&kinds, (0..3 * Batch::RUN as u32 + 5).map(|number| (spread(number), plank)));
    let revisions = |batches: &Batches| Vec::from_iter(batches.iter().flat_map(Batch::runs).map(|run| run.0));
    let before = revisions(&batches);
    batches.remove(spread(0));
    let kept = Vec::from_iter(before.iter().zip(revisions(&batches)).map(|(old, new)| *old == new));
    assert_eq!(kept, [false, true, true, false]);
}

fn spread(number: u32) -> Place {
    (LocalPos::new(number % 32, number / 32 % 32, number / 1024), Slot::Body)
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    /// Two sets of batches are changed, copied from each other and begun again, as those of streams are.
    #[test]
    fn a_revision_never_stands_for_other_instances(
        steps in prop::collection::vec((0..2usize, 0..9usize, 0..3000u32, 1..2500u32), 30),
    ) {
        let (kinds, tiles) = kinds();
        let micro = MicroPos::new([0, 0, 0]).unwrap();
        let (mut both, mut seen) = ([Batches::new(), Batches::new()], BTreeMap::new());
        for (which, action, first, count) in steps {
            let places = |count| (first..first + count).map(spread);
            let (other, batches) = (both[1 - which].clone(), &mut both[which]);
            match action {
                0..3 => batches.spawn(&kinds, places(count).map(|place| (place, tiles[action.min(1)]))),
                3 => batches.spawn(&kinds, places(3).map(|place| (place, tiles[2]))),
                4 => places(count).for_each(|place| _ = batches.remove(place)),
                5 | 6 => _ = batches.restyle(&kinds, places(count).map(|place| (place, micro, action as u8 % 2))),
                7 => *batches = other,
                _ => *batches = Batches::new(),
            }
            for batch in batches.at_rest() {
                prop_assert_eq!(batch.runs().map(|run| run.1.len()).sum::<usize>(), batch.instances().len());
                let runs = batch.runs().enumerate().map(|(number, run)| (Some(number), run));
                for (number, (revision, now)) in runs.chain([(None, (batch.revision(), batch.instances()))]) {
                    prop_assert!(seen.entry((batch.key(), number, revision)).or_insert_with(|| now.to_vec()) == now);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn patched_batches_equal_ones_made_afresh(steps in prop::collection::vec((0..6u32, 0..9usize, 0..48u8), 1..60)) {
        let (kinds, tiles) = kinds();
        let places = [[0, 0, 0], [1, 3, 0]].map(|at| MicroPos::new(at).unwrap());
        let (mut batches, mut model) = (Batches::new(), BTreeMap::<_, (Tile, Vec<_>)>::new());
        for (x, action, number) in steps {
            match action {
                0..4 => {
                    let tile = tiles[action].turned(Orientation::from_index(number).unwrap());
                    batches.spawn(&kinds, [(at(x), tiles[0]), (at(x), tile)]);
                    model.insert(x, (tile, Vec::new()));
                }
                4 => drop((batches.remove(at(x)), model.remove(&x))),
                _ => {
                    let change = (places[action % 2], number % 16);
                    batches.restyle(&kinds, [(at(x), change.0, change.1)]);
                    model.entry(x).and_modify(|(_, changes)| changes.push(change));
                }
            }
        }
        let mut expected = Vec::new();
        for (x, (tile, changes)) in model {
            let mut alone = Batches::new();
            alone.spawn(&kinds, [(at(x), tile)]);
            alone.restyle(&kinds, changes.into_iter().map(|(pos, look)| (at(x), pos, look)));
            expected.extend(instances(&alone));
        }
        expected.sort();
        prop_assert_eq!(instances(&batches), expected);
    }

    #[test]
    fn many_changes_at_once_equal_the_same_one_by_one(
        rounds in prop::collection::vec(prop::collection::vec((0..30u32, 0..2usize, 0..4u8), 0..200), 1..4),
    ) {
        let (kinds, tiles) = kinds();
        let places = [[0, 0, 0], [1, 3, 0]].map(|at| MicroPos::new(at).unwrap());
        let mut together = Batches::new();
        together.spawn(&kinds, (0..30).map(|x| (at(x), tiles[x as usize % 4])));
        let mut singly = together.clone();
        for (round, gone) in rounds.iter().zip(0..) {
            let changes = round.iter().map(|&(x, place, look)| (at(x), places[place], look));
            let changed: usize = changes.clone().map(|change| singly.restyle(&kinds, [change])).sum();
            prop_assert_eq!(together.restyle(&kinds, changes), changed);
            prop_assert_eq!(together.remove(at(gone)), singly.remove(at(gone)));
        }
        prop_assert_eq!(instances(&together), instances(&singly));
    }
}
