//! The plan view: columns, and the rectangles, shapes and lines made of them.

mod column;
mod difference;
mod dome;
mod line;
mod links;
mod pose;
mod rect;
mod region;
mod shape;
mod track;

pub use column::{Column, MAX_COORDINATE, Point};
pub use line::Course;
pub use pose::Pose;
pub(crate) use pose::wide;
pub use rect::Rect;
pub use region::Region;
pub use shape::{Selection, Shape};

pub(crate) use dome::Dome;
pub(crate) use line::Line;
pub(crate) use links::{Dir, Junction, Links};
pub(crate) use pose::MICRO_PREFIX;
pub(crate) use shape::Share;
pub(crate) use track::{Bearing, Outline, Plane, Rounding, Track, crossing};
