//! `check`: the three verdicts, and each fault with its cell and measurement.

use std::fs;

use deskimp_pets::pet::BUILT_IN;
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use testkit::home::Home;
use testkit::test_pet;

use crate::figure::{V1, V2, codes, colour, judged, paint, report, sheet, stand, used_cells};

const KEY: [u8; 4] = [0, 255, 0, 255];

fn verdicts(report: &Value) -> [&str; 3] {
    ["deskimp", "codex_app", "codex_cli"].map(|judge| report["verdicts"][judge].as_str().unwrap())
}

/// The row, column and pixels of each cell that has the fault.
fn cells(report: &Value, code: &str) -> Vec<[u64; 3]> {
    let fault = report["faults"].as_array().unwrap().iter().find(|fault| fault["code"] == code);
    let cells = fault.unwrap_or_else(|| panic!("no {code} in {report:#}"))["cells"].as_array();
    let numbers = |cell: &Value| ["row", "column", "pixels"].map(|key| cell[key].as_u64().unwrap());
    cells.unwrap().iter().map(numbers).collect()
}

#[test]
fn the_built_in_pets_pass_strict() {
    let home = Home::new();
    assert_eq!(BUILT_IN.len(), 9);
    for name in BUILT_IN.iter().map(|pet| pet.name) {
        home.run(&["check", name, "--strict", "--fix"]);
        assert_eq!(codes(&report(&home, name, &[])), ["not-in-codex"]);
    }
}

#[test]
fn all_take_a_clean_v1_and_the_cli_takes_no_v2() {
    let (v1, v2) = (judged(V1, &sheet(9)), judged(V2, &sheet(11)));
    assert_eq!((verdicts(&v1), &v1["faults"]), (["yes"; 3], &json!([])));
    assert_eq!((verdicts(&v2), &v2["strict"]), (["yes", "yes", "no"], &json!(true)));
}

