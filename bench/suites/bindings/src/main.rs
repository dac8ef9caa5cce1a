//! Streaming the demo through C and C#, beside the same from Rust, and through JavaScript, beside the time that the same
//! calls spend inside its WebAssembly.
//!
//! Each side flies over the valley on one thread, drags the road, and copies every array that it gets once. The players are those
//! of `bindings/scene`, which `cargo xtask bench` builds.

use anyhow::{Result, ensure};
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use tilecraft::codec::file::MemoryStorage;
use tilecraft::samples::{Countryside, smooth_valley, valley};
use tilecraft::{Transaction, World};
use tilecraft_bench::{Contender, Suite};

/// The demo's file, and the steps to play on it.
fn demo(is_smooth: bool) -> Result<(Vec<u8>, String)> {
    let (mut world, file, site) = (World::new(), MemoryStorage::new(), Countryside::IN_VALLEY);
    let (terrain, site) = if is_smooth { (smooth_valley(), site.curved()) } else { (valley(), site) };
    world.apply(&Transaction::new().paste(terrain.to_fragment(world.chunk_size(), |_, _| {})?, [0; 3]))?;
    world.edit_brushes(|edit| site.lay(edit))?;
    world.save_to(file.clone())?;

    let [x, y, z] = site.viewpoint().eye.map(|own| own as i32);
    let mut steps = "open 1 1 0 1 0 0\n".to_owned();
    for along in (0..=20).rev() {
        writeln!(steps, "look {x} {y} {} 96 0", z - 8 * along)?;
    }
    let corner = world.brushes().node_near([x + 16, z - 24], 0).map(|found| found.0.at.column);
    let corner = corner.ok_or_else(|| anyhow::anyhow!("the demo's road has moved"))?;
    for moved in 0..10 {
        writeln!(steps, "move-node main {} {}", corner.offset(0, -moved), corner.offset(0, -moved - 1))?;
    }
    // Only the time since the last `open` counts, so the first round warms up a runtime.
    Ok((file.to_vec(), steps.repeat(2)))
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}

fn play(player: &mut Command) -> Result<(u64, Duration)> {
    let output = player.output()?;
    let [printed, spent] = [&output.stdout, &output.stderr].map(|own| String::from_utf8_lossy(own));
    ensure!(output.status.success(), "{player:?} failed: {spent}");
    Ok((hash(&printed), Duration::from_nanos(spent.trim().parse()?)))
}

fn main() -> Result<()> {
    let (mut suite, folder) = (Suite::from_args(), tempfile::tempdir()?);
    let players = std::env::current_exe()?.with_file_name("players");
    let (c, csharp) = (players.join("scene"), players.join("Tests/Tests.dll"));
    let dotnet = std::env::var_os("DOTNET").unwrap_or_else(|| "dotnet".into());
    let js = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../target/js/example/test/scene.mjs");
    let rows: [(&str, &Path, Option<&Path>); 4] = [
        ("c.stream", &c, None),
        ("csharp.stream", dotnet.as_ref(), Some(&csharp)),
        ("csharp.mono", "mono".as_ref(), Some(&csharp)),
        ("js.stream", "node".as_ref(), Some(&js)),
    ];
    for (id, program, assembly) in rows {
        if !suite.wants(id) {
            continue;
        }
        if !assembly.unwrap_or(program).exists() || Command::new(program).output().is_err() {
            eprintln!("{id} is left out, as its player has not been built or cannot start");
            continue;
        }
        let mut measured = Vec::new();
        for (name, is_smooth) in [("smooth", true), ("blocky", false)] {
            let (world, steps) = demo(is_smooth)?;
            let files = ["demo.tcw", "steps.txt"].map(|name| folder.path().join(name));
            std::fs::write(&files[0], &world)?;
            std::fs::write(&files[1], &steps)?;
            let mut player = Command::new(program);
            player.args(assembly).args(assembly.map(|_| "scene")).args(&files);
            let ours = Contender::self_timed(id, || play(&mut player).expect("the player runs"));
            let rust = Contender::self_timed("the same from Rust", || {
                let (printed, spent) = bindings_scene::play(&world, &steps).expect("the steps are sound");
                (hash(&printed), spent)
            });
            let alone = Contender::self_timed("its WebAssembly alone", || {
                play(Command::new(program).arg(&js).arg("alone").args(&files)).expect("the player runs")
            });
            let peer = if assembly == Some(js.as_path()) { alone } else { rust };
            measured.push(suite.time_slow(&format!("{id}/{name}"), &mut [ours, peer]).per(1e6));
        }
        suite.row(id, 0.8, "ms", &measured);
    }
    Ok(suite.finish()?)
}
