//! Several conversations and a person in one repository: whose each line is, and the hooks that record it.

mod by_time;
mod clients;
mod lines;
mod model;
mod notices;
mod rescue;
mod steps;
mod trouble;

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

use morsel::{Caller, Error, Hooks, Output, ToolEvent, ToolUse, Toolbox};
use serde_json::Value;

use crate::support::Scratch;

/// A conversation whose tools run between morsel's hooks, through the library.
pub struct Agent<'a> {
    repo: &'a Scratch,
    name: String,
    /// The top of the work tree that it works in.
    folder: PathBuf,
    uses: Cell<usize>,
}

impl<'a> Agent<'a> {
    pub fn new(repo: &'a Scratch, name: &str) -> Self {
        Self {
            repo,
            name: name.to_owned(),
            folder: repo.root.clone(),
            uses: Cell::new(0),
        }
    }

    fn hooks(&self) -> Hooks {
        Hooks::new(&self.repo.root, self.repo.options.clone()).unwrap()
    }

    /// What its client does when the conversation begins.
    pub fn begin(&self) {
        self.hooks().begin(Some(&self.name), &self.folder).unwrap();
    }

    /// Runs the first hook, and gives the event for the second.
    fn open(&self, tool: ToolUse) -> ToolEvent {
        self.uses.set(self.uses.get() + 1);
        let event = ToolEvent {
            conversation: self.name.clone(),
            id: Some(format!("use-{}", self.uses.get())),
            folder: self.folder.clone(),
            inherited: None,
            tool,
            has_failed: false,
            duration: None,
        };
        self.hooks().before_tool(&event).unwrap();
        event
    }

    pub fn open_shell(&self, command: &str) -> ToolEvent {
        self.open(ToolUse::Shell {
            command: command.to_owned(),
            also_in: None,
        })
    }

    pub fn open_edit(&self, path: &str) -> ToolEvent {
        self.open(ToolUse::Edit(vec![path.into()]))
    }

    /// Runs the second hook, and gives what it tells the agent.
    pub fn close(&self, event: &ToolEvent) -> Option<String> {
        self.hooks().after_tool(event).unwrap()
    }

    /// A short shell step. The command may fail.
    pub fn shell(&self, command: &str) -> Option<String> {
        let event = self.open_shell(command);
        self.run_unrecorded(command);
        self.close(&event)
    }

    /// A shell step that its client says took a minute.
    pub fn long_shell(&self, command: &str) {
        let mut event = self.open_shell(command);
        self.run_unrecorded(command);
        event.duration = Some(Duration::from_secs(60));
        self.close(&event);
    }

    fn run_unrecorded(&self, command: &str) {
        let mut shell = crate::front::shell(self.repo, command);
        shell.current_dir(&self.folder).output().unwrap();
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let event = self.open_edit(path);
        self.repo.write(self.folder.join(path), content);
        self.close(&event);
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.repo.read(self.folder.join(path));
        assert!(text.contains(old), "{text}");
        self.write(path, text.replacen(old, new, 1));
    }

    pub fn try_call(&self, tool: &str, arguments: Value) -> Result<Output, Error> {
        let caller = Caller {
            named: Some(self.name.clone()),
            ..Caller::default()
        };
        let toolbox = Toolbox::new(&self.folder, self.repo.options.clone()).unwrap();
        toolbox.called_by(caller).call(tool, arguments)
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Output {
        match self.try_call(tool, arguments) {
            Ok(output) => output,
            Err(error) => panic!("{}", error.text()),
        }
    }

    /// The text of the reply or the error, for a snapshot.
    pub fn shown(&self, tool: &str, arguments: Value) -> String {
        match self.try_call(tool, arguments) {
            Ok(output) => self.repo.stable(output.text()),
            Err(error) => self.repo.stable(&error.text()),
        }
    }

    /// Commits its own lines.
    #[track_caller]
    pub fn commit(&self) {
        self.call("git_commit", since_start_commit());
    }
}

fn since_start() -> Value {
    serde_json::json!({"since": "start"})
}

fn since_start_commit() -> Value {
    serde_json::json!({"since": "start", "message": "Mine"})
}

/// A file as HEAD has it.
fn committed(repo: &Scratch, path: &str) -> String {
    repo.git(&["show", &format!("HEAD:{path}")])
}

fn status(repo: &Scratch) -> String {
    repo.git(&["status", "--porcelain"])
}
