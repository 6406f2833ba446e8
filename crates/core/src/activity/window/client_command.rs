//! What the command line of `ssh`, `mosh`, `wsl` or `docker exec` says of where it leads.

use super::LoginKind;

/// The programs that can be clients of a remote.
const PROGRAMS: [&str; 5] = ["ssh", "mosh-client", "wsl", "docker", "podman"];
const SSH_OPTIONS_WITH_VALUES: &str = "BbcDEeFIiJLlmOoPpQRSWw";
/// With any of these, `ssh` opens no session that the user could type in.
const SSH_OPTIONS_WITHOUT_SESSION: &str = "fGNnOQsVW";
const EXEC_OPTIONS_WITH_VALUES: [&str; 8] =
    ["-e", "-u", "-w", "--detach-keys", "--env", "--env-file", "--user", "--workdir"];

/// A command that reaches another machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClientCommand {
    target: Target,
    /// The user there, if the command names one.
    user: Option<String>,
    /// It opens a terminal there.
    pub is_interactive: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Target {
    Ssh {
        host: String,
        port: Option<String>,
        jump: Option<String>,
    },
    Mosh {
        host: String,
    },
    /// `None` is the default distribution.
    Wsl(Option<String>),
    /// `engine` is the words before `exec`, which may choose a daemon or a project.
    Container {
        engine: Vec<String>,
        name: String,
    },
}

impl ClientCommand {
    pub fn is_program(name: &str) -> bool {
        PROGRAMS.contains(&name)
    }

    /// `program` is a name without its folder, and `words` are its arguments.
    pub fn parse(program: &str, words: &[String]) -> Option<Self> {
        let words = words.iter().map(String::as_str);
        match program {
            "ssh" => ssh(words),
            "mosh-client" => mosh(words),
            "wsl" => wsl(words),
            "docker" | "podman" => exec(program, words),
            _ => None,
        }
    }

    pub fn is_ssh(&self) -> bool {
        matches!(self.target, Target::Ssh { .. })
    }

    /// Whether it names the same machine as `remote`, the command of a link.
    pub(super) fn names_machine_of(&self, remote: &Self) -> bool {
        match (&self.target, &remote.target) {
            (Target::Mosh { host }, Target::Ssh { host: wanted, .. }) => host == wanted,
            (own, wanted) => own == wanted,
        }
    }

    pub(super) fn names_another_user_than(&self, remote: &Self) -> bool {
        self.user.is_some() && remote.user.is_some() && self.user != remote.user
    }

    pub(super) fn makes(&self, login: LoginKind) -> bool {
        match self.target {
            Target::Ssh { .. } => matches!(login, LoginKind::Ssh { .. }),
            Target::Mosh { .. } => login == LoginKind::Mosh,
            Target::Wsl(_) | Target::Container { .. } => login == LoginKind::Direct,
        }
    }
}

/// Options may come both before and after the destination.
fn ssh<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<ClientCommand> {
    let (mut destination, mut has_command, mut options) = (None, false, Vec::new());
    while let Some(word) = words.next() {
        let Some(letters) = word.strip_prefix('-') else {
            has_command = destination.is_some();
            if has_command {
                break;
            }
            destination = Some(word);
            continue;
        };
        for (index, letter) in letters.char_indices() {
            if SSH_OPTIONS_WITH_VALUES.contains(letter) {
                let attached = Some(&letters[index + 1..]).filter(|it| !it.is_empty());
                options.push((letter, attached.or_else(|| words.next())?));
                break;
            }
            options.push((letter, ""));
        }
    }
    let option = |wanted: char| options.iter().find(|it| it.0 == wanted).map(|it| it.1);
    let setting = |wanted: &str| {
        let all = options.iter().filter(|it| it.0 == 'o');
        let mut pairs = all.filter_map(|it| it.1.split_once(['=', ' ']));
        pairs.find(|it| it.0.eq_ignore_ascii_case(wanted)).map(|it| it.1.trim_matches(['=', ' ']))
    };
    let (address, port) = match destination?.strip_prefix("ssh://") {
        Some(address) => address.rsplit_once(':').map_or((address, None), |it| (it.0, Some(it.1))),
        None => (destination?, None),
    };
    let (user, host) = split_user(address);
    let wants_terminal = match setting("RequestTTY") {
        _ if option('T').is_some() => false,
        _ if option('t').is_some() => true,
        Some("yes" | "force") => true,
        Some("no") => false,
        _ => !has_command,
    };
    let has_session = !options.iter().any(|it| SSH_OPTIONS_WITHOUT_SESSION.contains(it.0));
    Some(ClientCommand {
        target: Target::Ssh {
            host: setting("HostName").unwrap_or(host).to_lowercase(),
            port: option('p').or(setting("Port")).or(port).map(Into::into),
            jump: option('J').or(setting("ProxyJump")).map(Into::into),
        },
        user: option('l').or(setting("User")).or(user).map(Into::into),
        is_interactive: wants_terminal && has_session,
    })
}

