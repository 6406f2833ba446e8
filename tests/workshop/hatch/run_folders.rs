//! Folders as OpenAI's hatch-pet skill leaves them, and the pet's name and description.

use std::fs;

use image::{Rgba, RgbaImage};
use testkit::home::Home;
use testkit::strips::STRIPS;

use super::{save, save_rows};
use crate::shelf::manifest;

const REQUEST: &str =
    r#"{"pet_id": "momo", "display_name": "桃子", "description": "一只猫。.", "rows": []}"#;

/// Saves these rows of the imp in `folder`.
fn save_rows_in(home: &Home, folder: &str, rows: &[usize]) {
    save_rows(home, rows);
    move_art_to(home, folder);
}

fn move_art_to(home: &Home, folder: &str) {
    fs::create_dir_all(home.path(folder).parent().unwrap()).unwrap();
    fs::rename(home.path("art"), home.path(folder)).unwrap();
}

fn names_in(home: &Home, folder: &str) -> [String; 3] {
    let manifest = manifest(&home.path(folder));
    ["id", "displayName", "description"].map(|key| manifest[key].as_str().unwrap().to_owned())
}

#[test]
fn a_stalled_run_is_finished_under_the_name_that_it_asked_for() {
    let home = Home::new();
    let blank = RgbaImage::from_pixel(64, 16, Rgba([247, 247, 247, 255]));
    STRIPS.iter().for_each(|(name, _)| save(&home, name, &blank));
    move_art_to(&home, "run/references/layout-guides");
    save(&home, "base", &blank);
    save_rows_in(&home, "run/decoded", &[0, 1, 3, 4, 5, 6, 7]);
    home.write("run/pet_request.json", format!("\u{feff}{REQUEST}"));
    assert!(home.fail(&["hatch", "run"], 1).contains("it has no strip for review;"));

    // The missing strip may be saved beside the skill's folder.
    save_rows(&home, &[8]);
    fs::rename(home.path("art/review.png"), home.path("run/review.png")).unwrap();
    let said = home.run(&["hatch", "run"]);
    assert!(said.contains("Hatched momo (v1)") && !said.contains("ignored"), "{said}");
    assert_eq!(names_in(&home, "run/momo"), ["momo", "桃子", "一只猫。"]);

    fs::rename(home.path("run/review.png"), home.path("run/decoded/review.png")).unwrap();
    home.run(&["hatch", "run/decoded", "--install", "--description", "A \"cat\"."]);
    assert_eq!(names_in(&home, ".codex/pets/momo"), ["momo", "桃子", "A \"cat\"."]);
}

#[test]
fn strips_are_found_deep_down_unless_two_folders_could_be_meant() {
    let home = Home::new();
    let command = ["hatch", "repo", "--from", "imp", "--name", "pip", "--display-name", "Sir Pip"];
    save_rows_in(&home, "repo/source/row-strips", &[3, 4]);
    save_rows_in(&home, "repo/source/old", &[3]);
    save_rows_in(&home, "repo/rejected", &[3, 4]);
    assert!(home.run(&command).contains("row-strips"));
    assert_eq!(names_in(&home, "repo/pip")[..2], ["pip", "Sir Pip"]);

    save_rows_in(&home, "repo/other", &[3, 4]);
    let complaint = home.fail(&command, 1);
    assert!(
        complaint.contains("other and") && complaint.contains("row-strips hold"),
        "{complaint}"
    );
}

#[test]
fn a_damaged_request_and_blank_words_are_refused() {
    let home = Home::new();
    save_rows_in(&home, "run/decoded", &[3]);
    for damaged in [&REQUEST.as_bytes()[..19], br#"{"pet_id": 7}"#, b"{\"pet_id\": \"Zo\xEB\"}"] {
        home.write("run/pet_request.json", damaged);
        let complaint = home.fail(&["hatch", "run", "--from", "imp"], 1);
        assert!(complaint.contains("pet_request.json: "), "{complaint}");
    }
    assert!(home.fail(&["hatch", "run", "--display-name", " "], 2).contains("blank"));
}
