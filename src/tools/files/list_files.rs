//! `list_files`: the tree below a folder, with crowded folders closed to fit.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use bstr::ByteSlice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::read::catalog::levels;
use crate::read::notes::info;
use crate::read::notes::skipped;
use crate::reply::check_offset;
use crate::reply::{Budget, Next, Reply};
use crate::source::{Glob, Kind};
use crate::tools::spec::{Context, Effect, Info, Tool};

/// Lists the files below a folder with their sizes, in the order of their paths.
///
/// It follows ignore files, includes hidden files, and does not follow symlinks. A folder is an entry only where its
/// files are not listed: at the `depth` limit, or because it is too crowded for the budget. It then has their number as
/// `files`. `total` counts the entries that an unlimited budget would give.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ListFiles {
    /// The folder. The root by default.
    path: Option<String>,
    /// Only the files that match this glob, such as `*.{c,h}`; or with a leading `!`, only the others.
    glob: Option<String>,
    /// How many levels to list; 1 is the folder's own entries. All by default.
    depth: Option<usize>,
    /// Skips this many of the folder's own entries. Set by `next`.
    #[serde(default)]
    offset: usize,
    /// The budget of the reply. The `--max-tokens` setting by default.
    max_tokens: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Files {
    entries: Vec<Entry>,
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    info: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Next>,
    #[serde(skip)]
    folder: RelPath,
}

#[derive(Clone, Serialize)]
struct Entry {
    path: RelPath,
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u64>,
    /// For a folder, the files anywhere below it.
    #[serde(skip_serializing_if = "Option::is_none")]
    files: Option<usize>,
}

/// Everything that the walk found. Node 0 is the folder itself, and each node comes after its parent.
struct Tree {
    nodes: Vec<Node>,
    levels: usize,
}

struct Node {
    entry: Entry,
    level: usize,
    children: Vec<usize>,
}

impl Tool for ListFiles {
    const INFO: Info = Info {
        name: "list_files",
        aliases: &[],
        toolset: "read",
        effect: Effect::Reads,
        description: "List a folder's tree with sizes, following ignore files.",
    };
    type Reply = Files;

    fn run(self, cx: &Context) -> Result<Files> {
        let (root, budget) = (cx.root(), cx.budget(self.max_tokens));
        let (glob, levels) = (
            Glob::new(cx.root(), self.glob.as_deref())?,
            levels(self.depth)?,
        );
        let path = root.resolve_target(self.path.as_deref().unwrap_or("."))?;
        let folder = if root.is_folder(&path)? {
            path.clone()
        } else {
            RelPath::new(path.folder_and_name().0)
        };
        let walked = root.walk(&path, &cx.control, |visit| {
            (visit.kind == Kind::Folder || glob.picks(visit.path, &folder))
                .then(|| (visit.kind, visit.size()))
        })?;
        let found = walked.found.into_iter().map(|(path, (kind, size))| Entry {
            path,
            kind,
            size,
            files: None,
        });
        let tree = Tree::new(&folder, found, levels, self.glob.is_none());
        let all = tree.entries(|_| true);
        let total = all.len();
        let reply = |listed: &[usize], position: Option<String>, next| {
            let closed = listed.iter().filter(|at| tree.opens(**at)).count();
            let closing = (closed > 0).then(|| {
                let files = listed
                    .iter()
                    .filter(|at| tree.opens(**at))
                    .filter_map(|at| tree.nodes[*at].entry.files);
                let (closed, files) = (count(closed, "folder"), count(files.sum(), "file"));
                format!("{closed} with {files} shown as a count; give one as `path` to list it.")
            });
            let entries = listed
                .iter()
                .map(|at| tree.nodes[*at].entry.clone())
                .collect();
            let info = info([
                position,
                closing,
                skipped("unreadable folder", &walked.unreadable),
            ]);
            Files {
                entries,
                total,
                info,
                next,
                folder: folder.clone(),
            }
        };
        let own = &tree.nodes[0].children;
        check_offset(self.offset, own.len())?;
        if self.offset == 0 {
            let whole = |listed: &[usize]| {
                let reply = (listed.len() <= budget.room())
                    .then(|| reply(listed, (total == 0).then(|| "No files.".into()), None));
                reply.filter(|reply| budget.fits(&reply.text()))
            };
            let opened = |closed: Files| {
                let open = tree.open_within(budget.less(budget.cost(&closed.text()) + NOTE_MARGIN));
                whole(&tree.entries(|at| open[at])).unwrap_or(closed)
            };
            if let Some(reply) = whole(&all).or_else(|| whole(own).map(opened)) {
                return Ok(reply);
            }
        }
        let rest = &own[self.offset..];
        Ok(budget.page(rest.len(), |shown| {
            let end = self.offset + shown;
            let position = format!(
                "Entries {}-{end} of {}; `glob` narrows them.",
                self.offset + 1,
                own.len()
            );
            reply(
                &rest[..shown],
                Some(position),
                (end < own.len()).then(|| cx.next(json!({"offset": end}))),
            )
        }))
    }
}

