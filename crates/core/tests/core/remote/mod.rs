//! Agents on other machines: a relay's lines go through the reader into a whole core.

mod catching_up;
mod lost;
mod untrusted;

use std::time::{Duration, SystemTime};

use deskimp_core::activity::card::{CardContent, CardRow};
use deskimp_core::activity::dialog::Instruction;
use deskimp_core::alerts::{Alert, Sound};
use deskimp_core::app::{Effect, Event};
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::geometry::Rect;
use deskimp_core::remote::wire::PetMessage;
use deskimp_core::remote::{LinkEvent, RelayReader, Remote};
use serde_json::{Value, json};

use crate::answering::rig::{Rig, command};

const SECOND: u64 = 1000;
const HOUR: u64 = 3600 * SECOND;
const START: u64 = 1_800_000_000 * SECOND;
const NOTHING: [&str; 0] = [];

fn remote(name: &str) -> Remote {
    Remote { name: name.into(), command: Vec::new() }
}

/// A pet with the remotes `box` and `web`, and a scripted relay on `box`.
struct Linked {
    rig: Rig,
    reader: RelayReader,
    /// Our clock and the relay's, in milliseconds.
    here: u64,
    there: u64,
}

impl Linked {
    fn unconnected() -> Self {
        let rig = Rig::with(|settings| {
            settings.remotes = vec![remote("box"), remote("web")];
            settings.on_event = vec!["push".into()];
            settings.alerts.sounds = Sound::ALL.to_vec();
        });
        Self { rig, reader: RelayReader::default(), here: START, there: START }
    }

    fn new() -> Self {
        let mut pet = Self::unconnected();
        pet.connect();
        pet.catch_up();
        pet
    }

    fn link(&mut self, event: LinkEvent) {
        self.rig.handle(Event::Link("box".into(), event));
    }

    fn say(&mut self, mut line: Value) {
        line["time"] = self.there.into();
        self.reader.set_clock(SystemTime::UNIX_EPOCH + Duration::from_millis(self.here));
        for event in self.reader.read(line.to_string().as_bytes()).unwrap() {
            self.link(event);
        }
    }

    /// Returns the time from which the pet asks for finishes.
    fn connect(&mut self) -> Option<u64> {
        self.say(json!({"type": "hello", "oldest": 1, "newest": 1, "version": "9.9"}));
        let PetMessage::Hello { since, .. } = self.reader.hello() else { panic!("no hello") };
        since
    }

    fn catch_up(&mut self) {
        self.say(json!({"type": "caught_up"}));
    }

    fn cut(&mut self) {
        self.reader.set_clock(SystemTime::UNIX_EPOCH + Duration::from_millis(self.here));
        self.reader.disconnect();
        self.link(LinkEvent::Lost("it was cut".into()));
    }

    fn wait(&mut self, millis: u64) {
        (self.here, self.there) = (self.here + millis, self.there + millis);
        self.rig.wait(millis);
    }

    fn report(&mut self, id: &str, state: &str) {
        self.report_from(self.there, id, state);
    }

    /// Reports a state that began at this time by the relay's clock.
    fn report_from(&mut self, began: u64, id: &str, state: &str) {
        self.say(json!({"type": "report", "id": id, "agent": "codex", "state": state,
            "title": "Fix it", "project": "shop", "age_ms": self.there.saturating_sub(began)}));
    }

    /// Every dialog has the far id 7.
    fn ask(&mut self, id: &str, words: &str) {
        let mut dialog = json!(command(words));
        dialog["id"] = 7.into();
        self.report(id, "waiting");
        self.say(json!({"type": "dialog", "id": id, "dialog": dialog}));
    }

    fn steer(&mut self, id: &str) {
        let steering = json!({"can_reply": true, "can_stop": true});
        self.say(json!({"type": "steering", "id": id, "steering": steering}));
    }

    fn set_remotes(&mut self, remotes: Vec<Remote>) {
        let before = Box::new(self.rig.core.settings().clone());
        let mut after = before.clone();
        after.remotes = remotes;
        self.rig.handle(Event::SettingsEdited { before, after });
    }

    /// Each activity as "id state".
    fn listed(&self) -> Vec<String> {
        let all = self.rig.core.behavior().activities().ranked().iter();
        all.map(|it| format!("{} {}", it.id, it.state.name())).collect()
    }

    fn sources(&self) -> Vec<Diagnostic> {
        self.rig.core.status(self.rig.now).sources
    }

    fn card(&self, key: &str) -> (Rect, CardContent) {
        let is_its = |card: &CardContent| card.id.as_ref().is_some_and(|id| id.key == key);
        self.rig.cards().into_iter().find(|(_, card)| is_its(card)).unwrap()
    }

    fn words(&self, key: &str) -> Vec<String> {
        self.card(key).1.rows.iter().map(CardRow::words).filter(|it| !it.is_empty()).collect()
    }

    fn buttons(&self, key: &str) -> Vec<String> {
        self.card(key).1.buttons.iter().map(|button| button.action.name()).collect()
    }

    fn press(&mut self, key: &str, name: &str) {
        self.wait(600);
        let (bounds, card) = self.card(key);
        let button = card.buttons.iter().find(|it| it.action.name() == name).unwrap();
        self.rig.click(button.bounds(bounds, 1.0).center());
        self.rig.leave();
    }

    /// Removes the effects that `pick` takes, and returns what it makes of them.
    fn take<T>(&mut self, pick: impl Fn(&Effect) -> Option<T>) -> Vec<T> {
        let picked = self.rig.effects.iter().filter_map(&pick).collect();
        self.rig.effects.retain(|effect| pick(effect).is_none());
        picked
    }

    /// Presses Allow, and returns what the core wants `box` to be told.
    fn allow(&mut self, key: &str) -> Instruction {
        self.press(key, "allow");
        let mut told = self.take(|effect| match effect {
            Effect::Instruct { host, instruction, .. } if host.name() == Some("box") => {
                Some(instruction.clone())
            }
            _ => None,
        });
        told.pop().unwrap()
    }

    /// What `on_event` has been told since the last call, as "id previous>state".
    fn changes(&mut self) -> Vec<String> {
        self.take(|effect| {
            let Effect::RunOnEvent(change) = effect else { return None };
            assert_eq!(change.activity.host.as_deref(), Some("box"));
            let (id, state) = (&change.activity.id, change.activity.state.name());
            Some(format!("{id} {}>{state}", change.previous.name()))
        })
    }

    /// Gives alerts time to come, and counts the sounds since the last call.
    fn sounds(&mut self) -> usize {
        self.wait(5 * SECOND);
        self.take(|effect| matches!(effect, Effect::Alert(Alert::Play(_))).then_some(())).len()
    }
}
