//! Which of a kit's files are its models.

use super::stem;
use std::collections::BTreeMap;
use tilecraft::stream::asset::{AssetPath, AssetSource, DecodeError};
use tilecraft::{Asset, DecodeAsset, Model};

/// The name of a kit's tileset, in the kit's folder.
pub const TILESET_NAME: &str = "tileset.toml";

/// Best first. glTF keeps more of a model than OBJ does, and a GLB needs the fewest other files.
const EXTENSIONS: [&str; 3] = ["glb", "gltf", "obj"];

fn rank(path: &str) -> Option<usize> {
    let (_, extension) = path.rsplit_once('.')?;
    EXTENSIONS.iter().position(|own| extension.eq_ignore_ascii_case(own))
}

/// Whether a file is a model, by its name.
pub fn is_model(path: &str) -> bool {
    rank(path).is_some()
}

/// Kits often ship each model in several formats. Of the models with one name, this keeps those in the best format: GLB, then
/// glTF, then OBJ. It returns a note if it left any out. `name` gives a file's name or its path.
pub fn keep_best_format<T>(models: &mut Vec<T>, name: impl Fn(&T) -> String) -> Option<String> {
    let (mut best, count) = (BTreeMap::new(), models.len());
    for name in models.iter().map(&name) {
        let own = best.entry(stem(&name).to_owned()).or_insert(rank(&name));
        *own = rank(&name).min(*own);
    }
    let mut left_out = BTreeMap::<&str, usize>::new();
    models.retain(|model| {
        let name = name(model);
        let worse = rank(&name).filter(|own| Some(*own) != best[stem(&name)]);
        worse.map(|rank| *left_out.entry(EXTENSIONS[rank]).or_default() += 1).is_none()
    });
    let counts = Vec::from_iter(left_out.iter().map(|(extension, count)| format!("{count} .{extension}")));
    (models.len() < count)
        .then(|| format!("left out {} files, for the glTF models of the same names", counts.join(" and ")))
}

/// Reads one model of a kit.
///
/// # Errors
/// If the file cannot be read or decoded, or is an image.
pub fn read_model(
    path: &AssetPath,
    source: &dyn AssetSource,
    decode: &impl DecodeAsset,
) -> Result<Model, DecodeError> {
    match decode(path, source.read(path)?, source)? {
        Asset::Model(model) => Ok(model),
        _ => Err("it is not a model".into()),
    }
}
