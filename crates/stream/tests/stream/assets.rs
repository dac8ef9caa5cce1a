use crate::Jobs;
use bytes::Bytes;
use std::sync::{Arc, Mutex};
use tilecraft_stream::Budget;
use tilecraft_stream::asset::*;

fn path(text: &str) -> AssetPath {
    AssetPath::new(text).unwrap()
}

#[test]
fn a_path_is_tidied_and_cannot_leave_its_root() {
    let model = path("models\\trees/./oak.glb");
    assert_eq!(model.as_str(), "models/trees/oak.glb");
    assert_eq!(model.sibling("../../Textures/bark 1.png").unwrap().as_str(), "Textures/bark 1.png");
    for bad in [
        "",
        "a/",
        "..",
        "../a",
        "a/../../b",
        "/a",
        "\\\\host\\a",
        "C:a",
        "http://host/a",
        "a\0",
        ".. /a",
        "a/.../b",
    ] {
        assert!(AssetPath::new(bad).is_err(), "{bad:?}");
    }
    assert!(
        model
            .sibling("../../../a")
            .unwrap_err()
            .to_string()
            .starts_with("the path \"../../../a\" leaves the folder")
    );
}

#[cfg(all(unix, feature = "fs"))]
#[test]
fn a_folder_follows_links_only_within_itself() {
    let outer = tempfile::tempdir().unwrap();
    let root = outer.path().join("kit");
    std::fs::create_dir(&root).unwrap();
    for (file, link) in [(root.join("a"), "inside"), (outer.path().join("b"), "outside")] {
        std::fs::write(&file, "text").unwrap();
        std::os::unix::fs::symlink(file, root.join(link)).unwrap();
    }
    let read = |name| Folder::new(&root).read(&path(name)).map_err(|error| error.to_string());
    assert_eq!(
        [read("inside"), read("outside")],
        [Ok("text".into()), Err("it links to outside the folder".into())]
    );
}

/// Writes down what is read.
#[derive(Debug)]
struct Watched(Embedded, Mutex<Vec<String>>);

impl AssetSource for Watched {
    fn read(&self, path: &AssetPath) -> std::io::Result<Bytes> {
        self.1.lock().unwrap().push(path.to_string());
        self.0.read(path)
    }
}

#[test]
fn a_loader_reads_each_file_once_never_waits_and_stands_in_for_failures() {
    let files = [("a", "skin"), ("b", "skin"), ("c", "../skin"), ("d", ""), ("skin", "green")];
    let files = files.into_iter().fold(Embedded::new(), |all, (name, text)| all.with(path(name), text));
    let (source, jobs) = (Arc::new(Watched(files, Mutex::default())), Jobs::default());
    let mut loader =
        Loader::new(source.clone(), jobs.workers(), Bytes::from("magenta"), |own, bytes, source| {
            assert!(!bytes.is_empty(), "a decoder's own fault");
            Ok(source.read(&own.sibling(str::from_utf8(&bytes)?)?)?)
        });
    loader.preload(["e", "d", "c", "b", "a", "a"].map(path));
    assert_eq!((loader.update(Budget::UNLIMITED), loader.get(&path("a"))), (Vec::new(), None));

    jobs.run(2);
    assert_eq!(loader.update(Budget::UNLIMITED), ["b", "a"].map(|name| AssetEvent::Loaded(path(name))));
    assert_eq!(loader.progress().fraction(), 0.4);
    jobs.run(3);
    let problem =
        |event| if let AssetEvent::Failed(error) = event { error.to_string() } else { String::new() };
    let problems: Vec<_> = loader.update(Budget::UNLIMITED).into_iter().map(problem).collect();
    assert_eq!(
        problems[..2],
        ["cannot load e: there is no such file", "cannot load d: its decoder panicked"]
    );
    assert!(problems[2].contains("leaves the folder") && loader.progress().is_done());

    loader.preload([path("a")]);
    assert_eq!(["a", "c"].map(|name| Bytes::clone(loader.get(&path(name)).unwrap())), ["green", "magenta"]);
    assert_eq!(*source.1.lock().unwrap(), ["a", "skin", "b", "c", "d", "e"]);

    // The files' bytes have gone.
    loader.preload([path("skin")]);
    jobs.run(1);
    assert_eq!(source.1.lock().unwrap()[6], "skin");
}
