//! A limit on a rate.

use std::time::{Duration, Instant};

/// A bucket that refills at a steady rate and holds one second's worth. It can be overdrawn, so one large
/// piece of work passes, and is paid for by waiting afterwards.
#[derive(Debug)]
pub(super) struct Throttle {
    per_second: f64,
    level: f64,
    at: Instant,
}

impl Throttle {
    pub(super) fn new(per_second: u32, now: Instant) -> Self {
        let per_second = f64::from(per_second.max(1));
        Self { per_second, level: per_second, at: now }
    }

    pub(super) fn available(&mut self, now: Instant) -> usize {
        let refill = now.saturating_duration_since(self.at).as_secs_f64() * self.per_second;
        (self.level, self.at) = ((self.level + refill).min(self.per_second), now);
        self.level as usize
    }

    pub(super) fn spend(&mut self, amount: usize) {
        self.level -= amount as f64;
    }

    /// How long until something is available.
    pub(super) fn delay(&self) -> Duration {
        Duration::from_secs_f64((1.0 - self.level).max(0.0) / self.per_second)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overdraft_is_paid_for_by_waiting_and_idle_time_earns_one_second_at_most() {
        let start = Instant::now();
        let mut throttle = Throttle::new(100, start);
        throttle.spend(299);
        assert_eq!((throttle.available(start), throttle.delay()), (0, Duration::from_secs(2)));
        assert_eq!(throttle.available(start + Duration::from_millis(2500)), 51);
        assert_eq!(throttle.available(start + Duration::from_secs(3600)), 100);
    }
}
