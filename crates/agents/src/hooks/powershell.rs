//! The command line that we put in an agent's hooks on Windows, where PowerShell runs them.
//!
//! The PowerShell code has no double quote, since those are lost when it is passed to PowerShell.

use super::HookAgent;

/// The text before and after the call. It makes the hook succeed silently even if deskimp has been
/// removed.
const GUARD: (&str, &str) = ("try { ", " } catch {}; exit 0");
/// The text before and after the guard where the agent may use any shell, or pipes into the line.
/// It makes one simple command, which means the same to cmd, PowerShell and Git Bash.
const OWN_SHELL: (&str, &str) = ("powershell -NoProfile -Command \"", "\"");
/// One of those shells would act on these even between double quotes.
const OUTER_SPECIALS: [char; 7] = ['$', '`', '%', '!', '“', '”', '„'];

pub fn line(program: &str, agent: HookAgent, event: &str) -> String {
    let guarded =
        |program| format!("{}& {program} hook {} {event}{}", GUARD.0, agent.name(), GUARD.1);
    if !agent.pipes_into_command() {
        return guarded(quoted(program, &[]));
    }
    // Git Bash would halve the backslashes that start a network path.
    let program = quoted(&program.replace('\\', "/"), &OUTER_SPECIALS);
    format!("{}{}{}", OWN_SHELL.0, guarded(program), OWN_SHELL.1)
}

pub fn is_ours(line: &str, agent: HookAgent) -> bool {
    let inner = line.strip_prefix(OWN_SHELL.0).and_then(|rest| rest.strip_suffix(OWN_SHELL.1));
    let code = if agent.pipes_into_command() { inner } else { Some(line) };
    let is_guarded = |code: &str| code.starts_with(GUARD.0) && code.ends_with(GUARD.1);
    code.is_some_and(|code| is_guarded(code) && code.contains(&format!(" hook {} ", agent.name())))
        || is_unguarded(line, agent)
}

/// Whether this is our line, or the code that the line passes to PowerShell.
pub fn is_ours_or_its_code(text: &str, agent: HookAgent) -> bool {
    is_ours(text, agent) || is_ours(&format!("{}{text}{}", OWN_SHELL.0, OWN_SHELL.1), agent)
}

/// Whether this is the line that earlier releases wrote for an agent that pipes into it.
pub fn is_unguarded(line: &str, agent: HookAgent) -> bool {
    line.rsplit_once(&format!(" hook {} ", agent.name())).is_some_and(|(call, event)| {
        agent.pipes_into_command()
            && (is_bare(call) || call.starts_with("& "))
            && call.to_lowercase().contains("deskimp")
            && event.chars().all(char::is_alphabetic)
    })
}

/// Whether a path needs no quotes in any shell.
fn is_bare(path: &str) -> bool {
    path.chars().all(|c| c.is_ascii_alphanumeric() || ":/._-".contains(c))
}

/// Quotes a word for PowerShell. The `hidden` characters are written as their numbers.
fn quoted(word: &str, hidden: &[char]) -> String {
    let mut quoted = String::from("'");
    for character in word.chars() {
        match character {
            _ if hidden.contains(&character) => {
                quoted += &format!("'+[char]{}+'", u32::from(character));
            }
            // Curly quotes end a string too.
            '\'' | '‘' | '’' | '‚' | '‛' => quoted.extend([character; 2]),
            // Gemini expands `$NAME` in its settings before any shell sees the quotes.
            '$' => quoted.push_str("$'+'"),
            _ => quoted.push(character),
        }
    }
    if word.contains('$') || word.contains(hidden) { format!("({quoted}')") } else { quoted + "'" }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agents() -> [HookAgent; 3] {
        ["codex", "cursor", "gemini"].map(|name| HookAgent::named(name).unwrap())
    }

    #[test]
    fn odd_paths_are_quoted_and_every_line_is_known_again() {
        let [codex, cursor, gemini] = agents();
        let in_own_shell = |program| {
            format!(
                r#"powershell -NoProfile -Command "try {{ & {program} hook cursor stop }} catch {{}}; exit 0""#
            )
        };
        let odd = r"C:\Zoë’s $x\it's\deskimp.exe";
        let call = r"& ('C:\Zoë’’s $'+'x\it''s\deskimp.exe')";
        let cases = [
            (odd, gemini, format!("try {{ {call} hook gemini stop }} catch {{}}; exit 0")),
            (odd, cursor, in_own_shell("('C:/Zoë’’s '+[char]36+'x/it''s/deskimp.exe')")),
            (r"C:\5%\deskimp.exe", cursor, in_own_shell("('C:/5'+[char]37+'/deskimp.exe')")),
            (r"C:\R&D (x86)\deskimp.exe", cursor, in_own_shell("'C:/R&D (x86)/deskimp.exe'")),
        ];
        for (program, agent, expected) in cases {
            assert_eq!(line(program, agent, "stop"), expected);
            assert!(is_ours(&expected, agent) && !is_ours(&expected, codex));
        }
    }

    #[test]
    fn the_lines_of_earlier_releases_are_known_and_the_users_own_are_not() {
        let [_, cursor, _] = agents();
        for ours in
            ["C:/bin/deskimp.exe hook cursor stop", r"& 'C:\a b\deskimp.exe' hook cursor stop"]
        {
            assert!(is_ours(ours, cursor), "{ours}");
        }
        for theirs in [
            "other.exe hook cursor stop",
            "log | deskimp hook cursor stop",
            r#"powershell -NoProfile -Command "deskimp hook cursor stop""#,
        ] {
            assert!(!is_ours(theirs, cursor), "{theirs}");
        }
    }
}
