//! What says that a file's coarse ground is up to date, and where it is not.

use super::map_of;
use crate::layout::{COARSE_SEAL, damaged_blob};
use std::collections::BTreeSet;
use tilecraft_codec::file::{FileError, FileReader, WorldFile};
use tilecraft_codec::{ReadError, Reader, Writer};
use tilecraft_grid::StackKey;

const VERSION: u64 = 2;

/// Only a version that knows of coarse ground renews this after a save. After any other's, there is none.
#[derive(Clone, Debug)]
pub(crate) struct Seal {
    /// Of the tileset that the ground was made with.
    pub(super) fingerprint: u64,
    /// The stacks that have been edited since.
    pub(crate) edited: BTreeSet<StackKey>,
}

impl Seal {
    /// It reads nothing of a file that has no coarse ground.
    pub(crate) fn read(file: &FileReader) -> Result<Option<Self>, FileError> {
        if file.catalog().chunk_count(&map_of(1)) == 0 {
            return Ok(None);
        }
        let decode = |bytes| -> Result<_, ReadError> {
            let reader = &mut Reader::new(bytes);
            if reader.varint()? != VERSION {
                return Ok(None);
            }
            let fingerprint = reader.u64()?;
            let edited = (0..reader.count()?).map(|_| Ok(StackKey::new(reader.i32()?, reader.i32()?)));
            Ok(Some(Self { fingerprint, edited: edited.collect::<Result<_, ReadError>>()? }))
        };
        file.seal(COARSE_SEAL)?
            .map_or(Ok(None), decode)
            .map_err(|error| damaged_blob(file, COARSE_SEAL, error))
    }

    /// The seal to [renew](Self::renew) after a save of these stacks. One that cannot be read is let go.
    pub(crate) fn before_saving(file: &FileReader, stacks: impl Iterator<Item = StackKey>) -> Option<Self> {
        let mut seal = Self::read(file).ok()??;
        seal.edited.extend(stacks);
        Some(seal)
    }

    pub(super) fn write(&self, file: &mut WorldFile) -> Result<(), FileError> {
        let mut writer = Writer::new();
        writer.varint(VERSION);
        writer.u64(self.fingerprint);
        writer.varint(self.edited.len() as u64);
        self.edited.iter().flat_map(|stack| [stack.x, stack.z]).for_each(|at| writer.i32(at));
        file.seal(COARSE_SEAL, writer.as_slice())
    }

    /// Seals a file again if it has been written to. Should that fail, the save stands, and far views read its chunks.
    pub(crate) fn renew(seal: Option<Self>, file: &mut WorldFile) {
        if let Some(seal) = seal.filter(|_| !matches!(Self::read(file.reader()), Ok(Some(_))))
            && let Err(error) = seal.write(file)
        {
            tracing::warn!(%error, "the coarse ground could not be kept");
        }
    }
}
