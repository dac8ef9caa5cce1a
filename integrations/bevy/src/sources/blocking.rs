//! Sources that read when they are asked. They block, so only workers use them, and a browser has none.

use super::{TilesetFolder, open, public};
use bevy::asset::{AssetPath, AssetServer};
use bevy::tasks::block_on;
use bevy::tasks::futures_lite::{AsyncReadExt, AsyncSeekExt};
use std::fmt;
use std::io::{self, SeekFrom};
use std::ops::Range;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::Source;
use tilecraft::stream::asset::{self, AssetSource};

/// A world file that stays where it is, and is read by range.
pub(crate) struct Ranges {
    pub(crate) server: AssetServer,
    pub(crate) path: AssetPath<'static>,
    pub(crate) size: u64,
}

impl fmt::Debug for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Ranges").field(&public(&self.path)).finish()
    }
}

impl Source for Ranges {
    fn size(&self) -> io::Result<u64> {
        Ok(self.size)
    }

    fn read(&self, range: Range<u64>) -> io::Result<Bytes> {
        let length = range.end.checked_sub(range.start).filter(|_| range.end <= self.size);
        let length = length.and_then(|length| usize::try_from(length).ok());
        let mut bytes = vec![0; length.ok_or(io::ErrorKind::UnexpectedEof)?];
        block_on(async {
            let mut reader = open(&self.server, &self.path).await?;
            reader.seekable().map_err(io::Error::other)?.seek(SeekFrom::Start(range.start)).await?;
            reader.read_exact(&mut bytes).await
        })?;
        Ok(bytes.into())
    }

    fn name(&self) -> String {
        public(&self.path)
    }

    fn join_gap(&self) -> u64 {
        // Bevy lends a reader only for a moment, so each read opens the file again.
        32 << 10
    }
}

impl AssetSource for TilesetFolder {
    fn read(&self, path: &asset::AssetPath) -> io::Result<Bytes> {
        block_on(self.fetch(path))
    }

    fn locate(&self, path: &asset::AssetPath) -> String {
        self.place_of(path)
    }
}
