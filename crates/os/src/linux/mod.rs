//! The Linux implementations.

pub mod exit;
pub mod locks;
pub mod memory;
pub mod peer;
pub mod processes;
pub mod trash;
