//! What the adapter needs from a hook's payload. `deskimp hook` makes it, and sends it to the pet.

use std::path::{Path, PathBuf};

use deskimp_core::activity::{ChangeKind, Details, State, Subject, last_words, sanitize};
use deskimp_core::agents::GEMINI;
use deskimp_os::processes;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::hooks::{Caller, fitted, in_folder, text, thread_id};
use crate::jsonl::subject_text;
use crate::{project_name, tool_input};

const LONGEST_PATH: usize = 4096;
/// What `AfterAgent` has in place of an answer.
const NO_ANSWER: &str = "[no response text]";

/// One run of a Gemini hook. Its texts are cut to fit a card.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GeminiHook {
    pub(super) id: String,
    pub(super) event: HookEvent,
    pub(super) project: Option<String>,
    /// The folder and what is checked out there. Only the hooks around a turn and its requests read it.
    pub(super) place: Option<Details>,
    pub(super) caller: Caller,
    pub(super) transcript: Option<TranscriptPosition>,
}

/// What has happened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum HookEvent {
    TurnBegan {
        title: Option<String>,
    },
    Asked(Ask),
    /// A tool has run, for the session or one of its sub-agents. See [`Ask::key`].
    ToolEnded {
        key: Option<String>,
    },
    /// The model has stopped, perhaps for an error. The answer is all that it said in the turn.
    TurnEnded(Answer),
    SessionEnded,
}

/// What the model has said. Both fields are `None` if it said nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub last_words: Option<String>,
    pub whole: Option<Subject>,
}

impl Answer {
    pub fn new(markdown: &str) -> Self {
        let subject = Some(Subject::Answer(subject_text(markdown)));
        let (last_words, details) =
            fitted(last_words(markdown), Details { subject, ..Details::default() });
        Self { whole: details.subject.filter(|_| last_words.is_some()), last_words }
    }
}

/// A request for an approval or an answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    /// What the card says, unless the subject does. A question has neither, since its text is
    /// only in the transcript.
    pub message: Option<String>,
    pub subject: Option<Subject>,
    /// The command or the file's name, by which the tool's end is recognised.
    pub key: Option<String>,
    /// Set if the subject is a command.
    pub shell: Option<ShellClues>,
}

/// What is needed to notice that a command has started.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShellClues {
    /// Gemini's folder for temporary files.
    pub temporary_folder: PathBuf,
    /// The start time of the hook's process. The command's process is no older.
    pub asked_at: u64,
}

/// A transcript, and its length when the hook ran. That puts the hook in order with its lines.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TranscriptPosition {
    pub path: PathBuf,
    pub length: u64,
}

impl GeminiHook {
    pub(crate) fn thread(&self) -> &str {
        &self.id
    }

    pub(crate) fn begins_turn(&self) -> bool {
        matches!(self.event, HookEvent::TurnBegan { .. })
    }

    pub(crate) fn ends_turn(&self) -> bool {
        matches!(self.event, HookEvent::TurnEnded(_))
    }

    pub(crate) fn ends_session(&self) -> bool {
        self.event == HookEvent::SessionEnded
    }

    /// Reads the payload of the named event. Call it in the hook's own process, while Gemini waits.
    /// Returns `None` for an event that changes nothing.
    pub fn read(event: &str, payload: &Value) -> Option<Self> {
        let event = match event {
            "BeforeAgent" => {
                HookEvent::TurnBegan { title: text(payload, "/prompt").and_then(title) }
            }
            "Notification" if payload["notification_type"] == "ToolPermission" => {
                HookEvent::Asked(ask(payload))
            }
            "AfterTool" => HookEvent::ToolEnded {
                key: key(payload, "/tool_input/command", "/tool_input/file_path"),
            },
            "AfterAgent" => {
                let answer = text(payload, "/prompt_response").filter(|it| *it != NO_ANSWER);
                HookEvent::TurnEnded(answer.map(Answer::new).unwrap_or_default())
            }
            "SessionEnd" => HookEvent::SessionEnded,
            _ => return None,
        };
        let reads_place = !matches!(event, HookEvent::ToolEnded { .. } | HookEvent::SessionEnded);
        let place = || in_folder(text(payload, "/cwd"), Details::default()).bounded();
        Some(Self {
            id: thread_id(GEMINI.name, payload),
            event,
            place: reads_place.then(place),
            project: text(payload, "/cwd").and_then(|it| sanitize(&project_name(Path::new(it))?)),
            caller: Caller::named_in(payload),
            transcript: text(payload, "/transcript_path").and_then(TranscriptPosition::now),
        })
    }
}

