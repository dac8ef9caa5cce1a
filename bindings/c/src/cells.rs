//! Kinds, tiles and cells.

use crate::foreign::{self, Buffer, given, output};
use crate::memory::Keep;
use crate::plain::{self, no_such};
use crate::status::{Outcome, TcStatus, guard};
use crate::view::on_view;
use crate::world::on_world;
use crate::{TcBox, TcCell, TcMemory, TcProperty, TcSlot, TcString, TcText, TcTile, TcView, TcWorld, handle};
use std::mem::MaybeUninit;
use tilecraft::grid::PropertyValue;
use tilecraft::morsels::Value;
use tilecraft::{CellBox, Orientation, Tile, Transaction};

/// An unturned tile of the kind with this name.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_tile(
    view: *const TcView,
    kind: TcString<'_>,
    tile: Option<&mut MaybeUninit<TcTile>>,
) -> TcStatus {
    on_view(view, (tile, "tile"), |view| {
        let kind = kind.get("kind")?;
        view.read(|view| view.tile(kind).map(Tile::to_bits))
    })
}

/// A tile that is mirrored along the world's X if asked, and then turned anticlockwise, seen from above.
#[unsafe(no_mangle)]
pub extern "C" fn tc_tile_turned(
    tile: TcTile,
    mirrored: bool,
    quarters: i32,
    turned: Option<&mut MaybeUninit<TcTile>>,
) -> TcStatus {
    guard(|| {
        let (turned, tile) =
            (output(turned, "turned")?, Tile::from_bits(tile).ok_or_else(|| no_such("tile", tile))?);
        let tile = if mirrored { tile.turned(Orientation::MIRROR_X) } else { tile };
        *turned = tile.turned(Orientation::turn_y(quarters)).to_bits();
        Ok(())
    })
}

/// A tile with another appearance, from 0 to 15, such as that of an open door.
#[unsafe(no_mangle)]
pub extern "C" fn tc_tile_with_appearance(
    tile: TcTile,
    appearance: u32,
    changed: Option<&mut MaybeUninit<TcTile>>,
) -> TcStatus {
    guard(|| {
        let (changed, tile) =
            (output(changed, "changed")?, Tile::from_bits(tile).ok_or_else(|| no_such("tile", tile))?);
        let known = u8::try_from(appearance).ok().filter(|own| *own < Tile::APPEARANCES);
        *changed = tile.with_appearance(known.ok_or_else(|| no_such("appearance", appearance))?).to_bits();
        Ok(())
    })
}

/// What a tile is.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcKind {
    /// The name of its kind.
    pub name: TcText,
    /// What brushes and games match on.
    pub tags: *const TcText,
    /// How many.
    pub tag_count: usize,
    /// The game's own data, from the tileset.
    pub properties: *const TcProperty,
    /// How many.
    pub property_count: usize,
    /// Where in a cell its kind goes.
    pub slot: TcSlot,
    /// The cells that it takes when unturned.
    pub footprint: TcCell,
    /// The step from its cell to the one that it faces.
    pub front: TcCell,
    /// From 0 to 15.
    pub appearance: u32,
    /// Whether it is a mirror image.
    pub is_mirrored: bool,
    /// Whether it comes as a `TcMover`.
    pub moves: bool,
    /// Yours to free.
    pub memory: *mut TcMemory,
}

/// Says what a tile is.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_kind(
    view: *const TcView,
    tile: TcTile,
    kind: Option<&mut MaybeUninit<TcKind>>,
) -> TcStatus {
    on_view(view, (kind, "kind"), |view| {
        let kinds = view.read(|view| Ok(view.contents().kinds().clone()))?;
        let (tile, mut keep) = (plain::tile(&kinds, tile)?, Keep::default());
        let kind = &kinds[tile.kind()];
        let (tags, tag_count) = keep.list(&kind.tags, |keep, tag| keep.text(tag));
        let (properties, property_count) = keep.list(&kind.properties, |keep, (key, value)| {
            let value = match value {
                PropertyValue::Bool(own) => Value::Bool(*own),
                PropertyValue::Integer(own) => Value::Integer(*own),
                PropertyValue::Float(own) => Value::Float(*own),
                PropertyValue::String(own) => own.clone().into(),
                _ => return TcProperty { key: keep.text(key), ..TcProperty::default() },
            };
            TcProperty::new(keep, key, &value)
        });
        Ok(TcKind {
            name: keep.text(&kind.name),
            tags,
            tag_count,
            properties,
            property_count,
            slot: kind.slot.index() as TcSlot,
            footprint: kind.footprint.map(i32::from).into(),
            front: tile.orientation().apply([0, 0, 1]).into(),
            appearance: tile.appearance().into(),
            is_mirrored: tile.orientation().is_mirrored(),
            moves: kind.moves,
            memory: keep.into_handle(),
        })
    })
}

