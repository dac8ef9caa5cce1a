//! The text form, `diff` and `merge`, alone and under real git.

use crate::Folder;
use std::process::Command;

const BASE: &str = "fill 0,0,0 99,0,99 grass\npath main road 10,50 50,50 90,50";
const EAST: &str =
    "fill 90,1,90 93,2,93 stone\narea east forest --circle 80,20 8\nmove-node main 90,50 95,60";
const WEST: &str = "fill 2,1,2 5,1,5 sand\npath west rail 5,70 5,95\nmove-node main 10,50 4,40";

impl Folder {
    #[track_caller]
    pub(crate) fn edit(&self, world: &str, script: &str) {
        let run = self.run(&format!("edit {world} --script -"), script);
        assert_eq!(run.status, Some(0), "{}", run.err);
    }

    /// Whether git succeeded, and all that it printed. It reads none of the user's settings.
    pub(crate) fn try_git(&self, line: &str) -> (bool, String) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(line.split(' '));
        git.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", self.path("no-config"));
        let output = git.current_dir(self.0.path()).output().expect("git is installed");
        (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }

    #[track_caller]
    fn git(&self, line: &str) -> String {
        let (succeeded, said) = self.try_git(line);
        assert!(succeeded, "git {line}: {said}");
        said
    }

    /// A repository with `ours` checked out and `theirs` on a branch of that name.
    pub(crate) fn with_branches(world: &str, drivers: bool, [base, ours, theirs]: [&str; 3]) -> Self {
        let folder = Self::new();
        folder.git("init -q -b ours");
        std::fs::create_dir(folder.path("levels")).unwrap();
        folder.write("levels/set.toml", "extends = \"starter\"\n");
        if drivers {
            folder.ok("git setup levels");
            folder.ok(&format!("new {world} --tileset levels/set.toml"));
        } else {
            folder.ok(&format!("new {world}"));
        }
        for (script, then) in
            [(base, "checkout -q -b theirs"), (theirs, "checkout -q ours"), (ours, "status")]
        {
            folder.edit(world, script);
            folder.git("add -A");
            folder.git("commit -q -m edit");
            folder.git(then);
        }
        folder
    }
}

fn dump_after(scripts: &[&str]) -> String {
    Folder::with_world(&scripts.join("\n")).ok("dump w.tcw")
}

#[test]
fn two_people_who_paint_add_brushes_and_drag_one_road_merge_under_plain_git() {
    let folder = Folder::with_branches("w.tct", false, [BASE, EAST, WEST]);
    folder.git("merge theirs -m merge");
    assert_eq!(folder.ok("dump w.tct"), dump_after(&[BASE, EAST, WEST]));
    folder.ok("export w.tct canonical.tct");
    assert_eq!(folder.read("canonical.tct"), folder.read("w.tct"));
}

#[test]
fn a_conflict_that_plain_git_left_is_named_by_its_line_and_can_be_resolved() {
    let scripts = [BASE, "fill 1,0,1 1,0,1 stone", "fill 2,0,1 2,0,1 sand"];
    let folder = Folder::with_branches("w.tct", false, scripts);
    assert!(!folder.try_git("merge theirs").0);
    let text = String::from_utf8(folder.read("w.tct")).unwrap();
    let line = 1 + text.lines().position(|line| line.starts_with("<<<<<<<")).unwrap();
    folder.fails("info w.tct", 1, &format!("w.tct: line {line}: a merge left a conflict marker"));
    folder.ok("git resolve w.tct");
    assert_eq!(folder.ok("dump w.tct"), dump_after(&scripts));
}

