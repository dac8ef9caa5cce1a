//! XML to a tree. Entities that a file declares itself are not expanded.

use super::TiledError;
use super::element::{Budget, Element, MAX_DEPTH, Parsed};
use crate::import::quoted;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use tilecraft::morsels::Name;

/// Of one element. Looking one up goes through them all.
const MAX_ATTRIBUTES: usize = 256;

pub(super) fn parse(text: &str, budget: &mut Budget) -> Parsed<Element> {
    let mut reader = quick_xml::Reader::from_str(text);
    let (mut open, mut line, mut counted) = (vec![Element::default()], 1, 0);
    loop {
        let at = (reader.buffer_position() as usize).min(text.len());
        line += text.as_bytes()[counted..at].iter().filter(|&&byte| byte == b'\n').count();
        counted = at;
        let step =
            reader.read_event().map_err(shortened).and_then(|event| step(event, line, &mut open, budget));
        match step {
            Ok(Some(root)) => return Ok(root),
            Ok(None) => {}
            Err(error) => return Err(TiledError { line: Some(line), ..error }),
        }
    }
}

/// The parser's messages repeat names from the file, which may be of any length.
fn shortened(error: impl ToString) -> TiledError {
    TiledError::new(error.to_string().chars().take(300).collect::<String>())
}

/// Gives the root at the end of the file. `open` has the document itself first.
fn step(
    event: Event<'_>,
    line: usize,
    open: &mut Vec<Element>,
    budget: &mut Budget,
) -> Parsed<Option<Element>> {
    let mut add_text = |text: &str| {
        budget.spend(text.len())?;
        // The blanks between elements are of no use.
        let owner = open.last_mut().filter(|owner| owner.children.is_empty() && owner.gids.is_empty());
        owner.into_iter().for_each(|owner| owner.text += text);
        Ok(None)
    };
    let closed = match event {
        Event::Text(text) => return add_text(&text.xml10_content()),
        Event::CData(text) => return add_text(&text.xml10_content()),
        Event::GeneralRef(name) => return add_text(&unescape(&format!("&{};", &*name)).map_err(shortened)?),
        Event::Start(_) if open.len() > MAX_DEPTH => {
            return Err(TiledError::new(format!("elements are nested more than {MAX_DEPTH} deep")));
        }
        Event::Start(start) => {
            open.push(element(&start, line)?);
            return Ok(None);
        }
        Event::Empty(start) => element(&start, line)?,
        Event::End(_) => open.pop().unwrap_or_default(),
        Event::Eof => {
            return match open.as_mut_slice() {
                [document] if document.children.len() == 1 => Ok(document.children.pop()),
                [_, .., last] => {
                    Err(TiledError::new(format!("the file is cut short inside {}", quoted(&last.name))))
                }
                _ => Err(TiledError::new("it is not XML with one root element")),
            };
        }
        _ => return Ok(None),
    };
    let parent = open.last_mut().ok_or_else(|| TiledError::new("a tag closes that was never opened"))?;
    if closed.name == "tile" && (parent.name == "data" || parent.name == "chunk") {
        budget.spend(2 * size_of::<u32>())?;
        parent.gids.push(closed.whole("gid")?.unwrap_or(0));
    } else {
        let attributes =
            closed.attributes.iter().map(|(name, value)| 2 * size_of::<Name>() + name.len() + value.len());
        budget.spend(4 * size_of::<Element>() + attributes.sum::<usize>())?;
        parent.children.push(closed);
    }
    Ok(None)
}

fn element(start: &BytesStart<'_>, line: usize) -> Parsed<Element> {
    let mut element = Element { line, ..Element::named(start.name().0) };
    for attribute in start.attributes() {
        if element.attributes.len() == MAX_ATTRIBUTES {
            return Err(TiledError::new(format!("an element has more than {MAX_ATTRIBUTES} attributes")));
        }
        let attribute = attribute.map_err(shortened)?;
        element.set(attribute.key.0, &*unescape(&attribute.value).map_err(shortened)?);
    }
    element.attributes.shrink_to_fit();
    Ok(element)
}
