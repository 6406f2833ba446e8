//! Answering control requests.

use std::time::{Duration, Instant};

use super::{Core, Effect, RequestId};
use crate::activity::card::Card;
use crate::activity::{Activity, State};
use crate::model::diagnostic::{Diagnostic, Topic};
use crate::model::geometry::{Point, Rect, scaled};
use crate::model::menu::Resize;
use crate::model::monitor::Monitor;
use crate::model::preferences::{Preferences, WIDTHS};
use crate::protocol::{ActivityStatus, ButtonStatus, CardStatus, Request, Response, Status};

impl Core {
    /// An arm that returns early leaves the answer to an effect.
    pub(super) fn handle_request(&mut self, now: Instant, id: RequestId, request: Request) {
        let mut response = Response::done();
        match request {
            Request::Show => self.set_visible(now, true),
            Request::Hide => self.set_visible(now, false),
            Request::Toggle => self.toggle(now),
            Request::Quit => self.quit(now),
            Request::Status | Request::Watch => response.status = Some(self.status(now)),
            Request::Go { id: wanted } => return self.go(now, wanted.as_deref(), Some(id)),
            Request::Card => response = self.open_card_on_request(now).into(),
            Request::HandOver => response.handed_over = Some(self.hand_over(now)),
            Request::Overview { after } => return self.handle_overview(now, id, after),
            Request::Doctor => {
                return self.effects.push_back(Effect::Diagnose(id, self.diagnostics()));
            }
            Request::Use { name } => {
                return self.effects.push_back(Effect::SelectPet(name, Some(id)));
            }
            Request::SetSize { width } | Request::SlideSize { width }
                if !WIDTHS.contains(&width) =>
            {
                let (least, most) = WIDTHS.into_inner();
                response = Response::refused(format!("the width must be from {least} to {most}"));
            }
            Request::SetSize { width } => return self.resize(now, Resize::To(width), Some(id)),
            Request::SlideSize { width } => self.behavior.slide_size(now, width),
            Request::ChangeSize { by } => return self.resize(now, Resize::By(by), Some(id)),
            Request::ResetSize => return self.resize(now, Resize::Reset, Some(id)),
            Request::Move { x, y } => self.behavior.move_to(now, Some(Point::new(x, y))),
            Request::ResetPlace => self.behavior.move_to(now, None),
            Request::Mini { on } => return self.set_mini(now, on, Some(id)),
            Request::Quiet { seconds } => {
                response = self.set_quiet(now, Duration::from_secs(seconds)).into()
            }
            Request::Reload => return self.effects.push_back(Effect::ReloadSettings(id)),
            Request::CatchHotkey { on: true } => return self.capture_hotkey(now, Some(id)),
            Request::CatchHotkey { on: false } => self.capture_hotkey(now, None),
            Request::State(report) => response = self.handle_state_report(now, report).into(),
            Request::LastWords { id, message, subject } => {
                self.handle_last_words(now, id, &message, subject)
            }
            Request::Dismiss { id } => response = self.behavior.dismiss(now, id.as_deref()).into(),
            Request::CodexHook { payload } => {
                self.effects.push_back(Effect::PassHook("codex", payload))
            }
            Request::GeminiHook { payload } => {
                self.effects.push_back(Effect::PassHook("gemini", payload))
            }
        }
        self.reply(id, response);
    }

    pub(super) fn reply(&mut self, id: RequestId, response: Response) {
        self.effects.push_back(Effect::Reply(id, Box::new(response)));
    }

    pub fn status(&self, now: Instant) -> Status {
        let (activities, placement) = (self.behavior.activities(), self.behavior.placement());
        let Preferences { mini, privacy, .. } = self.behavior.preferences();
        let Point { x, y } = placement.logical_corner().unwrap_or_default();
        Status {
            state: activities.leading(now).map_or(State::Idle, |activity| activity.state),
            visible: self.is_on_screen(),
            stepped_aside: self.behavior.has_stepped_aside(),
            pet: self.pet.clone().unwrap_or_default(),
            renderer: self.desktop.renderer.into(),
            size: placement.width(),
            x,
            y,
            height: placement.rect().map_or(0, |cell| scaled(cell.height, 1.0 / placement.scale())),
            work_area: placement.monitor().map(Monitor::logical_work_area),
            activities: activities
                .ranked()
                .iter()
                .map(|it| activity_status(it.clone(), privacy))
                .collect(),
            cards: self.card_statuses(),
            mini,
            quiet_until: self.state.quiet_until,
            display: self.display.clone(),
            sources: self.sources(),
        }
    }

    fn card_statuses(&self) -> Vec<CardStatus> {
        let monitor = self.behavior.placement().monitor().filter(|_| self.is_on_screen());
        let status = |&(bounds, ref card): &(Rect, Card)| {
            let (Card::Thread(content), monitor) = (card, monitor?) else { return None };
            let buttons = content.buttons.iter().map(|button| ButtonStatus {
                name: button.action.name(),
                bounds: monitor.logical_bounds(button.bounds(bounds, monitor.scale)),
                ready: content.is_armed,
            });
            let id = content.id.as_ref()?.to_string();
            Some(CardStatus {
                id,
                bounds: monitor.logical_bounds(bounds),
                buttons: buttons.collect(),
            })
        };
        self.behavior.layout().cards.iter().filter_map(status).collect()
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let hot_reload = match &self.watch_failure {
            Some(cause) => Diagnostic::missing(Topic::HotReload, cause),
            None => Diagnostic::ok(Topic::HotReload, "the pets folders are watched"),
        };
        [vec![hot_reload], self.sources()].concat()
    }

    fn sources(&self) -> Vec<Diagnostic> {
        self.sources
            .iter()
            .cloned()
            .chain(self.remotes.sources())
            .chain(self.behavior.activities().overflow())
            .collect()
    }
}

pub(super) fn activity_status(activity: Activity, is_private: bool) -> ActivityStatus {
    let Activity { id, agent, state, title, project, message, details, .. } = activity;
    let [title, message] = [title, message].map(|text| text.filter(|_| !is_private));
    let details = (!is_private).then_some(details);
    ActivityStatus {
        id: id.to_string(),
        host: id.host.name().map(String::from),
        agent,
        state,
        title,
        project,
        message,
        details,
    }
}
