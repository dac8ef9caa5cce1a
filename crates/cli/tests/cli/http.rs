//! Worlds on a web server: nginx, and a server of our own that goes wrong on request. Both are on loopback.

use crate::Folder;
use crate::nginx::Nginx;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tilecraft::live::Joining;
use tilecraft::stream::asset::{AssetPath, AssetSource};
use tilecraft::stream::http::{HttpOptions, RemoteFolder};
use tilecraft::stream::{Event, Viewer, Workers};
use tilecraft::{CellBox, IfExists, Stream, StreamOptions, Tileset, World};

/// A folder with `site/worlds/w.tcw`, which is some 150 kB of hills, and its tileset in `site/art`.
pub(crate) fn site() -> Folder {
    let folder = Folder::new();
    ["site/worlds", "site/art"]
        .into_iter()
        .for_each(|path| std::fs::create_dir_all(folder.path(path)).unwrap());
    folder.write("site/art/lava#1.toml", "extends = \"starter\"\n[kinds.lava]\ncolour = \"#ff5a1f\"\n");
    folder.ok("new site/worlds/w.tcw --hills 1e7 --tileset site/art/lava#1.toml");
    folder.ok("edit site/worlds/w.tcw fill 0,99,0 3,99,0 lava");
    folder
}

/// How many chunks of the whole world came, and why the others did not.
fn stream_all(world: &mut World, stream: &mut Stream) -> (usize, Vec<String>) {
    let events = stream.settle_blocking(world, &[Viewer::region(CellBox::EVERYWHERE)]);
    let failures = events.iter().filter_map(|event| {
        if let Event::Failed { error, .. } = event { Some(error.to_string()) } else { None }
    });
    (events.iter().filter(|event| matches!(event, Event::Entered { .. })).count(), failures.collect())
}

#[test]
#[ignore = "needs nginx; `cargo xtask test` runs it where that is installed"]
fn nginx_serves_a_world_in_few_range_requests() {
    let folder = site();
    let nginx = Nginx::start(
        &folder,
        "; root site; location /whole/ { alias site/; max_ranges 0; } location = /latest { return 301 /worlds/w.tcw; }",
    );
    let host = format!("http://127.0.0.1:{}", nginx.1);
    let url = format!("{host}/worlds/w.tcw");
    let requests = || String::from_utf8(folder.read("access.log")).unwrap().lines().count();

    let mut world = World::open_url(&url, HttpOptions::default()).unwrap();
    let mut stream = Stream::new(&mut world, Workers::rayon(), StreamOptions::default());
    let (chunks, failures) = stream_all(&mut world, &mut stream);
    assert_eq!(
        (chunks, failures),
        (folder.info("site/worlds/w.tcw")["chunks"].as_u64().unwrap() as usize, Vec::new())
    );
    assert!(requests() < chunks / 3, "{} requests for {chunks} chunks", requests());

    for command in ["dump {} --region 0,60,0 9,99,9", "info {} --json", "explain {} 0,99,0"] {
        assert_eq!(
            folder.ok(&command.replace("{}", &url)),
            folder.ok(&command.replace("{}", "site/worlds/w.tcw"))
        );
    }
    for command in [
        "check {}",
        "fly {} --distance 9 --radius 40",
        "render {} a.png --size 16x16 --region 0,0,0 9,99,9",
        "export {} copy.tcw",
        "diff {} site/worlds/w.tcw",
    ] {
        folder.ok(&command.replace("{}", &url));
    }
    folder.fails(&format!("edit {url} erase 0,0,0 0,0,0"), 1, "can only be read");
    folder.fails(
        &format!("info {host}/none.tcw"),
        1,
        "none.tcw: cannot fetch: the server answered 404 Not Found",
    );
    folder.ok(&format!("diff {host}/whole/worlds/w.tcw site/worlds/w.tcw"));
    folder.ok(&format!("check {host}/latest"));

    let mut world = World::open_url(&url, HttpOptions::default()).unwrap();
    folder.ok("edit site/worlds/w.tcw erase 0,0,0 9,9,9");
    let error = world.load_area_blocking(CellBox::EVERYWHERE).unwrap_err().to_string();
    assert_eq!(
        error,
        format!("{url}: cannot read: the file changed on the server since it was opened; open it again")
    );
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    Status(u16),
    HangUp,
    Silence,
    CutShort,
    Stall,
    WrongRange,
    OtherVersion,
    FlippedBits,
    Brotli,
    Redirect,
}

/// Serves one file under every name. Each request takes the next fault, while there are any.
struct Faulty {
    url: String,
    faults: Arc<Mutex<Vec<Fault>>>,
    paths: Arc<Mutex<Vec<String>>>,
}

