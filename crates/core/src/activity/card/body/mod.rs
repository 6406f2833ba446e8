//! What a card says below its title. A closed card gives the gist, and an open one everything.

mod dialog;

use super::{CardRow, PADDING, Tone, Typeface, Wrapper, command, figures};
use crate::activity::markdown::{self, BlockKind};
use crate::activity::{Activity, FileChange, Progress, Question, State, Subject};
use crate::model::text::{one_line, shortened};

/// The most rows that a closed card gives to a command, to files and to prose.
const COMMAND_ROWS: usize = 4;
const FILE_ROWS: usize = 3;
const PROSE_ROWS: usize = 2;
/// More characters than fit on one row.
const LONGEST_ROW: usize = 200;
/// Room beside a path for its verb and its counts of lines.
const BESIDE_PATH: i32 = 150;

/// The rows of one card.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Body {
    pub rows: Vec<CardRow>,
    pub footer: Vec<CardRow>,
}

/// Writes a card's rows, wrapped to its width.
pub struct BodyWriter<'a> {
    wrapper: &'a mut Wrapper,
    room: i32,
    body: Body,
}

impl<'a> BodyWriter<'a> {
    pub fn new(wrapper: &'a mut Wrapper, card_width: i32) -> Self {
        Self { wrapper, room: card_width - 2 * PADDING, body: Body::default() }
    }

    /// `doing` is what a working thread's card shows of its calls, which is faint once it is over.
    pub fn closed(mut self, activity: &Activity, doing: Option<(&Subject, Tone)>) -> Body {
        let details = &activity.details;
        if let Some(prompt) = new_prompt(activity) {
            self.prose(prompt, Tone::Faint, 1, Some("›"), 1);
        }
        match (activity.state, &details.subject) {
            (State::Working, _) if doing.is_some() => self.doing(doing),
            (State::Waiting, Some(Subject::Command(command))) => self.command_gist(command),
            (State::Waiting, Some(Subject::Files(files))) => self.files_gist(files),
            (State::Waiting, Some(tool @ Subject::Tool { .. })) => {
                self.doing(Some((tool, Tone::Plain)))
            }
            (State::Waiting, Some(Subject::Questions(questions))) => self.questions_gist(questions),
            (State::Waiting, Some(Subject::Plan(plan))) => self.plan_gist(plan),
            _ => self.message(activity, PROSE_ROWS),
        }
        if let (State::Waiting, Some(reason)) = (activity.state, &details.reason) {
            self.prose(reason, Tone::Plain, 0, None, PROSE_ROWS);
        }
        if activity.state == State::Working {
            self.body.rows.extend(details.progress.as_ref().map(progress));
        }
        self.finish()
    }

    /// `now` is in seconds since the Unix epoch.
    pub fn open(mut self, activity: &Activity, doing: Option<(&Subject, Tone)>, now: u64) -> Body {
        let details = &activity.details;
        if let Some(prompt) = new_prompt(activity) {
            self.prose(prompt, Tone::Faint, 1, Some("›"), usize::MAX);
            self.gap();
        }
        match (activity.state, &details.subject, doing) {
            (State::Working, _, Some((subject, tone))) => self.subject(subject, tone),
            (State::Waiting | State::Review, Some(subject), _) => {
                self.subject(subject, Tone::Plain)
            }
            _ => self.message(activity, usize::MAX),
        }
        if let Some(reason) = details.reason.as_ref().filter(|_| activity.state == State::Waiting) {
            self.gap();
            self.prose(reason, Tone::Plain, 0, None, usize::MAX);
        }
        let figures = details.progress.iter().map(progress).chain(figures::meters(details, now));
        self.body.footer.extend(figures);
        if !self.body.footer.is_empty() {
            self.body.footer.insert(0, CardRow::Rule);
        }
        self.finish()
    }

    fn finish(mut self) -> Body {
        let rows = &mut self.body.rows;
        if !matches!(rows[..], [.., CardRow::Code { .. }, CardRow::Gap]) {
            rows.pop_if(|row| *row == CardRow::Gap);
        }
        self.body
    }

    fn message(&mut self, activity: &Activity, max_rows: usize) {
        if let Some(message) = &activity.message {
            self.prose(message, Tone::Plain, 0, None, max_rows);
        }
    }

    /// A call, on one row.
    fn doing(&mut self, doing: Option<(&Subject, Tone)>) {
        let Some((subject, tone)) = doing else { return };
        let row = match subject {
            Subject::Command(whole) => {
                let steps = command::steps(whole);
                return self.code_rows([command::main_steps(&steps).join(" ")], tone);
            }
            Subject::Files(files) if files.len() == 1 => file(&files[0], tone),
            Subject::Tool { name, target } => {
                let target = target.as_deref().unwrap_or_default();
                let is_path = !target.contains([' ', ':', '*']);
                action(name, &one_line(target, usize::MAX), tone, is_path)
            }
            other => CardRow::text(other.summary().unwrap_or_default(), tone),
        };
        self.body.rows.push(row);
    }

