//! The tools for reading files.

mod access;
mod arguments;
mod brief;
mod budget;
mod definitions;
mod denials;
mod encodings;
mod finding;
mod grep_files;
mod large;
mod list_files;
mod one_call;
mod patterns;
mod ranking;
mod read_file;
mod references;
mod results_with_code;
mod several;
mod shapes;

use morsel::Output;
use serde_json::Value;

use crate::support::{Scratch, tokens};

const OUTLINE: &str = "list_code_definition_names";

/// A folder with one file.
fn folder_with(path: &str, content: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::folder();
    scratch.write(path, content);
    scratch
}

/// A folder with `files`, whose replies are brief, as a model's are.
fn brief_folder(files: &[(&str, &str)]) -> Scratch {
    let mut scratch = Scratch::folder();
    scratch.options.brief_tokens = 2500;
    ignore_nothing(&scratch);
    for (path, content) in files {
        scratch.write(path, content);
    }
    scratch
}

/// Overrules the user's global excludes, which a walk in this process would follow, and which often name logs or `.env`.
fn ignore_nothing(scratch: &Scratch) {
    scratch.write(".git/info/exclude", "!*\n");
}

/// Python classes of 21 lines each, with five methods whose names differ from class to class.
fn python(classes: usize) -> String {
    let method = |class, number| {
        format!(
            "    def step_{class}_{number}(self, request, timeout=None):\n        reply = send(request, {number})\n        return reply.body\n\n"
        )
    };
    (0..classes)
        .map(|class| {
            (0..5).fold(format!("class Handler{class}:\n"), |all, number| {
                all + &method(class, number)
            })
        })
        .collect()
}

/// Every page of a call, each checked against `max_tokens` and the rules for `next`.
#[track_caller]
fn pages_within(
    scratch: &Scratch,
    tool: &str,
    mut arguments: Value,
    max_tokens: usize,
) -> Vec<Output> {
    arguments["max_tokens"] = max_tokens.into();
    let pages = scratch.pages(tool, arguments);
    for page in &pages {
        assert!(
            tokens(page.text()) * 10 <= max_tokens * 11,
            "{} tokens:\n{}",
            tokens(page.text()),
            page.text()
        );
        if page.next().is_some() {
            assert_eq!(
                page.text().lines().last().unwrap(),
                format!("next: {}", page.json()["next"])
            );
            assert!(page.text().contains(page.json()["info"].as_str().unwrap()));
        }
    }
    pages
}

/// The `content` of all pages, joined.
fn content(pages: &[Output]) -> String {
    pages
        .iter()
        .map(|page| page.json()["content"].as_str().unwrap())
        .collect()
}

/// The items of the list `field` on all pages.
fn items<'a>(pages: &'a [Output], field: &str) -> Vec<&'a Value> {
    pages
        .iter()
        .flat_map(|page| page.json()[field].as_array().unwrap())
        .collect()
}

/// The string `field` of each item of `list`.
fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].as_str().unwrap())
        .collect()
}
