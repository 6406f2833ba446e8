//! What each kind of request shows, and what its answers send.

use std::fs;

use deskimp_core::activity::ChangeKind;
use deskimp_core::activity::dialog::{Answer, DialogBody, InstructionKind, QuestionAnswer};
use serde_json::{Value, json};
use testkit::fake_codex::id;
use testkit::fake_codex_daemon::{command_request, request};

use super::Session;

fn file_request(session: &Session, number: u64, changes: Value) -> Value {
    let item = format!("call-{number}");
    session.daemon.add_item(json!({"id": item, "status": "inProgress", "changes": changes}));
    request("item/fileChange/requestApproval", &id(1), number, json!({"grantRoot": null}))
}

fn questions_request(number: u64, questions: Value) -> Value {
    request("item/tool/requestUserInput", &id(1), number, json!({"questions": questions}))
}

fn colour() -> Value {
    let options = json!([{"label": "Red", "description": "r"}, {"label": "Blue"}]);
    json!({"id": "c", "question": "Which?", "isOther": true, "isSecret": false, "options": options})
}

fn with(mut object: Value, field: &str, value: Value) -> Value {
    object[field] = value;
    object
}

#[test]
fn a_command_loses_only_an_exact_wrapper_of_a_usual_shell() {
    let mut session = Session::new();
    let long = format!("echo {}; rm x", "a".repeat(40_000));
    let cases = [
        ("/bin/bash -lc 'sleep 3; touch a'", Some("sleep 3; touch a")),
        ("/usr/bin/zsh -c ls", Some("ls")),
        (r#"/bin/bash -lc "echo \"it's\" "'$HOME `id`'"#, Some("echo \"it's\" $HOME `id`")),
        ("/bin/bash -lc 'a\n\u{202E}  b'", Some("a\n\u{202E}  b")),
        (&format!("/bin/bash -lc '{long}'"), Some(&long)),
        ("/tmp/bash -lc ls", None),
        ("bash -lc ls", None),
        ("/bin/bash -lc ls extra", None),
        ("/bin/bash -lc ls # ; rm x", None),
        ("/bin/bash -lc 'ls';rm", None),
        ("/bin/bash -lc 'ls", None),
        ("/bin/bash -ic ls", None),
    ];
    for (number, (command, script)) in (0..).zip(cases) {
        let mut request = command_request(&id(1), number, "");
        request["params"]["command"] = command.into();
        let dialog = session.ask(&request);
        let (command, folder) = (script.unwrap_or(command).into(), Some("/project".into()));
        assert_eq!(dialog.body, DialogBody::Command { command, folder });
        assert_eq!(dialog.warnings, ["May run outside the sandbox"]);
        assert_eq!(dialog.reason.as_deref(), Some("Why not?"));
        session.daemon.resolve(&request, None);
    }
}

#[test]
fn a_command_is_allowed_for_the_session_only_if_codex_offers_that() {
    let mut session = Session::new();
    let mut request = command_request(&id(1), 0, "make it");
    let dialog = session.ask(&request);
    assert_eq!(dialog.for_session, None);
    session.instruct(1, InstructionKind::Answer(dialog.id, Answer::AllowForSession));
    assert_eq!(session.outcome(), Err("Codex does not take that answer".into()));
    assert_eq!(session.next_dialog(), Some(dialog));
    session.daemon.resolve(&request, None);

    request["id"] = 1.into();
    request["params"]["availableDecisions"] = json!(["accept", "acceptForSession"]);
    let dialog = session.ask(&request);
    assert_eq!(dialog.for_session.as_deref(), Some("this command"));
    session.answer(&dialog, Answer::AllowForSession);
    let answer = json!({"id": 1, "result": {"decision": "acceptForSession"}});
    assert_eq!(session.daemon.answers(), [answer]);
}

#[test]
fn a_file_change_shows_every_line_and_what_it_moves_or_replaces() {
    let mut session = Session::new();
    let old = session.rig.project.join("old").display().to_string();
    fs::write(&old, "").unwrap();
    let (long, hunk) = ("line\n".repeat(5000), "@@ -1 +1 @@\n-a\n+b\n");
    let moved = format!("{hunk}\n\nMoved to: {old}");
    let changes = json!([
        {"path": "/p/new", "kind": {"type": "add"}, "diff": long},
        {"path": old, "kind": {"type": "add"}, "diff": "-x\r\n"},
        {"path": "/p/gone", "kind": {"type": "delete"}, "diff": "a\nb"},
        {"path": "/p/edited", "kind": {"type": "update", "move_path": null}, "diff": hunk},
        {"path": "/p/moved", "kind": {"type": "update", "move_path": old}, "diff": moved},
    ]);
    let dialog = session.ask(&file_request(&session, 0, changes));
    let DialogBody::Files(files) = &dialog.body else { panic!("{dialog:?}") };
    let files =
        files.iter().map(|it| (it.change.kind, it.change.added, it.change.removed, &*it.diff));
    assert_eq!(
        files.collect::<Vec<_>>(),
        [
            (ChangeKind::Create, 5000, 0, &*"+line\n".repeat(5000)),
            (ChangeKind::Write, 1, 0, "+-x\r\n"),
            (ChangeKind::Delete, 0, 2, "-a\n-b"),
            (ChangeKind::Edit, 1, 1, hunk),
            (ChangeKind::Edit, 1, 1, hunk),
        ]
    );
    let replaces = format!("Replaces the existing {old}");
    assert_eq!(dialog.warnings, [replaces.clone(), format!("Moves /p/moved to {old}"), replaces]);
    assert_eq!(dialog.for_session.as_deref(), Some("later edits to these files"));
    assert_eq!(session.answer(&dialog, Answer::Allow)["result"], json!({"decision": "accept"}));
}

#[test]
fn questions_take_an_option_or_free_text() {
    let mut session = Session::new();
    let open = json!({"id": "n", "question": "Name?", "options": null});
    let request = questions_request(0, json!([colour(), with(colour(), "id", "d".into()), open]));
    let dialog = session.ask(&request);
    let DialogBody::Questions(asked) = &dialog.body else { panic!("{dialog:?}") };
    assert!(asked.iter().all(|it| it.takes_text && !it.takes_several));
    assert_eq!(asked[0].question.options[0].description.as_deref(), Some("r"));

    let text = |text: &str| QuestionAnswer::Text(text.into());
    let answers = vec![QuestionAnswer::Options(vec![1]), text("teal"), text("Imp")];
    let expected = json!({
        "c": {"answers": ["Blue"]},
        "d": {"answers": ["None of the above", "user_note: teal"]},
        "n": {"answers": ["user_note: Imp"]},
    });
    assert_eq!(session.answer(&dialog, Answer::Questions(answers))["result"]["answers"], expected);
    session.daemon.resolve(&request, None);
    assert_eq!(session.outcome(), Ok(()));
}

#[test]
fn a_request_that_is_not_wholly_understood_gets_no_dialog_and_no_reply() {
    let mut session = Session::new();
    let commands = [
        ("kind", json!("writeStdin")),
        ("environmentId", json!("remote")),
        ("approvalId", json!("a")),
        ("networkApprovalContext", json!({"host": "example.com"})),
        ("additionalPermissions", json!({"network": {"enabled": true}})),
        ("inventedNextYear", json!(true)),
        ("availableDecisions", json!(["cancel"])),
        ("command", json!(["ls"])),
        ("command", json!("a".repeat(60_000))),
        ("cwd", Value::Null),
    ];
    let commands = (0..).zip(commands).map(|(number, (field, value))| {
        let mut request = command_request(&id(1), number, "make it");
        request["params"][field] = value;
        request
    });
    let add = || json!({"path": "/p/a", "kind": {"type": "add"}, "diff": "a"});
    let mut granting = file_request(&session, 20, json!([add()]));
    granting["params"]["grantRoot"] = "/".into();
    file_request(&session, 21, json!([add()]));
    let others = [
        granting,
        // Two items have its id.
        file_request(&session, 21, json!([add()])),
        file_request(&session, 22, json!([add(), with(add(), "kind", json!({"type": "link"}))])),
        file_request(&session, 23, json!([with(add(), "mode", 0o755.into())])),
        file_request(&session, 30, json!([with(add(), "diff", "[REDACTED_SECRET]".into())])),
        request("item/fileChange/requestApproval", &id(1), 24, json!({})),
        questions_request(25, json!([with(colour(), "isSecret", true.into())])),
        questions_request(26, json!([with(colour(), "isOther", false.into())])),
        questions_request(27, json!([colour(), colour()])),
        request("item/permissions/requestApproval", &id(1), 28, json!({})),
        request("mcpServer/elicitation/request", &id(1), 29, json!({})),
    ];
    for request in commands.chain(others) {
        session.daemon.ask(&request);
        session.daemon.wait_for_subscriptions(&[&id(1)]);
        session.settle();
        session.assert_no_dialog();
        session.daemon.resolve(&request, None);
        session.daemon.wait_for_subscriptions(&[]);
    }
    assert_eq!(session.daemon.answers(), [] as [Value; 0]);
}
