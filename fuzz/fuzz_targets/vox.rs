#![no_main]

use tilecraft::{CellBox, World};
use tilecraft_formats::{ImportOptions, import, vox};

// What reads must export to a file that reads as the same cells.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let read = |bytes| import(bytes, &ImportOptions::default(), |_, _| {});
    let Some(imported) = bytes.starts_with(b"VOX ").then(|| read(bytes).ok()).flatten() else { return };
    let (mut world, cells, mut written) = (World::new(), imported.fragment.cells.clone(), Vec::new());
    let transaction = imported.into_transaction(&mut world, [0; 3]).expect("there are no objects");
    world.apply(&transaction).expect("what reads applies");
    if cells.len() <= 1 << 16
        && vox::write_blocking(&mut world, CellBox::EVERYWHERE, &mut written, |_, _| {}).is_ok()
    {
        let again = read(&written).expect("what was written reads").fragment.cells;
        assert!(again.len() == cells.len() && cells.iter().all(|(pos, _)| again.get(pos).is_some()));
    }
});
