//! The TypeScript declarations: a type and a layout for each struct, and a function for each call. `layout.ts` runs them.

use crate::header::{type_of, value_of};
use anyhow::{Context, Result, bail};
use cbindgen::Bindings;
use cbindgen::ir::{ConstExpr, Documentation, Function, IntKind, ItemContainer, PrimitiveType, Struct, Type};
use heck::ToLowerCamelCase;
use std::fmt::Write;

const TOP: &str = "// `cargo xtask declarations` writes this file.

import * as c from \"./layout.js\";
import type { Given } from \"./layout.js\";
import { type Properties, properties } from \"./properties.js\";
";

/// Leaves a layout or a function out of the package's types.
const HIDDEN: &str = "/** @internal */";

/// JavaScript has no files, and fetches by other means.
const LEFT_OUT: [&str; 8] = [
    "TcSource",
    "tc_interface",
    "tc_last_error",
    "tc_world_open",
    "tc_world_open_source",
    "tc_world_open_url",
    "tc_world_save",
    "tc_world_save_as",
];

/// An array is as long as the field after it says, but for these: a number times some fields.
const LENGTHS: [(&str, u32, &[&str]); 9] = [
    ("Batch.ranges", 1, &["count"]),
    ("Mesh.positions", 3, &["vertexCount"]),
    ("Mesh.normals", 3, &["vertexCount"]),
    ("Mesh.uvs", 2, &["vertexCount"]),
    ("Mesh.colours", 4, &["vertexCount"]),
    ("Solids.boxes", 6, &["boxCount"]),
    ("Solids.wedges", 18, &["wedgeCount"]),
    ("Solids.positions", 3, &["vertexCount"]),
    ("Texture.pixels", 4, &["width", "height"]),
];

pub(crate) fn write(items: &Bindings) -> Result<String> {
    let mut out = String::from(TOP);
    for item in &items.items {
        match item {
            ItemContainer::Typedef(own) => choice(items, &own.export_name, &own.documentation, &mut out)?,
            ItemContainer::Struct(own) if own.is_transparent || own.export_name == "TcText" => {}
            ItemContainer::Struct(own) if LEFT_OUT.contains(&own.export_name.as_str()) => {}
            ItemContainer::Struct(own) => structure(items, own, &mut out).context(own.export_name.clone())?,
            _ => {}
        }
    }
    out.push('\n');
    for own in items.functions.iter().filter(|own| !LEFT_OUT.contains(&own.path.name())) {
        function(items, own, &mut out).context(own.path.to_string())?;
    }
    Ok(out)
}

fn short(name: &str) -> &str {
    if name == "TcObject" { "WorldObject" } else { name.trim_start_matches("Tc") }
}

/// The words of the header, with its names as JavaScript has them.
fn comment(items: &Bindings, docs: &Documentation, indent: &str) -> String {
    let text = docs.doc_comment.concat().replace(" Null stands for zeros.", "").replace(", or null,", "");
    let text = text.replace("null", "empty").replace("Null", "Empty");
    let pieces = text.trim().split('`').enumerate().map(|(index, piece)| {
        let constant = items.constants.iter().find(|own| own.export_name == piece);
        let word =
            constant.and_then(type_of).and_then(|of| words(items, of).into_iter().find(|own| own.1 == piece));
        match word {
            _ if index % 2 == 0 => piece.to_owned(),
            Some((word, ..)) => format!("`\"{word}\"`"),
            None if piece.starts_with("Tc") => format!("`{}`", short(piece)),
            None => format!("`{}`", piece.replace("tc_world_", "").to_lower_camel_case()),
        }
    });
    if text.is_empty() { text } else { format!("{indent}/** {} */\n", pieces.collect::<String>()) }
}

/// The word, the constant and the number of each of a type's values.
fn words<'a>(items: &'a Bindings, name: &str) -> Vec<(String, &'a str, &'a str)> {
    let values = Vec::from_iter(items.constants.iter().filter(|own| type_of(own) == Some(name)));
    let Some(first) = values.first().map(|own| &own.export_name) else { return Vec::new() };
    let is_shared = |end: &usize| values.iter().all(|own| own.export_name.starts_with(&first[..*end]));
    let prefix = first.rmatch_indices('_').map(|(at, _)| at + 1).find(is_shared).unwrap_or(0);
    let word = |own: &&'a cbindgen::ir::Constant| {
        (own.export_name[prefix..].to_lower_camel_case(), own.export_name.as_str(), value_of(own))
    };
    values.iter().map(word).collect()
}

