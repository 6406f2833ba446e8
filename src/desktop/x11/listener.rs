//! A thread that reads our own connection, and reports changes to the desktop.

use std::sync::Arc;

use deskimp_os::process;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::randr::{ConnectionExt as _, NotifyMask};
use x11rb::protocol::xfixes::{ConnectionExt as _, SelectionEventMask};
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, Mapping, Window,
};

use super::display::X11Display;
use super::idle;
use crate::desktop::linux::portal::PortalAppearance;

/// A change on the X server or in the portal that the session must handle.
#[derive(Debug)]
pub enum X11Event {
    /// Monitors, work areas, the compositor or the system's settings may have changed.
    DesktopChanged,
    /// A window manager has started or ended.
    ManagerChanged,
    /// The order of apps' windows has changed.
    Restacked,
    /// A window has been mapped (true) or unmapped (false).
    Mapped(Window, bool),
    /// A window has been moved or sized, or has changed its state or workspace.
    Configured(Window),
    FocusChanged,
    /// The portal's dark mode or reduced motion has changed.
    PortalAppearance(PortalAppearance),
    /// The user has left (true) or returned (false).
    Idle(bool),
    KeyboardChanged,
    PointerMoved,
    /// A mouse button was pressed in any window, while a card has the keyboard.
    Clicked,
    /// A key or pointer event from one of our grabs.
    Grabbed(Box<Event>),
    ConnectionLost,
}

/// Selects the events that we need, and starts the thread that passes them to `send`.
pub fn start(
    display: &Arc<X11Display>,
    send: impl Fn(X11Event) + Send + 'static,
) -> anyhow::Result<()> {
    let X11Display { connection, root, .. } = &**display;
    let mask = EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY;
    connection
        .change_window_attributes(*root, &ChangeWindowAttributesAux::new().event_mask(mask))?;
    connection.randr_select_input(*root, NotifyMask::SCREEN_CHANGE | NotifyMask::CRTC_CHANGE)?;
    connection.xfixes_query_version(5, 0)?.reply()?;
    let ownership = SelectionEventMask::SET_SELECTION_OWNER
        | SelectionEventMask::SELECTION_WINDOW_DESTROY
        | SelectionEventMask::SELECTION_CLIENT_CLOSE;
    for selection in [display.compositor_selection, display.settings_selection] {
        connection.xfixes_select_selection_input(*root, selection, ownership)?;
    }

    if !display.is_xwayland {
        match idle::set_alarms(display) {
            Ok(is_idle) => send(X11Event::Idle(is_idle)),
            Err(error) => tracing::warn!("cannot tell when you are away: {error:#}"),
        }
    }

    let display = Arc::clone(display);
    process::spawn_named("x11", move || {
        while let Ok(event) = display.connection.wait_for_event() {
            translate(&display, event).into_iter().for_each(&send);
        }
        send(X11Event::ConnectionLost);
        super::xlib_exit::exit_if_stuck();
    });
    Ok(())
}

fn translate(display: &X11Display, event: Event) -> Option<X11Event> {
    let atoms = &display.atoms;
    let shaping_the_desktop = [
        atoms._NET_WORKAREA,
        atoms._NET_CURRENT_DESKTOP,
        // A panel on an inner edge leaves `_NET_WORKAREA` as it was.
        atoms._NET_CLIENT_LIST,
        atoms._XSETTINGS_SETTINGS,
        AtomEnum::RESOURCE_MANAGER.into(),
    ];
    match event {
        Event::PropertyNotify(change) if change.atom == atoms._NET_ACTIVE_WINDOW => {
            Some(X11Event::FocusChanged)
        }
        Event::PropertyNotify(change) if change.atom == atoms._NET_CLIENT_LIST_STACKING => {
            Some(X11Event::Restacked)
        }
        Event::PropertyNotify(change)
            if [atoms._NET_WM_STATE, atoms._NET_WM_DESKTOP].contains(&change.atom) =>
        {
            Some(X11Event::Configured(change.window))
        }
        Event::PropertyNotify(change)
            if [atoms._NET_SUPPORTED, atoms._NET_SUPPORTING_WM_CHECK].contains(&change.atom) =>
        {
            Some(X11Event::ManagerChanged)
        }
        Event::PropertyNotify(change) => {
            shaping_the_desktop.contains(&change.atom).then_some(X11Event::DesktopChanged)
        }
        Event::MapNotify(change) => Some(X11Event::Mapped(change.window, true)),
        Event::UnmapNotify(change) => Some(X11Event::Mapped(change.window, false)),
        Event::ConfigureNotify(change) if change.window != display.root => {
            Some(X11Event::Configured(change.window))
        }
        Event::ConfigureNotify(_)
        | Event::RandrNotify(_)
        | Event::RandrScreenChangeNotify(_)
        | Event::XfixesSelectionNotify(_) => Some(X11Event::DesktopChanged),
        Event::MappingNotify(change) => {
            (change.request != Mapping::POINTER).then_some(X11Event::KeyboardChanged)
        }
        Event::SyncAlarmNotify(alarm) => Some(X11Event::Idle(idle::means_idle(&alarm))),
        Event::XinputRawMotion(_) => Some(X11Event::PointerMoved),
        Event::XinputRawButtonPress(press) => (press.detail <= 3).then_some(X11Event::Clicked),
        Event::KeyPress(_)
        | Event::KeyRelease(_)
        | Event::ButtonPress(_)
        | Event::ButtonRelease(_)
        | Event::MotionNotify(_) => Some(X11Event::Grabbed(Box::new(event))),
        Event::Error(error) => {
            tracing::debug!("X11 refused a request: {error:?}");
            None
        }
        _ => None,
    }
}
