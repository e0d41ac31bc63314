//! Decides which work tree a call is about. The first of these that says anything wins:
//!
//! 1. the argument `work_tree`;
//! 2. absolute paths among the arguments;
//! 3. the folder that the agent's hook reported;
//! 4. the root. A server that may have been left behind by its agent refuses to write there on a guess.
//!
//! From there, paths that all lie in one submodule or other nested repository lead into it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::{Map, Value};

use super::nested_paths::{NestedPaths, absolute, path_arguments, spelt_path};
use super::schema::WORK_TREE;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, Wording, message};
use crate::base::path::RelPath;
use crate::base::wording::{clip, some_of};
use crate::conversation::Identity;
use crate::git::work_trees::ListedWorkTree;
use crate::source::Workspace;
use crate::source::work_trees::{LinkedWorkTrees, real_path, shown};

/// How many work trees a refusal names.
const MAX_LISTED: usize = 12;

/// What is known of a call, beside its arguments.
pub(crate) struct Circumstances<'a> {
    pub writes: bool,
    /// Whether the tool would ask git about its paths, and not just read the files.
    pub asks_git: bool,
    /// When the server started. `None` for any other front end.
    pub serving_since: Option<SystemTime>,
    /// The conversation, with what its hooks have reported.
    pub identity: Option<&'a Identity>,
}

/// What a reply must say and carry because of where it was served.
#[derive(Clone, Default)]
pub(crate) struct CallPlacement {
    /// The root that served the call, if the reply names it.
    pub named_root: Option<String>,
    /// Whether it is one that the caller neither named nor started in.
    was_implied: bool,
    /// The `work_tree` that `next` and the calls in hints need, to come back there.
    pub work_tree: Option<String>,
    /// About a path that is a repository of its own, which the call did not look into.
    pub note: Message,
}

impl CallPlacement {
    /// The line that opens the reply, or nothing.
    pub fn heading(&self) -> Message {
        match &self.named_root {
            None => Message::default(),
            Some(root) if self.was_implied => message!(
                "Work tree: {} (paths count from there; give it as `work_tree` in later calls)",
                root
            ),
            Some(root) => message!("Work tree: {}", root),
        }
    }
}

/// Takes `work_tree` out of `arguments`, and gives the workspace to run in. Paths are rewritten to count from its root.
pub(crate) fn place(
    own: &Workspace,
    arguments: &mut Map<String, Value>,
    call: &Circumstances,
) -> Result<(Workspace, CallPlacement)> {
    let named = arguments.remove(WORK_TREE);
    let named = named.as_ref().and_then(Value::as_str);
    let paths = path_arguments(arguments);
    let absolute: Vec<_> = paths.iter().filter_map(|path| absolute(path)).collect();
    if named.is_none() && paths.is_empty() && call.serving_since.is_none() {
        return Ok((own.clone(), CallPlacement::default()));
    }
    let has_relative_path = absolute.len() < paths.len();
    let needs_list = named.is_some() || !absolute.is_empty() || call.serving_since.is_some();
    let choice = WorkTreeChoice {
        own,
        linked: needs_list.then(|| LinkedWorkTrees::of(own)),
    };
    let mut placement = CallPlacement::default();
    let mut workspace = if let Some(folder) = named {
        choice.named(folder)?
    } else if let Some(implied) = choice.implied_by(&absolute, has_relative_path, call)? {
        placement.was_implied = implied.root().path() != own.root().path();
        implied
    } else if let Some(reported) = choice.reported_by_hook(call) {
        choice.enter(reported)?
    } else {
        if let (true, Some(start)) = (call.writes, call.serving_since) {
            choice.refuse_to_guess(start)?;
        }
        own.clone()
    };
    if call.asks_git {
        let nested = NestedPaths::among(&workspace, arguments);
        if let Some(inner) = nested.follow(&workspace, arguments, call.writes)? {
            workspace = inner;
            placement.was_implied = true;
        } else {
            placement.note = nested.note();
        }
    }
    let root = shown(workspace.root().path());
    let has_moved = workspace.root().path() != own.root().path();
    let has_several = choice.linked.is_some_and(|linked| !linked.all.is_empty());
    if placement.was_implied || (call.serving_since.is_some() && (has_several || has_moved)) {
        placement.named_root = Some(root.clone());
    }
    // Where a hook could send the next call elsewhere, even the root has to be named.
    if has_moved || (named.is_some() && has_several) {
        placement.work_tree = Some(root);
    }
    Ok((workspace, placement))
}

/// The workspace at the `work_tree` that a caller named.
pub(crate) fn named_work_tree(own: &Workspace, folder: &str) -> Result<Workspace> {
    let linked = Some(LinkedWorkTrees::of(own));
    WorkTreeChoice { own, linked }.named(folder)
}

/// The choice among the work trees of the root's repository.
struct WorkTreeChoice<'a> {
    own: &'a Workspace,
    /// `None` where the call has nothing that could point to another one.
    linked: Option<LinkedWorkTrees>,
}

