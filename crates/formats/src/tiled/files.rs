//! The map, and the files that it names.

use super::element::{Budget, Element, Parsed};
use super::{TiledError, json, xml};
use crate::Linked;
use crate::import::{Input, quoted};
use std::collections::{BTreeMap, HashMap};
use std::io::{ErrorKind, Read, SeekFrom};
use std::rc::Rc;

const MAX_FILE: u64 = 128 << 20;
/// Of all the files that a map names, however often it names each.
const MAX_LINKED: u64 = 512 << 20;
const MAX_PATH: usize = 4096;

pub(super) struct Files<'a> {
    pub(super) linked: &'a Linked,
    pub(super) budget: Budget,
    bytes_read: u64,
    documents: HashMap<String, Option<Rc<Element>>>,
    /// For each sort of file, the paths that could not be read, and why.
    pub(super) missing: BTreeMap<&'static str, BTreeMap<String, String>>,
}

/// Where `path` leads from the imported file's folder, if it is written in the file at `from`.
pub(super) fn resolve(from: &str, path: &str) -> String {
    let path: String = path.chars().take(MAX_PATH).map(|c| if c == '\\' { '/' } else { c }).collect();
    if path.starts_with('/') || path.contains(':') {
        return path;
    }
    let mut parts: Vec<_> = from.split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", Some(&last)) if !matches!(last, "" | "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

impl<'a> Files<'a> {
    pub(super) fn new(linked: &'a Linked) -> Self {
        let (budget, bytes_read, documents, missing) = Default::default();
        Self { linked, budget, bytes_read, documents, missing }
    }

    /// The imported file, which is a map or a world.
    pub(super) fn root(&mut self, input: &mut dyn Input) -> Parsed<Element> {
        let length = input.seek(SeekFrom::End(0)).map_err(TiledError::new)?;
        if length > MAX_FILE {
            let limit = MAX_FILE >> 20;
            return Err(TiledError::new(format!(
                "a Tiled map may have {limit} MiB; save its layers compressed"
            )));
        }
        let mut bytes = Vec::with_capacity(length as usize);
        input.rewind().and_then(|()| input.take(length).read_to_end(&mut bytes)).map_err(TiledError::new)?;
        self.parse(bytes, &["map", "world"])
    }

    /// One of a world's maps, and what it took of the budget. `None`, with a note, if there is no such file.
    pub(super) fn map(&mut self, path: &str) -> Parsed<Option<(Element, usize)>> {
        let (bytes, before) = match self.linked.read(path, MAX_FILE.min(MAX_LINKED - self.bytes_read)) {
            Ok(bytes) => (bytes, self.budget.spent()),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(self.miss(path, "map", "not found"));
            }
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                let [one, all] = [MAX_FILE, MAX_LINKED].map(|bytes| bytes >> 20);
                let problem = format!("a map may have {one} MiB, and all of a world's files {all} MiB");
                return Err(TiledError::new(problem).in_file(path));
            }
            Err(error) => return Err(TiledError::new(error).in_file(path)),
        };
        self.bytes_read += bytes.len() as u64;
        let map = self.parse(bytes, &["map"]).map_err(|error| error.in_file(path))?;
        Ok(Some((map, self.budget.spent() - before)))
    }

    /// Messages name the first of `sorts`.
    fn parse(&mut self, bytes: Vec<u8>, sorts: &[&str]) -> Parsed<Element> {
        let wanted = sorts[0];
        let text = tilecraft::decode_text(&bytes).map_err(TiledError::new)?;
        drop(bytes);
        let root = match text.trim_start().chars().next() {
            Some('<') => xml::parse(&text, &mut self.budget)?,
            Some('{') => json::parse(&text, &mut self.budget)?,
            _ => {
                return Err(TiledError::new(format!(
                    "it is neither XML nor JSON, so it is not a Tiled {wanted}"
                )));
            }
        };
        match root.name.as_str() {
            found if sorts.contains(&found) => Ok(root),
            found @ ("map" | "tileset" | "template" | "world" | "project") => {
                Err(TiledError::new(format!("it is a Tiled {found}, not a {wanted}")))
            }
            found => Err(TiledError::new(format!("it holds {}, not a Tiled {wanted}", quoted(found)))),
        }
    }

    /// `None`, with the reason kept for a note, if it cannot be read.
    pub(super) fn read(&mut self, path: &str, sort: &'static str) -> Option<Vec<u8>> {
        match self.linked.read(path, MAX_FILE.min(MAX_LINKED - self.bytes_read)) {
            Ok(bytes) => {
                self.bytes_read += bytes.len() as u64;
                Some(bytes)
            }
            Err(error) if error.kind() == ErrorKind::NotFound => self.miss(path, sort, "not found"),
            Err(error) => self.miss(path, sort, error),
        }
    }

    pub(super) fn miss<T>(&mut self, path: &str, sort: &'static str, why: impl ToString) -> Option<T> {
        self.missing
            .entry(sort)
            .or_default()
            .insert(tilecraft::Url::hide(path).into_owned(), why.to_string());
        None
    }

    /// A tileset, a template or a project, read once. One that is missing is no error, but one that is bad is.
    pub(super) fn document(&mut self, path: &str, sort: &'static str) -> Parsed<Option<Rc<Element>>> {
        let known = self.documents.get(path);
        if let Some(known) = known.filter(|known| known.as_ref().is_none_or(|root| root.name == sort)) {
            return Ok(known.clone());
        }
        self.budget.spend(2 * path.len() + 256)?;
        let root = self.read(path, sort).map(|bytes| self.parse(bytes, &[sort])).transpose();
        let root = root.map_err(|error| error.in_file(path))?.map(Rc::new);
        self.documents.insert(path.to_owned(), root.clone());
        Ok(root)
    }
}
