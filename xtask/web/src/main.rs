//! wasm-bindgen for `cargo xtask web`, so that nobody has to install the right version of it.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, folder] = &args[..] else { bail!("usage: web-bindings FILE.wasm FOLDER") };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(wasm).out_name("editor").web(true)?;
    bindgen.omit_default_module_path(false).remove_name_section(true).remove_producers_section(true);
    bindgen.generate(folder)
}
