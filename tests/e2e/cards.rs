//! Cards on a real desktop: clicks that go to real terminals, and focus that clears them.

use std::fs;

use deskimp_core::model::geometry::{Point, Rect};
use serde_json::json;
use testkit::desktop::{CORNER, Desk, stays, until, wait_for};
use testkit::fake_codex::{self, Rig};
use testkit::screen::{BACKDROP, BOUNDS};

use crate::menus::wait_for_menu;

pub const DARK_CARD: [u8; 3] = [38, 36, 47];
pub const LIGHT_CARD: [u8; 3] = [253, 252, 255];
const WORKING_BLUE: [u8; 3] = [52, 132, 240];
/// Where cards go while the pet is in its corner.
pub const ABOVE_THE_PET: Rect = Rect::new(900, 0, 380, CORNER.y);
const DESKIMP: &str = env!("CARGO_BIN_EXE_deskimp");

crate::once!(
    a_click_selects_the_tmux_pane_and_another_pane_does_not_count_as_seen,
    a_job_with_no_window_says_so_and_a_killed_one_drops_out,
    the_codex_app_is_offered_its_hook_once_and_a_click_opens_its_thread
);

crate::on_both_desktops!(
    a_click_raises_the_terminal_and_its_focus_clears_finished_work,
    a_wait_folds_while_its_terminal_is_in_front_and_opens_under_the_pointer,
    mini_mode_shows_only_a_badge_that_can_be_dragged_and_has_the_menu
);

crate::everywhere!(cards_and_the_badge_follow_the_theme_and_take_only_their_own_clicks,);

fn find(desk: &Desk, area: Rect, colour: [u8; 3]) -> Option<Rect> {
    desk.screen.extent(area, |pixel| pixel == colour)
}

#[track_caller]
pub fn wait_for_card(desk: &Desk) -> Rect {
    until("a card shows", || find(desk, ABOVE_THE_PET, LIGHT_CARD).filter(|card| card.width > 300))
}

/// Waits until the only card is on screen just where `status` says that it is.
#[track_caller]
pub fn wait_for_listed_card(desk: &Desk, background: [u8; 3]) -> Rect {
    until("the card is in its place", || {
        let listed =
            serde_json::from_value::<Rect>(desk.home.json("status")["cards"][0].clone()).ok()?;
        let seen = find(desk, listed.grown(3), background)?;
        [1, 2].map(|border| listed.grown(-border)).contains(&seen).then_some(listed)
    })
}

pub fn state(desk: &Desk) -> String {
    desk.home.json("status")["state"].as_str().unwrap().to_owned()
}

/// A script that runs a job each time we ask for one, with the exit code that we ask for.
fn write_job_runner(desk: &Desk) {
    let script = "while :; do \"$1\" exec -- sh -c 'until [ -s code ]; do sleep 0.05; done; c=$(cat code); rm code; exit $c'
                  until [ -s code ]; do sleep 0.05; done; done";
    desk.home.write("jobs.sh", script);
}

pub fn cards_and_the_badge_follow_the_theme_and_take_only_their_own_clicks(mut desk: Desk) {
    desk.start();
    let has_fonts = || {
        fs::read_to_string(format!("/proc/{}/maps", desk.pet.as_ref().unwrap().id()))
            .unwrap()
            .contains("/fonts/")
    };
    desk.home.run(&["state", "working", "--id", "job", "--title", "修复 🎉 مرحبا"]);
    let badge = until("the badge shows", || find(&desk, ABOVE_THE_PET, WORKING_BLUE));
    assert!(badge.width < 20 && !has_fonts());

    desk.point_at(badge.center());
    wait_for_card(&desk);
    assert!(has_fonts());
    desk.point_at(Point::new(100, 100));
    wait_for("the card goes, and its fonts", || {
        find(&desk, ABOVE_THE_PET, LIGHT_CARD).is_some_and(|rest| rest.width < 60) && !has_fonts()
    });

    desk.home.run(&["state", "failed", "--id", "job"]);
    desk.home.configure("theme = 'dark'");
    let card = wait_for_listed_card(&desk, DARK_CARD);
    desk.wait_for_place(CORNER);
    let in_its_shadow = Point::new(card.center().x, card.y - 3);
    desk.click(in_its_shadow, 1);
    desk.click(Point::new(card.right() - 15, card.y + 15), 1);
    wait_for("the card is closed", || {
        state(&desk) == "idle" && find(&desk, ABOVE_THE_PET, DARK_CARD).is_none()
    });
    assert_eq!((desk.clicks(), desk.focus()), (vec![in_its_shadow], desk.app));
}

