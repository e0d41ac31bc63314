//! What a client's hooks do: note that a conversation begins, and record a step around each shell command and edit.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::base::control::Control;
use crate::base::conversation::ConversationId;
use crate::base::error::{Error, Result};
use crate::base::options::Options;
use crate::base::path::RelPath;
use crate::change;
use crate::conversation::{Action, CommandWords, Recorder, Registry, digest_of};
use crate::source::work_trees::LinkedWorkTrees;
use crate::source::{Workspace, find_root};

/// After this long a hook gives up, so that the agent's command can run.
const DEADLINE: Duration = Duration::from_secs(5);
const TOO_SLOW: &str = "morsel ran out of time to record that step. Its changes do not count as this conversation's, and no undo takes them back.";
/// How long a tool's hook waits for another write to end before it goes on without taking a `start`.
const WRITER_WAIT: Duration = Duration::from_millis(300);
/// The same for the hook at the start of a conversation, which no tool is waiting for.
const WRITER_WAIT_AT_START: Duration = Duration::from_secs(2);
/// Of the folders and files that a shell command names, so many are looked at for another work tree.
const MAX_PLACES: usize = 64;

/// Records the steps of conversations in one project, and in its linked work trees.
///
/// With steps, `since: "start"` means the calling conversation's own lines, and `git_undo` can take back what a shell
/// command destroyed. An error means only that something was not recorded, so a hook should let the tool run.
#[derive(Clone)]
pub struct Hooks {
    project: Workspace,
}

/// One use of a tool by an agent, as its client reports it before the tool runs and again after.
#[derive(Clone, Debug)]
pub struct ToolEvent {
    /// The conversation. A subagent's is its parent's, a slash, and its own.
    pub conversation: String,
    /// What the two events of one use share, if the client gives that.
    pub id: Option<String>,
    /// The agent's current folder.
    pub folder: PathBuf,
    /// The value of the first of [`Caller::VARIABLES`](crate::Caller::VARIABLES) that is set for the hook.
    pub inherited: Option<String>,
    /// What the tool does.
    pub tool: ToolUse,
    /// After it ran: whether it failed.
    pub has_failed: bool,
    /// After it ran: how long the client says that it took.
    pub duration: Option<Duration>,
}

/// The kinds of tool that matter to morsel.
#[derive(Clone, Debug)]
pub enum ToolUse {
    /// A shell command.
    Shell {
        /// The whole command line.
        command: String,
        /// The folder that the client runs it in, if that is not the agent's. Absolute, or from the agent's folder.
        also_in: Option<PathBuf>,
    },
    /// An edit of these files. Each is absolute, or from the agent's folder.
    Edit(Vec<PathBuf>),
    /// A call of morsel's own MCP server.
    Morsel {
        /// The tool's name in morsel.
        tool: String,
        /// As the client sends them.
        arguments: Value,
    },
}

/// The part of a step that lies in one work tree.
struct LocalStep {
    workspace: Workspace,
    /// `None` for a call of morsel, which records its own writes.
    action: Option<Action>,
}

#[derive(Default)]
struct ClosedStep {
    has_shell_changed_something: bool,
    /// What to tell the agent of a loss.
    notice: Option<String>,
}

/// Why a step was not recorded.
struct HookFailure {
    error: Box<Error>,
    /// Whether it ran into the [`DEADLINE`].
    is_too_slow: bool,
}

impl Hooks {
    /// `root` and `options` should be those of the server, so that a file which it denies is not stored.
    pub fn new(root: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        let project = Workspace::open(root.as_ref(), options)?;
        Ok(Self { project })
    }

    /// Takes the `start` checkpoint of a new conversation in the work tree around `folder`. A conversation that
    /// already has one is being resumed.
    pub fn begin(&self, conversation: Option<&str>, folder: &Path) -> Result<(), Error> {
        let project = self
            .project
            .in_conversation(conversation.map(ConversationId::new));
        let workspace = work_tree_around(&project, folder).unwrap_or(project);
        if let Some(conversation) = conversation
            && change::has_own_start(&workspace)
        {
            return self.resume(conversation);
        }
        if let Some(conversation) = workspace.conversation() {
            let note = |registry: &mut Registry| registry.note_folder(conversation, folder);
            update_registries(&self.project, &[], note);
        }
        take_start(&workspace, WRITER_WAIT_AT_START)
    }

