//! A scratch home, and commands that can see nothing else.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::Arc;

use deskimp_os::paths::Paths;
use tempfile::TempDir;

const STEADY: &str = "DESKIMP_STEADY";

#[derive(Clone)]
pub struct Home {
    folder: Arc<TempDir>,
    pub environment: Vec<(&'static str, String)>,
    /// The deskimp that is tested.
    pub program: String,
}

impl Home {
    pub fn new() -> Self {
        let folder = Arc::new(tempfile::tempdir().unwrap());
        let [home, run] =
            ["home", "run"].map(|name| folder.path().join(name).display().to_string());
        fs::create_dir(&home).unwrap();
        fs::create_dir(&run).unwrap();
        let path = std::env::var("PATH").unwrap();
        let environment = vec![
            ("HOME", home),
            ("XDG_RUNTIME_DIR", run),
            ("PATH", path),
            // Whatever a test does to the settings, no real gallery is asked.
            ("DESKIMP_NO_DEFAULT_GALLERIES", "1".into()),
            // A slow test that touches nothing must not count as a user who has left.
            ("DESKIMP_AWAY_AFTER_SECONDS", "36000".into()),
            // Nor may a fidget or a cheer change the pixels or the wake-ups that it is reading.
            (STEADY, "1".into()),
        ];
        Self {
            folder,
            environment,
            program: crate::build_folder().join("deskimp").display().to_string(),
        }
    }

    /// Lets the pet do things unprompted, as a user's does.
    pub fn enliven(&mut self) {
        self.environment.retain(|(name, _)| *name != STEADY);
    }

    pub fn path(&self, inside_home: &str) -> PathBuf {
        self.folder.path().join("home").join(inside_home)
    }

    /// The folders that deskimp would use in this home.
    pub fn paths(&self) -> Paths {
        Paths {
            home: self.folder.path().join("home"),
            codex_home: self.path(".codex"),
            claude_home: self.path(".claude"),
            copilot_home: self.path(".copilot"),
            config: self.path(".config/deskimp"),
            state: self.path(".local/state/deskimp"),
            cache: self.path(".cache/deskimp"),
            runtime: None,
        }
    }

    /// A variable of the commands' environment.
    pub fn variable(&self, name: &str) -> &str {
        &self.environment.iter().rfind(|(key, _)| *key == name).unwrap().1
    }

    pub fn pet(&self, name: &str) -> PathBuf {
        self.path(".codex/pets").join(name)
    }

    pub fn write(&self, inside_home: &str, content: impl AsRef<[u8]>) {
        let path = self.path(inside_home);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn configure(&self, settings: &str) {
        self.write(".config/deskimp/config.toml", settings);
    }

    pub fn settings(&self) -> String {
        fs::read_to_string(self.path(".config/deskimp/config.toml")).unwrap_or_default()
    }

    /// It inherits no variable, and so no proxy.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .env_clear()
            .envs(self.environment.clone())
            .current_dir(self.path(""));
        command
    }

    pub fn deskimp(&self, arguments: &[&str]) -> Command {
        self.command(&self.program, arguments)
    }

    /// Runs deskimp, expects success, and returns what it printed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let Output { status, stdout, stderr } = self.deskimp(arguments).output().unwrap();
        assert!(status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&stderr));
        String::from_utf8(stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, command: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&[command, "--json"])).unwrap()
    }

    /// What `doctor` says under this name.
    #[track_caller]
    pub fn check(&self, name: &str) -> String {
        let checks = self.json("doctor");
        let named = checks.as_array().unwrap().iter().filter(|check| check["name"] == name);
        named.map(|check| check["detail"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
    }

    /// Runs deskimp, expects this exit code, and returns its complaint.
    #[track_caller]
    pub fn fail(&self, arguments: &[&str], code: i32) -> String {
        let Output { status, stderr, .. } = self.deskimp(arguments).output().unwrap();
        let complaint = String::from_utf8(stderr).unwrap();
        assert_eq!(status.code(), Some(code), "{arguments:?}: {complaint}");
        complaint
    }
}
