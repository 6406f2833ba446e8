//! A loopback server that stands in for the three galleries, in their shapes, and can misbehave.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::home::Home;
use crate::test_pet;

pub const PETDEX_INDEX: &str = "/petdex/api/manifest/v2";
pub const CODEX_PETS_INDEX: &str = "/codex-pets/api/pets";
pub const CODEXPET_INDEX: &str = "/codexpet/pets.json";
pub const CHECKSUMS: &str = "/codexpet/install-manifest.json";
pub const MANIFEST: &str = r#"{"id": "served", "displayName": "Served", "description": "A pet.", "spritesheetPath": "spritesheet.png"}"#;

#[derive(Clone)]
pub enum FakeReply {
    /// The status, more header lines, and the body.
    Whole(u16, String, Vec<u8>),
    /// These bytes, and then the connection is closed.
    Raw(Vec<u8>),
    /// These bytes, and then nothing until the client gives up.
    Stall(Vec<u8>),
    /// codex-pets.net's search over these rows.
    Pages(Vec<Value>),
    /// This file for a request that has a referrer, and 403 for any other, as on petdex.
    Referred(Vec<u8>),
}

impl FakeReply {
    pub fn file(content: impl Into<Vec<u8>>) -> Self {
        Self::Whole(200, String::new(), content.into())
    }

    pub fn json(value: Value) -> Self {
        Self::file(value.to_string())
    }

    pub fn status(status: u16) -> Self {
        Self::Whole(status, String::new(), Vec::new())
    }

    pub fn redirect(to: &str) -> Self {
        Self::Whole(307, format!("Location: {to}\r\n"), Vec::new())
    }

    pub fn gzipped(content: &[u8]) -> Self {
        Self::Whole(200, "Content-Encoding: gzip\r\n".into(), gzip(content))
    }
}

#[derive(Default)]
struct GalleryState {
    replies: HashMap<String, FakeReply>,
    /// The head of each request.
    requests: Vec<String>,
}

pub struct GalleryServer {
    pub address: String,
    state: Arc<Mutex<GalleryState>>,
}

impl GalleryServer {
    /// It answers 404 to everything, until told otherwise.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::<Mutex<GalleryState>>::default();
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&shared);
                thread::spawn(move || answer(stream, &state));
            }
        });
        Self { address, state }
    }

    /// With pets of these slugs in petdex, codex-pets and codexpet, and a home that is set to ask it.
    pub fn stocked(petdex: &[&str], codex_pets: &[&str], codexpet: &[&str]) -> (Self, Home) {
        let (server, home) = (Self::start(), Home::new());
        server.stock_petdex(petdex);
        server.stock_codex_pets(codex_pets);
        server.stock_codexpet(codexpet);
        home.configure(&server.settings());
        (server, home)
    }

    pub fn settings(&self) -> String {
        let line = |name: &str| format!("gallery_{name} = '{}/{name}'\n", self.address);
        ["petdex", "codex-pets", "codexpet"].map(line).concat()
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.address)
    }

    /// Returns its address.
    pub fn serve(&self, path: &str, reply: FakeReply) -> String {
        self.state.lock().unwrap().replies.insert(path.into(), reply);
        self.url(path)
    }

    /// Those that have come since this was last asked.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    pub fn stock_petdex(&self, slugs: &[&str]) {
        let thumbnail = thumbnail_png();
        let row = |slug: &&str| {
            let [sheet, manifest] =
                ["sprite.png", "petjson.json"].map(|file| format!("{slug}/{file}"));
            self.serve(&format!("/assets/{sheet}"), FakeReply::Referred(sheet_png()));
            self.serve(&format!("/assets/{manifest}"), FakeReply::Referred(MANIFEST.into()));
            let thumbnail = FakeReply::Referred(thumbnail.clone());
            self.serve(&format!("/assets/pets/{slug}/thumb.webp"), thumbnail);
            json!([slug, slug.to_uppercase(), "creature", "Ana", sheet, manifest, null, 1])
        };
        let fields =
            "slug displayName kind submittedBy spritesheet petJson zip spriteVersionNumber";
        let index = json!({
            "v": 2,
            "assetBase": self.url("/assets"),
            "fields": fields.split(' ').collect::<Vec<_>>(),
            "pets": slugs.iter().map(row).collect::<Vec<_>>(),
        });
        self.serve(PETDEX_INDEX, FakeReply::gzipped(index.to_string().as_bytes()));
    }

    pub fn stock_codex_pets(&self, slugs: &[&str]) {
        let zip = zip();
        let row = |slug: &&str| {
            let path = format!("{CODEX_PETS_INDEX}/{slug}");
            self.serve(&format!("{path}/download"), FakeReply::file(zip.clone()));
            let row = json!({
                "id": slug,
                "displayName": slug.to_uppercase(),
                "description": "Sleeps a lot.",
                "ownerName": "Bo",
                "tags": ["cute"],
                "posterUrl": self.serve(&format!("{path}/poster"), FakeReply::file("a poster")),
                "downloadUrl": format!("{path}/download?v=1"),
            });
            self.serve(&format!("{path}/share-data"), FakeReply::json(json!({"pet": row})));
            row
        };
        self.serve(CODEX_PETS_INDEX, FakeReply::Pages(slugs.iter().map(row).collect()));
    }

    pub fn stock_codexpet(&self, slugs: &[&str]) {
        let sum = |bytes: &[u8]| -> String {
            Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
        };
        let sums = json!({
            "petJsonSha256": sum(MANIFEST.as_bytes()),
            "petJsonBytes": MANIFEST.len(),
            "spritesheetSha256": sum(&sheet_png()),
            "spritesheetBytes": sheet_png().len(),
        });
        let row = |slug: &&str| {
            self.serve(&format!("/codexpet/pets/{slug}/pet.json"), FakeReply::file(MANIFEST));
            self.serve(
                &format!("/codexpet/pets/{slug}/spritesheet.webp"),
                FakeReply::file(sheet_png()),
            );
            json!({
                "slug": slug,
                "name": slug.split("--").next().unwrap().to_uppercase(),
                "localized_names": {"zh": "玲"},
                "author": "Cy",
                "license": "CC BY-NC 4.0",
            })
        };
        self.serve(CODEXPET_INDEX, FakeReply::json(slugs.iter().map(row).collect()));
        let pets: Value = slugs.iter().map(|slug| (*slug, sums.clone())).collect();
        self.serve(CHECKSUMS, FakeReply::json(json!({"schemaVersion": 1, "pets": pets})));
    }
}

