mod agents;
mod control;
mod gallery;
mod hooks;
mod manifest;
mod relay;
mod requests;
mod settings;
mod sheet;
mod stored;
mod zip;

use crate::Target;

pub static TARGETS: [Target; 11] = [
    manifest::TARGET,
    sheet::TARGET,
    agents::TARGET,
    control::TARGET,
    hooks::TARGET,
    requests::TARGET,
    relay::TARGET,
    settings::TARGET,
    stored::TARGET,
    gallery::TARGET,
    zip::TARGET,
];
