//! `deskimp remote`, with another folder as the far machine and scripts that stand in for `ssh` and
//! `wsl`.

use std::env::consts::ARCH;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;
use testkit::home::Home;
use testkit::test_pet;

const FAR_RELAY: &str = "far/.local/bin/deskimp";

fn write_script(home: &Home, path: &str, body: &str) {
    // A child writes it. Another test's fork could inherit our open file, which would keep it from
    // running.
    home.write("script", format!("#!/bin/sh\n{body}\n"));
    fs::create_dir_all(home.path(path).parent().unwrap()).unwrap();
    assert!(home.command("cp", &["script", path]).status().unwrap().success());
    fs::set_permissions(home.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// The words that run a program on the far machine.
fn far_prefix(home: &Home) -> String {
    let far = home.path("far").display().to_string();
    format!("env -i HOME={far} XDG_RUNTIME_DIR={far} PATH={far}/bin:/usr/bin:/bin")
}

/// A home whose `ssh` leads to the folder `far`, after a banner.
fn home_with_ssh() -> Home {
    let mut home = Home::new();
    fs::create_dir(home.path("far")).unwrap();
    write_script(&home, "bin/ssh", &format!("echo Welcome; exec {} sh", far_prefix(&home)));
    home.environment.push(("PATH", format!("{}:/usr/bin:/bin", home.path("bin").display())));
    home
}

/// Runs deskimp from a folder of its own, so that the test chooses which relays lie near it.
fn install_apart(home: &mut Home) -> tempfile::TempDir {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    fs::create_dir_all(folder.path().join("lib/deskimp")).unwrap();
    fs::create_dir(folder.path().join("bin")).unwrap();
    let program = folder.path().join("bin/deskimp");
    fs::hard_link(&home.program, &program).unwrap();
    home.program = program.display().to_string();
    folder
}

fn relay_speaking(protocol: u32) -> String {
    let hello =
        json!({"time": 0, "type": "hello", "oldest": protocol, "newest": protocol, "version": "9"});
    format!("echo '{hello}'; exec cat >/dev/null")
}

fn names_in(folder: &Path) -> Vec<String> {
    let names = fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name());
    names.map(|name| name.into_string().unwrap()).collect()
}

#[track_caller]
fn assert_refused(home: &Home, arguments: &[&str], cause: &str) {
    let before = home.settings();
    let complaint = home.fail(&[&["remote", "add"], arguments].concat(), 1);
    assert!(complaint.contains(cause), "{complaint}");
    assert!(!complaint.contains('\x1b') && complaint.len() < 1000, "{complaint}");
    assert_eq!(home.settings(), before);
}

#[test]
fn a_remote_is_added_listed_and_removed_with_no_pet() {
    let home = home_with_ssh();
    write_script(&home, FAR_RELAY, &format!("exec {} \"$@\"", home.program));
    home.configure("size = 99 # mine\n");
    assert!(home.run(&["remote", "add", "box"]).contains("`deskimp connect claude` there"));
    let prefix = far_prefix(&home);
    let words: Vec<_> = prefix.split(' ').collect();
    home.run(&[&["remote", "add", "web", "--"], &words[..]].concat());
    let listed: serde_json::Value =
        serde_json::from_str(&home.run(&["remote", "list", "--json"])).unwrap();
    let expected = json!([
        {"name": "box", "command": ["ssh", "box"], "ok": null, "detail": null},
        {"name": "web", "command": words, "ok": null, "detail": null},
    ]);
    assert_eq!(listed, expected);

    assert_refused(&home, &["box"], "already");
    assert_refused(&home, &["a;b"], "letters, digits");
    for check in home.json("doctor").as_array().unwrap() {
        assert_refused(&home, &[check["name"].as_str().unwrap()], "name");
    }
    home.run(&["remote", "remove", "web"]);
    assert_eq!(home.settings(), "size = 99 # mine\nremotes = { box = [] }\n");
    assert_eq!(home.run(&["remote", "list"]), "box  ssh box\n");
    assert!(home.fail(&["remote", "remove", "web"], 1).contains("no remote named web"));
    home.configure("size = = 1");
    assert_refused(&home, &["box"], "config.toml: line 1");
}

#[test]
fn a_link_that_fails_is_explained_and_not_saved() {
    let home = home_with_ssh();
    for (printed, cause) in [
        ("Host key verification failed.", "not known yet; run `ssh box`"),
        ("REMOTE HOST IDENTIFICATION HAS CHANGED!\nHost key verification failed.", "has changed"),
        ("me@box: Permission denied (publickey,password).", "ssh-add"),
        ("ssh: Could not resolve hostname box: Name or service not known", "no such host"),
        ("ssh: connect to host box port 22: Connection refused", "check the port"),
        ("ssh: connect to host box port 22: Connection timed out", "VPN"),
        ("Error response from daemon: No such container: box", "check its name"),
        ("exec: \"sh\": executable file not found in $PATH", "has no `sh`"),
        (&format!("\x1b[2Jodd {}", "x".repeat(9000)), "It said: [2Jodd"),
    ] {
        home.write("printed", printed);
        write_script(&home, "bin/ssh", "cat printed >&2; exit 255");
        assert_refused(&home, &["box"], cause);
    }
    assert_refused(&home, &["box", "--", "no-such-program"], "no command `no-such-program`");
    assert_refused(&home, &["box", "--", "env", "PATH=/nowhere"], "has no `sh`");
    assert_refused(&home, &["box", "--", "true"], "need `-i`");
}

#[test]
fn a_deskimp_there_that_does_not_fit_is_named_and_never_replaced() {
    let home = home_with_ssh();
    for (program, cause) in [
        (&*relay_speaking(0), "(9) is too old; upgrade or remove"),
        (&*relay_speaking(999), "too new; upgrade deskimp here"),
        ("echo \"error: unrecognized subcommand 'relay'\" >&2; exit 2", "too old to have a relay"),
        ("echo 'no libc' >&2; exit 1", "does not start"),
    ] {
        write_script(&home, FAR_RELAY, program);
        assert_refused(&home, &["box", "--yes"], cause);
        assert!(fs::read_to_string(home.path(FAR_RELAY)).unwrap().contains(program));
    }
    home.write(FAR_RELAY, "my notes");
    fs::set_permissions(home.path(FAR_RELAY), fs::Permissions::from_mode(0o644)).unwrap();
    assert_refused(&home, &["box", "--yes"], "box");
    assert_eq!(fs::read(home.path(FAR_RELAY)).unwrap(), b"my notes");
}

#[test]
fn a_missing_relay_is_copied_once_agreed_if_it_fits() {
    let mut home = home_with_ssh();
    let installed = install_apart(&mut home);
    assert_refused(&home, &["box"], "add --yes to copy deskimp (");
    write_script(&home, "far/bin/uname", "echo Plan9 mips");
    assert_refused(&home, &["box", "--yes"], "none here for Plan9 mips; install deskimp there");
    write_script(&home, "far/bin/uname", &format!("echo Linux {ARCH}"));
    assert!(!home.path("far/.local").exists());

    let relay = installed.path().join(format!("lib/deskimp/deskimp-relay-linux-{ARCH}"));
    fs::write(&relay, "#!/bin/sh\necho 'no libc' >&2; exit 1").unwrap();
    assert_refused(&home, &["box", "--yes"], "does not run there");
    assert_eq!(names_in(&home.path("far/.local/bin")), [""; 0]);

    // A relay that we copied is replaced by a better one. Every byte arrives.
    fs::write(&relay, format!("#!/bin/sh\n{}\n", relay_speaking(0))).unwrap();
    assert_refused(&home, &["box", "--yes"], "too old");
    let mut bytes =
        format!("#!/bin/sh\n{}\n#{}\n", relay_speaking(1), " ".repeat(999)).into_bytes();
    bytes.extend((0..=255).cycle().take(1 << 20));
    fs::write(&relay, &bytes).unwrap();
    home.run(&["remote", "add", "box", "--yes"]);
    assert!(fs::read(home.path(FAR_RELAY)).unwrap() == bytes);
    assert!(home.settings().contains("\nremotes = { box = [] }\n"));
}

#[test]
fn a_wsl_distribution_is_used_only_while_it_runs() {
    let mut home = home_with_ssh();
    home.environment.push(("DESKIMP_TEST_WSL", "1".into()));
    let wsl = format!(
        "case $2 in --running) cat running;; --verbose) cat all;; *) echo $2 >>entered; exec {} sh;; esac",
        far_prefix(&home)
    );
    write_script(&home, "bin/wsl", &wsl);
    write_script(&home, "far/bin/wslpath", "echo \"$2\"");
    write_script(&home, FAR_RELAY, &relay_speaking(1));
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    home.write("all", utf16("  NAME    STATE    VERSION\r\n* Debian  Stopped  2\r\n"));
    let far_pet = home.path("far/.codex/pets/tux");
    test_pet::write(&far_pet, "{}", &test_pet::sheet((12, 13), 8, 9, 0));
    let lists_tux =
        || home.run(&["list"]).lines().any(|it| it.starts_with("tux ") && it.contains("v1"));

    home.write("running", utf16("docker-desktop\r\n"));
    assert_refused(&home, &["u", "--", "wsl", "-d", "Ubuntu"], "Ubuntu is not running");
    assert_refused(&home, &["u", "--", "wsl"], "Debian is not running");
    assert!(!lists_tux() && !home.path("entered").exists());

    home.write("running", utf16("docker-desktop\r\nUbuntu\r\n"));
    let hints = || home.deskimp(&["remote", "list"]).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&hints()).contains("remote add Ubuntu -- wsl -d Ubuntu"));
    home.run(&["remote", "add", "u", "--", "wsl", "-d", "ubuntu"]);
    assert!(!String::from_utf8_lossy(&hints()).contains("WSL"));
    assert!(lists_tux());

    // Its pets outlast it, and go once it is seen to have lost them.
    fs::remove_file(home.path("entered")).unwrap();
    fs::remove_dir_all(far_pet).unwrap();
    home.write("running", "");
    assert!(lists_tux() && !home.path("entered").exists());
    home.write("running", "Ubuntu\n");
    assert!(!lists_tux());
}
