//! Putting down a copy, or a prefab, which snaps to a free doorway nearby.

use super::{Bench, Tool, ToolKind};
use crate::aim::{Aim, Level};
use crate::ground::soil;
use crate::handles::Handles;
use crate::loose::{Source, empty_like};
use crate::objects::fresh_name;
use crate::preview::{Ghost, MOST_GHOSTS, Mark, Preview, Tone};
use crate::selection::Selection;
use crate::several::Thing;
use crate::space::{low_corner, shifted};
use anyhow::{Context, Result};
use glam::DVec3;
use std::sync::Arc;
use tilecraft::brush::{BrushEdit, BrushError, Doorway, Rect};
use tilecraft::morsels::ObjectId;
use tilecraft::{
    CellBox, CellPos, Clipboard, Orientation, Paste, Slot, Transaction, View, World, WorldError,
};

/// In cells, from the pointer to a doorway.
const SNAP: f64 = 2.0;
/// A larger copy shows as an outline.
const MOST_SEARCHED: u128 = 1 << 18;

#[derive(Clone)]
pub(crate) enum Stamped {
    Copy(Arc<Clipboard>),
    Prefab(String),
}

/// Where a stamp goes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Site {
    /// With its low corner at the origin, from where it is moved to the pointer.
    Loose(Orientation),
    Snapped(Doorway, bool),
}

/// How a stamp looks while it follows the pointer.
pub(super) struct Floating {
    pub(super) ghost: Ghost,
    /// The points of the handles of a copy's paths, areas and objects.
    handles: Vec<Vec<DVec3>>,
}

#[derive(Default)]
pub(super) struct Stamp {
    /// The last ghost, which is dear to make, with the document's revision. `None` where it does not fit.
    known: Vec<(Site, u64, Option<Arc<Floating>>)>,
}

fn put_prefab(
    edit: &mut BrushEdit<'_>,
    name: &str,
    prefab: &str,
    site: Site,
    at: CellPos,
) -> Result<ObjectId, BrushError> {
    match site {
        Site::Loose(turn) => edit.place(name, prefab, at, turn),
        Site::Snapped(doorway, mirrored) => edit.snap(name, prefab, doorway, None, mirrored),
    }
}

/// Pastes into an empty world, and looks at that.
pub(super) fn copy_ghost(world: &World, copy: &Clipboard, turn: Orientation) -> Result<Floating, WorldError> {
    let far = turn.apply_size(copy.area().size()).map(|side| i32::try_from(side - 1).unwrap_or(i32::MAX));
    let mut ghost = Ghost { area: CellBox::new(CellPos::ZERO, far), tiles: Vec::new() };
    let (mut empty, is_small) = (empty_like(world)?, ghost.area.volume() <= MOST_SEARCHED);
    if is_small || !copy.has_cells() {
        let paste = empty.pasting(copy, Paste::at(CellPos::ZERO).turned(turn))?;
        empty.apply(&paste)?;
    }
    let handles = Handles::new(&empty, Rect::from(ghost.area).grown(1), Level::default());
    if is_small {
        // Roads and forests need ground to show on.
        let ground = soil(&empty, &["grass", "ground"]).filter(|_| !copy.has_cells());
        let beneath = CellBox::new([0, -1, 0], [far[0], -1, far[2]]).grown([4, 0, 4]);
        empty.apply(
            &ground.into_iter().fold(Transaction::new(), |all, tile| all.fill(Slot::Body, beneath, tile)),
        )?;
        empty.scan_tiles_blocking(
            ghost.area.grown([1; 3]),
            View::Composed,
            |_, _| {},
            |empty, cell, slot, tile| {
                let own = world.kinds().find(&empty.kinds()[tile.kind()].name);
                let own = own.filter(|_| cell.y >= 0 || Some(tile) != ground);
                ghost.tiles.extend(own.map(|kind| (cell, slot, tile.with_kind(kind))));
                Ok::<_, WorldError>(())
            },
        )?;
        // What is on top is what can be seen.
        ghost.tiles.sort_by_key(|(cell, ..)| std::cmp::Reverse(cell.y));
        ghost.tiles.truncate(MOST_GHOSTS);
    }
    Ok(Floating { ghost, handles: handles.0.into_iter().map(|own| own.points).collect() })
}

