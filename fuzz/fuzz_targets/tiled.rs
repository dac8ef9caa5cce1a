#![no_main]

use tilecraft::World;
use tilecraft_formats::{ImportOptions, Linked, import};

// A map, then after a form feed the bytes of every file that it names. What reads must fit a world.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == 0x0C);
    let (map, other) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default().to_vec());
    let mut options = ImportOptions::default();
    (options.extension, options.linked) = (Some("tmx".into()), Linked::new(move |_, _| Ok(other.clone())));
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
