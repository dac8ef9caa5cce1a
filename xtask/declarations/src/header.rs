//! The C header.

use anyhow::Result;
use cbindgen::ir::{Constant, ItemContainer, Literal, Type};
use cbindgen::{Bindings, Builder, Config, DocumentationStyle, Language, Style};
use std::fmt::Write;
use std::path::Path;

/// The exported items of a crate.
pub(crate) fn read(source: &Path) -> Result<Bindings> {
    let config = Config {
        language: Language::C,
        header: Some(include_str!("preface.h").trim_end().into()),
        include_guard: Some("TILECRAFT_H".into()),
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(Into::into).into(),
        cpp_compat: true,
        usize_is_size_t: true,
        style: Style::Both,
        documentation_style: DocumentationStyle::C99,
        line_length: 120,
        tab_width: 4,
        ..Config::default()
    };
    let mut items = Builder::new().with_config(config).with_src(source).generate()?;
    // The preface says it once for all.
    for lines in items.functions.iter_mut().map(|own| &mut own.documentation.doc_comment) {
        lines.truncate(
            lines.iter().position(|line| line.trim() == "# Safety").map_or(usize::MAX, |at| at - 1),
        );
    }
    Ok(items)
}

/// The name of the type whose value a constant is, unless it is a plain number.
pub(crate) fn type_of(constant: &Constant) -> Option<&str> {
    if let Type::Path(path) = &constant.ty { Some(path.name()) } else { None }
}

pub(crate) fn value_of(constant: &Constant) -> &str {
    let Literal::Expr(value) = &constant.value else { panic!("{} is no number", constant.export_name) };
    value
}

/// Each type's values come right after it, where cbindgen would put them all first.
pub(crate) fn write(mut items: Bindings) -> Result<String> {
    let values = Vec::from_iter(items.constants.extract_if(.., |own| type_of(own).is_some()));
    let mut bytes = Vec::new();
    items.write(&mut bytes);
    let mut text = String::from_utf8(bytes)?;
    for item in &items.items {
        let ItemContainer::Typedef(alias) = item else { continue };
        let line = format!("typedef uint32_t {};\n", alias.export_name);
        let mut lines = line.clone();
        for own in values.iter().filter(|own| type_of(own) == Some(&alias.export_name)) {
            let meaning = own.documentation.doc_comment.concat();
            writeln!(lines, "#define {} {} //{meaning}", own.export_name, value_of(own))?;
        }
        text = text.replace(&line, &lines);
    }
    Ok(text.replace("struct Tc", "Tc").replace("typedef Tc", "typedef struct Tc"))
}