    /// Notes that a conversation goes on after a break, in which anybody may have changed anything.
    pub fn resume(&self, conversation: &str) -> Result<(), Error> {
        let conversation = ConversationId::new(conversation);
        Registry::update(&self.project.repo()?, |registry| {
            registry.note_resumed(&conversation);
        })
    }

    /// Opens a step. Call it before the tool runs.
    pub fn before_tool(&self, event: &ToolEvent) -> Result<(), Error> {
        let conversation = ConversationId::new(&event.conversation);
        let key = event.key();
        self.within(DEADLINE, &conversation, |project| {
            let steps = local_steps(project, &event.tool, &event.folder);
            update_registries(project, &steps, |registry| {
                registry.note_folder(&conversation, &event.folder);
                match &event.tool {
                    ToolUse::Shell { command, .. } => {
                        let inherited = event.inherited.as_deref();
                        registry.announce_command(&key, &conversation, command, inherited);
                    }
                    ToolUse::Morsel { tool, arguments } => {
                        registry.announce_mcp_call(&key, &conversation, tool, arguments);
                    }
                    ToolUse::Edit(_) => {}
                }
            });
            let doomed = doomed_work_trees(project, event);
            if let Err(error) = change::set_work_trees_aside(&doomed, &conversation, &key) {
                log::debug!("a work tree's changes were not copied: {error}");
            }
            for step in &steps {
                let opened = step.open(&key);
                if opened.as_ref().is_err_and(|failure| failure.is_too_slow) {
                    update_registries(project, &[], |registry| registry.note_too_slow(&key));
                }
                opened.map_err(|failure| *failure.error)?;
            }
            Ok(())
        })
    }

    /// Closes a step. Call it after the tool ran, also if that failed. Gives what to tell the agent, if anything.
    pub fn after_tool(&self, event: &ToolEvent) -> Result<Option<String>, Error> {
        let conversation = ConversationId::new(&event.conversation);
        let key = event.key();
        self.within(DEADLINE, &conversation, |project| {
            // A command may have changed the agent's folder, and its step is where it began.
            let registry = project.repo().map(|repo| Registry::read(&repo));
            let registry = registry.unwrap_or_default();
            let began_in = registry.folder(&conversation);
            let folder = match (&event.tool, &began_in) {
                (ToolUse::Shell { .. }, Some(folder)) => folder,
                _ => &event.folder,
            };
            let steps = local_steps(project, &event.tool, folder);
            update_registries(project, &steps, |registry| {
                registry.withdraw(&key);
                registry.note_folder(&conversation, &event.folder);
                if let (ToolUse::Edit(_), Some(last)) = (&event.tool, steps.last())
                    && !event.has_failed
                {
                    registry.note_edit(&conversation, &find_root(last.workspace.root().path()));
                }
            });
            let mut notices = change::removed_work_tree_notices(project, &key).unwrap_or_default();
            if registry.was_too_slow(&key) {
                notices.push(TOO_SLOW.to_owned());
            }
            for step in &steps {
                let closed = match step.close(&key, event) {
                    Ok(closed) => closed,
                    Err(failure) if failure.is_too_slow => return Ok(Some(TOO_SLOW.to_owned())),
                    Err(failure) => return Err(*failure.error),
                };
                if !closed.has_shell_changed_something {
                    continue;
                }
                let top = find_root(step.workspace.root().path());
                let is_agents_own = top == find_root(&event.folder);
                // After `cd ../other && sed -i …`, the agent's folder no longer tells where it works.
                if !is_agents_own {
                    update_registries(project, &[], |registry| {
                        registry.note_edit(&conversation, &top);
                    });
                }
                let Some(notice) = closed.notice else {
                    continue;
                };
                // Each work tree has a journal of its own.
                if is_agents_own {
                    notices.push(notice);
                } else {
                    notices.push(format!("In {top:?}, where any undo must run too: {notice}"));
                }
            }
            Ok(Some(notices.join("\n")).filter(|text| !text.is_empty()))
        })
    }

    /// Runs `work` on the project, in a conversation, and cancels it after `time`.
    fn within<T>(
        &self,
        time: Duration,
        conversation: &ConversationId,
        work: impl FnOnce(&Workspace) -> T,
    ) -> T {
        let mut project = self.project.in_conversation(Some(conversation.clone()));
        project.control = Control::default();
        project.recall_repo();
        cancelling_after(time, &project.control, || work(&project))
    }
}

