//! An autosave as bytes. It never holds a URL's password or query, so recovering may have to ask for the URL.

use anyhow::{Context, Result, bail};
use std::path::PathBuf;
use tilecraft::Url;
use tilecraft::codec::{Bytes, from_bytes, to_bytes};
use tilecraft::stream::asset::AssetPath;
use tilecraft_formats::Files;

const FORM: u8 = 1;
/// The sort of a base that holds a tileset's text and its new files, and then the real sort and base.
const RETILED: &str = "tileset";

/// The form, the document's name, seconds since 1970, the sort of base, the base, and the edits.
type Layout = (u8, String, u64, String, Bytes, Bytes);

/// A URL without its secrets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub(crate) url: Url,
    /// Whether it had none, and so works as it is.
    pub(crate) is_whole: bool,
}

impl From<&Url> for Address {
    fn from(url: &Url) -> Self {
        Self { url: Url::new(&url.to_string()), is_whole: !url.has_secrets() }
    }
}

/// The save that an autosave's edits were made to.
pub(super) enum Base {
    Path(PathBuf),
    Url(Address),
    /// A world's file, and the world on a web server whose tileset it uses.
    Bytes(Bytes, Option<Address>),
    /// A server, the edits that it has yet to answer, and an empty world for a copy of what was in sight.
    Live(Address, Bytes, Bytes),
}

impl Base {
    pub(super) fn address(&self) -> Option<&Address> {
        match self {
            Self::Url(address) | Self::Live(address, ..) => Some(address),
            Self::Bytes(_, home) => home.as_ref(),
            Self::Path(_) => None,
        }
    }
}

pub(super) struct Stored {
    pub(super) name: String,
    /// In seconds since 1970.
    pub(super) time: u64,
    pub(super) base: Base,
    pub(super) edits: Bytes,
    /// The text of a tileset that the world holds, if that has been edited.
    pub(super) tileset: Option<String>,
    /// The files that it has gained since the save.
    pub(super) art: Files,
}

impl Stored {
    pub(super) fn encode(self) -> Result<Vec<u8>> {
        let at = |address: Address, pending: Bytes, file: Bytes| {
            to_bytes(&(address.url.to_string(), address.is_whole, pending, file)).map(Bytes::from)
        };
        let (sort, base) = match self.base {
            Base::Path(path) => ("path", path.to_string_lossy().into_owned().into()),
            Base::Bytes(file, None) => ("bytes", file),
            Base::Url(address) => ("address", at(address, Bytes::new(), Bytes::new())?),
            Base::Bytes(file, Some(home)) => ("download", at(home, Bytes::new(), file)?),
            Base::Live(server, pending, file) => ("live", at(server, pending, file)?),
        };
        let art = Vec::from_iter(self.art.into_iter().map(|(path, bytes)| (path.to_string(), bytes)));
        let (sort, base) = match self.tileset {
            Some(text) => (RETILED, to_bytes(&(text, art, sort.to_owned(), base))?.into()),
            None => (sort, base),
        };
        Ok(to_bytes::<Layout>(&(FORM, self.name, self.time, sort.into(), base, self.edits))?)
    }

    pub(super) fn decode(bytes: Bytes) -> Result<Self> {
        const DAMAGED: &str = "the autosave is damaged";
        let (form, name, time, sort, base, edits): Layout = from_bytes(bytes).context(DAMAGED)?;
        let (tileset, art, sort, base): (_, Vec<(String, Bytes)>, _, _) = if (form, &*sort) == (FORM, RETILED)
        {
            from_bytes(base).map(|(text, art, sort, base)| (Some(text), art, sort, base)).context(DAMAGED)?
        } else {
            (None, Vec::new(), sort, base)
        };
        let text = || std::str::from_utf8(&base).context(DAMAGED);
        let at = || -> Result<(Address, Bytes, Bytes)> {
            let (url, is_whole, pending, file): (String, _, _, _) =
                from_bytes(base.clone()).context(DAMAGED)?;
            Ok((Address { url: Url::new(&url), is_whole }, pending, file))
        };
        let base = match (form, sort.as_str()) {
            (FORM, "path") => Base::Path(text()?.into()),
            (FORM, "bytes") => Base::Bytes(base.clone(), None),
            (FORM, "url") => Base::Url(Address { url: Url::new(text()?), is_whole: true }),
            (FORM, "address") => Base::Url(at()?.0),
            (FORM, "download") => at().map(|(home, _, file)| Base::Bytes(file, Some(home)))?,
            (FORM, "live") => at().map(|(server, pending, file)| Base::Live(server, pending, file))?,
            _ => bail!("a later version of the editor made the autosave of {name}"),
        };
        let art = art.into_iter().map(|(path, bytes)| Ok((AssetPath::new(&path).context(DAMAGED)?, bytes)));
        Ok(Self { name, time, base, edits, tileset, art: art.collect::<Result<_>>()? })
    }
}
