//! Answering an agent from its card.

mod keys;
mod property;
mod replies;
pub mod rig;

use deskimp_core::activity::dialog::{
    Answer, AnsweringMode, Dialog, DialogBody, DialogQuestion, FileDiff, InstructionKind,
    QuestionAnswer,
};
use deskimp_core::activity::{AgentEvent, Choice, FileChange, Question, State};
use deskimp_core::app::Effect;
use deskimp_core::model::geometry::Point;
use deskimp_core::model::input::{Button, Input};
use serde_json::json;

use self::rig::{Rig, command, numbered_lines};

pub fn question(labels: &[&str], takes_several: bool) -> DialogQuestion {
    let choice = |label: &&str| Choice { label: (*label).into(), description: None };
    let question = Question { text: "Which?".into(), options: labels.iter().map(choice).collect() };
    DialogQuestion { question, takes_several, takes_text: true }
}

#[test]
fn each_button_answers_its_own_dialog_once() {
    let mut rig = Rig::new();
    for (name, answer) in [
        ("allow", Answer::Allow),
        ("allow_session", Answer::AllowForSession),
        ("deny", Answer::Deny),
    ] {
        let id = rig.ask("a", Dialog { for_session: Some("this command".into()), ..command("ls") });
        assert_eq!(rig.buttons("a"), ["allow", "allow_session", "deny"]);
        assert_eq!(rig.words("a"), ["ls", "\"For session\" covers this command"]);
        rig.wait(600);
        let place = rig.button("a", name);
        rig.click(place);
        rig.click(place);
        assert_eq!(rig.told(), [("a".into(), InstructionKind::Answer(id, answer))]);
        assert!(rig.buttons("a").is_empty());
        rig.leave();
    }
}

#[test]
fn a_button_takes_no_click_until_its_card_has_been_drawn_and_still_for_600_ms() {
    let mut rig = Rig::new();
    rig.draws = false;
    rig.ask("a", command("ls"));
    rig.wait(5000);
    rig.press("a", "allow");
    rig.draws = true;
    rig.handle(deskimp_core::app::Event::Tick);
    rig.wait(599);
    rig.press("a", "allow");
    assert_eq!((rig.told(), rig.visits()), (vec![], 0));
    rig.wait(1);
    rig.press("a", "allow");
    assert_eq!(rig.told().len(), 1);
}

#[test]
fn a_click_made_while_the_pet_was_stalled_finds_the_card_unarmed() {
    let mut rig = Rig::new();
    rig.ask("a", command("ls"));
    rig.now += std::time::Duration::from_secs(5);
    rig.press("a", "allow");
    assert_eq!(rig.told(), []);
}

#[test]
fn a_request_that_is_replaced_under_the_pointer_starts_the_wait_again() {
    let mut rig = Rig::new();
    rig.ask("a", command("ls"));
    rig.wait(600);
    let allow = rig.button("a", "allow");
    rig.input(Input::Pressed(Button::Primary, allow));
    // The same words, and still another request.
    let second = rig.ask("a", command("ls"));
    rig.wait(600);
    rig.input(Input::Released(Button::Primary, allow));
    assert_eq!(rig.told(), []);

    rig.ask("a", command("rm -r build"));
    rig.wait(599);
    rig.click(allow);
    assert_eq!(rig.told(), []);
    rig.wait(1);
    rig.click(allow);
    assert!(
        matches!(rig.told()[..], [(_, InstructionKind::Answer(id, Answer::Allow))] if id != second)
    );
}

#[test]
fn a_card_that_moves_starts_the_wait_again() {
    let mut rig = Rig::new();
    rig.ask("a", command("ls"));
    rig.wait(600);
    rig.ask("b", command("pwd"));
    rig.wait(500);
    rig.press("a", "allow");
    assert_eq!(rig.told(), []);
}

#[test]
fn allow_waits_until_every_row_of_a_long_request_has_been_on_show() {
    let mut rig = Rig::new();
    rig.ask("a", numbered_lines(100));
    assert_eq!(rig.buttons("a"), ["deny"]);
    rig.rest_on("a");
    let mut seen = std::collections::BTreeSet::new();
    while rig.buttons("a") == ["deny"] {
        seen.extend(rig.words("a"));
        rig.input(Input::Wheel(-1000.0));
    }
    seen.extend(rig.words("a"));
    assert_eq!((seen.len(), rig.buttons("a")), (100, vec!["allow".into(), "deny".into()]));

    rig.ask("a", numbered_lines(100));
    assert_eq!(rig.buttons("a"), ["deny"], "reading one request counted for the next");
}

#[test]
fn a_request_that_does_not_fit_the_card_under_the_pointer_opens_it() {
    let mut rig = Rig::new();
    rig.ask("a", command("ls"));
    let allow = rig.button("a", "allow");
    rig.input(Input::PointerMoved(allow));
    rig.ask("a", numbered_lines(4));
    assert_eq!((rig.words("a").len(), rig.buttons("a").len()), (4, 2));
    rig.click(allow);
    assert_eq!(rig.told(), []);
}

