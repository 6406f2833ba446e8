//! What we say to Codex's app server, and what its answers mean. Nothing here does input or output.
//!
//! Each picture has a thread of its own. The threads are ephemeral, so they leave no history, and
//! the pet's adapters don't see them.

use std::collections::VecDeque;
use std::mem::take;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use deskimp_core::model::text::one_line;
use serde_json::{Map, Value, json};

use super::PICTURES_FOLDER;
use crate::workshop::draw::artist::{Failure, News, Order};

const INSTRUCTIONS: &str = "\
Each message is a prompt for your image tool. Call that tool exactly once. Give it the prompt word \
for word, and every attached picture as a reference. Use no skill and no other tool, and ask \
nothing. If you can't draw the picture, say why in one sentence.";
/// Codex says that a picture takes a few minutes.
const LONGEST_PICTURE: Duration = Duration::from_secs(15 * 60);
/// The features that could act outside the read-only sandbox, or that drawing has no use for.
const UNWANTED_FEATURES: [&str; 9] = [
    "apps",
    "browser_use",
    "computer_use",
    "goals",
    "hooks",
    "memories",
    "multi_agent",
    "plugins",
    "shell_tool",
];

/// One picture that has been ordered.
struct Job {
    order: Order,
    /// The id of our requests about it.
    request: u64,
    thread: Option<String>,
    deadline: Instant,
    /// The model's last words.
    said: String,
    has_failed_once: bool,
}

/// The state of our exchange with one server.
pub struct Conversation {
    scratch: String,
    codex_home: Option<PathBuf>,
    /// The settings that each thread overrides. They are known once the server is ready.
    overrides: Option<Value>,
    jobs: Vec<Job>,
    last_request: u64,
    has_seen_tool: bool,
    /// The last trouble after which Codex tried again.
    trouble: Option<String>,
    /// The failure that ended the conversation.
    failure: Option<Failure>,
    outgoing: Vec<Value>,
    news: VecDeque<News>,
}

impl Conversation {
    pub fn new(scratch: &Path) -> Self {
        let client = json!({"name": "deskimp", "version": env!("CARGO_PKG_VERSION")});
        Self {
            scratch: scratch.to_string_lossy().into_owned(),
            codex_home: None,
            overrides: None,
            jobs: Vec::new(),
            last_request: 0,
            has_seen_tool: false,
            trouble: None,
            failure: None,
            outgoing: vec![request("initialize", "initialize", json!({"clientInfo": client}))],
            news: VecDeque::new(),
        }
    }

    pub fn take_outgoing(&mut self) -> Vec<Value> {
        take(&mut self.outgoing)
    }

    pub fn next_news(&mut self) -> Option<News> {
        self.news.pop_front()
    }

    pub fn order(&mut self, order: Order, now: Instant) {
        if let Some(failure) = &self.failure {
            return self.news.push_back(News::Finished(order.subject, Err(failure.clone())));
        }
        self.last_request += 1;
        self.jobs.push(Job {
            order,
            request: self.last_request,
            thread: None,
            deadline: now + LONGEST_PICTURE,
            said: String::new(),
            has_failed_once: false,
        });
        self.start_thread(self.jobs.len() - 1);
    }

    /// Fails every picture, now and from now on.
    pub fn fail(&mut self, failure: Failure) {
        while !self.jobs.is_empty() {
            self.finish(0, Err(failure.clone()));
        }
        self.failure.get_or_insert(failure);
    }

    /// When [`Self::expire`] next has something to do.
    pub fn deadline(&self) -> Option<Instant> {
        self.jobs.iter().map(|job| job.deadline).min()
    }

    /// Fails the pictures that have taken too long.
    pub fn expire(&mut self, now: Instant) {
        while let Some(at) = self.jobs.iter().position(|job| job.deadline <= now) {
            let trouble = self.trouble.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
            let minutes = LONGEST_PICTURE.as_secs() / 60;
            let cause = format!("no picture came in {minutes} minutes{trouble}");
            self.finish(at, Err(Failure::Broken(cause)));
        }
    }

    /// Takes one message from the server.
    pub fn hear(&mut self, message: &Value) {
        match (message["method"].as_str(), &message["id"]) {
            (Some(method), Value::Null) => self.hear_notification(method, &message["params"]),
            // Nobody is there to approve or answer anything, and an error is taken as a refusal.
            (Some(_), id) => {
                let error =
                    json!({"code": -32601, "message": "Nobody can answer. Draw it as asked."});
                self.outgoing.push(json!({"id": id, "error": error}));
            }
            (None, Value::String(step)) => self.hear_set_up(step, message),
            (None, id) => {
                if let Some(at) = self.jobs.iter().position(|job| *id == job.request) {
                    self.hear_answer(at, message);
                }
            }
        }
    }

    fn hear_set_up(&mut self, step: &str, answer: &Value) {
        let result = &answer["result"];
        match step {
            "initialize" | "config" if result.is_null() => self.fail(refusal_of_request(answer)),
            "initialize" => {
                self.codex_home = result["codexHome"].as_str().map(PathBuf::from);
                self.outgoing.push(json!({"method": "initialized"}));
                self.outgoing.push(request("account", "account/read", json!({})));
            }
            "account" if result["requiresOpenaiAuth"] == true && result["account"].is_null() => {
                self.fail(Failure::NotSignedIn)
            }
            "account" => {
                self.outgoing.push(request("config", "config/read", json!({"cwd": self.scratch})))
            }
            "config" if result["config"]["features"]["image_generation"] == false => {
                self.fail(Failure::ToolTurnedOff)
            }
            "config" => {
                self.overrides = Some(overrides(&result["config"]));
                (0..self.jobs.len()).for_each(|at| self.start_thread(at));
            }
            _ => {}
        }
    }

