//! The settings page's rows for each agent: whether it is followed, and a switch for its hooks.

use deskimp_agents::hooks::{HookAgent, HookStatus};
use deskimp_core::agents::{AGENTS, AgentInfo};
use deskimp_core::model::diagnostic::Topic;
use deskimp_core::settings::Change;
use egui::Ui;

use super::worker::{SettingsCommand, SettingsFacts};
use super::{SettingsForm, in_own_scope, remark};
use crate::ui::theme::Palette;
use crate::ui::widgets;

impl SettingsForm {
    pub(super) fn agent_rows(&mut self, ui: &mut Ui, facts: &mut SettingsFacts) {
        ui.add_enabled_ui(facts.unreadable.is_none(), |ui| {
            let about =
                ["Answer from cards", "Cards have buttons that allow, deny, reply and stop."];
            self.switch_row(ui, about, facts.settings.preferences.answering, Change::Answering);
        });
        let needs_hooks = |info: &&AgentInfo| {
            HookAgent::named(info.name).is_some_and(|it| !it.has_adapter() && !it.is_retired())
        };
        let (hooked, followed): (Vec<_>, Vec<_>) = AGENTS.iter().partition(needs_hooks);
        for info in followed.into_iter().chain(hooked) {
            in_own_scope(ui, |ui| {
                if !needs_hooks(&info) {
                    always_on_row(ui, info, facts);
                }
                match facts.agents.iter_mut().find(|(agent, _)| agent.name() == info.name) {
                    Some((agent, status)) if agent.is_retired() => {
                        self.old_hooks_row(ui, *agent, status)
                    }
                    Some((agent, status)) => self.hooks_row(ui, *agent, status),
                    None => {}
                }
            });
        }
    }

    fn hooks_row(&mut self, ui: &mut Ui, agent: HookAgent, status: &mut HookStatus) {
        let state = match status {
            HookStatus::Absent => "It has not run on this computer yet.",
            HookStatus::Unconnected if agent.plugin_needs().is_some() => {
                "Optional. It adds buttons to its cards, and /pet."
            }
            HookStatus::Unconnected if agent.has_adapter() => {
                "Optional. Without it, some approvals go unseen."
            }
            HookStatus::Unconnected => "Not connected.",
            HookStatus::Connected => "Connected, in sessions started since.",
            HookStatus::Stale => "Its hooks are out of date or name another deskimp.",
            HookStatus::Unreadable(_) => "Its file can't be used.",
        };
        let can_change = !matches!(status, HookStatus::Absent | HookStatus::Unreadable(_));
        let plugin = agent.plugin_folder(&self.paths).map(|it| it.display().to_string());
        let plugin = plugin.map(|it| format!(" and {}", self.shortened(&it))).unwrap_or_default();
        let explanation = match can_change {
            true => format!("{state} The switch changes {}{plugin}.", self.file_of(agent)),
            false => state.into(),
        };
        let (title, name) = match agent.has_adapter() {
            true if agent.plugin_needs().is_some() => {
                let title = format!("Answer {} from the pet", agent.label());
                (title.clone(), title)
            }
            true => {
                let title = format!("Extra hook for {}'s approvals", agent.label());
                (title.clone(), title)
            }
            false => (agent.label().into(), format!("Connect {}", agent.label())),
        };
        let mut is_on = has_hooks(status);
        let is_asked = widgets::row(ui, &title, &explanation, |ui| {
            let switch = ui.add_enabled_ui(can_change, |ui| widgets::switch(ui, &name, &mut is_on));
            let is_updated = *status == HookStatus::Stale && {
                let button = widgets::button(ui, "Update");
                widgets::name(&button, &format!("Update {}'s hooks", agent.label()));
                button.clicked()
            };
            switch.inner.changed() || is_updated
        });
        if is_asked {
            *status = if is_on { HookStatus::Connected } else { HookStatus::Unconnected };
            self.send(SettingsCommand::Connect(agent, is_on));
        }
        let palette = Palette::of(ui.ctx());
        match status {
            HookStatus::Unreadable(cause) => remark(ui, palette.bad, &self.shortened(cause)),
            HookStatus::Connected => remark(ui, palette.faint, agent.blind_spots()),
            _ => {}
        }
    }

    /// Offers to remove the hooks that an earlier release set up, if there are any.
    fn old_hooks_row(&mut self, ui: &mut Ui, agent: HookAgent, status: &mut HookStatus) {
        if !has_hooks(status) {
            return;
        }
        let title = format!("{}'s old hooks", agent.label());
        let explanation = format!("They do nothing. They are in {}.", self.file_of(agent));
        let button = widgets::row(ui, &title, &explanation, |ui| widgets::button(ui, "Remove"));
        widgets::name(&button, &format!("Remove {title}"));
        if button.clicked() {
            *status = HookStatus::Unconnected;
            self.send(SettingsCommand::Connect(agent, false));
        }
    }

    fn file_of(&self, agent: HookAgent) -> String {
        self.shortened(&agent.file(&self.paths).display().to_string())
    }
}

/// The row of an agent that an adapter follows.
fn always_on_row(ui: &mut Ui, agent: &AgentInfo, facts: &SettingsFacts) {
    widgets::row(ui, agent.label, "Followed with no set-up.", |ui| widgets::faint(ui, "Always on"));
    if let Some(check) = facts.check(Topic::Source(agent.name.into())).filter(|check| !check.ok) {
        remark(ui, Palette::of(ui.ctx()).warn, &check.detail);
    }
}

fn has_hooks(status: &HookStatus) -> bool {
    matches!(status, HookStatus::Connected | HookStatus::Stale)
}
