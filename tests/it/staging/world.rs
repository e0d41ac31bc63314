//! morsel's writes among plain git commands, edits, kills and cancellations. After each step the repository is sound,
//! and every line that was written is on disk, in the index, in a commit, or in the journal.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use fastrand::Rng;
use morsel::Control;
use serde_json::{Value, json};

use super::id;
use super::kills::{Counted, killed_before_git};
use crate::support::Scratch;
use crate::support::seeds;

const STEPS_PER_SEED: usize = 50;
const FILES: [&str; 3] = ["a", "b", "folder/c"];
const BRANCHES: [&str; 3] = ["main", "one", "two"];

struct World {
    repo: Scratch,
    rng: Rng,
    /// The lines that must still be somewhere. No two are alike.
    written: BTreeSet<String>,
    count: usize,
}

#[test]
fn no_line_is_lost_whatever_comes_between_writes() {
    for seed in seeds(2) {
        let repo = Scratch::with(&FILES.map(|name| (name, "first\n")));
        for name in &BRANCHES[1..] {
            repo.git(&["branch", name]);
        }
        let mut world = World {
            repo,
            rng: Rng::with_seed(seed),
            written: BTreeSet::new(),
            count: 0,
        };
        for step in 0..STEPS_PER_SEED {
            let what = world.step();
            println!("seed {seed}, step {step}: {what}");
            world.repo.git(&["fsck", "--no-dangling", "--no-reflogs"]);
            let kept = world.kept_lines();
            assert_eq!(world.written.difference(&kept).next(), None);
        }
    }
}

impl World {
    fn step(&mut self) -> String {
        match self.rng.usize(0..10) {
            0..=2 => self.edit(),
            3..=4 => self.plain_git(),
            5 => self.killed_write(),
            6 => {
                let at_step = self.rng.usize(1..5);
                self.write(at_step)
            }
            _ => self.write(usize::MAX),
        }
    }

    fn edit(&mut self) -> String {
        let file = self.rng.choice(FILES).unwrap();
        let text = fs::read_to_string(self.repo.root.join(file)).unwrap_or_default();
        let mut lines: Vec<_> = text.lines().map(|line| format!("{line}\n")).collect();
        for _ in 0..self.rng.usize(1..4) {
            self.count += 1;
            let line = format!("written-{}", self.count);
            lines.insert(self.rng.usize(0..=lines.len()), format!("{line}\n"));
            self.written.insert(line);
        }
        self.repo.write(file, lines.concat());
        format!("edit {file}")
    }

    fn plain_git(&mut self) -> String {
        let branch = self.rng.choice(BRANCHES).unwrap();
        let commands = [
            format!("switch {branch}"),
            "reset --hard HEAD~".to_owned(),
            "reset HEAD~".to_owned(),
            "stash".to_owned(),
            "stash pop".to_owned(),
            format!("merge --no-edit {branch}"),
            format!("rebase {branch}"),
            "add -A".to_owned(),
            "commit -am plain".to_owned(),
            "commit --amend -m amended".to_owned(),
            format!("worktree add ../second {branch}"),
            "worktree remove --force ../second".to_owned(),
            format!("update-ref refs/remotes/origin/main {branch}"),
            "-c gc.reflogExpire=now -c gc.reflogExpireUnreachable=now gc --prune=now".to_owned(),
        ];
        let command = self.rng.choice(commands).unwrap();
        self.repo
            .command("git")
            .args(command.split(' '))
            .output()
            .unwrap();
        // What the user destroys with git is not morsel's loss.
        let kept = self.kept_lines();
        self.written.retain(|line| kept.contains(line));
        format!("git {command}")
    }

    fn killed_write(&mut self) -> String {
        let (tool, arguments) = self.request();
        let (counted, nth) = if self.rng.bool() {
            (Counted::FromTheStart, self.rng.usize(1..45))
        } else {
            (Counted::OnceJournalled, self.rng.usize(1..10))
        };
        killed_before_git(&self.repo, counted, nth, tool, &arguments);
        // Its last git process holds the lock until it ends.
        _ = fs::File::open(self.repo.root.join(".git/morsel/lock")).map(|lock| lock.lock());
        format!("{tool} {arguments}, killed before git {nth}")
    }

    /// A call that is cancelled when it reports progress for the `cancelled_at`th time.
    fn write(&mut self, cancelled_at: usize) -> String {
        let (tool, arguments) = self.request();
        let steps_left = AtomicUsize::new(cancelled_at);
        let handle = Arc::new(OnceLock::<Control>::new());
        let own = Arc::downgrade(&handle);
        let control = handle.get_or_init(|| {
            Control::with_progress(move |_| {
                if steps_left.fetch_sub(1, Ordering::SeqCst) == 1 {
                    own.upgrade().unwrap().get().unwrap().cancel();
                }
            })
        });
        let result = self
            .repo
            .toolbox()
            .call_with(tool, arguments.clone(), control);
        let text = result.map_or_else(|error| error.text(), |output| output.text().to_owned());
        assert!(
            !text.contains("Report this") && !text.contains("could not be put right"),
            "{text}"
        );
        format!("{tool} {arguments}: {text}")
    }

