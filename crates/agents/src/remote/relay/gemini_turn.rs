//! The hooks of a Gemini session's latest turn. Its adapter finds nothing without them, so a new
//! relay gives them to it again.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::spool::SpoolEntry;
use crate::gemini::GeminiHook;

/// The turn's first hook and its latest are kept.
const MAX_HOOKS: usize = 4;

/// One turn, as its hooks have told it.
#[derive(Clone, Serialize, Deserialize)]
pub struct GeminiTurn {
    /// Each hook's time and payload.
    hooks: Vec<(SystemTime, Value)>,
    pub ended: Option<SystemTime>,
}

impl GeminiTurn {
    /// The turn after a hook with this payload.
    pub fn after(old: Option<&Self>, hook: &GeminiHook, payload: Value) -> Self {
        let (now, old) = (SystemTime::now(), old.filter(|_| !hook.begins_turn()));
        let mut hooks = old.map(|old| old.hooks.clone()).unwrap_or_default();
        if hooks.len() >= MAX_HOOKS {
            hooks.remove(1);
        }
        hooks.push((now, payload));
        let ended = match hook.ends_session() {
            true => old.and_then(|old| old.ended).or(Some(now)),
            false => hook.ends_turn().then_some(now),
        };
        Self { hooks, ended }
    }

    /// The turn once its adapter has seen it end, or `None` if that is known already.
    pub fn ended_now(&self) -> Option<Self> {
        self.is_open().then(|| Self { ended: Some(SystemTime::now()), ..self.clone() })
    }

    /// The payloads that `old` lacks.
    pub fn news(self, old: Option<&Self>) -> impl Iterator<Item = Value> {
        let is_new = move |hook: &_| old.is_none_or(|old| !old.hooks.contains(hook));
        self.hooks.into_iter().filter(is_new).map(|(_, payload)| payload)
    }
}

impl SpoolEntry for GeminiTurn {
    const KIND: &str = "gemini";

    fn is_open(&self) -> bool {
        self.ended.is_none()
    }
}
