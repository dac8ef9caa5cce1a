//! The rows of `manifest.tsv`.

use anyhow::{Result, ensure};
use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

pub(crate) struct Row<'a>(HashMap<&'a str, &'a str>, &'a Path);

pub(crate) fn rows<'a>(folder: &'a Path, text: &'a str) -> impl Iterator<Item = Row<'a>> {
    let mut lines = text.lines().filter(|line| !line.is_empty());
    let header = lines.next().unwrap_or_default();
    lines.map(move |line| Row(header.split('\t').zip(line.split('\t')).collect(), folder))
}

impl<'a> Row<'a> {
    /// Empty if the column does not apply.
    pub(crate) fn field(&self, column: &str) -> &'a str {
        self.0.get(column).copied().unwrap_or_default()
    }

    pub(crate) fn file(&self) -> PathBuf {
        self.1.join(self.field("path"))
    }

    /// Fails unless the column holds `found`, with `separator` between the numbers.
    pub(crate) fn expect<T: Display>(&self, column: &str, found: &[T], separator: &str) -> Result<()> {
        let found = found.iter().map(T::to_string).collect::<Vec<_>>().join(separator);
        ensure!(found == self.field(column), "{column} is {found}, not {}", self.field(column));
        Ok(())
    }
}
