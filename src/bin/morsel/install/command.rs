//! `morsel install` and `uninstall`: their flags and their report.

use clap::{Arg, ArgAction, ArgMatches, Command};
use morsel::ErrorKind;
use serde_json::json;

use super::clients;
use super::files::{FileEdit, InstallFiles};
use super::job::Job;
use super::places::InstallScope;
use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::settings::Settings;
use crate::terminal::{self, Terminal};

const RECORDS_STAY: &str = ".git/morsel stays, and so does each linked work tree's in .git/worktrees. They hold copies of \
    uncommitted work, for undo. Delete them if you need none.";

pub fn install_command() -> Command {
    command("install")
        .about("Add the MCP server and the skills to an agent")
        .args([
            switch(
                "instructions",
                "Also add a short block to AGENTS.md, or the client's own such file",
            ),
            switch(
                "hooks",
                "Also record which conversation wrote each line, and what its shell destroys",
            ),
            switch(
                "force",
                "Replace the entry, and what you have edited of the rest",
            ),
        ])
        .after_help(examples(&[
            "morsel install claude-code --instructions --hooks # for this project",
            "morsel install codex --user --read-only # everywhere; settings go to the server",
        ]))
}

pub fn uninstall_command() -> Command {
    command("uninstall")
        .about("Take all that `install` added out of an agent")
        .args([
            switch("instructions", "Take out just the block of instructions"),
            switch("hooks", "Take out just the hooks"),
            switch("force", "Also remove what you have edited"),
        ])
        .after_help(examples(&[
            "morsel uninstall cursor --dry-run # see what would change",
        ]))
}

fn command(name: &'static str) -> Command {
    Command::new(name).args([
        clients::argument(),
        switch("user", "For all your projects, not just this one"),
        switch("dry-run", "Say what would change, and change nothing").short('n'),
    ])
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .long(name)
        .action(ArgAction::SetTrue)
        .help(help)
}

pub fn run(
    installs: bool,
    matches: &ArgMatches,
    settings: &Settings,
    terminal: &Terminal,
) -> Result<(), Failure> {
    let (client, dry_run) = (clients::named(matches), matches.get_flag("dry-run"));
    // This also refuses settings that the server would refuse.
    let toolbox = settings.toolbox(false)?;
    let scope = if matches.get_flag("user") {
        let no_home = || Failure::new(ErrorKind::NotFound, "There is no home folder.", "Set HOME.");
        InstallScope::User(std::env::home_dir().ok_or_else(no_home)?)
    } else {
        InstallScope::Project(toolbox.root().to_owned())
    };
    let mut flags = settings.words.clone();
    if matches!(scope, InstallScope::User(_)) && settings.root.is_some() {
        flags.extend([
            "--root".into(),
            toolbox.root().to_string_lossy().into_owned(),
        ]);
    }

    let mut job = Job {
        client,
        scope: &scope,
        force: matches.get_flag("force"),
        instructions: matches.get_flag("instructions"),
        hooks: matches.get_flag("hooks"),
        files: InstallFiles::new(&scope),
        notes: Vec::new(),
    };
    let has_records = toolbox.root().join(".git/morsel").exists();
    let words = if installs {
        job.install(&flags, toolbox)?
    } else {
        job.uninstall()?;
        if has_records && !job.instructions && !job.hooks {
            job.notes.push(RECORDS_STAY.to_owned());
        }
        Vec::new()
    };
    if !dry_run {
        job.files.apply()?;
    }
    let changes = &job.files.changes;
    if terminal.json {
        let file = |change: &FileEdit| json!({"path": scope.shown(&change.path), "action": change.action()});
        let files: Vec<_> = changes.iter().map(file).collect();
        return terminal::print_json(
            &json!({"dry_run": dry_run, "files": files, "command": words, "notes": job.notes}),
        );
    }
    let mut text = if dry_run {
        "Dry run: nothing was written.\n".to_owned()
    } else {
        String::new()
    };
    for change in changes
        .iter()
        .filter(|change| change.before.is_some() || change.after.is_some())
    {
        let why = change
            .kept
            .map(|why| format!(" ({why})"))
            .unwrap_or_default();
        text += &format!("{:9} {}{why}\n", change.action(), scope.shown(&change.path));
    }
    if installs {
        text += &format!("command:  {}\n", words.join(" "));
    } else if changes.iter().all(|change| change.before == change.after) {
        text += "Nothing to remove.\n";
    }
    text.extend(job.notes.iter().map(|note| format!("{note}\n")));
    if installs && !dry_run {
        let is_new = |change: &FileEdit| change.before.is_none() && change.after.is_some();
        if matches!(scope, InstallScope::Project(_)) && changes.iter().any(is_new) {
            text += "Commit these files to share them. With --user, none goes in the project.\n";
        }
        text += &format!("{}\n", client.then);
    }
    terminal.plain(&text)
}
