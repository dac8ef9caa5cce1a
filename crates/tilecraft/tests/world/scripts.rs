use crate::{small_world, tiles};
use tilecraft::script::{self, Verb, VerbError, Verbs};
use tilecraft::{CellBox, Slot, Transaction, View};

/// With `tower`, and `gate`, which is made of other verbs.
pub(crate) fn verbs() -> Verbs {
    let tower = Verb::new("tower", "X,Y,Z HEIGHT KIND", |world, words| {
        let (foot, height) = (words.cell("X,Y,Z")?, words.number("HEIGHT", 1..=9)?);
        let cells = CellBox::new(foot, [foot.x, foot.y + height - 1, foot.z]);
        Ok(Transaction::new().fill(Slot::Body, cells, world.tile(words.word("KIND")?)?))
    });
    let inner = Verbs::new().with(tower);
    inner.clone().with(Verb::new("gate", "NAME", move |world, words| {
        let script =
            format!("tower 0,0,0 1 stone\ntower 2,0,0 1 stone\npath {} road 1,-1 1,1", words.word("NAME")?);
        inner.describe_blocking(world, &script).map_err(|error| error.cause)
    }))
}

fn check(text: &str, expected: &[&str]) {
    let mut world = small_world();
    verbs().run_blocking(&mut world, text).unwrap();
    assert_eq!(tiles(&mut world, View::Base), expected);
}

fn check_error(text: &str, expected: &str) {
    let mut world = small_world();
    let error = verbs().run_blocking(&mut world, text).unwrap_err().to_string();
    assert!(error.starts_with(expected), "{error}");
    assert_eq!(tiles(&mut world, View::Base), [""; 0]);
}

#[test]
fn fill_takes_the_kinds_slot_and_erase_takes_every_slot() {
    check(
        "fill 0,0,0 -1,0,0 floor\nfill 0,0,0 -1,0,0 sand\nerase 0,0,0 9,9,9",
        &["-1,0,0 body sand 0 0", "-1,0,0 floor floor 0 0"],
    );
}

#[test]
fn each_verb_is_one_step_of_undo() {
    let two = "fill 0,0,0 0,0,0 sand\nfill 0,0,0 1,0,0 dirt\n";
    check(&format!("{two}undo"), &["0,0,0 body sand 0 0"]);
    check(&format!("{two}undo\nundo\nredo\nredo"), &["0,0,0 body dirt 0 0", "1,0,0 body dirt 0 0"]);
    check_error(&format!("{two}undo\nerase 5,5,5 5,5,5\nredo"), "line 5: there is nothing to redo");
}

#[test]
fn comments_quotes_and_line_endings_are_as_people_write_them() {
    check(
        "# it's a start\r\n\r\n\tfill  0,0,0 0,0,0 \"sand\" # one\nfill 1,0,0 1,0,0 sand\r\n",
        &["0,0,0 body sand 0 0", "1,0,0 body sand 0 0"],
    );
}

#[test]
fn a_lone_carriage_return_or_a_no_break_space_is_refused_by_name() {
    check_error("# start\rfill 0,0,0 0,0,0 sand", "line 1: a carriage return stands alone");
    check_error(
        "fill\u{A0}0,0,0 0,0,0 sand",
        "line 1: there is no verb `fill\u{A0}0,0,0`; write a plain space",
    );
}

#[test]
fn a_verb_of_ones_own_is_one_step_and_fails_as_the_others_do() {
    check("tower 0,0,0 2 sand\ngate a\nundo", &["0,0,0 body sand 0 0", "0,1,0 body sand 0 0"]);
    check("gate a\nundo\nredo\nremove a", &["0,0,0 body stone 0 0", "2,0,0 body stone 0 0"]);
    let usage = "(usage: tower X,Y,Z HEIGHT KIND)";
    check_error(
        "gate a\ntower 0,0,0 10 sand",
        &format!("line 2: HEIGHT must be a whole number from 1 to 9, not `10` {usage}"),
    );
    check_error("tower 0,0,0 1 sand now", "line 1: `now` is one word too many");
    check_error("towr", "line 1: there is no verb `towr`; did you mean `tower`?");
    assert!(verbs().usage().contains(&"gate NAME".to_owned()));
}

#[test]
fn a_verb_replaces_its_namesake_and_is_caught_applying_its_own_change() {
    let eager = Verb::new("erase", "", |world, _| {
        let sand = Transaction::new().set(Slot::Body, [0; 3], world.tile("sand")?);
        Ok(world.apply(&sand).map(|_| Transaction::new())?)
    });
    let verbs = Verbs::new().with(eager);
    assert_eq!(verbs.usage().len(), script::usage().count());
    assert!(matches!(verbs.run_verb_blocking(&mut small_world(), &["erase"]), Err(VerbError::Applied(_))));
}

