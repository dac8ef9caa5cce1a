//! The `grid.*` and `sparse.*` rows.

mod dense;
mod heap;
mod sides;
mod sparse;

use tilecraft_bench::Suite;

fn main() -> std::io::Result<()> {
    let mut suite = Suite::from_args();
    dense::run(&mut suite);
    sparse::run(&mut suite);
    suite.finish()
}
