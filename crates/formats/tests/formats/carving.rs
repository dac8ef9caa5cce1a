//! Carving with a format that does not say where its air is.

use crate::listing;
use std::io::Cursor;
use tilecraft::script::run_blocking;
use tilecraft::{CellBox, World};
use tilecraft_formats::{ImportOptions, Importer, import_into_blocking};

#[test]
fn the_box_around_a_files_tiles_is_its_air_unless_it_marks_some() {
    for (marks_air, expected) in [
        (false, &["29,0,0 stone", "30,0,0 sand", "33,0,0 sand", "34,0,0 stone"][..]),
        (true, &["29,0,0 stone", "30,0,0 sand", "32,0,0 stone", "33,0,0 sand", "34,0,0 stone"]),
    ] {
        let ends = Importer::new("two ends", move |_, _, out| {
            let sand = out.tile("sand")?;
            out.set([0, 0, 0], sand)?;
            out.set([3, 0, 0], sand)?;
            if marks_air { out.air(CellBox::new([0, 0, 0], [1, 0, 0])) } else { Ok(()) }
        });
        let (mut world, mut options) = (World::new(), ImportOptions::default());
        run_blocking(&mut world, "fill 29,0,0 34,0,0 stone").unwrap();
        (options.carve, options.importers) = (true, vec![ends.with_signature(|_| true)]);
        import_into_blocking(&mut world, Cursor::new("x"), [30, 0, 0], &options, |_, _| {}).unwrap();
        assert_eq!(listing(&mut world), expected);
    }
}
