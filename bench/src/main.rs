//! Prints a results file as a table.

fn main() -> std::io::Result<()> {
    let path = std::env::args_os()
        .nth(1)
        .ok_or_else(|| std::io::Error::other("usage: tilecraft-bench RESULTS.json"))?;
    tilecraft_bench::print_table(&tilecraft_bench::read_rows(path.as_ref())?);
    Ok(())
}
