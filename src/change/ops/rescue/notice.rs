//! What the agent is told of a loss: only work that its conversation did not write, and that is now nowhere.

use std::collections::HashSet;

use bstr::ByteSlice;

use super::files::removed_ignored;
use super::findings::{GoneWork, LostThing, LostThings};
use crate::base::control::Control;
use crate::base::conversation::ConversationId;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{clip, some_of};
use crate::conversation::{Author, Authorship, GoingLines, ShellRun};
use crate::git::short_name;
use crate::source::Workspace;

const MESSAGE_CHARS: usize = 60;

#[derive(Default)]
pub(super) struct Notice {
    /// A sentence for each kind of thing that an undo brings back.
    sentences: Vec<String>,
    /// A sentence on the files that nothing brings back.
    unkept: Option<String>,
}

impl Notice {
    pub fn of(workspace: &Workspace, run: &ShellRun, findings: &LostThings) -> Result<Self> {
        let mut notice = Self::default();
        let has_gone_work = findings.files.iter().any(|found| !found.gone.is_empty())
            || findings.stashes.iter().any(|found| !found.gone.is_empty())
            || findings.tips.iter().any(|found| !found.gone.is_empty());
        if !has_gone_work && findings.unkept.is_empty() {
            return Ok(notice);
        }
        // The hook's deadline may have passed, and the conversation's own work must not seem another's for that.
        let mut patient = workspace.clone();
        patient.control = Control::default();
        let mut judge = OwnWork::new(&patient, &run.conversation);
        // Comparing lines is slow, and a conversation may remove thousands of its own files at once.
        let shared = findings
            .files
            .iter()
            .filter(|found| !judge.has_changed_alone(&found.thing));
        let files = judge.foreign(shared.collect::<Vec<_>>());
        notice.add(
            "removed uncommitted work",
            files.iter().map(|path| path.to_string()),
        );
        let stashes = judge.foreign(&findings.stashes);
        let messages = stashes
            .iter()
            .map(|stash| format!("{:?}", clip(&stash.message, MESSAGE_CHARS)));
        notice.add("dropped stashed work", messages);
        let tips = judge.foreign(&findings.tips);
        let names = tips
            .iter()
            .map(|tip| format!("{} was at {}", short_name(&tip.name), tip.commit.short()));
        notice.add("dropped committed work", names);

        let mut unkept = findings.unkept.clone();
        unkept.retain(|path| !judge.has_changed_alone(path) && !judge.has_built(run, path));
        // Cleaning a build is no news by itself. But an undo must not seem to bring back more than it does.
        if notice.offers_undo() || !unkept.is_empty() {
            unkept.extend(removed_ignored(workspace.root(), run, false));
        }
        if !unkept.is_empty() {
            notice.unkept = Some(format!(
                "The command destroyed what is ignored, denied, very large or another repository, of which morsel keeps no copy: {}.",
                some_of(unkept.iter())
            ));
        }
        Ok(notice)
    }

    fn add(&mut self, deed: &str, names: impl ExactSizeIterator<Item = String>) {
        if names.len() > 0 {
            let names = some_of(names);
            let sentence = format!("That {deed} which this conversation did not write: {names}.");
            self.sentences.push(sentence);
        }
    }

    /// Whether the agent is told of the operation.
    pub fn offers_undo(&self) -> bool {
        !self.sentences.is_empty()
    }

    /// `operation` is the number that the loss has in the journal.
    pub fn text(mut self, operation: Option<u64>) -> Option<String> {
        if self.offers_undo()
            && let Some(number) = operation
        {
            let offer = format!("If that was not intended, `morsel undo {number}` brings it back.");
            self.sentences.push(offer);
        }
        self.sentences.extend(self.unkept);
        Some(self.sentences.join(" ")).filter(|text| !text.is_empty())
    }
}

/// Decides whether work is a conversation's own.
struct OwnWork<'a> {
    authorship: Option<Authorship>,
    conversation: &'a ConversationId,
    /// The files that it only moved to their place.
    brought_in: HashSet<RelPath>,
}

impl<'a> OwnWork<'a> {
    fn new(workspace: &Workspace, conversation: &'a ConversationId) -> Self {
        // If the steps cannot be read, no work is known to be the conversation's own.
        let mut authorship = Authorship::read(workspace).ok();
        let brought_in = authorship.as_mut().map(|it| it.brought_in_by(conversation));
        Self {
            authorship,
            conversation,
            brought_in: brought_in.unwrap_or_default(),
        }
    }

    /// The things that had work of another hand's which is now nowhere.
    fn foreign<'f, T: 'f>(
        &mut self,
        findings: impl IntoIterator<Item = &'f LostThing<T>>,
    ) -> Vec<&'f T> {
        let mut foreign = Vec::new();
        for finding in findings {
            if !finding.gone.iter().all(|work| self.is_own(work)) {
                foreign.push(&finding.thing);
            }
        }
        foreign
    }

    fn is_own(&mut self, work: &GoneWork) -> bool {
        let Some(authorship) = &mut self.authorship else {
            return false;
        };
        // An empty file has no work in it.
        if work.is_new_file && work.bytes.is_empty() {
            return true;
        }
        if self.brought_in.contains(&work.path) {
            return false;
        }
        let put_away = authorship.put_away_by(self.conversation, &work.path);
        if work.lines.is_empty() && put_away.versions.contains(&work.bytes) {
            return true;
        }
        if work.lines.is_empty() {
            return authorship.changed_only_by(&work.path, self.conversation);
        }
        let gone = GoingLines {
            indexes: &work.lines,
            replaced_by: &[],
        };
        let Ok(authors) = authorship.of_lines(&work.path, &work.bytes, &gone) else {
            return false;
        };
        if authors.has_rewritten_another_than(self.conversation) {
            return false;
        }
        // A new file that appeared during the conversation's own long command is most likely that command's output.
        let is_own = |author: &Author| {
            author.is(self.conversation) || (work.is_new_file && author.may_be(self.conversation))
        };
        let texts: Vec<_> = work.bytes.lines().collect();
        let written = authorship.ever_written_by(self.conversation, &work.path);
        let is_own_text = |text: &&[u8]| put_away.lines.contains(*text) || written.contains(text);
        work.lines.iter().all(|index| {
            authors.writers.get(*index).is_some_and(is_own)
                || texts.get(*index).is_some_and(is_own_text)
        })
    }

    /// Whether `path` is ignored, and is likely the output of one of the conversation's commands from before it was.
    fn has_built(&self, run: &ShellRun, path: &RelPath) -> bool {
        let entry = run.before.ignored.get(path);
        let authorship = self.authorship.as_ref();
        entry.is_some_and(|entry| !entry.is_denied)
            && authorship.is_some_and(|it| it.may_have_written_in(path, self.conversation))
    }

    fn has_changed_alone(&self, path: &RelPath) -> bool {
        let authorship = self.authorship.as_ref();
        authorship.is_some_and(|authorship| authorship.changed_only_by(path, self.conversation))
            && !self.brought_in.contains(path)
    }
}
