//! wasm-bindgen for `cargo xtask web` and `js`, so that nobody has to install the right version of it.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, folder, name] = &args[..] else { bail!("usage: web-bindings FILE.wasm FOLDER NAME") };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name(&name.to_string_lossy()).web(true)?;
    // The package has types, finds its WebAssembly by itself, and sorts the functions by name.
    let is_package = name != "editor";
    bindgen.typescript(is_package).omit_default_module_path(is_package);
    bindgen.remove_name_section(!is_package).remove_producers_section(true).generate(folder)
}
