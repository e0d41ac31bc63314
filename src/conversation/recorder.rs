//! Opens and closes steps. Each time it first takes a snapshot, and logs what has changed since the last one.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use super::command::CommandWords;
use super::files::{self, FileLock, age, now};
use super::interval;
use super::ledger::Ledger;
use super::log::{Ending, Interval, LogEntry, StepEnd, Witness};
use super::made_at_once;
use super::step::{Action, OpenStep, SHORT_STEP, ShellRun, ShellState, StepKind};
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;
use crate::base::wording::{clip, clip_middle};
use crate::git::Repo;
use crate::source::Workspace;
use crate::source::contents::{ContentStore, steps_folder};
use crate::source::snapshot::{EarlierSnapshot, Snapshot};

/// Steps that never end are dropped after this long, or the oldest beyond this many.
const MAX_STEP_AGE: Duration = Duration::from_secs(6 * 3600);
const MAX_OPEN_STEPS: usize = 32;
/// How much of a command is kept, to be shown beside the lines that it may have written.
const COMMAND_CHARS: usize = 80;
/// The key of the step of one of morsel's writes. Those run one at a time.
const WRITE_KEY: &str = "write";

pub(crate) struct Recorder<'a> {
    workspace: &'a Workspace,
    repo: Repo,
    folder: PathBuf,
    /// `None` where nothing is to be saved.
    lock: Option<FileLock>,
    ledger: Ledger,
    store: ContentStore,
    new_entries: Vec<LogEntry>,
}

pub(super) struct RecordedSteps {
    pub log: Vec<LogEntry>,
    /// The snapshot at the end of the log.
    pub now: Snapshot,
    /// Has the contents that the log refers to.
    pub store: ContentStore,
}

impl<'a> Recorder<'a> {
    /// Waits a moment for other hooks. Fails if the git folder cannot be written.
    pub fn lock(workspace: &'a Workspace) -> Result<Self> {
        let repo = workspace.repo()?;
        let folder = steps_folder(&repo);
        let lock = Some(FileLock::take(&folder.join("lock"))?);
        Ok(Self {
            workspace,
            ledger: files::load(&Ledger::path(&folder))?.unwrap_or_default(),
            store: ContentStore::of(&repo),
            repo,
            folder,
            lock,
            new_entries: Vec::new(),
        })
    }

    /// Reads the log, and brings it up to this moment in memory. It writes nothing.
    pub(super) fn read_up_to_now(workspace: &Workspace) -> Result<RecordedSteps> {
        let repo = workspace.repo()?;
        let folder = steps_folder(&repo);
        let store = ContentStore::without_saving(&repo);
        let Some(ledger) = files::load::<Ledger>(&Ledger::path(&folder))? else {
            return Ok(RecordedSteps {
                log: Vec::new(),
                now: Snapshot::default(),
                store,
            });
        };
        let mut log = ledger.read_log(&folder);
        let mut recorder = Recorder {
            workspace,
            repo,
            folder,
            lock: None,
            ledger,
            store,
            new_entries: Vec::new(),
        };
        recorder.observe()?;
        recorder.cut_callers_steps();
        log.append(&mut recorder.new_entries);
        Ok(RecordedSteps {
            log,
            now: recorder.ledger.snapshot,
            store: recorder.store,
        })
    }

    /// Notes that the hooks of the workspace's conversation run here. Returns true the first time.
    pub fn meet_caller(&mut self) -> bool {
        let Some(caller) = self.workspace.conversation() else {
            return false;
        };
        let known = self.ledger.conversations.insert(caller.clone(), now());
        known.is_none()
    }

    /// Begins a step of the workspace's conversation.
    pub fn open(mut self, key: &str, action: &Action) -> Result<()> {
        self.observe()?;
        // Where a client gives calls no ID, this is a refused command that is tried again.
        self.ledger.open.retain(|step| step.key != key);
        self.push_step(key, StepKind::of(action));
        self.save()
    }

