//! What a card says of a session, from lines in the forms that Claude Code 2.1.358 writes.

use std::fs;
use std::time::{Duration, Instant, SystemTime};

use deskimp_agents::AgentEvent;
use deskimp_agents::claude::{ClaudeSession, SessionFile};
use deskimp_agents::jsonl::TruncatingLineParser;
use deskimp_core::activity::State::{Review, Waiting};
use deskimp_core::activity::{Report, Subject};
use deskimp_core::model::location::SessionLocation;
use serde_json::{Value, json};
use testkit::fake_claude::{Config, answer_with, append, call, milliseconds, prompt, result};

const ASKS: &str = "permission prompt";

/// A session that is busy, or else waits for this.
fn session(waiting_for: Option<&str>) -> ClaudeSession {
    let status = if waiting_for.is_some() { "waiting" } else { "busy" };
    let file = json!({"sessionId": "a", "status": status, "waitingFor": waiting_for});
    let file = SessionFile::parse(file.to_string().as_bytes()).unwrap();
    ClaudeSession::new(Instant::now(), file, Duration::ZERO, SessionLocation::Unknown)
}

/// Passes one batch of lines through the parser, and returns the events that follow.
fn feed(session: &mut ClaudeSession, lines: &[Value]) -> Vec<AgentEvent> {
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    TruncatingLineParser::default().feed(text.as_bytes(), &mut |line| session.handle_line(&line));
    session.poll(Instant::now())
}

/// The details after these lines, as JSON.
fn details(waiting_for: Option<&str>, lines: &[Value]) -> Value {
    let mut session = session(waiting_for);
    feed(&mut session, lines);
    json!(session.report().details)
}

fn bash(id: &str, command: &str) -> Value {
    call(id, "Bash", json!({"command": command}))
}

fn with(mut line: Value, key: &str, value: Value) -> Value {
    line[key] = value;
    line
}

#[test]
fn each_kind_of_request_has_its_subject() {
    let subject = |tool, input| details(Some(ASKS), &[call("1", tool, input)])["subject"].take();
    let target = |name, target: Value| json!({"tool": {"name": name, "target": target}});
    assert_eq!(subject("Bash", json!({"command": "a \\\n b"})), json!({"command": "a \\\n b"}));
    assert_eq!(subject("ExitPlanMode", json!({"plan": "# Do\n"})), json!({"plan": "# Do\n"}));
    assert_eq!(
        subject("WebFetch", json!({"url": "http://a"})),
        target("WebFetch", "http://a".into())
    );
    assert_eq!(subject("mcp__github__merge", json!({})), target("merge (github)", Value::Null));

    let question =
        |text| json!({"question": text, "options": [{"label": "Red", "description": "r"}]});
    let ask = call("1", "AskUserQuestion", json!({"questions": [question("A?"), question("B?")]}));
    let shown = |text| json!({"text": text, "options": [{"label": "Red", "description": "r"}]});
    let asked = details(Some("input needed"), &[bash("0", "cat pipe"), ask]);
    assert_eq!(asked["subject"], json!({"questions": [shown("A?"), shown("B?")]}));
}

#[test]
fn an_edits_lines_are_counted_exactly_or_not_at_all() {
    let huge = "line\n".repeat(10_000);
    let edit = |old: &str, new: &str| json!({"old_string": old, "new_string": new});
    for (tool, input, kind, added, removed) in [
        ("Edit", edit("a\nb\nc\nd\ne", "A\nb\nc\nd\nE\nF"), "edit", 3, 2),
        ("Edit", edit("a\n", ""), "edit", 0, 1),
        ("Edit", edit("a…", "a…\nb"), "edit", 1, 0),
        ("Edit", edit("", "a\nb\n"), "create", 2, 0),
        ("Edit", edit("a", &huge), "edit", 0, 0),
        ("Edit", edit(&huge, "a"), "edit", 0, 0),
        ("Edit", with(edit("a", "b"), "replace_all", true.into()), "edit", 0, 0),
        ("Write", json!({"content": "a\nb\n"}), "write", 2, 0),
        ("Write", json!({"content": huge}), "write", 0, 0),
        ("NotebookEdit", json!({"new_source": "a\nb", "edit_mode": "insert"}), "edit", 2, 0),
        ("NotebookEdit", json!({"new_source": "a\nb"}), "edit", 0, 0),
    ] {
        let key = if tool == "NotebookEdit" { "notebook_path" } else { "file_path" };
        let shown = details(Some(ASKS), &[call("1", tool, with(input, key, "/a".into()))]);
        let file = json!({"path": "/a", "kind": kind, "added": added, "removed": removed});
        assert_eq!(shown["subject"], json!({"files": [file]}));
    }
}

