//! A sorted map whose clones share their memory, and which can be built from sorted entries in one pass.

use std::borrow::Borrow;
use std::sync::Arc;

/// The most entries or children in a node. A change to a clone copies one node of each level.
const WIDEST: usize = 32;

/// A B+ tree. Nodes split when full and go when empty, so it is never deeper than it was at its largest.
#[derive(Clone)]
pub(super) struct Tree<K, V = ()> {
    root: Option<Arc<Node<K, V>>>,
    len: usize,
}

#[derive(Clone)]
enum Node<K, V> {
    Leaf(Vec<(K, V)>),
    Branch(Vec<Child<K, V>>),
}

/// A node, and a key that parts it from the one before. That of a first child is never read.
type Child<K, V> = (K, Arc<Node<K, V>>);

type MakeNode<K, T, V> = fn(Vec<(K, T)>) -> Node<K, V>;

fn child_for<K: Borrow<Q>, V, Q: Ord + ?Sized>(children: &[Child<K, V>], key: &Q) -> usize {
    children[1..].partition_point(|(first, _)| first.borrow() <= key)
}

fn search<K: Borrow<Q>, V, Q: Ord + ?Sized>(entries: &[(K, V)], key: &Q) -> Result<usize, usize> {
    entries.binary_search_by(|(own, _)| own.borrow().cmp(key))
}

/// Packs sorted items into nodes.
fn level<K: Clone, T, V>(items: Vec<(K, T)>, node: MakeNode<K, T, V>) -> Vec<Child<K, V>> {
    let (count, mut items) = (items.len().div_ceil(WIDEST), items.into_iter());
    let pack = |_| {
        let own = Vec::from_iter(items.by_ref().take(WIDEST));
        (own[0].0.clone(), Arc::new(node(own)))
    };
    (0..count).map(pack).collect()
}

/// The upper half of a node that is too full.
fn split<K: Clone, T, V>(items: &mut Vec<(K, T)>, node: MakeNode<K, T, V>) -> Option<Child<K, V>> {
    let upper = (items.len() > WIDEST).then(|| items.split_off(WIDEST / 2))?;
    Some((upper[0].0.clone(), Arc::new(node(upper))))
}

impl<K: Ord + Clone, V: Clone> Node<K, V> {
    /// Says whether the key is new, and returns the node that has split off.
    fn insert(&mut self, key: K, value: V) -> (bool, Option<Child<K, V>>) {
        match self {
            Self::Leaf(entries) => match search(entries, &key) {
                Ok(at) => {
                    entries[at].1 = value;
                    (false, None)
                }
                Err(at) => {
                    entries.reserve_exact(1);
                    entries.insert(at, (key, value));
                    (true, split(entries, Self::Leaf))
                }
            },
            Self::Branch(children) => {
                let at = child_for(children, &key);
                let (is_new, upper) = Arc::make_mut(&mut children[at].1).insert(key, value);
                upper.into_iter().for_each(|upper| children.insert(at + 1, upper));
                (is_new, split(children, Self::Branch))
            }
        }
    }

    /// Takes out a key that it has, and says whether that was its last.
    fn remove(&mut self, key: &K) -> bool {
        match self {
            Self::Leaf(entries) => {
                search(entries, key).into_iter().for_each(|at| drop(entries.remove(at)));
                entries.is_empty()
            }
            Self::Branch(children) => {
                let at = child_for(children, key);
                if Arc::make_mut(&mut children[at].1).remove(key) {
                    children.remove(at);
                }
                children.is_empty()
            }
        }
    }
}

impl<K, V> Tree<K, V> {
    pub(super) const fn new() -> Self {
        Self { root: None, len: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }
}

impl<K: Ord + Clone, V: Clone> Tree<K, V> {
    /// The keys must rise.
    pub(super) fn from_sorted(entries: Vec<(K, V)>) -> Self {
        let (len, mut nodes) = (entries.len(), level(entries, Node::Leaf));
        while nodes.len() > 1 {
            nodes = level(nodes, Node::Branch);
        }
        Self { root: nodes.pop().map(|(_, root)| root), len }
    }

    pub(super) fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let mut node = self.root.as_ref()?;
        loop {
            match &**node {
                Node::Leaf(entries) => return Some(&entries[search(entries, key).ok()?].1),
                Node::Branch(children) => node = &children[child_for(children, key)].1,
            }
        }
    }

