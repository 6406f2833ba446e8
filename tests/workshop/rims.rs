//! `check` and the background that a pet was drawn on: naming its rim, removing it, and leaving the
//! pet's own colours alone.

use std::path::Path;

use deskimp_pets::pet::catalog::{Catalog, Entry};
use deskimp_pets::workshop::sheet::encode_png;
use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};
use serde_json::{Value, json};
use testkit::home::Home;
use testkit::strips::{cell, cells, line_up, over};
use testkit::test_pet;

use crate::figure::{V1, V2, codes, judged, paint, report, sheet, stand, used_cells};
use crate::shelf::files;

const MAGENTA: [u8; 4] = [255, 0, 255, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const GREY: [u8; 4] = [90, 90, 90, 255];

fn fault<'a>(report: &'a Value, code: &str) -> &'a Value {
    let found = report["faults"].as_array().unwrap().iter().find(|fault| fault["code"] == code);
    found.unwrap_or_else(|| panic!("no {code} in {report:#}"))
}

fn grey_pet(rows: u32) -> RgbaImage {
    let mut sheet = sheet(rows);
    used_cells(rows).for_each(|cell| stand(&mut sheet, cell, 110, 190, GREY));
    sheet
}

/// Draws a line of one pixel around the figure that `stand` draws.
fn outline(sheet: &mut RgbaImage, cell: (u32, u32), colour: [u8; 4]) {
    paint(sheet, cell, [75, 79, 42, 32], colour);
    paint(sheet, cell, [55, 109, 82, 82], colour);
    paint(sheet, cell, [76, 80, 40, 30], GREY);
    paint(sheet, cell, [56, 110, 80, 80], GREY);
}

/// Draws a pose on a ground at twice the size. Returns the four pixels that stand for each of its own.
fn drawn_large(pose: &RgbaImage, ground: [u8; 3]) -> impl Fn(u32, u32) -> [[u8; 3]; 4] + use<> {
    let flat = image::RgbImage::from_fn(192, 208, |x, y| over(pose[(x, y)], ground));
    let large = imageops::resize(&flat, 384, 416, FilterType::Triangle);
    move |x, y| [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| large[(2 * x + i, 2 * y + j)].0)
}

/// Draws a pose on a key, drops the pixels near the key, and shrinks it. That is how published pets
/// got their rims.
fn keyed_roughly(pose: &RgbaImage, key: [u8; 3]) -> RgbaImage {
    let large = drawn_large(pose, key);
    RgbaImage::from_fn(192, 208, |x, y| {
        let four = large(x, y);
        let gap = |pixel: &[u8; 3]| -> u32 {
            (0..3).map(|i| u32::from(pixel[i].abs_diff(key[i])).pow(2)).sum()
        };
        let kept: Vec<_> = four.into_iter().filter(|pixel| gap(pixel) > 96 * 96).collect();
        let sum = |i: usize| kept.iter().map(|pixel| usize::from(pixel[i])).sum::<usize>();
        let [red, green, blue] = [0, 1, 2].map(|i| (sum(i) / kept.len().max(1)) as u8);
        Rgba([red, green, blue, (kept.len() * 255 / 4) as u8])
    })
}

/// How far a keyed pose is from the pose drawn straight on black and on white.
fn difference(pose: &RgbaImage, keyed: &RgbaImage) -> u64 {
    let mut sum = 0;
    for ground in [[0; 3], [255; 3]] {
        let large = drawn_large(pose, ground);
        for (x, y, &pixel) in keyed.enumerate_pixels() {
            let (four, seen) = (large(x, y), over(pixel, ground));
            let wanted = |i: usize| four.iter().map(|it| u64::from(it[i])).sum::<u64>() / 4;
            sum += (0..3).map(|i| wanted(i).abs_diff(seen[i].into()).pow(2)).sum::<u64>();
        }
    }
    sum
}

/// Asserts that no pixel gained alpha, and that none changed over 8 px from transparency.
fn assert_only_edges_changed(before: &RgbaImage, after: &RgbaImage) {
    for (x, y, old) in before.enumerate_pixels().filter(|&(x, y, old)| *old != after[(x, y)]) {
        let around = |at: u32| at.saturating_sub(8)..=at + 8;
        let is_clear = |x, y| before.get_pixel_checked(x, y).is_some_and(|pixel| pixel[3] < 16);
        assert!(after[(x, y)][3] <= old[3], "{x}, {y}");
        assert!(around(y).any(|y| around(x).any(|x| is_clear(x, y))), "{x}, {y}");
    }
}

