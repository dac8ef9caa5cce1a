//! Undo and redo.

use crate::world::Purpose;
use crate::{Applied, Transaction, World, WorldError};
use tilecraft_store::edit::{Delta, Maps, Passage, Record, Stacks, Way};

/// The labelled steps by which one world can be taken back and forth.
///
/// ```
/// use tilecraft::{CellBox, History, Slot, Transaction, World};
///
/// let (mut world, mut history) = (World::new(), History::new());
/// let grass = world.tile("grass")?;
/// history.begin("Paint grass");
/// for x in 0..100 {
///     history.apply(&mut world, "", &Transaction::new().set(Slot::Body, [x, 0, 0], grass))?;
/// }
/// history.end(&mut world)?;
///
/// assert_eq!(history.undo(&mut world)?.as_deref(), Some("Paint grass"));
/// assert!(world.loaded_map(Slot::Body)?.is_empty() && !world.has_unsaved_edits());
/// # Ok::<(), tilecraft::WorldError>(())
/// ```
///
/// A step holds the old values of just the cells that changed, encoded, and no chunk of the world's.
/// Edits that go past the history, such as a running game's, are neither undone nor in the way: an undo
/// writes its old values over whatever is there, and leaves the rest.
///
/// A call that fails leaves the world and the history as they were. One that lacks chunks fails with
/// [`WorldError::NotLoaded`], and its `_blocking` twin loads them.
#[derive(Debug)]
pub struct History {
    stacks: Stacks,
    open: Option<OpenStep>,
    keeps_empty_steps: bool,
}

/// A step that is still gathering edits.
#[derive(Debug)]
struct OpenStep {
    label: Box<str>,
    /// How many `begin`s have had no `end`.
    depth: usize,
    delta: Delta,
    /// `None` before the first edit, and `Some(None)` once an edit has gone past the history.
    back: Option<Option<Passage>>,
    /// Whether it is a step even if it changes nothing.
    is_kept: bool,
}

impl History {
    /// The cap on its bytes that a history starts with: 64 MiB.
    pub const DEFAULT_BYTE_CAP: usize = 64 << 20;

    /// With no steps.
    pub fn new() -> Self {
        Self { stacks: Stacks::new(Self::DEFAULT_BYTE_CAP), open: None, keeps_empty_steps: false }
    }

    /// With no cap, and a step for every edit even if that changes nothing. So a script's `undo` can count verbs, and a
    /// script that fails can be taken back whole.
    pub fn for_script() -> Self {
        Self { stacks: Stacks::new(usize::MAX), open: None, keeps_empty_steps: true }
    }

    /// Caps the [`bytes`](Self::bytes). The oldest steps are forgotten to stay within it, and a step that
    /// is larger than the cap by itself cannot be undone.
    pub fn set_byte_cap(&mut self, bytes: usize) {
        self.stacks.set_cap(bytes);
    }

    /// The memory that its finished steps take.
    pub fn bytes(&self) -> usize {
        self.stacks.bytes()
    }

    /// The labels of the steps that can be undone, the next first.
    pub fn undo_labels(&self) -> impl Iterator<Item = &str> {
        let open = self.open.iter().filter(|open| open.is_kept || !open.delta.is_empty());
        open.map(|open| &*open.label).chain(self.stacks.labels(Way::Undo))
    }

    /// The labels of the steps that can be redone, the next first.
    pub fn redo_labels(&self) -> impl Iterator<Item = &str> {
        self.stacks.labels(Way::Redo)
    }

    /// The number of the finished step that is next to be undone. No two steps have the same, and a step gets a new
    /// one when it is undone or redone.
    pub fn next_undo(&self) -> Option<u64> {
        self.stacks.top(Way::Undo).map(|entry| entry.number)
    }

    /// Like [`next_undo`](Self::next_undo), for the step that is next to be redone.
    pub fn next_redo(&self) -> Option<u64> {
        self.stacks.top(Way::Redo).map(|entry| entry.number)
    }

    /// Forgets every step.
    pub fn clear(&mut self) {
        self.open = None;
        [Way::Undo, Way::Redo].into_iter().for_each(|way| self.stacks.clear(way));
    }

