//! Floors, walls, doorways and stairs.

use super::names::Name;
use super::{Kit, Piece, list, quoted};
use tilecraft::Orientation;

pub(super) struct Room {
    pub(super) floor: Option<usize>,
    pub(super) wall: Option<usize>,
    doorway: Option<usize>,
    stairs: Option<usize>,
}

impl Room {
    pub(super) fn is_empty(&self) -> bool {
        self.wall.is_none()
    }
}

/// A kit has rooms if it has a plain wall.
pub(super) fn find(pieces: &[Piece<'_>]) -> Room {
    let plainest = |suits: &dyn Fn(&Piece<'_>) -> bool| {
        let candidates = pieces.iter().enumerate().filter(|(_, piece)| suits(piece));
        candidates.min_by_key(|(_, piece)| piece.name.len()).map(|(index, _)| index)
    };
    let wall =
        plainest(&|piece| piece.name.has("wall") && !piece.name.has("corner half door doorway window cliff"));
    let width = wall.map_or(f32::NAN, |wall| pieces[wall].shape.width());
    let is_as_wide = |piece: &Piece<'_>| (piece.shape.width() / width - 1.0).abs() < 0.1;
    Room {
        floor: plainest(&|piece| piece.name.has("floor") && piece.shape.fills(width)),
        wall,
        doorway: plainest(&|piece| piece.name.has("doorway door arch archway") && is_as_wide(piece)),
        stairs: plainest(&|piece| piece.name.has("stairs stair staircase") && wall.is_some()),
    }
}

pub(super) fn lay_out(kit: &mut Kit<'_>, room: &Room) {
    let mut keys = Vec::new();
    for (key, index) in
        [("floor", room.floor), ("wall", room.wall), ("doorway", room.doorway), ("stairs", room.stairs)]
    {
        let Some(index) = index else { continue };
        let (cell, shape) = (kit.cell, &kit.pieces[index].shape);
        let (bottom, top, is_wall) =
            (shape.bounds[0][1], shape.bounds[1][1], matches!(key, "wall" | "doorway"));
        let turn = match key {
            "floor" => 0,
            "stairs" => shape.slope.unwrap_or(0),
            _ => i32::from(shape.size()[2] > shape.size()[0]),
        };
        // A floor must clear the ground, or that would show through its cracks.
        let level = if key == "floor" { bottom.min(top - cell[1] / 200.0) } else { bottom };
        let piece = kit.place(index, turn, level, 0.0);
        let mut note = format!("room {key}: `{}`", piece.kind);
        piece.tags.push("building");
        if is_wall {
            piece.offset[2] = -0.5 - Orientation::turn_y(turn).apply(piece.shape.centre())[2] / cell[2];
            piece.keys.push(("slot", quoted("wall_z")));
            note += ", moved to the cell's border";
        }
        piece.keys.extend((key == "floor").then(|| ("slot", quoted("floor"))));
        piece.keys.push((
            "collision",
            quoted(match key {
                "doorway" => "none",
                "stairs" => "ramp",
                _ => "mesh",
            }),
        ));
        let leaves = piece.model.nodes.iter().filter(|node| Name::new(&node.name).ends_with("door gate"));
        let leaves: Vec<_> =
            leaves.filter(|node| node.parent.is_some()).map(|node| quoted(&node.name)).collect();
        let has_frame = piece
            .model
            .parts
            .iter()
            .filter_map(|part| piece.model.nodes.get(part.node?))
            .any(|node| !leaves.contains(&quoted(&node.name)));
        if key == "doorway" && !leaves.is_empty() && has_frame {
            note += &format!(", with {} hidden so that it is open", leaves.join(" and "));
            piece.keys.push(("hide", list(leaves)));
        }
        if turn != 0 {
            note += &format!(", with turn = {turn}");
        }
        keys.push((key, quoted(&piece.kind)));
        kit.notes.push(note);
    }
    if !room.is_empty() {
        kit.add_style("room", "room", &keys);
        kit.add_style("corridor", "room", &keys);
    }
}
