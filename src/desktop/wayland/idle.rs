//! Being told when the user leaves and returns: by ext-idle-notify, or on older compositors such as
//! sway 1.7 by KDE's protocol that it replaced.

use smithay_client_toolkit::dispatch2::Dispatch2;
use wayland_client::protocol::wl_seat::WlSeat;
use wayland_client::{Connection, Proxy, QueueHandle};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notification_v1::{
    self, ExtIdleNotificationV1,
};
use wayland_protocols::ext::idle_notify::v1::client::ext_idle_notifier_v1::ExtIdleNotifierV1;
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle::OrgKdeKwinIdle;
use wayland_protocols_plasma::idle::client::org_kde_kwin_idle_timeout::{
    self, OrgKdeKwinIdleTimeout,
};

use super::display::{IgnoreEvents, WaylandDisplay};
use super::session::WaylandSession;
use crate::desktop::presence::away_after;

/// Has the compositor keep [`WaylandSession::is_idle`] up to date, if it can.
pub fn follow(WaylandDisplay { globals, queue, .. }: &WaylandDisplay) {
    let Ok(seat) = globals.bind::<WlSeat, _, _>(queue, 1..=1, IgnoreEvents) else { return };
    let millis = away_after().as_millis() as u32;
    if let Ok(notifier) = globals.bind::<ExtIdleNotifierV1, _, _>(queue, 1..=2, IgnoreEvents) {
        // Only version 2 can disregard a video that keeps the screen awake.
        match notifier.version() {
            1 => notifier.get_idle_notification(millis, &seat, queue, IdleEvents),
            _ => notifier.get_input_idle_notification(millis, &seat, queue, IdleEvents),
        };
    } else if let Ok(idle) = globals.bind::<OrgKdeKwinIdle, _, _>(queue, 1..=1, IgnoreEvents) {
        idle.get_idle_timeout(&seat, millis, queue, IdleEvents);
    }
}

/// The user data of the object that reports idleness.
struct IdleEvents;

impl Dispatch2<ExtIdleNotificationV1, WaylandSession> for IdleEvents {
    fn event(
        &self,
        session: &mut WaylandSession,
        _: &ExtIdleNotificationV1,
        event: ext_idle_notification_v1::Event,
        _: &Connection,
        _: &QueueHandle<WaylandSession>,
    ) {
        session.is_idle = matches!(event, ext_idle_notification_v1::Event::Idled);
    }
}

impl Dispatch2<OrgKdeKwinIdleTimeout, WaylandSession> for IdleEvents {
    fn event(
        &self,
        session: &mut WaylandSession,
        _: &OrgKdeKwinIdleTimeout,
        event: org_kde_kwin_idle_timeout::Event,
        _: &Connection,
        _: &QueueHandle<WaylandSession>,
    ) {
        session.is_idle = matches!(event, org_kde_kwin_idle_timeout::Event::Idle);
    }
}
