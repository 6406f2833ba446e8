//! Runs the host loop on Wayland, and connects again when the connection is lost.
//!
//! A compositor drops a client whose GPU buffers it can't use, and one that is too slow to read its
//! events, as a stopped process is. So a lost connection is made anew if the compositor is still there.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::hotkey::Hotkeys;
use deskimp_core::model::input::{Appearance, Input};
use deskimp_core::model::menu::Menu;
use deskimp_core::model::scene::{Scene, WindowId};
use deskimp_os::process;
use smithay_client_toolkit::reexports::calloop::{EventLoop, channel};

use super::event_source::EventSource;
use super::session::WaylandSession;
use super::{WaylandConnection, checks};
use crate::desktop::host::{self, Backend};
use crate::desktop::linux::shortcut::PortalShortcuts;
use crate::desktop::linux::tray_thread::TrayHandle;
use crate::desktop::linux::{away, disconnect, portal};
use crate::desktop::painter::Painter;
use crate::desktop::presence::Presence;
use crate::desktop::{Desktop, DesktopClient, OverlayOptions, RendererChoice, Waker};

/// We give up after this many connections in a row have each ended within [`STABLE_AFTER`].
const MAX_SHORT_CONNECTIONS: u32 = 5;
const STABLE_AFTER: Duration = Duration::from_secs(60);
/// How long to wait for a new connection. A socket can outlive its compositor, and then accepts a
/// connection that nobody answers.
const TIME_TO_ANSWER: Duration = Duration::from_secs(10);

/// Runs until the client quits or the compositor goes away.
pub fn run(
    WaylandConnection(display, events): WaylandConnection,
    renderer: RendererChoice,
    waker: &Waker,
    client: &mut dyn DesktopClient,
) -> anyhow::Result<()> {
    let mut event_loop = EventLoop::try_new()?;
    let mut event_source = EventSource::new(&event_loop, display.connection.clone(), events)?;
    let (sender, inbox) = channel::channel::<Option<Input>>();
    let receive = |event, _: &mut (), session: &mut WaylandSession| {
        if let channel::Event::Msg(input) = event {
            session.inputs.extend(input);
        }
    };
    event_loop.handle().insert_source(inbox, receive).map_err(|refusal| refusal.error)?;

    let [to_wake, to_tray, to_hotkey, to_theme] = [(); 4].map(|()| sender.clone());
    waker.connect(move || drop(to_wake.send(None)));
    portal::follow_appearance(move |portal_appearance| {
        let (dark, reduced_motion) =
            (portal_appearance.dark == Some(true), portal_appearance.reduced_motion == Some(true));
        drop(to_theme.send(Some(Input::Appearance(Appearance { dark, reduced_motion }))));
    });
    let mut desktop = WaylandDesktop {
        session: WaylandSession::new(display, renderer)?,
        tray: TrayHandle::start(move |action| drop(to_tray.send(Some(Input::Chose(action))))),
        shortcut: PortalShortcuts::new(move |action| {
            drop(to_hotkey.send(Some(Input::Hotkey(action))))
        }),
        wants_pointer: false,
        wants_keys: false,
        needs_turn: false,
    };

    let mut short_connections = 0;
    let outcome = loop {
        let (disconnect, connected) = (event_source.disconnect.clone(), Instant::now());
        let mut has_quit = false;
        let outcome = disconnect.run(|| {
            let sleep = |desktop: &mut WaylandDesktop, deadline: Option<Instant>| {
                let timeout = deadline.map(|due| due.saturating_duration_since(Instant::now()));
                event_source.exchange(&mut event_loop, timeout, &mut desktop.session)
            };
            host::run(&mut desktop, client, sleep).inspect(|()| has_quit = true)
        });
        let Some(fault) = event_source.fault() else { return outcome.unwrap_or(Ok(())) };
        if has_quit {
            break Ok(());
        }
        disconnect.hang_up();
        let Some(WaylandConnection(display, events)) = reopen() else {
            disconnect::log_disconnect();
            break Ok(());
        };
        let was_short = connected.elapsed() < STABLE_AFTER;
        short_connections = if was_short { short_connections + 1 } else { 0 };
        if short_connections == MAX_SHORT_CONNECTIONS {
            break Err(anyhow!("the compositor keeps dropping the pet; the last time, {fault}"));
        }
        tracing::warn!("{fault}; the pet connects again, and the CPU draws it");
        event_loop.handle().remove(event_source.source);
        event_source = EventSource::new(&event_loop, display.connection.clone(), events)?;
        desktop.replace_session(WaylandSession::new(display, RendererChoice::Cpu)?, &fault);
    };
    desktop.painter().abandon_gpu("the pet quits");
    // A driver may crash in freeing what it holds on a dead connection.
    std::mem::forget((desktop, event_source, event_loop));
    outcome
}

