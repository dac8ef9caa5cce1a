//! `tilecraft tileset`.

use crate::Studio;
use crate::output::{message, plain, progress};
use crate::{art, files, replace};
use anyhow::{Context, Result, bail};
use std::io::Write;
use std::path::{Path, PathBuf};
use tilecraft::stream::asset::{AssetPath, Folder};
use tilecraft::{IfExists, Settings, Tileset, World};
use tilecraft_formats::kit::{self, TILESET_NAME};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Write a tileset for a folder of glTF or OBJ models, or add the new models to its tileset
    Init {
        /// The folder of .glb, .gltf and .obj files. Those in folders under it count too
        folder: PathBuf,
        /// The file to write, in FOLDER or a folder above it [default: FOLDER/tileset.toml]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Start afresh, and lose the edits in the file
        #[arg(long)]
        force: bool,
    },
    /// Draw every junction of every style, and every piece, on one labelled picture
    Sheet {
        /// A tileset file, a folder that holds a tileset.toml, or the word `starter`
        #[arg(default_value = TILESET_NAME)]
        tileset: PathBuf,
        /// The .png file to write
        #[arg(default_value = "sheet.png")]
        out: PathBuf,
    },
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    match &args.command {
        Command::Init { folder, out, force } => {
            init(folder, &out.clone().unwrap_or_else(|| folder.join(TILESET_NAME)), *force)
        }
        Command::Sheet { tileset, out } => sheet(tileset, out, studio),
    }
}

/// The models in and under a folder. Hidden files are passed over, and so are links to folders.
fn find_models(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    let unreadable = || format!("cannot read the folder {}", folder.display());
    for entry in std::fs::read_dir(folder).with_context(unreadable)? {
        let entry = entry.with_context(unreadable)?;
        match entry.path() {
            _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
            path if entry.file_type()?.is_dir() => find_models(&path, found)?,
            path => found.extend(kit::is_model(&path.to_string_lossy()).then_some(path)),
        }
    }
    Ok(())
}

/// The models that a pattern may match. A folder that cannot be read has none, which the pattern reports.
fn models_in(root: &Path, folder: &str) -> Vec<AssetPath> {
    let mut found = Vec::new();
    _ = find_models(&root.join(folder), &mut found);
    found.iter().filter_map(|file| AssetPath::new(file.strip_prefix(root).ok()?.to_str()?).ok()).collect()
}

fn init(folder: &Path, out: &Path, force: bool) -> Result<()> {
    let real = |path: &Path| path.canonicalize().with_context(|| format!("cannot find {}", path.display()));
    let (inside, root) = (real(folder)?, real(files::folder_of(out))?);
    if !inside.starts_with(&root) {
        bail!(
            "a tileset's models must lie in or under its own folder, and {} is not under {}",
            folder.display(),
            root.display()
        );
    }
    let mut found = Vec::new();
    find_models(&inside, &mut found)?;
    found.sort();
    let name = |file: &PathBuf| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    kit::keep_best_format(&mut found, name).into_iter().for_each(message);
    replace::spare(out, &found)?;
    let afresh = "add --force to replace it";
    let existing = (!force && out.exists())
        .then(|| -> Result<_> { Ok(tilecraft::decode_text(&std::fs::read(out)?)?) })
        .transpose()
        .with_context(|| format!("{} exists, and cannot be read as a tileset; {afresh}", out.display()))?;
    let (source, names) = (Folder::new(&root), found.iter().map(|file| file.strip_prefix(&root)));
    let names: Vec<_> = names.collect::<Result<_, _>>()?;
    let (read, _) = art::within_memory(out, |decode| {
        let report = progress("reading");
        let read = |name: &Path| -> Result<_, tilecraft::stream::asset::DecodeError> {
            let path = AssetPath::new(name.to_str().ok_or("its name is not valid Unicode")?)?;
            kit::read_model(&path, &source, &decode).map(|model| (path, model))
        };
        let all = (1..).zip(&names).map(|(done, name)| (read(name), report(done, names.len() as u64)).0);
        Vec::from_iter(all)
    })?;
    let mut models = Vec::new();
    for (name, read) in names.iter().zip(read) {
        match read {
            Ok(model) => models.push(model),
            Err(error) => message(plain(&format!("warning: left out {}: {error}", name.display()))),
        }
    }
    if models.is_empty() {
        bail!("{} holds no .glb, .gltf or .obj model that can be read", folder.display());
    }
    let guess = match &existing {
        Some(text) => kit::update(text, &models, &|folder| models_in(&root, folder))
            .with_context(|| format!("cannot add to {}; correct it, or {afresh}", out.display()))?,
        None => kit::guess(&models),
    };
    let (verb, if_exists) = match existing {
        Some(text) if text == guess.toml => ("kept", None),
        Some(_) => ("updated", Some(IfExists::Replace)),
        None => ("wrote", Some(replace::work(out, force)?)),
    };
    if let Some(if_exists) = if_exists {
        replace::write(out, if_exists, |file| Ok(file.write_all(guess.toml.as_bytes())?))?;
    }
    let mut stdout = std::io::stdout();
    guess.notes.iter().try_for_each(|note| writeln!(stdout, "{}", plain(note)))?;
    Ok(writeln!(
        stdout,
        "{verb} {} with {} models; see it with `tilecraft tileset sheet`",
        out.display(),
        models.len()
    )?)
}

fn sheet(tileset: &Path, out: &Path, studio: &Studio) -> Result<()> {
    files::require_extension(out, "png", "the picture")?;
    replace::derived(out)?;
    let tileset = match tileset {
        _ if tileset.is_dir() => Tileset::open(tileset.join(TILESET_NAME))?,
        _ if tileset == Path::new("starter") && !tileset.exists() => Tileset::starter(),
        _ => Tileset::open(tileset)?,
    };
    let mut world = World::with_settings(Settings::default().with_cell_size(tileset.cell_size()), tileset)?;
    studio.equip(&mut world)?;
    art::load_to_draw(&mut world, out)?;
    replace::write(out, IfExists::Replace, |file| {
        Ok(tilecraft_render::draw_sheet(world, progress("drawing"))?.write_png(file)?)
    })?;
    message(format_args!("drew {}", out.display()));
    Ok(())
}
