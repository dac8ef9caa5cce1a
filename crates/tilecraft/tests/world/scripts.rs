use crate::{small_world, tiles};
use tilecraft::{View, script};

fn check(text: &str, expected: &[&str]) {
    let mut world = small_world();
    script::run_blocking(&mut world, text).unwrap();
    assert_eq!(tiles(&mut world, View::Base), expected);
}

fn check_error(text: &str, expected: &str) {
    let mut world = small_world();
    let error = script::run_blocking(&mut world, text).unwrap_err().to_string();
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
        "\u{FEFF}# it's a start\r\n\r\n\tfill  0,0,0 0,0,0 \"sand\" # one\rfill 1,0,0\u{A0}1,0,0 sand",
        &["0,0,0 body sand 0 0", "1,0,0 body sand 0 0"],
    );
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
