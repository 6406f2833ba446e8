//! The requests of Codex, Claude Code and OpenCode: their dialogs, their cards, and the answers.

use std::time::Instant;

use deskimp_agents::claude::{self, PermissionRequest};
use deskimp_agents::codex::{Answering, AnsweringMessage};
use deskimp_agents::opencode::{self, Ask};
use deskimp_core::activity::dialog::{Answer, Dialog, InstructionId, QuestionAnswer};
use deskimp_core::activity::{AgentEvent, Host, Report, State};
use deskimp_core::app::Event;
use deskimp_core::settings::Settings;
use serde_json::{Value, json};

use crate::resident::{rest_on_first_card, start_core};
use crate::{Target, samples};

pub const TARGET: Target = Target {
    name: "requests",
    check,
    seeds,
    sources: &[
        "fuzz/src/targets/requests.rs",
        "crates/agents/src/claude/answering",
        "crates/agents/src/codex/answering",
        "crates/agents/src/opencode/request.rs",
    ],
};

const THREAD: &str = "t";

fn check(input: &[u8]) {
    let (now, mut codex) = (Instant::now(), Answering::default());
    codex.set_wanted(THREAD, true);
    for line in input.split(|&byte| byte == b'\n') {
        if let Ok(request) = serde_json::from_slice::<PermissionRequest>(line)
            && let Some(dialog) = claude::dialog_for(&request).filter(Dialog::fits_a_card)
        {
            check_dialog(&dialog, |answer| claude::decision_for(&request, &dialog, answer));
        }
        if let Some(dialog) = serde_json::from_slice(line).ok().as_ref().and_then(Ask::dialog) {
            check_dialog(&dialog, |answer| opencode::answer_body(&dialog, answer));
        }
        if let Some(message) = AnsweringMessage::parse(line) {
            take_codex(&mut codex, now, message);
        }
    }
}

fn take_codex(codex: &mut Answering, now: Instant, message: AnsweringMessage) {
    codex.handle_message(now, message);
    codex.advance(now);
    assert!(codex.take_unsent().iter().all(|it| it["method"].is_string()), "nobody has answered");
    for event in codex.take_events() {
        let AgentEvent::Dialog { dialog: Some(dialog), .. } = event else { continue };
        check_dialog(&dialog, |answer| {
            // A refused answer takes the dialog back, and this offers it again.
            codex.advance(now);
            codex.answer(now, InstructionId(1), THREAD, dialog.id, answer.clone());
            codex.take_unsent().pop()
        });
        codex.take_events();
    }
}

/// Shows the dialog, and gives it every kind of answer. `send` returns what the agent would get.
fn check_dialog(dialog: &Dialog, mut send: impl FnMut(&Answer) -> Option<Value>) {
    assert!(dialog.fits_a_card());
    let now = Instant::now();
    let mut core = start_core(now, Settings::default());
    let report = Report { id: THREAD.into(), state: State::Waiting, ..Report::default() };
    let offer = AgentEvent::Dialog { id: THREAD.into(), dialog: Some(Box::new(dialog.clone())) };
    for event in [AgentEvent::Report(report), offer] {
        core.handle(now, Event::Agent(Host::Local, event));
    }
    rest_on_first_card(&mut core, now);

    let choose = |index| Answer::Questions(vec![QuestionAnswer::Options(vec![index])]);
    assert_eq!(send(&choose(99)), None, "there is no such option");
    let granted = send(&Answer::AllowForSession);
    assert!(granted.is_none() || dialog.for_session.is_some(), "the card did not offer that");
    let typed = Answer::Questions(vec![QuestionAnswer::Text("Blue".into())]);
    [choose(0), typed, Answer::Deny, Answer::Allow].iter().for_each(|answer| drop(send(answer)));
}

fn seeds() -> Vec<Vec<u8>> {
    let options = json!([{"label": "Red", "description": "Warm"}]);
    let mut seeds = samples::one_each(claude_seeds(&options));
    seeds.extend(samples::one_each(opencode_seeds(&options)));
    seeds.extend(samples::one_each(codex_seeds(&options)));
    seeds
}

