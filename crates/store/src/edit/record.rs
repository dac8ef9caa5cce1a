//! A delta in few bytes.

use super::{Delta, EncodedCells};
use crate::{CellError, Transaction};
use tilecraft_morsels::{Change, Name, Snapshot, StoreError, Value};

/// A [`Delta`] in few bytes. It holds no chunk and no id of a world's, so it outlasts whatever is evicted or reopened.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Each lies over those before it.
    before: Box<[EncodedCells]>,
    after: EncodedCells,
    objects: Box<[Change]>,
}

impl Record {
    /// Encodes a delta.
    ///
    /// # Errors
    /// If a value refuses to be written.
    pub fn new(delta: &Delta) -> Result<Self, CellError> {
        let before =
            Some(EncodedCells::new(&delta.before)?).into_iter().filter(|own| !own.is_empty()).collect();
        Ok(Self { before, after: EncodedCells::new(&delta.after)?, objects: delta.objects.changes().into() })
    }

    /// That of the edit that `undo` takes back, without the new values, if its cells are encoded already.
    pub fn of_encoded(undo: &Transaction) -> Option<Self> {
        let before = undo.steps.iter().map(|step| step.encoded().cloned()).collect::<Option<Box<_>>>();
        let (before, mut objects) = (before.filter(|all| !all.is_empty())?, undo.objects.inverse());
        objects.squash();
        Some(Self { before, after: EncodedCells::default(), objects: objects.changes().into() })
    }

    /// Its changes to objects.
    pub fn objects(&self) -> tilecraft_morsels::Transaction {
        self.objects.to_vec().into()
    }

    /// Decodes it.
    pub fn delta(&self) -> Delta {
        let (before, after) = (EncodedCells::decode(&self.before), EncodedCells::decode([&self.after]));
        Delta { before, after, objects: self.objects() }
    }

    /// [`Delta::into_undo`], with the cells still encoded.
    ///
    /// # Errors
    /// As for that.
    pub fn undo(&self, objects: &Snapshot) -> Result<Transaction, StoreError> {
        let objects = super::overwriting(&self.objects().inverse(), objects)?;
        Ok(self.before.iter().cloned().fold(objects.into(), Transaction::write_encoded))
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
        let cells = self.before.iter().chain([&self.after]).map(EncodedCells::len).sum::<usize>();
        cells
            + size_of_val(&*self.before)
            + size_of_val(&*self.objects)
            + self.objects.iter().map(heap).sum::<usize>()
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
