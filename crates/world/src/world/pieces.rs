//! Edits whose chunks would not fit in memory together.

use super::World;
use crate::WorldError;
use tilecraft_store::edit::{Delta, EncodedCells, Pieces};
use tilecraft_store::{Applied, Transaction};

/// What an edit in pieces is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Its undo has all cells that it wrote to.
    Edit,
    /// Its undo has only the cells that changed, which takes longer to find.
    History,
    /// It goes over the cap if the scratch store fails.
    TakingBack,
}

impl World {
    /// [`apply_blocking`](Self::apply_blocking) within the [memory cap](Self::set_memory_cap). A large edit is made a
    /// piece at a time, and its chunks are spilled or freed in between, so they may not be in memory afterwards. What
    /// takes it back is encoded. To keep such an edit in a history, use [`History::apply_blocking`](crate::History::apply_blocking).
    ///
    /// # Errors
    /// As for `apply_blocking`. If a piece fails, those before it are taken back.
    pub fn apply_in_pieces_blocking(&mut self, transaction: &Transaction) -> Result<Applied, WorldError> {
        self.apply_in_pieces(transaction, Purpose::Edit)
    }

    pub(crate) fn apply_in_pieces(
        &mut self,
        transaction: &Transaction,
        purpose: Purpose,
    ) -> Result<Applied, WorldError> {
        let (applied, outcome) = self.apply_what_goes(transaction, purpose)?;
        match outcome {
            Ok(()) => Ok(applied),
            Err(error) => self.apply_what_goes(&applied.undo, Purpose::TakingBack)?.1.and(Err(error)),
        }
    }

    /// Such a call counts on all that it has loaded to stay.
    pub(crate) fn is_in_blocking_call(&self) -> bool {
        self.depth > 0
    }

    fn apply_piece(&mut self, piece: &Transaction, purpose: Purpose) -> Result<Applied, WorldError> {
        if purpose != Purpose::TakingBack {
            return self.apply_blocking(piece);
        }
        _ = self.trim_blocking();
        self.depth += 1;
        let applied = self.apply_blocking(piece);
        self.depth -= 1;
        applied
    }

    /// What was done, and why that is not all.
    fn apply_what_goes(
        &mut self,
        transaction: &Transaction,
        purpose: Purpose,
    ) -> Result<(Applied, Result<(), WorldError>), WorldError> {
        self.load_blocking(&self.store.unlisted_by(transaction))?;
        let Some(mut pieces) =
            (!self.is_in_blocking_call()).then(|| self.store.pieces(transaction)).flatten()
        else {
            return Ok((self.apply_piece(transaction, purpose)?, Ok(())));
        };
        let (mut applied, mut before) = (self.apply_piece(&pieces.objects(), purpose)?, Vec::new());
        let outcome = self.apply_cells(&mut pieces, purpose, &mut before);
        let back = self.store.join_pieces(pieces, outcome.is_ok());
        applied.undo = before.into_iter().rfold(applied.undo, Transaction::write_encoded).exact(Some(back));
        Ok((applied, outcome))
    }

    fn apply_cells(
        &mut self,
        pieces: &mut Pieces,
        purpose: Purpose,
        before: &mut Vec<EncodedCells>,
    ) -> Result<(), WorldError> {
        while let Some(piece) = pieces.next_cells(self.contents()) {
            let undo = self.apply_piece(&piece, purpose)?.undo;
            let encoded = match purpose {
                Purpose::History => {
                    Delta::of(self.contents(), &undo).and_then(|delta| EncodedCells::new(&delta.before))
                }
                Purpose::Edit | Purpose::TakingBack => EncodedCells::of(&undo, self.contents()),
            };
            match encoded {
                Ok(cells) => before.push(cells),
                Err(error) => return self.apply(&undo).and(Err(error.into())),
            }
        }
        Ok(())
    }
}