    /// Ends a step, and gives the stretches in which a shell command changed something.
    /// `duration` is how long the client says that the tool ran.
    pub fn close(
        mut self,
        key: &str,
        action: &Action,
        has_failed: bool,
        duration: Duration,
    ) -> Result<Vec<ShellRun>> {
        let Some(step) = self.ledger.open.iter().find(|step| step.key == key) else {
            return self.close_unopened(key, action).map(|()| Vec::new());
        };
        let is_long = age(step.opened).max(duration) > SHORT_STEP;
        self.observe()?;
        let Some(mut step) = self.remove_step(key) else {
            return Ok(Vec::new());
        };
        let runs = take_runs(&mut step, &self.ledger.snapshot, is_long);
        match &step.kind {
            StepKind::Shell(_) => self.log_shell_end(&step, is_long),
            _ if has_failed => self.log_edit_end(&step, &[]),
            StepKind::Edit { files } | StepKind::Write { files } => {
                let paths: Vec<_> = files.keys().cloned().collect();
                self.log_edit_end(&step, &paths);
                self.take_edit_out_of_shell_steps(&paths);
            }
        }
        self.save()?;
        Ok(runs)
    }

    /// A second hook whose first was lost. Nobody knows when the step began, so what has changed is unsure.
    fn close_unopened(mut self, key: &str, action: &Action) -> Result<()> {
        let command = match action {
            Action::Shell { command } => command.clone(),
            Action::Edit { .. } => "an edit whose beginning was not recorded".to_owned(),
        };
        self.push_step(key, StepKind::of(&Action::Shell { command }));
        self.observe()?;
        if let Some(step) = self.remove_step(key) {
            self.log_shell_end(&step, true);
        }
        self.save()
    }

    fn push_step(&mut self, key: &str, kind: StepKind) {
        let step = OpenStep {
            number: self.ledger.next_number(),
            key: key.to_owned(),
            conversation: self.workspace.conversation().cloned(),
            opened: now(),
            is_logged: false,
            kind,
        };
        let open = &mut self.ledger.open;
        open.retain(|step| age(step.opened) < MAX_STEP_AGE);
        if open.len() >= MAX_OPEN_STEPS {
            open.remove(0);
        }
        open.push(step);
    }

    fn remove_step(&mut self, key: &str) -> Option<OpenStep> {
        let position = self.ledger.open.iter().position(|step| step.key == key)?;
        Some(self.ledger.open.remove(position))
    }

    /// Takes a snapshot, and logs what has changed since the last.
    fn observe(&mut self) -> Result<()> {
        let time = match &self.lock {
            Some(lock) => lock
                .file_system_time()
                .map_err(|cause| Error::io("write the lock of the steps", &cause))?,
            None => now(),
        };
        let root = self.workspace.root();
        let earlier = EarlierSnapshot {
            snapshot: &self.ledger.snapshot,
            time: self.ledger.snapshot_time,
        };
        let snapshot = Snapshot::take(&self.repo, root, &mut self.store, earlier)?;
        let is_first = self.ledger.snapshot_time == 0;
        if !is_first && snapshot != self.ledger.snapshot {
            let mut commands = Vec::new();
            for step in &self.ledger.open {
                if let StepKind::Shell(shell) = &step.kind {
                    commands.push(shell.command.as_str());
                }
            }
            let difference = interval::compare(&self.repo, root, earlier, &snapshot, &commands)?;
            let unseen_writes =
                made_at_once::find(&self.repo, earlier.snapshot, &snapshot, &commands)?;
            let interval = Interval {
                number: self.ledger.next_number(),
                time: now(),
                head_before: self.ledger.snapshot.head.clone(),
                head_after: snapshot.head.clone(),
                imports: difference.imports,
                shells: Vec::new(),
                files: difference.files,
                unseen_writes,
            };
            self.log_interval(interval);
        }
        self.ledger.snapshot = snapshot;
        self.ledger.snapshot_time = time;
        Ok(())
    }

