//! The self-test's view of a pet on Linux. [`crate::desktop::self_test`] lists what is here.

use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, ensure};
use deskimp_os::process;
use zbus::blocking::fdo::DBusProxy;
use zbus::blocking::{Connection, Proxy, connection};

use super::tray_thread::WATCHER;
use crate::desktop::self_test::{NotTried, ScreenReader, note_interruption};
use crate::desktop::wayland::{self, WaylandConnection};
use crate::desktop::x11;
pub use crate::desktop::x11::self_test::press_hotkey;

const BUS_TIMEOUT: Duration = Duration::from_secs(5);

pub fn description() -> String {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    let name = release.lines().find_map(|line| line.strip_prefix("PRETTY_NAME="));
    // The rest of the kernel's name is whatever its builder chose.
    let kernel = kernel_value("osrelease")
        .map(|it| format!("kernel {}", it.split('-').take(1).collect::<String>()));
    let name = Some(name.unwrap_or("Linux").trim_matches('"').to_owned());
    let parts = [name, kernel, env::var("XDG_CURRENT_DESKTOP").ok()];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub fn host_name() -> Option<String> {
    kernel_value("hostname")
}

fn kernel_value(name: &str) -> Option<String> {
    Some(fs::read_to_string(format!("/proc/sys/kernel/{name}")).ok()?.trim().to_owned())
}

pub fn catch_interruptions() {
    process::on_termination(note_interruption);
}

pub fn screen_reader(_folder: &Path) -> anyhow::Result<ScreenReader> {
    match WaylandConnection::open() {
        Ok(link) => wayland::self_test::screen_reader(link),
        Err(_) => x11::self_test::screen_reader(),
    }
}

pub fn ensure_hotkey_leaves_no_trace() -> anyhow::Result<()> {
    let reason = "on Wayland only the desktop can bind a key, and it would remember the test's";
    let is_wayland = WaylandConnection::open().is_ok() || x11::self_test::is_xwayland()?;
    ensure!(!is_wayland, NotTried(reason.into()));
    Ok(())
}

pub fn has_tray_icon(pid: u32) -> anyhow::Result<bool> {
    Ok(icon_of(&connect()?, pid)?.is_some())
}

/// Calls the method that a tray calls for a click.
pub fn click_tray_icon(pid: u32) -> anyhow::Result<()> {
    let bus = connect()?;
    let name = icon_of(&bus, pid)?.context("the pet's icon has left the tray")?;
    let icon = Proxy::new(&bus, name, "/StatusNotifierItem", "org.kde.StatusNotifierItem")?;
    Ok(icon.call("Activate", &(0, 0))?)
}

fn connect() -> zbus::Result<Connection> {
    connection::Builder::session()?.method_timeout(BUS_TIMEOUT).build()
}

/// The bus name of this process's icon, if the tray lists it.
fn icon_of(bus: &Connection, pid: u32) -> anyhow::Result<Option<String>> {
    let watcher = Proxy::new(bus, WATCHER, "/StatusNotifierWatcher", WATCHER)?;
    let icons: Vec<String> = watcher
        .get_property("RegisteredStatusNotifierItems")
        .map_err(|error| NotTried(format!("the tray does not list its icons ({error})")))?;
    let daemon = DBusProxy::new(bus)?;
    let owner = |name: &str| daemon.get_connection_unix_process_id(name.try_into().ok()?).ok();
    // Most trays add the icon's path to its name.
    let mut names = icons.iter().filter_map(|icon| icon.split(['/', '@']).next());
    Ok(names.find(|name| owner(name) == Some(pid)).map(str::to_owned))
}
