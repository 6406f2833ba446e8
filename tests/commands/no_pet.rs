//! What `start`, `go`, `status --watch` and `doctor` say where no pet runs, or can.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use testkit::desktop::until;
use testkit::home::Home;

#[test]
fn start_fails_with_the_pets_own_cause() {
    let home = Home::new();
    let cause = home.fail(&[], 1);
    assert!(cause.to_lowercase().contains("display"), "{cause}");
    assert_eq!(home.fail(&["start"], 1), cause);
    assert!(home.fail(&["go"], 1).contains("no pet is running; start one with `deskimp start`"));
}

#[test]
fn a_watcher_says_that_no_pet_runs_and_ends_with_its_reader() {
    let home = Home::new();
    let mut watcher = home.deskimp(&["status", "--watch"]).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(watcher.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "not running");
    assert!(until("the watcher ends", || watcher.try_wait().unwrap()).success());
}

#[test]
fn doctor_names_a_missing_on_event_program() {
    let home = Home::new();
    assert_eq!(home.check("on_event"), "");
    home.configure("on_event = ['~/bin/push', 'now']");
    assert!(home.run(&["doctor"]).contains("!! on_event     ~/bin/push is not found"));
}
