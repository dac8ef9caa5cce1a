//! A river, roads, a railway and woods, laid out around one place.

use super::valley::{FLOOR, MIDDLE};
use tilecraft_brush::{BrushEdit, BrushError, Column, Point, Shape};
use tilecraft_grid::{CellPos, Orientation};

/// The road corner that the demo drags, before and after.
const CORNER: [[i32; 2]; 2] = [[22, 4], [9, -11]];

/// In degrees, from the bottom of the picture to its top.
const FIELD_OF_VIEW: f64 = 56.0;

/// How to look at the [`Countryside`]. Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewpoint {
    /// Where the camera is.
    pub eye: [f64; 3],
    /// What it aims at.
    pub target: [f64; 3],
    /// In degrees, from the bottom of the picture to its top.
    pub field_of_view: f64,
    /// How far around the target there is something to see.
    pub radius: f64,
}

/// A river, a forked road that bridges it, a railway, woods, a lake, a meadow, a village street and a
/// keep, as brushes with the starter tileset's styles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Countryside {
    pub(super) centre: CellPos,
    pub(super) quarter_turns: i32,
    pub(super) scale: f64,
    /// The highest ground in the picture.
    pub(super) summit: CellPos,
    pub(super) is_curved: bool,
}

impl Countryside {
    /// In its place in the [`valley`](super::valley()).
    pub const IN_VALLEY: Self = Self {
        centre: CellPos::new(MIDDLE[0], FLOOR, MIDDLE[1]),
        quarter_turns: 0,
        scale: 1.0,
        summit: CellPos::new(MIDDLE[0] - 55, FLOOR + 62, MIDDLE[1] - 280),
        is_curved: false,
    };

    /// With curves in place of its tiled paths, for smooth ground.
    #[must_use]
    pub const fn curved(self) -> Self {
        Self { is_curved: true, ..self }
    }

    /// Where to see it from, with the bridge in the foreground and the high ground behind.
    pub fn viewpoint(&self) -> Viewpoint {
        let eye = self.eye();
        let [summit, middle] = [self.summit, self.column([-3, -24]).at(self.centre.y)].map(CellPos::centre);
        let apart = |point: [f64; 3]| (point[0] - eye[0]).hypot(point[2] - eye[2]).max(1.0);
        let rise = (summit[1] - eye[1]).atan2(apart(summit)).to_degrees();
        if rise > 20.0 {
            return self.overview();
        }
        // The summit comes just under the top of the picture, unless that would lose the foreground.
        let pitch = (FIELD_OF_VIEW / 2.0 - 2.0 - rise).clamp(13.0, 24.0);
        let target = [middle[0], eye[1] - apart(middle) * pitch.to_radians().tan(), middle[2]];
        Viewpoint { eye, target, field_of_view: FIELD_OF_VIEW, radius: apart(summit).max(300.0) * 1.25 }
    }

    /// From far enough above to clear whatever towers over it, such as a building.
    fn overview(&self) -> Viewpoint {
        let (target, height) = (self.centre.centre(), f64::from(self.summit.y) - f64::from(self.centre.y));
        let distance = (120.0 * self.scale).max(2.0 * height);
        let back = Orientation::turn_y(self.quarter_turns).apply([0.3, 0.8, 0.7]);
        let eye = std::array::from_fn(|a| target[a] + back[a] * distance);
        Viewpoint { eye, target, field_of_view: FIELD_OF_VIEW, radius: 400.0 }
    }

    pub(super) fn eye(&self) -> [f64; 3] {
        self.column([6, 28]).at(self.centre.y.saturating_add(self.length(17))).centre()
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
            [[-70, -3], [-30, -3], [-30, 4], [5, 4], [9, 4], CORNER[0], [22, -11], [22, -19], [70, -19]];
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
        edit.set_area("lake", "lake", &self.circle([-31, -13], 5))?;
        edit.set_area("meadow", "meadow", &self.circle([-10, 14], 19))?;
        let woods = if self.is_curved { "woods" } else { "forest" };
        edit.set_area("forest", woods, &self.polygon(&east_woods))?;
        edit.set_area("west woods", woods, &self.polygon(&west_woods))?;
        if self.is_curved {
            self.path(edit, "river", "river.curved", &river)?;
            self.lay_curves(edit)?;
        } else {
            self.path(edit, "river", "river.wide", &river)?;
            self.path(edit, "main", "road", &road)?;
            self.path(edit, "main", "road", &[[5, 4], [5, 11], [12, 11], [12, 70]])?;
            self.path(edit, "railway", "rail", &[[-11, 70], [-11, -24], [8, -24], [8, -40], [80, -40]])?;
            self.path(edit, "village", "street", &[[-18, 4], [-18, -8], [-18, -20]])?;
        }
        // Buildings cannot shrink as the land does.
        if self.scale == 1.0 { self.build(edit) } else { Ok(()) }
    }

    fn lay_curves(&self, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        let road = [[-48, 0], [-38, 1], [-28, 6], [-18, 5], [6, 3], CORNER[0], [27, -17], [44, -21]];
        self.path(edit, "main", "road.curved", &road)?;
        self.path(edit, "main", "road.curved", &[[6, 3], [8, 12], [14, 24], [12, 70]])?;
        self.path(edit, "railway", "rail.curved", &[[-13, 70], [-9, 14], [-11, -16], [2, -32], [42, -48]])?;
        self.path(edit, "village", "street.curved", &[[-18, 5], [-17, -8], [-18, -19]])?;
        edit.set_area("knoll", "hill", &self.circle([22, -40], 15))?;
        edit.set_rise("knoll", Some(self.length(9)))
    }

    /// Adds an inn at one end of the street, and a keep within its wall at the other.
    fn build(&self, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        let inn = [[-26, -2], [-21, -2], [-21, 2], [-23, 2], [-23, 0], [-26, 0]];
        edit.set_area("inn", "building", &self.polygon(&inn))?;
        edit.set_storeys("inn", Some(2))?;
        edit.set_area("keep", "keep", &Shape::rect(self.column([-20, -31]), self.column([-16, -27])))?;
        edit.set_storeys("keep", Some(5))?;
        self.path(edit, "drive", "road", &[[-18, -20], [-18, -25]])?;
        self.path(edit, "wall", "rampart", &[[-23, -34], [-13, -34], [-13, -23], [-23, -23], [-23, -34]])
    }

    /// Drags one corner of the road deep into the forest.
    ///
    /// # Errors
    /// If the road is not as [`lay`](Self::lay) left it.
    pub fn drag_corner(&self, edit: &mut BrushEdit<'_>) -> Result<(), BrushError> {
        let [from, to] = CORNER.map(|point| self.column(point));
        edit.move_node(edit.node_at("main", from)?, to)
    }
}
