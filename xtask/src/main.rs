//! Every chore of the workspace, run as `cargo xtask CHORE`.

mod bench;
mod bevy;
mod bindings;
mod cargo;
mod cross;
mod fuzz;
mod gltf;
mod js;
mod npm;
mod package;
mod processors;
mod test;
mod web;

use anyhow::{Result, bail};

const USAGE: &str = "usage: cargo xtask CHORE
  test                            formatting, clippy, tests and doctests
  gpu                             the renderer's and the editor's tests; software Vulkan will do
  web [--quick] [--test]          the editor as a site in target/web; --test needs Chromium and npm
  js [--quick] [--test]           the npm package and its example in target/js; --test needs Chromium
  cross [TARGET...]               type-check for Windows and macOS; needs `rustup target add`
  arm                             the base crates give the same results on ARM; needs qemu-user and a cross linker
  wasm                            the same for WebAssembly; needs Node
  bevy                            the checks of the Bevy plugin; needs no GPU
  bindings [c|csharp|js...]       build and test them; needs Valgrind, Mono, dotnet, Chromium and npm
  declarations                    write the C header, and its twins in C# and TypeScript
  bench [FILTER] [--models DIR]   the benchmarks beside their peers
  bench-wasm [FILTER]             those of the mesher, the chunk coder and the maps, under Node
  fuzz [TARGET] [--seconds N]     fuzz each decoder, for 60 seconds by default
  gltf                            run Khronos's validator on exported scenes; needs npm
  package [STEP...]               use the crates from outside, by git URL and as packaged
  corpus DIR                      check the importers against DIR/manifest.tsv";

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let Some((chore, args)) = args.split_first() else { bail!(USAGE) };
    match chore.as_str() {
        "test" => test::run(),
        "gpu" => test::run_gpu(),
        "web" => web::run(args),
        "js" => js::run(args),
        "cross" => cross::run(args),
        "arm" => processors::test_arm(),
        "wasm" => processors::test_wasm(),
        "bench-wasm" => processors::bench_wasm(args),
        "bindings" => bindings::run(args),
        "declarations" => cargo::run(&mut std::process::Command::new(cargo::program("declarations")?)),
        "bevy" => bevy::run(),
        "fuzz" => fuzz::run(args),
        "gltf" => gltf::run(),
        "package" => package::run(args),
        "bench" => bench::run(args),
        "corpus" => cargo::run(std::process::Command::new(cargo::program("corpus-check")?).args(args)),
        _ => bail!(USAGE),
    }
}
