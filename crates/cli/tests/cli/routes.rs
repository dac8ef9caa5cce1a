//! `route`, and what `check` says cannot be reached.

use crate::Folder;

const FIELD: &str = "fill 0,0,0 19,0,19 grass\nobject hero start 1,1,1\n";
const PEN: &str = "fill 9,1,9 13,2,13 stone\nerase 10,1,10 12,2,12\n";

/// The exit status, and the lines about what cannot be reached.
fn check(script: &str, flags: &str) -> (i32, Vec<String>) {
    let run = Folder::with_world(script).run(format!("check w.tcw {flags}").trim(), "");
    let lines = run.out.lines().filter(|line| line.contains("reached") || line.contains("checked"));
    (run.status.unwrap(), lines.map(|line| line.replace(" cannot be reached from the start", "")).collect())
}

#[test]
fn a_route_lists_its_cells_and_fails_where_there_is_none() {
    let folder = Folder::with_world(
        "fill -2,0,0 2,0,0 grass\nfill 0,1,0 0,1,0 stone\nfill 1,1,0 1,1,0 door --side +x",
    );
    assert_eq!(folder.ok("route w.tcw -2,1,0 2,1,0"), "-2 1 0\n-1 1 0\n0 2 0\n1 1 0\n2 1 0\n");
    assert_eq!(folder.ok("route w.tcw 2,1,0 2,1,0"), "2 1 0\n");
    for (rest, error) in [
        ("2,1,0 --doors none", "there is no way from -2,1,0 to 2,1,0"),
        ("2,1,0 --step 0.5", "there is no way"),
        ("900,1,0", "900,1,0 is outside the world"),
        ("2,0,0", "cannot stand at 2,0,0; in that column it can at height 1"),
        ("2,1,0 --width 0", "width must be above 0"),
        ("2,1,0 --height NaN", "not NaN"),
    ] {
        let run = folder.run(&format!("route w.tcw -2,1,0 {rest}"), "");
        assert!(
            run.status == Some(1) && run.out.is_empty() && run.err.contains(error),
            "{rest}: {}",
            run.err
        );
    }
}

#[test]
fn an_item_that_is_walled_off_fails_the_check() {
    let script = format!("{FIELD}object key item 11,1,11\n");
    assert_eq!(check(&script, "--reachable"), (0, vec![]));
    let walled = format!("{script}{PEN}");
    assert_eq!(check(&walled, ""), (1, vec!["error: item `key` at 11,1,11: it is walled off".into()]));
    assert_eq!(check(&format!("{walled}object key item 11,1,11 reachable=false"), ""), (0, vec![]));
    assert_eq!(check(&format!("{walled}object hero start 1,1,1 unit.step=2"), ""), (0, vec![]));
    assert_eq!(check(&format!("{walled}remove hero"), "--reachable"), (0, vec![]));
    assert_eq!(check(&format!("{script}fill 5,1,0 5,3,19 stone"), "").0, 1);
}

#[test]
fn what_is_out_of_reach_for_a_good_reason_does_not_fail_the_check() {
    let air = format!("{FIELD}object sun light 5,9,5\nobject coin item 5,3,5\nobject void marker 90,1,90");
    assert_eq!(check(&air, "--reachable"), (0, vec![]));
    for (more, why) in [
        (format!("{PEN}object it marker 11,1,11"), "it is walled off"),
        ("fill 9,1,9 11,3,11 stone\nobject it item 10,4,10".into(), "no walk leads there"),
        ("fill 22,0,0 25,0,3 grass\nobject it item 23,1,1".into(), "no walk leads there"),
        ("fill 22,0,0 25,2,3 grass\nobject it item 23,3,1".into(), "no walk leads there"),
        ("fill 8,0,0 15,0,19 water\nobject it item 18,1,1".into(), "no walk leads there"),
        ("fill 8,1,0 8,1,19 wall.secret --side -x\nobject it item 18,1,1".into(), "no walk leads there"),
        ("fill 8,1,0 8,1,19 gate --side -x\nobject it item 18,1,1".into(), "whose key is out of reach"),
        ("fill 9,1,9 11,3,11 stone\nobject it item 10,1,10".into(), "it is buried"),
    ] {
        let (status, lines) = check(&format!("{FIELD}{more}"), "");
        assert!(status == 0 && lines.len() == 1 && lines[0].ends_with(why), "{more}: {lines:?}");
        assert_eq!(check(&format!("{FIELD}{more}"), "--reachable").0, 1, "{more}");
    }
}

#[test]
fn rooms_are_checked_storey_by_storey() {
    let house = format!("{FIELD}area inn building --rect 8,8 15,14 --storeys 3\n");
    assert_eq!(check(&house, "--reachable"), (0, vec![]));
    let (status, lines) = check(&format!("{house}area cell room --rect 2,15 4,17"), "");
    assert!(status == 0 && lines.len() == 1 && lines[0].starts_with("warning: room `cell`"), "{lines:?}");
}

#[test]
fn the_sample_dungeon_can_be_walked_until_a_wall_shuts_in_its_key() {
    let folder = Folder::new();
    folder.ok("new w.tcw --dungeon");
    folder.ok("edit w.tcw object hero start 3,0,13");
    assert!(!folder.ok("check w.tcw --reachable").contains("reached"));
    folder.ok("edit w.tcw pin 13,0,11 pillar");
    let run = folder.run("check w.tcw", "");
    assert!(
        run.status == Some(1) && run.out.contains("room `gallery`") && run.out.contains("`gem`"),
        "{}",
        run.out
    );
}

#[test]
fn a_flat_roof_of_floors_is_no_storey() {
    let folder = Folder::new();
    let style = "type = 'room', floor = 'floor', wall = 'wall', door = 'door', roof = { form = 'flat', flat = 'floor' }";
    folder.write("set.toml", format!("extends = 'starter'\nstyles.shed = {{ {style} }}"));
    folder.ok("new w.tcw --tileset set.toml");
    let edit = folder.run("edit w.tcw --script -", &format!("{FIELD}area hut shed --rect 8,8 11,11"));
    assert_eq!(edit.status, Some(0), "{}", edit.err);
    assert!(folder.ok("check w.tcw --reachable").contains("0 warning(s)"));
}
