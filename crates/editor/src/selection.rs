//! What is selected, and the commands that act on whatever that is.

use crate::document::Document;
use crate::handles::outline;
use crate::space::{cell_at, shifted};
use crate::tools::ink::{erasing_seen, setting_seen};
use crate::{objects, outlines, spurs};
use anyhow::{Context, Result, bail, ensure};
use tilecraft::brush::{Brush, Column, Effect, Form, Rect};
use tilecraft::grid::Look;
use tilecraft::morsels::{ObjectId, Query};
use tilecraft::{CellBox, CellPos, Orientation, Slot, Tile, World};

const ONE_LOOK: &str = "That tile has only one look.";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Selection {
    #[default]
    Nothing,
    /// A tile, and the brush that put it there.
    Cell {
        cell: CellPos,
        slot: Slot,
        /// If it is a loose instance, and not the tile in the slot.
        loose: Option<tilecraft::Loose>,
        brush: Option<ObjectId>,
    },
    Brush(ObjectId),
    Node {
        brush: ObjectId,
        node: ObjectId,
    },
    Edge {
        brush: ObjectId,
        edge: ObjectId,
        /// The tile that was clicked to select it.
        tile: Option<(CellPos, Slot)>,
    },
    /// Of an area's outline.
    Corner {
        brush: ObjectId,
        index: usize,
    },
    Object(ObjectId),
    Box(CellBox),
    /// Those in the document's [`several`](Document::several).
    Several,
}

/// A change to a tile, or to whatever else can take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tweak {
    Turn,
    Flip,
    NextLook,
}

impl Tweak {
    pub(crate) fn label(self) -> &'static str {
        ["Turn", "Flip", "Next look"][self as usize]
    }

    pub(crate) fn orientation(self) -> Orientation {
        [Orientation::turn_y(1), Orientation::MIRROR_X, Orientation::IDENTITY][self as usize]
    }

    pub(crate) fn on_tile(self, world: &World, slot: Slot, tile: Tile) -> Tile {
        match (self, slot) {
            (Self::NextLook, _) => tile.with_appearance((tile.appearance() + 1) % looks(world, tile)),
            // A wall keeps to its side of the cell, so all that it can do is swap its ends.
            (_, Slot::WallX) => tile.turned(Orientation::MIRROR_Z),
            (_, Slot::WallZ) => tile.turned(Orientation::MIRROR_X),
            _ => tile.turned(self.orientation()),
        }
    }
}

/// How many appearances a tile's kind has.
pub(crate) fn looks(world: &World, tile: Tile) -> u8 {
    match &world.kinds()[tile.kind()].look {
        Look::Model(models) => models.len().clamp(1, Tile::APPEARANCES.into()) as u8,
        _ => 1,
    }
}

pub(crate) fn brush(world: &World, id: ObjectId) -> Option<&Brush> {
    world.brushes().brush(world.objects().object(id)?.get(tilecraft::morsels::NAME))
}

pub(crate) fn style_of(world: &World, id: ObjectId) -> Option<&tilecraft::brush::Style> {
    world.tileset().styles().get(brush(world, id)?.style())
}

pub(crate) fn brush_name(world: &World, id: ObjectId) -> Result<String> {
    Ok(brush(world, id).context("the brush is gone")?.name().to_owned())
}

/// The layer of this name, or the placed prefab that shows a brush of this name.
fn host(world: &World, name: &str) -> Option<ObjectId> {
    let names = [name].into_iter().chain(name.rmatch_indices('/').map(|(at, _)| &name[..at]));
    names
        .filter_map(|name| world.brushes().brush(name))
        .map(Brush::id)
        .find(|id| world.objects().contains(*id))
}

/// The columns that a brush is drawn in, without the margin that it may paint.
pub(crate) fn brush_columns(world: &World, brush: &Brush) -> Rect {
    let covered: Rect = world.brushes().covered_by(brush.id()).rects().iter().copied().collect();
    let edges = || {
        let own =
            world.brushes().edges_in(Rect::EVERYWHERE).into_iter().filter(|edge| edge.brush() == brush.id());
        own.flat_map(|edge| edge.ends()).map(|node| Rect::single(node.at.column)).collect()
    };
    match (brush.shape(), brush.placed()) {
        (Some(shape), _) => shape.bounds(),
        (_, Some((area, _))) => area.into(),
        _ if brush.form() == Form::Network => edges(),
        _ => covered,
    }
}

pub(crate) fn middle(columns: Rect) -> Column {
    Column::new(columns.min().x.midpoint(columns.max().x), columns.min().z.midpoint(columns.max().z))
}

