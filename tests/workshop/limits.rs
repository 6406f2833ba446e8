//! Files past the limits, or that claim to be, given to a deskimp with too little memory to try them.

use std::fs::File;
use std::io::{Cursor, Write};
use std::process::Output;

use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};
use testkit::fake_gallery::{FakeReply, GalleryServer};
use testkit::home::Home;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::shelf::{files, names, pet, place, png};

const MEMORY_CAP: usize = 100 << 20;
/// Where a PNG's first chunk, its header, ends.
const AFTER_HEADER: usize = 33;

fn install_capped(home: &Home, path: &str) -> Output {
    let cap = format!("--data={MEMORY_CAP}");
    home.command("prlimit", &[&cap, &home.program, "install", path]).output().unwrap()
}

#[track_caller]
fn assert_refused(home: &Home, path: &str, cause: &str) {
    let Output { status, stderr, .. } = install_capped(home, path);
    let complaint = String::from_utf8_lossy(&stderr);
    assert!(status.code() == Some(1) && complaint.contains(cause), "{status}: {complaint}");
}

fn png_chunk(kind: &[u8; 4], content: &[u8]) -> Vec<u8> {
    let (body, mut checksum) = ([kind, content].concat(), Crc::new());
    checksum.update(&body);
    [&(content.len() as u32).to_be_bytes(), &body[..], &checksum.sum().to_be_bytes()].concat()
}

fn png_claiming(side: u32, bits: u8) -> Vec<u8> {
    let header = [&side.to_be_bytes()[..], &side.to_be_bytes(), &[bits, 6, 0, 0, 0]].concat();
    let real = png(9, 1);
    [&real[..8], &png_chunk(b"IHDR", &header), &real[AFTER_HEADER..]].concat()
}

fn riff_chunk(kind: &[u8; 4], content: &[u8]) -> Vec<u8> {
    [kind, &(content.len() as u32).to_le_bytes(), content, &[0][..content.len() % 2]].concat()
}

fn webp(chunks: &[&[u8]]) -> Vec<u8> {
    riff_chunk(b"RIFF", &[b"WEBP", &chunks.concat()[..]].concat())
}

/// Zlib's form of twice as many zeros as there is memory. It never ends, as none should read so far.
fn deflated_zeros() -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    let mut add_megabyte = || {
        encoder.write_all(&vec![0; 1 << 20]).and_then(|()| encoder.flush()).unwrap();
        std::mem::take(encoder.get_mut())
    };
    [add_megabyte(), add_megabyte().repeat(2 * (MEMORY_CAP >> 20))].concat()
}

#[test]
fn a_huge_file_is_refused_unread() {
    for (file, given, limit) in [
        ("pip/pet.json", "pip", "limit of 1 MB"),
        ("pip/spritesheet.png", "pip", "limit of 32 MB"),
        ("pip/spritesheet.png", "pip/spritesheet.png", "limit of 32 MB"),
        ("pip.zip", "pip.zip", "damaged"),
    ] {
        let home = Home::new();
        place(&home, "pip", &pet(1));
        home.write("pip.zip", "PK\x03\x04");
        File::options().write(true).open(home.path(file)).unwrap().set_len(1 << 40).unwrap();
        assert_refused(&home, given, limit);
    }
}

