//! Flaws in strips that `hatch` mends or names, and that the judge of a single strip reports.

use deskimp_pets::workshop::hatch::{Judgement, Strip, judge, prompts};
use image::{RgbaImage, imageops};
use testkit::home::Home;
use testkit::strips::{GREENS, cell, cells, line_up, spoil};

use super::likeness::silhouette;
use super::{IMP, assert_like_imp, on, paint, save, save_rows, sheet_in};

/// Hatches `art` over the imp, and returns what was printed and the sheet.
fn hatched(home: &Home) -> (String, RgbaImage) {
    let said = home.run(&["hatch", "art", "--from", "imp", "-o", "out", "--force"]);
    (said, sheet_in(&home.path("out")))
}

/// Judges a strip in `art`, with the imp as its character.
fn judged(home: &Home, name: &str) -> Judgement {
    save(home, "character", &on(GREENS[0], &line_up(&[cell(&IMP, 0, 0)], &[0])));
    let strip = Strip::named(name).unwrap();
    let file = |name: &str| home.path(&format!("art/{name}.png"));
    let opposite = strip.opposite().map(|other| file(other.name()));
    judge(strip, &file(name), &file("character"), opposite.as_deref())
}

/// The leftmost and rightmost columns of a cell's art.
fn sides(cell: &RgbaImage) -> (u32, u32) {
    let bounds = deskimp_pets::workshop::sheet::bounds(cell, 128).unwrap();
    (bounds.x as u32, bounds.right() as u32)
}

#[test]
fn good_strips_have_no_faults() {
    let home = Home::new();
    save_rows(&home, &Vec::from_iter(0..11));
    for strip in Strip::all() {
        let Judgement { faults, frames } = judged(&home, strip.name());
        assert!(faults.is_empty() && frames.len() == strip.pose_count(), "{strip:?}: {faults:?}");
    }
}

#[test]
fn the_judge_names_a_miscount_another_character_and_a_run_the_wrong_way() {
    let home = Home::new();
    save(&home, "idle", &line_up(&cells(&IMP, 0)[..5], &[30]));
    let miscounted = judged(&home, "idle");
    assert!(!miscounted.is_usable());
    let again = prompts::redraw("an imp", Strip::named("idle").unwrap(), &miscounted.faults);
    assert!(again.contains("(an imp)") && again.contains("It has 5 separate poses"), "{again}");

    let mut stranger = line_up(&cells(&IMP, 3), &[30]);
    imageops::invert(&mut stranger);
    save(&home, "waving", &stranger);
    assert!(judged(&home, "waving").faults[0].contains("colours"));

    save_rows(&home, &[1]);
    save(&home, "running-left", &line_up(&cells(&IMP, 1), &[33]));
    assert!(judged(&home, "running-left").faults[0].contains("must run to the picture's left"));
}

#[test]
fn a_gaze_row_that_faces_the_wrong_way_is_mirrored_and_named() {
    let home = Home::new();
    for (row, name) in [(9, "look-row-9"), (10, "look-row-10")] {
        let mut poses = cells(&IMP, row);
        poses[1..].iter_mut().for_each(imageops::flip_horizontal_in_place);
        save(&home, name, &line_up(&poses, &[30]));
    }
    assert!(judged(&home, "look-row-10").faults[0].contains("must look to the left"));
    let (said, sheet) = hatched(&home);
    assert!(said.contains("look-row-9 looked left instead of right"), "{said}");
    assert!(said.contains("look-row-10 looked right instead of left"), "{said}");
    assert_like_imp(&sheet, &[9, 10]);

    // A second copy of the right half must also be played backwards.
    save_rows(&home, &[9]);
    save(&home, "look-row-10", &line_up(&cells(&IMP, 9), &[30]));
    let (_, sheet) = hatched(&home);
    for column in 1..8 {
        let mirrored = imageops::flip_horizontal(&cell(&sheet, 9, 8 - column));
        let (own, other) = (silhouette(&cell(&sheet, 10, column)), silhouette(&mirrored));
        assert!((own.top - other.top).abs() <= 1.0 && (own.side - other.side).abs() < 0.5);
    }
}

#[test]
fn gaze_poses_that_do_not_turn_are_left_as_they_are() {
    let home = Home::new();
    let still = line_up(&vec![cell(&IMP, 0, 0); 8], &[30, 17]);
    home.write("art/look-row-9.jpg", spoil(&still, 1.3, GREENS[0]));
    home.write("art/look-row-10.jpg", spoil(&still, 1.3, GREENS[0]));
    let (said, _) = hatched(&home);
    assert!(!said.contains("mirrored"), "{said}");
}

