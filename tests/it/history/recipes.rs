//! Runs each recipe of "Keep a branch up to date" in `docs/recipes.md`, as it is written there.

use super::forked;
use crate::support::Scratch;

/// The SHAs that the recipes use, which stand for the ones that a set-up returns.
const PLACEHOLDERS: [&str; 3] = ["5559ef4", "8d02b6a", "c41e7f0"];

struct Recipe {
    job: &'static str,
    /// Goes on from [`start`], and returns the commits that the recipe names.
    set_up: fn(&Scratch) -> Vec<String>,
    /// Is given the output of the last command.
    check: fn(&Scratch, &str),
}

/// `topic` has the commit `one`, and `main` has moved on.
fn start() -> Scratch {
    let repo = forked(&["f", "g", "h"]);
    repo.commit_edit("f", 2, "one");
    repo.main_edits("g", 2, "main");
    repo
}

fn merge_main(repo: &Scratch) -> Vec<String> {
    repo.git(&["merge", "-q", "-m", "Merge", "main"]);
    let merge = repo.sha("HEAD");
    repo.commit_edit("f", 12, "two");
    vec![merge]
}

fn stack_a_branch(repo: &Scratch) -> Vec<String> {
    repo.git(&["branch", "above"]);
    repo.commit_on("above", "above", || repo.edit("f", "line 12", "above"));
    Vec::new()
}

const RECIPES: [Recipe; 11] = [
    Recipe {
        job: "rebase, with the branches",
        set_up: stack_a_branch,
        check: |repo, _| assert_eq!(repo.sha("above~2"), repo.sha("main")),
    },
    Recipe {
        job: "rebase a branch that has merges",
        set_up: merge_main,
        check: |repo, _| assert_eq!(repo.subjects(), ["base", "main", "one", "two"]),
    },
    Recipe {
        job: "rebase after its parent",
        set_up: |repo| {
            repo.edit("f", "one", "reviewed");
            let parent = repo.commit("reviewed");
            repo.commit_on("main", "Squashed", || {
                _ = repo.git(&["merge", "-q", "--squash", &parent])
            });
            vec![repo.commit_edit("f", 12, "child")]
        },
        check: |repo, _| assert_eq!(repo.subjects(), ["base", "main", "Squashed", "child"]),
    },
    Recipe {
        job: "merge `main` in",
        set_up: |_| Vec::new(),
        check: |repo, _| assert_eq!(repo.sha("HEAD^2"), repo.sha("main")),
    },
    Recipe {
        job: "revert a commit",
        set_up: |repo| vec![repo.sha("HEAD")],
        check: |repo, _| assert_eq!(repo.sha("HEAD^{tree}"), repo.sha("main~^{tree}")),
    },
    Recipe {
        job: "revert a merge",
        set_up: merge_main,
        check: |repo, _| assert_eq!(repo.read("g"), repo.at("main~", "g")),
    },
    Recipe {
        job: "pick a range",
        set_up: |repo| {
            repo.git(&["branch", "fix", "main"]);
            let commit = |line| repo.commit_on("fix", "fix", || repo.edit("g", line, "fix"));
            vec![commit("line 12"), commit("line 22")]
        },
        check: |repo, _| {
            let origin = format!(
                "fix\n\n(cherry picked from commit {})\n\n",
                repo.sha("fix~")
            );
            assert_eq!(repo.git(&["log", "-1", "--format=%B", "HEAD~"]), origin);
        },
    },
    Recipe {
        job: "reword three commits",
        set_up: |repo| {
            vec![
                repo.sha("HEAD"),
                repo.commit_edit("f", 12, "two"),
                repo.commit_edit("f", 22, "three"),
            ]
        },
        check: |repo, _| assert_eq!(repo.subjects(), ["base", "One", "Two", "Three"]),
    },
    Recipe {
        job: "absorb a fix below a merge",
        set_up: |repo| {
            merge_main(repo);
            repo.edit("f", "one", "mended");
            Vec::new()
        },
        check: |repo, _| assert_eq!(repo.at("HEAD~2", "f").lines().nth(1), Some("mended")),
    },
    Recipe {
        job: "amend a commit that other branches",
        set_up: stack_a_branch,
        check: |repo, _| assert_eq!(repo.at("above", "h"), repo.read("h")),
    },
    Recipe {
        job: "see what changed since the push",
        set_up: |repo| {
            repo.git(&["remote", "add", "origin", "../nowhere"]);
            repo.git(&["update-ref", "refs/remotes/origin/topic", "HEAD"]);
            repo.git(&["branch", "-qu", "origin/topic"]);
            repo.git(&["rebase", "-q", "main"]);
            vec![repo.commit_edit("f", 12, "after the push")]
        },
        check: |_, reply| {
            assert!(
                reply.contains("+after the push") && !reply.contains("+main"),
                "{reply}"
            )
        },
    },
];

#[test]
fn each_recipe_does_its_job_and_is_undone_by_one_undo_a_command() {
    let page = include_str!("../../../docs/recipes.md");
    let section = page
        .split("\n## ")
        .find(|section| section.starts_with("Keep a branch"))
        .unwrap();
    let rows: Vec<_> = section
        .lines()
        .filter(|line| line.contains("| `morsel "))
        .collect();
    assert_eq!(rows.len(), RECIPES.len());
    for (row, recipe) in rows.into_iter().zip(RECIPES) {
        let cells: Vec<_> = row.split(" | ").collect();
        assert!(cells[0].contains(recipe.job), "{row}");
        let repo = start();
        let shas = (recipe.set_up)(&repo);
        repo.edit("h", "line 2", "uncommitted");
        let before = repo.state();

        let mut reply = String::new();
        let mut writes = 0;
        for command in cells[1].split('`').skip(1).step_by(2) {
            let real = |word| match PLACEHOLDERS
                .iter()
                .position(|placeholder| *placeholder == word)
            {
                Some(index) => shas[index].as_str(),
                None => word,
            };
            reply = repo.run(&command.split(' ').skip(1).map(real).collect::<Vec<_>>());
            writes += usize::from(reply.contains("(operation "));
        }
        (recipe.check)(&repo, &reply);
        assert!(repo.read("h").contains("uncommitted"), "{row}");
        for _ in 0..writes {
            repo.run(&["undo"]);
        }
        assert_eq!(repo.state(), before, "{row}");
    }
}
