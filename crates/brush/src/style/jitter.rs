//! The keys that set instances loose from the grid.

/// How far each loose instance may stray from where a tile would stand.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[non_exhaustive]
pub struct Jitter {
    /// From the middle of its cell along X and Z, from 0 (the default) to 0.5 cells.
    pub offset: f64,
    /// Either way about Y, from 0 to 180 degrees. With `None`, detail that has `turn` takes any angle, and
    /// anything else none.
    pub turn: Option<f64>,
    /// The least and the greatest, from 0.1 to 3.9. Default `[1, 1]`.
    pub scale: [f64; 2],
}

impl Default for Jitter {
    fn default() -> Self {
        Self { offset: 0.0, turn: None, scale: [1.0; 2] }
    }
}
