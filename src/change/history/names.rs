//! Turns the caller's names for commits of this branch into commits. A SHA that morsel has since replaced stands for its
//! successor, so that one listing of the log serves for any number of rewrites.

use std::collections::{BTreeSet, HashMap};

use super::base::Base;
use crate::base::error::{Error, Result};
use crate::base::message::{Message, call, message};
use crate::base::wording::some_of;
use crate::change::write::journal::Journal;
use crate::change::write::operation::Successor;
use crate::git::{CommitObject, Objects, Oid, Repo, commit_name};

/// The fewest digits that are taken for a SHA.
const SHA_DIGITS: usize = 7;

pub(super) struct CommitNames<'a> {
    repo: &'a Repo,
    pub head: Oid,
    objects: Objects,
    /// Read from the journal when first needed.
    successors: Option<Vec<Successor>>,
    /// Each SHA that stood for its successor, as "OLD is now NEW".
    followed: BTreeSet<String>,
    /// Each word whose successor has other commits folded into it, with that successor.
    squashed: HashMap<String, CommitObject>,
}

impl<'a> CommitNames<'a> {
    pub fn new(repo: &'a Repo) -> Result<Self> {
        let mut objects = repo.objects()?;
        Ok(Self {
            repo,
            head: repo.existing_head(&mut objects)?,
            objects,
            successors: None,
            followed: BTreeSet::new(),
            squashed: HashMap::new(),
        })
    }

    /// The commit that each word names, which must be on the branch or have one successor there.
    pub fn on_branch<'w>(&mut self, words: &[&'w str]) -> Result<HashMap<&'w str, Oid>> {
        let mut found = Vec::new();
        for word in words {
            found.push(self.find(word)?);
        }
        let existing: Vec<_> = found.iter().flatten().collect();
        let elsewhere = self.repo.not_reached_by(&self.head, &existing)?;
        let mut named = HashMap::new();
        for (word, commit) in words.iter().zip(found) {
            let commit = match commit {
                Some(commit) if !elsewhere.contains(&commit) => commit,
                other => match self.successor(word, other.as_ref())? {
                    Some(successor) => successor,
                    None => return Err(self.not_on_branch(word)),
                },
            };
            named.insert(*word, commit);
        }
        Ok(named)
    }

    /// The commit that `word` names, anywhere, or its successor if it is off the branch and has one.
    pub fn anywhere(&mut self, word: &str) -> Result<Oid> {
        let found = self.find(word)?;
        if let Some(commit) = &found
            && self.repo.is_ancestor(commit, &self.head)?
        {
            return Ok(commit.clone());
        }
        match self.successor(word, found.as_ref())?.or(found) {
            Some(commit) => Ok(commit),
            None => self.repo.commit(word),
        }
    }

    /// The base that the caller gave. `root`, unless a ref has that name, is before the first commit.
    pub fn base(&mut self, word: &str) -> Result<Base> {
        if word == "root" {
            return Ok(Base::named(word, self.repo.find_commit(word)?));
        }
        Ok(Base::named(word, Some(self.anywhere(word)?)))
    }

    /// Whether `word` names a commit, or one that git has collected since morsel replaced it.
    pub fn is_commit(&mut self, word: &str) -> Result<bool> {
        Ok(self.find(word)?.is_some() || !self.replaced_by(word, None).is_empty())
    }

    /// For a word whose change is to be taken back or dropped: its successor must not hold other commits, which would go too.
    pub fn check_stands_alone(&self, word: &str) -> Result<()> {
        let Some(successor) = self.squashed.get(word) else {
            return Ok(());
        };
        Err(Error::invalid(
            format!(
                "{word} has since been squashed with other commits, into {}.",
                commit_name(successor)
            ),
            "Nothing was changed. Name that commit if all of it is meant, or else split it first.",
        ))
    }

    /// What the reply says of the SHAs that stood for their successors.
    pub fn note(&self) -> Option<Message> {
        if self.followed.is_empty() {
            return None;
        }
        Some(message!(
            "Rewritten since: {}.",
            some_of(self.followed.iter())
        ))
    }

    fn find(&mut self, word: &str) -> Result<Option<Oid>> {
        // A plan may have a thousand SHAs, which do not each need a process.
        if is_sha(word) {
            return self.objects.find_commit(word);
        }
        self.repo.find_commit(word)
    }

    /// Every commit that has taken the place of this one, in any number of rewrites, with the oldest step first.
    fn replaced_by(&mut self, word: &str, commit: Option<&Oid>) -> Vec<Successor> {
        let repo = self.repo;
        let all = self
            .successors
            .get_or_insert_with(|| Journal::new(repo).successors());
        let is_named = |old: &Oid| match commit {
            Some(commit) => old == commit,
            None => is_sha(word) && old.as_str().starts_with(word),
        };
        let mut steps: Vec<_> = all.iter().filter(|step| is_named(&step.old)).collect();
        let mut visited = BTreeSet::new();
        let mut next = 0;
        while let Some(&step) = steps.get(next) {
            if visited.insert(&step.new) {
                steps.extend(all.iter().filter(|later| later.old == step.new));
            }
            next += 1;
        }
        steps.into_iter().cloned().collect()
    }

    /// The one commit of the branch that has taken the place of this one, if any.
    fn successor(&mut self, word: &str, commit: Option<&Oid>) -> Result<Option<Oid>> {
        let steps = self.replaced_by(word, commit);
        let mut candidates = Vec::new();
        for step in &steps {
            if !candidates.contains(&step.new) {
                candidates.extend(self.objects.find_commit(step.new.as_str())?);
            }
        }
        let all: Vec<_> = candidates.iter().collect();
        let elsewhere = self.repo.not_reached_by(&self.head, &all)?;
        let mut present = Vec::new();
        for candidate in all {
            if !elsewhere.contains(candidate) {
                present.push(self.objects.commit(candidate)?);
            }
        }
        match (steps.first(), present.as_slice()) {
            (None, _) | (_, []) => Ok(None),
            (Some(first), [only]) => {
                self.followed
                    .insert(format!("{} is now {}", first.old.short(), only.oid.short()));
                let takes_in_others = |step: &Successor| {
                    let mut all = self.successors.iter().flatten();
                    all.any(|other| other.new == step.new && other.old != step.old)
                };
                if steps.iter().any(takes_in_others) {
                    self.squashed.insert(word.to_owned(), only.clone());
                }
                Ok(Some(only.oid.clone()))
            }
            (Some(first), several) => Err(Error::invalid(
                format!(
                    "{} has since become several commits: {}.",
                    first.old.short(),
                    some_of(several.iter().map(commit_name))
                ),
                "Nothing was changed. Name the one that you mean.",
            )),
        }
    }

    fn not_on_branch(&mut self, word: &str) -> Error {
        let commit = self
            .repo
            .commit(word)
            .and_then(|oid| self.objects.commit(&oid));
        match commit {
            Err(unknown) => unknown,
            Ok(commit) => Error::invalid(
                format!(
                    "{} is not on this branch, nor is any commit that morsel made of it.",
                    commit_name(&commit)
                ),
                message!(
                    "<git_log> lists the branch's commits. To copy this one onto it: {}.",
                    call("git_rewrite").with("partial", true).with(
                        "commits",
                        serde_json::json!([{"from": [commit.oid.short()], "pick": true}])
                    )
                ),
            ),
        }
    }
}

fn is_sha(word: &str) -> bool {
    (SHA_DIGITS..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}
