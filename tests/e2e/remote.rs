//! The pet's links to other machines: to the real relay behind `env`, and to scripted ones.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use deskimp_core::activity::dialog::{Dialog, DialogBody};
use serde_json::{Value, json};
use testkit::desktop::{CORNER, Desk, wait_for};
use testkit::fake_claude::{self, Config};
use testkit::fake_relay::{FakeRelay, FakeRemote};
use testkit::home::Home;

crate::once!(
    a_real_relay_is_followed_across_a_lost_link_and_ends_with_the_pet,
    a_silent_relay_loses_its_buttons_and_its_finish_comes_once_and_outlasts_the_pet,
    a_relay_that_misbehaves_is_cut_off_and_harms_no_other,
);

const BEAT: Duration = Duration::from_secs(1);
const WAITING: u32 = 6;

/// Waits until these are the activities, each as "host state".
#[track_caller]
fn wait_for_listed(desk: &Desk, wanted: &[&str]) {
    let describe = |it: &Value| format!("{} {}", it["host"], it["state"]).replace('"', "");
    wait_for(&format!("{wanted:?} are listed"), || {
        let status = desk.home.json("status");
        status["activities"].as_array().unwrap().iter().map(describe).eq(wanted.iter().copied())
    });
}

#[track_caller]
fn wait_for_source(desk: &Desk, name: &str, is_ok: bool, detail: &str) {
    wait_for(&format!("{name} says {detail:?}"), || {
        let status = desk.home.json("status");
        let mut named =
            status["sources"].as_array().unwrap().iter().filter(|it| it["name"] == name);
        named.any(|it| it["ok"] == is_ok && it["detail"].as_str().unwrap().contains(detail))
    });
}

fn ask(relay: &FakeRelay, id: &str) -> Dialog {
    let dialog = Dialog::new(DialogBody::Command { command: "make deploy".into(), folder: None });
    relay.report(id, "waiting");
    relay.say(json!({"type": "dialog", "id": id, "dialog": dialog}));
    dialog
}

fn a_real_relay_is_followed_across_a_lost_link_and_ends_with_the_pet(mut desk: Desk) {
    let (far, config) = (Home::new(), Config::new());
    // It notes the relay's pid, leaves a line open as a start-up file may, and fails while `down` exists.
    let gate = "[ -e ~/down ] && { echo 'No route to host' >&2; exit 255; }\n\
        echo $$ > ~/pid; printf Welcome; exec \"$@\"";
    far.write("gate", gate);
    fs::create_dir(far.path("bin")).unwrap();
    symlink(&far.program, far.path("bin/deskimp")).unwrap();
    let mut prefix = vec!["env".to_owned(), "-i".into()];
    prefix.extend(far.environment.iter().map(|(name, value)| format!("{name}={value}")));
    prefix.push(format!("PATH={}:{}", far.path("bin").display(), far.variable("PATH")));
    prefix.push(format!("CLAUDE_CONFIG_DIR={}", config.path("").display()));
    prefix.extend(["sh".into(), far.path("gate").display().to_string()]);
    let setting = format!("remotes = {{ box = {} }}", json!(prefix));
    let relay = || fs::read_to_string(far.path("pid")).unwrap().trim().to_owned();
    let wait_for_end = |pid: String| {
        let status = || fs::read_to_string(format!("/proc/{pid}/status"));
        wait_for("the relay ends", || status().ok().is_none_or(|it| it.contains("State:\tZ")));
    };

    let mut session = config.start("a");
    session.say(fake_claude::prompt("Fix the till"));
    session.set_status("busy");
    desk.start();
    desk.home.configure(&setting);
    wait_for_listed(&desk, &["box working"]);
    wait_for_source(&desk, "box", true, "connected");

    far.write("down", "");
    desk.tool("kill", &["-KILL", &relay()]);
    wait_for_source(&desk, "box", false, "No route to host");
    fs::remove_file(far.path("down")).unwrap();
    session.set_status("waiting");
    wait_for_listed(&desk, &["box waiting"]);
    desk.wait_for_row(CORNER, WAITING);

    desk.home.configure("");
    wait_for_listed(&desk, &[]);
    wait_for_end(relay());
    desk.home.configure(&setting);
    wait_for_listed(&desk, &["box waiting"]);
    desk.quit();
    wait_for_end(relay());

    desk.launch();
    wait_for_listed(&desk, &["box waiting"]);
    desk.pet.as_ref().unwrap().signal("KILL");
    wait_for_end(relay());
}

fn a_silent_relay_loses_its_buttons_and_its_finish_comes_once_and_outlasts_the_pet(mut desk: Desk) {
    let remote = FakeRemote::install();
    desk.home.configure(&format!("remotes = {{ box = {} }}", remote.prefix()));
    desk.launch();
    let mut relay = remote.accept(BEAT);
    assert_eq!(relay.hear("hello")["since"], Value::Null);
    relay.say(json!({"type": "caught_up"}));
    let dialog = ask(&relay, "a");
    desk.press_button("a@box", "allow");
    assert_eq!(
        relay.hear("instruct")["instruction"]["kind"],
        json!({"answer": [dialog.id, "allow"]})
    );

    relay.report("a", "working");
    ask(&relay, "b");
    wait_for("it asks again", || desk.buttons("b@box") == ["allow", "deny"]);
    relay.fall_silent();
    relay.wait_for_hang_up();
    wait_for_listed(&desk, &["box unreachable"; 2]);
    wait_for_source(&desk, "box", false, "it has said nothing");
    assert!(desk.cards().iter().any(|card| card.id == "b@box" && card.buttons.is_empty()));

    let mut relay = remote.accept(BEAT);
    assert!(relay.hear("hello")["since"].is_u64());
    relay.report("a", "review");
    relay.say(json!({"type": "caught_up"}));
    wait_for_listed(&desk, &["box review"]);
    desk.home.run(&["dismiss", "a@box"]);
    drop(relay);

    let relay = remote.accept(BEAT);
    relay.say(json!({"type": "report", "id": "a", "state": "review", "age_ms": 600_000}));
    relay.report("c", "failed");
    wait_for_listed(&desk, &["box failed"]);
    desk.quit();
    desk.launch();
    wait_for_listed(&desk, &["box failed"]);
}

fn a_relay_that_misbehaves_is_cut_off_and_harms_no_other(mut desk: Desk) {
    let [good, bad] = [(); 2].map(|()| FakeRemote::install());
    let (good_prefix, bad_prefix) = (good.prefix(), bad.prefix());
    desk.home.configure(&format!(
        "remotes = {{ good = {good_prefix}, bad = {bad_prefix}, typo = ['no-such-program'] }}"
    ));
    desk.launch();
    let (steady, mut hostile) = (good.accept(BEAT), bad.accept(BEAT));
    wait_for_source(&desk, "typo", false, "cannot run no-such-program");

    hostile.write(b"\xff\x00\n{\"command\": \"quit\"}\n".to_vec());
    (0..600).for_each(|index| hostile.report(&index.to_string(), "working"));
    steady.report("a", "waiting");
    hostile.write(vec![b'x'; 4 << 20]);
    hostile.wait_for_hang_up();
    wait_for_source(&desk, "bad", false, "a line of over 512 KB");
    wait_for_listed(&desk, &[&["good waiting"][..], &["bad unreachable"; 128]].concat());
}