pub fn a_click_raises_the_terminal_and_its_focus_clears_finished_work(mut desk: Desk) {
    desk.start();
    write_job_runner(&desk);
    let (_terminal, window) = desk.open_terminal(&["sh", "jobs.sh", DESKIMP]);
    desk.wait_for_row(CORNER, 7);

    desk.send_to_workspace(window, 1);
    desk.activate(desk.app);
    desk.click(CORNER.center(), 1);
    wait_for("a click on the pet goes to the working thread", || desk.focus() == window);
    desk.point_at(Point::new(5, 790));

    desk.home.write("code", "0");
    desk.wait_for_row(CORNER, 8);
    wait_for("a review in the focused window clears itself", || state(&desk) == "idle");

    desk.activate(desk.app);
    desk.home.write("code", "0");
    let card = wait_for_card(&desk);
    desk.wait_for_row(CORNER, 8);
    (0..2).for_each(|_| stays("an unseen review lasts", || desk.cell_in(CORNER).unwrap().1 == 8));
    desk.click(card.center(), 1);
    wait_for("the click goes there and clears it", || {
        desk.focus() == window && state(&desk) == "idle"
    });

    desk.home.write("code", "3");
    desk.wait_for_row(CORNER, 5);
    // An empty workspace, where nothing has the focus.
    desk.show_workspace(2);
    stays("a failure lasts", || state(&desk) == "failed");
    desk.activate(window);
    wait_for("coming back clears it", || state(&desk) == "idle");
}

fn a_wait_folds_while_its_terminal_is_in_front_and_opens_under_the_pointer(mut desk: Desk) {
    desk.start();
    let (_terminal, window) = desk.open_terminal(&[DESKIMP, "exec", "--id", "job", "--", "cat"]);
    desk.wait_for_row(CORNER, 7);
    let message = "May I go on with all of this? ".repeat(6);
    desk.home.run(&["state", "waiting", "--id", "job", "--message", &message]);
    let is_folded = |desk: &Desk| {
        let status = desk.home.json("status");
        let is_small = find(desk, ABOVE_THE_PET, LIGHT_CARD).is_some_and(|badge| badge.width < 60);
        status["state"] == "waiting" && status["cards"] == json!([]) && is_small
    };
    desk.activate(window);
    wait_for("only the badge shows", || is_folded(&desk));

    desk.activate(desk.app);
    let closed = wait_for_listed_card(&desk, LIGHT_CARD);
    desk.point_at(closed.center());
    let open = until("it opens", || {
        Some(wait_for_listed_card(&desk, LIGHT_CARD)).filter(|open| open.height > closed.height)
    });
    desk.home.run(&["state", "waiting", "--id", "newer"]);
    let mut listed = json!(open);
    (listed["id"], listed["buttons"]) = (json!("job"), json!([]));
    assert_eq!(desk.home.json("status")["cards"], json!([listed]));

    desk.home.run(&["state", "idle", "--id", "newer"]);
    desk.click(closed.center(), 1);
    wait_for("a click goes there, and it folds", || desk.focus() == window && is_folded(&desk));
}

