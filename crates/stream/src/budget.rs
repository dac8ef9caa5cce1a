//! How much one update may do.

use std::time::Duration;

/// A clock, as the time since any fixed moment.
pub type Clock = fn() -> Duration;

/// How much one update may do. Whatever the budget, an update that has work makes some progress.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    count: usize,
    deadline: Option<(Duration, Clock)>,
}

impl Budget {
    /// Everything that can be done without waiting.
    pub const UNLIMITED: Self = Self::count(usize::MAX);

    /// Delivers this many chunks or assets at most.
    pub const fn count(count: usize) -> Self {
        Self { count, deadline: None }
    }

    /// Starts nothing new once this long has passed from now, so make one for each frame.
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    pub fn time(time: Duration) -> Self {
        static EPOCH: std::sync::LazyLock<std::time::Instant> =
            std::sync::LazyLock::new(std::time::Instant::now);
        Self::time_by(time, || EPOCH.elapsed())
    }

    /// Like `time`, by a clock of your own, as a browser needs.
    pub fn time_by(time: Duration, clock: Clock) -> Self {
        Self { count: usize::MAX, deadline: Some((clock().saturating_add(time), clock)) }
    }

    /// With a limit on the count as well.
    #[must_use]
    pub const fn and_count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// Whether it limits time.
    pub fn has_deadline(&self) -> bool {
        self.deadline.is_some()
    }

    /// Whether its time has passed.
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|(deadline, clock)| clock() >= deadline)
    }

    /// Counts one delivery.
    pub fn spend(&mut self) {
        self.count = self.count.saturating_sub(1);
    }

    /// Whether it allows no more deliveries.
    pub fn is_counted_out(&self) -> bool {
        self.count == 0
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.is_counted_out() || self.is_late()
    }
}
