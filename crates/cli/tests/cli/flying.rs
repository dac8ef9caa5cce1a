use crate::Folder;

fn fly(folder: &Folder, what: &str) -> serde_json::Value {
    serde_json::from_str(&folder.ok(&format!("fly {what} --radius 48 --speed 8000 --fps 1000 --json")))
        .unwrap()
}

#[test]
fn a_flight_reports_what_it_loaded_with_threads_and_without() {
    let folder = Folder::with_world("fill 0,0,0 639,3,31 grass");
    for threads in [0, 2] {
        let report = fly(&folder, &format!("w.tcw --threads {threads} --budget 10000000"));
        let number = |name: &str| report[name].as_f64().unwrap();
        assert!(
            number("loads") >= 2.0 && number("most_shown") < 9.0 && number("failures") == 0.0,
            "{report}"
        );
        assert!(
            number("median_ms") <= number("p99_ms") && number("p99_ms") <= number("worst_ms"),
            "{report}"
        );
        assert!(threads > 0 || number("unloads") > 10.0, "{report}");
    }
    assert!(fly(&folder, "--hills 1e8 --distance 16")["loads"].as_u64().unwrap() >= 8);
    folder.ok("new empty.tcw");
    assert!(folder.ok("fly empty.tcw --speed 8000").contains("0 loaded"));
    folder.fails("fly w.tcw --memory 1KB", 2, "write a size");
}

#[test]
fn hills_that_do_not_fit_in_memory_are_made_and_drawn() {
    let folder = Folder::new();
    folder.ok("new w.tcw --hills 2e7 --memory 16MB");
    let info = folder.info("w.tcw");
    assert!((20_000_000..24_000_000).contains(&info["cells"].as_u64().unwrap()), "{info}");
    assert_eq!(folder.files(), ["w.tcw"]);

    // Too little memory gives a coarser picture of the same view.
    let [fine, coarse] = ["2GB", "16MB"].map(|memory| {
        let run = folder.run(&format!("render w.tcw w.png --size 32x18 --memory {memory}"), "");
        let mut reader = png::Decoder::new(std::io::Cursor::new(folder.read("w.png"))).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        (run.err.contains("cells to one, to fit in memory"), pixels)
    });
    let difference: usize = fine.1.iter().zip(&coarse.1).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    assert!(!fine.0 && coarse.0 && (1..fine.1.len() * 8).contains(&difference), "{difference}");
}

#[test]
fn a_horizon_shows_the_distance_in_a_flight_and_a_picture() {
    let folder = Folder::with_world(
        "fill 0,0,0 31,3,31 grass\nfill -350,0,-1050 350,0,-940 grass\nfill -300,0,-1000 300,300,-990 snow",
    );
    folder.ok("pack w.tcw p.tcw");
    let shown = |options: &str| fly(&folder, &format!("p.tcw --threads 0 --budget 10000000{options}"));
    assert!(shown(" --horizon 2000")["most_shown"].as_u64() > shown("")["most_shown"].as_u64());
    let [short, long] = [400, 4000].map(|cells| {
        folder.ok(&format!(
            "render p.tcw w.png --size 32x18 --target 16,9,16 --yaw 0 --pitch 1 --horizon {cells}"
        ));
        let mut reader = png::Decoder::new(std::io::Cursor::new(folder.read("w.png"))).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        // The red of the sky, where the snow stands.
        pixels[pixels.len() / (32 * 18) * (32 * 4 + 16)]
    });
    assert!(long.abs_diff(short) > 10, "{short} {long}");
    folder.fails("render p.tcw w.png --horizon 400", 2, "--target");
}
