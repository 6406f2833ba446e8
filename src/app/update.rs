//! One turn of the event loop: events in, then effects and Scenes out.

use std::time::{Instant, SystemTime};

use deskimp_agents::AdapterCommand;
use deskimp_core::app::{DesktopStatus, Event, RequestId};
use deskimp_core::model::input::Input;
use deskimp_core::model::scene::{PetId, WindowId};
use deskimp_paint::theme::Theme;

use super::App;
use super::message::Message;
use crate::desktop::{Desktop, DesktopClient, Next, OverlayOptions};

/// Any more wait for the next turn, so that no flood of them can keep a frame from the screen.
const MAX_MESSAGES_A_TURN: usize = 64;

impl DesktopClient for App {
    fn handle(&mut self, now: Instant, input: Input) {
        // The core must learn that the computer has slept before it looks at any timer.
        self.core.handle(now, Event::Clock(SystemTime::now()));
        self.core.handle(now, Event::Input(input));
    }

    fn update(&mut self, now: Instant, desktop: &mut dyn Desktop) -> Next {
        self.core.handle(now, Event::Clock(SystemTime::now()));
        self.configure(now, desktop);
        self.core.handle(now, Event::Tick);
        self.apply_effects(now, desktop);
        let messages: Vec<_> = self.inbox.try_iter().take(MAX_MESSAGES_A_TURN).collect();
        let may_have_more = messages.len() == MAX_MESSAGES_A_TURN;
        for message in messages {
            self.handle_message(now, message);
            // A request for `doctor` must see the hotkeys of the settings that came just before it.
            self.configure(now, desktop);
            self.apply_effects(now, desktop);
        }
        if self.is_quitting {
            return Next::Quit;
        }
        self.draw(now, desktop);
        if !self.core.needs_fonts() && !self.pets.waits_for_fonts() && self.fonts.release() {
            self.core.handle(now, Event::Fonts(None));
        }
        self.core.handle(now, Event::TurnEnded);
        self.apply_effects(now, desktop);
        self.status_feed.publish(|| self.core.status(now));
        let presence = self.core.depends_on_presence().then(|| desktop.presence(now));
        let ask_again = presence.and_then(|presence| presence.ask_again);
        let deadlines = [
            ask_again,
            self.core.poll_timeout(),
            self.pets.poll_timeout(),
            may_have_more.then_some(now),
        ];
        Next::Sleep(deadlines.into_iter().flatten().min())
    }

    fn finish(&mut self) {
        self.core.handle(Instant::now(), Event::Quit);
        while let Some(effect) = self.core.poll_effect() {
            self.apply_without_desktop(effect);
        }
        self.links.set_remotes(Vec::new());
        self.settings_writer.finish();
        self.activity_writer.finish();
        // Clients that wait to hear that their change was saved get their answers.
        for message in self.inbox.try_iter().collect::<Vec<_>>() {
            if let Message::Reply(request, response) = message {
                self.reply(request, *response);
            }
        }
        self.on_event.finish();
        if let Some(remove) = self.remove_socket.take() {
            remove();
        }
        if let Some(alerter) = self.alerter.take() {
            alerter.finish();
        }
    }
}

impl App {
    /// Gives the desktop its settings, and tells the core if the desktop has changed.
    fn configure(&mut self, now: Instant, desktop: &mut dyn Desktop) {
        let settings = self.core.settings();
        self.on_event.configure(settings);
        desktop.set_hotkeys(settings.hotkeys);
        desktop.set_options(OverlayOptions {
            mind_full_screen: settings.preferences.hide_for_full_screen,
            hide_from_capture: settings.hide_from_screen_share,
        });
        let status =
            DesktopStatus { renderer: desktop.renderer(), spare_hotkey: desktop.spare_hotkey() };
        if status != self.desktop_status {
            self.desktop_status = status.clone();
            self.core.handle(now, Event::Desktop(status));
        }
        let is_away = desktop.presence(now).is_away;
        if is_away != self.core.behavior().is_away() {
            self.core.handle(now, Event::Away(is_away));
        }
    }

    fn handle_message(&mut self, now: Instant, message: Message) {
        match message {
            Message::Event(Event::PromptClosed(prompt)) => {
                self.reply_windows.forget(prompt);
                self.core.handle(now, Event::PromptClosed(prompt));
            }
            Message::Event(event) => self.core.handle(now, event),
            Message::WaitingHook(agent, hook) => self.tell(&agent, AdapterCommand::Waiting(hook)),
            Message::Request(request, reply) => {
                self.request_count += 1;
                let id = RequestId(self.request_count);
                self.replies.insert(id, reply);
                self.core.handle(now, Event::Request(id, request));
            }
            Message::Reply(request, response) => self.reply(request, *response),
            Message::Roster { roster, watch_failure } => {
                self.core.handle(now, Event::Pets { index: roster.index(), watch_failure });
                self.thumbnails.set_roster(roster);
            }
            Message::Fonts(fonts) => {
                self.fonts.set(fonts);
                let measure = self.fonts.get().map(|fonts| Box::new(fonts) as _);
                self.core.handle(now, Event::Fonts(measure));
            }
        }
    }

    fn draw(&mut self, now: Instant, desktop: &mut dyn Desktop) {
        let started = Instant::now();
        if self.core.is_opening_menu()
            && let Some(fonts) = self.fonts.get()
        {
            self.core.handle(now, Event::MenuOpened(Some(Box::new(fonts))));
        }
        let (pets, theme) = (self.core.pets(), Theme::new(self.core.is_dark()));
        let mut scenes = self.pets.scenes(now, pets, &mut self.fonts, theme);
        let menus = self.menu.scenes(self.core.menu_panels(), &mut self.fonts, theme);
        let in_window = |(layer, scene)| (WindowId { pet: PetId::MAIN, layer }, scene);
        scenes.extend(menus.into_iter().map(in_window));
        desktop.present(scenes);
        // A dozing pet has no timer. Where the user's return is not announced, the pointer's first
        // move brings the turn in which the system is asked.
        let is_dozing = pets.iter().any(|(_, pet)| pet.is_dozing());
        let wakes_by_pointer = is_dozing && desktop.presence(now).ask_again.is_some();
        desktop.follow_pointer(pets.wants_pointer(now) || wakes_by_pointer);
        desktop.borrow_keyboard(pets.wants_keys());
        self.pets.note_drawing_time(now, started.elapsed());
        for id in pets.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            // What one pet is told may move the next one's cards.
            if self.core.pets().iter().any(|it| it.0 == id && self.pets.is_settled(id, it.1)) {
                self.core.handle(now, Event::CardsDrawn(id, now + started.elapsed()));
            }
        }
    }
}