#[test]
fn the_drivers_merge_and_compare_both_forms_away_from_the_tileset() {
    for world in ["levels/w.tcw", "levels/w.tct"] {
        let ours = format!("{EAST}\nfill 1,0,1 2,0,1 stone");
        let theirs = format!("{WEST}\nfill 2,0,1 3,0,1 dirt");
        let folder = Folder::with_branches(world, true, [BASE, &ours, &theirs]);
        let changes = folder.git("diff ours~ theirs");
        assert!(changes.contains("path `main`, node at 10,50: moved to 4,40\n"), "{changes}");
        assert!(folder.git("log -p theirs").contains("\n+2,1,2 4*sand\n"));
        assert!(folder.git("log -p --ext-diff").contains("body 0,0,0 to 99,0,99: added grass (10000 cells)"));

        let (succeeded, said) = folder.try_git("merge theirs");
        assert!(
            !succeeded && said.contains("conflict: body 2,0,1: ours put stone, theirs put dirt"),
            "{said}"
        );
        assert_eq!(folder.ok(&format!("dump {world}")), dump_after(&[BASE, &theirs, &ours]));
        folder.git("diff");
        folder.ok(&format!("git resolve {world} --theirs"));
        assert_eq!(folder.ok(&format!("dump {world}")), dump_after(&[BASE, &ours, &theirs]));
        folder.git("commit -q -a -m merge");
        folder.fails(&format!("git resolve {world}"), 1, "git has no conflict");

        let folder = Folder::with_branches(world, true, [BASE, EAST, WEST]);
        folder.git("merge theirs -m merge");
        assert_eq!(folder.ok(&format!("dump {world}")), dump_after(&[BASE, EAST, WEST]));
        folder.ok("git setup");
        assert_eq!(folder.git("status --porcelain"), "");
    }
}

#[test]
fn merge_takes_any_mix_of_forms_and_a_second_run_settles_its_conflicts() {
    let folder = Folder::with_world(BASE);
    for (world, kind) in [("ours.tct", "stone"), ("theirs.tcw", "sand")] {
        folder.ok(&format!("export w.tcw {world}"));
        folder.edit(world, &format!("fill 1,0,1 1,0,1 {kind}"));
    }
    let before = folder.read("ours.tct");
    let listed = folder.fails("merge w.tcw ours.tct theirs.tcw", 1, "1 conflict(s)");
    assert_eq!(listed, "conflict: body 1,0,1: ours put stone, theirs put sand\n");
    folder.ok("merge w.tcw ours.tct theirs.tcw --ours");
    folder.fails("merge w.tcw ours.tct theirs.tcw --ours --theirs", 2, "cannot be used with");
    folder.fails("merge w.tcw ours.tct nothing.tcw", 1, "nothing.tcw");
    assert_eq!(folder.read("ours.tct"), before);
    folder.fails("diff ours.tct theirs.tcw --exit-code", 1, "differ");
    folder.ok("merge w.tcw ours.tct theirs.tcw --theirs");
    assert_eq!(folder.ok("diff ours.tct theirs.tcw --exit-code"), "");
    assert!(folder.read("ours.tct").starts_with(b"tilecraft 1\n"));
}

#[test]
fn every_command_takes_text_and_an_export_finds_its_tileset_from_another_folder() {
    let folder = Folder::new();
    folder.write("set.toml", "extends = \"starter\"\n");
    std::fs::create_dir(folder.path("out")).unwrap();
    folder.ok("new w.tct --tileset set.toml");
    folder.edit("w.tct", BASE);
    let text = folder.read("w.tct");
    for command in ["check w.tct", "compact w.tct --small", "explain w.tct 10,1,50", "export w.tct out/w.tcw"]
    {
        folder.ok(command);
    }
    assert_eq!(folder.info("w.tct")["bytes"], text.len());
    assert_eq!(folder.ok("dump out/w.tcw"), folder.ok("dump w.tct"));
    folder.ok("export out/w.tcw back.tct");
    assert!(folder.read("back.tct") == text && folder.read("w.tct") == text);
}

#[test]
fn a_pack_keeps_its_tileset_through_text() {
    let folder = Folder::new();
    folder.write("set.toml", "[kinds.moss]\ncolour = \"#4f7d3a\"\n");
    folder.ok("new w.tct --tileset set.toml");
    folder.edit("w.tct", "fill 0,0,0 1,0,0 moss");
    folder.ok("pack w.tct pack.tcw");
    std::fs::remove_file(folder.path("set.toml")).unwrap();
    folder.ok("export pack.tcw pack.tct");
    folder.edit("pack.tct", "fill 2,0,0 2,0,0 moss");
    assert_eq!(folder.ok("diff pack.tcw pack.tct"), "body 2,0,0: added moss\n");
    assert_eq!(folder.ok("check pack.tct"), "ok: 1 chunks, 0 warning(s)\n");
}
