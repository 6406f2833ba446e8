//! Tells a hook that our plugin started from one that a command of the agent started.

use deskimp_core::agents::OPENCODE;
use deskimp_os::processes;
use deskimp_os::terminal_session::is_detached;

use crate::WaitingHook;
use crate::ancestry::ancestors;
use crate::launch::agent_run_by;

/// The OpenCode process that started this hook itself.
///
/// A command can replace its shell with a hook, and so be OpenCode's child too. But OpenCode starts
/// each command detached. A command can also name itself `opencode`, so an OpenCode that any agent
/// has started does not count.
pub fn opencode_of(hook: &WaitingHook) -> Option<u32> {
    let agent_in = |pid| agent_run_by(&processes::arguments(pid));
    let is_hooks_opencode =
        |&pid: &u32| agent_in(pid) == Some(OPENCODE) && !is_detached(hook.pid(), pid);
    let opencode = processes::parent(hook.pid()).filter(is_hooks_opencode)?;
    // OpenCode may have been started by a launcher of its own.
    let mut above = ancestors(opencode).skip_while(is_hooks_opencode);
    (above.all(|pid| agent_in(pid).is_none()) && hook.descends_from(opencode)).then_some(opencode)
}
