//! The summary of a tree that is too long for a brief reply. It opens the folders where the source is, and counts the
//! others' files by role. A tree of several packages goes by package instead.

use std::collections::BTreeMap;

use super::packages::{PackageTable, readme};
use super::tree_rows::{FileTree, TreeLeaf, TreeRow};
use crate::base::message::message;
use crate::base::wording::count;
use crate::git::Activity;
use crate::read::manifests::entry_points;
use crate::reply::{Budget, Fold, Page, Pager, unfold};
use crate::source::role::{Role, by_role, tally_roles};
use crate::source::{Kind, Workspace};

/// A tree is only the way to the next call, so it gets less than other summaries.
const SUMMARY_TOKENS: usize = 700;
const NOTES_COST: usize = 200;

/// A summary gives the size only of a file that is too long to read whole without a thought.
const NOTABLE_BYTES: u64 = 20_000;

const MAIN_PACKAGES: usize = 12;

struct TreeSummary<'a> {
    /// The reply without its entries.
    blank: FileTree,
    pager: &'a Pager<'a>,
    totals: BTreeMap<Role, usize>,
    /// Source, if there is any.
    leading_role: Option<Role>,
    /// The listed folder with its final `/`.
    prefix: &'a [u8],
}

/// `levels` is how deep the caller lets the tree go.
pub(super) fn summary(
    workspace: &Workspace,
    mut blank: FileTree,
    mut leaves: Vec<TreeLeaf>,
    levels: usize,
    pager: &Pager,
) -> Page<FileTree> {
    let paths: Vec<_> = leaves.iter().map(|leaf| &leaf.path).collect();
    let (roles, activity) = workspace.with_activity(|| workspace.roles(&paths));
    blank.entry_points = entry_points(workspace, &paths, &roles);
    let packages = match levels {
        usize::MAX => PackageTable::of(workspace, &paths, &roles),
        _ => None,
    };
    blank.readme = readme(&paths, &blank.folder);
    for (leaf, role) in leaves.iter_mut().zip(roles) {
        if leaf.kind != Kind::Folder {
            leaf.role = Some(role);
            leaf.size = leaf.size.filter(|size| *size >= NOTABLE_BYTES);
        }
    }
    let totals = tally_roles(leaves.iter().filter_map(|leaf| leaf.role));
    let prefix = Fold::<TreeLeaf>::prefix_of(&blank.folder);
    let summary = TreeSummary {
        blank,
        pager,
        leading_role: totals.keys().next().copied(),
        totals,
        prefix: &prefix,
    };
    let top = Fold::new(&prefix, &leaves).children();
    match packages {
        Some(packages) => summary.by_package(top, &packages),
        None => summary.by_folder(top, levels, &activity),
    }
}

impl TreeSummary<'_> {
    fn by_folder(
        &self,
        top: Vec<Fold<TreeLeaf>>,
        levels: usize,
        activity: &Activity,
    ) -> Page<FileTree> {
        let budget = self.pager.summary_budget().at_most(SUMMARY_TOKENS);
        let all_top = top.len();
        let top = self.worth_listing(top, budget.at_most(budget.room() / 2));
        let unlisted_top = all_top - top.len();
        // Opening a folder is worth what it holds of the leading role, busy files above all, for each line that it takes.
        let priority = |fold: &Fold<TreeLeaf>, children: &[Fold<TreeLeaf>]| {
            let leading = fold
                .entries
                .iter()
                .filter(|leaf| leaf.role == self.leading_role);
            let worth: f64 = leading
                .map(|leaf| 1.0 + 4.0 * activity.of(&leaf.path))
                .sum();
            let may_open = worth > 0.0 && fold.level < levels;
            may_open.then(|| (1000.0 * worth / (children.len() as f64).sqrt()) as u64)
        };
        let room = budget.less(self.cost(&top, budget) + NOTES_COST).room();
        let mut opened = unfold(top, room, priority, |_, children| {
            self.cost(children, budget)
        });
        let all = unlisted_top + opened.len();
        opened.retain(|fold| self.is_told(fold));
        self.pager.summary(0, opened.len(), |shown| {
            self.page(&opened[..shown], all - shown)
        })
    }

    /// The top of the tree, the main packages in full, and as many others by name as fit.
    fn by_package(&self, top: Vec<Fold<TreeLeaf>>, packages: &PackageTable) -> Page<FileTree> {
        let budget = self.pager.summary_budget();
        let all_top = top.len();
        let mut top = self.worth_listing(top, budget.at_most(budget.room() / 6));
        top.sort_by_key(|fold| &fold.entries[0].path);
        let page_of = |described: usize, named: usize| {
            let mut page = self.page(&top, all_top - top.len());
            page.body.packages = Some(packages.listing(described, named));
            page
        };
        let for_described = budget.at_most(budget.room() * 2 / 3);
        let described = for_described.largest(packages.rows.len().min(MAIN_PACKAGES), |count| {
            page_of(count, 0).text()
        });
        self.pager
            .summary(0, packages.rows.len() - described, |named| {
                page_of(described, named)
            })
    }

    fn page(&self, folds: &[Fold<TreeLeaf>], unlisted: usize) -> Page<FileTree> {
        let entries = folds.iter().map(TreeRow::of).collect();
        let page = Page::new(FileTree {
            entries,
            ..self.blank.clone()
        })
        .note(message!(
            "A summary of {}: {}. Give a folder as `path` to list it.",
            count(self.totals.values().sum(), "file"),
            by_role(&self.totals)
        ));
        if unlisted == 0 {
            return page;
        }
        page.note(format!(
            "Not listed: {unlisted} more files and folders beside these."
        ))
    }

    /// The top-level entries that are told, as far as they fit. Loose files may not crowd out the folders.
    fn worth_listing<'f>(
        &self,
        mut top: Vec<Fold<'f, TreeLeaf>>,
        budget: Budget,
    ) -> Vec<Fold<'f, TreeLeaf>> {
        top.retain(|fold| self.is_told(fold));
        if self.cost(&top, budget) > budget.room() {
            top.sort_by_cached_key(|fold| {
                (
                    fold.folder.is_none(),
                    fold.entries.iter().filter_map(|leaf| leaf.role).min(),
                )
            });
            let counts: Vec<_> = (1..=top.len().min(budget.room())).collect();
            top.truncate(
                counts.partition_point(|count| self.cost(&top[..*count], budget) <= budget.room()),
            );
        }
        top
    }

    /// What is hidden, and the loose files further down, are only counted unless they have the leading role.
    fn is_told(&self, fold: &Fold<TreeLeaf>) -> bool {
        let is_hidden = fold.entries[0].path.as_bytes()[self.prefix.len()..].starts_with(b".");
        let is_loose_below = fold.folder.is_none() && fold.level > 1;
        !(is_hidden || is_loose_below)
            || fold
                .entries
                .iter()
                .any(|leaf| leaf.role == self.leading_role)
    }

    fn cost(&self, folds: &[Fold<TreeLeaf>], budget: Budget) -> usize {
        let level = folds.first().map_or(0, |fold| fold.level);
        TreeRow::cost(
            folds.iter().filter(|fold| self.is_told(fold)),
            level,
            budget,
        )
    }
}
