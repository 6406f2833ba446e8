//! The dialogs that are open, what has been chosen in each so far, and which threads can be steered.

use std::collections::{BTreeSet, HashMap};

use crate::activity::card::{Asked, ButtonAction};
use crate::activity::dialog::{
    Answer, Dialog, DialogBody, DialogQuestion, QuestionAnswer, Steering,
};
use crate::activity::{Host, ThreadId};

/// What the adapters say can be answered and steered.
#[derive(Debug, Default)]
pub struct Dialogs {
    open: HashMap<ThreadId, OpenDialog>,
    steering: HashMap<ThreadId, Steering>,
    /// The folder that each waiting thread's adapter named. A script could name any.
    folders: HashMap<ThreadId, String>,
}

/// A dialog that the user has yet to answer.
#[derive(Debug)]
pub struct OpenDialog {
    pub dialog: Dialog,
    /// The answers to the questions before the one on show.
    answers: Vec<QuestionAnswer>,
    pub ticked: BTreeSet<usize>,
    /// The user has asked to see it despite `privacy`.
    pub is_revealed: bool,
}

/// All that is kept for one thread's wait.
pub struct ThreadDialog(Option<OpenDialog>, Option<String>);

impl Dialogs {
    /// What a new pet starts with. Every pet knows what can be steered, since a thread that is not
    /// listed is no pet's yet.
    pub fn with_steering_only(&self) -> Self {
        Self { steering: self.steering.clone(), ..Self::default() }
    }

    pub fn take(&mut self, id: &ThreadId) -> ThreadDialog {
        ThreadDialog(self.open.remove(id), self.folders.remove(id))
    }

    pub fn put(&mut self, id: &ThreadId, ThreadDialog(open, folder): ThreadDialog) {
        self.open.extend(open.map(|open| (id.clone(), open)));
        self.folders.extend(folder.map(|folder| (id.clone(), folder)));
    }

    pub fn get(&self, id: &ThreadId) -> Option<&OpenDialog> {
        self.open.get(id)
    }

    pub fn set(&mut self, id: &ThreadId, dialog: Option<Dialog>) {
        let Some(dialog) = dialog.filter(Dialog::fits_a_card) else {
            self.open.remove(id);
            return;
        };
        if self.get(id).is_none_or(|open| open.dialog != dialog) {
            let (answers, ticked) = Default::default();
            self.open
                .insert(id.clone(), OpenDialog { dialog, answers, ticked, is_revealed: false });
        }
    }

    /// The folder that a request's paths are shown from.
    pub fn folder(&self, id: &ThreadId) -> Option<&str> {
        self.folders.get(id).map(String::as_str)
    }

    pub fn set_folder(&mut self, id: ThreadId, folder: String) {
        self.folders.insert(id, folder);
    }

    pub fn end_wait(&mut self, id: &ThreadId) {
        self.open.remove(id);
        self.folders.remove(id);
    }

    pub fn steering(&self, id: &ThreadId) -> Steering {
        self.steering.get(id).copied().unwrap_or_default()
    }

    pub fn set_steering(&mut self, id: ThreadId, steering: Steering) {
        match steering == Steering::default() {
            true => _ = self.steering.remove(&id),
            false => _ = self.steering.insert(id, steering),
        }
    }

    pub fn forget_host(&mut self, host: &Host) {
        self.open.retain(|id, _| id.host != *host);
        self.steering.retain(|id, _| id.host != *host);
        self.folders.retain(|id, _| id.host != *host);
    }

    /// Hides again what was revealed.
    pub fn conceal(&mut self) {
        self.open.values_mut().for_each(|open| open.is_revealed = false);
    }

    /// Takes a press of a button that was shown for `asked`. Returns the answer once it is complete,
    /// and then forgets the dialog, so that none is answered twice.
    pub fn press(&mut self, id: &ThreadId, asked: Asked, action: ButtonAction) -> Option<Answer> {
        let open = self.open.get_mut(id).filter(|open| open.asked() == asked)?;
        let takes_several = open.question().is_some_and(|it| it.takes_several);
        let answer = match action {
            ButtonAction::Allow => Some(Answer::Allow),
            ButtonAction::AllowForSession => Some(Answer::AllowForSession),
            ButtonAction::Deny => Some(Answer::Deny),
            ButtonAction::Option(index) if takes_several => {
                open.ticked = &open.ticked ^ &BTreeSet::from([index]);
                None
            }
            ButtonAction::Option(index) => open.answer(QuestionAnswer::Options(vec![index])),
            ButtonAction::Submit if !open.ticked.is_empty() => {
                open.answer(QuestionAnswer::Options(open.ticked.iter().copied().collect()))
            }
            ButtonAction::Reveal => {
                open.is_revealed = true;
                None
            }
            ButtonAction::Submit | ButtonAction::Reply | ButtonAction::Stop => None,
        };
        answer.inspect(|_| _ = self.open.remove(id))
    }

    /// As [`Self::press`], for an answer in the user's own words. `None` if that question is gone.
    pub fn answer_in_words(
        &mut self,
        id: &ThreadId,
        asked: Asked,
        text: String,
    ) -> Option<Option<Answer>> {
        let open = self.open.get_mut(id).filter(|open| open.asked() == asked)?;
        open.question().filter(|question| question.takes_text)?;
        Some(open.answer(QuestionAnswer::Text(text)).inspect(|_| _ = self.open.remove(id)))
    }
}

impl OpenDialog {
    pub fn asked(&self) -> Asked {
        Asked { dialog: self.dialog.id, question: self.answers.len() }
    }

    /// The question on show.
    pub fn question(&self) -> Option<&DialogQuestion> {
        let DialogBody::Questions(all) = &self.dialog.body else { return None };
        all.get(self.answers.len())
    }

    /// Its buttons, in the order in which they are shown.
    pub fn choices(&self) -> Vec<(ButtonAction, String)> {
        let labelled = |action, label: &str| Some((action, label.to_owned()));
        let Some(DialogQuestion { question, takes_several, takes_text }) = self.question() else {
            let is_plan = matches!(self.dialog.body, DialogBody::Plan(_));
            let for_session = labelled(ButtonAction::AllowForSession, "For session");
            let buttons = [
                labelled(ButtonAction::Allow, if is_plan { "Approve" } else { "Allow" }),
                for_session.filter(|_| self.dialog.for_session.is_some()),
                labelled(ButtonAction::Deny, if is_plan { "Keep planning" } else { "Deny" }),
            ];
            return buttons.into_iter().flatten().collect();
        };
        let options = question.options.iter().enumerate().map(|(index, option)| {
            let label = crate::activity::sanitize(&option.label);
            (ButtonAction::Option(index), label.unwrap_or_else(|| (index + 1).to_string()))
        });
        let in_words = if question.options.is_empty() { "Answer…" } else { "Other…" };
        let others = [
            labelled(ButtonAction::Reply, in_words).filter(|_| *takes_text),
            labelled(ButtonAction::Submit, "Send").filter(|_| *takes_several),
        ];
        options.chain(others.into_iter().flatten()).collect()
    }

    fn answer(&mut self, answer: QuestionAnswer) -> Option<Answer> {
        self.answers.push(answer);
        self.ticked.clear();
        self.question().is_none().then(|| Answer::Questions(std::mem::take(&mut self.answers)))
    }
}
