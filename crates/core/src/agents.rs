//! The table of coding agents: what each is called, and how to start it with a prompt.
//!
//! An agent that reports through hooks also has a file in `crates/agents/src/hooks/agents/`.

/// One coding agent's names and command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AgentInfo {
    /// Its name in commands, settings and JSON.
    pub name: &'static str,
    /// Its name as shown to people.
    pub label: &'static str,
    /// The command that starts it.
    pub program: &'static str,
    /// The folder of its npm package, or its program's name if it has none.
    pub package: &'static str,
    /// The option that gives it a first prompt. With `None`, the prompt is an operand.
    pub prompt_option: Option<&'static str>,
    /// How else it takes a first prompt, if it can.
    pub private_input: Option<PrivateInput>,
}

/// A way to give an agent its prompt that other users cannot read, unlike a command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PrivateInput {
    StandardInput,
    CodexDaemon,
    OpenCodeCommand,
}

/// An agent that is on this computer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FoundAgent {
    pub info: &'static AgentInfo,
    /// Whether it goes unseen until `deskimp connect` is run.
    pub needs_connect: bool,
}

/// Every agent that deskimp knows, in the order in which the prompt offers them.
pub const AGENTS: &[AgentInfo] = &[CODEX, CLAUDE, GEMINI, COPILOT, CURSOR, OPENCODE];

pub const CODEX: AgentInfo = AgentInfo {
    name: "codex",
    label: "Codex",
    program: "codex",
    package: "codex",
    prompt_option: None,
    private_input: Some(PrivateInput::CodexDaemon),
};

pub const CLAUDE: AgentInfo = AgentInfo {
    name: "claude",
    label: "Claude Code",
    program: "claude",
    package: "claude-code",
    prompt_option: None,
    private_input: Some(PrivateInput::StandardInput),
};

pub const GEMINI: AgentInfo = AgentInfo {
    name: "gemini",
    label: "Gemini CLI",
    program: "gemini",
    package: "gemini-cli",
    prompt_option: Some("--prompt-interactive"),
    private_input: None,
};

pub const COPILOT: AgentInfo = AgentInfo {
    name: "copilot",
    label: "Copilot CLI",
    program: "copilot",
    package: "copilot",
    prompt_option: Some("--interactive"),
    private_input: None,
};

pub const CURSOR: AgentInfo = AgentInfo {
    name: "cursor",
    label: "Cursor",
    // It is also installed as `agent`, but other programs use that name too.
    program: "cursor-agent",
    package: "cursor-agent",
    prompt_option: None,
    private_input: None,
};

pub const OPENCODE: AgentInfo = AgentInfo {
    name: "opencode",
    label: "OpenCode",
    program: "opencode",
    package: "opencode-ai",
    prompt_option: Some("--prompt"),
    private_input: Some(PrivateInput::OpenCodeCommand),
};

/// What a card calls the agent of this name. An unknown name is returned as it is.
pub fn label(name: &str) -> &str {
    match name {
        "exec" => "Command",
        "script" => "Script",
        _ => AGENTS.iter().find(|agent| agent.name == name).map_or(name, |agent| agent.label),
    }
}

/// Joins agents' names for a sentence, as in "a, b or c".
pub fn one_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.into_iter().collect();
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_names_get_a_label_and_others_stay() {
        let labels = ["claude", "exec", "script", "make"].map(label);
        assert_eq!(labels, ["Claude Code", "Command", "Script", "make"]);
    }

    #[test]
    fn names_are_listed_as_a_choice() {
        assert_eq!([one_of(["a"]), one_of(["a", "b", "c"])], ["a", "a, b or c"]);
    }
}
