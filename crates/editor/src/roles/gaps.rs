//! A style cannot do without some of its roles. While one of those has no piece, the tileset's magenta marker has it, so that
//! the style can be filled in any order and drawn with meanwhile.

use crate::toml_text;
use anyhow::Result;
use toml_edit::{DocumentMut, Item};

/// The kind that every tileset with styles has.
pub(crate) const MARKER: &str = "fallback";

/// Puts the marker where a style needs it, and takes it from where it no longer does.
pub(super) fn mark(toml: &mut DocumentMut, name: &str) -> Result<()> {
    let path = |key: &'static str| Vec::from_iter(["styles", name].into_iter().chain(key.split('.')));
    let style = toml_text::get(toml.as_item(), &["styles", name]).cloned().unwrap_or_default();
    let get = |key| toml_text::get(&style, &path(key)[2..]);
    let is_piece = |item: &&Item| item.as_str() != Some(MARKER);
    let has = |key: &&'static str| get(key).is_some_and(|item| super::each(item).iter().any(is_piece));

    // The first key of each group is needed unless another has a piece.
    let mut groups: Vec<&[&str]> = match get("type").and_then(Item::as_str).unwrap_or_default() {
        "path" | "curve" => vec![&["straight", "surface"]],
        "room" => vec![&["floor", "wall", "ground.floor", "ground.wall"]],
        "fill" => vec![&["surface", "slope", "cliff", "along"]],
        "detail" => vec![&["kinds"]],
        "corners" => vec![&["top.full"], &["top.edge"], &["top.outer"], &["top.inner"]],
        _ => Vec::new(),
    };
    if let Some(roof) = get("roof").and_then(Item::as_table_like) {
        let is_setting = |key: &str| ["form", "rise", "levels", "access"].contains(&key);
        match get("roof.form").and_then(Item::as_str) {
            _ if roof.iter().all(|(key, item)| is_setting(key) || !is_piece(&item)) => {
                toml_text::remove(toml, &path("roof"))?
            }
            Some("flat") => groups.push(&["roof.flat"]),
            _ => groups.push(&["roof.slope"]),
        }
    }
    for group in groups {
        if !group.iter().any(has) {
            toml_text::set(toml, &path(group[0]), MARKER)?;
        } else if !has(&group[0]) {
            toml_text::remove(toml, &path(group[0]))?;
        }
    }
    Ok(())
}
