//! Answering control requests.

use std::time::{Duration, Instant};

use super::{Core, Effect, RequestId};
use crate::model::geometry::Point;
use crate::model::menu::Resize;
use crate::model::preferences::WIDTHS;
use crate::protocol::{Request, Response};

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
            Request::SlideSize { width } => {
                self.pets.change_main(now, |pet| pet.slide_size(now, width))
            }
            Request::ChangeSize { by } => return self.resize(now, Resize::By(by), Some(id)),
            Request::ResetSize => return self.resize(now, Resize::Reset, Some(id)),
            Request::Move { x, y } => {
                self.pets.change_main(now, |pet| pet.move_to(now, Some(Point::new(x, y))))
            }
            Request::ResetPlace => self.pets.change_main(now, |pet| pet.move_to(now, None)),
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
            Request::Dismiss { id } => response = self.pets.dismiss(now, id.as_deref()).into(),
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
}