/// A new connection, unless the compositor has gone.
fn reopen() -> Option<WaylandConnection> {
    let (opened, link) = mpsc::channel();
    process::spawn_named("reconnect", move || drop(opened.send(WaylandConnection::open())));
    link.recv_timeout(TIME_TO_ANSWER).ok()?.ok()
}

/// The Wayland back end: the current connection's session, and what outlives a connection.
struct WaylandDesktop {
    session: WaylandSession,
    tray: TrayHandle,
    shortcut: PortalShortcuts,
    /// Whether the client wants pointer motion outside our surfaces.
    wants_pointer: bool,
    wants_keys: bool,
    /// Set when the options change, since what counts as full screen must then be reported again.
    needs_turn: bool,
}

impl WaylandDesktop {
    /// Replaces the session of a connection that ended with this fault.
    fn replace_session(&mut self, session: WaylandSession, fault: &str) {
        let mut old = std::mem::replace(&mut self.session, session);
        self.session.take_over_from(&mut old);
        for (_, overlay) in old.windows.iter_mut() {
            overlay.painter.abandon_gpu(&format!("wgpu was given up when {fault}"));
        }
        // The old painter knows why the CPU draws, which `doctor` reports.
        let (old, new) = (old.windows.main_mut(), self.session.windows.main_mut());
        std::mem::swap(&mut old.painter, &mut new.painter);
    }
}

impl Backend for WaylandDesktop {
    fn painter(&mut self) -> &mut Painter {
        &mut self.session.windows.main_mut().painter
    }

    fn collect_input(&mut self, now: Instant) -> anyhow::Result<Vec<Input>> {
        self.session.catch_up(now)?;
        Ok(std::mem::take(&mut self.session.inputs))
    }

    fn finish_turn(&mut self, now: Instant) -> anyhow::Result<Option<Instant>> {
        self.session.follow_pointer(now, self.wants_pointer)?;
        self.session.borrow_keyboard(now, self.wants_keys);
        Ok(host::earliest([
            (!self.session.inputs.is_empty()).then_some(now),
            self.session.keyboard_loan.as_ref().and_then(|loan| loan.give_up_at),
            std::mem::take(&mut self.needs_turn).then_some(now),
            self.session.pointer.next_sample(),
            self.session.travel.next_rest(),
            self.session.windows.next_retry(now),
        ]))
    }
}

impl Desktop for WaylandDesktop {
    fn present(&mut self, scenes: Vec<(WindowId, Scene)>) {
        self.session.present(&scenes);
    }

    fn follow_pointer(&mut self, wanted: bool) {
        self.wants_pointer = wanted;
    }

    fn borrow_keyboard(&mut self, wanted: bool) {
        self.wants_keys = wanted;
    }

    fn set_hotkeys(&mut self, hotkeys: Hotkeys) {
        self.shortcut.set(hotkeys);
    }

    fn set_tray_menu(&mut self, menu: Menu) {
        self.tray.set_menu(menu);
    }

    fn set_tray_status(&mut self, status: TrayStatus) {
        self.tray.set_status(status);
    }

    fn set_options(&mut self, options: OverlayOptions) {
        self.needs_turn |= std::mem::replace(&mut self.session.options, options) != options;
    }

    fn presence(&mut self, _: Instant) -> Presence {
        Presence { is_away: self.session.is_idle || away::is_locked(), ask_again: None }
    }

    fn renderer(&self) -> &'static str {
        self.session.windows.main().painter.name()
    }

    fn checks(&self) -> Vec<Diagnostic> {
        checks::all(
            &self.session,
            self.session.windows.main().painter.check(),
            self.shortcut.checks(),
        )
    }
}