impl Selection {
    /// The tile in a cell, with the brush that had the last word on it.
    pub(crate) fn of_cell(document: &mut Document, cell: CellPos, slot: Slot) -> Self {
        Self::of(document, cell, slot, None)
    }

    /// The same for what a ray has met.
    pub(crate) fn of_hit(document: &mut Document, hit: crate::shown::Hit) -> Self {
        Self::of(document, hit.cell, hit.slot, hit.loose)
    }

    fn of(document: &mut Document, cell: CellPos, slot: Slot, loose: Option<tilecraft::Loose>) -> Self {
        let reasons = document.ask(|world| world.explain(cell)).map(|why| why.reasons).unwrap_or_default();
        let wrote = |reason: &&tilecraft::brush::Reason| match reason.effect {
            Effect::Wrote { slot: own, .. } => own == slot && loose.is_none(),
            Effect::Added { loose: own, .. } => Some(own) == loose,
            _ => false,
        };
        let name = reasons.iter().rfind(wrote).and_then(|reason| reason.brush.as_deref());
        Self::Cell { cell, slot, loose, brush: name.and_then(|name| host(document.world(), name)) }
    }

    pub(crate) fn brush(self) -> Option<ObjectId> {
        match self {
            Self::Cell { brush, .. } => brush,
            Self::Brush(brush)
            | Self::Node { brush, .. }
            | Self::Edge { brush, .. }
            | Self::Corner { brush, .. } => Some(brush),
            _ => None,
        }
    }

    /// As much of it as still exists.
    pub(crate) fn surviving(self, world: &World) -> Self {
        let exists = |id| objects::find(world, id).is_some();
        match self {
            Self::Cell { cell, loose: Some(loose), .. }
                if world.loose(cell).is_ok_and(|all| !all.contains(&loose)) =>
            {
                Self::Nothing
            }
            Self::Cell { cell, slot, loose, brush } => {
                Self::Cell { cell, slot, loose, brush: brush.filter(|id| exists(*id)) }
            }
            Self::Node { brush, node: part } | Self::Edge { brush, edge: part, .. } if !exists(part) => {
                Self::Brush(brush).surviving(world)
            }
            Self::Corner { brush, index }
                if !outlines::shape_of(world, brush).is_ok_and(|shape| index < outline(shape).len()) =>
            {
                Self::Brush(brush).surviving(world)
            }
            Self::Brush(id) | Self::Object(id) if !exists(id) => Self::Nothing,
            _ => self,
        }
    }

    /// The cells to show it by. `height` finds the ground for a brush that lies on it.
    pub(crate) fn extent(self, world: &World, height: impl Fn(Column) -> i32) -> Option<CellBox> {
        match self {
            Self::Nothing => None,
            Self::Cell { cell, .. } => Some(CellBox::single(cell)),
            Self::Box(area) => Some(area),
            Self::Object(id) => {
                Some(CellBox::single(cell_at(objects::transform(world, id)?.position.into())))
            }
            _ => {
                let brush = brush(world, self.brush()?)?;
                let columns = Some(brush_columns(world, brush)).filter(|columns| !columns.is_empty())?;
                let y = brush.height().unwrap_or_else(|| height(middle(columns)));
                Some(
                    brush
                        .placed()
                        .map_or(CellBox::new(columns.min().at(y), columns.max().at(y)), |own| own.0),
                )
            }
        }
    }

    pub(crate) fn delete(self, document: &mut Document) -> Result<()> {
        match self {
            Self::Nothing => bail!("select something to delete first"),
            Self::Several => self.things(document).delete(document, "Delete"),
            Self::Cell { cell, loose: Some(loose), .. } => {
                document.edit("Erase", |world| world.erasing_loose(cell, &[loose]))
            }
            Self::Cell { cell, slot, .. } => {
                let erasing = document.ask(|world| erasing_seen(world, &[(cell, slot)]))?;
                ensure!(!erasing.is_empty(), "that cell is empty already");
                document.apply("Erase", &erasing)
            }
            Self::Brush(id) => {
                let name = brush_name(document.world(), id)?;
                document.edit_brushes("Delete layer", |edit| edit.remove(&name))
            }
            Self::Node { brush, node: part } | Self::Edge { brush, edge: part, .. } => {
                let (name, is_node) =
                    (brush_name(document.world(), brush)?, matches!(self, Self::Node { .. }));
                let ends = crate::gauges::edges_of(document.world(), part).flat_map(|edge| edge.ends());
                let neighbours: Vec<_> = ends.map(|end| end.id).collect();
                document.in_one_step(|document| {
                    document.edit_brushes(if is_node { "Delete node" } else { "Delete edge" }, |edit| {
                        if is_node { edit.delete_node(part) } else { edit.delete_edge(part) }?;
                        let is_bare = edit.draft().links(brush).all(|link| !link.owns);
                        if is_bare { edit.remove(&name) } else { Ok(()) }
                    })?;
                    spurs::steer(document, &neighbours).map(drop)
                })
            }
            Self::Corner { brush, index } => outlines::delete_corner(document, brush, index),
            Self::Object(id) => objects::delete(document, id),
            Self::Box(area) => document.delete_box("Delete", area),
        }
    }

