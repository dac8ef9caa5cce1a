//! Repos, by case and against a plain map.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::{collections::BTreeMap, rc::Rc};
use tilecraft_morsels::{DuplicateKey, Id, KeyedRepo, Repo, RepoError};

fn id<T>(number: u32) -> Id<T> {
    Id::from_raw(number)
}

fn contents<T: Copy>(repo: &Repo<T>) -> Vec<(u32, T)> {
    repo.iter().map(|entity| (entity.id().to_raw(), *entity)).collect()
}

#[test]
fn an_id_added_from_a_save_is_not_handed_out() {
    let mut repo = Repo::new();
    repo.add(id(7), 'a').unwrap();
    assert_eq!(repo.create('b'), Ok(id(8)));
    assert_eq!(repo.add(id(7), 'c'), Err(RepoError::Duplicate(7)));
    assert_eq!(contents(&repo), [(7, 'a'), (8, 'b')]);
}

#[test]
fn the_highest_id_stays_spent_after_deleting_saving_and_loading() {
    let mut repo = Repo::new();
    let [_, highest] = ['a', 'b'].map(|value| repo.create(value).unwrap());
    repo.delete(highest);
    let mut loaded = Repo::with_next_id(repo.next_id());
    loaded.add_many(repo.iter().map(|entity| (entity.id(), *entity))).unwrap();
    assert_eq!(loaded, repo);
    assert_eq!(loaded.create('c'), Ok(id(2)));
}

#[test]
fn running_out_is_an_error_that_renumbering_cures() {
    let mut repo = Repo::new();
    repo.add_many([(id(u32::MAX - 1), 'b'), (id(40), 'a')]).unwrap();
    assert_eq!(repo.create('c'), Ok(id(u32::MAX)));
    assert_eq!(repo.create('d'), Err(RepoError::OutOfIds));
    let mapping = repo.renumber();
    assert_eq!([40, 41, u32::MAX].map(|old| mapping.get(id(old))), [Some(id(0)), None, Some(id(2))]);
    assert_eq!(mapping.iter().nth(1), Some((id(u32::MAX - 1), id(1))));
    repo.create('d').unwrap();
    assert_eq!(contents(&repo), [(0, 'a'), (1, 'b'), (2, 'c'), (3, 'd')]);
}

#[test]
fn adding_many_is_all_or_nothing() {
    let mut repo = Repo::new();
    repo.create('a').unwrap();
    let before = repo.clone();
    assert_eq!(repo.add_many([(id(5), 'b'), (id(0), 'c')]), Err(RepoError::Duplicate(0)));
    assert_eq!(repo.add_many([(id(5), 'b'), (id(9), 'c'), (id(5), 'd')]), Err(RepoError::Duplicate(5)));
    assert_eq!(repo, before);

    let mut keyed = KeyedRepo::new();
    keyed.add("a", 1).unwrap();
    let error = keyed.add_many([("b", 2), ("a", 3)]).unwrap_err();
    assert_eq!(error.to_string(), "key \"a\" is in use");
    assert_eq!((keyed.len(), keyed["a"]), (1, 1));
}

#[test]
fn deleting_drops_the_value() {
    let value = Rc::new(());
    let (mut repo, mut keyed) = (Repo::new(), KeyedRepo::new());
    let id = repo.create(value.clone()).unwrap();
    keyed.set('k', value.clone());
    assert_eq!(
        [repo.delete(id), repo.delete(id), keyed.delete(&'k'), keyed.delete(&'k')],
        [true, false, true, false]
    );
    assert_eq!(Rc::strong_count(&value), 1);
}

#[test]
fn an_entity_reads_its_own_identity() {
    let mut repo = Repo::with_next_id(3);
    let made = repo.create_with(|id| id.to_raw() * 2).unwrap();
    assert_eq!((repo.entity(made).unwrap().id(), repo[made]), (id(3), 6));

    let mut keyed = KeyedRepo::new();
    keyed.create(String::from("orc"), String::len).unwrap();
    assert_eq!(keyed.create("orc".into(), |_| 0), Err(DuplicateKey("orc".into())));
    let orc = keyed.entity("orc").unwrap();
    assert_eq!((orc.id().as_str(), *orc), ("orc", 3));
}

#[test]
fn the_last_entity_takes_the_place_of_a_deleted_one() {
    let mut repo = Repo::new();
    repo.add_many([(id(8), 'a'), (id(0), 'b'), (id(16), 'c'), (id(24), 'd')]).unwrap();
    repo.delete(id(8));
    assert_eq!(contents(&repo), [(24, 'd'), (0, 'b'), (16, 'c')]);
    assert_eq!([8, 24, 32].map(|number| repo.get(id(number))), [None, Some(&'d'), None]);
}

#[test]
fn an_unbroken_run_of_ids_can_shrink_and_break() {
    let mut repo = Repo::with_next_id(5);
    let ids = ['a', 'b', 'c', 'd'].map(|value| repo.create(value).unwrap());
    let found =
        |repo: &Repo<char>| (3..11).map(|number| repo.get(id(number)).unwrap_or(&'.')).collect::<String>();
    assert_eq!(found(&repo), "..abcd..");
    repo.delete(ids[3]);
    assert_eq!(found(&repo), "..abc...");
    let mut other = repo.clone();
    repo.create('e').unwrap();
    other.delete(ids[0]);
    assert_eq!([found(&repo), found(&other)], ["..abc.e.", "...bc..."]);
}

#[test]
fn keyed_order_follows_the_calls_and_not_the_hashes() {
    let mut repo = KeyedRepo::new();
    repo.add_many("zebra".chars().zip(0..)).unwrap();
    assert_eq!(repo.set('b', 9), Some(2));
    repo.delete(&'e');
    assert_eq!(repo.iter().map(|entity| *entity.id()).collect::<String>(), "zabr");
}

#[test]
fn random_operations_match_a_plain_map() {
    for (seed, span) in [(1, 700), (2, 6_000), (3, 400_000), (4, u32::MAX / 2)] {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut repo, mut model) = (Repo::new(), BTreeMap::new());
        for step in 0..30_000 {
            let near = rng.next_u32() % span;
            let key = model.range(near..).next().map_or(near, |(key, _)| *key);
            match rng.next_u32() % 8 {
                0..=2 => assert_eq!(repo.set(id(near), step), model.insert(near, step)),
                3 => assert_eq!(model.insert(repo.create(step).unwrap().to_raw(), step), None),
                4 if step > 10_000 => assert_eq!(repo.take(id(key)), model.remove(&key)),
                5 => assert_eq!(repo.get_mut(id(key)), model.get_mut(&key)),
                _ => assert_eq!(repo.get(id(near)), model.get(&near)),
            }
        }
        repo.iter_mut().for_each(|(id, value)| *value ^= id.to_raw());
        model.iter_mut().for_each(|(id, value)| *value ^= id);
        assert_eq!(repo.len(), model.len());
        assert!(repo.values().eq(repo.iter().map(|entity| entity.value())));
        assert!(model.iter().all(|(key, value)| repo[id(*key)] == *value));
        assert_eq!(BTreeMap::from_iter(contents(&repo)), model);
    }
}
