//! The control protocol: one JSON object a line each way, over a local socket.

pub mod client;
mod connections;
mod request_order;
pub mod server;
pub mod status_feed;
pub mod watch;
