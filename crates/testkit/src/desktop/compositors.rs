//! The commands that start mutter and KWin in a scratch home.

use std::process::{Command, Stdio};

use crate::home::Home;

const KWIN_SETTINGS: &str = "\
[Desktops]
Number=4
[KDE]
AnimationDurationFactor=0
";

pub fn mutter(home: &Home) -> Command {
    let mut command = compositor(home, "mutter");
    command.arg("--sm-disable").env("GSETTINGS_BACKEND", "memory");
    command
}

/// The program is `kwin_x11` or `kwin_wayland`.
pub fn kwin(home: &Home, program: &str) -> Command {
    home.write(".config/kwinrc", KWIN_SETTINGS);
    compositor(home, program)
}

fn compositor(home: &Home, program: &str) -> Command {
    let mut command = home.command(program, &[]);
    // This keeps it away from the machine's own login manager.
    command.env("DBUS_SYSTEM_BUS_ADDRESS", home.variable("DBUS_SESSION_BUS_ADDRESS"));
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}
