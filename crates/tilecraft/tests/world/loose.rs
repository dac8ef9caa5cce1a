//! Loose instances, through the whole life of a world.

use crate::game::run;
use crate::host::Host;
use crate::merging::saved;
use crate::{Saved, tiles};
use std::collections::BTreeSet;
use tilecraft::brush::{BrushType, CustomBrush, CustomStyle, Keys, Spot, StyleError, Tiles};
use tilecraft::document::{Document, Side, merge};
use tilecraft::morsels::SeededIds;
use tilecraft::stream::{Viewer, Workers};
use tilecraft::*;

/// Puts a rock on the +X side of each column and a tree on the -X side: in the cell of a road, or else on the
/// ground. It keeps out of columns that have loose instances already.
#[derive(Debug)]
struct Litter([Tiles; 2]);

impl Litter {
    fn from_keys(keys: &mut Keys<'_>) -> Result<Self, StyleError> {
        Ok(Self([keys.tiles("right")?, keys.tiles("left")?]))
    }
}

impl CustomBrush for Litter {
    fn rank(&self) -> i32 {
        650
    }

    fn reach(&self) -> u32 {
        0
    }

    fn paint(&self, spot: &mut Spot<'_, '_>) {
        let Some(ground) = spot.ground([0, 0]).filter(|_| spot.loose([0, 0]).is_empty()) else { return };
        let mut roll = spot.roll();
        for (tiles, side) in self.0.iter().zip([40, -40]) {
            let (along, turn, scale) =
                (roll.below(60) as i8 - 30, roll.below(256) as u8, 24 + roll.below(16) as u8);
            spot.place_loose(tiles, ground + 1, |loose| {
                loose.with_offset([side, 0, along]).with_turn(turn).with_scale(scale)
            });
        }
    }
}

const LANE: &str = r#"
    extends = "starter"
    [styles.lane]
    type = "path"
    rank = 400
    end = "road.end"
    straight = "road.straight"
    corner = "road.corner"
    tee = "road.tee"
    along = [{ kinds = "lamp", every = 3, loose = true, at = "straight" }]
"#;

fn littering(mut world: World) -> World {
    world.add_brush_type(BrushType::new("litter", Litter::from_keys)).unwrap();
    world
}

fn field_in(chunk: [u32; 3], script: &str) -> World {
    let style = CustomStyle::new("litter").with("right", "rock.small").with("left", "tree.oak");
    let tileset = Tileset::from_toml(LANE).unwrap().to_builder().style("litter", style).build().unwrap();
    let settings = Settings::default().with_chunk_size(chunk.try_into().unwrap());
    let mut world = littering(World::with_settings(settings, tileset).unwrap());
    run(&mut world, "fill -20,-2,-20 20,0,20 grass\narea a litter --rect -3,-3 2,2");
    run(&mut world, script);
    world
}

fn field(script: &str) -> World {
    field_in([4; 3], script)
}

fn open(document: &Document) -> World {
    littering(crate::merging::open(document))
}

fn instances(world: &mut World, view: View) -> BTreeSet<(CellPos, Loose)> {
    let mut found = BTreeSet::new();
    let keep = |_: &World, cell, occupant| {
        found.extend(if let Occupant::Loose(loose) = occupant { Some((cell, loose)) } else { None });
        Ok::<_, WorldError>(())
    };
    world.scan_occupants_blocking(CellBox::EVERYWHERE, view, |_, _| {}, keep).unwrap();
    found
}

fn seen(world: &mut World) -> BTreeSet<(CellPos, Loose)> {
    instances(world, View::Composed)
}

/// The kinds that a cell shows: its body, and then its loose instances from -X on, by the first words of their names.
fn at(world: &mut World, cell: [i32; 3]) -> String {
    let (body, loose) =
        world.blocking(|world| Ok((world.composed(Slot::Body, cell)?, world.loose(cell)?))).unwrap();
    let name = |tile: Tile| world.kinds()[tile.kind()].name.as_str();
    let loose = loose.into_iter().map(|loose| format!("~{}", name(loose.tile()).split('.').next().unwrap()));
    Vec::from_iter(body.map(|tile| name(tile).to_owned()).into_iter().chain(loose)).join(" ")
}

fn pins(world: &World) -> usize {
    world.objects().of_type("brush.pin").count()
}

fn problems(world: &mut World) -> Vec<String> {
    world.brush_diagnostics_blocking().unwrap().iter().map(ToString::to_string).collect()
}

const ROAD: &str = "path main road -9,0 9,0\n";

