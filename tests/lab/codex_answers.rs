//! Clicking the cards of the real Codex, judged by what it then does on disk.

use std::path::{Path, PathBuf};
use std::{fs, thread};

use deskimp_core::activity::State::{Idle, Working};
use deskimp_core::model::geometry::Point;
use deskimp_os::locks;
use serde_json::{Value, json};
use testkit::desktop::{Desk, stays};

use crate::hooked::{self, begin_slow_turn, expect_field};
use crate::lab::{Lab, home, wait, write_scenario};
use crate::terminal::{Terminal, kill, tmux};

crate::in_the_lab!(
    allows_denies_and_leaves_the_terminal_working,
    is_answered_steered_and_toggled,
    keeps_two_threads_apart_and_neither_locked
);

const ANY: &str = "codex:";
const APPROVAL: &str = "Would you like to run";

fn project(name: &str) -> PathBuf {
    home().join("project").join(name)
}

fn content(name: &str) -> Option<String> {
    fs::read_to_string(project(name)).ok()
}

/// Sends a prompt at which the model runs a command, and then answers "Did `name`".
fn prompt_to_run(codex: &Terminal, name: &str, arguments: Value) {
    let answer = format!("Did {name}");
    let call =
        json!({"think": 0, "tool": "exec_command", "arguments": arguments, "answer": answer});
    write_scenario(name, call);
    codex.enter(&format!("S:{name}"));
}

/// Makes Codex ask to add a line to the file `name`.
fn ask_to_write(codex: &Terminal, name: &str) {
    let cmd = format!("echo ran >> {name}");
    prompt_to_run(codex, name, json!({"cmd": cmd, "sandbox_permissions": "require_escalated"}));
    codex.wait_for(APPROVAL);
}

fn ask_to_patch(codex: &Terminal, name: &str, patch: &str) {
    let cmd = format!("apply_patch <<'EOF'\n*** Begin Patch\n{patch}\n*** End Patch\nEOF");
    prompt_to_run(codex, name, json!({"cmd": cmd}));
}

/// Waits for the end of the turn, and checks whether its command ran, and no more than once.
#[track_caller]
fn expect_end(codex: &Terminal, name: &str, has_run: bool) {
    codex.wait_for(&format!("Did {name}"));
    assert_eq!(content(name).as_deref(), has_run.then_some("ran\n"));
    assert!(!codex.text().contains(APPROVAL));
}

/// The id of the thread whose message has these words.
#[track_caller]
fn thread_saying(lab: &Lab, words: &str) -> String {
    let find = || {
        let status = lab.desk.home.json("status");
        let says = |it: &&Value| it["message"].as_str().is_some_and(|text| text.contains(words));
        status["activities"].as_array()?.iter().find(says)?["id"].as_str().map(String::from)
    };
    let mut id = None;
    wait(&format!("a thread says {words:?}"), || {
        id = find();
        id.is_some()
    });
    id.unwrap()
}

fn allows_denies_and_leaves_the_terminal_working(mut lab: Lab) {
    let codex = Terminal::codex(&[]);
    // A card does not grow under the pointer.
    let ask = |lab: &Lab, name| {
        lab.desk.point_at(Point::new(5, 5));
        ask_to_write(&codex, name);
    };
    for (name, has_run) in [("allow", true), ("deny", false)] {
        ask(&lab, name);
        lab.desk.aim_at_button(ANY, name);
        assert_eq!(lab.desk.buttons(ANY), ["allow", "deny"]);
        lab.desk.press_button(ANY, name);
        expect_end(&codex, name, has_run);
    }

    fs::write(project("old"), "1\n").unwrap();
    ask_to_patch(&codex, "move", "*** Update File: old\n*** Move to: new\n@@\n-1\n+2");
    codex.wait_for("Would you like to make");
    lab.desk.bring_out_card(ANY);
    lab.desk.aim_at_button(ANY, "deny");
    lab.desk.click(lab.desk.aim_at_button(ANY, "allow_session"), 1);
    codex.wait_for("Did move");
    assert_eq!([content("old"), content("new")], [None, Some("2\n".into())]);
    ask_to_patch(&codex, "again", "*** Update File: new\n@@\n-2\n+3");
    codex.wait_for("Did again");
    assert_eq!(content("new").unwrap(), "3\n");

    ask(&lab, "terminal");
    lab.desk.aim_at_button(ANY, "deny");
    codex.press("y");
    expect_end(&codex, "terminal", true);
    expect_field(&lab, "state", "review");
    assert!(!lab.desk.buttons(ANY).contains(&"deny".into()));

    // The terminal gets a `y` that is left over if the click wins.
    ask(&lab, "both");
    let allow = lab.desk.aim_at_button(ANY, "allow");
    thread::scope(|scope| {
        scope.spawn(|| tmux(&codex.socket, &["send-keys", "-t", &codex.pane, "y"]));
        lab.desk.click(allow, 1);
    });
    expect_end(&codex, "both", true);
    codex.press("BSpace");

    // The pet is frozen, so the click is made on the first request while the second is open.
    ask(&lab, "first");
    let allow = lab.desk.aim_at_button(ANY, "allow");
    lab.desk.pet.as_ref().unwrap().signal("STOP");
    codex.press("Escape");
    codex.wait_for("Conversation interrupted");
    ask_to_write(&codex, "second");
    lab.desk.click(allow, 1);
    lab.desk.point_at(Point::new(5, 5));
    lab.desk.pet.as_ref().unwrap().signal("CONT");
    thread_saying(&lab, "second");
    lab.desk.press_button(ANY, "deny");
    expect_end(&codex, "second", false);
    assert_eq!(content("first"), None);

    ask(&lab, "restarted");
    lab.desk.aim_at_button(ANY, "allow");
    lab.desk.pet.take().unwrap().signal("KILL");
    lab.desk.launch();
    lab.desk.press_button(ANY, "allow");
    expect_end(&codex, "restarted", true);

    ask(&lab, "killed");
    lab.desk.aim_at_button(ANY, "allow");
    lab.desk.pet.take().unwrap().signal("KILL");
    codex.press("y");
    expect_end(&codex, "killed", true);
}

