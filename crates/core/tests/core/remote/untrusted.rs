//! A relay that is hostile, broken or of another version.

use deskimp_core::activity::dialog::{Answer, Dialog, InstructionKind};
use deskimp_core::activity::{AgentEvent, State};
use deskimp_core::app::{Effect, Event};
use deskimp_core::model::location::SessionLocation;
use deskimp_core::remote::wire::PetMessage;
use deskimp_core::remote::{LinkEvent, MAX_THREADS, RelayReader};
use serde_json::json;

use super::{Linked, NOTHING, SECOND};
use crate::answering::rig::command;

#[test]
fn a_relay_of_another_protocol_is_refused_with_what_to_do() {
    let greet = |oldest: u32, newest: u32| {
        let hello = json!({"time": 1, "type": "hello", "oldest": oldest, "newest": newest,
            "version": "7\u{1b}", "later": true});
        RelayReader::default().read(hello.to_string().as_bytes())
    };
    assert_eq!(greet(1, 5), Ok(vec![LinkEvent::Connected("7".into())]));
    assert!(greet(0, 0).unwrap_err().contains("(7) is too old"));
    assert!(greet(2, 5).unwrap_err().contains("(7) is too new"));
}

#[test]
fn nonsense_and_what_comes_before_the_hello_are_skipped() {
    let mut pet = Linked::unconnected();
    pet.report("early", "working");
    pet.connect();
    for line in [&b"Welcome!"[..], b"\xff\0", b"[]", b"{}", &[b'['; 100_000]] {
        assert_eq!(pet.reader.read(line), Ok(vec![]));
    }
    pet.say(json!({"type": "run", "command": "quit"}));
    ["", "a\nb", &"x".repeat(201)].into_iter().for_each(|id| pet.report(id, "working"));
    pet.report("a", "unreachable");
    assert_eq!(pet.listed(), NOTHING);
}

#[test]
fn values_from_a_later_version_lose_no_finish_and_leave_nothing_working() {
    let mut pet = Linked::new();
    pet.report("a", "working");
    pet.report("a", "paused");
    pet.say(json!({"type": "report", "id": "b", "state": "review", "launch": "scheduled",
        "details": {"subject": {"hologram": 1}}, "mood": "glad", "age_ms": u64::MAX}));
    assert_eq!(pet.listed(), ["b@box review"]);
}

#[test]
fn floods_are_bounded_and_push_out_no_wait_and_no_local_thread() {
    let mut pet = Linked::new();
    pet.rig.report("local", State::Working);
    pet.report("asks", "waiting");
    let mut steered = 0;
    for index in 0..3 * MAX_THREADS {
        let id = index.to_string();
        pet.report(&id, "working");
        pet.say(json!({"type": "source", "source": {"name": id, "ok": false, "detail": "x"}}));
        let line = json!({"time": 1, "type": "steering", "id": id,
            "steering": {"can_reply": true, "can_stop": true}});
        steered += pet.reader.read(line.to_string().as_bytes()).unwrap().len();
    }
    let listed = pet.listed();
    assert_eq!((listed.len(), steered, pet.sources().len()), (MAX_THREADS + 1, MAX_THREADS, 34));
    assert_eq!([&listed[0], &listed[MAX_THREADS]], ["asks@box waiting", "local working"]);
    pet.cut();
    assert_eq!(pet.sources().len(), 2);
}

#[test]
fn its_text_stays_text_and_its_pids_paths_and_links_lead_nowhere() {
    let mut pet = Linked::new();
    pet.rig.report("a", State::Working);
    pet.rig.effects.clear();
    let text = format!("$(rm)\u{1b}[2J\n\u{202E}{}", "x".repeat(5000));
    let link = json!(SessionLocation::Link("file:///etc/passwd".into(), None));
    pet.say(json!({"type": "report", "id": "a", "state": "waiting", "agent": text, "title": text,
        "project": text, "message": text, "pid": 1, "location": link, "lineage": {"pids": [1]},
        "may_await_approval": true, "details": {"folder": text, "prompt": text}}));
    pet.say(json!({"type": "source", "source": {"name": text, "ok": false, "detail": text}}));
    assert_eq!(pet.listed(), ["a@box waiting", "a working"]);
    let far = pet.rig.core.behavior().activities().ranked()[0].clone();
    let source = pet.sources().remove(1);
    let texts = [far.title, far.project, far.message, far.details.prompt].map(Option::unwrap);
    for text in texts.into_iter().chain([far.agent, source.detail, source.topic.name().into()]) {
        assert!(text.starts_with("$(rm) [2J xx") && text.chars().count() <= 200, "{text}");
    }
    assert_eq!(far.location, SessionLocation::Unknown);
    pet.wait(5 * SECOND);
    let acts = |effect: &Effect| {
        matches!(
            effect,
            Effect::WatchProcess(_)
                | Effect::Visit(_)
                | Effect::CheckTitles(_)
                | Effect::Instruct { .. }
                | Effect::OpenReply(..)
        )
    };
    assert!(!pet.rig.effects.iter().any(acts));
}

#[test]
fn an_answer_goes_once_to_the_dialog_that_was_shown() {
    let mut pet = Linked::new();
    pet.ask("a", "ls");
    let allowed = pet.allow("a");
    let sent = pet.reader.instruct("codex".into(), allowed.clone());
    let Some(PetMessage::Instruct { instruction, .. }) = sent else { panic!("nothing was sent") };
    assert!(
        matches!(instruction.kind, InstructionKind::Answer(id, Answer::Allow) if json!(id) == 7)
    );
    assert_eq!(pet.reader.instruct("codex".into(), allowed), None);
}

#[test]
fn an_answer_never_reaches_a_dialog_that_has_changed_or_is_of_another_connection() {
    let changes: [fn(&mut Linked); 3] = [
        |pet| pet.ask("a", "rm -r ~"),
        |pet| {
            pet.report("a", "working");
            pet.ask("a", "ls");
        },
        |pet| {
            pet.cut();
            pet.connect();
            pet.ask("a", "ls");
        },
    ];
    for change in changes {
        let mut pet = Linked::new();
        pet.ask("a", "ls");
        let allowed = pet.allow("a");
        change(&mut pet);
        assert_eq!(pet.reader.instruct("codex".into(), allowed), None);
    }
}

#[test]
fn a_dialog_that_cannot_be_shown_whole_takes_the_buttons_away() {
    let mut grants_more = json!(command("ls"));
    grants_more["also_grants"] = "root".into();
    let endless = Dialog { warnings: vec![String::new(); 100_000], ..command("ls") };
    for dialog in [grants_more, json!(endless), json!(command(&"x".repeat(100_000)))] {
        let mut pet = Linked::new();
        pet.ask("a", "ls");
        pet.say(json!({"type": "dialog", "id": "a", "dialog": dialog}));
        assert_eq!(pet.buttons("a"), NOTHING);
    }
}

#[test]
fn only_the_host_that_was_told_says_what_became_of_an_instruction() {
    let mut pet = Linked::new();
    pet.ask("a", "ls");
    let id = pet.allow("a").id;
    let forged = AgentEvent::Outcome(id, Err("Forged".into()));
    pet.rig.handle(Event::Link("web".into(), LinkEvent::Agent(forged)));
    assert_eq!(pet.words("a"), NOTHING);
    pet.say(json!({"type": "outcome", "instruction": id, "error": "Too\nlate"}));
    assert_eq!(pet.words("a"), ["Too late"]);
}