/// The numbers in the note on closed folders may grow as folders open.
const NOTE_MARGIN: usize = 4;

impl Tree {
    /// `found` is in the order of its paths.
    fn new(
        folder: &RelPath,
        found: impl Iterator<Item = Entry>,
        levels: usize,
        keeps_empty: bool,
    ) -> Self {
        let top = Entry {
            path: folder.clone(),
            kind: Kind::Folder,
            size: None,
            files: None,
        };
        let mut nodes = vec![Node {
            entry: top,
            level: 0,
            children: Vec::new(),
        }];
        let (mut folders, mut parents) = (HashMap::new(), vec![0]);
        for entry in found {
            let parent = folders
                .get(entry.path.folder_and_name().0)
                .copied()
                .unwrap_or(0);
            if entry.kind == Kind::Folder {
                folders.insert(entry.path.as_bytes().to_vec(), nodes.len());
            }
            parents.push(parent);
            nodes.push(Node {
                entry,
                level: nodes[parent].level + 1,
                children: Vec::new(),
            });
        }
        for (at, parent) in parents.into_iter().enumerate().skip(1).rev() {
            let entry = &mut nodes[at].entry;
            let files = if entry.kind == Kind::Folder {
                *entry.files.get_or_insert(0)
            } else {
                1
            };
            if files > 0 || keeps_empty {
                *nodes[parent].entry.files.get_or_insert(0) += files;
                nodes[parent].children.push(at);
            }
        }
        nodes.iter_mut().for_each(|node| node.children.reverse());
        Self { nodes, levels }
    }

    /// Whether the node is a folder whose entries the call asks for.
    fn opens(&self, at: usize) -> bool {
        !self.nodes[at].children.is_empty() && self.nodes[at].level < self.levels
    }

    /// The nodes that are listed when the folders that `is_open` accepts are open.
    fn entries(&self, is_open: impl Fn(usize) -> bool) -> Vec<usize> {
        let (mut pending, mut listed) = (self.nodes[0].children.clone(), Vec::new());
        while let Some(at) = pending.pop() {
            if self.opens(at) && is_open(at) {
                pending.extend(&self.nodes[at].children)
            } else {
                listed.push(at)
            }
        }
        listed.sort_unstable();
        listed
    }

    /// Which folders to open: shallow before deep, and small before crowded, each if it still fits.
    fn open_within(&self, mut budget: Budget) -> Vec<bool> {
        let candidates = |at: usize| {
            let folders = self.nodes[at]
                .children
                .iter()
                .filter(|child| self.opens(**child));
            folders.map(|&child| {
                Reverse((
                    self.nodes[child].level,
                    self.nodes[child].children.len(),
                    child,
                ))
            })
        };
        let mut open = vec![false; self.nodes.len()];
        let mut queue: BinaryHeap<_> = candidates(0).collect();
        while let Some(Reverse((level, children, at))) = queue.pop() {
            if children > budget.room() {
                continue;
            }
            let mut lines = String::new();
            self.nodes[at]
                .children
                .iter()
                .for_each(|child| self.nodes[*child].entry.write(&mut lines, level));
            let cost = budget.cost(&lines);
            if cost <= budget.room() {
                (budget, open[at]) = (budget.less(cost), true);
                queue.extend(candidates(at));
            }
        }
        open
    }
}

impl Entry {
    fn write(&self, out: &mut String, indent: usize) {
        let detail = match (self.kind, self.size, self.files) {
            (Kind::Folder, _, files) => format!("/ ({})", count(files.unwrap_or(0), "file")),
            (Kind::Symlink, ..) => " (symlink)".to_owned(),
            (Kind::Special, ..) => " (not a regular file)".to_owned(),
            (Kind::File, None, _) => String::new(),
            (Kind::File, Some(size @ ..1000), _) => format!(" {size}"),
            (Kind::File, Some(size @ ..999_500), _) => format!(" {}K", (size + 500) / 1000),
            (Kind::File, Some(size), _) => format!(" {}M", (size + 500_000) / 1_000_000),
        };
        put!(
            out,
            "{:indent$}{}{detail}",
            "",
            RelPath::new(self.path.folder_and_name().1)
        );
    }
}

impl Reply for Files {
    fn write(&self, out: &mut String) {
        if !self.folder.is_root() {
            put!(out, "in {}/:", self.folder);
        }
        let mut open: Vec<&[u8]> = Vec::new();
        for entry in &self.entries {
            let below = entry
                .path
                .folder_and_name()
                .0
                .get(self.folder.as_bytes().len()..)
                .unwrap_or_default();
            let folders: Vec<_> = below
                .split_str("/")
                .filter(|name| !name.is_empty())
                .collect();
            let shared = open
                .iter()
                .zip(&folders)
                .take_while(|(a, b)| a == b)
                .count();
            for (indent, name) in folders.iter().enumerate().skip(shared) {
                put!(out, "{:indent$}{}/", "", RelPath::new(*name));
            }
            entry.write(out, folders.len());
            open = folders;
        }
        out.extend(self.info.as_deref());
    }

    fn next(&self) -> Option<&Next> {
        self.next.as_ref()
    }
}