/// The tile that is seen in a cell, with brushes and pins.
#[unsafe(no_mangle)]
pub extern "C" fn tc_view_cell(
    view: *const TcView,
    cell: Option<&TcCell>,
    slot: TcSlot,
    tile: Option<&mut MaybeUninit<TcTile>>,
) -> TcStatus {
    on_view(view, (tile, "tile"), |view| {
        let (cell, slot) = (*given(cell, "cell")?, plain::slot(slot)?);
        view.read(|view| Ok(view.composed(slot, cell)?.map_or(0, Tile::to_bits)))
    })
}

/// The tiles of a box as they are seen, or with `base` as they are stored. X changes fastest, then Z, then Y.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_view_cells(
    view: *const TcView,
    area: Option<&TcBox>,
    slot: TcSlot,
    base: bool,
    tiles: *mut TcTile,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> TcStatus {
    guard(|| {
        // SAFETY: The caller promises it.
        let tiles = unsafe { Buffer::new(tiles, capacity, count, "tiles") }?;
        let (view, area, slot) =
            (handle::get(view)?, CellBox::from(*given(area, "area")?), plain::slot(slot)?);
        let tiles = tiles.take(area.volume())?;
        view.read(|view| {
            // Whatever is lacking shows here, so that the cells are gone through only once.
            view.contents().require(view.contents().chunks_in(area))?;
            view.chunk_size()
                .keys_in(area)
                .filter(|_| !base)
                .try_for_each(|key| view.compose(key).map(drop))?;
            let mut cursor = view.cursor();
            area.iter().zip(&mut *tiles).try_for_each(|(cell, place)| {
                let tile = if base { cursor.get(slot, cell) } else { cursor.composed(slot, cell) };
                tile.map(|tile| _ = place.write(tile.map_or(0, Tile::to_bits)))
            })
        })
    })
}

/// What one cell is to hold.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct TcCellEdit {
    /// Which.
    pub cell: TcCell,
    /// 0 empties it.
    pub tile: TcTile,
}

/// Writes base cells of one slot. Brushes paint over them.
///
/// # Safety
/// Each array must be as long as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tc_world_set_cells_blocking(
    world: *mut TcWorld,
    slot: TcSlot,
    edits: *const TcCellEdit,
    count: usize,
) -> TcStatus {
    on_world(world, |open| {
        // SAFETY: The caller promises it.
        let edits = unsafe { foreign::items(edits, count, "edits") }?;
        let cell =
            |own: &TcCellEdit| Ok((own.cell.into(), plain::tile_or_none(open.world.kinds(), own.tile)?));
        let cells = edits.iter().map(cell).collect::<Outcome<Vec<_>>>()?;
        open.apply("set", &Transaction::new().put(plain::slot(slot)?, cells))
    })
}

/// Fills a box of base cells, or with 0 empties it.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_fill_blocking(
    world: *mut TcWorld,
    area: Option<&TcBox>,
    slot: TcSlot,
    tile: TcTile,
) -> TcStatus {
    on_world(world, |open| {
        let (area, slot) = (CellBox::from(*given(area, "area")?), plain::slot(slot)?);
        match plain::tile_or_none(open.world.kinds(), tile)? {
            Some(tile) => open.apply("fill", &Transaction::new().fill(slot, area, tile)),
            None => open.apply("erase", &Transaction::new().erase(slot, area)),
        }
    })
}

/// Makes a cell show a tile, or with 0 nothing, and changes no other. Where a brush has a say, that takes a pin.
#[unsafe(no_mangle)]
pub extern "C" fn tc_world_show_blocking(
    world: *mut TcWorld,
    cell: Option<&TcCell>,
    slot: TcSlot,
    tile: TcTile,
) -> TcStatus {
    on_world(world, |open| {
        let (cell, slot) = (*given(cell, "cell")?, plain::slot(slot)?);
        let tile = plain::tile_or_none(open.world.kinds(), tile)?;
        open.edit("show", |world| world.showing(cell, slot, tile))
    })
}
