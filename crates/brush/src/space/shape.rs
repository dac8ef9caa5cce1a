//! The outlines of areas.

use crate::{Column, ParseError, Rect};
use std::{fmt, str::FromStr};

/// A set of columns.
///
/// It prints and parses as `rect X,Z X,Z`, `circle X,Z R`, `polygon X,Z X,Z X,Z…` or
/// `cells X..X,Z…`, which is also how it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Every column of a rectangle.
    Rect(Rect),
    /// The columns no farther than `radius` from `centre`.
    Circle {
        /// The middle column.
        centre: Column,
        /// In cells; 0 is one column.
        radius: u32,
    },
    /// The columns inside or on a closed outline, by the even-odd rule.
    Polygon(Vec<Column>),
    /// Any painted selection.
    Cells(Selection),
}

/// How much of a rectangle a shape has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Share {
    Nothing,
    Part,
    All,
}

/// Any set of columns, kept as runs along X. Collect one from an iterator of [`Column`]s.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// `(z, first x, last x)`, sorted, neither overlapping nor touching.
    pub(super) runs: Vec<(i32, i32, i32)>,
}

impl Selection {
    fn from_runs(mut runs: Vec<(i32, i32, i32)>) -> Self {
        runs.sort_unstable();
        runs.dedup_by(|next, kept| {
            let joins = next.0 == kept.0 && next.1 <= kept.2.saturating_add(1);
            if joins {
                kept.2 = kept.2.max(next.2);
            }
            joins
        });
        Self { runs }
    }

    /// Whether `column` is selected.
    pub fn contains(&self, column: Column) -> bool {
        let after = self.runs.partition_point(|run| (run.0, run.1) <= (column.z, column.x));
        self.runs[..after].last().is_some_and(|run| run.0 == column.z && column.x <= run.2)
    }

    /// The selected columns, by Z and then X.
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.runs.iter().flat_map(|&(z, first, last)| (first..=last).map(move |x| Column::new(x, z)))
    }

    /// The same runs with their ends led through `to`, which turns or mirrors and moves.
    pub(crate) fn posed(&self, to: impl Fn(Column) -> Option<Column>) -> Option<Self> {
        let mut runs = Vec::new();
        for &(z, first, last) in &self.runs {
            let run = Rect::new(to(Column::new(first, z))?, to(Column::new(last, z))?);
            // Turned, a run becomes one for each of its columns.
            (runs.len() as u64 + run.size()[1] <= 1 << 24).then_some(())?;
            runs.extend((run.min().z..=run.max().z).map(|z| (z, run.min().x, run.max().x)));
        }
        Some(Self::from_runs(runs))
    }

    /// The runs whose Z is that of a column of `rect`.
    pub(super) fn rows(&self, rect: Rect) -> impl Iterator<Item = Rect> {
        let rows = self.runs[self.runs.partition_point(|run| run.0 < rect.min().z)..].iter();
        rows.take_while(move |run| run.0 <= rect.max().z)
            .map(|&(z, first, last)| Rect::new([first, z], [last, z]))
    }

    fn run_ends(&self) -> impl Iterator<Item = Column> {
        self.runs.iter().flat_map(|&(z, first, last)| [Column::new(first, z), Column::new(last, z)])
    }
}

impl FromIterator<Column> for Selection {
    fn from_iter<I: IntoIterator<Item = Column>>(columns: I) -> Self {
        Self::from_runs(columns.into_iter().map(|c| (c.z, c.x, c.x)).collect())
    }
}

impl Shape {
    /// The rectangle with two opposite corners, both included.
    pub fn rect(a: impl Into<Column>, b: impl Into<Column>) -> Self {
        Self::Rect(Rect::new(a, b))
    }

    /// A circle.
    pub fn circle(centre: impl Into<Column>, radius: u32) -> Self {
        Self::Circle { centre: centre.into(), radius }
    }

    /// Whether `column` belongs to the shape.
    #[inline]
    pub fn contains(&self, column: Column) -> bool {
        match self {
            Self::Rect(rect) => rect.contains(column),
            Self::Circle { centre, radius } => centre.distance_squared(column) <= u64::from(*radius).pow(2),
            Self::Polygon(corners) => polygon_contains(corners, column),
            Self::Cells(selection) => selection.contains(column),
        }
    }

