//! A map that readers fill in, on any thread and with no lock, and whose clones share what they can.
//!
//! A clone goes on sharing whatever either is given later. To stop that for a key, because its value would now be
//! another, ask one of them for [`find_mut`](Memo::find_mut). That copies the way to the key, there or not, so
//! nothing that the other is given under it can show up here.

use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, OnceLock};

const BRANCH_BITS: u32 = 4;
const BRANCHES: usize = 1 << BRANCH_BITS;

pub(crate) trait MemoKey: Copy + Eq + Hash {
    /// A number whose low bits tell apart the keys that are used together. Those are found in one step.
    fn root(self) -> usize;
}

/// A trie in which each node holds a value.
#[derive(Clone)]
pub(crate) struct Memo<K, V, const ROOTS: usize> {
    roots: [Link<K, V>; ROOTS],
}

type Link<K, V> = OnceLock<Arc<Node<K, V>>>;

#[derive(Clone)]
struct Node<K, V> {
    key: K,
    value: V,
    branches: OnceLock<Box<[Link<K, V>; BRANCHES]>>,
}

impl<K: MemoKey, V> Node<K, V> {
    /// Out of line, so that a caller's loop holds only the first step.
    #[inline(never)]
    fn find_under(&self, key: K) -> Option<&V> {
        let (mut node, mut depth) = (self, 0);
        while node.key != key {
            node = node.branches.get()?[branch(key, depth)].get()?;
            depth += 1;
        }
        Some(&node.value)
    }
}

fn links<K, V, const N: usize>() -> [Link<K, V>; N] {
    [const { OnceLock::new() }; N]
}

fn branch(key: impl Hash, depth: u32) -> usize {
    FxBuildHasher.hash_one(key).rotate_right(depth.wrapping_mul(BRANCH_BITS)) as usize % BRANCHES
}

impl<K: MemoKey, V: Clone + Default, const ROOTS: usize> Memo<K, V, ROOTS> {
    pub(crate) fn is_empty(&self) -> bool {
        self.roots.iter().all(|root| root.get().is_none())
    }

    #[inline(always)]
    pub(crate) fn find(&self, key: K) -> Option<&V> {
        let root = self.roots[key.root() % ROOTS].get()?;
        if root.key == key { Some(&root.value) } else { root.find_under(key) }
    }

    /// The value of a key, which begins as the default.
    pub(crate) fn entry(&self, key: K) -> &V {
        let (mut link, mut depth) = (&self.roots[key.root() % ROOTS], 0);
        loop {
            let node =
                link.get_or_init(|| Arc::new(Node { key, value: V::default(), branches: OnceLock::new() }));
            if node.key == key {
                return &node.value;
            }
            link = &node.branches.get_or_init(|| Box::new(links()))[branch(key, depth)];
            depth += 1;
        }
    }

    /// The value of a key, if it has one. Either way, no clone shares that key from now on.
    pub(crate) fn find_mut(&mut self, key: K) -> Option<&mut V> {
        let (mut node, mut depth) = (Arc::make_mut(self.roots[key.root() % ROOTS].get_mut()?), 0);
        while node.key != key {
            node = Arc::make_mut(node.branches.get_mut()?[branch(key, depth)].get_mut()?);
            depth += 1;
        }
        Some(&mut node.value)
    }

    /// Lets `keep` change every value, and drops those that it says no to. No clone shares any key from now on.
    pub(crate) fn retain(&mut self, keep: &mut dyn FnMut(K, &mut V) -> bool) {
        retain(&mut self.roots, keep);
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        let mut nodes = Vec::from_iter(self.roots.iter().filter_map(OnceLock::get));
        std::iter::from_fn(move || {
            let node = nodes.pop()?;
            nodes.extend(
                node.branches.get().into_iter().flat_map(|links| links.iter()).filter_map(OnceLock::get),
            );
            Some((node.key, &node.value))
        })
    }
}

/// Says whether any node is left.
fn retain<K: Copy, V: Clone + Default>(
    links: &mut [Link<K, V>],
    keep: &mut dyn FnMut(K, &mut V) -> bool,
) -> bool {
    let mut any = false;
    for link in links {
        let Some(node) = link.get_mut().map(Arc::make_mut) else { continue };
        if node.branches.get_mut().is_some_and(|links| !retain(&mut links[..], keep)) {
            node.branches.take();
        }
        if !keep(node.key, &mut node.value) {
            node.value = V::default();
            if node.branches.get().is_none() {
                link.take();
            }
        }
        any |= link.get().is_some();
    }
    any
}

impl<K, V, const ROOTS: usize> Default for Memo<K, V, ROOTS> {
    fn default() -> Self {
        Self { roots: links() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tilecraft_morsels::{IdSource, SeededIds};

    impl MemoKey for u8 {
        fn root(self) -> usize {
            self.into()
        }
    }

    /// Each clone has its own truth about each key, and fills that in whenever it is asked.
    #[test]
    fn no_clone_is_told_what_holds_only_for_another() {
        let mut random = SeededIds::new(7);
        let mut clones = vec![(Memo::<u8, OnceLock<u32>, 2>::default(), [0; 256])];
        for step in 1..6000 {
            let [what, key, which, ..] = random.next_id().to_bits().to_le_bytes();
            let (count, truth_of) = (clones.len(), usize::from(key));
            let (memo, truth) = &mut clones[count - 1];
            match what {
                0..8 => clones.push(clones[count - 1].clone()),
                8 => memo.retain(&mut |own, _| own % 3 == key % 3),
                9..80 => {
                    truth[truth_of] = step;
                    memo.find_mut(key).map(OnceLock::take);
                }
                _ => {
                    let (memo, truth) = &clones[count - 1 - usize::from(which % 4).min(count - 1)];
                    assert_eq!(*memo.entry(key).get_or_init(|| truth[truth_of]), truth[truth_of]);
                    assert_eq!(memo.find(key).and_then(OnceLock::get), Some(&truth[truth_of]));
                    assert_eq!(memo.iter().filter(|(own, _)| *own == key).count(), 1);
                }
            }
        }
    }
}
