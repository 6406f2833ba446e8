//! The command line that we put in an agent's hooks. Windows' version is in `powershell`.

use deskimp_os::IS_WINDOWS;

use super::{HookAgent, powershell};

/// The start of every line. It makes the hook succeed silently even if deskimp has been removed. It
/// is one simple command, so it means the same in every shell. It also marks an entry as ours.
const GUARD: &str = r#"/bin/sh -c '"$0" "$@" 2>/dev/null || true' "#;

/// The command line that runs `program` for an event.
pub fn line(program: &str, agent: HookAgent, event: &str) -> String {
    if IS_WINDOWS {
        return powershell::line(program, agent, event);
    }
    format!("{GUARD}{} hook {} {event}", quoted(program), agent.name())
}

/// Whether `connect` wrote this command line, even if the user has since added to it.
pub fn is_ours(line: &str, agent: HookAgent) -> bool {
    if IS_WINDOWS {
        return powershell::is_ours(line, agent);
    }
    line.starts_with(GUARD) && line.contains(&format!(" hook {} ", agent.name()))
}

/// Whether a process with these arguments is one of the shells that our command line runs in.
pub fn is_hook_shell(arguments: &[String], agent: HookAgent) -> bool {
    match arguments {
        [.., code] if IS_WINDOWS => powershell::is_ours_or_its_code(code, agent),
        [_, option, code, ..] if option == "-c" => {
            is_ours(code, agent) || GUARD == format!("/bin/sh -c '{code}' ")
        }
        _ => false,
    }
}

/// Whether `written` is exactly what [`line`] gives, for any path of the program, or what an
/// earlier release wrote in its place.
pub fn is_unchanged(written: &str, agent: HookAgent, event: &str) -> bool {
    let program_in = |stand_in: &str| {
        let pattern = line(stand_in, agent, event);
        let (before, after) = pattern.split_once(stand_in)?;
        written.strip_prefix(before)?.strip_suffix(after)
    };
    // A path is quoted only where it needs to be.
    program_in("PLAIN").is_some_and(|program| !program.contains(char::is_whitespace))
        || program_in("WITH SPACE").is_some()
        || (IS_WINDOWS && powershell::is_unguarded(written, agent))
}

/// Quotes a word so that any Unix shell reads it back unchanged.
pub fn quoted(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        return word.into();
    }
    let mut quoted = String::from("'");
    for character in word.chars() {
        match character {
            // fish reads a backslash as an escape even between single quotes.
            '\'' | '\\' => quoted.extend(['\'', '\\', character, '\'']),
            // Gemini expands `$NAME` in its settings before any shell sees the quotes.
            '$' => quoted.push_str("$''"),
            _ => quoted.push(character),
        }
    }
    quoted + "'"
}
