//! The JSON-RPC exchange with Codex's daemon: what we send, and what its messages mean. It does no
//! I/O.
//!
//! We introduce ourselves and ask what is loaded. The daemon also sends requests that are meant for
//! the user. Any reply, even an error, would decide them, so they are only passed to `answering`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::bail;
use serde_json::{Value, json};

use super::answering::AnsweringMessage;
use super::home::is_id;
use super::line::{ThreadMeta, text};
use super::turn::ThreadStatus;
use crate::jsonl::TruncatingLineParser;

/// How many thread ids are remembered as already asked about.
const MAX_ASKED: usize = 16_384;
/// Frequent or large notifications that we ask the daemon not to send.
const UNWANTED_NOTIFICATIONS: [&str; 14] = [
    "account/rateLimits/updated",
    "hook/completed",
    "hook/started",
    "item/agentMessage/delta",
    "item/commandExecution/outputDelta",
    "item/fileChange/outputDelta",
    "item/fileChange/patchUpdated",
    "item/plan/delta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
    "item/started",
    "thread/tokenUsage/updated",
    "turn/completed",
    "turn/diff/updated",
];

/// Something that we learned from the daemon.
pub enum DaemonEvent {
    /// A thread's full description.
    Thread {
        id: String,
        meta: ThreadMeta,
        title: Option<String>,
        status: Option<ThreadStatus>,
    },
    Status {
        id: String,
        status: ThreadStatus,
    },
    Title {
        id: String,
        title: String,
    },
    /// The thread's goal was reached, paused or cleared.
    GoalStopped {
        id: String,
    },
    Answering(AnsweringMessage),
    /// Every loaded thread has been described.
    Joined,
    /// The connection has ended, for this reason.
    Gone(String),
}

/// The protocol state of one connection to the daemon.
pub struct RpcSession {
    /// The threads that have been described, or that we have asked about.
    asked: HashSet<String>,
    /// The loaded threads that we have yet to ask about, one at a time. `None` once all are
    /// described.
    backlog: Option<Vec<String>>,
    /// How many requests we have made.
    requests: u64,
    unsent: Vec<Value>,
}

const KINDS: u64 = 10;

/// The kinds of request that we make. The last digit of a request's id is its kind.
#[derive(Clone, Copy)]
enum RequestKind {
    Initialize = 1,
    Loaded,
    Backlog,
    NewThread,
}

impl RpcSession {
    /// Starts a session, with the `initialize` request waiting to be sent.
    pub fn begin() -> Self {
        let mut rpc = Self {
            asked: HashSet::new(),
            backlog: Some(Vec::new()),
            requests: 0,
            unsent: Vec::new(),
        };
        let introduction = json!({
            "clientInfo": {"name": "deskimp", "version": env!("CARGO_PKG_VERSION")},
            // A file change's diff and a command's extra permissions are experimental fields.
            "capabilities":
                {"experimentalApi": true, "optOutNotificationMethods": UNWANTED_NOTIFICATIONS},
        });
        rpc.ask(RequestKind::Initialize, "initialize", introduction);
        rpc
    }

    /// Takes one message from the daemon. Fails if the daemon refuses our `initialize`.
    pub fn handle_message(
        &mut self,
        json: &[u8],
        deliver: &impl Fn(DaemonEvent),
    ) -> anyhow::Result<()> {
        if let Some(message) = AnsweringMessage::parse(json) {
            deliver(DaemonEvent::Answering(message));
            return Ok(());
        }
        let (mut parser, mut message) = (TruncatingLineParser::default(), Value::Null);
        for part in json.split(|&byte| byte == b'\n').chain([&b"\n"[..]]) {
            parser.feed(part, &mut |parsed| message = parsed);
        }
        match (message["method"].as_str(), &message["id"]) {
            (Some(method), Value::Null) => {
                self.handle_notification(method, &message["params"], deliver)
            }
            (Some(_), _) => {}
            (None, _) => self.handle_reply(&message, deliver)?,
        }
        Ok(())
    }