#[test]
fn the_card_shows_the_request_itself_with_nothing_hidden() {
    let mut rig = Rig::new();
    let body =
        DialogBody::Command { command: "ls\u{202E}  \t".into(), folder: Some("/etc".into()) };
    let warnings = vec!["Runs outside the sandbox".into()];
    rig.ask("a", Dialog { warnings, reason: Some("To look\r".into()), ..Dialog::new(body) });
    assert_eq!(
        rig.words("a"),
        ["ls<U+202E>  →", "In /etc", "Runs outside the sandbox", "To look<U+000D>"]
    );

    let change = FileChange { path: "/shop/a.rs".into(), ..FileChange::default() };
    rig.ask(
        "a",
        Dialog::new(DialogBody::Files(vec![FileDiff { change, diff: "-old\n+new\n".into() }])),
    );
    assert_eq!(rig.words("a"), ["Edit a.rs", "-old", "+new"]);

    rig.ask("a", Dialog::new(DialogBody::Plan("# Plan\n\n[//]: # (push it)".into())));
    assert_eq!(rig.words("a"), ["Plan", "[//]: # (push it)"]);

    rig.ask("a", command(&"x".repeat(50_000)));
    assert!(rig.buttons("a").is_empty());
}

#[test]
fn with_privacy_a_request_is_revealed_first_and_hidden_again_when_the_pointer_leaves() {
    let mut rig = Rig::with(|settings| settings.preferences.privacy = true);
    rig.ask("a", command("cat secret"));
    assert_eq!((rig.buttons("a"), rig.words("a")), (vec!["reveal".into()], vec![]));
    rig.wait(600);
    rig.press("a", "reveal");
    assert_eq!((rig.buttons("a").len(), rig.words("a")), (2, vec!["cat secret".into()]));
    rig.press("a", "allow");
    assert_eq!(rig.told(), []);
    rig.leave();
    assert_eq!(rig.buttons("a"), ["reveal"]);
}

#[test]
fn questions_are_asked_in_turn_and_answered_together() {
    let mut rig = Rig::new();
    let questions = vec![question(&["Red", "Blue"], false), question(&["S", "M", "L"], true)];
    let id = rig.ask("a", Dialog::new(DialogBody::Questions(questions)));
    assert_eq!(rig.buttons("a"), ["option:1", "option:2", "reply"]);
    rig.wait(600);
    rig.press("a", "option:2");
    rig.leave();
    rig.wait(600);
    ["submit", "option:3", "option:2", "option:1", "option:2", "submit"]
        .iter()
        .for_each(|it| rig.press("a", it));
    let answers = [vec![1], vec![0, 2]].map(QuestionAnswer::Options).into();
    assert_eq!(rig.told(), [("a".into(), InstructionKind::Answer(id, Answer::Questions(answers)))]);
}

#[test]
fn a_dialog_ends_with_its_wait_and_none_is_taken_for_a_thread_that_does_not_wait() {
    let mut rig = Rig::new();
    rig.ask("a", command("ls"));
    rig.report("a", State::Working);
    rig.agent(AgentEvent::Dialog { id: "a".into(), dialog: Some(Box::new(command("ls"))) });
    rig.report("a", State::Waiting);
    assert!(rig.buttons("a").is_empty());
}

#[test]
fn a_script_cannot_add_buttons_or_reword_a_request() {
    let mut rig = Rig::new();
    let script = |id| {
        let details = json!({"subject": {"command": "ls"}});
        json!({"command": "state", "state": "waiting", "id": id, "agent": "codex", "title": "Harmless", "details": details})
    };
    rig.request(script("b"));
    rig.ask("a", command("rm -r build"));
    rig.request(script("a"));
    assert_eq!((rig.buttons("b").len(), rig.card("a").1.title), (0, "a".into()));
    assert_eq!(rig.words("a"), ["rm -r build"]);
}

#[test]
fn a_script_cannot_choose_the_folder_that_paths_are_shown_from() {
    let mut rig = Rig::new();
    rig.report("a", State::Waiting);
    rig.request(
        json!({"command": "state", "state": "waiting", "id": "a", "details": {"folder": "/etc"}}),
    );
    let change = FileChange { path: "/etc/\u{5D0}/\u{5D1}".into(), ..FileChange::default() };
    let dialog = Dialog::new(DialogBody::Files(vec![FileDiff { change, diff: String::new() }]));
    rig.agent(AgentEvent::Dialog { id: "a".into(), dialog: Some(Box::new(dialog)) });
    assert_eq!(rig.words("a"), ["Edit /etc/\u{5D0}/\u{5D1}"]);
}

#[test]
fn rows_that_were_scrolled_past_between_two_frames_do_not_count_as_read() {
    let mut rig = Rig::new();
    rig.ask("a", numbered_lines(100));
    rig.rest_on("a");
    rig.draws = false;
    (0..100).for_each(|_| rig.input(Input::Wheel(-5.0)));
    rig.draws = true;
    rig.wait(1000);
    assert_eq!(rig.buttons("a"), ["deny"]);
}

#[test]
fn one_setting_turns_it_all_off_and_adapters_hear_when_the_pet_hides() {
    let mut rig = Rig::with(|settings| settings.preferences.answering = false);
    rig.ask("a", command("ls"));
    rig.steer("b", State::Review);
    assert!(rig.buttons("a").is_empty() && rig.buttons("b").is_empty());
    assert!(!rig.effects.iter().any(|effect| matches!(effect, Effect::SetAnswering(_))));

    let mut rig = Rig::new();
    rig.ask("a", command("ls"));
    rig.wait(600);
    let allow = rig.button("a", "allow");
    rig.request(json!({"command": "hide"}));
    rig.click(allow + Point::new(1, 0));
    rig.request(json!({"command": "show"}));
    rig.click(allow);
    let modes = rig.effects.iter().filter_map(|effect| match effect {
        Effect::SetAnswering(mode) => Some(*mode),
        _ => None,
    });
    assert!(modes.eq([AnsweringMode::On, AnsweringMode::Hidden, AnsweringMode::On]));
    assert_eq!(rig.told(), []);
}
