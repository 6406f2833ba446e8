//! The rows of a card that can be answered. They come from the dialog alone.

use super::{BESIDE_PATH, Body, BodyWriter, FILE_ROWS, PROSE_ROWS, file};
use crate::activity::card::{CardRow, Tone, Typeface, command, height_of};
use crate::activity::dialog::{Dialog, DialogBody, FileDiff};
use crate::activity::subject::relative_to;
use crate::activity::{FileChange, Question};

/// A closed card shows a whole request if it is no taller than this, in logical pixels.
const MAX_CLOSED_HEIGHT: i32 = 170;
/// More than could fit that height.
const MAX_CLOSED_BYTES: usize = 1500;

impl BodyWriter<'_> {
    /// Returns the rows, and whether they show every character of the request. `folder` is the
    /// thread's own, and `question` the one to ask now.
    pub fn dialog(
        mut self,
        dialog: &Dialog,
        folder: Option<&str>,
        question: usize,
        is_open: bool,
    ) -> (Body, bool) {
        if let DialogBody::Questions(all) = &dialog.body {
            self.numbered_question(&all[question].question, (question + 1, all.len()), is_open);
            return (self.finish(), is_open);
        }
        if is_open || dialog.bytes() <= MAX_CLOSED_BYTES {
            self.whole_request(dialog, folder);
            if is_open || height_of(&self.body.rows) <= MAX_CLOSED_HEIGHT {
                return (self.finish(), true);
            }
            self.body.rows.clear();
        }
        match &dialog.body {
            DialogBody::Command { command, .. } => self.command_gist(command),
            DialogBody::Files(files) => {
                let changes = files.iter().take(FILE_ROWS).map(|it| relative(&it.change, folder));
                let others = files.iter().skip(FILE_ROWS).map(|_| FileChange::default());
                self.files_gist(&changes.chain(others).collect::<Vec<_>>())
            }
            DialogBody::Plan(plan) => self.plan_gist(plan),
            DialogBody::Questions(_) => {}
        }
        self.prose(dialog.reason.as_deref().unwrap_or_default(), Tone::Plain, 0, None, PROSE_ROWS);
        (self.finish(), false)
    }

    fn whole_request(&mut self, dialog: &Dialog, own_folder: Option<&str>) {
        match &dialog.body {
            DialogBody::Command { command, folder } => {
                self.code(command, Tone::Plain);
                if let Some(folder) = folder.as_deref().filter(|&it| Some(it) != own_folder) {
                    self.literal(&format!("In {}", relative_to(own_folder, folder)), Tone::Notice);
                }
            }
            DialogBody::Files(files) => files.iter().for_each(|it| self.diff(it, own_folder)),
            DialogBody::Plan(plan) => self.plan(plan),
            DialogBody::Questions(_) => {}
        }
        dialog.warnings.iter().for_each(|warning| self.literal(warning, Tone::Notice));
        dialog.reason.iter().for_each(|reason| self.exact(reason, Tone::Plain, 0));
        if let Some(scope) = &dialog.for_session {
            self.literal(&format!("\"For session\" covers {scope}"), Tone::Faint);
        }
    }

    fn diff(&mut self, FileDiff { change, diff }: &FileDiff, folder: Option<&str>) {
        let change = relative(change, folder);
        let is_plain = command::visible(&change.path) == change.path && !change.path.contains('\n');
        if is_plain && self.wrapper.fits(&change.path, Typeface::Plain, self.room - BESIDE_PATH) {
            self.body.rows.push(file(&change, Tone::Plain));
        } else {
            self.body.rows.push(file(&FileChange { path: String::new(), ..change }, Tone::Plain));
            self.literal(&change.path.replace('\n', "<U+000A>"), Tone::Plain);
        }
        if diff.is_empty() {
            return;
        }
        let start = self.body.rows.len();
        self.code(diff, Tone::Plain);
        let mut line_tone = Tone::Plain;
        for row in &mut self.body.rows[start..] {
            let CardRow::Code { text, tone, continues } = row else { continue };
            line_tone = match text.chars().next() {
                _ if *continues => line_tone,
                Some('+') => Tone::Added,
                Some('-') => Tone::Removed,
                _ => Tone::Faint,
            };
            *tone = line_tone;
        }
    }

    /// Markdown can hide text, as in a link's address, so a plan keeps its marks.
    fn plan(&mut self, plan: &str) {
        for line in plan.lines() {
            let text = line.trim_start_matches(' ');
            let depth = ((line.len() - text.len()) / 2).min(4) as u8;
            match text.trim_start_matches('#').strip_prefix(' ') {
                _ if text.is_empty() => self.gap(),
                Some(heading) => self.exact(heading, Tone::Strong, depth),
                None => self.exact(text, Tone::Plain, depth),
            }
        }
    }

    fn numbered_question(
        &mut self,
        question: &Question,
        (number, count): (usize, usize),
        is_open: bool,
    ) {
        if count > 1 {
            self.body
                .rows
                .push(CardRow::text(format!("Question {number} of {count}"), Tone::Faint));
        }
        match is_open {
            true => self.question(question),
            false => self.prose(&question.text, Tone::Plain, 0, None, 2 * PROSE_ROWS),
        }
    }

    /// Text that may hold a path or a pattern, whose parts must keep their order.
    fn literal(&mut self, text: &str, tone: Tone) {
        let start = self.body.rows.len();
        self.exact(text, tone, 0);
        for row in &mut self.body.rows[start..] {
            let CardRow::Text { text, .. } = row else { continue };
            *text = command::in_order(text);
        }
    }

    /// Prose with nothing left out or hidden.
    fn exact(&mut self, text: &str, tone: Tone, depth: u8) {
        for line in command::visible(text).lines() {
            self.prose(line, tone, depth, None, usize::MAX);
        }
    }
}

fn relative(change: &FileChange, folder: Option<&str>) -> FileChange {
    FileChange { path: relative_to(folder, &change.path).into(), ..*change }
}
