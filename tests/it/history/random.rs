//! Random stacks under random plans: the final tree and uncommitted work stay, and undo restores everything.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::staging::id;
use crate::support::Scratch;
use crate::support::seeds;

const PATHS: [&str; 3] = ["a", "b", "c"];

/// One or two edits of files that are full of repeated lines; now and then a file goes, or is made executable.
fn edit(repo: &Scratch, rng: &mut Rng) {
    for _ in 0..rng.usize(1..3) {
        let path = rng.choice(PATHS).unwrap();
        let mut lines: Vec<_> = std::fs::read_to_string(repo.root.join(path))
            .unwrap_or_default()
            .lines()
            .map(|line| format!("{line}\n"))
            .collect();
        let start = rng.usize(0..=lines.len());
        let removed = start..lines.len().min(start + rng.usize(0..3));
        lines.splice(
            removed,
            (0..rng.usize(1..3))
                .map(|_| format!("new {}\n", rng.u8(..)))
                .collect::<Vec<_>>(),
        );
        repo.write(path, lines.concat());
        match rng.usize(0..20) {
            0 => std::fs::remove_file(repo.root.join(path)).unwrap(),
            1 => repo.chmod(path, 0o755),
            _ => {}
        }
    }
}

/// Commits in any order, some squashed, with a patch or a line moved or split off.
fn plan(repo: &Scratch, rng: &mut Rng, mut commits: Vec<String>) -> Vec<Value> {
    let patches = repo.patches(json!({"revision": rng.choice(&commits)}));
    let moved = rng.choice(patches).map(|patch| {
        let size = patch["lines"].as_array().unwrap().len();
        if size > 0 && rng.bool() {
            format!("{}:{}", id(&patch), rng.usize(0..size))
        } else {
            id(&patch)
        }
    });
    let (one, other) = (rng.usize(0..commits.len()), rng.usize(0..commits.len()));
    commits.swap(one, other);
    let mut plan: Vec<_> = commits
        .chunk_by(|_, _| rng.usize(0..4) == 0)
        .map(|from| json!({"from": from}))
        .collect();
    let at = rng.usize(0..plan.len());
    match (moved, rng.bool()) {
        (Some(id), true) => plan[at]["ids"] = json!([id]),
        (Some(id), false) => plan.insert(at, json!({"ids": [id], "message": "split"})),
        (None, _) => {}
    }
    plan
}

#[test]
fn random_rewrites_and_absorbs_lose_nothing() {
    let mut rewritten = 0;
    for seed in seeds(12) {
        println!("seed {seed}");
        let (mut rng, repo) = (Rng::with_seed(seed), Scratch::repo());
        PATHS.iter().for_each(|path| {
            repo.write(
                path,
                (0..60)
                    .map(|_| format!("{path}{}\n", rng.usize(0..4)))
                    .collect::<String>(),
            )
        });
        let base = repo.commit("base");
        let commits = (0..rng.usize(2..6)).map(|number| {
            edit(&repo, &mut rng);
            repo.commit(&format!("commit {number}"))
        });
        let commits: Vec<_> = commits.collect();
        edit(&repo, &mut rng);
        repo.git(&["add", "-A"]);
        edit(&repo, &mut rng);
        let (before, tree) = (repo.state(), repo.sha("HEAD^{tree}"));
        let uncommitted = |state: &str| state.split_once('\n').unwrap().1.to_owned();
        let work_tree = |state: &str| {
            state
                .lines()
                .filter(|line| line.starts_with('"'))
                .collect::<String>()
        };

        let plan = plan(&repo, &mut rng, commits);
        match repo
            .toolbox()
            .call("git_rewrite", json!({"base": base, "commits": plan}))
        {
            Err(error) => assert_eq!(error.kind().as_str(), "conflict", "{}", error.text()),
            Ok(reply) => {
                assert_eq!(
                    (repo.sha("HEAD^{tree}"), uncommitted(&repo.state())),
                    (tree, uncommitted(&before))
                );
                assert_eq!(repo.subjects().len(), plan.len() + 1);
                if reply.json()["operation"].is_string() {
                    rewritten += 1;
                    repo.call("git_undo", json!({}));
                }
            }
        }
        assert_eq!(repo.state(), before);

        let subjects = repo.subjects();
        let reply = repo.json("git_absorb", json!({"base": "root", "paths": "."}));
        assert_eq!(
            (work_tree(&repo.state()), repo.subjects()),
            (work_tree(&before), subjects)
        );
        assert_eq!(
            repo.git(&["status", "--porcelain"]).is_empty(),
            reply["stayed"].is_null(),
            "{reply}"
        );
        if reply["operation"].is_string() {
            repo.call("git_undo", json!({}));
        }
        assert_eq!(repo.state(), before);
    }
    assert!(rewritten > 0);
}
