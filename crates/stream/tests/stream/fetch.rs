//! What static hosts do, on a transport that answers from a function and only counts its pauses.

use std::cell::{Cell, RefCell};
use std::io;
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use tilecraft_stream::Bytes;
use tilecraft_stream::asset::AssetPath;
use tilecraft_stream::fetch::{Answer, Failure, File, Request, Transport};

const SIZE: u64 = 5000;

struct Host<F> {
    /// Changes the answer of a plain host. It hears how long the client has waited.
    quirk: F,
    urls: RefCell<Vec<String>>,
    waited: Cell<Duration>,
}

fn content(range: std::ops::Range<u64>) -> Bytes {
    range.map(|at| (at % 251) as u8).collect()
}

fn set(answer: &mut Answer, name: &str, value: Option<&str>) {
    answer.headers.retain(|header| header.0 != name);
    answer.headers.extend(value.map(|value| (name.to_owned(), value.to_owned())));
}

fn send(answer: &mut Answer, range: std::ops::Range<u64>) {
    let end = range.end.min(SIZE);
    set(answer, "content-range", Some(&format!("bytes {}-{}/{SIZE}", range.start, end - 1)));
    (answer.status, answer.body) = (206, content(range.start..end));
}

fn redirect(answer: &mut Answer, to: &str) {
    answer.status = 301;
    set(answer, "location", Some(to));
}

impl<F: Fn(&Request, &mut Answer, Duration)> Transport for Host<F> {
    async fn get(&self, request: &Request) -> Result<Answer, Failure> {
        self.urls.borrow_mut().push(request.url.expose().to_owned());
        let (url, headers) = (request.url.clone(), vec![("etag".into(), "\"1\"".into())]);
        let mut answer = Answer { url, status: 200, reason: String::new(), headers, body: content(0..SIZE) };
        request.range.iter().for_each(|range| send(&mut answer, range.clone()));
        (self.quirk)(request, &mut answer, self.waited.get());
        Ok(answer)
    }

    async fn pause(&self, time: Duration) {
        self.waited.update(|waited| waited + time);
    }
}

fn host<F: Fn(&Request, &mut Answer, Duration)>(quirk: F) -> Host<F> {
    Host { quirk, urls: RefCell::default(), waited: Cell::default() }
}

fn now<T>(work: impl Future<Output = io::Result<T>>) -> Result<T, String> {
    let Poll::Ready(result) = std::pin::pin!(work).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!()
    };
    result.map_err(|error| error.to_string())
}

/// Opens a file and reads two ranges. Gives the number of requests, and the time waited in milliseconds.
fn read_from(quirk: impl Fn(&Request, &mut Answer, Duration)) -> Result<(usize, u128), String> {
    let host = host(quirk);
    let file = now(File::open(&host, "https://host/w.tcw", 100))?;
    for range in [1000..2500, 4990..SIZE] {
        assert_eq!(now(file.read(&host, range.clone()))?, content(range));
    }
    Ok((host.urls.take().len(), host.waited.get().as_millis()))
}

fn is_later(request: &Request) -> bool {
    request.range.as_ref().is_some_and(|range| range.start > 0)
}

#[test]
fn a_host_that_gives_no_usable_range_is_asked_once_for_the_whole() {
    assert_eq!(read_from(|_, _, _| {}), Ok((3, 0)));
    assert_eq!(read_from(|_, answer, _| answer.status = 200), Ok((2, 0)));
    assert_eq!(read_from(|_, answer, _| set(answer, "content-encoding", Some("gzip"))), Ok((2, 0)));
    // This is all that a page of another origin sees.
    assert_eq!(read_from(|_, answer, _| answer.headers.clear()), Ok((2, 0)));
    let cache_miss =
        read_from(|request, answer, _| answer.status = if is_later(request) { 200 } else { answer.status });
    assert_eq!(cache_miss, Ok((3, 0)));
    let huge = read_from(|_, answer, _| {
        answer.status = 200;
        set(answer, "content-length", Some("2000000000"));
    });
    assert!(huge.unwrap_err().contains("larger than 1 GiB"));
}

#[test]
fn a_range_may_come_in_parts_or_with_more_around_it() {
    let range = |request: &Request| request.range.clone().unwrap();
    let capped =
        read_from(|request, answer, _| send(answer, range(request).start..range(request).start + 400));
    assert_eq!(capped, Ok((6, 0)));
    assert_eq!(
        read_from(|request, answer, _| send(answer, range(request).start / 512 * 512..SIZE)),
        Ok((3, 0))
    );
    let late = read_from(|request, answer, _| send(answer, range(request).start + 1..SIZE));
    assert!(late.unwrap_err().starts_with("asked for bytes 0-99"));
}

