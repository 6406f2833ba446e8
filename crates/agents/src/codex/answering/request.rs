//! What one of the daemon's requests asks, its dialog, and the result that answers it.
//!
//! A request gets a dialog only if we know every field that it sets.

use std::collections::BTreeSet;

use deskimp_core::activity::dialog::{Answer, Dialog, DialogBody, DialogQuestion, QuestionAnswer};
use deskimp_core::activity::{Choice, Question};
use serde_json::{Map, Value, json};

use crate::codex::line::text;

const COMMON_FIELDS: &[&str] = &["threadId", "turnId", "itemId", "startedAtMs", "reason"];
const COMMAND_FIELDS: &[&str] = &[
    "kind",
    "environmentId",
    "command",
    "cwd",
    "commandActions",
    "proposedExecpolicyAmendment",
    "availableDecisions",
];
const QUESTIONS_FIELDS: &[&str] = &["questions", "isBlocking", "autoResolutionMs"];
const QUESTION_FIELDS: &[&str] = &["id", "header", "question", "isOther", "isSecret", "options"];
/// The system's own shells. Any other program stays on show.
const USUAL_SHELLS: [&str; 6] =
    ["/bin/bash", "/bin/zsh", "/bin/sh", "/usr/bin/bash", "/usr/bin/zsh", "/usr/bin/sh"];
/// A request does not say whether its command will be sandboxed, and most are not.
const SANDBOX_WARNING: &str = "May run outside the sandbox";

/// A request for the user's approval or answer.
#[derive(Debug, PartialEq, Eq)]
pub struct Request {
    /// It is unique only within one run of the daemon.
    pub id: Value,
    pub turn: String,
    /// The id of the tool call that waits.
    pub item: String,
    pub reason: Option<String>,
    pub kind: RequestKind,
}

/// What a [`Request`] asks.
#[derive(Debug, PartialEq, Eq)]
pub enum RequestKind {
    Command {
        command: String,
        folder: String,
        takes_session: bool,
    },
    /// The changes are not in the request, but in its item.
    Files,
    /// Each question, with its id.
    Questions(Vec<(String, Question)>),
    /// It is left to the terminal.
    Unsupported,
}

impl Request {
    /// Returns `None` for a method that we never answer.
    pub fn parse(id: Value, method: &str, params: &Value) -> Option<Self> {
        let (fields, kind) = match method {
            "item/commandExecution/requestApproval" => (COMMAND_FIELDS, command(params)),
            "item/fileChange/requestApproval" => (&[][..], Some(RequestKind::Files)),
            "item/tool/requestUserInput" => (QUESTIONS_FIELDS, questions(params)),
            _ => return None,
        };
        let is_known = sets_only(params, &[COMMON_FIELDS, fields].concat());
        Some(Self {
            id,
            turn: text(&params["turnId"])?,
            item: text(&params["itemId"])?,
            reason: text(&params["reason"]),
            kind: kind.filter(|_| is_known).unwrap_or(RequestKind::Unsupported),
        })
    }

    /// A new dialog, if the request itself holds all that one must show.
    pub fn dialog(&self) -> Option<Dialog> {
        let dialog = match &self.kind {
            RequestKind::Command { command, folder, takes_session } => Dialog {
                warnings: vec![SANDBOX_WARNING.into()],
                for_session: takes_session.then(|| "this command".into()),
                ..Dialog::new(DialogBody::Command {
                    command: without_shell(command),
                    folder: Some(folder.clone()),
                })
            },
            RequestKind::Questions(all) => {
                let asked = all.iter().map(|(_, question)| DialogQuestion {
                    question: question.clone(),
                    takes_several: false,
                    takes_text: true,
                });
                Dialog::new(DialogBody::Questions(asked.collect()))
            }
            RequestKind::Files | RequestKind::Unsupported => return None,
        };
        Some(Dialog { reason: self.reason.clone(), ..dialog })
    }

