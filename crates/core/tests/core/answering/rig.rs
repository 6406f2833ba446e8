//! A whole core, with stand-ins for the adapters and for the painter.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::activity::card::{Card, CardContent, CardRow};
use deskimp_core::activity::dialog::{Dialog, DialogBody, DialogId, InstructionKind, Steering};
use deskimp_core::activity::{AgentEvent, Details, Host, Report, State, ThreadId};
use deskimp_core::app::{Core, Effect, Event, LoadedPet, RequestId};
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::input::{Button, Input};
use deskimp_core::model::location::SessionLocation;
use deskimp_core::pet::choice::LoadReason;
use deskimp_core::settings::Settings;
use serde_json::Value;

use crate::stage::{V2, monitor};

pub fn command(command: &str) -> Dialog {
    Dialog::new(DialogBody::Command { command: command.into(), folder: Some("/shop".into()) })
}

pub fn numbered_lines(count: usize) -> Dialog {
    command(&(0..count).map(|line| format!("echo {line}")).collect::<Vec<_>>().join("\n"))
}

pub struct Rig {
    pub core: Core,
    pub now: Instant,
    /// Whether the cards reach the screen after each event.
    pub draws: bool,
    pub effects: Vec<Effect>,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(configure: impl FnOnce(&mut Settings)) -> Self {
        let (now, mut settings) = (Instant::now(), Settings::default());
        configure(&mut settings);
        let state = serde_json::from_str(r#"{"greeted": true}"#).unwrap();
        let core = Core::new(now, settings, state, None);
        let mut rig = Self { core, now, draws: true, effects: Vec::new() };
        rig.input(Input::Monitors(vec![monitor(Rect::new(0, 0, 2000, 1000), 1.0)]));
        let (name, frames) = ("pet".into(), Arc::clone(&V2));
        rig.handle(Event::PetLoaded(LoadedPet {
            name,
            frames,
            reason: LoadReason::Transient,
            request: None,
        }));
        rig
    }

    pub fn handle(&mut self, event: Event) {
        self.core.handle(self.now, event);
        if self.draws {
            for pet in self.core.pets().iter().map(|(id, _)| id).collect::<Vec<_>>() {
                self.core.handle(self.now, Event::CardsDrawn(pet, self.now));
            }
        }
        self.effects.extend(std::iter::from_fn(|| self.core.poll_effect()));
    }

    pub fn wait(&mut self, millis: u64) {
        let end = self.now + Duration::from_millis(millis);
        while let Some(due) = self.core.poll_timeout().filter(|&due| due <= end) {
            self.now = self.now.max(due);
            self.handle(Event::Tick);
            self.handle(Event::TurnEnded);
        }
        self.now = end;
    }

    pub fn input(&mut self, input: Input) {
        self.handle(Event::Input(input));
    }

    pub fn request(&mut self, request: Value) {
        self.handle(Event::Request(RequestId(0), serde_json::from_value(request).unwrap()));
    }

    pub fn agent(&mut self, event: AgentEvent) {
        self.handle(Event::Agent(Host::Local, event));
    }

    pub fn report(&mut self, id: &str, state: State) {
        self.agent(AgentEvent::Report(Report {
            id: id.into(),
            agent: "codex".into(),
            state,
            title: Some(id.into()),
            message: Some("A guess".into()),
            details: Box::new(Details { folder: Some("/shop".into()), ..Details::default() }),
            location: SessionLocation::Link("app://thread".into(), None),
            ..Report::default()
        }));
    }

    pub fn ask(&mut self, id: &str, dialog: Dialog) -> DialogId {
        let dialog_id = dialog.id;
        self.report(id, State::Waiting);
        self.agent(AgentEvent::Dialog { id: id.into(), dialog: Some(Box::new(dialog)) });
        dialog_id
    }

    /// Reports a thread that takes replies and can be stopped.
    pub fn steer(&mut self, id: &str, state: State) {
        let steering = Steering { can_reply: true, can_stop: true };
        self.agent(AgentEvent::Steering { id: id.into(), steering });
        self.report(id, state);
    }

    pub fn cards(&self) -> Vec<(Rect, CardContent)> {
        let content = |(bounds, card): &(Rect, Card)| match card {
            Card::Thread(content) => Some((*bounds, content.clone())),
            Card::More(_) => None,
        };
        self.core
            .pets()
            .iter()
            .flat_map(|(_, pet)| &pet.layout().cards)
            .filter_map(content)
            .collect()
    }

    pub fn card(&self, id: &str) -> (Rect, CardContent) {
        self.cards().into_iter().find(|(_, card)| card.id == Some(ThreadId::local(id))).unwrap()
    }

    pub fn words(&self, id: &str) -> Vec<String> {
        self.card(id).1.rows.iter().map(CardRow::words).filter(|words| !words.is_empty()).collect()
    }

    pub fn buttons(&self, id: &str) -> Vec<String> {
        self.card(id).1.buttons.iter().map(|button| button.action.name()).collect()
    }

    pub fn button(&self, id: &str, name: &str) -> Point {
        let (bounds, card) = self.card(id);
        card.buttons
            .iter()
            .find(|it| it.action.name() == name)
            .unwrap()
            .bounds(bounds, 1.0)
            .center()
    }

    pub fn click(&mut self, point: Point) {
        self.input(Input::Pressed(Button::Primary, point));
        self.input(Input::Released(Button::Primary, point));
    }

    pub fn press(&mut self, id: &str, name: &str) {
        self.click(self.button(id, name));
    }

    pub fn rest_on(&mut self, id: &str) {
        self.input(Input::PointerMoved(self.card(id).0.origin() + Point::new(100, 15)));
        self.wait(400);
    }

    pub fn leave(&mut self) {
        self.input(Input::PointerMoved(Point::new(0, 0)));
    }

    /// What the agents have been told since the last call, by thread.
    pub fn told(&mut self) -> Vec<(String, InstructionKind)> {
        let all = self.effects.extract_if(.., |effect| matches!(effect, Effect::Instruct { .. }));
        let told = |effect| match effect {
            Effect::Instruct { instruction, .. } => Some((instruction.thread, instruction.kind)),
            _ => None,
        };
        all.filter_map(told).collect()
    }

    pub fn visits(&self) -> usize {
        self.effects.iter().filter(|effect| matches!(effect, Effect::Visit(..))).count()
    }
}
