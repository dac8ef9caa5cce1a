//! What a user can ask of a session, and what it can ask back.

use super::export::Export;
use super::open::{NewWorld, Sample};
use super::recovery::Record;
use crate::document::{Document, Origin};
use std::path::{Path, PathBuf};
use tilecraft::codec::Bytes;
use tilecraft::document::{Form, Side};
use tilecraft::{CellBox, Url};
use tilecraft_formats::heightmap::{self, Encoding};

/// A file to read.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Path(PathBuf),
    /// With its name.
    #[cfg_attr(not(any(test, target_arch = "wasm32")), expect(dead_code, reason = "a desktop has paths"))]
    Bytes(String, Bytes),
    /// Of a file, or of a live server.
    Url(Url),
}

impl Source {
    pub(crate) fn parse(text: &str) -> Self {
        // A browser has no paths, so there it is a URL from the page's.
        let is_url = !crate::host::HAS_FILES || Url::recognise(text).is_some() && !Path::new(text).exists();
        if is_url { Self::Url(Url::new(text)) } else { Self::Path(text.into()) }
    }

    /// Its last part.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Path(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            Self::Bytes(name, _) => name.clone(),
            Self::Url(url) => {
                url.to_string().trim_end_matches('/').rsplit('/').next().unwrap_or_default().into()
            }
        }
    }

    pub(crate) fn is_world(&self) -> bool {
        matches!(self, Self::Url(_)) || Form::for_path(self.name()).is_some()
    }
}

/// What a file is chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Open,
    Import,
    SaveAs,
    Export(Export),
}

impl Purpose {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a world",
            Self::Import => "Import",
            Self::SaveAs => "Save as",
            Self::Export(_) => "Export",
        }
    }

    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::SaveAs | Self::Export(_))
    }

    /// The first is the default.
    pub(crate) fn extensions(self) -> Vec<&'static str> {
        match self {
            Self::Open | Self::SaveAs => vec!["tcw", "tct"],
            Self::Import => {
                let kogama = tilecraft_formats::kogama::FORMATS.iter().map(|format| format.extension());
                ["vox", "tmx", "tmj", "json", "world", "schem", "litematic"]
                    .into_iter()
                    .chain(heightmap::extensions())
                    .chain(kogama)
                    .collect()
            }
            Self::Export(export) => vec![export.extension()],
        }
    }

    /// `path`, with the default extension unless it has one that suits.
    pub(crate) fn completed(self, mut path: PathBuf) -> PathBuf {
        let suits =
            |own: &&str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(own));
        if !self.extensions().iter().any(suits) {
            path.add_extension(self.extensions()[0]);
        }
        path
    }

    pub(crate) fn suggested_name(self, document: &Document) -> String {
        let is_named = Form::for_path(&document.name).is_some();
        let stem =
            if is_named { &document.name[..document.name.len() - ".tcw".len()] } else { &document.name };
        match self {
            Self::Open | Self::Import => String::new(),
            Self::SaveAs if matches!(document.origin, Origin::File(_)) => {
                format!("{stem}-copy{}", &document.name[stem.len()..])
            }
            Self::SaveAs if matches!(document.origin, Origin::Live(_)) => "live-copy.tcw".into(),
            Self::SaveAs if is_named => document.name.clone(),
            Self::Export(Export::Pack) => format!("{stem}-pack.tcw"),
            _ => format!("{stem}.{}", self.extensions()[0]),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    New(NewWorld),
    Sample(Sample),
    Open(Source),
    /// A live world, and the path of a copy of its tileset or nothing.
    Join {
        url: Url,
        tileset: String,
    },
    /// Carries on with the live world at another URL, or with another token.
    Rejoin(Url),
    /// Lists the autosaves, with those that were discarded.
    FindAutosaves,
    /// An autosave's key, and the URL that it lacks.
    Recover(String, Option<Url>),
    /// What a browser last saved, in case its download never became a file.
    LastDownload,
    DiscardAutosave(String),
    Choose(Purpose),
    Import {
        source: Source,
        encoding: Encoding,
        is_new_world: bool,
    },
    Save,
    SaveAs(PathBuf),
    /// Saves into a file that has changed, with this side winning the conflicts, or else a question.
    Merge(Option<Side>),
    Export(Export, PathBuf),
    /// Finds the brushes' faults in all of the world.
    Check,
    Quit,
    /// A step that the user will lose unsaved work for.
    Discarding(Box<Step>),
}

impl Step {
    /// Opens a world, or makes one of any other file.
    pub(crate) fn opening(source: Source) -> Self {
        if source.is_world() {
            Self::Open(source)
        } else {
            Self::Import { source, encoding: Encoding::Grey, is_new_world: true }
        }
    }

    pub(super) fn leaves_document(&self) -> bool {
        matches!(
            self,
            Self::New(_)
                | Self::Sample(_)
                | Self::Open(_)
                | Self::Join { .. }
                | Self::Recover(..)
                | Self::LastDownload
                | Self::Quit
                | Self::Import { is_new_world: true, .. }
        )
    }

    pub(super) fn reads_everything(&self) -> bool {
        matches!(self, Self::SaveAs(_) | Self::Export(..) | Self::Check)
    }
}

/// A question in the window, with the answer so far.
/// It may hold a URL as that is being typed, and so has no `Debug`.
#[derive(Clone)]
pub(crate) enum Dialog {
    Unsaved(Step),
    New(NewWorld),
    Url(String),
    Join {
        url: String,
        tileset: String,
    },
    Rejoin(String),
    /// For the URL that an autosave lacks.
    Address(Record, String),
    /// Stands in for the system's dialog.
    Path(Purpose, String),
    Replace(Purpose, PathBuf),
    Import(Source, Encoding),
    Conflicts(Vec<String>),
    Recover(Vec<Record>),
    Prefab(CellBox, String),
    Map(String, crate::maps::ValueType),
    Help,
}
