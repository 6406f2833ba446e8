//! What cards say, closed and open.

use std::time::{Duration, SystemTime};

use deskimp_core::activity::card::{CardRow, Tone};
use deskimp_core::activity::{Details, Host, Report, State, ThreadId};
use deskimp_core::model::preferences::Preferences;
use deskimp_core::model::wall_clock::WallClock;
use serde_json::{Value, json};

use crate::cards::first_card;
use crate::stage::Stage;

const FORCE_PUSH: &str = "cd packages/checkout-service && git add -A && git commit -m 'Retry once' \
                          && git push --force origin main";

pub fn report(stage: &mut Stage, id: &str, state: State, details: Value) {
    let report = Report {
        id: id.into(),
        agent: "codex".into(),
        state,
        title: Some(id.into()),
        project: Some("shop".into()),
        details: serde_json::from_value(details).unwrap(),
        ..Report::default()
    };
    stage.behavior.report(stage.now, Host::Local, report);
}

/// Rests the pointer on a card until it opens.
pub fn rest_on(stage: &mut Stage, index: usize) {
    stage.point(stage.behavior.layout().cards[index].0.center());
    stage.wait(400);
}

/// The rows of the card for these details, closed and then open.
fn both(state: State, details: Value) -> [Vec<String>; 2] {
    let mut stage = Stage::new();
    report(&mut stage, "Fix the till", state, details);
    stage.point(stage.rect().center());
    let closed = stage.card_rows(0);
    rest_on(&mut stage, 0);
    [closed, stage.card_rows(0)]
}

fn closed_command(command: &str) -> Vec<String> {
    let [closed, _] = both(State::Waiting, json!({"subject": {"command": command}}));
    closed
}

#[test]
fn a_force_push_shows_on_the_closed_card_and_the_open_one_has_every_character() {
    let details = json!({"subject": {"command": FORCE_PUSH}, "reason": "Publish it"});
    let [closed, open] = both(State::Waiting, details);
    assert_eq!(closed[3..], ["git push --force origin main", "Publish it"]);
    assert_eq!(open.concat(), format!("{FORCE_PUSH}Publish it"));
}

#[test]
fn a_closed_card_says_when_it_leaves_out_part_of_a_command() {
    assert_eq!(closed_command("cd a && ls"), ["cd a && ls"]);
    let chain = "cd a\none\ntwo\nthree\nfour\nfive\nrm -r build";
    assert_eq!(closed_command(chain), ["one", "two", "… 3 more", "rm -r build"]);
    let long = closed_command(&"word ".repeat(500));
    assert_eq!((long.len(), long[3].as_str()), (4, "…"));
    let padded = closed_command(&format!("ls{}; rm x", " ".repeat(2000)));
    assert_eq!(padded, ["ls <2000 spaces> ; rm x"]);
}

#[test]
fn files_are_relative_to_the_project_and_an_open_card_sums_them() {
    let file =
        |name| json!({"path": format!("/shop/{name}"), "kind": "edit", "added": 2, "removed": 1});
    let files = ["a.rs", "b.rs", "src/c.rs", "d.rs"].map(file);
    let [closed, open] =
        both(State::Waiting, json!({"folder": "/shop", "subject": {"files": files}}));
    assert_eq!(closed, ["Edit a.rs", "Edit b.rs", "and 2 more"]);
    assert_eq!(open[2..], ["Edit src/c.rs", "Edit d.rs", "4 files "]);
}

#[test]
fn a_question_shows_its_options_and_an_answer_loses_its_marks() {
    let options = json!([{"label": "Red", "description": "Warm"}, {"label": "Blue"}]);
    let subject = json!({"questions": [{"text": "Which?", "options": options}]});
    let [closed, open] = both(State::Waiting, json!({"subject": subject}));
    assert_eq!(closed, ["Which?", "Red · Blue"]);
    assert_eq!(open, ["Which?", "Red", "Warm", "Blue"]);

    let answer = "**3 tests** still fail.\n\n- `a`\n- b\n\n```\n  x\x1b\n```";
    let [closed, open] =
        both(State::Review, json!({"subject": {"answer": answer}, "prompt": "Go on"}));
    assert_eq!(closed, ["Go on", "3 tests still fail. a; b"]);
    assert_eq!(open, ["Go on", "3 tests still fail.", "a", "b", "  x"]);
    assert!(both(State::Review, json!({"prompt": "Fix the till"}))[0].is_empty());
}

