//! Git's and grep's short forms of a reply, such as only the names of files. Each is made from the reply's JSON.

use std::collections::BTreeMap;

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;

/// The digits of a SHA that every other reply shows.
const SHA_DIGITS: usize = 10;

pub struct View {
    /// Without its dashes. A view that takes two flags together has both, with a space between.
    pub flag: &'static str,
    help: &'static str,
    /// `None` for a reply that has no such form, which is then printed as usual.
    pub render: fn(&Value) -> Option<String>,
    /// Whether a later page of the reply adds to it.
    pub has_pages: bool,
}

const fn view(
    flag: &'static str,
    help: &'static str,
    render: fn(&Value) -> Option<String>,
) -> View {
    View {
        flag,
        help,
        render,
        has_pages: true,
    }
}

pub const FILES_WITH_MATCHES: View = view(
    "files-with-matches",
    "Print only the paths of the files that match",
    |reply| Some(lines(&reply["files"], path)),
);
pub const NO_HEADING: View = view(
    "no-heading",
    "Print the path before each line, as grep does",
    matches_with_paths,
);
pub const NAME_ONLY: View = view(
    "name-only",
    "Print only the paths of the changed files",
    |reply| Some(lines(&reply["files"], path)),
);
pub const NAME_STATUS: View = view(
    "name-status",
    "The same, each after git's letter for its change",
    |reply| Some(lines(&reply["files"], letter_and_path)),
);
pub const NUMSTAT: View = view(
    "numstat",
    "The same, each after its counts of added and removed lines",
    |reply| Some(lines(&reply["files"], counts_and_path)),
);
pub const SHORTSTAT: View = View {
    has_pages: false,
    ..view("shortstat", "Print only the totals", totals)
};
pub const ONELINE: View = view(
    "oneline",
    "Print only each commit's SHA and subject",
    |reply| Some(lines(&reply["commits"], |commit| one_line(commit, ""))),
);
const DECORATED: View = view("oneline decorate", "", |reply| {
    Some(lines(&reply["commits"], |commit| {
        one_line(commit, &decoration(commit))
    }))
});
pub const QUIET: View = view("quiet", "Print only notes and warnings", |_| {
    Some(String::new())
});

pub const SHORT_STATUS: View = view(
    "short",
    "Print only a line for each file, as git does",
    |reply| Some(short_status(reply)),
);
const SHORT_STATUS_WITH_BRANCH: View = view("short branch", "", |reply| {
    Some(branch_header(reply) + &short_status(reply))
});

const ALL: [&View; 11] = [
    &SHORT_STATUS_WITH_BRANCH,
    &SHORT_STATUS,
    &FILES_WITH_MATCHES,
    &NO_HEADING,
    &NAME_ONLY,
    &NAME_STATUS,
    &NUMSTAT,
    &SHORTSTAT,
    &DECORATED,
    &ONELINE,
    &QUIET,
];

impl View {
    pub fn arg(&self) -> Arg {
        Arg::new(self.flag)
            .long(self.flag)
            .action(ArgAction::SetTrue)
            .help(self.help)
    }

    pub fn asked_for(matches: &ArgMatches) -> Option<&'static Self> {
        let is_set = |flag| matches!(matches.try_get_one(flag), Ok(Some(true)));
        ALL.into_iter().find(|view| view.flags().all(is_set))
    }

    /// The flags that ask for it, without their dashes.
    pub fn flags(&self) -> impl Iterator<Item = &'static str> {
        self.flag.split(' ')
    }
}

fn entries(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn lines(list: &Value, line: fn(&Value) -> String) -> String {
    let lines = entries(list).iter().map(|entry| line(entry) + "\n");
    lines.collect()
}

fn field<'a>(entry: &'a Value, name: &str) -> &'a str {
    entry[name].as_str().unwrap_or_default()
}

fn is_line_break(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}')
}

/// In quotes, if the name would make two lines or read as a line of morsel's own.
fn shown_path(path: &str) -> String {
    let first_word = path.split(':').next().unwrap_or_default();
    let is_label = ["next", "hint", "warning"].contains(&first_word);
    if is_label || path.contains(is_line_break) || path.contains('\t') {
        format!("{path:?}")
    } else {
        path.to_owned()
    }
}

fn path(file: &Value) -> String {
    match field(file, "path") {
        // With nothing after it, such a name is no label.
        name @ ("next" | "hint" | "warning") => name.to_owned(),
        name => shown_path(name),
    }
}

fn has_note(file: &Value, note: &str) -> bool {
    entries(&file["notes"]).iter().any(|each| each == note)
}

fn letter_and_path(file: &Value) -> String {
    if let Some(old) = file["renamed_from"].as_str() {
        return format!("R\t{}\t{}", shown_path(old), path(file));
    }
    let letters = [
        ("conflict", "U"),
        ("type changed", "T"),
        ("new", "A"),
        ("deleted", "D"),
    ];
    let found = letters.iter().find(|(note, _)| has_note(file, note));
    let letter = found.map_or("M", |(_, letter)| letter);
    format!("{letter}\t{}", path(file))
}

fn counts_and_path(file: &Value) -> String {
    let name = match file["renamed_from"].as_str() {
        Some(old) => format!("{} => {}", shown_path(old), path(file)),
        None => path(file),
    };
    if has_note(file, "binary") {
        format!("-\t-\t{name}")
    } else {
        format!("{}\t{}\t{name}", file["added"], file["removed"])
    }
}

