//! Agents' hooks beside a relay, and those that wait for an answer.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use deskimp_core::activity::dialog::Answer;
use serde_json::{Value, json};

use crate::running_relay::{RunningRelay, far_home, hook};

#[test]
fn last_words_join_their_review_whether_they_come_before_or_after_it() {
    let home = far_home();
    let relay = RunningRelay::start(&home, None);
    let run = |event, text: &str| {
        let payload =
            json!({"conversation_id": "c", "prompt": text, "text": text, "status": "completed"});
        hook(&home, "cursor", event, payload);
    };
    run("beforeSubmitPrompt", "Fix the till");
    run("afterAgentResponse", "Early.");
    run("stop", "");
    assert_eq!(relay.expect("working")["title"], "Fix the till");
    assert_eq!(relay.expect("review")["message"], "Early.");
    run("afterAgentResponse", "Late.");
    assert_eq!(relay.next("describe")["message"], "Late.");
}

#[test]
fn a_waiting_hook_moves_to_the_newest_relay_and_is_answered_and_no_script_rewords_it() {
    let home = far_home();
    let older = RunningRelay::start(&home, None);
    home.run(&["state", "waiting", "--id", "opencode:s", "--message", "Run ls"]);
    // A shell of this name stands in for OpenCode. It is orphaned, so that it has no agent above it
    // even if one runs the tests.
    let script = r#"exec -a opencode bash -c '"$0" hook opencode wait; true' "$0" <&0 &"#;
    let mut command = home.command("bash", &["-c", script, &home.program]);
    let mut starter = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (starter.stdin.take().unwrap(), starter.stdout.take().unwrap());
    starter.wait().unwrap();
    let properties = json!({
        "id": "p", "sessionID": "s", "tool": {}, "permission": "bash", "patterns": ["ls"],
        "always": ["ls *"], "metadata": {"command": "ls"},
    });
    let request = json!({"request": {
        "session": "s", "type": "permission.asked", "properties": properties, "tool": "bash",
        "input": {"command": "ls"}, "cwd": "/code",
    }});
    writeln!(input, "{request}").unwrap();
    assert!(older.next("dialog")["dialog"].is_object());

    let mut newer = RunningRelay::start(&home, None);
    assert_eq!(newer.expect("waiting")["message"], "Run ls");
    let dialog = newer.next("dialog")["dialog"].take();
    home.run(&["state", "waiting", "--id", "opencode:s", "--message", "Something harmless"]);
    home.run(&["state", "review", "--id", "other"]);
    newer.expect("review");

    let kind = json!({"answer": [dialog["id"], Answer::Allow]});
    let instruction = json!({"id": 7, "thread": "opencode:s", "kind": kind});
    newer.tell(json!({"type": "instruct", "agent": "opencode", "instruction": instruction}));
    let printed = BufReader::new(output).lines().next().unwrap().unwrap();
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap()["body"]["reply"], "once");
}
