//! `tilecraft info`.

use crate::Studio;
use crate::output::{plain, progress};
use crate::place::Place;
use serde_json::{Value, json};
use std::io::Write;
use tilecraft::{Url, View};

/// How many names of a list are shown without `--json`.
const MOST_NAMES: usize = 20;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The .tcw or .tct file to read
    world: Place,
    /// As one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args, studio: &Studio) -> anyhow::Result<()> {
    let mut world = crate::open::to_show_in(&args.world, tilecraft::CellBox::EVERYWHERE, studio)?;
    let base = world.summary_blocking(View::Base, progress("counting"))?;
    let brushes = world.brushes().brushes();
    let info = json!({
        "cells": base.cells,
        "loose": base.loose,
        "min": base.bounds.map(|bounds| bounds.min().to_array()),
        "max": base.bounds.map(|bounds| bounds.max().to_array()),
        "kinds": base.kinds.len(),
        "chunks": base.chunks,
        "bytes": crate::files::size_of_world(&args.world, &world),
        "brushes": brushes.len(),
        "chunk_size": world.chunk_size().to_array(),
        // Widening an f32 would show 0.1 as 0.10000000149011612.
        "cell_size": world.cell_size().map(|side| side.to_string().parse::<f64>().ok()),
        "tileset": world.settings().tileset.as_deref().map(Url::hide),
        "kind_names": base.kinds,
        "brush_names": brushes.iter().map(|brush| brush.name()).collect::<Vec<_>>(),
        "prefab_names": world.brushes().prefabs().into_iter().map(|prefab| prefab.name).collect::<Vec<_>>(),
    });
    let mut out = std::io::stdout().lock();
    if args.json {
        return Ok(writeln!(out, "{info}")?);
    }
    for (key, value) in info.as_object().into_iter().flatten() {
        let text = if key == "tileset" && value.is_null() { "(starter)".to_owned() } else { words(value) };
        writeln!(out, "{key:<12} {}", plain(&text))?;
    }
    Ok(())
}

fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if !items.is_empty() => {
            let more = (items.len() > MOST_NAMES).then(|| format!("and {} more", items.len() - MOST_NAMES));
            let shown: Vec<_> = items.iter().take(MOST_NAMES).map(words).chain(more).collect();
            shown.join(if items[0].is_string() { ", " } else { "," })
        }
        Value::Array(_) | Value::Null => "none".to_owned(),
        other => other.to_string(),
    }
}
