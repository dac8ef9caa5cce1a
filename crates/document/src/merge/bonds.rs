//! The properties that mean something only together, and so merge as one. A kind from one side in the
//! orientation from the other is a tile that neither chose, and halves of two quaternions are no rotation at all.

use crate::labels::{self, is_mark};
use crate::records::{Record, Records};
use tilecraft_store::edit::family;
use tilecraft_tileset::placed::Transform;

/// What some properties say together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bond<'a> {
    /// Where a pin or a stroke is.
    Cell,
    /// All else about it.
    Tile,
    /// Which prefab a placement shows, where, and how it is turned.
    Pose,
    Mask,
    /// The nodes of an edge.
    Ends,
    Position,
    Rotation,
    Scale,
    /// A placement's overrides of one of its objects: of one property, or of several that are bound.
    Override(&'a str, &'a str),
}

impl<'a> Bond<'a> {
    pub(super) fn of(record: &Record, property: &'a str) -> Option<Self> {
        Some(match (record.type_name(), property) {
            (_, "name" | "slot") if is_mark(record) => Self::Cell,
            _ if is_mark(record) => Self::Tile,
            ("brush.placement", "prefab" | "at" | "orientation") => Self::Pose,
            (brush, "mask" | "mask_inverted") if brush.starts_with("brush.") => Self::Mask,
            ("brush.edge", "from" | "to") => Self::Ends,
            ("brush.placement", _) => {
                let (object, inner) =
                    property.strip_prefix("set ").or(property.strip_prefix("unset "))?.split_once(' ')?;
                Self::Override(object, family(inner))
            }
            _ => match family(property) {
                "x" if Transform::of(&record.object).is_some() => Self::Position,
                "rotation.x" => Self::Rotation,
                "scale.x" => Self::Scale,
                _ => return None,
            },
        })
    }

    /// What a side did that has `record` so.
    pub(super) fn deed(self, records: &Records, record: &Record) -> String {
        let value = |property| labels::value(records, record.object.value(property));
        match self {
            Self::Cell => format!("moved it to {}", record.name().unwrap_or("nowhere")),
            Self::Tile => format!("put {}", labels::mark(record)),
            Self::Pose => format!("made it {} at {}", value("prefab"), labels::pose(record)),
            Self::Mask if record.object.value("mask").is_none() => "took its mask off".into(),
            Self::Mask if value("mask_inverted") == "true" => format!("kept it outside {}", value("mask")),
            Self::Mask => format!("kept it inside {}", value("mask")),
            Self::Ends => format!("led it from {} to {}", value("from"), value("to")),
            Self::Position => format!("moved it to {}", ["x", "y", "z"].map(value).join(",")),
            Self::Rotation => "turned it".into(),
            Self::Scale => "scaled it".into(),
            Self::Override(object, property) => {
                format!("overrode `{property}` of {}", labels::overridden(records, object))
            }
        }
    }
}

/// Properties that merge one by one, and of which the winner of a conflict about any has its way in all. An area
/// that was moved has another shape and another height.
pub(super) fn settled_together(record: &Record) -> &'static [&'static str] {
    if record.type_name() == "brush.area" { &["shape", "height"] } else { &[] }
}