#[test]
fn they_share_cells_in_any_chunks_and_explain_themselves() {
    let mut world = field(ROAD);
    assert_eq!(
        [at(&mut world, [0, 1, 0]), at(&mut world, [-1, 1, -1])],
        ["road.straight ~tree ~rock", "~tree ~rock"]
    );
    assert_eq!(seen(&mut world).len(), 72);
    assert_eq!(seen(&mut field_in([5, 3, 7], ROAD)), seen(&mut world));
    let why = world.explain([0, 1, 0]).unwrap();
    assert_eq!(why.loose(), world.loose([0, 1, 0]).unwrap());
    let text = world.describe(&why);
    assert!(text.contains("loose: rock.small (") && text.contains("rule `left` adds a loose tree"), "{text}");
    let summary = world.summary_blocking(View::Composed, |_, _| {}).unwrap();
    assert!(summary.loose == 72 && summary.kinds.contains("tree.oak"));
    run(&mut world, "area half none --rect 0,-9 9,9\nmask a inside half");
    assert_eq!(seen(&mut world).len(), 36);
}

#[test]
fn a_later_brush_that_fills_digs_or_hollows_a_cell_takes_them() {
    for (script, cell, expected) in [
        ("path b road -9,0 9,0\nrank b 900", [0, 1, 0], "road.straight"),
        ("path b road -9,0,0 9,0,0\nrank b 900", [0, 1, 0], ""),
        ("area b room --rect -1,-1 1,1\nrank b 900", [0, 1, 0], ""),
        ("paint b 0,1,0 empty\nrank b 900", [0, 1, 0], ""),
        ("path b road -9,0 9,0\nrank b 900", [0, 1, 1], "~tree ~rock"),
    ] {
        assert_eq!(at(&mut field(script), cell), expected, "{script}");
    }
}

#[test]
fn a_stream_sends_the_chunks_in_which_only_they_changed() {
    let (mut world, viewer) = (field("fill -20,1,-20 20,3,20 grass"), Viewer::sphere([0.0; 3], 30.0));
    let mut host = Host::new(&mut world, Workers::blocking(), StreamOptions::default());
    host.look(&mut world, viewer.clone());
    for (script, chunks) in [
        ("offset a 1,0,0", 4),
        ("pin 1,4,1 empty --only rock.small", 1),
        ("bake a", 4),
        ("erase 1,4,1 1,4,1", 1),
        ("erase -9,4,-9 -1,4,9", 2),
    ] {
        run(&mut world, script);
        let keys = BTreeSet::from_iter(host.look(&mut world, viewer.clone()));
        assert_eq!(keys.iter().filter(|key| key.y == 1).count(), chunks, "{script}");
        let mut drawn = Vec::new();
        for (key, chunk) in &host.mirror {
            let origin = world.chunk_size().origin(*key);
            let matrices = chunk.batches.iter().flat_map(|batch| batch.matrices());
            drawn.extend(matrices.map(|matrix| placed(matrix, origin.map(|v| v as f32))));
        }
        let all = seen(&mut world).into_iter();
        let mut expected =
            Vec::from_iter(all.map(|(cell, own)| placed(own.matrix(), cell.to_array().map(|v| v as f32))));
        drawn.sort_unstable();
        expected.sort_unstable();
        assert_eq!(drawn, expected, "{script}");
    }
}

/// A transform from the world's origin, in 256ths.
fn placed(mut matrix: stream::Matrix, origin: [f32; 3]) -> [[i32; 4]; 3] {
    (0..3).for_each(|axis| matrix[axis][3] += origin[axis]);
    matrix.map(|row| row.map(|v| (v * 256.0 + 0.123).round() as i32))
}

#[test]
fn a_loose_block_is_drawn_as_the_turned_tile_is_and_a_cube_as_its_model() {
    let drawn = |world: &World| {
        let batches = world.compose(ChunkKey::ZERO).unwrap().batches(world.kinds());
        BTreeSet::from_iter(
            batches.at_rest().flat_map(|batch| batch.matrices()).map(|own| placed(own, [0.0; 3])),
        )
    };
    let (mut fixed, mut loose) = (World::new(), World::new());
    let bricks = fixed.tile("wall.bricks").unwrap().turned(Orientation::MIRROR_X);
    fixed
        .apply(&Transaction::new().set(Slot::Prop, [1, 2, 3], bricks.turned(Orientation::turn_y(1))))
        .unwrap();
    loose.apply(&loose.adding_loose([1, 2, 3], Loose::new(bricks).with_turn(64)).unwrap()).unwrap();
    assert!(drawn(&fixed).len() == 64 && drawn(&loose) == drawn(&fixed));
    loose.apply(&loose.adding_loose([1, 2, 3], loose.tile("stone").unwrap().into()).unwrap()).unwrap();
    assert_eq!(drawn(&loose).len(), 65);
}

