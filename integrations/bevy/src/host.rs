//! Where slow work runs. A browser has one thread, which must never wait.

use bevy::platform::time::Instant;
use std::sync::LazyLock;
use std::time::Duration;
use tilecraft::stream::Budget;

pub(crate) use place::{Save, workers};

pub(crate) fn budget(time: Duration) -> Budget {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Budget::time_by(time, || START.elapsed())
}

#[cfg(not(target_arch = "wasm32"))]
mod place {
    use bevy::tasks::futures::check_ready;
    use bevy::tasks::{AsyncComputeTaskPool, IoTaskPool, Task, TaskPool, block_on};
    use tilecraft::stream::Workers;
    use tilecraft::{SaveJob, SaveOutcome};

    pub(crate) fn workers() -> Workers {
        Workers::new(|job| {
            AsyncComputeTaskPool::get_or_init(TaskPool::default).spawn(async { job() }).detach()
        })
    }

    pub(crate) struct Save(Task<SaveOutcome>);

    impl Save {
        pub(crate) fn start(job: SaveJob) -> Self {
            Self(IoTaskPool::get().spawn(async move { job.run() }))
        }

        pub(crate) fn check(&mut self) -> Option<SaveOutcome> {
            check_ready(&mut self.0)
        }

        pub(crate) fn finish(self) -> Option<SaveOutcome> {
            Some(block_on(self.0))
        }
    }
}

#[cfg(target_arch = "wasm32")]
mod place {
    use tilecraft::stream::Workers;
    use tilecraft::{SaveJob, SaveOutcome};

    /// Bevy's pools would run every job at the frame's end, whatever the budget.
    pub(crate) fn workers() -> Workers {
        Workers::blocking()
    }

    pub(crate) struct Save(Option<SaveOutcome>);

    impl Save {
        pub(crate) fn start(job: SaveJob) -> Self {
            Self(Some(job.run()))
        }

        pub(crate) fn check(&mut self) -> Option<SaveOutcome> {
            self.0.take()
        }

        pub(crate) fn finish(self) -> Option<SaveOutcome> {
            self.0
        }
    }
}
