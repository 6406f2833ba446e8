use std::io::{self, BufReader, Read, Write};
use std::os::unix::fs::symlink;
use std::process::Stdio;

use deskimp_agents::hooks::{Caller, HookAgent, interpret, request_for};
use deskimp_agents::jsonl::read_object;
use deskimp_core::activity::Launch;
use deskimp_core::protocol::Request;
use serde_json::{Value, json};
use testkit::capped::{MEMORY_CAP, with_little_memory};
use testkit::home::Home;

use super::pet::{MockPet, feed, hung};

const PROMPT: &str = r#"{"session_id": "s1", "cwd": "/src/shop", "prompt": "Fix {it}\" \\"}"#;

/// Each row is an event, its payload, and the state with any message.
#[track_caller]
fn agent(name: &str) -> HookAgent {
    HookAgent::named(name).unwrap()
}

fn assert_meanings(agent: HookAgent, rows: &[(&str, Value, &str)]) {
    for (event, payload, expected) in rows {
        let found = interpret(agent, Some(event), payload).map_or("nothing".into(), |update| {
            let message = update.message.or_else(|| update.details.subject?.summary());
            format!("{} {}", update.state.name(), message.unwrap_or_default())
        });
        assert_eq!(found.trim_end(), *expected, "{event} {payload}");
    }
}

#[test]
fn cursor_events() {
    let rows = [
        ("beforeSubmitPrompt", json!({}), "working"),
        ("stop", json!({"status": "completed"}), "review"),
        ("stop", json!({"status": "error"}), "failed Stopped with an error"),
        ("stop", json!({"status": "aborted"}), "idle"),
        ("sessionEnd", json!({}), "idle"),
        ("sessionEnd", json!({"reason": "user_close"}), "idle"),
        ("sessionEnd", json!({"reason": "error"}), "failed Stopped with an error"),
        ("sessionEnd", json!({"reason": "error", "error_message": "Quota"}), "failed Quota"),
    ];
    assert_meanings(agent("cursor"), &rows);

    let payload = json!({"hook_event_name": "beforeSubmitPrompt", "conversation_id": "c1", "workspace_roots": ["/src/shop"]});
    let update = interpret(agent("cursor"), None, &payload).unwrap();
    assert_eq!((update.id.as_str(), update.project.as_deref()), ("cursor:c1", Some("shop")));
}

#[test]
fn opencode_events() {
    let command = || json!({"patterns": ["ls", "rm x"], "metadata": {"command": "ls; rm x"}});
    let error = |name| json!({"error": {"name": name, "data": {"message": "Overloaded"}}});
    let rows = [
        ("session.status", json!({"status": {"type": "busy"}}), "working"),
        ("permission.asked", json!({"permission": "bash", "patterns": ["ls"]}), "waiting bash: ls"),
        ("permission.replied", json!({"reply": "once"}), "working"),
        ("permission.replied", json!({"reply": "reject"}), "idle"),
        ("question.asked", json!({"questions": [{"question": "Which?"}]}), "waiting Which?"),
        (
            "permission.asked",
            json!({"permission": "edit", "patterns": ["a", "b"]}),
            "waiting Edit: a and 1 more",
        ),
        (
            "permission.asked",
            json!({"permission": "db_drop", "patterns": ["*"]}),
            "waiting Use db_drop",
        ),
        ("permission.asked", command(), "waiting Run: ls; rm x"),
        ("session.idle", json!({}), "review"),
        ("session.idle", json!({"answer": "Built. **Push?**"}), "review Push?"),
        ("deskimp.unanswered", json!({}), "idle"),
        ("deskimp.closed", json!({}), "idle"),
        ("session.error", error("APIError"), "failed Overloaded"),
        ("session.error", error("MessageAbortedError"), "idle"),
    ];
    let rows = rows.map(|(event, about, state)| (event, json!({"properties": about}), state));
    assert_meanings(agent("opencode"), &rows);

    let mut refusal = command();
    refusal["reply"] = "reject".into();
    let rows = [
        ("permission.asked", command(), "nothing"),
        ("permission.replied", refusal, "failed Needed an approval. Run: ls; rm x"),
        ("deskimp.closed", json!({}), "nothing"),
    ];
    let rows = rows.map(|(event, about, state)| {
        let mut payload = json!({"properties": about});
        Caller { launch: Some(Launch::Attended), ..Caller::default() }.add_to(&mut payload);
        (event, payload, state)
    });
    assert_meanings(agent("opencode"), &rows);
}

#[test]
fn opencode_and_cursor_have_their_details() {
    let details = |name, event, payload: Value| {
        json!(interpret(agent(name), Some(event), &payload).unwrap().details)
    };
    let home = Home::new();
    home.write("shop/.git/HEAD", "ref: refs/heads/till\n");
    let payload = json!({"prompt": "Mend\nit", "workspace_roots": [home.path("shop")]});
    let cursor = details("cursor", "beforeSubmitPrompt", payload);
    assert_eq!([&cursor["prompt"], &cursor["branch"]], ["Mend it", "till"]);

    let busy = |tool| {
        let todos = json!([{"content": "Write", "status": "in_progress"}]);
        let properties = json!({"status": {"type": "busy"}});
        let payload =
            json!({"properties": properties, "tool": tool, "todos": todos, "cwd": "/shop"});
        details("opencode", "session.status", payload)
    };
    let reading = busy(json!({"name": "read", "input": {"filePath": "/shop/a.rs"}}));
    assert_eq!(reading["subject"]["tool"], json!({"name": "read", "target": "a.rs"}));
    assert_eq!(reading["progress"], json!({"done": 0, "total": 1, "current": "Write"}));

    let metadata =
        json!({"filepath": "/shop/a", "diff": "--- a\n+++ a\n@@ -1 +1,2 @@\n-x\n+y\n+z\n"});
    let properties = json!({"permission": "edit", "patterns": ["shop/a"], "metadata": metadata});
    let edit =
        details("opencode", "permission.asked", json!({"properties": properties, "cwd": "/shop"}));
    let file = json!({"path": "a", "kind": "edit", "added": 2, "removed": 1});
    assert_eq!(edit["subject"]["files"], json!([file]));
}

