use deskimp_core::activity::dialog::{Answer, DialogId};

use super::*;

const OPENCODE: u32 = 100;
const OTHER: u32 = 200;
const THREAD: &str = "opencode:ses_1";

fn steering() -> Value {
    json!({"steering": {"sessions": ["ses_1"]}})
}

fn request() -> Value {
    let command = json!({"command": "touch a"});
    json!({"request": {
        "session": "ses_1", "type": "permission.asked", "tool": "bash", "input": command, "cwd": "/",
        "properties": {"id": "per_1", "sessionID": "ses_1", "permission": "bash", "patterns": [],
            "always": [], "metadata": command, "tool": {}},
    }})
}

fn steered(can_steer: bool) -> AgentEvent {
    let steering = Steering { can_reply: can_steer, can_stop: can_steer };
    AgentEvent::Steering { id: THREAD.into(), steering }
}

fn add_request(offers: &mut Offers, hook: u32) -> DialogId {
    offers.add(hook, OPENCODE, &request());
    match &offers.take_events()[..] {
        [AgentEvent::Dialog { id, dialog: Some(dialog) }] if id == THREAD => dialog.id,
        other => panic!("{other:?}"),
    }
}

/// Returns the hook that was sent the instruction, and what it was sent.
fn instruct(offers: &mut Offers, kind: InstructionKind) -> Option<(u32, Value)> {
    let mut sent = None;
    let instruction = Instruction { id: InstructionId(7), thread: THREAD.into(), kind };
    offers.instruct(instruction, |hook, message| sent.replace((hook, message)).is_none());
    sent
}

fn has_failed(offers: &mut Offers) -> bool {
    matches!(offers.take_events()[..], [AgentEvent::Outcome(InstructionId(7), Err(_)), ..])
}

#[test]
fn an_answer_reaches_its_own_request_once_and_never_a_later_one() {
    let mut offers = Offers::default();
    let first = add_request(&mut offers, 1);
    let second = add_request(&mut offers, 2);
    offers.forget_process(1);
    assert_eq!(offers.take_events(), []);
    assert_eq!(instruct(&mut offers, InstructionKind::Answer(first, Answer::Allow)), None);
    assert!(has_failed(&mut offers));

    let allow = InstructionKind::Answer(second, Answer::Allow);
    let message = json!({"instruction": 7, "body": {"reply": "once"}});
    assert_eq!(instruct(&mut offers, allow.clone()), Some((2, message)));
    assert_eq!(instruct(&mut offers, allow), None);
}

#[test]
fn only_the_process_that_got_a_reply_tells_its_outcome() {
    let mut offers = Offers::default();
    offers.add(1, OPENCODE, &steering());
    assert_eq!(offers.take_events(), [steered(true)]);
    let message = json!({"instruction": 7, "session": "ses_1", "text": "/exit"});
    assert_eq!(instruct(&mut offers, InstructionKind::Reply("/exit".into())), Some((1, message)));
    assert_eq!(offers.take_events(), [steered(false)]);

    let outcome = json!({"outcome": {"instruction": 7}});
    offers.add(2, OTHER, &outcome);
    assert_eq!(offers.take_events(), []);
    offers.add(3, OPENCODE, &outcome);
    assert_eq!(offers.take_events(), [AgentEvent::Outcome(InstructionId(7), Ok(()))]);
    assert!(!offers.holds(3));
}

#[test]
fn an_instruction_fails_if_opencode_ends_before_its_outcome() {
    let mut offers = Offers::default();
    offers.add(1, OPENCODE, &steering());
    assert!(instruct(&mut offers, InstructionKind::Stop).is_some());
    offers.forget_process(OPENCODE);
    assert!(has_failed(&mut offers));
}

#[test]
fn a_thread_that_two_processes_claim_has_no_buttons_until_one_ends() {
    let mut offers = Offers::default();
    offers.add(1, OPENCODE, &steering());
    // The claim holds between one hook and the next.
    offers.forget_process(1);
    offers.add(2, OTHER, &steering());
    offers.add(3, OTHER, &request());
    offers.add(4, OPENCODE, &steering());
    assert_eq!(offers.take_events(), []);
    assert_eq!(instruct(&mut offers, InstructionKind::Reply("Secret".into())), None);
    assert!(has_failed(&mut offers));
    offers.forget_process(OTHER);
    assert_eq!(offers.take_events(), [steered(true)]);
}
