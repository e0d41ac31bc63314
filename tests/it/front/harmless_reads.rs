//! The law that a read leaves the work tree, the index and the refs as they were, and fetches no more than git would.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use morsel::Toolbox;
use serde_json::{Value, json};

use crate::support::{Scratch, numbered, seeds};

fn module(name: &str, version: usize) -> String {
    let body = numbered(12).replace("line", &format!("    # {name}"));
    format!(
        "from lib import helper\n\ndef {name}(a{version}):\n{body}    return helper({version})\n"
    )
}

/// Some history with renames, edits and a merge, in `src/` and in folders that no call asks about.
fn history() -> Scratch {
    let repo = Scratch::with(&[("lib.py", "def helper(x):\n    return x\n")]);
    for version in 0..3 {
        for name in ["one", "two"] {
            repo.write(format!("src/{name}.py"), module(name, version));
            repo.write(
                format!("far/{name}.py"),
                module(&format!("far_{name}"), version),
            );
        }
        repo.commit(&format!("version {version}"));
    }
    repo.git(&["switch", "-qc", "side", "HEAD~"]);
    repo.write("src/side.py", module("side", 0));
    repo.commit("side");
    repo.git(&["switch", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-edit", "side"]);
    repo.git(&["mv", "far/two.py", "far/moved.py"]);
    repo.write("far/moved.py", module("far_two", 3));
    repo.write("src/new.py", module("new", 0));
    repo.write("src/one.py", module("one", 3));
    repo.commit("move and add");
    repo.write("far/moved.py", module("far_two", 4));
    repo.write("far/one.py", module("far_one", 4));
    repo.write("src/one.py", module("one", 4));
    repo.commit("last");
    repo
}

/// A call of every reading tool, each with the git command that answers the same question.
fn reads() -> Vec<(&'static str, Value, &'static str)> {
    vec![
        ("read_file", json!({"path": "src/one.py"}), "status"),
        (
            "read_file",
            json!({"path": "src/one.py", "revision": "HEAD~3"}),
            "show HEAD~3:src/one.py",
        ),
        ("grep_files", json!({"pattern": "helper"}), "grep helper"),
        (
            "grep_files",
            json!({"pattern": "helper", "revision": "HEAD~3", "paths": "src"}),
            "grep helper HEAD~3 -- src",
        ),
        ("list_files", json!({}), "ls-files"),
        (
            "list_code_definition_names",
            json!({"path": "."}),
            "ls-files",
        ),
        ("find_code", json!({"query": "helper"}), "grep helper"),
        (
            "find_references",
            json!({"symbol": "helper"}),
            "grep helper",
        ),
        ("git_status", json!({}), "status"),
        ("git_diff", json!({}), "diff"),
        (
            "git_diff",
            json!({"revision": "HEAD~2"}),
            "show --first-parent HEAD~2",
        ),
        (
            "git_diff",
            json!({"since": "HEAD~", "paths": "src"}),
            "diff HEAD~ -- src",
        ),
        (
            "git_diff",
            json!({"revision": "HEAD~", "paths": "src"}),
            "show HEAD~ -- src",
        ),
        (
            "git_diff",
            json!({"revision": "HEAD~3", "paths": "src"}),
            "show HEAD~3 -- src",
        ),
        ("git_diff_file", json!({}), "diff"),
        (
            "git_diff_file",
            json!({"status": "staged"}),
            "diff --staged",
        ),
        (
            "git_diff_file",
            json!({"against": "HEAD~2", "paths": "src"}),
            "diff HEAD~2 -- src",
        ),
        (
            "git_diff_commit",
            json!({"revision": "HEAD~", "paths": "src"}),
            "show HEAD~ -- src",
        ),
        ("git_log", json!({}), "log"),
        (
            "git_log",
            json!({"paths": "src", "stat": true}),
            "log --name-only -- src",
        ),
        (
            "git_log",
            json!({"paths": "src/two.py", "patch": true}),
            "log -p -- src/two.py",
        ),
        (
            "git_blame",
            json!({"path": "src/one.py"}),
            "blame src/one.py",
        ),
        ("git_list_patches", json!({}), "diff"),
        (
            "git_list_patches",
            json!({"revision": "HEAD~3"}),
            "show HEAD~3",
        ),
        ("git_list_conflicts", json!({}), "status"),
    ]
}

/// The bytes and the time of every file, in the work tree and in `.git`, but for morsel's own notes.
fn files(folder: &Path, found: &mut BTreeMap<PathBuf, (Vec<u8>, SystemTime)>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let metadata = path.symlink_metadata().unwrap();
        if !metadata.is_dir() {
            let content = fs::read(&path).unwrap_or_default();
            found.insert(path, (content, metadata.modified().unwrap()));
        } else if !path.ends_with(".git/morsel") && !path.ends_with(".git/objects") {
            files(&path, found);
        }
    }
}

fn state(repo: &Scratch) -> BTreeMap<PathBuf, (Vec<u8>, SystemTime)> {
    let mut found = BTreeMap::new();
    files(&repo.root, &mut found);
    found
}

/// Leaves some uncommitted work of each kind, and settings under which git itself would write while it reads.
fn disturb(repo: &Scratch, random: &mut fastrand::Rng) {
    let settings = [
        ("core.untrackedCache", "true"),
        ("core.splitIndex", "true"),
        ("diff.autoRefreshIndex", "true"),
        ("core.autocrlf", "true"),
    ];
    for (name, value) in settings {
        if random.bool() {
            repo.git(&["config", name, value]);
        }
    }
    if random.bool() {
        repo.git(&["switch", "-qc", "clash", "HEAD~"]);
        repo.write("src/one.py", module("one", 9));
        repo.commit("clash");
        repo.git(&["switch", "-q", "main"]);
        repo.git_stops(&["merge", "clash"]);
    }
    repo.write("src/two.py", module("two", 7));
    repo.git(&["add", "src/two.py"]);
    repo.write("src/two.py", module("two", 8));
    repo.write("untracked.py", module("untracked", 0));
    if random.bool() {
        repo.git(&["add", "-N", "untracked.py"]);
    }
    fs::remove_file(repo.root.join("src/side.py")).unwrap();
    // The index is now out of date for this file, though its content is the same.
    repo.write("lib.py", repo.read("lib.py"));
}

#[test]
fn no_read_changes_a_file_the_index_or_a_ref() {
    let reading = Toolbox::all_specs().filter(|spec| spec.is_read_only());
    assert_eq!(
        BTreeSet::from_iter(reads().iter().map(|(tool, ..)| *tool)),
        reading.map(|spec| spec.name()).collect()
    );
    for seed in seeds(4) {
        let repo = history();
        disturb(&repo, &mut fastrand::Rng::with_seed(seed));
        let before = state(&repo);
        for (tool, arguments, _) in reads() {
            repo.call(tool, arguments.clone());
            let after = state(&repo);
            let mut changed = BTreeSet::from_iter(before.keys().chain(after.keys()));
            // Git marks the shared part of a split index as in use whenever it reads it.
            changed.retain(|path| {
                let is_shared_index = path.to_string_lossy().contains("sharedindex.");
                let [old, new] = [&before, &after].map(|files| files.get(*path));
                old != new && !(is_shared_index && old.is_some() && new.is_some())
            });
            assert!(
                changed.is_empty(),
                "seed {seed}, {tool} {arguments}: {changed:?}"
            );
        }
    }
}

/// The IDs of the blobs that a partial clone lacks.
fn missing(clone: &Scratch) -> BTreeSet<String> {
    let objects = clone.git(&["rev-list", "--objects", "--all", "--missing=print"]);
    let missing = objects.lines().filter_map(|line| line.strip_prefix('?'));
    missing.map(String::from).collect()
}

#[test]
fn no_read_fetches_more_than_git_would() {
    let origin = history();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", origin.root.display());
    let names = origin.git(&["rev-list", "--objects", "--all"]);
    let mut faults = Vec::new();
    for is_sparse in [false, true] {
        let clone = Scratch::folder();
        clone.git(&[
            "clone",
            "-q",
            "--filter=blob:none",
            "--no-checkout",
            &url,
            ".",
        ]);
        if is_sparse {
            clone.git(&["sparse-checkout", "set", "src"]);
        }
        clone.git(&["checkout", "-q", "main"]);
        clone.git(&["config", "maintenance.auto", "false"]);
        clone.write("src/one.py", module("one", 8));
        let packs = || {
            let entries = fs::read_dir(clone.root.join(".git/objects/pack")).unwrap();
            BTreeSet::from_iter(entries.map(|entry| entry.unwrap().path()))
        };
        let first_packs = packs();
        let lacking = missing(&clone);
        // Gives what `read` fetched, and takes it out of the clone again.
        let fetched_by = |read: &dyn Fn()| -> BTreeSet<String> {
            read();
            let fetched = &lacking - &missing(&clone);
            for pack in &packs() - &first_packs {
                fs::remove_file(pack).unwrap();
            }
            fetched
        };
        for (tool, arguments, gits) in reads() {
            let ours = fetched_by(&|| drop(clone.call(tool, arguments.clone())));
            if ours.is_empty() {
                continue;
            }
            let gits = fetched_by(&|| drop(clone.git(&Vec::from_iter(gits.split(' ')))));
            for blob in &ours - &gits {
                let name = names.lines().find(|line| line.starts_with(&blob)).unwrap();
                faults.push(format!("sparse {is_sparse}, {tool} {arguments}: {name}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
