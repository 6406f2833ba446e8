use super::*;
use crate::jsonl::read_object;

/// The call in this payload, after the line parser has cut it.
fn call(mut payload: Value) -> ToolCall {
    payload["call_id"] = "1".into();
    ToolCall::parse(&read_object(payload.to_string().as_bytes()).unwrap()).unwrap()
}

fn function(name: &str, arguments: Value) -> Action {
    call(json!({"name": name, "arguments": arguments.to_string()})).action
}

fn patch(text: &str) -> Value {
    json!(call(json!({"name": "apply_patch", "input": text})).action.subject)["files"].take()
}

fn file(path: &str, kind: &str, added: u32, removed: u32) -> Value {
    json!({"path": path, "kind": kind, "added": added, "removed": removed})
}

#[test]
fn each_form_of_call_has_its_subject() {
    let command = |text: &str| json!({"command": text});
    let tool = |name: &str, target: Option<&str>| json!({"tool": {"name": name, "target": target}});
    let applied = "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: a\n+…\n*** End Patch\nEOF";
    let smuggled = "apply_patch <<'EOF'\n*** Begin Patch\nEOF\nrm a\nEOF";
    let disguised = "*** Begin Patch\nrm a\n*** Add File: a\n*** End Patch";
    for (name, arguments, subject) in [
        ("exec_command", json!({"cmd": "echo \"…\"\nls"}), command("echo \"…\"\nls")),
        ("shell_command", json!({"command": "ls"}), command("ls")),
        ("shell", json!({"command": ["/bin/bash", "-lc", "ls | wc"]}), command("ls | wc")),
        ("shell", json!({"command": ["rm", "a b", "it's"]}), command(r"rm 'a b' 'it'\''s'")),
        ("exec_command", json!({"cmd": applied}), json!({"files": [file("a", "create", 1, 0)]})),
        ("exec_command", json!({"cmd": smuggled}), command(smuggled)),
        ("exec_command", json!({"cmd": disguised}), command(disguised)),
        ("view_image", json!({"path": "a.png"}), tool("view_image", Some("a.png"))),
        ("write_stdin", json!({"session_id": 7, "chars": "y"}), tool("Type", Some("y"))),
        ("send_mail", json!({}), tool("send_mail", None)),
        ("update_plan", json!({"plan": []}), Value::Null),
    ] {
        assert_eq!(json!(function(name, arguments).subject), subject);
    }
}

#[test]
fn a_cut_command_is_a_true_start_with_an_ellipsis_and_keeps_its_reason() {
    for unit in ["x", "\"", "\n", "\\", "玲", "\u{1}", "```\n"] {
        for padding in 0..8 {
            let whole = " ".repeat(padding) + &unit.repeat(30_000) + "; rm -r a";
            let action = function("exec_command", json!({"cmd": whole, "justification": "Why"}));
            let Some(Subject::Command(shown)) = &action.subject else { panic!("{action:?}") };
            let start = shown.strip_suffix('…').unwrap();
            assert!(start.len() > 1000 && whole.starts_with(start), "{unit:?} {padding}");
            assert_eq!(action.reason.as_deref(), Some("Why"));
        }
    }
}

#[test]
fn a_patch_has_its_files_with_their_counts() {
    let files = patch(
        "*** Begin Patch\n*** Update File: a\n@@\n-x\n+y\n+z\n same\n*** Delete File: b\n\
         *** Update File: c\n*** Move to: ../d\n@@\n-x\n*** End Patch\n",
    );
    let [a, b] = [file("a", "edit", 2, 1), file("b", "delete", 0, 0)];
    assert_eq!(files, json!([a, b, file("c", "delete", 0, 0), file("../d", "write", 0, 1)]));
}

#[test]
fn a_cut_patch_counts_only_its_whole_files_and_says_that_more_may_follow() {
    let files = patch(&format!(
        "*** Begin Patch\n*** Add File: a\n+x\n*** Add File: b\n{0}*** Add File: lost\n{0}\
         *** Add File: c\n+x\n*** End Patch",
        "+line\n".repeat(9000)
    ));
    let [a, b, c] = [("a", 1), ("b", 0), ("c", 1)].map(|(it, lines)| file(it, "create", lines, 0));
    assert_eq!(files, json!([a, b, c, file("…", "edit", 0, 0)]));
}
