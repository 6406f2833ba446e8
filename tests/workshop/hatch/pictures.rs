//! The kinds of picture that image chats give.

use image::{Rgba, RgbaImage, imageops};
use testkit::home::Home;
use testkit::strips::{GREENS, STRIPS, cell, cells, line_up, spoil};

use super::likeness::silhouette;
use super::{IMP, assert_like_imp, hatch_over_imp, on, paint, save, save_rows, sheet_in, tinted};

#[test]
fn any_key_any_file_name_two_lines_and_touching_poses() {
    let home = Home::new();
    let strip = |row: usize, gaps: &[i64]| line_up(&cells(&IMP, row), gaps);
    home.write("art/Waving.PNG", spoil(&strip(3, &[3]), 2.0, [250, 10, 245]));
    home.write("art/Waving.txt", "A note of mine, which is no strip.");
    home.write("art/WAITING.png.jfif", spoil(&strip(6, &[25]), 1.5, [0, 20, 255]));
    home.write(
        "art/jump",
        deskimp_pets::workshop::sheet::encode_webp(&on([70, 180, 80], &strip(4, &[30]))),
    );
    let mut lines = RgbaImage::new(1100, 520);
    for (line, poses) in (0..).zip(cells(&IMP, 1).chunks(4)) {
        imageops::overlay(&mut lines, &line_up(poses, &[40, 15]), line * 50, line * 230);
    }
    home.write("art/Running_Right.jpeg", spoil(&lines, 1.3, GREENS[2]));
    let mut touching = strip(9, &[2, 30]);
    let width = touching.width();
    paint(&mut touching, [120, 150, width / 4 - 150, 2], [40, 20, 50, 255]);
    save(&home, "look-row-9", &touching);

    assert_like_imp(&hatch_over_imp(&home), &[1, 3, 4, 6, 9]);
}

#[test]
fn frames_floors_and_shadows_go_and_do_not_hide_a_miscount() {
    let home = Home::new();
    let art = line_up(&cells(&IMP, 3), &[30]);
    let (width, height) = art.dimensions();
    let feet = 40 + silhouette(&cell(&IMP, 3, 0)).feet as u32;
    let mut strip = RgbaImage::from_pixel(width, height, Rgba([255; 4]));
    paint(&mut strip, [1, 1, width - 2, height - 2], [0, 255, 0, 255]);
    paint(&mut strip, [50, feet - 6, 130, 16], [0, 160, 0, 255]);
    paint(&mut strip, [10, feet - 1, width - 20, 2], [0, 0, 0, 255]);
    imageops::overlay(&mut strip, &art, 0, 0);
    save(&home, "waving", &strip);
    assert_like_imp(&hatch_over_imp(&home), &[3]);

    let mut five = line_up(&cells(&IMP, 0)[..5], &[10]);
    paint(&mut five, [120, 150, 180, 2], [0, 0, 0, 255]);
    save(&home, "waving", &five);
    assert!(home.fail(&["hatch", "art", "--from", "imp"], 1).contains("it has 5"));
}

#[test]
fn own_green_and_sparkles_stay_while_enclosed_background_and_specks_go() {
    const OWN: [u8; 4] = [60, 170, 70, 255];
    const SPARKLE: [u8; 4] = [255, 255, 0, 255];
    let home = Home::new();
    let mut poses = vec![cell(&IMP, 0, 0); 4];
    paint(&mut poses[0], [80, 80, 30, 30], OWN);
    paint(&mut poses[1], [80, 80, 30, 30], [0; 4]);
    paint(&mut poses[2], [172, 20, 8, 8], SPARKLE);
    let mut strip = line_up(&poses, &[30]);
    paint(&mut strip, [100, 4, 4, 4], SPARKLE);
    save(&home, "waving", &on(GREENS[0], &strip));

    let hatched = cells(&hatch_over_imp(&home), 3);
    assert_eq!((hatched[0][(95, 95)].0, hatched[1][(95, 95)].0), (OWN, [0; 4]));
    let sparkles = hatched.iter().map(|cell| cell.pixels().any(|pixel| pixel.0 == SPARKLE));
    assert_eq!(sparkles.collect::<Vec<_>>(), [false, false, true, false]);
}

