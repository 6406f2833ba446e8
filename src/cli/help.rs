//! The first page of `--help`, which lists the commands in groups.

use clap::Command;

/// Each group's heading and commands, the common ones first.
const GROUPS: [(&str, &[&str]); 7] = [
    ("Common commands", &["start", "quit", "pets", "status", "go", "ask", "doctor"]),
    ("The running pet", &["show", "hide", "toggle", "size", "move", "mini", "quiet", "sound"]),
    (
        "Agents and scripts",
        &["connect", "disconnect", "remote", "card", "dismiss", "exec", "state"],
    ),
    ("Getting pets", &["list", "use", "search", "install", "remove"]),
    ("Making pets", &["hatch", "check", "preview", "pack"]),
    ("Setting up", &["autostart", "completions"]),
    ("Run by other programs", &["hook", "relay"]),
];

/// Gives `all` a help page with [`GROUPS`] in place of clap's one list.
pub fn grouped(all: Command) -> Command {
    let names = GROUPS.iter().flat_map(|(_, names)| *names);
    let width = names.map(|name| name.len()).max().unwrap_or_default();
    let mut page = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (heading, names) in GROUPS {
        page += &format!("\n{heading}:\n");
        for name in names {
            let about = all.find_subcommand(name).and_then(Command::get_about);
            page += &format!("  {name:width$}  {}\n", about.cloned().unwrap_or_default());
        }
    }
    all.help_template(page + "\nOptions:\n{options}{after-help}")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::arguments::Arguments;

    #[test]
    fn every_public_command_is_in_one_group() {
        let all = Arguments::command();
        let public = all.get_subcommands().filter(|command| !command.is_hide_set());
        let mut public: Vec<_> = public.map(Command::get_name).collect();
        let mut listed: Vec<_> = GROUPS.iter().flat_map(|(_, names)| *names).copied().collect();
        public.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, public);
    }

    #[test]
    fn the_page_fits_80_columns() {
        let page = grouped(Arguments::command()).render_long_help().to_string();
        assert_eq!(page.lines().find(|line| line.chars().count() > 80), None);
    }
}
