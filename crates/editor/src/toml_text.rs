//! Changing TOML that a person wrote, so that its comments, order and line ends stay.
//!
//! A path is the keys that lead to an item. In a list, a key is a place, counted from 0.

use anyhow::{Context, Result, bail};
use tilecraft::Tileset;
use toml_edit::{Array, Decor, DocumentMut, InlineTable, Item, Key, RawString, Table, Value};

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn bare(line: &str) -> &str {
    line.trim_end_matches(['\r', '\n'])
}

/// How many lines two texts have in common at their starts, and then at their ends.
fn shared_ends(a: &[&str], b: &[&str]) -> [usize; 2] {
    let is_same = |(a, b): &(&&str, &&str)| bare(a) == bare(b);
    let start = a.iter().zip(b).take_while(is_same).count();
    [start, a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(is_same).count()]
}

/// `text` with `middle` in place of all but so many lines at each end. The new lines end as most of the old do.
fn spliced(text: &str, [start, end]: [usize; 2], middle: &[&str]) -> String {
    let old = lines(text);
    let ending = if 2 * text.matches("\r\n").count() > text.matches('\n').count() { "\r\n" } else { "\n" };
    let mut new = old[..start].concat();
    if !new.is_empty() && !new.ends_with('\n') && !middle.is_empty() {
        new += ending;
    }
    middle.iter().for_each(|line| new.extend([bare(line), ending]));
    new + &old[old.len() - end..].concat()
}

/// The text after an edit.
pub(crate) fn edited(text: &str, edit: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<String> {
    let mut toml: DocumentMut = text.replace("\r\n", "\n").parse()?;
    let untouched = toml.to_string();
    edit(&mut toml)?;
    let new = toml.to_string();
    if new == untouched {
        return Ok(text.to_owned());
    }
    let new = lines(&new);
    let [start, end] = shared_ends(&lines(text), &new);
    Ok(spliced(text, [start, end], &new[start..new.len() - end]))
}

/// `text` with the change that made `new` of `old`, unless those lines or their table have changed in it too.
pub(crate) fn patched(text: &str, old: &str, new: &str) -> Option<String> {
    if text == old || old == new {
        return Some(if text == old { new } else { text }.to_owned());
    }
    let (own, old, new) = (lines(text), lines(old), lines(new));
    let [start, end] = shared_ends(&old, &new);
    // The table's heading tells these lines from those like them.
    let start = old[..start].iter().rposition(|line| line.starts_with('[')).unwrap_or(0);
    let sought = &old[start..old.len() - end];
    let is_at = |place: &usize| shared_ends(&own[*place..], sought)[0] == sought.len();
    let [place] = Vec::from_iter((0..own.len()).filter(is_at))[..] else { return None };
    Some(spliced(text, [place, own.len() - place - sought.len()], &new[start..new.len() - end]))
}

fn is_list(item: &Item) -> bool {
    item.is_array() || item.is_array_of_tables()
}

pub(crate) fn get<'a>(item: &'a Item, path: &[impl AsRef<str>]) -> Option<&'a Item> {
    path.iter().try_fold(item, |item, key| match is_list(item) {
        true => item.get(key.as_ref().parse::<usize>().ok()?),
        false => item.get(key.as_ref()),
    })
}

/// The item at a path, with the tables that lead to it made if need be. A new item is `Item::None`.
fn reach<'a>(toml: &'a mut DocumentMut, path: &[impl AsRef<str>]) -> Result<&'a mut Item> {
    let (mut item, mut is_inline) = (toml.as_item_mut(), false);
    for (depth, key) in path.iter().map(AsRef::as_ref).enumerate() {
        // A style or a kind has a heading of its own.
        if item.is_none() && depth <= 2 && !is_inline {
            let mut table = Table::new();
            table.set_implicit(true);
            *item = table.into();
        }
        is_inline |= item.is_value();
        if let Some(table) = item.as_inline_table_mut().filter(|table| !table.contains_key(key)) {
            make_room(table);
        }
        let inner = if is_list(item) {
            key.parse().ok().and_then(|at: usize| item.get_mut(at))
        } else {
            item.get_mut(key)
        };
        item = inner.with_context(|| format!("the tileset has no place for `{key}`"))?;
    }
    Ok(item)
}

/// Takes away the space before the closing brace, which would come to stand before a comma.
fn make_room(table: &mut InlineTable) {
    if let Some((_, last)) = table.iter_mut().last().filter(|(_, last)| text(last.decor().suffix()) == " ") {
        last.decor_mut().set_suffix("");
    }
}

