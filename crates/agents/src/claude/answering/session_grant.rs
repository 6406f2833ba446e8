//! What "For session" grants. It is some of what Claude Code suggests, and never writes a file.

use serde_json::{Value, json};

use super::hook::PermissionRequest;
use crate::tool_input::items;

/// Changes to a session's permissions, and the words for all that they cover.
#[derive(Default)]
pub struct SessionGrant {
    pub updates: Vec<Value>,
    pub scope: String,
}

impl SessionGrant {
    pub fn of(request: &PermissionRequest) -> Option<Self> {
        if request.tool_input["dangerouslyDisableSandbox"] == true {
            return None;
        }
        // From any other mode, such as Plan, a switch would change more than the words say.
        let may_accept_edits = matches!(request.tool_name.as_str(), "Edit" | "Write")
            && request.permission_mode == "default";
        let mut grant = Self::default();
        for suggestion in items(&request.permission_suggestions) {
            match suggestion["type"].as_str()? {
                "addRules" if suggestion["behavior"] == "allow" => {
                    items(&suggestion["rules"]).try_for_each(|rule| grant.add_rule(rule))?;
                }
                "setMode" if may_accept_edits && suggestion["mode"] == "acceptEdits" => grant.add(
                    json!({"type": "setMode", "mode": "acceptEdits"}),
                    "every edit in the session’s folders, and file commands there such as rm and mv",
                ),
                "addDirectories" if may_accept_edits => {
                    for folder in items(&suggestion["directories"]) {
                        let words = format!("access to all of {}", folder.as_str()?);
                        grant.add(json!({"type": "addDirectories", "directories": [folder]}), &words);
                    }
                }
                _ => {}
            }
        }
        (!grant.updates.is_empty()).then_some(grant)
    }

    fn add_rule(&mut self, rule: &Value) -> Option<()> {
        let tool = rule["toolName"].as_str()?;
        let mut kept = json!({"toolName": tool});
        let words = match &rule["ruleContent"] {
            Value::Null => format!("every use of {tool}"),
            Value::String(pattern) if !pattern.is_empty() => {
                kept["ruleContent"] = pattern.as_str().into();
                let what = if matches!(tool, "Bash" | "PowerShell") { "command" } else { tool };
                format!("every {what} that matches “{pattern}”")
            }
            _ => return None,
        };
        self.add(json!({"type": "addRules", "behavior": "allow", "rules": [kept]}), &words);
        Some(())
    }

    fn add(&mut self, mut update: Value, words: &str) {
        update["destination"] = "session".into();
        if !self.updates.is_empty() {
            self.scope += "; and ";
        }
        self.scope += words;
        self.updates.push(update);
    }
}
