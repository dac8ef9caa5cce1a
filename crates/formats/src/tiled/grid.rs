//! How a map's pixels relate to its cells.
//!
//! Offsets, a world's positions and pictures are measured on the *screen*. So are objects, except on an isometric
//! map, where they are measured along its two axes, a cell being as long as a tile is high.

use super::element::{Element, Parsed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Layout {
    #[default]
    Square,
    Isometric,
    /// Every other row or column is pushed along by half a tile.
    Staggered {
        /// 0 for columns, and 1 for rows.
        axis: usize,
        /// 1 if the odd ones are pushed, and 0 if the even.
        parity: i64,
        /// The length of a hexagon's straight side. With none the tiles are diamonds.
        side: Option<u32>,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Grid {
    /// In pixels.
    pub(super) tile: [u32; 2],
    pub(super) layout: Layout,
}

impl Grid {
    pub(super) fn of(map: &Element) -> Parsed<Self> {
        let tile =
            [map.whole("tilewidth")?, map.whole("tileheight")?].map(|side| side.unwrap_or(1u32).max(1));
        let staggered = |side| Layout::Staggered {
            axis: usize::from(map.get("staggeraxis") != Some("x")),
            parity: i64::from(map.get("staggerindex") != Some("even")),
            side,
        };
        let layout = match map.get("orientation") {
            Some("isometric") => Layout::Isometric,
            Some("staggered") => staggered(None),
            Some("hexagonal") => staggered(Some(map.whole("hexsidelength")?.unwrap_or(0))),
            _ => Layout::Square,
        };
        Ok(Self { tile, layout })
    }

    pub(super) fn is_hexagonal(self) -> bool {
        matches!(self.layout, Layout::Staggered { side: Some(_), .. })
    }

    /// Whether its cells are diamonds on the screen, on which pictures stand upright.
    pub(super) fn has_diamonds(self) -> bool {
        matches!(self.layout, Layout::Isometric | Layout::Staggered { side: None, .. })
    }

    /// From one column to the next and one row to the next, in an object's pixels.
    pub(super) fn pitch(self) -> [f64; 2] {
        let mut pitch = self.tile.map(f64::from);
        match self.layout {
            Layout::Square => {}
            Layout::Isometric => pitch[0] = pitch[1],
            Layout::Staggered { axis, side, .. } => {
                pitch[axis] = pitch[axis].midpoint(side.unwrap_or(0).into())
            }
        }
        pitch
    }

    /// A way in an object's pixels, on the screen.
    pub(super) fn on_screen(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [width, height] = self.tile.map(f64::from);
        if self.layout == Layout::Isometric {
            [(x - y) * width / height / 2.0, (x + y) / 2.0]
        } else {
            [x, y]
        }
    }

    /// A way on the screen, in cells.
    pub(super) fn in_cells(self, [x, y]: [f64; 2]) -> [f64; 2] {
        let ([width, height], pitch) = (self.tile.map(f64::from), self.pitch());
        match self.layout {
            Layout::Isometric => [y / height + x / width, y / height - x / width],
            _ => [x / pitch[0], y / pitch[1]],
        }
    }

    /// The whole cells that come nearest to a way on the screen, half a cell being none. On a staggered map only an
    /// even number of rows keeps the tiles fitting. `None` if it is beyond `i32`.
    pub(super) fn in_whole_cells(self, way: [f64; 2]) -> Option<[i32; 2]> {
        let (cells, mut steps) = (self.in_cells(way), [1.0; 2]);
        if let Layout::Staggered { axis, .. } = self.layout {
            steps[axis] = 2.0;
        }
        let [x, z] =
            [0, 1].map(|a| ((cells[a].abs() / steps[a] - 0.5).ceil() * steps[a]).copysign(cells[a]) as i64);
        Some([x.try_into().ok()?, z.try_into().ok()?])
    }

    /// A point of the screen, in cells. It lies in the cell whose tile is drawn there.
    pub(super) fn place(self, point: [f64; 2]) -> [f64; 2] {
        let Layout::Staggered { axis, parity, side } = self.layout else { return self.in_cells(point) };
        let (tile, pitch, other) = (self.tile.map(f64::from), self.pitch()[axis], 1 - axis);
        // In each of the two rows that overlap there: the cell, and the way from its middle in tiles.
        let candidates = [0.0, 1.0].map(|back| {
            let (mut cell, mut way) = ([0.0; 2], [0.0; 2]);
            cell[axis] = (point[axis] / pitch).floor() - back;
            let along = point[other] / tile[other] - if cell[axis] as i64 & 1 == parity { 0.5 } else { 0.0 };
            cell[other] = along.floor();
            (way[axis], way[other]) =
                ((point[axis] - cell[axis] * pitch) / tile[axis] - 0.5, along - cell[other] - 0.5);
            (cell, way)
        });
        // A tile's slanted edges run from the ends of its straight side to its tips.
        let slant = 1.0 - f64::from(side.unwrap_or(0)) / tile[axis];
        let outside = |(_, way): ([f64; 2], [f64; 2])| way[axis].abs() + way[other].abs() * slant;
        let (cell, way) = candidates[usize::from(outside(candidates[1]) < outside(candidates[0]))];
        [0, 1].map(|a| cell[a] + 0.5 + way[a])
    }
}
