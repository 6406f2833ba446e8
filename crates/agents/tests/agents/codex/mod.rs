//! The Codex adapter, against real files, real locks and a mock daemon.

mod daemon;
mod details;
mod endings;
mod history;
mod input;
mod owners;
mod replay;
mod rewinds;
mod scale;