    /// What to send for this answer. `None` if it is not one that the request takes.
    pub fn result(&self, answer: &Answer) -> Option<Value> {
        use RequestKind::{Command, Files, Questions};
        let decision = match (&self.kind, answer) {
            (Command { .. } | Files, Answer::Allow) => "accept",
            (Command { takes_session: true, .. } | Files, Answer::AllowForSession) => {
                "acceptForSession"
            }
            (Command { .. } | Files, Answer::Deny) => "decline",
            (Questions(all), Answer::Questions(answers)) if all.len() == answers.len() => {
                let entries = all.iter().zip(answers).map(|((id, question), answer)| {
                    Some((id.clone(), json!({"answers": words(question, answer)?})))
                });
                return Some(json!({"answers": entries.collect::<Option<Map<_, _>>>()?}));
            }
            _ => return None,
        };
        Some(json!({"decision": decision}))
    }
}

/// Whether this is an object in which every other field is null.
pub fn sets_only(object: &Value, known: &[&str]) -> bool {
    let is_harmless = |(key, value): (&String, &Value)| value.is_null() || known.contains(&&**key);
    object.as_object().is_some_and(|fields| fields.iter().all(is_harmless))
}

fn command(params: &Value) -> Option<RequestKind> {
    let is_unset_or = |field: &str, usual: &str| params[field].is_null() || params[field] == usual;
    let decisions = &params["availableDecisions"];
    let takes = |name: &str| decisions.as_array().is_some_and(|all| all.contains(&name.into()));
    let is_usual = is_unset_or("kind", "command")
        && is_unset_or("environmentId", "local")
        && (decisions.is_null() || takes("accept"));
    is_usual.then_some(RequestKind::Command {
        command: text(&params["command"])?,
        folder: text(&params["cwd"])?,
        takes_session: takes("acceptForSession"),
    })
}

/// The script of a command such as `/bin/bash -lc 'make'`. Any other command is returned whole.
fn without_shell(command: &str) -> String {
    let words = shlex::split(command).unwrap_or_default();
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    // Codex joins the words in this way, so an equal result proves that splitting lost nothing.
    let is_exact = shlex::try_join(words.iter().copied()).is_ok_and(|joined| joined == command);
    match words[..] {
        [shell, "-lc" | "-c", script] if is_exact && USUAL_SHELLS.contains(&shell) => script.into(),
        _ => command.into(),
    }
}

fn questions(params: &Value) -> Option<RequestKind> {
    let all = params["questions"].as_array()?.iter().map(question).collect::<Option<Vec<_>>>()?;
    let ids: BTreeSet<_> = all.iter().map(|(id, _)| id).collect();
    (ids.len() == all.len()).then_some(RequestKind::Questions(all))
}

fn question(asked: &Value) -> Option<(String, Question)> {
    let choice = |option: &Value| {
        Some(Choice { label: text(&option["label"])?, description: text(&option["description"]) })
    };
    let options = match &asked["options"] {
        Value::Null => Vec::new(),
        options => options.as_array()?.iter().map(choice).collect::<Option<_>>()?,
    };
    // The model's questions always take free text. One with fixed options is Codex's own, and may
    // approve something that it does not show.
    let takes_text = asked["isOther"] == true || options.is_empty();
    let is_supported = takes_text && asked["isSecret"] != true && sets_only(asked, QUESTION_FIELDS);
    let question = Question { text: text(&asked["question"])?, options };
    Some((text(&asked["id"])?, question)).filter(|_| is_supported)
}

/// An answer as Codex's terminal words it.
fn words(question: &Question, answer: &QuestionAnswer) -> Option<Vec<String>> {
    match answer {
        QuestionAnswer::Options(chosen) => {
            let &[index] = &chosen[..] else { return None };
            Some(vec![question.options.get(index)?.label.clone()])
        }
        QuestionAnswer::Text(text) => {
            let no_option = (!question.options.is_empty()).then(|| "None of the above".into());
            Some(no_option.into_iter().chain([format!("user_note: {text}")]).collect())
        }
    }
}