fn text(decor: Option<&RawString>) -> &str {
    decor.and_then(RawString::as_str).unwrap_or_default()
}

/// Makes a table or a list of tables a value, if it has headings and is to hold something that cannot have one.
fn make_inline(toml: &mut DocumentMut, path: &[impl AsRef<str>]) -> Result<()> {
    let Some((key, parent)) = path.split_last() else { return Ok(()) };
    if get(toml.as_item(), path).is_some_and(|item| !item.is_value()) {
        let table = reach(toml, parent)?.as_table_like_mut();
        if let Some((mut key, item)) = table.and_then(|table| table.get_key_value_mut(key.as_ref())) {
            key.fmt();
            item.make_value();
        }
    }
    Ok(())
}

/// Gives a key, or a place in a list, its value.
pub(crate) fn set(toml: &mut DocumentMut, path: &[impl AsRef<str>], value: impl Into<Value>) -> Result<()> {
    let (mut value, parent) = (value.into(), &path[..path.len().saturating_sub(1)]);
    if !value.is_inline_table() {
        let is_in_list = get(toml.as_item(), parent).is_some_and(is_list);
        make_inline(toml, if is_in_list { parent } else { path })?;
    }
    let item = reach(toml, path)?;
    *value.decor_mut() = item.as_value().map(Value::decor).cloned().unwrap_or_default();
    *item = match (&*item, value) {
        (Item::Table(old), Value::InlineTable(new)) if !old.is_dotted() => {
            let mut new = new.into_table();
            new.set_position(old.position());
            *new.decor_mut() = old.decor().clone();
            new.into()
        }
        (_, value) => value.into(),
    };
    Ok(())
}

/// Adds to the end of a list. A lone value becomes a list of two.
pub(crate) fn push(toml: &mut DocumentMut, path: &[impl AsRef<str>], value: impl Into<Value>) -> Result<()> {
    let mut value = value.into();
    if !(value.is_inline_table() && get(toml.as_item(), path).is_some_and(is_list)) {
        make_inline(toml, path)?;
    }
    let item = reach(toml, path)?;
    value.decor_mut().clear();
    if !is_list(item) {
        let decor = item.as_value().map(Value::decor).cloned().unwrap_or_default();
        let mut list =
            Array::from_iter(std::mem::take(item).into_value().ok().map(|own| own.decorated("", "")));
        *list.decor_mut() = decor;
        *item = Value::Array(list).into();
    }
    match (item, value) {
        (Item::ArrayOfTables(list), Value::InlineTable(table)) => list.push(table.into_table()),
        (Item::Value(Value::Array(list)), mut value) => {
            let indent = list.iter().last().and_then(|last| text(last.decor().prefix()).rsplit_once('\n'));
            match indent.map(|(_, indent)| indent.to_owned()) {
                Some(indent) => {
                    // What follows the last item, such as its comment, stays on that item's line.
                    let last = list.iter_mut().last().map(Value::decor_mut).expect("it has an item");
                    let after = text(last.suffix()).to_owned();
                    last.set_suffix("");
                    let after = after + text(Some(list.trailing()));
                    let (comments, close) = after.rsplit_once('\n').unwrap_or((&after, ""));
                    value.decor_mut().set_prefix(format!("{comments}\n{indent}"));
                    list.set_trailing(format!("\n{close}"));
                    list.set_trailing_comma(true);
                }
                // Rules are long, and have a line each.
                None if list.is_empty() && value.is_inline_table() => {
                    value.decor_mut().set_prefix("\n    ");
                    list.set_trailing("\n");
                    list.set_trailing_comma(true);
                }
                None => {}
            }
            list.push_formatted(value);
        }
        _ => bail!("only a table can be added to a list of tables"),
    }
    Ok(())
}

/// The whole lines of comment in what comes before an item.
fn comments(decor: &Decor) -> String {
    let before = text(decor.prefix());
    before
        .rsplit_once('\n')
        .filter(|_| before.contains('#'))
        .map_or(String::new(), |(lines, _)| format!("{lines}\n"))
}

