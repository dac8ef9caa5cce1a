//! Work on rayon's threads where there are any.

/// `work` for each item, in their order.
pub(crate) fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync + Send) -> Vec<U> {
    #[cfg(feature = "rayon")]
    return rayon::iter::ParallelIterator::collect(rayon::iter::ParallelIterator::map(
        rayon::iter::IntoParallelIterator::into_par_iter(items),
        work,
    ));
    #[cfg(not(feature = "rayon"))]
    items.iter().map(work).collect()
}
