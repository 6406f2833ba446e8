//! The user's own Codex as the artist, through a private `codex app-server` on pipes.
//!
//! `codex exec` would not do: it never says where a picture went or that a limit was reached, and
//! it outlives a parent that is killed. The server ends when its input closes, so it can't outlive
//! us on any system. Prompts go through that pipe, and are on no command line.

mod conversation;

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, fs};

use conversation::Conversation;
use deskimp_core::agents::CODEX;
use deskimp_core::model::text::one_line;
use deskimp_os::background::ProcessTree;
use deskimp_os::channel::receive_by;
use deskimp_os::paths::Paths;
use deskimp_os::{private, process, program};
use serde_json::Value;

use super::artist::{Artist, Failure, News, Order};

/// The folder in Codex's home that has a folder of pictures for each thread.
const PICTURES_FOLDER: &str = "generated_images";
/// A message carries its picture, in Base64.
const MAX_LINE_BYTES: u64 = 64 << 20;
/// How long the server may take to end by itself, before it is killed.
const GRACE: Duration = Duration::from_secs(2);

/// What the threads that read from a server, and wakers, send.
enum Input {
    /// A message from the server with this process id.
    Message(u32, Value),
    /// That server has closed its output. It holds its last complaint.
    Ended(u32, String),
    Wake,
}

/// Ends [`Artist::wait`] from another thread.
#[derive(Clone)]
pub struct Waker(Sender<Input>);

impl Waker {
    pub fn wake(&self) {
        let _ = self.0.send(Input::Wake);
    }
}

/// Draws with Codex, which runs only from the first order until the next rest.
pub struct Codex {
    paths: Paths,
    sender: Sender<Input>,
    inputs: Receiver<Input>,
    server: Option<Server>,
    conversation: Conversation,
}

impl Codex {
    pub fn new(paths: &Paths) -> Self {
        let (sender, inputs) = mpsc::channel();
        let conversation = Conversation::new(&scratch_folder(paths));
        Self { paths: paths.clone(), sender, inputs, server: None, conversation }
    }

    /// Codex's program, if it is installed.
    pub fn program(paths: &Paths) -> Option<PathBuf> {
        program::find(CODEX.program.as_ref(), &program::install_folders(&paths.home))
    }

    pub fn waker(&self) -> Waker {
        Waker(self.sender.clone())
    }

    /// Writes what the conversation has to say. If that fails, the server's end is on its way to us.
    fn flush(&mut self) {
        let mut input = self.server.as_mut().and_then(|server| server.child.stdin.as_mut());
        for message in self.conversation.take_outgoing() {
            let _ = input.as_mut().map(|input| input.write_all(format!("{message}\n").as_bytes()));
        }
    }

    fn is_current(&self, pid: u32) -> bool {
        self.server.as_ref().is_some_and(|server| server.child.id() == pid)
    }
}

impl Artist for Codex {
    fn order(&mut self, order: Order) {
        if self.server.is_none() {
            match Server::start(&self.paths, &self.sender) {
                Ok(server) => self.server = Some(server),
                Err(failure) => self.conversation.fail(failure),
            }
        }
        self.conversation.order(order, Instant::now());
        self.flush();
    }

    fn wait(&mut self) -> News {
        loop {
            if let Some(news) = self.conversation.next_news() {
                return news;
            }
            match receive_by(&self.inputs, self.conversation.deadline()) {
                Ok(Input::Message(pid, message)) if self.is_current(pid) => {
                    self.conversation.hear(&message)
                }
                Ok(Input::Ended(pid, complaint)) if self.is_current(pid) => {
                    let colon = if complaint.is_empty() { "" } else { ": " };
                    self.conversation.fail(Failure::Broken(format!("it ended{colon}{complaint}")));
                }
                Ok(Input::Wake) => return News::Woken,
                Ok(_) => {}
                Err(_) => self.conversation.expire(Instant::now()),
            }
            self.flush();
        }
    }

    fn rest(&mut self) {
        self.server = None;
        self.conversation = Conversation::new(&scratch_folder(&self.paths));
    }
}

/// The picture that Codex has saved in a thread's folder, if it has.
pub fn saved_picture(folder: &Path) -> Option<PathBuf> {
    folder.parent().filter(|parent| parent.ends_with(PICTURES_FOLDER))?;
    let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    files.filter(|file| file.extension().is_some_and(|it| it == "png")).min()
}

/// The empty folder in which Codex runs.
fn scratch_folder(paths: &Paths) -> PathBuf {
    paths.cache.join("drawing")
}

/// A running `codex app-server`. Dropping it ends it, with all that it has started.
struct Server {
    child: Child,
    tree: ProcessTree,
    /// Disconnects when the server's output closes.
    output_closed: Receiver<()>,
}

impl Server {
    fn start(paths: &Paths, sender: &Sender<Input>) -> Result<Self, Failure> {
        let program = Codex::program(paths).ok_or(Failure::NotInstalled)?;
        let cannot = |what: &str, path: &Path, error| {
            Failure::Broken(format!("can't {what} {}: {error}", path.display()))
        };
        let scratch = scratch_folder(paths);
        private::create_folder(&scratch).map_err(|error| cannot("make", &scratch, error))?;
        let mut command = Command::new(&program);
        process::move_to_root(&mut command, paths);
        // npm's launcher needs Node.js, which a pet that started at login may not have on its PATH.
        let folders = env::join_paths(program::install_folders(&paths.home));
        command.envs(folders.ok().map(|folders| ("PATH", folders)));
        command.env("NO_COLOR", "1").env_remove(process::HIDDEN_ARGUMENT);
        command.arg("app-server").current_dir(scratch);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, tree) =
            ProcessTree::spawn(&mut command).map_err(|error| cannot("run", &program, error))?;

        let (output, errors) =
            child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let (pid, sender) = (child.id(), sender.clone());
        let ((complain, complaint), (reading, output_closed)) = (mpsc::channel(), mpsc::channel());
        process::spawn_named("codex errors", move || drop(complain.send(last_complaint(errors))));
        process::spawn_named("codex", move || {
            messages(output).for_each(|message| drop(sender.send(Input::Message(pid, message))));
            drop(reading);
            let _ =
                sender.send(Input::Ended(pid, complaint.recv_timeout(GRACE).unwrap_or_default()));
        });
        Ok(Self { child, tree, output_closed })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.stdin = None;
        let _ = self.output_closed.recv_timeout(GRACE);
        self.tree.kill();
        let _ = self.child.wait();
    }
}

fn lines(stream: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut reader = BufReader::new(stream);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length = reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
        (length > 0).then_some(line)
    })
}

fn messages(output: ChildStdout) -> impl Iterator<Item = Value> {
    lines(output).filter_map(|line| serde_json::from_slice(&line).ok())
}

/// The last line that speaks of an error, or else the last line.
fn last_complaint(errors: ChildStderr) -> String {
    let said = lines(errors).map(|line| one_line(&String::from_utf8_lossy(&line), 300));
    let said = said.filter(|line| !line.is_empty());
    said.max_by_key(|line| line.to_lowercase().contains("error")).unwrap_or_default()
}