    /// Applies a transaction as one step, or as part of the step that has [begun](Self::begin). One that
    /// changes nothing makes no step.
    ///
    /// # Errors
    /// As for [`World::apply`] and [`record`](Self::record).
    pub fn apply(
        &mut self,
        world: &mut World,
        label: &str,
        transaction: &Transaction,
    ) -> Result<(), WorldError> {
        let applied = world.apply(transaction)?;
        self.record(world, label, applied)
    }

    /// [`apply`](Self::apply), loading what it lacks. Outside a step that has [begun](Self::begin), it keeps to the
    /// memory cap as [`World::apply_in_pieces_blocking`] does.
    ///
    /// # Errors
    /// As for `apply`, or if loading fails.
    pub fn apply_blocking(
        &mut self,
        world: &mut World,
        label: &str,
        transaction: &Transaction,
    ) -> Result<(), WorldError> {
        let applied = match self.open {
            Some(_) => world.apply_blocking(transaction)?,
            None => world.apply_in_pieces(transaction, Purpose::History)?,
        };
        self.record(world, label, applied)
    }

    /// Like [`apply`](Self::apply), for the edit that `world` has just made, as by
    /// [`edit_brushes`](World::edit_brushes).
    ///
    /// # Errors
    /// If a value that it wrote or replaced refuses to be encoded. The edit is then taken back.
    pub fn record<T>(
        &mut self,
        world: &mut World,
        label: &str,
        applied: Applied<T>,
    ) -> Result<(), WorldError> {
        let back = applied.undo.passage();
        if self.open.is_none()
            && let Some(record) = Record::of_encoded(&applied.undo)
        {
            self.push_record(label.into(), record, back);
            return Ok(());
        }
        let recorded = delta_of(world, &applied.undo).and_then(|delta| match &mut self.open {
            Some(open) => {
                open.back = Some(open.back.map_or(back, |earlier| back?.then(earlier?)));
                open.delta.append(delta);
                Ok(())
            }
            None => self.push(world, label.into(), delta, back),
        });
        recorded.or_else(|error| world.apply(&applied.undo).and(Err(error)))
    }

    /// Makes one step of every edit until [`end`](Self::end), such as the moves of a drag. It takes the
    /// room of their net change. Pairs of `begin` and `end` nest, and the outermost names the step.
    pub fn begin(&mut self, label: &str) {
        let step = || OpenStep {
            label: label.into(),
            depth: 0,
            delta: Delta::default(),
            back: None,
            is_kept: false,
        };
        self.open.get_or_insert_with(step).depth += 1;
    }

    /// Says whether the step that has [begun](Self::begin) is kept even if it leaves the world as it was. Such a
    /// step can stand for a change of your own, which you find again by its [number](Self::next_undo).
    pub fn keep_step(&mut self, is_kept: bool) {
        self.open.iter_mut().for_each(|open| open.is_kept = is_kept);
    }

    /// Ends what [`begin`](Self::begin) began. A drag that ends where it started makes no step.
    ///
    /// # Errors
    /// If the step is too large to encode.
    pub fn end(&mut self, world: &mut World) -> Result<(), WorldError> {
        match &mut self.open {
            Some(open) if open.depth > 1 => open.depth -= 1,
            _ => self.close(world)?,
        }
        Ok(())
    }

    /// Ends the step that has begun by taking its edits back, as Escape does in a drag. What could be
    /// redone before still can.
    ///
    /// # Errors
    /// As for [`undo`](Self::undo).
    pub fn cancel(&mut self, world: &mut World) -> Result<(), WorldError> {
        if let Some(open) = &self.open {
            world.apply(&open.delta.clone().into_undo(world.objects())?.exact(open.back.flatten()))?;
        }
        self.open = None;
        Ok(())
    }

    /// Takes back the last step, after ending it if need be, and returns its label; `None` if there is none.
    ///
    /// # Errors
    /// If chunks are not loaded or are damaged, or an edit that went past the history has made it
    /// impossible, as by linking to an object that the step created.
    pub fn undo(&mut self, world: &mut World) -> Result<Option<String>, WorldError> {
        self.travel(world, Way::Undo)
    }

