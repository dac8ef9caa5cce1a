//! Builds and tests the bindings for C, C# and JavaScript, and has each play the scene of `bindings/scene`.

use crate::cargo::{self, fresh};
use crate::js;
use anyhow::{Context, Result, ensure};
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// What every binding plays, and must print.
pub(crate) struct Scene {
    pub(crate) pack: PathBuf,
    pub(crate) steps: PathBuf,
    expected: String,
}

impl Scene {
    fn new(out: &Path) -> Result<Self> {
        cargo::run(Command::new(cargo::program("bindings-scene")?).arg(out))?;
        let (pack, steps) = (out.join("scene.tcw"), source("scene/steps.txt"));
        Ok(Self { pack, steps, expected: fs::read_to_string(out.join("expected.txt"))? })
    }

    /// Gives a program the pack and the steps, and fails unless it prints what Rust did.
    pub(crate) fn check(&self, name: &str, player: &mut Command) -> Result<()> {
        let printed = printed(player.args([&self.pack, &self.steps]))?;
        let mut lines = printed.lines();
        for (step, expected) in fs::read_to_string(&self.steps)?.lines().zip(self.expected.lines()) {
            let found = lines.next().unwrap_or("nothing");
            ensure!(found == expected, "after `{step}`, {name} printed {found}, and Rust {expected}");
        }
        eprintln!("{name} gives the same checksums as Rust");
        Ok(())
    }
}

fn source(path: &str) -> PathBuf {
    cargo::root().join("bindings").join(path)
}