    /// How much of `rect` belongs to the shape. Where that is close, the answer may be `Part`.
    pub(crate) fn share_of(&self, rect: Rect) -> Share {
        let if_convex = |touches: bool| match touches {
            true if corners(rect).iter().all(|corner| self.contains(*corner)) => Share::All,
            true => Share::Part,
            false => Share::Nothing,
        };
        match self {
            Self::Rect(own) => if_convex(own.intersects(rect)),
            Self::Circle { centre, .. } => if_convex(self.contains(rect.clamp(*centre))),
            Self::Polygon(outline) if sides(outline).any(|side| crosses(side, rect)) => Share::Part,
            Self::Polygon(_) => if_convex(self.contains(rect.min())),
            Self::Cells(selection) if selection.rows(rect).any(|run| run.intersects(rect)) => Share::Part,
            Self::Cells(_) => Share::Nothing,
        }
    }

    /// A rectangle that lies closely around its columns in `rect`.
    pub(crate) fn bounds_in(&self, rect: Rect) -> Rect {
        match self {
            _ if rect.is_empty() => rect,
            Self::Rect(own) => own.intersection(rect),
            Self::Circle { centre, radius } => {
                let half = |gap: u32| {
                    Some(u64::from(*radius).pow(2).checked_sub(u64::from(gap).pow(2))?.isqrt() as u32)
                };
                let (centre, [x, z]) = (Rect::single(*centre), rect.gap_to(Rect::single(*centre)));
                half(z).zip(half(x)).map_or(Rect::EMPTY, |(x, z)| centre.stretched([x, z]).intersection(rect))
            }
            Self::Polygon(outline) => {
                let crossing = sides(outline).filter(|side| crosses(*side, rect));
                let inside = corners(rect).into_iter().filter(|corner| self.contains(*corner));
                crossing
                    .map(|[a, b]| Rect::new(a, b).intersection(rect))
                    .chain(inside.map(Rect::single))
                    .collect()
            }
            Self::Cells(selection) => selection.rows(rect).map(|run| run.intersection(rect)).collect(),
        }
    }

    /// The smallest rectangle around it.
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Rect(rect) => *rect,
            Self::Circle { centre, radius } => Rect::single(*centre).grown(*radius),
            Self::Polygon(corners) => corners.iter().copied().map(Rect::single).collect(),
            Self::Cells(selection) => selection.run_ends().map(Rect::single).collect(),
        }
    }

    /// The same shape elsewhere. Coordinates stop at the ends of `i32`.
    #[must_use]
    pub fn offset(&self, dx: i32, dz: i32) -> Self {
        match self {
            Self::Rect(rect) if rect.is_empty() => self.clone(),
            Self::Rect(rect) => Self::rect(rect.min().offset(dx, dz), rect.max().offset(dx, dz)),
            Self::Circle { centre, radius } => Self::circle(centre.offset(dx, dz), *radius),
            Self::Polygon(corners) => Self::Polygon(corners.iter().map(|c| c.offset(dx, dz)).collect()),
            Self::Cells(selection) => Self::Cells(Selection::from_runs(
                (selection.runs.iter())
                    .map(|run| (run.0.saturating_add(dz), run.1.saturating_add(dx), run.2.saturating_add(dx)))
                    .collect(),
            )),
        }
    }

    /// Up to eight columns on the rim, from which a level area takes its height.
    pub(crate) fn probes(&self) -> Vec<Column> {
        let spread = |all: Vec<Column>| all.iter().copied().step_by(all.len().div_ceil(8).max(1)).collect();
        match self {
            Self::Rect(rect) => {
                let (min, max, mid) = (rect.min(), rect.max(), rect.centre());
                let all = [min.z, mid.z, max.z].map(|z| [min.x, mid.x, max.x].map(|x| Column::new(x, z)));
                all.as_flattened().iter().enumerate().filter(|(i, _)| *i != 4).map(|(_, c)| *c).collect()
            }
            Self::Circle { centre, radius } => {
                let (r, d) = (*radius as i32, (u64::from(*radius).pow(2) / 2).isqrt() as i32);
                let rim = [(r, 0), (d, d), (0, r), (-d, d), (-r, 0), (-d, -d), (0, -r), (d, -d)];
                rim.map(|(dx, dz)| centre.offset(dx, dz)).into()
            }
            Self::Polygon(corners) => spread(corners.clone()),
            Self::Cells(selection) => spread(selection.run_ends().collect()),
        }
    }
}

