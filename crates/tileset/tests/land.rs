//! Styles of scatter, corners and patterns, from code and with mistakes.

use tilecraft_brush::{Clumps, CornerStyle, DetailStyle, Jitter, PatternRule, PatternStyle};
use tilecraft_tileset::Tileset;

#[test]
fn they_can_be_built_from_code() {
    let (mut trees, mut land, mut moss) =
        (DetailStyle::default(), CornerStyle::default(), PatternStyle::default());
    (trees.kinds, trees.loose, trees.clumps) =
        ("tree.oak".into(), Some(Jitter::default()), Some(Clumps::default()));
    (land.top.full, land.top.edge) = ("sand".into(), "slope".into());
    (land.top.outer, land.top.inner) = ("slope.outer".into(), "slope.inner".into());
    let mut rule = PatternRule::default();
    (rule.layers, rule.put) = (vec!["? . g".into()], "slope".into());
    (moss.key, moss.rules) = ([("g".into(), "ground".into())].into(), vec![rule]);
    let builder = Tileset::starter().to_builder().style("a", trees.clone()).style("b", land.clone());
    let built = builder.style("c", moss.clone()).build().unwrap();
    let read = Tileset::from_toml(built.text()).unwrap();
    let styles: [tilecraft_brush::Style; 3] = [trees.into(), land.into(), moss.into()];
    assert_eq!(format!("{:?}", ["a", "b", "c"].map(|name| &read.styles()[name])), format!("{styles:?}"));
}

/// The line of the mistake ends in `#`.
#[test]
fn a_mistake_names_its_key_and_line() {
    let detail = "type = 'detail'\nkinds = 'sand'\n";
    let corners =
        "type = 'corners'\n[styles.a.top]\nfull = 'sand'\nedge = 'slope'\nouter = 'slope'\ninner = 'slope'\n";
    let patterns =
        "type = 'patterns'\nkey = { g = 'ground' }\n[[styles.a.rules]]\nlayers = ['g']\n[[styles.a.rules]]\n";
    for (start, rest, expected) in [
        (detail, "loose = { offset = 0.7 } #", "`offset` is 0.7"),
        (detail, "loose = { scale = [2, 1] } #", "the least first"),
        (detail, "loose = { turn = nan } #", "`turn` is NaN"),
        (detail, "[styles.a.clumps]\nsize = 0 #", "`size`"),
        (detail, "[styles.a.clumps]\nsize = 3\ncovr = 1 #", "cover"),
        (detail, "fade_near = { road = 99 } #", "`fade_near`"),
        (corners, "diagonal = 'slop' #", "`slope`"),
        (corners, "[styles.a.below]\nfull = 'sand'\nedge = 'ston' #", "`stone`"),
        ("type = 'corners'\n", "top = { full = 'sand' } #", "needs `edge`"),
        (patterns, "layers = ['gg'] #", "must be odd"),
        (patterns, "layers = ['g', 'g g g', 'g'] #", "as many rows"),
        (patterns, "layers = ['x'] #", "no letter `x`"),
        (patterns, "layers = ['.?.'] #", "must have something"),
        (patterns, "layers = ['g']\nchance = 2 #", "`chance`"),
        (patterns, "layers = ['g']\noffset = [0, -2147483648, 0] #", "`offset`"),
        (patterns, "layers = ['g']\nturn = true #", "turns"),
        ("type = 'patterns'\nrules = [{}]\n", "key = { g = '!grund' } #", "`grund`, which is neither"),
        ("type = 'patterns'\nrules = [{}]\n", "key = { '.' = 'sand' } #", "must be one letter"),
    ] {
        let text = format!("extends = 'starter'\n[styles.a]\n{start}{rest}");
        let line = 1 + text.lines().position(|line| line.ends_with('#')).unwrap();
        let error = Tileset::from_toml(&text).unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains(&format!("line {line}")), "{rest}: {error}");
    }
}