#[test]
fn a_ray_says_which_instance_it_hit() {
    let mut world = World::new();
    let stone = Loose::new(world.tile("stone").unwrap()).with_turn(32).with_scale(32);
    let [left, right] = [-48, 48].map(|x| stone.with_offset([x, 0, 0]));
    for loose in [left, right] {
        world.apply(&world.adding_loose([-1, 0, 0], loose).unwrap()).unwrap();
    }
    let down = |x| world.raycast([x, 9.0, 0.5], [0.0, -1.0, 0.0], 20.0).unwrap();
    // It is turned by an eighth, so a corner reaches 0.35 from its middle, and into the next chunk.
    let hit = down(0.2).unwrap();
    assert_eq!((hit.cell.to_array(), hit.loose, hit.distance), ([-1, 0, 0], Some(right), 8.5));
    assert_eq!([-0.9, -0.5, 0.25].map(|x| down(x).and_then(|hit| hit.loose)), [Some(left), None, None]);
}

#[test]
fn an_erased_instance_stays_erased_and_leaves_the_rest_of_its_cell() {
    let mut world =
        field(&format!("{ROAD}pin 0,1,0 empty --only rock.small\npin 1,1,1 empty\npin 1,1,1 empty"));
    assert_eq!([at(&mut world, [0, 1, 0]), at(&mut world, [1, 1, 1])], ["road.straight ~tree", ""]);
    assert_eq!(pins(&world), 3);
    run(&mut world, "fill -20,1,-20 20,2,20 grass\nrename a b");
    assert_eq!([at(&mut world, [0, 3, 0]), at(&mut world, [1, 3, 1])], ["road.straight ~tree", ""]);
    run(&mut world, "unpin 1,3,1\npin 1,3,0 empty --only road.straight");
    assert_eq!([at(&mut world, [1, 3, 1]), at(&mut world, [1, 3, 0])], ["~tree ~rock"; 2]);
    run(&mut world, "pin 2,3,2 stone\nremove b");
    assert_eq!((at(&mut world, [2, 3, 2]), pins(&world)), ("stone".into(), 2));
    let refusal =
        script::run_blocking(&mut world, "pin 0,3,0 empty --only rock.small").unwrap_err().to_string();
    assert!(refusal.contains("cell 0,3,0 shows no `rock.small`"), "{refusal}");
}

#[test]
fn a_pinned_tile_replaces_them_unless_they_stand_on_a_piece() {
    let mut world = field(&format!("{ROAD}pin 1,1,1 stone\npin 0,1,0 road.end --turn 1"));
    assert_eq!([at(&mut world, [1, 1, 1]), at(&mut world, [0, 1, 0])], ["stone", "road.end ~tree ~rock"]);
    assert_eq!(world.composed(Slot::Body, [0, 1, 0]).unwrap().unwrap().orientation(), Orientation::turn_y(1));
    run(&mut world, "unpin 1,1,1\npaint top 5,1,5 stairs --turn 3");
    assert_eq!(at(&mut world, [1, 1, 1]), "~tree ~rock");
    assert_eq!(world.composed(Slot::Body, [5, 1, 5]).unwrap().unwrap().orientation(), Orientation::turn_y(3));
}

#[test]
fn a_bake_keeps_what_is_seen_and_can_be_undone() {
    for (script, baked, has_pins) in [
        ("pin 1,1,1 empty --only tree.oak".to_owned(), "a", false),
        ("area b litter --rect 0,0 5,5".to_owned(), "a", false),
        // The earlier brush would keep out of the baked instances, or bury them.
        ("area b litter --rect 0,0 5,5 --seed 1".to_owned(), "b", true),
        (ROAD.to_owned(), "a", true),
        (ROAD.to_owned(), "main", false),
        (format!("{ROAD}rank main 900"), "main", true),
        (format!("bake a\n{ROAD}"), "main", false),
    ] {
        let mut world = field(&script);
        let state = |world: &mut World| (seen(world), tiles(world, View::Composed));
        let (before, base) = (state(&mut world), instances(&mut world, View::Base));
        let bake = world.blocking(|world| world.baking(baked)).unwrap();
        let undo = world.apply(&bake).unwrap().undo;
        assert!(state(&mut world) == before, "{script}");
        assert_eq!(pins(&world) > 0, has_pins, "{script}");
        world.apply(&undo).unwrap();
        assert!(state(&mut world) == before && instances(&mut world, View::Base) == base, "{script}");
    }
}

