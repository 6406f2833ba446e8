//! What the pet asks of Windows: the hotkey, preferences, other windows, and starting at login.

use std::fs;

use deskimp_core::model::geometry::{Point, Rect};
use testkit::desktop::{CORNER, TINT, lasts, stays, until, wait_for};
use testkit::test_pet;

use crate::bottle::Bottle;
use crate::commands::{build_agent, deskimp};
use crate::drawing::{ABOVE_THE_PET, DARK_CARD, LIGHT_CARD};

crate::under_wine!(
    the_hotkeys_hide_it_show_it_and_go_to_a_thread,
    it_is_in_the_tray_while_it_runs,
    hidden_it_never_wakes,
    it_follows_the_systems_scale_and_dark_mode,
    it_steps_aside_for_a_full_screen_app_while_that_is_in_front,
    a_card_raises_its_jobs_window_whose_focus_also_clears_it,
    a_closed_tabs_window_does_not_clear_its_card,
    autostart_is_a_run_value,
    it_saves_its_place_when_the_session_ends,
    doctor_says_the_same_with_and_without_a_pet,
);

fn set_number(desk: &Bottle, key: &str, name: &str, value: &str) {
    let key = format!(r"HKCU\{key}");
    desk.windows(&["reg", "add", &key, "/v", name, "/t", "REG_DWORD", "/d", value, "/f"]);
}

/// Wine hears keys only while one of its windows has the focus.
fn the_hotkeys_hide_it_show_it_and_go_to_a_thread(mut desk: Bottle) {
    desk.home.configure("hotkey = 'ctrl+alt+p'\ngo_hotkey = 'ctrl+alt+g'");
    desk.start();
    let _app = desk.open_windows_app(&[]);
    for is_shown in [false, true] {
        desk.xdotool("key ctrl+alt+p");
        wait_for("the pet comes or goes", || desk.cell_in(CORNER).is_some() == is_shown);
    }
    desk.home.run(&["state", "failed"]);
    desk.xdotool("key ctrl+alt+g");
    wait_for("the result is seen", || desk.home.json("status")["state"] == "idle");
}

/// A click can't be tried: tray-icon asks where the icon is, which Wine 8 can't say.
fn it_is_in_the_tray_while_it_runs(mut desk: Bottle) {
    desk.restart_with("ShowSystray", "Y");
    desk.start();
    let is_the_imps_red = |[red, green, _]: [u8; 3]| red > 200 && green < 120;
    until("its icon shows", || desk.screen.extent(Rect::new(0, 24, 24, 18), is_the_imps_red));
    desk.quit();
    desk.wait_until_hidden();
}

fn hidden_it_never_wakes(mut desk: Bottle) {
    let _app = desk.open_windows_app(&[]);
    desk.start();
    desk.home.run(&["hide"]);
    wait_for("it sleeps through the pointer's moves", || {
        let wander = || (1..20).for_each(|step| desk.point_at(Point::new(step * 30, 300)));
        desk.wake_ups_during(wander) == 0
    });
}

fn it_follows_the_systems_scale_and_dark_mode(mut desk: Bottle) {
    set_number(&desk, r"Control Panel\Desktop", "LogPixels", "120");
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    desk.launch();
    desk.wait_for_place(Rect::new(1280 - 30 - 140, 800 - 30 - 152, 140, 152));
    desk.home.run(&["state", "failed"]);
    until("a card shows", || desk.screen.extent(ABOVE_THE_PET, |pixel| pixel == LIGHT_CARD));

    let themes = r"Software\Microsoft\Windows\CurrentVersion\Themes\Personalize";
    set_number(&desk, themes, "AppsUseLightTheme", "0");
    let _settings = desk.open_windows_app(&[]);
    desk.xdotool("key F6");
    until("a dark card shows", || desk.screen.extent(ABOVE_THE_PET, |pixel| pixel == DARK_CARD));
}

/// Wine 8 never calls a hook that is for one process, so only a change of focus can be the news here.
fn it_steps_aside_for_a_full_screen_app_while_that_is_in_front(mut desk: Bottle) {
    desk.start();
    let is_aside = || desk.home.json("status")["stepped_aside"] == true;
    let is_shown = || desk.cell_in(CORNER).is_some();
    let (_film, film) = desk.open_windows_app(&[]);
    stays("a smaller window is no matter", is_shown);
    desk.xdotool("key F11");
    wait_for("it fills the screen", || desk.screen.pixel(Point::new(1275, 795)) == [255; 3]);
    let (_other, other) = desk.open_windows_app(&[]);
    wait_for("it stays while another app is in front", || lasts(is_shown));

    desk.activate(film);
    wait_for("it steps aside", || is_aside() && !is_shown());
    desk.activate(other);
    desk.wait_for_place(CORNER);
}

