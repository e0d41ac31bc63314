//! The ways to select, and what each stages.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{edited, id, with_edits};
use crate::support::Scratch;

/// What the index has after a call on the one patch between two contents. `ID` in the arguments is its ID.
fn staged(old: &str, new: &str, tool: &str, arguments: Value) -> String {
    let repo = Scratch::with(&[("f", old)]);
    repo.write("f", new);
    repo.call(
        tool,
        arguments.to_string().replace("ID", &repo.ids()[0]).into(),
    );
    assert_eq!(repo.read("f"), new);
    repo.staged("f")
}

fn lines(old: &str, new: &str, lines: Value) -> String {
    staged(
        old,
        new,
        "git_stage_patch_lines",
        json!({"patch_id": "ID", "path": "f", "lines": lines}),
    )
}

fn text(old: &str, new: &str, text: &str) -> String {
    staged(
        old,
        new,
        "git_stage_patch_lines",
        json!({"patch_id": "ID", "text": text}),
    )
}

#[test]
fn an_addition_goes_where_its_counterpart_was() {
    assert_eq!(
        lines("p = 1\nq = 2\n", "p = 10\nq = 20\n", json!([0, 2])),
        "p = 10\nq = 2\n"
    );
    assert_eq!(
        lines("p = 1\nq = 2\n", "p = 10\nq = 20\n", json!(["1", "3:3"])),
        "p = 1\nq = 20\n"
    );
    assert_eq!(
        lines(
            "one = 1\ntwo = 2\n",
            "new()\none = 10\ntwo = 20\n",
            json!("0,3")
        ),
        "one = 10\ntwo = 2\n"
    );
}

#[test]
fn lines_are_never_joined() {
    assert_eq!(lines("x\ny", "x\nz\n", json!([1])), "x\ny\nz\n");
    assert_eq!(lines("x\r\ny", "x\r\nz\r\n", json!([1])), "x\r\ny\r\nz\r\n");
}

#[test]
fn text_takes_the_place_of_the_old_lines_in_the_files_style() {
    assert_eq!(
        text("a\r\nb\r\nc\r\n", "a\r\nB\r\nc\r\n", "one\ntwo"),
        "a\r\none\r\ntwo\r\nc\r\n"
    );
    assert_eq!(text("a\nb", "a\nB", "between"), "a\nbetween");
    assert_eq!(
        text("\u{feff}a\nb\n", "\u{feff}A\nb\n", "z\n"),
        "\u{feff}z\nb\n"
    );
    assert_eq!(text("a\nb\n", "a\nB\n", "B"), "a\nB\n");
}

#[test]
fn text_leaves_the_other_ids_and_gives_the_new_one() {
    let repo = edited(&[2, 12, 22]);
    let ids = repo.ids();
    let reply = repo.json(
        "git_stage_patch_lines",
        json!({"patch_id": ids[1], "text": "half\nway"}),
    );
    assert_eq!(
        repo.ids(),
        [ids[0].clone(), id(&reply["remaining"][0]), ids[2].clone()]
    );
}

#[test]
fn regexes_keep_a_line_with_its_counterpart() {
    let (old, new) = ("x = 1\nname = 'a'\n", "x = debug(1)\nname = 'b'\ndebug()\n");
    assert_eq!(
        staged(
            old,
            new,
            "git_stage_patch",
            json!({"paths": "f", "excluding": "debug"})
        ),
        "x = 1\nname = 'b'\n"
    );
    assert_eq!(
        staged(
            old,
            new,
            "git_stage_patch",
            json!({"ids": "ID", "matching": "'b'$"})
        ),
        "x = 1\nname = 'b'\n"
    );
    let repo = Scratch::with(&[("f", "x = 1\n")]);
    repo.write("f", "x = debug(1)\n");
    let text = repo.refused(
        "git_stage_patch",
        json!({"paths": "f", "excluding": "debug"}),
        "invalid_argument",
    );
    assert!(text.contains("counterpart"), "{text}");
}

