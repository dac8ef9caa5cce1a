//! `tilecraft export`, to a glTF scene.

use crate::output::{message, plain, progress};
use crate::{art, files, replace};
use std::path::Path;
use tilecraft::{CellBox, CellPos, IfExists, World};
use tilecraft_formats::gltf::{self, ExportOptions, Exported, Layout};

#[derive(Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "For .glb")]
pub(super) struct Flags {
    /// One node for each mesh of each chunk, with EXT_mesh_gpu_instancing, which not every engine reads
    #[arg(long, alias = "instancing", conflicts_with = "merged")]
    instanced: bool,
    /// One mesh for each chunk
    #[arg(long, alias = "merge")]
    merged: bool,
    /// Add an invisible node for each collision box, ramp and mesh
    #[arg(long)]
    collision: bool,
}

pub(super) fn write(
    world: &mut World,
    area: CellBox,
    origin: CellPos,
    flags: &Flags,
    path: &Path,
) -> anyhow::Result<()> {
    art::load(world, path)?;
    let mut options = ExportOptions::default();
    (options.area, options.collision, options.origin) = (area, flags.collision, origin);
    options.layout = match flags {
        Flags { instanced: true, .. } => Layout::Instanced,
        Flags { merged: true, .. } => Layout::Merged,
        _ => Layout::Nodes,
    };
    let mut exported = Exported::default();
    replace::write(path, IfExists::Replace, |file| {
        // The system's temporary folder is often memory, and the file's own disk must have the room anyway.
        let scratch = || tempfile::tempfile_in(files::folder_of(path));
        exported = gltf::write_blocking(world, &options, scratch, file, progress("exporting"))?;
        Ok(())
    })?;
    let Exported { bytes, chunks, instances, notes, .. } = exported;
    notes.iter().for_each(|note| message(format_args!("note: {}", plain(note))));
    message(format_args!(
        "exported {chunks} chunk(s) and {instances} model(s) to {}: {bytes} bytes",
        path.display()
    ));
    Ok(())
}
