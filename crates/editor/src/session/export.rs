//! Writing a world for other tools, or as one file to ship. It works on a copy, so editing goes on.

use crate::host;
use anyhow::Result;
use std::path::Path;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::{CellBox, World};
use tilecraft_formats::{asset_decoder, gltf, kogama, vox};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Export {
    Glb,
    Vox,
    Kogama,
    Pack,
}

impl Export {
    pub(crate) const ALL: [Self; 4] = [Self::Glb, Self::Vox, Self::Kogama, Self::Pack];

    pub(crate) fn title(self) -> &'static str {
        ["glTF scene", "MagicaVoxel", "KoGaMa model", "Pack with tileset"][self as usize]
    }

    pub(crate) fn extension(self) -> &'static str {
        ["glb", "vox", "bin", "tcw"][self as usize]
    }

    /// Returns what the user should know.
    pub(super) fn write(
        self,
        mut world: World,
        path: &Path,
        progress: impl FnMut(u64, u64),
    ) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if self != Self::Pack {
            notes.extend(world.load_assets_blocking(asset_decoder()).iter().map(ToString::to_string));
        }
        host::write_file(path, |out| {
            match self {
                Self::Glb => {
                    let (options, scratch) = (gltf::ExportOptions::default(), || host::scratch_beside(path));
                    notes.extend(gltf::write_blocking(&mut world, &options, scratch, out, progress)?.notes);
                }
                Self::Vox => {
                    notes.extend(vox::write_blocking(&mut world, CellBox::EVERYWHERE, out, progress)?.notes)
                }
                Self::Kogama => {
                    let exported = kogama::from_world_blocking(&mut world, CellBox::EVERYWHERE, progress)?;
                    kogama::FORMATS[0].write(&exported.model, out)?;
                    notes.extend(exported.notes);
                }
                Self::Pack => {
                    let file = MemoryStorage::new();
                    world.save_lean_pack_to(file.clone(), asset_decoder())?;
                    out.write_all(&file.to_vec())?;
                }
            }
            Ok(())
        })?;
        notes.push(format!("Exported {}", path.display()));
        Ok(notes)
    }
}
