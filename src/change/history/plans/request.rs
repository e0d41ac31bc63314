//! A request to rewrite a branch, and the commits that its words name.

use std::collections::HashMap;

use super::picks::{self, Pick, PickOptions};
use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::change::history::base::Base;
use crate::change::history::names::CommitNames;
use crate::change::history::plan::HistoryOptions;
use crate::change::history::stack::{MergeTreatment, Stack};
use crate::change::ops::session::Attempt;
use crate::change::plan::selection::{IdIndex, SelectedId};
use crate::git::Oid;
use crate::patch::PatchRef;

/// How far back a partial plan with no base looks for the commits of its patches, each time that it has not found them.
const SEARCHED_COMMITS: [usize; 3] = [4, 32, 256];

pub(crate) struct RewriteRequest {
    pub base: Option<String>,
    pub onto: Option<String>,
    /// The oldest first. `None` keeps all that are not dropped.
    pub commits: Option<Vec<RequestedCommit>>,
    /// SHAs and patch IDs whose changes leave the branch, and stay in the work tree.
    pub drop: Vec<String>,
    /// Whether the commits that the request does not name stay as they are.
    pub partial: bool,
    /// Whether each commit that is marked as a fix joins the one that it names. There are no `commits` then.
    pub autosquash: bool,
    pub picks: PickOptions,
    pub options: HistoryOptions,
}

pub(crate) struct RequestedCommit {
    /// Whole commits, less the patches that any entry names.
    pub from: Vec<String>,
    /// Whether `from` may name commits from elsewhere, which are copied.
    pub pick: bool,
    pub ids: Vec<PatchRef>,
    pub message: Option<String>,
    /// In a partial plan, the commit that it goes before.
    pub before: Option<String>,
    /// In a partial plan, the commit that it goes after.
    pub after: Option<String>,
}

impl RequestedCommit {
    /// Whether it takes one commit as it is and where it is, with at most a new message. Only such an entry can be for a
    /// commit beside the line of the others.
    pub(super) fn only_rewords(&self) -> bool {
        self.from.len() == 1 && self.ids.is_empty() && self.before.is_none() && self.after.is_none()
    }
}

/// What the words of a request name.
pub(super) struct Named<'a> {
    /// The commits of the branch.
    pub own: HashMap<&'a str, Oid>,
    /// The commits to copy, by the index of their entry and their word. A range names several.
    pub picked: HashMap<(usize, &'a str), Vec<Pick>>,
    pub dropped_commits: Vec<Oid>,
    pub dropped_patches: Vec<PatchRef>,
}

impl RewriteRequest {
    pub(super) fn entries(&self) -> &[RequestedCommit] {
        self.commits.as_deref().unwrap_or_default()
    }

    pub(super) fn named(&self, attempt: &Attempt, names: &mut CommitNames) -> Result<Named<'_>> {
        let mut words = Vec::new();
        let mut picked = HashMap::new();
        for (index, entry) in self.entries().iter().enumerate() {
            for word in &entry.from {
                // Alone, a commit is copied even if the branch has it, as one that was reverted. Beside others, a
                // commit of the branch is the one that they are folded into.
                let is_picked = entry.pick
                    && (entry.from.len() == 1 && self.partial
                        || picks::is_range(word)
                        || !attempt
                            .repo
                            .is_ancestor(&attempt.repo.commit(word)?, &names.head)?);
                if is_picked {
                    picked.insert(
                        (index, word.as_str()),
                        picks::to_pick(attempt.repo, word, &self.picks)?,
                    );
                } else {
                    words.push(word.as_str());
                }
            }
            words.extend(entry.before.iter().chain(&entry.after).map(String::as_str));
        }
        let mut dropped_words = Vec::new();
        let mut dropped_patches = Vec::new();
        for word in &self.drop {
            match PatchRef::parse(word) {
                Ok(id) if !names.is_commit(word)? => dropped_patches.push(id),
                _ => dropped_words.push(word.as_str()),
            }
        }
        words.extend(&dropped_words);
        let own = names.on_branch(&words)?;
        for word in &dropped_words {
            names.check_stands_alone(word)?;
        }
        Ok(Named {
            dropped_commits: dropped_words.iter().map(|word| own[word].clone()).collect(),
            own,
            picked,
            dropped_patches,
        })
    }

    /// Where the commits that may change begin. A partial plan begins at the earliest that it names.
    pub(super) fn base(
        &self,
        attempt: &mut Attempt,
        names: &mut CommitNames,
        named: &Named,
    ) -> Result<Base> {
        let repo = attempt.repo;
        if let Some(base) = &self.base {
            return names.base(base);
        }
        if let Some(onto) = &self.onto {
            return Ok(Base::named(onto, Some(repo.commit(onto)?)));
        }
        if !self.partial {
            return Base::usual(repo);
        }
        let mut commits: Vec<_> = named.own.values().cloned().collect();
        let ids = self
            .entries()
            .iter()
            .flat_map(|entry| &entry.ids)
            .chain(&named.dropped_patches);
        commits.extend(earliest_with(attempt, &names.head, ids.cloned().collect())?);
        if commits.is_empty() {
            return Ok(Base::named("HEAD", Some(names.head.clone())));
        }
        Base::before(repo, &commits)
    }

    pub(super) fn stack(&self, attempt: &Attempt, base: &Base, named: &Named) -> Result<Stack> {
        if self.onto.is_some() {
            return Stack::open(attempt.repo, base, MergeTreatment::Flattened);
        }
        let mut through = named.dropped_commits.clone();
        for entry in self.entries().iter().filter(|entry| !entry.only_rewords()) {
            let words = entry.from.iter().chain(&entry.before).chain(&entry.after);
            through.extend(
                words
                    .filter_map(|word| named.own.get(word.as_str()))
                    .cloned(),
            );
        }
        let also: Vec<_> = named.own.values().cloned().collect();
        let shape = MergeTreatment::Kept {
            through: &through,
            also: &also,
        };
        Stack::open(attempt.repo, base, shape)
    }
}

/// The earliest of the branch's last commits that have these patches.
fn earliest_with(attempt: &mut Attempt, head: &Oid, ids: Vec<PatchRef>) -> Result<Option<Oid>> {
    if ids.is_empty() {
        return Ok(None);
    }
    let ids: Vec<_> = ids.into_iter().map(SelectedId::anywhere).collect();
    for most in SEARCHED_COMMITS {
        let commits = attempt.repo.own_commits(head, most)?;
        let (owners, files): (Vec<_>, Vec<_>) = attempt
            .loader
            .files_of_commits(&commits)?
            .into_iter()
            .unzip();
        let index = IdIndex::new(&files, &|_| true);
        let places = ids.iter().map(|id| index.find(&files, id));
        let places = places.collect::<Result<Option<Vec<_>>>>()?;
        if let Some((first, _)) = places.into_iter().flatten().min() {
            return Ok(Some(commits[owners[first]].oid.clone()));
        }
    }
    Err(ErrorKind::Stale.error(
        "The branch's last commits do not have every patch that the plan names.",
        message!(
            "<git_list_patches> with `revision` has a commit's IDs; a rewrite may give them new ones. For an old \
             commit, give `base`."
        ),
    ))
}