/// As in git, a count of no lines is left out unless both are.
fn totals(reply: &Value) -> Option<String> {
    let number = |name: &str| reply[name].as_u64().unwrap_or_default();
    let counted = |name: &str, noun: &str| match number(name) {
        1 => format!("1 {noun}"),
        many => format!("{many} {noun}s"),
    };
    if number("total_files") == 0 {
        return Some(String::new());
    }
    let mut line = format!(" {} changed", counted("total_files", "file"));
    if number("added") > 0 || number("removed") == 0 {
        line += &format!(", {}(+)", counted("added", "insertion"));
    }
    if number("removed") > 0 || number("added") == 0 {
        line += &format!(", {}(-)", counted("removed", "deletion"));
    }
    Some(line + "\n")
}

/// `PATH:LINE:TEXT` for a match, and `PATH-LINE-TEXT` for a line around one.
fn matches_with_paths(reply: &Value) -> Option<String> {
    let matches = reply["matches"].as_array()?;
    let mut text = String::new();
    for in_file in matches.chunk_by(|a, b| a["path"] == b["path"]) {
        let mut rows = BTreeMap::new();
        for found in in_file {
            let line = found["line"].as_u64()?;
            let before = entries(&found["before"]);
            let first = line.saturating_sub(before.len() as u64);
            let mut last = line;
            for (number, part) in (line..).zip(field(found, "text").split('\n')) {
                rows.insert(number, (':', part));
                last = number;
            }
            let after = (last + 1..).zip(entries(&found["after"]));
            for (number, around) in (first..).zip(before).chain(after) {
                rows.entry(number).or_insert(('-', around.as_str()?));
            }
        }
        let path = shown_path(field(&in_file[0], "path"));
        for (number, (mark, line)) in rows {
            text += &format!("{path}{mark}{number}{mark}{line}\n");
        }
    }
    Some(text)
}

/// `## main...origin/main [ahead 1]`.
fn branch_header(reply: &Value) -> String {
    let mut line = format!(
        "## {}",
        reply["branch"].as_str().unwrap_or("HEAD (no branch)")
    );
    if let Some(upstream) = reply["upstream"].as_str() {
        line += &format!("...{upstream}");
    }
    let mut distances = Vec::new();
    for way in ["ahead", "behind"] {
        if let Some(count @ 1..) = reply[way].as_u64() {
            distances.push(format!("{way} {count}"));
        }
    }
    if !distances.is_empty() {
        line += &format!(" [{}]", distances.join(", "));
    }
    line + "\n"
}

/// One file in `git status --short`.
#[derive(Default)]
struct StatusRow<'a> {
    in_index: Option<char>,
    in_work_tree: Option<char>,
    renamed_from: Option<&'a str>,
}

/// Each tracked file after git's two letters for it, and then the untracked ones.
fn short_status(reply: &Value) -> String {
    let letter = |file: &Value| field(file, "change").to_uppercase().chars().next();
    let mut rows = BTreeMap::<&str, StatusRow>::new();
    for list in ["staged", "unstaged", "conflicted"] {
        for file in entries(&reply[list]) {
            let row = rows.entry(field(file, "path")).or_default();
            row.renamed_from = row.renamed_from.or(file["renamed_from"].as_str());
            match list {
                "staged" => row.in_index = letter(file),
                "unstaged" => row.in_work_tree = letter(file),
                _ => {
                    let mut letters = letters_of_conflict(field(file, "change")).chars();
                    row.in_index = letters.next();
                    row.in_work_tree = letters.next();
                }
            }
        }
    }
    let mut text = String::new();
    for (path, row) in rows {
        text.extend([
            row.in_index.unwrap_or(' '),
            row.in_work_tree.unwrap_or(' '),
            ' ',
        ]);
        if let Some(old) = row.renamed_from {
            text += &format!("{} -> ", shown_path(old));
        }
        text += &(shown_path(path) + "\n");
    }
    text + &lines(&reply["untracked"], |path| {
        format!("?? {}", shown_path(path.as_str().unwrap_or_default()))
    })
}

fn letters_of_conflict(change: &str) -> &'static str {
    match change {
        "both deleted" => "DD",
        "both added" => "AA",
        "added by us" => "AU",
        "added by them" => "UA",
        "deleted by us" => "DU",
        "deleted by them" => "UD",
        _ => "UU",
    }
}

/// `(main, tag: v1) `, or nothing.
fn decoration(commit: &Value) -> String {
    let mut names = Vec::new();
    for (list, prefix) in [("branches", ""), ("tags", "tag: ")] {
        for name in entries(&commit[list]).iter().filter_map(Value::as_str) {
            names.push(format!("{prefix}{name}"));
        }
    }
    if names.is_empty() {
        return String::new();
    }
    format!("({}) ", names.join(", "))
}

fn one_line(commit: &Value, decoration: &str) -> String {
    let subject = field(commit, "subject").replace(is_line_break, " ");
    let mut text = format!(
        "{:.SHA_DIGITS$} {decoration}{subject}",
        field(commit, "sha")
    );
    for path in entries(&commit["files"]).iter().filter_map(Value::as_str) {
        text += &format!("\n {}", shown_path(path));
    }
    if let Some(more) = commit["more_files"].as_u64() {
        text += &format!("\n and {more} more");
    }
    if let Some(patch) = field(commit, "patch").strip_suffix('\n') {
        text += &format!("\n{patch}");
    }
    text
}
