//! Edits that were worked out from a world which someone else has changed meanwhile.

use super::*;
use std::collections::BTreeSet;
use std::sync::Arc;
use tilecraft::brush::{BrushEdit, BrushError};
use tilecraft::live::EditId;
use tilecraft::morsels::SeededIds;
use tilecraft::{Clipboard, Premise, WorldError};

const VILLAGE: &str = "fill 0,0,0 11,0,11 grass
    path a road 1,1 9,1 9,9
    path b road 2,5 2,10
    area c forest --circle 5,7 3
    paint d 3,1,3 sand
    pin 4,1,4 stone
    object m marker 1,1,4
    fill 20,1,20 21,1,21 floor
    fill 20,1,20 20,1,20 door --side -x
    fill 21,1,21 21,1,21 door --side +x
    prefab p 20,1,20 21,1,21
    prefab q --tile stone
    place e p 6,1,3
    place f q 0,0,0 --in p";

/// Few names and a small field, so that most lines meet what others do.
struct Lines(Random);

impl Lines {
    fn of<'a>(&mut self, words: &[&'a str]) -> &'a str {
        words[self.0.below(words.len())]
    }

    fn column(&mut self) -> String {
        format!("{},{}", self.0.below(12), self.0.below(12))
    }

    fn cell(&mut self) -> String {
        format!("{},{},{}", 2 + self.0.below(6), self.0.below(2), 2 + self.0.below(4))
    }

    fn area(&mut self) -> String {
        let [x, z, width, depth] = [4, 4, 12, 12].map(|most| self.0.below(most));
        format!("{x},{},{z} {},3,{}", self.0.below(2), x + width, z + depth)
    }

    /// A network, one of its nodes, and a column that one of its edges passes through.
    fn on_network(&mut self, world: &World) -> (String, String, String) {
        let edges = world.brushes().edges_in(tilecraft::brush::Rect::EVERYWHERE);
        let Some(edge) = edges.get(self.0.below(edges.len().max(1))) else { return Default::default() };
        let name = world.brushes().objects().object(edge.brush()).unwrap().get(tilecraft::morsels::NAME);
        let columns = Vec::from_iter(edge.columns());
        let column = columns[self.0.below(columns.len())];
        (name.to_owned(), edge.ends()[self.0.below(2)].at.to_string(), format!("{},{}", column.x, column.z))
    }

    fn next(&mut self, world: &World) -> String {
        let verbs =
            Vec::from_iter(script::usage().filter_map(|usage| Some(usage.split_once(' ')?.0.to_owned())));
        let verb = &verbs[self.0.below(verbs.len())];
        let (network, node, on_edge) = self.on_network(world);
        let (name, other) = (self.of(&["a", "b", "c", "d", "e"]), self.of(&["a", "b", "c", "g"]));
        let (kind, seen) = (self.of(&["sand", "stone", "dirt"]), self.of(&["sand", "snow", "empty"]));
        let (prefab, placement) = (self.of(&["p", "q", "r"]), self.of(&["e", "e", "h"]));
        let how = self.of(&["", "--turn 1", "--mirror x", "--overlay"]);
        let (cell, column, area) = (self.cell(), self.column(), self.area());
        let words = match verb.as_str() {
            "fill" => format!("{cell} {} {kind}", self.cell()),
            "erase" => format!("{cell} {}", self.cell()),
            "copy" | "cut" => area,
            "paste" => format!("{cell} {how}"),
            "move" => format!("{area} {},0,{} {how}", self.0.below(3), self.0.below(3)),
            "pin" => format!("{} {seen}", self.of(&["4,1,4", "5,1,1", &cell])),
            "unpin" => self.of(&["4,1,4", "5,1,1"]).to_owned(),
            "paint" => {
                format!("{} {} {seen}", self.of(&["d", "d", "g"]), self.of(&["3,1,3", "5,1,1", &cell]))
            }
            "path" => format!("{} road {} {column}", self.of(&["a", "b", "g"]), self.of(&["5,5", &on_edge])),
            "connect" => format!("g road.curved {column} {}", self.column()),
            "move-node" => format!("{network} {node} {}", self.of(&["5,5", &column])),
            "move-edge" => format!("{network} {on_edge} 1,-1"),
            "branch" => format!("{network} {on_edge} {}", self.of(&["5,5", &column])),
            "split" | "reverse" | "delete-edge" => format!("{network} {on_edge}"),
            "edge-style" => format!("{network} {on_edge} {}", self.of(&["street", "highway", "default"])),
            "course" => format!("{network} {on_edge} {}", self.of(&["stairs", "bend-x", "bend-z"])),
            "delete-node" => format!("{network} {node}"),
            "offset" => format!("{name} {}", self.of(&["1,0,0", "-1,0,0", "0,0,1", "0,0,-1"])),
            "turn" => format!("{name} 5,5 1"),
            "area" => {
                let options = self.of(&["", "--seed 0", "--seed 3 --height 1"]);
                format!(
                    "{} {} --circle {column} 3 {options}",
                    self.of(&["c", "g"]),
                    self.of(&["forest", "none"])
                )
            }
            "style" => format!("{name} {}", self.of(&["road", "rail", "meadow", "road.curved", "hill"])),
            "mask" => format!("{name} {}", self.of(&["inside c", "outside c", "outside g", "off"])),
            "rank" => format!("{name} {}", self.of(&["5", "900", "default"])),
            "rename" | "duplicate" => format!("{name} {other}"),
            "enable" | "disable" | "remove" | "bake" => name.to_owned(),
            "prefab" => format!("{prefab} {}", self.of(&["--tile sand", "--clipboard", &area])),
            "prefab-set" => format!("{prefab} 0,0,0 {seen}"),
            "prefab-clears" => format!("{prefab} {}", self.of(&["on", "off"])),
            "remove-prefab" => prefab.to_owned(),
            "place" if self.0.below(2) == 0 => format!("f {prefab} 0,0,0 --in {}", self.of(&["p", "q"])),
            "place" => format!("{placement} {prefab} {}", self.of(&["6,1,3", &cell])),
            "object" => format!(
                "{} marker {cell} {}",
                self.of(&["m", "n"]),
                self.of(&["", "kind=a", "target=m", "gold=3"])
            ),
            "unnest" => format!("{prefab} f"),
            "snap" => format!("{} p {placement}", self.of(&["h", "i"])),
            "override" => format!("{placement} 6,1,3 {seen}"),
            "revert" | "unpack" => placement.to_owned(),
            new => panic!("teach this test the verb `{new}`"),
        };
        format!("{verb} {words}")
    }
}

