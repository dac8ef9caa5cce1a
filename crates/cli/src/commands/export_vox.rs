//! `tilecraft export`, to a MagicaVoxel scene.

use crate::output::{message, progress};
use crate::replace;
use std::path::Path;
use tilecraft::{CellBox, CellPos, IfExists, World};
use tilecraft_formats::vox::{self, Exported};

pub(super) fn write(world: &mut World, area: CellBox, origin: CellPos, path: &Path) -> anyhow::Result<()> {
    crate::art::load(world, path)?;
    let mut exported = None;
    replace::write(path, IfExists::Replace, |file| {
        exported = Some(vox::write_from_blocking(world, area, origin, file, progress("exporting"))?);
        Ok(())
    })?;
    if let Some(Exported { voxels, models, notes, .. }) = exported {
        notes.iter().for_each(|note| message(format_args!("note: {note}")));
        message(format_args!("exported {voxels} voxels in {models} model(s) to {}", path.display()));
    }
    Ok(())
}