fn choice(items: &Bindings, name: &str, docs: &Documentation, out: &mut String) -> Result<()> {
    let (words, name) = (words(items, name), short(name));
    write!(out, "\n{}", comment(items, docs, ""))?;
    if words.is_empty() {
        return Ok(writeln!(out, "export type {name} = number;\n{HIDDEN} export const {name} = c.u32;")?);
    }
    let union = Vec::from_iter(words.iter().map(|own| format!("\"{}\"", own.0))).join(" | ");
    let numbers =
        Vec::from_iter(words.iter().map(|(word, _, number)| format!("{word}: {number}"))).join(", ");
    let maker = if name == "Status" { "status" } else { "choice" };
    Ok(writeln!(
        out,
        "export type {name} = {union};\n{HIDDEN} export const {name} = c.{maker}<{name}>({{ {numbers} }});"
    )?)
}

fn is_handle(items: &Bindings, ty: &Type) -> bool {
    let is_opaque = |name: &str| {
        items
            .items
            .iter()
            .any(|item| matches!(item, ItemContainer::OpaqueItem(own) if own.export_name == name))
    };
    matches!(ty, Type::Ptr { ty, .. } if matches!(&**ty, Type::Path(path) if is_opaque(path.name())))
}

fn is_size(ty: &Type) -> bool {
    matches!(ty, Type::Primitive(PrimitiveType::Integer { kind: IntKind::Size | IntKind::SizeT, .. }))
}

/// The type of a value, and its layout.
fn value(items: &Bindings, ty: &Type) -> Result<(String, String)> {
    let (name, layout) = match ty {
        _ if is_handle(items, ty) => ("number", "c.u32"),
        Type::Array(item, ConstExpr::Value(length)) => {
            let (name, layout) = value(items, item)?;
            let name = if length.parse::<usize>()? > 4 {
                format!("{name}[]")
            } else {
                format!("[{}]", vec![name; length.parse()?].join(", "))
            };
            return Ok((name, format!("c.row({layout}, {length})")));
        }
        Type::Path(path) if path.name() == "TcString" => ("string", "c.string"),
        Type::Path(path) if path.name() == "TcText" => ("string", "c.text"),
        Type::Path(path) => (short(path.name()), short(path.name())),
        Type::Primitive(PrimitiveType::Bool) => ("boolean", "c.bool"),
        Type::Primitive(PrimitiveType::Float) => ("number", "c.f32"),
        Type::Primitive(PrimitiveType::Double) => ("number", "c.f64"),
        Type::Primitive(PrimitiveType::Integer { kind, signed, .. }) => match (kind, signed) {
            (IntKind::B8, false) => ("number", "c.u8"),
            (IntKind::B32, true) => ("number", "c.i32"),
            (IntKind::B32 | IntKind::Size | IntKind::SizeT, false) => ("number", "c.u32"),
            (IntKind::B64, true) => ("bigint", "c.i64"),
            (IntKind::B64, false) => ("bigint", "c.u64"),
            _ => bail!("JavaScript has no name for {ty:?} yet"),
        },
        _ => bail!("JavaScript has no name for {ty:?} yet"),
    };
    Ok((name.into(), layout.into()))
}

/// The same for many of them.
fn array(items: &Bindings, item: &Type) -> Result<(String, String)> {
    let (name, layout) = value(items, item)?;
    let typed = |name: &str, layout| (format!("{name}<ArrayBuffer>"), format!("c.typed({name}, {layout})"));
    Ok(match layout.as_str() {
        "c.f32" => typed("Float32Array", layout),
        "c.u32" | "Tile" => typed("Uint32Array", layout),
        "c.u8" => ("Uint8Array".into(), typed("Uint8Array", layout).1),
        "Property" => ("Properties".into(), "properties(Property)".into()),
        _ => (format!("{name}[]"), format!("c.list({layout})")),
    })
}

