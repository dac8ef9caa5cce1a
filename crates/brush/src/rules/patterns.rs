//! A style of pattern rules, checked.

use super::compile::Compiler;
use super::{JitterRules, KindSet, Painting, StyleRules, Variants};
use crate::{MAX_COORDINATE, PatternRule, PatternStyle, StyleError};
use std::collections::BTreeMap;
use tilecraft_grid::{Orientation, Slot};

const LONGEST_SIDE: usize = 9;
const FARTHEST_OFFSET: u32 = 8;
const MOST_RULES: u32 = 256;
const MOST_LETTERS: u32 = 64;

/// The cells that a condition is about.
#[derive(Debug)]
pub(crate) enum Term {
    /// Those with a body, a prop or a loose instance.
    Filled,
    Tagged(KindSet),
}

/// What a pattern asks of one cell. Those that require something sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Condition {
    pub(crate) lacks: bool,
    /// Its place in `terms`.
    pub(crate) term: usize,
    pub(crate) offset: [i32; 3],
}

/// A pattern, in all the orientations in which it asks the same.
#[derive(Debug)]
pub(crate) struct Pattern {
    pub(crate) conditions: Vec<Condition>,
    pub(crate) orientations: Vec<Orientation>,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) patterns: Vec<Pattern>,
    /// A match counts if the low half of its roll is below this.
    pub(crate) threshold: u64,
    pub(crate) put: Variants,
    pub(crate) erase: bool,
    pub(crate) offset: [i32; 3],
    pub(crate) jitter: Option<JitterRules>,
    pub(crate) go_on: bool,
}

#[derive(Debug)]
pub(crate) struct PatternRules {
    pub(crate) terms: Vec<Term>,
    pub(crate) rules: Vec<Rule>,
    /// How far from its middle any pattern looks, along X or Z.
    pub(crate) radius: u32,
    pub(crate) heights: [i32; 2],
}

/// For each letter, the terms that it is about and whether a cell must lack them.
type Key = BTreeMap<char, Vec<(usize, bool)>>;

fn spread([x, _, z]: [i32; 3]) -> u32 {
    x.unsigned_abs().max(z.unsigned_abs())
}

