//! `git_list_conflicts` and `git_resolve`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::wording::{count, put, warnings};
use crate::change::{
    self, Choice, ConflictListing, ConflictRef, ConflictSet, Outcome, Resolution, ResolveRequest,
    Session, WantedConflicts,
};
use crate::git::SequenceStep;
use crate::patch::{Id, MergeSide};
use crate::reply::{Body, Page};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Lists the conflicts of a merge, rebase, cherry-pick, revert, `am` or stash pop, each with an ID and with what its two
/// sides did to the base. `current` is what is being built on, and `incoming` is what is being brought in.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
pub(super) struct ListConflicts {
    /// Only these files or folders.
    #[serde(default)]
    paths: Vec<String>,
    /// Only these conflicts.
    #[serde(default)]
    ids: Vec<String>,
    /// How many conflicts to skip, as `next` gives it.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. By default, the setting.
    max_tokens: Option<usize>,
}

impl Tool for ListConflicts {
    const INFO: Info = Info {
        name: "git_list_conflicts",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Reads,
        description: "List the conflicts of a merge, rebase or pick, with IDs and what each side changed.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let paths = cx.root().resolve_all(&self.paths)?;
        let conflicts = ConflictSet::read(&cx.repo()?, cx.root())?;
        let pager = cx.pager(self.max_tokens, |offset| Self {
            offset,
            ..self.clone()
        });
        change::list_conflicts(
            cx,
            &conflicts,
            &WantedConflicts {
                paths: &paths,
                ids: &self.ids,
                offset: self.offset,
            },
            &pager,
        )
    }
}

