//! A remote whose `deskimp relay` only joins its streams to a loopback port, where a test speaks for it.

use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::home::Home;

/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(90);

/// A scratch home that has the stand-in installed.
pub struct FakeRemote {
    home: Home,
    listener: TcpListener,
}

/// One connection from the pet. Dropping it ends the relay.
pub struct FakeRelay {
    stream: BufReader<TcpStream>,
    /// `None` once it has fallen silent.
    unsent: Option<Sender<Vec<u8>>>,
}

impl FakeRemote {
    pub fn install() -> Self {
        let (home, listener) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let script = format!(
            "#!/bin/bash\nexec 3<>/dev/tcp/127.0.0.1/{port}\n\
             {{ cat; kill $$; }} <&0 >&3 2>/dev/null &\nexec cat <&3\n"
        );
        home.write("bin/deskimp", script);
        fs::set_permissions(home.path("bin/deskimp"), fs::Permissions::from_mode(0o755)).unwrap();
        Self { home, listener }
    }

    /// The words that run a program there, as the settings take them.
    pub fn prefix(&self) -> String {
        let path =
            format!("PATH={}:{}", self.home.path("bin").display(), self.home.variable("PATH"));
        json!(["env", format!("HOME={}", self.home.variable("HOME")), path]).to_string()
    }

    /// Waits for the pet to connect, and greets it. The relay beats whenever it has been quiet this long.
    pub fn accept(&self, beat: Duration) -> FakeRelay {
        let start = Instant::now();
        let stream = loop {
            match self.listener.accept() {
                Ok((stream, _)) => break stream,
                Err(error) => assert!(start.elapsed() < TIMEOUT, "the pet never came: {error}"),
            }
            thread::sleep(Duration::from_millis(10));
        };
        stream.set_nonblocking(false).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        let (mut output, (unsent, outbox)) = (stream.try_clone().unwrap(), mpsc::channel());
        let relay = FakeRelay { stream: BufReader::new(stream), unsent: Some(unsent) };
        relay.say(json!({"type": "hello", "oldest": 1, "newest": 1, "version": "9.9"}));
        thread::spawn(move || {
            loop {
                let bytes = match outbox.recv_timeout(beat) {
                    Ok(bytes) => bytes,
                    Err(RecvTimeoutError::Timeout) => line(json!({"type": "beat"})),
                    Err(RecvTimeoutError::Disconnected) => return,
                };
                // The pet may have hung up.
                let _ = output.write_all(&bytes);
            }
        });
        relay
    }
}

impl FakeRelay {
    pub fn say(&self, message: Value) {
        self.write(line(message));
    }

    pub fn write(&self, bytes: Vec<u8>) {
        self.unsent.as_ref().unwrap().send(bytes).unwrap();
    }

    pub fn report(&self, id: &str, state: &str) {
        self.say(json!({"type": "report", "id": id, "agent": "codex", "state": state,
            "title": "Fix the till", "project": "shop"}));
    }

    /// The pet's next message of this type.
    pub fn hear(&mut self, kind: &str) -> Value {
        let lines = (&mut self.stream).lines().map(Result::unwrap);
        let mut messages = lines.map(|line| serde_json::from_str::<Value>(&line).unwrap());
        messages.find(|message| message["type"] == kind).expect("the pet has hung up")
    }

    /// Says no more, and keeps the connection open.
    pub fn fall_silent(&mut self) {
        self.unsent = None;
    }

    pub fn wait_for_hang_up(&mut self) {
        let end = std::io::copy(&mut self.stream, &mut std::io::sink());
        assert!(end.err().is_none_or(|it| it.kind() == std::io::ErrorKind::ConnectionReset));
    }
}

impl Drop for FakeRelay {
    fn drop(&mut self) {
        let _ = self.stream.get_ref().shutdown(Shutdown::Both);
    }
}

fn line(mut message: Value) -> Vec<u8> {
    message["time"] = json!(SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64);
    format!("{message}\n").into()
}
