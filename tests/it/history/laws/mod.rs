//! The laws of the writes that merge, on random repositories, with git as the oracle.
//!
//! 1. A read or a dry run changes nothing, and fetches no blob that git would not need.
//! 2. The trees, and the bytes and modes on disk, are git's for the same choices. Where git stops, morsel lists the same
//!    files.
//! 3. Each line of uncommitted work is afterwards on disk, or the call was a `conflict`.
//! 4. Each listed conflict can be settled by its ID.
//! 5. An error changes nothing, and one undo takes back all of a write.

mod history;
mod oracle;
mod work;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use morsel::{Error, ErrorKind};
use serde_json::{Value, json};

use self::history::{COLD, CloneKind};
use self::oracle::{Job, NOTE, Side, Verdict, copy_of};
use self::work::Work;
use crate::support::{Scratch, seeds};

/// How a case ended. A run in which none gets as far as the comparison has tested little.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Ending {
    SameAsGit,
    SameAsGitAfterConflicts,
    /// Uncommitted work was in the way, and nothing was changed.
    Refused,
    /// It went through and was undone, but git gave no result to compare with.
    NotCompared,
}

struct Case {
    repo: Scratch,
    job: Job,
    side: Side,
    /// The commit that a revert takes back.
    reverted: String,
    work: Work,
}

/// What became of a call that was repeated with more resolutions each time.
struct Settled {
    reply: Result<String, Error>,
    /// The paths of the conflicts in the first commit that had any.
    first_conflicts: BTreeSet<String>,
}

#[test]
fn merging_writes_agree_with_git_and_keep_uncommitted_work() {
    let mut endings = BTreeMap::<Ending, usize>::new();
    for seed in seeds(20) {
        println!("seed {seed}");
        *endings.entry(run(&mut Rng::with_seed(seed))).or_default() += 1;
    }
    println!("{endings:?}");
    assert!(endings.contains_key(&Ending::SameAsGit) || endings.values().sum::<usize>() < 20);
}

fn run(rng: &mut Rng) -> Ending {
    let (repo, clone) = history::diverged(rng);
    let jobs = [
        Job::Rebase,
        Job::Rebase,
        Job::Rebase,
        Job::Merge,
        Job::Merge,
        Job::Pick,
        Job::Revert,
        Job::Switch,
    ];
    let gits = copy_of(&repo);
    let without_a_side = copy_of(&repo);
    let own_commits = repo.git(&["rev-list", "--no-merges", "main..topic"]);
    let mut job = rng.choice(jobs).unwrap();
    if job == Job::Pick && repo.git(&["rev-list", "topic..main"]).is_empty() {
        job = Job::Rebase;
    }
    let case = Case {
        job,
        side: rng.choice([Side::Current, Side::Incoming]).unwrap(),
        reverted: own_commits.lines().last().unwrap().to_owned(),
        work: Work::draw(&repo, rng),
        repo,
    };
    println!("{clone:?} {:?} {:?} {:?}", case.job, case.side, case.work);
    let repo = &case.repo;
    if case.job == Job::Switch {
        repo.write(NOTE, "1\n");
    }

    let before = case.state();
    repo.call("git_diff", json!({"revision": "topic~"}));
    let rehearsed = case.settle(true);
    assert_eq!(
        case.state(),
        before,
        "a read or a dry run changed something"
    );
    let settled = case.settle(false);
    assert_eq!(rehearsed.first_conflicts, settled.first_conflicts);
    assert_eq!(
        rehearsed.reply.is_ok(),
        settled.reply.is_ok(),
        "{:?}",
        settled.reply
    );
    if clone == CloneKind::SparseAndBlobless {
        let missing = repo.git(&["rev-list", "--objects", "--missing=print", "main"]);
        assert!(
            missing.contains(&format!("?{}", repo.sha(&format!("main:{COLD}")))),
            "a blob was fetched for nothing"
        );
    }
    let reply = match &settled.reply {
        Ok(reply) => reply,
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Conflict, "{}", error.text());
            assert!(!case.work.is_empty(), "{}", error.text());
            assert_eq!(case.state(), before, "an error changed something");
            return Ending::Refused;
        }
    };
    println!("{reply}");
    case.work.check_survived(repo);
    let ending = case.compare(&settled, &gits, &without_a_side);
    if case.state() != before {
        repo.call("git_undo", json!({}));
        assert_eq!(case.state(), before, "the undo was not exact");
    }
    ending
}

