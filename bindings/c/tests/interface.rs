//! What a test in C cannot see. `cargo xtask bindings` runs those.

// It calls the library as C does.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::mem::MaybeUninit;
use tilecraft_c::{TC_OK, TC_PANIC, TcBudget, TcSpace, TcViewer};

fn last_error() -> String {
    // SAFETY: It is never null, and no call fails before it has been copied.
    unsafe { CStr::from_ptr(tilecraft_c::tc_last_error()) }.to_string_lossy().into_owned()
}

#[test]
fn a_panic_becomes_a_status() {
    assert_eq!(tilecraft_c::guard(|| panic!("a bug\0{}", 7)), TC_PANIC);
    assert_eq!(last_error(), "Tilecraft panicked: a bug\\07");
}

#[test]
fn a_frame_in_which_nothing_changed_allocates_nothing() {
    let mut world = tilecraft::World::new();
    tilecraft::script::run_blocking(&mut world, "fill 0,0,0 9,0,9 grass\npath lane road 0,4 9,4").unwrap();
    let world = tilecraft_c::adopt(world, Vec::new(), &TcSpace::default()).unwrap();
    let (mut stream, mut frame) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    assert_eq!(tilecraft_c::tc_stream_new(world, None, Some(&mut stream)), TC_OK);
    let (viewer, budget) =
        (TcViewer { radius: 30.0, ..TcViewer::default() }, TcBudget { milliseconds: 1.0, chunks: 0 });
    // SAFETY: There is one viewer, and each call writes its result.
    let mut update = || unsafe {
        let status =
            tilecraft_c::tc_stream_update(stream.assume_init(), &viewer, 1, Some(&budget), Some(&mut frame));
        assert_eq!(status, TC_OK);
        frame.assume_init().is_settled
    };
    while !update() {}
    assert_eq!(allocation_counter::measure(|| assert!(update())).count_total, 0);
}