    pub(crate) fn tweak(&mut self, document: &mut Document, tweak: Tweak) -> Result<()> {
        let (label, world) = (tweak.label(), document.world());
        match (*self, tweak) {
            (Self::Nothing, _) => bail!("select something first, or take up a tool that puts something down"),
            (Self::Several | Self::Box(_) | Self::Object(_), Tweak::NextLook) => {
                bail!("only one tile, path or area has a next look; select that alone")
            }
            (Self::Several, _) | (Self::Object(_), Tweak::Flip) => {
                self.things(document).turn(document, label, tweak.orientation())
            }
            (Self::Cell { cell, slot, loose: Some(old), .. }, _) => {
                let new = old.with_tile(tweak.on_tile(world, slot, old.tile()));
                if new != old {
                    document.edit(label, |world| {
                        let pinned = world.describing(|edit| edit.pin_loose(cell, new))?.0;
                        Ok(world.erasing_loose(cell, &[old])?.then(pinned))
                    })?;
                    *self = Self::of(document, cell, slot, Some(new));
                } else {
                    document.remark(ONE_LOOK);
                }
                Ok(())
            }
            (Self::Cell { cell, slot, .. }, _) => {
                let old = document.ask(|world| world.composed(slot, cell))?.context("that cell is empty")?;
                let new = tweak.on_tile(document.world(), slot, old);
                if new == old {
                    document.remark(ONE_LOOK);
                    return Ok(());
                }
                document.edit(label, |world| setting_seen(world, cell, slot, Some(new)))
            }
            (Self::Box(area), Tweak::Turn | Tweak::Flip) => {
                let to = turned_in_place(area, tweak.orientation());
                *self = Self::Box(document.move_box(label, area, to, tweak.orientation())?);
                Ok(())
            }
            (Self::Object(id), Tweak::Turn) => {
                let transform = objects::transform(world, id).context("the object has no place")?;
                objects::set(document, label, id, objects::turned(transform, 90.0).properties())
            }
            _ => {
                let brush = self.brush().and_then(|id| brush(world, id)).context("the layer is gone")?;
                let (name, pivot) = (brush.name().to_owned(), middle(brush_columns(world, brush)));
                let (seed, read) = (brush.seed().wrapping_add(1), Query::Object(brush.id()));
                match (brush.form(), tweak, brush.placed()) {
                    (_, Tweak::Flip, Some((area, turn))) => {
                        let prefab =
                            world.objects().links(brush.id()).find(|link| *link.property == "prefab");
                        let prefab =
                            prefab.and_then(|link| objects::find(world, link.to)).map(objects::title);
                        let (prefab, turn) =
                            (prefab.unwrap_or_default().to_owned(), turn.then(tweak.orientation()));
                        document.edit_brushes(label, |edit| {
                            edit.depend_on(read);
                            edit.place(&name, &prefab, area.min(), turn).map(drop)
                        })
                    }
                    (Form::Network | Form::Placement, Tweak::Turn, _) => {
                        document.edit_brushes(label, |edit| edit.turn(&name, pivot, 1))
                    }
                    (Form::Network | Form::Area, Tweak::NextLook, _) => {
                        document.edit_brushes("Next seed", |edit| edit.set_seed(&name, seed))
                    }
                    (_, Tweak::NextLook, _) => {
                        bail!("`{name}` has no other look; only paths and areas have seeds")
                    }
                    _ => Self::Brush(brush.id()).things(document).turn(document, label, tweak.orientation()),
                }
            }
        }
    }
}

/// Where the low corner of a box goes when it turns about its middle. Four turns bring it back.
pub(crate) fn turned_in_place(area: CellBox, turn: Orientation) -> CellPos {
    let (old, new) = (area.size(), turn.apply_size(area.size()));
    shifted(area.min(), [0, 1, 2].map(|axis| (old[axis] / 2) as i32 - (new[axis] / 2) as i32))
}