#[test]
fn each_key_is_named_and_its_rim_is_removed_once() {
    for (pet, name, key) in [
        ("axolotl", "magenta", [255, 0, 255]),
        ("fox", "green", [0, 255, 0]),
        ("imp", "cyan", [0, 255, 255]),
        ("tinbot", "blue", [0, 0, 255]),
        ("axolotl", "yellow", [255, 255, 0]),
        ("axolotl", "orange", [255, 127, 0]),
    ] {
        let built_in = Entry::open_named(&[], pet).unwrap().pet.unwrap().decode().unwrap().pixels;
        let (home, pose, mut rimmed) = (Home::new(), cell(&built_in, 0, 0), sheet(9));
        let rough = keyed_roughly(&pose, key);
        (0..6).for_each(|column| imageops::replace(&mut rimmed, &rough, column * 192, 0));
        test_pet::write(&home.pet("pip"), V1, &rimmed);
        let before = files(&home.pet("pip"));

        let found = report(&home, "pip", &[]);
        let rim = fault(&found, "key-fringe");
        assert_eq!(rim["message"], format!("the outline has a rim of the {name} background"));
        assert_eq!(rim["cells"].as_array().unwrap().len(), 6, "{name}");

        let fixed = report(&home, "pip", &["--fix"]);
        assert_eq!((&fixed["fixed"], codes(&fixed)), (&json!(["key-fringe"]), vec![]), "{name}");
        assert_eq!(files(Path::new(fixed["original"].as_str().unwrap())), before);
        let mended = image::open(home.pet("pip/spritesheet.png")).unwrap().into_rgba8();
        assert_only_edges_changed(&rimmed, &mended);
        let (was, is) = (difference(&pose, &rough), difference(&pose, &cell(&mended, 0, 0)));
        assert!(is * 3 < was * 2, "{name}: it differs from the true art by {is}, and did by {was}");
        assert_eq!(report(&home, "pip", &["--fix"])["fixed"], json!([]));
    }
}

#[test]
fn a_fix_leaves_hard_edges_and_the_pets_own_magenta_as_they_were() {
    let (home, mut clean, mut rimmed) = (Home::new(), grey_pet(11), grey_pet(11));
    for cell in used_cells(11) {
        outline(&mut rimmed, cell, MAGENTA);
        for sheet in [&mut clean, &mut rimmed] {
            paint(sheet, cell, [50, 120, 92, 14], MAGENTA);
            // The rim beside the scarf can't be told from the scarf.
            paint(sheet, cell, [55, 119, 1, 16], MAGENTA);
            paint(sheet, cell, [136, 119, 1, 16], MAGENTA);
        }
    }
    test_pet::write(&home.pet("pip"), V2, &rimmed);
    assert!(home.fail(&["check", "pip", "--strict"], 1).contains("key-fringe"));
    home.run(&["check", "pip", "--strict", "--fix"]);
    assert!(image::open(home.pet("pip/spritesheet.png")).unwrap().into_rgba8() == clean);
}

#[test]
fn gaze_added_to_a_v1_with_a_rim_makes_a_v2_without_one() {
    let imp = Entry::built_in().pet.unwrap().decode().unwrap().pixels;
    let (home, mut v1) = (Home::new(), imageops::crop_imm(&imp, 0, 0, 1536, 1872).to_image());
    imageops::replace(&mut v1, &keyed_roughly(&cell(&imp, 3, 0), [255, 0, 255]), 0, 3 * 208);
    test_pet::write(&home.pet("pip"), V1, &v1);
    assert!(codes(&report(&home, "pip", &[])).contains(&"key-fringe"));
    home.write("art/look-row-9.png", encode_png(&line_up(&cells(&imp, 9), &[30])));
    home.run(&["hatch", "art", "--from", "pip", "-o", "out"]);
    assert!(!codes(&report(&home, "./out", &[])).contains(&"key-fringe"));
}

