//! Result rows, their table and `results.json`.

use serde::{Deserialize, Serialize};
use std::path::Path;

/// One line of the results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    /// Such as `grid.get_random`.
    pub id: String,
    /// Tilecraft's cost; lower is better.
    pub ours: f64,
    /// The best peer's cost.
    pub peer: f64,
    /// The unit of both costs.
    pub unit: String,
    /// Which peer was best.
    pub peer_name: String,
    /// Peer over ours; higher is better.
    pub ratio: f64,
    /// The ratio aimed for.
    pub target: f64,
}

#[derive(Serialize, Deserialize)]
struct Results {
    rows: Vec<Row>,
}

/// The rows of a results file.
pub fn read_rows(path: &Path) -> std::io::Result<Vec<Row>> {
    Ok(serde_json::from_slice::<Results>(&std::fs::read(path)?)?.rows)
}

/// Replaces or adds `rows` in the results file and keeps its other rows.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn merge(path: &Path, rows: &[Row]) -> std::io::Result<()> {
    let mut results = Results { rows: if path.exists() { read_rows(path)? } else { Vec::new() } };
    results.rows.retain(|old| rows.iter().all(|new| new.id != old.id));
    results.rows.extend_from_slice(rows);
    results.rows.sort_by(|a, b| a.id.cmp(&b.id));
    std::fs::write(path, serde_json::to_vec_pretty(&results)?)
}

/// Prints `rows` to standard output, marking those short of their target.
pub fn print_table(rows: &[Row]) {
    println!(
        "{:<20} {:>12} {:>12} {:<8} {:>8} {:>7}        peer",
        "id", "ours", "peer", "unit", "ratio", "target"
    );
    for Row { id, ours, peer, unit, peer_name, ratio, target } in rows {
        let verdict = if ratio < target { "short" } else { "" };
        println!(
            "{id:<20} {ours:>12.2} {peer:>12.2} {unit:<8} {ratio:>8.2} {target:>7} {verdict:<6} {peer_name}"
        );
    }
}
