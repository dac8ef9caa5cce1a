//! Builds what a sheet shows, each thing on a plot of its own.

use tilecraft::brush::{Column, PathStyle, Point, Shape, Style};
use tilecraft::grid::Look;
use tilecraft::{CellBox, Fragment, Orientation, Slot, Tile, Transaction, World, WorldError};

/// Further apart than any brush reaches or any footprint spans.
const PITCH: i32 = 1024;

pub(super) struct Panel {
    pub(super) label: String,
    pub(super) area: CellBox,
    /// The cells of a lone piece.
    pub(super) outline: Option<CellBox>,
}

pub(super) fn pieces(world: &mut World) -> Result<Vec<Panel>, WorldError> {
    let (mut panels, mut edit) = (Vec::new(), Transaction::new());
    for (id, kind) in world.tileset().kinds().iter() {
        let count = if let Look::Model(models) = &kind.look { models.len() as u8 } else { 1 };
        for appearance in 0..count {
            let cell = CellBox::single([
                panels.len() as i32 % PITCH * PITCH,
                0,
                -PITCH * (1 + panels.len() as i32 / PITCH),
            ]);
            edit = edit.fill(kind.slot, cell, Tile::new(id).with_appearance(appearance));
            let label = if count > 1 { format!("{} /{appearance}", kind.name) } else { kind.name.clone() };
            panels.push(Panel {
                label,
                area: cell,
                outline: kind.cells_at(cell.min(), Orientation::IDENTITY),
            });
        }
    }
    world.apply(&edit).map(|_| panels)
}

/// The plots so far. The newest has its middle at `x`, and its ground's top cell at y = 0.
struct Site<'a> {
    world: &'a mut World,
    ground: Tile,
    panels: Vec<Panel>,
    x: i32,
}

impl Site<'_> {
    /// Begins a plot that reaches `radius` cells from its middle.
    fn plot(&mut self, label: String, radius: i32) -> Result<(), WorldError> {
        self.x = self.panels.len() as i32 * PITCH;
        let area = CellBox::new([self.x - radius, -80, -radius], [self.x + radius, 80, radius]);
        self.panels.push(Panel { label, area, outline: None });
        self.fill([-radius - 2, -1, -radius - 2], [radius + 2, 0, radius + 2])
    }

    fn cells(&self, a: [i32; 3], b: [i32; 3]) -> CellBox {
        CellBox::new([self.x + a[0], a[1], a[2]], [self.x + b[0], b[1], b[2]])
    }

    fn fill(&mut self, a: [i32; 3], b: [i32; 3]) -> Result<(), WorldError> {
        self.world.apply(&Transaction::new().fill(Slot::Body, self.cells(a, b), self.ground)).map(drop)
    }

    fn path(&mut self, style: &str, points: &[[i32; 2]]) -> Result<(), WorldError> {
        let points: Vec<Point> = points.iter().map(|[x, z]| [self.x + x, *z].into()).collect();
        self.world
            .edit_brushes(|edit| edit.add_path(&format!("{} {style}", self.x), style, &points))
            .map(drop)
    }

    fn area(&mut self, name: &str, style: &str, corners: &[[i32; 2]]) -> Result<(), WorldError> {
        let shape = Shape::Polygon(corners.iter().map(|[x, z]| Column::new(self.x + x, *z)).collect());
        self.world.edit_brushes(|edit| edit.set_area(&format!("{} {name}", self.x), style, &shape)).map(drop)
    }

    /// A narrow path style, other than `but`, whose straight has a tag.
    fn path_tagged(&self, tag: &str, but: &str) -> Option<String> {
        let kinds = self.world.kinds();
        let has_tag = |style: &Style| {
            let Style::Path(path) = style else { return false };
            path.straight
                .0
                .iter()
                .filter_map(|piece| kinds.find(&piece.kind))
                .any(|id| kinds[id].has_tag(tag))
        };
        let mut styles = self.world.tileset().styles().iter();
        styles.find(|(name, style)| *name != but && has_tag(style)).map(|(name, _)| name.clone())
    }

    fn junctions(&mut self, name: &str, style: &PathStyle) -> Result<(), WorldError> {
        let arm = 1 + style.width as i32;
        let (north, south, east, west) = ([0, -arm - 2], [0, arm + 2], [arm + 2, 0], [-arm - 2, 0]);
        let junctions: [(&str, &[[i32; 2]]); 5] = [
            ("end", &[south]),
            ("straight", &[north, south]),
            ("corner", &[east, south]),
            ("tee", &[west, east, south]),
            ("cross", &[west, east, north, south]),
        ];
        for ((key, arms), pieces) in
            junctions.into_iter().zip([&style.end, &style.straight, &style.corner, &style.tee, &style.cross])
        {
            let is_missing = pieces.0.is_empty() && style.surface.0.is_empty();
            self.plot(format!("{name}: {key}{}", if is_missing { " (it has no piece)" } else { "" }), arm)?;
            arms.iter().try_for_each(|&end| self.path(name, &[[0, 0], end]))?;
        }
        if !style.ramp.0.is_empty() {
            // A ramp's high end is +Z, but one that rises away from the eye is easier to see.
            self.plot(format!("{name}: ramp"), arm + 1)?;
            self.fill([-arm - 3, 1, -40], [arm + 3, 1, -1])?;
            self.fill([-arm - 3, 0, -40], [arm + 3, 0, 40])?;
            self.path(name, &[[0, -40], [0, 40]])?;
        }
        let styles = self.world.tileset().styles().clone();
        let mut others = styles.iter().filter_map(|(name, other)| match other {
            Style::Path(other) if other.width == 1 || style.width > 1 => Some((name, other)),
            _ => None,
        });
        if !style.bridge.0.is_empty() {
            self.plot(format!("{name}: bridge"), arm)?;
            match others.find(|(_, other)| other.depth > 0 && other.rank < style.rank) {
                Some((river, _)) => self.path(river, &[west, east])?,
                None => drop(self.world.apply(
                    &Transaction::new().erase(Slot::Body, self.cells([west[0], -1, 0], [east[0], 0, 0])),
                )?),
            }
            self.path(name, &[north, south])?;
        }
        for tag in style.crossings.keys() {
            if let Some(other) = &self.path_tagged(tag, name) {
                self.plot(format!("{name}: crossing {other}"), arm)?;
                self.path(other, &[west, east])?;
                self.path(name, &[north, south])?;
            }
        }
        Ok(())
    }
}

