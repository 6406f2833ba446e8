//! What a card says of a session, from events in the forms that Copilot CLI 1.0.102 writes.

use std::time::{Instant, SystemTime};

use deskimp_agents::AgentEvent;
use deskimp_agents::clock::Moment;
use deskimp_agents::copilot::{CopilotSession, SessionProcess};
use deskimp_agents::jsonl::TruncatingLineParser;
use serde_json::{Value, json};

/// The details, as JSON, after a prompt and then each of these events by itself.
fn details(events: &[Value]) -> Value {
    let (now, mut shown) = (Instant::now(), Value::Null);
    let mut session = CopilotSession::new(now, "s", SystemTime::UNIX_EPOCH);
    session.handle_opening(SessionProcess::default());
    let mut take = |event: Value| {
        session.handle_event(now, &event);
        for event in session.poll(Moment::now()) {
            shown = match event {
                AgentEvent::Report(report) => json!(report.details),
                AgentEvent::Describe { details, .. } => json!(details),
                other => panic!("{other:?}"),
            };
        }
    };
    for event in [event("user.message", json!({"content": "Fix it"}))].iter().chain(events) {
        TruncatingLineParser::default().feed(format!("{event}\n").as_bytes(), &mut take);
    }
    shown
}

fn event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data})
}

fn start(tool: &str, arguments: Value) -> Value {
    event(
        "tool.execution_start",
        json!({"toolCallId": "1", "toolName": tool, "arguments": arguments}),
    )
}

#[test]
fn a_call_is_the_subject_until_it_completes() {
    let build = || start("bash", json!({"command": "make\nmake test", "description": "Build"}));
    let shown = details(&[build()]);
    assert_eq!([&shown["subject"]["command"], &shown["reason"]], ["make\nmake test", "Build"]);
    let done = event("tool.execution_complete", json!({"toolCallId": "1"}));
    assert_eq!(details(&[build(), done])["subject"], Value::Null);
    let shown = details(&[start("grep", json!({"pattern": "till"}))]);
    assert_eq!(shown["subject"], json!({"tool": {"name": "grep", "target": "till"}}));
}

#[test]
fn a_diffs_lines_are_counted_unless_it_was_cut() {
    let huge = format!("@@ -1,0 +1,9000 @@\n{}", "+line\n".repeat(9000));
    for (mode, hunks, kind, added, removed) in [
        ("", "@@ -1,3 +1,4 @@\n one\n--- two\n+2\n+++3\n", "edit", 2, 1),
        ("create file mode 100644\n", "@@ -1,0 +1,2 @@\n+a\n+b\n", "create", 2, 0),
        ("", &huge, "edit", 0, 0),
    ] {
        let diff = format!("\ndiff --git a/a b/a\n{mode}--- a/a\n+++ b/a\n{hunks}");
        let request = json!({"permissionRequest": {"fileName": "/a", "diff": diff}});
        let file = json!({"path": "/a", "kind": kind, "added": added, "removed": removed});
        let shown = details(&[event("permission.requested", request)]);
        assert_eq!(shown["subject"], json!({"files": [file]}));
    }
}

#[test]
fn a_form_with_several_fields_asks_each_of_them() {
    let size = json!({"title": "Size", "oneOf": [{"const": "s", "title": "Small"}]});
    let fields = json!({"a": size, "toppings": {"type": "array", "items": {"enum": ["Ham"]}}});
    let ask = json!({"message": "Which pizza?", "requestedSchema": {"properties": fields}});
    let asked =
        |text, label| json!({"text": text, "options": [{"label": label, "description": null}]});
    assert_eq!(
        details(&[start("ask_user", ask)])["subject"]["questions"],
        json!([{"text": "Which pizza?", "options": []}, asked("Size", "Small"), asked("toppings", "Ham")])
    );
}

#[test]
fn the_prompt_and_context_are_the_main_agents() {
    let usage = |tokens| {
        let usage = json!({"interactionType": "conversation-agent", "inputTokens": tokens,
            "maxPromptTokens": 900});
        event("session.usage_record", json!({"usage": usage}))
    };
    let mut of_child = [event("user.message", json!({"content": "Look"})), usage(7)];
    of_child.iter_mut().for_each(|event| event["agentId"] = "child".into());
    let continuation = event("user.message", json!({"content": ""}));
    let shown = details(&[[usage(40), continuation], of_child].concat());
    assert_eq!(shown["prompt"], "Fix it");
    assert_eq!(shown["context"], json!({"tokens": 40, "window": 900}));
}
