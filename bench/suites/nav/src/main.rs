//! The rows of routes.

mod flat;
mod update;
mod valley;

use tilecraft::CellPos;
use tilecraft::nav::Navigator;
use tilecraft_bench::Suite;

/// How many routes a data set has.
const ROUTES: usize = 40;

/// Of a route's ends, since routes that are as good differ in between.
fn checksum(ends: [CellPos; 2]) -> u64 {
    ends.iter()
        .fold(0u64, |sum, cell| sum.wrapping_mul(1 << 20).wrapping_add((cell.x * 1024 + cell.z) as u64))
}

fn ours(navigator: &mut Navigator, pairs: &[[CellPos; 2]]) -> u64 {
    let routes = pairs
        .iter()
        .map(|[from, to]| navigator.route(*from, *to).expect("it is loaded").expect("there is a way"));
    routes.map(|route| checksum([route.cells()[0], route.cells()[route.cells().len() - 1]])).sum()
}

/// Prints how our routes compare with the shortest, and returns the worst ratio.
fn compare_lengths(case: &str, navigator: &mut Navigator, pairs: &[[CellPos; 2]], shortest: &[f64]) -> f64 {
    let length = |[from, to]: &[CellPos; 2]| {
        navigator.route(*from, *to).ok().flatten().expect("there is a way").length()
    };
    let ratios = Vec::from_iter(pairs.iter().map(length).zip(shortest).map(|(own, best)| own / best));
    let (mean, worst) =
        (ratios.iter().sum::<f64>() / ratios.len() as f64, ratios.iter().copied().fold(0.0, f64::max));
    eprintln!("{case}: our routes are {mean:.3} times the shortest, and at worst {worst:.3}");
    worst
}

fn main() -> std::io::Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .map_err(std::io::Error::other)?;
    let mut suite = Suite::from_args();
    if suite.wants("nav.path") {
        let measured = [false, true].map(|is_smooth| valley::measure(&mut suite, is_smooth));
        suite.row("nav.path", 20.0, "µs", &measured);
    }
    if suite.wants("nav.peer") {
        let measured = flat::MAPS.map(|map| flat::measure(&mut suite, map));
        suite.row("nav.peer", 1.5, "µs", &measured);
    }
    if suite.wants("nav.update") {
        let measured = [false, true].map(|is_smooth| update::measure(&mut suite, is_smooth));
        suite.row("nav.update", 100.0, "µs", &measured);
    }
    suite.finish()
}
