//! `import` and `export` of KoGaMa models, through a saved world.

use std::fs;
use std::path::Path;
use std::process::Command;

/// A plain row of two, then a shaped cube of six materials.
const MODEL: &[u8] = b"\0\0\0\x02\xff\xff\0\x02\0\x03\x0b\x07\0\x01\0\x02\0\x03\x04\0\x64\x7c\x18\x04\x68\x64\x01\x01\x02\x03\x04\x05\xff";

/// Runs the command in `folder`, checks its exit status, and returns its messages.
#[track_caller]
fn run(folder: &Path, line: &str, status: i32) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_tilecraft"))
        .args(line.split(' '))
        .current_dir(folder)
        .output()
        .unwrap();
    let messages = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{line}: {messages}");
    messages
}

#[test]
fn a_model_survives_every_format_and_a_saved_world() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.bin"), MODEL).unwrap();
    for (from, to) in [("in.bin", "a.ktm"), ("a.ktm", "b.kscubes"), ("b.kscubes", "out.bin")] {
        run(folder.path(), &format!("import {from} w.tcw --force"), 0);
        assert_eq!(
            run(folder.path(), &format!("export w.tcw {to}"), 0),
            format!("exported 3 cubes to {to}\n")
        );
    }
    assert_eq!(fs::read(folder.path().join("out.bin")).unwrap(), MODEL);
}

#[test]
fn a_refused_export_says_why_and_leaves_the_old_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old.bin"), MODEL).unwrap();
    run(folder.path(), "new w.tcw", 0);
    run(folder.path(), "edit w.tcw fill 0,0,40000 0,0,40000 stone", 0);
    assert!(
        run(folder.path(), "export w.tcw old.bin", 1).contains("0,0,40000 does not fit in 16-bit positions")
    );
    assert!(run(folder.path(), "export w.tcw new.obj", 2).contains("cannot export to .obj"));
    assert_eq!(fs::read(folder.path().join("old.bin")).unwrap(), MODEL);
    assert_eq!(
        fs::read_dir(folder.path())
            .unwrap()
            .flatten()
            .filter(|file| !file.file_name().to_string_lossy().contains("w.tcw"))
            .count(),
        1
    );
    assert!(run(folder.path(), "export w.tcw far.kscubes", 0).contains("stone is 0"));
}

#[test]
fn a_cut_model_makes_no_world() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cut.bin"), &MODEL[..20]).unwrap();
    assert!(run(folder.path(), "import cut.bin w.tcw", 1).contains("cut.bin: byte 19: the file ends"));
    assert!(!folder.path().join("w.tcw").exists());
}
