//! Where our files, and the folders we read, are.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::{IS_WINDOWS, private};

/// The folders that deskimp uses, as the environment gives them.
#[derive(Debug, Clone)]
pub struct Paths {
    pub home: PathBuf,
    pub codex_home: PathBuf,
    pub claude_home: PathBuf,
    pub copilot_home: PathBuf,
    /// Our folder for settings.
    pub config: PathBuf,
    /// Our folder for what the pet remembers, and for the log.
    pub state: PathBuf,
    /// Our folder for what can be made again.
    pub cache: PathBuf,
    /// Our folder for the socket, if the system has one that is private and cleared at logout.
    pub runtime: Option<PathBuf>,
}

impl Paths {
    pub fn from_environment() -> anyhow::Result<Self> {
        let no_home = if IS_WINDOWS {
            "there is no home folder; set USERPROFILE"
        } else {
            "there is no home folder; set HOME"
        };
        let ours =
            |folder: Option<PathBuf>| folder.map(|folder| folder.join("deskimp")).context(no_home);
        // On Windows `dirs` ignores these variables, so they are read here first.
        let on_windows = |variable: &str| {
            env::var_os(variable).map(PathBuf::from).filter(|path| IS_WINDOWS && path.is_absolute())
        };
        let home = on_windows("USERPROFILE").or_else(dirs::home_dir).context(no_home)?;
        let local = on_windows("LOCALAPPDATA").or_else(dirs::data_local_dir);
        let state = ours(dirs::state_dir().or(local))?;
        Ok(Self {
            codex_home: folder_in_variable("CODEX_HOME", &home)
                .unwrap_or_else(|| home.join(".codex")),
            claude_home: folder_in_variable("CLAUDE_CONFIG_DIR", &home)
                .unwrap_or_else(|| home.join(".claude")),
            copilot_home: folder_in_variable("COPILOT_HOME", &home)
                .unwrap_or_else(|| home.join(".copilot")),
            config: ours(on_windows("APPDATA").or_else(dirs::config_dir))?,
            cache: if IS_WINDOWS { state.join("cache") } else { ours(dirs::cache_dir())? },
            state,
            runtime: ours(dirs::runtime_dir().filter(|folder| folder.is_dir())).ok(),
            home,
        })
    }

    /// Creates the state and cache folders private, or closes them to other users if they exist.
    /// They hold titles, prompts and search words. Most commands can do without either, so a failure
    /// is left for the write that needs the folder.
    pub fn create_private_folders(&self) {
        for folder in [&self.state, &self.cache] {
            let _ = private::create_folder(folder);
        }
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn state_file(&self) -> PathBuf {
        self.state.join("state.json")
    }

    pub fn activity_file(&self) -> PathBuf {
        self.state.join("activity.json")
    }

    pub fn log_file(&self) -> PathBuf {
        self.state.join("deskimp.log")
    }

    pub fn pets_folder(&self) -> PathBuf {
        self.codex_home.join("pets")
    }

    /// Every folder that may hold pets. On equal names the earlier one wins.
    pub fn pet_roots(&self, listed_by_user: &[PathBuf]) -> Vec<PathBuf> {
        let standard =
            [self.pets_folder(), self.home.join(".petdex/pets"), self.codex_home.join("avatars")];
        let listed = listed_by_user.iter().map(|it| self.expand(it));
        let from_wsl = Some(self.wsl_pets_folder()).filter(|it| IS_WINDOWS || it.is_dir());
        standard.into_iter().chain(listed).chain(from_wsl).collect()
    }

    /// Holds our copies of the pets that are in WSL distributions.
    pub fn wsl_pets_folder(&self) -> PathBuf {
        self.cache.join("wsl-pets")
    }

    /// The folder that a setting names. A relative path starts at the home folder, as `~` does.
    pub fn expand(&self, folder: &Path) -> PathBuf {
        self.home.join(without_tilde(folder))
    }
}

/// A hash for use in file names. It must be the same in every release, which std's hasher does not
/// promise.
pub fn fingerprint(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |hash, &byte| hash.wrapping_mul(131).wrapping_add(byte.into()))
}

/// The folder that an environment variable names, made absolute and with `~` expanded. `None` if it
/// is unset or empty.
pub fn folder_in_variable(name: &str, home: &Path) -> Option<PathBuf> {
    let value = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    if value.starts_with("~") {
        return Some(home.join(without_tilde(&value)));
    }
    std::path::absolute(value).ok()
}

fn without_tilde(path: &Path) -> &Path {
    path.strip_prefix("~").unwrap_or(path)
}

/// The absolute path, with links followed as far as it exists.
pub fn resolved(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let through = |base: &Path| Some(base.canonicalize().ok()?.join(path.strip_prefix(base).ok()?));
    path.ancestors().find_map(through).unwrap_or(path).components().collect()
}
