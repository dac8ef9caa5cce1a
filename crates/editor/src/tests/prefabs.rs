//! Editing a prefab in place, links inside one, and maps that prefabs also hold.

use super::arranging::id;
use super::files::Running;
use super::live::Served;
use super::{Document, Hand, MemoryStorage, Origin, errors, kind_in, on};
use crate::maps::{self, ValueType};
use crate::objects;
use crate::session::{Export, NewWorld, Step};
use crate::tools::{MapInk, ToolKind};
use crate::workshop::Workshop;
use tilecraft::{CellBox, Slot, Tileset, World};

/// `one` is turned, and lies over some snow. `two` is not, and has one cell of its own.
const HUTS: &str = "fill 0,0,0 0,0,0 stone\nfill 0,0,0 3,0,0 wall --side -z\nfill 3,0,0 3,0,2 wall --side +x\n\
    object trap marker 1.36,0.36,1.36\nobject lever marker 2,0,1 target=trap\npath lane road 0,2 3,2\n\
    cut 0,0,0 3,0,2\nprefab hut --clipboard\nfill -9,0,-9 -9,0,-9 snow\nobject sign marker -8,0,-9\n\
    place one hut -10,0,-10 --turn 1\nplace two hut 6,0,6\noverride two 9,0,6 sand\n";

fn reopened(hand: &mut Hand) -> Hand {
    let world = hand.document.world_mut();
    world.save().unwrap();
    let world = World::from_reader(world.reader().unwrap().clone(), |_| Ok(Tileset::starter())).unwrap();
    Hand::with(Document::local("again", Origin::Memory, world))
}

fn open(hand: &mut Hand, name: &str) {
    let placement = id(hand, name);
    hand.open_prefab(placement).unwrap();
}

#[test]
fn opening_and_closing_a_prefab_changes_nothing_however_it_is_turned() {
    for pose in ["--turn 0", "--turn 1", "--turn 2 --mirror x", "--turn 3 --mirror z"] {
        let mut hand = Hand::on_field(&format!(
            "{HUTS}prefab post --tile stone\nplace inner post 2,0,0 --in hut\nprefab-set hut 1,0,0 empty\nplace one hut -10,0,-10 {pose}"
        ));
        let before = hand.world().objects().clone();
        open(&mut hand, "one");
        hand.toggle_prefab().unwrap();
        assert_eq!(hand.world().objects().changes_since(&before).changes(), [], "{pose}");
        let base = hand.world().read_raw("body", CellBox::new([-12, 0, -12], [0, 9, 0])).unwrap();
        assert_eq!((base.len(), hand.steps()), (1, vec!["Close prefab", "Open prefab"]));
    }
}

#[test]
fn a_save_and_an_export_hold_the_level_with_its_prefab_closed() {
    let folder = tempfile::TempDir::new().unwrap();
    let [level, pack] = ["level.tcw", "pack.tcw"].map(|name| folder.path().join(name));
    let mut running =
        Running::start(folder.path(), Step::New(NewWorld { ground: 32, ..NewWorld::default() }));
    running.hand.run_script(HUTS).unwrap();
    for (step, file) in [
        (Step::SaveAs(level.clone()), &level),
        (Step::Save, &level),
        (Step::Export(Export::Pack, pack.clone()), &pack),
    ] {
        open(&mut running.hand, "one");
        running.ask(step);
        let saved = tilecraft::document::Document::from_bytes("saved", std::fs::read(file).unwrap()).unwrap();
        let saved = World::from_reader(saved.reader().clone(), |_| Ok(Tileset::starter())).unwrap();
        assert!(Workshop::of(&saved).is_none() && saved.brushes().brush("one").unwrap().is_enabled());
    }
}

