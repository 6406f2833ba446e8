//! A hotkey as each desktop spells it, and the line that binds it by hand.

use std::env;

use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::hotkey::{Hotkey, HotkeyAction};

use super::keysyms;
use crate::desktop::autostart;

/// `doctor`'s line for a hotkey that we could not bind, with the way to bind it on this desktop.
pub fn unbound(action: HotkeyAction, hotkey: Hotkey, cause: &str) -> Diagnostic {
    let mut desktop = env::var("XDG_CURRENT_DESKTOP").unwrap_or_default().to_lowercase();
    if env::var_os("SWAYSOCK").is_some() {
        desktop += ":sway";
    }
    if autostart::hyprland_speaks_lua() {
        desktop = desktop.replace("hyprland", "hyprland-lua");
    }
    let remedy = remedy(action.words().command, hotkey, &desktop);
    Diagnostic::missing(Topic::Hotkey(action), format!("{cause}; to get {hotkey}, {remedy}"))
}

fn remedy(command: &str, hotkey: Hotkey, desktop: &str) -> String {
    let plain = ["Super", "Control", "Alt", "Shift"];
    let line = |name| match name {
        "sway" => {
            let keys = spell(hotkey, ["Mod4", "Control", "Mod1", "Shift"]);
            Some((format!("bindsym --no-repeat {keys} exec deskimp {command}"), "sway/config"))
        }
        "hyprland" => {
            let held = modifiers(hotkey, ["SUPER", "CTRL", "ALT", "SHIFT"]).join(" ");
            let key = keysyms::name(hotkey.key);
            Some((format!("bind = {held}, {key}, exec, deskimp {command}"), "hypr/hyprland.conf"))
        }
        "hyprland-lua" => {
            let keys = spell(hotkey, ["SUPER", "CTRL", "ALT", "SHIFT"]).replace('+', " + ");
            let line = format!(r#"hl.bind("{keys}", hl.dsp.exec_cmd("deskimp {command}"))"#);
            Some((line, "hypr/hyprland.lua"))
        }
        "niri" => {
            let keys = spell(hotkey, plain);
            Some((
                format!(r#"{keys} repeat=false {{ spawn "deskimp" "{command}"; }}"#),
                "niri/config.kdl, under binds",
            ))
        }
        _ => None,
    };
    match desktop.split(':').find_map(line) {
        Some((line, file)) => format!("put `{line}` in ~/.config/{file}"),
        None => {
            format!(
                "add a shortcut that runs `deskimp {command}` in the desktop's keyboard settings"
            )
        }
    }
}

fn modifiers(hotkey: Hotkey, names: [&'static str; 4]) -> Vec<&'static str> {
    let held = [hotkey.super_key, hotkey.ctrl, hotkey.alt, hotkey.shift];
    names.into_iter().zip(held).filter_map(|(name, held)| held.then_some(name)).collect()
}

/// Writes a hotkey as `Modifier+key`. `names` are the desktop's names for Super, Control, Alt and
/// Shift.
pub fn spell(hotkey: Hotkey, names: [&'static str; 4]) -> String {
    let held = modifiers(hotkey, names).into_iter().map(|name| format!("{name}+"));
    held.chain([keysyms::name(hotkey.key)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compositor_gets_its_own_line() {
        for (desktop, hotkey, line) in [
            ("sway", "super+alt+p", "`bindsym --no-repeat Mod4+Mod1+p exec deskimp toggle`"),
            ("wlroots:sway", "f9", "`bindsym --no-repeat F9 exec deskimp toggle`"),
            ("hyprland", "ctrl+shift+,", "`bind = CTRL SHIFT, comma, exec, deskimp toggle`"),
            ("hyprland-lua", "super+alt+p", r#"`hl.bind("SUPER + ALT + p", hl.dsp."#),
            ("niri", "alt+~", r#"`Alt+asciitilde repeat=false { spawn "deskimp" "toggle"; }`"#),
            ("ubuntu:gnome", "alt+space", "runs `deskimp toggle`"),
        ] {
            let remedy = remedy("toggle", hotkey.parse().unwrap(), desktop);
            assert!(remedy.contains(line), "{remedy}");
        }
    }
}
