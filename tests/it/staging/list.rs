//! `git_list_patches`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{edited, id};
use crate::support::{Scratch, numbered, tokens};

#[test]
fn patches_have_u0_headers_symbols_and_shared_context_once() {
    let repo = Scratch::with(&[(
        "a.py",
        "class A:\n    def f(self):\n        a = 1\n        b = 2\n        c = 3\n",
    )]);
    repo.write(
        "a.py",
        "class A:\n    def f(self):\n        a = 10\n        b = 2\n",
    );
    let (reply, ids) = (repo.call("git_list_patches", json!({})), repo.ids());
    let expected = format!(
        "2 unstaged patches.\na.py:\n{} L3 A.f\n class A:\n     def f(self):\n[0]-        a = 1\n[1]+        a = 10\n         b = 2\n{} L4 A.f\n[0]-        c = 3\n",
        ids[0], ids[1]
    );
    assert_eq!(reply.text(), expected);
    let header = |patch: &Value| {
        ["old_start", "old_lines", "new_start", "new_lines"]
            .map(|field| patch[field].as_u64().unwrap())
    };
    assert_eq!(
        repo.patches(json!({}))
            .iter()
            .map(header)
            .collect::<Vec<_>>(),
        [[3, 1, 3, 1], [5, 1, 4, 0]]
    );
}

#[test]
fn the_users_settings_change_nothing() {
    let mut repo = edited(&[2, 4]);
    repo.write("é", "new\n");
    let plain = repo.text("git_list_patches", json!({}));
    for setting in [
        "color.ui=always",
        "diff.noprefix=true",
        "diff.external=false",
        "diff.interHunkContext=9",
        "diff.context=9",
        "diff.algorithm=patience",
        "diff.mnemonicPrefix=true",
        "core.abbrev=5",
        "core.ignoreStat=true",
        "status.showUntrackedFiles=no",
    ] {
        let (name, value) = setting.split_once('=').unwrap();
        repo.git(&["config", name, value]);
    }
    repo.options
        .git_env
        .push(("GIT_DIFF_OPTS".into(), "-u9".into()));
    assert_eq!(repo.text("git_list_patches", json!({})), plain);
}

#[test]
fn listing_writes_neither_the_index_nor_objects() {
    let repo = edited(&[2]);
    repo.write("new", "text\n");
    let before = (
        std::fs::read(repo.root.join(".git/index")).unwrap(),
        repo.git(&["count-objects"]),
    );
    assert_eq!(repo.ids().len(), 2);
    assert_eq!(
        (
            std::fs::read(repo.root.join(".git/index")).unwrap(),
            repo.git(&["count-objects"])
        ),
        before
    );
}

#[test]
fn filters_pick_by_path_pattern_id_and_revision() {
    let repo = edited(&[2, 12]);
    repo.write("dir/g", "edit 12\n");
    let ids = repo.ids();
    assert_eq!(repo.ids_of(json!({"path": "dir"})), ids[..1]);
    assert_eq!(
        repo.ids_of(json!({"pattern": "^edit 12$"})),
        [&*ids[0], &ids[2]]
    );
    assert_eq!(
        repo.ids_of(json!({"ids": [ids[2], ids[1], ids[2]]})),
        ids[1..]
    );
    repo.refused(
        "git_list_patches",
        json!({"ids": ["0123456789ab"]}),
        "stale",
    );
    repo.refused(
        "git_list_patches",
        json!({"files": ["nowhere"]}),
        "not_found",
    );
    repo.commit("all");
    assert_eq!(
        repo.patches(json!({"revision": "HEAD"}))
            .iter()
            .map(|patch| &patch["kind"])
            .collect::<Vec<_>>(),
        ["new", "text", "text"]
    );
    assert_eq!(
        repo.text("git_list_patches", json!({})),
        "0 unstaged patches.\n"
    );
}

fn many_patches() -> Scratch {
    let repo = Scratch::with(&[("a", &numbered(400)), ("b", &numbered(400))]);
    ["a", "b"]
        .iter()
        .for_each(|path| repo.write(path, numbered(400).replace("0\n", "0 edited\n")));
    repo
}