#[test]
fn each_manifest_is_refused_by_those_who_would_refuse_it() {
    let home = Home::new();
    test_pet::write(&home.pet("pip"), V1, &sheet(9));
    let with = |more: &str| V1.replace('}', &format!(", {more}}}"));
    let track = |track: &str| with(&format!(r#""animations": {{"idle": {track}}}"#));
    let (both, app, cli) = (["yes", "no", "no"], ["yes", "no", "yes"], ["yes", "yes", "no"]);
    for (manifest, code, expected) in [
        (format!("\u{feff}{V1}"), "encoding", both),
        ("{}".into(), "sheet-path", both),
        (V1.replace(": \"", ": \"a/../"), "sheet-path", both),
        (V2.into(), "version", app),
        (with(r#""spriteVersionNumber": "1""#), "version", app),
        (with(r#""id": 7"#), "cli-manifest", cli),
        (with(r#""id": "a", "id": "b""#), "cli-manifest", cli),
        (with(r#""frame": {"width": 192, "height": 208}"#), "cli-manifest", cli),
        (with(r#""animations": []"#), "cli-manifest", cli),
        (track(r#"{"row": 0, "frames": 6}"#), "cli-manifest", cli),
        (track(r#"{"frames": [72]}"#), "cli-manifest", cli),
        (track(r#"{"frames": [0], "fps": 61}"#), "cli-manifest", cli),
        (track(r#"{"frames": [0], "fallback": "nap"}"#), "cli-manifest", cli),
        (track(r#"{"frames": [0], "fps": 60, "fallback": "sad"}"#), "", ["yes"; 3]),
        ("{".into(), "bad-manifest", ["no"; 3]),
    ] {
        home.write(".codex/pets/pip/pet.json", &manifest);
        let report = report(&home, "pip", &[]);
        assert_eq!((&*codes(&report).concat(), verdicts(&report)), (code, expected), "{manifest}");
    }
}

#[test]
fn each_rule_names_its_cell_and_spares_what_is_just_inside() {
    let mut sheet = sheet(11);
    for cell in [(0, 6), (1, 0), (1, 1)] {
        paint(&mut sheet, cell, [0, 0, 192, 208], [0; 4]);
    }
    paint(&mut sheet, (1, 0), [9, 9, 7, 7], [9; 4]);
    paint(&mut sheet, (1, 1), [9, 9, 5, 10], [9; 4]);
    paint(&mut sheet, (2, 3), [1, 1, 190, 206], [9, 9, 9, 255]);
    paint(&mut sheet, (3, 7), [9, 9, 1, 1], [0, 0, 0, 1]);
    paint(&mut sheet, (4, 0), [9, 9, 3, 1], [1, 0, 0, 0]);
    paint(&mut sheet, (5, 1), [70, 130, 21, 20], KEY);
    paint(&mut sheet, (5, 2), [70, 130, 20, 20], KEY);
    paint(&mut sheet, (6, 0), [55, 130, 1, 24], [20, 220, 20, 255]);
    paint(&mut sheet, (7, 0), [0, 130, 4, 6], colour((7, 0)));
    stand(&mut sheet, (9, 3), 123, 190, colour((9, 3)));
    stand(&mut sheet, (10, 2), 110, 183, colour((10, 2)));
    stand(&mut sheet, (10, 5), 118, 184, colour((10, 5)));
    let report = judged(V2, &sheet);
    for (code, expected) in [
        ("no-neutral", &[[0, 6, 0]][..]),
        ("empty-cell", &[[1, 0, 49]]),
        ("opaque-cell", &[[2, 3, 190 * 206]]),
        ("unused-cell", &[[3, 7, 1]]),
        ("hidden-colour", &[[4, 0, 3]]),
        ("key-left", &[[5, 1, 420]]),
        ("key-fringe", &[[6, 0, 24]]),
        ("cell-edge", &[[7, 0, 6]]),
        ("gaze-size", &[[9, 3, 13], [9, 4, 13]]),
        ("gaze-baseline", &[[10, 2, 7], [10, 3, 7]]),
    ] {
        assert_eq!(cells(&report, code), expected, "{code}");
    }
    assert_eq!((&report["ok"], &report["strict"]), (&json!(true), &json!(false)));
}

#[test]
fn a_steady_bow_is_no_jump() {
    let heights = [181, 180, 175, 168, 158, 143, 130, 114, 115, 116, 127, 140, 152, 156, 158, 165];
    let mut sheet = sheet(11);
    for (height, step) in heights.into_iter().zip(0..) {
        stand(&mut sheet, (9 + step / 8, step % 8), height, 190, [9, 9, 9, 255]);
    }
    assert_eq!(codes(&judged(V2, &sheet)), [""; 0]);
}

#[test]
fn a_sparkle_over_one_gaze_pose_is_no_jump() {
    let mut sheet = sheet(11);
    paint(&mut sheet, (9, 3), [90, 40, 6, 6], [250, 220, 40, 255]);
    assert_eq!(codes(&judged(V2, &sheet)), [""; 0]);
}

#[test]
fn a_raised_horn_ears_or_head_is_no_change_of_size() {
    let mut sheet = sheet(11);
    paint(&mut sheet, (9, 1), [92, 50, 8, 30], colour((9, 1)));
    for left in [76, 100] {
        paint(&mut sheet, (9, 4), [left, 45, 16, 35], colour((9, 4)));
    }
    // The same head, on a neck.
    paint(&mut sheet, (10, 2), [76, 80, 40, 30], [0; 4]);
    paint(&mut sheet, (10, 2), [76, 65, 40, 30], colour((10, 2)));
    paint(&mut sheet, (10, 2), [88, 95, 16, 15], colour((10, 2)));
    assert_eq!(codes(&judged(V2, &sheet)), [""; 0]);
}

#[test]
fn a_pet_shrunk_to_make_room_for_its_horn_does_jump() {
    let (mut sheet, cell) = (sheet(11), (9, 3));
    stand(&mut sheet, cell, 95, 190, colour(cell));
    paint(&mut sheet, cell, [92, 80, 8, 15], colour(cell));
    assert_eq!(cells(&judged(V2, &sheet), "gaze-size"), [[9, 3, 15], [9, 4, 15]]);
}

#[test]
fn a_green_pet_is_told_from_a_pet_on_green() {
    let (mut frog, mut boxed) = (sheet(11), sheet(11));
    for cell in used_cells(11) {
        stand(&mut frog, cell, 110, 190, [30, 220, 30, 255]);
        paint(&mut boxed, cell, [20, 20, 150, 170], [20, 225, 20, 255]);
        paint(&mut boxed, cell, [56, 80, 80, 110], colour(cell));
    }
    let frog = judged(V2, &frog);
    assert_eq!((codes(&frog), &frog["strict"]), (vec!["green-pet"], &json!(true)));
    assert_eq!(codes(&judged(V2, &boxed)), ["key-left"]);
}

#[test]
fn one_fault_in_every_cell_is_a_few_lines_and_fails_only_strict() {
    let (home, mut sheet) = (Home::new(), sheet(9));
    sheet.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| pixel[1] = 255);
    test_pet::write(&home.pet("pip"), V1, &sheet);
    let printed = home.run(&["check", "pip"]);
    assert!(printed.contains("72 cells") && printed.lines().count() < 14, "{printed}");
    assert!(home.fail(&["check", "pip", "--strict"], 1).contains("hidden-colour"));
}

#[test]
fn an_opaque_sheet_plays_and_a_blank_or_cut_one_does_not() {
    let filled = |alpha| RgbaImage::from_pixel(1536, 1872, Rgba([0, 0, 0, alpha]));
    assert_eq!(codes(&judged(V1, &filled(255))), ["no-alpha"]);
    let home = Home::new();
    test_pet::write(&home.pet("pip"), V1, &filled(0));
    assert!(home.fail(&["check", "pip"], 1).contains("every frame is blank"));
    home.write(".codex/pets/pip/spritesheet.png", b"\x89PNG");
    assert!(home.fail(&["check", "pip", "--fix"], 1).contains("cut short"));
    assert!(home.fail(&["check", "./pop"], 1).contains("no folder"));
}

#[test]
fn it_says_who_would_not_find_the_pet() {
    let (home, sheet) = (Home::new(), sheet(9));
    for folder in [
        ".codex/pets/pip",
        ".petdex/pets/pip",
        ".petdex/pets/pop",
        ".codex/avatars/pap",
        "work/pup",
    ] {
        test_pet::write(&home.path(folder), V1, &sheet);
    }
    // A folder of the same name that is no pet.
    fs::create_dir(home.path("pip")).unwrap();
    for (pet, code, expected) in [
        ("pip", "shadows", ["yes"; 3]),
        (".petdex/pets/pip/", "shadowed", ["unseen"; 3]),
        ("pop", "not-in-codex", ["yes", "unseen", "unseen"]),
        ("pap", "not-in-codex", ["yes", "unseen", "unseen"]),
        ("work/pup/pet.json", "not-installed", ["unseen"; 3]),
    ] {
        let report = report(&home, pet, &[]);
        assert_eq!((codes(&report), verdicts(&report)), (vec![code], expected), "{pet}");
    }
    home.run(&["check", "work/pup", "--strict"]);
}
