//! What height a sample stands for. Few files say, so it is told from the samples as a whole.

use super::rows::{Header, Number, Rows};
use super::{Encoding, HeightmapError, HeightmapOptions};

const CELLS_A_LEVEL: f64 = 0.5;
const CELLS_A_METRE: f64 = 0.04;
/// No ground on Earth is higher, in metres.
const HIGHEST_GROUND: f64 = 9000.0;
/// Nor does any rise more metres than this from one sample of a map to the next, on average.
const STEEPEST_GROUND: f64 = 40.0;
/// What -32768, -32767, -9999 and -1, which mark no data, become in 16 bits with no sign.
const WRAPPED_VOIDS: [f64; 4] = [32768.0, 32769.0, 55537.0, 65535.0];
/// Ground that would rise less than this many cells is flat. It is stretched to at least `STRETCHED` cells.
const FLAT: f64 = 2.0;
const STRETCHED: f64 = 16.0;
const MAX_STRETCH: f64 = 256.0;
/// Whole numbers that lie closer together than this are flat in earnest.
const LEAST_STEPS: f64 = 16.0;

/// The least and the greatest of some samples, and how many they are.
#[derive(Clone, Copy)]
struct Span {
    ends: [f64; 2],
    count: u64,
}

impl Span {
    const EMPTY: Self = Self { ends: [f64::INFINITY, f64::NEG_INFINITY], count: 0 };

    fn of(sample: f64) -> Self {
        Self { ends: [sample; 2], count: 1 }
    }

    fn join(self, Self { ends: [low, high], count }: Self) -> Self {
        Self { ends: [self.ends[0].min(low), self.ends[1].max(high)], count: self.count + count }
    }
}

/// What must be known of the whole picture before any of it is built.
pub(super) struct Survey {
    /// The samples, and apart from them those that may be [`WRAPPED_VOIDS`].
    plain: Span,
    doubtful: Span,
    /// The sum of the differences between plain neighbours in a row.
    climb: f64,
}

impl Survey {
    pub(super) fn of(rows: &mut Rows<'_>) -> Result<Self, HeightmapError> {
        let mut all = Self { plain: Span::EMPTY, doubtful: Span::EMPTY, climb: 0.0 };
        for _ in 0..rows.header.size[1] {
            let mut last: Option<f64> = None;
            rows.next(|sample| match sample {
                Some(own) if is_wrapped_void(own) => all.doubtful = all.doubtful.join(Span::of(own)),
                Some(own) => {
                    all.plain = all.plain.join(Span::of(own));
                    all.climb += last.replace(own).map_or(0.0, |last| (own - last).abs());
                }
                None => {}
            })?;
        }
        Ok(all)
    }

    fn could_be_metres(&self) -> bool {
        let Span { ends: [low, high], count } = self.plain;
        low < high && high <= HIGHEST_GROUND && self.climb <= STEEPEST_GROUND * count as f64
    }
}

fn is_wrapped_void(sample: f64) -> bool {
    sample > HIGHEST_GROUND && WRAPPED_VOIDS.contains(&sample)
}

/// From samples to cells.
pub(super) struct Scale {
    /// Samples in a level or a metre, and the levels or metres of a sample of 0.
    steps: f64,
    zero: f64,
    /// Cells for each level or metre.
    pub(super) cells: f64,
    pub(super) unit: &'static str,
    drops_wrapped_voids: bool,
    /// Whether the ground may lie far above y = 0 without the user having asked for that.
    pub(super) may_lie_high: bool,
    /// The lowest and the highest ground, in cells.
    pub(super) range: [f64; 2],
    pub(super) holes: u64,
    pub(super) notes: Vec<String>,
}

impl Scale {
    pub(super) fn choose(header: &Header, survey: &Survey, options: &HeightmapOptions) -> Self {
        let (all, is_map, mut notes) =
            (survey.plain.join(survey.doubtful), header.spacing.is_some(), Vec::new());
        let [factor, offset] = header.to_metres.unwrap_or([1.0, 0.0]);
        let (metres, levels) = ((1.0 / factor, offset, true), |steps| (steps, 0.0, false));
        let (steps, zero, is_metres) = match (options.encoding, header.number) {
            (Encoding::TerrainRgb, _) => (10.0, -10_000.0, true),
            (Encoding::Terrarium, _) => (256.0, -32_768.0, true),
            (Encoding::Metres, _) | (_, Number::Integer) => metres,
            _ if header.to_metres.is_some() => metres,
            (_, Number::Byte) => levels(1.0),
            (_, Number::Float) if !is_map && all.ends[0] >= -1.5 && all.ends[1] <= 1.5 => levels(1.0 / 255.0),
            (_, Number::Float) => metres,
            (_, Number::Word) if is_map && survey.plain.ends[1] <= HIGHEST_GROUND => metres,
            (_, Number::Word)
                if survey.could_be_metres() && options.vertical_scale.is_none() && !header.has_levels =>
            {
                notes.push(format!(
                    "no sample is above {}, so they are taken as metres (--encoding metres); for grey levels, give --vertical-scale {CELLS_A_LEVEL}",
                    survey.plain.ends[1]
                ));
                metres
            }
            (_, Number::Word) => levels(257.0),
        };
        let drops_wrapped_voids =
            is_metres && header.number == Number::Word && survey.plain.ends[1] <= HIGHEST_GROUND;
        let used = if drops_wrapped_voids { survey.plain } else { all };
        let [low, high] = if used.count > 0 { used.ends } else { [0.0; 2] };

        // A map keeps its true proportions.
        let usual = if is_metres {
            header.spacing.map_or(CELLS_A_METRE, |own| tidy(own.recip()))
        } else {
            CELLS_A_LEVEL
        };
        let (mut cells, mut may_lie_high) = (options.vertical_scale.unwrap_or(usual), is_map);
        let relief = (high - low) / steps * cells;
        if relief < FLAT && high - low > if header.number == Number::Float { 0.0 } else { LEAST_STEPS } {
            // With either option this may be one tile of many, which must all have one scale.
            if options.vertical_scale.is_none() && options.snow_line.is_none() {
                let stretch =
                    f64::from(((STRETCHED / relief).min(MAX_STRETCH).ceil() as u32).next_power_of_two());
                notes.push(format!(
                    "it would be flat at the usual scale of {usual}, so it is made {stretch} times as tall"
                ));
                (cells, may_lie_high) = (cells * stretch, true);
            } else {
                let or_metres =
                    if !is_metres && survey.could_be_metres() { ", or --encoding metres" } else { "" };
                notes.push(format!(
                    "it is flat at this scale; for relief, give a larger --vertical-scale{or_metres}"
                ));
            }
        }
        let (unit, holes) = (
            if is_metres { "metre" } else { "grey level" },
            u64::from(header.size[0]) * u64::from(header.size[1]) - used.count,
        );
        let range =
            if used.count > 0 { [low, high].map(|sample| (sample / steps + zero) * cells) } else { [0.0; 2] };
        Self { steps, zero, cells, unit, drops_wrapped_voids, may_lie_high, range, holes, notes }
    }

    /// In cells; `None` for a hole.
    pub(super) fn height(&self, sample: f64) -> Option<f64> {
        (!(self.drops_wrapped_voids && is_wrapped_void(sample)))
            .then(|| (sample / self.steps + self.zero) * self.cells)
    }
}

/// To three digits, so that tiles whose pixels differ by rounding get one scale, which can be typed.
fn tidy(number: f64) -> f64 {
    format!("{number:.2e}").parse().unwrap_or(number)
}
