//! Work on rayon's threads, where there are any.

use std::sync::{Mutex, PoisonError};

/// `work` for each item, in their order. A single item is done on the caller's thread.
pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    for_each(items.len(), &|index| {
        let result = work(&items[index]);
        *results[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(result);
    });
    results.into_iter().filter_map(|result| result.into_inner().ok()?).collect()
}

/// Not generic, so that rayon's machinery is compiled once.
fn for_each(count: usize, work: &(dyn Fn(usize) + Sync)) {
    #[cfg(feature = "rayon")]
    if count > 1 {
        use rayon::iter::{IntoParallelIterator, ParallelIterator};
        return (0..count).into_par_iter().for_each(work);
    }
    (0..count).for_each(work);
}