fn is_answered_steered_and_toggled(mut lab: Lab) {
    let programs = Path::new(env!("CARGO_BIN_EXE_deskimp")).parent().unwrap().display();
    let path = format!("PATH={programs}:{}", std::env::var("PATH").unwrap());
    // A login shell would reset the path.
    fs::write(home().join(".bash_profile"), format!("export {path}\n")).unwrap();
    let codex = hooked::start(&lab, &[&path, "codex"]);
    codex.wait_for("mock-model default");
    let model_was_told = |words: &str| {
        wait(&format!("the model is told {words:?}"), || {
            fs::read_to_string(home().join("requests.jsonl")).unwrap().contains(words)
        })
    };

    begin_slow_turn(&lab, &codex);
    lab.desk.press_button(ANY, "stop");
    codex.wait_for("Conversation interrupted");
    lab.expect(&[Working, Idle]);

    for is_visible in [false, true] {
        codex.press("!");
        codex.enter("deskimp toggle");
        wait("the pet is toggled", || lab.desk.home.json("status")["visible"] == is_visible);
        // The command counts as work while it runs, but leaves no result.
        let state = || lab.desk.home.json("status")["activities"][0]["state"].clone();
        stays("there is no result", || state() != "review");
        wait("no card is left", || state().is_null());
    }

    codex.press("BTab");
    codex.wait_for("Plan mode");
    codex.enter("S:ask");
    codex.wait_for("enter to submit answer");
    lab.desk.press_button(ANY, "option:2");
    model_was_told(r#"[\"Blue\"]"#);
    expect_field(&lab, "state", "review");

    // The result is restored, and its thread is idle when the pet finds it.
    lab.restart_pet(Desk::launch);
    lab.desk.press_button(ANY, "reply");
    lab.desk.send_reply("S:ask once more");
    codex.wait_for("S:ask once more");
    codex.wait_for("enter to submit answer");
    lab.desk.aim_at_button(ANY, "option:1");
    lab.desk.press_button(ANY, "reply");
    lab.desk.send_reply("teal");
    model_was_told("user_note: teal");
    expect_field(&lab, "state", "review");
    assert!(!codex.text().contains("enter to submit answer"));

    lab.desk.home.run(&["dismiss"]);
    let outside = Terminal::codex(&["--no-daemon"]);
    outside.enter("S:prose");
    lab.desk.press_button(&thread_saying(&lab, "overwrite"), "reply");
    lab.desk.send_reply("S:markdown");
    outside.wait_for("3 tests still fail");
}

fn keeps_two_threads_apart_and_neither_locked(lab: Lab) {
    // Otherwise a thread without subscribers stays loaded for a minute.
    let config = home().join(".codex/config.toml");
    let settings = fs::read_to_string(&config).unwrap();
    fs::write(config, format!("thread_unload_delay_secs = 1\n{settings}")).unwrap();
    let [left, right] = [(); 2].map(|()| Terminal::codex(&[]));
    ask_to_write(&left, "left");
    ask_to_write(&right, "right");
    let [left_id, right_id] = ["left", "right"].map(|name| thread_saying(&lab, name));
    lab.desk.press_button(&right_id, "allow");
    expect_end(&right, "right", true);
    assert!(left.text().contains(APPROVAL));
    lab.desk.press_button(&left_id, "deny");
    expect_end(&left, "left", false);

    left.enter("S:subap");
    left.wait_for(APPROVAL);
    assert_eq!(thread_saying(&lab, "approved.txt"), left_id);
    lab.desk.bring_out_card(&left_id);
    assert_eq!(lab.desk.buttons(&left_id), [""; 0]);
    left.press("y");
    wait("the sub-agent's command has run", || project("approved.txt").exists());

    let held_locks = || {
        let files = fs::read_dir(home().join(".codex/thread-writer-locks")).unwrap();
        let files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
        locks::holders(files.iter().map(PathBuf::as_path)).into_iter().flatten().count()
    };
    assert!(held_locks() >= 2);
    [left, right].iter().for_each(|codex| kill(&codex.pid));
    wait("no thread is locked", || held_locks() == 0);
    let status = lab.desk.home.run(&["status"]);
    assert!(status.contains("live; can't see"), "the daemon has gone: {status}");
}