impl Compiler<'_> {
    fn pattern_key(&self, written: &BTreeMap<String, String>) -> Result<(Key, Vec<Term>), StyleError> {
        if written.len() > MOST_LETTERS as usize {
            return Err(self.invalid("key", format!("it has more than {MOST_LETTERS} letters")));
        }
        let mut key = Key::from([('?', vec![]), ('*', vec![(0, false)]), ('.', vec![(0, true)])]);
        let (mut terms, mut lists) = (vec![Term::Filled], vec![Vec::new()]);
        for (name, text) in written {
            let letter =
                name.parse::<char>().ok().filter(|own| !own.is_whitespace() && !key.contains_key(own));
            let refuse = |problem: &str| self.invalid("key", format!("`{name}` {problem}"));
            let letter = letter.ok_or_else(|| refuse("must be one letter, and not `.`, `*` or `?`"))?;
            let mut words = [Vec::new(), Vec::new()];
            for word in text.split_whitespace() {
                let bare = word.strip_prefix('!').unwrap_or(word);
                let is_known = matches!(bare, "ground" | "untagged")
                    || self.kinds.iter().any(|(_, kind)| kind.name == bare || kind.has_tag(bare));
                if !is_known {
                    return Err(refuse(&format!("asks for `{bare}`, which is neither a tag nor a kind")));
                }
                words[usize::from(bare != word)].push(bare.to_owned());
            }
            let mut asked = Vec::new();
            for (words, lacks) in words.into_iter().zip([false, true]).filter(|(words, _)| !words.is_empty())
            {
                let term = lists.iter().position(|own| *own == words).unwrap_or_else(|| {
                    terms.push(Term::Tagged(KindSet::new(self.kinds, &words).with_names(self.kinds, &words)));
                    lists.push(words);
                    lists.len() - 1
                });
                asked.push((term, lacks));
            }
            if asked.is_empty() {
                return Err(refuse("names no tag or kind"));
            }
            key.insert(letter, asked);
        }
        Ok((key, terms))
    }

    fn conditions(&self, layers: &[String], key: &Key) -> Result<Vec<Condition>, StyleError> {
        self.require("layers", !layers.is_empty())?;
        let layers: Vec<Vec<_>> = layers.iter().map(|layer| layer.split_whitespace().collect()).collect();
        let size = [layers[0].first().map_or(0, |row| row.chars().count()), layers.len(), layers[0].len()];
        let is_regular =
            |rows: &Vec<&str>| rows.len() == size[2] && rows.iter().all(|row| row.chars().count() == size[0]);
        if !layers.iter().all(is_regular) {
            return Err(
                self.invalid("layers", "each layer must have as many rows, and each row as many letters")
            );
        }
        if size.iter().any(|side| side % 2 == 0 || *side > LONGEST_SIDE) {
            let [x, y, z] = size;
            let problem = format!(
                "there are {y} layers of {z} rows of {x} letters; each number must be odd, and at most {LONGEST_SIDE}"
            );
            return Err(self.invalid("layers", problem));
        }
        let ([left, bottom, back], mut conditions) = (size.map(|side| -(side as i32 / 2)), Vec::new());
        for (y, z, row) in
            (bottom..).zip(&layers).flat_map(|(y, rows)| (back..).zip(rows).map(move |(z, row)| (y, z, row)))
        {
            for (x, letter) in (left..).zip(row.chars()) {
                let unknown = || self.invalid("layers", format!("the `key` has no letter `{letter}`"));
                let asked = key.get(&letter).ok_or_else(unknown)?;
                conditions.extend(asked.iter().map(|&(term, lacks)| Condition {
                    lacks,
                    term,
                    offset: [x, y, z],
                }));
            }
        }
        if conditions.iter().all(|condition| condition.lacks) {
            return Err(
                self.invalid("layers", "it would match all of the sky; some cell must have something")
            );
        }
        Ok(conditions)
    }

    fn pattern_rule(&self, rule: &PatternRule, key: &Key) -> Result<Rule, StyleError> {
        let (written, mut patterns) = (self.conditions(&rule.layers, key)?, Vec::<Pattern>::new());
        let mirrors =
            [Orientation::IDENTITY, Orientation::MIRROR_X].into_iter().take(1 + usize::from(rule.mirrors));
        let turns = (0..if rule.turns { 4 } else { 1 }).map(Orientation::turn_y);
        for orientation in mirrors.flat_map(|mirror| turns.clone().map(move |turn| mirror.then(turn))) {
            let turned = |own: &Condition| Condition { offset: orientation.apply(own.offset), ..*own };
            let mut conditions: Vec<_> = written.iter().map(turned).collect();
            conditions.sort_unstable();
            match patterns.iter_mut().find(|own| own.conditions == conditions) {
                Some(same) => same.orientations.push(orientation),
                None => patterns.push(Pattern { conditions, orientations: vec![orientation] }),
            }
        }
        if !(0.0..=1.0).contains(&rule.chance) {
            return Err(self.out_of_range("chance", rule.chance, 0..=1));
        }
        if rule.offset.iter().any(|cells| cells.unsigned_abs() > FARTHEST_OFFSET) {
            return Err(
                self.invalid("offset", format!("it may be {FARTHEST_OFFSET} cells at most, each way"))
            );
        }
        Ok(Rule {
            patterns,
            threshold: (rule.chance * 4_294_967_296.0) as u64,
            put: self.variants("put", &rule.put)?,
            erase: rule.erase,
            offset: rule.offset,
            jitter: rule.loose.as_ref().map(|jitter| self.jitter(jitter, 0.0)).transpose()?,
            go_on: rule.go_on,
        })
    }

    pub(super) fn patterns(&self, style: &PatternStyle) -> Result<StyleRules, StyleError> {
        self.require("rules", !style.rules.is_empty())?;
        if style.rules.len() > MOST_RULES as usize {
            return Err(self.invalid("rules", format!("there are more than {MOST_RULES}")));
        }
        let (key, terms) = self.pattern_key(&style.key)?;
        let rules = self.each("rules", &style.rules, |rule| self.pattern_rule(rule, &key))?;
        let conditions = rules.iter().flat_map(|rule| &rule.patterns[0].conditions);
        let radius = conditions.map(|condition| spread(condition.offset)).max().unwrap_or(0);
        // A wall on a cell's far side belongs to the next cell.
        let is_wall =
            |tile: tilecraft_grid::Tile| matches!(self.kinds[tile.kind()].slot, Slot::WallX | Slot::WallZ);
        let margin = |rule: &Rule| spread(rule.offset) + u32::from(rule.put.tiles().any(is_wall));
        let margin = rules.iter().map(margin).max().unwrap_or(0);
        let heights = [style.min_height.unwrap_or(i32::MIN), style.max_height.unwrap_or(i32::MAX)]
            .map(|y| y.clamp(-MAX_COORDINATE, MAX_COORDINATE));
        let painting = Painting::Patterns(PatternRules { terms, rules, radius, heights });
        Ok(StyleRules { rank: style.rank, margin, reach: margin + radius + self.footprint_reach, painting })
    }
}