#[test]
fn the_lamps_of_a_street_can_be_pinned_and_baked_in_any_order() {
    let script = "remove a\npath main lane -18,-4 6,-4 6,18\npath lane lane -5,-4 -5,12\narea wood forest --circle 0,0 19";
    let mut world = field(script);
    let (lamps, lamp) = (seen(&mut world), world.tile("lamp").unwrap().kind());
    let (cell, _) = *lamps.iter().find(|own| own.1.tile().kind() == lamp).unwrap();
    let erasure = format!("pin {cell} empty --only lamp");
    run(&mut world, &erasure);
    assert_eq!(
        (at(&mut world, cell.to_array()), seen(&mut world).len()),
        ("road.straight".into(), lamps.len() - 1)
    );
    let before = (seen(&mut world), tiles(&mut world, View::Composed));
    for order in [["main", "lane", "wood"], ["wood", "lane", "main"]] {
        let mut world = field(&format!("{script}\n{erasure}"));
        for name in order {
            run(&mut world, &format!("bake {name}"));
            assert!((seen(&mut world), tiles(&mut world, View::Composed)) == before, "{name} of {order:?}");
        }
    }
}

#[test]
fn pins_on_scattered_instances_follow_the_ground_and_outlast_a_bake() {
    let mut world =
        field("remove a\narea w woods --rect -15,-15 15,15\narea v woods --circle 9,9 9 --seed 1");
    let trees = Vec::from_iter(BTreeSet::from_iter(seen(&mut world).into_iter().map(|own| own.0)));
    let [erased, replaced] = [trees[0], trees[1]];
    run(&mut world, &format!("pin {erased} empty\npin {replaced} lamp"));
    let shown = |world: &mut World, y| {
        let lamp = world
            .composed(world.kinds()[world.tile("lamp").unwrap().kind()].slot, [replaced.x, y, replaced.z]);
        let loose = [erased, replaced].map(|cell| world.loose([cell.x, y, cell.z]).unwrap().len());
        (loose, lamp.unwrap().is_some())
    };
    assert_eq!(shown(&mut world, 1), ([0, 0], true));
    run(&mut world, "fill -20,1,-20 20,3,20 grass");
    assert_eq!(shown(&mut world, 4), ([0, 0], true));
    let before = (seen(&mut world), tiles(&mut world, View::Composed));
    assert!(before.0.iter().all(|own| own.0.y == 4));
    for name in ["v", "w"] {
        run(&mut world, &format!("bake {name}"));
        assert!((seen(&mut world), tiles(&mut world, View::Composed)) == before, "{name}");
    }
}

#[test]
fn baked_instances_are_saved_and_written_as_text() {
    let mut world =
        field("pin 0,1,0 empty --only rock.small\narea b litter --rect 8,8 9,9\npin 8,1,8 empty\nbake a");
    let before = seen(&mut world);
    assert_eq!((before.len(), instances(&mut world, View::Base).len()), (77, 71));
    let file = Saved::new(world);
    assert_eq!(seen(&mut littering(file.open())), before);
    assert_eq!(littering(file.open()).check_blocking().unwrap().errors, [""; 0]);
    let text = Document::from_reader(file.open().reader().unwrap().clone()).unwrap().to_text().unwrap();
    assert_eq!(seen(&mut open(&Document::from_bytes("world", text).unwrap())), before);
    // A brush over chunks that are not loaded still sees them.
    let mut world = littering(file.open());
    run(&mut world, "area c litter --rect 0,0 3,0 --seed 5");
    assert_eq!([at(&mut world, [0, 1, 0]), at(&mut world, [3, 1, 0])], ["~tree", "~tree ~rock"]);
}