/// Takes out a key, or a place in a list, if it is there. The comments above a value stay.
pub(crate) fn remove(toml: &mut DocumentMut, path: &[impl AsRef<str>]) -> Result<()> {
    let Some((key, parent)) = path.split_last().filter(|_| get(toml.as_item(), path).is_some()) else {
        return Ok(());
    };
    let (parent, key) = (reach(toml, parent)?, key.as_ref());
    match (parent, key.parse::<usize>()) {
        (Item::ArrayOfTables(list), Ok(place)) => drop(list.remove(place)),
        (Item::Value(Value::Array(list)), Ok(place)) => {
            let gone = list.remove(place);
            let (kept, is_one_line) = (comments(gone.decor()), !text(gone.decor().prefix()).contains('\n'));
            let before = |rest: &str| {
                format!("{kept}{}", rest.strip_prefix('\n').filter(|_| !kept.is_empty()).unwrap_or(rest))
            };
            match list.get_mut(place).map(Value::decor_mut) {
                Some(next) if is_one_line => next.set_prefix(text(gone.decor().prefix())),
                Some(next) => next.set_prefix(before(text(next.prefix()))),
                None => list.set_trailing(before(text(Some(list.trailing())))),
            }
        }
        (Item::Table(table), _) => {
            let place = table.iter().filter(|(_, own)| own.is_value()).position(|(own, _)| own == key);
            let kept = table.remove_entry(key).map(|(key, _)| comments(key.leaf_decor())).unwrap_or_default();
            let mut values = Vec::from_iter(table.iter_mut().filter(|(_, own)| own.is_value()));
            if let Some((next, _)) = place.and_then(|place| values.get_mut(place)) {
                let prefix = kept + text(next.leaf_decor().prefix());
                next.leaf_decor_mut().set_prefix(prefix);
            } else if let Some((_, Item::Value(last))) = values.last_mut().filter(|_| !kept.is_empty()) {
                let suffix = format!("{}\n{}", text(last.decor().suffix()), kept.trim_end());
                last.decor_mut().set_suffix(suffix);
            }
        }
        (Item::Value(Value::InlineTable(table)), _) => {
            table.remove(key);
            if !table.to_string().contains('\n') {
                table.fmt();
            }
        }
        _ => {}
    }
    Ok(())
}

/// Has the headings in an item follow whatever comes before it, where they would keep their old places in the text.
fn unplace(item: &mut Item) {
    let tables = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(list) => list.iter_mut().collect(),
        _ => Vec::new(),
    };
    for table in tables {
        table.set_position(None);
        table.iter_mut().for_each(|(_, item)| unplace(item));
    }
}

/// Swaps a place in a list with the next. The comments above a heading go with it.
pub(crate) fn swap(toml: &mut DocumentMut, path: &[impl AsRef<str>], place: usize) -> Result<()> {
    let list = reach(toml, path)?;
    let (Some(first), Some(second)) = (list.get(place).cloned(), list.get(place + 1).cloned()) else {
        bail!("the list is shorter than that")
    };
    for (place, mut item) in [(place, second), (place + 1, first)] {
        if let Some((new, old)) = item.as_value_mut().zip(list[place].as_value()) {
            *new.decor_mut() = old.decor().clone();
        }
        list[place] = item;
    }
    unplace(list);
    Ok(())
}

/// Gives a key another name, in its place.
pub(crate) fn rename(toml: &mut DocumentMut, path: &[impl AsRef<str>], name: &str) -> Result<()> {
    let (old, parent) = path.split_last().context("there is no key to rename")?;
    let table = reach(toml, parent)?.as_table_like_mut().context("there is no key to rename")?;
    let keys = Vec::from_iter(table.iter().filter_map(|(key, _)| table.key(key).cloned()));
    for key in keys.into_iter().skip_while(|key| key.get() != old.as_ref()) {
        let item = table.remove(key.get()).unwrap_or_default();
        let new = Key::new(name).with_leaf_decor(key.leaf_decor().clone());
        table.entry_format(if key.get() == old.as_ref() { &new } else { &key }).or_insert(item);
    }
    Ok(())
}

/// Adds a style or a kind, which may come from another document.
pub(crate) fn insert(toml: &mut DocumentMut, path: [&str; 2], item: &Item) -> Result<()> {
    let mut item = item.clone();
    unplace(&mut item);
    // The comment above a heading is about the original.
    item.as_table_mut().into_iter().for_each(|table| table.decor_mut().clear());
    if toml.get(path[0]).is_some_and(Item::is_value) {
        item.make_value();
    }
    *reach(toml, &path)? = item;
    Ok(())
}

