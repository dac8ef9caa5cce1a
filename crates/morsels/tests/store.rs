//! The object store, by case and under random edits.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use tilecraft_morsels::*;

const SIZE: Property<i64> = Property::new("size");
const MASS: Property<f64> = Property::new("mass");
const LIT: Property<bool> = Property::new("lit");
const MESH: Property<Buffer> = Property::new("mesh");
const LIKES: Property<Reference> = Property::new("likes");
const KNOWS: Property<ReferenceSet> = Property::new("knows");
const HAT: Property<SubObject> = Property::new("hat");
const PARTS: Property<SubObjectSet> = Property::new("parts");

fn empty() -> Snapshot {
    let plain = ObjectType::new("thing").with(NAME, "").with(SIZE, 3).with(MASS, 0.5).with(LIT, true);
    let linked =
        plain.with(MESH, vec![1, 2]).with_link(LIKES).with_link(KNOWS).with_link(HAT).with_link(PARTS);
    Snapshot::new().with_type(linked)
}

fn thing() -> Object {
    Object::new("thing")
}

const CASTLE: ObjectId = ObjectId::from_bits(1);
const GATE: ObjectId = ObjectId::from_bits(2);
const LEVER: ObjectId = ObjectId::from_bits(3);
const KING: ObjectId = ObjectId::from_bits(4);
const STRAY: ObjectId = ObjectId::from_bits(5);

/// A castle owns a gate and a lever. The lever likes the gate, and the gate knows the king.
fn castle() -> Snapshot {
    let objects = [
        (CASTLE, thing().with(NAME, "castle").with(PARTS, [GATE, LEVER])),
        (GATE, thing().with(NAME, "gate").with(KNOWS, [KING])),
        (LEVER, thing().with(NAME, "lever").with(LIKES, GATE)),
        (KING, thing().with(NAME, "king")),
        (STRAY, thing()),
    ];
    empty().with_objects(objects).unwrap()
}