impl LocalStep {
    fn open(&self, key: &str) -> Result<(), HookFailure> {
        // A conversation that enters a work tree gets its `start` there with its first tool. That takes a while, so
        // it happens without the lock, and the step then has all its time again.
        for may_take_start in [true, false] {
            let is_open = self.in_time(|workspace| {
                let mut recorder = Recorder::lock(workspace)?;
                let needs_start =
                    recorder.meet_caller() && may_take_start && !change::has_own_start(workspace);
                match &self.action {
                    Some(action) if !needs_start => recorder.open(key, action)?,
                    _ => recorder.save()?,
                }
                Ok(!needs_start)
            })?;
            if is_open {
                break;
            }
            if let Err(error) = take_start(&self.workspace, WRITER_WAIT) {
                log::debug!("no start was taken: {error}");
            }
        }
        Ok(())
    }

    fn close(&self, key: &str, event: &ToolEvent) -> Result<ClosedStep, HookFailure> {
        let Some(action) = &self.action else {
            return Ok(ClosedStep::default());
        };
        let duration = event.duration.unwrap_or_default();
        let runs = self.in_time(|workspace| {
            Recorder::lock(workspace)?.close(key, action, event.has_failed, duration)
        })?;
        Ok(ClosedStep {
            has_shell_changed_something: !runs.is_empty(),
            notice: self.in_time(|workspace| change::record_losses(workspace, &runs))?,
        })
    }

    fn in_time<T>(&self, work: impl FnOnce(&Workspace) -> Result<T>) -> Result<T, HookFailure> {
        let mut workspace = self.workspace.clone();
        workspace.control = Control::default();
        cancelling_after(DEADLINE, &workspace.control, || work(&workspace)).map_err(|error| {
            HookFailure {
                error: Box::new(error),
                is_too_slow: workspace.control.check().is_err(),
            }
        })
    }
}

impl std::fmt::Debug for Hooks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let root = self.project.root().path();
        f.debug_struct("Hooks").field("root", &root).finish()
    }
}

impl ToolEvent {
    /// What the two events of one use of a tool share.
    fn key(&self) -> String {
        let shared = match (&self.id, &self.tool) {
            (Some(id), _) => id.clone(),
            (None, ToolUse::Shell { command, .. }) => command.clone(),
            (None, ToolUse::Edit(paths)) => format!("{paths:?}"),
            (None, ToolUse::Morsel { tool, .. }) => tool.clone(),
        };
        digest_of(&Value::from([self.conversation.clone(), shared]))
    }
}

/// Takes the conversation's `start`, unless another write holds the lock for longer than `wait`.
fn take_start(workspace: &Workspace, wait: Duration) -> Result<()> {
    // If the new one fails or is cut short, an earlier one must not pass for it.
    change::remove_start(workspace)?;
    let mut impatient = workspace.clone();
    impatient.control = Control::default();
    let writer = cancelling_after(wait, &impatient.control, || impatient.repo()?.writer())?;
    change::take_start(workspace, &writer.uncancellable())
}

fn cancelling_after<T>(time: Duration, control: &Control, work: impl FnOnce() -> T) -> T {
    let (done, is_done) = mpsc::channel::<()>();
    let control = control.clone();
    thread::spawn(move || {
        if is_done.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout) {
            control.cancel();
        }
    });
    let result = work();
    drop(done);
    result
}

/// Divides a use of a tool among the work trees that it concerns.
fn local_steps(project: &Workspace, tool: &ToolUse, folder: &Path) -> Vec<LocalStep> {
    let mut steps: Vec<LocalStep> = Vec::new();
    let mut step_around = |folder: &Path, action: Option<Action>| {
        let workspace = work_tree_around(project, folder)?;
        let is_there = |step: &LocalStep| step.workspace.root().path() == workspace.root().path();
        if let Some(position) = steps.iter().position(is_there) {
            return Some(position);
        }
        steps.push(LocalStep { workspace, action });
        Some(steps.len() - 1)
    };
    match tool {
        ToolUse::Morsel { .. } => _ = step_around(folder, None),
        ToolUse::Shell { command, also_in } => {
            let start = folder.join(also_in.clone().unwrap_or_default());
            let mut places = vec![folder.to_owned(), start.clone()];
            places.extend(CommandWords::of(command).places(&start));
            let mut tops = HashSet::new();
            for place in places.iter().take(MAX_PLACES) {
                if tops.insert(top_around(place)) {
                    let command = command.clone();
                    step_around(place, Some(Action::Shell { command }));
                }
            }
        }
        ToolUse::Edit(paths) => {
            let mut places = Vec::new();
            for path in paths {
                let file = folder.join(path);
                let action = Action::Edit { paths: Vec::new() };
                if let Some(position) = step_around(file.parent().unwrap_or(folder), Some(action)) {
                    places.push((position, file));
                }
            }
            for (position, file) in places {
                let LocalStep { workspace, action } = &mut steps[position];
                let file = file.to_string_lossy();
                // An edit of a symlink changes its target, unless it replaces or deletes the link.
                let root = workspace.root();
                let named = [root.resolve(&file), root.resolve_target(&file)];
                if let Some(Action::Edit { paths }) = action {
                    paths.extend(named.into_iter().flatten());
                }
            }
        }
    }
    steps
}

