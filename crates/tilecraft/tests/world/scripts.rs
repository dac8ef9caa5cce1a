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
