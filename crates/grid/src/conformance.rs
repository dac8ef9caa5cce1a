//! A check that a chunk kind keeps the promises of [`Chunk`].
//!
//! ```
//! use tilecraft_grid::{LinearChunk, conformance};
//!
//! // In a test of your own, with your own kind:
//! conformance::check::<LinearChunk<u8>>(&[1, 2, 3]).unwrap();
//! ```

use crate::{Chunk, ChunkSize, LinearChunk, LocalBox, LocalPos, Strides};
use std::fmt::Debug;
use thiserror::Error;

/// The first thing that a chunk kind got wrong.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[error("in a chunk of {size}, after edit {step} ({edit}): {problem}")]
#[non_exhaustive]
pub struct Violation {
    /// The size of the chunk.
    pub size: ChunkSize,
    /// How many edits had been made. The edits are the same on every run.
    pub step: usize,
    /// The last of them.
    pub edit: String,
    /// What was wrong afterwards.
    pub problem: String,
}

/// Runs [`check_size`] on small, odd, flat, tall and default sizes.
///
/// # Errors
/// With the first difference found.
pub fn check<C: Chunk<Value: Debug>>(values: &[C::Value]) -> Result<(), Violation> {
    let sizes = [[2, 1, 2], [3, 5, 3], [16, 1, 16], [8, 8, 8], [2, 300, 5], [20, 9, 17], [32, 32, 32]];
    sizes.into_iter().flat_map(ChunkSize::try_from).try_for_each(|size| check_size::<C>(size, values))
}

/// Makes the same seeded edits to a chunk of kind `C` and to a plain array, and compares what every
/// method of [`Chunk`] says about them. The edits write `values`, of which two or three will do.
///
/// # Errors
/// With the first difference found.
///
/// # Panics
/// If `values` is empty.
pub fn check_size<C: Chunk<Value: Debug>>(size: ChunkSize, values: &[C::Value]) -> Result<(), Violation> {
    assert!(!values.is_empty(), "the check needs values to write");
    let mut trial =
        Trial { chunk: C::new(size), model: vec![None; size.volume()], size, random: 0x2545_F491_4F6C_DD1D };
    let steps = 300 + 4 * values.len();
    let mut earlier = trial.clone();
    for step in 0..=steps {
        let mut edit = "none".to_owned();
        let mut run = || {
            if step > 0 {
                trial.edit(values, &mut edit)?;
            }
            if step < 8 || step % (steps / 12) == 0 {
                trial.compare()?;
                earlier
                    .compare_cells(&earlier.chunk)
                    .map_err(|problem| format!("an earlier clone changed: {problem}"))?;
                earlier = trial.clone();
            }
            Ok(())
        };
        run().map_err(|problem| Violation { size, step, edit, problem })?;
    }
    Ok(())
}

#[derive(Clone)]
struct Trial<C: Chunk> {
    chunk: C,
    model: Vec<Option<C::Value>>,
    size: ChunkSize,
    random: u64,
}

fn expect<V: PartialEq + Debug>(what: impl FnOnce() -> String, found: V, right: V) -> Result<(), String> {
    if found == right { Ok(()) } else { Err(format!("{} gave {found:?}, not {right:?}", what())) }
}

impl<C: Chunk<Value: Debug>> Trial<C> {
    fn below(&mut self, bound: usize) -> usize {
        self.random ^= self.random << 13;
        self.random ^= self.random >> 7;
        self.random ^= self.random << 17;
        (self.random >> 16) as usize % bound
    }

    /// Favours the chunk's borders, where mistakes gather.
    fn any_pos(&mut self) -> LocalPos {
        let size = self.size.to_array();
        let coordinate = |side: u32| match self.below(6) {
            0 => 0,
            1 => side - 1,
            _ => self.below(side as usize) as u32,
        };
        size.map(coordinate).into()
    }

    fn any_box(&mut self) -> LocalBox {
        if self.below(12) == 0 {
            self.size.local_box()
        } else {
            LocalBox::new(self.any_pos(), self.any_pos())
        }
    }

