//! Writing what a generator makes into a world's base cells.

use crate::{Generator, World, WorldError};
use tilecraft_brush::Column;
use tilecraft_store::CellError;

/// How many stacks are generated, and written, at a time.
const STACKS_AT_ONCE: usize = 64;
const MOST_STACKS: u128 = 1 << 24;

impl World {
    /// Writes all that a generator makes into the base cells, a few chunks at a time, so that under a
    /// [memory cap](Self::set_memory_cap) it may be more than fits. `progress` hears how many stacks of
    /// chunks are done, and of how many. The world's file keeps the generator's [id](Generator::id). Its
    /// [brushes](Generator::brush_generator) become objects like any other.
    ///
    /// # Errors
    /// If the generator covers more than 16 million stacks, or an edit fails. What was written stays.
    pub fn generate_blocking(
        &mut self,
        generator: &impl Generator,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<(), WorldError> {
        self.generate(generator, &mut progress)
    }

    fn generate(
        &mut self,
        generator: &dyn Generator,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<(), WorldError> {
        let (size, columns) = (self.chunk_size(), generator.columns());
        let flat = |column: Column| column.at(0);
        let total =
            size.count_keys_in(tilecraft_grid::CellBox::new(flat(columns.min()), flat(columns.max())));
        if !columns.is_empty() && total > MOST_STACKS {
            return Err(CellError::Boundless.into());
        }
        self.with_store(|store| store.note_generator(generator));
        let (mut stacks, mut done) = (columns.stacks(size), 0);
        while let group @ [_, ..] = &Vec::from_iter(stacks.by_ref().take(STACKS_AT_ONCE))[..] {
            let transaction = self.with_store(|store| store.generating_cells(generator, group))?;
            self.apply_blocking(&transaction)?;
            done += group.len() as u64;
            progress(done, total as u64);
        }
        let brushes = self.store().generating_brushes(generator)?;
        if !brushes.is_empty() {
            self.apply_blocking(&brushes)?;
        }
        Ok(())
    }
}
