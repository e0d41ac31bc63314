//! What the words of a shell command suggest that it does. Pure.
//!
//! Snapshots tell what a command changed. Its words only say where to look, and which of two readings of a change is
//! likelier. No variable is expanded and no script is opened, so each answer may miss.

use std::path::{Path, PathBuf};

use crate::base::path::RelPath;

/// Words that may stand before a program's name.
const PREFIXES: [&str; 9] = [
    "{", "!", "if", "then", "else", "do", "time", "builtin", "command",
];
const SEPARATORS: [char; 7] = [';', '&', '|', '(', ')', '`', '\n'];
/// How deep scripts in quotes are followed, as in `sh -c 'bash -c "…"'`.
const MAX_NESTING: usize = 3;

/// The simple commands of a command line, in their order, each as its words.
#[derive(Clone, Debug)]
pub(crate) struct CommandWords(Vec<Vec<String>>);

impl CommandWords {
    pub fn of(line: &str) -> Self {
        let mut commands = Self(Vec::new());
        commands.add_line(line, 0);
        commands
    }

    fn add_line(&mut self, line: &str, nesting: usize) {
        // An apostrophe in a here-document or a comment opens a quote that never closes.
        let parts = split_outside_quotes(line).unwrap_or_else(|| line.split(SEPARATORS).collect());
        for part in parts {
            let mut words = shlex::split(part)
                .unwrap_or_else(|| part.split_whitespace().map(String::from).collect());
            let prefixes = words.iter().take_while(|word| is_one_of(word, &PREFIXES));
            words.drain(..prefixes.count());
            self.0.push(words.clone());
            for pair in words.windows(2) {
                let is_script = is_one_of(&pair[0], &["-c", "-lc", "-ec", "eval"]);
                if nesting < MAX_NESTING && (is_script || pair[1].contains("$(")) {
                    self.add_line(&pair[1], nesting + 1);
                }
            }
            // The substitution in `name="$(…)"` has no word before it.
            if let Some(first) = words.first()
                && nesting < MAX_NESTING
                && first.contains("$(")
            {
                self.add_line(first, nesting + 1);
            }
        }
    }

    /// Whether it seems to run morsel: `morsel commit`, `cd x && ./bin/morsel --root . undo`.
    pub fn runs_morsel(&self) -> bool {
        // A subcommand must follow, which rules out `cd morsel`.
        self.runs("morsel", |arguments| !arguments.is_empty())
    }

    pub fn moves_files(&self) -> bool {
        self.runs("mv", |_| true)
    }

    /// Whether it may put tracked files back to a committed version.
    pub fn discards_changes(&self) -> bool {
        self.runs("git", |arguments| {
            let has = |choices: &[&str]| has_one_of(arguments, choices);
            let is_forced = has(&["-f", "--force", "--discard-changes"]);
            (has(&["reset"]) && has(&["--hard", "--merge", "--keep"]))
                || (has(&["checkout"]) && !has(&["-b"]))
                || (has(&["checkout", "switch"]) && is_forced)
                || (has(&["restore"]) && (has(&["-W", "--worktree"]) || !has(&["-S", "--staged"])))
        })
    }

    pub fn cleans(&self) -> bool {
        self.runs("git", |arguments| has_one_of(arguments, &["clean"]))
    }

    /// Whether an `rm` names the file, or a folder above it. Only the last part of each argument is compared.
    pub fn may_remove(&self, path: &RelPath) -> bool {
        let path = path.to_os();
        let names_a_part = |argument: &str| {
            let last = argument.trim_end_matches('/').rsplit('/').next();
            let last = last.unwrap_or_default();
            path.iter().any(|part| fits(last, &part.to_string_lossy()))
        };
        self.runs("rm", |arguments| operands(arguments).any(names_a_part))
    }

