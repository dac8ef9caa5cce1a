//! A tileset for a kit of models. A folder on this computer gets a file, as from `tilecraft tileset init`. Any other kit goes
//! into the world's own file, with its art.

use super::Offer;
use super::jobs::{Opened, Progress};
use super::open::{self, NewWorld};
use crate::bundle::Bundle;
use crate::host;
use anyhow::{Context, Result, bail};
use tilecraft::stream::asset::{AssetPath, Embedded};
use tilecraft::{Model, Tileset};
use tilecraft_formats::kit::{self, TILESET_NAME};
use tilecraft_formats::{Files, Gathering, art_of, asset_decoder};

/// The side of the ground that a kit's first world has.
const GROUND: u32 = 64;
/// Of the art that a world holds.
const MOST_BYTES: usize = 1 << 30;

/// The models of a kit that could be read.
pub(crate) struct Models {
    pub(super) read: Vec<(AssetPath, Model)>,
    /// All that they need.
    pub(super) files: Files,
    pub(super) warnings: Vec<String>,
}

impl Models {
    pub(super) fn of(offer: &Offer, mut progress: impl FnMut(u64, u64)) -> Result<Self> {
        let (mut read, mut files, mut faults, decode) =
            (Vec::new(), Files::new(), Vec::new(), asset_decoder());
        let (name, mut bytes) = (&offer.bundle.name, 0);
        for (done, path) in (1..).zip(&offer.models) {
            let source = Gathering::new(&offer.bundle).with_mentioned();
            match kit::read_model(path, &source, &decode) {
                Ok(model) => read.push((path.clone(), model)),
                Err(error) => {
                    faults.push(format!("{path}: {error}"));
                    continue;
                }
            }
            for (path, file) in source.into_files() {
                files.entry(path).or_insert_with(|| (bytes += file.len(), file).1);
            }
            if bytes > MOST_BYTES {
                bail!(
                    "the models of {name} come to more than {} GiB; choose only those that you need",
                    MOST_BYTES >> 30
                );
            }
            progress(done, offer.models.len() as u64);
        }
        let warnings = match &faults[..] {
            [first, ..] if read.is_empty() => bail!("no model of {name} can be read; {first}"),
            [] | [_] | [_, _] => faults.iter().map(|fault| format!("left out {fault}")).collect(),
            [first, ..] => {
                vec![format!("left out {} models that cannot be read, such as {first}", faults.len())]
            }
        };
        Ok(Self { read, files, warnings })
    }
}

fn embedded(files: Files) -> Embedded {
    files.into_iter().fold(Embedded::new(), |all, (path, bytes)| all.with(path, bytes))
}

/// A tileset among other files, with a copy of its art and nothing else. Art that is missing is told when it loads.
pub(super) fn held(bundle: &Bundle, path: &AssetPath) -> Result<Tileset> {
    let tileset = Tileset::open_in(bundle.clone(), path)?;
    let (files, _) = art_of(&tileset, asset_decoder());
    Ok(tileset.with_assets(embedded(files)))
}

/// With the path for the world's settings, unless the world is to hold it.
fn tileset(
    offer: &Offer,
    warnings: &mut Vec<String>,
    progress: Progress,
) -> Result<(Tileset, Option<String>)> {
    let from_file = |file: &std::path::Path| {
        let (tileset, path) = host::open_tileset(file.to_str().context("its path is not valid Unicode")?)?;
        anyhow::Ok((tileset, Some(path)))
    };
    if let Some(path) = &offer.tileset {
        return offer
            .bundle
            .on_disk(path)
            .map_or_else(|| Ok((held(&offer.bundle, path)?, None)), |file| from_file(&file));
    }
    let models = Models::of(offer, progress.reporter())?;
    let guess = kit::guess(&models.read);
    warnings.extend(models.warnings);
    warnings.extend(guess.notes.into_iter().filter(|note| note.starts_with("this kit is")));
    let own = Tileset::from_toml(&guess.toml)?;
    if let Some(file) = offer.bundle.folder.as_ref().map(|folder| folder.join(TILESET_NAME)) {
        match host::create_file(&file, guess.toml.as_bytes()) {
            Ok(()) => return from_file(&file),
            Err(error) => {
                warnings.push(format!("{error:#}. The world's own file will hold the kit instead."))
            }
        }
    }
    Ok((own.with_assets(embedded(models.files)), None))
}

/// A square of ground to build on with a kit.
pub(super) async fn new_world(offer: Offer, progress: Progress) -> Result<Opened> {
    let name = offer.bundle.name.clone();
    let made = host::background(move || {
        let mut warnings = Vec::new();
        tileset(&offer, &mut warnings, progress).map(|made| (made, warnings))
    });
    let ((tileset, path), warnings) = made.await??;
    let mut opened = open::with_ground(&NewWorld { ground: GROUND, ..NewWorld::default() }, tileset, path)?;
    opened.document.name = name;
    opened.view.iter_mut().for_each(|(camera, _)| camera.distance *= 0.5);
    Ok(Opened { warnings, shows_kit: true, ..opened })
}
