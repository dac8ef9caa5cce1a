//! `script.scale`: every verb 400 times against 4,000, in a saved world that is opened by place as `tilecraft edit` does.
//!
//! Each use has a plot of its own. In these lines `#` is the plot's number and `%` the one before, and `@X,Z` or `@X,Y,Z` counts
//! from its corner.

use std::time::Instant;
use tilecraft::codec::file::{FileReader, MemoryStorage};
use tilecraft::morsels::SeededIds;
use tilecraft::script::{self, Verbs};
use tilecraft::{Tileset, World};
use tilecraft_bench::{Contender, Measured, Suite};

const FEW: i32 = 400;
const PLOT: i32 = 24;
const PLOTS_IN_A_ROW: i32 = 40;

/// What every world has.
const COMMON: &str =
    "fill 0,9,0 3,9,3 floor\nfill 0,9,1 0,9,1 doorway --side -x\nfill 3,9,1 3,9,1 doorway --side +x
    cut 0,9,0 3,9,3\nprefab room --clipboard\nplace wing0 room 0,1,-20";
const PATH: &str = "path p# road @2,2 @10,2 @16,8";
const AREA: &str = "area a# forest --rect @2,10 @8,16";
const PLACE: &str = "place r# room @2,1,2";
const PREFAB: &str = "prefab f# --tile stone";
const NEST: &str = "prefab f# --tile stone\nplace in# room 0,1,0 --in f#";

/// What each plot has before, and the line that is timed.
const CASES: &[(&[&str], &str)] = &[
    (&[], "fill @0,1,0 @5,3,5 stone"),
    (&[], "erase @0,0,0 @5,3,5"),
    (&[PATH], "copy @0,0,0 @20,3,20"),
    (&[PATH], "cut @0,0,0 @20,3,20"),
    (&[PATH], "move @0,0,0 @20,3,20 @1,0,1"),
    (&[], "copy 0,1,-20 3,1,-17\npaste @1,1,1"),
    (&[PATH], "pin @4,1,2 sand"),
    (&["pin @4,1,2 sand"], "unpin @4,1,2"),
    (&[], "paint layer @4,1,2 sand"),
    (&[], PATH),
    (&[], "connect c# road @2,2 @16,8"),
    (&[PATH], "move-node p# @10,2 @11,2"),
    (&[PATH], "move-edge p# @5,2 0,1"),
    (&[PATH], "branch p# @10,2 @10,14"),
    (&[PATH], "split p# @5,2"),
    (&[PATH], "course p# @13,5 bend-x"),
    (&[PATH], "edge-style p# @5,2 road"),
    (&[PATH], "reverse p# @5,2"),
    (&[PATH], "delete-node p# @10,2"),
    (&[PATH], "delete-edge p# @5,2"),
    (&[PATH], "offset p# 1,0,1"),
    (&[PATH], "turn p# @10,10 2"),
    (&[], AREA),
    (&[AREA], "style a# plaza"),
    (&[PATH, AREA], "mask p# outside a#"),
    (&[AREA], "rank a# 3"),
    (&[AREA], "rename a# b#"),
    (&[AREA], "duplicate a# b#"),
    (&[AREA, "disable a#"], "enable a#"),
    (&[AREA], "disable a#"),
    (&[AREA], "remove a#"),
    (&[PATH], "bake p#"),
    (&[], "object o# chest @1,1,1"),
    (&[], "prefab f# @0,0,0 @2,1,2"),
    (&[PREFAB], "prefab-set f# 0,0,0 sand"),
    (&[PREFAB], "prefab-clears f# on"),
    (&[PREFAB], "remove-prefab f#"),
    (&[], PLACE),
    (&[NEST], "unnest f# in#"),
    (&[], "snap wing# room wing%"),
    (&[PLACE], "override r# @3,1,3 sand"),
    (&[PLACE, "override r# @3,1,3 sand"], "revert r#"),
    (&[PLACE], "unpack r#"),
    (&[], "fill @0,1,0 @5,3,5 stone\nundo"),
    (&[], "fill @0,1,0 @5,3,5 stone\nundo\nredo"),
];

/// Some lines for each of `count` plots.
fn for_plots(lines: &str, count: i32) -> String {
    let mut script = String::new();
    for plot in 1..=count {
        let corner = [plot % PLOTS_IN_A_ROW * PLOT, plot / PLOTS_IN_A_ROW * PLOT];
        let placed = |word: &str| {
            let Some(place) = word.strip_prefix('@') else { return word.to_owned() };
            let mut parts =
                Vec::from_iter(place.split(',').map(|part| part.parse::<i32>().expect("a number")));
            [0, parts.len() - 1].into_iter().zip(corner).for_each(|(axis, by)| parts[axis] += by);
            Vec::from_iter(parts.iter().map(i32::to_string)).join(",")
        };
        for line in lines.replace('#', &plot.to_string()).replace('%', &(plot - 1).to_string()).lines() {
            script += &(Vec::from_iter(line.split(' ').map(placed)).join(" ") + "\n");
        }
    }
    script
}

fn saved(before: &[&str], count: i32) -> FileReader {
    let (mut world, depth) = (World::new(), (count / PLOTS_IN_A_ROW + 1) * PLOT);
    world.set_id_source(SeededIds::new(1));
    let ground = format!("fill 0,0,0 {},0,{depth} grass", PLOTS_IN_A_ROW * PLOT);
    let script = [COMMON, &ground, &for_plots(&before.join("\n"), count)].join("\n");
    script::run_blocking(&mut world, &script).expect("the plots can be made");
    world.save_to(MemoryStorage::new()).expect("memory takes it");
    world.reader().expect("it was saved").clone()
}

/// The verb whose cost for each use grows most.
pub(crate) fn worst(suite: &mut Suite) -> Measured {
    let verb = |lines: &'static str| lines.lines().last().and_then(|line| line.split(' ').next());
    for usage in Verbs::new().usage() {
        assert!(CASES.iter().any(|case| verb(case.1) == usage.split(' ').next()), "no case has `{usage}`");
    }
    let each = CASES.iter().map(|&(before, lines)| {
        let side = |name, count: i32| {
            let (file, script) = (saved(before, count), for_plots(lines, count));
            Contender::self_timed(name, move || {
                let start = Instant::now();
                let mut world = World::from_reader_by_place(file.clone(), |_| Ok(Tileset::starter()))
                    .expect("it is whole");
                let ran = script::run_blocking(&mut world, &script).expect("the lines hold");
                (ran as u64 / count as u64, start.elapsed() / count as u32)
            })
        };
        let case = format!("script.scale/{}", verb(lines).unwrap_or_default());
        suite.time_slow(&case, &mut [side("tilecraft", 10 * FEW), side("a tenth as many", FEW)]).per(1e3)
    });
    each.max_by(|a, b| (a.ours / a.peer).total_cmp(&(b.ours / b.peer))).expect("there are cases")
}
