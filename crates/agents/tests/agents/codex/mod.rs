//! The Codex adapter, against real files, real locks and a mock daemon.

mod answering;
mod details;
mod endings;
mod history;
mod input;
mod owners;
mod replay;
mod rewinds;
mod scale;
