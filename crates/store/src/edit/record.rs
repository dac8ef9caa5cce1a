//! A delta in few bytes.

use crate::CellError;
use crate::edit::delta::{Delta, Maps};
use crate::edit::raw::Budget;
use tilecraft_codec::file::FileError;
use tilecraft_codec::{Bytes, Reader, Writer};
use tilecraft_morsels::{Change, Name, Transaction, Value};

/// A [`Delta`] in few bytes. It holds no chunk and no id of a world's, so it outlasts whatever is evicted or reopened.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The cells before and after, encoded.
    cells: Bytes,
    objects: Box<[Change]>,
}

impl Record {
    /// Encodes a delta.
    ///
    /// # Errors
    /// If a value refuses to be written.
    pub fn new(delta: &Delta) -> Result<Self, CellError> {
        let mut writer = Writer::new();
        [&delta.before, &delta.after]
            .iter()
            .try_for_each(|maps| maps.write(&mut writer))
            .map_err(FileError::from)?;
        Ok(Self { cells: Bytes::copy_from_slice(writer.as_slice()), objects: delta.objects.changes().into() })
    }

    /// Decodes it.
    pub fn delta(&self) -> Delta {
        if self.cells.is_empty() {
            return Delta::default();
        }
        let (mut reader, mut budget) = (Reader::new(self.cells.clone()), Budget::UNLIMITED);
        let mut maps = || Maps::read(&mut reader, &mut budget).expect("a record reads back");
        Delta { before: maps(), after: maps(), objects: Transaction::from(self.objects.to_vec()) }
    }

    /// About how much heap it keeps alive. A buffer counts in full, though the world may share it.
    pub fn bytes(&self) -> usize {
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