/// A style as the text has it, or else as the starter has.
pub(crate) fn style(toml: &DocumentMut, name: &str) -> Option<Item> {
    let starter = || Tileset::starter_styles().parse::<DocumentMut>().ok()?.get("styles")?.get(name).cloned();
    get(toml.as_item(), &["styles", name]).cloned().or_else(starter)
}

/// Writes a style of the starter's into the text, so that it can be changed there.
pub(crate) fn own_style(toml: &mut DocumentMut, name: &str) -> Result<()> {
    if get(toml.as_item(), &["styles", name]).is_some() {
        return Ok(());
    }
    let style = style(toml, name).with_context(|| format!("the tileset has no style `{name}`"))?;
    insert(toml, ["styles", name], &style)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(before: &str, edit: impl FnOnce(&mut DocumentMut) -> Result<()>, after: &str) {
        assert_eq!(edited(before, edit).unwrap(), after);
    }

    #[test]
    fn a_value_changes_and_all_around_it_stays() {
        check(
            "# Mine\r\n[styles.a]\n  width  = 1 # narrow\r\n\r\n[kinds.b]\r\nx = 1",
            |toml| set(toml, &["styles", "a", "width"], 3),
            "# Mine\r\n[styles.a]\n  width  = 3 # narrow\r\n\r\n[kinds.b]\r\nx = 1",
        );
        check("a = { b = 1 }\n", |toml| set(toml, &["a", "c", "d"], 2), "a = { b = 1, c = { d = 2 } }\n");
        check("x = 1", |toml| set(toml, &["styles", "a.b", "c"], 2), "x = 1\n\n[styles.\"a.b\"]\nc = 2\n");
    }

    #[test]
    fn the_comments_above_what_is_removed_stay() {
        let text = "[t]\n# First\na = 1\n# Last\nb = 2\n";
        check(text, |toml| remove(toml, &["t", "a"]), "[t]\n# First\n# Last\nb = 2\n");
        check(text, |toml| remove(toml, &["t", "b"]), "[t]\n# First\na = 1\n# Last\n");
        check("a = [1, 2]\n", |toml| remove(toml, &["a", "0"]), "a = [2]\n");
        check("a = [\n  1, # one\n  2,\n]\n", |toml| remove(toml, &["a", "1"]), "a = [\n  1, # one\n]\n");
    }

    #[test]
    fn a_list_grows_as_it_is_laid_out() {
        check("a = 'x' # c\n", |toml| push(toml, &["a"], "y"), "a = ['x', \"y\"] # c\n");
        check("a = [\n  1 # one\n]\n", |toml| push(toml, &["a"], 2), "a = [\n  1, # one\n  2,\n]\n");
        let rule = InlineTable::from_iter([("x", 2)]);
        check(
            "[[a]]\nx = 1\n\n[b]\n",
            |toml| push(toml, &["a"], rule),
            "[[a]]\nx = 1\n\n[[a]]\nx = 2\n\n[b]\n",
        );
    }

    #[test]
    fn tables_with_headings_are_swapped_renamed_and_made_values() {
        let text = "[s.a]\nv = 1\n\n# One\n[[s.a.r]]\nx = 1\n\n[[s.a.r]]\nx = 2\n\n[s.b]\nv = 2\n";
        let swapped = "[s.a]\nv = 1\n\n[[s.a.r]]\nx = 2\n\n# One\n[[s.a.r]]\nx = 1\n\n[s.b]\nv = 2\n";
        check(text, |toml| swap(toml, &["s", "a", "r"], 0), swapped);
        check(text, |toml| rename(toml, &["s", "a"], "c d"), &text.replace("s.a", "s.\"c d\""));
        check(
            text,
            |toml| set(toml, &["s", "a", "r", "1"], 5),
            "[s.a]\nv = 1\nr = [{ x = 1 }, 5]\n\n[s.b]\nv = 2\n",
        );
    }

    #[test]
    fn a_change_is_made_again_in_a_text_that_has_changed_elsewhere() {
        let [old, new] = ["[a]\nx = 1\n[b]\nx = 1\n", "[a]\nx = 1\n[b]\nx = 2\n"];
        assert_eq!(
            patched("# c\n[a]\nx = 5\n[b]\nx = 1\n", old, new).unwrap(),
            "# c\n[a]\nx = 5\n[b]\nx = 2\n"
        );
        assert_eq!(patched("[a]\nx = 1\n[b]\nx = 7\n", old, new), None);
    }
}
