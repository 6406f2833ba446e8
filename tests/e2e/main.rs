//! The real binary on a scratch desktop, driven by real input and judged by pixels.
//!
//! A scenario runs only where its result could differ: `everywhere` if the renderer matters,
//! `on_both_desktops` if the window system does, and `once` if it only needs the real program. Each run
//! is a test, so `cargo test --test e2e sway_gpu` picks one kind.

mod alerts;
mod app_window;
mod ask;
mod ask_reply;
mod cards;
mod clock;
mod control;
mod drawing;
mod first_start;
mod go;
mod handling;
mod install;
mod instance;
mod kept;
mod keys;
mod keys_on_buttons;
mod menus;
mod monitors;
mod moods;
mod movement;
mod mutter_and_kwin;
mod on_event;
mod only_sway;
mod only_x11;
mod picker;
mod picker_create;
mod picker_projects;
mod picker_remotes;
mod picker_settings;
mod posing;
mod privacy;
mod projects;
mod reload;
mod remote;
mod remote_terminals;
mod restarts;
mod resting;
mod saving;
mod self_test;
mod start;
mod stopped;
mod system;
mod terminals;
mod tray;
mod watch;
mod window;

/// Makes a module, with a test of each scenario on this desktop and renderer.
macro_rules! run_on {
    ($module:ident, $desktop:ident, $renderer:literal: $($scenario:ident),+ $(,)?) => {
        mod $module {
            $(#[test] fn $scenario() { super::$scenario(testkit::desktop::Desk::$desktop($renderer)) })+
        }
    };
}

macro_rules! on_x11 {
    ($($scenarios:tt)+) => {
        $crate::run_on!(x11_cpu, x11, "cpu": $($scenarios)+);
        $crate::run_on!(x11_gpu, x11, "gpu": $($scenarios)+);
    };
}

macro_rules! on_sway {
    ($($scenarios:tt)+) => {
        $crate::run_on!(sway_cpu, sway, "cpu": $($scenarios)+);
        $crate::run_on!(sway_gpu, sway, "gpu": $($scenarios)+);
    };
}

macro_rules! everywhere {
    ($($scenarios:tt)+) => {
        $crate::on_x11!($($scenarios)+);
        $crate::on_sway!($($scenarios)+);
    };
}

macro_rules! on_both_desktops {
    ($($scenarios:tt)+) => {
        $crate::run_on!(x11, x11, "cpu": $($scenarios)+);
        $crate::run_on!(sway, sway, "cpu": $($scenarios)+);
    };
}

macro_rules! once {
    ($($scenarios:tt)+) => {
        $crate::run_on!(once, x11, "cpu": $($scenarios)+);
    };
}
use everywhere;
use on_both_desktops;
use on_sway;
use on_x11;
use once;
use run_on;