/// `mosh` runs `mosh-client '-# ITS ARGUMENTS |' ADDRESS PORT`.
fn mosh<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<ClientCommand> {
    let line = words.next()?.strip_prefix("-#")?.trim_end_matches('|');
    let own: Vec<_> = line.split_whitespace().take_while(|word| *word != "--").collect();
    // The quotes around an option's value are lost, so the destination is told only as the last word.
    let destination = own.first().filter(|it| !it.starts_with('-')).or(own.last())?;
    let (user, host) = split_user(destination);
    let target = Target::Mosh { host: host.to_lowercase() };
    Some(ClientCommand { target, user: user.map(Into::into), is_interactive: true })
}

fn wsl<'a>(mut words: impl Iterator<Item = &'a str>) -> Option<ClientCommand> {
    let (mut distribution, mut user, mut is_interactive) = (None, None, true);
    while is_interactive && let Some(word) = words.next() {
        match word {
            "-d" | "--distribution" | "--distribution-id" => distribution = words.next(),
            "-u" | "--user" => user = words.next(),
            "--cd" | "--shell-type" => _ = words.next(),
            "~" => {}
            _ => is_interactive = false,
        }
    }
    let target = Target::Wsl(distribution.map(str::to_lowercase));
    Some(ClientCommand { target, user: user.map(Into::into), is_interactive })
}

fn exec<'a>(program: &'a str, mut words: impl Iterator<Item = &'a str>) -> Option<ClientCommand> {
    let before = words.by_ref().take_while(|word| *word != "exec").filter(|it| *it != "container");
    let engine: Vec<String> = [program].into_iter().chain(before).map(Into::into).collect();
    // Only Compose opens a terminal unless it is told not to.
    let mut is_interactive = engine.iter().any(|word| word == "compose");
    let name = loop {
        match words.next()? {
            word if EXEC_OPTIONS_WITH_VALUES.contains(&word) => _ = words.next(),
            "-t" | "-it" | "-ti" | "--tty" => is_interactive = true,
            "-T" | "-iT" | "--no-tty" | "--no-TTY" => is_interactive = false,
            word if word.starts_with('-') => {}
            name => break name.into(),
        }
    };
    Some(ClientCommand { target: Target::Container { engine, name }, user: None, is_interactive })
}

fn split_user(address: &str) -> (Option<&str>, &str) {
    address.rsplit_once('@').map_or((None, address), |(user, host)| (Some(user), host))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A `+` stands for a space within a word.
    fn parse(line: &str) -> ClientCommand {
        let words: Vec<_> = line.split(' ').map(|word| word.replace('+', " ")).collect();
        ClientCommand::parse(&words[0], &words[1..]).expect(line)
    }

    #[test]
    fn a_terminal_is_told_from_a_tunnel_or_a_command() {
        for line in [
            "ssh box",
            "ssh -At box tmux attach -T",
            "ssh box -L 80:web:80",
            "ssh -o RequestTTY+force box top",
            "wsl ~ -d Ubuntu --cd /tmp",
            "docker exec -e A=b -it web bash",
            "docker compose exec web bash",
        ] {
            assert!(parse(line).is_interactive, "{line}");
        }
        for line in [
            "ssh box sh",
            "ssh box ls -t",
            "ssh -NL 80:web:80 box",
            "ssh -T -D 5000 box",
            "ssh -W [web]:22 box",
            "ssh -oRequestTTY=no box",
            "wsl -d Ubuntu sh",
            "docker exec -i web sh -t",
            "docker compose exec -T web sh",
        ] {
            assert!(!parse(line).is_interactive, "{line}");
        }
    }

    #[test]
    fn a_machine_is_recognised_however_its_command_is_written() {
        let is_same = |line, remote| parse(line).names_machine_of(&parse(remote));
        for (line, remote) in [
            ("ssh -i key me@Box", "ssh box"),
            ("ssh ssh://me@box:2222", "ssh -p2222 box"),
            ("ssh box -o port=2222", "ssh -p 2222 box"),
            ("mosh-client -#+me@box+tmux+a+| 10.0.0.1 60001", "ssh box"),
            ("mosh-client -#+--ssh=ssh+-p+22+box+--+top+| 10.0.0.1 60001", "ssh box"),
            ("wsl --distribution ubuntu", "wsl -d Ubuntu"),
            ("docker container exec -it -w /code web bash", "docker exec -i web"),
        ] {
            assert!(is_same(line, remote), "{line}");
        }
        for (line, remote) in [
            ("ssh -J box web", "ssh box"),
            ("ssh -J a localhost", "ssh -J b localhost"),
            ("ssh -p 2223 localhost", "ssh -p 2222 localhost"),
            ("ssh -t web ssh box", "ssh box"),
            ("wsl", "wsl -d Ubuntu"),
            ("docker -H other exec -it web sh", "docker exec -i web"),
            ("podman exec -it web sh", "docker exec -i web"),
        ] {
            assert!(!is_same(line, remote), "{line}");
        }
        for (program, word) in [("docker", "ps"), ("ssh", "-p"), ("ssh", "-é"), ("cat", "box")] {
            assert_eq!(ClientCommand::parse(program, &[word.into()]), None);
        }
    }
}
