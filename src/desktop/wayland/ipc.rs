//! The sockets of sway, Hyprland and niri. They report what Wayland itself doesn't: which process
//! owns a window, where the panels are, and where the pointer is.

use std::env;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::location::AppWindow;
use deskimp_core::model::monitor::Logical;
use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_millis(500);
const LONGEST_ANSWER: u64 = 16 << 20;

const SWAY_COMMAND: u32 = 0;
const SWAY_WORKSPACES: u32 = 1;
const SWAY_TREE: u32 = 4;
const SWAY_VERSION: u32 = 7;

/// The path of a compositor's own control socket.
pub enum CompositorIpc {
    Sway(PathBuf),
    Hyprland(PathBuf),
    Niri(PathBuf),
}

impl CompositorIpc {
    pub fn find() -> Option<Self> {
        let named = |variable| env::var_os(variable).map(PathBuf::from);
        let hyprland = || {
            let instance = named("HYPRLAND_INSTANCE_SIGNATURE")?;
            Some(named("XDG_RUNTIME_DIR")?.join("hypr").join(instance).join(".socket.sock"))
        };
        // A variable can outlive the session that set it.
        let live = |path: Option<PathBuf>| path.filter(|path| path.exists());
        live(hyprland())
            .map(Self::Hyprland)
            .or_else(|| live(named("SWAYSOCK")).map(Self::Sway))
            .or_else(|| live(named("NIRI_SOCKET")).map(Self::Niri))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Sway(_) => "sway",
            Self::Hyprland(_) => "Hyprland",
            Self::Niri(_) => "niri",
        }
    }

    pub fn knows_pointer(&self) -> bool {
        matches!(self, Self::Hyprland(_))
    }

    /// Whether this is sway 1.7 or older. Away from the desktop's origin, it doesn't repaint the
    /// area that a layer surface has moved from.
    pub fn leaves_trails(&self) -> bool {
        let Self::Sway(socket) = self else { return false };
        let is_old = |version: Value| version["major"] == 1 && version["minor"].as_u64() < Some(8);
        ask_sway(socket, SWAY_VERSION, "").is_ok_and(is_old)
    }

    pub fn pointer(&self) -> Option<Logical> {
        let Self::Hyprland(socket) = self else { return None };
        let answer = ask_hyprland(socket, "cursorpos").ok()?;
        let (x, y) = answer.split_once(',')?;
        Some((x.trim().parse().ok()?, y.trim().parse().ok()?))
    }

    /// The centre of the area that panels leave free. Only the centre is reliable, since sway also
    /// subtracts its window gaps from every side.
    pub fn middle_of_free_area(&self, output: &str, bounds: Rect) -> Option<Point> {
        let number = |value: &Value| value.as_f64().map(|number| number as i32);
        let area = match self {
            Self::Sway(socket) => {
                let workspaces = ask_sway(socket, SWAY_WORKSPACES, "").ok()?;
                let rect = &each(&workspaces).find(|one| one["output"] == output)?["rect"];
                let [x, y, width, height] =
                    ["x", "y", "width", "height"].map(|key| number(&rect[key]));
                Rect::new(x?, y?, width?, height?)
            }
            Self::Hyprland(socket) => {
                let monitors = hyprland_json(socket, "j/monitors").ok()?;
                let reserved = &each(&monitors).find(|one| one["name"] == output)?["reserved"];
                let [left, top, right, bottom] = [0, 1, 2, 3].map(|side| number(&reserved[side]));
                Rect::from_edges(
                    bounds.x + left?,
                    bounds.y + top?,
                    bounds.right() - right?,
                    bounds.bottom() - bottom?,
                )
            }
            Self::Niri(_) => return None,
        };
        Some(area.center())
    }

    /// Each window, and whether it has the focus.
    pub fn windows(&self) -> anyhow::Result<Vec<(AppWindow, bool)>> {
        Ok(match self {
            Self::Sway(socket) => sway_windows(&ask_sway(socket, SWAY_TREE, "")?),
            Self::Hyprland(socket) => {
                let active = hyprland_json(socket, "j/activewindow")?;
                hyprland_windows(&hyprland_json(socket, "j/clients")?, &active)
            }
            Self::Niri(socket) => niri_windows(&ask_niri(socket, &json!("Windows"))?),
        })
    }

    /// Where a window is in logical pixels, if it is in view. niri does not say where a tiled one is.
    pub fn bounds(&self, id: u64) -> Option<Rect> {
        match self {
            Self::Sway(socket) => sway_bounds(&ask_sway(socket, SWAY_TREE, "").ok()?, id),
            Self::Hyprland(socket) => {
                let monitors = hyprland_json(socket, "j/monitors").ok()?;
                hyprland_bounds(&hyprland_json(socket, "j/clients").ok()?, &monitors, id)
            }
            Self::Niri(_) => None,
        }
    }

    pub fn raise(&self, id: u64) -> anyhow::Result<()> {
        let is_done = match self {
            Self::Sway(socket) => {
                ask_sway(socket, SWAY_COMMAND, &format!("[con_id={id}] focus"))?[0]["success"]
                    == true
            }
            Self::Hyprland(socket) => {
                // Hyprland accepts one form or the other, depending on the language of its
                // configuration.
                let classic = format!("dispatch focuswindow address:{id:#x}");
                let lua = format!(r#"dispatch hl.dsp.focus({{ window = "address:{id:#x}" }})"#);
                ask_hyprland(socket, &classic)?.trim() == "ok"
                    || ask_hyprland(socket, &lua)?.trim() == "ok"
            }
            Self::Niri(socket) => {
                ask_niri(socket, &json!({"Action": {"FocusWindow": {"id": id}}}))?
                    .get("Ok")
                    .is_some()
            }
        };
        ensure!(is_done, "{} would not focus the window", self.name());
        Ok(())
    }
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn window(id: Option<u64>, pid: &Value, title: &Value) -> Option<AppWindow> {
    let pid = u32::try_from(pid.as_u64()?).ok();
    Some(AppWindow { id: id?, pid, title: title.as_str().unwrap_or_default().into() })
}

fn sway_windows(node: &Value) -> Vec<(AppWindow, bool)> {
    let own = window(node["id"].as_u64(), &node["pid"], &node["name"]);
    let inner = each(&node["nodes"]).chain(each(&node["floating_nodes"])).flat_map(sway_windows);
    own.map(|own| (own, node["focused"] == true)).into_iter().chain(inner).collect()
}

fn hyprland_windows(clients: &Value, active: &Value) -> Vec<(AppWindow, bool)> {
    let describe = |client: &Value| {
        let id = u64::from_str_radix(client["address"].as_str()?.strip_prefix("0x")?, 16).ok();
        Some((
            window(id, &client["pid"], &client["title"])?,
            client["address"] == active["address"],
        ))
    };
    each(clients).filter_map(describe).collect()
}

fn sway_bounds(node: &Value, id: u64) -> Option<Rect> {
    if node["id"] == id && node["visible"] == true {
        return serde_json::from_value(node["rect"].clone()).ok();
    }
    each(&node["nodes"]).chain(each(&node["floating_nodes"])).find_map(|it| sway_bounds(it, id))
}

fn hyprland_bounds(clients: &Value, monitors: &Value, id: u64) -> Option<Rect> {
    let client = each(clients).find(|client| client["address"] == format!("{id:#x}").as_str())?;
    let mut shown = each(monitors).flat_map(|it| [&it["activeWorkspace"], &it["specialWorkspace"]]);
    let is_in_view =
        client["hidden"] != true && shown.any(|it| it["id"] == client["workspace"]["id"]);
    let pair = |key: &str| serde_json::from_value::<(i32, i32)>(client[key].clone()).ok();
    let ((x, y), (width, height)) = (pair("at")?, pair("size")?);
    is_in_view.then_some(Rect::new(x, y, width, height))
}

fn niri_windows(answer: &Value) -> Vec<(AppWindow, bool)> {
    let describe = |one: &Value| {
        Some((window(one["id"].as_u64(), &one["pid"], &one["title"])?, one["is_focused"] == true))
    };
    each(&answer["Ok"]["Windows"]).filter_map(describe).collect()
}

fn send(socket: &Path, request: &[u8]) -> anyhow::Result<impl BufRead + use<>> {
    let mut stream = UnixStream::connect(socket)?;
    stream.set_read_timeout(Some(TIMEOUT))?;
    stream.write_all(request)?;
    Ok(BufReader::new(stream.take(LONGEST_ANSWER)))
}

fn ask_sway(socket: &Path, kind: u32, text: &str) -> anyhow::Result<Value> {
    let length = (text.len() as u32).to_ne_bytes();
    let request = [b"i3-ipc", &length[..], &kind.to_ne_bytes(), text.as_bytes()].concat();
    let (mut answer, mut header) = (send(socket, &request)?, [0; 14]);
    answer.read_exact(&mut header)?;
    let length = u32::from_ne_bytes(header[6..10].try_into()?);
    let mut body = Vec::new();
    answer.take(length.into()).read_to_end(&mut body)?;
    parse(&body)
}

fn ask_hyprland(socket: &Path, request: &str) -> anyhow::Result<String> {
    let mut answer = Vec::new();
    send(socket, request.as_bytes())?.read_to_end(&mut answer)?;
    Ok(String::from_utf8_lossy(&answer).into())
}

fn hyprland_json(socket: &Path, request: &str) -> anyhow::Result<Value> {
    parse(ask_hyprland(socket, request)?.as_bytes())
}

fn ask_niri(socket: &Path, request: &Value) -> anyhow::Result<Value> {
    let mut line = Vec::new();
    send(socket, format!("{request}\n").as_bytes())?.read_until(b'\n', &mut line)?;
    parse(&line)
}

/// Parses JSON, replacing invalid UTF-8, so that one window's bad title doesn't hide the others.
fn parse(json: &[u8]) -> anyhow::Result<Value> {
    Ok(serde_json::from_str(&String::from_utf8_lossy(json))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compositor_s_answer_gives_the_same_windows() {
        let window = |id, pid, title: &str| AppWindow { id, pid: Some(pid), title: title.into() };
        let expected = [(window(26, 7, "a"), false), (window(27, 8, ""), true)];
        let sway = json!({"id": 1, "name": "root", "nodes": [{
            "id": 2,
            "nodes": [{"id": 26, "pid": 7, "name": "a", "focused": false}],
            "floating_nodes": [{"id": 27, "pid": 8, "name": null, "focused": true}],
        }]});
        assert_eq!(sway_windows(&sway), expected);
        let clients = json!([
            {"address": "0x1a", "pid": 7, "title": "a"},
            {"address": "0x1b", "pid": 8, "title": ""},
            {"address": "0x1c", "pid": -1, "title": ""},
        ]);
        assert_eq!(hyprland_windows(&clients, &clients[1]), expected);
        let niri = json!({"Ok": {"Windows": [
            {"id": 26, "pid": 7, "title": "a", "is_focused": false},
            {"id": 27, "pid": 8, "title": null, "is_focused": true},
        ]}});
        assert_eq!(niri_windows(&niri), expected);
    }

    #[test]
    fn only_a_window_in_view_has_bounds() {
        let rect = Rect::new(-10, 20, 300, 200);
        let node = |id, visible| json!({"id": id, "visible": visible, "rect": rect});
        let sway =
            json!({"nodes": [{"nodes": [node(27, false)], "floating_nodes": [node(26, true)]}]});
        assert_eq!([26, 27, 28].map(|id| sway_bounds(&sway, id)), [Some(rect), None, None]);

        let client = |address, workspace, hidden| {
            let workspace = json!({"id": workspace});
            json!({"address": address, "at": [-10, 20], "size": [300, 200], "workspace": workspace, "hidden": hidden})
        };
        let clients =
            json!([client("0x1a", 2, false), client("0x1b", 3, false), client("0x1c", 2, true)]);
        let monitors = json!([{"activeWorkspace": {"id": 2}, "specialWorkspace": {"id": 0}}]);
        let found = [26, 27, 28].map(|id| hyprland_bounds(&clients, &monitors, id));
        assert_eq!(found, [Some(rect), None, None]);
    }
}
