//! The messages, and their bytes. `docs/live.md` specifies them.

use crate::{PeerId, Presence};
use tilecraft_codec::{Bytes, ReadError, Reader, WriteError, Writer};
use tilecraft_grid::ChunkKey;
use tilecraft_morsels::{self as morsels, Snapshot};
use tilecraft_store::edit::{Budget, Maps, read_key, write_key};
use tilecraft_store::layout::StoredKind;
use tilecraft_world::{RawCells, Settings};

const MAGIC: &[u8] = b"TCLV";
const VERSION: u64 = 3;

/// The most chunks that one message may ask for.
pub(crate) const MAX_FETCH: usize = 64;
/// The most edits that a client may have sent and not heard back about.
pub(crate) const WINDOW: usize = 256;

/// A point in the edits of one run of a hub.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    /// Never 0, which stands for no run.
    pub(crate) run: u64,
    pub(crate) revision: u64,
}

/// The numbers of edits that were refused, each with the reason.
pub(crate) type Refusals = Vec<(u64, String)>;

#[derive(Debug)]
pub(crate) enum ToHub {
    /// `session` is 0 for a new one.
    Hello {
        token: String,
        session: u64,
        position: Position,
    },
    /// The client has heard the outcome of every edit up to `settled`.
    Edit {
        number: u64,
        settled: u64,
        proposal: Bytes,
    },
    Fetch(Vec<(String, ChunkKey)>),
    Presence(Presence),
    Goodbye,
    /// For the piece of the tileset's files that begins at this byte.
    Files(u64),
}

#[derive(Debug)]
pub(crate) enum ToReplica {
    Welcome(Box<Welcome>),
    Applied { revision: u64, author: PeerId, number: u64, cells: Maps, objects: morsels::Transaction },
    Refused { number: u64, reason: String },
    Chunk { map: String, key: ChunkKey, cells: Result<RawCells, String> },
    Presence { peer: PeerId, presence: Option<Presence> },
    Rejected(String),
    Files { total: u64, piece: Bytes },
}

#[derive(Debug)]
pub(crate) struct Welcome {
    pub(crate) peer: PeerId,
    pub(crate) session: u64,
    pub(crate) position: Position,
    /// The last edit of the session that the hub has dealt with.
    pub(crate) last: u64,
    pub(crate) refusals: Refusals,
    pub(crate) message_bytes: u64,
    pub(crate) edit_cells: u64,
    pub(crate) settings: Settings,
    pub(crate) tileset: String,
    /// Those that the tileset lacks.
    pub(crate) kinds: Vec<StoredKind>,
    /// Whether `chunks` are all that there are, and not just those that changed since the client's position.
    pub(crate) whole: bool,
    pub(crate) chunks: Vec<(String, Vec<ChunkKey>)>,
    /// `None` if they have not changed since the client's position.
    pub(crate) objects: Option<Snapshot>,
}

fn list<T>(
    reader: &mut Reader,
    mut item: impl FnMut(&mut Reader) -> Result<T, ReadError>,
) -> Result<Vec<T>, ReadError> {
    (0..reader.count()?).map(|_| item(reader)).collect()
}

fn optional<T>(
    reader: &mut Reader,
    item: impl FnOnce(&mut Reader) -> Result<T, ReadError>,
) -> Result<Option<T>, ReadError> {
    reader.bool()?.then(|| item(reader)).transpose()
}

fn text(reader: &mut Reader) -> Result<String, ReadError> {
    reader.text().map(str::to_owned)
}

/// Text for people, which will be printed.
fn reason(reader: &mut Reader) -> Result<String, ReadError> {
    Ok(reader.text()?.replace(char::is_control, " "))
}

pub(crate) fn write_refusals(writer: &mut Writer, refusals: &Refusals) {
    writer.varint(refusals.len() as u64);
    for (number, reason) in refusals {
        writer.varint(*number);
        writer.text(reason);
    }
}

pub(crate) fn read_refusals(reader: &mut Reader) -> Result<Refusals, ReadError> {
    list(reader, |reader| Ok((reader.varint()?, reason(reader)?)))
}

impl Position {
    fn write(self, writer: &mut Writer) {
        writer.u64(self.run);
        writer.varint(self.revision);
    }

    fn read(reader: &mut Reader) -> Result<Self, ReadError> {
        Ok(Self { run: reader.u64()?, revision: reader.varint()? })
    }
}

impl ToHub {
    pub(crate) fn encode(&self) -> Bytes {
        let mut writer = Writer::new();
        match self {
            Self::Hello { token, session, position } => {
                writer.u8(0);
                writer.bytes(MAGIC);
                writer.varint(VERSION);
                writer.text(token);
                writer.u64(*session);
                position.write(&mut writer);
            }
            Self::Edit { number, settled, proposal } => {
                writer.u8(1);
                writer.varint(*number);
                writer.varint(*settled);
                writer.bytes(proposal);
            }
            Self::Fetch(chunks) => {
                writer.u8(2);
                writer.varint(chunks.len() as u64);
                for (map, key) in chunks {
                    writer.text(map);
                    write_key(&mut writer, *key);
                }
            }
            Self::Presence(presence) => {
                writer.u8(3);
                presence.write(&mut writer);
            }
            Self::Goodbye => writer.u8(4),
            Self::Files(offset) => {
                writer.u8(5);
                writer.varint(*offset);
            }
        }
        writer.into_vec().into()
    }

