//! Sparse checkouts and partial clones.

use serde_json::json;

use super::forked;
use crate::support::Scratch;

#[test]
fn an_edit_follows_its_file_out_of_the_checkout() {
    for is_staged in [false, true] {
        let repo = forked(&["d/a", "d/b"]);
        repo.commit_on("main", "main", || {
            std::fs::create_dir(repo.root.join("k")).unwrap();
            repo.write("d/b", "other\n");
            repo.git(&["mv", "d/a", "k/a"]);
        });
        repo.git(&["sparse-checkout", "set", "--cone", "d"]);
        repo.edit("d/a", "line 20", "uncommitted");
        if is_staged {
            repo.git(&["add", "d/a"]);
        }
        repo.run_undoably(&["rebase", "main"]);
        assert!(repo.read("k/a").contains("uncommitted"));
        assert_eq!(
            repo.git(&["status", "--porcelain"]).trim(),
            if is_staged { "M  k/a" } else { "M k/a" }
        );
        let tree = repo.at("main", "k/a").replace("line 2\n", "main\n");
        repo.git(&["worktree", "add", "-q", "../main", "main"]);
        repo.git(&["-C", "../main", "sparse-checkout", "disable"]);
        repo.write("../main/k/a", tree);
        repo.git(&["-C", "../main", "commit", "-qam", "Again"]);
        repo.run(&["rebase", "main"]);
        assert!(repo.read("k/a").contains("main\n") && repo.read("k/a").contains("uncommitted"));
    }
}

#[test]
fn a_blobless_clone_fetches_nothing_outside_its_checkout() {
    let origin = forked(&["d/a"]);
    for number in 0..20 {
        origin.write(format!("far/{number}"), format!("{number}\n"));
    }
    origin.commit("Far");
    origin.git(&["branch", "-f", "main"]);
    origin.main_edits("d/a", 1, "main");
    origin.git(&["switch", "-q", "main"]);
    origin.git(&["config", "uploadpack.allowFilter", "true"]);

    let repo = Scratch::folder();
    let url = format!("file://{}", origin.root.display());
    repo.git(&["clone", "-q", "--filter=blob:none", "--sparse", &url, "."]);
    repo.git(&["sparse-checkout", "set", "d"]);
    repo.git(&["switch", "-qc", "own", "main~"]);
    repo.commit_edit("d/a", 1, "own");
    let missing = || {
        repo.git(&["rev-list", "--objects", "--missing=print", "--all"])
            .matches("\n?")
            .count()
    };
    assert_eq!(missing(), 20);

    repo.refused(
        "git_rewrite",
        json!({"onto": "main", "dry_run": true}),
        "conflict",
    );
    assert_eq!(missing(), 20);
    repo.edit("d/a", "line 20", "uncommitted");
    repo.run_undoably(&["rebase", "main", ".=incoming"]);
    repo.run_undoably(&["absorb", ".", "--into", "HEAD"]);
    assert_eq!(missing(), 20);
}