fn structure(items: &Bindings, own: &Struct, out: &mut String) -> Result<()> {
    let (name, mut members, mut layouts) = (short(&own.export_name), String::new(), String::new());
    for (index, field) in own.fields.iter().enumerate() {
        let key = field.name.to_lower_camel_case();
        let (ty, layout) = match &field.ty {
            _ if key == "memory" => (None, "c.memory".into()),
            // It may hold any bytes.
            _ if name == "Property" && key == "text" => (Some("Uint8Array".into()), "c.bytes".into()),
            ty if is_size(ty) && (key.ends_with("Count") || key.ends_with("Length")) => {
                (None, "c.length".into())
            }
            Type::Ptr { ty, .. } => {
                let next = own.fields.get(index + 1).filter(|next| is_size(&next.ty));
                let next = next.map(|next| (1, vec![next.name.to_lower_camel_case()]));
                let known = LENGTHS.iter().find(|own| own.0 == format!("{name}.{key}"));
                let known = known.map(|own| (own.1, own.2.iter().map(ToString::to_string).collect()));
                let (times, by) = known.or(next).with_context(|| format!("`LENGTHS` lacks `{key}`"))?;
                let (ty, layout) = array(items, ty)?;
                if key == "items" {
                    let docs = comment(items, &own.documentation, "");
                    return Ok(writeln!(
                        out,
                        "\n{docs}export type {name} = {ty};\n{HIDDEN} export const {name} = c.owned({layout});"
                    )?);
                }
                (Some(ty), format!("c.counted({layout}, {times}, {by:?})"))
            }
            ty => value(items, ty).map(|(ty, layout)| (Some(ty), layout))?,
        };
        if let Some(ty) = ty {
            writeln!(members, "{}  {key}: {ty};", comment(items, &field.documentation, "  "))?;
        }
        writeln!(layouts, "  {key}: {layout},")?;
    }
    let maker = if ["Point", "Cell", "Box"].contains(&name) { "whole" } else { "struct" };
    writeln!(out, "\n{}export interface {name} {{\n{members}}}", comment(items, &own.documentation, ""))?;
    Ok(writeln!(out, "{HIDDEN} export const {name} = c.{maker}<{name}>({{\n{layouts}}});")?)
}

/// An array and its length become one argument, and the place for a result becomes the result.
fn function(items: &Bindings, own: &Function, out: &mut String) -> Result<()> {
    let (mut given, mut layouts, mut result) = (Vec::new(), Vec::new(), ("void".into(), String::new()));
    let mut arguments = own.args.iter().peekable();
    while let Some(argument) = arguments.next() {
        let key = argument.name.as_deref().unwrap_or_default().to_lower_camel_case();
        let is_array = arguments.peek().is_some_and(|next| is_size(&next.ty));
        let (ty, layout) = match &argument.ty {
            Type::Ptr { ty, is_const, .. } if !is_handle(items, &argument.ty) => {
                let (ty, layout) = if is_array { array(items, ty) } else { value(items, ty) }?;
                if !is_const {
                    result = (ty, format!(", c.{}({layout})", if is_array { "buffer" } else { "result" }));
                    break;
                } else if is_array {
                    arguments.next();
                    (format!("Given<{ty}>"), format!("c.slice({layout})"))
                } else {
                    (format!("Given<{ty}> | undefined"), format!("c.pointer({layout})"))
                }
            }
            ty => value(items, ty).map(|(ty, layout)| {
                (if ty == "string" { ty + " | undefined" } else { ty }, format!("c.plain({layout})"))
            })?,
        };
        given.push(format!("{key}: {ty}"));
        layouts.push(format!("{key}: {layout}"));
    }
    let (name, (ty, layout)) = (own.path.name(), result);

    let (given, layouts) = (given.join(", "), layouts.join(", "));
    writeln!(out, "{HIDDEN} export const {}: ({given}) => {ty} =", name.to_lower_camel_case())?;
    Ok(writeln!(out, "  c.call(\"{name}\", {{ {layouts} }}{layout});")?)
}