fn doorway_near(world: &World, point: DVec3) -> Option<Doorway> {
    let around = CellBox::single(crate::space::cell_at(point)).grown([SNAP as u32 + 1; 3]);
    let near = world.brushes().brushes().into_iter();
    let near =
        near.filter(|brush| brush.placed().is_some_and(|(area, _)| area.intersection(around).is_some()));
    let distance = |doorway: &Doorway| {
        let side = DVec3::from(doorway.face.normal().map(f64::from));
        (low_corner(doorway.cell) + DVec3::new(0.5, 0.0, 0.5) + side).distance(point)
    };
    let doorways = near.flat_map(|brush| world.brushes().doorways(brush.name()));
    doorways
        .filter(|own| own.is_free && distance(own) <= SNAP)
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

impl Stamp {
    fn ghost(&mut self, bench: &mut Bench<'_>, site: Site) -> Option<Arc<Floating>> {
        let revision = bench.document.revision();
        self.known.retain(|known| known.1 == revision);
        if let Some(known) = self.known.iter().find(|known| known.0 == site) {
            return known.2.clone();
        }
        let ghost = match (bench.kit.stamp.as_ref()?, site) {
            (Stamped::Prefab(prefab), _) => {
                crate::swatch::placed(bench.document.world_mut(), |edit, name| {
                    put_prefab(edit, name, prefab, site, CellPos::ZERO)
                })
                .map(|ghost| Floating { ghost, handles: Vec::new() })
            }
            (Stamped::Copy(copy), Site::Loose(turn)) => copy_ghost(bench.document.world(), copy, turn).ok(),
            (Stamped::Copy(_), Site::Snapped(..)) => None,
        };
        self.known.push((site, revision, ghost.map(Arc::new)));
        self.known.last()?.2.clone()
    }

    /// Where it would go, how it would look, and how far that look is to be moved.
    fn plan(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Option<(Site, Arc<Floating>, [i32; 3])> {
        let (spot, turn) = (if aim.pointer.ctrl { aim.filled() } else { aim.free() }?, bench.kit.turn);
        let doorway = doorway_near(bench.document.world(), spot.point).filter(|_| !aim.pointer.shift);
        if let Some(site) = doorway.map(|doorway| Site::Snapped(doorway, turn.is_mirrored()))
            && let Some(ghost) = self.ghost(bench, site)
        {
            return Some((site, ghost, [0; 3]));
        }
        let ghost = self.ghost(bench, Site::Loose(turn))?;
        let [x, _, z] = ghost.ghost.area.size().map(|side| (side / 2) as i32);
        Some((Site::Loose(turn), ghost, shifted(spot.cell, [-x, 0, -z]).to_array()))
    }
}

impl Tool for Stamp {
    fn press(&mut self, bench: &mut Bench<'_>, aim: &Aim) -> Result<()> {
        let stamp =
            bench.kit.stamp.clone().context("copy something first, or choose a prefab in the palette")?;
        aim.free()
            .context("there is nothing there to put it on; click on the ground or the working level")?;
        let (site, _, by) =
            self.plan(bench, aim).context("it cannot be put down: its prefab is gone, or has a fault")?;
        match stamp {
            Stamped::Prefab(prefab) => {
                let name = fresh_name(bench.document.world(), &prefab);
                let put = |edit: &mut BrushEdit<'_>| put_prefab(edit, &name, &prefab, site, by.into());
                *bench.selection = Selection::Brush(bench.document.edit_brushes("Place prefab", put)?);
            }
            Stamped::Copy(copy) if !copy.has_cells() => {
                let (before, paste) =
                    (bench.document.world().objects().clone(), Paste::at(by).turned(bench.kit.turn));
                bench.document.edit("Paste", |world| world.pasting(&copy, paste.overlay()))?;
                let world = bench.document.world();
                let new =
                    world.objects().changed_since(&before).into_iter().filter(|id| !before.contains(*id));
                let things = new.filter_map(|id| Thing::of(world, id)).collect();
                *bench.selection = bench.document.select(things);
                *bench.next_tool = (!aim.pointer.shift).then_some(ToolKind::Move);
            }
            Stamped::Copy(copy) => {
                let area =
                    bench.document.put_down("Paste", copy, Source::Clipboard, by.into(), bench.kit.turn)?;
                *bench.selection = Selection::Box(area);
                *bench.next_tool = (!aim.pointer.shift).then_some(ToolKind::Select);
            }
        }
        Ok(())
    }

    fn preview(&mut self, bench: &mut Bench<'_>, aim: &Aim, preview: &mut Preview) {
        let Some((site, floating, by)) = self.plan(bench, aim) else { return };
        let Floating { ghost, handles } = &*floating;
        for points in handles {
            let points = Vec::from_iter(points.iter().map(|point| point + low_corner(by.into())));
            preview
                .mark(Tone::Selected, if let [at] = points[..] { Mark::Dot(at) } else { Mark::Line(points) });
        }
        if let Some(Stamped::Copy(_)) = bench.kit.stamp {
            preview.hint =
                Some("Click to put the copy down, with Shift to keep it in hand. Escape drops it.");
        }
        let roofless = ghost.tiles.iter().filter(|(_, slot, _)| *slot != Slot::Ceiling);
        preview.ghost(roofless.map(|&(cell, slot, tile)| (shifted(cell, by), slot, tile)));
        ghost.area.offset(by).into_iter().for_each(|area| preview.outline(Tone::Hovered, area));
        if let Site::Snapped(doorway, _) = site {
            preview
                .mark(Tone::Link, Mark::Label(doorway.cell.centre().into(), "snaps to the doorway".into()));
        }
    }
}
