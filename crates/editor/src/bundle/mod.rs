//! Files that arrive together: a folder, a zip, or several that were dropped at once. None is read until it is wanted.

mod zip;

use crate::session::Source;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::Arc;
use tilecraft::codec::Bytes;
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft_formats::Linked;

pub(crate) const MOST_FILES: usize = 100_000;

#[derive(Clone, Debug)]
enum Entry {
    Bytes(Bytes),
    Zipped(zip::Entry),
    Path(PathBuf),
}

#[derive(Clone, Debug)]
pub(crate) struct Bundle {
    /// Of the folder or the zip, or else of the first file.
    pub(crate) name: String,
    /// If it is all of one folder on this computer.
    pub(crate) folder: Option<PathBuf>,
    /// If its files were picked from a folder on this computer, in which they may name others.
    home: Option<PathBuf>,
    files: Arc<BTreeMap<AssetPath, Entry>>,
}

pub(crate) fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|other| own.eq_ignore_ascii_case(other)))
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Whether a file or a folder is one that a system adds, or that is not meant to be seen.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "__MACOSX"
}

impl Bundle {
    /// Lists what is in a folder, a zip, or several sources.
    pub(crate) fn open(source: Source) -> Result<Self> {
        let sources = if let Source::Several(sources) = source { sources } else { vec![source] };
        let first = sources.first().context("there are no files in it")?;
        // A browser names each file of a folder by its path.
        let name = first.name().split('/').next().unwrap_or_default().to_owned();
        let (mut files, mut folder, mut home) = (Vec::new(), None, None);
        let is_folder = first.is_folder() || first.name() != name;
        for source in &sources {
            let own = source.name();
            let entry = match source {
                Source::Path(path) if source.is_folder() => {
                    let inside = crate::host::list_folder(path)?.into_iter();
                    let top = if sources.len() == 1 { String::new() } else { own + "/" };
                    files.extend(inside.map(|name| (format!("{top}{name}"), Entry::Path(path.join(name)))));
                    (folder, home) = (Some(path.clone()).filter(|_| sources.len() == 1), None);
                    continue;
                }
                Source::Path(path) => Entry::Path(path.clone()),
                Source::Bytes(_, bytes) => Entry::Bytes(bytes.clone()),
                _ => anyhow::bail!("{own} is not a file"),
            };
            if has_extension(&own, &["zip"]) && !own.contains('/') {
                let inside = zip::list(entry.read()?).with_context(|| format!("cannot read {own}"))?;
                let top = if sources.len() == 1 { String::new() } else { format!("{}/", stem(&own)) };
                files.extend(
                    inside.into_iter().map(|(name, entry)| (format!("{top}{name}"), Entry::Zipped(entry))),
                );
            } else {
                if let Entry::Path(path) = &entry {
                    home = home.or(Some(path.with_file_name("")));
                }
                files.push((own, entry));
            }
        }
        ensure!(
            files.len() <= MOST_FILES,
            "{name} has more than {MOST_FILES} files; choose only those that you need"
        );
        let usable = |(name, entry): (String, Entry)| {
            Some((AssetPath::new(&name).ok().filter(|path| !path.as_str().split('/').any(is_hidden))?, entry))
        };
        let mut files = BTreeMap::from_iter(files.into_iter().filter_map(usable));
        // The folder that a zip wraps all its files in is no part of their paths.
        let top = files.keys().next().and_then(|path| Some(format!("{}/", path.as_str().split_once('/')?.0)));
        if let Some(top) =
            top.filter(|top| folder.is_none() && files.keys().all(|path| path.as_str().starts_with(top)))
        {
            files = files
                .into_iter()
                .filter_map(|(path, entry)| usable((path.as_str()[top.len()..].into(), entry)))
                .collect();
        }
        let name = if is_folder { name } else { stem(&name).to_owned() };
        Ok(Self { name, folder, home, files: Arc::new(files) })
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &AssetPath> {
        self.files.keys()
    }

    /// The folder on this computer that its paths start from, if there is one.
    pub(crate) fn root(&self) -> Option<&std::path::Path> {
        self.folder.as_deref().or(self.home.as_deref())
    }

    /// Where one of its files is on this computer, unless it is only in memory.
    pub(crate) fn on_disk(&self, path: &AssetPath) -> Option<PathBuf> {
        if let Some(Entry::Path(file)) = self.files.get(path) { Some(file.clone()) } else { None }
    }

    /// The file that a path most likely means. Files that are dropped together have lost their folders, and art that was made
    /// on Windows often has a name in another case. So it is the one file whose path ends most like this one.
    pub(crate) fn find(&self, path: &str) -> Option<&AssetPath> {
        if let Some((exact, _)) = AssetPath::new(path).ok().and_then(|path| self.files.get_key_value(&path)) {
            return Some(exact);
        }
        let likeness = |own: &AssetPath| {
            let parts = own.as_str().rsplit('/').zip(path.rsplit(['/', '\\']));
            parts.take_while(|(own, wanted)| own.eq_ignore_ascii_case(wanted)).count()
        };
        let most = self.paths().map(likeness).max().filter(|most| *most > 0)?;
        let mut best = self.paths().filter(|own| likeness(own) == most);
        best.next().filter(|_| best.next().is_none())
    }

    /// [`find`](Self::find), for a path that the file `from` holds.
    pub(crate) fn find_from(&self, from: &AssetPath, path: &str) -> Option<&AssetPath> {
        self.find(from.sibling(path).as_ref().map_or(path, AssetPath::as_str))
    }

    /// The files that `from` may name, for an import: those that `first` has, and then its own.
    pub(crate) fn linked(&self, from: &AssetPath, first: Linked) -> Linked {
        let (own, file, beside) = (self.clone(), from.clone(), first.clone());
        let read = move |path: &str, limit| match (beside.read(path, limit), own.find_from(&file, path)) {
            (Err(error), Some(found)) if error.kind() == ErrorKind::NotFound => {
                Ok(own.files[found].read()?.into())
            }
            (result, _) => result,
        };
        let (own, file) = (self.clone(), from.clone());
        Linked::new(read).with_listing(move |folder| {
            first.list(folder).or_else(|_| {
                let marker = file.sibling(&format!("./{folder}/-")).map_err(io::Error::other)?;
                let inside = own
                    .paths()
                    .filter_map(|path| path.as_str().strip_prefix(marker.as_str().strip_suffix('-')?));
                Ok(inside.filter(|name| !name.contains('/')).map(str::to_owned).collect())
            })
        })
    }
}

impl Entry {
    fn read(&self) -> io::Result<Bytes> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.clone()),
            Self::Zipped(entry) => entry.read(),
            Self::Path(path) => crate::host::read_ordinary(path),
        }
    }
}

impl AssetSource for Bundle {
    fn read(&self, path: &AssetPath) -> io::Result<Bytes> {
        // A tileset in a folder will find its files there by their exact paths, and so must a guess at it.
        if let Some(folder) = &self.folder {
            return crate::host::read_within(folder, path);
        }
        let home = self.home.as_ref().filter(|_| !self.files.contains_key(path));
        match home.map(|home| crate::host::read_within(home, path)) {
            Some(Ok(bytes)) => Ok(bytes),
            _ => {
                let lacking =
                    || io::Error::new(ErrorKind::NotFound, "it is not among the files that were given");
                self.files[self.find(path.as_str()).ok_or_else(lacking)?].read()
            }
        }
    }

    fn list(&self) -> Vec<AssetPath> {
        self.paths().cloned().collect()
    }
}
