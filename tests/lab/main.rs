//! The five real agents, driven through tmux, with the pet's row read off the screen.
//!
//! `DESKIMP_TEST_LAB` names a script whose `run COMMAND...` gives the command the agents, a scratch
//! home, private process and network namespaces, and a stand-in model. A prompt of `S:<name>` tells
//! that model what to do. The test of `hatch` also needs `DESKIMP_TEST_PETS`.
//! Run these with `cargo test --test lab -- --ignored`.

mod ask;
mod claude;
mod claude_answers;
mod claude_cards;
mod claude_mod;
mod codex;
mod codex_answers;
mod codex_cards;
mod copilot;
mod gemini;
mod hatch;
mod homes;
mod hooked;
mod lab;
mod opencode;
mod opencode_answers;
mod remote;
mod remote_network;
mod resting;
mod terminal;
mod windows;

/// Makes each scenario a test with a lab of its own.
macro_rules! in_the_lab {
    ($($scenario:ident),+ $(,)?) => {
        mod real {
            $(
                #[test]
                #[ignore = "needs DESKIMP_TEST_LAB"]
                fn $scenario() { $crate::lab::enter(super::$scenario) }
            )+
        }
    };
}
use in_the_lab;
