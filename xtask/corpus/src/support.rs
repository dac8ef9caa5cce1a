//! The rows of kind `support`: the files that others name.

use crate::manifest::Row;
use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use tilecraft_formats::{ImportOptions, Linked, image, import};

/// That the file is the one which the row's figures are of.
pub(crate) fn check_identity(row: &Row<'_>, bytes: &[u8]) -> Result<()> {
    row.expect("bytes", &[bytes.len()], "")?;
    row.expect("sha256", &[format!("{:x}", Sha256::digest(bytes))], "")
}

/// An image must decode. A tileset or a template must be read when a map names it, and be refused as what
/// it is when it is imported alone.
pub(crate) fn check(row: &Row<'_>, bytes: &[u8]) -> Result<()> {
    let (file, mut options) = (row.file(), ImportOptions::default());
    let name = file.file_name().unwrap_or_default().display();
    let (sort, inside) = match file.extension().and_then(|extension| extension.to_str()) {
        Some("png") => return Ok(image::decode(bytes).map(drop)?),
        Some("tsx" | "tsj") => ("tileset", format!(r#"<tileset firstgid="1" source="{name}"/>"#)),
        Some("tx" | "tj") => {
            ("template", format!(r#"<objectgroup><object template="{name}"/></objectgroup>"#))
        }
        _ => return Ok(()),
    };
    let refusal = import(bytes, &options, |_, _| {}).err().map(|error| error.to_string());
    ensure!(refusal == Some(format!("it is a Tiled {sort}, not a map")), "alone, it gives {refusal:?}");
    options.linked = Linked::beside(&file);
    let notes = import(format!("<map>{inside}</map>").as_bytes(), &options, |_, _| {})?.notes;
    ensure!(!notes.iter().any(|note| note.contains(&format!("the {sort}"))), "{notes:?}");
    Ok(())
}
