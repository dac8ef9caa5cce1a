//! The one way in which a store is edited.

use super::blocks::Blocks;
use super::burial::Burial;
use super::cells::AnyEdit;
use super::raw::check_versions;
use super::transaction::Step;
use super::{Passage, Transaction};
use crate::{ApplyError, Premise, Store};
use std::sync::Arc;
use tilecraft_brush::check_names;
use tilecraft_morsels::{Change, Object, ObjectId, Snapshot, StoreError};

/// What a transaction did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Applied<T = ()> {
    /// Takes it back, if applied next.
    pub undo: Transaction,
    /// What the code that described it returned, such as the id of what it made.
    pub value: T,
}

impl<T> Applied<T> {
    /// With another value.
    pub fn with<U>(self, value: U) -> Applied<U> {
        Applied { undo: self.undo, value }
    }
}

impl Store {
    /// Makes every change of a transaction, or none. It costs what it touches.
    ///
    /// A store cannot look at what brushes paint, so it refuses a transaction that has [facts](Transaction::facts)
    /// once anything has changed.
    ///
    /// # Errors
    /// If a chunk that it writes to is not loaded or is damaged, a fill is too large to hold, a tile or
    /// a map is not this store's, or an object change does not fit the objects as they are or would give a
    /// brush a namesake.
    pub fn apply(&mut self, transaction: &Transaction) -> Result<Applied, ApplyError> {
        match transaction.facts().iter().find(|fact| fact.state != Some(self.state())) {
            Some(fact) => Err(fact.premise.outdated(&self.contents)),
            None => self.apply_confirmed(transaction),
        }
    }

    /// [`apply`](Self::apply), for a caller that has found the transaction's facts to hold.
    ///
    /// # Errors
    /// As for `apply`.
    pub fn apply_confirmed(&mut self, transaction: &Transaction) -> Result<Applied, ApplyError> {
        let _span = tracing::debug_span!("apply").entered();
        let maps = self.ledgers.user.len();
        self.try_apply(transaction).inspect_err(|_| {
            if self.ledgers.user.len() > maps {
                self.contents_mut().maps.user.truncate(maps);
                self.ledgers.user.truncate(maps);
            }
        })
    }

    /// If it fails it has changed nothing, but may have added empty maps.
    fn try_apply(&mut self, transaction: &Transaction) -> Result<Applied, ApplyError> {
        let mut kinds = self.contents.kinds.clone();
        let (mut edits, mut touched) = (Vec::new(), Vec::new());
        for step in &Step::decoded(&transaction.steps) {
            let edit: Arc<dyn AnyEdit> = match step {
                Step::Cells(edit) => edit.clone(),
                Step::Paste(fragment, offset) => {
                    Step::pasted((fragment, *offset), &self.contents, &mut kinds)?
                }
                Step::Raw(edit) => {
                    let map = self.find_or_add_map(&edit.map)?;
                    self.contents.maps.any(map).resolve(map, &edit.change, &mut kinds)?
                }
                Step::Encoded(_) => unreachable!("they were decoded"),
            };
            edit.check(&self.contents, &kinds)?;
            touched.extend(edit.keys(&self.contents.maps).into_iter().map(|key| (edit.map(), key)));
            edits.push(edit);
        }
        let inexact = if transaction.is_exact() { &[] } else { &touched[..] };
        let (states, loose) =
            (Blocks::needs(&self.contents, inexact), Burial::needs(&self.contents, inexact));
        self.contents.require(touched.iter().chain(&states).chain(&loose).copied())?;
        check_versions(&self.contents.maps, &edits, &touched)?;
        self.contents.require_objects(&transaction.objects)?;
        self.check_generated_prefabs(transaction.objects.changes())?;
        let objects = self.objects_after(transaction)?;

        // Nothing can fail from here on.
        self.edits += 1;
        self.contents_mut().kinds = kinds;
        let changes = transaction.objects.changes();
        self.adopt_objects(objects, changes);

        let mut undo = Transaction::from(transaction.objects.inverse());
        let mut changed = !changes.is_empty();
        let blocks = Blocks::before(&self.contents, &states);
        let burial = Burial::before(&self.contents, &loose);
        for edit in edits {
            changed |= self.make(&*edit, &mut undo);
        }
        for step in blocks.clearing(&self.contents).then(burial.clearing(&self.contents)).steps {
            if let Step::Cells(edit) = step {
                self.make(&*edit, &mut undo);
            }
        }
        undo.steps.reverse();
        let back = self.states.pass(transaction.passage(), changed);
        Ok(Applied { undo: undo.exact(Some(back)), value: () })
    }

    fn objects_after(&self, transaction: &Transaction) -> Result<Snapshot, ApplyError> {
        let before = &self.contents.objects;
        let after = before.applied(&transaction.objects).map_err(|error| match error {
            StoreError::Outdated(query) => Premise::Objects(query).outdated(&self.contents),
            error => error.into(),
        })?;
        // What leads back to a known state, or mirrors another world, brings whatever namesakes that has.
        let is_known = transaction.passage().map(|passage| passage.from == self.state());
        if !is_known.unwrap_or(transaction.is_exact()) {
            check_names(before, &after, transaction.objects.changes())?;
        }
        Ok(after)
    }

    /// Makes an edit that has been checked, adds its inverse to `undo`, and says whether any cell changed.
    fn make(&mut self, edit: &dyn AnyEdit, undo: &mut Transaction) -> bool {
        let (done, map) = (edit.apply(&mut self.contents_mut().maps), edit.map());
        for cells in &done.written {
            self.note_edited((map, self.contents.chunk_size().key_of(cells.min())));
        }
        self.tell(|news| news.written.extend(done.written.iter().map(|cells| (map, *cells))));
        // A map without a type may be given one before the inverse is applied.
        let contents = &self.contents;
        let raw = contents.maps.is_untyped(map).then(|| done.inverse.to_raw(contents, &contents.kinds));
        undo.steps.push(raw.and_then(Result::ok).map_or(Step::Cells(done.inverse), Step::Raw));
        !done.written.is_empty()
    }

    /// Takes the objects that `changes` have led to.
    pub(crate) fn adopt_objects(&mut self, objects: Snapshot, changes: &[Change]) {
        self.storage.unsaved_objects.extend(changes.iter().map(|change| (change.object(), self.edits)));
        self.regions.note_edit(&self.contents.objects, changes, self.edits);
        self.tell(|news| news.objects.extend_from_slice(changes));
        self.contents_mut().objects = objects;
    }

    /// Other objects, with the types that this store knows.
    pub(crate) fn with_types(&self, objects: Vec<(ObjectId, Object)>) -> Result<Snapshot, StoreError> {
        self.contents
            .objects
            .types()
            .cloned()
            .fold(Snapshot::new(), Snapshot::with_type)
            .with_objects(objects)
    }

    /// Notes that some edits, whose way `back` this is, have together changed nothing. A store cannot tell that
    /// by itself.
    pub fn note_unchanged(&mut self, back: Option<Passage>) {
        self.states.pass(back, false);
    }
}