fn corners(rect: Rect) -> [Column; 4] {
    let (min, max) = (rect.min(), rect.max());
    [min, Column::new(max.x, min.z), max, Column::new(min.x, max.z)]
}

/// The two ends of each side of a polygon.
#[inline]
pub(super) fn sides(outline: &[Column]) -> impl Iterator<Item = [Column; 2]> {
    let closing = outline.last().zip(outline.first()).map(|(a, b)| [*a, *b]);
    outline.windows(2).map(|pair| [pair[0], pair[1]]).chain(closing)
}

fn crosses([a, b]: [Column; 2], rect: Rect) -> bool {
    Rect::new(a, b).intersects(rect) && {
        let sides = corners(rect).map(|corner| side(a, b, corner));
        sides.iter().any(|side| *side <= 0) && sides.iter().any(|side| *side >= 0)
    }
}

/// Its sign says on which side of the line from `a` to `b` a point lies.
#[inline]
fn side(a: Column, b: Column, point: Column) -> i128 {
    let span = |from: i32, to: i32| i128::from(to) - i128::from(from);
    span(a.x, b.x) * span(a.z, point.z) - span(a.z, b.z) * span(a.x, point.x)
}

fn polygon_contains(corners: &[Column], point: Column) -> bool {
    let mut inside = false;
    for [a, b] in sides(corners) {
        if point.z < a.z.min(b.z) || point.z > a.z.max(b.z) {
            continue;
        }
        let side = side(a, b, point);
        if side == 0 && Rect::new(a, b).contains(point) {
            return true;
        }
        if (a.z > point.z) != (b.z > point.z) && (side > 0) == (b.z > a.z) {
            inside = !inside;
        }
    }
    inside
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rect(rect) => write!(f, "rect {} {}", rect.min(), rect.max()),
            Self::Circle { centre, radius } => write!(f, "circle {centre} {radius}"),
            Self::Polygon(corners) => {
                f.write_str("polygon")?;
                corners.iter().try_for_each(|corner| write!(f, " {corner}"))
            }
            Self::Cells(selection) => {
                f.write_str("cells")?;
                selection.runs.iter().try_for_each(|(z, first, last)| write!(f, " {first}..{last},{z}"))
            }
        }
    }
}

impl FromStr for Shape {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let run = |word: &str| {
            let parsed = word.split_once("..").and_then(|(first, last)| {
                let (first, last) = (first.parse::<i32>().ok()?, last.parse::<Column>().ok()?);
                (first <= last.x).then_some((last.z, first, last.x))
            });
            parsed.ok_or_else(|| ParseError::new(word, "a run `x..x,z`"))
        };
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["rect", a, b] => Ok(Self::rect(a.parse::<Column>()?, b.parse::<Column>()?)),
            ["circle", centre, radius] => {
                let radius =
                    radius.parse().map_err(|_| ParseError::new(radius, "a radius of 0 or more cells"))?;
                Ok(Self::circle(centre.parse::<Column>()?, radius))
            }
            ["polygon", ref corners @ ..] if corners.len() >= 3 => {
                corners.iter().map(|corner| corner.parse()).collect::<Result<_, _>>().map(Self::Polygon)
            }
            ["cells", ref runs @ ..] => {
                let runs = runs.iter().copied().map(run).collect::<Result<_, _>>()?;
                Ok(Self::Cells(Selection::from_runs(runs)))
            }
            _ => Err(ParseError::new(
                text,
                "a shape: `rect x,z x,z`, `circle x,z r`, `polygon` with three or more corners, or `cells`",
            )),
        }
    }
}
