//! A subscription keeps a thread locked, so it lasts only while a request can be answered.

use deskimp_core::activity::State;
use deskimp_core::activity::dialog::{Answer, AnsweringMode, InstructionKind};
use serde_json::{Value, json};
use testkit::fake_codex::id;
use testkit::fake_codex_daemon::command_request;

use super::Session;

#[test]
fn it_lasts_only_while_the_thread_waits_and_the_pet_shows() {
    let mut session = Session::new();
    for status in ["active", "idle", "notLoaded", "active"] {
        session.daemon.set_status(&id(1), json!({"type": status}));
    }
    session.daemon.set_status(&id(2), json!({"type": "notLoaded"}));
    let request = command_request(&id(1), 0, "make it");
    let mut dialog = session.ask(&request);
    let resumed = json!({"threadId": id(1), "excludeTurns": true});
    assert_eq!(session.daemon.calls("thread/resume"), [resumed]);

    for mode in [AnsweringMode::Hidden, AnsweringMode::Off] {
        session.set_mode(mode);
        assert_eq!(session.next_dialog(), None);
        session.daemon.wait_for_subscriptions(&[]);
        session.instruct(1, InstructionKind::Answer(dialog.id, Answer::Allow));
        assert!(session.outcome().is_err());
        session.set_mode(AnsweringMode::On);
        dialog = session.next_dialog().unwrap();
    }
    session.daemon.resolve(&request, None);
    assert_eq!(session.next_dialog(), None);
    session.daemon.wait_for_subscriptions(&[]);
    assert_eq!(session.daemon.answers(), [] as [Value; 0]);
}

#[test]
fn it_ends_with_the_last_terminal_that_could_show_the_thread() {
    for count in [1, 2] {
        let mut session = Session::with_terminals(count);
        session.ask(&command_request(&id(1), 0, "make it"));
        session.terminals.clear();
        assert_eq!(session.next_dialog(), None);
        session.daemon.wait_for_subscriptions(&[]);
        session.expect_steering(1, false, true);
    }
}

#[test]
fn a_sub_agent_is_let_go_and_its_request_gets_no_dialog() {
    let mut session = Session::new();
    session.daemon.set_status(&id(1), json!({"type": "active"}));
    session.daemon.start_sub_agent(&id(2), &id(1));
    session.daemon.wait_for_subscriptions(&[]);
    let request = command_request(&id(2), 0, "make it");
    session.daemon.ask(&request);
    // It may have been sent before we unsubscribed.
    session.daemon.send(&request);
    session.observer.until_latest(|report| report.state == State::Waiting);
    session.assert_no_dialog();
    assert_eq!(session.daemon.calls("thread/resume"), [] as [Value; 0]);
}

#[test]
fn a_refused_subscription_is_not_tried_again() {
    let mut session = Session::new();
    session.daemon.refuse("thread/resume");
    session.daemon.ask(&command_request(&id(1), 0, "make it"));
    session.observer.until_latest(|report| report.state == State::Waiting);
    session.settle();
    session.assert_no_dialog();
    assert_eq!(session.daemon.calls("thread/resume").len(), 1);
}
