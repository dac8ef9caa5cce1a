//! What is wrong with the brushes.

use crate::sweep::Sweep;
use crate::{World, WorldError};
use tilecraft_brush::{Diagnostic, Rect};
use tilecraft_grid::CellBox;

fn place_of(diagnostic: &Diagnostic) -> Option<[i32; 3]> {
    diagnostic.at.map(|at| [at.z, at.x, at.y])
}

impl World {
    /// What is wrong with the brushes, as far as is known without any work: malformed objects first, then by
    /// place whatever could not be built, or was in the way, where chunks were last composed or streamed.
    pub fn known_diagnostics(&self) -> Vec<Diagnostic> {
        let mut found: Vec<_> =
            self.scene().canvas.overlays().flat_map(|overlay| overlay.diagnostics()).collect();
        found.sort_by_key(|&diagnostic| place_of(diagnostic));
        self.brushes()
            .diagnostics()
            .into_iter()
            .chain(Diagnostic::condense(found.into_iter().cloned()))
            .collect()
    }

    /// Everything that is wrong with the brushes: malformed objects first, then by Z whatever cannot be
    /// built, and each placed thing that a brush removes or overlaps. What this loads, it frees again.
    ///
    /// # Errors
    /// If a chunk under a brush cannot be loaded.
    pub fn brush_diagnostics_blocking(&mut self) -> Result<Vec<Diagnostic>, WorldError> {
        self.load_outline_blocking(Rect::EVERYWHERE)?;
        Ok([self.brushes().diagnostics(), self.sweep_diagnostics(CellBox::EVERYWHERE)?].concat())
    }

    /// Those of the [diagnostics](Self::brush_diagnostics_blocking) that are at a cell in `area`, or are of a
    /// brush that passes through its columns. It costs the brushes in that area.
    ///
    /// ```
    /// use tilecraft::{CellBox, World, script};
    ///
    /// let mut world = World::new();
    /// script::run_blocking(&mut world, "fill 0,0,0 20,0,9 grass\nfill 5,1,4 5,1,4 house\npath main road 0,4 20,4")?;
    /// let found = world.brush_diagnostics_in_blocking(CellBox::new([0, 0, 0], [9, 9, 9]))?;
    /// assert_eq!(found[0].to_string(), "brush `main` at 5,1,4: removes `house` at 5,1,4");
    /// assert_eq!(world.brush_diagnostics_in_blocking(CellBox::new([10, 0, 0], [20, 9, 9]))?, []);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a chunk within the reach of the brushes there cannot be loaded.
    pub fn brush_diagnostics_in_blocking(&mut self, area: CellBox) -> Result<Vec<Diagnostic>, WorldError> {
        self.load_outline_blocking(area.into())?;
        Ok([self.brushes().diagnostics_in(area), self.sweep_diagnostics(area)?].concat())
    }

    fn sweep_diagnostics(&mut self, area: CellBox) -> Result<Vec<Diagnostic>, WorldError> {
        let (cover, size) = (self.scene().cover(area.into()), self.scene().canvas.grid.size);
        let mut found: Vec<_> = cover.too_large.into_iter().map(Diagnostic::too_large).collect();
        // A sweep costs as much as the chunks in memory, so there is none until something must be loaded.
        let mut sweep = None;
        for row in cover.patches.chunk_by(|a, b| a.z == b.z) {
            let columns: Vec<_> =
                row.iter().map(|&patch| Rect::of_stack(patch, size).intersection(area.into())).collect();
            let overlays = match self.scene().evaluate(&columns) {
                Err(WorldError::NotLoaded(_)) => {
                    sweep.get_or_insert_with(|| Sweep::begin(self));
                    self.blocking(|world| world.scene().evaluate(&columns))?
                }
                overlays => overlays?,
            };
            let all = overlays.iter().flat_map(|overlay| overlay.diagnostics());
            found.extend(all.filter(|own| own.at.is_some_and(|at| area.contains(at))).cloned());
            sweep.iter().for_each(|sweep| sweep.passed(self, row[0].z));
        }
        sweep.into_iter().for_each(|sweep| sweep.end(self));
        found.sort_by_key(place_of);
        Ok(Diagnostic::condense(found))
    }
}
