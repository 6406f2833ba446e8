//! GNU screen. It answers for one terminal: the one that was attached last.
//!
//! `WINDOW` keeps the number that a window had when it opened, and screen tells neither a window's
//! process nor its terminal device. So a window is recognised by its command.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use deskimp_core::activity::window::{PaneClient, PaneState};
use deskimp_core::model::location::{Multiplexer, Pane};
use deskimp_os::processes::{self, Variables};
use deskimp_os::terminal_session;

use super::command;

/// Divides the fields of an answer. screen would change a control character.
const SEPARATOR: &str = "<deskimp>";

/// The windows of one session.
#[derive(Debug)]
pub struct ScreenWindows(Vec<ScreenWindow>);

#[derive(Debug)]
struct ScreenWindow {
    number: String,
    /// The command line that it was opened with.
    command: String,
    title: String,
}

/// The terminal that screen answers for.
#[derive(Debug)]
pub struct ScreenDisplay {
    /// The pid of its client. With no terminal attached, screen gives the server's.
    client: u32,
    /// The number of the window in front.
    window: String,
}

/// Reads `STY`, which is `SERVER_PID.NAME`, and `WINDOW`.
pub fn pane(variables: &Variables) -> Option<Pane> {
    let server = variables.get("STY")?.split_once('.')?.0.parse().ok()?;
    Some(Pane {
        multiplexer: Multiplexer::Screen,
        // screen needs only the start of the socket's name, which outlasts a renaming.
        socket: Path::new(variables.get("SCREENDIR").unwrap_or("")).join(format!("{server}.")),
        id: variables.get("WINDOW")?.parse::<u32>().ok()?.to_string(),
        server: Some(server),
    })
}

pub fn display(pane: &Pane) -> Option<ScreenDisplay> {
    // The `@` keeps the answer off the user's screen.
    let answer = run(pane, &["-Q", "@echo", "-p", "%+p %n"])?;
    let (client, window) = answer.trim_end().split_once(' ')?;
    Some(ScreenDisplay { client: client.parse().ok()?, window: window.into() })
}

/// Asks about each window in turn. screen's `windows` command would show its answer to the user.
pub fn windows(pane: &Pane) -> ScreenWindows {
    let format = format!("%n{SEPARATOR}%h{SEPARATOR}%x");
    let describe = |number: &str| {
        let answer = run(pane, &["-p", number, "-Q", "@echo", "-p", &format])?;
        let mut fields = answer.splitn(3, SEPARATOR).map(|field| field.trim().to_owned());
        let number = fields.next().filter(|answered| answered == number)?;
        Some(ScreenWindow { number, title: fields.next()?, command: fields.next()? })
    };
    let list = run(pane, &["-Q", "@echo", "-p", "%w"]).unwrap_or_default();
    ScreenWindows(numbers_in(&list).into_iter().filter_map(describe).collect())
}

/// The numbers in a list of windows such as `0- bash  1*$ top`.
fn numbers_in(list: &str) -> BTreeSet<&str> {
    let entries = list.split("  ").map(str::trim_start);
    let numbers = entries.filter_map(|entry| entry.split(|it: char| !it.is_ascii_digit()).next());
    numbers.filter(|number| !number.is_empty()).collect()
}

pub fn select(pane: &Pane) {
    run(pane, &["-X", "select", &pane.id]);
}

impl ScreenWindows {
    pub fn title(&self, pane: &Pane) -> Option<String> {
        Some(self.0.iter().find(|window| window.number == pane.id)?.title.clone())
    }

    /// The windows that may be the one that was opened for `first_process`. There are none if screen
    /// has left some out, as it does with a long list or with groups.
    pub fn possible(&self, named: &Pane, first_process: Option<u32>) -> Vec<Pane> {
        let command = |pid: &u32| processes::arguments(*pid).join(" ");
        let running = named.server.map(terminal_session::held_by).unwrap_or_default();
        if self.0.len() < running.len() {
            return Vec::new();
        }
        let (own, others): (Vec<_>, Vec<_>) =
            running.into_iter().partition(|&pid| Some(pid) == first_process);
        let others: Vec<_> = others.iter().map(command).collect();
        let own = own.first().map(command);
        let numbers = self.numbers_running(own.as_deref(), &others);
        numbers.map(|number| Pane { id: number.into(), ..named.clone() }).collect()
    }

    /// The windows that may run the command line `own`, while the rest run `others`. A process may
    /// have changed its command line, and then it matches no window.
    fn numbers_running(&self, own: Option<&str>, others: &[String]) -> impl Iterator<Item = &str> {
        let is_own = move |window: &ScreenWindow| Some(&*window.command) == own;
        let is_anothers = |window: &ScreenWindow| others.contains(&window.command);
        let is_unique = self.0.iter().any(|window| is_own(window) && !is_anothers(window));
        let is_possible = move |window: &&ScreenWindow| {
            let opened = self.0.iter().filter(|it| it.command == window.command).count();
            let taken = others.iter().filter(|it| **it == window.command).count();
            own.is_none() || is_own(window) || !is_unique && taken < opened
        };
        self.0.iter().filter(is_possible).map(|window| &*window.number)
    }
}

impl ScreenDisplay {
    pub fn state(&self, pane: &Pane) -> PaneState {
        let client = PaneClient { pid: self.client, shows_pane: self.window == pane.id };
        let is_attached = Some(self.client) != pane.server;
        PaneState { clients: Vec::from_iter(is_attached.then_some(client)), session_name: None }
    }
}

fn run(pane: &Pane, arguments: &[&str]) -> Option<String> {
    // A query makes a socket whose name starts like the session's, which would confuse another.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let (folder, session) = (pane.socket.parent()?, pane.socket.file_name()?);
    command::run("screen", pane.server, |screen| {
        match folder.as_os_str().is_empty() {
            true => screen.env_remove("SCREENDIR"),
            false => screen.env("SCREENDIR", folder),
        };
        screen.arg("-S").arg(session).args(arguments);
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_told_from_flags_and_names() {
        assert_eq!(numbers_in("0- bash  12*$ top  -d 5  3 7z"), ["0", "12", "3"].into());
    }

    #[test]
    fn a_window_is_recognised_by_its_own_command_or_by_the_others() {
        let possible = |opened: &[&str], own, others: &[&str]| {
            let window = |(number, command): (usize, &&str)| ScreenWindow {
                number: number.to_string(),
                command: command.to_string(),
                title: String::new(),
            };
            let windows = ScreenWindows(opened.iter().enumerate().map(window).collect());
            let others: Vec<_> = others.iter().map(|it| it.to_string()).collect();
            windows.numbers_running(own, &others).collect::<String>()
        };
        assert_eq!(possible(&["bash", "codex", "top"], Some("codex"), &["-bash", "top"]), "1");
        assert_eq!(possible(&["bash", "codex"], Some("node codex"), &["bash"]), "1");
        assert_eq!(possible(&["bash", "top", "bash"], Some("bash"), &["top", "bash"]), "02");
        assert_eq!(possible(&["bash", "bash"], Some("claude"), &["bash"]), "01");
        assert_eq!(possible(&["bash", "sh -c bash"], Some("bash"), &["bash"]), "01");
        assert_eq!(possible(&["bash", "top"], None, &["bash", "top"]), "01");
    }
}
