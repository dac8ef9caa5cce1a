//! Kinds that stand for many files, as `[kinds."prop.*"]` with `model = "props/*.glb"` does.
//!
//! A pack, a URL and a live peer have no folder to list. So the files that a pattern matches are part of the
//! tileset's text: written there by `tileset init`, or added at its end when it is read from a folder.

use crate::document::Mistake;
use crate::kind::Kinds;
use crate::values::File;
use serde::Deserialize;
use std::collections::BTreeMap;
use tilecraft_stream::asset::AssetPath;
use toml::{Table, Value};

/// What comes before each table that is added to a text.
pub(crate) const ADDED: &str = "\n\n[matches.";

/// A path whose file name has one `*`, which stands for one or more characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FilePattern<'a> {
    before: &'a str,
    after: &'a str,
}

impl<'a> FilePattern<'a> {
    /// `None` unless `path` has just one `*`, in its last part.
    pub fn new(path: &'a AssetPath) -> Option<Self> {
        let (before, after) = path.as_str().split_once('*')?;
        (!after.contains(['*', '/'])).then_some(Self { before, after })
    }

    /// The folder of its files, which is empty or ends in `/`.
    pub fn folder(&self) -> &'a str {
        self.before.trim_end_matches(|c| c != '/')
    }

    /// What the `*` stands for in `file`, if that matches. Hidden files do not.
    pub fn capture<'f>(&self, file: &'f AssetPath) -> Option<&'f str> {
        let middle = file.as_str().strip_prefix(self.before)?.strip_suffix(self.after)?;
        let is_hidden = file.as_str()[self.folder().len()..].starts_with('.');
        (!middle.is_empty() && !middle.contains('/') && !is_hidden).then_some(middle)
    }
}

/// One `[matches."PATTERN"]` table.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Matches {
    files: Vec<File>,
}

/// The names of the kinds that each pattern kind has made.
pub(crate) type Made = BTreeMap<String, Vec<String>>;

/// The kinds that are patterns, each with its path.
fn patterns(kinds: &Kinds) -> Vec<(String, AssetPath)> {
    let files = kinds.iter().filter(|(name, _)| name.contains('*'));
    let files = files.filter_map(|(name, kind)| Some((name.clone(), kind.file()?.clone())));
    files.filter(|(_, file)| file.as_str().contains('*')).collect()
}

/// Lists the files of each pattern that has no list, and returns those lists as TOML.
pub(crate) fn complete(
    kinds: &Kinds,
    matches: &mut BTreeMap<String, Matches>,
    list: &dyn Fn(&str) -> Vec<AssetPath>,
) -> String {
    let mut added = String::new();
    for (_, path) in patterns(kinds) {
        let Some(pattern) = FilePattern::new(&path).filter(|_| !matches.contains_key(path.as_str())) else {
            continue;
        };
        let mut files = list(pattern.folder());
        files.retain(|file| pattern.capture(file).is_some());
        files.sort();
        if !files.is_empty() {
            let key = Table::from_iter([(path.to_string(), Value::Table(Table::new()))]).to_string();
            let names = Value::Array(files.iter().map(|file| file.as_str().into()).collect());
            added += &format!("{ADDED}{}\nfiles = {names}", key.trim().trim_start_matches('['));
            matches.insert(path.to_string(), Matches { files: files.into_iter().map(File).collect() });
        }
    }
    added
}

/// Replaces each pattern kind by one for each of its files. A kind that is written out keeps its name.
pub(crate) fn expand(kinds: &mut Kinds, matches: &BTreeMap<String, Matches>) -> Result<Made, Mistake> {
    let (mut made, mut new) = (Made::new(), Kinds::new());
    for (name, path) in patterns(kinds) {
        let fail = |problem: String| {
            Mistake::at("model", format!("kind `{name}`: {problem}")).under(&name).under("kinds")
        };
        let pattern = FilePattern::new(&path)
            .ok_or_else(|| fail("a pattern has one `*`, in the file's name and not in a folder's".into()))?;
        let listed = matches.get(path.as_str()).ok_or_else(|| {
            fail(format!(
                "no file is known to match `{path}`. For a tileset that is read from elsewhere than its \
                 folder, `tilecraft tileset init` writes the list of files into it"
            ))
        })?;
        let kind = kinds.remove(&name).expect("a pattern is a kind");
        let names = made.entry(name.clone()).or_default();
        for File(file) in &listed.files {
            let middle = pattern.capture(file).ok_or_else(|| {
                fail(format!("`{file}` is listed under `matches`, and does not match `{path}`"))
            })?;
            let own = name.replace('*', middle);
            if !kinds.contains_key(&own) && new.insert(own.clone(), kind.with_file(file)).is_some() {
                return Err(fail(format!("the kind `{own}` would be made twice")));
            }
            names.push(own);
        }
    }
    kinds.extend(new);
    Ok(made)
}

/// Wherever a style names a pattern kind, puts the list of the kinds that it made.
pub(crate) fn spread(value: &mut Value, made: &Made) {
    let each = |value: &Value| -> Option<Vec<Value>> {
        let name = value.as_str().or_else(|| value.get("kind")?.as_str())?;
        let with = |own: &String| {
            let mut copy = value.clone();
            *(if copy.is_table() { &mut copy["kind"] } else { &mut copy }) = own.as_str().into();
            copy
        };
        Some(made.get(name)?.iter().map(with).collect())
    };
    match (each(value), value) {
        (Some(all), value) => *value = Value::Array(all),
        (_, Value::Array(list)) => {
            *list = list.iter().flat_map(|own| each(own).unwrap_or_else(|| vec![own.clone()])).collect();
            list.iter_mut().for_each(|own| spread(own, made));
        }
        (_, Value::Table(table)) => table.iter_mut().for_each(|(_, own)| spread(own, made)),
        _ => {}
    }
}