#[test]
fn a_command_is_whole_or_ends_in_an_ellipsis() {
    for (lines, is_whole) in [(1000, true), (1200, false), (100_000, false)] {
        let command = "echo a\n".repeat(lines) + "git push --force";
        let shown = details(Some(ASKS), &[bash("1", &command)]);
        let shown = shown["subject"]["command"].as_str().unwrap();
        assert_eq!(shown == command, is_whole);
        assert!(is_whole || command.starts_with(shown.strip_suffix('…').unwrap()));
    }
}

#[test]
fn of_several_open_calls_only_one_that_is_sure_to_wait_is_shown() {
    let started = |id| json!({"type": "call-started", "toolUseId": id, "name": "Bash"});
    let read = || call("2", "Read", json!({"file_path": "/etc/hosts"}));
    for (lines, expected) in [
        (vec![bash("1", "make"), bash("2", "ls")], Some("make")),
        (vec![bash("1", "cd a && make"), bash("2", "ls")], Some("cd a && make")),
        (vec![bash("1", "git add ."), bash("2", "git log")], Some("git add .")),
        (vec![bash("1", "ls /etc"), bash("2", "make")], Some("ls /etc")),
        (vec![bash("1", "make"), bash("2", "ls"), started("1"), result("1")], Some("ls")),
        (vec![bash("1", "cat pipe"), read(), result("2")], Some("cat pipe")),
        // These run side by side, so the first may be running.
        (vec![bash("1", "cat pipe"), read()], None),
        (vec![bash("1", "git log"), bash("2", "cat /etc/hosts")], None),
        // The first runs and the second is behind it, so something else waits.
        (vec![bash("1", "make"), bash("2", "make test"), started("1")], None),
        (vec![started("1"), bash("1", "make")], None),
    ] {
        let expected = expected.map(|command| json!({"command": command}));
        assert_eq!(details(Some(ASKS), &lines)["subject"], json!(expected), "{lines:?}");
    }
    assert_eq!(details(Some("sandbox request"), &[bash("1", "cat a")])["subject"], Value::Null);
}

#[test]
fn work_is_described_once_for_each_batch_that_changes_it() {
    let mut session = session(None);
    assert!(matches!(feed(&mut session, &[prompt("Go")])[..], [AgentEvent::Report(_)]));
    let build = call("2", "Bash", json!({"command": "make", "description": "Build it"}));
    let title = json!({"type": "ai-title", "aiTitle": "Till"});
    let events = feed(&mut session, &[bash("1", "ls"), result("1"), build, title]);
    let [AgentEvent::Describe { message: None, details, .. }, AgentEvent::Retitle { .. }] =
        &events[..]
    else {
        panic!("{events:?}")
    };
    assert_eq!(details.subject, Some(Subject::Command("make".into())));
    assert_eq!(details.reason.as_deref(), Some("Build it"));
    assert_eq!(feed(&mut session, &[json!({"type": "mode"})]), []);
    let events = feed(&mut session, &[result("2")]);
    assert!(
        matches!(&events[..], [AgentEvent::Describe { details, .. }] if details.subject.is_none())
    );
}

#[test]
fn the_prompt_is_what_the_user_last_typed() {
    let texts = |texts: &[&str]| {
        let blocks: Value =
            texts.iter().map(|text| json!({"type": "text", "text": text})).collect();
        json!({"type": "user", "message": {"content": blocks}})
    };
    let queued = |kind| {
        let command = json!({"type": "queued_command", "prompt": "Stop", "origin": {"kind": kind}});
        json!({"type": "attachment", "attachment": command})
    };
    let command = "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n\
                   <command-args>the till</command-args>";
    for (line, expected) in [
        (prompt("<div> is\nwrong"), "<div> is wrong"),
        (prompt(command), "/fix the till"),
        (prompt("<bash-input>ls</bash-input>"), "!ls"),
        (texts(&["<ide_opened_file>a.rs</ide_opened_file>", "Why?"]), "Why?"),
        (queued("human"), "Stop"),
        (queued("peer"), "Before"),
        (with(prompt(command), "rowSource", "local".into()), "Before"),
        (with(prompt("Skill text"), "isMeta", true.into()), "Before"),
        (with(prompt("Summary"), "isCompactSummary", true.into()), "Before"),
        (with(prompt("Look"), "isSidechain", true.into()), "Before"),
        (prompt("<task-notification>Done</task-notification>"), "Before"),
        (prompt("<bash-stdout>a</bash-stdout>"), "Before"),
        (texts(&["[Request interrupted by user]"]), "Before"),
        (result("1"), "Before"),
    ] {
        assert_eq!(details(None, &[prompt("Before"), line])["prompt"], expected);
    }
    let reminder = json!({"type": "last-prompt", "lastPrompt": "Long ago"});
    assert_eq!(details(None, &[reminder])["prompt"], "Long ago");
}

