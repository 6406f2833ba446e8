//! Finding the installed agents, and making the arguments that give one its first prompt.

use std::path::PathBuf;

use deskimp_agents::codex;
use deskimp_core::agents::{self, AGENTS, AgentInfo, PrivateInput};
use deskimp_os::paths::Paths;
use deskimp_os::{IS_WINDOWS, program};

use super::route::{Route, opencode_settings};

/// An agent that is installed on this computer.
#[derive(Debug, Clone, PartialEq)]
pub struct Agent {
    /// Its name, as in the `ask_agent` setting.
    pub name: &'static str,
    pub label: &'static str,
    pub program: PathBuf,
    pub route: Route,
    /// The option that takes the prompt on its command line. With `None`, the prompt is an operand.
    option: Option<&'static str>,
}

/// The installed agents, with the one named `first` at the front.
pub fn installed(paths: &Paths, first: Option<&str>) -> Vec<Agent> {
    let folders = program::install_folders(&paths.home);
    let find = |info: &AgentInfo| {
        Some(Agent {
            name: info.name,
            label: info.label,
            program: program::find(info.program.as_ref(), &folders)?,
            route: route(info, paths),
            option: info.prompt_option,
        })
    };
    let mut agents: Vec<_> = AGENTS.iter().filter_map(find).collect();
    agents.sort_by_key(|agent| Some(agent.name) != first);
    agents
}

/// What to tell the user when no agent is installed.
pub fn none_found() -> String {
    let choices = agents::one_of(AGENTS.iter().map(|agent| agent.label));
    format!("No agent was found. Install {choices}, and put it on PATH.")
}

/// What to tell the user when the agent of this name is not installed.
pub fn not_found(name: &str) -> String {
    let program =
        AGENTS.iter().find(|agent| agent.name == name).map_or(name, |agent| agent.program);
    format!("{} was not found; install it, and put `{program}` on PATH", agents::label(name))
}

/// The most private way to give this agent a prompt that works here.
fn route(agent: &AgentInfo, paths: &Paths) -> Route {
    match agent.private_input {
        // On Windows, other users cannot read a process's command line.
        _ if IS_WINDOWS => Route::CommandLine,
        Some(PrivateInput::StandardInput) => Route::StandardInput,
        Some(PrivateInput::CodexDaemon) if codex::uses_daemon(&paths.codex_home) => {
            Route::CodexDaemon
        }
        Some(PrivateInput::OpenCodeCommand) if opencode_settings().is_some() => {
            Route::OpenCodeCommand
        }
        _ => Route::CommandLine,
    }
}

impl Agent {
    /// The arguments that carry the prompt. There are none if it goes by another route.
    pub fn arguments(&self, prompt: &str) -> Vec<String> {
        if self.route != Route::CommandLine {
            return Vec::new();
        }
        // Some parsers look for a subcommand even after `--`, and some take the quotes off an
        // option's value. A space at the end stops both, and means nothing to a model.
        let could_be_misread = match self.option {
            None => !prompt.contains(char::is_whitespace),
            Some(_) => ['"', '\''].iter().any(|&it| prompt.starts_with(it) && prompt.ends_with(it)),
        };
        // To Codex and others, a `!` in the very first place makes the rest a shell command.
        let space = |is_needed| if is_needed { " " } else { "" };
        let prompt =
            format!("{}{prompt}{}", space(prompt.starts_with('!')), space(could_be_misread));
        match self.option {
            None => vec!["--".into(), prompt],
            Some(option) => vec![format!("{option}={prompt}")],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prompt_is_never_an_option_or_a_command() {
        let cases: [(_, _, &[&str]); 8] = [
            (None, "!important is bad", &["--", " !important is bad"]),
            (Some("--prompt"), "![a](b)", &["--prompt= ![a](b)"]),
            (None, "fix it", &["--", "fix it"]),
            (None, "logout", &["--", "logout "]),
            (None, "--help", &["--", "--help "]),
            (Some("--prompt"), "--help", &["--prompt=--help"]),
            (Some("--prompt"), "a=b\nc", &["--prompt=a=b\nc"]),
            (Some("--prompt"), "'a' or 'b'", &["--prompt='a' or 'b' "]),
        ];
        for (option, prompt, expected) in cases {
            let route = Route::CommandLine;
            let agent = Agent { name: "", label: "", program: PathBuf::new(), route, option };
            assert_eq!(agent.arguments(prompt), expected);
        }
    }
}
