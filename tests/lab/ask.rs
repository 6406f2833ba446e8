//! How the quick prompt's text reaches the real agents.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use deskimp_core::activity::State::{Review, Working};

use crate::lab::{Lab, home, wait};
use crate::terminal::Terminal;

crate::in_the_lab!(
    a_prompt_goes_to_the_model_and_never_to_a_shell,
    a_prompt_reaches_the_agent_by_no_command_line
);

fn a_prompt_goes_to_the_model_and_never_to_a_shell(lab: Lab) {
    for agent in ["codex", "claude"] {
        for prompt in [" !touch ran S:plain", "--help $(touch ran) S:plain"] {
            let _terminal = Terminal::run(&[agent, "--", prompt]);
            lab.expect(&[Working, Review]);
            assert!(!home().join("project/ran").exists(), "{agent} ran {prompt:?}");
            lab.dismiss();
        }
    }
}

fn a_prompt_reaches_the_agent_by_no_command_line(mut lab: Lab) {
    // Codex installs its daemon at its first start.
    drop(Terminal::codex(&[]));
    let (project, terminal) = (home().join("project"), home().join("terminal"));
    let tmux = format!(
        "exec tmux -S {} new-session -d -s \"$ASKED\" \"$@\"",
        home().join("$ASKED").display()
    );
    fs::write(&terminal, format!("#!/bin/sh\n{tmux}\n")).unwrap();
    fs::set_permissions(&terminal, fs::Permissions::from_mode(0o755)).unwrap();
    // The agents need the lab's own home and variables.
    let ours = std::mem::take(&mut lab.desk.home.environment);
    let variables = std::env::vars().map(|(name, value)| (&*name.leak(), value));
    let environment: Vec<_> = variables
        .chain(ours.into_iter().filter(|(name, _)| !["HOME", "CLAUDE_CONFIG_DIR"].contains(name)))
        .collect();
    let asks = r#"{"permissions": {"defaultMode": "default"}}"#;
    fs::write(home().join(".claude/settings.json"), asks).unwrap();
    let settings = home().join(".config/deskimp/config.toml");
    fs::create_dir_all(settings.parent().unwrap()).unwrap();

    for agent in ["codex", "claude", "opencode"] {
        lab.desk.home.environment = [&environment[..], &[("ASKED", agent.into())]].concat();
        fs::write(&settings, format!("ask_agent = '{agent}'\nterminal = [{terminal:?}]")).unwrap();
        let state = home().join(".local/state/deskimp/ask");

        let prompt = format!("!touch ran $1 !`touch ran` secret-for-{agent} S:approve");
        let mut window = lab.desk.open(&["ask", "--project", project.to_str().unwrap(), &prompt]);
        wait("the text has the focus", || window.wait_for("Prompt").focused);
        lab.desk.home.xdotool("key Return");
        wait(&format!("{agent} sends it to the model"), || {
            let processes = fs::read_dir("/proc").unwrap().flatten();
            for line in processes.filter_map(|it| fs::read(it.path().join("cmdline")).ok()) {
                let line = String::from_utf8_lossy(&line);
                assert!(!line.contains("secret-for"), "{line}");
            }
            fs::read_to_string(home().join("requests.jsonl")).unwrap().contains(&prompt)
        });
        assert_eq!(window.exit_code(), Some(0), "{}", window.log());

        // The agent still takes the keyboard.
        let terminal = Terminal::on_socket(&home().join(agent), agent);
        terminal.wait_for(if agent == "opencode" { "Allow once" } else { "1. Yes" });
        terminal.press("Enter");
        wait("the approved command runs", || fs::remove_file(project.join("approved.txt")).is_ok());
        assert!(!project.join("ran").exists());
        let is_draft = |file: fs::DirEntry| file.path().extension() == Some("draft".as_ref());
        assert!(!fs::read_dir(&state).unwrap().flatten().any(is_draft));
    }
}