impl Faulty {
    fn start(file: Vec<u8>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let server = Self { url, faults: Arc::default(), paths: Arc::default() };
        let (faults, paths, file) = (server.faults.clone(), server.paths.clone(), Arc::new(file));
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let head: Vec<_> = BufReader::new(&socket)
                    .lines()
                    .map_while(Result::ok)
                    .take_while(|line| !line.is_empty())
                    .collect();
                paths
                    .lock()
                    .unwrap()
                    .extend(head.first().and_then(|line| line.split(' ').nth(1)).map(str::to_owned));
                let (fault, file) = (faults.lock().unwrap().pop(), file.clone());
                std::thread::spawn(move || answer(socket, &head, &file, fault));
            }
        });
        server
    }

    fn with(&self, faults: impl IntoIterator<Item = Fault>) -> &Self {
        (*self.faults.lock().unwrap(), *self.paths.lock().unwrap()) =
            (faults.into_iter().collect(), Vec::new());
        self
    }

    fn open(&self, timeout: Duration) -> Result<World, String> {
        let options = HttpOptions::default().with_timeout(timeout).with_retries(2, Duration::from_millis(1));
        World::open_url(&format!("{}/w.tcw?signature=secret", self.url), options)
            .map_err(|error| error.to_string())
    }
}

fn answer(mut socket: TcpStream, head: &[String], file: &[u8], fault: Option<Fault>) -> std::io::Result<()> {
    let range = head.iter().find_map(|line| {
        let (from, to) = line.strip_prefix("range: bytes=")?.split_once('-')?;
        Some((from.parse::<usize>().ok()?, to.parse::<usize>().ok()?.min(file.len() - 1)))
    });
    let (mut from, to) = range.unwrap_or((0, file.len() - 1));
    from += usize::from(matches!(fault, Some(Fault::WrongRange)));
    let (mut status, mut body, mut extra) =
        (if range.is_some() { 206 } else { 200 }, file[from..=to].to_vec(), "ETag: \"1\"");
    let length = body.len();
    match fault {
        Some(Fault::HangUp) => return Ok(()),
        Some(Fault::Silence) => return std::io::copy(&mut socket, &mut std::io::sink()).map(drop),
        Some(Fault::Status(own)) => status = own,
        Some(Fault::CutShort | Fault::Stall) => body.truncate(length / 2),
        Some(Fault::OtherVersion) => extra = "ETag: \"2\"",
        Some(Fault::FlippedBits) => body.iter_mut().for_each(|byte| *byte ^= 1),
        Some(Fault::Brotli) => extra = "Content-Encoding: br",
        Some(Fault::Redirect) => (status, extra) = (302, "Location: /moved"),
        Some(Fault::WrongRange) | None => {}
    }
    let range = format!("Content-Range: bytes {from}-{to}/{}", file.len());
    write!(
        socket,
        "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{range}\r\n{extra}\r\n\r\n"
    )?;
    socket.write_all(&body)?;
    if let Some(Fault::Stall) = fault {
        std::io::copy(&mut socket, &mut std::io::sink())?;
    }
    Ok(())
}

const PATIENT: Duration = Duration::from_secs(60);

fn faulty() -> Faulty {
    let folder = Folder::new();
    folder.ok("new w.tcw --hills 4e6");
    Faulty::start(folder.read("w.tcw"))
}

#[test]
fn passing_faults_are_retried_a_bounded_number_of_times_and_lasting_ones_are_not() {
    let server = faulty();
    for (fault, attempts, words) in [
        (Fault::Status(503), 3, "the server answered 503 Service Unavailable (attempts: 3)"),
        (Fault::Status(429), 3, "429 Too Many Requests"),
        (Fault::HangUp, 3, "the connection failed"),
        (Fault::CutShort, 3, "(attempts: 3)"),
        (Fault::Status(403), 1, "the server answered 403 Forbidden"),
        (Fault::WrongRange, 1, "asked for bytes 0-16383, the server sent \"bytes 1-16383/"),
    ] {
        let error = server.with([fault; 9]).open(PATIENT).unwrap_err();
        assert!(
            error.starts_with(&format!("{}/w.tcw: cannot fetch: ", server.url)) && error.contains(words),
            "{fault:?}: {error}"
        );
        assert_eq!(server.paths.lock().unwrap().len(), attempts, "{fault:?}");
        assert_eq!(server.with([fault; 2]).open(PATIENT).is_ok(), attempts > 1, "{fault:?}");
    }
    let error = server.with([Fault::Brotli; 9]).open(PATIENT).unwrap_err();
    assert!(error.ends_with("serve it plain or as gzip"), "{error}");
    let error = server.with([Fault::Redirect; 99]).open(PATIENT).unwrap_err();
    assert!(error.ends_with("it redirects more than 10 times"), "{error}");
    assert!(server.with([Fault::Redirect]).open(PATIENT).is_ok());
    for fault in [Fault::Silence, Fault::Stall] {
        let error = server.with([fault; 9]).open(Duration::from_millis(150)).unwrap_err();
        assert!(error.ends_with("the server took too long (attempts: 3)"), "{fault:?}: {error}");
    }
}