#[test]
fn a_manifest_that_would_outgrow_the_limit_as_utf8_is_refused() {
    let home = Home::new();
    place(&home, "pip", &pet(1));
    let text = format!("\u{feff}{{\"a\": \"{}\"}}", "玲".repeat(400_000));
    home.write("pip/pet.json", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_refused(&home, "pip", "limit of 1 MB");
}

#[test]
fn a_manifest_that_repeats_a_key_without_end_is_refused_unmended() {
    let home = Home::new();
    place(&home, "pip", &pet(1));
    home.write(
        "pip/pet.json",
        format!("{{{}\"a\": 0}}", "\"spriteVersionNumber\": 2,".repeat(1000)),
    );
    assert_refused(&home, "pip", "one key more than 16 times");
}

#[test]
fn a_sheet_that_claims_a_giant_size_is_refused_undecoded() {
    let giant = riff_chunk(b"VP8 ", b"\x10\x02\0\x9d\x01\x2a\xff\x3f\xff\x3f\0\0\0\0\0\0\0\0\0\0");
    let giant = [giant, vec![0; 64]].concat();
    // Its frame is 16383 px a side, and its canvas 64×72.
    let canvas = |flags| riff_chunk(b"VP8X", &[flags, 0, 0, 0, 63, 0, 0, 71, 0, 0]);
    let huge_canvas = |flags| riff_chunk(b"VP8X", &[flags, 0, 0, 0, 255, 31, 0, 255, 31, 0]);
    let placed = [&[0, 0, 0, 0, 0, 0, 63, 0, 0, 71, 0, 0, 0, 0, 0, 0], &giant[..]].concat();
    let animation = [riff_chunk(b"ANIM", &[0; 6]), riff_chunk(b"ANMF", &placed)].concat();
    let home = Home::new();
    for (sheet, cause) in [
        (png_claiming(100_000, 8), "the limit is 8192 px a side"),
        (png_claiming(8192, 8), "is not 8 columns"),
        (png_claiming(8192, 16), "would take 806 MB of memory, and the limit is 320 MB"),
        (webp(&[&huge_canvas(0x10), &giant]), "MB of memory"),
        (webp(&[&huge_canvas(2), &animation]), "MB of memory"),
        (webp(&[&giant]), "the limit is 8192 px a side"),
        (webp(&[&canvas(0), &giant]), "larger than the image"),
        (webp(&[&canvas(2), &animation]), "larger than the image"),
    ] {
        home.write("sheet", sheet);
        assert_refused(&home, "sheet", cause);
    }
}

/// A lossless WebP stream, after its header, for a white picture. It defines `groups` groups of
/// prefix codes and uses only the last. Each of the others takes the decoder 10 KB.
fn lossless_stream(groups: u32) -> Vec<u8> {
    // Each pair is a value and its width in bits.
    let only = |symbol| vec![(0b101, 3), (symbol, 8)];
    let one_colour = |green, red| [green, red, 255, 255, 0].map(only).concat();
    // A code of 11 symbols, whose lengths are written in four bits each.
    let mut deep = vec![(0, 1), (15, 4)];
    deep.extend((0..19).map(|place| (if [0, 1, 8].contains(&place) { 0 } else { 4 }, 3)));
    deep.extend([(1, 1), (1, 3), (9, 4)]);
    deep.extend((1..=10_u32).chain([10]).map(|length| (length.reverse_bits() >> 28, 4)));

    // A predictor transform with blocks of 4 px, which the count must be found behind.
    let mut fields = vec![(1, 1), (0, 2), (0, 3), (0, 1)];
    fields.extend(one_colour(0, 0));
    // No more transforms, no cache, and an entropy image with no cache.
    fields.extend([(0, 1), (0, 1), (1, 1), (0, 3), (0, 1)]);
    fields.extend(one_colour((groups - 1) % 256, (groups - 1) / 256));
    fields.extend(deep.repeat(5 * (groups as usize - 1)));
    fields.extend([255, 255, 255, 0, 0].map(only).concat());

    let (mut bytes, mut pending, mut count) = (Vec::new(), 0, 0);
    for (value, width) in fields.into_iter().chain([(0, 8)]) {
        (pending, count) = (pending | value << count, count + width);
        if count >= 8 {
            bytes.push(pending as u8);
            (pending, count) = (pending >> 8, count - 8);
        }
    }
    bytes
}

/// A 64×72 WebP in each of the forms that can hold a lossless stream.
fn forms_holding(stream: &[u8]) -> [Vec<u8>; 6] {
    let size = (63_u32 | 71 << 14).to_le_bytes();
    let lossless = riff_chunk(b"VP8L", &[&[0x2F], &size[..], stream].concat());
    let lossy = [&b"\x10\x20\0\x9d\x01\x2a\x40\0\x48\0"[..], &[0; 1024]].concat();
    let with_alpha = [riff_chunk(b"ALPH", &[&[1], stream].concat()), riff_chunk(b"VP8 ", &lossy)];
    let canvas = |flags| riff_chunk(b"VP8X", &[flags, 0, 0, 0, 63, 0, 0, 71, 0, 0]);
    let place = [0, 0, 0, 0, 0, 0, 63, 0, 0, 71, 0, 0, 0, 0, 0, 0];
    let frame = |picture: &[u8]| riff_chunk(b"ANMF", &[&place, picture].concat());
    let animation = [canvas(0x12), riff_chunk(b"ANIM", &[0; 6])].concat();
    [
        webp(&[&lossless]),
        webp(&[&canvas(0), &lossless]),
        webp(&[&canvas(0x10), &with_alpha.concat()]),
        webp(&[&animation, &frame(&lossless)]),
        webp(&[&animation, &frame(&with_alpha.concat())]),
        // The decoder also looks in a frame when the file is not marked as animated.
        webp(&[&canvas(0), &with_alpha[1], &frame(&lossless)]),
    ]
}

#[test]
fn a_webp_whose_code_tables_pass_the_limit_is_refused_undecoded() {
    let home = Home::new();
    for sheet in forms_holding(&lossless_stream(16_000)) {
        home.write("sheet", sheet);
        assert_refused(&home, "sheet", "with its code tables, decoding it would take 51");
    }
    // libwebp writes up to 2600 groups.
    for sheet in forms_holding(&lossless_stream(2600)) {
        assert_eq!(deskimp_pets::pet::sheet::decode(&sheet).unwrap().dimensions(), (64, 72));
    }
}

#[test]
fn a_strip_that_claims_a_giant_size_is_refused_undecoded() {
    let mut jpeg = Cursor::new(Vec::new());
    image::RgbImage::new(8, 8).write_to(&mut jpeg, image::ImageFormat::Jpeg).unwrap();
    let mut jpeg = jpeg.into_inner();
    let frame = jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    jpeg[frame + 5..][..4].copy_from_slice(&[32, 0, 32, 0]);
    let home = Home::new();
    home.write("art/idle.jpg", jpeg);
    home.write("art/waving.png", png_claiming(8192, 8));
    let complaint = home.fail(&["hatch", "art", "--from", "imp"], 1);
    assert_eq!(complaint.matches("the limit is 190 MB").count(), 2, "{complaint}");
}

#[test]
fn a_colour_profile_that_inflates_without_end_is_passed_over() {
    let (home, sheet) = (Home::new(), png(9, 1));
    let profile = png_chunk(b"iCCP", &[b"a\0\0", &deflated_zeros()[..]].concat());
    place(&home, "pip", &pet(1));
    let (header, rest) = sheet.split_at(AFTER_HEADER);
    home.write("pip/spritesheet.png", [header, &profile, rest].concat());
    let output = install_capped(&home, "pip");
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_zip_bomb_is_refused_whatever_size_it_claims() {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    zip.start_file("spritesheet.png", stored).unwrap();
    zip.write_all(&deflated_zeros()[2..]).unwrap();
    let mut zip = zip.finish().unwrap().into_inner();
    let listed = zip.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    let home = Home::new();
    for (claimed, cause) in [(1_u32 << 30, "limit of 32 MB"), (1 << 20, "is damaged")] {
        for method in [8, listed + 10] {
            zip[method] = 8;
            zip[method + 14..][..4].copy_from_slice(&claimed.to_le_bytes());
        }
        home.write("bomb.zip", &zip);
        assert_refused(&home, "bomb.zip", cause);
    }
}

#[test]
fn a_zip_larger_than_the_memory_installs_from_a_file_or_an_address() {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    for (name, content) in pet(1).into_iter().chain([("demo.mp4".into(), vec![0; MEMORY_CAP])]) {
        zip.start_file(format!("cat-main/{name}"), stored).unwrap();
        zip.write_all(&content).unwrap();
    }
    let zip = zip.finish().unwrap().into_inner();
    let (server, home) = (GalleryServer::start(), Home::new());
    home.write("cat-main.zip", &zip);
    for source in ["cat-main.zip", &server.serve("/main.zip", FakeReply::file(zip))] {
        let output = install_capped(&home, source);
        assert!(output.status.success(), "{output:?}");
        assert!(files(&home.pet("pip")) == pet(1));
        home.run(&["remove", "pip"]);
    }
    assert_eq!(names(&home.path(".cache/deskimp/galleries")), [""; 0]);
}

#[test]
fn a_zip_of_very_many_entries_is_refused_unlisted() {
    const COUNT: u64 = 600_000;
    let entry = |index: u64| {
        [&b"PK\x01\x02"[..], &[0; 24], &[8], &[0; 17], format!("{index:08}").as_bytes()].concat()
    };
    let mut zip = vec![0; COUNT as usize];
    zip[..4].copy_from_slice(b"PK\x03\x04");
    (0..COUNT).for_each(|index| zip.extend(entry(index)));
    let (start, end) = (COUNT, zip.len() as u64);
    // The zip64 record, the pointer to it, and the plain record that defers to them.
    zip.extend([&b"PK\x06\x06"[..], &44_u64.to_le_bytes(), &[45, 0, 45, 0], &[0; 8]].concat());
    zip.extend([COUNT, COUNT, end - start, start].map(u64::to_le_bytes).concat());
    zip.extend([&b"PK\x06\x07\0\0\0\0"[..], &end.to_le_bytes(), &[1, 0, 0, 0]].concat());
    zip.extend([&b"PK\x05\x06\0\0\0\0"[..], &[0xFF; 12], &[0, 0]].concat());
    let home = Home::new();
    home.write("many.zip", zip);
    assert_refused(&home, "many.zip", "600000 entries");
}
