//! Reading what stands in a rectangle of columns, at every height.

use super::Unit;
use super::column::{Column, Piece, THIN};
use super::roles::{Role, Roles};
use super::unit::Liking;
use crate::walk::shape::is_passable;
use tilecraft_brush::Rect;
use tilecraft_grid::{Bend, CellBox, CellPos, Chunk, Loose, Orientation, Slot, Tile};
use tilecraft_world::{ComposedChunk, WorldError, WorldView};

/// A loose instance this far from the middle of a column leaves a road through it open, as a lamp at the kerb does.
const ASIDE: f64 = 0.3;

/// The columns of a rectangle, with x running fastest. It keeps its memory from one use to the next.
#[derive(Debug, Default)]
pub(super) struct Survey {
    columns: Vec<Column>,
    /// The lowest column, which may lie past the ends of `i32`.
    pub(super) origin: [i64; 2],
    pub(super) side: usize,
    /// The cells that curved roads claim.
    decks: Vec<(CellPos, u32, Liking)>,
}

fn clamped(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

/// The chunks of some columns, each with all its cells.
fn chunks_in(view: &WorldView, columns: Rect) -> Result<Vec<(CellBox, ComposedChunk)>, WorldError> {
    let with_cells = |(key, chunk)| Some((view.chunk_size().chunk_box(key)?, chunk));
    Ok(view.compose_columns(columns)?.into_iter().filter_map(with_cells).collect())
}

impl Survey {
    pub(super) fn columns(&mut self) -> &mut [Column] {
        &mut self.columns[..self.side * self.side]
    }

    pub(super) fn column(&self, index: usize) -> &Column {
        &self.columns[index]
    }

    fn at(&mut self, x: i32, z: i32) -> Option<&mut Column> {
        let [x, z] = [i64::from(x) - self.origin[0], i64::from(z) - self.origin[1]].map(|v| v as u64);
        let side = self.side as u64;
        (x < side && z < side).then(|| &mut self.columns[(z * side + x) as usize])
    }

    /// Reads a square, and returns the columns that the result depends on.
    pub(super) fn read(
        &mut self,
        (view, unit, roles): (&WorldView, &Unit, &mut Roles),
        origin: [i64; 2],
        side: usize,
    ) -> Result<Rect, WorldError> {
        (self.origin, self.side) = (origin, side);
        self.columns.resize_with(self.columns.len().max(side * side), Column::default);
        self.columns().iter_mut().for_each(Column::clear);
        self.decks.clear();
        let area = Rect::new(origin.map(clamped), origin.map(|v| clamped(v + side as i64 - 1)));
        let (size, reads) = (view.chunk_size(), area.grown(roles.reach));
        let (Some(own), Some(near)) = (area.cells(), reads.cells()) else { return Ok(reads) };
        for (cells, chunk) in chunks_in(view, reads)? {
            let key = size.key_of(cells.min());
            let Some(part) = size.clip(key, near) else { continue };
            for (slot, tiles) in Slot::ALL.into_iter().filter_map(|slot| Some((slot, chunk.slot(slot)?))) {
                let mut last = None::<(Tile, bool, (Role, Liking))>;
                tiles.for_each_span(part, |span, &tile| {
                    let (Some(min), Some(max)) = (size.join(key, span.min()), size.join(key, span.max()))
                    else {
                        return;
                    };
                    let (_, is_single, role) = *match &mut last {
                        Some(last) if last.0 == tile => last,
                        last => last.insert((
                            tile,
                            view.kinds()[tile.kind()].footprint == [1; 3],
                            roles.of(view, unit, (tile, slot, [0; 3])),
                        )),
                    };
                    if is_single {
                        return CellBox::new(min, max)
                            .intersection(own)
                            .into_iter()
                            .for_each(|cells| self.add(cells, slot, role));
                    }
                    for anchor in CellBox::new(min, max).iter() {
                        let covered = view.kinds()[tile.kind()].cells_at(anchor, tile.orientation());
                        for cell in
                            covered.and_then(|all| all.intersection(own)).iter().flat_map(|all| all.iter())
                        {
                            let away = [cell.x - anchor.x, cell.y - anchor.y, cell.z - anchor.z];
                            self.add(CellBox::single(cell), slot, roles.of(view, unit, (tile, slot, away)));
                        }
                    }
                });
            }
            for &(local, loose) in
                chunk.loose().iter().filter(|own| own.1.bend().is_none() && part.contains(own.0))
            {
                let (Some(cell), tile) = (size.join(key, local), loose.tile()) else { continue };
                let role =
                    roles.of(view, unit, (tile.with_orientation(Orientation::IDENTITY), Slot::Prop, [0; 3]));
                self.add_loose(cell, loose, view.kinds()[tile.kind()].footprint, role, roles.reach);
            }
        }
        let Some(radius) = self.decks.iter().map(|deck| deck.1).max() else { return Ok(reads) };
        let around =
            self.decks.iter().map(|deck| Rect::single(deck.0.into())).collect::<Rect>().grown(radius);
        self.add_decks(view, around)?;
        Ok(reads.union(around))
    }

    fn add(&mut self, cells: CellBox, slot: Slot, (role, liking): (Role, Liking)) {
        let (min, max) = (cells.min(), cells.max());
        match role {
            Role::Air if liking == Liking::PLAIN => return,
            Role::Deck(radius) => return self.decks.extend(cells.iter().map(|cell| (cell, radius, liking))),
            _ => {}
        }
        let first = |v: i32, origin: i64| (i64::from(v) - origin) as usize;
        let [x, z, width] =
            [first(min.x, self.origin[0]), first(min.z, self.origin[1]), cells.size()[0] as usize];
        for row in z..z + cells.size()[2] as usize {
            for column in &mut self.columns[row * self.side + x..][..width] {
                column.add([min.y, max.y], slot, role, liking);
            }
        }
    }

    /// It takes the column that it stands in, and those whose middles it covers.
    fn add_loose(
        &mut self,
        cell: CellPos,
        loose: Loose,
        footprint: [u8; 3],
        (role, liking): (Role, Liking),
        reach: u32,
    ) {
        let scale = f64::from(loose.scale()) / f64::from(Loose::FULL_SIZE);
        let [dx, dy, dz] = loose.offset().map(|v| f64::from(v) / f64::from(Loose::CELL));
        let (low, reach) = (f64::from(cell.y) + dy, reach.min(8) as i32);
        let piece = match role {
            Role::Ground => Piece::ground(low, low + scale * f64::from(footprint[1]), liking),
            Role::Obstacle | Role::Smooth(_) => Piece::obstacle(low, low + scale * f64::from(footprint[1])),
            // What is measured at its foot may be the arm of a lamp or the back of a bench.
            Role::Surface(shape) if scale * shape.height() > THIN => {
                Piece::obstacle(low, low + scale * shape.height())
            }
            Role::Surface(shape) => Piece::ground(low, low + scale * shape.height(), liking),
            _ if liking == Liking::PLAIN => return,
            _ => {
                return self
                    .at(cell.x, cell.z)
                    .into_iter()
                    .for_each(|own| own.add([cell.y; 2], Slot::Prop, Role::Air, liking));
            }
        };
        let matrix = loose.matrix().map(|row| row.map(f64::from));
        for (x, z) in (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |z| (x, z))) {
            let from = [f64::from(x) - dx, f64::from(z) - dz];
            let covers = [0, 2].into_iter().all(|axis| {
                let along = (matrix[0][axis] * from[0] + matrix[2][axis] * from[1]) / (scale * scale);
                (-0.5..f64::from(footprint[axis]) - 0.5).contains(&along)
            });
            if (covers || from.iter().all(|v| (-0.5..0.5).contains(v)))
                && let Some(column) = cell.offset([x, 0, z]).and_then(|at| self.at(at.x, at.z))
            {
                column.add_loose(piece, from.iter().any(|v| v.abs() > ASIDE));
            }
        }
    }

    /// Gives each cell of a curved road the height of the nearest piece.
    fn add_decks(&mut self, view: &WorldView, around: Rect) -> Result<(), WorldError> {
        let mut lines = Vec::new();
        for (cells, chunk) in chunks_in(view, around)? {
            for &(local, loose) in chunk.loose() {
                let cell = view.chunk_size().join(view.chunk_size().key_of(cells.min()), local);
                if let (Some(cell), Some(bend)) = (cell, loose.bend())
                    && around.contains(cell.into())
                    && !is_passable(&view.kinds()[loose.tile().kind()])
                {
                    lines
                        .push((cell, bend.0.map(|end| end.at.map(|v| f64::from(v) / f64::from(Bend::CELL)))));
                }
            }
        }
        for (cell, radius, liking) in std::mem::take(&mut self.decks) {
            let is_near = |own: &&(CellPos, _)| {
                own.0.x.abs_diff(cell.x) <= radius
                    && own.0.z.abs_diff(cell.z) <= radius
                    && own.0.y.abs_diff(cell.y) <= 1
            };
            let heights = lines.iter().filter(is_near).map(|(own, [a, b])| {
                let [x, z] = [f64::from(cell.x - own.x) - a[0], f64::from(cell.z - own.z) - a[2]];
                let [dx, dz] = [b[0] - a[0], b[2] - a[2]];
                let share = ((x * dx + z * dz) / (dx * dx + dz * dz).max(1e-9)).clamp(0.0, 1.0);
                let [x, z] = [x - share * dx, z - share * dz];
                (x * x + z * z, f64::from(own.y) + a[1] + share * (b[1] - a[1]))
            });
            let nearest = heights.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
            // The claim is the first cell that lies wholly above the road.
            let top = f64::from(cell.y);
            let height = nearest.map_or(top, |own| own.1.clamp(top - 1.0, top + 0.1));
            self.at(cell.x, cell.z).into_iter().for_each(|own| own.add_deck(cell.y, height, liking));
        }
        Ok(())
    }
}
