//! `deskimp hatch --describe`: has Codex draw the strips, before `hatch` makes them into a pet.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
use deskimp_core::activity::State;
use deskimp_os::paths::Paths;
use deskimp_os::{process, terminal};
use deskimp_pets::workshop::PetSource;
use deskimp_pets::workshop::draw::{Codex, Cost, Drawing, Event, Failure, Pause, Subject};
use deskimp_pets::workshop::hatch::Strip;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::drawing_activity::{DrawingActivity, being_drawn};

/// The arguments of `deskimp hatch` that have Codex draw.
#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("drawing").args(["describe", "redraw"]).multiple(true))]
pub struct DescribeArguments {
    /// Have your Codex draw the strips that DIR lacks, for a pet like this. Leave TEXT out to
    /// resume, or to draw from the pet given with --from
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "")]
    #[arg(conflicts_with = "init")]
    describe: Option<String>,
    /// Up to four pictures that the character should look like
    #[arg(long, value_name = "PICTURE", num_args = 1.., requires = "describe")]
    #[arg(conflicts_with_all = ["from", "redraw"])]
    like: Vec<PathBuf>,
    /// Have your Codex draw this one strip again
    #[arg(long, value_name = "ROW", value_parser = strip_named, conflicts_with = "init")]
    redraw: Option<Strip>,
    /// Agree to spend the pictures, and accept the first character
    #[arg(long, short, requires = "drawing")]
    yes: bool,
}

impl DescribeArguments {
    /// Takes the description off our command line, which other users can read. Call it first, since
    /// it may start this process afresh.
    pub fn hide_description(&mut self) -> anyhow::Result<()> {
        if let Some(description) = self.describe.take() {
            let kept = without_description(std::env::args_os().skip(1));
            let kept: Vec<_> = kept.iter().map(OsString::as_os_str).collect();
            self.describe = Some(process::hide_argument(&kept, description)?);
        }
        Ok(())
    }
}

/// The arguments, with an empty value for `--describe`.
fn without_description(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut arguments, mut kept) = (arguments, Vec::new());
    while let Some(argument) = arguments.next() {
        let is_joined = argument.as_encoded_bytes().starts_with(b"--describe=");
        if is_joined || argument == "--describe" {
            kept.push("--describe=".into());
            kept.extend(arguments.skip(usize::from(!is_joined)));
            break;
        }
        kept.push(argument);
    }
    kept
}

fn strip_named(name: &str) -> Result<Strip, String> {
    let names = || Strip::all().map(Strip::name).collect::<Vec<_>>().join(", ");
    Strip::named(name).ok_or_else(|| format!("the rows are {}", names()))
}

/// A drawing that is ready to hatch. If it is dropped unfinished, its activity shows a failure.
pub struct Drawn {
    drawing: Drawing,
    activity: DrawingActivity,
}

impl Drawn {
    pub fn description(&self) -> Option<&str> {
        Some(self.drawing.description()).filter(|description| !description.is_empty())
    }

    pub fn finish(mut self) {
        self.activity.end(State::Review, "It has hatched");
    }
}

impl Drop for Drawn {
    fn drop(&mut self) {
        self.activity.end(State::Failed, "The pictures are drawn, but hatching them failed");
    }
}

/// Draws what the arguments ask for in `dir`. Returns `None` if they don't ask Codex for anything.
pub fn run(
    paths: &Paths,
    dir: &Path,
    name: &str,
    base: Option<&PetSource>,
    arguments: &DescribeArguments,
) -> anyhow::Result<Option<Drawn>> {
    if arguments.describe.is_none() && arguments.redraw.is_none() {
        return Ok(None);
    }
    let mut drawing = Drawing::open(dir)?;
    let mut activity = DrawingActivity::new(paths, drawing.folder(), name);
    draw(paths, &mut drawing, &mut activity, dir, base, arguments)
        .inspect_err(|error| activity.end(State::Failed, &error.to_string()))?;
    Ok(Some(Drawn { drawing, activity }))
}

