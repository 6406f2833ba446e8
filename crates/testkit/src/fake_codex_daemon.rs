//! A stand-in for Codex's daemon, which notes everything that it is sent.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Shutdown;
use std::os::unix::fs::symlink;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::TempDir;
use tungstenite::WebSocket;
use tungstenite::protocol::Role;

const TIMEOUT: Duration = Duration::from_secs(30);
/// The id of every turn.
pub const TURN: &str = "turn";

/// The stand-in. Dropping it hangs up.
pub struct Daemon {
    shared: Arc<(Mutex<Shared>, Condvar)>,
    /// Whether its client may do more than observe.
    is_interactive: bool,
    _socket_folder: TempDir,
}

#[derive(Default)]
struct Shared {
    client: Option<WebSocket<UnixStream>>,
    threads: BTreeMap<String, Value>,
    subscribed: BTreeSet<String>,
    /// The open requests.
    requests: Vec<Value>,
    /// The items of every thread's last turn.
    items: Vec<Value>,
    /// The methods that fail.
    refused: BTreeSet<String>,
    received: Vec<(Instant, Value)>,
}

/// A request to run a command with bash, as Codex 0.177 words it. Its item is `call-<id>`.
pub fn command_request(thread: &str, id: u64, script: &str) -> Value {
    let params = json!({
        "kind": "command", "environmentId": "local", "reason": "Why not?", "cwd": "/project",
        "command": format!("/bin/bash -lc '{script}'"), "availableDecisions": ["accept", "cancel"],
    });
    request("item/commandExecution/requestApproval", thread, id, params)
}

/// A request with the fields that all have, and `params`.
pub fn request(method: &str, thread: &str, id: u64, mut params: Value) -> Value {
    let common = json!({"threadId": thread, "turnId": TURN, "itemId": format!("call-{id}")});
    params.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
    json!({"id": id, "method": method, "params": params})
}

impl Daemon {
    /// Serves one client, which must only observe. `loaded` are threads as `thread/read` describes
    /// them.
    pub fn start(codex_home: &Path, loaded: Vec<Value>) -> Self {
        let socket_folder = tempfile::tempdir().unwrap();
        let socket = socket_folder.path().join("socket");
        let listener = UnixListener::bind(&socket).unwrap();
        let threads = loaded.into_iter().map(|one| (one["id"].as_str().unwrap().into(), one));
        let shared = Shared { threads: threads.collect(), ..Shared::default() };
        let shared = Arc::new((Mutex::new(shared), Condvar::new()));
        let theirs = shared.clone();
        thread::spawn(move || serve(listener, &theirs));

        let link = codex_home.join("app-server-control/app-server-control.sock");
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        let _ = fs::remove_file(&link);
        symlink(socket, link).unwrap();
        Self { shared, is_interactive: false, _socket_folder: socket_folder }
    }

    /// Lets the client subscribe, answer and steer.
    pub fn interactive(mut self) -> Self {
        self.is_interactive = true;
        self
    }

    pub fn send(&self, message: &Value) {
        self.lock().send(message);
    }

    pub fn set_status(&self, id: &str, status: Value) {
        self.lock().set_status(id, status);
    }

    /// Makes every later call of this method fail.
    pub fn refuse(&self, method: &str) {
        self.lock().refused.insert(method.into());
    }

    pub fn add_item(&self, item: Value) {
        self.lock().items.push(item);
    }

    /// Starts a sub-agent's turn. Its client is subscribed to it without asking.
    pub fn start_sub_agent(&self, id: &str, parent: &str) {
        let mut shared = self.lock();
        let thread = json!({"id": id, "parentThreadId": parent, "status": {"type": "idle"}});
        shared.threads.insert(id.into(), thread);
        shared.subscribed.insert(id.into());
        shared.set_status(id, json!({"type": "active"}));
        shared.send(&json!({"method": "turn/started", "params": {"threadId": id}}));
    }

    /// Opens a request, so that its thread waits.
    pub fn ask(&self, request: &Value) {
        let (mut shared, thread) = (self.lock(), thread_of(request));
        shared.requests.push(request.clone());
        shared.set_status(thread, json!({"type": "active", "activeFlags": ["waitingOnApproval"]}));
        shared.send_to_subscriber(request);
    }

    /// Closes a request. Its item then ends with `status`, if one is given.
    pub fn resolve(&self, request: &Value, status: Option<&str>) {
        let (mut shared, thread) = (self.lock(), thread_of(request));
        shared.requests.retain(|open| open != request);
        let params = json!({"threadId": thread, "requestId": request["id"]});
        shared.send_to_subscriber(&json!({"method": "serverRequest/resolved", "params": params}));
        if shared.requests.iter().all(|open| thread_of(open) != thread) {
            shared.set_status(thread, json!({"type": "active", "activeFlags": []}));
        }
        if let Some(status) = status {
            let item = json!({"id": request["params"]["itemId"], "status": status});
            let params = json!({"threadId": thread, "item": item});
            shared.send_to_subscriber(&json!({"method": "item/completed", "params": params}));
        }
    }

