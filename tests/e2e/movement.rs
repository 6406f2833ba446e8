//! Throwing the pet, and its walk to a waiting thread's window.

use std::fs;
use std::io::Write;
use std::os::unix::net::UnixStream;

use deskimp_core::model::geometry::{Point, Rect};
use serde_json::{Value, json};
use testkit::desktop::{CORNER, Desk, STATE, lasts, stays, until, wait_for};
use testkit::screen::BOUNDS;

use crate::cards::{LIGHT_CARD, state, wait_for_listed_card};

crate::on_both_desktops!(
    a_thrown_pet_lands_in_view_is_saved_there_and_can_be_grabbed,
    a_roaming_pet_walks_to_the_window_that_waits_and_keeps_its_own_place,
);

fn cell(desk: &Desk) -> Rect {
    let status = desk.home.json("status");
    let [x, y] = ["x", "y"].map(|key| status[key].as_i64().unwrap() as i32);
    Rect { x, y, ..CORNER }
}

fn cell_at_rest(desk: &Desk) -> Rect {
    until("it has stopped", || {
        let place = cell(desk);
        let solid = desk.solid_part(BOUNDS);
        (lasts(|| desk.solid_part(BOUNDS) == solid) && cell(desk) == place).then_some(place)
    })
}

fn saved_feet(desk: &Desk) -> Value {
    let text = fs::read_to_string(desk.home.path(STATE)).unwrap();
    serde_json::from_str::<Value>(&text).unwrap()["places"][0]["feet"].clone()
}

pub fn a_thrown_pet_lands_in_view_is_saved_there_and_can_be_grabbed(mut desk: Desk) {
    desk.start();
    let (start, step) = (Rect { x: 900, y: 300, ..CORNER }, Point::new(-40, -8));
    // A flick that a busy machine breaks up is rightly no throw, so the hand keeps at it.
    let mut flicks = 0;
    loop {
        desk.home.run(&["move", "900", "300"]);
        desk.wait_for_place(start);
        desk.flick(start.center(), step, 16);
        wait_for("it has moved", || cell(&desk) != start);
        if cell_at_rest(&desk).bottom() == BOUNDS.bottom() {
            break;
        }
        flicks += 1;
        assert!(flicks < 30, "no flick threw it");
    }

    let landed = until("the place where it stops is saved", || {
        let cell = cell(&desk);
        (saved_feet(&desk) == json!({"x": cell.center().x, "y": BOUNDS.bottom()})).then_some(cell)
    });
    assert_eq!(landed.intersection(BOUNDS), Some(landed));
    desk.wait_for_place(landed);
    desk.wait_for_row(landed, 0);
    assert_eq!(desk.focus(), desk.app);

    desk.point_at(landed.center());
    desk.press();
    desk.point_at(start.center());
    desk.release();
    desk.wait_for_place(start);
}

fn a_roaming_pet_walks_to_the_window_that_waits_and_keeps_its_own_place(mut desk: Desk) {
    desk.start();
    let (terminal, _) = desk.open_terminal(&["sh", "-c", "echo $$ >shell; exec cat"]);
    let shell: u32 = until("the shell starts", || {
        fs::read_to_string(desk.home.path("shell")).ok()?.trim().parse().ok()
    });
    desk.activate(desk.app);
    let lineage = json!({"pids": [shell, terminal.id()]});
    let mut socket =
        UnixStream::connect(desk.home.path(".local/state/deskimp/control.sock")).unwrap();
    writeln!(socket, "{}", json!({"command": "state", "state": "waiting", "lineage": lineage}))
        .unwrap();
    wait_for("the thread waits", || state(&desk) == "waiting");
    stays("it stays put by default", || cell(&desk) == CORNER);

    // A pet does not roam while the user is away.
    desk.point_at(Point::new(640, 5));
    desk.home.configure("roam = true");
    wait_for("it is below the terminal", || cell(&desk).right() < 400);
    let there = cell_at_rest(&desk);
    assert!(there.x > 150 && there.bottom() == BOUNDS.bottom(), "{there:?}");
    desk.wait_for_place(there);
    desk.wait_for_row(there, 6);
    wait_for_listed_card(&desk, LIGHT_CARD);
    assert_eq!((saved_feet(&desk), desk.focus()), (Value::Null, desk.app));

    desk.home.configure("roam = false");
    desk.wait_for_place(CORNER);
}