    /// Takes the messages that are waiting to be sent.
    pub fn take_unsent(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.unsent)
    }

    /// Whether every thread that was loaded when we connected has been described.
    pub fn has_joined(&self) -> bool {
        self.backlog.is_none()
    }

    fn handle_notification(
        &mut self,
        method: &str,
        params: &Value,
        deliver: &impl Fn(DaemonEvent),
    ) {
        if method == "thread/started" {
            self.describe(&params["thread"], deliver);
        }
        let Some(id) = text(&params["threadId"]).filter(|id| is_id(id)) else { return };
        match (method, status(&params["status"]), text(&params["threadName"])) {
            ("thread/status/changed", Some(status), _) => {
                if status != ThreadStatus::NotLoaded && self.is_new(&id) {
                    self.ask(RequestKind::NewThread, "thread/read", json!({"threadId": id}));
                }
                deliver(DaemonEvent::Status { id, status });
            }
            ("thread/goal/updated" | "thread/goal/cleared", ..)
                if params["goal"]["status"] != "active" =>
            {
                deliver(DaemonEvent::GoalStopped { id })
            }
            ("thread/closed", ..) => {
                self.asked.remove(&id);
                deliver(DaemonEvent::Status { id, status: ThreadStatus::NotLoaded })
            }
            ("thread/name/updated", _, Some(title)) => deliver(DaemonEvent::Title { id, title }),
            _ => {}
        }
    }

    fn handle_reply(
        &mut self,
        reply: &Value,
        deliver: &impl Fn(DaemonEvent),
    ) -> anyhow::Result<()> {
        let answers = |question: RequestKind| {
            reply["id"].as_u64().map(|id| id % KINDS) == Some(question as u64)
        };
        let result = &reply["result"];
        self.describe(&result["thread"], deliver);
        if answers(RequestKind::Initialize) {
            if result.is_null() {
                bail!("it turned us away: {}", reply["error"]["message"]);
            }
            self.unsent.push(json!({"method": "initialized"}));
            self.ask(RequestKind::Loaded, "thread/loaded/list", json!({}));
            return Ok(());
        }
        let Some(backlog) = &mut self.backlog else { return Ok(()) };
        if answers(RequestKind::Loaded) {
            backlog.extend(result["data"].as_array().into_iter().flatten().filter_map(text));
        } else if !answers(RequestKind::Backlog) {
            return Ok(());
        }
        if let Some(id) = backlog.pop() {
            self.ask(RequestKind::Backlog, "thread/read", json!({"threadId": id}));
        } else {
            self.backlog = None;
            deliver(DaemonEvent::Joined);
        }
        Ok(())
    }

    /// Delivers a thread's description, if `thread` is one.
    fn describe(&mut self, thread: &Value, deliver: &impl Fn(DaemonEvent)) {
        let Some(id) = text(&thread["id"]).filter(|id| is_id(id)) else { return };
        self.is_new(&id);
        let meta = ThreadMeta {
            folder: text(&thread["cwd"]).map(PathBuf::from),
            originator: text(&thread["originator"]).unwrap_or_default(),
            parent: text(&thread["parentThreadId"]),
            is_internal: thread["ephemeral"] == true || thread["threadSource"] == "guardian_review",
            ..ThreadMeta::default()
        };
        deliver(DaemonEvent::Thread {
            id,
            meta,
            title: text(&thread["name"]),
            status: status(&thread["status"]),
        });
    }

    /// Remembers a thread's id, and returns whether it was unknown.
    fn is_new(&mut self, id: &str) -> bool {
        if self.asked.len() >= MAX_ASKED {
            self.asked.clear();
        }
        self.asked.insert(id.to_owned())
    }

    /// Queues a request.
    fn ask(&mut self, question: RequestKind, method: &str, params: Value) {
        let id = self.requests * KINDS + question as u64;
        self.requests += 1;
        self.unsent.push(json!({"id": id, "method": method, "params": params}));
    }
}

fn status(status: &Value) -> Option<ThreadStatus> {
    let has = |flag: &str| {
        status["activeFlags"].as_array().is_some_and(|all| all.iter().any(|one| one == flag))
    };
    Some(match status["type"].as_str()? {
        "active" if has("waitingOnApproval") => ThreadStatus::AwaitsApproval,
        "active" if has("waitingOnUserInput") => ThreadStatus::AwaitsAnswer,
        "active" => ThreadStatus::Active,
        "idle" => ThreadStatus::Idle,
        "systemError" => ThreadStatus::SystemError,
        "notLoaded" => ThreadStatus::NotLoaded,
        _ => return None,
    })
}
