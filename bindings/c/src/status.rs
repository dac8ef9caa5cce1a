//! Failures, as a status and a message.

use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use tilecraft::codec::file::{FileError, FileErrorKind};
use tilecraft::morsels::{BufferError, StoreError};
use tilecraft::nav::NavError;
use tilecraft::script::{ScriptError, VerbError};
use tilecraft::{ShapeError, TilesetError, WorldError};

/// How a call ended. After any but `TC_OK`, `tc_last_error` says why.
pub type TcStatus = u32;
/// It did what was asked.
pub const TC_OK: TcStatus = 0;
/// A pointer is null, a string is not UTF-8, or a value makes no sense.
pub const TC_INVALID_ARGUMENT: TcStatus = 1;
/// A handle is null, has been freed, is of another type, or belongs to a world that has been freed.
pub const TC_BAD_HANDLE: TcStatus = 2;
/// The buffer is too short. `count` says how many items it must hold.
pub const TC_SHORT_BUFFER: TcStatus = 3;
/// The answer lies in chunks that are not in memory. Wait for a stream, or use a call or a view that is `_blocking`.
pub const TC_NOT_LOADED: TcStatus = 4;
/// A source has yet to bring the bytes. Make the call again later.
pub const TC_PENDING: TcStatus = 5;
/// A world, a savegame or a tileset could not be read or written, or is damaged.
pub const TC_FILE: TcStatus = 6;
/// The world refused an edit or a question, as for a name that it does not have.
pub const TC_REFUSED: TcStatus = 7;
/// The library was built without this, or the file needs a later version.
pub const TC_UNSUPPORTED: TcStatus = 8;
/// The library has a bug. The handles of that call may fail from now on, and can still be freed.
pub const TC_PANIC: TcStatus = 9;

/// Why a call failed.
#[derive(Debug)]
pub struct Failure {
    status: TcStatus,
    message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    /// `status` is not `TC_OK`.
    pub fn new(status: TcStatus, message: impl Display) -> Self {
        Self { status, message: message.to_string() }
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(TC_INVALID_ARGUMENT, message)
    }

    #[cfg(not(all(feature = "fs", feature = "http")))]
    pub(crate) fn lacking(feature: &str) -> Self {
        Self::new(TC_UNSUPPORTED, format_args!("the library was built without the feature `{feature}`"))
    }
}

fn of_file(error: &FileError) -> TcStatus {
    match error.kind() {
        FileErrorKind::Io { error, .. } if error.kind() == ErrorKind::WouldBlock => TC_PENDING,
        _ if error.is_unsupported() => TC_UNSUPPORTED,
        _ => TC_FILE,
    }
}

pub(crate) fn of_world(error: &WorldError) -> TcStatus {
    match error {
        WorldError::NotLoaded(_) => TC_NOT_LOADED,
        WorldError::File(error) => of_file(error),
        WorldError::Buffer(error) => match &**error {
            BufferError::Source(cause) => cause.downcast_ref().map_or(TC_FILE, of_file),
            _ => TC_FILE,
        },
        _ if error.is_unsupported() => TC_UNSUPPORTED,
        WorldError::Text(_) | WorldError::Tileset(_) | WorldError::Open(_) | WorldError::Save(_) => TC_FILE,
        WorldError::Shape(_) => TC_INVALID_ARGUMENT,
        _ => TC_REFUSED,
    }
}

fn of_verb(error: &VerbError) -> TcStatus {
    if let VerbError::World(error) = error { of_world(error) } else { TC_REFUSED }
}

fn of_route(error: &NavError) -> TcStatus {
    match error {
        NavError::NotLoaded(_) => TC_NOT_LOADED,
        NavError::Range { .. } | NavError::NoCell(_) => TC_INVALID_ARGUMENT,
        NavError::World(error) => of_world(error),
        _ => TC_REFUSED,
    }
}

macro_rules! failures {
    ($($error:ty => $status:expr,)*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                let status: fn(&$error) -> TcStatus = $status;
                Self::new(status(&error), &error)
            }
        }
    )*};
}

failures! {
    WorldError => of_world,
    FileError => of_file,
    VerbError => of_verb,
    NavError => of_route,
    ScriptError => |error| of_verb(&error.cause),
    TilesetError => |_| TC_FILE,
    StoreError => |_| TC_REFUSED,
    ShapeError => |_| TC_INVALID_ARGUMENT,
    tilecraft_arrays::BadScale => |_| TC_INVALID_ARGUMENT,
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
    pub(crate) static CALLER: Cell<Caller> = const { Cell::new(Caller::Nobody) };
}

/// Whose call a thread is serving.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caller {
    Nobody,
    /// The host has called the library.
    Host,
    /// The library has called one of the host's functions, and may hold a world's lock.
    Library,
}

/// Runs the body of an exported function, and lets no panic out.
pub fn guard(body: impl FnOnce() -> Result<(), Failure>) -> TcStatus {
    if CALLER.get() == Caller::Library {
        return report(Failure::new(TC_REFUSED, "a source's functions may not call the library"));
    }
    let before = CALLER.replace(Caller::Host);
    let outcome = catch_unwind(AssertUnwindSafe(body));
    CALLER.set(before);
    match outcome {
        Ok(Ok(())) => TC_OK,
        Ok(Err(failure)) => report(failure),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            report(Failure::new(
                TC_PANIC,
                format_args!("Tilecraft panicked: {}", text.unwrap_or("no message")),
            ))
        }
    }
}

#[cold]
fn report(Failure { status, message }: Failure) -> TcStatus {
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending has nowhere to keep it.
    _ = MESSAGE.try_with(|last| last.replace(message));
    status
}

/// The message of the last call that failed on this thread, in UTF-8; empty if none has. It is valid until the next one fails.
#[unsafe(no_mangle)]
pub extern "C" fn tc_last_error() -> *const c_char {
    MESSAGE.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Rises whenever a struct or a function of this header changes.
pub const TC_INTERFACE: u32 = 1;

/// The `TC_INTERFACE` that the library was built with. A program that has another must call nothing else.
#[unsafe(no_mangle)]
pub extern "C" fn tc_interface() -> u32 {
    TC_INTERFACE
}