fn a_card_raises_its_jobs_window_whose_focus_also_clears_it(mut desk: Bottle) {
    desk.start();
    let job = [
        "exec",
        "--",
        "cmd",
        "/c",
        "(for /l %i in (1,1,15) do if not exist end ping -n 2 127.0.0.1) & exit 1",
    ];
    let (_terminal, terminal) = desk.open_windows_app(&job);
    let (_other, other) = desk.open_windows_app(&[]);
    let state = || desk.home.json("status")["state"].clone();
    let fail_unseen = || {
        let _ = fs::remove_file(desk.home.path("end"));
        desk.activate(terminal);
        desk.xdotool("key F5");
        wait_for("the job runs", || state() == "working");
        desk.activate(other);
        wait_for("the terminal is behind", || !desk.is_active(terminal));
        desk.home.write("end", "");
        desk.wait_for_row(CORNER, 5);
    };

    fail_unseen();
    desk.activate(terminal);
    wait_for("it counts as seen", || state() == "idle");

    fail_unseen();
    let card = until("a card shows", || {
        desk.screen.extent(ABOVE_THE_PET, |it| it == LIGHT_CARD).filter(|card| card.width > 300)
    });
    desk.click(card.center(), 1);
    wait_for("the terminal is in front", || desk.is_active(terminal));
}

fn a_closed_tabs_window_does_not_clear_its_card(mut desk: Bottle) {
    desk.start();
    build_agent(&desk, "tab.exe");
    let wait = "for /l %%i in (1,1,60) do if not exist end ping -n 2 127.0.0.1\r\nexit 1\r\n";
    desk.home.write("wait.bat", wait);
    desk.home.write("job.bat", format!("{} exec -- cmd /c wait.bat\r\n", deskimp(&desk)));
    desk.home.write("open.bat", "tab.exe tab job.bat\r\necho yes>closed\r\n");
    let (_terminal, terminal) = desk.open_windows_app_for(&["cmd", "/c", "open.bat"]);
    let (_other, other) = desk.open_windows_app(&[]);
    let state = || desk.home.json("status")["state"].clone();
    desk.activate(terminal);
    desk.xdotool("key F5");
    wait_for("the job runs", || state() == "working");
    desk.activate(other);
    wait_for("the terminal is behind", || !desk.is_active(terminal));
    desk.home.write("end", "");
    wait_for("the tab closes", || desk.home.path("closed").exists() && state() == "failed");

    desk.activate(terminal);
    wait_for("the terminal is in front", || desk.is_active(terminal));
    (0..2).for_each(|_| stays("its card stays", || state() == "failed"));
}

fn autostart_is_a_run_value(desk: Bottle) {
    let entries =
        || desk.windows(&["reg", "query", r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"]);
    desk.home.run(&["autostart", "on"]);
    assert!(entries().contains("deskimp.exe"));
    assert!(desk.home.run(&["autostart"]).starts_with("on;"));
    desk.home.run(&["autostart", "off"]);
    assert!(!entries().contains("deskimp"));
}

/// Wine ends a program that has had the news, so only what was saved tells that it quit by itself.
fn it_saves_its_place_when_the_session_ends(mut desk: Bottle) {
    desk.start();
    let held = Rect { x: CORNER.x - 500, ..CORNER };
    desk.point_at(CORNER.center());
    desk.wait_for_row(CORNER, 4);
    desk.press();
    desk.point_at(held.center());
    desk.wait_for_place(held);
    desk.windows(&["wineboot", "--end-session"]);
    assert_eq!(desk.pet.take().unwrap().exit_code(), Some(0));
    desk.release();
    desk.restart();
    desk.launch();
    desk.wait_for_place(held);
}

fn doctor_says_the_same_with_and_without_a_pet(mut desk: Bottle) {
    let names = ["display", "renderer", "hotkey", "gaze", "full screen", "screen share", "windows"];
    let checks = |desk: &Bottle| {
        let all = desk.home.json("doctor");
        let named = |name| all.as_array().unwrap().iter().find(|check| check["name"] == name);
        names.map(|name| named(name).unwrap().clone())
    };
    let without = checks(&desk);
    assert_eq!(without[0]["detail"], "Windows, 1280×800 at scale 1");
    assert_eq!(without[1]["detail"], "cpu: this display has no GPU");
    // Wine can't keep a window out of a screenshot.
    assert_eq!(without[5]["limited"], true);
    assert!(without.iter().all(|check| check["ok"] == true), "{without:?}");

    desk.renderer = "auto";
    desk.launch();
    assert_eq!(checks(&desk), without);
}
