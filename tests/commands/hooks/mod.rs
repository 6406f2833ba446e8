//! `exec`, `hook`, `connect` and `disconnect`, run for real against a mock pet.
//!
//! The payloads follow each agent's documentation, and the expected states are model-labelled.

mod claude;
mod claude_mod;
mod connect;
mod exec;
mod hook;
mod long_text;
mod pet;
mod released;
mod upgrade;