#[test]
fn baked_instances_go_as_tiles_do_and_a_road_over_them_is_reported() {
    for (script, expected) in [
        ("erase 0,1,0 0,1,0", ""),
        ("fill 0,1,0 0,1,0 stone", "stone"),
        ("fill 0,1,0 0,1,0 stone\nundo", "~tree ~rock"),
        ("pin 0,1,0 empty --only tree.oak", "~rock"),
        ("path b river -9,0 9,0", ""),
        (ROAD, "road.straight"),
        ("path main road -9,0 9,0\noffset main 0,0,9", "~tree ~rock"),
    ] {
        assert_eq!(at(&mut field(&format!("bake a\n{script}")), [0, 1, 0]), expected, "{script}");
    }
    let mut world = field(&format!("bake a\n{ROAD}"));
    let expected = ["rock.small", "tree.oak"]
        .map(|kind| format!("brush `main` at -3,1,0: removes `{kind}`, here and in 5 more cell(s)"));
    assert_eq!(problems(&mut world), expected);
    let rock = world.loose([1, 1, 1]).unwrap()[1];
    let erasure = world.erasing_loose([1, 1, 1], &[rock]).unwrap();
    world.apply(&erasure).unwrap();
    assert_eq!((at(&mut world, [1, 1, 1]), pins(&world)), ("~tree".into(), 0));
}

#[test]
fn they_turn_and_mirror_with_a_copy_a_move_and_a_prefab() {
    let area = CellBox::new([-3, 1, -3], [2, 1, 4]);
    let turn = Orientation::MIRROR_X.then(Orientation::turn_y(1));
    let pose = brush::Pose::of(area, [10, 1, 10], turn);
    let mut expected = None;
    for script in [
        "copy -3,1,-3 2,1,4\npaste 10,1,10 --turn 1 --mirror x",
        "move -3,1,-3 2,1,4 10,1,10 --turn 1 --mirror x",
        "prefab p -3,1,-3 2,1,4\nplace one p 10,1,10 --turn 1 --mirror x",
        "prefab p -3,1,-3 2,1,4\nplace one p 10,1,10 --turn 1 --mirror x\nunpack one",
    ] {
        let mut world = field("bake a\npin 1,1,1 empty --only tree.oak");
        let pinned = Loose::new(world.tile("stairs").unwrap()).with_offset([9, 0, -50]).with_turn(7);
        world.edit_brushes(|edit| edit.pin_loose([0, 1, 4], pinned)).unwrap();
        let posed =
            seen(&mut world).into_iter().map(|(cell, own)| (pose.cell(cell).unwrap(), own.turned(turn)));
        let expected = expected.get_or_insert_with(|| BTreeSet::from_iter(posed));
        run(&mut world, script);
        let (there, here): (BTreeSet<_>, BTreeSet<_>) =
            seen(&mut world).into_iter().partition(|own| own.0.x >= 10);
        assert!(there.len() == 72 && there == *expected, "{script}");
        assert_eq!(here.len(), if script.starts_with("move") { 0 } else { 72 }, "{script}");
    }
}

#[test]
fn a_placement_can_be_pinned_overridden_and_baked() {
    let script = "bake a\nprefab p -3,1,-3 2,1,2\nplace one p 10,1,10\npin 10,1,10 empty --only tree.oak\noverride one 11,1,10 empty";
    for last in ["", "bake one"] {
        let mut world = field(&format!("{script}\n{last}"));
        assert_eq!([10, 11, 12].map(|x| at(&mut world, [x, 1, 10])), ["~rock", "", "~tree ~rock"], "{last}");
    }
}

#[test]
fn a_brush_of_loose_instances_goes_with_the_box_that_shows_them() {
    let mut world = field("pin 0,1,0 empty --only rock.small\nmove -3,1,-3 2,1,2 7,1,7");
    assert_eq!([at(&mut world, [0, 1, 0]), at(&mut world, [9, 1, 9])], ["", "~tree ~rock"]);
    assert_eq!(at(&mut world, [10, 1, 10]), "~tree");
}

#[test]
fn edits_of_two_instances_merge() {
    let base = saved(field("area b litter --rect 8,8 9,9\nbake b"));
    let [ours, theirs] = [(1, "rock.small", 8), (2, "tree.oak", 9)].map(|(seed, kind, x)| {
        let mut world = open(&base);
        world.set_id_source(SeededIds::new(seed));
        run(
            &mut world,
            &format!(
                "pin 0,1,0 empty --only {kind}\npin 1,1,1 empty --only rock.small\nerase {x},1,8 {x},1,8"
            ),
        );
        saved(world)
    });
    let merged = merge(&base, &ours, &theirs, Side::Ours).unwrap();
    assert_eq!(crate::merging::lines(merged.conflicts()), [""; 0]);
    let mut world = open(&merged.document().unwrap());
    let cells = [[0, 1, 0], [1, 1, 1], [8, 1, 8], [9, 1, 8], [9, 1, 9]];
    assert_eq!(cells.map(|cell| at(&mut world, cell)), ["", "~tree", "", "", "~tree ~rock"]);
}
