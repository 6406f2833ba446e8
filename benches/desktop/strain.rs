//! Clients that never let up.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use testkit::desktop::{CORNER, Desk};

use crate::measure::{Cost, megabytes, percentile};

pub const SOCKET: &str = "../run/deskimp/control.sock";

pub struct ControlClient(BufReader<UnixStream>);

impl ControlClient {
    pub fn connect(socket: &Path) -> Self {
        Self(BufReader::new(UnixStream::connect(socket).unwrap()))
    }

    pub fn ask(&mut self, request: Value) {
        self.0.get_ref().write_all(format!("{request}\n").as_bytes()).unwrap();
        let mut answer = String::new();
        self.0.read_line(&mut answer).unwrap();
        assert!(answer.starts_with(r#"{"ok":true"#), "{request}: {answer}");
    }
}

pub fn flood() {
    let every_millisecond = Duration::from_millis(1);
    for (what, state, clients, pause) in [
        ("1,000 new ids a second, working", "working", 1, every_millisecond),
        ("1,000 new ids a second, each with a card", "failed", 1, every_millisecond),
        ("100 clients as fast as they can, with 60 KB cards", "waiting", 100, Duration::ZERO),
    ] {
        let mut desk = Desk::x11("cpu");
        desk.start();
        let (socket, start) = (desk.home.path(SOCKET), Instant::now());
        let is_on = || start.elapsed() < Duration::from_secs(10);
        let text = if clients > 1 { "word ".repeat(12_000) } else { "A line of text".into() };
        let send = |sender: usize| {
            let mut client = ControlClient::connect(&socket);
            let send_one = |count: u32| {
                sleep((pause * count).saturating_sub(start.elapsed()));
                let id = format!("{sender}-{count}");
                client.ask(json!({"command": "state", "state": state, "id": id, "title": id, "message": text}));
            };
            (0..).take_while(|_| is_on()).map(send_one).count()
        };
        let (mut frames, mut sent) = (Vec::new(), 0);
        let cost = Cost::during(&desk, || {
            thread::scope(|scope| {
                let senders: Vec<_> =
                    (0..clients).map(|sender| scope.spawn(move || send(sender))).collect();
                while is_on() {
                    let (cell, since) = (desk.cell_in(CORNER), Instant::now());
                    while is_on() && desk.cell_in(CORNER) == cell {
                        sleep(Duration::from_millis(5));
                    }
                    frames.push(since.elapsed());
                }
                sent = senders.into_iter().map(|sender| sender.join().unwrap()).sum();
            })
        });
        println!(
            "{what}: {sent} taken in 10 s, longest frame {:.0} ms, peak {:.0} MB (RSS); {cost}",
            percentile(&frames, 100),
            megabytes(&desk, "status", "VmHWM:")
        );
    }
}