/// The linked work trees that a shell command says that it removes.
fn doomed_work_trees(project: &Workspace, event: &ToolEvent) -> Vec<Workspace> {
    let ToolUse::Shell { command, also_in } = &event.tool else {
        return Vec::new();
    };
    let words = CommandWords::of(command);
    let paths = words.removed_paths(&event.folder.join(also_in.clone().unwrap_or_default()));
    if paths.is_empty() {
        return Vec::new();
    }
    let existing = paths.iter().take(MAX_PLACES).flat_map(fs::canonicalize);
    let folders: Vec<_> = existing.filter(|path| path.is_dir()).collect();
    let endings = words.removed_work_trees();
    if folders.is_empty() && endings.is_empty() {
        return Vec::new();
    }
    let linked = LinkedWorkTrees::of(project);
    let mut doomed = Vec::new();
    for work_tree in linked.all.iter().filter(|each| !linked.is_own(each)) {
        let top = &work_tree.top;
        if folders.iter().any(|folder| top.starts_with(folder))
            || endings.iter().any(|ending| top.ends_with(ending))
        {
            doomed.extend(linked.enter(project, work_tree));
        }
    }
    doomed
}

/// The top of the innermost work tree around a path that need not exist.
fn top_around(path: &Path) -> Option<PathBuf> {
    path.ancestors().find(|at| at.is_dir()).map(find_root)
}

/// The work tree around `folder`, if it is the project's, is linked to it, or lies below it. A submodule counts as
/// part of the work tree that holds it.
fn work_tree_around(project: &Workspace, folder: &Path) -> Option<Workspace> {
    let project_root = project.root().path();
    let project_top = find_root(project_root);
    let mut top = top_around(folder)?;
    while top != project_top && is_submodule(&top) {
        top = find_root(top.parent()?);
    }
    if top == project_top {
        return Some(project.clone());
    }
    if !top.join(".git").exists() {
        return None;
    }
    let linked = LinkedWorkTrees::of(project);
    if let Some(work_tree) = linked.holding(&top).filter(|listed| listed.top == top) {
        return linked.enter(project, work_tree).ok();
    }
    let below = RelPath::from_os(top.strip_prefix(project_root).ok()?);
    project.in_nested_repository(&below).ok()
}

/// A submodule's `.git` is a file, as a linked work tree's is, but it leads to a git folder with no `commondir`.
fn is_submodule(top: &Path) -> bool {
    let pointer = fs::read_to_string(top.join(".git")).unwrap_or_default();
    let Some(git_folder) = pointer.trim_end().strip_prefix("gitdir: ") else {
        return false;
    };
    git_folder.contains("modules/") && !top.join(git_folder).join("commondir").exists()
}

fn is_linked(one: &Workspace, other: &Workspace) -> bool {
    match (one.repo(), other.repo()) {
        (Ok(one), Ok(other)) => one.shares_repository_with(&other),
        _ => false,
    }
}

/// Changes the registry of the project, which the server reads, and that of each other repository in which the step
/// lies, which a command that runs there reads.
fn update_registries(project: &Workspace, steps: &[LocalStep], change: impl Fn(&mut Registry)) {
    let others = steps.iter().map(|step| &step.workspace);
    let others = others.filter(|other| !is_linked(project, other));
    for workspace in [project].into_iter().chain(others) {
        let updated = workspace
            .repo()
            .and_then(|repo| Registry::update(&repo, &change));
        if let Err(error) = updated {
            log::debug!("the conversation was not noted: {error}");
        }
    }
}