/// An edit as its author made it.
struct Made {
    member: usize,
    id: EditId,
    script: String,
    clipboard: Option<Arc<Clipboard>>,
    /// Seeds the ids of its new objects.
    seed: u64,
    /// One that writes nothing has its place in the order where it read, at which it does nothing.
    writes: bool,
}

impl Room {
    fn make(&mut self, member: usize, script: String, seed: u64) -> Option<Made> {
        let world = self[member].world_mut();
        let (before, clipboard) = (contents(world), world.clipboard().cloned());
        world.set_id_source(SeededIds::new(seed));
        let id = match script.contains('\n') {
            true => script::Verbs::new().apply_script(&mut self[member], &script),
            false => {
                script::Verbs::new().apply_verb(&mut self[member], &Vec::from_iter(script.split_whitespace()))
            }
        };
        let is_blind = ["fill", "erase", "paste"].iter().any(|verb| script.starts_with(verb));
        let writes = is_blind || contents(self[member].world_mut()) != before;
        Some(Made { member, id: id.ok()?, script, clipboard, seed, writes })
    }

    fn brushes<T>(&mut self, member: usize, steps: impl FnOnce(&mut BrushEdit<'_>) -> Result<T, BrushError>) {
        let mut edit = self[member].world_mut().brush_edit();
        steps(&mut edit).unwrap();
        let changes = edit.finish().into();
        self[member].apply("brushes", &changes).unwrap();
    }

    fn run(&mut self, member: usize, script: &str) {
        script::Verbs::new().apply_script(&mut self[member], script).unwrap();
    }
}

#[test]
fn the_world_is_what_the_saved_edits_make_one_after_another_for_every_verb() {
    let (mut saved_verbs, mut refused) = (BTreeSet::new(), 0);
    for seed in 0..30 {
        let (mut room, mut lines) = (Room::new(VILLAGE, 3), Lines(Random::new(seed)));
        let start = room[0].world_mut().fork_blocking().unwrap();
        let (mut unsent, mut ordered) = (Vec::<Made>::new(), Vec::new());
        for step in 0..45 {
            let member = lines.0.below(3);
            let mut script = lines.next(room[member].world());
            if lines.0.below(6) == 0 {
                let more = [(); 2].map(|()| lines.next(room[member].world())).join("\n");
                script = format!("fill 0,0,0 1,0,1 grass\n{script}\n{more}{}", lines.of(&["", "", "\nundo"]));
            }
            unsent.extend(room.make(member, script, 1000 * seed + step + 1));
            if lines.0.below(2) == 0 {
                room.send(member);
                ordered.extend(unsent.extract_if(.., |made| made.member == member));
            }
            room.deliver(lines.0.below(3), lines.0.below(8));
        }
        for member in 0..3 {
            room.send(member);
            ordered.extend(unsent.extract_if(.., |made| made.member == member));
        }
        room.settle();

        let mut serial = start;
        let is_saved = |made: &&Made| room.members[made.member].events.contains(&Event::Saved(made.id));
        let mut story = String::new();
        for made in ordered.iter().filter(is_saved).filter(|made| made.writes) {
            story += &format!("\n{}: {}", made.member, made.script.replace('\n', "; "));
            serial.set_id_source(SeededIds::new(made.seed));
            made.clipboard.iter().for_each(|copy| serial.set_clipboard(copy.clone()));
            let ran = script::run_blocking(&mut serial, &made.script);
            assert!(ran.is_ok(), "seed {seed}: {ran:?} at the end of{story}");
            saved_verbs
                .extend(made.script.lines().filter_map(|line| Some(line.split_once(' ')?.0.to_owned())));
        }
        let served = contents(&mut World::open_read_only(&room.saved.path).unwrap());
        let differences = served.1.changes_since(serial.objects());
        assert!(served == contents(&mut serial), "seed {seed}: {differences:?} after{story}");
        refused += ordered.len() - ordered.iter().filter(is_saved).count();
    }
    let unseen = Vec::from_iter(
        script::usage()
            .filter(|usage| usage.split_once(' ').is_some_and(|(verb, _)| !saved_verbs.contains(verb))),
    );
    assert!(unseen.is_empty() && refused > 50, "{refused} were refused, and none saved of {unseen:?}");
}

#[test]
fn a_move_that_crosses_a_fill_is_refused_and_the_fill_stays() {
    let mut room = Room::new("fill 0,0,0 3,0,0 grass", 2);
    room.paint(0, 1..=1, "sand");
    room.run(1, "move 0,0,0 3,0,0 5,0,0");
    assert_eq!(room.agreed(), "gsgg......");
    assert_eq!(room.refusals(1), ["the box from 0,0,0 to 3,0,0 has changed since the edit was prepared"]);

    room.paint(0, 4..=4, "dirt");
    room.run(1, "move 0,0,0 3,0,0 5,0,0");
    assert_eq!(room.agreed(), "....dgsgg.");
}

#[test]
fn a_script_writes_the_cells_that_it_found_as_it_wanted_them() {
    let mut room = Room::new("fill 0,0,0 1,0,0 grass", 2);
    room.paint(0, 0..=9, "sand");
    room.run(
        1,
        "fill 0,0,0 3,0,0 grass\nerase 5,0,0 5,0,0\nerase 7,-99,-99 7,99,99\nfill 9,0,0 9,0,0 dirt\nundo",
    );
    assert_eq!(room.agreed(), "ggggs.s.ss");
}

#[test]
fn work_on_different_parts_of_one_network_or_layer_is_all_saved() {
    let mut room = Room::new("path main road 0,0 9,0 9,9 20,9\npaint marks 0,5,0 sand", 2);
    for (member, corner, street) in [(0, [9, 0], [[3, 0], [3, -9]]), (1, [9, 9], [[30, 30], [40, 30]])] {
        room.brushes(member, |edit| edit.add_path("main", "road", &street));
        room.brushes(member, |edit| edit.move_node(edit.node_at("main", corner)?, [12, corner[1]]));
        room.brushes(member, |edit| edit.paint("marks", [1, 5, member as i32], Slot::Body, None));
    }
    room.agreed();
    assert_eq!([room.refusals(0), room.refusals(1)], [[""; 0]; 2]);
    assert_eq!(room.hub.world().objects().of_type("brush.edge").count(), 6);
}

#[test]
fn an_edit_that_builds_on_a_refused_one_is_refused_too() {
    let mut room = Room::new("path main road 0,0 9,0", 2);
    room.brushes(0, |edit| edit.offset("main", [0, 0, 5]));
    (0..2).for_each(|_| room.brushes(1, |edit| edit.offset("main", [1, 0, 0])));
    room.agreed();
    assert_eq!(room.refusals(1), ["`main` has changed since the edit was prepared"; 2]);
    assert!(room[0].world_mut().brush_edit().node_at("main", [0, 5]).is_ok());
}

#[test]
fn a_games_own_premise_holds_through_a_restart_of_the_server() {
    let mut room = Room::new("fill 0,0,0 9,0,0 grass", 2);
    room.paint(0, 0..=0, "stone");
    room.send(0);
    for x in [0, 1] {
        let (world, cell) = (room[1].world(), CellBox::single([x, 0, 0]));
        let is_grass = world.assuming(Premise::Cells("body".into(), cell)).unwrap();
        let dig = is_grass.fill(Slot::Body, cell, world.tile("dirt").unwrap());
        room[1].apply("Dig", &dig).unwrap();
    }
    assert_eq!(room.crash(2).agreed(), "sdgggggggg");
}

#[test]
fn two_prefabs_cannot_be_nested_in_each_other_at_once() {
    let mut room = Room::new("prefab p --tile sand\nprefab q --tile stone", 2);
    room.run(0, "place inner q 0,0,0 --in p");
    room.run(1, "place inner p 0,0,0 --in q");
    room.agreed();
    assert_eq!(room.refusals(1).len(), 1);
    room.run(0, "place shown p 0,0,0");
    assert_eq!(room[0].world().brushes().diagnostics(), []);
}

#[test]
fn a_prefab_may_hold_a_brush_with_the_name_of_one_outside_it() {
    let mut room = Room::new("path main road 0,1,0 5,1,0", 1);
    room.run(0, "prefab street 0,0,0 9,3,0");
    room.agreed();
    assert_eq!(room.hub.world().objects().named("main").count(), 2);
}

#[test]
fn an_edit_that_was_prepared_before_another_arrived_is_refused_at_once() {
    let mut room = Room::new("path main road 0,0 9,0", 2);
    let mut edit = room[1].world_mut().brush_edit();
    edit.offset("main", [1, 0, 0]).unwrap();
    let stale = edit.finish().into();
    room.run(0, "split main 4,0");
    room.settle();
    assert!(matches!(room[1].apply("", &stale), Err(LiveError::World(WorldError::Outdated(_)))));
}
