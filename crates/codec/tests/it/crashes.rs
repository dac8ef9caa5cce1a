//! After a crash at any step of creating, saving, compacting or recovering, the file opens as the
//! last finished save or the one under way.

use crate::disk::{Disk, State};
use crate::support::{Random, World};
use tilecraft_codec::file::{FileErrorKind, WorldFile, new_header};

/// How many ways the power is lost at each step.
const CRASHES_PER_STEP: usize = 4;

struct Trial {
    random: Random,
    crash_points: usize,
    /// How many of those left the earlier world, and how many a later one.
    outcomes: [usize; 2],
}

impl Trial {
    fn new(seed: u64) -> Self {
        Self { random: Random(seed), crash_points: 0, outcomes: [0; 2] }
    }

    /// Crashes at each of `steps`. `None` among the `allowed` outcomes stands for no file at all.
    fn crash(&mut self, steps: &[State], allowed: &[Option<&World>], depth: usize) {
        for state in steps {
            self.crash_points += 1;
            for _ in 0..CRASHES_PER_STEP {
                let file = state.after_crash(&mut self.random);
                let world = file.clone().map(|file| World::from_bytes(file).expect("the file opens"));
                let outcome = allowed.iter().position(|allowed| *allowed == world.as_ref());
                self.outcomes[outcome.expect("the world is one of the allowed saves").min(1)] += 1;
                if let Some(file) = file.filter(|_| depth > 0 && self.random.one_in(8)) {
                    self.recover(State::holding(file), &[world.as_ref()], depth - 1);
                }
            }
            // The process dies, and what it wrote stays in the system's cache, unsynced.
            if depth > 0 && state.has_file() && self.random.one_in(3) {
                self.recover(state.clone(), allowed, depth - 1);
            }
        }
    }

    /// Recovers and saves again, crashing in both.
    fn recover(&mut self, state: State, allowed: &[Option<&World>], depth: usize) {
        let disk = Disk::new(state);
        let mut file = WorldFile::open(disk.clone()).unwrap();
        let before = World::read(file.reader()).unwrap();
        assert!(allowed.contains(&Some(&before)));
        self.crash(&disk.take_steps(), allowed, depth);

        let mut after = before.clone();
        file.commit(&after.edit(&mut self.random, 3, 2)).unwrap();
        self.crash(&disk.take_steps(), &[allowed, &[Some(&after)]].concat(), 0);
        self.crash(&[disk.state()], &[Some(&after)], 0);
        assert_eq!(file.reader().check().unwrap().damage, []);
    }
}

#[test]
fn power_loss_at_ten_thousand_points() {
    let (mut trial, mut compactions) = (Trial::new(1), 0);
    while trial.crash_points < 12_000 {
        let (disk, mut world) = (Disk::new(State::default()), World::default());
        let (edits, reach) = if trial.random.one_in(8) { (200, 5) } else { (10, 2) };
        let contents = world.edit(&mut trial.random, edits, reach);
        let mut file = WorldFile::create(disk.clone(), &new_header(), &contents).unwrap();
        file.set_auto_compaction(Some(0));
        trial.crash(&disk.take_steps(), &[None, Some(&world)], 2);

        for _ in 0..8 {
            let before = world.clone();
            if trial.random.one_in(6) {
                file.compact().unwrap();
            } else {
                let committed = file.commit(&world.edit(&mut trial.random, 6, reach)).unwrap();
                compactions += committed.compaction.map(Result::unwrap).iter().count();
            }
            trial.crash(&disk.take_steps(), &[Some(&before), Some(&world)], 2);
            trial.crash(&[disk.state()], &[Some(&world)], 0);
        }
    }
    assert!(compactions > 5 && trial.outcomes.iter().all(|count| *count > 1000), "{:?}", trial.outcomes);
}

#[test]
fn a_full_disk_or_failed_sync_keeps_the_old_save_and_the_batch() {
    let (mut trial, mut failures) = (Trial::new(2), 0);
    for _ in 0..60 {
        let (disk, mut saved) = (Disk::new(State::default()), World::default());
        let contents = saved.edit(&mut trial.random, 10, 2);
        let mut file = WorldFile::create(disk.clone(), &new_header(), &contents).unwrap();
        file.set_auto_compaction(Some(0));
        disk.take_steps();
        for _ in 0..8 {
            let mut edited = saved.clone();
            let batch = edited.edit(&mut trial.random, 6, 2);
            loop {
                disk.fail(
                    trial.random.bits() & trial.random.bits() & trial.random.bits(),
                    trial.random.bits(),
                );
                let outcome = file.commit(&batch);
                trial.crash(&disk.take_steps(), &[Some(&saved), Some(&edited)], 0);
                let Err(error) = outcome else { break };
                assert!(matches!(error.kind(), FileErrorKind::Io { .. }), "{error}");
                assert!(error.to_string().starts_with("pretend disk: cannot "), "{error}");
                assert_eq!(World::read(file.reader()).unwrap(), saved);
                failures += 1;
            }
            saved = edited;
            trial.crash(&[disk.state()], &[Some(&saved)], 0);
        }
    }
    assert!(failures > 100);
}
