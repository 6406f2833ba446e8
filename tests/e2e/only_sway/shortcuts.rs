//! The hotkey, through a stand-in for the GlobalShortcuts portal.

use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};

use testkit::desktop::{CORNER, Desk, stays, until, wait_for};
use zbus::zvariant::ObjectPath;

use super::portal::{BackEnd, Binding, Portal, PortalDesktop, PortalOptions};
use crate::system::PORTAL;

const SHORTCUTS: &str = "org.freedesktop.portal.GlobalShortcuts";
const GRANTED: bool = false;
const CANCELLED: bool = true;

fn serve_gnome(desk: &Desk, cancels: bool) -> (zbus::blocking::Connection, Receiver<Binding>) {
    let ((asked, bindings), desktop) = (channel(), Arc::<Mutex<PortalDesktop>>::default());
    desktop.lock().unwrap().cancels = cancels;
    (Portal { back_end: BackEnd::Gnome, desktop, asked }.serve(desk).0, bindings)
}

fn start(cancels: bool) -> (Desk, zbus::blocking::Connection, Receiver<Binding>) {
    let mut desk = Desk::sway("cpu");
    let (portal, bindings) = serve_gnome(&desk, cancels);
    desk.start();
    (desk, portal, bindings)
}

fn press(portal: &zbus::blocking::Connection, Binding { session, id, .. }: &Binding) {
    for signal in ["Activated", "Deactivated"] {
        let body = (ObjectPath::from(session.clone()), id, 0_u64, PortalOptions::new());
        portal.emit_signal(None::<&str>, PORTAL, SHORTCUTS, signal, &body).unwrap();
    }
}

#[test]
fn both_hotkeys_are_bound_in_one_session_and_told_apart() {
    let (desk, portal, bindings) = start(GRANTED);
    let next_binding = || until("a shortcut is bound", || bindings.try_recv().ok());
    next_binding();
    assert_eq!(desk.home.check("ask hotkey"), "");

    desk.home.configure("ask_hotkey = 'ctrl+alt+a'");
    let (toggle, ask) = (next_binding(), next_binding());
    assert_eq!((&*toggle.trigger, &*ask.trigger), ("LOGO+ALT+p", "CTRL+ALT+a"));
    assert_eq!(toggle.session, ask.session);
    wait_for("doctor has the portal's words", || {
        desk.home.check("ask hotkey") == "Press CTRL+ALT+a opens the prompt"
    });
    press(&portal, &ask);
    crate::picker_settings::wait_for_window(&desk, "ask");
    assert_eq!(desk.home.json("status")["visible"], true);
    press(&portal, &toggle);
    wait_for("it is hidden", || desk.home.json("status")["visible"] == false);
}

#[test]
fn the_portals_go_hotkey_goes_to_a_thread() {
    let (desk, portal, bindings) = start(GRANTED);
    desk.home.configure("go_hotkey = 'ctrl+alt+g'");
    let go = until("it is bound", || bindings.try_iter().find(|it| it.trigger == "CTRL+ALT+g"));
    wait_for("doctor has the portal's words", || {
        desk.home.check("go hotkey") == "Press CTRL+ALT+g goes to the thread that needs you"
    });
    desk.home.run(&["state", "failed"]);
    press(&portal, &go);
    wait_for("the result is seen", || desk.home.json("status")["state"] == "idle");
}

#[test]
fn the_portal_toggles_it_and_is_told_of_a_new_hotkey() {
    let (desk, portal, bindings) = start(GRANTED);
    let next_binding = |trigger: &str| {
        let binding = until("a shortcut is bound", || bindings.try_recv().ok());
        assert_eq!(binding.trigger, trigger);
        wait_for("doctor has the portal's words", || desk.home.check("hotkey").contains(trigger));
        binding
    };
    let press = |binding: &Binding| press(&portal, binding);

    let first = next_binding("LOGO+ALT+p");
    press(&first);
    desk.wait_until_hidden();
    press(&first);
    desk.wait_for_place(CORNER);

    desk.home.configure("hotkey = 'Ctrl+F9'");
    let second = next_binding("CTRL+F9");
    press(&second);
    desk.wait_until_hidden();

    desk.home.configure("hotkey = 'off'");
    desk.set_up_hotkey(None);
    press(&second);
    stays("it is hidden", || desk.cell_in(CORNER).is_none());
}

