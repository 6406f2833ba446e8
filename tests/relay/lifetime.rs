//! What a relay opens, and how it ends.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use deskimp_agents::control::client;
use deskimp_core::activity::{Details, State, Subject};
use deskimp_core::protocol::{Request, StateReport};

use crate::running_relay::{RunningRelay, far_home, socket_files, start_unread, wait_until};

#[test]
fn it_opens_a_private_socket_and_no_port_and_leaves_nothing_when_its_input_ends() {
    let home = far_home();
    drop(RunningRelay::start(&home, None));
    let left_by_killed = socket_files(&home);
    let relay = RunningRelay::start(&home, None);
    relay.next("caught_up");
    let files = socket_files(&home);
    assert_eq!((left_by_killed.len(), files.len()), (2, 2));
    for file in files {
        assert!(!left_by_killed.contains(&file));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    let process = format!("/proc/{}", relay.process.id());
    let tables = ["tcp", "tcp6", "udp", "udp6"]
        .map(|kind| fs::read_to_string(format!("{process}/net/{kind}")).unwrap_or_default());
    let ports = tables.iter().flat_map(|table| table.lines());
    let ports: Vec<_> = ports.filter_map(|line| line.split_whitespace().nth(9)).collect();
    let open = fs::read_dir(format!("{process}/fd")).unwrap().flatten();
    let open = open.filter_map(|it| Some(fs::read_link(it.path()).ok()?.display().to_string()));
    let sockets: Vec<_> = open.filter(|it| it.starts_with("socket:")).collect();
    assert!(!sockets.is_empty());
    assert!(!ports.iter().any(|inode| sockets.contains(&format!("socket:[{inode}]"))));

    relay.end();
    assert_eq!(socket_files(&home).len(), 0);
}

#[test]
fn a_stalled_output_holds_up_neither_scripts_nor_its_end_and_its_queue_is_bounded() {
    let home = far_home();
    let subject = Some(Subject::Answer("word ".repeat(4000)));
    let details = Some(Box::new(Details { subject, ..Details::default() }));
    let large = Request::State(StateReport { state: State::Review, details, ..Default::default() });

    let mut relay = start_unread(&home, None);
    (0..200).for_each(|_| client::report(&home.paths(), &large).unwrap());
    drop(relay.stdin.take());
    wait_until("it ends with its input", || relay.try_wait().unwrap().is_some());
    assert!(relay.wait().unwrap().success());

    let mut relay = start_unread(&home, None);
    let has_given_up = (0..20_000).any(|_| {
        let _ = client::report(&home.paths(), &large);
        socket_files(&home).is_empty()
    });
    assert!(has_given_up);
    assert_eq!(relay.wait().unwrap().code(), Some(1));
}

#[test]
fn it_follows_this_machines_own_agent_homes() {
    let home = far_home();
    for name in ["first", "second"] {
        home.write(&format!("work/{name}/.claude.json"), "{}");
        fs::create_dir(home.path(&format!("work/{name}/sessions"))).unwrap();
    }
    let follows = |relay: &RunningRelay, name: &str| {
        relay.until(|line| line["type"] == "source" && line.to_string().contains(name))
    };
    home.configure("agent_homes = [\"~/work/first\"]");
    let relay = RunningRelay::start(&home, None);
    follows(&relay, "first");
    home.configure("agent_homes = [\"~/work/second\"]");
    follows(&relay, "second");
}