/// Settles conflicts, stages each file that has none left, and lists those that remain. Edits outside the conflicts are
/// kept, and `git_undo` takes the resolutions back.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Resolve {
    /// Each has `id` or `path`, and `take` or `text`.
    #[serde(default)]
    resolutions: Vec<ResolutionEntry>,
    /// Git's own step afterwards, with no editor. Undo takes back the commit of a merge, and no other step; but `skip`
    /// and `abort` first journal the edits that they would destroy.
    then: Option<SequenceStep>,
    /// Take sides even if a file then no longer parses.
    #[serde(default)]
    accept: bool,
    /// Check the resolutions, and change nothing.
    #[serde(default)]
    dry_run: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(in crate::tools) struct ResolutionEntry {
    /// One conflict.
    id: Option<String>,
    /// All the conflicts of a file or a folder. What merged cleanly stays.
    path: Option<String>,
    /// `both` puts the current side first. `worktree` takes a file as it was edited.
    take: Option<Take>,
    /// The lines to stand in the place of one conflict.
    text: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Take {
    Current,
    Incoming,
    Both,
    Base,
    Worktree,
}

#[derive(Serialize)]
struct ResolveReply {
    operation: Option<u64>,
    resolved: Vec<Id>,
    dry_run: bool,
    remaining: usize,
    warnings: Vec<Message>,
    #[serde(flatten)]
    listing: ConflictListing,
    #[serde(skip)]
    files: usize,
    /// The text names the operation of the resolutions and that of a merge's commit. `operation` is the later one.
    #[serde(skip)]
    resolving_operation: Option<u64>,
}

/// The fewest digits that name a conflict.
const MIN_ID_DIGITS: usize = 7;

pub(in crate::tools) fn resolutions(
    cx: &Context,
    entries: Vec<ResolutionEntry>,
) -> Result<Vec<Resolution>> {
    entries
        .into_iter()
        .map(|entry| entry.resolution(cx))
        .collect()
}

impl ResolutionEntry {
    fn resolution(self, cx: &Context) -> Result<Resolution> {
        let of = match (self.id, self.path) {
            (Some(id), None) if id.len() >= MIN_ID_DIGITS => ConflictRef::Id(id),
            (None, Some(path)) if !path.is_empty() => ConflictRef::Path(cx.root().resolve(&path)?),
            _ => {
                return Err(Error::invalid(
                    message!("A resolution needs an `id` or a `path`, and not both."),
                    message!("<git_list_conflicts> has them."),
                ));
            }
        };
        let choice = match (self.take, self.text) {
            (None, Some(text)) => Choice::Text(text),
            (Some(Take::Current), None) => Choice::Side(MergeSide::Current),
            (Some(Take::Incoming), None) => Choice::Side(MergeSide::Incoming),
            (Some(Take::Base), None) => Choice::Side(MergeSide::Base),
            (Some(Take::Both), None) => Choice::Both,
            (Some(Take::Worktree), None) => Choice::WorkTree,
            _ => {
                return Err(Error::invalid(
                    message!("The resolution for {} needs `take` or `text`.", of),
                    "Give one of them.",
                ));
            }
        };
        Ok(Resolution { of, choice })
    }
}

impl Tool for Resolve {
    const INFO: Info = Info {
        name: "git_resolve",
        aliases: &[],
        toolset: "stage",
        effect: Effect::Replaces,
        description: "Settle conflicts by id or path and stage them; then continues, skips or aborts with no editor.",
    };

    fn run(self, cx: &Context) -> Result<Page<impl Body>> {
        let session = Session::new(cx, self.dry_run)?;
        match (self.resolutions.is_empty(), self.then) {
            (true, None) => {
                return Err(Error::invalid(
                    "There is nothing to do.",
                    message!("Give `resolutions`, or `then`."),
                ));
            }
            (false, Some(SequenceStep::Skip | SequenceStep::Abort)) => {
                return Err(Error::invalid(
                    "To skip or abort would throw the resolutions away.",
                    "Leave out one of them.",
                ));
            }
            _ => {}
        }
        let request = ResolveRequest {
            resolutions: resolutions(cx, self.resolutions)?,
            then: self.then,
            accept: self.accept,
        };
        let outcome = change::resolve(&session, &request)?;
        let mut page = listing(cx, &outcome.conflicts)?.notes(outcome.notes);
        if let Some(number) = outcome.merge_commit
            && let Some(sha) = outcome
                .commits
                .first()
                .and_then(|commit| commit.sha.as_ref())
        {
            page = page.note(format!(
                "Committed the merge as {} (operation {number}).",
                sha.short()
            ));
        }
        Ok(page.map(|listing| ResolveReply {
            operation: outcome.merge_commit.or(outcome.operation),
            resolving_operation: outcome.operation,
            resolved: outcome.applied,
            dry_run: self.dry_run,
            remaining: listing.total,
            warnings: outcome.warnings.to_vec(),
            listing,
            files: outcome.paths.len(),
        }))
    }
}

impl Body for ResolveReply {
    fn messages(&mut self) -> Vec<&mut Message> {
        self.warnings.iter_mut().collect()
    }

    fn own_warnings(&self) -> String {
        warnings(&self.warnings)
    }

    fn write(&self, out: &mut String) {
        let what = format!(
            "{} in {}",
            count(self.resolved.len(), "conflict"),
            count(self.files, "file")
        );
        match self.resolving_operation {
            _ if self.dry_run => put!(
                out,
                "Dry run: would resolve {what}. Nothing was changed, so these are all:"
            ),
            Some(operation) => put!(out, "Resolved {what} (operation {operation})."),
            None => {}
        }
        out.push_str(&self.own_warnings());
        if self.remaining > 0 || self.listing.in_progress.is_some() || self.dry_run {
            self.listing.write(out);
        }
    }
}

/// The first conflicts, leaving room for the rest of a reply.
fn listing(cx: &Context, conflicts: &ConflictSet) -> Result<Page<ConflictListing>> {
    let pager = cx.pager(None, |offset| ListConflicts {
        offset,
        ..ListConflicts::default()
    });
    let pager = pager.within(pager.budget.at_most(pager.budget.room() * 3 / 4));
    change::list_conflicts(cx, conflicts, &WantedConflicts::default(), &pager)
}

/// Fails with the conflicts of a write that merged in memory, if it left any.
pub(in crate::tools) fn check_settled(
    cx: &Context,
    outcome: &Outcome,
    mut hint: Message,
) -> Result<()> {
    let ConflictSet { files, pending, .. } = &outcome.conflicts;
    if files.is_empty() {
        return Ok(());
    }
    let later = (*pending > 0).then(|| {
        format!(
            "Pending, until those are settled: {} to the same files.",
            count(*pending, "later change")
        )
    });
    let page = listing(cx, &outcome.conflicts)?
        .note(later)
        .notes(outcome.notes.clone());
    let message = format!("Nothing was changed: {}", page.text_of_body().trim_end());
    let is_uncommitted = files.iter().any(|file| {
        file.commit
            .as_ref()
            .is_some_and(|name| name.starts_with("the "))
    });
    if is_uncommitted {
        hint.push_sentence("A conflict in uncommitted work needs its ID.");
    }
    let mut regions = files
        .iter()
        .flat_map(|file| &file.text)
        .flat_map(|text| &text.regions);
    if regions.any(|region| region.is_base_known && region.sides.base.len() == 0) {
        hint.push_sentence("Where the sides only add lines, taking \"both\" keeps them all.");
    }
    let mut error = ErrorKind::Conflict.error(message, hint);
    let details = [
        (
            "conflicts",
            serde_json::json!(page.body)["conflicts"].take(),
        ),
        ("pending", (*pending).into()),
    ];
    error.details = Some(Box::new(
        details
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .collect(),
    ));
    Err(error)
}
