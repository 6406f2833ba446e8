//! Finding a relay that fits a remote, and copying it there.

use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};

use deskimp_core::model::text::one_line;
use deskimp_core::remote::Remote;

use super::{HOW_TO_INSTALL, advice};

/// `is_free` tells whether `$target` is absent, or is still the file that we copied. Each copy
/// leaves its checksum in `$record`, so a deskimp that the user installed is never replaced.
pub(super) const DEFINITIONS: &str = concat!(
    r#"folder="$HOME/.local/bin"; target="$folder/deskimp"; record="$folder/.deskimp-relay.cksum"; "#,
    r#"is_free() { [ ! -L "$target" ] && { [ ! -e "$target" ] || { [ -f "$target" ] && "#,
    r#"[ -s "$record" ] && [ "$(cksum <"$target")" = "$(cat "$record")" ]; }; }; }"#,
);

/// Takes `$size` bytes into a new file, and gives that its name only if it is whole and runs.
const RECEIVE: &str = concat!(
    r#"new="$folder/.deskimp-new-$$"; trap 'rm -f "$new"' EXIT; trap 'exit 1' HUP INT TERM PIPE; "#,
    r#"fail() { say failed "$1"; exit 1; }; is_free || fail taken; "#,
    r#"mkdir -p "$folder" && true >"$new" || fail write; say ready; "#,
    r#"cat >"$new" && [ $(wc -c <"$new") -eq "$size" ] && chmod 755 "$new" || fail write; "#,
    r#""$new" relay </dev/null >/dev/null || fail run; is_free || fail taken; "#,
    r#"mv -f "$new" "$target" || fail write; cksum <"$target" >"$record"; say copied"#,
);

/// A file on this computer that should run as the relay on a remote.
#[derive(Debug, Clone, PartialEq)]
pub struct RelayCopy {
    pub file: PathBuf,
    pub bytes: u64,
}

impl RelayCopy {
    /// The best relay for a machine on which `uname -sm` prints `kind`.
    pub(super) fn for_kind(kind: &str) -> Option<Self> {
        let program = env::current_exe().and_then(fs::canonicalize).ok()?;
        candidates(&program, (consts::OS, consts::ARCH), kind).into_iter().find_map(|file| {
            let bytes = file.metadata().ok().filter(fs::Metadata::is_file)?.len();
            Some(Self { file, bytes })
        })
    }

    /// What would be copied and where to, for a question.
    pub fn describe(&self) -> String {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        format!("{name} ({:.1} MB) to ~/.local/bin/deskimp there", self.bytes as f64 / 1e6)
    }

    /// Copies it over the link's own command. A failure leaves nothing there.
    pub fn send_to(&self, remote: &Remote) -> Result<(), String> {
        let file = self.file.display();
        let bytes = fs::read(&self.file).map_err(|error| format!("cannot read {file}: {error}"))?;
        let script = format!("{DEFINITIONS}; size={}; {RECEIVE}", bytes.len());
        let transcript = super::run(remote, &script, Some(bytes))?;
        if transcript.said("copied").is_some() {
            return Ok(());
        }
        let cause = match transcript.said("failed").as_deref() {
            Some("taken") => "~/.local/bin/deskimp there is not ours to replace".into(),
            Some("run") => format!("it does not run there; {HOW_TO_INSTALL}"),
            Some(_) => "it could not be written whole to ~/.local/bin there".into(),
            None => return Err(advice::for_failure(remote, &transcript)),
        };
        let errors = String::from_utf8_lossy(&transcript.errors);
        let said = errors.lines().rfind(|line| !line.trim().is_empty());
        let said = said.map(|line| format!(". It said: {}", one_line(line, 300)));
        let name = &remote.name;
        Err(format!("the relay was not copied to {name}: {cause}{}", said.unwrap_or_default()))
    }
}

/// The files that would fit, best first. `own` is this program's system and processor.
fn candidates(program: &Path, own: (&str, &str), kind: &str) -> Vec<PathBuf> {
    let system = match kind.split_whitespace().next() {
        Some("Linux") => "linux",
        Some("Darwin") => "macos",
        _ => return Vec::new(),
    };
    let processor = match kind.split_whitespace().nth(1) {
        Some("x86_64" | "amd64") => "x86_64",
        Some("aarch64" | "arm64") => "aarch64",
        _ => return Vec::new(),
    };
    let is_own_kind = own == (system, processor);
    let beside = program.parent().unwrap_or(program);
    let folders = [beside.to_owned(), beside.parent().unwrap_or(beside).join("lib/deskimp")];
    let names = [format!("deskimp-relay-{system}-{processor}")].into_iter();
    let names = names.chain(is_own_kind.then(|| "deskimp-relay".into()));
    let files = names.flat_map(|name| folders.clone().map(|folder| folder.join(&name)));
    files.chain(is_own_kind.then(|| program.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_of_the_remotes_kind_are_offered() {
        let for_kind = |kind| candidates(Path::new("/usr/bin/deskimp"), ("macos", "aarch64"), kind);
        let linux = ["bin", "lib/deskimp"]
            .map(|folder| Path::new("/usr").join(folder).join("deskimp-relay-linux-aarch64"));
        assert_eq!(for_kind("Linux aarch64"), linux);
        let own = ["/usr/bin/deskimp-relay", "/usr/lib/deskimp/deskimp-relay", "/usr/bin/deskimp"];
        assert_eq!(for_kind("Darwin arm64")[2..], own.map(PathBuf::from));
        for kind in ["FreeBSD amd64", "Linux ../../x", ""] {
            assert!(for_kind(kind).is_empty());
        }
    }
}