    pub(crate) fn decode(bytes: Bytes) -> Result<Self, ReadError> {
        let reader = &mut Reader::new(bytes);
        let message = match reader.u8()? {
            0 => {
                reader.magic(MAGIC)?;
                let version = reader.varint()?;
                if version != VERSION {
                    return Err(
                        reader.invalid(format!("it speaks version {version}, and the server {VERSION}"))
                    );
                }
                Self::Hello {
                    token: text(reader)?,
                    session: reader.u64()?,
                    position: Position::read(reader)?,
                }
            }
            1 => Self::Edit {
                number: reader.varint()?,
                settled: reader.varint()?,
                proposal: reader.bytes(reader.rest().len())?,
            },
            2 => {
                let chunks =
                    (0..reader.varint_up_to(MAX_FETCH)?).map(|_| Ok((text(reader)?, read_key(reader)?)));
                Self::Fetch(chunks.collect::<Result<_, ReadError>>()?)
            }
            3 => Self::Presence(Presence::read(reader)?),
            4 => Self::Goodbye,
            5 => Self::Files(reader.varint()?),
            other => return Err(reader.invalid(format!("{other} is not a sort of message"))),
        };
        reader.finish().map(|()| message)
    }
}

impl ToReplica {
    pub(crate) fn encode(&self) -> Result<Bytes, WriteError> {
        let mut writer = Writer::new();
        match self {
            Self::Welcome(welcome) => {
                writer.u8(0);
                welcome.write(&mut writer)?;
            }
            Self::Applied { revision, author, number, cells, objects } => {
                writer.u8(1);
                [*revision, author.0, *number].into_iter().for_each(|part| writer.varint(part));
                cells.write(&mut writer)?;
                writer.bool(!objects.is_empty());
                if !objects.is_empty() {
                    writer.value(objects)?;
                }
            }
            Self::Refused { number, reason } => {
                writer.u8(2);
                writer.varint(*number);
                writer.text(reason);
            }
            Self::Chunk { map, key, cells } => {
                writer.u8(3);
                writer.text(map);
                write_key(&mut writer, *key);
                writer.bool(cells.is_ok());
                match cells {
                    Ok(cells) => writer.value(cells)?,
                    Err(reason) => writer.text(reason),
                }
            }
            Self::Presence { peer, presence } => {
                writer.u8(4);
                writer.varint(peer.0);
                writer.bool(presence.is_some());
                presence.iter().for_each(|presence| presence.write(&mut writer));
            }
            Self::Rejected(reason) => {
                writer.u8(5);
                writer.text(reason);
            }
            Self::Files { total, piece } => {
                writer.u8(6);
                writer.varint(*total);
                writer.buffer(piece);
            }
        }
        Ok(writer.into_vec().into())
    }

    pub(crate) fn decode(bytes: Bytes) -> Result<Self, ReadError> {
        let reader = &mut Reader::new(bytes);
        let budget = &mut Budget::of(reader);
        let message = match reader.u8()? {
            0 => Self::Welcome(Box::new(Welcome::read(reader)?)),
            1 => Self::Applied {
                revision: reader.varint()?,
                author: PeerId(reader.varint()?),
                number: reader.varint()?,
                cells: Maps::read(reader, budget)?,
                objects: optional(reader, Reader::value)?.unwrap_or_default(),
            },
            2 => Self::Refused { number: reader.varint()?, reason: reason(reader)? },
            3 => Self::Chunk {
                map: text(reader)?,
                key: read_key(reader)?,
                cells: if reader.bool()? { Ok(reader.value()?) } else { Err(reason(reader)?) },
            },
            4 => {
                Self::Presence { peer: PeerId(reader.varint()?), presence: optional(reader, Presence::read)? }
            }
            5 => Self::Rejected(reason(reader)?),
            6 => Self::Files { total: reader.varint()?, piece: reader.buffer()? },
            other => return Err(reader.invalid(format!("{other} is not a sort of message"))),
        };
        reader.finish().map(|()| message)
    }
}

impl Welcome {
    fn write(&self, writer: &mut Writer) -> Result<(), WriteError> {
        writer.varint(self.peer.0);
        writer.u64(self.session);
        self.position.write(writer);
        writer.varint(self.last);
        write_refusals(writer, &self.refusals);
        writer.varint(self.message_bytes);
        writer.varint(self.edit_cells);
        writer.value(&self.settings)?;
        writer.text(&self.tileset);
        writer.value(&self.kinds)?;
        writer.bool(self.whole);
        writer.varint(self.chunks.len() as u64);
        for (map, keys) in &self.chunks {
            writer.text(map);
            writer.varint(keys.len() as u64);
            keys.iter().for_each(|&key| write_key(writer, key));
        }
        writer.bool(self.objects.is_some());
        self.objects.iter().try_for_each(|objects| writer.value(objects))
    }

    fn read(reader: &mut Reader) -> Result<Self, ReadError> {
        Ok(Self {
            peer: PeerId(reader.varint()?),
            session: reader.u64()?,
            position: Position::read(reader)?,
            last: reader.varint()?,
            refusals: read_refusals(reader)?,
            message_bytes: reader.varint()?,
            edit_cells: reader.varint()?,
            settings: reader.value()?,
            tileset: text(reader)?,
            kinds: reader.value()?,
            whole: reader.bool()?,
            chunks: list(reader, |reader| Ok((text(reader)?, list(reader, read_key)?)))?,
            objects: optional(reader, Reader::value)?,
        })
    }
}
