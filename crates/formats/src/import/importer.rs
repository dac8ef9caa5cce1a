//! One format that can be imported.

use super::{ImportError, ImportOptions, Input, Output};
use std::{fmt, sync::Arc};

type Read = dyn Fn(&mut dyn Input, &ImportOptions, &mut Output<'_>) -> Result<(), ImportError> + Send + Sync;

/// A format: how to tell its files, and how to read one. Add your own to [`ImportOptions::importers`].
///
/// ```
/// use tilecraft_formats::{ImportOptions, Importer, import};
///
/// let maze = Importer::new("a .maze drawing", |input, _, out| {
///     let wall = out.tile("stone")?;
///     for (z, line) in (0..).zip(std::io::BufRead::lines(input)) {
///         for (x, _) in (0..).zip(line?.chars()).filter(|(_, letter)| *letter == '#') {
///             out.set([x, 0, z], wall)?;
///         }
///     }
///     Ok(())
/// });
/// let mut options = ImportOptions::default();
/// options.importers.push(maze.with_extension("maze"));
/// options.extension = Some("maze".into());
/// assert_eq!(import(b"###\n#.#", &options, |_, _| {})?.fragment.cells.len(), 5);
/// # Ok::<(), tilecraft_formats::ImportError>(())
/// ```
#[derive(Clone)]
pub struct Importer {
    pub(super) description: String,
    extensions: Vec<String>,
    signature: Option<fn(&[u8]) -> bool>,
    /// Whether its extension counts for more than the signature of any other format.
    pub(crate) may_begin_anyhow: bool,
    pub(super) read: Arc<Read>,
}

impl Importer {
    /// `description` names the format in messages, as in "a Tiled map". `read` gets the file at its start.
    pub fn new(
        description: impl Into<String>,
        read: impl Fn(&mut dyn Input, &ImportOptions, &mut Output<'_>) -> Result<(), ImportError>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self {
            description: description.into(),
            extensions: Vec::new(),
            signature: None,
            may_begin_anyhow: false,
            read: Arc::new(read),
        }
    }

    /// With one more extension that its files have, in any case and without the dot.
    #[must_use]
    pub fn with_extension(mut self, extension: impl Into<String>) -> Self {
        self.extensions.push(extension.into());
        self
    }

    /// With a test of a file's first 256 bytes, by which it knows its files under any name.
    #[must_use]
    pub fn with_signature(self, signature: fn(&[u8]) -> bool) -> Self {
        Self { signature: Some(signature), ..self }
    }

    /// Whether it was given this extension, in any case.
    pub fn has_extension(&self, extension: Option<&str>) -> bool {
        self.extensions.iter().any(|own| extension.is_some_and(|given| own.eq_ignore_ascii_case(given)))
    }

    /// `None` if it has no signature.
    pub(super) fn recognises(&self, head: &[u8]) -> Option<bool> {
        self.signature.map(|signature| signature(head))
    }
}

impl fmt::Debug for Importer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Importer").field(&self.description).finish()
    }
}
