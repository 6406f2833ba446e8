use super::*;
use crate::workshop::draw::Subject;

/// A conversation with one order, after these answers about the account and the settings.
fn set_up(account: Value, config: Value) -> Conversation {
    let mut conversation = Conversation::new("/scratch".as_ref());
    let order = Order { subject: Subject::Character, prompt: "otter".into(), references: vec![] };
    conversation.order(order, Instant::now());
    conversation.hear(&json!({"id": "initialize", "result": {"codexHome": "/codex"}}));
    conversation.hear(&json!({"id": "account", "result": account}));
    if conversation.take_outgoing().iter().any(|message| message["id"] == "config") {
        conversation.hear(&json!({"id": "config", "result": {"config": config}}));
    }
    conversation
}

/// A conversation whose one turn has begun, and has brought these notifications.
fn after(notifications: &[(&str, Value)]) -> Conversation {
    let mut conversation = set_up(json!({}), json!({}));
    conversation.hear(&json!({"id": 1, "result": {"thread": {"id": "t"}}}));
    let began = News::Began(Subject::Character, Path::new("/codex/generated_images").join("t"));
    assert_eq!(conversation.next_news(), Some(began));
    conversation.take_outgoing();
    for (method, params) in notifications {
        let mut params = params.clone();
        params["threadId"] = "t".into();
        conversation.hear(&json!({"method": method, "params": params}));
    }
    conversation
}

fn picture(mut item: Value) -> (&'static str, Value) {
    item["type"] = "imageGeneration".into();
    ("item/completed", json!({"item": item, "turnId": "u"}))
}

fn end(error: Value) -> (&'static str, Value) {
    ("turn/completed", json!({"turn": {"error": error}}))
}

#[track_caller]
fn assert_fails(mut conversation: Conversation, failure: Failure) {
    assert_eq!(conversation.next_news(), Some(News::Finished(Subject::Character, Err(failure))));
    assert_eq!(conversation.next_news(), None);
}

#[test]
fn a_thread_is_read_only_and_has_none_of_the_users_servers() {
    let sent = set_up(json!({}), json!({"mcp_servers": {"a.b": {"command": "x"}}})).take_outgoing();
    let thread = &sent[0]["params"];
    assert_eq!([&thread["sandbox"], &thread["cwd"]], ["read-only", "/scratch"]);
    assert_eq!(thread["config"]["mcp_servers"], json!({"a.b": {"enabled": false}}));
}

#[test]
fn the_first_picture_ends_the_turn() {
    let saved = |file| picture(json!({"status": "completed", "savedPath": file}));
    let mut conversation = after(&[saved("/1.png"), saved("/2.png"), end(Value::Null)]);
    let first = News::Finished(Subject::Character, Ok("/1.png".into()));
    assert_eq!([conversation.next_news(), conversation.next_news()], [Some(first), None]);
    assert_eq!(conversation.take_outgoing()[0]["method"], "turn/interrupt");
}

#[test]
fn each_way_of_getting_no_picture_is_told_apart() {
    let signed_out = json!({"requiresOpenaiAuth": true, "account": null});
    assert_fails(set_up(signed_out, json!({})), Failure::NotSignedIn);
    let off = json!({"features": {"image_generation": false}});
    assert_fails(set_up(json!({}), off), Failure::ToolTurnedOff);

    let no = || ("item/completed", json!({"item": {"type": "agentMessage", "text": "No,\nsorry"}}));
    let failed = || picture(json!({"status": "failed"}));
    assert_fails(after(&[no(), end(Value::Null)]), Failure::NoTool("No, sorry".into()));
    assert_fails(after(&[failed(), no(), end(Value::Null)]), Failure::Refused("No, sorry".into()));
    assert_fails(after(&[failed(), failed()]), Failure::Refused(String::new()));

    let limit = picture(json!({"failure": {"type": "usageLimitExceeded", "resetsAt": 7}}));
    assert_fails(after(&[limit]), Failure::Limit { resets_at: Some(7), said: String::new() });
    let error = |kind: Value| end(json!({"message": "why", "codexErrorInfo": kind}));
    for kind in [json!("usageLimitExceeded"), json!({"other": {"httpStatusCode": 429}})] {
        assert_fails(after(&[error(kind)]), Failure::Limit { resets_at: None, said: "why".into() });
    }
    assert_fails(after(&[error(json!("unauthorized"))]), Failure::NotSignedIn);
    assert_fails(after(&[error(Value::Null)]), Failure::Broken("why".into()));
}

#[test]
fn endless_retries_are_told_once_and_end_at_the_deadline() {
    let retry = || ("error", json!({"willRetry": true, "error": {"message": "offline"}}));
    let mut conversation = after(&[retry(), retry()]);
    assert_eq!(conversation.next_news(), Some(News::Retrying("offline".into())));
    conversation.expire(conversation.deadline().unwrap());
    assert_fails(conversation, Failure::Broken("no picture came in 15 minutes (offline)".into()));
}

#[test]
fn whatever_codex_asks_is_refused() {
    let mut conversation = after(&[]);
    conversation.hear(&json!({"id": 2, "method": "item/commandExecution/requestApproval"}));
    let reply = &conversation.take_outgoing()[0];
    assert!(reply["id"] == 2 && reply["error"].is_object() && reply["result"].is_null());
    assert_eq!(conversation.next_news(), None);
}
