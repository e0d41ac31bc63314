//! The law of every paged tool: at any budget, following `next` gives each entry once and in order, and the pages add
//! up to the total that they state. The oracle is the same call with a budget that holds everything.

use morsel::Output;
use serde_json::{Value, json};

use crate::support::{Scratch, seeds};

const BUDGET_FOR_ALL: usize = 2_000_000;

/// One way of calling a paged tool.
struct Listing {
    tool: &'static str,
    arguments: Value,
    /// The entries of one page, each reduced to what identifies it.
    entries: fn(&Value) -> Vec<String>,
    /// The field of a page that counts the entries of all pages.
    total: Option<&'static str>,
}

/// The `fields` of each item of `list`.
fn keys(list: &Value, fields: &[&str]) -> Vec<String> {
    let key = |item: &Value| {
        json!(fields.iter().map(|field| &item[field]).collect::<Vec<_>>()).to_string()
    };
    list.as_array().unwrap().iter().map(key).collect()
}

fn lines(text: &Value) -> Vec<String> {
    text.as_str().unwrap().lines().map(str::to_owned).collect()
}

fn definitions(page: &Value) -> Vec<String> {
    let files = page["files"].as_array().unwrap().iter();
    files
        .flat_map(|file| keys(&file["definitions"], &["name"]))
        .collect()
}

fn changed_files(page: &Value) -> Vec<String> {
    let untracked = page["untracked"]
        .as_array()
        .unwrap()
        .iter()
        .map(Value::to_string);
    let mut all = keys(&page["staged"], &["path"]);
    all.extend(keys(&page["unstaged"], &["path"]));
    all.extend(untracked);
    all
}

fn blamed_lines(page: &Value) -> Vec<String> {
    let ranges = page["ranges"].as_array().unwrap().iter();
    ranges.flat_map(|range| lines(&range["content"])).collect()
}

/// Each module calls `send` on some short lines, so that many entries fit in a small budget.
fn module(number: usize, calls: usize, argument: &str) -> String {
    let mut text = format!("from net import send\n\ndef upload_{number}():\n");
    for call in 0..calls {
        text += &format!("    send({argument}{call})\n");
    }
    text
}

#[track_caller]
fn check(repo: &Scratch, listing: &Listing, random: &mut fastrand::Rng) {
    let pages_within = |max_tokens: usize| -> Vec<Output> {
        let mut arguments = listing.arguments.clone();
        arguments["max_tokens"] = max_tokens.into();
        repo.pages(listing.tool, arguments)
    };
    let entries_of = |pages: &[Output]| -> Vec<String> {
        pages
            .iter()
            .flat_map(|page| (listing.entries)(page.json()))
            .collect()
    };
    let whole = pages_within(BUDGET_FOR_ALL);
    let expected = entries_of(&whole);
    assert!(
        expected.len() >= 30,
        "{} has too little to page",
        listing.tool
    );
    for max_tokens in [random.usize(300..500), random.usize(500..2500)] {
        let call = format!("{} {} within {max_tokens}", listing.tool, listing.arguments);
        let pages = pages_within(max_tokens);
        assert_eq!(entries_of(&pages), expected, "{call}");
        if let Some(total) = listing.total {
            for page in &pages {
                assert_eq!(page.json()[total], expected.len(), "{call}");
            }
        }
    }
}

fn listing(
    tool: &'static str,
    arguments: Value,
    entries: fn(&Value) -> Vec<String>,
    total: Option<&'static str>,
) -> Listing {
    Listing {
        tool,
        arguments,
        entries,
        total,
    }
}

/// A repository of `modules` files that call `send`, and a file of as many lines as they have calls.
fn callers(modules: usize, random: &mut fastrand::Rng) -> Scratch {
    let repo = Scratch::repo();
    repo.write("net.py", "def send(value):\n    return value\n");
    let mut all = String::new();
    for number in 0..modules {
        let text = module(number, random.usize(1..12), "");
        repo.write(format!("app/m{number}.py"), &text);
        all += &text;
    }
    repo.write("all.txt", all.replace("send", "post"));
    repo.commit("base");
    repo
}