#[test]
fn a_shorter_cycle_is_repeated_but_poses_that_merged_are_not() {
    let home = Home::new();
    save(&home, "running-right", &line_up(&cells(&IMP, 1)[..4], &[30]));
    save(&home, "running-left", &line_up(&cells(&IMP, 2)[..6], &[30]));
    save(&home, "waiting", &line_up(&cells(&IMP, 6)[..3], &[30]));
    let (said, sheet) = hatched(&home);
    assert!(said.contains("running-right has 4 poses, which were repeated"), "{said}");
    let [right, mut left, waiting] = [1, 2, 6].map(|row| cells(&sheet, row));
    assert!(right[..4] == right[4..] && right[0] != right[1] && waiting[..3] == waiting[3..]);
    left.dedup();
    assert_eq!(left.len(), 6);

    let mut merged = line_up(&cells(&IMP, 1), &[2, 30, 30, 30, 30, 30, 30]);
    paint(&mut merged, [100, 110, 180, 70], [40, 20, 50, 255]);
    save(&home, "running-right", &merged);
    assert!(home.fail(&["hatch", "art", "--from", "imp"], 1).contains("and it has 7"));
}

#[test]
fn a_thin_character_is_not_cut_in_two_to_fill_a_run() {
    let home = Home::new();
    let mut hoop = RgbaImage::new(192, 208);
    paint(&mut hoop, [50, 20, 90, 170], [90, 90, 200, 255]);
    paint(&mut hoop, [62, 32, 66, 146], [0; 4]);
    save(&home, "running-right", &line_up(&vec![hoop; 4], &[30]));
    assert!(hatched(&home).0.contains("has 4 poses"));
}

#[test]
fn slivers_of_other_poses_are_left_out() {
    let home = Home::new();
    let poses = cells(&IMP, 3);
    let mut strip = line_up(&[&poses[..], &poses[..1]].concat(), &[40]);
    let (left, right) = sides(&poses[0]);
    // Half a disc lies beside the first pose, and the picture's edge goes through a fifth pose.
    for (x, y) in (0..12).flat_map(|x| (0..40).map(move |y| (x, y))) {
        if (f64::from(x) / 12.0).hypot((f64::from(y) - 19.5) / 20.0) < 1.0 {
            strip[(6 + x, 150 + y)] = [200, 60, 60, 255].into();
        }
    }
    let width = strip.width() - 70 - (right - left) * 45 / 100;
    save(&home, "waving", &imageops::crop_imm(&strip, 0, 0, width, 288).to_image());
    let (said, sheet) = hatched(&home);
    assert!(said.contains("waving had 2 slivers"), "{said}");
    assert_like_imp(&sheet, &[3]);
}

#[test]
fn a_run_that_was_mirrored_slot_by_slot_is_put_together_again() {
    let home = Home::new();
    let mut strip = RgbaImage::new(8 * 220, 208);
    for (column, pose) in (0..).zip(cells(&IMP, 2)) {
        // The middle poses reach far over the sides of their slots.
        let x = column * 220 + [14, 40, 65, 70, 70, 65, 40, 14][column as usize];
        imageops::overlay(&mut strip, &imageops::flip_horizontal(&pose), x, 0);
    }
    for slot in 0..8 {
        imageops::flip_horizontal_in_place(&mut *imageops::crop(
            &mut strip,
            slot * 220,
            0,
            220,
            208,
        ));
    }
    save(&home, "running-left", &on([255, 0, 255], &strip));
    let (said, sheet) = hatched(&home);
    assert!(said.contains("which were put back") && !said.contains("cut off flat"), "{said}");
    assert_like_imp(&sheet, &[2]);
}

#[test]
fn a_pose_cut_flat_is_named_and_one_cut_by_the_edge_is_replaced() {
    let home = Home::new();
    let strip = line_up(&cells(&IMP, 0), &[30]);
    save(&home, "idle", &imageops::crop_imm(&strip, 65, 0, strip.width(), 288).to_image());
    let mut poses = cells(&IMP, 3);
    let (left, _) = sides(&poses[2]);
    paint(&mut poses[2], [0, 0, left + 35, 208], [0; 4]);
    save(&home, "waving", &on(GREENS[0], &line_up(&poses, &[30])));
    let mut overlapping = line_up(&cells(&IMP, 6), &[2, 30, 30, 30, 30]);
    paint(&mut overlapping, [120, 150, 130, 16], [40, 20, 50, 255]);
    save(&home, "waiting", &overlapping);

    let (said, sheet) = hatched(&home);
    for expected in [
        "in idle, part of pose 1 is cut off flat by the picture's edge, so a neighbouring",
        "in waving, part of pose 3 is cut off flat; draw",
        "in waiting, part of poses 1 and 2 is cut off flat where they overlap",
    ] {
        assert!(said.contains(expected), "{expected}: {said}");
    }
    assert!(cell(&sheet, 0, 0) == cell(&sheet, 0, 1));
    let judgement = judged(&home, "idle");
    assert!(judgement.is_usable() && judgement.faults[0].starts_with("Part of pose 1 is cut"));
}

#[test]
fn a_strip_that_is_trimmed_to_its_art_is_not_taken_for_cut() {
    let home = Home::new();
    let strip = line_up(&cells(&IMP, 3), &[30]);
    let art = deskimp_pets::workshop::sheet::bounds(&strip, 128).unwrap();
    let [x, y, width, height] = [art.x, art.y, art.width, art.height].map(|length| length as u32);
    save(&home, "waving", &imageops::crop_imm(&strip, x, y, width, height).to_image());
    assert_eq!(judged(&home, "waving").faults, [""; 0]);
}
