//! The files in a kit's folder.

use crate::bundle::{MOST_FILES, is_hidden};
use anyhow::{Context, Result, ensure};
use std::io::{self, Write};
use std::path::Path;
use tilecraft::codec::Bytes;
use tilecraft::codec::file::{IfExists, NewFile};
use tilecraft::stream::asset::{AssetPath, AssetSource, Folder};

/// The paths of the files in and under a folder. Hidden files are passed over, and so are links to folders.
pub(crate) fn list_folder(root: &Path) -> Result<Vec<String>> {
    let (mut files, mut folders, mut seen) = (Vec::new(), vec![String::new()], 0);
    while let Some(folder) = folders.pop() {
        let unreadable = || format!("cannot read the folder {}", root.join(&folder).display());
        for entry in std::fs::read_dir(root.join(&folder)).with_context(unreadable)? {
            let entry = entry.with_context(unreadable)?;
            seen += 1;
            ensure!(
                seen <= MOST_FILES,
                "{} has more than {MOST_FILES} files; choose a folder in it",
                root.display()
            );
            match entry.file_name().to_string_lossy() {
                name if is_hidden(&name) => {}
                name if entry.file_type()?.is_dir() => folders.push(format!("{folder}{name}/")),
                name => files.push(format!("{folder}{name}")),
            }
        }
    }
    Ok(files)
}

/// A link that leads out of the folder is refused.
pub(crate) fn read_within(folder: &Path, path: &AssetPath) -> io::Result<Bytes> {
    Folder::new(folder).read(path)
}

/// A pipe or a device is refused, and so is a file of more than 1 GiB.
pub(crate) fn read_ordinary(file: &Path) -> io::Result<Bytes> {
    let file = file.canonicalize()?;
    let name = AssetPath::new(&file.file_name().unwrap_or_default().to_string_lossy());
    read_within(&file.with_file_name(""), &name.map_err(io::Error::other)?)
}

/// The path from a folder to one in it, with a `/` after each part.
pub(crate) fn way_down(top: &Path, folder: &Path) -> Option<String> {
    let folder = Path::new(".").join(folder).canonicalize().ok()?;
    folder.strip_prefix(top).ok()?.iter().map(|part| Some(format!("{}/", part.to_str()?))).collect()
}

/// Writes a file whole or not at all, and fails if there is one.
pub(crate) fn create_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        std::fs::create_dir_all(path.with_file_name(""))?;
        let mut file = NewFile::create(path, IfExists::Refuse)?;
        file.write_all(bytes)?;
        anyhow::Ok(file.finish()?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
