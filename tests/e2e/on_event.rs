//! The `on_event` setting, with the docs' own example.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use testkit::desktop::{Desk, until, wait_for};

crate::once!(the_docs_example_pushes_what_needs_the_user_and_doctor_tells_of_a_failure);

/// Takes one request, answers it with `status`, and returns its body.
fn receive(server: &TcpListener, status: &str) -> String {
    let (stream, _) = until("a push arrives", || server.accept().ok());
    let mut reader = BufReader::new(&stream);
    let headers: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
    let length = headers.iter().find_map(|it| it.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = String::new();
    reader.take(length.unwrap()).read_to_string(&mut body).unwrap();
    write!(&stream, "HTTP/1.1 {status}\r\nContent-Length: 0\r\n\r\n").unwrap();
    body
}

fn the_docs_example_pushes_what_needs_the_user_and_doctor_tells_of_a_failure(mut desk: Desk) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let mut blocks = include_str!("../../docs/automation.md").split("```");
    let script = blocks.find_map(|block| block.strip_prefix("sh\n#!/bin/sh\n")).unwrap();
    assert!(!script.contains("://"), "the address must come from the setting");
    desk.home.write("bin/push", format!("#!/bin/sh\n{script}"));
    desk.tool("chmod", &["+x", "bin/push"]);
    let setting = format!("on_event = ['~/bin/push', 'http://{}/a']", server.local_addr().unwrap());
    desk.home.configure(&setting);
    desk.start();

    let (home, message) = (&desk.home, "@/etc/passwd $(touch ran) \"ok\"?");
    home.run(&["state", "working", "--title", "Deploy", "--project", "shop"]);
    home.run(&["state", "waiting", "--message", message]);
    assert_eq!(receive(&server, "200 OK"), format!("script: waiting · shop · Deploy · {message}"));

    home.configure(&format!("{setting}\nprivacy = true"));
    wait_for("privacy is on", || home.json("status")["activities"][0]["title"].is_null());
    home.run(&["state", "failed", "--message", "The disk is full"]);
    assert_eq!(receive(&server, "503 Busy"), "script: failed · shop");
    wait_for("doctor tells", || home.check("on_event").contains("failed (exit status: 22): curl"));
    assert!(!home.path("ran").exists());
}
