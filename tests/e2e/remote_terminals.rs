//! Going to a remote thread, with real xterms, ssh and tmux, and an sshd of the test's own.

use std::fs;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::process::Stdio;

use deskimp_core::model::geometry::Point;
use deskimp_os::processes;
use testkit::desktop::{CORNER, Desk, Process, Window, stays, until, wait_for};
use testkit::fake_claude::{Claude, Config, prompt};
use testkit::home::Home;

use crate::cards::state;

crate::once!(a_click_leads_through_the_connection_that_shows_a_remote_thread);

/// Root's sshd needs a folder in `/run` and records logins, so it gets folders of its own.
const RUN_SSHD: &str = r#"[ "$(id -u)" != 0 ] && exec /usr/sbin/sshd "$@"
    exec unshare -m sh -c 'mount -t tmpfs none /run && mount -t tmpfs none /var/log &&
        mkdir /run/sshd && exec /usr/sbin/sshd "$@"' sh "$@""#;

/// Another home behind an sshd on loopback. The desk's `ssh -F ssh_config` knows it as `box` and as `alias`.
struct FarSide {
    home: Home,
    claude: Config,
}

impl FarSide {
    fn start(desk: &Desk) -> Self {
        let (home, claude) = (Home::new(), Config::new());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (folder, build) = (home.variable("HOME").to_owned(), testkit::build_folder());
        for key in ["host", "user"] {
            home.tool("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", key]);
        }
        let server = format!(
            "HostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nStrictModes no\n\
             AuthenticationMethods publickey\nPermitUserRC no\nPrintLastLog no\nLogLevel FATAL\n\
             SetEnv HOME={folder} XDG_RUNTIME_DIR={} CLAUDE_CONFIG_DIR={} PATH={}:/usr/bin:/bin\n",
            home.variable("XDG_RUNTIME_DIR"),
            claude.path("").display(),
            build.display(),
        );
        home.write("sshd_config", server);
        let host_key = fs::read_to_string(home.path("host.pub")).unwrap();
        home.write("known_hosts", format!("[127.0.0.1]:{port} {host_key}"));
        let client = format!(
            "Host box alias\nHostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user\n\
             IdentitiesOnly yes\nUserKnownHostsFile {folder}/known_hosts\nGlobalKnownHostsFile none\n"
        );
        desk.home.write("ssh_config", client);
        let config = desk.home.path("ssh_config");
        desk.home.configure(&format!("remotes = {{ box = ['ssh', '-F', {config:?}, 'box'] }}"));

        // Each connection gets an sshd that ends with it.
        let arguments = ["-c", RUN_SSHD, "sh", "-i", "-e", "-f", &format!("{folder}/sshd_config")];
        let mut sshd = home.command("sh", &arguments);
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten().map(OwnedFd::from) {
                sshd.stdin(connection.try_clone().unwrap()).stdout(connection);
                let mut server = sshd.spawn().unwrap();
                sshd.stdin(Stdio::null()).stdout(Stdio::null());
                std::thread::spawn(move || server.wait());
            }
        });
        Self { home, claude }
    }

    /// Opens a terminal here that runs a line of shell there.
    fn open_terminal(&self, desk: &Desk, words: &[&str], line: &str) -> (Process, Window) {
        desk.activate(desk.app);
        let line = format!("cd; touch logged-in; {line}; exec cat");
        let terminal =
            desk.open_terminal(&[&["ssh", "-F", "ssh_config", "-t"], words, &[&line]].concat());
        wait_for("it logs in", || fs::remove_file(self.home.path("logged-in")).is_ok());
        terminal
    }

    /// What tmux prints, whether or not its server runs.
    fn tmux(&self, words: &[&str]) -> String {
        let output = self.home.command("tmux", &[&["-S", "tmux"], words].concat()).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }

    /// A session of Claude Code, in the process that writes its pid to the file `id`.
    fn session(&self, id: &str) -> Claude {
        let pid: u32 = until("it starts", || {
            fs::read_to_string(self.home.path(id)).ok()?.strip_suffix('\n')?.parse().ok()
        });
        let mut session = self.claude.start(id);
        session.entry["pid"] = pid.into();
        session.entry["procStart"] = processes::start_time(pid).unwrap().to_string().into();
        session.entry_file = self.claude.path(&format!("sessions/{pid}.json"));
        session
    }
}

impl Drop for FarSide {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[track_caller]
fn start_turn(desk: &Desk, session: &mut Claude) {
    session.set_status("busy");
    session.say(prompt("Fix the till"));
    wait_for("the turn runs", || state(desk) == "working");
}

#[track_caller]
fn finish_unseen(desk: &Desk, session: &mut Claude) {
    start_turn(desk, session);
    session.finish();
    wait_for("the turn ends", || state(desk) == "review");
    // A review that counts as seen lasts about a second.
    (0..2).for_each(|_| stays("its card stays", || state(desk) == "review"));
}

fn a_click_leads_through_the_connection_that_shows_a_remote_thread(mut desk: Desk) {
    let far = FarSide::start(&desk);
    desk.start();
    let attach = r#"tmux -S "$HOME/tmux" attach -d"#;
    let new =
        r#"tmux -S "$HOME/tmux" -f /dev/null new 'echo $$ >in-tmux; exec cat'; echo $$ >plain"#;
    let (_first, first) = far.open_terminal(&desk, &["box"], new);
    let mut in_tmux = far.session("in-tmux");
    let shown_pane = || far.tmux(&["list-clients", "-F", "#{pane_id}"]);

    // Its terminal is in front, with another pane on show.
    far.tmux(&["new-window", "cat"]);
    finish_unseen(&desk, &mut in_tmux);
    far.tmux(&["detach-client"]);
    wait_for("tmux is detached", || shown_pane().is_empty());
    assert!(desk.home.fail(&["go"], 1).contains("no terminal is attached"));

    // The agent's own variables still name the first connection.
    far.tmux(&["select-window", "-t", "%1"]);
    let (_second, second) = far.open_terminal(&desk, &["alias"], attach);
    wait_for("tmux is attached", || shown_pane() == "%1\n");
    desk.activate(desk.app);
    assert_eq!(state(&desk), "review");
    desk.click(CORNER.center(), 1);
    wait_for("the click leads there", || desk.active_window() == second && state(&desk) == "idle");
    assert_eq!(shown_pane(), "%0\n");
    desk.point_at(Point::new(5, 790));

    far.tmux(&["select-window", "-t", "%1"]);
    finish_unseen(&desk, &mut in_tmux);
    far.tmux(&["select-window", "-t", "%0"]);
    wait_for("a switch to its pane clears it", || state(&desk) == "idle");

    finish_unseen(&desk, &mut far.session("plain"));
    assert_eq!(desk.home.run(&["go"]), "Went to claude:plain@box\n");
    wait_for("its terminal has the focus", || desk.active_window() == first);

    // The port is the master's, whose terminal shows something else.
    let _master = far.open_terminal(&desk, &["-M", "-S", "shared", "box"], "true");
    far.tmux(&["detach-client"]);
    wait_for("tmux is detached", || shown_pane().is_empty());
    let _shared = far.open_terminal(&desk, &["-S", "shared", "box"], attach);
    wait_for("tmux is attached", || shown_pane() == "%0\n");
    desk.activate(desk.app);
    finish_unseen(&desk, &mut in_tmux);
    assert!(desk.home.fail(&["go"], 1).contains("several windows could be the one"));
    assert_eq!((desk.active_window(), &*state(&desk)), (desk.app, "review"));
}
