//! A stand-in `codex` that draws a built-in pet. Its program only connects its streams to a server
//! in the test, which speaks the part of the app server's protocol that drawing needs.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};
use std::{fs, thread};

use deskimp_pets::pet::catalog::Catalog;
use deskimp_pets::workshop::draw::Subject;
use deskimp_pets::workshop::hatch::{Strip, prompts};
use deskimp_pets::workshop::sheet::encode_png;
use image::{RgbaImage, imageops};
use serde_json::{Value, json};

use crate::home::Home;
use crate::strips;

static FOX: LazyLock<RgbaImage> = LazyLock::new(|| {
    let catalog = Catalog::scan(&[], &Catalog::default());
    catalog.get("fox").unwrap().pet.as_ref().unwrap().decode().unwrap().pixels
});

/// What the stand-in does with one order.
#[derive(Debug, Clone, Copy)]
pub enum Outcome {
    /// Draws the picture of this name, which may be the wrong one.
    Draw(&'static str),
    /// Saves the right picture, but never says so.
    DrawSilently,
    /// Waits for [`FakeArtist::release`], and then draws the right picture.
    Hold,
    Refuse,
    Limit,
    /// Answers in words, as a model with no image tool does.
    Talk,
    Crash,
}

/// An order that the stand-in has had.
#[derive(Debug, Clone)]
pub struct SeenOrder {
    pub subject: &'static str,
    pub prompt: String,
    pub references: Vec<PathBuf>,
}

#[derive(Default)]
struct Shared {
    outcomes: HashMap<&'static str, VecDeque<Outcome>>,
    orders: Vec<SeenOrder>,
    held: Vec<(Turn, &'static str)>,
    running: usize,
    threads: usize,
}

/// The test's handle on the stand-in.
pub struct FakeArtist(Arc<Mutex<Shared>>);

impl FakeArtist {
    /// Puts it first on the home's `PATH`. Unless told otherwise, it draws each picture well.
    pub fn install(home: &mut Home) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        // A script that a test has just written may be busy, so `install` makes the one that runs.
        let script = format!(
            "#!/bin/bash\nexec 3<>/dev/tcp/127.0.0.1/{port} 4<&0\n\
             cat <&4 >&3 & input=$!\ncat <&3 & output=$!\n\
             wait -n\nkill $input $output 2>/dev/null\necho 'error: the stand-in has left' >&2\n"
        );
        home.write("../codex.sh", script);
        let mut install = home.command("install", &["-D", "../codex.sh", "../artist/codex"]);
        assert!(install.status().unwrap().success());
        let path = format!("{}:{}", home.path("../artist").display(), home.variable("PATH"));
        home.environment.push(("PATH", path));
        let (shared, codex_home) = (Arc::new(Mutex::default()), home.path(".codex"));
        let theirs = Arc::clone(&shared);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (shared, codex_home) = (Arc::clone(&theirs), codex_home.clone());
                thread::spawn(move || serve(stream, &shared, codex_home));
            }
        });
        Self(shared)
    }

    /// Sets what the next orders of this picture get.
    pub fn plan(&self, subject: &'static str, outcomes: &[Outcome]) {
        self.0.lock().unwrap().outcomes.insert(subject, outcomes.iter().copied().collect());
    }

    /// Draws the pictures that are held.
    pub fn release(&self) {
        let held = std::mem::take(&mut self.0.lock().unwrap().held);
        held.into_iter().for_each(|(turn, subject)| turn.draw(subject));
    }

    /// The orders for one picture, or with "" for all of them.
    pub fn orders(&self, subject: &str) -> Vec<SeenOrder> {
        let orders = self.0.lock().unwrap().orders.clone().into_iter();
        orders.filter(|order| subject.is_empty() || order.subject == subject).collect()
    }

    pub fn is_running(&self) -> bool {
        self.0.lock().unwrap().running > 0
    }
}

/// The stand-in's picture of this name, as a PNG.
pub fn picture(subject: &str) -> Vec<u8> {
    encode_png(&match Subject::named(subject).unwrap() {
        Subject::Strip(strip) => strips::line_up(&strips::cells(&FOX, strip.row()), &[40]),
        Subject::Character => {
            let mut picture = RgbaImage::new(300, 300);
            imageops::overlay(&mut picture, &strips::cell(&FOX, 0, 0), 54, 46);
            picture
        }
    })
}