    /// The whole of a short command. A long chain gives each of its steps a row.
    fn command_gist(&mut self, whole: &str) {
        let (start, steps) = (self.body.rows.len(), command::steps(whole));
        let beginning = shortened(&command::visible(whole), COMMAND_ROWS * LONGEST_ROW);
        let count = self.lines_of_code(&beginning, Tone::Plain);
        let note = |text| CardRow::Code { text, tone: Tone::Faint, continues: false };
        let steps = if steps.len() > COMMAND_ROWS { command::main_steps(&steps) } else { &steps };
        let rows = &mut self.body.rows;
        match steps {
            _ if count <= 2 => {}
            [] | [_] if count <= COMMAND_ROWS => {}
            [] | [_] => {
                let end = rows.len() - 1;
                rows.splice(end - (count - COMMAND_ROWS + 1)..end, [note("…".into())]);
            }
            [first @ .., last] if steps.len() > COMMAND_ROWS => {
                let (shown, hidden) = first.split_at(COMMAND_ROWS - 2);
                rows.truncate(start);
                self.code_rows(shown.iter().chain([last]), Tone::Plain);
                let rows = &mut self.body.rows;
                rows.insert(rows.len() - 2, note(format!("… {} more", hidden.len())));
            }
            _ => {
                rows.truncate(start);
                self.code_rows(steps, Tone::Plain);
            }
        }
    }

    fn files_gist(&mut self, files: &[FileChange]) {
        let count = if files.len() > FILE_ROWS { FILE_ROWS - 1 } else { files.len() };
        let (shown, hidden) = files.split_at(count);
        self.body.rows.extend(shown.iter().map(|change| file(change, Tone::Plain)));
        if !hidden.is_empty() {
            self.body.rows.push(CardRow::text(format!("and {} more", hidden.len()), Tone::Faint));
        }
    }

    fn plan_gist(&mut self, plan: &str) {
        self.body.rows.push(CardRow::text("Approve the plan?", Tone::Plain));
        let start = markdown::blocks(plan).into_iter().next().unwrap_or_default();
        self.prose(&start.text, Tone::Faint, 0, None, 1);
    }

    fn questions_gist(&mut self, questions: &[Question]) {
        let Some((Question { text, options }, others)) = questions.split_first() else { return };
        self.prose(text, Tone::Plain, 0, None, PROSE_ROWS);
        let labels: Vec<_> = options.iter().map(|option| option.label.as_str()).collect();
        self.prose(&labels.join(" · "), Tone::Faint, 0, None, 1);
        if !others.is_empty() {
            self.body.rows.push(CardRow::text(format!("and {} more", others.len()), Tone::Faint));
        }
    }

    fn subject(&mut self, subject: &Subject, tone: Tone) {
        match subject {
            Subject::Command(command) => self.code(command, tone),
            Subject::Files(files) => self.files(files, tone),
            Subject::Tool { name, target } => {
                self.prose(name, if tone == Tone::Plain { Tone::Strong } else { tone }, 0, None, 2);
                target.iter().for_each(|target| self.code(target, tone));
            }
            Subject::Questions(questions) => questions.iter().for_each(|it| self.question(it)),
            Subject::Plan(text) | Subject::Answer(text) => self.markdown(text),
        }
    }

    fn files(&mut self, files: &[FileChange], tone: Tone) {
        for change in files {
            let fits = self.wrapper.fits(&change.path, Typeface::Plain, self.room - BESIDE_PATH);
            match change.path.rsplit_once(['/', '\\']).filter(|_| !fits) {
                Some((folder, name)) => {
                    self.body.rows.push(file(&FileChange { path: name.into(), ..*change }, tone));
                    self.prose(&format!("in {folder}"), Tone::Faint, 1, None, usize::MAX);
                }
                None => self.body.rows.push(file(change, tone)),
            }
        }
        if files.len() > 1 {
            let sum = |count: fn(&FileChange) -> u32| {
                files.iter().map(count).fold(0, u32::saturating_add)
            };
            self.body.rows.push(CardRow::Action {
                verb: format!("{} files", files.len()),
                target: String::new(),
                tone: Tone::Faint,
                is_path: false,
                added: sum(|change| change.added),
                removed: sum(|change| change.removed),
            });
        }
    }

    fn question(&mut self, Question { text, options }: &Question) {
        self.gap();
        self.prose(text, Tone::Plain, 0, None, usize::MAX);
        for (number, option) in (1..).zip(options) {
            self.gap();
            self.prose(&option.label, Tone::Strong, 1, Some(&number.to_string()), usize::MAX);
            let description = option.description.as_deref().unwrap_or_default();
            self.prose(description, Tone::Faint, 1, None, usize::MAX);
        }
        self.gap();
    }

