//! Moving, turning and mirroring cells with what is in and around them.

use tilecraft_grid::{CellBox, CellPos, Face, Orientation, Slot};

/// Before a slot's name, the name of the map that holds the state of the blocks in that slot.
pub(crate) const MICRO_PREFIX: &str = "micro/";

/// A turn or mirror about the centre of cell 0,0,0, and then a move by whole cells.
///
/// ```
/// use tilecraft_brush::Pose;
/// use tilecraft_grid::{CellBox, Orientation};
///
/// let room = CellBox::new([0, 0, 0], [3, 0, 1]);
/// let pose = Pose::of(room, [10, 0, 10], Orientation::turn_y(1));
/// assert_eq!(pose.area(room), Some(CellBox::new([10, 0, 10], [11, 0, 13])));
/// // The wall on a cell's -X side comes to its +Z side, and so belongs to the next cell.
/// assert_eq!((pose.map("wall_x").0.as_str(), pose.map("wall_x").1.cell([0, 0, 0])), ("wall_z", Some([10, 0, 14].into())));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pose {
    /// Where cell 0,0,0 lands.
    pub(crate) origin: [i64; 3],
    turn: Orientation,
}

impl Pose {
    pub(crate) fn new(origin: [i64; 3], turn: Orientation) -> Self {
        Self { origin, turn }
    }

    /// Turns `area`, and moves it so that its low corner is then `to`.
    pub fn of(area: CellBox, to: impl Into<CellPos>, turn: Orientation) -> Self {
        let [a, b] = [area.min(), area.max()].map(|corner| turn.apply(wide(corner)));
        let to = wide(to.into());
        Self { origin: std::array::from_fn(|axis| to[axis] - a[axis].min(b[axis])), turn }
    }

    /// How it turns.
    pub fn turn(self) -> Orientation {
        self.turn
    }

    pub(crate) fn is_upright(self) -> bool {
        self.turn.apply_face(Face::PosY) == Face::PosY
    }

    fn apply(self, cell: [i64; 3]) -> [i64; 3] {
        let turned = self.turn.apply(cell);
        std::array::from_fn(|axis| turned[axis] + self.origin[axis])
    }

    /// Where a cell lands; `None` past the ends of `i32`.
    pub fn cell(self, cell: impl Into<CellPos>) -> Option<CellPos> {
        let [x, y, z] = self.apply(wide(cell.into())).map(|along| i32::try_from(along).ok());
        Some(CellPos::new(x?, y?, z?))
    }

    /// Where a box lands; `None` past the ends of `i32`.
    pub fn area(self, area: CellBox) -> Option<CellBox> {
        Some(CellBox::new(self.cell(area.min())?, self.cell(area.max())?))
    }

    /// Where a point lands, in cells.
    pub(crate) fn point(self, point: [f64; 3]) -> [f64; 3] {
        // Adding whole numbers only, so that a move there and back is exact more often.
        let (turned, far) = (self.turn.apply(point), self.turn.apply([1; 3]));
        std::array::from_fn(|axis| turned[axis] + (self.origin[axis] + i64::from(far[axis] < 0)) as f64)
    }

    /// This pose followed by `next`.
    pub(crate) fn then(self, next: Self) -> Self {
        Self { origin: next.apply(self.origin), turn: self.turn.then(next.turn) }
    }

    pub(crate) fn inverse(self) -> Self {
        let turn = self.turn.inverse();
        Self { origin: turn.apply(self.origin.map(|along| -along)), turn }
    }

    /// Where this pose takes the contents of the map with this name: the name of the map that they come to,
    /// the pose of their cells, and the turn of their tiles.
    ///
    /// Only the slots on a cell's faces are special, and maps that are named after one, as `micro/wall_x`
    /// is. A wall that comes to a +X or +Z face passes to the next cell, and keeps its
    /// [pivot](tilecraft_grid::Kind::pivot) in this one.
    pub fn map(self, map: &str) -> (String, Self, Orientation) {
        match slot_of(map) {
            Some((prefix, slot)) => {
                let (slot, pose, turn) = self.slot(slot);
                (format!("{prefix}{slot}"), pose, turn)
            }
            None => (map.to_owned(), self, self.turn),
        }
    }

    /// [`map`](Self::map) for a slot.
    pub(crate) fn slot(self, slot: Slot) -> (Slot, Self, Orientation) {
        let Some(face) = slot.face().map(|face| self.turn.apply_face(face)) else {
            return (slot, self, self.turn);
        };
        let (owner, slot) = Slot::on_face(CellPos::new(0, 0, 0), face).expect("the origin has neighbours");
        (slot, self.then(Self::new(wide(owner), Orientation::IDENTITY)), self.turn)
    }

    /// Two boxes of cells in the map with this name: those that hold what is in or on `area`, and those that
    /// no neighbouring box shares, if there are any. For walls the first is one layer larger than `area` and the
    /// second one layer smaller. For other maps both are `area`.
    pub fn extent(map: &str, area: CellBox) -> (CellBox, Option<CellBox>) {
        let step = match slot_of(map) {
            Some((_, Slot::WallX)) => [1, 0, 0],
            Some((_, Slot::WallZ)) => [0, 0, 1],
            _ => [0; 3],
        };
        let inner = area.min().offset(step).filter(|min| area.contains(*min));
        (
            CellBox::new(area.min(), area.max().offset(step).unwrap_or(area.max())),
            inner.map(|min| CellBox::new(min, area.max())),
        )
    }
}

pub(crate) fn wide(cell: CellPos) -> [i64; 3] {
    cell.to_array().map(i64::from)
}

fn slot_of(map: &str) -> Option<(&'static str, Slot)> {
    ["", MICRO_PREFIX]
        .into_iter()
        .find_map(|prefix| Some((prefix, Slot::from_name(map.strip_prefix(prefix)?)?)))
}
