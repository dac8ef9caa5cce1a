//! The verbs that edit brushes.

use crate::VerbError;
use crate::words::Words;
use std::str::FromStr;
use tilecraft_brush::{BrushEdit, BrushError, Column, ParseError, Point, Shape};
use tilecraft_world::{Transaction, World};

type Described = Result<Transaction, VerbError>;

pub(crate) fn edit<T>(
    world: &mut World,
    steps: impl FnOnce(&mut BrushEdit<'_>) -> Result<T, BrushError>,
) -> Described {
    Ok(world.describing(steps)?.0)
}

pub(crate) fn number<T: FromStr>(words: &mut Words<'_>, what: &str, range: &str) -> Result<T, VerbError> {
    let word = words.word(what)?;
    word.parse()
        .map_err(|_| words.mistake(format_args!("{what} must be a whole number{range}, not `{word}`")))
}

/// Places up to the end of the line or the next option.
fn places<T: FromStr<Err = ParseError>>(
    words: &mut Words<'_>,
    what: &str,
    least: usize,
) -> Result<Vec<T>, VerbError> {
    let mut places = Vec::new();
    while places.len() < least || words.peek().is_some_and(|word| !word.starts_with("--")) {
        places.push(words.parse(what)?);
    }
    Ok(places)
}

pub(crate) fn path(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, style, points) = (words.word("NAME")?, words.word("STYLE")?, places::<Point>(words, "P", 2)?);
    edit(world, |edit| edit.add_path(name, style, &points))
}

pub(crate) fn connect(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, style) = (words.word("NAME")?, words.word("STYLE")?);
    let ends = [words.parse::<Point>("P")?, words.parse::<Point>("P")?];
    Ok(world.blocking(|world| world.connecting(name, style, ends))?)
}

/// A node that is dropped on another joins it.
pub(crate) fn move_node(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, from, to) = (words.word("NAME")?, words.parse::<Point>("P")?, words.parse::<Point>("P")?);
    edit(world, |edit| {
        let node = edit.node_at(name, from)?;
        match edit.edge_at(name, to).ok().and_then(|edge| edge.ends().into_iter().find(|end| end.at == to)) {
            Some(other) => edit.join_nodes(other.id, node),
            None => edit.move_node(node, to),
        }
    })
}

pub(crate) fn move_edge(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, at, by) = (words.word("NAME")?, words.parse::<Point>("P")?, words.parse::<Column>("DX,DZ")?);
    edit(world, |edit| edit.move_edge(edit.edge_at(name, at)?.id(), [by.x, by.z]))
}

pub(crate) fn branch(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, from, to) = (words.word("NAME")?, words.parse::<Point>("P")?, words.parse::<Point>("P")?);
    edit(world, |edit| edit.branch(name, from, to))
}

pub(crate) fn split(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, at) = (words.word("NAME")?, words.parse::<Point>("P")?);
    edit(world, |edit| {
        let edge = edit.edge_at(name, at)?;
        if edge.ends().iter().any(|end| end.at.column == at.column) {
            Ok(())
        } else {
            edit.split_edge(edge.id(), at).map(drop)
        }
    })
}

pub(crate) fn edge_style(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, at, style) = (words.word("NAME")?, words.parse::<Point>("P")?, words.word("STYLE")?);
    let style = Some(style).filter(|style| *style != "default");
    edit(world, |edit| edit.set_edge_style(edit.edge_at(name, at)?.id(), style))
}

pub(crate) fn reverse(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, at) = (words.word("NAME")?, words.parse::<Point>("P")?);
    edit(world, |edit| edit.reverse_edge(edit.edge_at(name, at)?.id()))
}

pub(crate) fn course(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, at, course) = (words.word("NAME")?, words.parse::<Point>("P")?, words.parse("COURSE")?);
    edit(world, |edit| edit.set_course(edit.edge_at(name, at)?.id(), Some(course)))
}

pub(crate) fn delete_node(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, at) = (words.word("NAME")?, words.parse::<Point>("P")?);
    edit(world, |edit| edit.delete_node(edit.node_at(name, at)?))
}

pub(crate) fn delete_edge(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, at) = (words.word("NAME")?, words.parse::<Point>("P")?);
    edit(world, |edit| edit.delete_edge(edit.edge_at(name, at)?.id()))
}