impl WorkTreeChoice<'_> {
    fn all(&self) -> &[ListedWorkTree] {
        self.linked.as_ref().map_or(&[], |linked| &linked.all)
    }

    fn is_own(&self, work_tree: &ListedWorkTree) -> bool {
        let linked = self.linked.as_ref();
        linked.is_some_and(|linked| linked.is_own(work_tree))
    }

    fn may_enter(&self, work_tree: &ListedWorkTree) -> bool {
        self.own.options().linked_work_trees
            || self.is_own(work_tree)
            || work_tree.top.starts_with(self.own.root().path())
    }

    /// The work tree that holds `path`, if the settings let a call go there.
    fn reachable(&self, path: &Path) -> Option<&ListedWorkTree> {
        let holder = self.linked.as_ref()?.holding(path)?;
        self.may_enter(holder).then_some(holder)
    }

    fn enter(&self, work_tree: &ListedWorkTree) -> Result<Workspace> {
        match &self.linked {
            Some(linked) => linked.enter(self.own, work_tree),
            None => Ok(self.own.clone()),
        }
    }

    fn named(&self, given: &str) -> Result<Workspace> {
        let quoted = format!("{:?}", clip(given, 200));
        let folder = self.own.root().path().join(spelt_path(given));
        let Ok(folder) = folder.canonicalize() else {
            let cause = message!("There is no work tree {}.", quoted);
            return Err(ErrorKind::NotFound.error(cause, self.choices()));
        };
        let holder = self.reachable(&folder);
        let outer = match holder {
            Some(work_tree) => self.enter(work_tree)?,
            None => self.own.clone(),
        };
        if folder == outer.root().path() || holder.is_some_and(|holder| holder.top == folder) {
            return Ok(outer);
        }
        let Ok(inside) = folder.strip_prefix(outer.root().path()) else {
            let cause = if self.all().iter().any(|each| each.top == folder) {
                message!("{} lies outside the root that morsel was given.", quoted)
            } else {
                message!(
                    "{} is no work tree of this repository, nor below the root.",
                    quoted
                )
            };
            return Err(ErrorKind::OutsideRoot.error(cause, self.choices()));
        };
        let inside = RelPath::from_os(inside);
        if outer.nested_repository(&inside).as_ref() != Some(&inside) {
            let cause = message!("{} is not the top folder of a work tree.", quoted);
            return Err(Error::invalid(cause, self.choices()));
        }
        outer.in_nested_repository(&inside)
    }

    /// The hint for a `work_tree` that is wrong.
    fn choices(&self) -> Message {
        let reachable = self.all().iter().filter(|each| self.may_enter(each));
        let mut folders: Vec<_> = reachable.map(|each| shown(&each.top)).collect();
        if folders.is_empty() {
            folders.push(shown(self.own.root().path()));
        }
        message!(
            "Give `work_tree` a submodule or repository below the root, or one of {}.",
            some_of(folders.iter())
        )
    }

    /// The one work tree that the absolute paths lie in. A relative path beside them counts from the root.
    fn implied_by(
        &self,
        paths: &[PathBuf],
        has_relative_path: bool,
        call: &Circumstances,
    ) -> Result<Option<Workspace>> {
        let mut holders: Vec<_> = paths
            .iter()
            .filter_map(|path| self.reachable(&real_path(path)))
            .collect();
        holders.sort_by_key(|holder| &holder.top);
        holders.dedup();
        match holders[..] {
            [] => Ok(None),
            [only] if !has_relative_path || self.is_own(only) => self.enter(only).map(Some),
            // Files can be read wherever they are below the root.
            _ if !call.asks_git => Ok(None),
            _ => Err(Error::invalid(
                "The paths do not all name the same work tree.",
                message!("Make a call for each work tree, and name it as `work_tree`."),
            )),
        }
    }

    /// The work tree of the folder that the agent's hook reported. An agent can edit one work tree while its shell
    /// stands in another, so that counts only if its last edit was there too. A command line has its own current folder.
    fn reported_by_hook(&self, call: &Circumstances) -> Option<&ListedWorkTree> {
        call.serving_since?;
        let identity = call.identity?;
        let reported = self.reachable(&identity.folder.as_ref()?.canonicalize().ok()?)?;
        match &identity.last_edit {
            Some(edited) if self.linked.as_ref()?.holding(edited) != Some(reported) => None,
            _ => Some(reported),
        }
    }

    /// Fails if the agent may well be in another work tree: one that was made or has changed since the server's `start`.
    fn refuse_to_guess(&self, start: SystemTime) -> Result<()> {
        if !self.own.options().linked_work_trees {
            return Ok(());
        }
        let mut own = String::new();
        let mut used = Vec::new();
        for work_tree in self.all() {
            let branch = work_tree.branch.as_deref().unwrap_or("detached");
            let row = format!("{} ({branch})", shown(&work_tree.top));
            if self.is_own(work_tree) {
                own = row;
            } else if let Ok(entered) = self.enter(work_tree)
                && entered.repo()?.was_used_since(start).unwrap_or(true)
            {
                used.push(row);
            }
        }
        if used.is_empty() {
            return Ok(());
        }
        // Not `some_of`, which would cut the middle out of a long folder.
        let more = match used.len().saturating_sub(MAX_LISTED) {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        used.truncate(MAX_LISTED);
        Err(Error::invalid(
            message!(
                "Nothing was written, since it is not clear which work tree is meant. This server started in {}. New or changed since then: {}{}.",
                own,
                used.join(", "),
                more
            ),
            message!("Repeat the call with `work_tree` set to the folder that you work in."),
        ))
    }
}

/// Adds `work_tree` to each call that a hint spells out, so that following the hint leads to the same place.
pub(crate) struct InWorkTree {
    pub work_tree: String,
    pub front_end: Option<Arc<dyn Wording>>,
}

impl Wording for InWorkTree {
    fn call(&self, tool: &str, arguments: Option<&Value>) -> Option<String> {
        let mut arguments = arguments.cloned();
        if let Some(Value::Object(arguments)) = &mut arguments {
            let named = arguments.entry(WORK_TREE);
            named.or_insert_with(|| self.work_tree.as_str().into());
        }
        match &self.front_end {
            Some(wording) => wording.call(tool, arguments.as_ref()),
            None => Some(format!("{tool} {}", arguments?)),
        }
    }

    fn argument(&self, name: &str, value: Option<&Value>, tool: Option<&str>) -> Option<String> {
        self.front_end.as_ref()?.argument(name, value, tool)
    }
}
