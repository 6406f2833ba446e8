//! Lines on the control socket, and what the core makes of their numbers and text.

use std::time::Instant;

use deskimp_core::app::{Event, RequestId};
use deskimp_core::model::preferences::WIDTHS;
use deskimp_core::model::scene::Scene;
use deskimp_core::protocol::{Request, Response};
use deskimp_core::settings::Settings;
use serde_json::json;

use crate::invariants::assert_board_is_bounded;
use crate::resident::{SCREEN, start_core};
use crate::{Target, samples};

pub const TARGET: Target =
    Target { name: "control", check, seeds, sources: &["fuzz/src/targets/control.rs"] };

fn check(input: &[u8]) {
    let now = Instant::now();
    let mut core = start_core(now, Settings::default());
    for line in input.split(|&byte| byte == b'\n') {
        if let Ok(response) = serde_json::from_slice::<Response>(line) {
            let written = serde_json::to_vec(&response).unwrap();
            assert_eq!(serde_json::from_slice::<Response>(&written).unwrap(), response);
        }
        let Ok(request) = serde_json::from_slice::<Request>(line) else { continue };
        let written = serde_json::to_vec(&request).unwrap();
        let again: Request = serde_json::from_slice(&written).unwrap();
        assert!(!written.contains(&b'\n'));
        // A payload may hold fractions, whose last digit serde doesn't keep.
        assert!(
            again == request
                || matches!(again, Request::CodexHook { .. } | Request::GeminiHook { .. })
        );

        core.handle(now, Event::Request(RequestId(0), request));
        while core.poll_effect().is_some() {}
        let behavior = core.behavior();
        assert!(WIDTHS.contains(&behavior.placement().width()));
        let is_in_view = |scene: Scene| scene.bounds.intersection(SCREEN).is_some();
        assert!(behavior.scene().is_none_or(is_in_view), "the pet is lost");
        assert_board_is_bounded(behavior.activities());
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let lineage = json!({"pids": [9, 1], "window": 7, "tmux": {"socket": "tmux", "id": "%3"}});
    let report = |state| {
        json!({"command": "state", "state": state, "id": "a", "title": "Fix it", "message": "Why?",
            "project": "shop", "agent": "make", "pid": 9, "lineage": lineage})
    };
    let status = json!({"state": "idle", "visible": true, "pet": "imp", "renderer": "cpu",
        "size": 112, "x": 0, "y": 0, "work_area": {"x": 0, "y": 0, "width": 9, "height": 9},
        "activities": [{"id": "a", "agent": "make", "state": "review"}], "mini": false, "sources": []});
    let bare = ["show", "hide", "toggle", "quit", "status", "doctor", "reset_size", "reload"];
    let mut seeds = samples::one_each([
        json!({"command": "use", "name": "imp"}),
        json!({"command": "set_size", "width": 200}),
        json!({"command": "slide_size", "width": 200}),
        json!({"command": "change_size", "by": -16}),
        json!({"command": "move", "x": -900, "y": 400}),
        json!({"command": "reset_place"}),
        json!({"command": "go", "id": "a"}),
        json!({"command": "card"}),
        json!({"command": "watch"}),
        json!({"command": "mini", "on": true}),
        json!({"command": "catch_hotkey", "on": false}),
        json!({"command": "codex_hook", "payload": {"tool_input": [0.5]}}),
        json!({"ok": true, "status": status}),
        json!({"ok": false, "error": "no", "checks": []}),
    ]);
    seeds.extend(samples::one_each(bare.map(|command| json!({"command": command}))));
    let dismiss = json!({"command": "dismiss", "id": "a"});
    let states = ["working", "waiting", "review", "failed"];
    seeds.extend(samples::one_each(states.map(|state| format!("{}\n{dismiss}", report(state)))));
    seeds
}
