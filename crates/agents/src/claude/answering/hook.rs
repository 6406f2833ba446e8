//! What `deskimp hook claude` does, in the process that Claude Code starts.
//!
//! Where no terminal shows a dialog, Claude Code waits for its hooks. The pet may be stopped, so the
//! hook itself makes sure that it holds nothing up.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use deskimp_core::agents::CLAUDE;
use deskimp_os::paths::Paths;
use deskimp_os::{processes, text_file};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::claude::session_file::{MAX_SESSION_FILE_BYTES, SessionFile, SessionStatus};
use crate::hooks::{self, CLAUDE_HOOKS};
use crate::{ancestry, waiting_hook};

const EVENT: &str = "PermissionRequest";
const MAX_INPUT_BYTES: u64 = 64 << 20;
/// How long the session file may take to say that the dialog is open.
const STATUS_LAG: Duration = Duration::from_secs(2);
const STATUS_POLL: Duration = Duration::from_millis(10);

/// The fields that we use of the hook's input.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PermissionRequest {
    hook_event_name: String,
    pub session_id: String,
    /// Only a sub-agent's request has one.
    agent_id: Option<Value>,
    pub cwd: Option<String>,
    pub permission_mode: String,
    pub tool_name: String,
    pub tool_input: Value,
    pub permission_suggestions: Value,
    /// When the session's wait began, in milliseconds since 1970. Our hook adds this.
    wait_began: Option<u64>,
}

impl PermissionRequest {
    /// `None` for a request that is never answered from the pet.
    pub fn wait_began(&self) -> Option<SystemTime> {
        let since = Duration::from_millis(self.wait_began.filter(|_| self.is_main_agents())?);
        SystemTime::UNIX_EPOCH.checked_add(since)
    }

    fn is_main_agents(&self) -> bool {
        self.hook_event_name == EVENT && self.agent_id.is_none()
    }
}

/// Reads Claude Code's request whole, and waits for the user's answer. Returns what to print, or
/// `None` to leave the request to the terminal.
pub fn run(input: impl Read) -> Option<String> {
    let input = BufReader::new(input.take(MAX_INPUT_BYTES));
    let mut request =
        PermissionRequest::deserialize(&mut serde_json::Deserializer::from_reader(input))
            .ok()
            .filter(PermissionRequest::is_main_agents)?;
    let paths = Paths::from_environment().ok()?;
    let began = wait_for_dialog(&session_file_path(&paths.claude_home)?, &request.session_id)?;
    request.wait_began =
        began.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_millis().try_into().ok();
    let decision = waiting_hook::ask(&paths, CLAUDE.name, serde_json::to_value(request).ok()?)?;
    Some(in_ascii(&json!({"hookSpecificOutput": {"hookEventName": EVENT, "decision": decision}})))
}

/// The session file of the process that started this hook, unless that process takes its prompts
/// from a command line or a program.
fn session_file_path(home: &Path) -> Option<PathBuf> {
    let mut ancestors = ancestry::ancestors(std::process::id());
    let is_shell = |&pid: &u32| hooks::is_hook_shell(&processes::arguments(pid), CLAUDE_HOOKS);
    let agent = ancestors.find(|pid| !is_shell(pid))?;
    let is_headless =
        |word: &String| word == "-p" || word == "--print" || word.starts_with("--input-format");
    let path = home.join("sessions").join(format!("{agent}.json"));
    (!processes::arguments(agent).iter().any(is_headless)).then_some(path)
}

/// Waits until the session says that it waits for the user, and returns since when.
fn wait_for_dialog(path: &Path, session_id: &str) -> Option<SystemTime> {
    let start = Instant::now();
    while start.elapsed() < STATUS_LAG {
        // It may be half written.
        if let Some(file) =
            SessionFile::parse(&text_file::read_bytes(path, MAX_SESSION_FILE_BYTES).ok()?)
        {
            if file.is_headless || file.session_id != session_id {
                return None;
            }
            if file.status == Some(SessionStatus::Waiting) && !file.is_in_dialog() {
                return file.status_since;
            }
        }
        sleep(STATUS_POLL);
    }
    None
}

/// JSON that no shell's code page can change on its way to Claude Code.
fn in_ascii(value: &Value) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    value.to_string().encode_utf16().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_output_is_ascii_and_means_the_same() {
        let value = json!({"Größe?": "🦀 \"\\\n"});
        let text = in_ascii(&value);
        assert!(text.is_ascii());
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), value);
    }
}
