//! Running one short script or command to its end, with bounds on its time and its output.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use deskimp_core::remote::Remote;
use deskimp_os::background::ProcessTree;
use deskimp_os::process;

/// Starts each line that a script prints for us, since a login may print lines of its own.
const MARK: &str = "deskimp-says:";
/// A command is ended if it neither finishes nor takes more input for this long.
pub const PATIENCE: Duration = Duration::from_secs(20);
/// How long a command that has closed its output gets to exit and to say why.
const LAST_WORDS_WITHIN: Duration = Duration::from_secs(3);
const MAX_OUTPUT_BYTES: u64 = 256 << 10;

/// All that a command printed, and how it ended.
#[derive(Default)]
pub struct Transcript {
    pub output: Vec<u8>,
    pub errors: Vec<u8>,
    pub exit_code: Option<i32>,
    pub has_timed_out: bool,
}

/// News from the threads that serve a command's streams.
enum StreamEvent {
    Output(Vec<u8>),
    Errors(Vec<u8>),
    OutputClosed,
    InputTaken,
}

impl Transcript {
    /// What the script gave to `say KEY VALUE`.
    pub fn said(&self, key: &str) -> Option<String> {
        let start = format!("{MARK}{key}=");
        let output = String::from_utf8_lossy(&self.output);
        output.lines().find_map(|line| Some(line.split_once(&start)?.1.trim().into()))
    }
}

/// Runs a script of one line in `sh` there. It can call `say KEY VALUE`.
///
/// `payload` follows on its standard input, but only once it has run `say ready`, because `sh` reads
/// ahead and would take the first bytes for more script.
pub fn run_on(remote: &Remote, script: &str, payload: Option<Vec<u8>>) -> io::Result<Transcript> {
    let say = format!(r#"say() {{ printf '%s\n' "{MARK}$1=$2"; }}"#);
    run(&mut super::shell_on(remote), format!("{say}; {script}; exit\n"), payload)
}

/// Runs a command with this input, and then with `payload` once it says that it is ready.
pub fn run(
    command: &mut Command,
    text: String,
    payload: Option<Vec<u8>>,
) -> io::Result<Transcript> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (mut child, tree) = ProcessTree::spawn(command)?;
    let streams = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut input, output), errors) = streams.expect("all three streams are piped");
    let ((sender, events), (ready, readiness)) = (mpsc::channel(), mpsc::channel());
    let (progress, complaints) = (sender.clone(), sender.clone());
    process::spawn_named("script in", move || {
        let is_sent = input.write_all(text.as_bytes()).is_ok();
        let Some(payload) = payload.filter(|_| is_sent && readiness.recv().is_ok()) else { return };
        let _ = payload.chunks(16 << 10).try_for_each(|chunk| {
            input.write_all(chunk).ok()?;
            progress.send(StreamEvent::InputTaken).ok()
        });
    });
    process::spawn_named("script out", move || {
        let mark = format!("{MARK}ready=");
        pass_on(output, &sender, |line| {
            if String::from_utf8_lossy(&line).contains(&mark) {
                let _ = ready.send(());
            }
            StreamEvent::Output(line)
        });
        let _ = sender.send(StreamEvent::OutputClosed);
    });
    process::spawn_named("script errors", move || {
        pass_on(errors, &complaints, StreamEvent::Errors);
    });

    let (mut transcript, deadline) = collect(&events);
    while Instant::now() < deadline {
        if let Some(status) = child.try_wait()? {
            transcript.exit_code = status.code();
            return Ok(transcript);
        }
        thread::sleep(Duration::from_millis(5));
    }
    // A command that has exited may have left a helper, such as a proxy, that holds a stream.
    match child.try_wait()? {
        Some(status) => transcript.exit_code = status.code(),
        None => tree.kill(),
    }
    child.wait()?;
    Ok(transcript)
}

fn pass_on(stream: impl Read, to: &Sender<StreamEvent>, event: impl Fn(Vec<u8>) -> StreamEvent) {
    let (mut stream, mut line) = (BufReader::new(stream.take(MAX_OUTPUT_BYTES)), Vec::new());
    while stream.read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
        let _ = to.send(event(std::mem::take(&mut line)));
    }
}

/// Gathers what is printed until the streams close. Also returns when the command must have exited.
fn collect(events: &Receiver<StreamEvent>) -> (Transcript, Instant) {
    let mut transcript = Transcript { has_timed_out: true, ..Transcript::default() };
    let mut deadline = Instant::now() + PATIENCE;
    while let Ok(event) = events.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        match event {
            StreamEvent::Output(line) => transcript.output.extend(line),
            StreamEvent::Errors(line) => transcript.errors.extend(line),
            StreamEvent::InputTaken => deadline = Instant::now() + PATIENCE,
            StreamEvent::OutputClosed => {
                (transcript.has_timed_out, deadline) = (false, Instant::now() + LAST_WORDS_WITHIN);
            }
        }
    }
    (transcript, deadline)
}
