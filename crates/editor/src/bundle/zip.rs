//! The files in a zip. They are unpacked into memory one at a time, and never onto a disk.

use super::MOST_FILES;
use anyhow::{Context, Result, ensure};
use rawzip::{CompressionMethod, ZipArchive, ZipArchiveEntryWayfinder, ZipSliceArchive};
use std::io::{self, Read};
use std::sync::Arc;
use tilecraft::codec::Bytes;

/// Unpacked.
const MOST_OF_A_FILE: u64 = 512 << 20;
const MOST_OF_ALL: u64 = 2 << 30;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    archive: Arc<ZipSliceArchive<Bytes>>,
    place: ZipArchiveEntryWayfinder,
    method: CompressionMethod,
}

/// Each file with its path. Folders and links are passed over.
pub(super) fn list(bytes: Bytes) -> Result<Vec<(String, Entry)>> {
    let archive = Arc::new(ZipArchive::from_slice(bytes).context("it is not a zip, or its end is missing")?);
    let (mut files, mut total) = (Vec::new(), 0u64);
    for record in archive.entries() {
        let record = record.context("its list of files is damaged")?;
        let name = String::from_utf8_lossy(record.file_path().as_bytes()).replace('\\', "/");
        ensure!(name.split('/').all(|part| part != ".."), "the path {name:?} in it leads out of it");
        ensure!(!record.flags().is_encrypted(), "it has a password; unpack it, and drop the folder");
        total = total.saturating_add(record.uncompressed_size_hint());
        ensure!(
            total <= MOST_OF_ALL,
            "it unpacks to more than {} GiB; drop only the folder that you need",
            MOST_OF_ALL >> 30
        );
        ensure!(files.len() < MOST_FILES, "it has more than {MOST_FILES} files");
        if !record.is_dir() && !record.mode().is_symlink() {
            let entry = Entry {
                archive: archive.clone(),
                place: record.wayfinder(),
                method: record.compression_method(),
            };
            files.push((name.trim_start_matches('/').to_owned(), entry));
        }
    }
    Ok(files)
}

impl Entry {
    pub(super) fn read(&self) -> io::Result<Bytes> {
        let damaged =
            |error: &dyn std::fmt::Display| io::Error::other(format!("it is damaged in the zip: {error}"));
        let (entry, size) = (
            self.archive.get_entry(self.place).map_err(|error| damaged(&error))?,
            self.place.uncompressed_size_hint(),
        );
        if size > MOST_OF_A_FILE {
            return Err(io::Error::other(format!("it unpacks to more than {} MiB", MOST_OF_A_FILE >> 20)));
        }
        let unpacked: Box<dyn Read> = match self.method {
            CompressionMethod::STORE => Box::new(entry.data()),
            CompressionMethod::DEFLATE => Box::new(flate2::bufread::DeflateDecoder::new(entry.data())),
            other => {
                return Err(io::Error::other(format!(
                    "the zip packs it by {other}; unpack the zip, and drop the folder"
                )));
            }
        };
        // One byte more than it claims is enough to show that it lies.
        let mut bytes = Vec::new();
        entry
            .verifying_reader(unpacked.take(size + 1))
            .read_to_end(&mut bytes)
            .map_err(|error| damaged(&error))?;
        Ok(bytes.into())
    }
}
