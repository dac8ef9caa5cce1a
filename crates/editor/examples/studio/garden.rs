//! What this studio adds: a brush for hedges, a verb for towers, and a format for mazes.

use std::io::BufRead;
use tilecraft::brush::{BrushType, CustomBrush, Form, Spot, Tiles};
use tilecraft::script::Verb;
use tilecraft::{CellBox, Slot, Transaction};
use tilecraft_editor::Studio;
use tilecraft_formats::{ImportError, Importer};

pub(crate) fn studio() -> Studio {
    Studio::new().with_brush_type(hedge()).with_verb(tower()).with_importer(maze())
}

/// It grows along a path, or around an area.
#[derive(Debug)]
struct Hedge {
    leaves: Tiles,
    height: u32,
}

impl CustomBrush for Hedge {
    fn rank(&self) -> i32 {
        650
    }

    fn reach(&self) -> u32 {
        1
    }

    fn forms(&self) -> &[Form] {
        &[Form::Network, Form::Area]
    }

    fn paint(&self, spot: &mut Spot<'_, '_>) {
        let is_rim = spot.form() == Form::Network || !Spot::SIDES.iter().all(|side| spot.is_inside(*side));
        let Some(ground) = spot.ground([0, 0]).filter(|_| is_rim) else { return };
        (1..=self.height as i32).for_each(|up| spot.place(&self.leaves, ground + up, 0));
    }
}

fn hedge() -> BrushType {
    BrushType::new("hedge", |keys| {
        Ok(Hedge { leaves: keys.tiles("leaves")?, height: keys.number("height", 1..=8)?.unwrap_or(1) })
    })
}

fn tower() -> Verb {
    Verb::new("tower", "X,Y,Z HEIGHT KIND", |world, words| {
        let (foot, height) = (words.cell("X,Y,Z")?, words.number("HEIGHT", 1..=500)?);
        let top = [foot.x, foot.y.saturating_add(height - 1), foot.z];
        Ok(Transaction::new().fill(Slot::Body, CellBox::new(foot, top), world.tile(words.word("KIND")?)?))
    })
}

/// Each `#` is a wall, and each `.` a walk.
fn maze() -> Importer {
    let importer = Importer::new("a .maze drawing", |input, _, out| {
        let (walk, wall) = (out.tile("sand")?, out.tile("stone")?);
        for (z, line) in (0..).zip(input.lines()) {
            for (x, letter) in (0..).zip(line?.chars()) {
                out.set([x, 0, z], walk)?;
                match letter {
                    '#' => out.set([x, 1, z], wall)?,
                    '.' => {}
                    _ => return Err(ImportError::other(format!("line {}: `{letter}` is not # or .", z + 1))),
                }
            }
        }
        Ok(())
    });
    importer.with_extension("maze")
}