#[test]
fn a_click_on_a_building_is_enough_to_make_a_prefab_of_it() {
    let mut hand = Hand::on_field("area inn building --rect 2,2 6,5 --storeys 2");
    hand.stroke(&[on(3, 3)]);
    let area = hand.prefab_box().unwrap();
    assert_eq!((area.min().to_array(), area.max().x, area.max().z), ([2, 0, 2], 6, 5));
    hand.make_prefab(area, "house").unwrap();
    hand.run_script("place twin house -12,0,2").unwrap();
    let roofs = [area, area.offset([-14, 0, 0]).unwrap()].map(|own| hand.count(Slot::Body, own, "roof"));
    assert!(roofs[0] > 0 && roofs[0] == roofs[1], "{roofs:?}");
}

#[test]
fn every_placed_one_follows_each_step_and_an_open_prefab_outlasts_reopening() {
    let served = Served::new(HUTS);
    for mut hand in [Hand::on_field(HUTS), served.join()] {
        open(&mut hand, "one");
        assert_eq!(hand.kind([-10, 0, -7]), "stone");
        hand.take(ToolKind::Draw, "sand");
        hand.stroke(&[on(-10, -7).with_y(1.0)]);
        assert_eq!([hand.kind([6, 1, 6]), hand.kind([9, 0, 6])], ["sand", "sand"]);
        hand.step_back(1);
        assert_eq!(hand.kind([6, 1, 6]), "");
        hand.step_back(-1);
        hand.set_tool(ToolKind::Move);
        hand.stroke(&[on(-8, -7), on(-8, -8)]);
        assert_eq!([hand.kind([6, 0, 8]), hand.kind([7, 0, 8])], ["", "road.end"]);
        assert_eq!(hand.steps(), ["Move node", "Draw", "Open prefab"]);

        if hand.document.replica().is_none() {
            hand = reopened(&mut hand);
        }
        hand.toggle_prefab().unwrap();
        assert!(Workshop::of(hand.world()).is_none() && errors(&hand).is_empty());
        assert_eq!([hand.kind([-10, 1, -7]), hand.kind([-9, 0, -9])], ["sand", "snow"]);
        assert_eq!(kind_in(&mut hand, Slot::WallX, [10, 0, 7]), "wall");
        let stored = hand.world().placed_in(CellBox::EVERYWHERE);
        assert_eq!(
            (stored.iter().filter(|own| hand.world().objects().contains(own.id)).count(), stored.len()),
            (1, 5)
        );
    }
}

#[test]
fn a_prefab_is_not_put_inside_itself() {
    let mut hand = Hand::on_field(HUTS);
    open(&mut hand, "two");
    let put =
        hand.document.edit_brushes("Place", |edit| edit.place("again", "hut", [6, 1, 6], Default::default()));
    assert!(format!("{:#}", put.unwrap_err()).contains("cannot contain itself"));
    assert!(hand.world().brushes().brush("again").is_none() && hand.steps() == ["Open prefab"]);
}

#[test]
fn a_link_into_a_placed_prefab_is_refused_by_names_and_one_inside_it_is_made() {
    let mut hand = Hand::on_field(HUTS);
    let [trap, lever] = [7, 8].map(|x| hand.world().placed_in(CellBox::single([x, 0, 7]))[0].id);
    let sign = id(&hand, "sign");
    let said = objects::link(&mut hand.document, sign, trap).unwrap_err().to_string();
    assert!(said.starts_with("`trap` is inside the placed prefab `two`, and `sign` is not"), "{said}");
    objects::link(&mut hand.document, trap, lever).unwrap();
    assert_eq!(hand.world().brushes().objects().links(trap).next().unwrap().to, lever);
}

#[test]
fn a_placed_prefab_is_dragged_by_a_tile_of_a_brush_inside_it() {
    let mut hand = Hand::on_field(HUTS);
    hand.stroke(&[on(6, 8), on(6, 10)]);
    assert_eq!([hand.kind([6, 0, 8]), hand.kind([6, 0, 10])], ["stone", "road.end"]);
}