fn draw(
    paths: &Paths,
    drawing: &mut Drawing,
    activity: &mut DrawingActivity,
    dir: &Path,
    base: Option<&PetSource>,
    arguments: &DescribeArguments,
) -> anyhow::Result<()> {
    let strips = prepare(drawing, base, arguments)?;
    let cost = drawing.cost(&strips);
    if cost.least == 0 {
        return Ok(());
    }
    drawing.want(&strips)?;
    if Codex::program(paths).is_none() {
        return Err(halted(&Failure::NotInstalled, dir));
    }
    agree(cost, arguments.yes)?;
    terminal::say(format_args!(
        "Each picture takes a few minutes, and is saved in {}. To resume after Ctrl-C, run the same \
         command.",
        dir.display()
    ));

    let (mut codex, mut tally) = (Codex::new(paths), Tally::new(cost));
    loop {
        let bar = progress_bar();
        let pause = loop {
            if let Some(pause) = drawing.start(&mut codex) {
                break pause;
            }
            activity.show_progress(drawing, tally.done, tally.total);
            bar.set_length(tally.total as u64);
            bar.set_position(tally.done as u64);
            bar.set_message(being_drawn(drawing));
            drawing.wait(&mut codex)?;
            for event in drawing.take_events() {
                tally.count(&event);
                bar.suspend(|| terminal::say(sentence(&event)));
            }
        };
        drop(bar);
        match pause {
            Pause::Approval(_) if arguments.yes => drawing.approve()?,
            Pause::Approval(file) => {
                activity.ask_for_approval();
                match ask_about_character(&file) {
                    Opinion::Keep => drawing.approve()?,
                    Opinion::Redraw(change) => {
                        drawing.redraw_character(&change)?;
                        tally.total += 1;
                    }
                    Opinion::Stop => {
                        activity.end(State::Idle, "");
                        bail!("stopped before the strips; run the same command to go on");
                    }
                }
            }
            Pause::Halted(failure) => return Err(halted(&failure, dir)),
            Pause::Done => break,
        }
    }
    // A strip that was given up can be done without, if its opposite can be mirrored.
    tally.given_up.retain(|&strip| arguments.redraw.is_some() || !drawing.covers(strip));
    let names: Vec<_> = tally.given_up.into_iter().map(Strip::name).collect();
    ensure!(
        names.is_empty(),
        "no good picture came for {}. The others are kept; run the same command to try again.\n{}",
        names.join(", "),
        manual_way(dir)
    );
    Ok(())
}

/// Gives the drawing what the arguments say of the pet, and returns the strips to draw.
fn prepare(
    drawing: &mut Drawing,
    base: Option<&PetSource>,
    arguments: &DescribeArguments,
) -> anyhow::Result<Vec<Strip>> {
    let recovered = drawing.take_events();
    recovered.iter().for_each(|event| terminal::say(sentence(event)));
    drawing.describe(arguments.describe.as_deref().unwrap_or_default())?;
    if let Some(base) = base {
        ensure!(
            base.pet.grid.version() == 1 || arguments.redraw.is_some(),
            "{:?} has gaze already; to draw one of its rows again, add --redraw ROW",
            base.name
        );
        drawing.take_character_from(base)?;
    }
    if !arguments.like.is_empty() {
        drawing.set_likes(&arguments.like)?;
    }
    let Some(strip) = arguments.redraw else {
        return Ok(drawing.missing(Strip::all().filter(|it| base.is_none() || it.is_gaze())));
    };
    // A run that was killed may have had this very redraw finished.
    let is_done = recovered.contains(&Event::Kept(Subject::Strip(strip), Vec::new()));
    Ok(if is_done { Vec::new() } else { vec![strip] })
}

/// How far this run has got.
struct Tally {
    done: usize,
    total: usize,
    given_up: Vec<Strip>,
}

impl Tally {
    fn new(cost: Cost) -> Self {
        Self { done: 0, total: cost.least, given_up: Vec::new() }
    }

