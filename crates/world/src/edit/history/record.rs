//! A delta in few bytes.

use crate::WorldError;
use crate::edit::delta::{Delta, Maps};
use tilecraft_codec::file::FileError;
use tilecraft_codec::{Bytes, ReadError, Reader, WriteError, Writer};
use tilecraft_morsels::{Change, Name, Transaction, Value};

/// It holds no chunk and no id of a world's, so it outlasts whatever is evicted or reopened.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// The cells before and after, encoded.
    cells: Bytes,
    objects: Box<[Change]>,
}

impl Record {
    pub(crate) fn new(delta: &Delta) -> Result<Self, WorldError> {
        let mut writer = Writer::new();
        let mut write = |maps: &Maps| {
            writer.varint(maps.0.len() as u64);
            maps.0.iter().try_for_each(|(map, cells)| -> Result<(), WriteError> {
                writer.text(map);
                writer.value(cells)
            })
        };
        write(&delta.before).and_then(|()| write(&delta.after)).map_err(FileError::from)?;
        Ok(Self { cells: Bytes::copy_from_slice(writer.as_slice()), objects: delta.objects.changes().into() })
    }

    pub(crate) fn delta(&self) -> Delta {
        if self.cells.is_empty() {
            return Delta::default();
        }
        let mut reader = Reader::new(self.cells.clone());
        let mut read = || -> Result<Maps, ReadError> {
            let count = reader.count()?;
            let entry = |_| Ok((reader.text()?.into(), crate::RawCells::read_trusted(&mut reader)?));
            Ok(Maps((0..count).map(entry).collect::<Result<_, _>>()?))
        };
        let mut maps = || read().expect("a record reads back");
        Delta { before: maps(), after: maps(), objects: Transaction::from(self.objects.to_vec()) }
    }

    /// About how much heap it keeps alive. A buffer counts in full, though the world may share it.
    pub(crate) fn bytes(&self) -> usize {
        let heap = |change: &Change| match change {
            Change::Create { data, .. } | Change::Delete { data, .. } => {
                let each =
                    |(name, value): (&Name, _)| size_of::<(Name, Value)>() + name.len() + value_bytes(value);
                OBJECT_BYTES + data.properties().map(each).sum::<usize>()
            }
            Change::Set { old, new, .. } => old.iter().chain(new).map(value_bytes).sum(),
        };
        self.cells.len() + size_of_val(&*self.objects) + self.objects.iter().map(heap).sum::<usize>()
    }
}

/// The header of an object's shared data, and a member's node in a set.
const OBJECT_BYTES: usize = 64;
const MEMBER_BYTES: usize = 64;

fn value_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Buffer(buffer) => buffer.len(),
        other => other.as_set().map_or(0, |set| set.len() * MEMBER_BYTES),
    }
}
