#![no_main]

use tilecraft::Asset;
use tilecraft::stream::asset::{AssetPath, Embedded};

// The decoder also takes PNG and JPEG, so this covers textures too.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = AssetPath::new("model.glb").expect("it is a plain name");
    let asset = tilecraft_formats::asset_decoder()(&path, bytes.to_vec().into(), &Embedded::new());
    let Ok(Asset::Model(model)) = asset else { return };
    assert!(model.triangles().all(|corners| corners.as_flattened().iter().all(|v| v.is_finite())));
    for part in &model.parts {
        let count = part.positions.len();
        assert_eq!(part.normals.len(), count);
        assert_eq!(part.uvs.len(), if part.material.texture.is_some() { count } else { 0 });
        assert!(part.colours.is_empty() || part.colours.len() == count);
    }
});
