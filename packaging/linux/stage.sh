# shellcheck shell=bash
# The files that the .deb and the tarball have in common.

# shellcheck source=common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

# Lays them out under a prefix. The binary is run, since it writes its own manual and completions.
stage() {
  local binary="$1" prefix="$2" zsh_folder="$3"
  local share="$prefix/share" icon side relay
  relay="$(find_relay)"
  install -D -m 755 "$binary" "$prefix/bin/deskimp"
  install -D -m 755 "$relay" "$prefix/lib/deskimp/deskimp-relay"
  add_documents "$share/doc/deskimp" "$(host_target)"

  mkdir -p "$share/applications"
  fill "$root/packaging/linux/launcher.desktop" >"$share/applications/$app_id.desktop"
  for icon in "$root"/packaging/icons/*.png; do
    side="$(basename "$icon" .png)"
    install -D -m 644 "$icon" "$share/icons/hicolor/${side}x$side/apps/$app_id.png"
  done

  mkdir -p "$share"/{man/man1,bash-completion/completions,fish/vendor_completions.d,"zsh/$zsh_folder"}
  "$prefix/bin/deskimp" man-pages "$share/man/man1" >/dev/null
  gzip -9n "$share"/man/man1/*.1
  "$prefix/bin/deskimp" completions bash >"$share/bash-completion/completions/deskimp"
  "$prefix/bin/deskimp" completions fish >"$share/fish/vendor_completions.d/deskimp.fish"
  "$prefix/bin/deskimp" completions zsh >"$share/zsh/$zsh_folder/_deskimp"
}