fn printed(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("could not start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// The first block in one language on a page of the manual, which is a whole program.
fn program_on(page: &str, language: &str) -> Result<String> {
    let text = fs::read_to_string(cargo::root().join("docs").join(page))?;
    let block = text.split_once(&format!("```{language}\n")).and_then(|(_, rest)| rest.split_once("```"));
    Ok(block.with_context(|| format!("{page} has no program"))?.0.to_owned())
}

/// Builds programs against the libraries in one folder, and puts them in another.
struct Tools {
    libraries: PathBuf,
    out: PathBuf,
}

impl Tools {
    fn shared_library(&self) -> PathBuf {
        self.libraries.join(format!("{DLL_PREFIX}tilecraft_c{DLL_SUFFIX}"))
    }

    fn c(&self, file: &Path, is_static: bool) -> Result<PathBuf> {
        let program = self.out.join(file.file_stem().context("it has no name")?);
        let mut cc = Command::new("cc");
        cc.args([
            "-std=c11",
            "-O2",
            "-g",
            "-Wall",
            "-Wextra",
            "-Wpedantic",
            "-Werror",
            "-Wno-missing-field-initializers",
        ]);
        cc.arg("-I").arg(source("c/include")).arg(file).arg("-o").arg(&program);
        cc.arg(if is_static { self.libraries.join("libtilecraft_c.a") } else { self.shared_library() });
        cargo::run(cc.args(["-pthread", "-lm", "-ldl"]))?;
        Ok(program)
    }

    /// Gives the assembly, with the shared library beside it.
    fn csharp(&self, project: &Path) -> Result<PathBuf> {
        let name = project.file_stem().context("it has no name")?;
        let folder = self.out.join(name);
        let mut build = dotnet();
        build.args(["build", "--nologo", "--disable-build-servers", "-p:NuGetAudit=false"]).arg(project);
        // The only source of packages is a folder that has none.
        build.arg("--source").arg(source("csharp")).arg("--artifacts-path").arg(self.out.join("dotnet"));
        cargo::run(build.arg("--output").arg(&folder))?;
        let library = self.shared_library();
        fs::copy(&library, folder.join(library.file_name().context("it has no name")?))?;
        Ok(folder.join(name).with_extension("dll"))
    }
}

/// `DOTNET` can name another than the one on the path.
fn dotnet() -> Command {
    let mut command = Command::new(std::env::var_os("DOTNET").unwrap_or_else(|| "dotnet".into()));
    command.env("DOTNET_NOLOGO", "1").env("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false");
    command.env("DOTNET_CLI_TELEMETRY_OPTOUT", "1").env("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1");
    command
}

fn valgrind(program: &Path) -> Command {
    let mut command = Command::new("valgrind");
    command.args([
        "--quiet",
        "--error-exitcode=1",
        "--leak-check=full",
        "--num-callers=50",
        "--fair-sched=yes",
    ]);
    command.arg(format!("--suppressions={}", source("c/valgrind.supp").display())).arg(program);
    command
}

fn test_c(tools: &Tools, scene: &Scene, demo: &Path) -> Result<()> {
    let mut as_cpp = Command::new("c++");
    cargo::run(
        as_cpp.args(["-fsyntax-only", "-Wall", "-Werror", "-xc++"]).arg(source("c/include/tilecraft.h")),
    )?;
    scene.check("C", &mut Command::new(tools.c(&source("c/tests/scene.c"), true)?))?;
    let calls = tools.c(&source("c/tests/calls.c"), false)?;
    cargo::run(valgrind(&calls).args([&scene.pack, &fresh(tools.out.join("files"))?]))?;

    let lines = printed(valgrind(&tools.c(&source("c/examples/drag.c"), false)?).arg(demo))?;
    eprint!("{lines}");
    let chunks =
        |title| lines.split_once(title).and_then(|(_, rest)| rest.split(' ').next()?.parse::<u32>().ok());
    ensure!(
        chunks("dragged: ") > Some(0) && chunks("dragged: ") < chunks("in view: "),
        "a drag sends what it changed"
    );

    let page = tools.out.join("page.c");
    fs::write(&page, program_on("c.md", "c")?)?;
    cargo::run(Command::new(tools.c(&page, false)?).current_dir(&tools.out))
}

fn test_csharp(tools: &Tools, scene: &Scene) -> Result<()> {
    let tests = tools.csharp(&source("csharp/Tests/Tests.csproj"))?;
    let runtimes = [("C# under .NET", dotnet as fn() -> Command), ("C# under Mono", || Command::new("mono"))];
    for (name, runtime) in runtimes {
        scene.check(name, runtime().arg(&tests).arg("scene"))?;
        cargo::run(runtime().arg(&tests).arg("calls").args([&scene.pack, &fresh(tools.out.join("files"))?]))?;
    }
    let folder = fresh(tools.out.join("csharp-page"))?;
    fs::write(folder.join("Program.cs"), program_on("csharp.md", "csharp")?)?;
    let project = format!(
        "<Project Sdk='Microsoft.NET.Sdk'>
           <PropertyGroup>
             <OutputType>Exe</OutputType>
             <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
           </PropertyGroup>
           <ItemGroup><Reference Include='{}' /></ItemGroup>
         </Project>",
        tests.with_file_name("Tilecraft.dll").display()
    );
    fs::write(folder.join("Game.csproj"), project)?;
    cargo::run(dotnet().arg(tools.csharp(&folder.join("Game.csproj"))?).current_dir(&tools.out))
}

pub(crate) fn run(args: &[String]) -> Result<()> {
    const PARTS: [&str; 3] = ["c", "csharp", "js"];
    ensure!(args.iter().all(|own| PARTS.contains(&own.as_str())), "the bindings are {}", PARTS.join(", "));
    let wants = |part: &str| args.is_empty() || args.iter().any(|own| own == part);
    let tools =
        Tools { libraries: cargo::libraries()?, out: fresh(cargo::root().join("target/bindings/test"))? };
    let scene = Scene::new(&tools.out)?;
    let mut demo = Command::new(cargo::program("tilecraft")?);
    cargo::run(demo.arg("demo").args(["--size", "32x18"]).current_dir(&tools.out))?;
    if wants("c") {
        test_c(&tools, &scene, &tools.out.join("demo/valley.tcw"))?;
    }
    if wants("csharp") {
        test_csharp(&tools, &scene)?;
    }
    if wants("js") {
        let project = js::build(false)?;
        scene.check("JavaScript", Command::new("node").arg(project.join("test/scene.mjs")))?;
        js::test(&project, false)?;
    }
    Ok(())
}

/// Builds the programs that `bench-bindings` times, against the release build's library. It leaves out a row whose tools are missing.
pub(crate) fn build_players(release: &Path) -> Result<()> {
    let tools = Tools { libraries: release.join("deps"), out: fresh(release.join("players"))? };
    let built = [
        tools.c(&source("c/tests/scene.c"), false),
        tools.csharp(&source("csharp/Tests/Tests.csproj")),
        js::build(false),
    ];
    built.into_iter().filter_map(Result::err).for_each(|error| eprintln!("{error:#}"));
    Ok(())
}
