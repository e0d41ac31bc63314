//! Git's and grep's short forms of a reply: only the names of files, or only a commit's SHA and subject.

use clap::{Arg, ArgAction, ArgMatches};
use serde_json::Value;

/// The digits of a SHA that every other reply shows.
const SHA_DIGITS: usize = 10;

pub struct View {
    pub flag: &'static str,
    help: &'static str,
    /// The list in the reply's JSON, and the line for each of its entries.
    list: &'static str,
    line: fn(&Value) -> String,
}

pub const FILES_WITH_MATCHES: View = View {
    flag: "files-with-matches",
    help: "Print only the paths of the files that match",
    list: "files",
    line: path,
};
pub const NAME_ONLY: View = View {
    flag: "name-only",
    help: "Print only the paths of the changed files",
    list: "files",
    line: path,
};
pub const NAME_STATUS: View = View {
    flag: "name-status",
    help: "The same, each after git's letter for its change",
    list: "files",
    line: letter_and_path,
};
pub const ONELINE: View = View {
    flag: "oneline",
    help: "Print only each commit's SHA and subject",
    list: "commits",
    line: sha_and_subject,
};

impl View {
    pub fn arg(&self) -> Arg {
        Arg::new(self.flag)
            .long(self.flag)
            .action(ArgAction::SetTrue)
            .help(self.help)
    }

    pub fn asked_for(matches: &ArgMatches) -> Option<&'static Self> {
        let all = [&FILES_WITH_MATCHES, &NAME_ONLY, &NAME_STATUS, &ONELINE];
        all.into_iter()
            .find(|view| matches!(matches.try_get_one(view.flag), Ok(Some(true))))
    }

    pub fn lines(&self, reply: &Value) -> String {
        reply[self.list]
            .as_array()
            .into_iter()
            .flatten()
            .map(|entry| (self.line)(entry) + "\n")
            .collect()
    }
}

fn field<'a>(entry: &'a Value, name: &str) -> &'a str {
    entry[name].as_str().unwrap_or_default()
}

/// A line break in a name must not make two of it.
fn on_one_line(path: &str) -> String {
    if path.contains(char::is_control) {
        format!("{path:?}")
    } else {
        path.to_owned()
    }
}

fn path(file: &Value) -> String {
    on_one_line(field(file, "path"))
}

fn letter_and_path(file: &Value) -> String {
    let is = |note: &str| {
        file["notes"]
            .as_array()
            .is_some_and(|notes| notes.contains(&note.into()))
    };
    let letters = [
        ("conflict", "U"),
        ("type changed", "T"),
        ("new", "A"),
        ("deleted", "D"),
    ];
    match file["renamed_from"].as_str() {
        Some(old) => format!("R\t{}\t{}", on_one_line(old), path(file)),
        None => format!(
            "{}\t{}",
            letters
                .iter()
                .find(|(note, _)| is(note))
                .map_or("M", |(_, letter)| letter),
            path(file)
        ),
    }
}

fn sha_and_subject(commit: &Value) -> String {
    let files: String = commit["files"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .map(|path| format!(" {}\n", on_one_line(path)))
        .collect();
    let more = commit["more_files"]
        .as_u64()
        .map(|more| format!(" and {more} more\n"))
        .unwrap_or_default();
    let line = format!(
        "{:.SHA_DIGITS$} {}\n{files}{more}{}",
        field(commit, "sha"),
        field(commit, "subject"),
        field(commit, "patch")
    );
    line.strip_suffix('\n').unwrap_or(&line).to_owned()
}