impl TranscriptPosition {
    /// Returns `None` for a missing file, and for the single JSON object that older versions write.
    fn now(path: &str) -> Option<Self> {
        // JSON spends six bytes on a control character, which could make the request too large.
        let (is_plain, path) = (!path.contains(char::is_control), Path::new(path));
        let is_usable = is_plain
            && path.is_absolute()
            && path.as_os_str().len() <= LONGEST_PATH
            && path.extension()? == "jsonl";
        let metadata = is_usable.then(|| path.metadata().ok())??;
        metadata.is_file().then(|| Self { path: path.into(), length: metadata.len() })
    }
}

/// A prompt as a title. Gemini also writes prompts of its own, which make none.
pub fn title(prompt: &str) -> Option<String> {
    const OWN: [&str; 5] = [
        "[System:",
        "System: Potential loop",
        "<session_context>",
        "<state_snapshot>",
        "I ran the following shell command:",
    ];
    // Gemini adds the context that hooks give, and the files that the prompt names with `@`.
    let after_context =
        prompt.strip_prefix("<hook_context>").and_then(|it| it.split_once("</hook_context>"));
    let prompt = after_context.map_or(prompt, |(_, typed)| typed);
    let prompt = prompt.split("--- Content from referenced files ---").next()?;
    sanitize(prompt).filter(|prompt| !OWN.iter().any(|start| prompt.starts_with(start)))
}

fn ask(payload: &Value) -> Ask {
    let detail = |pointer| text(&payload["details"], pointer);
    let tool = |name: &str, target| Subject::Tool { name: name.into(), target };
    let kind = detail("/type").unwrap_or_default();
    let subject = match kind {
        "exec" => detail("/command").map(tool_input::command),
        "edit" => detail("/filePath").map(|path| {
            let is_new = payload["details"].get("originalContent").is_some()
                && detail("/originalContent").is_none();
            let kind = if is_new { ChangeKind::Write } else { ChangeKind::Edit };
            Subject::Files(vec![tool_input::file_change(path, kind, detail("/fileDiff"))])
        }),
        "mcp" => detail("/toolName").map(|name| tool(name, None)),
        _ => {
            let urls = tool_input::items(&payload["details"]["urls"]).filter_map(Value::as_str);
            let urls = urls.collect::<Vec<_>>().join(", ");
            (!urls.is_empty()).then(|| tool("Fetch", Some(urls)))
        }
    };
    let (message, Details { subject, .. }) =
        fitted(None, Details { subject, ..Details::default() });
    let message = message.or_else(|| match kind {
        _ if subject.is_some() => tool_input::request_to_use(State::Waiting, subject.as_ref()),
        "ask_user" => None,
        "exit_plan_mode" => Some("Approve the plan".into()),
        _ => sanitize(detail("/title").or(text(payload, "/message"))?),
    });
    Ask {
        message,
        subject,
        key: key(payload, "/details/command", "/details/filePath"),
        shell: detail("/command").and_then(|_| {
            let asked_at = processes::start_time(std::process::id())?;
            Some(ShellClues { temporary_folder: std::env::temp_dir(), asked_at })
        }),
    }
}

/// The command or the file's name at one of these pointers. A tool's path may be relative.
fn key(payload: &Value, command_at: &str, file_at: &str) -> Option<String> {
    let file_name = || Path::new(text(payload, file_at)?).file_name()?.to_str();
    sanitize(text(payload, command_at).or_else(file_name)?)
}