fn with_danger(hand: &mut Hand) -> String {
    let map = maps::create(&mut hand.document, "danger", ValueType::U8).unwrap();
    hand.kit.map = Some(MapInk { map: map.clone(), value: Some(ValueType::U8.parse("7").unwrap()) });
    hand.set_tool(ToolKind::Line);
    hand.stroke(&[on(-2, 0), on(2, 0)]);
    hand.make_prefab(CellBox::single([0, 0, 0]), "spot").unwrap();
    hand.stroke(&[on(5, 5)]);
    map
}

/// Each map with its cells in the base, and whether the placed prefab has one.
fn summary(hand: &mut Hand) -> Vec<(String, u64, bool)> {
    let names = maps::names(hand.world()).into_iter();
    let of = |map: String| {
        let cells = hand.document.ask(|world| world.read_raw(&map, CellBox::EVERYWHERE)).unwrap().len();
        let is_placed = hand.world().brushes().placed_content(&map, [5, 0, 5].into()).is_some();
        (maps::short_name(&map).to_owned(), cells, is_placed)
    };
    names.map(of).collect()
}

#[test]
fn a_map_is_renamed_and_deleted_through_undo_and_a_save() {
    let mut hand = Hand::on_field("");
    let map = with_danger(&mut hand);
    reopened(&mut hand);
    assert!(maps::rename(&mut hand.document, &map, " ").is_err());
    let risk = maps::rename(&mut hand.document, &map, "risk").unwrap();
    hand.settle();
    assert_eq!(hand.kit.map.as_ref().unwrap().map, risk);
    assert_eq!(summary(&mut hand), [("risk".into(), 5, true)]);
    assert_eq!(summary(&mut reopened(&mut hand)), [("risk".into(), 5, true)]);
    assert_eq!(maps::value_type(hand.world(), &risk), Some(ValueType::U8));
    maps::delete(&mut hand.document, &risk).unwrap();
    assert_eq!((summary(&mut hand), summary(&mut reopened(&mut hand))), (vec![], vec![]));
    hand.settle();
    assert_eq!(hand.kit.map, None);
    hand.step_back(2);
    assert_eq!(summary(&mut reopened(&mut hand)), [("danger".into(), 5, true)]);
}

#[test]
fn a_renamed_map_merges_with_edits_to_the_old_one_and_loses_no_cell() {
    use tilecraft::document::{Document as Saved, Side, merge};
    let saved = |hand: &mut Hand| {
        hand.document.world_mut().save_to(MemoryStorage::new()).unwrap();
        Saved::from_reader(hand.world().reader().unwrap().clone()).unwrap()
    };
    let mut ours = Hand::on_field("");
    let map = with_danger(&mut ours);
    let (mut theirs, base) = (reopened(&mut ours), saved(&mut ours));
    maps::rename(&mut ours.document, &map, "risk").unwrap();
    theirs.kit.map = ours.kit.map.clone();
    theirs.set_tool(ToolKind::Draw);
    theirs.stroke(&[on(9, 9)]);
    let merged = merge(&base, &saved(&mut ours), &saved(&mut theirs), Side::Ours).unwrap();
    assert!(merged.conflicts().is_empty());
    let world =
        World::from_reader(merged.document().unwrap().reader().clone(), |_| Ok(Tileset::starter())).unwrap();
    let mut hand = Hand::with(Document::local("merged", Origin::Memory, world));
    assert_eq!(summary(&mut hand), [("danger".into(), 1, false), ("risk".into(), 5, true)]);
}

#[test]
fn a_map_is_renamed_for_everyone_in_a_live_world() {
    let served = Served::new("");
    let (mut ada, mut bo) = (served.join(), served.join());
    let map = with_danger(&mut ada);
    maps::rename(&mut ada.document, &map, "risk").unwrap();
    let is_done = |hand: &mut Hand| {
        hand.settle();
        std::thread::sleep(std::time::Duration::from_millis(2));
        !hand.is_unsaved() && Vec::from_iter(maps::names(hand.world())) == ["user/risk"]
    };
    assert!((0..10_000).any(|_| is_done(&mut ada) & is_done(&mut bo)), "{:?}", errors(&ada));
    assert_eq!(summary(&mut ada), [("risk".into(), 5, true)]);
}