/// The sheet of every pet that is served.
pub fn sheet_png() -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    test_pet::sheet((48, 52), 8, 9, 0).write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

/// A thumbnail like petdex's: the first cell, padded to a square with black bars.
fn thumbnail_png() -> Vec<u8> {
    let mut square = image::RgbaImage::from_pixel(80, 80, image::Rgba([0, 0, 0, 255]));
    let cell =
        image::imageops::crop_imm(&test_pet::sheet((74, 80), 8, 9, 0), 0, 0, 74, 80).to_image();
    image::imageops::replace(&mut square, &cell, 3, 0);
    let mut png = Cursor::new(Vec::new());
    square.write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

pub fn zip() -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("pet.json", MANIFEST.into()), ("spritesheet.png", sheet_png())] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

fn answer(mut stream: TcpStream, state: &Mutex<GalleryState>) -> io::Result<()> {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    let target = head.split(' ').nth(1).unwrap_or_default().to_owned();
    let (path, query) = target.split_once('?').unwrap_or((&target, ""));
    let is_referred = head.to_lowercase().contains("\nreferer: ");
    let reply = {
        let mut state = state.lock().unwrap();
        state.requests.push(head);
        state.replies.get(path).cloned()
    };
    let reply = match reply {
        Some(FakeReply::Referred(_)) if !is_referred => FakeReply::status(403),
        reply => reply.unwrap_or(FakeReply::status(404)),
    };
    send(&mut stream, reply, query)
}

fn send(stream: &mut TcpStream, reply: FakeReply, query: &str) -> io::Result<()> {
    match reply {
        FakeReply::Whole(status, headers, body) => {
            let length = body.len();
            write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}")?;
            write!(stream, "Content-Length: {length}\r\n\r\n")?;
            stream.write_all(&body)
        }
        FakeReply::Referred(content) => send(stream, FakeReply::file(content), query),
        FakeReply::Raw(bytes) => stream.write_all(&bytes),
        FakeReply::Stall(bytes) => {
            stream.write_all(&bytes)?;
            stream.read_to_end(&mut Vec::new()).map(drop)
        }
        FakeReply::Pages(rows) => {
            let query: HashMap<_, _> = url::form_urlencoded::parse(query.as_bytes()).collect();
            let [page, size] = ["page", "pageSize"].map(|key| query[key].parse::<usize>().unwrap());
            let matches = |row: &&Value| {
                let text =
                    ["id", "description", "ownerName", "tags"].map(|key| row[key].to_string());
                text.join(" ").to_lowercase().contains(&*query["q"])
            };
            let rows: Vec<_> = rows.iter().filter(matches).collect();
            let pets = rows.chunks(size).nth(page - 1).unwrap_or_default();
            let page = json!({"pets": pets, "page": page, "totalPages": rows.len().div_ceil(size)});
            send(stream, FakeReply::json(page), "")
        }
    }
}
