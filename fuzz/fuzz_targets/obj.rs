#![no_main]

use tilecraft::Asset;
use tilecraft::stream::asset::{AssetPath, Embedded};

// Each reader passes over the statements of the other, so the input is both the OBJ and its MTL.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [path, library] = ["m.obj", "m.mtl"].map(|name| AssetPath::new(name).expect("it is a plain name"));
    let files = Embedded::new().with(library, bytes.to_vec());
    let asset = tilecraft_formats::asset_decoder()(&path, bytes.to_vec().into(), &files);
    let Ok(Asset::Model(model)) = asset else { return };
    assert!(model.triangles().all(|corners| corners.as_flattened().iter().all(|v| v.is_finite())));
    for part in &model.parts {
        let count = part.positions.len();
        assert_eq!(part.normals.len(), count);
        assert_eq!(part.uvs.len(), if part.material.texture.is_some() { count } else { 0 });
        assert!(part.colours.is_empty() || part.colours.len() == count);
    }
});
