//! What a generator makes, as edits to a store that is to keep it.

use super::{Extent, Planner};
use crate::{CellError, Generator, Store, Transaction, parallel};
use tilecraft_grid::{Map, StackKey};
use tilecraft_morsels::{Change, Object, ObjectId};

impl Store {
    /// The transaction that writes all the cells that a generator makes in some stacks. It opens the generator's
    /// [maps](Generator::maps).
    ///
    /// # Errors
    /// If a chunk has another size than the world's, or a map is open with another chunk kind.
    pub fn generating_cells(
        &mut self,
        generator: &dyn Generator,
        stacks: &[StackKey],
    ) -> Result<Transaction, CellError> {
        let size = self.contents.chunk_size();
        let keys = |heights| {
            let extent = Extent::new(generator, heights);
            let keys =
                |&stack: &StackKey| extent.stack(stack, size).into_iter().flatten().map(move |y| stack.at(y));
            Vec::from_iter(stacks.iter().flat_map(keys))
        };
        let (of_ground, mut transaction) = (keys(None), Transaction::new());
        for &slot in generator.slots() {
            let mut cells = Map::new(size);
            for (key, chunk) in parallel::map(&of_ground, |&key| (key, generator.generate(slot, key, size))) {
                cells.insert_chunk(key, chunk)?;
            }
            transaction = transaction.overlay(slot, cells);
        }
        for map in generator.maps() {
            transaction = transaction.then(map.writing(self, &keys(map.heights.clone()))?);
        }
        Ok(transaction)
    }

    /// The transaction that adds a generator's prefabs, and the brushes of all its regions, as objects like any
    /// other. A region of which the store has some already is left as it is.
    ///
    /// # Errors
    /// If a region cannot be made, or they are more than a million.
    pub fn generating_brushes(&self, generator: &dyn Generator) -> Result<Transaction, CellError> {
        const MOST: usize = 1 << 20;
        let Some(planner) = Planner::new(generator, &self.contents)? else { return Ok(Transaction::new()) };
        let regions = Vec::from_iter(planner.grid.touching(generator.columns()).take(MOST + 1));
        if regions.len() > MOST {
            return Err(CellError::Boundless);
        }
        let mut changes = tilecraft_morsels::Transaction::new();
        let mut add = |objects: &[(ObjectId, Object)]| {
            if !objects.iter().any(|(id, _)| self.contents.objects.contains(*id)) {
                changes.extend(objects.iter().cloned().map(|(object, data)| Change::Create { object, data }));
            }
        };
        add(&Vec::from_iter(planner.prefabs().objects().map(|own| (own.id(), own.data().clone()))));
        for laid in parallel::map(&regions, |&key| planner.lay(generator, key)) {
            add(&laid?);
        }
        Ok(changes.into())
    }
}