fn record(base: &Snapshot, steps: impl FnOnce(&mut Edit<'_>) -> Result<(), StoreError>) -> Transaction {
    let mut ids = SeededIds::new(1);
    let mut edit = base.edit(&mut ids);
    steps(&mut edit).unwrap();
    edit.finish()
}

/// Makes an edit, checks that its inverse takes it back, and returns the result.
fn edited(base: &Snapshot, steps: impl FnOnce(&mut Edit<'_>) -> Result<(), StoreError>) -> Snapshot {
    let transaction = record(base, steps);
    let after = base.applied(&transaction).unwrap();
    assert_eq!(&after.applied(&transaction.inverse()).unwrap(), base);
    after
}

fn refused<T: std::fmt::Debug>(step: impl FnOnce(&mut Edit<'_>) -> Result<T, StoreError>) -> StoreError {
    let mut ids = SeededIds::new(1);
    let mut edit = castle().edit(&mut ids);
    let error = step(&mut edit).unwrap_err();
    assert_eq!(*edit, castle());
    assert!(edit.finish().is_empty());
    error
}

#[test]
fn unset_properties_read_as_their_defaults() {
    let store = castle();
    let stray = store.object(STRAY).unwrap();
    assert_eq!((stray.get(SIZE), stray.get(MASS), stray.get(LIT), stray.get(NAME)), (3, 0.5, true, ""));
    assert_eq!(stray.get(MESH).load().unwrap()[..], [1, 2]);
    assert_eq!((stray.get(LIKES), stray.get(HAT), stray.get(PARTS).len()), (None, None, 0));
    assert_eq!((stray.value("size"), stray.value("other")), (Some(&Value::Integer(3)), None));
}

#[test]
fn an_edit_is_checked_against_the_types() {
    assert_eq!(refused(|e| e.create("ghost")), StoreError::UnknownType("ghost".into()));
    let wrong = refused(|e| e.set_value(KING, "size", Some("big".into())));
    assert_eq!(wrong.to_string(), "property `size` of type `thing` is of kind integer, not string");
    let unknown = refused(|e| e.set(KING, Property::<i64>::new("age"), 1));
    assert_eq!(unknown.to_string(), "type `thing` has no property `age`");
}

#[test]
fn a_failed_transaction_leaves_no_trace() {
    let store = Store::from(castle());
    let before = store.snapshot();
    let mut transaction = record(&before, |e| e.set(KING, SIZE, 9));
    transaction.push(Change::Create { object: GATE, data: thing() });
    assert_eq!(store.apply(&transaction), Err(StoreError::AlreadyExists(GATE)));
    assert!(store.snapshot().ptr_eq(&before));
}

#[test]
fn a_change_is_refused_where_what_it_replaces_has_changed() {
    let base = castle();
    let store = Store::from(edited(&base, |e| e.set(STRAY, SIZE, 1)));
    let stale = StoreError::StaleProperty { object: STRAY, property: "size".into() };
    assert_eq!(store.apply(&record(&base, |e| e.set(STRAY, SIZE, 2))), Err(stale));
    assert_eq!(store.apply(&record(&base, |e| e.delete(STRAY))), Err(StoreError::StaleObject(STRAY)));
    assert!(store.apply(&record(&base, |e| e.set(STRAY, MASS, f64::NAN))).is_ok());
}

#[test]
fn copies_edited_apart_combine() {
    let base = castle();
    let store = Store::from(base.clone());
    for seed in 0..3 {
        let mut ids = SeededIds::new(seed);
        let mut edit = base.edit(&mut ids);
        for _ in 0..100 {
            edit.create_in(CASTLE, PARTS, thing()).unwrap();
        }
        store.apply(&edit.finish()).unwrap();
    }
    assert_eq!(store.snapshot().object(CASTLE).unwrap().get(PARTS).len(), 302);
}

#[test]
fn a_reused_seed_passes_over_taken_ids_and_a_stuck_source_is_an_error() {
    let fill = |e: &mut Edit<'_>| (0..200).try_for_each(|_| e.create("thing").map(drop));
    assert_eq!(edited(&edited(&empty(), fill), fill).len(), 400);
    assert_eq!(castle().edit(&mut || KING).create("thing"), Err(StoreError::OutOfIds));
}

#[test]
fn a_set_change_holds_only_the_difference() {
    let transaction = record(&castle(), |e| e.set(CASTLE, PARTS, [GATE, STRAY]));
    let [old, new] = [LEVER, STRAY].map(|id| Some(Value::SubObjectSet([id].into())));
    assert_eq!(transaction.changes(), [Change::Set { object: CASTLE, property: "parts".into(), old, new }]);
}

#[test]
fn references_never_dangle() {
    let dangling = StoreError::Dangling { object: GATE, property: "knows".into(), target: KING };
    assert_eq!(refused(|e| e.delete(KING)), dangling);
    assert!(matches!(refused(|e| e.set(KING, LIKES, ObjectId::from_bits(9))), StoreError::Dangling { .. }));
    let after = edited(&castle(), |e| e.delete_and_unlink(GATE));
    assert_eq!(after.object(LEVER).unwrap().get(LIKES), None);
    assert_eq!(after.object(CASTLE).unwrap().get(PARTS), &IdSet::from([LEVER]));
    assert_eq!(after.referrers(KING).count(), 0);
}

#[test]
fn deleting_takes_sub_objects_along() {
    let after = edited(&castle(), |e| e.delete(CASTLE));
    assert_eq!(after.objects().map(ObjectRef::id).collect::<Vec<_>>(), [KING, STRAY]);
}

#[test]
fn ownership_is_a_forest() {
    assert!(matches!(refused(|e| e.set(GATE, HAT, CASTLE)), StoreError::OwnershipCycle(_)));
    assert_eq!(refused(|e| e.add(KING, PARTS, KING)), StoreError::OwnershipCycle(KING));
    assert_eq!(
        refused(|e| e.set(KING, HAT, GATE)),
        StoreError::TwoOwners { object: GATE, first: CASTLE, second: KING }
    );
    let moved = edited(&castle(), |e| e.remove(CASTLE, PARTS, GATE).and_then(|_| e.set(KING, HAT, GATE)));
    assert_eq!(moved.root_of(GATE), KING);
    let ring = [(KING, thing().with(HAT, GATE)), (GATE, thing().with(HAT, KING))];
    assert!(matches!(empty().with_objects(ring), Err(StoreError::OwnershipCycle(_))));
}

#[test]
fn a_very_deep_chain_loads_clones_and_deletes() {
    let id = ObjectId::from_bits;
    let chain = (0..20_000).map(|i| (id(i), thing().with(HAT, (i > 0).then(|| id(i - 1)))));
    let store = empty().with_objects(chain).unwrap();
    let after = edited(&store, |e| e.clone_object(id(19_999)).and_then(|_| e.delete(id(19_999))));
    assert_eq!(after.len(), 20_000);
}

#[test]
fn a_clone_points_into_itself_and_keeps_outside_references() {
    let after = edited(&castle(), |e| e.clone_object(CASTLE).and_then(|copy| e.set(copy, NAME, "copy")));
    let gate = after.resolve("copy/gate").unwrap();
    assert_ne!(gate, GATE);
    assert_eq!(after.resolve("copy/lever/likes"), Some(gate));
    assert!(after.object(gate).unwrap().get(KNOWS).contains(KING));
    assert_eq!(after.len(), 8);
}

#[test]
fn pasting_elsewhere_needs_the_dependencies() {
    let (source, mut ids) = (castle(), SeededIds::new(1));
    let mut edit = Snapshot::new().edit(&mut ids);
    assert!(matches!(edit.clone_from_snapshot(&source, &[CASTLE]), Err(StoreError::Dangling { .. })));
    edit.clone_from_snapshot(&source, &[vec![CASTLE], source.dependencies(CASTLE)].concat()).unwrap();
    assert_eq!(edit.len(), 4);
}

#[test]
fn queries_follow_the_links() {
    let store = castle();
    let referrers: Vec<_> = store.referrers(GATE).map(|link| (link.from, link.property.as_str())).collect();
    assert_eq!(referrers, [(LEVER, "likes")]);
    assert_eq!(store.dependencies(LEVER), [GATE, KING]);
    assert_eq!(store.orphans([CASTLE]), [STRAY]);
    assert_eq!((store.of_type("thing").count(), store.of_type("thin").count()), (5, 0));
}

#[test]
fn a_path_resolves_at_the_time_of_asking() {
    let store = castle();
    let paths = ["castle/gate", "castle/gate/../lever", "gate", "castle/moat", "castle/..", ""];
    assert_eq!(paths.map(|path| store.resolve(path)), [Some(GATE), Some(LEVER), None, None, None, None]);
    let renamed = edited(&store, |e| e.set(GATE, NAME, "moat"));
    assert_eq!(["castle/gate", "castle/moat"].map(|path| renamed.resolve(path)), [None, Some(GATE)]);
}

#[test]
fn what_another_version_wrote_is_kept() {
    let values = [("age", Value::Integer(70)), ("size", "big".into()), ("pet", Value::SubObject(STRAY))];
    let king = Object::from_properties("thing", values.map(|(name, value)| (name.into(), value)));
    let dragon = Object::new("dragon").with(LIKES, KING);
    let store = empty().with_objects([(KING, king.clone()), (STRAY, dragon.clone())]).unwrap();
    assert_eq!(store.object(KING).unwrap().get(SIZE), 3);
    let after = edited(&store, |e| e.set(KING, LIT, false));
    assert_eq!(after.object(KING).unwrap().data(), &king.with(LIT, false));
    assert_eq!(after.object(STRAY).unwrap().data(), &dragon);
    assert_eq!(edited(&store, |e| e.set(KING, SIZE, 4)).object(KING).unwrap().get(SIZE), 4);
    assert_eq!(edited(&store, |e| e.clone_object(KING).map(drop)).of_type("dragon").count(), 2);
}

#[test]
fn loaded_links_to_nothing_are_listed_until_mended() {
    let store = empty().with_objects([(LEVER, thing().with(LIKES, GATE))]).unwrap();
    assert_eq!(store.broken_links().map(|link| (link.from, link.to)).collect::<Vec<_>>(), [(LEVER, GATE)]);
    assert_eq!(edited(&store, |e| e.set(LEVER, LIKES, None)).broken_links().count(), 0);
    let whole = store.with_objects([(GATE, thing())]).unwrap();
    assert_eq!(whole.broken_links().count(), 0);
    assert!(whole.edit(&mut SeededIds::new(1)).delete(GATE).is_err());
}

#[test]
fn a_deferred_buffer_loads_once_and_only_when_asked() {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let buffer = Buffer::deferred(3, move || match counter.fetch_add(1, Ordering::Relaxed) {
        0 => Err("the disk is busy"),
        1 => Ok(vec![7].into()),
        _ => Ok(vec![7; 3].into()),
    });
    let store = empty().with_objects([(KING, thing().with(MESH, buffer.clone()))]).unwrap();
    edited(&edited(&store, |e| e.set(KING, SIZE, 1)), |e| e.delete(KING));
    assert_eq!((calls.load(Ordering::Relaxed), buffer.loaded()), (0, None));
    assert!(matches!(buffer.load(), Err(BufferError::Source(_))));
    assert!(matches!(buffer.load(), Err(BufferError::Length { expected: 3, found: 1 })));
    assert_eq!(store.object(KING).unwrap().get(MESH), &Buffer::from(vec![7; 3]));
    assert_eq!((buffer.load().unwrap().len(), calls.load(Ordering::Relaxed)), (3, 3));
}

#[test]
fn a_drag_squashes_to_one_change() {
    let mut drag = record(&castle(), |e| (0..100).try_for_each(|size| e.set(KING, SIZE, size)));
    drag.squash();
    assert_eq!(drag, record(&castle(), |e| e.set(KING, SIZE, 99)));
}

#[test]
fn ids_print_and_parse() {
    assert_eq!(KING.to_string().parse(), Ok(KING));
    assert!(
        ["4", "+000000000000004", "000000000000000g"].iter().all(|text| text.parse::<ObjectId>().is_err())
    );
}

#[test]
fn readers_see_whole_transactions_while_writers_work() {
    let store = Store::from(castle());
    let size = |snapshot: &Snapshot, id| snapshot.object(id).unwrap().get(SIZE);
    let transfer = || {
        let now = store.snapshot();
        let steps = |e: &mut Edit<'_>| {
            e.set(KING, SIZE, size(&now, KING) + 1).and(e.set(GATE, SIZE, size(&now, GATE) - 1))
        };
        store.apply(&record(&now, steps)).is_ok()
    };
    std::thread::scope(|scope| {
        let writers = [(); 2].map(|()| scope.spawn(|| (0..500).for_each(|_| while !transfer() {})));
        while !writers.iter().all(|writer| writer.is_finished()) {
            let seen = store.snapshot();
            assert_eq!(size(&seen, KING) + size(&seen, GATE), 6);
        }
    });
    assert_eq!(size(&store.snapshot(), KING), 1_003);
}

/// One random step, which may well be refused.
fn random_step(edit: &mut Edit<'_>, rng: &mut impl Rng) -> Result<(), StoreError> {
    let ids: Vec<_> = edit.objects().map(ObjectRef::id).collect();
    let [a, b] =
        [(); 2].map(|()| ids.get(rng.next_u32() as usize % ids.len().max(1)).copied().unwrap_or(KING));
    match rng.next_u32() % 13 {
        0 => edit.create("thing").map(drop),
        1 => edit.create_in(a, PARTS, thing()).map(drop),
        2 => edit.set(a, SIZE, i64::from(rng.next_u32() % 3)),
        3 => edit.set(a, NAME, ["x", "y"][rng.next_u32() as usize % 2]),
        4 => edit.set(a, LIKES, b),
        5 => edit.set(a, HAT, b),
        6 => edit.add(a, KNOWS, b).map(drop),
        7 => edit.add(a, PARTS, b).map(drop),
        8 => edit.remove(edit.owner(b).map_or(a, |link| link.from), PARTS, b).map(drop),
        9 => edit.set(a, KNOWS, [a, b]),
        10 if ids.len() < 30 => edit.clone_object(a).map(drop),
        11 => edit.delete(a),
        _ => edit.delete_and_unlink(a),
    }
}

/// The indices must say what a scan of the objects says.
fn check_indices(store: &Snapshot) {
    let ids = || store.objects().map(ObjectRef::id);
    let key = |link: Link<'_>| (link.from, link.property.clone(), link.to, link.owns);
    let scanned: BTreeSet<_> = ids().flat_map(|id| store.links(id)).map(key).collect();
    let indexed: BTreeSet<_> =
        ids().flat_map(|id| store.referrers(id).chain(store.owner(id))).map(key).collect();
    assert_eq!(scanned, indexed);
    assert_eq!(ids().count(), store.len());
    let called_x = store.objects().filter(|object| object.get(NAME) == "x");
    assert!(store.named("x").map(ObjectRef::id).eq(called_x.map(ObjectRef::id)));
}

#[test]
fn random_edits_keep_the_indices_right_and_can_be_observed_squashed_and_undone() {
    let listing = |store: &Snapshot| store.objects().map(|o| (o.id(), o.data().clone())).collect::<Vec<_>>();
    for seed in 0..6 {
        let (mut rng, mut ids) = (Xoshiro256PlusPlus::seed_from_u64(seed), SeededIds::new(seed));
        let store = Store::from(castle());
        let (mut seen, mut undo) = (vec![store.snapshot()], Vec::new());
        for _ in 0..300 {
            let mut edit = store.snapshot().edit(&mut ids);
            (0..rng.next_u32() % 8).for_each(|_| drop(random_step(&mut edit, &mut rng)));
            let draft = listing(&edit);
            undo.push(store.apply(&edit.finish()).unwrap());
            let now = store.snapshot();
            assert_eq!(listing(&now), draft);
            check_indices(&now);
            let earlier = &seen[rng.next_u32() as usize % seen.len()];
            assert_eq!(listing(&earlier.applied(&now.changes_since(earlier)).unwrap()), draft);
            assert_eq!(now.changed_since(earlier), earlier.changed_since(&now));
            seen.push(now);
        }
        let mut all: Transaction = undo.iter().rev().cloned().flatten().collect();
        all.squash();
        assert_eq!(listing(&store.snapshot().applied(&all).unwrap()), listing(&castle()));
        for (inverse, before) in undo.iter().zip(&seen).rev() {
            store.apply(inverse).unwrap();
            assert_eq!(listing(&store.snapshot()), listing(before));
        }
    }
}
