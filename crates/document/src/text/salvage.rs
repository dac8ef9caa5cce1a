//! Rescuing a text that does not read, or whose objects do not fit together.

use super::read::{Reading, lines, refuse_newer};
use super::words::Words;
use super::{CONFLICT_MARKERS, FIRST_WORD, TextError, VERSION};
use crate::DocumentError;
use crate::{Document, Side, mend, merge, named};
use tilecraft_codec::file::{FileReader, Storage};

/// How often a text is read again without the lines that were at fault.
const MOST_ROUNDS: usize = 256;
/// How much of a line that is left out is quoted.
const MOST_QUOTED: usize = 120;

/// The world in a text, less what is at fault. Of a conflict that git left it has both sides, and ours where
/// they disagree.
pub(crate) fn salvage(name: &str, bytes: &[u8], losses: &mut Vec<String>) -> Result<Document, DocumentError> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    refuse_newer(name, &text)?;
    if !lines(&text).any(|line| ["[objects]", "[map "].iter().any(|heading| line.trim().starts_with(heading)))
    {
        return Document::from_bytes(name, bytes.to_vec());
    }
    let [ours, theirs] = [0, 2].map(|side| side_of(&text, side));
    if ours == theirs {
        return read(name, ours, losses);
    }
    let (ours, mut others) = (read(name, ours, losses)?, Vec::new());
    let theirs = read(name, theirs, &mut others)?;
    others.retain(|loss| !losses.contains(loss));
    let nothing = tilecraft_store::Settings::default().with_chunk_size(ours.settings.chunk_size);
    let merged = merge(&Document::empty(&nothing)?, &ours, &theirs, Side::Ours)?;
    losses.extend(others);
    losses.extend(merged.conflicts().iter().map(|conflict| format!("their side of a conflict: {conflict}")));
    merged.document()
}

/// The lines as the side has them whose part of each conflict follows this marker. The others are left empty.
fn side_of(text: &str, marker: usize) -> Vec<&str> {
    let mut inside = None;
    let own = |line| match CONFLICT_MARKERS.iter().position(|marker| str::starts_with(line, marker)) {
        Some(found) => {
            inside = Some(found).filter(|found| found + 1 < CONFLICT_MARKERS.len());
            ""
        }
        None if inside.is_some_and(|inside| inside != marker) => "",
        None => line,
    };
    lines(text).map(own).collect()
}

fn read(name: &str, lines: Vec<&str>, losses: &mut Vec<String>) -> Result<Document, DocumentError> {
    let first = format!("{FIRST_WORD} {VERSION}");
    let mut lines: Vec<&str> = lines.into_iter().map(str::trim).collect();
    if !lines.contains(&"[end]") {
        let last = lines.iter().rposition(|line| !line.is_empty()).unwrap_or(0) + 1;
        losses.push(format!("whatever followed line {last}, since `[end]` is missing"));
    }
    lines.iter_mut().filter(|line| **line == "[end]").for_each(|line| *line = "");
    lines.push("[end]");
    if lines[0] != first && !lines[0].is_empty() {
        losses.push(format!("line 1, which is taken for `{first}`"));
    }
    lines.iter_mut().filter(|line| **line == first).for_each(|line| *line = "");
    lines[0] = &first;
    let mut round = 0;
    let (objects, rest) = loop {
        let mut reading = Reading::new(None, usize::MAX);
        let taken = (1..).zip(&lines).try_for_each(|(number, line)| reading.take(number, line));
        let faults = match taken.map_err(|fault| vec![fault]).and_then(|()| reading.finish()) {
            Ok(parts) => break parts,
            Err(faults) => faults,
        };
        round += 1;
        for (number, problem) in faults {
            if number == 1 || round == MOST_ROUNDS {
                return Err(TextError::new(name, (number, problem)).into());
            }
            losses.extend(leave_out(&mut lines, number - 1, &problem));
        }
    };
    let storage = rest.write(name, &mend::records(objects.into_records(), losses)?)?;
    Document::from_reader(FileReader::open_shared(named(name, storage.source()))?)
}

/// Empties a line and those that depend on it, and says so, unless it is empty already.
fn leave_out(lines: &mut [&str], index: usize, problem: &str) -> Option<String> {
    let line = Some(lines[index]).filter(|line| !line.is_empty())?;
    let is_property = |line: &str| {
        let mut words = Words::new(line);
        words.name("").is_ok() && words.eat('=')
    };
    let depends = |next: &&&str| match line.starts_with('[') {
        true => !next.starts_with('['),
        false => !is_property(line) && is_property(next),
    };
    let end = index + lines[index + 1..].iter().take_while(depends).count();
    lines[index..=end].fill("");
    let place = if end == index {
        format!("line {}", index + 1)
    } else {
        format!("lines {} to {}", index + 1, end + 1)
    };
    Some(format!("{place}, `{}`: {problem}", String::from_iter(line.chars().take(MOST_QUOTED))))
}
