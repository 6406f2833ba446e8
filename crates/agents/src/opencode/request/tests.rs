use super::*;

const HUNKS: &str = "@@ -1,1 +1,2 @@\n-old\n+new\n+++ two";

fn permission(name: &str, tool: &str, always: &[&str], metadata: Value) -> Value {
    json!({"type": "permission.asked", "session": "ses_1", "tool": tool, "cwd": "/project", "properties": {
        "id": "per_1", "sessionID": "ses_1", "permission": name, "patterns": ["/etc/*"],
        "always": always, "metadata": metadata, "tool": {"callID": "call_1"},
    }})
}

fn command(text: &str) -> Value {
    let mut ask = permission("bash", "bash", &["sleep *", "touch *"], json!({"command": text}));
    ask["input"] = json!({"command": text, "description": "Wait"});
    ask
}

fn diff() -> String {
    format!("Index: /project/a\n=====\n--- /project/a\n+++ /project/a\n{HUNKS}\n")
}

fn dialog(ask: &Value) -> Option<Dialog> {
    Ask::deserialize(ask).unwrap().dialog()
}

#[test]
fn a_command_is_whole_and_says_where_it_runs_and_what_the_session_covers() {
    let text = format!("sleep 1\n{}\u{202e}; touch a", " ".repeat(20_000));
    let mut ask = command(&text);
    ask["input"]["workdir"] = "sub".into();
    let dialog = dialog(&ask).unwrap();
    let folder = Path::new("/project").join("sub").to_str().map(String::from);
    assert_eq!(dialog.body, DialogBody::Command { command: text, folder });
    let scope = dialog.for_session.unwrap();
    assert!(scope.starts_with("every command like “sleep *” or “touch *”, in any"), "{scope}");
}

#[test]
fn a_command_that_leaves_the_project_says_so() {
    let mut ask = command("cat /etc/hosts");
    ask["properties"]["permission"] = "external_directory".into();
    ask["properties"]["metadata"]["directories"] = json!(["/etc"]);
    assert_eq!(dialog(&ask).unwrap().warnings, ["Reaches outside the project: /etc/*"]);
}

#[test]
fn a_request_that_is_not_wholly_understood_has_no_dialog() {
    for (object, key, value) in [
        ("/properties", "sandbox", json!(false)),
        ("/properties", "permission", json!("webfetch")),
        ("/properties/metadata", "background", json!(true)),
        ("/input", "env", json!({"PATH": "/tmp"})),
        ("/input", "command", json!("touch b")),
        ("/input", "workdir", json!(["/"])),
        ("", "input", Value::Null),
        ("", "tool", json!("custom")),
    ] {
        let mut ask = command("touch a");
        ask.pointer_mut(object).unwrap()[key] = value;
        assert_eq!(dialog(&ask), None, "{object}/{key}");
    }
    assert_eq!(dialog(&command(&"x".repeat(50_000))), None);
    for metadata in [
        json!({"filepath": "/project/a"}),
        json!({"filepath": "/project/a", "diff": "Binary files differ"}),
        json!({"filepath": "/project/a\n+++ b", "diff": diff()}),
        json!({"filepath": "/project/a", "diff": diff(), "mode": 493}),
    ] {
        assert_eq!(
            dialog(&permission("edit", "edit", &["*"], metadata.clone())),
            None,
            "{metadata}"
        );
    }
}

#[test]
fn a_patch_shows_each_file_and_its_new_name() {
    let files = json!([
        {"filePath": "/project/a", "type": "move", "movePath": "/project/b", "patch": diff()},
        {"filePath": "/project/c", "type": "delete", "patch": diff()},
    ]);
    let dialog =
        dialog(&permission("edit", "apply_patch", &["*"], json!({"files": files}))).unwrap();
    let DialogBody::Files(files) = &dialog.body else { panic!("{dialog:?}") };
    let shown: Vec<_> = files.iter().map(|it| (it.change.kind, it.diff.as_str())).collect();
    assert_eq!(shown, [(ChangeKind::Edit, HUNKS), (ChangeKind::Delete, HUNKS)]);
    assert_eq!(dialog.warnings, ["Moves /project/a to /project/b"]);
    assert!(dialog.for_session.unwrap().starts_with("every edit, "));
}

#[test]
fn only_an_answer_that_the_dialog_offers_is_passed_on() {
    let options =
        json!([{"label": "Red", "description": "r"}, {"label": "Blue", "description": "b"}]);
    let questions = json!([
        {"question": "Which?", "header": "A", "options": options, "multiple": true, "custom": false},
        {"question": "Why?", "header": "B", "options": options},
    ]);
    let properties = json!({"id": "que_1", "sessionID": "ses_1", "questions": questions});
    let asked =
        json!({"type": "question.asked", "session": "s", "cwd": "/", "properties": properties});
    let (asked, words) = (dialog(&asked).unwrap(), QuestionAnswer::Text("So".into()));
    let answer = |first| answer_body(&asked, &Answer::Questions(vec![first, words.clone()]));
    let expected = json!({"answers": [["Red", "Blue"], ["So"]]});
    assert_eq!(answer(QuestionAnswer::Options(vec![0, 1])), Some(expected));
    assert_eq!(answer(QuestionAnswer::Options(vec![2])), None);
    assert_eq!(answer(words.clone()), None);
    assert_eq!(answer_body(&asked, &Answer::Allow), None);

    let once_only = Dialog { for_session: None, ..dialog(&command("touch a")).unwrap() };
    assert_eq!(answer_body(&once_only, &Answer::Allow), Some(json!({"reply": "once"})));
    assert_eq!(answer_body(&once_only, &Answer::AllowForSession), None);
}
