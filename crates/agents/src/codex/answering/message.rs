//! The daemon's messages about requests and their answers. Their text is read whole, never cut.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::request::Request;

/// Our calls have ids that start like this. Those of the `rpc` module are numbers.
pub const CALL_PREFIX: &str = "pet-";

/// A message from the daemon that [`Answering`](super::Answering) acts on.
pub enum AnsweringMessage {
    Request {
        thread: String,
        request: Box<Request>,
    },
    /// The request with this id is over, whoever answered it.
    Resolved {
        thread: String,
        id: Value,
    },
    /// A command or a file change has been carried out, or declined.
    ItemEnded {
        thread: String,
        item: String,
        was_declined: bool,
    },
    /// Only a subscriber is told this.
    TurnStarted {
        thread: String,
    },
    /// The result of one of our calls, or the daemon's words on why it failed.
    Reply {
        call: u64,
        result: Result<CallResult, String>,
    },
}

/// The parts that we read of the results of all our calls.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CallResult {
    thread: ThreadDescription,
    initial_turns_page: Option<TurnsPage>,
    data: Vec<Turn>,
}

#[derive(Default, Deserialize)]
struct ThreadDescription {
    environments: Option<Vec<Value>>,
}

#[derive(Deserialize)]
struct TurnsPage {
    data: Vec<Turn>,
}

#[derive(Deserialize)]
struct Turn {
    id: String,
    status: Value,
    #[serde(default)]
    items: Vec<Item>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item {
    id: String,
    status: Value,
    changes: Value,
}

#[derive(Deserialize)]
struct Envelope {
    #[serde(default)]
    id: Value,
    method: Option<String>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct WithParams<T> {
    params: T,
}

#[derive(Deserialize)]
struct WithResult {
    result: CallResult,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Notification {
    thread_id: String,
    #[serde(default)]
    request_id: Value,
    #[serde(default)]
    item: Item,
}

impl AnsweringMessage {
    /// Returns `None` for any other message.
    pub fn parse(json: &[u8]) -> Option<Self> {
        let Envelope { id, method, error } = serde_json::from_slice(json).ok()?;
        let Some(method) = method else {
            let call = id.as_str()?.strip_prefix(CALL_PREFIX)?.parse().ok()?;
            let result = match error {
                Some(error) => Err(error["message"].as_str().unwrap_or("no reason given").into()),
                None => serde_json::from_slice(json)
                    .map(|WithResult { result }| result)
                    .map_err(|error| error.to_string()),
            };
            return Some(Self::Reply { call, result });
        };
        match method.as_str() {
            _ if !id.is_null() => {
                let params: Value = params(json)?;
                let thread = params["threadId"].as_str()?.into();
                let request = Box::new(Request::parse(id, &method, &params)?);
                Some(Self::Request { thread, request })
            }
            "serverRequest/resolved" => {
                let Notification { thread_id, request_id, .. } = params(json)?;
                Some(Self::Resolved { thread: thread_id, id: request_id })
            }
            "turn/started" => {
                let Notification { thread_id, .. } = params(json)?;
                Some(Self::TurnStarted { thread: thread_id })
            }
            "item/completed" => {
                let Notification { thread_id, item, .. } = params(json)?;
                let was_declined = item.status.as_str()? == "declined";
                Some(Self::ItemEnded { thread: thread_id, item: item.id, was_declined })
            }
            _ => None,
        }
    }
}

fn params<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    serde_json::from_slice(json).ok().map(|WithParams { params }| params)
}

impl CallResult {
    /// From `thread/turns/list`: the id of the turn under way.
    pub fn running_turn(&self) -> Option<&str> {
        self.data.first().filter(|turn| turn.status == "inProgress").map(|turn| turn.id.as_str())
    }

    /// From `thread/resume`: the changes that a request is about. `None` unless exactly one item
    /// matches, and the thread's files are on this computer.
    pub fn changes_for(&self, request: &Request) -> Option<&Value> {
        let mut environments = self.thread.environments.iter().flatten();
        let is_local = environments.all(|it| it["environmentId"] == "local");
        let turn =
            self.initial_turns_page.as_ref()?.data.iter().find(|it| it.id == request.turn)?;
        let mut items = turn.items.iter().filter(|item| item.id == request.item);
        let item = items.next().filter(|item| item.status == "inProgress")?;
        (is_local && items.next().is_none()).then_some(&item.changes)
    }
}
