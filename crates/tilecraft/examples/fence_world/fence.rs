//! A brush type: a fence along a path or around an area, with a gap wherever a road passes.

use tilecraft::brush::{BrushType, CustomBrush, Form, Keys, Spot, StyleError, Tiles};
use tilecraft::tileset::{BlockDef, CubeDef, KindDef, MaterialDef, TilesetBuilder};
use tilecraft::{Slot, Tileset};

/// It stands on the borders between columns. Each column has the post at its -X -Z corner, and the rails
/// that lead from there toward +X and +Z.
#[derive(Debug)]
struct Fence {
    post: Tiles,
    rail: Tiles,
    /// In cells.
    height: u32,
    /// The tags of the tiles that it makes way for.
    opens_for: Vec<String>,
}

pub(crate) fn brush_type() -> BrushType {
    BrushType::new("fence", Fence::from_keys)
}

impl Fence {
    fn from_keys(keys: &mut Keys<'_>) -> Result<Self, StyleError> {
        Ok(Self {
            post: keys.tiles("post")?,
            rail: keys.tiles("rail")?,
            height: keys.number("height", 1..=8)?.unwrap_or(1),
            opens_for: keys.get("opens_for")?.unwrap_or_else(|| vec!["road".into()]),
        })
    }

    /// Whether a rail leads from the corner of a neighbour toward +X (side 1) or +Z (side 0).
    fn has_rail(&self, spot: &mut Spot<'_, '_>, [x, z]: [i32; 2], side: usize) -> bool {
        let both_sides = [[x, z], if side == 1 { [x, z - 1] } else { [x - 1, z] }];
        let is_wanted = match spot.form() {
            Form::Network => spot.links([x, z])[side],
            _ => spot.is_inside(both_sides[0]) != spot.is_inside(both_sides[1]),
        };
        let is_way = |at| {
            let top = spot.top(at).map(|(_, tile)| &spot.kinds()[tile.kind()]);
            top.is_some_and(|kind| self.opens_for.iter().any(|tag| kind.has_tag(tag)))
        };
        is_wanted && !both_sides.into_iter().all(is_way)
    }
}

impl CustomBrush for Fence {
    /// After the roads, so that it sees them, and before the trees.
    fn rank(&self) -> i32 {
        650
    }

    fn reach(&self) -> u32 {
        1
    }

    /// The far borders of an area belong to the columns outside it.
    fn margin(&self) -> u32 {
        1
    }

    fn forms(&self) -> &[Form] {
        &[Form::Network, Form::Area]
    }

    fn paint(&self, spot: &mut Spot<'_, '_>) {
        let [along_x, along_z, from_x, from_z] = [([0, 0], 1), ([0, 0], 0), ([-1, 0], 1), ([0, -1], 0)]
            .map(|(at, side)| self.has_rail(spot, at, side));
        if !(along_x || along_z || from_x || from_z) {
            return;
        }
        let Some(foot) = spot.height().or_else(|| Some(spot.ground([0, 0])? + 1)) else {
            return spot.fail(0, "there is no ground for the fence");
        };
        for y in (foot..).take(self.height as usize) {
            spot.place(&self.post, y, 0);
            for (_, quarters) in [(along_x, 0), (along_z, 1)].into_iter().filter(|rail| rail.0) {
                spot.place(&self.rail, y, quarters);
            }
        }
    }
}

/// The starter, with the kinds `fence.post` and `fence.rail`.
pub(crate) fn with_pieces() -> TilesetBuilder {
    const GAP: &str = "........";
    // One row of micro-tiles in each layer, on the cell's -Z border.
    let piece = |rows: [&'static str; 8], slot| {
        let layers = rows.map(|row| [row, GAP, GAP, GAP, GAP, GAP, GAP, GAP]);
        let block = BlockDef::drawn(layers).key('w', "timber").offset([0.0, 0.0, -0.0625]);
        KindDef::block(block).slot(slot).tags(["fence"])
    };
    let (post, rail) = ("w.......", "wwwwwwww");
    Tileset::starter()
        .to_builder()
        .kind("timber", KindDef::cube(CubeDef::new(MaterialDef::colour([150, 102, 58]))))
        .kind("fence.post", piece([post; 8], Slot::Prop))
        .kind("fence.rail", piece([GAP, GAP, rail, GAP, GAP, rail, GAP, GAP], Slot::WallZ))
}
