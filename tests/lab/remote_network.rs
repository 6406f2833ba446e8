//! Two machines' networks joined by a cable, with a real sshd on the far one.
//!
//! The far network is the lab's own namespace, since the agents need the model on its loopback. The
//! near one is new, and is for the pet. Every key, account and setting of ssh is made here.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use testkit::desktop::Process;

use crate::lab::{home, wait};

/// The name by which the near side's ssh knows the far one.
pub const HOST: &str = "box";
/// These addresses are reserved for examples.
const FAR_ADDRESS: &str = "192.0.2.1";
const NEAR_ADDRESS: &str = "192.0.2.2";
const PORT: u16 = 2222;
/// Runs sshd where it sees none of this machine's accounts, or its settings for ssh.
const START_SSHD: &str = "mount -t tmpfs tmpfs /run && mkdir -m 755 /run/sshd \
    && mount -t tmpfs tmpfs /etc/ssh && mount --bind passwd /etc/passwd \
    && exec /usr/sbin/sshd -D -e -f \"$PWD/sshd_config\"";

pub struct Network {
    _sshd: Process,
    /// Keeps the near namespace in being.
    near: Process,
}

impl Network {
    pub fn start() -> Self {
        let near = Process::spawn(Command::new("unshare").args(["--net", "sleep", "infinity"]));
        let pid = near.id();
        let namespace = |pid: &str| fs::read_link(format!("/proc/{pid}/ns/net")).unwrap();
        wait("the near network exists", || namespace(&pid.to_string()) != namespace("self"));
        fs::create_dir(folder()).unwrap();
        shell(&format!(
            "ip link add name far type veth peer name near netns {pid}
            ip address add {FAR_ADDRESS}/30 dev far
            ip link set dev far up
            nsenter -t {pid} -n ip address add {NEAR_ADDRESS}/30 dev near
            nsenter -t {pid} -n ip link set dev near up
            ssh-keygen -q -t ed25519 -N '' -f host_key
            ssh-keygen -q -t ed25519 -N '' -f user_key
            echo \"[{FAR_ADDRESS}]:{PORT} $(cat host_key.pub)\" >known_hosts"
        ));
        write_settings();
        let log = File::create(folder().join("log")).unwrap();
        let mut sshd = Command::new("unshare");
        sshd.args(["--mount", "sh", "-c", START_SSHD]).current_dir(folder()).stderr(log);
        let network = Self { _sshd: Process::spawn(&mut sshd), near };
        wait("sshd listens", || read_log().contains("Server listening"));
        network
    }

    /// The words that run a program on the near network.
    pub fn on_near_side(&self) -> String {
        format!("nsenter -t {} -n", self.near.id())
    }

    /// The words with which the near side runs a program on the far one.
    pub fn ssh(&self) -> [String; 4] {
        ["ssh", "-F", folder().join("ssh_config").to_str().unwrap(), HOST].map(String::from)
    }

    /// Neither side is told, so the link falls silent.
    pub fn cut(&self) {
        shell("ip link set dev far down");
    }

    pub fn mend(&self) {
        shell("ip link set dev far up");
    }

    /// How many times the near side has logged in.
    pub fn logins(&self) -> usize {
        read_log().matches("Accepted publickey").count()
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("sshd said:\n{}", read_log());
        }
    }
}

fn write_settings() {
    let (home, folder) = (home().display().to_string(), folder().display().to_string());
    let passwd = format!("dev:*:0:0::{home}:/bin/sh\nsshd:*:65534:65534::/run/sshd:/bin/false\n");
    let server = format!(
        "ListenAddress {FAR_ADDRESS}:{PORT}
        HostKey {folder}/host_key
        AuthorizedKeysFile {folder}/user_key.pub
        AuthenticationMethods publickey
        PidFile none
        SetEnv PATH=/usr/bin:/bin\n"
    );
    let client = format!(
        "Host {HOST}
        HostName {FAR_ADDRESS}
        Port {PORT}
        User dev
        IdentityFile {folder}/user_key
        IdentitiesOnly yes
        IdentityAgent none
        StrictHostKeyChecking yes
        UserKnownHostsFile {folder}/known_hosts
        GlobalKnownHostsFile /dev/null\n"
    );
    for (name, text) in [("passwd", passwd), ("sshd_config", server), ("ssh_config", client)] {
        fs::write(format!("{folder}/{name}"), text).unwrap();
    }
}

fn folder() -> PathBuf {
    home().join("network")
}

fn read_log() -> String {
    fs::read_to_string(folder().join("log")).unwrap_or_default()
}

#[track_caller]
fn shell(script: &str) {
    let output = Command::new("sh").args(["-ec", script]).current_dir(folder()).output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
}
