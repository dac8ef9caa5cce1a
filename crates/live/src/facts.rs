//! An edit's premises as bytes. `docs/live.md` specifies them.

use tilecraft_brush::Rect;
use tilecraft_codec::{ReadError, Reader, WriteError, Writer};
use tilecraft_grid::CellBox;
use tilecraft_morsels::{Digest, Name, ObjectId, Query};
use tilecraft_store::edit::Fact;
use tilecraft_world::Premise;

pub(crate) fn write_facts(writer: &mut Writer, facts: &[Fact]) -> Result<(), WriteError> {
    facts.iter().try_for_each(|fact| {
        writer.u64(fact.digest.to_bits());
        match &fact.premise {
            Premise::Cells(map, area) => {
                writer.u8(0);
                writer.text(map);
                writer.value(area)
            }
            Premise::OtherMaps(known, area) => {
                writer.u8(1);
                writer.varint(known.len() as u64);
                known.iter().for_each(|map| writer.text(map));
                writer.value(area)
            }
            Premise::Seen(cell) => writer.value(&(2u8, CellBox::single(*cell))),
            Premise::Copy(area) => writer.value(&(3u8, *area)),
            Premise::Columns(columns) => {
                writer.value(&(4u8, CellBox::new(columns.min().at(0), columns.max().at(0))))
            }
            Premise::Objects(query) => write_query(writer, query),
        }
    })
}

fn write_query(writer: &mut Writer, query: &Query) -> Result<(), WriteError> {
    let (sort, name, key) = match query {
        Query::Property(_, property) => (5, Some(property), None),
        Query::Object(_) => (6, None, None),
        Query::Subtree(_) => (7, None, None),
        Query::Dependencies(_) => (8, None, None),
        Query::Referrers(_) => (9, None, None),
        Query::Named(name) => (10, Some(name), None),
        Query::OfType(type_name) => (11, Some(type_name), None),
        Query::Indexed { index, key, .. } => (12, Some(index), Some(*key)),
        other => return Err(WriteError::Invalid(format!("the protocol has no form for {other:?}").into())),
    };
    writer.u8(sort);
    query.object().into_iter().for_each(|id| writer.u64(id.to_bits()));
    name.into_iter().for_each(|name| writer.text(name));
    key.into_iter().for_each(|key| writer.u64(key));
    Ok(())
}

/// Reads to the end of the message.
pub(crate) fn read_facts(reader: &mut Reader) -> Result<Vec<Fact>, ReadError> {
    let mut facts = Vec::new();
    while !reader.rest().is_empty() {
        let digest = Digest::from_bits(reader.u64()?);
        facts.push(Fact { digest, premise: read_premise(reader)?, state: None });
    }
    Ok(facts)
}

fn read_premise(reader: &mut Reader) -> Result<Premise, ReadError> {
    let id = |reader: &mut Reader| reader.u64().map(ObjectId::from_bits);
    let name = |reader: &mut Reader| reader.text().map(Name::from);
    Ok(match reader.u8()? {
        0 => Premise::Cells(reader.text()?.to_owned(), reader.value()?),
        1 => {
            let known = (0..reader.count()?).map(|_| reader.text().map(str::to_owned));
            Premise::OtherMaps(known.collect::<Result<_, _>>()?, reader.value()?)
        }
        2 => Premise::Seen(reader.value::<CellBox>()?.min()),
        3 => Premise::Copy(reader.value()?),
        4 => Premise::Columns(Rect::from(reader.value::<CellBox>()?)),
        sort => Premise::Objects(match sort {
            5 => Query::Property(id(reader)?, name(reader)?),
            6 => Query::Object(id(reader)?),
            7 => Query::Subtree(id(reader)?),
            8 => Query::Dependencies(id(reader)?),
            9 => Query::Referrers(id(reader)?),
            10 => Query::Named(name(reader)?),
            11 => Query::OfType(name(reader)?),
            12 => Query::Indexed { owner: id(reader)?, index: name(reader)?, key: reader.u64()? },
            other => return Err(reader.invalid(format!("{other} is not a sort of premise"))),
        }),
    })
}