impl Case {
    fn state(&self) -> String {
        self.repo.state() + &self.repo.read(".git/HEAD")
    }

    fn call(&self) -> (&'static str, Value) {
        match self.job {
            Job::Rebase => ("git_rewrite", json!({"onto": "main"})),
            Job::Merge => ("git_rewrite", json!({"merge": "main"})),
            Job::Pick => (
                "git_rewrite",
                json!({"partial": true, "commits": [{"from": ["HEAD..main"], "pick": true}]}),
            ),
            Job::Revert => ("git_rewrite", json!({"revert": [self.reverted]})),
            Job::Switch => (
                "git_commit",
                json!({"paths": [NOTE], "message": NOTE, "branch": "main", "switch": true}),
            ),
        }
    }

    /// Settles each conflict of a commit by its ID, until the call goes through or fails for another reason.
    fn settle(&self, dry_run: bool) -> Settled {
        let (tool, mut arguments) = self.call();
        arguments["dry_run"] = dry_run.into();
        let take = if self.side == Side::Current {
            "current"
        } else {
            "incoming"
        };
        let mut first_conflicts = BTreeSet::new();
        let mut resolutions = Vec::new();
        loop {
            let error = match self.repo.toolbox().call(tool, arguments.clone()) {
                Ok(reply) => {
                    let reply = Ok(reply.text().to_owned());
                    return Settled {
                        reply,
                        first_conflicts,
                    };
                }
                Err(error) => error,
            };
            // The generator's merges are made file by file, which git's may not be.
            if error.message().contains("changes of its own") {
                arguments["accept"] = true.into();
                continue;
            }
            let mut conflicts = error.json()["error"]["conflicts"]
                .as_array()
                .cloned()
                .unwrap_or_default();
            conflicts.retain(|conflict| {
                !conflict["commit"]
                    .as_str()
                    .unwrap()
                    .ends_with("staged changes")
            });
            if conflicts.is_empty() {
                let reply = Err(error);
                return Settled {
                    reply,
                    first_conflicts,
                };
            }
            if resolutions.is_empty() {
                let first = conflicts
                    .iter()
                    .filter(|each| each["commit"] == conflicts[0]["commit"]);
                first_conflicts = first
                    .map(|each| each["path"].as_str().unwrap().to_owned())
                    .collect();
            }
            for conflict in conflicts {
                let resolution = json!({"id": conflict["id"], "take": take});
                assert!(
                    !resolutions.contains(&resolution),
                    "settled, and listed again: {}",
                    error.text()
                );
                resolutions.push(resolution);
            }
            arguments["resolutions"] = resolutions.clone().into();
        }
    }

    fn compare(&self, settled: &Settled, gits: &Scratch, without_a_side: &Scratch) -> Ending {
        let found_a_twin = settled
            .reply
            .as_ref()
            .is_ok_and(|reply| reply.contains("nothing to add to"));
        let Some(gits_conflicts) = self.job.first_conflicts(without_a_side, &self.reverted) else {
            return Ending::NotCompared;
        };
        if found_a_twin && !gits_conflicts.is_empty() {
            return Ending::NotCompared;
        }
        // Git has several names for a renamed or displaced file, and morsel lists it under one.
        let stem = |path: &String| path.split('~').next().unwrap().to_owned();
        let ours: BTreeSet<_> = settled.first_conflicts.iter().map(stem).collect();
        let theirs: BTreeSet<_> = gits_conflicts.iter().map(stem).collect();
        assert!(
            ours.is_subset(&theirs) && ours.is_empty() == theirs.is_empty(),
            "{ours:?} against git's {theirs:?}"
        );

        let Verdict::Done { was_continued } = self.job.run(gits, &self.reverted, self.side) else {
            return Ending::NotCompared;
        };
        let format = if was_continued {
            "--format=%T %an %ae"
        } else {
            "--format=%T %an %ae %B"
        };
        let log = |repo: &Scratch| repo.git(&["log", "--topo-order", format]);
        assert_eq!(log(&self.repo), log(gits));
        self.work.check_the_rest(&self.repo, gits);
        if ours.is_empty() {
            Ending::SameAsGit
        } else {
            Ending::SameAsGitAfterConflicts
        }
    }
}
