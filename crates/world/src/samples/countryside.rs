//! A river, roads, a railway and woods, laid out around one place.

use super::valley::{FLOOR, MIDDLE};
use tilecraft_brush::{BrushEdit, BrushError, Column, Point, Shape};
use tilecraft_grid::{CellPos, Orientation};

/// The road corner that the demo drags, before and after.
const CORNER: [[i32; 2]; 2] = [[27, 4], [11, -14]];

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

    /// The ground cell in the middle of it.
    pub fn centre(&self) -> CellPos {
        self.centre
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
        self.path(
            edit,
            "river",
            "river.wide",
            &[[-4, -75], [2, -48], [-5, -26], [-3, -8], [-3, 10], [1, 26], [-2, 60]],
        )?;
        self.path(
            edit,
            "main",
            "road",
            &[[-60, -4], [-22, -4], [-22, 4], [6, 4], [11, 4], CORNER[0], [27, -14], [27, -24], [60, -24]],
        )?;
        self.path(edit, "main", "road", &[[6, 4], [6, 13], [17, 13], [17, 60]])?;
        self.path(edit, "railway", "rail", &[[-14, 60], [-14, -32], [12, -32], [12, -70]])?;
        edit.set_area(
            "forest",
            "forest",
            &self.polygon(&[[5, -2], [4, -40], [20, -80], [75, -70], [75, 22], [34, 14], [20, 9], [10, 7]]),
        )?;
        edit.set_area(
            "west woods",
            "forest",
            &self.polygon(&[[-18, -26], [-9, -40], [-12, -90], [-70, -80], [-80, 10], [-44, -12]]),
        )?;
        edit.set_area("lake", "lake", &self.circle([-25, -15], 6))?;
        edit.set_area("meadow", "meadow", &self.circle([-22, 16], 15))?;
        edit.set_area("village", "village", &self.circle([12, 19], 9))?;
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
