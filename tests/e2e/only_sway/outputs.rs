//! Outputs of different scales, none at all, and the compositor's end.

use deskimp_core::model::geometry::{Point, Rect, Size};
use testkit::desktop::{CORNER, Desk, TINT, is_solid_part_of, lasts, stays, wait_for};
use testkit::screen::BOUNDS;
use testkit::test_pet;

use crate::handling::held_at;
use crate::monitors::{LEFT, RIGHT, corner_of};

crate::on_sway!(
    a_drag_crosses_outputs_of_different_scales,
    it_outlives_all_outputs,
    it_waits_for_a_first_output,
    it_ends_cleanly_with_the_compositor,
);

fn a_drag_crosses_outputs_of_different_scales(mut desk: Desk) {
    desk.start();
    desk.as_sway().outputs.set(&[(LEFT, 1.0), (RIGHT, 2.0)]);
    let mut cell = corner_of(LEFT);
    desk.wait_for_place(cell);

    let large = Rect::at(Point::new(960 - 112, 300 - 121), Size::new(224, 243));
    for goal in [large, held_at(Point::new(200, 400))] {
        let (from, to) = (cell.center(), goal.center());
        desk.point_at(from);
        desk.press();
        for step in 1..=20 {
            // Upwards first, since the right output is the shorter.
            let y = from.y + (to.y - from.y) * step.min(2) / 2;
            desk.point_at(Point::new(from.x + (to.x - from.x) * step / 20, y));
        }
        // A hand that has paused throws nothing.
        wait_for("it hangs still", || {
            let is_at_goal = |solid| is_solid_part_of(solid, goal);
            lasts(|| desk.solid_part(goal).is_some_and(is_at_goal))
        });
        desk.release();
        desk.wait_for_row(goal, 0);
        desk.wait_for_place(goal);
        cell = goal;
    }
}

fn it_outlives_all_outputs(mut desk: Desk) {
    desk.start();
    desk.home.run(&["move", "300", "200"]);
    let cell = Rect { x: 300, y: 200, ..CORNER };
    desk.wait_for_place(cell);

    desk.as_sway().outputs.set(&[]);
    desk.wait_until_hidden();
    desk.home.run(&["state", "working"]);
    stays("it answers", || desk.home.json("status")["state"] == "working");
    desk.set_monitors(&[BOUNDS]);
    desk.wait_for_place(cell);
    desk.wait_for_row(cell, 7);
}

fn it_waits_for_a_first_output(mut desk: Desk) {
    desk.as_sway().outputs.set(&[]);
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    desk.launch();
    desk.set_monitors(&[BOUNDS]);
    desk.wait_for_place(CORNER);
    desk.wait_for_renderer(desk.renderer);
}

fn it_ends_cleanly_with_the_compositor(mut desk: Desk) {
    desk.start();
    desk.home.run(&["state", "waiting"]);
    desk.as_sway().end();
    assert_eq!(desk.pet.take().unwrap().exit_code(), Some(0), "{}", desk.log());
    assert!(!desk.log().contains("panicked"), "{}", desk.log());
    assert!(desk.home.fail(&["status"], 1).contains("no pet is running"));
}
