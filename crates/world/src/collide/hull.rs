//! The shapes that can be swept.

use glam::DVec3;
use thiserror::Error;

/// An upright box or capsule, such as a character's, in the world's units. Its position is its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull {
    /// Half the sides of a box. That of a capsule is the line between the centres of its ends.
    pub(super) core: DVec3,
    /// How far it stands out from that box.
    pub(super) radius: f64,
}

/// A shape, a place or a movement that makes no sense.
#[derive(Clone, Copy, Debug, PartialEq, Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what the fields are")]
pub enum ShapeError {
    #[error("{what} must be {range}, and is {value}")]
    Number { what: &'static str, range: &'static str, value: f64 },
    #[error("{what} must be finite, and is {value:?}")]
    Point { what: &'static str, value: [f64; 3] },
    #[error("a capsule that is {width} wide must be at least as high, and is {height}")]
    Squat { width: f64, height: f64 },
    #[error("{what} spans {cells} cells, and the limit is {most}")]
    TooLarge { what: &'static str, cells: f64, most: f64 },
}

impl ShapeError {
    /// Passes on a point or a vector with no infinite part and no NaN.
    ///
    /// # Errors
    /// If it has one. `what` names it.
    pub fn check_finite(what: &'static str, value: [f64; 3]) -> Result<[f64; 3], Self> {
        if DVec3::from(value).is_finite() { Ok(value) } else { Err(Self::Point { what, value }) }
    }

    pub(super) fn check_span(what: &'static str, cells: f64, most: f64) -> Result<(), Self> {
        if cells <= most { Ok(()) } else { Err(Self::TooLarge { what, cells, most }) }
    }
}

fn side(what: &'static str, value: f64) -> Result<f64, ShapeError> {
    let is_valid = value.is_normal() && value > 0.0;
    is_valid.then_some(value).ok_or(ShapeError::Number { what, range: "finite and above 0", value })
}

impl Hull {
    /// A box along the axes, with these sides along x, y and z.
    ///
    /// # Errors
    /// Unless each is finite and above 0.
    pub fn cuboid([x, y, z]: [f64; 3]) -> Result<Self, ShapeError> {
        let sides = [side("a box's width", x)?, side("a box's height", y)?, side("a box's depth", z)?];
        Ok(Self { core: DVec3::from(sides) / 2.0, radius: 0.0 })
    }

    /// A capsule whose `height` includes its round ends. One that is as high as it is wide is a ball.
    ///
    /// # Errors
    /// Unless both are finite and above 0, and the height is at least the width.
    pub fn capsule(width: f64, height: f64) -> Result<Self, ShapeError> {
        if side("a capsule's width", width)? > side("a capsule's height", height)? {
            return Err(ShapeError::Squat { width, height });
        }
        Ok(Self { core: DVec3::Y * (height - width) / 2.0, radius: width / 2.0 })
    }

    /// The sides of the box around it.
    pub fn size(&self) -> [f64; 3] {
        (self.half() * 2.0).into()
    }

    /// That of a capsule, and 0 for a box.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    pub(super) fn half(&self) -> DVec3 {
        self.core + self.radius
    }
}