pub(crate) fn offset(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, by) = (words.word("NAME")?, words.cell("DX,DY,DZ")?);
    edit(world, |edit| edit.offset(name, by.to_array()))
}

pub(crate) fn turn(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, pivot, quarters) =
        (words.word("NAME")?, words.parse::<Column>("X,Z")?, number(words, "QUARTERS", "")?);
    edit(world, |edit| edit.turn(name, pivot, quarters))
}

/// The seed, the height, the storeys and the rise stay as they are unless they are given. The style `none` makes a bare mask.
pub(crate) fn area(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, style) = (words.word("NAME")?, words.word("STYLE")?);
    let (mut shapes, mut seed, mut height, mut storeys, mut rise) = (Vec::new(), None, None, None, None);
    while words.peek().is_some() {
        match words.word("an option")? {
            "--rect" => {
                shapes.push(Shape::rect(words.parse::<Column>("X,Z")?, words.parse::<Column>("X,Z")?))
            }
            "--circle" => {
                shapes.push(Shape::circle(words.parse::<Column>("X,Z")?, number(words, "R", " of cells")?))
            }
            "--polygon" => shapes.push(Shape::Polygon(places(words, "X,Z", 3)?)),
            "--seed" => seed = Some(number(words, "N", " from 0 up")?),
            "--height" => height = Some(number(words, "Y", "")?),
            "--storeys" => storeys = Some(number(words, "N", " from 1 up")?),
            "--rise" => rise = Some(number(words, "N", "")?),
            other => return Err(words.mistake(format_args!("there is no option `{other}`"))),
        }
    }
    let [shape] = &shapes[..] else { return Err(words.mistake("an area needs exactly one shape")) };
    edit(world, |edit| {
        edit.set_area(name, if style == "none" { "" } else { style }, shape)?;
        seed.map_or(Ok(()), |seed| edit.set_seed(name, seed))?;
        storeys.map_or(Ok(()), |count| edit.set_storeys(name, Some(count)))?;
        rise.map_or(Ok(()), |cells| edit.set_rise(name, Some(cells)))?;
        height.map_or(Ok(()), |y| edit.set_height(name, Some(y)))
    })
}

pub(crate) fn style(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, style) = (words.word("NAME")?, words.word("STYLE")?);
    edit(world, |edit| edit.set_style(name, style))
}

pub(crate) fn mask(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("NAME")?;
    let inverted = match words.word("inside|outside|off")? {
        "inside" => false,
        "outside" => true,
        "off" => return edit(world, |edit| edit.clear_mask(name)),
        other => return Err(words.mistake(format_args!("`{other}` is not `inside`, `outside` or `off`"))),
    };
    let area = words.word("AREA")?;
    edit(world, |edit| edit.set_mask(name, area, inverted))
}

pub(crate) fn rank(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("NAME")?;
    let rank = if words.peek() == Some("default") {
        words.word("N").map(|_| None)?
    } else {
        Some(number(words, "N", "")?)
    };
    edit(world, |edit| edit.set_rank(name, rank))
}

pub(crate) fn rename(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, new_name) = (words.word("NAME")?, words.word("NEW")?);
    edit(world, |edit| edit.rename(name, new_name))
}

pub(crate) fn duplicate(world: &mut World, words: &mut Words<'_>) -> Described {
    let (name, new_name) = (words.word("NAME")?, words.word("NEW")?);
    edit(world, |edit| edit.duplicate(name, new_name))
}

pub(crate) fn enable(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("NAME")?;
    edit(world, |edit| edit.set_enabled(name, true))
}

pub(crate) fn disable(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("NAME")?;
    edit(world, |edit| edit.set_enabled(name, false))
}

pub(crate) fn remove(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("NAME")?;
    if world.brushes().brush(name).is_none()
        && let Some(object) = crate::objects::removing(world, words, name)?
    {
        return Ok(object);
    }
    edit(world, |edit| edit.remove(name))
}

pub(crate) fn bake(world: &mut World, words: &mut Words<'_>) -> Described {
    let name = words.word("NAME")?;
    Ok(world.baking_blocking(name)?)
}