fn a_click_selects_the_tmux_pane_and_another_pane_does_not_count_as_seen(mut desk: Desk) {
    // Like a pet that started at login, this one has no tmux on its `PATH`.
    let path = desk.home.variable("PATH").to_owned();
    desk.home.environment.push(("PATH", desk.home.path("no programs").display().to_string()));
    desk.start();
    desk.home.environment.push(("PATH", path));
    write_job_runner(&desk);
    // The server ends with the terminal.
    desk.home.write("tmux.conf", "set -g exit-unattached on\n");
    let socket = desk.home.path("tmux").display().to_string();
    let (_terminal, window) = desk.open_terminal(&[
        "tmux",
        "-S",
        &socket,
        "-f",
        "tmux.conf",
        "new-session",
        "sh",
        "jobs.sh",
        DESKIMP,
    ]);
    let tmux = |arguments: &[&str]| {
        String::from_utf8(
            desk.home
                .command("tmux", &[&["-S", &socket], arguments].concat())
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    desk.wait_for_row(CORNER, 7);
    tmux(&["new-window", "cat"]);
    tmux(&["new-session", "-d", "-s", "other", "cat"]);

    desk.home.write("code", "0");
    let card = wait_for_card(&desk);
    desk.wait_for_row(CORNER, 8);
    (0..2).for_each(|_| {
        stays("a review in another pane lasts", || desk.cell_in(CORNER).unwrap().1 == 8)
    });
    tmux(&["switch-client", "-t", "other"]);
    desk.activate(desk.app);
    desk.click(card.center(), 1);
    wait_for("its pane is in front", || {
        desk.focus() == window && tmux(&["list-clients", "-F", "#{pane_id}"]) == "%0\n"
    });
}

fn a_job_with_no_window_says_so_and_a_killed_one_drops_out(mut desk: Desk) {
    desk.start();
    desk.home.run(&["state", "waiting"]);
    let plain = wait_for_card(&desk);
    desk.click(plain.center(), 1);
    wait_for("the card gains a line", || wait_for_card(&desk).height > plain.height);
    desk.home.run(&["state", "idle"]);

    let job =
        desk.spawn(DESKIMP, &["exec", "--", "sh", "-c", "while kill -0 $PPID; do sleep 0.1; done"]);
    desk.wait_for_row(CORNER, 7);
    job.signal("KILL");
    desk.wait_for_row(CORNER, 0);
}

fn mini_mode_shows_only_a_badge_that_can_be_dragged_and_has_the_menu(mut desk: Desk) {
    desk.start();
    desk.home.run(&["mini", "on"]);
    let drawn = || desk.screen.extent(BOUNDS, |pixel| pixel != BACKDROP);
    let dot = until("only a dot shows", || drawn().filter(|drawn| drawn.width <= 24));
    assert!(desk.home.settings().contains("\nmini = true"));

    desk.point_at(dot.center());
    desk.press();
    desk.point_at(BOUNDS.center());
    desk.release();
    wait_for("it has moved", || drawn().is_some_and(|drawn| drawn.center() == BOUNDS.center()));

    desk.click(BOUNDS.center(), 3);
    wait_for_menu(&desk);
    desk.xdotool("key o Return");
    desk.wait_for_place(Rect { x: 640 - 56, y: 412 - 121, ..CORNER });
}

fn the_codex_app_is_offered_its_hook_once_and_a_click_opens_its_thread(mut desk: Desk) {
    let (rig, id) = (Rig::new(), fake_codex::id(1));
    desk.home.environment.push(("CODEX_HOME", rig.home.display().to_string()));
    desk.home.configure("pet_folders = ['~/.codex/pets']");
    desk.record_what_is_opened();
    desk.start();
    let rollout = rig.rollout(&id, json!({"originator": "Codex Desktop"}));
    let _app = rig.codex(&["app-server"], &[&id]);
    rollout.add(&[fake_codex::event("task_started")]);
    wait_for_card(&desk);
    desk.click(CORNER.center(), 1);
    desk.wait_until_opened(&format!("codex://threads/{id}"));

    desk.point_at(Point::new(5, 5));
    desk.quit();
    desk.launch();
    rollout.add(&[fake_codex::event("turn_aborted"), fake_codex::event("task_started")]);
    desk.wait_for_row(CORNER, 7);
    stays("only the badge shows", || {
        find(&desk, ABOVE_THE_PET, LIGHT_CARD).is_none_or(|badge| badge.width < 60)
    });
}