    fn cell(&self, pos: LocalPos) -> Option<&C::Value> {
        self.model[self.size.index_of(pos)].as_ref()
    }

    fn edit(&mut self, values: &[C::Value], label: &mut String) -> Result<(), String> {
        let value = (self.below(4) > 0).then(|| values[self.below(values.len())].clone());
        if self.below(8 + values.len()) == 0 {
            let area = self.any_box();
            *label = format!("fill {area} with {value:?}");
            self.chunk.fill(area, value.as_ref());
            area.iter().for_each(|pos| self.model[self.size.index_of(pos)] = value.clone());
            return expect(|| "len".into(), self.chunk.len(), self.model.iter().flatten().count());
        }
        let pos = self.any_pos();
        *label = format!("set {pos} to {value:?}");
        let old = std::mem::replace(&mut self.model[self.size.index_of(pos)], value.clone());
        expect(|| "set".into(), self.chunk.set(pos, value), old)?;
        expect(|| "get".into(), self.chunk.get(pos), self.cell(pos))
    }

    fn compare_cells(&self, chunk: &impl Chunk<Value = C::Value>) -> Result<(), String> {
        let len = self.model.iter().flatten().count();
        expect(|| "size".into(), chunk.size(), self.size)?;
        self.size
            .local_box()
            .iter()
            .try_for_each(|pos| expect(|| format!("get {pos}"), chunk.get(pos), self.cell(pos)))?;
        expect(|| "len".into(), chunk.len(), len)?;
        expect(|| "is_empty".into(), chunk.is_empty(), len == 0)
    }

    fn compare(&mut self) -> Result<(), String> {
        self.compare_cells(&self.chunk)?;
        let filled = self.size.local_box().iter().filter(|&pos| self.cell(pos).is_some());
        expect(
            || "bounds".into(),
            self.chunk.bounds(),
            filled.map(LocalBox::single).reduce(LocalBox::union),
        )?;
        for area in [self.size.local_box(), self.any_box()] {
            self.compare_spans(area)?;
            self.compare_read(area)?;
        }
        let packed = self.chunk.to_packed().into_owned();
        self.compare_cells(&packed).map_err(|problem| format!("to_packed: {problem}"))?;
        self.compare_cells(&C::from_packed(packed)).map_err(|problem| format!("from_packed: {problem}"))?;
        self.chunk
            .as_packed()
            .map_or(Ok(()), |packed| self.compare_cells(packed))
            .map_err(|p| format!("as_packed: {p}"))
    }

    fn compare_spans(&self, area: LocalBox) -> Result<(), String> {
        let mut spans = Vec::new();
        self.chunk.for_each_span(area, |span, value| spans.push((span, value)));
        let mut seen = LinearChunk::new(self.size);
        for (span, value) in spans {
            if !area.encloses(span) || span.iter().any(|pos| seen.set(pos, Some(value.clone())).is_some()) {
                return Err(format!(
                    "for_each_span of {area} gave {span}, which sticks out or overlaps another"
                ));
            }
        }
        area.iter().try_for_each(|pos| {
            expect(|| format!("for_each_span of {area} at {pos}"), seen.get(pos), self.cell(pos))
        })
    }

    fn compare_read(&self, area: LocalBox) -> Result<(), String> {
        // One item of padding after each row catches a kind that assumes tight strides.
        let [x, y, z] = area.size().map(|v| v as usize);
        let strides = Strides { z: x + 1, y: (x + 1) * z };
        let (mut out, mut values) = (vec![None; strides.y * y], Vec::new());
        self.chunk.read_into(area, &mut out, strides, None, |value| {
            values.push(value.clone());
            Some(values.len() - 1)
        });
        for pos in area.iter() {
            let found = out[strides.offset(area.min(), pos)].take().map(|i| &values[i]);
            expect(|| format!("read_into of {area} at {pos}"), found, self.cell(pos))?;
        }
        expect(|| format!("counting what read_into wrote outside {area}"), out.iter().flatten().count(), 0)
    }
}
