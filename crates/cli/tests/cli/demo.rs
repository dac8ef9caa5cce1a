use crate::Folder;

#[test]
fn the_demo_moves_a_road_and_stores_none_of_its_tiles() {
    let folder = Folder::new();
    let out = folder.ok("demo --size 96x54 --blocky");
    let steps: Vec<_> = out.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(steps, ["ground", "brushes", "save", "reopen", "stream", "draw", "drag", "save", "draw"]);
    assert_ne!(folder.read("demo/before.png"), folder.read("demo/after.png"));

    let info = folder.info("demo/valley.tcw");
    assert_eq!((&info["max"][0], &info["max"][2]), (&511.into(), &511.into()));
    assert_eq!(info["kind_names"], serde_json::json!(["dirt", "grass", "snow", "stone"]));
    let column = |x: i32, z: i32| folder.ok(&format!("dump demo/valley.tcw --region {x},0,{z} {x},99,{z}"));
    assert!(column(279, 429).contains("road.corner") && !column(292, 444).contains("road"));
}

#[test]
fn the_demo_is_smooth_land_with_curves_and_no_fault() {
    let folder = Folder::new();
    folder.ok("demo --size 16x9");
    let kinds = serde_json::json!(["grass.smooth", "snow.smooth", "stone.smooth"]);
    assert_eq!(folder.info("demo/valley.tcw")["kind_names"], kinds);
    assert!(folder.ok("check demo/valley.tcw").contains(" 0 warning"));
    let lines = folder.ok("trace demo/valley.tcw main");
    assert_eq!(lines.split("\n\n").count(), 3);
    assert!(
        lines.lines().all(|line| line.is_empty() || line.split(' ').flat_map(str::parse::<f64>).count() == 3)
    );
}

#[test]
fn the_demo_runs_on_the_smallest_ground() {
    let folder = Folder::new();
    folder.write_heights("dot.png", &[9]);
    folder.ok("demo --ground dot.png --out here --size 16x9");
    assert_eq!(folder.info("here/valley.tcw")["cells"], 6);
}

#[test]
fn the_sample_dungeon_is_a_sound_world() {
    let folder = Folder::new();
    folder.ok("new d.tcw --dungeon");
    folder.ok("check d.tcw");
    assert_eq!(folder.ok("dump d.tcw --region 19,1,3 19,1,3").matches("wall_x\tgate\t").count(), 1);
}
