//! Real terminals, tabs and multiplexers: where a click leads, and what counts as seen.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;

use deskimp_core::model::geometry::Point;
use serde_json::json;
use testkit::desktop::{CORNER, Desk, Process, TabbedTerminal, Window, stays, until, wait_for};

use crate::cards::{state, wait_for_card};

const DESKIMP: &str = env!("CARGO_BIN_EXE_deskimp");

crate::on_both_desktops!(a_switch_to_its_tmux_window_clears_a_card);

crate::once!(
    a_reattached_screen_leads_to_its_new_terminal_and_to_its_window,
    a_renumbered_screen_window_is_not_taken_for_the_one_with_its_old_number,
    a_closed_terminal_leads_nowhere_and_its_card_stays,
    a_background_tab_keeps_its_card_until_the_user_switches_to_it,
    a_click_selects_a_tab_only_if_it_can_be_told_from_the_others,
    a_scripts_lineage_leads_to_its_window_and_a_card_without_one_just_clears
);

/// Starts the pet, and writes two scripts for terminals. `job.sh` runs a job until there is a file
/// named `end`, and `idle.sh` does nothing. Each sets a title.
fn start(desk: &mut Desk) {
    let job = format!(
        r#"printf '\033]0;Fix the till\007'; echo $$ >shell
        "{DESKIMP}" exec --title 'Fix the till' -- sh -c 'until [ -e end ]; do sleep 0.05; done'
        exec cat"#
    );
    desk.home.write("job.sh", job);
    desk.home.write("idle.sh", r"printf '\033]0;Idle\007'; exec cat");
    desk.start();
}

#[track_caller]
fn finish_job_unseen(desk: &Desk) {
    wait_for("the job runs", || state(desk) == "working");
    desk.home.write("end", "");
    wait_for("the job ends", || state(desk) == "review");
    // A review that counts as seen lasts about a second.
    (0..2).for_each(|_| stays("its card stays", || state(desk) == "review"));
}

/// Clicks the card, and checks that it stays, with a line that says why.
#[track_caller]
fn click_in_vain(desk: &Desk, expected_focus: Window) {
    let plain = wait_for_card(desk);
    desk.click(plain.center(), 1);
    wait_for("the card gains a line", || wait_for_card(desk).height > plain.height);
    wait_for("the focus is right", || desk.active_window() == expected_focus);
    stays("the card stays", || state(desk) == "review" && desk.active_window() == expected_focus);
    desk.point_at(Point::new(5, 790));
}

#[track_caller]
fn click_through_to(desk: &Desk, window: Window) {
    desk.activate(desk.app);
    desk.click(CORNER.center(), 1);
    wait_for("the click leads there and clears", || {
        desk.active_window() == window && state(desk) == "idle"
    });
    desk.point_at(Point::new(5, 790));
}

fn a_switch_to_its_tmux_window_clears_a_card(mut desk: Desk) {
    start(&mut desk);
    // The server ends with the terminal.
    desk.home.write("tmux.conf", "set -g exit-unattached on\n");
    let socket = desk.home.path("tmux").display().to_string();
    let tmux = ["tmux", "-S", &socket, "-f", "tmux.conf", "new-session", "sh job.sh"];
    let (_terminal, window) = desk.open_terminal(&tmux);
    wait_for("the job runs", || state(&desk) == "working");
    desk.tool("tmux", &["-S", &socket, "new-window", "cat"]);
    finish_job_unseen(&desk);

    desk.tool("tmux", &["-S", &socket, "select-window", "-t", "%0"]);
    wait_for("the card clears", || state(&desk) == "idle");
    assert_eq!(desk.focus(), window);
}

/// A GNU screen in the scratch home. It would outlive its terminals, so it is ended with the test.
struct ScreenSession<'a>(&'a Desk);

impl ScreenSession<'_> {
    /// A command line for screen. The pet doesn't have this `SCREENDIR`.
    const LINE: &'static str = "SCREENDIR=~/screens screen -c /dev/null -S work";

    #[track_caller]
    fn run(&self, arguments: &str) {
        self.0.tool("sh", &["-c", &format!("{} {arguments}", Self::LINE)]);
    }

    fn open_terminal(&self, arguments: &str) -> (Process, Window) {
        self.0.open_terminal(&["sh", "-c", &format!("{} {arguments}; exec cat", Self::LINE)])
    }
}

impl Drop for ScreenSession<'_> {
    fn drop(&mut self) {
        let _ = self.0.home.command("sh", &["-c", &format!("{} -X quit", Self::LINE)]).output();
    }
}

fn a_reattached_screen_leads_to_its_new_terminal_and_to_its_window(mut desk: Desk) {
    start(&mut desk);
    let screen = ScreenSession(&desk);
    let (_first, _) = screen.open_terminal("sh job.sh");
    wait_for("the job runs", || state(&desk) == "working");
    screen.run("-X screen sh idle.sh");
    screen.run("-X detach");
    finish_job_unseen(&desk);
    desk.activate(desk.app);
    click_in_vain(&desk, desk.app);

    let (_second, second) = screen.open_terminal("-r");
    wait_for("it shows the other window", || desk.title_of(second) == "Idle");
    stays("the card stays", || state(&desk) == "review");
    click_through_to(&desk, second);
    wait_for("it shows the job's window", || desk.title_of(second) == "Fix the till");
}

