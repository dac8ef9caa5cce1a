//! An explanation in words.

use crate::{Effect, Evaluator, Explanation, Point, Reason, schema};
use tilecraft_grid::{Loose, Slot, Tile};
use tilecraft_morsels::NAME;

impl Evaluator {
    /// An [explanation](Self::explain) as lines of text: what the cell shows, then each reason in
    /// the order of applying, indented. Control characters in names are written as escapes.
    ///
    /// ```text
    /// body: road.bridge (orientation 1, appearance 0)
    ///   base: empty
    ///   brush `main` (road), edge 0,4 to 20,4: rule `bridge` puts road.bridge in body
    ///   brush `woods` (forest): keeps out, the place is taken
    /// ```
    pub fn describe(&self, explanation: &Explanation) -> String {
        let shown = Slot::ALL.into_iter().filter_map(|slot| {
            let tile = explanation.tile(slot)?;
            let (turn, look) = (tile.orientation(), tile.appearance());
            Some(format!("{slot}: {} (orientation {turn}, appearance {look})", self.kind_name(tile)))
        });
        let shown = shown
            .chain(explanation.loose().into_iter().map(|loose| format!("loose: {}", self.in_full(loose))));
        let base = explanation
            .base
            .iter()
            .map(|(slot, tile)| format!("  base: {} in {slot}", self.kind_name(*tile)))
            .chain(
                explanation
                    .base_loose
                    .iter()
                    .map(|loose| format!("  base: loose {}", self.kind_name(loose.tile()))),
            );
        let or_else =
            |lines: Vec<String>, none: &str| if lines.is_empty() { vec![none.to_owned()] } else { lines };
        let reasons = explanation
            .reasons
            .iter()
            .map(|reason| format!("  {}: {}", self.author(reason), self.effect(reason)));
        let mut text = String::new();
        for line in or_else(shown.collect(), "empty")
            .into_iter()
            .chain(or_else(base.collect(), "  base: empty"))
            .chain(reasons)
        {
            line.chars()
                .for_each(|c| if c.is_control() { text.extend(c.escape_default()) } else { text.push(c) });
            text.push('\n');
        }
        text
    }

    fn kind_name(&self, tile: Tile) -> &str {
        self.rules().kinds().get(tile.kind()).map_or("an unknown kind", |kind| &kind.name)
    }

    fn in_full(&self, loose: Loose) -> String {
        let (tile, [x, y, z]) = (loose.tile(), loose.offset().map(|v| f32::from(v) / Loose::CELL as f32));
        format!(
            "{} (orientation {}, appearance {}, offset {x:.2},{y:.2},{z:.2}, turn {:.0} degrees, scale {:.2})",
            self.kind_name(tile),
            tile.orientation(),
            tile.appearance(),
            f32::from(loose.turn()) * 90.0 / f32::from(Loose::QUARTER_TURN),
            f32::from(loose.scale()) / f32::from(Loose::FULL_SIZE),
        )
    }

    fn author(&self, reason: &Reason) -> String {
        let Some(name) = &reason.brush else { return "pin".to_owned() };
        let style = self.brush(name).map(|brush| brush.style()).filter(|style| !style.is_empty());
        let placement = self.brush(name).and_then(|brush| self.objects().object(brush.stamp.as_ref()?.id));
        let prefab = placement.and_then(|own| self.objects().object(own.get(schema::SOURCE)?));
        let prefab = prefab.map(|prefab| format!("prefab `{}`", prefab.get(NAME)));
        let ends = reason.edge.and_then(|edge| self.edge(edge)).map(|edge| edge.ends().map(|end| end.at));
        let edge = ends.map_or(String::new(), |[from, to]| format!(", edge {from} to {to}"));
        format!("brush `{name}` ({}){edge}", prefab.as_deref().or(style).unwrap_or("strokes"))
    }

    fn effect(&self, reason: &Reason) -> String {
        let by = |rule: &str| if reason.brush.is_some() { format!("rule `{rule}` ") } else { String::new() };
        match &reason.effect {
            Effect::Added { loose, rule } => {
                format!("{}adds a loose {}", by(rule), self.kind_name(loose.tile()))
            }
            Effect::Removed { loose, rule } => {
                format!("{}removes a loose {}", by(rule), self.kind_name(loose.tile()))
            }
            Effect::Wrote { slot, tile, rule } => {
                let rule = by(rule);
                match tile {
                    Some(tile) => format!("{rule}puts {} in {slot}", self.kind_name(*tile)),
                    None => format!("{rule}empties {slot}"),
                }
            }
            Effect::Failed(fault) => format!("cannot build here, {fault}"),
            Effect::KeptOut(refusal) => format!("keeps out, {refusal}"),
            Effect::Reserved { anchor } => {
                format!("reserved by the footprint of the tile at {}", Point::from(*anchor))
            }
        }
    }
}