#[test]
fn context_is_the_last_real_count() {
    let usage = |input, cached| {
        let usage = json!({"input_tokens": input, "cache_creation_input_tokens": cached,
            "cache_read_input_tokens": cached});
        json!({"type": "assistant", "message": {"usage": usage}})
    };
    let context = |lines: &[Value]| details(None, lines)["context"].take();
    assert_eq!(
        context(&[usage(9, 9), usage(1, 20), usage(0, 0)]),
        json!({"tokens": 41, "window": null})
    );
    let compacted = json!({"type": "system", "subtype": "compact_boundary",
        "compactMetadata": {"postTokens": 5}});
    assert_eq!(context(&[usage(1, 20), compacted])["tokens"], 5);
}

#[test]
fn a_written_list_shows_until_it_is_done_and_the_user_moves_on() {
    let list = |second| {
        let todos = [("Read", "completed"), ("Write", second)];
        let todos = todos.map(|(content, status)| json!({"content": content, "status": status}));
        call("1", "TodoWrite", json!({"todos": todos}))
    };
    let progress = |lines: &[Value]| details(None, lines)["progress"].take();
    let under_way = json!({"done": 1, "total": 2, "current": "Write"});
    assert_eq!(progress(&[list("in_progress"), prompt("Go on")]), under_way);
    assert_eq!(progress(&[list("completed")])["done"], 2);
    assert_eq!(progress(&[list("completed"), prompt("Next")]), Value::Null);
}

#[test]
fn tasks_and_the_checkout_are_read_from_their_files() {
    let config = Config::watched();
    append(&config.path("shop/.git"), "gitdir: ../git/worktrees/refunds");
    append(&config.path("git/worktrees/refunds/HEAD"), "ref: refs/heads/fix");
    append(&config.path("git/worktrees/refunds/commondir"), "../..");
    let mut claude = config.start_turn("a");
    // Its folder is not on this machine, so only the transcript can name the branch.
    claude.say(with(prompt("Go"), "gitBranch", "boxed".into()));
    config.wait_for_details("a", "branch", json!("boxed"));
    claude.entry["cwd"] = json!(config.path("shop"));
    claude.write_entry();
    config.wait_for_details("a", "worktree", json!("refunds"));
    config.wait_for_details("a", "branch", json!("fix"));

    for (number, status) in [(1, "completed"), (2, "in_progress"), (10, "in_progress")] {
        let task =
            json!({"subject": "Do", "activeForm": format!("Doing {number}"), "status": status});
        append(&config.path(&format!("tasks/a/{number}.json")), task.to_string());
    }
    append(&config.path("tasks/a/.lock"), "");
    claude.say(with(result("1"), "toolUseResult", json!({"updatedFields": ["status"]})));
    config.wait_for_details("a", "progress", json!({"done": 1, "total": 3, "current": "Doing 2"}));
}

#[test]
fn a_long_answer_keeps_its_marks_and_its_closing_question() {
    let config = Config::watched();
    let mut claude = config.start_turn("a");
    let start = format!("## Done\n\n{}", "- **One** more\n".repeat(5000));
    claude.say(answer_with(&format!("{start}\nShall I push?")));
    claude.set_status("idle");
    let Report { message, details, .. } = config.wait_for("a", Review);
    let Some(Subject::Answer(answer)) = details.subject else { panic!("{details:?}") };
    assert!(answer.len() > 7000 && start.starts_with(answer.strip_suffix('…').unwrap()));
    assert_eq!([message.unwrap(), details.prompt.unwrap()], ["Shall I push?", "Fix the till"]);
}

#[test]
fn a_subagents_request_shows_on_its_parent() {
    let config = Config::watched();
    let mut claude = config.start_turn("a");
    let file = |name| config.path(&format!("projects/-code-shop/a/subagents/agent-{name}.jsonl"));
    let say =
        |name, line| append(&file(name), format!("{}\n", with(line, "isSidechain", true.into())));
    let now = SystemTime::now();
    say("dead", bash("0", "make old"));
    fs::File::open(file("dead")).unwrap().set_modified(now - Duration::from_secs(600)).unwrap();
    say("one", bash("1", "make"));
    claude.entry["startedAt"] = milliseconds(now - Duration::from_secs(60));
    claude.entry["waitingFor"] = ASKS.into();
    claude.set_status("waiting");
    config.wait_for_message("a", "Run: make");

    // The next request follows with no change of status.
    say("one", result("1"));
    say("two", bash("2", "git push"));
    config.wait_for_message("a", "Run: git push");
    config.wait_for("a", Waiting);
}