#[test]
fn a_fault_while_streaming_is_an_event_and_a_retry_fills_the_gap() {
    let server = faulty();
    let mut world = server.open(PATIENT).unwrap();
    let mut stream = Stream::new(&mut world, Workers::blocking(), StreamOptions::TILES);
    let (all, _) = stream_all(&mut world, &mut stream);
    for (fault, words) in [
        (Fault::Status(500), "500"),
        (Fault::OtherVersion, "the file changed"),
        (Fault::FlippedBits, "is damaged"),
    ] {
        let mut world = server.with([]).open(PATIENT).unwrap();
        let mut stream = Stream::new(&mut world, Workers::blocking(), StreamOptions::TILES);
        server.with([fault; 999]);
        let (first, failures) = stream_all(&mut world, &mut stream);
        assert!(
            first + failures.len() >= all && failures.iter().all(|error| error.contains(words)),
            "{failures:?}"
        );
        assert!(first < all && !stream.is_ready(CellBox::EVERYWHERE));
        server.with([]);
        stream.retry_failed(&mut world);
        assert_eq!(stream_all(&mut world, &mut stream), (all - first, Vec::new()));
    }
}

#[test]
fn assets_on_the_web_stay_in_their_folder_and_on_their_host() {
    let server = Faulty::start(b"an asset".to_vec());
    let worlds = RemoteFolder::around(
        &format!("{}/game/worlds/w.tcw?signature=secret", server.url),
        HttpOptions::default(),
    );
    let (art, path) = (worlds.folder("../art").unwrap(), AssetPath::new("%2e%2e/a b?.glb").unwrap());
    assert_eq!(art.read(&path).unwrap(), "an asset");
    assert_eq!(*server.paths.lock().unwrap(), ["/game/art/%252e%252e/a%20b%3F.glb"]);
    assert!(
        ["../../..", "/art", "//other", "http://other/art"].iter().all(|path| worlds.folder(path).is_none())
    );
    server.with([Fault::Redirect]);
    let unsigned = RemoteFolder::new(&format!("{}/game/art", server.url), HttpOptions::default());
    assert!(unsigned.read(&path).unwrap_err().to_string().ends_with("/moved, which is outside its folder"));
    assert_eq!(server.paths.lock().unwrap().len(), 1);
}

#[test]
fn no_message_or_debug_output_holds_a_password_or_a_query() {
    let folder = site();
    let secret = |server: &Faulty, scheme: &str| {
        format!("{scheme}://me:SECRET@{}/worlds/w.tcw?token=SECRET", &server.url["http://".len()..])
    };
    let mut damaged = folder.read("site/worlds/w.tcw");
    damaged.last_mut().into_iter().for_each(|byte| *byte ^= 3);
    let [whole, damaged] =
        [Folder::with_world("fill 0,0,0 1,0,1 grass").read("w.tcw"), damaged].map(Faulty::start);
    let (good, bad) = (secret(&whole, "http"), secret(&damaged, "http"));

    let world = World::open_url(&good, HttpOptions::default()).unwrap();
    let assets = RemoteFolder::around(&good, HttpOptions::default());
    let tileset = tilecraft::Settings::default().with_tileset(&good);
    let shown = format!(
        "{:?}",
        (
            (&world, world.reader(), &assets, AssetPath::new(&good)),
            (World::open(&good), World::open_read_only(&good), World::new().save_as(&good, IfExists::Refuse)),
            (Tileset::open(&good), World::with_settings(tileset, Tileset::starter()).unwrap_err()),
            (Joining::open(&secret(&whole, "ws"), None), Joining::open(&good, None)),
        )
    );
    assert!(!shown.contains("SECRET") && shown.contains(&whole.url), "{shown}");

    // A damaged world can be checked and salvaged where it is.
    assert!(folder.fails(&format!("check {bad} --salvage whole.tcw"), 1, &damaged.url).contains("salvaged"));
    let no_scheme = good.replace("http://", "");
    for url in [&bad, &secret(&whole, "ws"), &no_scheme, &good.replace("me:SECRET", "me:SECRET/x")] {
        for line in [
            "check {}",
            "pack {} p.tcw",
            "export {} o.bin",
            "export whole.tcw {}",
            "edit {} erase 0,0,0 0,0,0",
            "edit whole.tcw {}",
            "edit whole.tcw --script {}",
            "compact {}",
            "import {} new.tcw",
            "new new.tcw --tileset={}",
            "info whole.tcw {}",
            "explain whole.tcw {}",
            "merge whole.tcw {} whole.tcw",
            "{}",
        ] {
            let run = folder.run(&line.replace("{}", url), "");
            let said = run.out + &run.err;
            assert!(run.status != Some(0) && !said.contains("SECRET"), "{line}: {said}");
        }
    }
}
