//! Both ends of the link to another machine: the pet's [`Links`], and the relay that runs there.

mod command;
mod connection;
mod link;
pub mod relay;
mod script;
pub mod setup;
pub mod wsl;

pub use self::command::shell_on;
pub use self::connection::RelayConnection;
pub use self::link::{EmitLink, Links, SendToRelay};
