//! One instance, and the socket that controls it.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;

use deskimp_core::activity::MAX_ACTIVITIES;
use serde_json::{Value, json};
use testkit::desktop::{CORNER, Desk, wait_for};

const SOCKET: &str = "../run/deskimp/control.sock";

crate::once!(
    a_second_start_shows_the_first_and_a_crash_is_no_obstacle,
    status_lists_activities_by_rank_and_text_stays_text,
    clients_that_send_garbage_too_much_or_nothing_harm_no_other
);

fn a_second_start_shows_the_first_and_a_crash_is_no_obstacle(mut desk: Desk) {
    desk.start();
    let mode = |path: &str| desk.home.path(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(SOCKET), mode("../run/deskimp")), (0o600, 0o700));

    desk.home.run(&["toggle"]);
    desk.wait_until_hidden();
    desk.home.run(&[]);
    desk.wait_for_place(CORNER);

    let without_runtime_folder =
        desk.home.deskimp(&["hide"]).env_remove("XDG_RUNTIME_DIR").status().unwrap();
    assert!(without_runtime_folder.success());
    desk.wait_until_hidden();

    let mut crashed = desk.pet.take().unwrap();
    crashed.signal("KILL");
    crashed.exit_code();
    assert!(desk.home.path(SOCKET).exists());
    assert!(desk.home.fail(&["status"], 1).contains("no pet is running"));
    desk.launch();
    desk.wait_for_place(CORNER);
}

fn status_lists_activities_by_rank_and_text_stays_text(mut desk: Desk) {
    desk.start();
    desk.home.run(&[
        "state",
        "review",
        "--id",
        "build",
        "--title",
        "$(touch x) \"玲\"",
        "--project",
        "p",
    ]);
    desk.home.run(&["state", "WAITING", "--message", "--force?\n\x1b[2J"]);
    let expected = json!({
        "state": "waiting", "visible": true, "pet": "swatch", "renderer": desk.renderer, "size": 112, "x": CORNER.x, "y": CORNER.y,
        "activities": [
            {"id": "default", "agent": "script", "state": "waiting", "title": null, "project": null, "message": "--force? [2J"},
            {"id": "build", "agent": "script", "state": "review", "title": "$(touch x) \"玲\"", "project": "p", "message": null},
        ],
    });
    let mut status = desk.home.json("status");
    for activity in status["activities"].as_array_mut().unwrap() {
        assert!(activity.as_object_mut().unwrap().remove("details").is_some());
        assert_eq!(activity.as_object_mut().unwrap().remove("host"), Some(json!(null)));
    }
    expected
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| assert_eq!(&status[key], value, "{key}"));

    desk.home.configure("privacy = true");
    wait_for("titles and messages are hidden", || {
        !desk.home.run(&["status", "--json"]).contains(['玲', '?'])
    });

    assert!(desk.home.fail(&["dismiss", "default"], 1).contains("still waiting"));
    assert!(desk.home.fail(&["use", "swat"], 1).contains("did you mean swatch?"));
    desk.home.run(&["dismiss"]);
    assert_eq!(desk.home.json("status")["activities"].as_array().unwrap().len(), 1);
}

fn clients_that_send_garbage_too_much_or_nothing_harm_no_other(mut desk: Desk) {
    desk.start();
    let connect = || UnixStream::connect(desk.home.path(SOCKET)).unwrap();
    let ask = |mut stream: &UnixStream, line: &[u8]| -> Value {
        stream.write_all(&[line, b"\n"].concat()).unwrap();
        serde_json::from_str(&BufReader::new(stream).lines().next().unwrap().unwrap()).unwrap()
    };
    let (_silent, client) = (connect(), connect());

    assert_eq!(ask(&client, b"\xFF{")["ok"], false);
    assert_eq!(ask(&client, br#"{"command": "set_size", "width": -5}"#)["ok"], false);
    assert_eq!(
        ask(&client, br#"{"command": "move", "x": 2147483647, "y": 2147483647, "later": 1}"#),
        json!({"ok": true})
    );
    assert_eq!(ask(&client, br#"{"command": "status"}"#)["status"]["x"], 1280 - 112);
    assert!(ask(&connect(), &[b'x'; 70_000])["error"].as_str().unwrap().contains("64 KB"));
    let long_line =
        json!({"command": "state", "state": "working", "lineage": {"pids": vec![1; 9000]}});
    assert_eq!(ask(&client, long_line.to_string().as_bytes())["ok"], false);
}

#[test]
fn crowds_and_floods_lock_nobody_out_and_leave_nothing_behind() {
    /// More descriptors than a resting pet has.
    const AT_REST: usize = 100;
    let mut desk = Desk::x11("cpu");
    desk.start();
    let connect = || UnixStream::connect(desk.home.path(SOCKET)).unwrap();
    let descriptors = format!("/proc/{}/fd", desk.pet.as_ref().unwrap().id());
    let open_files = || std::fs::read_dir(&descriptors).unwrap().count();

    let silent: Vec<_> = (0..300).map(|_| connect()).collect();
    desk.home.run(&["state", "waiting"]);
    wait_for("the longest silent have made way", || open_files() < 128 + AT_REST);
    drop(silent);

    let endless = std::io::copy(&mut std::io::repeat(b'[').take(8 << 20), &mut connect());
    assert!(endless.is_err(), "it read on past the limit");

    let client = connect();
    let mut answers = BufReader::new(&client).lines();
    for id in 0..MAX_ACTIVITIES + 9 {
        let report = json!({"command": "state", "state": "working", "id": id.to_string(), "pid": std::process::id()});
        writeln!(&client, "{report}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), r#"{"ok":true}"#);
    }
    let status = desk.home.json("status");
    assert_eq!(status["activities"].as_array().unwrap().len(), MAX_ACTIVITIES);
    assert!(desk.home.run(&["status"]).contains("dropped: 10 working"));
    assert_eq!(status["state"], "waiting");
    wait_for("one process is watched once", || open_files() < AT_REST);
}