#[test]
fn rows_drawn_on_different_keys_are_each_named() {
    let mut sheet = grey_pet(11);
    outline(&mut sheet, (3, 1), [220, 30, 220, 255]);
    outline(&mut sheet, (9, 0), [30, 220, 30, 255]);
    let report = judged(V2, &sheet);
    let cells = fault(&report, "key-fringe")["cells"].as_array().unwrap();
    let said: Vec<_> = cells.iter().map(|cell| cell["measurement"].as_str().unwrap()).collect();
    assert!(
        matches!(said[..], [a, b] if a.ends_with("magenta") && b.ends_with("green")),
        "{said:?}"
    );
}

#[test]
fn a_dull_rim_is_named_but_breaks_no_authoring_rule() {
    let mut sheet = grey_pet(11);
    used_cells(11).for_each(|cell| outline(&mut sheet, cell, [140, 63, 140, 255]));
    let report = judged(V2, &sheet);
    assert_eq!((codes(&report), &report["strict"]), (vec!["key-fringe"], &json!(true)));
}

#[test]
fn a_pets_own_colours_are_no_background() {
    let every = |draw: &dyn Fn(&mut RgbaImage, (u32, u32))| {
        let mut sheet = grey_pet(11);
        used_cells(11).for_each(|cell| draw(&mut sheet, cell));
        sheet
    };
    let mut lamp = grey_pet(11);
    paint(&mut lamp, (8, 0), [20, 20, 30, 30], [255, 255, 0, 255]);
    for (what, sheet) in [
        ("four green pixels", every(&|it, cell| paint(it, cell, [56, 130, 2, 2], GREEN))),
        ("a green scarf", every(&|it, cell| paint(it, cell, [50, 120, 92, 14], GREEN))),
        ("a magenta body", every(&|it, cell| stand(it, cell, 110, 190, MAGENTA))),
        ("a magenta belly", every(&|it, cell| paint(it, cell, [70, 130, 40, 40], MAGENTA))),
        ("a plum outline", every(&|it, cell| outline(it, cell, [80, 20, 80, 255]))),
        ("a yellow lamp in one frame", lamp),
    ] {
        let report = judged(V2, &sheet);
        assert!(codes(&report).iter().all(|&code| code == "green-pet"), "{what}: {report:#}");
    }
}

#[test]
fn background_that_was_left_is_named_by_its_colour() {
    let (mut boxed, mut gap, mut scrap) = (grey_pet(11), grey_pet(11), grey_pet(11));
    for cell in used_cells(11) {
        paint(&mut boxed, cell, [20, 20, 150, 170], [0, 255, 255, 255]);
        paint(&mut boxed, cell, [56, 80, 80, 110], GREY);
    }
    paint(&mut gap, (5, 1), [70, 130, 21, 20], MAGENTA);
    paint(&mut scrap, (5, 1), [136, 130, 12, 12], GREEN);
    for (name, sheet) in [("cyan", boxed), ("magenta", gap), ("green", scrap)] {
        let report = judged(V2, &sheet);
        assert_eq!((codes(&report), &report["strict"]), (vec!["key-left"], &json!(false)));
        assert!(fault(&report, "key-left")["message"].as_str().unwrap().contains(name));
    }
}

#[test]
#[ignore = "needs DESKIMP_TEST_PETS"]
fn real_pets_lose_their_rims_and_nothing_else() {
    let root =
        std::env::var_os("DESKIMP_TEST_PETS").expect("set DESKIMP_TEST_PETS to a folder of pets");
    let catalog = Catalog::scan(&[root.into()], &Catalog::default());
    let mut rimmed = 0;
    for entry in &catalog.entries {
        let Some(folder) = &entry.folder else { continue };
        let home = Home::new();
        crate::shelf::place(&home, ".codex/pets/pip", &files(folder));
        let fixed = report(&home, "pip", &["--fix"]);
        assert!(!codes(&fixed).iter().any(|code| code.starts_with("key-")), "{fixed:#}");
        if fixed["fixed"].as_array().unwrap().contains(&json!("key-fringe")) {
            println!("{} had a rim", entry.name);
            let pixels = |entry: &Entry| entry.pet.as_ref().unwrap().decode().unwrap().pixels;
            assert_only_edges_changed(&pixels(entry), &pixels(&Entry::open(&home.pet("pip"))));
            rimmed += 1;
        }
    }
    assert!(rimmed > 0, "that folder has no pet with a rim");
}
