//! Reports from scripts and agents, from their arrival to the screen.

use std::process::{Command, Stdio};
use std::time::Duration;

use deskimp_core::activity::{AgentEvent, Host, Report, State};
use deskimp_core::app::Event;
use deskimp_core::model::scene::Layer;
use serde_json::json;

use super::{CORNER, TestApp, greeted_home};

fn ids(app: &mut TestApp) -> Vec<String> {
    app.status().activities.into_iter().map(|activity| activity.id).collect()
}

#[test]
fn a_report_plays_its_row_gets_a_painted_card_and_clears_after_an_hour() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    app.run(json!({"command": "state", "state": "failed", "title": "Deploy"}));
    let [_, green, ..] = app.desktop.pixel(Layer::Pet, CORNER.center()).unwrap();
    assert_eq!(green, testkit::test_pet::colour(0, 5, 0)[1]);
    app.wait_for("the card is painted", |app| app.desktop.scene(Layer::Cards).is_some());

    app.advance(Duration::from_secs(3599));
    assert_eq!(app.cards()[0].elapsed, "59m");
    app.advance(Duration::from_secs(2));
    assert!(app.status().state == State::Idle && app.desktop.scene(Layer::Cards).is_none());
}

#[test]
fn last_words_join_their_review_in_either_order_and_change_no_state() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    for (steps, expected) in [
        ("working words review", Some((State::Review, Some("Push?")))),
        ("working review words", Some((State::Review, Some("Push?")))),
        ("working words", Some((State::Working, None))),
        ("working words working review", Some((State::Review, None))),
        ("working words failed words", Some((State::Failed, None))),
        ("working idle words", None),
    ] {
        for step in steps.split(' ') {
            app.run(match step {
                "words" => json!({"command": "last_words", "id": "a", "message": "Push?",
                    "subject": {"answer": "**Push?**"}}),
                state => json!({"command": "state", "id": "a", "state": state}),
            });
        }
        let activity = app.status().activities.pop();
        assert_eq!(
            activity.as_ref().map(|it| (it.state, it.message.as_deref())),
            expected,
            "{steps}"
        );
        let has_answer = activity.and_then(|it| it.details?.subject).is_some();
        assert_eq!(has_answer, expected.is_some_and(|(_, words)| words.is_some()), "{steps}");
    }
}

#[test]
fn only_unfinished_work_ends_with_its_process() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    let mut owner = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    for (id, state) in [("done", "working"), ("busy", "working"), ("done", "review")] {
        app.run(json!({"command": "state", "state": state, "id": id, "pid": owner.id()}));
    }
    assert_eq!(ids(&mut app), ["done", "busy"]);
    owner.kill().unwrap();
    owner.wait().unwrap();
    app.wait_for("the unfinished one drops out", |app| ids(app) == ["done"]);
}

#[test]
fn threads_of_one_name_on_two_hosts_are_two_threads() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    for host in [Host::Local, Host::Remote("box".into())] {
        let report = Report { id: "codex:1".into(), state: State::Review, ..Report::default() };
        app.client.sender.event(Event::Agent(host, AgentEvent::Report(report)));
    }
    assert_eq!(ids(&mut app), ["codex:1@box", "codex:1"]);
    app.run(json!({"command": "dismiss", "id": "codex:1"}));
    assert_eq!(ids(&mut app), ["codex:1@box"]);
}

#[test]
fn a_nested_run_is_its_parents_and_an_unattended_one_leaves_only_failures() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    let shown = |app: &mut TestApp, launch| {
        ["working", "review", "failed"].map(|state| {
            app.run(json!({"command": "state", "state": state, "launch": launch}));
            app.status().state.name()
        })
    };
    assert_eq!(shown(&mut app, "nested"), ["idle"; 3]);
    assert_eq!(shown(&mut app, "unattended"), ["working", "idle", "failed"]);
    home.configure("show_unattended_results = true");
    app.run(json!({"command": "reload"}));
    assert_eq!(shown(&mut app, "unattended"), ["working", "review", "failed"]);
    assert_eq!(shown(&mut app, "nested"), ["idle"; 3]);
}

#[test]
fn a_finish_that_ends_on_a_question_is_not_called_done() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    for (message, asks) in [("May I overwrite notes.txt?", true), ("All tests pass.", false)] {
        app.run(json!({"command": "state", "state": "review", "message": message}));
        assert_eq!(app.cards()[0].asks, asks);
    }
}
