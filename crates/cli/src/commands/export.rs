//! `tilecraft export`.

use super::export_glb;
use crate::output::{message, progress};
use crate::{WrongUsage, files};
use anyhow::{Context, Result, anyhow};
use std::path::PathBuf;
use tilecraft::cubegroup::kogama::{WriteError, mirror};
use tilecraft_formats::kogama;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to read
    world: PathBuf,
    /// The file to write, or to replace: a world (.tcw, or .tct for text), a glTF scene (.glb), a MagicaVoxel scene (.vox) or a KoGaMa model (.bin, .ktm or .kscubes)
    file: PathBuf,
    #[command(flatten)]
    region: crate::args::Region,
    #[command(flatten)]
    glb: export_glb::Flags,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let area = args.region.area();
    if files::has_extension(&args.file, "glb") {
        return export_glb::write(&mut crate::open::to_read(&args.world)?, area, &args.glb, &args.file);
    }
    if args.glb != export_glb::Flags::default() {
        return Err(
            WrongUsage("--instanced, --merged, --collision and --origin are only for .glb".into()).into()
        );
    }
    if tilecraft::document::Form::for_path(&args.file).is_some() {
        if area != tilecraft::CellBox::EVERYWHERE {
            return Err(
                WrongUsage("--region is not for .tcw and .tct, which hold the whole world".into()).into()
            );
        }
        return files::convert_world(&args.world, &args.file);
    }
    if files::has_extension(&args.file, "vox") {
        let mut world = crate::open::to_read(&args.world)?;
        return super::export_vox::write(&mut world, area, &args.file);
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
    let mut world = crate::open::to_read(&args.world)?;
    let exported = kogama::from_world_blocking(&mut world, area, progress("exporting"))
        .with_context(|| format!("cannot export {}", args.world.display()))?;
    files::write_whole(&args.file, |file| {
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
