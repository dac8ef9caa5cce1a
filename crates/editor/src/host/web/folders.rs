//! A page has no folders of its own. The files of one that is dropped or chosen come as bytes.

use anyhow::Result;
use std::io::{self, ErrorKind};
use std::path::Path;
use tilecraft::codec::Bytes;
use tilecraft::stream::asset::AssetPath;

pub(crate) fn list_folder(_: &Path) -> Result<Vec<String>> {
    Err(io::Error::from(ErrorKind::Unsupported).into())
}

pub(crate) fn read_within(_: &Path, _: &AssetPath) -> io::Result<Bytes> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn read_ordinary(_: &Path) -> io::Result<Bytes> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) fn way_down(_: &Path, _: &Path) -> Option<String> {
    None
}

pub(crate) fn create_file(_: &Path, _: &[u8]) -> Result<()> {
    Err(io::Error::from(ErrorKind::Unsupported).into())
}
