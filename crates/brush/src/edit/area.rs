//! Edits of areas.

use super::BrushEdit;
use crate::{BrushError, MAX_COORDINATE, Rect, RoomStyle, Shape, schema};
use tilecraft_morsels::ObjectId;

impl BrushEdit<'_> {
    /// Makes the area `name`, or gives the one that exists this style and shape. Returns its object.
    ///
    /// With an empty `style` it paints nothing, and can serve as a mask.
    ///
    /// # Errors
    /// If the name is unusable or that of another form of brush, no area has such a style, or the shape is
    /// empty or out of range.
    pub fn set_area(&mut self, name: &str, style: &str, shape: &Shape) -> Result<ObjectId, BrushError> {
        self.check_style(schema::AREA, style)?;
        let area = self.find_or_create(name, schema::AREA)?;
        self.edit.set(area, schema::STYLE, style)?;
        self.write_shape(area, shape).map(|()| area)
    }

    /// Gives an area another shape.
    ///
    /// # Errors
    /// If there is no such area, or the shape is empty or out of range.
    pub fn reshape(&mut self, name: &str, shape: &Shape) -> Result<(), BrushError> {
        self.write_shape(self.brush_of_type(name, schema::AREA)?.id(), shape)
    }

    /// Fixes the Y of a room's floor or a fill's surface, or with `None` leaves it to the ground.
    ///
    /// # Errors
    /// If there is no such area, or the height is out of range.
    pub fn set_height(&mut self, name: &str, y: Option<i32>) -> Result<(), BrushError> {
        self.write_height(self.brush_of_type(name, schema::AREA)?.id(), y.map(i64::from))
    }

    /// Gives a room or a building this many storeys, or with `None` as many as its style has.
    ///
    /// # Errors
    /// If there is no such area, or the number is not from 1 to [`RoomStyle::MOST_STOREYS`].
    pub fn set_storeys(&mut self, name: &str, storeys: Option<u32>) -> Result<(), BrushError> {
        let area = self.brush_of_type(name, schema::AREA)?.id();
        match storeys {
            Some(count) if !(1..=RoomStyle::MOST_STOREYS).contains(&count) => Err(BrushError::Storeys(count)),
            _ => Ok(self.edit.set_value(
                area,
                schema::STOREYS,
                storeys.map(|count| i64::from(count).into()),
            )?),
        }
    }

    /// Sets how far a hill rises, or with a negative number sinks. `None` leaves that to its style.
    ///
    /// # Errors
    /// If there is no such area, or the rise is more than 512 cells either way.
    pub fn set_rise(&mut self, name: &str, rise: Option<i32>) -> Result<(), BrushError> {
        let area = self.brush_of_type(name, schema::AREA)?.id();
        match rise {
            Some(cells) if cells.unsigned_abs() > crate::HillStyle::MOST_RISE as u32 => {
                Err(BrushError::Rise(cells))
            }
            _ => Ok(self.edit.set_value(area, schema::RISE, rise.map(|cells| i64::from(cells).into()))?),
        }
    }

    pub(super) fn offset_area(&mut self, area: ObjectId, [dx, dy, dz]: [i32; 3]) -> Result<(), BrushError> {
        let read =
            self.edit.object(area).and_then(|area| schema::shape(area).ok().zip(schema::height(area).ok()));
        let (shape, height) =
            read.ok_or(BrushError::WrongObject { id: area, expected: "a well-formed area" })?;
        self.write_shape(area, &shape.offset(dx, dz))?;
        self.write_height(area, height.map(|y| i64::from(y) + i64::from(dy)))
    }

    fn write_height(&mut self, area: ObjectId, y: Option<i64>) -> Result<(), BrushError> {
        match y {
            Some(y) if y.abs() > MAX_COORDINATE.into() => Err(BrushError::OutOfRange(format!("height {y}"))),
            _ => Ok(self.edit.set_value(area, schema::HEIGHT, y.map(Into::into))?),
        }
    }

    fn write_shape(&mut self, area: ObjectId, shape: &Shape) -> Result<(), BrushError> {
        let bounds = shape.bounds();
        if bounds.is_empty() || matches!(shape, Shape::Polygon(corners) if corners.len() < 3) {
            return Err(BrushError::EmptyShape);
        }
        if let Some(corner) =
            [bounds.min(), bounds.max()].into_iter().find(|corner| !Rect::ALLOWED.contains(*corner))
        {
            return Err(BrushError::OutOfRange(format!("the area's corner {corner}")));
        }
        Ok(self.edit.set(area, schema::SHAPE, shape.to_string())?)
    }
}
