//! The Windows build under Wine, on the end-to-end tests' X11 desktop, judged by pixels.
//!
//! `scripts/cross wine` builds it, names it in `DESKIMP_TEST_EXE`, and runs these.
#![cfg(target_os = "linux")]

mod bottle;
mod commands;
mod drawing;
mod handling;
mod keys;
mod picker;
mod self_test;
mod system;
mod workshop;

/// Makes each scenario a test that runs only when asked for.
macro_rules! under_wine {
    ($($scenario:ident),+ $(,)?) => {
        mod wine {
            $(
                #[test]
                #[ignore = "run by scripts/cross wine"]
                fn $scenario() { super::$scenario($crate::bottle::Bottle::new()) }
            )+
        }
    };
}
use under_wine;
