//! What the pet shows: rows, gaze, edges, and the two renderers' agreement.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{CORNER, Desk, TINT, eighths, settles, stays, until, wait_for};
use testkit::screen::{BACKDROP, BOUNDS};
use testkit::test_pet;

/// The most that one colour channel may differ between the renderers, out of 255.
pub const TOLERANCE: u8 = 3;

crate::on_both_desktops!(
    it_waves_when_shown_and_jumps_when_met,
    it_looks_all_sixteen_ways,
    with_no_pets_and_no_gpu_driver_the_imp_still_appears,
    the_renderers_agree
);

crate::everywhere!(each_state_plays_its_whole_row, edges_are_soft_and_have_no_fringe,);

fn each_state_plays_its_whole_row(mut desk: Desk) {
    desk.home.configure("pace = 6");
    desk.start();
    for (state, row, frames) in
        [("working", 7, 6), ("review", 8, 6), ("failed", 5, 8), ("waiting", 6, 6), ("idle", 0, 6)]
    {
        desk.home.run(&["state", state]);
        desk.wait_for_row(CORNER, row);
        let mut seen = BTreeSet::new();
        wait_for(&format!("all of {state} has played"), || {
            let (column, shown, _) = desk.cell_in(CORNER).unwrap();
            assert!(shown == row && column < frames, "{state} showed row {shown}, column {column}");
            seen.insert(column);
            seen.len() == frames as usize
        });
    }

    desk.home.run(&["state", "waiting", "--id", "a"]);
    desk.home.run(&["state", "failed", "--id", "b"]);
    desk.home.run(&["state", "working", "--id", "c"]);
    desk.wait_for_row(CORNER, 6);
    desk.home.run(&["state", "idle", "--id", "a"]);
    desk.wait_for_row(CORNER, 5);
    desk.home.run(&["dismiss", "b"]);
    desk.wait_for_row(CORNER, 7);
}

fn it_waves_when_shown_and_jumps_when_met(mut desk: Desk) {
    desk.start();
    desk.home.run(&["hide"]);
    desk.wait_until_hidden();
    desk.home.run(&["show"]);
    desk.wait_for_row(CORNER, 3);
    desk.wait_for_row(CORNER, 0);

    desk.point_at(CORNER.center());
    desk.wait_for_row(CORNER, 4);
    desk.wait_for_row(CORNER, 0);
    desk.point_at(CORNER.center() + Point::new(5, 5));
    stays("it jumps only once", || desk.cell_in(CORNER).unwrap().1 == 0);
}

fn it_looks_all_sixteen_ways(mut desk: Desk) {
    let variables = desk.reveal_the_pointer();
    desk.home.environment.extend(variables);
    desk.start();
    desk.home.run(&["move", "584", "340"]);
    let cell = Rect { x: 584, y: 340, ..CORNER };
    for direction in 0..16 {
        let (sin, cos) = (f64::from(direction) * TAU / 16.0).sin_cos();
        desk.point_at(cell.center() + Point::new((sin * 380.0) as i32, (-cos * 380.0) as i32));
        wait_for(&format!("it looks way {direction}"), || {
            desk.cell_in(cell) == Some((direction % 8, 9 + direction / 8, TINT))
        });
    }
    desk.wait_for_row(cell, 0);
}

pub fn edges_are_soft_and_have_no_fringe(mut desk: Desk) {
    desk.home.configure("reduced_motion = true");
    desk.start();
    assert!(has_soft_edges(&desk));
    assert_eq!(desk.screen.pixel(eighths(CORNER, 5.5, 2.5)), BACKDROP);
    let is_tinged_green = |[red, green, _]: [u8; 3]| green > red.saturating_add(2);
    assert_eq!(desk.screen.extent(CORNER, is_tinged_green), None);
}

fn with_no_pets_and_no_gpu_driver_the_imp_still_appears(mut desk: Desk) {
    desk.renderer = "gpu";
    for variable in ["__EGL_VENDOR_LIBRARY_FILENAMES", "VK_ICD_FILENAMES"] {
        desk.home.environment.push((variable, "/nonexistent".into()));
    }
    desk.launch();
    let drawn = until("it is drawn", || desk.screen.extent(BOUNDS, |pixel| pixel != BACKDROP));
    assert_eq!(drawn.intersection(CORNER), Some(drawn));
    wait_for("wgpu has failed", || desk.log().contains("wgpu failed"));
    let status = desk.home.json("status");
    assert_eq!((status["pet"].as_str(), status["renderer"].as_str()), (Some("imp"), Some("cpu")));
    assert!(!desk.home.path(".codex").exists());
}

fn the_renderers_agree(mut desk: Desk) {
    let mut pixel_art = test_pet::sheet((16, 16), 8, 9, TINT);
    pixel_art.enumerate_pixels_mut().for_each(|(x, y, pixel)| pixel[2] = ((x + y) % 2 * 200) as u8);
    test_pet::write(&desk.home.pet("blocks"), "{}", &pixel_art);
    for (pet, size) in [("imp", 48), ("imp", 112), ("imp", 333), ("imp", 576), ("blocks", 250)] {
        desk.home.configure(&format!("reduced_motion = true\npet = '{pet}'\nsize = {size}"));
        let mut by_cpu = Vec::new();
        for renderer in ["cpu", "gpu"] {
            // Or frames of the size before would show at first.
            let _ = std::fs::remove_dir_all(desk.home.path(".cache"));
            desk.renderer = renderer;
            desk.launch();
            desk.wait_for_renderer(renderer);
            until("it is drawn", || {
                desk.screen
                    .extent(BOUNDS, |pixel| pixel != BACKDROP)
                    .filter(|drawn| drawn.width > size / 2)
            });
            let picture = || desk.screen.pixels(BOUNDS);
            match renderer {
                "cpu" => wait_for("the picture is steady", || {
                    by_cpu = picture();
                    std::thread::sleep(std::time::Duration::from_millis(500));
                    by_cpu == picture()
                }),
                _ => settles(&format!("they agree on {pet} at {size}"), || {
                    difference(&by_cpu, &picture()) <= TOLERANCE
                }),
            }
            desk.quit();
            desk.wait_until_hidden();
        }
    }
}

pub fn has_soft_edges(desk: &Desk) -> bool {
    let solid = test_pet::colour(0, 0, TINT);
    let blended: [u8; 3] = std::array::from_fn(|i| {
        ((u32::from(solid[i]) * 100 + u32::from(BACKDROP[i]) * 155) / 255) as u8
    });
    difference(&[desk.screen.pixel(eighths(CORNER, 4.0, 0.5))], &[blended]) <= 2
}

pub fn difference(a: &[[u8; 3]], b: &[[u8; 3]]) -> u8 {
    a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}
