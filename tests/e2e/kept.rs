//! Nothing is missed: after a restart, while the user is away, in the menu and on the Activity page.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;

use deskimp_core::model::geometry::Point;
use serde_json::{Value, json};
use testkit::desktop::{CORNER, Desk, Process, Window, lasts, stays, until, wait_for};

use crate::cards::state;
use crate::menus::wait_for_menu;
use crate::system::serve;

crate::on_both_desktops!(a_result_in_front_of_an_idle_screen_waits_for_the_user);

crate::once!(
    results_and_waits_survive_a_kill_and_a_quit,
    a_result_behind_a_locked_screen_waits_for_the_user,
    the_menu_and_the_activity_page_lead_to_threads,
);

fn send(desk: &Desk, request: Value) {
    let mut socket =
        UnixStream::connect(desk.home.path(".local/state/deskimp/control.sock")).unwrap();
    writeln!(socket, "{request}").unwrap();
    assert!(BufReader::new(socket).lines().next().unwrap().unwrap().contains("true"));
}

/// Opens a terminal with the focus. Also returns the lineage that leads to it.
fn open_terminal(desk: &Desk) -> (Process, Window, Value) {
    let (terminal, window) = desk.open_terminal(&["sh", "-c", "echo $$ >shell; exec cat"]);
    let shell: u32 = until("the shell starts", || {
        fs::read_to_string(desk.home.path("shell")).ok()?.trim().parse().ok()
    });
    let lineage = json!({"pids": [shell, terminal.id()]});
    (terminal, window, lineage)
}

fn titles(desk: &Desk) -> Vec<String> {
    let status = desk.home.json("status");
    let activities = status["activities"].as_array().unwrap().iter();
    activities.map(|activity| activity["title"].as_str().unwrap().into()).collect()
}

/// Reports results in the focused terminal until one is not taken as seen, as happens once the pet
/// knows that the user is away.
fn leave_a_result(desk: &Desk, lineage: &Value, leave: impl Fn()) {
    wait_for("a result stays", || {
        leave();
        send(desk, json!({"command": "state", "state": "review", "lineage": lineage}));
        // A review that counts as seen lasts about a second.
        (0..2).all(|_| lasts(|| state(desk) == "review"))
    });
}

fn results_and_waits_survive_a_kill_and_a_quit(mut desk: Desk) {
    desk.start();
    let file = desk.home.paths().activity_file();
    desk.home.run(&["state", "working", "--id", "busy", "--title", "Busy"]);
    stays("work is not saved", || !file.exists());
    for (id, state) in [("Seen", "review"), ("Broke", "failed"), ("Sign", "waiting")] {
        desk.home.run(&["state", state, "--id", id, "--title", id]);
    }
    desk.home.run(&["dismiss", "Seen"]);
    wait_for("it is saved", || {
        fs::read_to_string(&file).is_ok_and(|it| it.contains(r#""is_cleared":true"#))
    });
    let saved = fs::metadata(&file).unwrap();
    assert_eq!(saved.mode() & 0o077, 0);

    let mut pet = desk.pet.take().unwrap();
    pet.signal("KILL");
    pet.exit_code();
    desk.launch();
    assert_eq!(titles(&desk), ["Sign", "Broke"]);
    stays("a start changes nothing", || fs::metadata(&file).unwrap().ino() == saved.ino());

    desk.home.run(&["state", "review", "--id", "Sign"]);
    desk.home.run(&["dismiss", "Broke"]);
    desk.quit();
    desk.launch();
    assert_eq!((titles(&desk), state(&desk) == "review"), (vec!["Sign".into()], true));
}

fn a_result_in_front_of_an_idle_screen_waits_for_the_user(mut desk: Desk) {
    desk.home.environment.push(("DESKIMP_AWAY_AFTER_SECONDS", "2".into()));
    desk.start();
    let (_terminal, _, lineage) = open_terminal(&desk);
    for _first_and_second_absence in 0..2 {
        leave_a_result(&desk, &lineage, || ());
        let mut across = (20..40).cycle();
        wait_for("the user is back and has seen it", || {
            desk.point_at(Point::new(across.next().unwrap(), 100));
            state(&desk) == "idle"
        });
    }
}

struct ScreenSaver;

#[zbus::interface(name = "org.gnome.ScreenSaver")]
impl ScreenSaver {}

fn a_result_behind_a_locked_screen_waits_for_the_user(mut desk: Desk) {
    const NAME: &str = "org.gnome.ScreenSaver";
    let bus = serve(&desk, NAME, "/org/gnome/ScreenSaver", ScreenSaver);
    let set_locked = |is_locked: bool| {
        bus.emit_signal(None::<&str>, "/org/gnome/ScreenSaver", NAME, "ActiveChanged", &is_locked)
            .unwrap()
    };
    desk.start();
    let (_terminal, _, lineage) = open_terminal(&desk);
    leave_a_result(&desk, &lineage, || set_locked(true));
    set_locked(false);
    wait_for("it is seen after unlocking", || state(&desk) == "idle");
    leave_a_result(&desk, &lineage, || set_locked(true));
    bus.release_name(NAME).unwrap();
    wait_for("a locker that has gone locks nothing", || state(&desk) == "idle");
}

fn the_menu_and_the_activity_page_lead_to_threads(mut desk: Desk) {
    desk.start();
    let (_terminal, terminal, lineage) = open_terminal(&desk);
    desk.activate(desk.app);
    wait_for("the app has the focus", || desk.active_window() == desk.app);
    let details =
        json!({"subject": {"answer": "It is **fixed**.\n\n- The last line of the answer"}});
    send(
        &desk,
        json!({"command": "state", "state": "review", "id": "a", "title": "Fix the till",
        "lineage": lineage, "details": details}),
    );
    desk.click(CORNER.center(), 3);
    wait_for_menu(&desk);
    desk.xdotool("key Down Return");
    wait_for("the first row leads there", || {
        desk.active_window() == terminal && state(&desk) == "idle"
    });

    let window = desk.open(&["pets", "--page", "activity"]);
    window.wait_for("Done: Fix the till");
    window.wait_for_text("The last line of the answer");
    desk.home.run(&["state", "failed", "--id", "b", "--title", "Deploy", "--message", "No room"]);
    desk.click_on(&window, "Failed: Deploy, new");
    window.wait_for_text("No room");
    assert_eq!(window.unnamed(), []);
    desk.click_on(&window, "Dismiss all");
    desk.click_on(&window, "Failed: Deploy");
    wait_for("its row has the focus", || window.wait_for("Failed: Deploy").focused);
    assert_eq!(state(&desk), "idle");
    desk.xdotool("key Down");
    desk.click_on(&window, "Go to thread");
    wait_for("a cleared result leads there too", || desk.active_window() == terminal);

    desk.quit();
    window.wait_for_text("isn’t running");
    desk.launch();
    window.wait_for("Done: Fix the till");
    desk.home.configure("privacy = true");
    window.wait_for_text("Privacy is on");
    assert!(!format!("{:?}", window.controls()).contains("till"));
}