/// The windows run one command, as shells do, so only their titles tell them apart.
fn a_renumbered_screen_window_is_not_taken_for_the_one_with_its_old_number(mut desk: Desk) {
    start(&mut desk);
    desk.home.write("either.sh", "if [ $WINDOW = 0 ]; then . ./job.sh; else . ./idle.sh; fi");
    let job = fs::read_to_string(desk.home.path("job.sh")).unwrap();
    desk.home.write("job.sh", job.replace("exec cat", "cat"));
    desk.home.write("idle.sh", r"printf '\033]0;Idle\007'; cat");
    let screen = ScreenSession(&desk);
    let (_terminal, window) = screen.open_terminal("sh either.sh");
    wait_for("the job runs", || state(&desk) == "working");
    screen.run("-X screen sh either.sh");
    wait_for("it shows the other window", || desk.title_of(window) == "Idle");
    screen.run("-p 1 -X number 0");
    finish_job_unseen(&desk);

    click_through_to(&desk, window);
    wait_for("it shows the job's window", || desk.title_of(window) == "Fix the till");
}

fn a_closed_terminal_leads_nowhere_and_its_card_stays(mut desk: Desk) {
    start(&mut desk);
    // The job's terminal is started from another.
    let launch = "xterm -geometry 60x20+0+0 -e sh job.sh; touch closed; exec cat";
    let (_launcher, _) = desk.open_terminal(&["sh", "-c", launch]);
    wait_for("the job's terminal has the focus", || desk.title_of(desk.focus()) == "Fix the till");
    desk.activate(desk.app);
    finish_job_unseen(&desk);

    desk.tool("kill", &[fs::read_to_string(desk.home.path("shell")).unwrap().trim()]);
    wait_for("its terminal closes", || desk.home.path("closed").exists());
    desk.activate(desk.app);
    click_in_vain(&desk, desk.app);
}

/// Runs this command line in the first of two tabs, and shows the second.
fn open_behind_a_tab(desk: &Desk, line: &str) -> TabbedTerminal {
    let command = |program: &str| desk.home.command(program, &[]);
    let terminal = TabbedTerminal::open(desk, command, &[line, "sh idle.sh"]);
    terminal.switch_to(desk, 2, "Idle");
    terminal
}

fn a_background_tab_keeps_its_card_until_the_user_switches_to_it(mut desk: Desk) {
    start(&mut desk);
    let terminal = open_behind_a_tab(&desk, "sh job.sh");
    finish_job_unseen(&desk);
    terminal.switch_to(&desk, 1, "Fix the till");
    wait_for("the card clears", || state(&desk) == "idle");
}

fn a_click_selects_a_tab_only_if_it_can_be_told_from_the_others(mut desk: Desk) {
    start(&mut desk);
    // The job's tab loses its title, and gets it back later.
    let untitled = r"sh job.sh & until [ -e end ]; do sleep 0.05; done; printf '\033]0;Other\007'
        until [ -e named ]; do sleep 0.05; done; printf '\033]0;Fix the till\007'; rm named; exec cat";
    desk.home.write("untitled.sh", untitled);
    let terminal = open_behind_a_tab(&desk, "sh untitled.sh");
    finish_job_unseen(&desk);
    desk.activate(desk.app);
    click_in_vain(&desk, terminal.window);
    wait_for("the user's tab is in front again", || desk.title_of(terminal.window) == "Idle");

    desk.home.write("named", "");
    wait_for("the title is set", || !desk.home.path("named").exists());
    stays("the card stays", || state(&desk) == "review");
    click_through_to(&desk, terminal.window);
    assert_eq!(desk.title_of(terminal.window), "Fix the till");
}

fn a_scripts_lineage_leads_to_its_window_and_a_card_without_one_just_clears(mut desk: Desk) {
    start(&mut desk);
    let (terminal, window) = desk.open_terminal(&["sh", "-c", "echo $$ >shell; exec cat"]);
    let shell: u32 = until("the shell starts", || {
        fs::read_to_string(desk.home.path("shell")).ok()?.trim().parse().ok()
    });
    let lineages =
        [json!({"pids": [shell, terminal.id()]}), json!({"pids": [shell], "window": window})];
    for lineage in lineages {
        desk.activate(desk.app);
        let mut socket =
            UnixStream::connect(desk.home.path(".local/state/deskimp/control.sock")).unwrap();
        writeln!(socket, "{}", json!({"command": "state", "state": "failed", "lineage": lineage}))
            .unwrap();
        assert!(BufReader::new(socket).lines().next().unwrap().unwrap().contains("true"));
        stays("the card stays", || state(&desk) == "failed");
        click_through_to(&desk, window);
    }

    desk.home.run(&["state", "failed", "--id", "plain"]);
    stays("the card stays", || state(&desk) == "failed");
    click_through_to(&desk, desk.app);
}