/// Words that are in every prompt for this strip, and in no other's.
pub fn words_of(strip: Strip) -> String {
    prompts::strip("", strip).split_once(" exactly ").unwrap().1.trim().into()
}

/// One thread's turn, and the connection on which it is reported.
struct Turn {
    stream: Arc<Mutex<TcpStream>>,
    thread: String,
    folder: PathBuf,
}

impl Turn {
    fn tell(&self, method: &str, mut params: Value) {
        params["threadId"] = self.thread.as_str().into();
        send(&self.stream, json!({"method": method, "params": params}));
    }

    fn save(&self, subject: &str) -> PathBuf {
        let file = self.folder.join("call.png");
        deskimp_os::atomic::write(&file, &picture(subject)).unwrap();
        file
    }

    fn draw(&self, subject: &str) {
        self.use_tool(json!({"status": "completed", "savedPath": self.save(subject)}));
    }

    fn use_tool(&self, mut item: Value) {
        item["type"] = "imageGeneration".into();
        self.tell("item/completed", json!({"item": item, "turnId": "turn"}));
    }

    fn end(&self, words: &str) {
        self.tell("item/completed", json!({"item": {"type": "agentMessage", "text": words}}));
        self.tell("turn/completed", json!({"turn": {"error": null}}));
    }
}

fn send(stream: &Mutex<TcpStream>, message: Value) {
    let _ = stream.lock().unwrap().write_all(format!("{message}\n").as_bytes());
}

fn serve(stream: TcpStream, shared: &Mutex<Shared>, codex_home: PathBuf) {
    shared.lock().unwrap().running += 1;
    let lines = BufReader::new(stream.try_clone().unwrap()).lines();
    let stream = Arc::new(Mutex::new(stream));
    for line in lines.map_while(Result::ok) {
        let request: Value = serde_json::from_str(&line).unwrap();
        let answer = |result| send(&stream, json!({"id": request["id"], "result": result}));
        match request["method"].as_str().unwrap() {
            "initialized" => {}
            "initialize" => answer(json!({"codexHome": codex_home})),
            "thread/start" => {
                let mut shared = shared.lock().unwrap();
                shared.threads += 1;
                answer(json!({"thread": {"id": format!("thread-{}", shared.threads)}}));
            }
            "turn/start" => {
                answer(json!({}));
                let thread = request["params"]["threadId"].as_str().unwrap().to_owned();
                let folder = codex_home.join("generated_images").join(&thread);
                fs::create_dir_all(&folder).unwrap();
                let turn = Turn { stream: Arc::clone(&stream), thread, folder };
                play(turn, &request["params"]["input"], &mut shared.lock().unwrap());
            }
            _ => answer(json!({})),
        }
    }
    shared.lock().unwrap().running -= 1;
}

fn play(turn: Turn, input: &Value, shared: &mut Shared) {
    let prompt = input[0]["text"].as_str().unwrap().to_owned();
    let strip = Strip::all().find(|&strip| prompt.contains(&words_of(strip)));
    let subject = strip.map_or("character", Strip::name);
    let paths = input.as_array().unwrap().iter().filter_map(|part| part["path"].as_str());
    shared.orders.push(SeenOrder {
        subject,
        prompt,
        references: paths.map(PathBuf::from).collect(),
    });
    let planned = shared.outcomes.get_mut(subject).and_then(VecDeque::pop_front);
    match planned.unwrap_or(Outcome::Draw(subject)) {
        Outcome::Draw(subject) => turn.draw(subject),
        Outcome::DrawSilently => drop(turn.save(subject)),
        Outcome::Hold => shared.held.push((turn, subject)),
        Outcome::Refuse => {
            turn.use_tool(json!({"status": "failed"}));
            turn.end("That is against the rules.");
        }
        Outcome::Limit => {
            let in_an_hour = jiff::Timestamp::now().as_second() + 3600;
            let failure = json!({"type": "usageLimitExceeded", "resetsAt": in_an_hour});
            turn.use_tool(json!({"status": "failed", "failure": failure}));
        }
        Outcome::Talk => turn.end("I can't draw."),
        Outcome::Crash => turn.stream.lock().unwrap().shutdown(Shutdown::Both).unwrap(),
    }
}