#[test]
fn a_bright_green_character_survives_on_magenta() {
    let home = Home::new();
    let mut pose = cell(&IMP, 0, 0);
    paint(&mut pose, [40, 60, 130, 60], [0, 255, 0, 255]);
    save(&home, "waving", &on([255, 0, 255], &line_up(&vec![pose; 4], &[30])));
    let Rgba([red, green, blue, alpha]) = cell(&hatch_over_imp(&home), 3, 0)[(96, 90)];
    assert!(red.max(blue) < 20 && green > 210 && alpha == 255);
}

#[test]
fn pale_edges_do_not_take_the_hue_opposite_the_key() {
    // A grey disc with a white rim, as a light from behind draws it.
    let disc = |rim: [u8; 3]| {
        let pose = RgbaImage::from_fn(192, 208, |x, y| {
            let inside = 70.0 - (f64::from(x) - 96.0).hypot(f64::from(y) - 110.0);
            let [red, green, blue] = if inside < 4.0 { rim } else { [170; 3] };
            Rgba([red, green, blue, (inside / 3.0 * 255.0) as u8])
        });
        line_up(&vec![pose; 4], &[30])
    };
    let home = Home::new();
    save(&home, "waving", &on([255, 0, 255], &disc([255; 3])));
    assert_eq!(tinted(&cell(&hatch_over_imp(&home), 3, 0)), [0.0; 2]);
    save(&home, "waving", &on(GREENS[0], &disc([255; 3])));
    assert_eq!(tinted(&cell(&hatch_over_imp(&home), 3, 0)), [0.0; 2]);
    save(&home, "waving", &on([255, 0, 255], &disc([40, 160, 60])));
    assert!(tinted(&cell(&hatch_over_imp(&home), 3, 0))[0] > 0.04, "a green outline stays green");
}

#[test]
fn a_gaze_pose_that_pops_is_evened_out() {
    let home = Home::new();
    let mut poses = cells(&IMP, 9);
    poses[3] = imageops::thumbnail(&poses[3], 165, 179);
    save(&home, "look-row-9", &line_up(&poses, &[30]));
    save_rows(&home, &[10]);
    let hatched = hatch_over_imp(&home);
    let [popped, original] = [&hatched, &*IMP].map(|sheet| silhouette(&cell(sheet, 9, 3)));
    assert!(
        (popped.side / original.side - 1.0).abs() < 0.03
            && (popped.feet - original.feet).abs() <= 1.0
    );
}

#[test]
fn pixel_art_keeps_its_palette_and_square_pixels_and_a_high_jump_stays_in_its_cell() {
    const PALETTE: [[u8; 4]; 3] = [[0; 4], [30, 90, 40, 255], [250, 200, 90, 255]];
    let home = Home::new();
    for (row, (name, count)) in STRIPS.into_iter().enumerate().take(9) {
        let grain = 3 + row as u32 % 4;
        let mut strip = RgbaImage::new(count * 30 * grain, 70 * grain);
        for (pose, x, y) in
            (0..count).flat_map(|pose| (0..280).map(move |at| (pose, at % 14, at / 14)))
        {
            let top = if name == "jumping" { [45, 25, 5, 25, 45][pose as usize] } else { 45 };
            let colour = PALETTE[1 + usize::from(x == 3 || y == 5)];
            paint(
                &mut strip,
                [(pose * 28 + 5 + x) * grain, (top + y) * grain, grain, grain],
                colour,
            );
        }
        save(&home, name, &on(GREENS[0], &strip));
    }
    home.run(&["hatch", "art", "-o", "out"]);
    let sheet = sheet_in(&home.path("out"));
    assert!(sheet.pixels().all(|pixel| PALETTE.contains(&pixel.0)));
    for (row, column) in (0..9).flat_map(|row| [(row, 0), (row, 2)]) {
        let area = cell(&sheet, row, column).pixels().filter(|pixel| pixel[3] > 0).count();
        assert_eq!(area, 280 * 9 * 9, "row {row}");
    }
    let feet: Vec<_> = cells(&sheet, 4).iter().map(|cell| silhouette(cell).feet).collect();
    assert!(feet[0] > feet[1] + 8.0 && feet[1] > feet[2] + 8.0 && feet[0] == feet[4], "{feet:?}");
}