#[test]
fn the_reading_tools_give_each_entry_once() {
    let places = |page: &Value| keys(&page["matches"], &["path", "line"]);
    let listings = [
        listing(
            "read_file",
            json!({"path": "all.txt"}),
            |page| lines(&page["content"]),
            Some("total_lines"),
        ),
        listing(
            "list_code_definition_names",
            json!({"path": "app"}),
            definitions,
            None,
        ),
        listing(
            "list_files",
            json!({"path": "app"}),
            |page| keys(&page["entries"], &["path"]),
            Some("total"),
        ),
        listing(
            "grep_files",
            json!({"pattern": "send"}),
            places,
            Some("total"),
        ),
        listing(
            "grep_files",
            json!({"pattern": "send", "context": 1}),
            places,
            Some("total"),
        ),
        listing(
            "grep_files",
            json!({"pattern": "send", "files_only": true}),
            |page| keys(&page["files"], &["path"]),
            Some("total_files"),
        ),
        listing(
            "find_code",
            json!({"query": "upload send", "count": 40}),
            |page| keys(&page["results"], &["path", "start_line"]),
            None,
        ),
        listing(
            "find_references",
            json!({"symbol": "send"}),
            |page| keys(&page["references"], &["path", "line"]),
            Some("total"),
        ),
    ];
    for seed in seeds(1) {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = callers(random.usize(40..70), &mut random);
        for listing in &listings {
            check(&repo, listing, &mut random);
        }
    }
}

#[test]
fn the_tools_for_changes_give_each_entry_once() {
    let diff = |page: &Value| lines(&page["diff"]);
    let listings = [
        listing("git_status", json!({}), changed_files, Some("total")),
        listing("git_diff_file", json!({}), diff, Some("total_lines")),
        listing(
            "git_diff_commit",
            json!({"commit": "HEAD", "paths": ["all.txt"]}),
            diff,
            Some("total_lines"),
        ),
        listing(
            "git_diff",
            json!({}),
            |page| keys(&page["files"], &["path"]),
            Some("total_files"),
        ),
        listing(
            "git_list_patches",
            json!({}),
            |page| keys(&page["patches"], &["id"]),
            Some("total"),
        ),
        listing(
            "git_blame",
            json!({"path": "all.txt"}),
            blamed_lines,
            Some("total_lines"),
        ),
    ];
    for seed in seeds(1) {
        let mut random = fastrand::Rng::with_seed(seed);
        let modules = random.usize(32..40);
        let repo = callers(modules, &mut random);
        for number in 0..modules {
            repo.write(
                format!("app/m{number}.py"),
                module(number, 1, &format!("x{number}_")),
            );
            repo.write(format!("new{number}.txt"), "new\n");
        }
        for listing in &listings {
            check(&repo, listing, &mut random);
        }
    }
}

/// This listing takes no `max_tokens`, so the setting is its budget.
#[test]
fn the_operations_of_the_journal_are_each_given_once() {
    const OPERATIONS: usize = 30;
    let mut repo = Scratch::with(&[("a.txt", "0\n")]);
    for number in 1..=OPERATIONS {
        repo.write("a.txt", format!("{number}\n"));
        repo.json("git_stage_patch", json!({"paths": ["a.txt"]}));
    }
    let newest_first: Vec<_> = (1..=OPERATIONS)
        .rev()
        .map(|number| format!(r#"["{number}"]"#))
        .collect();
    for seed in seeds(3) {
        repo.options.max_tokens = fastrand::Rng::with_seed(seed).usize(150..300);
        let pages = repo.pages("git_undo", json!({"list": true}));
        let mut listed = Vec::new();
        for page in &pages {
            assert_eq!(page.json()["total"], OPERATIONS);
            listed.extend(keys(&page.json()["operations"], &["operation"]));
        }
        assert!(pages.len() > 1, "there is too little to page");
        assert_eq!(listed, newest_first);
    }
}

#[test]
fn commits_and_conflicts_are_each_given_once() {
    let listings = [
        listing(
            "git_log",
            json!({"count": 100}),
            |page| keys(&page["commits"], &["sha"]),
            None,
        ),
        listing(
            "git_list_conflicts",
            json!({}),
            |page| keys(&page["conflicts"], &["id"]),
            Some("total"),
        ),
    ];
    let repo = Scratch::with(&[("a", "a\n")]);
    let write_all = |side: &str| {
        for number in 0..32 {
            repo.write(format!("f{number}.txt"), format!("{side} {number}\n"));
        }
        repo.commit(side);
    };
    write_all("base");
    repo.git(&["checkout", "-qb", "topic"]);
    write_all("topic");
    repo.git(&["checkout", "-q", "main"]);
    write_all("main");
    for number in 0..30 {
        repo.git(&[
            "commit",
            "-q",
            "--allow-empty",
            "-m",
            &format!("Step {number}"),
        ]);
    }
    repo.git_stops(&["merge", "topic"]);
    for seed in seeds(1) {
        let mut random = fastrand::Rng::with_seed(seed);
        for listing in &listings {
            check(&repo, listing, &mut random);
        }
    }
}
