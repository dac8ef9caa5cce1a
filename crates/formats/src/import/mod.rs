//! Recognises a file and turns it into tiles and objects.
#![cfg_attr(
    not(all(feature = "heightmap", feature = "schem", feature = "tiled", feature = "vox")),
    allow(dead_code, unused_imports, unused_variables, reason = "each format uses a part")
)]

mod air;
mod error;
mod importer;
mod known;
mod linked;
mod names;
mod output;
mod recognise;

pub use error::ImportError;
pub use importer::Importer;
pub(crate) use known::{Known, look_alike};
pub use linked::Linked;
pub(crate) use names::{plain_name, quoted, stand_in_colour};
pub(crate) use output::MAX_CHUNKS;
pub use output::Output;

use air::Air;
use std::collections::BTreeSet;
use std::io::{BufRead, Cursor, Seek};
use std::sync::Arc;
use tilecraft::grid::Look;
use tilecraft::morsels::{Object, Snapshot, Value};
use tilecraft::{ChunkSize, Fragment, Transaction, World, WorldError};

/// A file that can be read more than once.
pub trait Input: BufRead + Seek {}

impl<T: BufRead + Seek> Input for T {}

/// How to import.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// For [`import`]: make it the world's, so that pasting need not cut the chunks again.
    pub chunk_size: ChunkSize,
    /// The file's extension, in any case and without the dot. It decides where the first bytes show no
    /// format.
    pub extension: Option<String>,
    /// Reads the tilesets, templates and images that the file names. By default all are missing.
    pub linked: Linked,
    /// Formats of your own, which are tried before those that are built in. One that has a signature takes
    /// the files that show it, and one that has none takes those with its extension.
    pub importers: Vec<Importer>,
    /// Whether the file's air empties the world's cells, in every slot. That is the air of a schematic and the empty
    /// cells of a Tiled map's layers. For other formats it is the rest of the box around their tiles.
    pub carve: bool,
    known: Known,
    /// What a heightmap's pixels mean.
    #[cfg(feature = "heightmap")]
    pub heightmap: crate::heightmap::HeightmapOptions,
}

impl ImportOptions {
    /// For [`import`], when the result is to go into `world`. It takes the world's chunk size, and a Tiled tileset gets
    /// another name if the world has other tiles under its own.
    pub fn suit(&mut self, world: &World) {
        (self.chunk_size, self.known) = (world.chunk_size(), Known::of(world));
    }
}

/// All that a file held.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// Its tiles and their kinds.
    pub fragment: Fragment,
    /// Its objects, under ids that mean nothing in any world.
    pub objects: Snapshot,
    /// What was left out or assumed, in words for the user.
    pub notes: Vec<String>,
    air: Vec<Air>,
}

impl Imported {
    /// The transaction that adds the tiles and the objects to `world`, moved by `offset`.
    ///
    /// # Errors
    /// If the world's source of ids gives no new ones, or the air would lie past the ends of `i32`.
    pub fn into_transaction(self, world: &mut World, offset: [i32; 3]) -> Result<Transaction, WorldError> {
        let mut transaction = create_objects(world, &self.objects, offset)?;
        for air in &self.air {
            transaction = air.erasing(world, offset)?.into_iter().fold(transaction, Transaction::then);
        }
        Ok(transaction.paste(self.fragment, offset))
    }
}

/// What an import added to a world.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many cells it wrote.
    pub cells: u64,
    /// How many objects it made.
    pub objects: usize,
    /// What was left out or assumed, in words for the user.
    pub notes: Vec<String>,
}

/// Reads a whole file, in whichever format its first bytes show. `progress` hears how much is done,
/// and of how much.
///
/// # Errors
/// If the format is unknown, the file is bad, or its tiles would take more than 512 MiB.
pub fn import(
    bytes: &[u8],
    options: &ImportOptions,
    mut progress: impl FnMut(u64, u64),
) -> Result<Imported, ImportError> {
    import_whole(bytes, options, &mut progress)
}

