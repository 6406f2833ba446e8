"""Usage: notices.py TARGET

Prints the third-party notices for a build. It fails if a crate's licence is not allowed, or if no
text of that licence is at hand.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from crates import REPOSITORY, Crate, linked
from policy import chosen_licences

NOTICE_NAME: re.Pattern[str] = re.compile(
    r"(un)?licen[cs]e|copying|copyright|notice|third.?party", re.IGNORECASE
)
NOT_LINKED: set[str] = {"assets", "benches", "examples", "fonts", "tests"}
RULE: str = "=" * 80

# For the crates that are published without a licence file.
STANDARD_TEXTS: dict[str, Path] = {
    "Apache-2.0": REPOSITORY / "LICENSE-APACHE",
    "BSL-1.0": Path(__file__).with_name("texts") / "BSL-1.0.txt",
    "MIT": Path(__file__).with_name("texts") / "MIT.txt",
}

# What a crate's `license` field leaves out.
REMARKS: dict[str, str] = {
    "wayland-protocols-plasma": "Its bindings for KDE's blur protocol are generated from a "
    "description that is\n  LGPL-2.1-or-later, copyright 2015 Martin Gräßlin and Marco Martin.",
}

PREFACE: str = """\
Third-party notices for deskimp on {target}

deskimp is linked with the Rust standard library (MIT OR Apache-2.0, copyright
The Rust Project Contributors) and with the crates below, all unmodified. The
source of each is published in Rust's package registry under the name and
version given. Their licence texts follow the list.

On Linux, deskimp-relay is linked with some of the same crates, and with the
musl C library (MIT, copyright 2005-2020 Rich Felker, et al.).
"""


def notice_files(crate: Crate) -> list[Path]:
    """Those in subfolders too, since they cover code that the crate took from elsewhere."""
    return sorted(
        path
        for path in crate.folder.rglob("*")
        if NOTICE_NAME.match(path.name)
        and path.is_file()
        and path.suffix != ".rs"
        and "GPL" not in path.name  # Only ever an alternative that we do not take.
        and NOT_LINKED.isdisjoint(path.relative_to(crate.folder).parts)
    )


def texts(crate: Crate, licences: list[str]) -> list[str]:
    files = notice_files(crate)
    if not any(path.parent == crate.folder for path in files):
        for licence in licences:
            if licence not in STANDARD_TEXTS:
                sys.exit(f"{crate.name} has no licence file; add {licence} to STANDARD_TEXTS")
            files.append(STANDARD_TEXTS[licence])
    return [path.read_text(encoding="utf-8", errors="replace").strip("\n") for path in files]


def describe(crate: Crate, licences: list[str]) -> str:
    authors = ", ".join(re.sub(r"\s*<.*>", "", author) for author in crate.authors)
    details = [
        f"{crate.name} {crate.version}",
        f"Used under {' and '.join(licences)}",
        f"By {authors or f'the {crate.name} authors'}",
        crate.repository,
        REMARKS.get(crate.name),
    ]
    return "\n  ".join(filter(None, details))


def main(target: str) -> None:
    sections = [PREFACE.format(target=target)]
    # Many copies of a text differ only in their spacing.
    wordings: dict[str, str] = {}
    users: dict[str, list[str]] = defaultdict(list)
    for crate in linked(target):
        licences = chosen_licences(crate)
        if licences is None:
            sys.exit(
                f"{crate.name} {crate.version} is {crate.licence!r}, which policy.py does not allow"
            )
        sections.append(describe(crate, licences) + "\n")
        for text in texts(crate, licences):
            wording = wordings.setdefault(" ".join(text.split()), text)
            users[wording].append(f"{crate.name} {crate.version}")
    for text, names in users.items():
        sections.append("\n".join([RULE, *dict.fromkeys(names), RULE, "", text, ""]))
    print("\n".join(sections), end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
