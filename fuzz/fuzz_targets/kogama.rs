#![no_main]

use tilecraft_cubegroup::kogama::{KsCubes, Ktm, Official, Serializer, Warning};

/// What reads must write back as the same rows, and its warning must count the cubes that give way.
fn check(format: &dyn Serializer, mut bytes: &[u8]) {
    let Ok(loaded) = format.read(&mut bytes) else { return };
    let mut written = Vec::new();
    format.write(&loaded.model, &mut written).expect("a format holds what was read from it");
    assert_eq!(
        format.read(&mut &written[..]).expect("what was written reads").model.rows(),
        loaded.model.rows()
    );
    let lost = loaded.model.cubes().count() - loaded.model.regrouped().cubes().count();
    let warned = if let Some(Warning::Overlap { cubes, .. }) = loaded.warnings.first() { *cubes } else { 0 };
    assert_eq!(lost as u64, warned);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(&Official, bytes);
    for (format, magic) in [(&Ktm as &dyn Serializer, &Ktm::MAGIC[..]), (&KsCubes, &KsCubes::MAGIC)] {
        check(format, bytes);
        check(format, &[magic, bytes].concat());
    }
});
