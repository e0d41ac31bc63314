//! Turns a plan's drafts into a graph of new commits, merging wherever a tree is not known yet.

use std::collections::{HashMap, HashSet};

use crate::base::error::{Error, ErrorKind, Result};
use crate::change::history::graph::{Graph, Node};
use crate::change::history::plan::{Draft, DraftContent, Model, Plan, PlanKind};
use crate::change::merging::Replay;
use crate::git::{CommitObject, Oid, commit_name};
use crate::patch::Merge;

/// What the branch becomes.
pub(in crate::change::history) struct NewBranch {
    pub graph: Graph,
    pub tip: Node,
    /// The commit of each draft that has one, with its model.
    pub line: Vec<(Model, Node)>,
    /// The commits of the drafts that had nothing to add.
    pub emptied: Vec<CommitObject>,
    /// Each tree that git would check out on the way, after the present one.
    pub route: Vec<Oid>,
}

pub(in crate::change::history) fn new_branch(
    replay: &mut Replay,
    plan: &Plan,
) -> Result<NewBranch> {
    let start = match plan.start() {
        Some(start) => Some(Node::old(&replay.commit(start)?)),
        None => None,
    };
    let mut builder = BranchBuilder {
        plan,
        graph: Graph::default(),
        tip: start.clone(),
        start,
        line: Vec::new(),
        emptied: Vec::new(),
        route: Vec::new(),
    };
    builder.route.push(builder.tree(replay));
    replay.expect(plan.changes().cloned().collect());
    for (index, draft) in plan.drafts.iter().enumerate() {
        let progress = format!("Replaying commit {} of {}", index + 1, plan.drafts.len());
        replay.writer.control().report(&progress);
        builder.add(replay, draft)?;
    }
    builder.place_those_that_are_gone(&plan.stack.range);
    builder.place_each_after_those_before_it();
    let Some(tip) = builder.tip else {
        return Err(Error::invalid(
            "The plan leaves the branch with no commit.",
            "Keep at least one.",
        ));
    };
    Ok(NewBranch {
        graph: builder.graph,
        tip,
        line: builder.line,
        emptied: builder.emptied,
        route: builder.route,
    })
}

struct BranchBuilder<'a> {
    plan: &'a Plan<'a>,
    graph: Graph,
    /// `None` before a root commit.
    start: Option<Node>,
    tip: Option<Node>,
    line: Vec<(Model, Node)>,
    emptied: Vec<CommitObject>,
    route: Vec<Oid>,
}

