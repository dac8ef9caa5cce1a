//! The examples in `--help`, and completions, through a real shell.

use crate::Folder;
use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

/// Adds the examples of a command and of those under it, each of which must have some.
fn gather(folder: &Folder, words: &str, examples: &mut BTreeSet<String>) {
    let help = folder.ok(&format!("{words}--help"));
    let under = |heading| help.lines().skip_while(move |line| *line != heading).skip(1);
    let own: Vec<_> = under("Examples:").map(str::trim).filter(|line| !line.starts_with('#')).collect();
    let is_about_it = |line: &&str| format!("{line} ").starts_with(&format!("tilecraft {words}"));
    assert!(!own.is_empty() && own.iter().all(is_about_it), "{help}");
    examples.extend(own.into_iter().map(str::to_owned));
    let commands = under("Commands:").map_while(|line| line.split_whitespace().next());
    commands
        .filter(|name| *name != "help")
        .for_each(|name| gather(folder, &format!("{words}{name} "), examples));
}

/// With the files that the examples read.
fn workshop() -> Folder {
    let folder = crate::kits::with_kit();
    std::fs::remove_file(folder.path("kit/broken.glb")).unwrap();
    crate::importing::write_heightmap(&folder);
    folder.write("hills.png", folder.read("h.png"));
    folder.write("edits.txt", "move-node main 20,4 20,9\npin 1,1,1 stone\n");
    folder.ok("new old.tcw");
    folder.edit("old.tcw", "fill 0,0,0 23,0,23 grass\npath main road 4,4 20,4");
    for (name, script) in [("level.tcw", "fill 1,1,9 2,1,9 sand"), ("theirs.tcw", "fill 9,1,9 9,2,9 stone")] {
        folder.write(name, folder.read("old.tcw"));
        folder.edit(name, script);
    }
    folder.ok("export theirs.tcw house.vox --region 9,1,9 9,2,9");
    folder
}

fn copy_of(original: &Folder) -> Folder {
    let copy = Folder::new();
    assert!(
        Command::new("cp").arg("-R").args([original.path("."), copy.path("")]).status().unwrap().success()
    );
    copy
}

fn in_conflict() -> Folder {
    let scripts = ["fill 0,0,0 0,0,0 grass", "fill 0,0,0 0,0,0 sand", "fill 0,0,0 0,0,0 stone"];
    let folder = Folder::with_branches("level.tcw", true, scripts);
    assert!(!folder.try_git("merge theirs").0);
    folder
}

/// A shell that finds `tilecraft`, and in which git reads none of the user's settings.
fn shell(name: &str, folder: &Folder, script: &str) -> Command {
    let built = Path::new(env!("CARGO_BIN_EXE_tilecraft")).parent().unwrap().display();
    let mut shell = Command::new(name);
    shell.args(["-c", script]).current_dir(folder.path(""));
    shell.env("PATH", format!("{built}:{}", std::env::var("PATH").unwrap()));
    shell.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", folder.path("no-config"));
    shell
}

#[test]
fn every_command_has_examples_and_they_run() {
    let (workshop, mut examples) = (workshop(), BTreeSet::new());
    gather(&workshop, "", &mut examples);
    assert!(examples.iter().any(|line| line.starts_with("tilecraft git resolve")), "{examples:?}");
    for line in examples {
        let folder = if line.starts_with("tilecraft git") { in_conflict() } else { copy_of(&workshop) };
        let mut command = shell("sh", &folder, &format!("exec {line}"));
        if line.starts_with("tilecraft serve") {
            let (mut server, mut url) = (command.stdout(Stdio::piped()).spawn().unwrap(), String::new());
            BufReader::new(server.stdout.take().unwrap()).read_line(&mut url).unwrap();
            server.kill().and_then(|()| server.wait()).unwrap();
            assert!(url.starts_with("ws://127.0.0.1:"), "{line}: {url}");
        } else {
            let output = command.output().unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }
}

#[test]
fn bash_completes_commands_and_options() {
    let folder = Folder::new();
    for (words, completed) in [("ren", "render"), ("tileset sh", "sheet"), ("check --sal", "--salvage")] {
        let script = format!(
            r#"eval "$(tilecraft completions bash)"
            COMP_WORDS=(tilecraft {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _tilecraft tilecraft "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            printf %s "${{COMPREPLY[*]}}""#
        );
        let output = shell("bash", &folder, &script).output().expect("bash is installed");
        assert_eq!(String::from_utf8_lossy(&output.stdout), completed);
    }
    for other in ["elvish", "fish", "powershell", "zsh"] {
        assert!(folder.ok(&format!("completions {other}")).contains("salvage"), "{other}");
    }
    folder.fails("completions dos", 2, "possible values: bash");
}
