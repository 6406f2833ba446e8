//! A relay's lines, through the reader into the core and onto cards. An empty line cuts the link.

use std::time::Instant;

use deskimp_core::activity::dialog::{Dialog, DialogBody, DialogQuestion, FileDiff};
use deskimp_core::activity::{Choice, Details, FileChange, Question, State, Subject};
use deskimp_core::app::{Core, Effect, Event};
use deskimp_core::remote::{LinkEvent, MAX_THREADS, RelayReader, Remote};
use deskimp_core::settings::Settings;
use serde_json::{Value, json};

use crate::invariants::{assert_board_is_bounded, assert_fit_to_show};
use crate::resident::{rest_on_first_card, start_core};
use crate::{Target, samples};

pub const TARGET: Target =
    Target { name: "relay", check, seeds, sources: &["fuzz/src/targets/relay.rs"] };

fn check(input: &[u8]) {
    let mut now = Instant::now();
    let remotes = vec![Remote { name: "box".into(), command: Vec::new() }];
    let mut core = start_core(now, Settings { remotes, ..Settings::default() });
    let mut reader = RelayReader::default();
    for line in input.split(|&byte| byte == b'\n') {
        let read = if line.is_empty() { Err("it was cut".into()) } else { reader.read(line) };
        let events = read.unwrap_or_else(|cause| {
            reader.disconnect();
            vec![LinkEvent::Lost(cause)]
        });
        events.into_iter().for_each(|event| core.handle(now, Event::Link("box".into(), event)));
        now = rest_on_first_card(&mut core, now);
        assert_nothing_is_done(&mut core);
        assert_shown_safely(&core, now, reader.has_greeted());
    }
}

fn assert_nothing_is_done(core: &mut Core) {
    while let Some(effect) = core.poll_effect() {
        assert!(!matches!(
            effect,
            Effect::Instruct { .. }
                | Effect::OpenReply(..)
                | Effect::Visit(_)
                | Effect::WatchProcess(_)
                | Effect::SaveSetting(..)
                | Effect::Quit
        ));
    }
}

fn assert_shown_safely(core: &Core, now: Instant, is_connected: bool) {
    assert_board_is_bounded(core.behavior().activities());
    let status = core.status(now);
    assert!(status.activities.len() <= MAX_THREADS);
    for activity in &status.activities {
        assert_eq!(activity.host.as_deref(), Some("box"));
        assert_fit_to_show(&activity.id, 204);
        assert!(is_connected || !matches!(activity.state, State::Working | State::Waiting));
    }
    assert!(is_connected || status.cards.iter().all(|card| card.buttons.is_empty()));
    for source in &status.sources {
        assert_fit_to_show(source.topic.name(), 44);
        assert_fit_to_show(&source.detail, 220);
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let change = FileChange { path: "/shop/a.rs".into(), added: 1, ..FileChange::default() };
    let options = vec![Choice { label: "Red".into(), description: Some("Warm".into()) }];
    let question = Question { text: "Which?".into(), options };
    let mut details = json!(Details {
        subject: Some(Subject::Command("make test".into())),
        folder: Some("/shop".into()),
        ..Details::default()
    });
    details["progress"] = json!({"done": 1, "total": 3, "current": "Test"});
    details["context"] = json!({"tokens": 9, "window": 99});
    details["quotas"] = json!([{"used_percent": 5, "window_minutes": 300, "resets_at": u32::MAX}]);
    let hello = || json!({"type": "hello", "oldest": 1, "newest": 1, "version": "1.0"});
    let report = |state: &str| {
        json!({"type": "report", "id": "a", "agent": "codex", "state": state, "title": "Fix it",
            "project": "shop", "message": "Why?", "details": details, "launch": "attended",
            "age_ms": 4000})
    };
    let session = |middle: Vec<Value>| {
        let start = [hello(), json!({"type": "caught_up"}), report("working")];
        let end = [Value::Null, hello(), report("review"), json!({"type": "caught_up"})];
        let line = |(mut message, index): (Value, u64)| {
            let Some(fields) = message.as_object_mut() else { return String::new() };
            fields.insert("time".into(), (1_800_000_000_000 + 1000 * index).into());
            message.to_string()
        };
        let lines = start.into_iter().chain(middle).chain(end).zip(0..).map(line);
        lines.collect::<Vec<_>>().join("\n")
    };
    let bodies = [
        DialogBody::Command { command: "ls\npwd".into(), folder: Some("/etc".into()) },
        DialogBody::Files(vec![FileDiff { change, diff: "@@ -1 +1 @@\n-old\n+new\n".into() }]),
        DialogBody::Questions(vec![DialogQuestion {
            question,
            takes_several: true,
            takes_text: true,
        }]),
        DialogBody::Plan("# Plan\n\n- `one`\n\n| a | b |\n|---|---|\n| 1 | 2 |".into()),
    ];
    let asks = bodies.map(|body| {
        let dialog = Dialog { warnings: vec!["No sandbox".into()], ..Dialog::new(body) };
        vec![report("waiting"), json!({"type": "dialog", "id": "a", "dialog": dialog})]
    });
    let others = [
        vec![report("review"), report("idle"), json!({"type": "beat"})],
        vec![
            report("failed"),
            json!({"type": "steering", "id": "a", "steering": {"can_reply": true, "can_stop": true}}),
            json!({"type": "retitle", "id": "a", "title": "Other"}),
            json!({"type": "describe", "id": "a", "message": "Late", "details": details}),
            json!({"type": "outcome", "instruction": 1, "error": "No"}),
        ],
        vec![
            json!({"type": "source", "source": {"name": "codex", "ok": false, "detail": "Broken"}}),
            json!({"type": "source_gone", "name": "codex"}),
        ],
    ];
    samples::one_each(asks.into_iter().chain(others).map(session))
}
