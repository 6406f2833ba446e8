//! What happens while the pet is stopped shows afterwards, and in order.

use std::io::Write;
use std::os::unix::net::UnixStream;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use serde_json::{Value, json};
use testkit::desktop::{Desk, stays, wait_for};
use testkit::fake_codex::{Rig, event, id, timestamp};

fn while_stopped(desk: &Desk, meanwhile: impl FnOnce()) {
    let pet = desk.pet.as_ref().unwrap();
    wait_for("the agents are watched", || {
        let sources = desk.home.json("status")["sources"].to_string();
        sources.contains("\"codex\"") && sources.contains("\"claude\"")
    });
    pet.signal("STOP");
    meanwhile();
    pet.signal("CONT");
}

/// Each activity's state and title, sorted.
fn activities(desk: &Desk) -> Vec<String> {
    let describe =
        |activity: &Value| format!("{} {}", activity["state"], activity["title"]).replace('"', "");
    let status = desk.home.json("status");
    let mut all: Vec<_> = status["activities"].as_array().unwrap().iter().map(describe).collect();
    all.sort();
    all
}

#[test]
fn queued_reports_apply_in_the_order_in_which_they_were_sent() {
    let mut desk = Desk::x11("cpu");
    desk.start();
    let connect = || UnixStream::connect(desk.home.path("../run/deskimp/control.sock")).unwrap();
    let mut ended = desk.spawn("true", &[]);
    ended.exit_code();
    let mut silent = None;
    while_stopped(&desk, || {
        silent = Some(connect());
        for id in (0..200).map(|number| number.to_string()) {
            let start = json!({"command": "state", "state": "working", "id": id, "title": "Job", "pid": ended.id()});
            let wait = json!({"command": "state", "state": "waiting", "id": id});
            writeln!(connect(), "{start}\n{wait}").unwrap();
            writeln!(connect(), "{}", json!({"command": "state", "state": "failed", "id": id}))
                .unwrap();
        }
        let reports = ["working", "waiting", "review"]
            .map(|state| json!({"command": "state", "state": state, "title": "Piped"}).to_string());
        writeln!(connect(), "{}", reports.join("\n")).unwrap();
    });
    let expected = [vec!["failed Job"; 200], vec!["review Piped"]].concat();
    // On a busy machine, the first request may time out behind the reports.
    wait_for("it answers", || desk.home.deskimp(&["status"]).output().unwrap().status.success());
    wait_for("every report has applied", || activities(&desk) == expected);
}

#[test]
fn runs_that_began_and_failed_meanwhile_show_once() {
    let (mut desk, rig) = (Desk::x11("cpu"), Rig::new());
    desk.home.configure("pet = 'swatch'\npet_folders = ['~/.codex/pets']");
    desk.home.environment.push(("CODEX_HOME", rig.home.display().to_string()));
    fs::create_dir_all(desk.home.path(".claude/sessions")).unwrap();
    desk.launch();
    let claude_run = |name: &str, ago: u64| {
        let time = timestamp(SystemTime::now() - Duration::from_secs(ago));
        let prompt = json!({"type": "user", "message": {"content": name}, "entrypoint": "sdk-cli"});
        let error = json!({"type": "assistant", "isApiErrorMessage": true, "timestamp": time});
        let entry = ".claude/sessions/4000000.json";
        desk.home.write(entry, "{}");
        desk.home
            .write(&format!(".claude/projects/p/{name}.jsonl"), format!("{prompt}\n{error}\n"));
        fs::remove_file(desk.home.path(entry)).unwrap();
    };
    let codex_run = |number, ago| {
        let mut failure = event("task_complete");
        failure["payload"]["error"] = json!({"message": "No quota"});
        let rollout = rig.rollout(&id(number), json!({"originator": "codex_exec"}));
        rollout.add_aged(Duration::from_secs(ago), &[event("task_started"), failure]);
    };
    while_stopped(&desk, || {
        claude_run("Missed", 0);
        claude_run("Copied", 3600);
        codex_run(1, 0);
        codex_run(2, 3600);
        desk.home.fail(&["exec", "--title", "Tests", "false"], 1);
        // Codex's lines count as fresh for ten seconds.
        thread::sleep(Duration::from_secs(11));
    });
    let expected = ["failed Missed", "failed Tests", "failed null"];
    wait_for("the three runs show", || activities(&desk) == expected);
    desk.home.run(&["dismiss"]);
    claude_run("Other", 3600);
    stays("none comes back", || activities(&desk).is_empty());
}
