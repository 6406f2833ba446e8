//! Recordings of the real agents, replayed through our adapters. No agent need be installed.

mod claude;
mod codex;
mod copilot;
mod first_look;
mod gemini;
mod homes;
mod installed;
mod supervision;