    fn request(&mut self) -> (&'static str, Value) {
        let mut ids: Vec<_> = self.repo.patches(json!({})).iter().map(id).collect();
        self.rng.shuffle(&mut ids);
        ids.truncate(self.rng.usize(1..4));
        let plan: Vec<_> = ids
            .iter()
            .map(|id| json!({"message": id, "ids": [id]}))
            .collect();
        let branch = self.rng.choice(BRANCHES);
        let both = json!([{"path": ".", "take": "both"}]);
        let requests = [
            ("git_stage_patch", json!({"ids": ids})),
            ("git_unstage", json!({"paths": "."})),
            ("git_discard", json!({"ids": ids})),
            ("git_discard", json!({"paths": "."})),
            ("git_commit", json!({"commits": plan})),
            ("git_commit", json!({"commits": plan})),
            (
                "git_commit",
                json!({"ids": ids, "message": "m", "branch": branch}),
            ),
            (
                "git_commit",
                json!({"ids": ids, "message": "m", "branch": branch, "switch": true}),
            ),
            (
                "git_commit",
                json!({"ids": ids, "amend": true, "stack": true, "force": true}),
            ),
            (
                "git_absorb",
                json!({"paths": ".", "base": "root", "force": true}),
            ),
            (
                "git_rewrite",
                json!({"base": "HEAD~", "drop": "HEAD", "force": true}),
            ),
            (
                "git_rewrite",
                json!({"onto": branch, "stack": true, "force": true}),
            ),
            (
                "git_rewrite",
                json!({"onto": branch, "force": true, "resolutions": both}),
            ),
            (
                "git_rewrite",
                json!({"partial": true, "commits": [{"from": branch, "pick": true}], "force": true}),
            ),
            ("git_rewrite", json!({"merge": branch})),
            ("git_rewrite", json!({"merge": branch, "resolutions": both})),
            ("git_rewrite", json!({"revert": ["HEAD"]})),
            (
                "git_resolve",
                json!({"resolutions": [{"path": ".", "take": "incoming"}]}),
            ),
            (
                "git_resolve",
                json!({"then": self.rng.choice(["abort", "continue"])}),
            ),
            ("git_checkpoint", json!({})),
            (
                "git_restore",
                json!({"source": self.rng.choice(["start", "HEAD~"]), "paths": "."}),
            ),
            (
                "git_undo",
                json!({"operation": self.rng.usize(1..8), "force": true}),
            ),
            ("git_undo", json!({})),
            ("git_undo", json!({})),
        ];
        self.rng.choice(requests).unwrap()
    }

    fn kept_lines(&self) -> BTreeSet<String> {
        let mut all = self.repo.git_bytes(&[
            "log",
            "--all",
            "--reflog",
            "--patch",
            "--diff-merges=separate",
            "--format=",
        ]);
        all.extend(
            self.repo
                .git_bytes(&["ls-files", "--stage"])
                .split(|byte| *byte == b'\n')
                .filter(|row| row.len() > 47)
                .flat_map(|row| {
                    self.repo
                        .git_bytes(&["cat-file", "blob", str::from_utf8(&row[7..47]).unwrap()])
                }),
        );
        all.extend(
            FILES
                .iter()
                .flat_map(|file| fs::read(self.repo.root.join(file)).unwrap_or_default()),
        );
        let entries = fs::read_dir(self.repo.root.join(".git/morsel/journal"))
            .into_iter()
            .flatten();
        all.extend(entries.flat_map(|entry| fs::read(entry.unwrap().path()).unwrap()));
        let lines = |bytes: &[u8]| -> BTreeSet<String> {
            let text = String::from_utf8_lossy(bytes);
            text.lines()
                .filter_map(|line| Some(line[line.rfind("written-")?..].to_owned()))
                .collect()
        };
        let mut kept = lines(&all);
        if !self.written.is_subset(&kept) {
            kept.extend(lines(&self.packed_in_journal()));
        }
        kept
    }

    /// The objects in the journal's packs, which an undo would bring back.
    fn packed_in_journal(&self) -> Vec<u8> {
        let store = "--git-dir=../unpacked";
        self.repo
            .git(&["init", "-q", "--bare", "--template=", "../unpacked"]);
        for entry in fs::read_dir(self.repo.root.join(".git/morsel/journal"))
            .into_iter()
            .flatten()
        {
            let entry = fs::read(entry.unwrap().path()).unwrap();
            if let Some(start) = entry.windows(4).position(|bytes| bytes == b"PACK") {
                let pack = self.repo.home.path().join("pack");
                fs::write(&pack, &entry[start..]).unwrap();
                self.repo
                    .command("git")
                    .args([store, "unpack-objects"])
                    .stdin(fs::File::open(pack).unwrap())
                    .output()
                    .unwrap();
            }
        }
        let objects = self
            .repo
            .git_bytes(&[store, "cat-file", "--batch-all-objects", "--batch"]);
        fs::remove_dir_all(self.repo.home.path().join("unpacked")).unwrap();
        objects
    }
}
