//! One run of the `on_event` program.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use deskimp_core::activity::sanitize;
use deskimp_core::protocol::StateChange;
use deskimp_os::background::ProcessTree;
use deskimp_os::paths::Paths;
use deskimp_os::{process, program};

/// How much of the end of the program's standard error is kept.
const KEPT_BYTES: usize = 1024;

/// The program, running on one change. The run lasts until it has ended and its standard error has
/// closed, so it includes what the program leaves running in the background.
pub struct ProgramRun {
    pub tree: Arc<ProcessTree>,
    name: String,
    /// How it ended, and the last line of its standard error.
    ended: Receiver<(io::Result<ExitStatus>, Option<String>)>,
}

impl ProgramRun {
    pub fn start(paths: &Paths, words: &[String], change: &StateChange) -> anyhow::Result<Self> {
        let (name, arguments) = words.split_first().context("no program is set")?;
        let line = serde_json::to_string(change)? + "\n";
        let mut command = Command::new(find_program(paths, name)?);
        command.args(arguments).current_dir(&paths.home);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let (mut child, tree) =
            ProcessTree::spawn(&mut command).with_context(|| format!("cannot run {name}"))?;
        let (input, (sender, ended)) = (child.stdin.take(), mpsc::channel());
        // The program need not read its input, so neither this write nor its failure may matter.
        process::spawn_named("on-event in", move || {
            let _ = input.map(|mut input| input.write_all(line.as_bytes()));
        });
        process::spawn_named("on-event out", move || {
            let complaint = child.stderr.take().and_then(last_line);
            let _ = sender.send((child.wait(), complaint));
        });
        Ok(Self { tree: Arc::new(tree), name: name.clone(), ended })
    }

    /// Waits for the run to end, and ends it by force after `limit`.
    pub fn wait(self, limit: Duration) -> anyhow::Result<()> {
        let Self { tree, name, ended } = self;
        let Ok((status, complaint)) = ended.recv_timeout(limit) else {
            tree.kill();
            bail!("{name} was ended, since it took more than {} s", limit.as_secs());
        };
        let status = status.with_context(|| format!("cannot wait for {name}"))?;
        let complaint = complaint.map(|line| format!(": {line}")).unwrap_or_default();
        ensure!(status.success(), "{name} failed ({status}){complaint}");
        Ok(())
    }
}

/// Finds a bare name as agents are found. A relative path starts at the home folder, as `~` does.
pub fn find_program(paths: &Paths, name: &str) -> anyhow::Result<PathBuf> {
    let path = Path::new(name);
    let path = if path.components().count() > 1 { paths.expand(path) } else { path.to_owned() };
    program::find(&path, &program::install_folders(&paths.home))
        .with_context(|| format!("{name} is not found, or is not executable"))
}

/// Reads to the end, and returns the last line that has any text.
fn last_line(mut output: impl Read) -> Option<String> {
    let mut kept = Vec::new();
    while output.by_ref().take(KEPT_BYTES as u64).read_to_end(&mut kept).ok()? > 0 {
        kept.drain(..kept.len().saturating_sub(KEPT_BYTES));
    }
    String::from_utf8_lossy(&kept).lines().rev().find_map(sanitize)
}