    /// The client's replies to requests.
    pub fn answers(&self) -> Vec<Value> {
        self.lock().answers().map(|(_, answer)| answer.clone()).collect()
    }

    /// Waits for the reply with this number, from 0. Returns it, and when it came.
    #[track_caller]
    pub fn wait_for_answer(&self, number: usize) -> (Instant, Value) {
        let shared = self.wait_until(|shared| shared.answers().count() > number);
        shared.answers().nth(number).unwrap().clone()
    }

    /// The parameters of the client's calls of this method.
    pub fn calls(&self, method: &str) -> Vec<Value> {
        let shared = self.lock();
        let calls = shared.received.iter().filter(|(_, message)| message["method"] == method);
        calls.map(|(_, message)| message["params"].clone()).collect()
    }

    /// Waits until the client is subscribed to these threads and no others.
    #[track_caller]
    pub fn wait_for_subscriptions(&self, threads: &[&str]) {
        drop(self.wait_until(|shared| shared.subscribed.iter().eq(threads)));
    }

    #[track_caller]
    fn wait_until(&self, holds: impl Fn(&Shared) -> bool) -> MutexGuard<'_, Shared> {
        let waited = self.shared.1.wait_timeout_while(self.lock(), TIMEOUT, |it| !holds(it));
        let (shared, _) = waited.unwrap();
        assert!(holds(&shared), "nothing more came after {:#?}", shared.received);
        shared
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let shared = self.lock();
        if let Some(client) = &shared.client {
            let _ = client.get_ref().shutdown(Shutdown::Both);
        }
        if self.is_interactive || thread::panicking() {
            return;
        }
        let harmless = [
            "initialize",
            "initialized",
            "thread/loaded/list",
            "thread/read",
            "thread/unsubscribe",
        ];
        for (_, message) in &shared.received {
            assert!(harmless.iter().any(|method| message["method"] == *method), "sent {message}");
        }
    }
}

impl Shared {
    fn send(&mut self, message: &Value) {
        let _ = self.client.as_mut().unwrap().send(message.to_string().into());
    }

    fn send_to_subscriber(&mut self, message: &Value) {
        if self.subscribed.contains(thread_of(message)) {
            self.send(message);
        }
    }

    fn set_status(&mut self, id: &str, status: Value) {
        let params = json!({"threadId": id, "status": status});
        self.send(&json!({"method": "thread/status/changed", "params": params}));
        self.threads.entry(id.into()).and_modify(|thread| thread["status"] = status);
    }

    fn answers(&self) -> impl Iterator<Item = &(Instant, Value)> {
        self.received.iter().filter(|(_, message)| message["method"].is_null())
    }

    fn handle_call(&mut self, method: &str, call: &Value) {
        let id = thread_of(call);
        let result = self.result_of(method, id, &call["params"]);
        self.send(&match &result {
            Some(result) => json!({"id": call["id"], "result": result}),
            None => json!({"id": call["id"], "error": {"message": "no such thread"}}),
        });
        if method == "thread/unsubscribe" {
            self.subscribed.remove(id);
        } else if method == "thread/resume" && result.is_some() {
            self.subscribed.insert(id.into());
            let open = self.requests.clone().into_iter().filter(|open| thread_of(open) == id);
            open.for_each(|request| self.send(&request));
        }
    }

    fn result_of(&self, method: &str, thread: &str, params: &Value) -> Option<Value> {
        let turns = json!({"data": [{"id": TURN, "status": "inProgress", "items": self.items}]});
        Some(match method {
            _ if self.refused.contains(method) => return None,
            "thread/loaded/list" => json!({"data": self.threads.keys().collect::<Vec<_>>()}),
            "thread/read" | "thread/resume" => {
                let page = params.get("initialTurnsPage").map(|_| turns);
                json!({"thread": self.threads.get(thread)?, "initialTurnsPage": page})
            }
            "thread/turns/list" => turns,
            _ => json!({}),
        })
    }
}

fn thread_of(message: &Value) -> &str {
    message["params"]["threadId"].as_str().unwrap_or_default()
}

fn serve(listener: UnixListener, (shared, changed): &(Mutex<Shared>, Condvar)) {
    let (stream, _) = listener.accept().unwrap();
    drop(listener);
    let mut reader = tungstenite::accept(stream.try_clone().unwrap()).unwrap();
    shared.lock().unwrap().client = Some(WebSocket::from_raw_socket(stream, Role::Server, None));
    while let Ok(message) = reader.read() {
        let came = Instant::now();
        let message: Value = serde_json::from_slice(&message.into_data()).unwrap();
        let mut shared = shared.lock().unwrap();
        if let Some(method) = message["method"].as_str().filter(|_| !message["id"].is_null()) {
            shared.handle_call(method, &message);
        }
        shared.received.push((came, message));
        changed.notify_all();
    }
}
