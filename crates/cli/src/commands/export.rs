//! `tilecraft export`.

use super::export_glb;
use crate::Studio;
use crate::output::{message, progress};
use crate::place::Place;
use crate::{WrongUsage, files, replace};
use anyhow::{Context, Result, anyhow};
use std::path::PathBuf;
use tilecraft::CellPos;
use tilecraft::cubegroup::kogama::{WriteError, mirror};
use tilecraft_formats::kogama;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to read
    world: Place,
    /// The file to write: a world (.tcw, or .tct for text), a glTF scene (.glb), a MagicaVoxel scene (.vox) or a KoGaMa model (.bin, .ktm or .kscubes)
    file: PathBuf,
    /// Replace FILE even if it holds a world. A scene or a model is replaced without this
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    region: crate::args::Region,
    /// The cell to put at the origin of a .glb or a .vox [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    origin: Option<CellPos>,
    #[command(flatten)]
    glb: export_glb::Flags,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> Result<()> {
    let (area, origin) = (args.region.area(), args.origin.unwrap_or(CellPos::new(0, 0, 0)));
    replace::spare(&args.file, args.world.file())?;
    let open = || {
        if !args.force {
            replace::derived(&args.file)?;
        }
        anyhow::Ok(crate::open::to_show_in(&args.world, area, studio)?)
    };
    if files::has_extension(&args.file, "glb") {
        return export_glb::write(&mut open()?, area, origin, &args.glb, &args.file);
    }
    if args.glb != export_glb::Flags::default() {
        return Err(WrongUsage("--instanced, --merged and --collision are only for .glb".into()).into());
    }
    if files::has_extension(&args.file, "vox") {
        return super::export_vox::write(&mut open()?, area, origin, &args.file);
    }
    if args.origin.is_some() {
        return Err(WrongUsage("--origin is only for .glb and .vox".into()).into());
    }
    if tilecraft::document::Form::for_path(&args.file).is_some() {
        if area != tilecraft::CellBox::EVERYWHERE {
            return Err(
                WrongUsage("--region is not for .tcw and .tct, which hold the whole world".into()).into()
            );
        }
        let if_exists = replace::work(&args.file, args.force || files::is_empty(&args.file))?;
        return files::convert_world(&args.world, &args.file, if_exists);
    }
    let extension = args.file.extension().map(|extension| extension.to_string_lossy());
    let Some(format) = extension.as_deref().and_then(kogama::format_for) else {
        let found = extension.map_or("a file with no extension".into(), |extension| format!(".{extension}"));
        let known: String =
            kogama::FORMATS.iter().map(|format| format!(".{}, ", format.extension())).collect();
        return Err(WrongUsage(format!(
            "{}: cannot export to {found}; the formats are {known}.vox, .tct, .tcw, .glb",
            args.file.display()
        ))
        .into());
    };
    let mut world = open()?;
    if args.file.exists() {
        // The buffers of a .gltf model end in .bin too.
        crate::art::load_sparing(&mut world, &args.file)?;
    }
    let exported = kogama::from_world_blocking(&mut world, area, progress("exporting"))
        .with_context(|| format!("cannot export {}", args.world))?;
    replace::write(&args.file, tilecraft::IfExists::Replace, |file| {
        format.write(&exported.model, file).map_err(|error| match error {
            // The user knows the cell by the world's axes, not the game's.
            WriteError::OutOfRange(pos) => anyhow!(WriteError::OutOfRange(mirror(pos))),
            error => anyhow!(error),
        })
    })?;
    exported.notes.iter().for_each(|note| message(format_args!("note: {note}")));
    let cubes: u64 = exported.model.rows().iter().map(|row| u64::from(row.count())).sum();
    message(format_args!("exported {cubes} cubes to {}", args.file.display()));
    Ok(())
}