/// The tileset's own ground, if it has any that is a cube.
fn ground(world: &mut World) -> Result<Tile, WorldError> {
    let cubes = world.kinds().iter().filter(|(_, kind)| kind.has_tag("ground") && kind.cube().is_some());
    if let Some((id, _)) = cubes.min_by_key(|(_, kind)| !matches!(kind.name.as_str(), "ground" | "grass")) {
        return Ok(Tile::new(id));
    }
    let mut grey = Fragment::new(world.chunk_size());
    let tile = grey.colour_tile([0x90; 3])?;
    grey.cells.set([0; 3], tile);
    world.apply(&Transaction::new().paste(grey, [0; 3]))?;
    world.tile("rgb.909090")
}

pub(super) fn junctions(world: &mut World) -> Result<Vec<Panel>, WorldError> {
    const ELL: [[i32; 2]; 6] = [[-3, -3], [3, -3], [3, 0], [0, 0], [0, 3], [-3, 3]];
    let rect = |[x0, z0]: [i32; 2], [x1, z1]: [i32; 2]| [[x0, z0], [x1, z0], [x1, z1], [x0, z1]];
    let styles = world.tileset().styles().clone();
    let mut site = Site { ground: ground(world)?, world, panels: Vec::new(), x: 0 };
    for (name, style) in &styles {
        match style {
            Style::Path(path) => site.junctions(name, path)?,
            Style::Fill(fill) if fill.surface.0.is_empty() => {
                site.plot(format!("{name}: steps"), 4)?;
                site.fill([-3, 1, -3], [2, 1, -1])?;
                site.fill([-3, 1, -3], [-1, 1, 2])?;
                site.fill([-3, 2, -3], [-2, 3, -2])?;
                site.area("steps", name, &rect([-4, -4], [4, 4]))?;
            }
            Style::Fill(_) => {
                site.plot(format!("{name}: edges and corners"), 4)?;
                site.area("fill", name, &ELL)?;
            }
            Style::Room(room) => {
                site.plot(format!("{name}: walls and doorways"), 3)?;
                site.area("west", name, &rect([-3, -3], [-1, -1]))?;
                site.area("east", name, &rect([1, 1], [2, 2]))?;
                site.path(name, &[[-2, -1], [-2, 1], [1, 1]])?;
                if !room.stairs.0.is_empty() {
                    site.plot(format!("{name}: stairs"), 2)?;
                    site.fill([1, 1, -4], [4, 1, 4])?;
                    // Along the plot's near side, which cuts off the wall that would hide them.
                    site.path(name, &[[-4, 2], [4, 2]])?;
                }
            }
            // A brush type of the game's own may paint only paths.
            _ if site.world.brushes().rules().area_styles().all(|own| own != name) => {
                site.plot(name.clone(), 4)?;
                site.path(name, &[[-3, 3], [-3, -3], [3, -3]])?;
            }
            _ => {
                site.plot(name.clone(), 5)?;
                let near = if let Style::Detail(detail) = style { detail.near.keys().next() } else { None };
                if let Some(path) = near.and_then(|tag| site.path_tagged(tag, name)) {
                    site.path(&path, &[[-7, 0], [7, 0]])?;
                }
                site.area("scatter", name, &rect([-5, -5], [5, 5]))?;
            }
        }
    }
    Ok(site.panels)
}
