//! What the dialog of each tool shows, and what its answers grant.

use std::fs;

use deskimp_core::activity::ChangeKind;
use deskimp_core::activity::dialog::{Answer, Dialog, DialogBody, QuestionAnswer};
use serde_json::{Value, json};

use super::rig::Rig;

#[track_caller]
fn dialog_for(tool: &str, input: Value) -> Dialog {
    let mut rig = Rig::new();
    rig.ask(tool, input, json!({}));
    rig.wait_for_dialog()
}

#[track_caller]
fn diff_of(dialog: &Dialog) -> (ChangeKind, &str) {
    let DialogBody::Files(files) = &dialog.body else { panic!("{dialog:?}") };
    (files[0].change.kind, &files[0].diff)
}

#[test]
fn a_command_is_whole_though_the_transcripts_parser_cuts_it() {
    let command = format!("make {0}\u{202e}; rm x; {0}", "é\"".repeat(6000));
    let input = json!({
        "command": command, "description": "Build", "run_in_background": true,
        "dangerouslyDisableSandbox": true,
    });
    let dialog = dialog_for("Bash", input);
    assert!(dialog.body == DialogBody::Command { command, folder: Some("/code/shop/sub".into()) });
    assert_eq!(dialog.warnings, ["Runs outside the sandbox", "Keeps running in the background"]);
    assert_eq!((dialog.reason.as_deref(), dialog.for_session), (Some("Build"), None));
}

#[test]
fn a_change_to_a_file_shows_every_line_and_what_it_replaces() {
    let folder = tempfile::tempdir().unwrap();
    let [path, link] = ["till", "link"].map(|name| folder.path().join(name));
    let write = |path| dialog_for("Write", json!({"file_path": path, "content": "a\nb\n"}));
    assert_eq!(diff_of(&write(&path)), (ChangeKind::Create, "+a\n+b"));

    fs::write(&path, "a\nold\n").unwrap();
    let dialog = write(&path);
    assert_eq!(diff_of(&dialog), (ChangeKind::Write, " a\n-old\n+b"));
    assert_eq!(dialog.warnings, ["Overwrites the file"]);

    fs::write(&path, [0xff]).unwrap();
    std::os::unix::fs::symlink("till", &link).unwrap();
    let led = format!("A link leads it to {}", path.display());
    assert_eq!(write(&link).warnings, [&led, "Overwrites the file, whose old text is not shown"]);

    let edit = json!({"file_path": path, "old_string": "a\nb", "new_string": "a\nc\n", "replace_all": true});
    let dialog = dialog_for("Edit", edit);
    assert_eq!(diff_of(&dialog), (ChangeKind::Edit, " a\n-b\n+c\n+"));
    assert_eq!(dialog.warnings, ["Replaces every match in the file"]);
}

#[test]
fn another_tool_shows_all_its_input() {
    let input = json!({"pull": 7, "options": {"force": true}, "note": "a\"\nb"});
    let DialogBody::Command { command, .. } = dialog_for("mcp__git__merge", input.clone()).body
    else {
        panic!()
    };
    let shown = command.strip_prefix("mcp__git__merge ").unwrap();
    assert_eq!(serde_json::from_str::<Value>(shown).unwrap(), input);
}

#[test]
fn what_a_card_cannot_show_is_left_to_the_terminal() {
    let mut rig = Rig::new();
    let question = json!({"question": "Which?", "options": [{"label": "A"}]});
    let previewed = json!({"question": "Which?", "options": [{"label": "A", "preview": "x"}]});
    for (tool, input) in [
        ("Bash", json!({"command": "make", "as_root": true})),
        ("Bash", json!({"command": "x".repeat(50_000)})),
        ("Write", json!({"file_path": "relative", "content": ""})),
        ("ExitPlanMode", json!({"plan": "Go", "allowedPrompts": [{"tool": "Bash"}]})),
        ("AskUserQuestion", json!({"questions": [question, question]})),
        ("AskUserQuestion", json!({"questions": [previewed]})),
    ] {
        let hook = rig.ask(tool, input, json!({}));
        assert_eq!((rig.decision(&hook), rig.dialog()), (Value::Null, None), "{tool}");
    }
}

#[test]
fn for_session_grants_what_the_card_says_and_writes_no_file() {
    let rules = json!([{"toolName": "Bash", "ruleContent": "git init *"}]);
    let rule =
        |to| json!({"type": "addRules", "behavior": "allow", "rules": rules, "destination": to});
    let mode = |mode| json!({"type": "setMode", "mode": mode, "destination": "session"});
    let folder = json!({"type": "addDirectories", "directories": ["/x"], "destination": "session"});
    let (command, write) =
        (json!({"command": "git init x"}), json!({"file_path": "/x/a", "content": ""}));
    let mut rig = Rig::new();
    for (tool, input, suggested, words, granted) in [
        (
            "Bash",
            &command,
            json!([rule("localSettings"), mode("acceptEdits"), folder]),
            "git init *",
            json!([rule("session")]),
        ),
        (
            "Write",
            &write,
            json!([mode("acceptEdits"), mode("bypassPermissions"), folder]),
            "all of /x",
            json!([mode("acceptEdits"), folder]),
        ),
    ] {
        let hook = rig.ask(tool, input.clone(), json!({"permission_suggestions": suggested}));
        let dialog = rig.wait_for_dialog();
        assert!(dialog.for_session.as_ref().unwrap().contains(words), "{dialog:?}");
        rig.answer(&dialog, Answer::AllowForSession);
        assert_eq!(
            rig.decision(&hook),
            json!({"behavior": "allow", "updatedPermissions": granted})
        );
    }
    let planning =
        json!({"permission_suggestions": [mode("acceptEdits")], "permission_mode": "plan"});
    let hook = rig.ask("Write", write, planning);
    let dialog = rig.wait_for_dialog();
    assert_eq!(dialog.for_session, None);
    rig.answer(&dialog, Answer::AllowForSession);
    assert_eq!(rig.decision(&hook), Value::Null);
}

#[test]
fn questions_take_one_option_several_or_text() {
    let options = json!([{"label": "Red"}, {"label": "Blue", "description": "b"}]);
    let question =
        |text, several| json!({"question": text, "options": options, "multiSelect": several});
    let mut input =
        json!({"questions": [question("A?", false), question("B?", true), question("C?", false)]});
    let mut rig = Rig::new();
    let hook = rig.ask("AskUserQuestion", input.clone(), json!({}));
    let answers = vec![
        QuestionAnswer::Options(vec![1]),
        QuestionAnswer::Options(vec![0, 1]),
        QuestionAnswer::Text("Grün".into()),
    ];
    let id = rig.answer(&rig.wait_for_dialog(), Answer::Questions(answers));
    input["answers"] = json!({"A?": "Blue", "B?": "Red, Blue", "C?": "Grün"});
    assert_eq!(rig.decision(&hook), json!({"behavior": "allow", "updatedInput": input}));

    let mut other = testkit::fake_claude::result("call");
    other["toolUseResult"] = json!({"answers": {"A?": "Red"}});
    rig.claude.say(other);
    assert_eq!(rig.outcome(id), Err("It was answered in the terminal first".into()));
}
