//! The files under `kogama/`, which the manifest does not list.
//!
//! `golden/NAME.bin` is what the C# reference library writes for the cubes in `NAME.cubes.txt`.

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::fs;
use std::path::Path;
use tilecraft::CellPos;
use tilecraft::cubegroup::kogama::{Cube, Model, Official, Serializer};
use tilecraft_formats::{ImportOptions, kogama};

/// Rows, cubes and shaped cubes of `real/mech_grande.bin`, and the SHA-256 of what the reference
/// writes for them.
const MECH: ([usize; 3], &str) =
    ([1_411, 1_753, 1_132], "ea3180afa7637ec1e8623b889efc1c09ceabd5bff201db26bedcbb60bd92ee88");

/// A name and a result for each file.
pub(crate) fn check_all(corpus: &Path) -> Result<Vec<(String, Result<()>)>> {
    let golden = corpus.join("kogama/golden");
    let entries = fs::read_dir(&golden).with_context(|| format!("cannot read {}", golden.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    let mut results = Vec::new();
    for path in paths {
        if let Some(format) = path.extension().and_then(|extension| kogama::format_for(extension.to_str()?)) {
            results.push((path.strip_prefix(corpus)?.display().to_string(), check_golden(&path, format)));
        }
    }
    let real = "kogama/real/mech_grande.bin";
    results.push((real.to_owned(), check_mech(&corpus.join(real))));
    Ok(results)
}

fn written(format: &dyn Serializer, model: &Model) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    format.write(model, &mut bytes)?;
    Ok(bytes)
}

/// The file's rows, which must write back to its bytes, and its cubes after a stay in a saved world.
fn round_trips(format: &dyn Serializer, bytes: &[u8]) -> Result<(Model, Model)> {
    let loaded = format.read(&mut &*bytes)?;
    ensure!(loaded.warnings.is_empty(), "it reads with warnings: {:?}", loaded.warnings);
    ensure!(written(format, &loaded.model)? == bytes, "its rows write back to other bytes");
    let mut options = ImportOptions::default();
    options.extension = Some(format.extension().to_owned());
    let mut world = crate::imported(bytes, &options)?.0;
    let exported = kogama::from_world_blocking(&mut world, tilecraft::CellBox::EVERYWHERE, |_, _| {})?.model;
    ensure!(exported == loaded.model.regrouped(), "other cubes come out of a world than went in");
    Ok((loaded.model, exported))
}

/// A line of `x y z`, six materials and eight corners.
fn parse_cube(line: &str) -> Option<(CellPos, Cube)> {
    let fields: Vec<_> = line.split_whitespace().collect();
    let bytes: Vec<u8> = fields.get(3..)?.iter().map(|field| field.parse().ok()).collect::<Option<_>>()?;
    let (materials, corners) = bytes.split_first_chunk()?;
    let pos = CellPos::new(fields[0].parse().ok()?, fields[1].parse().ok()?, fields[2].parse().ok()?);
    Some((pos, Cube::new(*materials, corners.try_into().ok()?)?))
}

fn check_golden(path: &Path, format: &dyn Serializer) -> Result<()> {
    let (reference, list) =
        (fs::read(path.with_extension("bin"))?, fs::read_to_string(path.with_extension("cubes.txt"))?);
    let cubes = list.lines().map(|line| parse_cube(line).with_context(|| format!("`{line}` is not a cube")));
    let listed = Model::from_cubes(cubes.collect::<Result<Vec<_>>>()?);
    ensure!(
        written(&Official, &listed)? == reference,
        "the listed cubes give other bytes than the reference"
    );
    ensure!(round_trips(format, &fs::read(path)?)?.1 == listed, "it holds other cubes than those listed");
    Ok(())
}

fn check_mech(path: &Path) -> Result<()> {
    let (model, exported) = round_trips(&Official, &fs::read(path)?)?;
    let counts = [
        model.rows().len(),
        model.cubes().count(),
        model.cubes().filter(|(_, cube)| !cube.is_plain()).count(),
    ];
    let digest: String =
        Sha256::digest(written(&Official, &exported)?).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!((counts, digest.as_str()) == MECH, "found {counts:?} and {digest}, not {MECH:?}");
    Ok(())
}
