//! `deskimp status --watch`, and the `watch` request under it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::time::Instant;

use serde_json::{Value, json};
use testkit::desktop::{Desk, Process, lasts, wait_for};
use testkit::home::Home;

crate::once!(
    a_watcher_follows_changes_and_restarts_and_rests_between_them,
    bursts_are_merged_and_neither_a_stalled_watcher_nor_a_gone_one_holds_anything_up
);

/// Starts a watcher whose lines go to the file `name`.
fn watch(home: &Home, name: &str, arguments: &[&str]) -> Process {
    Process::spawn(home.deskimp(arguments).stdout(File::create(home.path(name)).unwrap()))
}

fn lines(home: &Home, name: &str) -> Vec<String> {
    let text = fs::read_to_string(home.path(name)).unwrap();
    text.split_inclusive('\n').filter_map(|line| Some(line.strip_suffix('\n')?.into())).collect()
}

fn last_json(home: &Home) -> Value {
    lines(home, "json").last().map_or(Value::Null, |line| serde_json::from_str(line).unwrap())
}

/// Sends a request, and returns the connection with its first answer.
fn send(home: &Home, request: Value) -> (BufReader<UnixStream>, Value) {
    let mut socket = UnixStream::connect(home.path(".local/state/deskimp/control.sock")).unwrap();
    socket.write_all(format!("{request}\n").as_bytes()).unwrap();
    let (mut reader, mut line) = (BufReader::new(socket), String::new());
    reader.read_line(&mut line).unwrap();
    (reader, serde_json::from_str(&line).unwrap())
}

fn a_watcher_follows_changes_and_restarts_and_rests_between_them(mut desk: Desk) {
    let home = &desk.home.clone();
    let _text = watch(home, "text", &["status", "--watch"]);
    let json = watch(home, "json", &["status", "--json", "--watch"]);
    let wait_for_text = |text: &str| {
        wait_for(text, || lines(home, "text").last().is_some_and(|last| last == text));
    };
    wait_for_text("not running");
    wait_for("the JSON says so too", || last_json(home)["running"] == false);

    desk.start();
    wait_for_text("idle");
    home.run(&["hide"]);
    for (id, state) in [("a", "working"), ("b", "waiting"), ("c", "working")] {
        home.run(&["state", state, "--id", id]);
    }
    wait_for_text("1 waiting, 2 working");
    home.run(&["state", "done", "--id", "c"]);
    wait_for_text("1 waiting, 1 done, 1 working");
    assert_eq!(home.json("status")["activities"][1]["state"], "review");
    assert!(home.run(&["status"]).contains("\n  done     c (script)"));
    home.run(&["state", "working", "--id", "c"]);
    wait_for_text("1 waiting, 2 working");
    wait_for("the line is the status", || last_json(home) == home.json("status"));
    wait_for("the pet and the watcher both sleep", || {
        let mut of_pet = 0;
        json.wake_ups_during(|| of_pet = desk.wake_ups_during(|| assert!(lasts(|| true)))) + of_pet
            == 0
    });

    // A hidden pet has no timers of its own, and must still tell of a result that expires.
    home.configure("clear_after_minutes = 0.03");
    send(home, json!({"command": "reload"}));
    home.run(&["state", "review", "--id", "b"]);
    wait_for_text("2 working");

    desk.pet.take().unwrap().signal("KILL");
    wait_for_text("not running");
    desk.launch();
    wait_for("it follows the new pet", || last_json(home)["running"] == true);
    for name in ["text", "json"] {
        assert!(lines(home, name).windows(2).all(|pair| pair[0] != pair[1]), "{name}");
    }
}

fn bursts_are_merged_and_neither_a_stalled_watcher_nor_a_gone_one_holds_anything_up(
    mut desk: Desk,
) {
    desk.start();
    let (home, request) = (&desk.home, || json!({"command": "watch"}));
    home.run(&["hide"]);
    let (start, _json) = (Instant::now(), watch(home, "json", &["status", "--json", "--watch"]));
    wait_for("the first line", || last_json(home)["running"] == true);
    let (stalled, _) = send(home, request());
    // Together these make a line that is longer than a socket holds.
    for id in 0..600 {
        let (id, text) = (id.to_string(), "x".repeat(200));
        let state = "working";
        send(
            home,
            json!({"command": "state", "state": state, "id": id, "title": text, "message": text}),
        );
    }
    let count = |status: &Value| status["activities"].as_array().unwrap().len();
    wait_for("the last change is shown", || count(&last_json(home)) == 600);
    assert!(lines(home, "json").len() as u128 <= 1 + start.elapsed().as_millis() / 250);

    home.run(&["state", "failed", "--id", "last"]);
    let mut read_late = stalled.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()));
    assert!(read_late.any(|answer| count(&answer.unwrap()["status"]) == 601));

    let watchers: Vec<_> = (0..30).map(|_| send(home, request())).collect();
    assert!(watchers.iter().all(|(_, answer)| answer["ok"] == true));
    assert!(home.fail(&["status", "--watch"], 1).contains("32 other clients are watching"));
    drop(watchers);
    wait_for("their places are free", || send(home, request()).1["ok"] == true);
}
