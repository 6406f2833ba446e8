//! What each kind of card says of Claude Code, as `status --json` gives it.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::lab::{Lab, home, wait, write_scenario};
use crate::terminal::Terminal;

crate::in_the_lab!(says_what_it_does_asks_and_answers);

/// Waits until the one activity is in this state, and its details have these fields.
#[track_caller]
pub fn expect_details(lab: &Lab, state: &str, fields: Value) {
    wait(&format!("the card is {state} with {fields}"), || {
        let status = lab.desk.home.json("status");
        let [card] = &status["activities"].as_array().unwrap()[..] else { return false };
        let mut fields = fields.as_object().unwrap().iter();
        card["state"] == state && fields.all(|(key, value)| card["details"][key] == *value)
    });
}

/// Makes the lab's project a git repository.
pub fn init_repository(branch: &str) {
    let mut git = Command::new("git");
    git.args(["init", "-q", "-b", branch]).arg(home().join("project"));
    assert!(git.status().unwrap().success());
}

/// Has the model make one call, and waits until the terminal shows `sign`.
#[track_caller]
fn play(claude: &Terminal, name: &str, tool: &str, arguments: Value, sign: &str) {
    let answer = format!("## Done\n\n- **{name}** is over");
    write_scenario(name, json!({"tool": tool, "arguments": arguments, "answer": answer}));
    claude.enter(&format!("S:{name}"));
    claude.wait_for(sign);
}

#[track_caller]
fn expect_answer(lab: &Lab, name: &str) {
    let answer = format!("## Done\n\n- **{name}** is over");
    expect_details(lab, "review", json!({"subject": {"answer": answer}, "reason": null}));
}

fn says_what_it_does_asks_and_answers(lab: Lab) {
    let project = home().join("project");
    init_repository("fix/till");
    fs::write(project.join("till.txt"), "one\ntwo\nthree\n").unwrap();
    let todos = "CLAUDE_CODE_ENABLE_TODO_TOOLS=1";
    let claude = Terminal::run(&[todos, "claude", "--permission-mode", "default"]);
    claude.wait_for("for shortcuts");

    let task = json!({"subject": "Build", "description": "Build it", "activeForm": "Building"});
    play(&claude, "list", "TaskCreate", task, "list is over");
    expect_answer(&lab, "list");
    lab.expect_card("claude", "Done: list is over");
    let context = json!({"tokens": 10, "window": null});
    let lasting =
        json!({"prompt": "S:list", "folder": project, "branch": "fix/till", "context": context});
    expect_details(&lab, "review", lasting);
    let update = json!({"taskId": "1", "status": "in_progress"});
    play(&claude, "begin", "TaskUpdate", update, "begin is over");
    expect_answer(&lab, "begin");

    let command = "touch begun\nuntil [ -e go ]; do sleep 0.1; done";
    let arguments = json!({"command": command, "description": "Build the till"});
    play(&claude, "build", "Bash", arguments, "Do you want to proceed?");
    let details = json!({
        "subject": {"command": command}, "reason": "Build the till", "prompt": "S:build",
        "progress": {"done": 0, "total": 1, "current": "Building"},
    });
    expect_details(&lab, "waiting", details.clone());
    claude.press("Enter");
    expect_details(&lab, "working", details);
    fs::write(project.join("go"), "").unwrap();
    expect_answer(&lab, "build");

    let path = project.join("till.txt");
    let edit = json!({"file_path": path, "old_string": "one\ntwo", "new_string": "one\n2\n2.5"});
    play(&claude, "edit", "Edit", edit, "Do you want to make this edit");
    let file = json!({"path": "till.txt", "kind": "edit", "added": 2, "removed": 1});
    expect_details(&lab, "waiting", json!({"subject": {"files": [file]}}));
    lab.expect_card("claude", "Edit: till.txt");
    claude.press("Enter");
    expect_answer(&lab, "edit");

    claude.enter("S:ask");
    claude.wait_for("enter to select");
    let options =
        json!([{"label": "Red", "description": "r"}, {"label": "Blue", "description": "b"}]);
    let question = json!({"text": "Which colour?", "options": options});
    expect_details(&lab, "waiting", json!({"subject": {"questions": [question]}}));
    claude.press("Enter");
    expect_details(&lab, "review", json!({"prompt": "S:ask"}));

    claude.enter("S:subap");
    claude.wait_for("Do you want to proceed?");
    let subject = json!({"command": "sleep 3; touch approved.txt"});
    expect_details(&lab, "waiting", json!({"subject": subject, "prompt": "S:subap"}));
    claude.press("Escape");
    expect_details(&lab, "review", json!({"prompt": "S:subap"}));

    claude.press("BTab");
    claude.press("BTab");
    claude.wait_for("plan mode on");
    claude.enter("S:plan");
    claude.wait_for("Would you like to proceed?");
    expect_details(&lab, "waiting", json!({"subject": {"plan": "1. Read\n2. Write"}}));
}