    /// Names the open steps in an interval that has just ended, and the interval in them.
    fn log_interval(&mut self, mut interval: Interval) {
        let is_overlap = HashSet::<_>::from_iter(self.ledger.in_shell()).len() > 1;
        for step in &mut self.ledger.open {
            let witness = Witness {
                step: step.number,
                conversation: step.conversation.clone(),
                may_overlap: step.may_overlap(),
            };
            let is_write = matches!(step.kind, StepKind::Write { .. });
            match &mut step.kind {
                StepKind::Shell(shell) => {
                    let before = &self.ledger.snapshot;
                    shell.before.get_or_insert_with(|| before.clone());
                    shell.was_overlapped |= is_overlap;
                    step.is_logged |= !interval.is_empty();
                    interval.shells.push(witness);
                }
                StepKind::Edit { files } | StepKind::Write { files } => {
                    for (path, change) in &mut interval.files {
                        if is_write || files.contains_key(path) {
                            files.insert(path.clone(), Some(interval.number));
                            change.edits.push(witness.clone());
                            step.is_logged = true;
                        }
                    }
                }
            }
        }
        if !interval.is_empty() {
            self.new_entries.push(LogEntry::Interval(interval));
        }
    }

    fn log_end(&mut self, step: &OpenStep, ending: Ending) {
        if step.is_logged {
            let step = step.number;
            let end = StepEnd { step, ending };
            self.new_entries.push(LogEntry::End(end));
        }
    }

    fn log_shell_end(&mut self, step: &OpenStep, is_long: bool) {
        if let StepKind::Shell(shell) = &step.kind {
            let command = shown_command(&shell.command);
            self.log_end(step, Ending::Shell { command, is_long });
        }
    }

    /// An edit writes a file once, so of all the intervals in which the file changed it claims the last.
    fn log_edit_end(&mut self, step: &OpenStep, written: &[RelPath]) {
        let (StepKind::Edit { files } | StepKind::Write { files }) = &step.kind else {
            return;
        };
        let mut changed_in = BTreeMap::new();
        for path in written {
            if let Some(Some(interval)) = files.get(path) {
                changed_in.insert(path.clone(), *interval);
            }
        }
        let ending = Ending::Edit {
            changed_in,
            is_morsels: matches!(step.kind, StepKind::Write { .. }),
        };
        self.log_end(step, ending);
    }

    /// Keeps an edit from passing for the work, or the loss, of a shell command that runs meanwhile.
    fn take_edit_out_of_shell_steps(&mut self, paths: &[RelPath]) {
        for shell in self.ledger.open.iter_mut().filter_map(OpenStep::shell) {
            let Some(before) = &mut shell.before else {
                continue;
            };
            for path in paths {
                match self.ledger.snapshot.files.get(path) {
                    Some(file) => before.files.insert(path.clone(), file.clone()),
                    None => before.files.remove(path),
                };
            }
        }
    }

    /// Ends the part so far of each shell step that is running this call, and lets the rest go on as a new step. So in
    /// `sed -i … && morsel commit --since start`, the commit knows whose the new lines are.
    fn cut_callers_steps(&mut self) -> Vec<ShellRun> {
        let mut runs = Vec::new();
        let mut open = std::mem::take(&mut self.ledger.open);
        for step in &mut open {
            let is_callers = step.conversation.as_ref() == self.workspace.conversation();
            if !is_callers || !step.may_overlap() || !step.shell().is_some_and(|s| s.runs_morsel) {
                continue;
            }
            let is_long = age(step.opened) > SHORT_STEP;
            runs.extend(take_runs(step, &self.ledger.snapshot, is_long));
            self.log_shell_end(step, is_long);
            step.number = self.ledger.next_number();
            step.is_logged = false;
        }
        self.ledger.open = open;
        runs
    }

    pub fn save(mut self) -> Result<()> {
        self.ledger
            .save(&self.folder, &self.new_entries, &self.store)
    }
}