fn import_whole(
    bytes: &[u8],
    options: &ImportOptions,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Imported, ImportError> {
    let mut out = Output::new(options.chunk_size, None, progress);
    out.known = options.known.clone();
    recognise::read(&mut Cursor::new(bytes), options, &mut out)?;
    let mut air = Vec::new();
    if options.carve {
        air::find(&mut Cursor::new(bytes), options, options.chunk_size, &mut |piece| {
            air.push(piece);
            Ok(())
        })?;
    }
    Ok(Imported { fragment: out.piece, objects: out.objects, notes: out.notes, air })
}

/// Adds a file to a world, moved by `offset`, a few megabytes of cells at a time and with nothing kept
/// for undo. So a world with a memory cap can take in more than fits in memory.
///
/// # Errors
/// If the format is unknown, the file is bad, or the world refuses a piece. The world may then hold
/// some of the file, so drop it unsaved.
pub fn import_into_blocking(
    world: &mut World,
    mut file: impl BufRead + Seek,
    offset: [i32; 3],
    options: &ImportOptions,
    mut progress: impl FnMut(u64, u64),
) -> Result<Report, ImportError> {
    import_into(world, &mut file, offset, options, &mut progress)
}

fn import_into(
    world: &mut World,
    file: &mut dyn Input,
    offset: [i32; 3],
    options: &ImportOptions,
    progress: &mut dyn FnMut(u64, u64),
) -> Result<Report, ImportError> {
    let (size, known, mut cells) = (world.chunk_size(), Known::of(world), 0);
    if options.carve {
        air::find(file, options, size, &mut |air| {
            air.erasing(world, offset)?.iter().try_for_each(|part| world.apply_blocking(part).map(drop))
        })?;
    }
    let (mut kinds_seen, mut clashes, mut lacking) = (0, BTreeSet::new(), BTreeSet::new());
    let mut take = |piece: &Arc<Fragment>| {
        for (id, kind) in piece.kinds.iter().skip(std::mem::replace(&mut kinds_seen, piece.kinds.len())) {
            let own = known.kinds.find(&kind.name);
            if kind.look == Look::Placeholder {
                lacking.extend(own.is_none().then(|| kind.name.clone()));
            } else if own.is_some_and(|own| !look_alike((&known.kinds, own), (&piece.kinds, id))) {
                clashes.insert(kind.name.clone());
            }
        }
        cells += piece.cells.len();
        world.apply_blocking(&Transaction::new().paste(piece.clone(), offset)).map(drop)
    };
    let mut out = Output::new(size, Some(&mut take), progress);
    (out.known, out.offset) = (known.clone(), offset);
    recognise::read(file, options, &mut out)?;
    out.hand_over()?;
    let Output { objects, mut notes, .. } = out;
    notes.extend(clashes.first().map(|name| {
        let (count, name) = (clashes.len(), quoted(name));
        format!("{count} kind(s), such as {name}, keep the look that the world already has for the name")
    }));
    notes.extend(lacking.first().map(|name| {
        let (count, name) = (lacking.len(), quoted(name));
        format!("{count} kind(s), such as {name}, are not in the world's tileset, and show as placeholders")
    }));
    world.blocking(|world| {
        let transaction = create_objects(world, &objects, offset)?;
        world.apply(&transaction)
    })?;
    Ok(Report { cells, objects: objects.len(), notes })
}

/// Copies `objects` under new ids, and moves those that have a place.
fn create_objects(
    world: &mut World,
    objects: &Snapshot,
    offset: [i32; 3],
) -> Result<Transaction, WorldError> {
    let moved = |object: &Object| {
        let mut object = object.clone();
        for (axis, by) in ["x", "y", "z"].into_iter().zip(offset) {
            if let Some(&Value::Float(at)) = object.value(axis) {
                object.set_value(axis, Some(Value::Float(at + f64::from(by))));
            }
        }
        object
    };
    let moved = Snapshot::new().with_objects(objects.objects().map(|own| (own.id(), moved(own.data()))))?;
    let mut ids: Vec<_> = moved.objects().map(|object| object.id()).collect();
    ids.sort_unstable();
    let mut edit = world.object_edit();
    edit.clone_from_snapshot(&moved, &ids)?;
    Ok(edit.finish().into())
}
