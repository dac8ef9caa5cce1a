//! A whole document as text.

use super::words::{self, quoted};
use super::{FIRST_WORD, VERSION, cells, kinds, objects};
use crate::Document;
use crate::DocumentError;
use crate::chunks::{Versions, map_names};
use crate::extras::Extra;
use tilecraft_codec::Version;
use tilecraft_codec::file::FileError;

/// Hands `emit` the text a part at a time.
pub(crate) fn write(document: &Document, emit: &mut dyn FnMut(&str)) -> Result<(), DocumentError> {
    let _span = tracing::debug_span!("write text").entered();
    let mut out = String::new();
    for line in head(document) {
        out += &format!("{line}\n\n");
    }
    out += "[kinds]\n\n";
    for kind in document.kinds.defined().into_values() {
        out.extend(kinds::line(kind).map_err(FileError::from)?.map(|line| line + "\n\n"));
    }
    out += "[objects]\n\n";
    objects::write(&document.objects, &mut out)?;
    emit(&out);
    let world = Versions::new([document])?;
    for map in map_names(&[document]) {
        emit(&format!("[map {}]\n\n", words::name(map)));
        cells::write(&world, map, emit)?;
    }
    emit("[data]\n\n");
    for extra in Extra::all(&[document])? {
        let data = extra.read(document)?.unwrap_or_default();
        let which = match extra {
            Extra::Blob(name) => format!("blob {}", quoted(&name)),
            Extra::Section(kind) => format!("section {kind} {} {}", data.version, data.origin),
        };
        emit(&format!("{which} {}\n\n", words::bytes(&data.bytes)));
    }
    emit("[end]\n");
    Ok(())
}

fn head(document: &Document) -> Vec<String> {
    let (settings, header) = (&document.settings, document.reader.catalog().header());
    let ([x, y, z], [width, height, depth]) = (settings.chunk_size.to_array(), settings.cell_size);
    let mut lines = vec![
        format!("{FIRST_WORD} {VERSION}"),
        format!("chunk {x},{y},{z}"),
        format!("cell {width},{height},{depth}"),
    ];
    lines.extend(settings.tileset.as_deref().map(|path| format!("tileset {}", quoted(path))));
    lines.extend((!header.name.is_empty()).then(|| format!("title {}", quoted(&header.name))));
    lines.extend((header.program != Version::default()).then(|| format!("program {}", header.program)));
    lines.extend((header.created != 0).then(|| format!("created {}", header.created)));
    lines
}
