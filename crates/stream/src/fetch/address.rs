//! The parts of absolute URLs.

use crate::Url;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};

/// A URL as someone typed it, with the letters that a request cannot hold spelt out. What is spelt out already stays.
pub(super) fn typed(url: &str) -> Url {
    const UNFIT: &AsciiSet =
        &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'^').add(b'`').add(b'{').add(b'|').add(b'}');
    Url::new(&utf8_percent_encode(url, UNFIT).to_string())
}

/// A file's path with every byte that could mean something in a URL spelt out, `%` included.
pub(super) fn escaped(path: &str) -> String {
    const MEANINGFUL: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(path, MEANINGFUL).to_string()
}

/// A URL without its fragment.
pub(super) struct Parts<'a> {
    /// All that comes before the path.
    pub(super) site: &'a str,
    pub(super) path: &'a str,
    /// With its `?`, or empty.
    pub(super) query: &'a str,
}

impl<'a> Parts<'a> {
    pub(super) fn of(url: &'a Url) -> Self {
        // A mistyped password may hold `#` or `?`, and `without_query` knows when not to cut.
        let (start, rest) = url.expose().split_at(url.without_query().expose().len());
        let host = start.find("://").map_or(0, |at| at + 3);
        let (site, path) = start.split_at(start[host..].find('/').map_or(start.len(), |at| host + at));
        Self { site, path, query: rest.split('#').next().unwrap_or_default() }
    }

    /// The path without the file's name and the slash before it.
    pub(super) fn folder(&self) -> &'a str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub(super) fn name(&self) -> &'a str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Whether both have one host and port.
    pub(super) fn shares_host(&self, other: &Parts<'_>) -> bool {
        let host = |site: &str| site.rsplit(['/', '@']).next().unwrap_or_default().to_ascii_lowercase();
        host(self.site) == host(other.site)
    }
}

/// Where a redirect from `base` to `location` leads.
pub(super) fn follow(base: &Url, location: &str) -> Url {
    let (from, to) = (Parts::of(base), typed(location));
    let whole = match to.expose() {
        whole if to.is_web() => whole.to_owned(),
        rest if rest.starts_with("//") => {
            format!("{}:{rest}", from.site.split(':').next().unwrap_or_default())
        }
        path if path.starts_with('/') => format!("{}{path}", from.site),
        query if query.starts_with('?') => format!("{}{}{query}", from.site, from.path),
        path => format!("{}{}/{path}", from.site, from.folder()),
    };
    let (whole, mut steps) = (Url::new(&whole), Vec::new());
    let Parts { site, path, query } = Parts::of(&whole);
    for step in path.split('/').skip(1) {
        match step {
            "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    Url::new(&format!("{site}/{}{query}", steps.join("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_leads_from_the_url_that_gave_it() {
        let base = typed("https://me:pw@host:8/a/café x/w.tcw?k=1#end");
        for (location, expected) in [
            ("http://other/x/../y?z=/..", "http://other/y?z=/.."),
            ("//other/x", "https://other/x"),
            ("/x%20y z", "https://me:pw@host:8/x%20y%20z"),
            ("?k=2", "https://me:pw@host:8/a/caf%C3%A9%20x/w.tcw?k=2"),
            ("./../v2/w.tcw#end", "https://me:pw@host:8/a/v2/w.tcw"),
            ("../../../w.tcw", "https://me:pw@host:8/w.tcw"),
        ] {
            assert_eq!(follow(&base, location).expose(), expected);
        }
    }
}
