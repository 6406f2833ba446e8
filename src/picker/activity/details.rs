//! The pane that shows one thread or result in full.

use deskimp_core::activity::kept::KeptThread;
use deskimp_core::activity::{FileChange, Subject};
use deskimp_core::protocol::{OverviewEntry, Request};
use egui::{Frame, Label, Margin, RichText, ScrollArea, StrokeKind, Ui};

use super::{markdown, row};
use crate::picker::layout;
use crate::ui::theme::{self, Palette};
use crate::ui::widgets;

const MARGIN: i8 = 20;

/// Returns what the user has asked for, if anything.
pub fn show(
    ui: &mut Ui,
    entry: &OverviewEntry,
    now: u64,
    is_private: bool,
    refusal: Option<&str>,
) -> Option<Request> {
    let (thread, palette) = (&entry.thread, Palette::of(ui.ctx()));
    let edge = (1.0, palette.border);
    ui.painter().rect(ui.max_rect(), theme::RADIUS + 4, palette.card, edge, StrokeKind::Inside);
    ui.spacing_mut().item_spacing.y = 0.0;
    let padded = |top, bottom| {
        Frame::new().inner_margin(Margin { left: MARGIN, right: MARGIN, top, bottom })
    };
    let request = padded(16, 14).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 10.0;
        header(ui, thread, now);
        let request = buttons(ui, entry);
        if let Some(refusal) = refusal {
            widgets::notice(ui, palette.warn, &layout::sentence(refusal));
        }
        request
    });
    ui.painter().hline(ui.max_rect().x_range(), ui.cursor().top(), edge);
    ui.add_space(1.0);
    let body = ScrollArea::vertical().id_salt(&entry.key).auto_shrink(false);
    body.max_height(ui.available_height() - 8.0).show(ui, |ui| {
        padded(16, 12).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 10.0;
            ui.spacing_mut().interact_size.y = 0.0;
            ui.style_mut().interaction.selectable_labels = true;
            match is_private {
                true => _ = widgets::faint(ui, "Privacy is on, so this thread’s text is hidden."),
                false => contents(ui, thread),
            }
        })
    });
    request.inner
}

fn header(ui: &mut Ui, thread: &KeptThread, now: u64) {
    let (age, details) = (row::age(thread, now), &thread.details);
    let place = details.worktree.as_deref().or(details.branch.as_deref());
    let facts = [row::state(thread)].into_iter().chain(row::origin(thread)).chain(place);
    let facts: Vec<_> = facts.chain([age.as_str()]).collect();
    layout::title(ui, row::title(thread), &facts.join(" · "));
}

fn buttons(
    ui: &mut Ui,
    OverviewEntry { thread, can_visit, .. }: &OverviewEntry,
) -> Option<Request> {
    let (is_unseen, id) = (row::is_unseen(thread), thread.id.clone());
    if !can_visit && !is_unseen {
        return None;
    }
    let shown = ui.horizontal(|ui| {
        let goes = *can_visit && widgets::primary_button(ui, "Go to thread").clicked();
        let dismisses = is_unseen && widgets::button(ui, "Dismiss").clicked();
        match goes {
            true => Some(Request::Go { id: Some(id) }),
            false => dismisses.then_some(Request::Dismiss { id: Some(id) }),
        }
    });
    shown.inner
}

fn contents(ui: &mut Ui, KeptThread { message, details, .. }: &KeptThread) {
    let palette = Palette::of(ui.ctx());
    if let Some(prompt) = &details.prompt {
        let bubble = Frame::new().fill(palette.accent_soft).corner_radius(theme::RADIUS);
        bubble.inner_margin(Margin::symmetric(12, 9)).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.label(RichText::new("You asked").font(theme::bold(12.0)).color(palette.accent_text));
            paragraph(ui, prompt);
        });
        ui.add_space(2.0);
    }
    // A message is often only the subject's summary.
    let is_in_subject = |message: &&String| {
        details.subject.as_ref().is_some_and(|it| it.summary().as_ref() == Some(*message))
    };
    let message = message.as_ref().filter(|it| !is_in_subject(it));
    message.into_iter().chain(&details.reason).for_each(|text| paragraph(ui, text));
    match &details.subject {
        Some(subject) => show_subject(ui, subject),
        None if message.is_none() => _ = widgets::faint(ui, "It has said nothing more."),
        None => {}
    }
    if let Some(progress) = &details.progress {
        let current = progress.current.as_ref().map(|it| format!(" · {it}")).unwrap_or_default();
        widgets::faint(ui, &format!("{} of {} done{current}", progress.done, progress.total));
    }
}

fn show_subject(ui: &mut Ui, subject: &Subject) {
    match subject {
        Subject::Answer(text) | Subject::Plan(text) => markdown::show(ui, text),
        Subject::Command(command) => markdown::code(ui, command),
        Subject::Tool { name, target } => {
            paragraph(ui, name);
            target.iter().for_each(|target| markdown::code(ui, target));
        }
        Subject::Files(files) => {
            markdown::code(ui, &files.iter().map(file_line).collect::<Vec<_>>().join("\n"))
        }
        Subject::Questions(questions) => {
            for question in questions {
                ui.add(Label::new(RichText::new(&question.text).font(theme::bold(14.0))).wrap());
                for option in &question.options {
                    let more = option.description.as_ref().map(|it| format!(": {it}"));
                    paragraph(ui, &format!("•  {}{}", option.label, more.unwrap_or_default()));
                }
            }
        }
    }
}

fn file_line(FileChange { path, kind, added, removed }: &FileChange) -> String {
    let verb = kind.verb();
    match (added, removed) {
        (0, 0) => format!("{verb} {path}"),
        _ => format!("{verb} {path}  +{added} −{removed}"),
    }
}

fn paragraph(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).line_height(Some(markdown::LINE_HEIGHT))).wrap());
}
