//! What a thread's card says whatever its state: the prompt, the to-do list, and what it has used.

use std::path::Path;

use deskimp_core::activity::{ContextUse, Details, Progress, Quota};
use serde_json::Value;

use super::call::{CallKind, ToolCall};
use super::line::{APPROVED_PLAN_PROMPT, RolloutItem, ThreadMeta, TurnTrigger};
use crate::checkout::{self, Checkout};

/// What a `token_count` line says.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Usage {
    context: Option<ContextUse>,
    quotas: Vec<Quota>,
}

/// The latest of each fact about one thread.
#[derive(Debug, Default)]
pub struct ThreadFacts {
    prompt: Option<String>,
    progress: Option<Progress>,
    usage: Usage,
    /// Read when it is next needed. It is cleared at the start and the end of a turn.
    checkout: Option<Checkout>,
}

impl Usage {
    pub fn parse(payload: &Value) -> Self {
        let (info, limits) = (&payload["info"], &payload["rate_limits"]);
        let window = info["model_context_window"].as_u64();
        let tokens = info["last_token_usage"]["total_tokens"].as_u64();
        let quota = |key: &str| {
            let limit = &limits[key];
            Some(Quota {
                // Rounded down, so that 100 means that nothing is left.
                used_percent: limit["used_percent"].as_f64()?.clamp(0.0, 100.0) as u8,
                window_minutes: limit["window_minutes"].as_u64().and_then(|it| it.try_into().ok()),
                resets_at: limit["resets_at"].as_u64(),
            })
        };
        // Some models have limits of their own, under another id.
        let is_general = limits["limit_id"].as_str().is_none_or(|id| id == "codex");
        let keys = ["primary", "secondary"].into_iter().filter(|_| is_general);
        Self {
            context: tokens.map(|tokens| ContextUse { tokens, window }),
            quotas: keys.filter_map(quota).collect(),
        }
    }
}

impl ThreadFacts {
    pub fn note(&mut self, item: &RolloutItem) {
        match item {
            RolloutItem::Prompt(prompt) if prompt.starts_with(APPROVED_PLAN_PROMPT) => {}
            RolloutItem::Prompt(prompt)
            | RolloutItem::Goal { is_active: true, objective: Some(prompt) } => {
                self.prompt = Some(prompt.clone())
            }
            RolloutItem::Started { trigger, .. } => {
                // The turns of a goal share one to-do list.
                self.progress.take_if(|_| *trigger != TurnTrigger::Goal);
                self.checkout = None;
            }
            // The context may name another folder.
            RolloutItem::Context { .. } | RolloutItem::Ended(_) => self.checkout = None,
            RolloutItem::Call(ToolCall { kind: CallKind::Todos(progress), .. }) => {
                self.progress.clone_from(progress)
            }
            RolloutItem::Usage(Usage { context, quotas }) => {
                self.usage.context = context.or(self.usage.context);
                if !quotas.is_empty() {
                    self.usage.quotas.clone_from(quotas);
                }
            }
            _ => {}
        }
    }

    /// The details of a thread, without a subject.
    pub fn details(&mut self, meta: &ThreadMeta) -> Details {
        let folder = meta.folder.as_deref();
        let checkout = self.checkout.get_or_insert_with(|| match folder.filter(|it| it.is_dir()) {
            Some(folder) => checkout::of(folder),
            // The folder is out of our sight, as in a container.
            None => Checkout { branch: meta.first_branch.clone(), worktree: None },
        });
        Details {
            progress: self.progress.clone(),
            prompt: self.prompt.clone(),
            folder: folder.map(Path::to_string_lossy).map(Into::into),
            branch: checkout.branch.clone(),
            worktree: checkout.worktree.clone(),
            context: self.usage.context,
            quotas: self.usage.quotas.clone(),
            ..Details::default()
        }
    }
}
