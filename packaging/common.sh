# shellcheck shell=bash
# What the packaging scripts share. They source it, and it runs on macOS's bash 3.2 too.

root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
version="$(sed -n 's/^version = "\(.*\)".*/\1/p' "$root/Cargo.toml")"
scratch="$(mktemp -d)"
readonly root version scratch
readonly built="${CARGO_TARGET_DIR:-$root/target}"
readonly dist="${DESKIMP_DIST:-$built/dist}"
readonly app_id=org.deskimp.Deskimp
trap 'rm -rf "$scratch"' EXIT

umask 022
export LC_ALL=C PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1

fail() {
  echo "$0: $*" >&2
  exit 1
}

need() {
  local tool
  for tool; do
    type -P "$tool" >/dev/null ||
      fail "$tool is not on PATH. On Debian, run: scripts/install-packages package"
  done
}

# Prints the absolute path of the named binary, or else of the release build.
find_binary() {
  local binary="${1:-$built/release/deskimp${2:-}}"
  [[ -f "$binary" ]] || fail "there is no $binary. Run: cargo build --release --locked"
  echo "$(cd "$(dirname "$binary")" && pwd)/$(basename "$binary")"
}

host_target() {
  rustc -vV | sed -n 's/^host: //p'
}

# The relay is linked with musl, statically, so that it starts on any Linux.
relay_target() {
  echo "$(uname -m)-unknown-linux-musl"
}

# Prints the path in DESKIMP_RELAY, or else that of the relay that `build-relay` has built.
find_relay() {
  local relay="${DESKIMP_RELAY:-$built/$(relay_target)/relay/examples/deskimp-relay}"
  [[ -f "$relay" ]] || fail "there is no $relay. Run: packaging/build-relay"
  echo "$relay"
}

# The date that files are given, so that one commit and one binary always give the same package.
source_date() {
  echo "${SOURCE_DATE_EPOCH:-$(git -C "$root" log -1 --format=%ct 2>/dev/null || date +%s)}"
}

# Copies a template to standard output, with @VERSION@, @APP_ID@ and each further NAME=VALUE filled in.
fill() {
  python3 "$root/packaging/fill.py" "$@" "VERSION=$version" "APP_ID=$app_id"
}

add_documents() {
  local folder="$1" target="$2"
  mkdir -p "$folder"
  install -m 644 "$root"/{README.md,LICENSE-MIT,LICENSE-APACHE} "$folder"
  python3 "$root/packaging/licences/notices.py" "$target" >"$folder/THIRD-PARTY-NOTICES.txt"
}

# Without -noreset, the server restarts when its last client leaves, and refuses others meanwhile.
on_scratch_display() {
  xvfb-run --auto-servernum --server-args="-noreset -screen 0 1280x800x24" "$@"
}

# Moves a finished package out of the scratch folder, and prints where it went.
deliver() {
  mkdir -p "$dist"
  mv -f "$scratch/$1" "$dist/$1"
  echo "$dist/$1"
}