#[test]
fn a_weakened_tag_is_the_same_version_and_another_tag_is_not() {
    let later = |tag| {
        read_from(|request, answer, _| {
            set(answer, "etag", Some(if is_later(request) { tag } else { "\"1\"" }))
        })
    };
    assert_eq!(later("W/\"1\""), Ok((3, 0)));
    assert!(later("W/\"2\"").unwrap_err().contains("the file changed"));
}

#[test]
fn a_busy_host_is_given_the_time_that_it_asks_for() {
    let busy = |after: Option<&str>| {
        read_from(|_, answer, waited| {
            if waited < Duration::from_secs(5) {
                answer.status = 429;
                set(answer, "retry-after", after);
                set(answer, "date", Some("Mon, 01 Jun 2026 00:00:00 GMT"));
            }
        })
    };
    assert_eq!(busy(Some("5")), Ok((4, 5000)));
    assert_eq!(busy(Some("Mon, 01 Jun 2026 00:00:09 GMT")), Ok((4, 9000)));
    assert_eq!(busy(None), Ok((6, 7000)));
    assert_eq!(busy(Some("3600")).unwrap_err(), "the server answered 429, and asks for a wait of 3600 s");
}

/// The URLs that are asked for to read two assets beside the world at `url`.
fn assets_of(url: &str, quirk: impl Fn(&str, &mut Answer)) -> Result<Vec<String>, String> {
    let host = host(|request, answer, _| quirk(request.url.expose(), answer));
    let folder = now(File::open(&host, url, 100))?.folder().folder("art").unwrap();
    host.urls.take();
    for name in ["a", "b"] {
        assert_eq!(now(folder.read(&host, &AssetPath::new(name).unwrap()))?, content(0..SIZE));
    }
    Ok(host.urls.take())
}

#[test]
fn assets_get_the_signature_only_if_they_need_it() {
    let url = "https://host/café x/w.tcw?sig=1";
    let [a, b] = ["a", "b"].map(|name| format!("https://host/caf%C3%A9%20x/art/{name}"));
    assert_eq!(assets_of(url, |_, _| {}).unwrap(), [a.clone(), b.clone()]);
    let signed = assets_of(url, |url, answer| {
        answer.status = if url.ends_with("?sig=1") { answer.status } else { 403 }
    });
    assert_eq!(signed.unwrap(), [a.clone(), a + "?sig=1", b + "?sig=1"]);
}

#[test]
fn assets_are_found_where_their_world_moved_to() {
    let moved = assets_of("https://host/latest.tcw", |url, answer| {
        if url.ends_with("latest.tcw") {
            redirect(answer, "v2/w.tcw");
        }
    });
    assert_eq!(moved.unwrap(), ["https://host/v2/art/a", "https://host/v2/art/b"]);
    let downloads = assets_of("https://host/w.tcw?sig=1", |url, answer| {
        if url.starts_with("https://host/") {
            redirect(answer, &format!("https://store/blobs/{}?key=2", url.len()));
        }
    });
    assert_eq!(downloads.unwrap()[..2], ["https://host/art/a", "https://store/blobs/18?key=2"]);
}

#[test]
fn an_asset_follows_no_redirect_to_another_host_or_to_another_file_outside_its_folder() {
    for to in ["https://other/art/a", "/private/key", "../key", "//host:8/art/a"] {
        let error = assets_of("https://host/w.tcw", |url, answer| match url {
            "https://host/w.tcw" => {}
            "https://host/art/a" => redirect(answer, to),
            _ => panic!("{url} was asked for"),
        });
        assert!(error.unwrap_err().ends_with("which is outside its folder"));
    }
}

#[cfg(feature = "http")]
#[test]
fn a_file_that_is_stored_compressed_is_unpacked() {
    use std::io::{BufRead, Write};
    use tilecraft_stream::asset::AssetSource;
    use tilecraft_stream::http::{HttpOptions, RemoteFile};
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/w.tcw", listener.local_addr().unwrap());
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(&content(0..SIZE)).unwrap();
    let packed = packed.finish().unwrap();
    std::thread::spawn(move || {
        for mut socket in listener.incoming().flatten() {
            io::BufReader::new(&socket).lines().map_while(Result::ok).find(String::is_empty);
            let head = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Encoding: gzip\r\n\r\n";
            _ = socket.write_all(&[head.as_bytes(), &packed].concat());
        }
    });
    let file = RemoteFile::open(&url, HttpOptions::default()).unwrap();
    assert_eq!((file.size(), file.read(7..4000).unwrap()), (SIZE, content(7..4000)));
    assert_eq!(file.folder().read(&AssetPath::new("a").unwrap()).unwrap(), content(0..SIZE));
}
