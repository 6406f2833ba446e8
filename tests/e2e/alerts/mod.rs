//! Sounds, notifications and the tray, with real servers. The core's tests have the rules' variants.

pub mod servers;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::thread::sleep;
use std::time::Duration;

use deskimp_core::alerts::Sound;
use deskimp_core::model::geometry::Rect;
use serde_json::json;
use testkit::desktop::{Desk, stays, until, wait_for};
use testkit::screen::BOUNDS;

use self::servers::{Dunst, Speaker, connect};

crate::once!(
    a_notification_leads_to_its_thread_and_is_withdrawn,
    sounds_arrive_whole_unless_quiet_or_paused,
    absent_and_hung_servers_do_not_hold_up_the_pet,
    the_settings_page_plays_and_chooses_sounds,
);
crate::on_both_desktops!(the_tray_shows_the_state);

/// Reports a state, and gives it more time than an alert takes to be made.
fn report_and_wait(desk: &Desk, state: &str, id: &str) {
    desk.home.run(&["state", state, "--id", id]);
    sleep(Duration::from_millis(2200));
}

/// Waits until the pet has no thread for a sound or a notification. While a sound's process runs,
/// it has one.
#[track_caller]
fn wait_until_alerts_are_gone(desk: &Desk) {
    let tasks = format!("/proc/{}/task", desk.pet.as_ref().unwrap().id());
    wait_for("the alerts' threads have ended", || {
        let tasks = fs::read_dir(&tasks).unwrap().flatten();
        let mut names = tasks.filter_map(|task| fs::read_to_string(task.path().join("comm")).ok());
        !names.any(|name| ["sound", "notify", "notified"].contains(&name.trim()))
    });
}

fn a_notification_leads_to_its_thread_and_is_withdrawn(mut desk: Desk) {
    let dunst = Dunst::start(&desk);
    desk.start();
    assert_eq!(desk.home.check("notifications"), "dunst shows them");
    let (terminal, window) = desk.open_terminal(&["sh", "-c", "echo $$ >shell; exec cat"]);
    let shell: u32 = until("the shell starts", || {
        fs::read_to_string(desk.home.path("shell")).ok()?.trim().parse().ok()
    });
    desk.activate(desk.app);
    wait_for("the app is in front", || desk.active_window() == desk.app);
    desk.home.run(&["hide"]);
    let report = json!({"command": "state", "state": "waiting", "agent": "codex", "project": "shop",
        "title": "<b>Till</b>", "message": "a && b", "lineage": {"pids": [shell, terminal.id()]}});
    let mut socket =
        UnixStream::connect(desk.home.path(".local/state/deskimp/control.sock")).unwrap();
    writeln!(socket, "{report}").unwrap();
    assert!(BufReader::new(socket).lines().next().unwrap().unwrap().contains("true"));
    dunst.wait_for_text(["Codex is waiting", "Click to go there"]);

    desk.home.configure("notification_text = true");
    dunst.wait_for_text(["Codex is waiting", "&lt;b&gt;Till&lt;/b&gt; · shop\na &amp;&amp; b"]);
    let banner = until("it is on screen", || desk.screen.extent(BOUNDS, Dunst::is_background));
    desk.click(banner.center(), 1);
    wait_for("the click leads to the terminal", || desk.active_window() == window);
    dunst.wait_for_count(0);
    assert_eq!(desk.home.json("status")["visible"], false);

    desk.home.run(&["state", "waiting", "--id", "moves on"]);
    dunst.wait_for_text(["Script is waiting", "Click to go there"]);
    desk.home.run(&["state", "working", "--id", "moves on"]);
    dunst.wait_for_count(0);
    wait_until_alerts_are_gone(&desk);
    wait_for("nothing wakes the pet", || {
        desk.wake_ups_during(|| sleep(Duration::from_secs(1))) == 0
    });

    desk.home.run(&["state", "failed", "--id", "outlives the pet"]);
    dunst.wait_for_text(["Script failed", "Click to go there"]);
    desk.quit();
    dunst.wait_for_count(0);
}