#[test]
fn a_missing_or_empty_selection_is_never_everything() {
    let repo = Scratch::with(&[("f", "x = 1\n"), ("same", "")]);
    repo.write("f", "x = debug(1)\n");
    let selections = [
        json!({}),
        json!({"ids": []}),
        json!({"ids": [], "paths": ["f"]}),
        json!({"paths": [""]}),
        json!({"patches": [{"path": "f"}]}),
        json!({"paths": ["same"]}),
        json!({"excluding": "nothing"}),
        json!({"paths": ["f"], "excluding": "debug"}),
        json!({"paths": ["f"], "matching": "("}),
        json!({"paths": ["f"], "dryrun": true}),
        json!({"paths": ["f"], "id": "0123456789ab"}),
        json!({"paths": ["f"], "lines": [0]}),
    ];
    for selection in selections {
        for tool in ["git_stage_patch", "git_unstage", "git_discard"] {
            repo.refused(tool, selection.clone(), "invalid_argument");
        }
    }
    repo.git(&["add", "f"]);
    repo.refused(
        "git_commit",
        json!({"message": "m", "ids": []}),
        "invalid_argument",
    );
    repo.refused(
        "git_commit",
        json!({"message": "m", "commits": []}),
        "invalid_argument",
    );
    repo.refused(
        "git_commit",
        json!({"commits": [{"message": "m"}]}),
        "invalid_argument",
    );
}

#[test]
fn paths_beside_ids_only_say_where_they_are() {
    let repo = edited(&[2, 12]);
    repo.write("dir/g", "new\n");
    let ids = repo.ids_of(json!({"files": "f"}));
    repo.refused(
        "git_stage_patch",
        json!({"patches": [{"path": "dir", "ids": [ids[0]]}]}),
        "stale",
    );
    repo.call(
        "git_stage_patch",
        json!({"ids": [ids[0]], "paths": ["f", "dir"]}),
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "MM f\n?? dir/\n");
    repo.call(
        "git_stage_patch",
        json!({"patches": [{"path": "f", "ids": [ids[1]]}, {"path": "dir", "all": true}]}),
    );
    assert_eq!(repo.git(&["status", "--porcelain"]), "A  dir/g\nM  f\n");
}

#[test]
fn wrong_lines_and_paths_are_named() {
    let repo = edited(&[2]);
    let text = repo.refused(
        "git_stage_patch",
        json!({"ids": [format!("{}:0-2", repo.ids()[0])]}),
        "invalid_argument",
    );
    assert!(text.contains("[0] to [1]"), "{text}");
    repo.refused(
        "git_stage_patch",
        json!({"paths": ["f", "nowhere"]}),
        "not_found",
    );
    repo.refused(
        "git_stage_patch",
        json!({"paths": ["../f"]}),
        "outside_root",
    );
}

#[test]
fn a_dry_run_shows_the_result_and_writes_nothing() {
    let repo = edited(&[2, 12]);
    let (before, objects) = (repo.state(), repo.git(&["count-objects"]));
    for (tool, line) in [
        ("git_stage_patch", "+edit 12"),
        ("git_discard", "+line 12"),
        ("git_commit", "+edit 12"),
    ] {
        let mut arguments = json!({"ids": [repo.ids()[1]], "dry_run": "true"});
        if tool == "git_commit" {
            arguments["message"] = json!("m");
        }
        let text = repo.text(tool, arguments);
        assert!(
            text.starts_with("Dry run") && text.contains(line) && !text.contains("edit 2\n"),
            "{text}"
        );
    }
    assert_eq!(
        (repo.state(), repo.git(&["count-objects"])),
        (before, objects)
    );
    repo.refused("git_undo", json!({}), "not_found");
}

#[test]
fn part_of_an_untracked_file_makes_a_file_of_those_lines() {
    let repo = edited(&[]);
    repo.write("new", "a\nb\nc\n");
    let reply = repo.json(
        "git_stage_patch",
        json!({"ids": [format!("{}:0,2", repo.ids()[0])]}),
    );
    assert_eq!(
        (repo.staged("new"), repo.staged("f")),
        ("a\nc\n".to_owned(), with_edits(&[]))
    );
    assert_eq!(
        reply["remaining"][0]["lines"],
        json!([{"index": 0, "op": "+", "text": "b"}])
    );
}

#[test]
fn half_a_change_that_breaks_the_syntax_earns_a_warning() {
    let repo = Scratch::with(&[("a.py", "x = 1\n")]);
    repo.write("a.py", "x = 1\ny = [\n    2,\n]\n");
    let reply = repo.json(
        "git_stage_patch",
        json!({"ids": [format!("{}:0-1", repo.ids()[0])]}),
    );
    assert_eq!(
        reply["warnings"],
        json!(["a.py no longer parses in the index."])
    );
    assert_eq!(
        repo.json("git_stage_patch", json!({"paths": "a.py"}))["warnings"],
        json!([])
    );
}

#[test]
fn read_only_refuses_every_write() {
    let mut repo = edited(&[2]);
    repo.options.read_only = true;
    let writers: Vec<_> = morsel::Toolbox::all_specs()
        .filter(|spec| !spec.is_read_only())
        .collect();
    assert_eq!(writers.len(), 11);
    for spec in writers {
        repo.refused(spec.name(), json!({"paths": ["f"]}), "denied");
    }
    assert_eq!(repo.ids().len(), 1);
    assert!(!repo.root.join(".git/morsel").exists());
}

