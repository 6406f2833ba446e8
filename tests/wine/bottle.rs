//! A scratch desktop on which `deskimp` is the Windows build, in a Wine prefix of its own.

use std::ops::{Deref, DerefMut};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;
use std::{env, fs};

use testkit::desktop::{Desk, GREETED, Process, Window, until};
use testkit::home::Home;

const USER: &str = "tester";
const FONT: &str = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";

/// A new prefix takes 700 MB and many seconds, so the tests share one's system files, and keep it.
static TEMPLATE: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut home = Home::new();
    let (tmp, making) = (Path::new(env!("CARGO_TARGET_TMPDIR")), "unfinished-wine-prefix");
    enter(&mut home, &tmp.join(making));
    let version = run(&home, "wine", &["--version"]);
    let prefix = tmp.join(version.split_whitespace().next().unwrap());
    if !prefix.exists() {
        let _ = fs::remove_dir_all(tmp.join(making));
        run(&home, "wine", &["winecfg", "-v", "win10"]);
        // Wine's tray is a window that takes the focus when it gets an icon.
        set_option(&home, "ShowSystray", "N");
        run(&home, "wineserver", &["--wait"]);
        fs::copy(FONT, tmp.join(making).join("drive_c/windows/Fonts/font.ttf")).expect(FONT);
        fs::rename(tmp.join(making), &prefix).unwrap();
    }
    prefix
});

/// The desk goes first, so that a failure's screenshot still has Wine's windows in it.
pub struct Bottle {
    desk: Desk,
    server: Option<WineServer>,
}

impl Bottle {
    pub fn new() -> Self {
        let exe = env::var("DESKIMP_TEST_EXE").unwrap_or_default();
        assert!(
            Path::new(&exe).is_file(),
            "DESKIMP_TEST_EXE names no file; run scripts/cross wine"
        );
        let (template, mut desk) = (&*TEMPLATE, Desk::x11("cpu"));
        let home = &mut desk.home;

        let (prefix, link) = (home.path("../prefix"), |to: &Path, at| symlink(to, at).unwrap());
        let profile = prefix.join("drive_c/users").join(USER);
        for folder in ["AppData/Roaming", "AppData/Local/deskimp", "Temp", ".codex"] {
            fs::create_dir_all(profile.join(folder)).unwrap();
        }
        fs::write(profile.join("AppData/Local/deskimp/state.json"), GREETED).unwrap();
        for file in ["system.reg", "user.reg", "userdef.reg", ".update-timestamp"] {
            fs::copy(template.join(file), prefix.join(file)).unwrap();
        }
        link(&template.join("drive_c/windows"), prefix.join("drive_c/windows"));
        // What the shared helpers write in the home lands where Windows keeps it.
        let _ = fs::remove_dir_all(home.path(".config"));
        link(&profile.join("AppData/Roaming"), home.path(".config"));
        link(&profile.join(".codex"), home.path(".codex"));

        enter(home, &prefix);
        home.environment.push(("DESKIMP_TEST_EXE", exe));
        home.write("deskimp", "#!/bin/sh\nexec wine \"$DESKIMP_TEST_EXE\" \"$@\"\n");
        fs::set_permissions(home.path("deskimp"), fs::Permissions::from_mode(0o755)).unwrap();
        home.program = home.path("deskimp").display().to_string();

        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wine/app.c");
        home.tool("x86_64-w64-mingw32-gcc", &["-mwindows", "-o", "app.exe", source]);
        Self { server: Some(WineServer::start(home)), desk }
    }

    /// Changes an option of Wine's X11 driver.
    pub fn restart_with(&mut self, option: &str, value: &str) {
        set_option(&self.home, option, value);
        self.restart();
    }

    pub fn restart(&mut self) {
        self.server = None;
        self.server = Some(WineServer::start(&self.home));
    }

    /// Runs one of Wine's programs, and returns what it printed.
    #[track_caller]
    pub fn windows(&self, command: &[&str]) -> String {
        run(&self.home, "wine", command)
    }

    /// Whether Windows counts this app as the one in front, which X11's focus does not follow.
    pub fn is_active(&self, app: Window) -> bool {
        run(&self.home, "xdotool", &["getwindowname", &app.to_string()]).trim() == "active"
    }

    /// Opens `app.c`, with the focus. Its F5 runs deskimp with these arguments.
    pub fn open_windows_app(&self, arguments: &[&str]) -> (Process, Window) {
        let deskimp = format!("Z:{}", self.home.variable("DESKIMP_TEST_EXE").replace('/', r"\"));
        self.open_windows_app_for(&[&[&*deskimp], arguments].concat())
    }

    /// Opens `app.c`, with the focus. Its F5 runs this command.
    pub fn open_windows_app_for(&self, command: &[&str]) -> (Process, Window) {
        let before = self.focus();
        let app = self.spawn("wine", &[&["app.exe"], command].concat());
        let is_new =
            |&it: &Window| it != before && !self.screen.numbers(it, "_NET_WM_PID").is_empty();
        (app, until("the app has the focus", || Some(self.focus()).filter(is_new)))
    }
}

impl Deref for Bottle {
    type Target = Desk;

    fn deref(&self) -> &Desk {
        &self.desk
    }
}

impl DerefMut for Bottle {
    fn deref_mut(&mut self) -> &mut Desk {
        &mut self.desk
    }
}

/// Wine's own processes. Started by a command instead, they would hold its pipes open.
struct WineServer {
    home: Home,
    _desktop_user: Process,
}

impl WineServer {
    fn start(home: &Home) -> Self {
        let (user, _ready) = Process::serve(&mut home.command("wine", &["app.exe"]));
        Self { home: home.clone(), _desktop_user: user }
    }
}

/// This ends the programs of this prefix alone.
impl Drop for WineServer {
    fn drop(&mut self) {
        for order in ["--kill", "--wait"] {
            let _ = self.home.command("wineserver", &[order]).status();
        }
    }
}

fn set_option(home: &Home, option: &str, value: &str) {
    let key = r"HKCU\Software\Wine\X11 Driver";
    run(home, "wine", &["reg", "add", key, "/v", option, "/d", value, "/f"]);
}

fn enter(home: &mut Home, prefix: &Path) {
    home.environment.extend([
        ("WINEPREFIX", prefix.display().to_string()),
        ("USER", USER.into()),
        ("LANG", "C.UTF-8".into()),
        ("WINEDEBUG", "-all".into()),
        // Wine would offer to download the first two, and the third writes menu entries.
        // Without its ALSA driver, Wine can't play alerts on this machine's sound card.
        ("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe,winealsa.drv=".into()),
    ]);
}

#[track_caller]
fn run(home: &Home, program: &str, arguments: &[&str]) -> String {
    let output = home.command(program, arguments).stderr(Stdio::null()).output();
    let output = output.unwrap_or_else(|error| {
        panic!("cannot run {program} ({error}); run scripts/install-packages wine")
    });
    assert!(output.status.success(), "{program} {arguments:?} failed");
    String::from_utf8_lossy(&output.stdout).into_owned()
}