    fn start_thread(&mut self, at: usize) {
        let Some(overrides) = &self.overrides else { return };
        let thread = json!({
            "cwd": self.scratch,
            "ephemeral": true,
            "sandbox": "read-only",
            "approvalPolicy": "never",
            "developerInstructions": INSTRUCTIONS,
            "config": overrides,
        });
        self.outgoing.push(request(self.jobs[at].request, "thread/start", thread));
    }

    /// Takes the answer to a job's `thread/start`, or to its `turn/start`.
    fn hear_answer(&mut self, at: usize, answer: &Value) {
        if !answer["error"].is_null() {
            return self.finish(at, Err(refusal_of_request(answer)));
        }
        let Some(thread) = answer["result"]["thread"]["id"].as_str() else { return };
        self.last_request += 1;
        let job = &mut self.jobs[at];
        (job.thread, job.request) = (Some(thread.into()), self.last_request);
        let picture =
            |file: &PathBuf| json!({"type": "localImage", "path": file.to_string_lossy()});
        let input: Vec<_> = [json!({"type": "text", "text": job.order.prompt})]
            .into_iter()
            .chain(job.order.references.iter().map(picture))
            .collect();
        let turn = json!({"threadId": thread, "input": input});
        self.outgoing.push(request(job.request, "turn/start", turn));
        let folder = self.codex_home.as_ref().map(|home| home.join(PICTURES_FOLDER).join(thread));
        self.news.extend(folder.map(|folder| News::Began(job.order.subject, folder)));
    }

    fn hear_notification(&mut self, method: &str, news: &Value) {
        let is_its_job = |job: &Job| job.thread.as_deref().is_some_and(|it| news["threadId"] == it);
        let Some(at) = self.jobs.iter().position(is_its_job) else { return };
        match (method, news["item"]["type"].as_str()) {
            ("item/completed", Some("agentMessage")) => {
                self.jobs[at].said = words(&news["item"]["text"])
            }
            ("item/completed", Some("imageGeneration")) => self.hear_picture(at, news),
            ("error", _) if news["willRetry"] == true => {
                let trouble = words(&news["error"]["message"]);
                if self.trouble.replace(trouble.clone()).is_none() {
                    self.news.push_back(News::Retrying(trouble));
                }
            }
            ("turn/completed", _) => {
                let (said, error) = (take(&mut self.jobs[at].said), &news["turn"]["error"]);
                let failure = match self.has_seen_tool {
                    _ if !error.is_null() => failure_of_turn(error),
                    true => Failure::Refused(said),
                    false => Failure::NoTool(said),
                };
                self.finish(at, Err(failure));
            }
            _ => {}
        }
    }

    fn hear_picture(&mut self, at: usize, news: &Value) {
        self.has_seen_tool = true;
        let (item, job) = (&news["item"], &mut self.jobs[at]);
        let outcome = if let Some(file) = item["savedPath"].as_str() {
            Ok(PathBuf::from(file))
        } else if item["failure"]["type"] == "usageLimitExceeded" {
            let resets_at = item["failure"]["resetsAt"].as_u64();
            Err(Failure::Limit { resets_at, said: String::new() })
        } else if item["status"] == "completed" {
            Err(Failure::Broken("it drew a picture, but did not save it".into()))
        } else if job.has_failed_once {
            Err(Failure::Refused(take(&mut job.said)))
        } else {
            // Only the model is told the reason, so let it speak.
            job.has_failed_once = true;
            return;
        };
        // Left to go on, the model might spend more pictures than the user has agreed to.
        let turn = json!({"threadId": news["threadId"], "turnId": news["turnId"]});
        self.outgoing.push(request(format!("stop {}", job.request), "turn/interrupt", turn));
        self.finish(at, outcome);
    }

    fn finish(&mut self, at: usize, outcome: Result<PathBuf, Failure>) {
        let subject = self.jobs.remove(at).order.subject;
        self.news.push_back(News::Finished(subject, outcome));
    }
}

fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    json!({"id": id.into(), "method": method, "params": params})
}

/// The settings that leave a thread little but the image tool. The sandbox does not bind MCP
/// servers, so each of the user's is turned off.
fn overrides(settings: &Value) -> Value {
    let servers = settings["mcp_servers"].as_object().into_iter().flat_map(Map::keys);
    let servers: Map<_, _> =
        servers.map(|name| (name.clone(), json!({"enabled": false}))).collect();
    let mut overrides = json!({
        "mcp_servers": servers,
        "notify": [],
        "project_doc_max_bytes": 0,
        "web_search": "disabled",
    });
    for feature in UNWANTED_FEATURES {
        overrides[format!("features.{feature}")] = false.into();
    }
    overrides
}

fn failure_of_turn(error: &Value) -> Failure {
    let (kind, said) = (&error["codexErrorInfo"], words(&error["message"]));
    let details = kind.as_object().and_then(|kind| kind.values().next());
    let status = details.and_then(|details| details["httpStatusCode"].as_u64());
    let kind = kind.as_str().unwrap_or_default();
    if kind.ends_with("LimitExceeded") || status == Some(429) {
        Failure::Limit { resets_at: None, said }
    } else if kind == "unauthorized" || status == Some(401) {
        Failure::NotSignedIn
    } else {
        Failure::Broken(said)
    }
}

fn refusal_of_request(answer: &Value) -> Failure {
    Failure::Broken(words(&answer["error"]["message"]))
}

fn words(text: &Value) -> String {
    one_line(text.as_str().unwrap_or_default(), 300)
}

#[cfg(test)]
mod tests;
