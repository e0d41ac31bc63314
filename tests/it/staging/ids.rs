//! The four rules of patch IDs.

use serde_json::json;

use super::{edited, id, with_edits};
use crate::support::{Scratch, numbered};

const BLOCK: &str = "a\nb\nc\nx\nd\ne\nf\n";
const EDITED: &str = "a\nb\nc\ny\nd\ne\nf\n";

#[test]
fn staging_an_insertion_leaves_the_other_id_and_its_place() {
    let repo = Scratch::with(&[("f", &numbered(30))]);
    repo.edit("f", "line 3", "line 3\nfirst");
    repo.edit("f", "line 20", "line 20\nsecond");
    let ids = repo.ids();
    assert!(ids.iter().all(|id| {
        id.len() == 12
            && id
                .bytes()
                .all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
    }));
    let reply = repo.json("git_stage_patch", json!({"ids": [&ids[1][..7]]}));
    assert_eq!(
        (&reply["applied"], &reply["remaining"]),
        (&json!([ids[1]]), &json!([]))
    );
    assert_eq!(
        repo.staged("f"),
        numbered(30).replace("line 20\n", "line 20\nsecond\n")
    );
    assert_eq!(repo.ids(), ids[..1]);
}

#[test]
fn a_staged_id_is_stale_and_fails_the_whole_call() {
    let repo = edited(&[2, 12, 22]);
    let ids = repo.ids();
    repo.call("git_stage_patch", json!({"ids": [ids[0]]}));
    let text = repo.refused(
        "git_stage_patch",
        json!({"ids": [ids[1], ids[0], "0123456789ab"]}),
        "stale",
    );
    insta::assert_snapshot!(text, @"
    error (stale): No unstaged patch has the ID f7f2eefae2fb, 0123456789ab.
    f7f2eefae2fb is staged.
    f now has 2 patches:
    5c34bafbe565 L12 +edit 12
    ef3ab6b19e30 L22 +edit 22
    hint: Nothing was changed. Run git_list_patches again for the present IDs.
    ");
}

#[test]
fn the_id_of_a_discarded_twin_does_not_pass_to_the_next() {
    let repo = Scratch::with(&[("f", &BLOCK.repeat(3))]);
    repo.write("f", EDITED.repeat(3));
    let first = &repo.ids()[0];
    let reply = repo.json("git_discard", json!({"ids": [first]}));
    repo.refused("git_discard", json!({"ids": [first]}), "stale");
    assert_eq!(repo.read("f"), [BLOCK, EDITED, EDITED].concat());
    assert_eq!(
        reply["remaining"]
            .as_array()
            .unwrap()
            .iter()
            .map(id)
            .collect::<Vec<_>>(),
        repo.ids()
    );
}

#[test]
fn an_edit_moved_by_hand_to_a_like_block_has_another_id() {
    let repo = Scratch::with(&[("f", &BLOCK.repeat(4))]);
    repo.write("f", [EDITED, EDITED, EDITED, BLOCK].concat());
    let first = &repo.ids()[0];
    repo.write("f", [BLOCK, EDITED, EDITED, EDITED].concat());
    repo.refused("git_stage_patch", json!({"ids": [first]}), "stale");
}

#[test]
fn a_staged_patch_answers_to_its_old_id_after_later_writes() {
    let repo = edited(&[12, 22]);
    repo.edit("f", "line 2", "line 2\nmore\nlines");
    let ids = repo.ids();
    for id in ids.iter().rev() {
        repo.call("git_stage_patch", json!({"ids": [id]}));
    }
    assert_eq!(
        repo.json("git_commit", json!({"ids": [ids[1]], "message": "m"}))["applied"],
        json!([ids[1]])
    );
    assert_eq!(repo.at("HEAD", "f"), with_edits(&[12]));
    repo.refused("git_unstage", json!({"ids": [ids[1]]}), "stale");
    repo.call("git_unstage", json!({"ids": [ids[0]]}));
    repo.call("git_unstage", json!({"ids": [ids[2]]}));
    assert_eq!(repo.staged("f"), with_edits(&[12]));
    assert_eq!(repo.ids(), [&*ids[0], &ids[2]]);
}

#[test]
fn an_old_id_means_only_its_own_part_of_a_merged_patch() {
    let repo = edited(&[5]);
    repo.git(&["add", "f"]);
    repo.write("f", with_edits(&[5, 6]));
    let second = &repo.ids()[0];
    let reply = repo.json("git_stage_patch", json!({"ids": [second]}));
    assert_eq!([id(&reply["merged"][0])], repo.staged_ids()[..]);
    repo.call("git_commit", json!({"ids": [second], "message": "m"}));
    assert_eq!(
        (repo.at("HEAD", "f"), repo.staged("f")),
        (with_edits(&[6]), with_edits(&[5, 6]))
    );
}

#[test]
fn old_ids_reach_both_halves_of_a_staged_rename() {
    let repo = edited(&[]);
    std::fs::rename(repo.root.join("f"), repo.root.join("g")).unwrap();
    let ids = repo.ids();
    repo.call("git_stage_patch", json!({"ids": ids}));
    repo.call("git_commit", json!({"ids": [ids[1]], "message": "copy"}));
    assert_eq!(repo.git(&["ls-tree", "--name-only", "HEAD"]), "f\ng\n");
    repo.call("git_commit", json!({"ids": [ids[0]], "message": "remove"}));
    assert_eq!(repo.git(&["ls-tree", "--name-only", "HEAD"]), "g\n");
}

#[test]
fn an_old_id_is_stale_once_someone_else_stages_in_its_file() {
    let repo = edited(&[2, 12]);
    let first = &repo.ids()[0];
    repo.call("git_stage_patch", json!({"ids": [first]}));
    repo.git(&["add", "f"]);
    repo.refused("git_unstage", json!({"ids": [first]}), "stale");
}

#[test]
fn unstaging_reports_a_patch_that_it_merges_with() {
    let repo = edited(&[5, 20]);
    repo.git(&["add", "f"]);
    repo.write("f", with_edits(&[5, 6, 20]));
    let staged = repo.staged_ids();
    let reply = repo.json("git_unstage", json!({"ids": [staged[0]]}));
    assert_eq!([id(&reply["merged"][0])], repo.ids()[..]);
    assert_eq!(repo.staged_ids(), staged[1..]);
}

#[test]
fn ids_work_without_the_cache() {
    let repo = edited(&[2, 12]);
    let ids = repo.ids();
    std::fs::remove_dir_all(repo.root.join(".git/morsel")).unwrap();
    repo.write(".git/morsel/cache-1", "not a folder");
    repo.call("git_stage_patch", json!({"ids": [ids[1]]}));
    assert_eq!(repo.ids(), ids[..1]);
}
