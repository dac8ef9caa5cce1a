//! The lines that define a world's own kinds.

use super::words::{self, Problem, Words};
use tilecraft_codec::{WriteError, from_bytes, to_bytes};
use tilecraft_grid::{Corners, Material};
use tilecraft_store::layout::StoredKind;

/// `None` for a kind that the tileset defines.
pub(super) fn line(kind: &StoredKind) -> Result<Option<String>, WriteError> {
    let (tags, materials, corners) = match kind {
        StoredKind::Named(_) => return Ok(None),
        StoredKind::Colour(colour) => {
            return Ok(Some(format!("{} = colour {}", kind.name(), words::hex(colour))));
        }
        StoredKind::Cube { tags, materials, corners, .. } => (tags, materials, corners),
    };
    let tags: Vec<_> = tags.iter().map(|tag| words::name(tag)).collect();
    let mut line = format!("{} = cube {{{}}}", words::name(&kind.name()), tags.join(" "));
    for faces in materials.chunk_by(|a, b| a == b) {
        let Material { name, colour, texture, .. } = &faces[0];
        line += &format!(" {}*{} {}", faces.len(), words::quoted(name), words::hex(colour));
        if let Some(texture) = texture {
            line += &format!(" {}", words::bytes(&to_bytes(texture)?));
        }
    }
    line.extend(
        (!corners.is_plain()).then(|| format!(" corners {}", words::hex(corners.to_array().as_flattened()))),
    );
    Ok(Some(line))
}

pub(super) fn read(mut words: Words<'_>) -> Result<StoredKind, Problem> {
    let name = words.name("the name of a kind")?.into_owned();
    words.expect('=')?;
    let kind = if words.keyword("colour") {
        StoredKind::Colour(array(&mut words, "a colour, such as 0xff8000")?)
    } else if words.keyword("cube") {
        cube(name.clone(), &mut words)?
    } else {
        return Err(words.expected("`colour` or `cube`"));
    };
    words.finish()?;
    if kind.name() == name { Ok(kind) } else { Err(format!("this kind must be named `{}`", kind.name())) }
}

fn array<const N: usize>(words: &mut Words<'_>, what: &str) -> Result<[u8; N], Problem> {
    let before = *words;
    words.hex(what)?.try_into().map_err(|_| before.expected(what))
}

fn cube(name: String, words: &mut Words<'_>) -> Result<StoredKind, Problem> {
    words.expect('{')?;
    let (mut tags, mut faces) = (Vec::new(), Vec::new());
    while !words.eat('}') {
        tags.push(words.name("a tag or `}`")?.into_owned());
    }
    while faces.len() < 6 {
        let fits = |word: &str| word.parse().ok().filter(|count| (1..=6 - faces.len()).contains(count));
        let count: usize = words.word("how many of the six faces have the next material", fits)?;
        words.expect('*')?;
        let name = words.name("the name of a material")?;
        let mut material = Material::new(name, array(words, "a colour and opacity, such as 0xff8000ff")?);
        if words.rest().starts_with('<') {
            let texture =
                from_bytes(words.bytes()?).map_err(|error| format!("the texture is damaged: {error}"))?;
            material.texture = Some(texture);
        }
        faces.extend(std::iter::repeat_n(material, count));
    }
    let mut corners = Corners::default();
    if words.keyword("corners") {
        let points: [u8; 24] = array(words, "24 bytes of corners")?;
        let moved = Corners::new(std::array::from_fn(|corner| points.as_chunks().0[corner]));
        corners = moved.ok_or("a corner lies outside its cell")?;
    }
    Ok(StoredKind::Cube { name, tags, materials: faces.try_into().expect("there are six"), corners })
}
