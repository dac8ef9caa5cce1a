//! The `file.*` rows: 20,000 chunks of 0.5 to 3.5 kB, on the disk that holds the build.

use rusqlite::Connection;
use std::path::Path;
use std::time::{Duration, Instant};
use tilecraft_bench::data::Random;
use tilecraft_bench::{Contender, Measured, Suite};
use tilecraft_codec::Bytes;
use tilecraft_codec::file::{Batch, FileReader, IfExists, WorldFile, new_header};
use tilecraft_grid::ChunkKey;

const CHUNKS: usize = 20_000;
const CHANGED: usize = 100;
const PEER: &str = "SQLite";

/// Chunk numbers and their new bytes, the same for both sides.
struct Edits {
    random: Random,
    noise: Bytes,
}

impl Edits {
    fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let noise = (0..1 << 17).flat_map(|_| random.bits().to_le_bytes()).collect();
        Self { random, noise }
    }

    fn bytes(&mut self) -> Bytes {
        let (start, len) = (self.random.below(self.noise.len() - 3500), 500 + self.random.below(3001));
        self.noise.slice(start..start + len)
    }

    fn next(&mut self) -> Vec<(usize, Bytes)> {
        (0..CHANGED).map(|_| (self.random.below(CHUNKS), self.bytes())).collect()
    }
}

fn key(number: usize) -> ChunkKey {
    ChunkKey::new((number / 4 % 71) as i32 - 35, (number % 4) as i32, (number / 4 / 71) as i32 - 35)
}

fn checksum(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |sum, byte| sum + u64::from(*byte))
}

fn batch(edits: &[(usize, Bytes)]) -> Batch {
    let mut batch = Batch::new();
    edits.iter().for_each(|(number, bytes)| batch.put_chunk("body", key(*number), bytes.clone()));
    batch
}

fn create_database(path: &Path) -> rusqlite::Result<Connection> {
    let database = Connection::open(path)?;
    database.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         CREATE TABLE chunks (key INTEGER PRIMARY KEY, bytes BLOB NOT NULL);",
    )?;
    Ok(database)
}

fn store(database: &mut Connection, edits: &[(usize, Bytes)]) -> rusqlite::Result<()> {
    let transaction = database.transaction()?;
    let mut put = transaction
        .prepare_cached("INSERT INTO chunks VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET bytes = ?2")?;
    edits.iter().try_for_each(|(number, bytes)| put.execute((*number as i64, &bytes[..])).map(drop))?;
    drop(put);
    transaction.commit()
}

fn load(database: &Connection, number: usize) -> u64 {
    let read = |row: &rusqlite::Row<'_>| Ok(checksum(row.get_ref(0)?.as_blob()?));
    database.query_row("SELECT bytes FROM chunks WHERE key = ?1", [number as i64], read).unwrap()
}

fn load_ours(reader: &FileReader, number: usize) -> u64 {
    checksum(&reader.chunk("body", key(number)).unwrap().unwrap())
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub(crate) fn run(suite: &mut Suite) {
    if !suite.wants("file.commit") && !suite.wants("file.open") {
        return;
    }
    // The system's temporary folder is often in memory, where a sync costs nothing.
    let folder = tempfile::tempdir_in(std::env::current_exe().unwrap().parent().unwrap()).unwrap();
    let (our_path, peer_path) = (folder.path().join("world.tcw"), folder.path().join("world.db"));
    let mut edits = Edits::new(1);
    let all: Vec<_> = (0..CHUNKS).map(|number| (number, edits.bytes())).collect();
    let mut file = WorldFile::create_path(&our_path, IfExists::Refuse, &new_header(), &batch(&all)).unwrap();
    let mut database = create_database(&peer_path).unwrap();
    store(&mut database, &all).unwrap();

    // Both files are opened as they are after some use.
    for edits in (0..20).map(|_| edits.next()) {
        file.commit(&batch(&edits)).unwrap();
        store(&mut database, &edits).unwrap();
    }
    if suite.wants("file.commit") {
        let measured = commit(&mut file, &mut database);
        suite.row("file.commit", 1.8, "ms", &[measured.per(1e6)]);
    }
    drop((file, database));

    if suite.wants("file.open") {
        let (mut ours, mut peer) = (Random(3), Random(3));
        let contenders = &mut [
            Contender::new("tilecraft", || {
                load_ours(&FileReader::open_path(&our_path).unwrap(), ours.below(CHUNKS))
            }),
            Contender::new(PEER, || load(&Connection::open(&peer_path).unwrap(), peer.below(CHUNKS))),
        ];
        let measured = suite.time("file.open", contenders);
        suite.row("file.open", 5.0, "µs", &[measured.per(1e3)]);
    }
}

/// The mean over enough commits to include our compactions and the peer's checkpoints, which a
/// median would leave out. The sides take turns, so that the disk's moods fall on both.
fn commit(file: &mut WorldFile, database: &mut Connection) -> Measured {
    const COMPACTIONS: usize = 6;
    const TURN: usize = 50;
    let (mut edits, mut ours, mut peer, mut compactions) = (Edits::new(2), Vec::new(), Vec::new(), 0);
    while compactions < COMPACTIONS {
        let mut turn = Vec::new();
        while turn.len() < TURN && compactions < COMPACTIONS {
            let edits = edits.next();
            ours.push(timed(|| {
                let committed = file.commit(&batch(&edits)).unwrap();
                compactions += committed.compaction.map(Result::unwrap).iter().count();
            }));
            turn.push(edits);
        }
        peer.extend(turn.iter().map(|edits| timed(|| store(database, edits).unwrap())));
    }
    assert!(
        (0..CHUNKS).all(|n| load_ours(file.reader(), n) == load(database, n)),
        "file.commit: checksums differ"
    );

    let [ours, peer] = [("tilecraft", ours), (PEER, peer)].map(|(name, mut times)| {
        times.sort_unstable();
        let (count, mean) = (times.len(), times.iter().sum::<Duration>() / times.len() as u32);
        let (median, worst) = (times[count / 2], times[count - 1]);
        eprintln!("file.commit: {name}: mean {mean:.2?}, median {median:.2?}, worst {worst:.2?} of {count}");
        mean.as_secs_f64() * 1e9
    });
    Measured::new(ours, &[(PEER, peer)])
}
