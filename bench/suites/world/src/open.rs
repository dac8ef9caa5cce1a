//! `world.open` and `world.open_all`.

use std::collections::HashMap;
use std::time::Instant;
use tilecraft::brush::{Rect, Shape};
use tilecraft::codec::file::{Batch, FileReader, MemoryStorage, WorldFile};
use tilecraft::codec::{Bytes, ReadError, Reader, Writer};
use tilecraft::morsels::{Change, IdSource, NAME, Object, ObjectId, SeededIds};
use tilecraft::placed::Transform;
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{CellBox, ChunkKey, Slot, Stream, StreamOptions, Tileset, Transaction, World};
use tilecraft_bench::{Contender, Measured, Suite};

const WHOLE: &str = "the world is made here";

fn chest(name: &str, position: [f64; 3]) -> Object {
    Transform::at(position).on(Object::new("chest").with(NAME, name))
}

fn create(world: &mut World, objects: impl Iterator<Item = (ObjectId, Object)>) {
    let changes = objects.map(|(object, data)| Change::Create { object, data });
    world.apply(&Transaction::new().change_objects(changes.collect())).expect(WHOLE);
}

/// The keys of a square of stacks around the origin.
fn square(side: i32) -> impl Iterator<Item = [i32; 2]> {
    Rect::new([-side / 2; 2], [side - side / 2 - 1; 2]).columns().map(|own| [own.x, own.z])
}

/// A square of chunks of ground. In a square of those, each has a chest, and a road or a wood.
fn country(chunks: i32, settled: i32) -> Bytes {
    let (mut world, mut ids) = (World::new(), SeededIds::new(1));
    world.set_id_source(SeededIds::new(2));
    let ground = Transaction::new().fill(
        Slot::Body,
        CellBox::new([0; 3], [31, 3, 31]),
        world.tile("grass").expect(WHOLE),
    );
    world.apply(&ground).expect(WHOLE);
    let corners = || square(settled).map(|key| key.map(|own| own * 32));
    world
        .edit_brushes(|edit| {
            corners().try_for_each(|[x, z]| match (x + z) % 64 {
                0 => edit
                    .add_path(&format!("road {x},{z}"), "road", &[[x + 4, z + 9], [x + 27, z + 9]])
                    .map(drop),
                _ => edit
                    .set_area(&format!("wood {x},{z}"), "forest", &Shape::circle([x + 16, z + 16], 9))
                    .map(drop),
            })
        })
        .expect(WHOLE);
    create(
        &mut world,
        corners().map(|[x, z]| (ids.next_id(), chest(&format!("chest {x},{z}"), [x.into(), 4.0, z.into()]))),
    );
    world.save_to(MemoryStorage::new()).expect(WHOLE);

    let (saved, mut batch, file) = (world.reader().expect(WHOLE), Batch::new(), MemoryStorage::new());
    let chunk = saved.chunk("body", ChunkKey::new(0, 0, 0)).expect(WHOLE).expect(WHOLE);
    square(chunks).for_each(|[x, z]| batch.put_chunk("body", ChunkKey::new(x, 0, z), chunk.clone()));
    WorldFile::create_copy(file.clone(), saved, &batch).expect(WHOLE);
    file.to_vec().into()
}

fn first_view(file: &Bytes, radius: f64) -> (u64, std::time::Duration) {
    let start = Instant::now();
    let reader = FileReader::open(file.clone()).expect(WHOLE);
    let mut world = World::from_reader_by_place(reader, |_| Ok(Tileset::starter())).expect(WHOLE);
    let mut stream = Stream::new(&mut world, Workers::blocking(), StreamOptions::default());
    let events = stream.settle_blocking(&mut world, &[Viewer::sphere([0.0, 8.0, 0.0], radius)]);
    let time = start.elapsed();
    let things = events.iter().map(|event| match event {
        Event::Entered { chunk, .. } => chunk.quads.len() + chunk.objects.len() + chunk.batches.len(),
        Event::Failed { error, .. } => panic!("{error}"),
        _ => 0,
    });
    (things.sum::<usize>() as u64, time)
}

/// Opening and the first view, which is the same in both worlds.
pub(crate) fn by_place(suite: &mut Suite) -> [Measured; 2] {
    let (small, large) = (country(32, 32), country(1000, 317));
    [32.0, 128.0].map(|radius| {
        let sides = &mut [
            Contender::self_timed("a large world", || first_view(&large, radius)),
            Contender::self_timed("a small world", || first_view(&small, radius)),
        ];
        suite.time(&format!("world.open/{radius} cells"), sides).per(1e6)
    })
}

/// All that the file has of a chest.
struct Record {
    type_name: String,
    name: String,
    position: [f64; 3],
}

fn decode(bytes: Bytes) -> Result<HashMap<u64, Record>, ReadError> {
    let mut reader = Reader::new(bytes);
    let count = reader.count()?;
    let mut records = HashMap::with_capacity(count);
    for _ in 0..count {
        let (id, type_name, name) = (reader.u64()?, reader.text()?.to_owned(), reader.text()?.to_owned());
        records
            .insert(id, Record { type_name, name, position: [reader.f64()?, reader.f64()?, reader.f64()?] });
    }
    Ok(records)
}

fn digest(id: u64, type_name: &str, name: &str, [x, y, z]: [f64; 3]) -> u64 {
    id ^ (type_name.len() + name.len()) as u64 ^ (x + 2.0 * y + 3.0 * z).to_bits()
}

pub(crate) fn whole(suite: &mut Suite) -> Measured {
    const COUNT: u32 = 100_000;
    let (mut world, mut ids, mut plain) = (World::new(), SeededIds::new(1), Writer::new());
    plain.varint(COUNT.into());
    let chests = (0..COUNT).map(|number| {
        let (id, name) = (ids.next_id(), format!("c{number}"));
        let position = [f64::from(number % 300) * 7.5, 1.0, f64::from(number / 300) * 7.5];
        plain.u64(id.to_bits());
        ["chest", &name].into_iter().for_each(|text| plain.text(text));
        position.into_iter().for_each(|axis| plain.f64(axis));
        (id, chest(&name, position))
    });
    create(&mut world, chests);
    let file = MemoryStorage::new();
    world.save_to(file.clone()).expect(WHOLE);
    let (file, plain) = (Bytes::from(file.to_vec()), Bytes::from(plain.into_vec()));

    let ours = || {
        let start = Instant::now();
        let reader = FileReader::open(file.clone()).expect(WHOLE);
        let world = World::from_reader(reader, |_| Ok(Tileset::starter())).expect(WHOLE);
        let time = start.elapsed();
        let each = world.objects().by_id().map(|own| {
            digest(
                own.id().to_bits(),
                own.type_name(),
                own.get(NAME),
                Transform::position_of(own.data()).expect(WHOLE),
            )
        });
        (each.fold(0, u64::wrapping_add), time)
    };
    let peer = || {
        let start = Instant::now();
        let records = decode(plain.clone()).expect(WHOLE);
        let time = start.elapsed();
        let each = records.iter().map(|(id, own)| digest(*id, &own.type_name, &own.name, own.position));
        (each.fold(0, u64::wrapping_add), time)
    };
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    let sides = &mut [
        Contender::self_timed("tilecraft", || one_thread.install(ours)),
        Contender::self_timed("plain records", || one_thread.install(peer)),
    ];
    suite.time("world.open_all", sides).per(1e6)
}
