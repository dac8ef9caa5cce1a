//! Which format a file is in.

use super::{ImportError, ImportOptions, Importer, Input, Output};
use crate::UnreadFormat;
use std::io::{Read, SeekFrom};

/// Enough to get past a byte-order mark and some blank lines.
const HEAD: u64 = 256;

fn built_in() -> Vec<Importer> {
    let importers: [Importer; _] = [
        #[cfg(feature = "vox")]
        Importer::new("a MagicaVoxel .vox file", |input, _, out| crate::vox::import(input, out))
            .with_signature(crate::vox::recognises)
            .with_extension("vox"),
        #[cfg(feature = "tiled")]
        Importer::new("a Tiled map or world", |input, options, out| {
            crate::tiled::import(input, &options.linked, out)
        })
        .with_signature(crate::tiled::recognises)
        .with_extension("tmx")
        .with_extension("tmj")
        .with_extension("world"),
        #[cfg(feature = "schem")]
        Importer::new("a Minecraft .schem or .litematic", |input, _, out| crate::schem::import(input, out))
            .with_signature(crate::schem::recognises),
        #[cfg(feature = "heightmap")]
        crate::heightmap::importer(),
        #[cfg(feature = "heightmap")]
        crate::heightmap::raw_importer(),
    ];
    let importers = importers.into_iter();
    #[cfg(feature = "kogama")]
    let importers = importers.chain(crate::kogama::importers());
    importers.collect()
}

/// Reads the file that begins at the start of `input`.
pub(super) fn read(
    input: &mut dyn Input,
    options: &ImportOptions,
    out: &mut Output<'_>,
) -> Result<(), ImportError> {
    let mut head = Vec::new();
    input.seek(SeekFrom::Start(0))?;
    (&mut *input).take(HEAD).read_to_end(&mut head)?;
    input.seek(SeekFrom::Start(0))?;
    tilecraft::codec::LfsPointer::refuse(&head)?;

    let (built_in, extension) = (built_in(), options.extension.as_deref().filter(|_| !head.is_empty()));
    let all = || options.importers.iter().chain(&built_in);
    // The user's come first even by extension alone, as any JSON passes for a Tiled map and any gzip for a schematic.
    let importer = (options.importers.iter())
        .find(|own| own.recognises(&head).unwrap_or_else(|| own.has_extension(extension)));
    let importer =
        importer.or_else(|| built_in.iter().find(|own| own.may_begin_anyhow && own.has_extension(extension)));
    if importer.is_none()
        && let Some(unread) =
            UnreadFormat::shown_by(&head).or_else(|| UnreadFormat::with_extension(extension?))
    {
        return Err(unread.into());
    }
    let importer = importer
        .or_else(|| built_in.iter().find(|own| own.recognises(&head) == Some(true)))
        // For most formats this only gets the file a more exact refusal.
        .or_else(|| all().find(|own| own.has_extension(extension)));
    let Some(importer) = importer else {
        let mut formats: Vec<_> = all().map(|own| own.description.clone()).collect();
        formats.dedup();
        return Err(ImportError::Unrecognised { empty: head.is_empty(), formats });
    };
    (importer.read)(input, options, out)
}
