//! A whole script as one transaction.

use crate::run::{Ran, take_back};
use crate::{ScriptError, VerbError, Verbs};
use rustc_hash::FxHashSet;
use tilecraft_brush::Rect;
use tilecraft_morsels::{self as morsels, Query};
use tilecraft_store::edit::{Maps, RawChange, RawEdit};
use tilecraft_world::{History, Premise, RawCells, Transaction, World, WorldError};

/// An erasure of more cells than this goes as a box, and not cell by cell.
const MOST_LISTED: u128 = 1 << 15;

impl Verbs {
    /// The net change of a script, found by running it and taking it back. It writes every cell that a line
    /// wrote, changed or not, and assumes of the world before the script all that any line read.
    ///
    /// In a world whose chunks come over a network, a line may fail for lack of them. The later lines are then
    /// run all the same, so that one round trip fetches what they lack too.
    ///
    /// # Errors
    /// For the first line that fails.
    pub fn describe_blocking(&self, world: &mut World, script: &str) -> Result<Transaction, ScriptError> {
        let (mut history, start, mut failure, mut last) =
            (History::for_script(), world.objects().clone(), None, 0);
        let (clipboard, mut trace) = (world.clipboard().cloned(), Trace::new(world));
        for (line, text) in (1..).zip(script.lines()) {
            last = line;
            let Err(cause) =
                self.run_line(world, &mut history, text).and_then(|ran| Ok(trace.note(world, ran)?))
            else {
                continue;
            };
            let first = failure.get_or_insert(ScriptError { line, cause });
            if !matches!(first.cause, VerbError::World(WorldError::NotLoaded(_))) {
                break;
            }
        }
        let at_end = |error: WorldError| ScriptError { line: last, cause: error.into() };
        let objects = world.objects().changes_since(&start);
        let cells = world.blocking(|world| trace.cell_edits(world, &history));
        take_back(world, &mut history).map_err(at_end)?;
        let described = failure.map_or_else(|| trace.finish(world, cells, objects).map_err(at_end), Err);
        described.inspect_err(|_| world.restore_clipboard(clipboard))
    }
}

/// What the lines so far have read and written.
struct Trace {
    /// The cell edits of each step that stands, and of each that was undone.
    done: Vec<Vec<RawEdit>>,
    undone: Vec<Vec<RawEdit>>,
    premises: FxHashSet<Premise>,
    /// No changes, and the premises about objects.
    objects: morsels::Transaction,
    has_written: bool,
    /// Whether a line went by what it found in a place that earlier lines may have brought something to.
    has_looked_again: bool,
}

impl Trace {
    fn new(world: &mut World) -> Self {
        let (done, undone, premises) = Default::default();
        let objects = world.object_edit().finish();
        Self { done, undone, premises, objects, has_written: false, has_looked_again: false }
    }

    fn note(&mut self, world: &World, ran: Ran) -> Result<(), WorldError> {
        match ran {
            Ran::Nothing => {}
            Ran::Undo => self.undone.extend(self.done.pop()),
            Ran::Redo => self.done.extend(self.undone.pop()),
            Ran::Verb(transaction) => {
                self.undone.clear();
                self.done.push(transaction.raw_edits(world.contents())?);
                self.objects.share_premises(transaction.object_changes());
                transaction.facts().iter().for_each(|fact| self.assume(world, &fact.premise));
                self.has_written |= !transaction.is_empty();
            }
        }
        Ok(())
    }

    /// What a place shows halfway through a script need not follow from what it showed before, so such a
    /// premise takes in all that could decide it.
    fn assume(&mut self, world: &World, premise: &Premise) {
        self.premises.insert(premise.clone());
        let columns = match premise {
            Premise::Seen(cell) => Rect::single((*cell).into()),
            Premise::Copy(area) => Rect::from(*area),
            Premise::Columns(columns) => *columns,
            _ => return,
        };
        if self.has_written {
            self.has_looked_again = true;
            self.premises
                .extend(world.brushes().deciding(columns).rects().iter().copied().map(Premise::Columns));
        }
    }

    /// The large erasures, and then what every other cell that was written holds in the end.
    fn cell_edits(&self, world: &World, history: &History) -> Result<Vec<RawEdit>, WorldError> {
        let (mut edits, mut written) = (Vec::new(), history.written());
        for edit in self.done.iter().flatten() {
            let mask = written.0.entry(edit.map.clone()).or_insert_with(|| RawCells::new(world.chunk_size()));
            match &edit.change {
                RawChange::Fill(area, None) if area.volume() > MOST_LISTED => edits.push(edit.clone()),
                RawChange::Fill(area, _) => mask.fill(*area, None)?,
                RawChange::Cells(cells) => mask.overlay(cells)?,
            }
        }
        edits.extend(Maps::now_in(&written, world.contents())?.into_edits());
        Ok(edits)
    }

    /// `world` must be as it was before the script.
    fn finish(
        mut self,
        world: &mut World,
        cells: Result<Vec<RawEdit>, WorldError>,
        changes: morsels::Transaction,
    ) -> Result<Transaction, WorldError> {
        if self.has_looked_again {
            let roots = changes.changes().iter().map(|change| world.objects().root_of(change.object()));
            self.premises.extend(roots.map(|root| Premise::Objects(Query::Dependencies(root))));
        }
        self.objects.extend(changes);
        let cells = Transaction::from_raw(cells?, self.objects);
        Ok(world.blocking(|world| world.assuming_all(self.premises.iter().cloned()))?.then(cells))
    }
}
