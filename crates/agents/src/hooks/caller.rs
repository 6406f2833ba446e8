//! Finding the agent among a hook's ancestors.

use deskimp_core::activity::Launch;
use deskimp_core::agents::{GEMINI, OPENCODE};
use deskimp_core::model::location::ProcessAncestry;
use deskimp_core::protocol::MAX_LINEAGE_BYTES;
use deskimp_os::processes;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::HookAgent;
use crate::launch::{self, RUNTIMES};

const SHELLS: [&str; 9] = ["sh", "bash", "dash", "zsh", "fish", "ksh", "cmd", "powershell", "pwsh"];
/// Where a payload holds its [`Caller`].
const KEY: &str = "deskimp_caller";

/// The agent's process that ran a hook.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caller {
    /// `None` if the agent was not recognised among the hook's ancestors.
    pub pid: Option<u32>,
    /// Leads to the agent's window.
    pub lineage: Option<ProcessAncestry>,
    /// How it was started, if it is a headless run such as `gemini -p`.
    pub launch: Option<Launch>,
}

impl Caller {
    /// Looks for the agent among this process's ancestors.
    ///
    /// An activity is removed when its process ends, so a short-lived wrapper must never be taken
    /// for the agent.
    pub fn identify(agent: HookAgent) -> Self {
        let mut ancestry = crate::ancestry::of(std::process::id());
        let found =
            (ancestry.pids.iter().map(|&pid| processes::arguments(pid)).enumerate().skip(1))
                .find(|(_, arguments)| !SHELLS.contains(&program(arguments).as_str()))
                .filter(|(_, arguments)| runs(agent, arguments));
        ancestry.pids.drain(..found.as_ref().map_or(1, |(depth, _)| *depth));
        let Some((_, arguments)) = found else {
            return Self { lineage: Some(ancestry), ..Self::default() };
        };
        let pid = ancestry.pids[0];
        let has_terminal = processes::has_terminal(pid) != Some(false);
        let launch = is_headless(agent, &arguments, has_terminal).then(|| launch::of(pid));
        Self { pid: Some(pid), lineage: Some(ancestry), launch }
    }

    /// Stores this in a payload, which must be a JSON object.
    pub fn add_to(&self, payload: &mut Value) {
        payload[KEY] = serde_json::to_value(self).unwrap_or_default();
    }

    /// The caller that [`Self::add_to`] stored, or else an unknown one.
    pub fn named_in(payload: &Value) -> Self {
        let mut caller = Self::deserialize(&payload[KEY]).unwrap_or_default();
        // The pet would refuse the whole report.
        caller.lineage.take_if(|lineage| lineage.bytes() > MAX_LINEAGE_BYTES);
        caller
    }

    /// Whether it runs one prompt and exits, with nobody to answer it.
    pub fn is_headless(&self) -> bool {
        self.launch.is_some()
    }
}

/// Whether the agent with this command line runs one prompt and exits.
fn is_headless(agent: HookAgent, arguments: &[String], has_terminal: bool) -> bool {
    let words = || arguments.iter().skip(1).take_while(|word| *word != "--");
    let has_option = |names: &[&str]| {
        words().any(|word| names.contains(&word.split('=').next().unwrap_or_default()))
    };
    match *agent.info {
        // With `--acp`, an editor holds the conversation.
        GEMINI if has_option(&["-i", "--prompt-interactive", "--acp", "--experimental-acp"]) => {
            false
        }
        GEMINI => !has_terminal || has_option(&["-p", "--prompt"]),
        OPENCODE => {
            words().any(|word| word == "run") && !has_option(&["-i", "--interactive", "--prompt"])
        }
        _ => false,
    }
}

/// Whether a command line is this agent's, either directly or as a script run by Node or Bun.
fn runs(agent: HookAgent, arguments: &[String]) -> bool {
    let is_named = |word: &str| word.to_lowercase().contains(agent.name());
    let script = arguments.iter().skip(1).find(|argument| !argument.starts_with('-'));
    let program = program(arguments);
    is_named(&program)
        || (RUNTIMES.contains(&program.as_str()) && script.is_some_and(|path| is_named(path)))
}

/// The short name of a command line's program.
fn program(arguments: &[String]) -> String {
    let name = arguments.first().map(|path| processes::short_name(path));
    // A login shell's name begins with a dash.
    name.unwrap_or_default().trim_start_matches('-').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_headless_run_is_told_from_a_conversation() {
        for (agent, line, has_terminal, expected) in [
            ("gemini", "node gemini -p hi", true, true),
            ("gemini", "node gemini --prompt=hi", true, true),
            ("gemini", "node gemini hi", false, true),
            ("gemini", "node gemini hi", true, false),
            ("gemini", "node gemini --prompt-interactive=-p", true, false),
            ("gemini", "node gemini --acp", false, false),
            ("opencode", "opencode --log-level WARN run hi", true, true),
            ("opencode", "opencode run -- -i", true, true),
            ("opencode", "opencode run --interactive", true, false),
            ("opencode", "opencode --prompt run", true, false),
            ("opencode", "opencode serve", false, false),
        ] {
            let arguments: Vec<_> = line.split(' ').map(String::from).collect();
            let agent = HookAgent::named(agent).unwrap();
            assert_eq!(is_headless(agent, &arguments, has_terminal), expected, "{line}");
        }
    }
}
