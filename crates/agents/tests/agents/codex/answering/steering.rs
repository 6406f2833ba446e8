//! Reply and Stop, and where they are offered.

use deskimp_core::activity::dialog::{AnsweringMode, InstructionKind};
use serde_json::{Value, json};
use testkit::fake_codex::{TERMINAL, answer, event, id, prompt};
use testkit::fake_codex_daemon::TURN;

use super::Session;

const TEXT: &str = "-- \"Go\" on\n$HOME";

fn reply(session: &mut Session, thread: u32) -> Result<(), String> {
    session.instruct(thread, InstructionKind::Reply(TEXT.into()));
    session.outcome()
}

fn stop(session: &mut Session, thread: u32) -> Result<(), String> {
    session.instruct(thread, InstructionKind::Stop);
    session.outcome()
}

#[test]
fn a_loaded_thread_takes_a_reply_and_a_running_one_can_be_stopped() {
    let mut session = Session::new();
    assert_eq!(stop(&mut session, 1), Err("That turn has already ended".into()));
    assert_eq!(reply(&mut session, 1), Ok(()));
    session.daemon.set_status(&id(1), json!({"type": "active"}));
    session.expect_steering(1, true, true);
    assert_eq!(stop(&mut session, 1), Ok(()));

    session.daemon.set_status(&id(1), json!({"type": "notLoaded"}));
    session.expect_steering(1, false, false);
    assert!(reply(&mut session, 1).is_err());
    let input = json!([{"type": "text", "text": TEXT}]);
    assert_eq!(session.daemon.calls("turn/start"), [json!({"threadId": id(1), "input": input})]);
    assert_eq!(
        session.daemon.calls("turn/interrupt"),
        [json!({"threadId": id(1), "turnId": TURN})]
    );
    assert_eq!(session.daemon.calls("thread/resume"), [] as [Value; 0]);
}

#[test]
fn a_refusal_is_passed_on_and_the_setting_turns_steering_off() {
    let mut session = Session::new();
    session.daemon.refuse("turn/start");
    assert_eq!(reply(&mut session, 1), Err("Codex refused: no such thread".into()));
    session.set_mode(AnsweringMode::Off);
    session.expect_steering(1, false, false);
    assert!(reply(&mut session, 1).is_err());
    assert_eq!(session.daemon.calls("turn/start").len(), 1);
}

#[test]
fn a_terminal_outside_the_daemon_takes_a_queued_reply_after_a_finished_turn() {
    let mut session = Session::new();
    let rollout = session.rig.rollout(&id(2), json!({}));
    let terminal = session.rig.codex(TERMINAL, &[&id(2)]);
    let turn = [event("task_started"), prompt("Go"), answer("Done")];
    rollout.add(&turn);
    session.expect_steering(2, true, false);
    assert_eq!(reply(&mut session, 2), Ok(()));

    rollout.add(&[event("task_started"), event("turn_aborted")]);
    session.expect_steering(2, false, false);
    assert!(reply(&mut session, 2).is_err() && stop(&mut session, 2).is_err());
    rollout.add(&turn);
    session.expect_steering(2, true, false);
    drop(terminal);
    session.expect_steering(2, false, false);
    let [queued] = &session.daemon.calls("thread/queue/add")[..] else { panic!("not one call") };
    assert_eq!((&queued["threadId"], &queued["input"][0]["text"]), (&json!(id(2)), &json!(TEXT)));
}
