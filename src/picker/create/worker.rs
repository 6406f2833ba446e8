//! The Create page's thread. It carries out the page's commands, and waits for Codex.

use deskimp_core::activity::State;
use deskimp_core::model::text::one_line;
use deskimp_os::paths::Paths;
use deskimp_os::worker::{Inbox, Outbox, Task, Worker};
use deskimp_pets::workshop::draw::{Codex, Drawing, Pause, Status, Subject, Waker};
use deskimp_pets::workshop::hatch::Strip;
use egui::Context;

use super::command::{Command, Report};
use super::folders;
use super::in_progress::DraftInProgress;
use crate::drawing_activity::DrawingActivity;
use crate::picker::PageAction;
use crate::picker::jobs::PendingInstall;
use crate::ui::repainter;

/// The drafts' folder, in the state folder.
const DRAFTS: &str = "drafts";

pub fn start(paths: &Paths, ctx: &Context) -> (Worker<Command, Report>, Waker) {
    let (paths, own_ctx, codex) = (paths.clone(), ctx.clone(), Codex::new(paths));
    let waker = codex.waker();
    let work = move |mut inbox: Inbox<Command>, outbox: Outbox<Report>| {
        let drafts = paths.state.join(DRAFTS);
        let opened = Drawing::open(&folders::newest(&drafts, 0)).or_else(|error| {
            outbox.send(complaint(&error));
            Drawing::open(&folders::newest(&drafts, 1))
        });
        match opened {
            Ok(drawing) => {
                let work = DraftInProgress::new(drawing);
                DraftWorker { paths, ctx: own_ctx, outbox, codex, work, activity: None }
                    .run(&mut inbox)
            }
            Err(error) => outbox.send(complaint(&error)),
        }
    };
    (Worker::start("create", repainter(ctx), work).detached(), waker)
}

fn complaint(error: &anyhow::Error) -> Report {
    Report::Action(PageAction::Say(Err(one_line(&format!("{error:#}"), 600))))
}

struct DraftWorker {
    paths: Paths,
    ctx: Context,
    outbox: Outbox<Report>,
    codex: Codex,
    work: DraftInProgress,
    activity: Option<DrawingActivity>,
}

impl DraftWorker {
    fn run(mut self, inbox: &mut Inbox<Command>) {
        while !inbox.is_closing() {
            let pause = self.work.drawing.start(&mut self.codex);
            self.work.note_turn(pause.as_ref());
            for subject in Subject::all() {
                if self.work.read_picture(&self.ctx, subject) {
                    self.publish();
                }
            }
            self.work.finish_reading(&self.ctx);
            self.publish();
            if pause.is_some() && self.work.is_ready_to_hatch() {
                match self.work.hatch(&self.paths.cache.join("hatched")) {
                    Ok(()) => self.publish(),
                    Err(error) => self.outbox.send(complaint(&error)),
                }
            }
            self.tell_pet(pause.as_ref());

            let mut commands = Vec::new();
            if pause.is_none() {
                if let Err(error) = self.work.drawing.wait(&mut self.codex) {
                    self.outbox.send(complaint(&error));
                    commands.push(Command::Stop);
                }
            } else {
                let (drawing, folder) = (&self.work.drawing, self.work.drawing.folder());
                let files = Subject::all().filter_map(|subject| drawing.picture(subject));
                inbox.follow(files.chain([folder.to_owned()]));
                if let Some(Task::Command(command)) = inbox.next_task() {
                    commands.push(command);
                }
            }
            commands.extend(std::iter::from_fn(|| inbox.queued_command()));
            for command in commands {
                if let Err(error) = self.obey(command) {
                    self.outbox.send(complaint(&error));
                }
            }
        }
    }

    fn obey(&mut self, command: Command) -> anyhow::Result<()> {
        let drawing = &mut self.work.drawing;
        match command {
            Command::Draw { description, name } => {
                drawing.describe(&description)?;
                let missing = drawing.missing(Strip::all());
                self.want(&missing, &name)
            }
            Command::Approve { name } => {
                drawing.approve()?;
                let missing = drawing.missing(Strip::all());
                self.want(&missing, &name)
            }
            Command::RedrawCharacter(change) => {
                drawing.redraw_character(&change)?;
                self.want(&[], &super::words::name_for(self.work.drawing.description()))
            }
            Command::Redraw { strip, name } => self.want(&[strip], &name),
            Command::Stop => {
                self.end_activity();
                self.work.drawing.stop(&mut self.codex)
            }
            Command::Add(path, target) => self.work.add(&path, target),
            Command::RemoveLike(index) => {
                let likes = drawing.likes().into_iter().enumerate().filter(|(at, _)| *at != index);
                drawing.set_likes(&likes.map(|(_, file)| file).collect::<Vec<_>>())
            }
            Command::StartOver => self.start_over(),
            Command::Install { name } => self.install(&name),
        }
    }

    fn want(&mut self, strips: &[Strip], name: &str) -> anyhow::Result<()> {
        self.work.want(strips)?;
        let folder = self.work.drawing.folder();
        self.activity.get_or_insert_with(|| DrawingActivity::new(&self.paths, folder, name));
        Ok(())
    }

    fn start_over(&mut self) -> anyhow::Result<()> {
        self.end_activity();
        self.work.drawing.stop(&mut self.codex)?;
        let kept = format!(
            "The last pet's pictures are in {}. The last {} drafts are kept.",
            self.work.drawing.folder().display(),
            folders::KEPT
        );
        let drafts = self.paths.state.join(DRAFTS);
        self.work = DraftInProgress::new(Drawing::open(&folders::newest(&drafts, 1))?);
        folders::delete_oldest(&drafts);
        self.outbox.send(Report::Action(PageAction::Say(Ok(kept))));
        Ok(())
    }

    fn install(&mut self, name: &str) -> anyhow::Result<()> {
        let package = self.work.package(name)?;
        self.end_activity();
        let pending = PendingInstall { package, listed_as: None };
        self.outbox.send(Report::Action(PageAction::Install(Box::new(pending))));
        Ok(())
    }

    fn publish(&self) {
        let has_codex = Codex::program(&self.paths).is_some();
        self.outbox.send(Report::Draft(Box::new(self.work.draft(has_codex))));
    }

    /// Keeps the running pet's card for this drawing up to date.
    fn tell_pet(&mut self, pause: Option<&Pause>) {
        let Some(activity) = &mut self.activity else { return };
        let drawing = &self.work.drawing;
        match pause {
            None => {
                let done = Subject::all().filter(|&it| drawing.status(it) == Status::Done).count();
                activity.show_progress(drawing, done, Subject::COUNT);
            }
            Some(Pause::Approval(_)) => activity.ask_for_approval(),
            Some(Pause::Halted(failure)) => activity.end(State::Failed, &failure.to_string()),
            Some(Pause::Done) if self.work.has_hatched() => {
                activity.end(State::Review, "It has hatched")
            }
            Some(Pause::Done) => activity.end(State::Review, "Some pictures are still missing"),
        }
    }

    fn end_activity(&mut self) {
        if let Some(mut activity) = self.activity.take() {
            activity.end(State::Idle, "");
        }
    }
}