    pub(super) fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let mut node = self.root.as_mut()?;
        loop {
            match Arc::make_mut(node) {
                Node::Leaf(entries) => return search(entries, key).ok().map(|at| &mut entries[at].1),
                Node::Branch(children) => {
                    let at = child_for(children, key);
                    node = &mut children[at].1;
                }
            }
        }
    }

    pub(super) fn contains(&self, key: &K) -> bool {
        self.get(key).is_some()
    }

    /// Says whether the key is new.
    pub(super) fn insert(&mut self, key: K, value: V) -> bool {
        let root = self.root.get_or_insert_with(|| Arc::new(Node::Leaf(Vec::new())));
        let (is_new, upper) = Arc::make_mut(root).insert(key, value);
        if let Some(upper) = upper {
            *root = Arc::new(Node::Branch(vec![(upper.0.clone(), root.clone()), upper]));
        }
        self.len += usize::from(is_new);
        is_new
    }

    /// Says whether the key was there.
    pub(super) fn remove(&mut self, key: &K) -> bool {
        let was_there = self.contains(key);
        if was_there {
            self.root.take_if(|root| Arc::make_mut(root).remove(key));
            self.len -= 1;
        }
        was_there
    }

    /// The entries in order.
    pub(super) fn iter(&self) -> Entries<'_, K, V> {
        self.seek(None)
    }

    /// The entries in order, from `key` on.
    pub(super) fn iter_from(&self, key: &K) -> Entries<'_, K, V> {
        self.seek(Some(key))
    }

    /// The keys that `other` lacks, in order. It skips the nodes that the two share, so a changed clone costs what changed.
    pub(super) fn keys_not_in(&self, other: &Self) -> Vec<K> {
        let (mut keys, mut nodes) = (Vec::new(), Vec::from_iter(self.root.as_deref()));
        while let Some(node) = nodes.pop() {
            match node {
                _ if other.shares(node) => {}
                Node::Leaf(entries) => {
                    keys.extend(
                        entries.iter().map(|(key, _)| key).filter(|key| !other.contains(key)).cloned(),
                    );
                }
                Node::Branch(children) => nodes.extend(children.iter().rev().map(|(_, child)| &**child)),
            }
        }
        keys
    }

    /// Whether this very node is in the tree. It would lie on the way to its first key.
    fn shares(&self, node: &Node<K, V>) -> bool {
        let mut first = node;
        while let Node::Branch(children) = first {
            first = &children[0].1;
        }
        let Node::Leaf(entries) = first else { return false };
        let Some((key, _)) = entries.first() else { return false };
        let mut way = std::iter::successors(self.root.as_deref(), |own| match own {
            Node::Branch(children) => Some(&*children[child_for(children, key)].1),
            Node::Leaf(_) => None,
        });
        way.any(|own| std::ptr::eq(own, node))
    }

    fn seek(&self, key: Option<&K>) -> Entries<'_, K, V> {
        let (mut node, mut next) = (self.root.as_deref(), None);
        while let Some(Node::Branch(children)) = node {
            let at = key.map_or(0, |key| child_for(children, key));
            (node, next) = (Some(&*children[at].1), children.get(at + 1).map(|(first, _)| first).or(next));
        }
        let entries = if let Some(Node::Leaf(entries)) = node { &entries[..] } else { &[] };
        let start = key.map_or(0, |key| entries.partition_point(|(own, _)| own < key));
        Entries { tree: self, leaf: entries[start..].iter(), next }
    }
}

impl<K: Ord + Clone> FromIterator<K> for Tree<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut entries = Vec::from_iter(keys.into_iter().map(|key| (key, ())));
        entries.sort_unstable();
        entries.dedup();
        Self::from_sorted(entries)
    }
}

impl<K, V> Default for Tree<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Ord + Clone, V: Clone + PartialEq> PartialEq for Tree<K, V> {
    fn eq(&self, other: &Self) -> bool {
        let root = |tree: &Self| tree.root.as_ref().map(Arc::as_ptr);
        root(self) == root(other) || self.len == other.len && self.iter().eq(other.iter())
    }
}

impl<K: Ord + Clone, V: Clone + Eq> Eq for Tree<K, V> {}

/// It finds each leaf from the root, and so allocates nothing.
pub(super) struct Entries<'a, K, V> {
    tree: &'a Tree<K, V>,
    leaf: std::slice::Iter<'a, (K, V)>,
    /// Where the next leaf begins.
    next: Option<&'a K>,
}

impl<'a, K: Ord + Clone, V: Clone> Iterator for Entries<'a, K, V> {
    type Item = &'a (K, V);

    fn next(&mut self) -> Option<Self::Item> {
        if self.leaf.len() == 0 {
            *self = self.tree.iter_from(self.next?);
        }
        self.leaf.next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{IdSource, SeededIds};
    use std::collections::BTreeMap;

    #[test]
    fn every_clone_stays_equal_to_a_plain_map() {
        let mut plain = BTreeMap::from_iter((0..1500).map(|key| (key * 2, 0)));
        let mut tree = Tree::from_sorted(plain.clone().into_iter().collect());
        let (mut random, mut clones) = (SeededIds::new(1), Vec::new());
        for step in 0..60_000 {
            let bits = random.next_id().to_bits();
            let key = bits % 4000;
            // It grows, empties and grows again.
            if (4000..52_000).contains(&step) || bits >> 62 == 0 {
                assert_eq!(tree.remove(&key), plain.remove(&key).is_some());
            } else {
                assert_eq!(tree.insert(key, step), plain.insert(key, step).is_none());
            }
            tree.get_mut(&(key + 1)).into_iter().chain(plain.get_mut(&(key + 1))).for_each(|own| *own += 1);
            clones.extend((step % 1000 == 0).then(|| (tree.clone(), plain.clone(), key)));
        }
        for [(a, plain_a, _), (b, plain_b, _)] in clones.array_windows() {
            let lacking = plain_a.keys().filter(|key| !plain_b.contains_key(key));
            assert!(a.keys_not_in(b).iter().eq(lacking));
        }
        for (tree, plain, key) in clones {
            let mut changed = tree.clone();
            changed.insert(4000 + key, 0);
            let gone = Vec::from_iter(changed.remove(&key).then_some(key));
            assert_eq!((tree.keys_not_in(&changed), changed.keys_not_in(&tree)), (gone, vec![4000 + key]));
            assert_eq!(tree.len(), plain.len());
            assert!(tree.iter().map(|(key, value)| (key, value)).eq(&plain));
            assert!(tree.iter_from(&key).map(|(key, value)| (key, value)).eq(plain.range(key..)));
            assert!(plain.iter().all(|(key, value)| tree.get(key) == Some(value)));
        }
    }
}
