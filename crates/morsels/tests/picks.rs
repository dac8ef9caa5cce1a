//! The pickers' distributions, and what they refuse.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;
use tilecraft_morsels::{MAX_WEIGHT, PickError, Picker, UpdatablePicker};

/// Fails unless the picks pass a chi-squared test at about five sigma and avoid weights of zero.
#[track_caller]
fn check_distribution(weights: &[f64], mut pick: impl FnMut(&mut Xoshiro256PlusPlus) -> usize) {
    const PICKS: usize = 300_000;
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(5);
    let mut counts = vec![0.0; weights.len()];
    (0..PICKS).for_each(|_| counts[pick(&mut rng)] += 1.0);
    let total: f64 = weights.iter().sum();
    let (mut chi_squared, mut classes) = (0.0, 0.0_f64);
    for (count, weight) in counts.iter().zip(weights) {
        let expected = weight / total * PICKS as f64;
        if expected == 0.0 {
            assert_eq!(*count, 0.0, "picked a weight of zero");
        } else {
            chi_squared += (count - expected).powi(2) / expected;
            classes += 1.0;
        }
    }
    assert!(chi_squared < classes + 5.0 * (2.0 * classes).sqrt() + 5.0, "{chi_squared} over {classes}");
}

fn weight_lists() -> Vec<Vec<f64>> {
    vec![
        vec![3.0],
        vec![0.0, 1.0, 0.0, 2.0, 7.0, 0.0],
        vec![0.1; 17],
        vec![MAX_WEIGHT, MAX_WEIGHT / 2.0, 1.0],
        vec![5e-324, 0.0, 1e-323],
        (0..4_500).map(|i| f64::from(i % 7 * (1 + i / 900))).collect(),
    ]
}

#[test]
fn picks_follow_the_weights() {
    for weights in weight_lists() {
        let fixed = Picker::new(0..weights.len(), |i| weights[*i]).unwrap();
        check_distribution(&weights, |rng| *fixed.pick(rng));
        let updatable = UpdatablePicker::new(0..weights.len(), |i| weights[*i]).unwrap();
        check_distribution(&weights, |rng| *updatable.pick(rng).unwrap());
    }
}

#[test]
fn picks_follow_pushed_and_changed_weights() {
    for mut weights in weight_lists() {
        let mut picker = UpdatablePicker::new([], |_| 0.0).unwrap();
        for (i, weight) in weights.iter().enumerate() {
            assert_eq!(picker.push(i, *weight), Ok(i));
        }
        check_distribution(&weights, |rng| *picker.pick(rng).unwrap());
        weights.rotate_left(1);
        weights.iter().enumerate().for_each(|(i, weight)| picker.set_weight(i, *weight).unwrap());
        check_distribution(&weights, |rng| *picker.pick(rng).unwrap());
    }
}

#[test]
fn a_deep_tree_picks_evenly() {
    let picker = UpdatablePicker::new(0..100_000, |_| 1.0).unwrap();
    check_distribution(&[1.0; 1_000], |rng| picker.pick(rng).unwrap() % 1_000);
    check_distribution(&[1.0; 1_000], |rng| picker.pick(rng).unwrap() / 100);
}

#[test]
fn a_weight_finer_than_the_tree_bounds_gets_its_share() {
    let picker = UpdatablePicker::new([1.0, 2e-5, 1.0], |weight| *weight).unwrap();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let rare = (0..5_000_000).filter(|_| picker.pick_index(&mut rng) == Ok(1)).count();
    assert!((25..80).contains(&rare), "{rare}, where 50 are expected");
}

#[test]
fn a_huge_weight_leaves_no_trace_once_removed() {
    let mut picker = UpdatablePicker::new([1e30, 1.0, 3.0], |weight| *weight).unwrap();
    picker.set_weight(0, 0.0).unwrap();
    assert_eq!(picker.total_weight(), 4.0);
    check_distribution(&[0.0, 1.0, 3.0], |rng| picker.pick_index(rng).unwrap());
}

#[test]
fn drawing_gives_each_item_once_with_the_right_odds() {
    let deck = UpdatablePicker::new([1.0, 2.0, 0.0, 5.0], |weight| *weight).unwrap();
    // The chance to come second: the sum over every other first draw.
    let second = |w: f64| deck.items().iter().filter(|f| **f != w).map(|f| f * w / (8.0 - f)).sum();
    let odds: Vec<f64> = deck.items().iter().map(|weight| second(*weight)).collect();
    check_distribution(&odds, |rng| {
        let mut deck = deck.clone();
        deck.draw(rng).unwrap();
        deck.pick_index(rng).unwrap()
    });

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let mut deck = UpdatablePicker::new(0..600, |i| f64::from(i % 3)).unwrap();
    let mut drawn: Vec<i32> = deck.draw_many(1_000, &mut rng).into_iter().copied().collect();
    drawn.sort_unstable();
    assert!(drawn.into_iter().eq((0..600).filter(|i| i % 3 != 0)));
    assert_eq!(deck.draw(&mut rng), Err(PickError::NoCandidates));
}

#[test]
fn filtered_items_are_neither_weighed_nor_picked() {
    let picker = Picker::filtered([f64::NAN, 1.0, 3.0], |w| !w.is_nan(), |w| *w).unwrap();
    assert_eq!(picker.items(), [1.0, 3.0]);
    assert_eq!([0, u64::MAX].map(|bits| *picker.pick_by_bits(bits)), [1.0, 3.0]);
}

#[test]
fn bad_weights_and_no_candidates_are_errors() {
    for bad in [-1.0, f64::NAN, f64::INFINITY, f64::MAX] {
        let named = |result| matches!(result, Some(PickError::BadWeight { index: 1, .. }));
        assert!(named(Picker::new([1.0, bad], |w| *w).err()));
        assert!(named(UpdatablePicker::new([1.0, bad], |w| *w).err()));
        let mut picker = UpdatablePicker::new([1.0, 2.0], |w| *w).unwrap();
        assert!(named(picker.set_weight(1, bad).err()));
        assert!(picker.push(0.0, bad).is_err());
        assert_eq!(picker.set_weight(2, 1.0), Err(PickError::NoSuchItem(2)));
        assert_eq!((picker.items().len(), picker.weight(1), picker.weight(2)), (2, Some(2.0), None));
    }
    assert_eq!(Picker::new([0.0; 0], |w| *w).err(), Some(PickError::NoCandidates));
    assert_eq!(Picker::new([0.0; 3], |w| *w).err(), Some(PickError::NoCandidates));
    assert_eq!(Picker::filtered([1.0], |_| false, |w| *w).err(), Some(PickError::NoCandidates));
}
