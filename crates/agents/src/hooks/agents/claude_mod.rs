//! Our mod for Claude Code, which adds `/pet`, Reply and Stop. Its files are in `claude-mod/`.
//!
//! Claude Code loads it from its skills folder with no entry in the settings. The empty `hooks` in
//! `hooks.json` is for versions that have plugins but no mods.

use std::path::{Path, PathBuf};

use crate::hooks::plugin_folder::{PluginFile, PluginFolder};

const MANIFEST: &str = ".claude-plugin/plugin.json";

pub const MOD: PluginFolder = PluginFolder {
    path: "skills/deskimp-mod",
    // The manifest is last, so that Claude Code never finds half a mod.
    files: &[
        PluginFile { path: "hooks/register.js", source: include_str!("claude-mod/register.js") },
        PluginFile { path: "hooks/hooks.json", source: include_str!("claude-mod/hooks.json") },
        PluginFile { path: MANIFEST, source: include_str!("claude-mod/plugin.json") },
    ],
    mark: "`deskimp disconnect claude`",
    needs: "/pet needs Claude Code 2.1.287 or later, and Reply and Stop a newer one, such as 2.1.358",
};

/// The file that exists while the mod is installed in this home.
pub fn manifest(home: &Path) -> PathBuf {
    home.join(MOD.path).join(MANIFEST)
}