#[test]
fn over_budget_it_drops_context_and_then_pages() {
    let repo = many_patches();
    let bare = repo.json("git_list_patches", json!({"max_tokens": 3500}));
    assert!(
        bare["next"].is_null() && bare["info"].as_str().unwrap().contains("Context"),
        "{bare}"
    );
    let pages = repo.pages("git_list_patches", json!({"max_tokens": 400}));
    assert!(
        pages.len() > 3
            && pages
                .iter()
                .all(|page| tokens(page.text()) <= 440 && page.json()["total"] == 80)
    );
    assert_eq!(
        pages
            .iter()
            .flat_map(|page| page.json()["patches"].as_array().unwrap())
            .map(id)
            .collect::<Vec<_>>(),
        repo.ids()
    );
}

#[test]
fn next_skips_nothing_after_a_page_was_staged() {
    let repo = many_patches();
    let mut arguments = json!({"max_tokens": 800});
    while !arguments.is_null() {
        let page = repo.json("git_list_patches", arguments);
        repo.call(
            "git_stage_patch",
            json!({"ids": page["patches"].as_array().unwrap().iter().map(id).collect::<Vec<_>>()}),
        );
        arguments = page["next"]["arguments"].clone();
    }
    assert_eq!(repo.git(&["diff"]), "");
}

#[test]
fn a_long_patch_is_shortened_and_its_id_pages_through_it() {
    let repo = edited(&[2]);
    repo.write("long", numbered(900) + &"x".repeat(50_000));
    let listing = repo.json("git_list_patches", json!({"max_tokens": 1000}));
    assert!(
        listing["patches"][1]["shortened"] == true
            && listing["info"].as_str().unwrap().contains("`ids`")
    );
    let pages = repo.pages(
        "git_list_patches",
        json!({"ids": repo.ids(), "max_tokens": 1000}),
    );
    assert!(pages.iter().all(|page| tokens(page.text()) <= 1100));
    let lines = pages
        .iter()
        .flat_map(|page| page.json()["patches"].as_array().unwrap())
        .flat_map(|patch| patch["lines"].as_array().unwrap());
    assert!(
        lines
            .map(|line| line["index"].as_u64().unwrap())
            .eq((0..2).chain(0..901))
    );
    assert!(pages.last().unwrap().text().contains("A line is cut"));
}

#[test]
fn a_write_with_many_new_ids_fits_the_budget_and_says_so() {
    let mut repo = many_patches();
    let halves: Vec<_> = repo.ids().iter().map(|id| format!("{id}:0")).collect();
    repo.options.max_tokens = 400;
    let pages = repo.pages("git_stage_patch", json!({"ids": halves}));
    assert!(tokens(pages[0].text()) <= 440 && pages[0].json()["info"].is_string());
    let listed = pages.iter().flat_map(|page| {
        page.json()
            .get("remaining")
            .unwrap_or(&page.json()["patches"])
            .as_array()
            .unwrap()
    });
    assert_eq!(listed.map(id).collect::<Vec<_>>(), repo.ids());
}

#[test]
fn a_denied_file_is_named_and_never_shown() {
    let repo = Scratch::with(&[(".env", "KEY=old\n")]);
    repo.write(".env", "KEY=secret\n");
    let listing = repo.text("git_list_patches", json!({}));
    assert_eq!(repo.ids_of(json!({"pattern": "secret"})), [""; 0]);
    let probe = repo.refused(
        "git_stage_patch",
        json!({"paths": ".env", "matching": "secret"}),
        "invalid_argument",
    );
    let dry = repo.text("git_stage_patch", json!({"paths": ".", "dry_run": true}));
    assert!(
        [&listing, &dry].iter().all(|text| text.contains(".env"))
            && ![listing, probe, dry].concat().contains("KEY")
    );
    assert_snapshot!(repo.stable(&repo.text("git_stage_patch", json!({"ids": repo.ids()}))), @"
    Staged 1 patch in .env (operation 1).
    warning: .env is on the deny list, and is part of this write.
    ");
    assert_eq!(repo.staged(".env"), "KEY=secret\n");
}

#[test]
fn a_denied_file_stays_hidden_under_its_new_name() {
    let repo = Scratch::with(&[(".env", "KEY=old\nOTHER=1\nMORE=2\n")]);
    repo.git(&["mv", ".env", "conf"]);
    repo.write("conf", "KEY=new\nOTHER=1\nMORE=2\n");
    assert_snapshot!(repo.shown("git_list_patches", json!({})), @"
    1 unstaged patch.
    conf:
    c16d30ab4d0d text (denied: content not shown)
    ");
}
