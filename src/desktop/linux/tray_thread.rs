//! The tray icon as a StatusNotifierItem. It has a thread of its own, since the bus can be slow.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::menu::{Action, Menu};
use deskimp_os::channel::receive_by;
use deskimp_os::process;

use super::bus::{self, BusEvent};
use super::tray::{SniEvent, SniTray};

pub(super) const WATCHER: &str = "org.kde.StatusNotifierWatcher";
/// How long a tray has to read our icon before we offer it again under a new name. An offer can get
/// lost while a tray is starting: Waybar reads the list of icons, only later listens for new ones,
/// and ignores a name that is already on the list.
const TIME_TO_READ: Duration = Duration::from_secs(2);
/// How long after a new picture it is announced once more. Waybar misses an announcement that comes
/// while it is reading the previous one.
const TIME_TO_REPEAT: Duration = Duration::from_secs(1);

/// A message to the tray's thread.
enum TrayCommand {
    SetMenu(Menu),
    SetStatus(TrayStatus),
    /// The session bus has come or gone. The icon finds a new tray by itself, but not a new bus.
    BusIsUp(bool),
    IconOffered,
    IconRead,
}

/// The handle to the tray's thread, which starts with it.
pub struct TrayHandle {
    commands: Sender<TrayCommand>,
}

impl TrayHandle {
    /// The icon appears with the first menu. `on_choice` is called on another thread.
    pub fn start(on_choice: impl Fn(Action) + Send + Sync + 'static) -> Self {
        let (commands, inbox) = mpsc::channel();
        let from_bus = commands.clone();
        bus::subscribe(move |event| match event {
            BusEvent::Connected => drop(from_bus.send(TrayCommand::BusIsUp(true))),
            BusEvent::Lost => drop(from_bus.send(TrayCommand::BusIsUp(false))),
            BusEvent::Portal(_) => {}
        });
        let from_icon = commands.clone();
        let tray = SniTray::new(move |event| match event {
            SniEvent::Chose(action) => on_choice(action),
            SniEvent::Offered => drop(from_icon.send(TrayCommand::IconOffered)),
            SniEvent::Read => drop(from_icon.send(TrayCommand::IconRead)),
        });
        process::spawn_named("tray", move || serve(tray, &inbox));
        Self { commands }
    }

    pub fn set_menu(&self, menu: Menu) {
        let _ = self.commands.send(TrayCommand::SetMenu(menu));
    }

    pub fn set_status(&self, status: TrayStatus) {
        let _ = self.commands.send(TrayCommand::SetStatus(status));
    }
}

fn serve(mut tray: SniTray, inbox: &Receiver<TrayCommand>) {
    let (mut menu, mut has_bus, mut replace_at) = (None, true, None::<Instant>);
    let mut repeat_at = None;
    loop {
        let first = receive_by(inbox, replace_at.into_iter().chain(repeat_at).min());
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return;
        }
        let (mut is_outdated, mut status) = (false, None);
        for command in first.into_iter().chain(inbox.try_iter()) {
            match command {
                TrayCommand::SetMenu(new) => (menu, is_outdated) = (Some(new), true),
                TrayCommand::SetStatus(new) => status = Some(new),
                TrayCommand::BusIsUp(is_up) => (has_bus, is_outdated) = (is_up, true),
                TrayCommand::IconOffered if has_tray().unwrap_or(false) => {
                    replace_at = Some(Instant::now() + TIME_TO_READ);
                }
                TrayCommand::IconOffered | TrayCommand::IconRead => replace_at = None,
            }
            if !has_bus {
                tray.remove();
            }
        }
        if status.is_some_and(|status| tray.set_status(status)) {
            repeat_at = Some(Instant::now() + TIME_TO_REPEAT);
        } else if repeat_at.take_if(|time| *time <= Instant::now()).is_some() {
            tray.announce_picture();
        }
        let is_unread = replace_at.take_if(|time| *time <= Instant::now()).is_some();
        match menu.as_ref().filter(|_| has_bus) {
            Some(menu) if is_unread => tray.replace(menu),
            Some(menu) if is_outdated => tray.set_menu(menu),
            _ => {}
        }
    }
}

fn has_tray() -> zbus::Result<bool> {
    let bus = zbus::blocking::connection::Builder::session()?
        .method_timeout(Duration::from_secs(2))
        .build()?;
    Ok(zbus::blocking::fdo::DBusProxy::new(&bus)?.name_has_owner(WATCHER.try_into()?)?)
}

/// `doctor`'s line for the tray.
pub fn check_tray() -> Diagnostic {
    let instead = "a right click on the pet opens the same menu";
    match has_tray() {
        Ok(true) => Diagnostic::ok(Topic::Tray, "a StatusNotifier tray is running"),
        Ok(false) => Diagnostic::missing(
            Topic::Tray,
            format!("no StatusNotifier tray is running; {instead}"),
        ),
        Err(_) => Diagnostic::missing(Topic::Tray, format!("there is no session bus; {instead}")),
    }
}
