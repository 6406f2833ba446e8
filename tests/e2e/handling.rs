//! Dragging and sizing.

use std::thread::sleep;
use std::time::Duration;

use deskimp_core::model::geometry::{Point, Rect, Size};
use testkit::desktop::{CORNER, Desk, is_solid_part_of, stays, wait_for};

crate::on_both_desktops!(it_runs_the_way_it_is_dragged_and_remembers_where_it_lands);

crate::everywhere!(
    a_drag_keeps_to_the_path_of_the_pointer,
    commands_and_the_wheel_size_it_about_its_feet,
);

pub fn held_at(pointer: Point) -> Rect {
    Rect::at(pointer - (CORNER.center() - CORNER.origin()), CORNER.size())
}

fn standing_like(cell: Rect, width: i32) -> Rect {
    let size = Size::new(192, 208).with_width(width);
    Rect::at(Point::new(cell.center().x - width / 2, cell.bottom() - size.height), size)
}

pub fn it_runs_the_way_it_is_dragged_and_remembers_where_it_lands(mut desk: Desk) {
    desk.start();
    desk.point_at(CORNER.center());
    desk.press();
    for (pointer, row) in [(Point::new(400, 300), 2), (Point::new(600, 350), 1)] {
        desk.point_at(pointer);
        desk.wait_for_place(held_at(pointer));
        desk.wait_for_row(held_at(pointer), row);
    }
    desk.point_at(Point::new(1, 300));
    desk.release();
    let landed = Rect { x: 0, ..held_at(Point::new(1, 300)) };
    desk.wait_for_place(landed);
    desk.wait_for_row(landed, 0);

    desk.quit();
    desk.wait_until_hidden();
    desk.launch();
    desk.wait_for_place(landed);
    desk.home.run(&["move", "reset"]);
    desk.wait_for_place(CORNER);
}

fn a_drag_keeps_to_the_path_of_the_pointer(mut desk: Desk) {
    // A swing would move the edges that the window's place is judged by.
    desk.home.configure("reduced_motion = true");
    desk.start();
    let along = |step: i32| CORNER.center() - Point::new(13 * step, 7 * step);
    desk.point_at(along(0));
    desk.press();
    // Some moves come in bursts, before the pet can have followed the one before.
    let mut reached = 0;
    for step in 1..=48 {
        desk.point_at(along(step));
        for _ in 0..step % 3 {
            let stretch = held_at(along(reached)).union(held_at(along(step)));
            let solid = desk.solid_part(stretch).expect("the pet shows on the path throughout");
            reached = (reached..=step)
                .find(|&passed| solid.center().distance_to(along(passed)) < 3.0)
                .unwrap_or_else(|| panic!("{solid:?} is not between steps {reached} and {step}"));
        }
    }
    assert!(reached > 0, "the pet did not move until the pointer stopped");

    let end = held_at(along(48));
    let is_at_the_end = || desk.solid_part(end).is_some_and(|solid| is_solid_part_of(solid, end));
    desk.wait_for_place(end);
    stays("it rests in a still hand", is_at_the_end);
    desk.release();
    stays("it is where it was let go", is_at_the_end);
}

pub fn commands_and_the_wheel_size_it_about_its_feet(mut desk: Desk) {
    desk.home.configure("# My own words.\n");
    desk.start();
    desk.home.run(&["move", "600", "650"]);
    let cell = Rect { x: 600, y: 650, ..CORNER };
    for (argument, width) in
        [("300", 300), ("-100", 200), ("+999", 576), ("48", 48), ("reset", 112)]
    {
        desk.home.run(&["size", argument]);
        desk.wait_for_place(standing_like(cell, width));
        assert_eq!(desk.home.settings(), format!("# My own words.\nsize = {width}\n"));
    }

    let size = || desk.home.json("status")["size"].as_i64().unwrap() as i32;
    desk.click(cell.center(), 4);
    stays("scrolling past changes nothing", || size() == 112);
    (0..3).for_each(|_| desk.tap(4));
    wait_for("the new size is saved", || {
        size() > 112 && desk.home.settings().contains(&format!("size = {}", size()))
    });
    let grown = size();
    desk.wait_for_place(standing_like(cell, grown));
    sleep(Duration::from_millis(100));
    desk.tap(5);
    wait_for("it shrinks", || size() < grown);
}
