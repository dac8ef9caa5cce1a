//! A river, roads, a railway and woods, laid out around one place.

use super::valley::{FLOOR, MIDDLE};
use tilecraft_brush::{BrushEdit, BrushError, Column, Point, Shape};
use tilecraft_grid::{CellPos, Orientation};

/// The road corner that the demo drags, before and after.
const CORNER: [[i32; 2]; 2] = [[22, 4], [9, -11]];

/// A river, a forked road that bridges it, a railway, woods, a lake, a meadow and a few houses, as
/// brushes with the starter tileset's styles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Countryside {
    pub(super) centre: CellPos,
    pub(super) quarter_turns: i32,
    pub(super) scale: f64,
}

impl Countryside {
    /// In its place in the [`valley`](super::valley()).
    pub const IN_VALLEY: Self =
        Self { centre: CellPos::new(MIDDLE[0], FLOOR, MIDDLE[1]), quarter_turns: 0, scale: 1.0 };

    /// The cell to aim a camera at: a little upstream of the bridge, which then lies in the foreground.
    pub fn focus(&self) -> CellPos {
        self.column([-3, -24]).at(self.centre.y)
    }

    /// The side that it is meant to be seen from, in degrees: 0 is towards +Z and 90 towards +X.
    pub fn yaw(&self) -> f64 {
        f64::from(self.quarter_turns) * 90.0
    }

    /// 1 at its full size, in which what there is to see spans some 80 columns; less on small ground.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    fn column(&self, [u, v]: [i32; 2]) -> Column {
        let [x, _, z] = Orientation::turn_y(self.quarter_turns).apply([self.length(u), 0, self.length(v)]);
        Column::new(self.centre.x.saturating_add(x), self.centre.z.saturating_add(z))
    }

    fn length(&self, cells: i32) -> i32 {
        (f64::from(cells) * self.scale).round() as i32
    }

    fn path(
        &self,
        edit: &mut BrushEdit<'_>,
        name: &str,
        style: &str,
        points: &[[i32; 2]],
    ) -> Result<(), BrushError> {
        let points: Vec<Point> = points.iter().map(|&point| self.column(point).into()).collect();
        edit.add_path(name, style, &points).map(drop)
    }

    fn circle(&self, centre: [i32; 2], radius: i32) -> Shape {
        Shape::circle(self.column(centre), self.length(radius).unsigned_abs())
    }

    fn polygon(&self, outline: &[[i32; 2]]) -> Shape {
        Shape::Polygon(outline.iter().map(|&point| self.column(point)).collect())
    }

    /// Adds its brushes.
    ///
    /// # Errors
    /// If the tileset lacks the starter styles, or a brush of another form has one of the names.
    pub fn lay(&self, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        let river = [
            [-40, -160],
            [-22, -112],
            [-18, -78],
            [-2, -52],
            [-6, -30],
            [-3, -12],
            [-3, 10],
            [0, 28],
            [-3, 70],
        ];
        let road =
            [[-70, -3], [-20, -3], [-20, 4], [5, 4], [9, 4], CORNER[0], [22, -11], [22, -19], [70, -19]];
        let east_woods = [
            [4, 0],
            [2, -30],
            [7, -55],
            [-8, -100],
            [-40, -165],
            [-60, -290],
            [160, -290],
            [90, 24],
            [26, 16],
            [19, 9],
            [10, 7],
        ];
        let west_woods = [
            [-34, -14],
            [-18, -30],
            [-14, -48],
            [-28, -80],
            [-41, -165],
            [-61, -290],
            [-240, -290],
            [-130, 0],
            [-44, 2],
        ];
        self.path(edit, "river", "river.wide", &river)?;
        self.path(edit, "main", "road", &road)?;
        self.path(edit, "main", "road", &[[5, 4], [5, 11], [12, 11], [12, 70]])?;
        self.path(edit, "railway", "rail", &[[-11, 70], [-11, -24], [8, -24], [8, -40], [80, -40]])?;
        edit.set_area("forest", "forest", &self.polygon(&east_woods))?;
        edit.set_area("west woods", "forest", &self.polygon(&west_woods))?;
        edit.set_area("lake", "lake", &self.circle([-21, -13], 6))?;
        edit.set_area("meadow", "meadow", &self.circle([-10, 14], 19))?;
        edit.set_area(
            "village",
            "village",
            &self.polygon(&[[-31, -7], [-13, -5], [-13, 2], [-22, 9], [-28, 2]]),
        )?;
        Ok(())
    }

    /// Drags one corner of the road deep into the forest.
    ///
    /// # Errors
    /// If the road is not as [`lay`](Self::lay) left it.
    pub fn drag_corner(&self, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        let [from, to] = CORNER.map(|point| self.column(point).into());
        edit.move_node(edit.node_at("main", from)?, to)
    }
}