#[test]
fn regexes_see_lines_as_the_listing_shows_them() {
    for (debug, excluding) in [
        (
            &b"na\xefve, d\xe9j\xe0 tr\xe8s \xe9l\xe9gant\n"[..],
            "^naïve",
        ),
        (b"\xef\xbb\xbfdebug\n", "^debug"),
    ] {
        let repo = Scratch::with(&[("f", "kept\n")]);
        repo.write("f", [debug, b"kept\nadded\n"].concat());
        assert_eq!(repo.ids_of(json!({"pattern": excluding})).len(), 1);
        repo.call(
            "git_stage_patch",
            json!({"paths": "f", "excluding": excluding}),
        );
        assert_eq!(repo.staged("f"), "kept\nadded\n");
    }
}

#[test]
fn arguments_that_could_do_nothing_are_warned_of() {
    let repo = edited(&[2]);
    repo.write("binary", "debug\0");
    let beside = repo.text(
        "git_stage_patch",
        json!({"ids": repo.ids_of(json!({"files": "f"})), "paths": ["f", "binary"]}),
    );
    assert!(beside.contains("Nothing of binary was taken"), "{beside}");
    assert_snapshot!(repo.stable(&repo.text("git_stage_patch", json!({"paths": "binary", "excluding": "debug"}))), @"
    Staged 1 patch in binary (operation 2).
    warning: binary was taken whole: `excluding` sees no lines in it.
    ");
}

#[test]
fn a_stale_error_says_where_the_id_is() {
    let repo = edited(&[2, 12]);
    repo.write("other", "new\n");
    let ids = repo.ids();
    repo.call("git_stage_patch", json!({"ids": [ids[0]]}));
    assert_snapshot!(repo.stable(&repo.refused("git_stage_patch", json!({"ids": [ids[0]]}), "stale")), @"
    error (stale): No unstaged patch has the ID f7f2eefae2fb.
    f7f2eefae2fb is staged.
    f now has 1 patch:
    5c34bafbe565 L12 +edit 12
    hint: Nothing was changed. Run git_list_patches again for the present IDs.
    ");
    assert_snapshot!(repo.stable(&repo.refused("git_unstage", json!({"ids": [ids[1]]}), "stale")), @"
    error (stale): No staged patch has the ID 5c34bafbe565.
    5c34bafbe565 is not staged.
    f now has 1 staged patch:
    12dfa2a03041 L2 +edit 2
    hint: Nothing was changed. Run git_list_patches again, with `status` staged, for the present IDs.
    ");
    assert_snapshot!(repo.stable(&repo.refused("git_stage_patch", json!({"ids": [ids[1]], "paths": "other"}), "stale")), @"
    error (stale): 5c34bafbe565 is in f, not in the path given for it.
    hint: Nothing was changed. Beside IDs, paths only say where the IDs are. To take another file too, give its IDs.
    ");
}

#[test]
fn a_folder_leaves_an_untracked_denied_file_alone_and_its_path_or_id_takes_it() {
    let repo = edited(&[2]);
    repo.write(".env", "KEY=1\n");
    repo.write("keys/server.pem", "secret\n");
    assert_snapshot!(repo.shown("git_discard", json!({"paths": ["."]})), @"
    Discarded 1 patch in f (operation 1).
    warning: Left alone, as untracked and on the deny list: .env, keys/server.pem. Its own path takes it.
    ");
    assert_snapshot!(repo.shown("git_commit", json!({"paths": ["keys"], "message": "m"})), @"
    error (invalid_argument): The selection has no changed line. Left alone, as untracked and on the deny list: keys/server.pem. Its own path takes it.
    hint: git_list_patches shows what there is to select.
    ");
    repo.call("git_stage_patch", json!({"paths": [".env"]}));
    repo.call(
        "git_stage_patch",
        json!({"ids": repo.ids_of(json!({"files": "keys"}))}),
    );
    assert_eq!(
        repo.git(&["status", "--porcelain"]),
        "A  .env\nA  keys/server.pem\n"
    );
}

#[test]
fn a_regex_leaves_alone_a_text_whose_lines_it_cannot_see() {
    let repo = edited(&[2]);
    repo.write(".git/info/attributes", "settings -diff\n");
    repo.write("settings", "SECRET\n");
    let selection = json!({"paths": ["."], "excluding": "SECRET"});
    assert_snapshot!(repo.shown("git_stage_patch", selection), @"
    Staged 1 patch in f (operation 1).
    warning: Left alone, as the regex sees no lines in it: settings. Its ID takes it.
    ");
}