#[test]
fn a_mistake_names_its_line_and_takes_back_the_rest() {
    check_error(
        "fill 0,0,0 1,1,1 sand\nfill 0,0,0 1,1,1 gras",
        "line 2: there is no kind named `gras`; did you mean `grass`?",
    );
    check_error("fil 0,0,0 1,1,1 sand", "line 1: there is no verb `fil`; did you mean `fill`?");
    check_error("fill 0,0 1,1,1 sand", "line 1: `0,0` is not a cell");
    check_error("fill 0,0,0 1,1,1", "line 1: KIND is missing");
    check_error("erase 0,0,0 1,1,1 sand", "line 1: `sand` is one word too many");
}

#[test]
fn what_a_word_processor_put_in_is_named() {
    check_error(
        "fill 0,0,0 1,1,1 wall –side -x",
        "line 1: `–side` is one word too many; write - in place of",
    );
    check_error("erase 0,0,0 # corner — one", "line 1: B is missing (usage");
    let error = script::run_blocking(&mut small_world(), "path “main street” road 0,0 4,0").unwrap_err();
    assert!(error.to_string().contains("; write straight quotes (usage: path"), "{error}");
    let error = tilecraft::Tileset::from_toml("extends =\u{A0}'starter'").unwrap_err();
    assert!(error.to_string().ends_with("in place of the no-break space"), "{error}");
}

#[test]
fn objects_are_placed_changed_linked_and_removed() {
    use tilecraft::{World, morsels::Value};
    let types = "objects.spawn = { properties = { team = 1, label = '', speed = 1.0 }, links = { guards = 'references' } }";
    let mut world =
        World::with_settings(Default::default(), tilecraft::Tileset::from_toml(types).unwrap()).unwrap();
    let text = "object key item 2,1,-3
        object 'old chest' chest 0.25,1.5,4.0 gold=5 code=007 weight=1.50 open=false 'note=a = b'
        object red spawn 1,0,1 --turn 2 label=12 speed=3 guards=key
        object red spawn 7,0,1 team=2 'guards=old chest,key'";
    script::run_blocking(&mut world, text).unwrap();
    let get = |world: &World, name: &str, key: &str| {
        world.objects().named(name).next().unwrap().value(key).cloned()
    };
    for (name, key, value) in [
        ("key", "x", Value::from(2.5)),
        ("key", "z", (-2.5).into()),
        ("key", "key", "brass".into()),
        ("old chest", "z", 4.0.into()),
        ("old chest", "gold", 5.into()),
        ("old chest", "code", "007".into()),
        ("old chest", "weight", 1.5.into()),
        ("old chest", "open", false.into()),
        ("old chest", "note", "a = b".into()),
        ("red", "x", 7.5.into()),
        ("red", "rotation.y", 1.0.into()),
        ("red", "label", "12".into()),
        ("red", "speed", 3.0.into()),
        ("red", "team", 2.into()),
    ] {
        assert_eq!(get(&world, name, key), Some(value), "{name} {key}");
    }
    assert_eq!(world.placed_in(CellBox::EVERYWHERE).len(), 3);
    assert_eq!(get(&world, "red", "guards").unwrap().targets().count(), 2);
    script::run_blocking(&mut world, "remove key\nobject 'old chest' chest 0,0,0 gold=").unwrap();
    assert_eq!(get(&world, "red", "guards").unwrap().targets().count(), 1);
    assert_eq!(get(&world, "old chest", "gold"), None);

    for (line, words) in [
        ("object red chest 0,0,0", "`red` is a `spawn`"),
        ("object blue spwan 0,0,0", "did you mean `spawn`?"),
        ("object red spawn 0,0,0 taem=3", "did you mean `team`?"),
        ("object red spawn 0,0,0 team=many", "`team` must be a whole number"),
        ("object red spawn 0,0,0 guards=nobody", "there is no object `nobody`"),
        ("object red spawn 0,NaN,0", "is not a place"),
        ("object red spawn 0,0,0,0", "is not a place"),
        ("object red spawn 0,0,0 team", "is not KEY=VALUE"),
        ("object b brush.area 0,0,0", "has no place of its own"),
    ] {
        let error = script::run_blocking(&mut world, line).unwrap_err().to_string();
        assert!(error.contains(words), "{line}: {error}");
    }
}
