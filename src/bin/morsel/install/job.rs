//! Plans one run of `install` or `uninstall`: what becomes of the entry, the skills, the instructions and the hook.

use std::path::{Path, PathBuf};

use morsel::{ErrorKind, Toolbox};

use super::clients::{CLIENTS, Client};
use super::config::Config;
use super::files::{FileEdit, InstallFiles, is_same};
use super::hooks::{HookGoal, HookPlan};
use super::places::{InstallScope, in_use};
use super::stamp::{self, MARKDOWN};
use super::{entry, hooks, instructions};
use crate::common::failure::Failure;
use crate::common::skills::SKILLS;

const SHARED: &str = "another client uses it";

pub struct Job<'a> {
    pub client: &'static Client,
    pub scope: &'a InstallScope,
    pub force: bool,
    /// Whether the command line names the instructions, and the hook.
    pub instructions: bool,
    pub hooks: bool,
    pub files: InstallFiles<'a>,
    /// What was asked for, and the client has no place for.
    pub notes: Vec<String>,
}

impl Job<'_> {
    /// Gives the command that the client will run. `toolbox` has the settings of the command line.
    pub fn install(&mut self, flags: &[String], toolbox: Toolbox) -> Result<Vec<String>, Failure> {
        let (client, scope) = (self.client, self.scope);
        let file = self.files.open(self.servers()?)?;
        let mut config = Config::of(file, client, scope)?;
        if config.entry().is_some() && self.force {
            config.remove();
        } else if config.entry().is_some() && config.command().is_none() {
            let message = format!(
                "{} has a server named morsel that does not run `morsel mcp`.",
                scope.shown(&file.path)
            );
            return Err(Failure::new(
                ErrorKind::Conflict,
                message,
                "Rename it, or replace it with --force.",
            ));
        }
        let words = entry::write(&mut config, client, scope, flags)?;
        // Its background process starts every server in the folder of the first project that it saw.
        if client.name == "cline" && entry::settings(&config).is_none_or(|own| own.root.is_none()) {
            return Err(Failure::usage(
                "cline does not tell a server which project it is in; name one with --root DIR",
            ));
        }
        config.store(file);
        // The entry may have kept flags that the command line lacks.
        let served = entry::settings(&config)
            .and_then(|settings| Toolbox::new(toolbox.root(), settings.for_models(false)).ok())
            .unwrap_or(toolbox);
        if self.hooks && !served.specs().any(|spec| spec.name() == "git_checkpoint") {
            return Err(Failure::usage(
                "--hooks takes a checkpoint, so the server needs the `stage` toolset, and no --read-only",
            ));
        }
        self.plan_skills(true)?;
        self.plan_instructions(Some(&instructions::block(&served)))?;
        self.plan_hooks(true)?;
        Ok(words)
    }

    /// Takes out the parts that are named, or else everything.
    pub fn uninstall(&mut self) -> Result<(), Failure> {
        let everything = !self.instructions && !self.hooks;
        if everything {
            self.remove_entry()?;
            self.plan_skills(false)?;
        }
        if everything || self.instructions {
            self.plan_instructions(None)?;
        }
        if everything || self.hooks {
            self.plan_hooks(false)?;
        }
        Ok(())
    }

    fn remove_entry(&mut self) -> Result<(), Failure> {
        let (client, scope, used) = (self.client, self.scope, self.servers()?);
        for path in client.servers.paths(scope) {
            if path != used && Config::installed_at(&path, client, scope).is_none() {
                continue;
            }
            let stays = self.is_shared(&path, |other| in_use(&other.servers.paths(scope)));
            let file = self.files.open(path)?;
            let mut config = Config::of(file, client, scope)?;
            if config.entry().is_none() {
                continue;
            }
            match (stays, client.name) {
                (false, _) => config.remove(),
                (true, "copilot") => config.unset(&[entry::COPILOTS_FIELD]),
                (true, _) => {}
            }
            file.kept = stays.then_some(SHARED);
            config.store(file);
        }
        Ok(())
    }

    fn servers(&self) -> Result<PathBuf, Failure> {
        in_use(&self.client.servers.paths(self.scope)).ok_or_else(|| {
            Failure::usage(format!(
                "{} keeps no servers in a project; add --user",
                self.client.name
            ))
        })
    }

    fn plan_skills(&mut self, wanted: bool) -> Result<(), Failure> {
        let scope = self.scope;
        let folder_of = |client: &Client| client.skills.paths(scope).pop();
        let folder = folder_of(self.client).expect("every client has skills");
        let stays = !wanted && self.is_shared(&folder, folder_of);
        for skill in SKILLS {
            let file = self.files.open(folder.join(skill.name).join("SKILL.md"))?;
            if !stays {
                stamp::plan_file(file, skill.text, MARKDOWN, wanted, self.force);
            } else if file.before.is_some() {
                file.kept = Some(SHARED);
            }
        }
        Ok(())
    }

    /// A block that is there is brought up to date or taken out. Only `--instructions` adds one.
    fn plan_instructions(&mut self, block: Option<&str>) -> Result<(), Failure> {
        let (client, scope) = (self.client, self.scope);
        let mut paths = instructions::paths(client, scope);
        paths.retain(|path| self.has(path, |text| text.lines().any(instructions::is_opening)));
        if self.instructions && block.is_some() {
            match instructions::path(client, scope) {
                Some(path) => paths.push(path),
                None => self.notes.push(format!(
                    "{} has no file of instructions for all projects, so none were added.",
                    client.name
                )),
            }
        }
        for path in paths {
            let stays = block.is_none()
                && !self.instructions
                && self.is_shared(&path, |other| instructions::path(other, scope));
            let file = self.files.open(path)?;
            if stays {
                file.kept = Some(SHARED);
            } else {
                instructions::plan(file, block, self.force, scope)?;
            }
        }
        Ok(())
    }

    /// The same for the hooks.
    fn plan_hooks(&mut self, is_wanted: bool) -> Result<(), Failure> {
        let client = self.client;
        let goal = match (is_wanted, self.hooks) {
            (true, true) => HookGoal::Add,
            (true, false) => HookGoal::Renew,
            (false, _) => HookGoal::Remove,
        };
        let name = client.name;
        let Some((format, place)) = &client.hook else {
            if goal == HookGoal::Add {
                let note = format!(
                    "{name} has no hook for the start of a conversation, so none was added."
                );
                self.notes.push(note);
            }
            return Ok(());
        };
        if goal == HookGoal::Add && client.tool_hooks.is_none() {
            self.notes.push(format!(
                "morsel records no steps from {name}, so there `start` selects by time, and a shell's losses cannot be undone."
            ));
        }
        let path = in_use(&place.paths(self.scope)).expect("a hook has a place in each scope");
        if goal != HookGoal::Add && !self.has(&path, |text| hooks::is_in(text, client)) {
            return Ok(());
        }
        let plan = HookPlan {
            client,
            format: *format,
            scope: self.scope,
            goal,
            force: self.force,
        };
        plan.apply(self.files.open(path)?)
    }

    /// A file that cannot be read has nothing of morsel's, and must not fail a run that did not ask for it.
    fn has(&self, path: &Path, part: impl Fn(&str) -> bool) -> bool {
        FileEdit::read(path.into(), self.scope)
            .is_ok_and(|file| file.before.is_some_and(|text| part(&text)))
    }

    /// Whether another client that has the server reads `path` too.
    fn is_shared(&self, path: &Path, path_of: impl Fn(&Client) -> Option<PathBuf>) -> bool {
        CLIENTS.iter().any(|other| {
            other.name != self.client.name
                && path_of(other).is_some_and(|theirs| is_same(&theirs, path))
                && entry::is_installed(other, self.scope)
        })
    }
}
