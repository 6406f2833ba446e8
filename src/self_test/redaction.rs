//! Takes paths, and the names of the user and the computer, out of the report.
//!
//! Our own sentences hold none of these. Errors from the system and from drivers may.

use std::env;

use crate::desktop::self_test as system;

const PATH: &str = "<path>";

/// The private texts, the longest first, each with what stands for it.
pub struct Redaction(Vec<(String, &'static str)>);

impl Redaction {
    pub fn of_this_user() -> Self {
        let variable = |name| env::var(name).ok();
        let home = dirs::home_dir();
        let homes_name = home.as_ref().and_then(|it| it.file_name()?.to_str()).map(String::from);
        let folders = [home, env::current_exe().ok(), Some(env::temp_dir())].into_iter().flatten();
        let folders = folders.filter(|it| it.parent().is_some()).map(|it| it.display().to_string());
        let users = ["USER", "LOGNAME", "USERNAME"].map(variable).into_iter().chain([homes_name]);
        let display_host = variable("DISPLAY").and_then(|it| Some(it.rsplit_once(':')?.0.into()));
        let hosts = [system::host_name(), display_host].into_iter().flatten();
        let hosts = hosts.flat_map(|host| [host.split('.').take(1).collect(), host]);
        let mut private: Vec<_> = (folders.map(|folder| (folder, PATH)))
            .chain(users.flatten().map(|user| (user, "<user>")))
            .chain(hosts.map(|host| (host, "<host>")))
            .filter(|(text, _)| !text.is_empty())
            .collect();
        private.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        Self(private)
    }

    pub fn apply(&self, text: &str) -> String {
        // Known folders go first, since they may hold spaces.
        let words: Vec<_> = self.without_known(text).split(' ').map(without_path).collect();
        words.join(" ")
    }

    /// Replaces each private text, in any case, unless it is only a part of a longer word.
    fn without_known(&self, text: &str) -> String {
        let (mut clean, mut rest) = (String::new(), text);
        while let Some(next) = rest.chars().next() {
            let is_here = |private: &str| {
                let Some((start, after)) = rest.split_at_checked(private.len()) else {
                    return false;
                };
                let goes_on = private.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric);
                start.eq_ignore_ascii_case(private) && !goes_on
            };
            let starts_word = !clean.ends_with(char::is_alphanumeric);
            match self.0.iter().find(|(private, _)| starts_word && is_here(private)) {
                Some((private, stand_in)) => {
                    clean += stand_in;
                    rest = &rest[private.len()..];
                }
                None => {
                    clean.push(next);
                    rest = &rest[next.len_utf8()..];
                }
            }
        }
        clean
    }
}

/// Replaces a word that holds a path. One slash inside a word, as in `GNU/Linux`, is not a path.
fn without_path(word: &str) -> String {
    let bare = word.trim_start_matches(['(', '"', '\'', '`']);
    let bare = bare.trim_end_matches([')', '"', '\'', '`', ',', ';', ':', '.']);
    let is_path = bare.starts_with('/')
        || bare.contains(PATH)
        || bare.contains('\\')
        || bare.matches('/').count() > 1;
    if is_path { word.replacen(bare, PATH, 1) } else { word.to_owned() }
}
