//! What must hold after more than one of the parsers.

use std::path::Path;
use std::time::Duration;

use deskimp_core::activity::{ActivityList, MAX_ACTIVITIES};
use deskimp_core::model::geometry::{Rect, Size};
use deskimp_pets::pet::Pet;
use deskimp_pets::pet::row::Row;
use deskimp_pets::workshop::install::{Package, safe_name};
use serde_json::Value;

/// Strings are cut at about 12 KB, and a byte that is not UTF-8 then becomes three.
const LONGEST_CUT_STRING: usize = 3 * 12_200;

#[track_caller]
pub fn assert_fit_to_show(text: &str, longest: usize) {
    assert!(text.chars().count() <= longest && !text.contains(char::is_control), "{text:?}");
}

pub fn assert_strings_are_cut(json: &Value) {
    match json {
        Value::String(text) => assert!(text.len() <= LONGEST_CUT_STRING, "{} bytes", text.len()),
        Value::Array(list) => list.iter().for_each(assert_strings_are_cut),
        Value::Object(fields) => fields.values().for_each(assert_strings_are_cut),
        _ => {}
    }
}

pub fn assert_board_is_bounded(board: &ActivityList) {
    assert!(board.ranked().len() <= MAX_ACTIVITIES);
    for activity in board.ranked() {
        let texts = [&activity.title, &activity.project, &activity.message].into_iter().flatten();
        texts.chain([&activity.agent]).for_each(|text| assert_fit_to_show(text, 200));
    }
}

pub fn assert_playable(pet: &Pet, sheet: Size) {
    let (grid, whole) = (pet.grid, Rect::new(0, 0, sheet.width, sheet.height));
    assert_eq!(grid.sheet_size(), sheet);
    assert!((1..=256).contains(&grid.cell_count()), "{grid:?}");
    let gaze = (0..16).filter_map(|direction| grid.gaze_cell(direction));
    for cell in pet.animations.cells().chain(gaze).map(|index| grid.cell_rect(index)) {
        assert_eq!(cell.intersection(whole), Some(cell));
    }
    let durations = Duration::from_millis(16)..=Duration::from_secs(100);
    for frames in Row::ALL.map(|row| &pet.animations[row].frames) {
        assert!((1..=1024).contains(&frames.len()));
        assert!(frames.iter().all(|frame| durations.contains(&frame.duration)));
    }
    assert!(pet.notes.len() <= 16);
    pet.notes.iter().for_each(|note| assert_fit_to_show(note, 200));
    pet.display_name.iter().for_each(|name| assert_fit_to_show(name, 60));
}

/// Its names lead nowhere else, and its manifest needs no more mending.
pub fn assert_ready_to_install(package: &Package) {
    for name in package.name.iter().chain([&package.sheet_name]) {
        assert_eq!(safe_name(name).as_ref(), Some(name));
        assert_eq!(Path::new(name).file_name(), Some(name.as_ref()));
    }
    let again = Package::new(Path::new("again"), Some(&package.manifest), package.sheet.clone());
    let again = again.unwrap();
    assert_eq!((again.grid, again.files()), (package.grid, package.files()));
}
