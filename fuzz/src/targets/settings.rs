//! `config.toml`: reading it, running a core on it, and changing one setting in its text.

use std::time::Instant;

use deskimp_core::remote::Remote;
use deskimp_core::settings::{Change, RemoteEdit, edit, parse, template};

use crate::resident::start_core;
use crate::{Target, samples};

pub const TARGET: Target =
    Target { name: "settings", check, seeds, sources: &["crates/core/src/settings/table.rs"] };

fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Ok(parsed) = parse(&text) else { return };
    assert!(parsed.doubt.is_none() || parsed.settings.preferences.privacy, "doubt must hide text");
    assert!(!parsed.problems.iter().any(|problem| problem.contains(char::is_control)));
    start_core(Instant::now(), parsed.settings.clone());

    let changes = [
        Change::Size(200),
        Change::Pet("a \"pet\"".into()),
        Change::ProjectPet("~/shop".into(), Some("fox".into())),
    ];
    for change in changes {
        let Ok(edited) = edit(&text, &change) else { continue };
        let mut expected = parsed.settings.clone();
        change.apply(&mut expected);
        assert_eq!(parse(&edited).unwrap().settings, expected, "{text}\nbecame\n{edited}");
    }
    let remote = Remote { name: "far".into(), command: Vec::new() };
    if let Ok(edited) = RemoteEdit::Add(remote.clone()).apply(&text) {
        let remotes = parse(&edited).unwrap().settings.remotes;
        assert!(remotes.contains(&remote), "{text}\nbecame\n{edited}");
    }
}

fn seeds() -> Vec<Vec<u8>> {
    samples::one_each([
        &template::text(),
        &template::text().replace("\n# ", "\n"),
        "Size = '90px' # wide\r\nsize = 80\r\nhide-titles = 1\r\ngallery_petdex = 'https://a'\r\n",
        "pace = 2\n[project_pets]\n'~/shop/' = 'imp' # mine\n[remotes]\nbox = ['ssh', 'b']\n",
        "project_pets.a = 'imp'\nremotes = {\n  box = [], # work\n}\n[[privacy]]\non = true\n",
    ])
}