    fn count(&mut self, event: &Event) {
        self.done += usize::from(matches!(event, Event::Kept(..) | Event::GaveUp(..)));
        if let Event::GaveUp(Subject::Strip(strip), _) = event {
            self.given_up.push(*strip);
        }
    }
}

fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} [{bar:24}] {pos}/{len} drawing {wide_msg}");
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar = ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar
}

fn sentence(event: &Event) -> String {
    let (subject, outcome, reasons) = match event {
        Event::Kept(subject, faults) if faults.is_empty() => (subject, "drawn", faults),
        Event::Kept(subject, faults) => (subject, "kept the best of three. ", faults),
        Event::Rejected(subject, faults) => (subject, "to be drawn again. ", faults),
        Event::GaveUp(subject, reasons) => (subject, "given up. ", reasons),
        Event::Retrying(trouble) => return format!("Codex is trying again: {trouble}"),
    };
    format!("{}: {outcome}{}", subject.name(), reasons.join(" "))
}

/// Says what will be spent, and fails unless the user agrees.
fn agree(Cost { least, most }: Cost, has_agreed: bool) -> anyhow::Result<()> {
    let pictures = if least == 1 { "picture" } else { "pictures" };
    let redraws = match most > least {
        true => format!(", or up to {most} if strips must be redrawn"),
        false => String::new(),
    };
    terminal::say(format_args!("This spends {least} {pictures} of your Codex plan{redraws}."));
    if has_agreed {
        return Ok(());
    }
    match ask("Go on? [y/N] ").map(|answer| answer.to_lowercase()).as_deref() {
        Some("y" | "yes") => Ok(()),
        Some(_) => bail!("nothing was drawn"),
        None => bail!("nothing was drawn, since nobody answered; add --yes to agree"),
    }
}

/// What the user thinks of the character.
enum Opinion {
    Keep,
    /// It holds what to change, or nothing for a new design.
    Redraw(String),
    Stop,
}

fn ask_about_character(file: &Path) -> Opinion {
    terminal::say(format_args!(
        "The character is in {}. A redraw spends 1 picture.",
        file.display()
    ));
    loop {
        let Some(answer) = ask("[v]iew, [k]eep, [r]edraw or [q]uit? ") else {
            return Opinion::Stop;
        };
        match answer.to_lowercase().as_str() {
            "k" | "keep" | "y" | "yes" => return Opinion::Keep,
            "r" | "redraw" | "n" | "no" => {
                let change = ask("What should change? (Enter for a new design) ");
                return change.map_or(Opinion::Stop, Opinion::Redraw);
            }
            "q" | "quit" => return Opinion::Stop,
            "v" | "view" => {
                // The opener may run until the viewer is closed.
                let file = file.to_owned();
                process::spawn_named("opener", move || {
                    if let Err(error) = process::open(file.as_os_str()) {
                        terminal::say(format_args!("{error:#}"));
                    }
                });
            }
            _ => {}
        }
    }
}

/// Asks on the terminal. Returns `None` at the end of the input.
fn ask(question: &str) -> Option<String> {
    let _ = write!(terminal::stderr(), "{question}");
    let answer = io::stdin().lines().next().and_then(Result::ok);
    if answer.is_none() {
        terminal::say("");
    }
    Some(answer?.trim().to_owned())
}

fn halted(failure: &Failure, dir: &Path) -> anyhow::Error {
    match failure.passes() {
        true => anyhow!("{failure}. Every picture is kept; run the same command later to resume"),
        false => anyhow!("{failure}.\n{}", manual_way(dir)),
    }
}

fn manual_way(dir: &Path) -> String {
    let dir = dir.display();
    format!("To draw with any image chat instead, `deskimp hatch --init {dir}` writes the prompts.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_description_is_taken_out() {
        for line in ["hatch a --describe otter -y", "hatch a --describe=otter -y"] {
            let kept = without_description(line.split(' ').map(OsString::from));
            assert_eq!(kept, ["hatch", "a", "--describe=", "-y"]);
        }
    }
}
