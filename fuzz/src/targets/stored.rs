//! What an earlier run kept. The first line is `state.json`, and each other a thread of
//! `activity.json`.

use std::time::{Duration, Instant, SystemTime};

use deskimp_core::app::{Event, RequestId};
use deskimp_core::model::scene::Scene;
use deskimp_core::protocol::Request;
use deskimp_core::settings;
use serde_json::json;

use crate::invariants::assert_board_is_bounded;
use crate::resident::{SCREEN, rest_on_first_card, start_core_with};
use crate::{Target, samples};

pub const TARGET: Target =
    Target { name: "stored", check, seeds, sources: &["fuzz/src/targets/stored.rs"] };

/// In seconds since the Unix epoch.
const TIME: u64 = 1_800_000_000;

fn check(input: &[u8]) {
    let (now, mut lines) = (Instant::now(), input.split(|&byte| byte == b'\n'));
    let state = lines.next().and_then(|line| serde_json::from_slice(line).ok());
    let threads = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
    let settings = settings::parse("remotes = { box = [] }").unwrap().settings;
    let mut core = start_core_with(now, settings, state.unwrap_or_default());
    core.handle(now, Event::Clock(SystemTime::UNIX_EPOCH + Duration::from_secs(TIME)));
    core.handle(now, Event::Restored(threads));
    let now = rest_on_first_card(&mut core, now);
    for request in [
        Request::Overview { after: None },
        Request::Dismiss { id: None },
        Request::Go { id: Some("a".into()) },
    ] {
        assert_board_is_bounded(core.pets().activities());
        core.handle(now, Event::Request(RequestId(0), request));
    }
    let is_in_view = |scene: Scene| scene.bounds.intersection(SCREEN).is_some();
    assert!(core.behavior().scene().is_none_or(is_in_view), "the pet is lost");
    assert!(core.poll_timeout().is_none_or(|due| due > now), "the pet would spin");
}

fn seeds() -> Vec<Vec<u8>> {
    let places = json!([{"layout": "3000x2000-3000+0", "feet": {"x": -900, "y": 400}}]);
    let state = json!({"recent_pets": ["imp"], "places": places, "greeted": true,
        "projects": [{"id": "shop", "name": "shop", "size": 90, "places": places}],
        "quiet_until": TIME + 60});
    let details = json!({"subject": {"answer": "# Done\n\n1. `one`"}, "folder": "/shop",
        "progress": {"done": 1, "total": 3}, "context": {"tokens": 9, "window": 99},
        "quotas": [{"used_percent": 5, "window_minutes": 300, "resets_at": TIME + 60}]});
    let threads = ["waiting", "review", "failed"].map(|now| {
        let mut thread = json!({"id": "a", "agent": "codex", "state": now, "since": TIME - 60,
            "is_cleared": false, "title": "Fix it", "project": "shop", "details": details});
        let local = thread.to_string();
        (thread["id"], thread["host"]) = ("a@box".into(), "box".into());
        format!("{state}\n{local}\n{thread}")
    });
    samples::one_each(threads)
}
