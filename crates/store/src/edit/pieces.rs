//! Cutting up a transaction whose chunks would not fit in memory together.

use super::runs::Census;
use super::transaction::Step;
use super::{EncodedCells, Passage, RawCells, RawChange, RawEdit, State, Transaction};
use crate::{Contents, Needs, Store};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use tilecraft_grid::{ChunkSize, Map};

/// Edits that are cut only between stacks, since what one does to a chunk can bear on the same chunk of another map.
enum Group {
    Edits(Vec<RawEdit>),
    Encoded(EncodedCells),
}

/// A transaction as smaller ones, which together do the same.
pub struct Pieces {
    whole: Transaction,
    from: State,
    most_chunks: usize,
    groups: VecDeque<Group>,
    cut: VecDeque<Vec<RawEdit>>,
}

impl Store {
    /// What must be loaded for [`pieces`](Self::pieces) to know how many chunks a transaction's erasures touch.
    pub fn unlisted_by(&self, transaction: &Transaction) -> Needs {
        let (contents, mut needs) = (&*self.contents, Vec::new());
        for step in transaction.steps.iter().filter(|_| self.is_by_place()) {
            match step {
                Step::Cells(edit) if contents.maps.has(edit.map()) => {
                    needs.extend(edit.keys(&contents.maps).into_iter().map(|key| (edit.map(), key)));
                }
                Step::Raw(RawEdit { change: RawChange::Fill(area, _), .. }) => {
                    needs.extend(contents.unlisted((*area).into()))
                }
                _ => {}
            }
        }
        contents.lacking(needs.into_iter().filter(|&(map, key)| contents.map_index(map).is_unread(key)))
    }

    /// `None` if a transaction is best applied whole: its chunks fit, or it is going to be refused.
    pub fn pieces(&self, transaction: &Transaction) -> Option<Pieces> {
        let (most_chunks, contents) = (self.chunks_at_a_time()?, &*self.contents);
        let (mut groups, mut chunks) = (VecDeque::new(), 0);
        for steps in transaction.steps.chunk_by(|a, b| a.encoded().or(b.encoded()).is_none()) {
            if let Some(cells) = steps[0].encoded() {
                chunks += cells.chunks();
                groups.push_back(Group::Encoded(cells.clone()));
                continue;
            }
            let edits = Step::to_raw(steps, contents).ok()?;
            let edits = edits.into_iter().map(|edit| fitted(edit, contents.chunk_size()));
            let edits: Vec<_> = edits.collect::<Option<_>>()?;
            chunks += chunks_by_stack(&edits, contents).total();
            groups.push_back(Group::Edits(edits));
        }
        let whole = (chunks > most_chunks).then(|| transaction.clone())?;
        Some(Pieces { whole, from: self.state(), most_chunks, groups, cut: VecDeque::new() })
    }

    /// Counts all that has happened since [`pieces`](Self::pieces) as one edit, and returns the way back.
    /// `is_whole` says whether every piece was applied.
    pub fn join_pieces(&mut self, pieces: Pieces, is_whole: bool) -> Passage {
        let promised = pieces.whole.passage().filter(|passage| is_whole && passage.from == pieces.from);
        self.states.pass(promised.map(|passage| Passage { from: self.state(), ..passage }), false);
        Passage { from: self.state(), to: pieces.from }
    }
}

impl Pieces {
    /// The first piece: all that the transaction assumes, and its changes to objects.
    pub fn objects(&self) -> Transaction {
        let objects = Transaction::from(self.whole.objects.clone()).with_facts(self.whole.facts.clone());
        if self.whole.is_exact() { objects.exact(self.whole.passage) } else { objects }
    }

    /// The next piece of its edits to cells.
    pub fn next_cells(&mut self, contents: &Contents) -> Option<Transaction> {
        if self.cut.is_empty() {
            let (mut edits, mut chunks) = (Vec::new(), 0);
            while chunks < self.most_chunks / 2
                && let Some(group) = self.groups.pop_front()
            {
                let own = match group {
                    Group::Edits(own) => own,
                    Group::Encoded(cells) => EncodedCells::decode([&cells]).into_edits(),
                };
                chunks += chunks_by_stack(&own, contents).total();
                edits.extend(own);
            }
            self.cut = cut(&edits, self.most_chunks, contents).into();
        }
        let piece = Transaction::from_raw(self.cut.pop_front()?, Default::default());
        Some(if self.whole.is_exact() { piece.exact(None) } else { piece })
    }
}

impl std::fmt::Debug for Pieces {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Pieces").field(&self.whole).finish()
    }
}

/// With its cells in chunks of `size`; `None` if it is too large for any world.
fn fitted(edit: RawEdit, size: ChunkSize) -> Option<RawEdit> {
    match &edit.change {
        RawChange::Fill(area, Some(_)) => Map::<u32>::new(size).check_fill(*area).ok().map(|()| edit),
        RawChange::Cells(cells) if cells.chunk_size() != size => {
            let mut fitting = RawCells::new(size);
            fitting.overlay(cells).ok()?;
            Some(RawEdit { change: RawChange::Cells(Arc::new(fitting)), ..edit })
        }
        _ => Some(edit),
    }
}

fn chunks_by_stack(edits: &[RawEdit], contents: &Contents) -> Census {
    let mut counts = Census::default();
    let mut count = |key| counts.count(key);
    for RawEdit { map, change } in edits {
        match change {
            RawChange::Fill(area, Some(_)) => contents.chunk_size().keys_in(*area).for_each(&mut count),
            RawChange::Fill(area, None) => {
                let named = contents.maps_in_use().filter(|(_, index)| index.name() == &**map);
                named.flat_map(|(_, index)| index.keys_in(*area)).for_each(&mut count);
            }
            RawChange::Cells(cells) => cells.indices.chunks().for_each(|(key, _)| count(key)),
        }
    }
    counts
}

/// The edits, in runs of stacks that have about `most_chunks` each.
fn cut(edits: &[RawEdit], most_chunks: usize, contents: &Contents) -> Vec<Vec<RawEdit>> {
    let runs = chunks_by_stack(edits, contents).runs(most_chunks, contents.chunk_size());
    let mut pieces = vec![Vec::new(); runs.len()];
    for RawEdit { map, change } in edits {
        let mut add = |piece: usize, change| pieces[piece].push(RawEdit { map: map.clone(), change });
        match change {
            RawChange::Fill(area, value) => {
                for (piece, run) in runs.iter().enumerate() {
                    run.parts_of(*area).for_each(|part| add(piece, RawChange::Fill(part, value.clone())));
                }
            }
            RawChange::Cells(cells) => {
                let mut parts = BTreeMap::new();
                for (key, chunk) in cells.indices.chunks() {
                    let piece = runs.partition_point(|run| run.starts_by(key)) - 1;
                    let empty =
                        || RawCells { palette: cells.palette.clone(), ..RawCells::new(cells.chunk_size()) };
                    let part = parts.entry(piece).or_insert_with(empty);
                    part.indices.insert_chunk(key, chunk.clone()).expect("it came from such a map");
                }
                parts.into_iter().for_each(|(piece, part)| add(piece, RawChange::Cells(Arc::new(part))));
            }
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
