//! `state` and `exec` beside a relay.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::thread;

use deskimp_agents::control::client;
use deskimp_core::protocol::Request;
use deskimp_os::relay_socket;
use deskimp_os::socket::Listener;

use crate::running_relay::{RunningRelay, far_home, now};

#[test]
fn scripts_arrive_in_order_and_a_job_ends_with_its_process() {
    let home = far_home();
    let relay = RunningRelay::start(&home, None);
    home.run(&["state", "working", "--id", "deploy", "--title", "Deploy"]);
    home.run(&["state", "failed", "--id", "deploy", "--message", "The disk is full"]);
    assert_eq!(relay.expect("working")["title"], "Deploy");
    assert_eq!(relay.expect("failed")["message"], "The disk is full");

    let mut job = home.deskimp(&["exec", "cat"]).stdin(Stdio::piped()).spawn().unwrap();
    let id = relay.expect("working")["id"].take();
    job.kill().unwrap();
    job.wait().unwrap();
    assert_eq!(relay.expect("idle")["id"], id);

    // Without `XDG_RUNTIME_DIR`, as in a cron job.
    let mut command = home.deskimp(&["exec", "cat"]);
    let mut job = command.env_remove("XDG_RUNTIME_DIR").stdin(Stdio::piped()).spawn().unwrap();
    relay.expect("working");
    assert!(job.wait().unwrap().success());
    relay.until(|line| line["state"] == "review");
}

#[test]
fn whatever_needs_a_pet_is_refused_with_the_reason() {
    let home = far_home();
    let relay = RunningRelay::start(&home, None);
    assert!(home.fail(&["status"], 1).contains("only deskimp's relay"));
    assert!(home.fail(&["claude-mod", "pet", "show"], 1).contains("only a relay"));
    assert!(home.fail(&["state", "working", "--id", ""], 1).contains("an id is 1 to"));
    for request in [Request::Quit, Request::Watch, Request::Show, Request::HandOver] {
        let stream = relay_socket::connect(&home.paths()).unwrap().unwrap();
        for refusal in [client::exchange(&stream, &request), client::send(&home.paths(), &request)]
        {
            assert!(refusal.unwrap_err().to_string().contains("only a relay"));
        }
    }
    relay.end();
}

#[test]
fn a_pet_on_that_machine_starts_and_gets_the_reports_and_the_relay_still_hears_them() {
    let home = far_home();
    let relay = RunningRelay::start(&home, None);
    let mut listener = Listener::claim(&home.paths()).unwrap().expect("the pet's place is free");
    let pet = thread::spawn(move || {
        let (stream, mut line) = (listener.accept().unwrap(), String::new());
        BufReader::new(&stream).read_line(&mut line).unwrap();
        writeln!(&stream, r#"{{"ok": true}}"#).unwrap();
        line
    });
    home.run(&["state", "review", "--title", "Backup"]);
    assert!(pet.join().unwrap().contains("Backup"));
    assert_eq!(relay.expect("review")["title"], "Backup");
}

#[test]
fn two_relays_both_hear_each_report_once_and_either_goes_on_alone() {
    let home = far_home();
    let older = RunningRelay::start(&home, None);
    home.run(&["state", "working"]);
    let newer = RunningRelay::start(&home, Some(now()));
    for relay in [&older, &newer] {
        relay.expect("working");
    }
    home.run(&["state", "review"]);
    for relay in [&older, &newer] {
        relay.expect("review");
    }
    newer.end();
    home.run(&["state", "failed"]);
    older.expect("failed");
}