#[test]
fn an_open_card_gives_context_and_only_the_quotas_that_still_hold() {
    let mut stage = Stage::new();
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
    stage.behavior.set_clock(WallClock { read_at: stage.now, time });
    let quota =
        |minutes, reset| json!({"used_percent": 40, "window_minutes": minutes, "resets_at": reset});
    let (context, quotas) =
        (json!({"tokens": 88_400, "window": 1_000_000}), [quota(300, 1100), quota(10080, 9000)]);
    report(&mut stage, "a", State::Working, json!({"context": context, "quotas": quotas}));
    report(&mut stage, "a", State::Review, json!({}));
    rest_on(&mut stage, 0);
    assert_eq!(
        stage.card_rows(0),
        ["Context 88k of 1M", "5-hour limit resets in 2m", "Weekly limit resets in 2h 14m"]
    );
    stage.wait(120_000);
    assert_eq!(stage.card_rows(0)[1..], ["Weekly limit resets in 2h 12m"]);
}

#[test]
fn a_working_card_changes_once_a_second_and_keeps_its_last_call_faintly() {
    let mut stage = Stage::new();
    let progress = json!({"done": 1, "total": 3, "current": "Test"});
    report(
        &mut stage,
        "a",
        State::Working,
        json!({"subject": {"command": "cd x && one"}, "progress": progress}),
    );
    stage.point(stage.rect().center());
    assert_eq!(stage.card_rows(0), ["one", "Test"]);
    let run = |stage: &mut Stage, subject: Value| {
        let details: Details = serde_json::from_value(json!({"subject": subject})).unwrap();
        stage.behavior.describe(stage.now, &ThreadId::local("a"), None, details);
    };
    for command in ["two", "three"] {
        run(&mut stage, json!({"command": command}));
        stage.wait(450);
        assert_eq!(stage.card_rows(0), ["one"]);
    }
    stage.wait(100);
    assert_eq!(stage.card_rows(0), ["three"]);
    run(&mut stage, Value::Null);
    stage.wait(1000);
    let faint = CardRow::Code { text: "three".into(), tone: Tone::Faint, continues: false };
    assert!(first_card(&stage).1.rows.contains(&faint));
}

#[test]
fn a_branch_shows_where_it_tells_threads_apart() {
    let mut stage = Stage::new();
    let checkout = |stage: &Stage| first_card(stage).1.checkout;
    report(&mut stage, "a", State::Waiting, json!({"branch": "main"}));
    report(&mut stage, "b", State::Working, json!({"branch": "main"}));
    assert_eq!(checkout(&stage), None);
    report(&mut stage, "b", State::Working, json!({"branch": "fix"}));
    assert_eq!(checkout(&stage).unwrap(), "main");
    report(&mut stage, "b", State::Idle, json!({}));
    report(&mut stage, "a", State::Waiting, json!({"folder": "/w", "worktree": "second"}));
    assert_eq!(checkout(&stage).unwrap(), "second");
}

#[test]
fn privacy_leaves_none_of_the_details_on_any_card() {
    for state in [State::Working, State::Waiting, State::Review, State::Failed] {
        let mut stage = Stage::new();
        let details = json!({
            "subject": {"command": "SECRET"}, "reason": "SECRET", "prompt": "SECRET", "branch": "SECRET",
            "worktree": "SECRET", "progress": {"done": 1, "total": 2, "current": "SECRET"},
        });
        report(&mut stage, "a", state, details);
        stage.point(stage.rect().center());
        rest_on(&mut stage, 0);
        let shown = |stage: &Stage| format!("{:?}", stage.behavior.layout());
        assert!(shown(&stage).contains("SECRET"));
        stage
            .behavior
            .set_preferences(stage.now, Preferences { privacy: true, ..Default::default() });
        assert!(!shown(&stage).contains("SECRET"));
        rest_on(&mut stage, 0);
        assert!(!shown(&stage).contains("SECRET"));
    }
}