#[test]
fn opencodes_placeholder_is_no_title() {
    for (title, shown) in
        [("New session - 2026-12-31T06:57:58.534Z", "Go"), ("New session - UI", "New session - UI")]
    {
        let payload = json!({"title": title, "prompt": "Go"});
        let report = interpret(agent("opencode"), Some("session.idle"), &payload).unwrap();
        assert_eq!(report.title.unwrap(), shown);
    }
}

#[test]
fn a_report_arrives_without_waiting_for_the_input_to_close() {
    let home = Home::new();
    let pet = MockPet::start(&home);
    let mut hook = home.deskimp(&["hook", "cursor", "beforeSubmitPrompt"]);
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    input.write_all(PROMPT.replace(", ", ",\r\n  ").as_bytes()).unwrap();

    let report = pet.next();
    let fields = ["command", "state", "id", "agent", "project", "title"].map(|name| &report[name]);
    assert_eq!(fields, ["state", "working", "cursor:s1", "cursor", "shop", "Fix {it}\" \\"]);
    assert_eq!(report["pid"], Value::Null);
    assert_eq!(report["lineage"]["pids"][0], std::process::id());
    assert!(hook.wait().unwrap().success());
}

#[test]
fn the_agent_is_found_behind_a_shell_and_a_wrapper_is_not_taken_for_it() {
    let home = Home::new();
    let pet = MockPet::start(&home);
    for (name, is_agent) in [("gemini", true), ("wrapper", false)] {
        let program = home.path(name);
        symlink("/bin/sh", &program).unwrap();
        let script = r#"echo $$; sh -c '"$0" hook gemini BeforeAgent; true' "$0" >&2; true"#;
        let arguments = ["-c", script, env!("CARGO_BIN_EXE_deskimp")];
        let output = feed(home.command(program.to_str().unwrap(), &arguments), PROMPT);
        let pid: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            pet.next()["payload"]["caller"]["pid"],
            if is_agent { pid } else { Value::Null }
        );
    }
}

#[test]
fn an_odd_session_is_given_an_id_that_the_pet_takes() {
    let payload = json!({"session_id": format!("a\n\0{}", "b".repeat(300))});
    let Some(Request::State(report)) = request_for(agent("cursor"), Some("stop"), &payload) else {
        panic!("it was dropped")
    };
    assert_eq!(report.id.unwrap(), format!("cursor:a {}…", "b".repeat(190)));
}

#[test]
fn a_payload_larger_than_memory_is_cut_short() {
    with_little_memory(|| {
        let read = |start: &[u8], filling: u8, end: &[u8]| {
            let middle = io::repeat(filling).take(MEMORY_CAP as u64);
            read_object(BufReader::new(start.chain(middle).chain(end)))
        };
        // The second is not UTF-8, and has no character to cut before.
        for filling in [b'x', 0x80] {
            let payload = read(br#"{"prompt": ""#, filling, br#"", "cwd": "a"}"#).unwrap();
            assert!(payload["prompt"].as_str().unwrap().len() < 40_000 && payload["cwd"] == "a");
        }
        assert_eq!(read(br#"{"a": 0."#, b'1', b"}"), None);
    });
}

#[test]
fn a_hook_with_little_memory_outlives_endless_input() {
    let (home, cap) = (Home::new(), format!("--data={MEMORY_CAP}"));
    let mut hook = home.command("prlimit", &[&cap, &home.program, "hook", "cursor", "stop"]);
    let mut hook = hook.stdin(Stdio::piped()).spawn().unwrap();
    let mut endless = br#"{"a": "#.chain(io::repeat(b'['));
    io::copy(&mut endless, &mut hook.stdin.take().unwrap()).unwrap_err();
    assert!(hook.wait().unwrap().success());
}

#[test]
fn nothing_makes_a_hook_fail_or_speak() {
    let home = Home::new();
    let assert_harmless = |arguments: &[&str], input: &[u8]| {
        let output = feed(home.deskimp(&[&["hook"], arguments].concat()), input);
        assert_eq!((output.status.code(), output.stdout), (Some(0), vec![]), "{arguments:?}");
    };
    for arguments in [&[][..], &["nobody"], &["--what"], &["cursor", "stop", "extra"]] {
        assert_harmless(arguments, PROMPT.as_bytes());
    }
    for input in [&b""[..], b"\xFF\0}", b"[1]", b"{\"a\":", &[b'{'; 1 << 20], PROMPT.as_bytes()] {
        assert_harmless(&["cursor", "stop"], input);
    }
    let _pet = hung(&home);
    assert_harmless(&["copilot", "agentStop"], PROMPT.as_bytes());

    let mut starved = home.deskimp(&["hook", "cursor"]).stdin(Stdio::piped()).spawn().unwrap();
    let _open_input = starved.stdin.take();
    assert!(starved.wait().unwrap().success());
}