impl StepKind {
    fn of(action: &Action) -> Self {
        /// Enough to tell what a command does, also after a long here-document.
        const MAX_CHARS: usize = 2_000;
        match action {
            Action::Shell { command } => Self::Shell(Box::new(ShellState {
                command: clip_middle(command, MAX_CHARS).into_owned(),
                runs_morsel: CommandWords::of(command).runs_morsel(),
                ..ShellState::default()
            })),
            Action::Edit { paths } => Self::Edit {
                files: paths.iter().map(|path| (path.clone(), None)).collect(),
            },
        }
    }
}

/// A command on one short line.
fn shown_command(command: &str) -> String {
    let words: Vec<_> = command
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect();
    clip(&words.join(" "), COMMAND_CHARS).into_owned()
}

/// Ends a shell step's present stretch, and takes all its stretches out of it.
fn take_runs(step: &mut OpenStep, now: &Snapshot, is_long: bool) -> Vec<ShellRun> {
    let (Some(conversation), Some(shell)) = (step.conversation.clone(), step.shell()) else {
        return Vec::new();
    };
    shell.end_stretch(now);
    let mut runs = Vec::new();
    for stretch in std::mem::take(&mut shell.stretches) {
        runs.push(ShellRun {
            conversation: conversation.clone(),
            command: shell.command.clone(),
            words: CommandWords::of(&shell.command),
            before: stretch.before,
            after: stretch.after,
            is_sure: !is_long && !shell.was_overlapped,
        });
    }
    runs
}

/// One of morsel's writes as a step. Nothing here fails the write: what is not recorded is nobody's.
pub(crate) struct Recording<'a> {
    /// `None` where no hooks run.
    workspace: Option<&'a Workspace>,
}

impl<'a> Recording<'a> {
    /// Also gives what the caller's shell command has done so far, as in `git reset --hard; morsel undo`.
    pub fn begin(workspace: &'a Workspace) -> (Self, Vec<ShellRun>) {
        let has_ledger = |repo: Repo| Ledger::path(&steps_folder(&repo)).exists();
        if !workspace.repo().is_ok_and(has_ledger) {
            return (Self { workspace: None }, Vec::new());
        }
        let runs = Self::open_step(workspace).unwrap_or_else(|error| {
            log::debug!("the write's beginning was not recorded: {error}");
            Vec::new()
        });
        let workspace = Some(workspace);
        (Self { workspace }, runs)
    }

    fn open_step(workspace: &Workspace) -> Result<Vec<ShellRun>> {
        let mut recorder = Recorder::lock(workspace)?;
        recorder.observe()?;
        let runs = recorder.cut_callers_steps();
        let ledger = &mut recorder.ledger;
        // A write that is still open was killed.
        ledger.open.retain(|step| step.key != WRITE_KEY);
        for shell in ledger.open.iter_mut().filter_map(OpenStep::shell) {
            shell.end_stretch(&ledger.snapshot);
            shell.forget_old_stretches();
        }
        let files = BTreeMap::new();
        recorder.push_step(WRITE_KEY, StepKind::Write { files });
        recorder.save()?;
        Ok(runs)
    }

    /// `written` are the files that the write changed on disk.
    pub fn end(self, written: &[RelPath]) {
        if let Some(workspace) = self.workspace
            && let Err(error) = Self::close_step(workspace, written)
        {
            log::debug!("the write's end was not recorded: {error}");
        }
    }

    fn close_step(workspace: &Workspace, written: &[RelPath]) -> Result<()> {
        let mut recorder = Recorder::lock(workspace)?;
        recorder.repo = recorder.repo.uninterruptible();
        recorder.observe()?;
        if let Some(step) = recorder.remove_step(WRITE_KEY) {
            recorder.log_edit_end(&step, written);
        }
        for shell in recorder.ledger.open.iter_mut().filter_map(OpenStep::shell) {
            shell.before = None;
        }
        recorder.save()
    }
}

/// Whether steps of the workspace's conversation are recorded in this work tree.
pub(crate) fn is_recorded(workspace: &Workspace) -> bool {
    let (Some(conversation), Ok(repo)) = (workspace.conversation(), workspace.repo()) else {
        return false;
    };
    Ledger::read(&repo).records(conversation)
}
