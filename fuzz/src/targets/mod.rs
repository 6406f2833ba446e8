mod agents;
mod control;
mod hooks;
mod manifest;
mod relay;
mod sheet;
mod zip;

use crate::Target;

pub static TARGETS: [Target; 7] = [
    manifest::TARGET,
    sheet::TARGET,
    agents::TARGET,
    control::TARGET,
    hooks::TARGET,
    relay::TARGET,
    zip::TARGET,
];
