//! Formats that people bring and that are not read, each with a way to convert it.

/// A file in a format that is known and not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("it is {format}, which is not read; {advice}")]
#[non_exhaustive]
pub struct UnreadFormat {
    /// Such as "an FBX model".
    pub format: &'static str,
    /// How to get a file that is read.
    pub advice: &'static str,
}

struct Known {
    extensions: &'static [&'static str],
    /// What its files may begin with.
    starts: &'static [&'static [u8]],
    format: &'static str,
    advice: &'static str,
}

const AS_VOX: &str =
    "open it in Goxel and export it as MagicaVoxel, or run `vengi-voxconvert --input IN --output OUT.vox`";

const KNOWN: &[Known] = &[
    Known {
        extensions: &["exr"],
        starts: &[b"\x76\x2F\x31\x01"],
        format: "an OpenEXR image",
        advice: "save it as a 16-bit PNG, or for a heightmap run `oiiotool IN.exr --ch 0 -d float -o OUT.tif`",
    },
    Known {
        extensions: &["fbx"],
        starts: &[b"Kaydara FBX Binary", b"; FBX "],
        format: "an FBX model",
        advice: "open it in Blender, export it as glTF (.glb), and name that in a tileset",
    },
    Known {
        extensions: &["blend"],
        starts: &[b"BLENDER"],
        format: "a Blender file",
        advice: "export it from Blender as glTF (.glb), and name that in a tileset",
    },
    Known {
        extensions: &["ldtk", "ldtkl"],
        starts: &[],
        format: "an LDtk project or level",
        advice: "turn on the export of Tiled files in LDtk's project settings, save, and import a level's .tmx",
    },
    Known {
        extensions: &["mcstructure"],
        starts: &[b"\x0A\0\0\x03\x0E\0format_version"],
        format: "a Minecraft Bedrock structure",
        advice: "open it in Amulet, and export it as a Sponge schematic (.schem)",
    },
    Known { extensions: &["qb"], starts: &[], format: "a Qubicle model", advice: AS_VOX },
    Known {
        extensions: &["qbt", "qbcl"],
        starts: &[b"QB 2", b"QBCL"],
        format: "a Qubicle model",
        advice: "run `vengi-voxconvert --input IN --output OUT.vox`",
    },
    Known { extensions: &["gox"], starts: &[b"GOX "], format: "a Goxel scene", advice: AS_VOX },
    Known {
        extensions: &["tscn", "scn", "escn", "tres", "meshlib"],
        starts: &[b"[gd_scene", b"[gd_resource"],
        format: "a Godot scene or resource",
        advice: "export the scene from Godot with Scene > Export As > glTF 2.0 Scene, and run `tilecraft tileset init` on its folder",
    },
];

impl UnreadFormat {
    /// The format that a file's first bytes show.
    pub(crate) fn shown_by(head: &[u8]) -> Option<Self> {
        // Any other JSON is taken for a Tiled map.
        const LDTK: &[u8] = b"\"LDtk Project JSON\"";
        let is_ldtk = head.windows(LDTK.len()).any(|own| own == LDTK);
        let by_start = || KNOWN.iter().find(|known| known.starts.iter().any(|start| head.starts_with(start)));
        if is_ldtk { Self::with_extension("ldtk") } else { by_start().map(Known::error) }
    }

    /// The format whose files have this extension, in any case.
    pub(crate) fn with_extension(extension: &str) -> Option<Self> {
        let has_it = |known: &&Known| known.extensions.iter().any(|own| own.eq_ignore_ascii_case(extension));
        KNOWN.iter().find(has_it).map(Known::error)
    }
}

impl Known {
    fn error(&self) -> UnreadFormat {
        UnreadFormat { format: self.format, advice: self.advice }
    }
}
