//! What a user can ask of a session, and what it can ask back.

use super::Offer;
use super::export::Export;
use super::open::{NewWorld, Sample};
use super::recovery::Record;
use crate::bundle::{Bundle, has_extension};
use crate::document::{Document, Origin};
use std::path::{Path, PathBuf};
use tilecraft::codec::Bytes;
use tilecraft::document::{Form, Side};
use tilecraft::stream::asset::AssetPath;
use tilecraft::{CellBox, Url};
use tilecraft_formats::heightmap::{self, Encoding};
use tilecraft_formats::kit;

/// A file to read.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Path(PathBuf),
    /// With its name, or its path in a folder that a browser was given.
    #[cfg_attr(not(any(test, target_arch = "wasm32")), expect(dead_code, reason = "a desktop has paths"))]
    Bytes(String, Bytes),
    /// Of a file, or of a live server.
    Url(Url),
    /// Files or folders that were dropped or chosen together.
    Several(Vec<Source>),
    /// One file of those, which may name the others.
    Within(Bundle, AssetPath),
}

impl Source {
    pub(crate) fn parse(text: &str) -> Self {
        // A browser has no paths, so there it is a URL from the page's.
        let is_url = !crate::host::HAS_FILES || Url::recognise(text).is_some() && !Path::new(text).exists();
        if is_url { Self::Url(Url::new(text)) } else { Self::Path(text.into()) }
    }

    /// Of what was dropped or chosen at once.
    pub(crate) fn of_all(mut sources: Vec<Self>) -> Self {
        if sources.len() == 1 { sources.remove(0) } else { Self::Several(sources) }
    }

    /// Its last part.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Path(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            Self::Bytes(name, _) => name.clone(),
            Self::Several(_) => "the files".into(),
            Self::Within(_, path) => path.as_str().rsplit('/').next().unwrap_or_default().into(),
            Self::Url(url) => {
                url.to_string().trim_end_matches('/').rsplit('/').next().unwrap_or_default().into()
            }
        }
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self, Self::Path(path) if path.is_dir())
    }

    /// Whether it must be looked into before anything can be made of it.
    pub(crate) fn is_bundle(&self) -> bool {
        match self {
            Self::Url(_) | Self::Within(..) => false,
            Self::Several(_) => true,
            _ => {
                self.is_folder()
                    || has_extension(&self.name(), &["zip", "toml"])
                    || kit::is_model(&self.name())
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
    /// A kit's zip, or some of its files.
    Kit,
    /// With a kit, a world or a map in it.
    Folder,
    SaveAs,
    Export(Export),
}

impl Purpose {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Open => "Open a world",
            Self::Import => "Import",
            Self::Kit => "Open a kit",
            Self::Folder => "Open a folder",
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
                ["vox", "tmx", "tmj", "json", "world", "schem", "litematic", "zip"]
                    .into_iter()
                    .chain(heightmap::extensions())
                    .chain(kogama)
                    .collect()
            }
            Self::Kit => vec!["zip", "glb", "gltf", "bin", "obj", "mtl", "png", "jpg", "jpeg", "toml"],
            Self::Folder => Vec::new(),
            Self::Export(export) => vec![export.extension()],
        }
    }

    /// `path`, with the default extension unless it has one that suits.
    pub(crate) fn completed(self, mut path: PathBuf) -> PathBuf {
        let suits =
            |own: &&str| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(own));
        if self.writes() && !self.extensions().iter().any(suits) {
            path.add_extension(self.extensions()[0]);
        }
        path
    }

    pub(crate) fn suggested_name(self, document: &Document) -> String {
        let is_named = Form::for_path(&document.name).is_some();
        let stem =
            if is_named { &document.name[..document.name.len() - ".tcw".len()] } else { &document.name };
        match self {
            _ if !self.writes() => String::new(),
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
    /// Looks into a folder, a zip or several files, and asks what to do with them.
    Unpack(Source),
    /// Builds with the models of a kit.
    Kit {
        offer: Offer,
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
        if source.is_bundle() {
            Self::Unpack(source)
        } else if source.is_world() {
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
                | Self::Kit { is_new_world: true, .. }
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
    Join(String),
    Rejoin(String),
    /// For the URL that an autosave lacks.
    Address(Record, String),
    /// Stands in for the system's dialog.
    Path(Purpose, String),
    Replace(Purpose, PathBuf),
    Import(Source, Encoding),
    Offer(Offer),
    Conflicts(Vec<String>),
    Recover(Vec<Record>),
    Prefab(CellBox, String),
    Map(String, crate::maps::ValueType),
    Help,
}