    /// Makes the step that was last undone again, and returns its label; `None` if there is none.
    ///
    /// # Errors
    /// As for [`undo`](Self::undo).
    pub fn redo(&mut self, world: &mut World) -> Result<Option<String>, WorldError> {
        self.travel(world, Way::Redo)
    }

    /// [`undo`](Self::undo), loading what it lacks and keeping to the memory cap.
    ///
    /// # Errors
    /// As for `undo`, or if loading fails.
    pub fn undo_blocking(&mut self, world: &mut World) -> Result<Option<String>, WorldError> {
        self.travel_blocking(world, Way::Undo)
    }

    /// [`redo`](Self::redo), loading what it lacks and keeping to the memory cap.
    ///
    /// # Errors
    /// As for `redo`, or if loading fails.
    pub fn redo_blocking(&mut self, world: &mut World) -> Result<Option<String>, WorldError> {
        self.travel_blocking(world, Way::Redo)
    }

    /// Every cell that a step to undo has changed.
    pub fn written(&self) -> Maps {
        let edits = self.stacks.entries(Way::Undo).flat_map(|entry| entry.record.delta().before.into_edits());
        Maps::merged(edits.collect())
    }

    fn travel(&mut self, world: &mut World, way: Way) -> Result<Option<String>, WorldError> {
        let Some(transaction) = self.travelling(world, way)? else { return Ok(None) };
        let applied = world.apply(&transaction)?;
        self.travelled(world, way, applied)
    }

    fn travel_blocking(&mut self, world: &mut World, way: Way) -> Result<Option<String>, WorldError> {
        let Some(transaction) = world.blocking(|world| self.travelling(world, way))? else { return Ok(None) };
        let applied = world.apply_in_pieces(&transaction, Purpose::History)?;
        self.travelled(world, way, applied)
    }

    /// What makes the next step that way.
    fn travelling(&mut self, world: &mut World, way: Way) -> Result<Option<Transaction>, WorldError> {
        self.close(world)?;
        let Some(entry) = self.stacks.top(way) else { return Ok(None) };
        // An object that is not in memory is not one that is gone.
        world.contents().require_objects(&entry.record.objects().inverse())?;
        Ok(Some(entry.record.undo(world.objects())?.exact(entry.back)))
    }

    fn travelled(
        &mut self,
        world: &mut World,
        way: Way,
        applied: Applied,
    ) -> Result<Option<String>, WorldError> {
        let record = Record::of_encoded(&applied.undo)
            .map_or_else(|| delta_of(world, &applied.undo).and_then(pack), Ok);
        let record = record.or_else(|error| world.apply(&applied.undo).and(Err(error)))?;
        let label = self.stacks.pop(way).map(|entry| entry.label).unwrap_or_default();
        self.stacks.push(way.opposite(), label.clone(), record, applied.undo.passage());
        Ok(Some(label.into()))
    }

    fn close(&mut self, world: &mut World) -> Result<(), WorldError> {
        let Some(OpenStep { label, mut delta, back, is_kept, .. }) = self.open.take() else { return Ok(()) };
        delta.simplify();
        if is_kept {
            self.push_record(label, pack(delta)?, back.flatten());
            return Ok(());
        }
        self.push(world, label, delta, back.flatten())
    }

    fn push(
        &mut self,
        world: &mut World,
        label: Box<str>,
        delta: Delta,
        back: Option<Passage>,
    ) -> Result<(), WorldError> {
        if delta.is_empty() && !self.keeps_empty_steps {
            world.with_store(|store| store.note_unchanged(back));
        } else {
            self.push_record(label, pack(delta)?, back);
        }
        Ok(())
    }

    fn push_record(&mut self, label: Box<str>, record: Record, back: Option<Passage>) {
        self.stacks.clear(Way::Redo);
        self.stacks.push(Way::Undo, label, record, back);
    }
}

fn delta_of(world: &World, undo: &Transaction) -> Result<Delta, WorldError> {
    Ok(Delta::of(world.contents(), undo)?)
}

/// The new values are left out, since the world holds them.
fn pack(delta: Delta) -> Result<Record, WorldError> {
    Ok(Record::new(&Delta { after: Maps::default(), ..delta })?)
}

impl Default for History {
    fn default() -> Self {
        Self::new()
    }
}
