//! What an image model drew for four published pets, hatched from the folders as they lie.

use std::fs;
use std::path::{Path, PathBuf};

use deskimp_pets::workshop::hatch::{Strip, judge};
use image::{RgbaImage, imageops};
use testkit::home::Home;
use testkit::strips::{cell, cells};

use super::likeness::silhouette;
use super::{height, sheet_in, tinted};
use crate::shelf::manifest;

fn run_folder(name: &str) -> PathBuf {
    let pets = std::env::var_os("DESKIMP_TEST_PETS").expect("set DESKIMP_TEST_PETS");
    Path::new(&pets).join("../strips").join(name)
}

/// Hatches a run, and checks its name, that it is nearly as tall as its author made it, and that
/// the `standing` poses, as rows and columns, are as tall as in idle. Returns what was printed too.
fn hatched(
    name: &str,
    display_name: &str,
    authors_height: f64,
    standing: &[(usize, u32)],
) -> (String, RgbaImage) {
    let home = Home::new();
    let said = home.run(&["hatch", run_folder(name).to_str().unwrap(), "--install"]);
    let is_clean = ["ignored", "cut off flat", "left out", "instead of", "cell-edge"];
    assert!(!is_clean.iter().any(|words| said.contains(words)), "{said}");
    assert_eq!(manifest(&home.pet(name))["displayName"], display_name);
    let sheet = sheet_in(&home.pet(name));
    let idle = height(&cell(&sheet, 0, 0));
    let gap =
        |&(row, column): &(usize, u32)| (height(&cell(&sheet, row, column)) / idle - 1.0).abs();
    let widest_gap = standing.iter().map(gap).fold(0.0, f64::max);
    println!("{name}: {idle} px of {authors_height}, rows within {:.1}%", 100.0 * widest_gap);
    assert!(idle >= 0.9 * authors_height && widest_gap <= 0.04);
    (said, sheet)
}

fn top_of_jump(sheet: &RgbaImage) -> f64 {
    silhouette(&cell(sheet, 0, 0)).feet - silhouette(&cell(sheet, 4, 2)).feet
}

/// The first pose of each row but the runs, and the gaze to each side.
const UPRIGHT: [(usize, u32); 8] =
    [(3, 0), (4, 0), (5, 0), (6, 0), (7, 0), (8, 0), (9, 4), (10, 4)];

#[test]
#[ignore = "needs DESKIMP_TEST_PETS"]
fn a_long_low_dog_fills_its_cells() {
    let standing = [(3, 0), (3, 3), (5, 0), (6, 0), (6, 5), (8, 0), (8, 5)];
    let (_, sheet) = hatched("frankie", "Frankie", 141.0, &standing);
    assert!(top_of_jump(&sheet) > 60.0);
}

#[test]
#[ignore = "needs DESKIMP_TEST_PETS"]
fn a_thin_pet_with_a_high_jump_is_full_size() {
    let standing = [&UPRIGHT[2..], &[(1, 0), (2, 0), (3, 0), (4, 2), (4, 4)]].concat();
    let (_, sheet) = hatched("clippy", "clippy", 198.0, &standing);
    assert!(top_of_jump(&sheet) >= 18.0 && tinted(&sheet)[1] < 0.001, "{:?}", tinted(&sheet));
}

#[test]
#[ignore = "needs DESKIMP_TEST_PETS"]
fn a_pale_pet_has_no_green_edges() {
    let (_, sheet) = hatched("yinyue", "银月", 198.0, &UPRIGHT);
    assert!(tinted(&sheet)[0] < 0.001, "{:?}", tinted(&sheet));
}

#[test]
#[ignore = "needs DESKIMP_TEST_PETS"]
fn a_run_with_slivers_is_whole_again() {
    let (said, sheet) = hatched("mupeiling", "慕沛灵", 198.0, &UPRIGHT);
    assert!(said.contains("running-left had slivers"), "{said}");
    for (right, left) in cells(&sheet, 1).iter().zip(cells(&sheet, 2)) {
        let left = imageops::flip_horizontal(&left);
        let widths = [right, &left]
            .map(|cell| deskimp_pets::workshop::sheet::bounds(cell, 128).unwrap().width);
        assert!((widths[0] - widths[1]).abs() <= 2, "{widths:?}");
    }
}

#[test]
#[ignore = "needs DESKIMP_TEST_PETS"]
fn the_rejected_gaze_row_is_mirrored() {
    let (home, run) = (Home::new(), run_folder("mupeiling"));
    home.write("art/look-row-10.webp", fs::read(run.join("rejected/look-row-10.webp")).unwrap());
    let said = home.run(&["hatch", "art", "--from", "imp"]);
    assert!(said.contains("look-row-10 looked right instead of left"), "{said}");
    // Her red hairpin is at the back of her head.
    let profile = cell(&sheet_in(&home.path("art/imp")), 10, 4);
    let shape = silhouette(&profile);
    let pin = profile.enumerate_pixels().filter(|(_, y, pixel)| {
        f64::from(*y) < shape.top + 20.0 && pixel[3] > 200 && pixel[0] > 140 && pixel[1] < 70
    });
    assert!(pin.map(|(x, ..)| f64::from(x) - shape.centre[0]).sum::<f64>() > 0.0);
}

#[test]
#[ignore = "needs DESKIMP_TEST_PETS"]
fn the_judge_passes_every_strip_that_its_author_kept() {
    let runs =
        ["frankie/decoded", "mupeiling/decoded", "yinyue/decoded", "clippy/source/row-strips"];
    for run in runs {
        let file = |name: &str| run_folder(run).join(format!("{name}.webp"));
        for strip in Strip::all().filter(|strip| !(strip.is_gaze() && run == runs[0])) {
            let opposite = strip.opposite().map(|other| file(other.name()));
            let judgement = judge(strip, &file(strip.name()), &file("base"), opposite.as_deref());
            assert_eq!(judgement.faults, [""; 0], "{run}: {strip:?}");
        }
    }
}
