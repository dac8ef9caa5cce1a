//! Handles. Each is a number that looks like a pointer, so one that is stale is found out and never followed.

use crate::status::{Failure, Outcome, TC_BAD_HANDLE, TC_PANIC};
use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

struct Table {
    last: usize,
    live: BTreeMap<usize, Arc<dyn Any + Send + Sync>>,
}

static TABLE: RwLock<Table> = RwLock::new(Table { last: 0, live: BTreeMap::new() });

/// A handle as another value keeps it. It does not keep its own value alive.
#[derive(Debug)]
pub(crate) struct Handle<T>(usize, PhantomData<fn() -> T>);

impl<T: Any + Send + Sync> Handle<T> {
    pub(crate) fn of(handle: *const T) -> Self {
        Self(handle.addr(), PhantomData)
    }

    pub(crate) fn get(&self) -> Outcome<Arc<T>> {
        let found = TABLE.read().unwrap_or_else(PoisonError::into_inner).live.get(&self.0).cloned();
        found.and_then(|own| own.downcast().ok()).ok_or_else(|| self.bad())
    }

    #[cold]
    fn bad(&self) -> Failure {
        let name = type_name::<T>().rsplit(':').next().unwrap_or_default();
        let fault = if self.0 == 0 { "is null" } else { "has been freed, or never was one" };
        Failure::new(TC_BAD_HANDLE, format_args!("the {name} {fault}"))
    }
}

pub(crate) fn new<T: Any + Send + Sync>(value: T) -> *mut T {
    let Table { last, live } = &mut *TABLE.write().unwrap_or_else(PoisonError::into_inner);
    // Only with 32 bits do the numbers ever come round.
    while {
        *last = last.wrapping_add(1);
        *last == 0 || live.contains_key(last)
    } {}
    live.insert(*last, Arc::new(value));
    std::ptr::without_provenance_mut(*last)
}

pub(crate) fn get<T: Any + Send + Sync>(handle: *const T) -> Outcome<Arc<T>> {
    Handle::of(handle).get()
}

/// The value goes once no call is using it, and never while the table is locked.
pub(crate) fn free<T: Any + Send + Sync>(handle: *mut T) -> Outcome {
    let _value = get(handle)?;
    let removed = TABLE.write().unwrap_or_else(PoisonError::into_inner).live.remove(&handle.addr());
    removed.map(drop).ok_or_else(|| Handle::of(handle).bad())
}

pub(crate) fn lock<T>(value: &Mutex<T>) -> Outcome<MutexGuard<'_, T>> {
    value.lock().map_err(|_| Failure::new(TC_PANIC, "an earlier call panicked, so this can only be freed"))
}
