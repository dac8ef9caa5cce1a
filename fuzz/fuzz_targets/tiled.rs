#![no_main]

use tilecraft::World;
use tilecraft_formats::{ImportOptions, Linked, import};

// A map or a world, then after a form feed the bytes of every other file. What reads must fit a world.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == 0x0C);
    let (map, other) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default().to_vec());
    let mut options = ImportOptions::default();
    let names = |_: &str| Ok(vec!["m1_2.tmx".to_owned(), "game.tiled-project".to_owned()]);
    options.extension = Some("tmx".into());
    options.linked = Linked::new(move |_, _| Ok(other.clone())).with_listing(names);
    match import(map, &options, |_, _| {}) {
        Ok(imported) => {
            assert!(!imported.notes.concat().contains(char::is_control));
            let mut world = World::new();
            let transaction = imported.into_transaction(&mut world, [0; 3]).expect("there are ids enough");
            world.apply(&transaction).expect("what reads applies");
        }
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
});
