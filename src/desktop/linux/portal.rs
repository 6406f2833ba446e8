//! The desktop portal: registering our app with it, and reading its settings. GNOME and KDE
//! announce dark mode only there.

use std::collections::HashMap;
use std::thread;
use std::time::Duration;

use anyhow::Context;
use deskimp_os::{process, rewrite};
use zbus::blocking::{Connection, MessageIterator, Proxy, fdo, proxy};
use zbus::fdo::Error::{UnknownInterface, UnknownMethod};
use zbus::proxy::CacheProperties;
use zbus::zvariant::{OwnedValue, Value};

use super::away::AwaySignals;
use super::bus::{self, BusEvent};
use crate::desktop::APP_ID;
use crate::desktop::autostart::desktop_entry;

const NAME: &str = "org.freedesktop.portal.Desktop";
pub(super) const PATH: &str = "/org/freedesktop/portal/desktop";
const SETTINGS: &str = "org.freedesktop.portal.Settings";

const COLOR_SCHEME: (&str, &str) = ("org.freedesktop.appearance", "color-scheme");
const REDUCED_MOTION: (&str, &str) = ("org.freedesktop.appearance", "reduced-motion");
/// The setting that older portals have instead of [`REDUCED_MOTION`].
const ANIMATIONS: (&str, &str) = ("org.gnome.desktop.interface", "enable-animations");

/// The user's dark mode and reduced motion, according to the portal. `None` means no preference.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PortalAppearance {
    pub dark: Option<bool>,
    pub reduced_motion: Option<bool>,
}

impl PortalAppearance {
    fn record(&mut self, setting: (&str, &str), value: &Value) {
        match (setting, value) {
            // `Read` wraps its answer twice.
            (_, Value::Value(inner)) => self.record(setting, inner),
            (COLOR_SCHEME, &Value::U32(scheme)) => {
                self.dark = matches!(scheme, 1 | 2).then_some(scheme == 1)
            }
            (REDUCED_MOTION, &Value::U32(level)) => self.reduced_motion = Some(level == 1),
            (ANIMATIONS, &Value::Bool(enabled)) => self.reduced_motion = Some(!enabled),
            _ => {}
        }
    }
}

/// Starts the thread that watches the [`bus`] and the portal's settings. It calls `changed` at each
/// change, and never if there is no portal. While the portal is away, its last settings stay in
/// force.
pub fn follow_appearance(changed: impl Fn(PortalAppearance) + Send + 'static) {
    process::spawn_named("portal", move || {
        let mut portal_appearance = PortalAppearance::default();
        let mut record = |setting: (&str, &str), value: OwnedValue| {
            let before = portal_appearance;
            portal_appearance.record(setting, &value);
            if portal_appearance != before {
                changed(portal_appearance);
            }
        };
        bus::serve_each_connection(|bus| {
            if let Err(error) = follow(bus, &mut record) {
                tracing::debug!("no settings portal: {error}");
            }
        });
    });
}

pub(super) fn proxy(bus: &Connection, interface: &'static str) -> zbus::Result<Proxy<'static>> {
    proxy::Builder::new(bus)
        .destination(NAME)?
        .path(PATH)?
        .interface(interface)?
        .cache_properties(CacheProperties::No)
        .build()
}

/// Tells the portal our app id. Newer portals serve a program outside a sandbox only if it names
/// its desktop entry before any other call. The entry is written only if the portal finds none.
pub(super) fn register_app(bus: &Connection) -> anyhow::Result<()> {
    let registry = proxy(bus, "org.freedesktop.host.portal.Registry")?;
    let register =
        || registry.call::<_, _, ()>("Register", &(APP_ID, HashMap::<&str, Value>::new()));
    match register().map_err(zbus::fdo::Error::from) {
        Ok(()) | Err(UnknownInterface(_) | UnknownMethod(_)) => return Ok(()),
        Err(refusal) => tracing::debug!("the portal doesn't know us: {refusal}"),
    }
    let folder = dirs::data_dir().context("there is no home folder")?.join("applications");
    let entry = desktop_entry::text(&process::own_program()?)?;
    let launcher = folder.join(format!("{APP_ID}.desktop"));
    let old = std::fs::read(&launcher).ok();
    // The portal also overlooks a launcher whose program has moved. One that the user edited stays.
    if old.as_deref().is_none_or(desktop_entry::is_ours) {
        rewrite::replace(&launcher, old.as_deref(), entry.as_bytes())?;
    }
    // The portal takes a moment to notice the file.
    for pause in [0, 500, 1500, 4000].map(Duration::from_millis) {
        thread::sleep(pause);
        if register().is_ok() {
            break;
        }
    }
    Ok(())
}

type SettingCallback<'a> = &'a mut dyn FnMut((&str, &str), OwnedValue);

fn follow(bus: &Connection, record: SettingCallback) -> zbus::Result<()> {
    let (messages, daemon) = (MessageIterator::from(bus), fdo::DBusProxy::new(bus)?);
    for rule in [
        format!("sender='{NAME}',interface='{SETTINGS}',member='SettingChanged'"),
        format!("sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='{NAME}'"),
    ] {
        daemon.add_match_rule(format!("type='signal',{rule}").as_str().try_into()?)?;
    }
    let mut away = AwaySignals::subscribe(bus)?;
    read_all(bus, record)?;
    for message in messages.map_while(Result::ok) {
        away.handle(&message);
        let (header, body) = (message.header(), message.body());
        match header.member().map(|member| member.as_str()) {
            Some("SettingChanged") => {
                if let Ok((group, key, value)) = body.deserialize::<(&str, &str, OwnedValue)>() {
                    record((group, key), value);
                }
            }
            Some("NameOwnerChanged") => match body.deserialize::<(&str, &str, &str)>() {
                Ok((NAME, _, "")) => bus::announce(&BusEvent::Portal(None)),
                Ok((NAME, _, owner)) => {
                    bus::announce(&BusEvent::Portal(Some(owner.into())));
                    read_all(bus, record)?;
                }
                _ => {}
            },
            _ => {}
        }
    }
    Ok(())
}

fn read_all(bus: &Connection, record: SettingCallback) -> zbus::Result<()> {
    let settings = proxy(bus, SETTINGS)?;
    for setting in [COLOR_SCHEME, REDUCED_MOTION, ANIMATIONS] {
        if let Ok(value) = settings.call("Read", &setting) {
            record(setting, value);
        }
    }
    Ok(())
}
