//! An answer reaches only its own request, and its outcome is what really happened.

use deskimp_core::activity::dialog::{Answer, DialogBody, InstructionKind};
use serde_json::{Value, json};
use testkit::fake_codex::{event, id};
use testkit::fake_codex_daemon::command_request;

use super::{Session, start_daemon};

const GONE: &str = "That request is no longer open";

#[test]
fn the_end_of_the_item_says_whose_answer_counted() {
    let mut session = Session::new();
    let cases = [
        (Answer::Allow, "accept", Some("completed"), Ok(())),
        (Answer::Allow, "accept", Some("failed"), Ok(())),
        (Answer::Allow, "accept", Some("declined"), Err("It was denied in the terminal first")),
        (Answer::Deny, "decline", Some("declined"), Ok(())),
        (Answer::Deny, "decline", Some("completed"), Err("It was allowed in the terminal first")),
        // The command runs on.
        (Answer::Allow, "accept", None, Ok(())),
        (Answer::Deny, "decline", None, Err("It was not denied; see the terminal")),
    ];
    for (number, (answer, decision, status, outcome)) in (0..).zip(cases) {
        let request = command_request(&id(1), number, "make it");
        let dialog = session.ask(&request);
        let sent = session.answer(&dialog, answer);
        assert_eq!(sent, json!({"id": number, "result": {"decision": decision}}));
        session.daemon.resolve(&request, status);
        assert_eq!(session.outcome(), outcome.map_err(String::from));
        session.daemon.wait_for_subscriptions(&[]);
    }
}

#[test]
fn several_requests_come_in_turn_and_none_takes_the_answer_of_another() {
    let mut session = Session::new();
    let requests = [0, 1, 2].map(|n| command_request(&id(1), n, &format!("make {n}")));
    let first = session.ask(&requests[0]);
    requests[1..].iter().for_each(|request| session.daemon.ask(request));
    session.daemon.resolve(&requests[0], Some("declined"));
    let second = session.next_dialog().unwrap();
    assert!(matches!(&second.body, DialogBody::Command { command, .. } if command == "make 1"));

    session.instruct(1, InstructionKind::Answer(first.id, Answer::Allow));
    assert_eq!(session.outcome(), Err(GONE.into()));
    session.answer(&second, Answer::Deny);
    session.instruct(1, InstructionKind::Answer(second.id, Answer::Allow));
    assert_eq!(session.outcome(), Err(GONE.into()));

    session.daemon.resolve(&requests[1], Some("declined"));
    let third = session.next_dialog().unwrap();
    assert!(matches!(&third.body, DialogBody::Command { command, .. } if command == "make 2"));
    assert_eq!(session.daemon.answers(), [json!({"id": 1, "result": {"decision": "decline"}})]);
}

#[test]
fn an_answer_never_reaches_a_new_daemons_request_with_the_same_id() {
    let mut session = Session::new();
    let request = command_request(&id(1), 0, "make it");
    let old = session.ask(&request);
    session.answer(&old, Answer::Allow);
    session.daemon = start_daemon(&session.rig);
    assert!(session.outcome().is_err());
    session.expect_steering(1, false, false);
    // A new turn makes the adapter connect again.
    session.rollout.add(&[event("task_started")]);
    session.expect_steering(1, true, false);
    session.observer.until_daemon_is_live();

    let new = session.ask(&request);
    session.instruct(1, InstructionKind::Answer(old.id, Answer::Allow));
    assert_eq!(session.outcome(), Err(GONE.into()));
    session.settle();
    assert_eq!(session.daemon.answers(), [] as [Value; 0]);
    assert_eq!(session.answer(&new, Answer::Deny)["id"], 0);
}