fn claude_seeds(options: &Value) -> [Value; 6] {
    let suggestions = json!([
        {"type": "addRules", "behavior": "allow", "rules": [{"toolName": "Bash", "ruleContent": "a"}]},
        {"type": "setMode", "mode": "acceptEdits"},
        {"type": "addDirectories", "directories": ["/shop"]},
    ]);
    let inputs = [
        ("Bash", json!({"command": "cd a && make\n\tpwd", "description": "Build"})),
        ("Edit", json!({"file_path": "/shop/a", "old_string": "a\nb", "new_string": "a\nc\n"})),
        ("Write", json!({"file_path": "/shop/a", "content": "a\n"})),
        ("AskUserQuestion", json!({"questions": [{"question": "Which?", "options": options}]})),
        ("ExitPlanMode", json!({"plan": "# Plan\n\n  - one"})),
        ("WebFetch", json!({"url": "a"})),
    ];
    inputs.map(|(name, input)| {
        json!({"cwd": "/shop", "permission_mode": "default", "tool_name": name,
            "tool_input": input, "permission_suggestions": suggestions})
    })
}

fn opencode_seeds(options: &Value) -> [Value; 4] {
    let ask = |kind, tool, properties| {
        json!({"type": kind, "session": "s", "tool": tool, "cwd": "/shop", "properties": properties,
            "input": {"command": "make", "workdir": "a"}})
    };
    let permission = |name, tool, metadata| {
        let properties = json!({"id": 1, "sessionID": "s", "tool": {}, "permission": name,
            "patterns": ["*"], "always": ["make *"], "metadata": metadata});
        ask("permission.asked", tool, properties)
    };
    let diff = "Index: a\n+++ a\n@@ -1 +1 @@\n-old\n+new\n";
    let moved =
        json!({"filePath": "/shop/a", "type": "move", "movePath": "/shop/b", "patch": diff});
    let questions = json!([{"question": "Which?", "options": options, "multiple": true}]);
    [
        permission("bash", "bash", json!({"command": "make"})),
        permission("edit", "edit", json!({"filepath": "/shop/a", "diff": diff})),
        permission("edit", "apply_patch", json!({"files": [moved]})),
        ask(
            "question.asked",
            "question",
            json!({"id": 1, "sessionID": "s", "questions": questions}),
        ),
    ]
}

fn codex_seeds(options: &Value) -> [String; 3] {
    let changes = json!([
        {"path": "/shop/a", "kind": {"type": "update", "move_path": "/shop/b"}, "diff": "-a\n+b"},
        {"path": "/shop/c", "kind": {"type": "add"}, "diff": "c\n"},
    ]);
    let turn = json!({"id": "u", "status": "inProgress",
        "items": [{"id": "i", "status": "inProgress", "changes": changes}]});
    let command = json!({"command": "/bin/bash -lc 'make -j'", "cwd": "/shop",
        "availableDecisions": ["accept", "acceptForSession"]});
    let question = json!({"id": "q", "question": "Which?", "isOther": true, "options": options});
    let requests = [
        ("item/commandExecution/requestApproval", command),
        ("item/fileChange/requestApproval", json!({"reason": "Why not?"})),
        ("item/tool/requestUserInput", json!({"questions": [question]})),
    ];
    requests.map(|(method, mut params)| {
        for (key, value) in [("threadId", THREAD), ("turnId", "u"), ("itemId", "i")] {
            params[key] = value.into();
        }
        let ended =
            json!({"threadId": THREAD, "requestId": 7, "item": {"id": "i", "status": "declined"}});
        let lines = [
            json!({"id": "pet-1", "result": {}}),
            json!({"id": 7, "method": method, "params": params}),
            json!({"id": "pet-2", "result": {"initialTurnsPage": {"data": [turn]}}}),
            json!({"method": "serverRequest/resolved", "params": ended}),
            json!({"method": "item/completed", "params": ended}),
        ];
        lines.map(|line| line.to_string()).join("\n")
    })
}
