//! How large the hatched pet is, and how steady its size is from row to row.

use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};
use testkit::home::Home;
use testkit::strips::{STRIPS, cell, cells};

use super::likeness::silhouette;
use super::{height, paint, save, sheet_in};

/// The height to which OpenAI's hatch-pet skill fits an upright pet.
const AUTHORS_HEIGHT: f64 = 198.0;
const FUR: [u8; 4] = [200, 120, 60, 255];

/// A figure with a face, 80 px wide, whose head and body are 140 px tall above its legs.
fn figure(legs: u32) -> RgbaImage {
    let mut figure = RgbaImage::from_pixel(80, 140 + legs, Rgba(FUR));
    paint(&mut figure, [12, 20, 16, 16], [20, 20, 20, 255]);
    paint(&mut figure, [52, 20, 16, 16], [20, 20, 20, 255]);
    paint(&mut figure, [24, 48, 32, 10], [250, 250, 250, 255]);
    paint(&mut figure, [0, 70, 80, 30], [40, 60, 200, 255]);
    paint(&mut figure, [30, 100, 20, 40], [250, 220, 60, 255]);
    // Shading keeps it from being taken for pixel art.
    figure.enumerate_pixels_mut().for_each(|(x, _, pixel)| pixel[0] ^= (x % 16) as u8);
    figure.enumerate_pixels_mut().for_each(|(_, y, pixel)| pixel[1] ^= (y % 4) as u8);
    paint(&mut figure, [28, 140, 24, legs], [0; 4]);
    figure
}

/// The usual figure, with an arm that reaches this far above its head.
fn reaching_up(by: u32) -> RgbaImage {
    let mut pose = RgbaImage::new(92, 200 + by);
    imageops::overlay(&mut pose, &figure(60), 0, by.into());
    paint(&mut pose, [80, 0, 12, by + 90], FUR);
    pose
}

/// Hatches a v1 whose poses are the usual figure, except where `pose` gives another and its lift.
fn hatched(pose: impl Fn(&str, u32) -> Option<(RgbaImage, u32)>) -> RgbaImage {
    let home = Home::new();
    for (name, count) in &STRIPS[..9] {
        let mut strip = RgbaImage::new(count * 300, 440);
        for column in 0..*count {
            let (art, lift) = pose(name, column).unwrap_or_else(|| (figure(60), 0));
            let top = 420 - art.height() - lift;
            imageops::overlay(&mut strip, &art, (20 + column * 300).into(), top.into());
        }
        save(&home, name, &strip);
    }
    let said = home.run(&["hatch", "art", "-o", "out"]);
    assert!(!said.contains("cell-edge") && !said.contains("cut off"), "{said}");
    sheet_in(&home.path("out"))
}

fn lifts(sheet: &RgbaImage) -> Vec<f64> {
    let ground = silhouette(&cell(sheet, 0, 0)).feet;
    cells(sheet, 4).iter().map(|cell| ground - silhouette(cell).feet).collect()
}

#[track_caller]
fn assert_stands_as_in_idle(sheet: &RgbaImage, row: usize) {
    let ratio = height(&cell(sheet, row, 0)) / height(&cell(sheet, 0, 0));
    assert!((ratio - 1.0).abs() <= 0.04, "row {row}: {ratio}");
}

#[test]
fn a_high_jump_is_lowered_and_does_not_shrink_the_pet() {
    for arms in [0, 30] {
        let sheet = hatched(|name, column| {
            let lift = (name == "jumping").then(|| [0, 80, 150, 80, 0][column as usize])?;
            Some((if lift > 0 { reaching_up(arms) } else { figure(60) }, lift))
        });
        assert!(height(&cell(&sheet, 0, 0)) >= 0.9 * AUTHORS_HEIGHT);
        assert_stands_as_in_idle(&sheet, 4);
        let lifts = lifts(&sheet);
        assert!(lifts[0] == 0.0 && lifts[1] >= 5.0 && lifts[2] >= lifts[1] + 5.0, "{lifts:?}");
    }
}

#[test]
fn a_wide_row_shrinks_the_pet_only_as_far_as_it_must() {
    let sheet = hatched(|name, column| {
        let mut pose = RgbaImage::new(260, 200);
        imageops::overlay(&mut pose, &figure(60), 90, 0);
        paint(&mut pose, [0, 74, 260, 8], FUR);
        (name == "waiting" && column > 0).then_some((pose, 0))
    });
    assert!(height(&cell(&sheet, 0, 0)) >= 200.0 * 190.0 / 260.0);
    assert_stands_as_in_idle(&sheet, 6);
}

#[test]
fn the_standing_pose_is_equally_tall_in_other_proportions_but_a_reach_or_a_slump_stays() {
    let sheet = hatched(|name, column| {
        let pose = match name {
            "waving" => figure(38),
            "waiting" => imageops::resize(&figure(60), 120, 335, FilterType::Triangle),
            "review" => reaching_up(22),
            "failed" if column > 0 => figure(38),
            _ => return None,
        };
        Some((pose, 0))
    });
    [3, 5, 6].into_iter().for_each(|row| assert_stands_as_in_idle(&sheet, row));
    let standing = height(&cell(&sheet, 0, 0));
    assert!(height(&cell(&sheet, 8, 0)) > 1.07 * standing);
    assert!(height(&cell(&sheet, 5, 3)) < 0.92 * standing);
}
