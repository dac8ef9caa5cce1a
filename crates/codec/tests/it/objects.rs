//! Repos and the object store, saved and loaded.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use tilecraft_codec::file::Batch;
use tilecraft_codec::store::{decode_objects, encode_objects};
use tilecraft_codec::{from_bytes, to_bytes};
use tilecraft_morsels::{
    Buffer, Change, Id, KeyedRepo, Object, ObjectId, ObjectType, Property, Repo, Snapshot, Transaction, Value,
};

#[test]
fn a_deleted_id_is_not_reused_after_loading() {
    let mut repo = Repo::new();
    repo.add(Id::from_raw(7), "seven".to_owned()).unwrap();
    let highest = repo.create("eight".to_owned()).unwrap();
    repo.delete(highest);
    let mut loaded: Repo<String> = from_bytes(to_bytes(&repo).unwrap()).unwrap();
    assert_eq!(loaded, repo);
    assert_eq!(loaded.create("nine".to_owned()).unwrap().to_raw(), 9);
}

#[test]
fn a_keyed_repo_keeps_its_order_and_refuses_a_repeated_key() {
    let mut repo = KeyedRepo::new();
    repo.add_many([(9u8, 'a'), (1, 'b'), (5, 'c')]).unwrap();
    let loaded: KeyedRepo<u8, char> = from_bytes(to_bytes(&repo).unwrap()).unwrap();
    assert_eq!(String::from_iter(loaded.values()), "abc");
    let repeated = to_bytes(&vec![(1u8, 'a'), (1, 'b')]).unwrap();
    assert_eq!(
        from_bytes::<KeyedRepo<u8, char>>(repeated).unwrap_err().to_string(),
        "a repo has a key twice at byte 0"
    );
}

fn id(bits: u64) -> ObjectId {
    ObjectId::from_bits(bits)
}

/// Objects with every kind of property.
pub(crate) fn every_kind() -> Snapshot {
    let properties = [
        ("bool", Value::Bool(true)),
        ("integer", Value::Integer(i64::MIN)),
        ("float", Value::Float(f64::NAN)),
        ("string", "déjà vu".into()),
        ("buffer", Value::Buffer(vec![1, 2, 3].into())),
        ("reference", Value::Reference(id(1))),
        ("child", Value::SubObject(id(2))),
        ("references", Value::ReferenceSet([id(2), id(3)].into())),
        ("children", Value::SubObjectSet([id(3)].into())),
    ];
    let all = Object::from_properties("everything", properties.map(|(name, value)| (name.into(), value)));
    Snapshot::new()
        .with_objects([(id(1), all), (id(2), Object::new("leaf")), (id(3), Object::new("leaf"))])
        .unwrap()
}

/// A change of each kind.
pub(crate) fn every_change(snapshot: &Snapshot) -> Transaction {
    let data = snapshot.object(id(1)).unwrap().data().clone();
    Transaction::from(vec![
        Change::Delete { object: id(1), data: data.clone() },
        Change::Create { object: id(1), data },
        Change::Set { object: id(2), property: "age".into(), old: None, new: Some(Value::Integer(3)) },
    ])
}

#[test]
fn transactions_are_values() {
    let transaction = every_change(&every_kind());
    assert_eq!(from_bytes::<Transaction>(to_bytes(&transaction).unwrap()).unwrap(), transaction);
}

#[test]
fn unknown_types_and_properties_are_kept_and_missing_ones_take_defaults() {
    const ADDED: Property<i64> = Property::new("added");
    let bytes = to_bytes(&every_kind()).unwrap();
    let loaded = from_bytes::<Snapshot>(bytes.clone())
        .unwrap()
        .with_type(ObjectType::new("everything").with(ADDED, 42));
    assert_eq!(loaded, every_kind());
    assert_eq!(loaded.object(id(1)).unwrap().get(ADDED), 42);
    assert_eq!(to_bytes(&loaded).unwrap(), bytes);
}

#[test]
fn a_cycle_of_owners_is_refused() {
    let owning = |other| Object::from_properties("box", [("holds".into(), Value::SubObject(id(other)))]);
    let bytes = encode_objects([(id(1), &owning(2)), (id(2), &owning(1))], &mut |_| Ok(None)).unwrap();
    assert!(from_bytes::<Snapshot>(bytes).unwrap_err().to_string().contains("would own itself"));
}

#[test]
fn a_large_buffer_loads_only_when_it_is_asked_for() {
    const PIXELS: Property<Buffer> = Property::new("pixels");
    let picture = Object::new("picture").with(PIXELS, vec![7; 100_000]);
    let mut batch = Batch::new();
    let put = &mut |buffer: &Buffer| {
        batch.put_blob("pixels", buffer.load().unwrap().clone());
        Ok(Some("pixels".to_owned()))
    };
    let bytes = encode_objects([(id(1), &picture)], put).unwrap();
    assert!(bytes.len() < 64);
    assert!(
        from_bytes::<Snapshot>(bytes.clone())
            .unwrap_err()
            .to_string()
            .contains("`pixels` is stored elsewhere")
    );

    let (reader, loads) =
        (crate::support::in_memory(&batch).1.reader().clone(), Arc::new(AtomicUsize::new(0)));
    let get = &mut |name: &str, len| {
        let (reader, loads, name) = (reader.clone(), loads.clone(), name.to_owned());
        Some(Buffer::deferred(len, move || {
            loads.fetch_add(1, Relaxed);
            reader.blob(&name).map(Option::unwrap_or_default)
        }))
    };
    let loaded = decode_objects(bytes, get).unwrap();
    assert_eq!(loads.load(Relaxed), 0);
    assert_eq!(loaded, [(id(1), picture)]);
    assert_eq!(loads.load(Relaxed), 1);
}

#[test]
fn the_objects_of_one_chunk_load_alone() {
    let lamp = |x: i32| (id(x as u64), Object::new(format!("lamp {x}")));
    let mut batch = Batch::new();
    for x in 1..200 {
        let (id, object) = lamp(x);
        batch.put_chunk(
            "placed",
            [x, 0, 0].into(),
            encode_objects([(id, &object)], &mut |_| Ok(None)).unwrap(),
        );
    }
    let file = crate::support::in_memory(&batch).1;
    let bytes = file.reader().chunk("placed", [77, 0, 0].into()).unwrap().unwrap();
    assert_eq!(decode_objects(bytes, &mut |_, _| None).unwrap(), [lamp(77)]);
}