impl BranchBuilder<'_> {
    fn tree(&self, replay: &Replay) -> Oid {
        match &self.tip {
            Some(tip) => tip.tree.clone(),
            None => replay.writer.empty_tree(),
        }
    }

    fn add(&mut self, replay: &mut Replay, draft: &Draft) -> Result<()> {
        let model = &draft.model;
        let mut parents = self.parents(replay, model)?;
        let tree = match &draft.content {
            DraftContent::Tree(tree) => tree.clone(),
            DraftContent::MergeOf { commit, base, name } => {
                parents.push(Node::old(&replay.commit(commit)?));
                let commits = Merge {
                    base,
                    current: &self.plan.stack.head.oid,
                    incoming: commit,
                };
                replay.merge_commits(name, commits)?
            }
            DraftContent::Changes(parts) => {
                let mut tree = self.tree(replay);
                for part in parts {
                    let trees = Merge {
                        base: &part.trees.before,
                        current: &tree,
                        incoming: &part.trees.after,
                    };
                    tree = replay.apply(&part.name, trees)?;
                    self.route.push(tree.clone());
                }
                // As in git, the copy of a commit that never had changes stays. One with no parts left has a twin.
                let had_changes = self.plan.kind == PlanKind::Revert
                    || parts
                        .iter()
                        .any(|part| part.trees.before != part.trees.after);
                if let [parent] = &parents[..]
                    && parent.tree == tree
                    && (had_changes || parts.is_empty())
                {
                    self.graph.place(&model.replaces, parent);
                    if had_changes {
                        self.emptied.push(model.like.clone());
                    }
                    return Ok(());
                }
                tree
            }
        };
        self.route.push(tree.clone());
        let node = self.graph.add(model.clone(), tree, parents);
        // Git does not check out the commits at the start of a rebase that stay as they are.
        if self.graph.commits.is_empty() {
            self.route = vec![node.tree.clone()];
        }
        self.line.push((model.clone(), node.clone()));
        self.tip = Some(node);
        Ok(())
    }

    /// The latest commit, and for a new version of a merge also the new versions of its other parents.
    fn parents(&mut self, replay: &mut Replay, model: &Model) -> Result<Vec<Node>> {
        let stack = self.plan.stack;
        let merge = &model.like;
        let is_kept_merge = merge.is_merge() && model.replaces_only_its_like();
        let (Some(index), Some(tip), true) =
            (stack.index_of(&merge.oid), self.tip.clone(), is_kept_merge)
        else {
            return Ok(self.tip.iter().cloned().collect());
        };
        self.place_those_that_are_gone(&stack.commits[..index]);
        let mut parents = Vec::new();
        for parent in &merge.parents {
            if Some(parent) == stack.parent_of(index) {
                parents.push(tip.clone());
                continue;
            }
            let side = self.side_of(merge, parent)?;
            replay_commits(replay, &mut self.graph, &side, &self.plan.side_messages)?;
            parents.push(place_of(replay, &self.graph, parent)?);
        }
        Ok(parents)
    }

    /// The commits beside the line that lead to this parent of `merge`, each after its parents.
    fn side_of(&self, merge: &CommitObject, parent: &Oid) -> Result<Vec<CommitObject>> {
        let stack = self.plan.stack;
        let mut wanted = HashSet::from([parent]);
        let mut side = Vec::new();
        for commit in stack.range.iter().rev() {
            if !wanted.contains(&commit.oid) || self.graph.places.contains_key(&commit.oid) {
                continue;
            }
            if stack.index_of(&commit.oid).is_some() {
                return Err(ErrorKind::Conflict.error(
                    format!(
                        "The other side of the merge {} builds on {}.",
                        commit_name(merge),
                        commit_name(commit)
                    ),
                    "Keep that commit before the merge.",
                ));
            }
            wanted.extend(&commit.parents);
            side.push(commit.clone());
        }
        side.reverse();
        Ok(side)
    }

    /// A branch at an old commit also had all the commits before it. So where a commit was folded or moved down, its place
    /// is not its new version, but the first new commit that has all of those too.
    fn place_each_after_those_before_it(&mut self) {
        let mut positions = HashMap::new();
        for (position, (_, node)) in self.line.iter().enumerate() {
            positions.insert(&node.id, position);
        }
        let mut furthest = None;
        for commit in &self.plan.stack.commits {
            let Some(place) = self.graph.places.get_mut(&commit.oid) else {
                continue;
            };
            furthest = furthest.max(positions.get(&place.id).copied());
            if let Some(position) = furthest {
                *place = self.line[position].1.clone();
            }
        }
    }

    /// Sends each of `commits` that no draft replaces, such as a dropped one or a flattened merge, to the place of the
    /// commit before it.
    fn place_those_that_are_gone(&mut self, commits: &[CommitObject]) {
        let drafts = self.plan.drafts.iter();
        let planned: HashSet<_> = drafts.flat_map(|draft| &draft.model.replaces).collect();
        let mut previous = self.start.clone().or(self.tip.clone());
        for commit in commits {
            if let Some(place) = self.graph.places.get(&commit.oid) {
                previous = Some(place.clone());
            } else if let Some(place) = &previous
                && !planned.contains(&commit.oid)
            {
                self.graph.places.insert(commit.oid.clone(), place.clone());
            }
        }
    }
}

/// The commit that takes the place of `old`, which is `old` itself if the rewrite does not concern it.
fn place_of(replay: &mut Replay, graph: &Graph, old: &Oid) -> Result<Node> {
    match graph.places.get(old) {
        Some(place) => Ok(place.clone()),
        None => Ok(Node::old(&replay.commit(old)?)),
    }
}

/// Puts each of `commits` on the new places of its parents, taking in whatever changed in those. They are in an order
/// that has each after its parents. One that is in the graph already is passed over.
pub(in crate::change::history) fn replay_commits(
    replay: &mut Replay,
    graph: &mut Graph,
    commits: &[CommitObject],
    messages: &HashMap<Oid, String>,
) -> Result<()> {
    for commit in commits {
        if graph.places.contains_key(&commit.oid) {
            continue;
        }
        let mut tree = commit.tree.clone();
        let mut parents = Vec::new();
        let mut had_changes = false;
        for old_parent in &commit.parents {
            let old_tree = replay.tree_of(Some(old_parent))?;
            let parent = place_of(replay, graph, old_parent)?;
            let trees = Merge {
                base: &old_tree,
                current: &parent.tree,
                incoming: &tree,
            };
            tree = replay.apply(&commit_name(commit), trees)?;
            had_changes |= old_tree != commit.tree;
            parents.push(parent);
        }
        let mut model = Model::replacing(commit);
        model.message = messages.get(&commit.oid).cloned();
        match &parents[..] {
            [parent] if had_changes && parent.tree == tree => {
                graph.place(&model.replaces, parent);
                let warning = format!("{} is left out, with nothing to add.", commit_name(commit));
                replay.warnings.push(warning.into());
            }
            _ => _ = graph.add(model, tree, parents),
        }
    }
    Ok(())
}
