//! The user's answer, in the form that the hook gives to Claude Code.

use deskimp_core::activity::dialog::{Answer, Dialog, DialogBody, DialogQuestion, QuestionAnswer};
use serde_json::{Map, Value, json};

use super::hook::PermissionRequest;
use super::session_grant::SessionGrant;

/// These are for the model.
const DENIED: &str = "The user denied this. Do not try to do it another way.";
const KEEP_PLANNING: &str = "The user wants to keep planning. Ask what should change.";

/// Returns `None` for an answer that the dialog does not offer.
pub fn of(request: &PermissionRequest, dialog: &Dialog, answer: &Answer) -> Option<Value> {
    // Claude Code ignores an approval of a question or a plan that does not repeat its input.
    let mut input = request.tool_input.clone();
    Some(match (&dialog.body, answer) {
        (DialogBody::Questions(questions), Answer::Questions(answers)) => {
            let pairs = questions.iter().zip(answers).map(|(question, answer)| {
                Some((question.question.text.clone(), in_words(question, answer)?.into()))
            });
            let all: Map<_, _> = pairs.collect::<Option<_>>()?;
            input["answers"] = (all.len() == questions.len()).then_some(all)?.into();
            json!({"behavior": "allow", "updatedInput": input})
        }
        (DialogBody::Questions(_), _)
        | (_, Answer::Questions(_))
        | (DialogBody::Plan(_), Answer::AllowForSession) => return None,
        (DialogBody::Plan(_), Answer::Allow) => {
            let ask_for_edits =
                json!({"type": "setMode", "mode": "default", "destination": "session"});
            json!({"behavior": "allow", "updatedInput": input, "updatedPermissions": [ask_for_edits]})
        }
        (DialogBody::Plan(_), Answer::Deny) => {
            json!({"behavior": "deny", "message": KEEP_PLANNING})
        }
        (_, Answer::Allow) => json!({"behavior": "allow"}),
        (_, Answer::AllowForSession) => {
            json!({"behavior": "allow", "updatedPermissions": SessionGrant::of(request)?.updates})
        }
        (_, Answer::Deny) => json!({"behavior": "deny", "message": DENIED}),
    })
}

fn in_words(question: &DialogQuestion, answer: &QuestionAnswer) -> Option<String> {
    match answer {
        QuestionAnswer::Text(text) => Some(text.clone()),
        QuestionAnswer::Options(indexes) => {
            let label = |&index: &usize| Some(question.question.options.get(index)?.label.as_str());
            Some(indexes.iter().map(label).collect::<Option<Vec<_>>>()?.join(", "))
        }
    }
}
