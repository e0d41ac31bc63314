//! The conversations of a repository, across its work trees, and the calls of morsel that their hooks have announced.
//!
//! A server or a shell often cannot say which conversation is calling. The hook that runs just before the call can, so
//! it leaves a note here, which [`identify`] matches with the call.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::command::CommandWords;
use super::files::{self, FileLock, age, now};
use super::ledger::{Ledger, forget_idle};
use super::step::OVERLAP_LIMIT;
use crate::base::conversation::{Caller, ConversationId, Via};
use crate::base::error::Result;
use crate::base::wording::clip_middle;
use crate::git::Repo;
use crate::patch::hex_digest;
use crate::source::Workspace;

/// A conversation that has been idle for longer is not counted as active.
pub(crate) const ACTIVE_LIMIT: Duration = Duration::from_secs(3600);
/// A conversation's time is only updated this often, so that most hooks need not write.
const SEEN_PRECISION: Duration = Duration::from_secs(60);
/// Of two like calls that were announced further apart than this, the earlier was probably refused.
const SAME_MOMENT: Duration = Duration::from_secs(30);
const MAX_CALLS: usize = 64;
const MAX_COMMAND_CHARS: usize = 2_000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Registry {
    conversations: BTreeMap<ConversationId, KnownConversation>,
    /// The oldest first.
    calls: Vec<AnnouncedCall>,
    /// The keys of the steps whose first hook ran out of time, for the second to tell. The oldest first.
    #[serde(default)]
    too_slow: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct KnownConversation {
    seen: u64,
    /// The folder that its last hook reported.
    folder: Option<PathBuf>,
    /// The top of the work tree of its last edit.
    last_edit: Option<PathBuf>,
    /// When it was last taken up again after its client had ended.
    resumed: Option<u64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct AnnouncedCall {
    key: String,
    conversation: ConversationId,
    time: u64,
    form: CallForm,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum CallForm {
    Shell {
        command: String,
        /// What the hook's variables named. A client that another agent started hands that one's name on to its shell.
        #[serde(default)]
        inherited: Option<String>,
    },
    Mcp {
        tool: String,
        arguments: String,
    },
}

/// The conversation of a call, and where its hooks have seen it at work.
pub(crate) struct Identity {
    pub id: ConversationId,
    /// The folder that its last hook reported.
    pub folder: Option<PathBuf>,
    /// The top of the work tree of its last edit.
    pub last_edit: Option<PathBuf>,
}

impl Registry {
    fn path(repo: &Repo) -> PathBuf {
        repo.shared_folder().join("conversations.json")
    }

    pub fn read(repo: &Repo) -> Self {
        let stored = files::load(&Self::path(repo));
        stored.ok().flatten().unwrap_or_default()
    }

    /// Changes the stored registry under its lock.
    pub fn update(repo: &Repo, change: impl FnOnce(&mut Self)) -> Result<()> {
        let _lock = FileLock::take(&repo.shared_folder().join("conversations.lock"))?;
        let stored: Self = files::load(&Self::path(repo))?.unwrap_or_default();
        let mut registry = stored.clone();
        change(&mut registry);
        registry.calls.retain(|call| age(call.time) < OVERLAP_LIMIT);
        let excess = registry.calls.len().saturating_sub(MAX_CALLS);
        registry.calls.drain(..excess);
        forget_idle(&mut registry.conversations, |known| known.seen);
        if registry == stored {
            return Ok(());
        }
        files::save(&Self::path(repo), &registry)
    }

    fn entry(&mut self, conversation: &ConversationId) -> &mut KnownConversation {
        let known = self.conversations.entry(conversation.clone()).or_default();
        if age(known.seen) > SEEN_PRECISION {
            known.seen = now();
        }
        known
    }

    pub fn note_folder(&mut self, conversation: &ConversationId, folder: &Path) {
        self.entry(conversation).folder = Some(folder.to_owned());
    }

    /// The folder that the conversation's last hook reported.
    pub fn folder(&self, conversation: &ConversationId) -> Option<PathBuf> {
        self.conversations.get(conversation)?.folder.clone()
    }

    pub fn note_edit(&mut self, conversation: &ConversationId, work_tree: &Path) {
        self.entry(conversation).last_edit = Some(work_tree.to_owned());
    }

    pub fn note_resumed(&mut self, conversation: &ConversationId) {
        self.entry(conversation).resumed = Some(now());
    }

    /// The conversations that were resumed after `time`.
    pub fn resumed_after(&self, time: u64) -> Vec<&ConversationId> {
        let mut resumed = Vec::new();
        for (conversation, known) in &self.conversations {
            if known.resumed > Some(time) {
                resumed.push(conversation);
            }
        }
        resumed
    }

    /// When a hook of the conversation last ran, to the minute.
    pub fn last_seen(&self, conversation: &ConversationId) -> Option<u64> {
        Some(self.conversations.get(conversation)?.seen)
    }

    /// Notes a shell command that is about to run, if it runs morsel. A subagent's may do so through a script, and has only
    /// its parent's name in its variables, so all of those are noted.
    pub fn announce_command(
        &mut self,
        key: &str,
        conversation: &ConversationId,
        command: &str,
        inherited: Option<&str>,
    ) {
        if CommandWords::of(command).runs_morsel() || conversation.parent().is_some() {
            let form = CallForm::Shell {
                command: clip_middle(command, MAX_COMMAND_CHARS).into_owned(),
                inherited: inherited.map(String::from),
            };
            self.announce(key, conversation, form);
        }
    }

    /// Notes a call that a client is about to send to morsel's server.
    pub fn announce_mcp_call(
        &mut self,
        key: &str,
        conversation: &ConversationId,
        tool: &str,
        arguments: &Value,
    ) {
        let form = CallForm::Mcp {
            tool: tool.to_owned(),
            arguments: digest_of(arguments),
        };
        self.announce(key, conversation, form);
    }

    fn announce(&mut self, key: &str, conversation: &ConversationId, form: CallForm) {
        self.withdraw(key);
        self.calls.push(AnnouncedCall {
            key: key.to_owned(),
            conversation: conversation.clone(),
            time: now(),
            form,
        });
    }

    /// Notes that an announced call has ended.
    pub fn withdraw(&mut self, key: &str) {
        self.calls.retain(|call| call.key != key);
        self.too_slow.retain(|slow| slow != key);
    }

    pub fn note_too_slow(&mut self, key: &str) {
        if self.too_slow.len() >= MAX_CALLS {
            self.too_slow.remove(0);
        }
        self.too_slow.push(key.to_owned());
    }

    pub fn was_too_slow(&self, key: &str) -> bool {
        self.too_slow.iter().any(|slow| slow == key)
    }

    /// The conversation of this name. Codex names a subagent to a server or a shell without its parent.
    fn named(&self, name: &str) -> ConversationId {
        let ending = format!("/{name}");
        let mut known = self.conversations.keys();
        match known.find(|known| known.as_str().ends_with(&ending)) {
            Some(subagent) => subagent.clone(),
            None => ConversationId::new(name),
        }
    }

    /// Whose a command line is that no hook announced, as a script's is, and whose variables name `parent`. A subagent's
    /// shell has the same variables, so it is whichever of them has a command running. With several, nothing tells.
    ///
    /// `in_shell` are the conversations with an open shell step in the call's work tree.
    fn runner_within(
        &self,
        parent: ConversationId,
        in_shell: Vec<&ConversationId>,
    ) -> Option<ConversationId> {
        let mut running = BTreeSet::from_iter(in_shell);
        for call in &self.calls {
            if matches!(call.form, CallForm::Shell { .. }) && age(call.time) < OVERLAP_LIMIT {
                running.insert(&call.conversation);
            }
        }
        running.retain(|conversation| parent.includes(conversation));
        match Vec::from_iter(running)[..] {
            [] => Some(parent),
            [only] => Some(only.clone()),
            _ => None,
        }
    }

    /// The conversations whose hooks may have announced this call.
    fn announcers(&self, caller: &Caller, tool: &str, arguments: &Value) -> Vec<&ConversationId> {
        let mut calls: Vec<_> = self.calls.iter().collect();
        calls.retain(|call| age(call.time) < OVERLAP_LIMIT);
        calls.retain(|call| match (&call.form, &caller.via) {
            (CallForm::Shell { command, .. }, Via::CommandLine(words)) => {
                CommandWords::of(command).runs_morsel()
                    && words.first().is_none_or(|first| command.contains(first))
            }
            (CallForm::Mcp { tool: named, .. }, Via::Mcp) => named == tool,
            _ => false,
        });
        let digest = digest_of(arguments);
        let is_this_very_call = |call: &AnnouncedCall| match (&call.form, &caller.via) {
            (CallForm::Shell { command, .. }, Via::CommandLine(words)) => {
                words.iter().all(|word| command.contains(word))
            }
            (CallForm::Mcp { arguments, .. }, _) => *arguments == digest,
            _ => false,
        };
        if let (Some(name), Via::CommandLine(_)) = (&caller.inherited, &caller.via) {
            // Another conversation may have a step open meanwhile, even with the same command. It can only have made
            // this call if its shell has this variable too. A name that no hook has used may just be out of date.
            let inherited = self.named(name);
            let is_known = self.conversations.contains_key(&inherited);
            calls.retain(|call| {
                let has_same_variable = matches!(&call.form, CallForm::Shell { inherited, .. } if *inherited == caller.inherited);
                inherited.includes(&call.conversation)
                    || (is_this_very_call(call) && (has_same_variable || !is_known))
            });
        }
        prefer(&mut calls, is_this_very_call);
        if let Some(name) = &caller.inherited {
            let inherited = self.named(name);
            prefer(&mut calls, |call| inherited.includes(&call.conversation));
        }
        let newest = calls.last().map_or(0, |call| call.time);
        calls.retain(|call| Duration::from_nanos(newest.saturating_sub(call.time)) < SAME_MOMENT);
        let conversations: BTreeSet<_> = calls.iter().map(|call| &call.conversation).collect();
        conversations.into_iter().collect()
    }
}

/// Keeps only the calls that `fits`, unless none does.
fn prefer(calls: &mut Vec<&AnnouncedCall>, fits: impl Fn(&AnnouncedCall) -> bool) {
    if calls.iter().any(|call| fits(call)) {
        calls.retain(|call| fits(call));
    }
}

/// A digest of JSON that does not depend on the order of its keys.
pub(crate) fn digest_of(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    hex_digest(&[sorted.to_string().as_bytes()])
}

/// The conversation that a call belongs to, if any is known. `arguments` are as the client sent them.
pub(crate) fn identify(
    workspace: &Workspace,
    caller: &Caller,
    tool: &str,
    arguments: &Value,
) -> Option<Identity> {
    let is_anonymous = caller.named.is_none() && caller.inherited.is_none();
    if is_anonymous && matches!(caller.via, Via::Library) {
        return None;
    }
    let registry = match workspace.repo() {
        Ok(repo) => Registry::read(&repo),
        Err(_) => Registry::default(),
    };
    let id = match &caller.named {
        Some(name) => registry.named(name),
        None => match registry.announcers(caller, tool, arguments)[..] {
            [announcer] => announcer.clone(),
            // The variable would name the parent of two subagents, whose lines are those of both.
            [_, _, ..] => return None,
            [] if matches!(caller.via, Via::CommandLine(_)) => {
                let parent = registry.named(caller.inherited.as_ref()?);
                let ledger = workspace.repo().map(|repo| Ledger::read(&repo));
                registry.runner_within(parent, ledger.unwrap_or_default().in_shell())?
            }
            [] => registry.named(caller.inherited.as_ref()?),
        },
    };
    log::debug!("the call belongs to the conversation {id:?}");
    let known = registry.conversations.get(&id).cloned().unwrap_or_default();
    Some(Identity {
        id,
        folder: known.folder,
        last_edit: known.last_edit,
    })
}

/// The conversations whose hooks have run within the last hour.
pub(crate) fn active(repo: &Repo) -> Vec<ConversationId> {
    let mut conversations = Registry::read(repo).conversations;
    conversations.retain(|_, known| age(known.seen) < ACTIVE_LIMIT);
    conversations.into_keys().collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn announcer(registry: &Registry, words: &str, inherited: Option<&str>) -> Option<String> {
        let caller = Caller {
            named: None,
            inherited: inherited.map(String::from),
            via: Via::CommandLine(words.split(' ').map(String::from).collect()),
        };
        match registry.announcers(&caller, "", &json!({}))[..] {
            [only] => Some(only.to_string()),
            _ => None,
        }
    }

    fn announce(registry: &mut Registry, name: &str, command: &str, inherited: Option<&str>) {
        registry.announce_command(name, &ConversationId::new(name), command, inherited);
    }

    #[test]
    fn commands_that_run_at_once_are_told_apart_by_their_words_or_not_at_all() {
        let mut registry = Registry::default();
        announce(&mut registry, "a/x", "morsel commit -m one", None);
        announce(&mut registry, "b", "morsel commit -m two", None);
        assert_eq!(announcer(&registry, "commit -m two", None).unwrap(), "b");
        assert_eq!(announcer(&registry, "commit", None), None);
        assert_eq!(announcer(&registry, "commit", Some("a")).unwrap(), "a/x");
    }

    #[test]
    fn another_conversation_claims_only_a_call_that_it_spells_and_whose_variable_it_has() {
        let mut registry = Registry::default();
        registry.entry(&ConversationId::new("a"));
        announce(&mut registry, "b", "morsel commit -m one; make", Some("b"));
        assert_eq!(announcer(&registry, "discard --since start", None), None);
        assert_eq!(announcer(&registry, "commit -m one", Some("a")), None);
        // The client of `b` runs in the shell of `a`.
        announce(&mut registry, "b", "morsel commit -m one; make", Some("a"));
        assert_eq!(announcer(&registry, "commit -m two", Some("a")), None);
        assert_eq!(
            announcer(&registry, "commit -m one", Some("a")).unwrap(),
            "b"
        );
    }

    #[test]
    fn a_script_is_run_by_the_one_of_the_family_that_has_a_command_running() {
        let parent = ConversationId::new("a");
        let runner = |registry: &Registry, in_shell| {
            Some(
                registry
                    .runner_within(parent.clone(), in_shell)?
                    .to_string(),
            )
        };
        let mut registry = Registry::default();
        announce(&mut registry, "b/x", "sh commit.sh", None);
        assert_eq!(announcer(&registry, "commit", None), None);
        assert_eq!(runner(&registry, vec![]).unwrap(), "a");
        announce(&mut registry, "a/x", "sh commit.sh", None);
        assert_eq!(runner(&registry, vec![]).unwrap(), "a/x");
        assert_eq!(runner(&registry, vec![&parent]), None);
        announce(&mut registry, "a/y", "make", None);
        assert_eq!(runner(&registry, vec![]), None);
    }
}