    fn markdown(&mut self, text: &str) {
        let mut last_kind = None;
        for block in markdown::blocks(text) {
            match (last_kind.replace(block.kind), block.kind) {
                (None, _) | (Some(BlockKind::Item), BlockKind::Item) => {}
                // A box of code takes half of the gap beside it.
                (Some(BlockKind::Code), _) => self.body.rows.push(CardRow::Gap),
                _ => self.gap(),
            }
            let tone = if block.kind == BlockKind::Heading { Tone::Strong } else { Tone::Plain };
            match block.kind {
                BlockKind::Code => _ = self.lines_of_code(&plain_code(&block.text), tone),
                _ => self.prose(
                    &block.text,
                    tone,
                    block.depth.min(4),
                    block.mark.as_deref(),
                    usize::MAX,
                ),
            }
        }
    }

    /// The last row takes all that is left, and the painter ends it with an ellipsis.
    fn prose(&mut self, text: &str, tone: Tone, depth: u8, mark: Option<&str>, max_rows: usize) {
        let text = one_line(text, max_rows.saturating_mul(LONGEST_ROW));
        let typeface = if tone == Tone::Strong { Typeface::Bold } else { Typeface::Plain };
        let room = self.room - CardRow::INDENT * i32::from(depth);
        let (mut rest, mut mark, mut rows_left) = (text.as_str(), mark.map(String::from), max_rows);
        while !rest.is_empty() {
            rows_left -= 1;
            let row =
                if rows_left == 0 { rest } else { self.wrapper.first_row(rest, typeface, room) };
            rest = &rest[row.len()..];
            self.body.rows.push(CardRow::Text {
                text: row.trim_end().into(),
                tone,
                depth,
                mark: mark.take(),
            });
        }
    }

    /// Every character of a command, in a box.
    fn code(&mut self, command: &str, tone: Tone) {
        self.lines_of_code(&command::visible(command), tone);
    }

    /// Returns how many rows the text takes.
    fn lines_of_code(&mut self, text: &str, tone: Tone) -> usize {
        self.gap_before_code();
        let start = self.body.rows.len();
        for mut rest in text.lines() {
            let mut continues = false;
            while !continues || !rest.is_empty() {
                let room =
                    self.room - 2 * CardRow::CODE_PADDING - CardRow::INDENT * i32::from(continues);
                let row = self.wrapper.first_row(rest, Typeface::Monospace, room);
                self.body.rows.push(CardRow::Code { text: row.into(), tone, continues });
                (rest, continues) = (&rest[row.len()..], true);
            }
        }
        let count = self.body.rows.len() - start;
        self.body.rows.push(CardRow::Gap);
        count
    }

    /// The start of each line, in a box.
    fn code_rows(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>, tone: Tone) {
        self.gap_before_code();
        self.body.rows.extend(lines.into_iter().map(|line| {
            let text = shortened(&command::visible(line.as_ref()), LONGEST_ROW).replace('\n', " ");
            CardRow::Code { text, tone, continues: false }
        }));
        self.body.rows.push(CardRow::Gap);
    }

    fn gap_before_code(&mut self) {
        if self.body.rows.last() != Some(&CardRow::Gap) {
            self.body.rows.push(CardRow::Gap);
        }
    }

    fn gap(&mut self) {
        if !self.body.rows.is_empty() {
            self.gap_before_code();
        }
    }
}

/// The latest prompt, unless the title already says it.
fn new_prompt(activity: &Activity) -> Option<&str> {
    let title = activity.title.as_deref().unwrap_or_default();
    let is_title = |prompt: &str| match title.strip_suffix('…') {
        Some(start) => prompt.starts_with(start),
        None => prompt == title,
    };
    activity.details.prompt.as_deref().filter(|prompt| !is_title(prompt))
}

/// Code in an answer keeps its indents, and loses its control characters.
fn plain_code(code: &str) -> String {
    let line = |line: &str| {
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        line[..indent].replace('\t', "  ") + &one_line(line, usize::MAX)
    };
    code.trim_end().lines().map(line).collect::<Vec<_>>().join("\n")
}

fn action(verb: &str, target: &str, tone: Tone, is_path: bool) -> CardRow {
    CardRow::Action {
        verb: verb.into(),
        target: target.into(),
        tone,
        is_path,
        added: 0,
        removed: 0,
    }
}

fn file(&FileChange { ref path, kind, added, removed }: &FileChange, tone: Tone) -> CardRow {
    let target = command::visible(path).replace('\n', "<U+000A>");
    CardRow::Action { verb: kind.verb().into(), target, tone, is_path: true, added, removed }
}

fn progress(Progress { done, total, current }: &Progress) -> CardRow {
    CardRow::Progress { done: *done, total: *total, text: current.clone().unwrap_or_default() }
}
