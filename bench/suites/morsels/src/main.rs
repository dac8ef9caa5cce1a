//! Repos beside slotmap, and pickers beside rand_distr.

use rand::seq::SliceRandom;
use rand_distr::Distribution;
use rand_distr::weighted::{WeightedAliasIndex, WeightedTreeIndex};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;
use slotmap::{DefaultKey, DenseSlotMap, Key, SlotMap};
use std::hint::black_box;
use tilecraft_bench::{Contender, Measured, Suite, data::Random};
use tilecraft_morsels::{Picker, Repo, UpdatablePicker};

const ENTRIES: usize = 1_000_000;
const PICKS: usize = 500_000;

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    if suite.wants("repo.get") {
        let measured = [0, ENTRIES / 100].map(|deleted| get(&mut suite, deleted));
        suite.row("repo.get", 1.0, "ns", &measured);
    }
    if suite.wants("repo.iterate") {
        let measured = iterate(&mut suite);
        suite.row("repo.iterate", 1.0, "ns", &measured);
    }
    if suite.wants("pick.static") {
        let measured = [1_000, 1_000_000].map(|count| pick_static(&mut suite, count));
        suite.row("pick.static", 2.0, "ns", &measured);
    }
    if suite.wants("pick.updatable") {
        let measured = [1_000, 1_000_000].map(|count| pick_updatable(&mut suite, count));
        suite.row("pick.updatable", 2.5, "ns", &measured);
    }
    suite.finish()
}

/// The same permutation on every call.
fn shuffled<T>(mut items: Vec<T>) -> Vec<T> {
    items.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(1));
    items
}

/// A repo that has seen deletions takes another route than one that has not.
fn get(suite: &mut Suite, deleted: usize) -> Measured {
    let (mut repo, mut slots) = (Repo::new(), SlotMap::new());
    let ids = shuffled((0..ENTRIES as u64).map(|value| repo.create(value).expect("ids are left")).collect());
    let keys = shuffled((0..ENTRIES as u64).map(|value| slots.insert(value)).collect());
    for (id, key) in ids.iter().zip(&keys).step_by(100).take(deleted) {
        repo.delete(*id);
        slots.remove(*key);
    }
    let contenders = &mut [
        Contender::new("ours", || ids.iter().filter_map(|id| repo.get(*id)).sum()),
        Contender::new("slotmap", || keys.iter().filter_map(|key| slots.get(*key)).sum()),
    ];
    suite.time(&format!("repo.get/{deleted} deleted"), contenders).per(ENTRIES as f64)
}

/// The values alone, and with their ids.
fn iterate(suite: &mut Suite) -> [Measured; 2] {
    let (mut repo, mut slots) = (Repo::new(), DenseSlotMap::new());
    let both = |value| (repo.create(value).expect("ids are left"), slots.insert(value));
    for (id, key) in shuffled((0..ENTRIES as u64).map(both).collect()).into_iter().take(ENTRIES / 2) {
        repo.delete(id);
        slots.remove(key);
    }
    let values = &mut [
        Contender::new("ours", || black_box(&repo).values().sum()),
        Contender::new("DenseSlotMap", || black_box(&slots).values().sum()),
    ];
    // Slot 0 is never handed out.
    let number = |key: DefaultKey| u64::from(key.data().as_ffi() as u32 - 1);
    let entities = &mut [
        Contender::new("ours", || black_box(&repo).iter().map(|e| u64::from(e.id().to_raw()) + *e).sum()),
        Contender::new("DenseSlotMap", || {
            black_box(&slots).iter().map(|(key, value)| number(key) + value).sum()
        }),
    ];
    [suite.time("repo.iterate/values", values), suite.time("repo.iterate/entities", entities)]
        .map(|m| m.per((ENTRIES / 2) as f64))
}

/// Whole numbers, so that the peers can be tried with each of their weight types. They rise with the
/// index, so that a picker which ignored them would fail the checksum.
fn weights(count: usize) -> Vec<u32> {
    let mut random = Random(3);
    (0..count).map(|i| 1 + random.below(1 + i * 1_000 / count) as u32).collect()
}

/// No two methods pick the same items, so the checksum is the mean index picked, in hundredths of
/// the mean expected.
fn picker<'a>(
    name: &'a str,
    weights: &[u32],
    pick: impl Fn(&mut Xoshiro256PlusPlus) -> usize + 'a,
) -> Contender<'a> {
    let moment: f64 = weights.iter().enumerate().map(|(i, weight)| i as f64 * f64::from(*weight)).sum();
    let expected = moment / f64::from(weights.iter().sum::<u32>());
    let mut seed = 0;
    Contender::new(name, move || {
        seed += 1;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let sum: usize = (0..PICKS).map(|_| pick(&mut rng)).sum();
        (sum as f64 / PICKS as f64 / expected * 100.0).round() as u64
    })
}

fn pick_static(suite: &mut Suite, count: usize) -> Measured {
    let weights = weights(count);
    let ours = Picker::new(&weights, |weight| f64::from(**weight)).expect("good weights");
    let whole = WeightedAliasIndex::new(weights.clone()).expect("good weights");
    let single = WeightedAliasIndex::new(weights.iter().map(|w| *w as f32).collect()).expect("good weights");
    let double =
        WeightedAliasIndex::new(weights.iter().map(|w| f64::from(*w)).collect()).expect("good weights");
    let contenders = &mut [
        picker("ours", &weights, |rng| ours.pick_index(rng)),
        picker("WeightedAliasIndex<u32>", &weights, |rng| whole.sample(rng)),
        picker("WeightedAliasIndex<f32>", &weights, |rng| single.sample(rng)),
        picker("WeightedAliasIndex<f64>", &weights, |rng| double.sample(rng)),
    ];
    suite.time(&format!("pick.static/{count}"), contenders).per(PICKS as f64)
}

fn pick_updatable(suite: &mut Suite, count: usize) -> Measured {
    let weights = weights(count);
    let ours = UpdatablePicker::new(&weights, |weight| f64::from(**weight)).expect("good weights");
    let whole = WeightedTreeIndex::<u32>::new(&weights).expect("good weights");
    let double = WeightedTreeIndex::<f64>::new(weights.iter().map(|w| f64::from(*w))).expect("good weights");
    let contenders = &mut [
        picker("ours", &weights, |rng| ours.pick_index(rng).expect("candidates")),
        picker("WeightedTreeIndex<u32>", &weights, |rng| whole.sample(rng)),
        picker("WeightedTreeIndex<f64>", &weights, |rng| double.sample(rng)),
    ];
    suite.time(&format!("pick.updatable/{count}"), contenders).per(PICKS as f64)
}