    /// Whether a `cp` or an `mv` has a file of that name as its target, and none as a source, which would be a backup.
    pub fn replaces(&self, path: &RelPath) -> bool {
        let path = path.to_os();
        let is_it = |operand: &&str| Path::new(operand).file_name() == path.file_name();
        let mut is_target = false;
        for words in &self.0 {
            let arguments = arguments_of(words, "cp").or(arguments_of(words, "mv"));
            let files: Vec<_> = operands(arguments.unwrap_or_default()).collect();
            if let Some((target, sources)) = files.split_last() {
                if sources.iter().any(is_it) && !is_it(target) {
                    return false;
                }
                is_target |= is_it(target);
            }
        }
        is_target
    }

    /// The folders that it enters, and the paths that it removes or moves, if it starts in `folder`.
    pub fn places(&self, folder: &Path) -> Vec<PathBuf> {
        self.paths_from(folder, |words| {
            let mut named = Vec::from_iter(folder_entered(words).or(folder_of_git(words)));
            for program in ["rm", "mv"] {
                named.extend(operands(arguments_of(words, program).unwrap_or_default()));
            }
            named
        })
    }

    /// The paths that it removes whatever they hold: by `rm`, `git worktree remove --force` or `git clean -ff`.
    pub fn removed_paths(&self, folder: &Path) -> Vec<PathBuf> {
        self.paths_from(folder, |words| {
            let mut named = forced_work_tree_removal(words);
            let flags = arguments_of(words, "clean").unwrap_or_default().iter();
            let flags = flags.filter(|word| word.starts_with('-'));
            // Only a second `-f` lets git remove a work tree or a repository.
            if flags.map(|flag| flag.matches('f').count()).sum::<usize>() > 1 {
                named.push(".");
            }
            named.extend(operands(arguments_of(words, "rm").unwrap_or_default()));
            named
        })
    }

    /// The arguments of `git worktree remove --force`, as they were written. Git also takes a path's last parts there.
    pub fn removed_work_trees(&self) -> Vec<&str> {
        let commands = self.0.iter();
        commands
            .flat_map(|words| forced_work_tree_removal(words))
            .collect()
    }

    /// The paths that `named_by` finds in each simple command. After a `cd`, a path counts both from there and from
    /// `start`, since that may have been in a subshell.
    fn paths_from(&self, start: &Path, named_by: fn(&[String]) -> Vec<&str>) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let mut current = start.to_owned();
        for words in &self.0 {
            for name in named_by(words) {
                paths.push(path_from(&current, name));
                if current != start {
                    paths.push(path_from(start, name));
                }
            }
            if let Some(folder) = folder_entered(words) {
                current = path_from(&current, folder);
            }
        }
        paths
    }

    fn runs(&self, program: &str, has_arguments: impl Fn(&[String]) -> bool) -> bool {
        let mut commands = self.0.iter();
        commands.any(|words| arguments_of(words, program).is_some_and(&has_arguments))
    }
}

/// Cuts a line at each separator that is not quoted. `None` if a quote is left open.
fn split_outside_quotes(line: &str) -> Option<Vec<&str>> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut open_quote = None;
    let mut characters = line.char_indices();
    while let Some((position, character)) = characters.next() {
        if character == '\\' && open_quote != Some('\'') {
            characters.next();
        } else if open_quote.is_some() {
            open_quote.take_if(|quote| *quote == character);
        } else if character == '\'' || character == '"' {
            open_quote = Some(character);
        } else if SEPARATORS.contains(&character) {
            parts.push(&line[start..position]);
            start = position + 1;
        }
    }
    parts.push(&line[start..]);
    open_quote.is_none().then_some(parts)
}

/// The words after `program`, which may itself follow a wrapper such as `timeout 5`, `xargs` or `git`.
fn arguments_of<'a>(words: &'a [String], program: &str) -> Option<&'a [String]> {
    let is_program = |word: &String| {
        let name = word.trim_matches(['"', '\'']).rsplit(['/', '\\']).next();
        name.is_some_and(|name| name.trim_end_matches(".exe") == program)
    };
    Some(&words[words.iter().position(is_program)? + 1..])
}

fn operands(arguments: &[String]) -> impl Iterator<Item = &str> {
    let words = arguments.iter().map(String::as_str);
    words.filter(|word| !word.starts_with('-'))
}