fn sounds_arrive_whole_unless_quiet_or_paused(mut desk: Desk) {
    let (speaker, dunst) = (Speaker::start(&desk.home), Dunst::start(&desk));
    desk.start();
    assert!(desk.home.check("sound").ends_with("is running"));
    desk.home.run(&["state", "waiting"]);
    speaker.wait_to_have_heard(&[Sound::Waiting]);
    desk.home.run(&["state", "idle"]);

    desk.home.run(&["quiet", "2h"]);
    desk.quit();
    desk.launch();
    assert!(desk.home.run(&["status"]).contains("quiet for another"));
    desk.home.run(&["hide"]);
    report_and_wait(&desk, "waiting", "quiet");
    desk.home.run(&["state", "idle", "--id", "quiet"]);
    desk.home.run(&["quiet", "off"]);
    assert_eq!(desk.home.json("status")["quiet_until"], json!(null));

    dunst.set_paused(true);
    assert!(desk.home.check("notifications").contains("do not disturb"));
    report_and_wait(&desk, "waiting", "paused");
    desk.home.run(&["state", "idle", "--id", "paused"]);
    wait_until_alerts_are_gone(&desk);
    dunst.set_paused(false);

    // Whatever was wrongly let through would come before this. The pause starts a new burst.
    sleep(Duration::from_millis(2200));
    desk.home.run(&["state", "failed"]);
    speaker.wait_to_have_heard(&[Sound::Waiting, Sound::Failed]);
    dunst.wait_for_text(["Script failed", "Click to go there"]);
    assert_eq!(dunst.sent().len(), 1);
}

fn absent_and_hung_servers_do_not_hold_up_the_pet(mut desk: Desk) {
    desk.start();
    desk.home.run(&["hide"]);
    let log = desk.log();
    assert!(desk.home.check("sound").contains("nor PulseAudio is running"));
    assert!(desk.home.check("notifications").starts_with("no notification server"));
    assert!(desk.home.fail(&["sound", "review"], 1).contains("nor PulseAudio is running"));
    report_and_wait(&desk, "waiting", "absent");
    wait_until_alerts_are_gone(&desk);

    let (speaker, dunst) = (Speaker::start(&desk.home), Dunst::start(&desk));
    let servers = [&speaker.server, &dunst.server];
    servers.iter().for_each(|server| server.signal("STOP"));
    report_and_wait(&desk, "failed", "hung");
    stays("the pet answers", || desk.home.json("status")["state"] == "waiting");
    assert_eq!(desk.log(), log);
    desk.quit();
    servers.iter().for_each(|server| server.signal("CONT"));
}

fn the_settings_page_plays_and_chooses_sounds(desk: Desk) {
    let speaker = Speaker::start(&desk.home);
    let window = desk.open(&["pets", "--page", "settings"]);
    for name in ["Sound when done", "Play the sound when done", "Notifications"] {
        desk.tab_to(&window, name);
        desk.xdotool("key space");
    }
    speaker.wait_to_have_heard(&[Sound::Review]);
    for line in [r#"sounds = ["waiting", "failed", "review"]"#, "notifications = false"] {
        wait_for(line, || desk.home.settings().lines().any(|it| it == line));
    }
}

/// The two texts of the tooltip that the pet offers to trays.
fn tooltip(desk: &Desk) -> Option<[String; 2]> {
    type ToolTip = (String, Vec<(i32, i32, Vec<u8>)>, String, String);
    let bus = connect(desk);
    let names = zbus::blocking::fdo::DBusProxy::new(&bus).ok()?.list_names().ok()?;
    let name = names.iter().find(|name| name.starts_with("org.kde.StatusNotifierItem"))?;
    let (path, interface) = ("/StatusNotifierItem", "org.kde.StatusNotifierItem");
    let item = zbus::blocking::Proxy::new(&bus, name.as_str(), path, interface).ok()?;
    let (_, _, title, description): ToolTip = item.get_property("ToolTip").ok()?;
    Some([title, description])
}

fn the_tray_shows_the_state(mut desk: Desk) {
    desk.start_tray();
    desk.start();
    desk.home.run(&["hide"]);
    let has = |is_colour: fn([u8; 3]) -> bool| {
        desk.screen.extent(Rect::new(0, 0, 1280, 32), is_colour).is_some()
    };
    let is_amber = |[red, green, blue]: [u8; 3]| red > 245 && green.abs_diff(190) < 8 && blue < 60;
    let is_red = |[red, green, _]: [u8; 3]| red > 200 && green < 140;
    let wait_for_tooltip = |text: [&str; 2]| {
        wait_for(&format!("the tooltip is {text:?}"), || {
            tooltip(&desk).is_some_and(|it| it == text)
        })
    };
    wait_for("the icon is plain", || has(is_red) && !has(is_amber));
    desk.home.run(&["state", "waiting", "--title", "R&D"]);
    wait_for("the icon has the mark", || has(is_amber));
    wait_for_tooltip(["deskimp: 1 waiting", "Script is waiting: R&amp;D"]);
    desk.home.configure("privacy = true");
    wait_for_tooltip(["deskimp: 1 waiting", "Script is waiting"]);
    desk.home.run(&["state", "idle"]);
    desk.home.run(&["quiet", "1h"]);
    wait_for_tooltip(["deskimp (quiet)", ""]);
    wait_for("the icon is grey", || !has(is_red) && !has(is_amber));
}