#[test]
fn a_new_portal_and_a_new_bus_are_told_of_the_hotkey() {
    let (mut desk, mut portal, mut bindings) = start(GRANTED);
    for bus_restarts in [false, true] {
        wait_for("the key is bound", || desk.home.check("hotkey").contains("Press"));
        portal.close().unwrap();
        wait_for("doctor knows", || desk.home.check("hotkey").contains("has gone"));
        if bus_restarts {
            desk.bus = None;
            desk.start_bus();
        }
        (portal, bindings) = serve_gnome(&desk, GRANTED);
    }
    let binding = until("a shortcut is bound", || bindings.try_recv().ok());
    wait_for("the key is bound", || desk.home.check("hotkey").contains("Press"));
    press(&portal, &binding);
    desk.wait_until_hidden();
}

#[test]
fn when_the_portal_refuses_doctor_gives_the_line_for_sway() {
    let (desk, _portal, bindings) = start(CANCELLED);
    until("a shortcut is asked for", || bindings.try_recv().ok());
    desk.set_up_hotkey(Some("super+alt+p"));
    desk.xdotool("key super+alt+p");
    desk.wait_until_hidden();

    desk.home.configure("ask_hotkey = 'f9'");
    wait_for("doctor gives the line for the prompt", || {
        desk.home.check("ask hotkey").contains("`bindsym --no-repeat F9 exec deskimp ask`")
    });
}

/// A desk whose portal outlasts the pet, so that each start of the pet is like a login.
struct Logins {
    desk: Desk,
    desktop: Arc<Mutex<PortalDesktop>>,
    _portal: (zbus::blocking::Connection, Option<zbus::blocking::Connection>),
}

impl Logins {
    fn new(back_end: BackEnd, cancels: bool) -> Self {
        let (desk, desktop) = (Desk::sway("cpu"), Arc::<Mutex<PortalDesktop>>::default());
        desktop.lock().unwrap().cancels = cancels;
        let portal = Portal { back_end, desktop: desktop.clone(), asked: channel().0 }.serve(&desk);
        Self { desk, desktop, _portal: portal }
    }

    /// Returns how many windows have opened so far, and how many keys work.
    fn log_in(&mut self) -> (usize, usize) {
        if self.desk.pet.is_some() {
            self.desk.quit();
        }
        self.desktop.lock().unwrap().active.clear();
        self.desk.launch();
        wait_for("the portal has answered", || !self.desk.home.check("hotkey").contains("yet"));
        let desktop = self.desktop.lock().unwrap();
        (desktop.windows_opened, desktop.active.len())
    }
}

#[test]
fn a_second_login_opens_no_window_and_the_hotkey_works() {
    for (back_end, windows) in [
        (BackEnd::Kde6, 1),
        (BackEnd::Kde5 { gets_options: true }, 0),
        (BackEnd::Kde67, 1),
        (BackEnd::Gnome, 1),
    ] {
        let mut logins = Logins::new(back_end, GRANTED);
        assert_eq!([logins.log_in(), logins.log_in()], [(windows, 1); 2], "{back_end:?}");
        let check = logins.desk.home.check("hotkey");
        assert_eq!(check, "Press LOGO+ALT+p shows and hides the pet", "{back_end:?}");
    }
}

#[test]
fn a_refused_hotkey_is_asked_for_again_only_when_the_setting_changes() {
    for back_end in [BackEnd::Gnome, BackEnd::Kde67, BackEnd::Kde5 { gets_options: false }] {
        let mut logins = Logins::new(back_end, CANCELLED);
        assert_eq!([logins.log_in(), logins.log_in()], [(1, 0); 2], "{back_end:?}");
        let Logins { desk, desktop, .. } = &logins;
        let check = desk.home.check("hotkey");
        assert!(check.contains("refused") && check.contains("deskimp toggle"), "{check}");

        desk.home.configure("hotkey = 'off'");
        desk.set_up_hotkey(None);
        desk.home.configure("hotkey = 'super+alt+p'");
        wait_for("the user is asked again", || desktop.lock().unwrap().windows_opened == 2);
    }
}

#[test]
fn refusing_a_new_hotkey_keeps_the_old_one() {
    for back_end in [BackEnd::Gnome, BackEnd::Kde67] {
        let mut logins = Logins::new(back_end, GRANTED);
        assert_eq!(logins.log_in(), (1, 1));
        logins.desk.quit();
        logins.desktop.lock().unwrap().cancels = true;
        logins.desk.home.configure("ask_hotkey = 'f9'");
        assert_eq!([logins.log_in(), logins.log_in()], [(2, 1); 2], "{back_end:?}");
    }
}