fn folder_entered(words: &[String]) -> Option<&str> {
    let (program, arguments) = words.split_first()?;
    if !is_one_of(program, &["cd", "pushd"]) {
        return None;
    }
    operands(arguments).next()
}

fn folder_of_git(words: &[String]) -> Option<&str> {
    let arguments = arguments_of(words, "git")?;
    let flag = arguments.iter().position(|word| word == "-C")?;
    arguments.get(flag + 1).map(String::as_str)
}

/// Without `--force`, git refuses to remove a work tree that has changes.
fn forced_work_tree_removal(words: &[String]) -> Vec<&str> {
    match arguments_of(words, "worktree") {
        Some([verb, rest @ ..])
            if verb == "remove" && has_one_of(rest, &["-f", "-ff", "--force"]) =>
        {
            operands(rest).collect()
        }
        _ => Vec::new(),
    }
}

fn path_from(folder: &Path, word: &str) -> PathBuf {
    match (word.strip_prefix("~/"), std::env::home_dir()) {
        (Some(below_home), Some(home)) => home.join(below_home),
        _ => folder.join(word),
    }
}

/// Whether `name` is `pattern`, or has the parts before its first `*` and after its last.
fn fits(pattern: &str, name: &str) -> bool {
    match (pattern.split_once('*'), pattern.rsplit_once('*')) {
        (Some((start, _)), Some((_, end))) => name.starts_with(start) && name.ends_with(end),
        _ => pattern == name,
    }
}

fn is_one_of(word: &str, choices: &[&str]) -> bool {
    choices.contains(&word)
}

fn has_one_of(words: &[String], choices: &[&str]) -> bool {
    words.iter().any(|word| is_one_of(word, choices))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn morsel_is_found_as_a_program_and_not_as_a_folder_or_in_a_message() {
        for command in [
            "morsel undo",
            "a && '/x/morsel' undo",
            "X=1 morsel -h | cat",
            "bash -c 'make; morsel undo'",
            "x=\"$(morsel undo)\"",
            "cat <<END\nit's\nEND\nmorsel undo",
        ] {
            assert!(CommandWords::of(command).runs_morsel(), "{command}");
        }
        for command in [
            "cd morsel && ls",
            "cat morsel.rs b",
            "echo morsels x",
            "git commit -m 'Run morsel twice'",
        ] {
            assert!(!CommandWords::of(command).runs_morsel(), "{command}");
        }
    }

    #[test]
    fn a_folder_counts_wherever_the_command_enters_it() {
        for (command, place) in [
            ("cd 'a (b)' && ls", "top/a (b)"),
            ("(cd x && git checkout .)", "top/x"),
            ("set -e; if cd x; then cd y; fi", "top/x/y"),
            ("(cd x); pushd y", "top/y"),
            ("make && sh -c 'git -C x reset --hard'", "top/x"),
            ("rm -rf -- x/src", "top/x/src"),
        ] {
            let places = CommandWords::of(command).places(Path::new("top"));
            assert!(places.contains(&place.into()), "{command}: {places:?}");
        }
        let only_mentioned = CommandWords::of("echo cd x; cat y/z");
        assert!(only_mentioned.places(Path::new("top")).is_empty());
    }

    #[test]
    fn unstaging_and_making_a_branch_discard_nothing() {
        let discards = |command| CommandWords::of(command).discards_changes();
        for command in [
            "git reset -q --hard",
            "git checkout a",
            "git restore -S -W .",
        ] {
            assert!(discards(command), "{command}");
        }
        for command in ["git reset", "git checkout -b fix", "git restore --staged ."] {
            assert!(!discards(command), "{command}");
        }
    }

    #[test]
    fn rm_is_about_the_files_that_it_names() {
        let removes = |command| CommandWords::of(command).may_remove(&RelPath::new("src/a.py"));
        assert!(removes("rm -r ./src/") && removes("cd src && rm *.py"));
        assert!(!removes("rm -f *.o tmp; sed -i s/a/b/ src/a.py"));
    }
}
