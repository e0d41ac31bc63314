//! The patterns of a client's rules, matched as the client matches them.
//!
//! All are in the syntax of `.gitignore`. Claude Code's `Read(…)` rules also have four anchors:
//!
//! | Rule | Counts from |
//! |---|---|
//! | `Read(//etc/keys/**)` | the top of the disk |
//! | `Read(~/keys/**)` | the home folder |
//! | `Read(/keys/**)` | the project; in the user's settings, the folder that holds them |
//! | `Read(keys/**)`, `Read(./keys/**)` | the project. A bare name, and one folder with `/**`, match at any depth. |

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use regex::Regex;
use serde_json::Value;

use crate::source::spelling::unicode_forms;

/// Lines of a `.gitignore` that count from one folder.
pub(super) struct Patterns {
    folder: PathBuf,
    globs: Gitignore,
    /// For each line that was compiled, the rule as the user wrote it.
    written: HashMap<String, String>,
}

/// The folders that Claude Code's rules count from.
#[derive(Clone)]
pub(super) struct Anchors {
    pub project: PathBuf,
    /// Where a rule with one leading slash starts.
    pub settings_source: PathBuf,
    pub home: Option<PathBuf>,
}

struct PatternLine {
    line: String,
    written: String,
}

impl Patterns {
    fn new(folder: PathBuf, lines: Vec<PatternLine>) -> Self {
        let mut builder = GitignoreBuilder::new("");
        // The clients' matchers ignore case by default, and so do many file systems.
        _ = builder.case_insensitive(true);
        let mut written = HashMap::new();
        for PatternLine {
            line,
            written: rule,
        } in lines
        {
            // What is not a valid pattern still guards the path of exactly that name.
            for mut line in unicode_forms(&line) {
                if builder.add_line(None, &line).is_err() {
                    line = escaped(&line);
                    _ = builder.add_line(None, &line);
                }
                written.insert(line, rule.clone());
            }
        }
        let globs = builder.build().unwrap_or_else(|_| Gitignore::empty());
        Self {
            folder,
            globs,
            written,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }

    /// The lines of an ignore file in `folder`.
    pub fn of_ignore_file(folder: &Path, text: &str) -> Self {
        let as_written = |line: &str| PatternLine {
            line: line.to_owned(),
            written: line.to_owned(),
        };
        Self::new(folder.to_owned(), text.lines().map(as_written).collect())
    }

    /// The `Read(…)` rules under `permissions.deny` in the text of Claude Code's settings.
    pub fn of_settings(anchors: &Anchors, text: &str) -> Vec<Self> {
        let mut all = Vec::new();
        // These share one list, since a `Read(!…)` carves only out of the relative rules before it.
        let mut relative = Vec::new();
        for written in deny_rules(text) {
            let Some(pattern) = written
                .strip_prefix("Read(")
                .and_then(|rest| rest.strip_suffix(')'))
            else {
                continue;
            };
            if let Some(rest) = pattern.strip_prefix("//") {
                all.push(Self::anchored(Path::new("/"), rest, &written));
            } else if let Some(rest) = pattern.strip_prefix("~/") {
                if let Some(home) = &anchors.home {
                    all.push(Self::anchored(home, rest, &written));
                }
            } else if let Some(rest) = pattern.strip_prefix('/') {
                all.push(Self::anchored(&anchors.settings_source, rest, &written));
            } else if let Some(rest) = pattern
                .strip_prefix("../")
                .or_else(|| pattern.strip_prefix("./../"))
            {
                all.push(Self::anchored(&anchors.project.join(".."), rest, &written));
            } else {
                relative.push(PatternLine {
                    line: relative_line(pattern),
                    written,
                });
            }
        }
        if !relative.is_empty() {
            all.push(Self::new(anchors.project.clone(), relative));
        }
        all
    }

    /// One pattern that starts at `anchor`. The folders that it begins with are resolved, since the root's path has no
    /// symlinks, and the user may know it by a path that has.
    fn anchored(anchor: &Path, pattern: &str, written: &str) -> Self {
        let mut folder = anchor.to_owned();
        let mut rest = pattern;
        while let Some((name, below)) = rest.split_once('/')
            && !below.is_empty()
            && !name.contains(['*', '?', '[', '{', '\\'])
        {
            folder.push(name);
            rest = below;
        }
        let line = if rest.is_empty() {
            "*".to_owned()
        } else {
            format!("/{rest}")
        };
        let folder = folder.canonicalize().unwrap_or(folder);
        Self::new(
            folder,
            vec![PatternLine {
                line,
                written: written.to_owned(),
            }],
        )
    }

    /// The rule that matches the absolute `path`. As in git, no `!` brings back a file whose folder is matched.
    pub fn rule_against(&self, path: &Path) -> Option<&str> {
        let inside = path.strip_prefix(&self.folder).ok()?;
        for each in inside
            .ancestors()
            .take_while(|each| !each.as_os_str().is_empty())
        {
            let is_folder = each != inside;
            if let Match::Ignore(glob) = self.globs.matched(each, is_folder) {
                let line = glob.original();
                return Some(self.written.get(line).map_or(line, String::as_str));
            }
        }
        None
    }
}

/// The line of a `.gitignore` for a rule with no anchor.
fn relative_line(pattern: &str) -> String {
    let (negation, pattern) = match pattern.strip_prefix('!') {
        Some(rest) => ("!", rest),
        None => ("", pattern),
    };
    let pattern = pattern.strip_prefix("./").unwrap_or(pattern);
    let is_one_folder = pattern
        .strip_suffix("/**")
        .is_some_and(|folder| !folder.contains('/'));
    // The prefix also keeps a name such as `#notes` from being a comment.
    let depth = if is_one_folder || !pattern.contains('/') {
        "**/"
    } else {
        ""
    };
    format!("{negation}{depth}{pattern}")
}

fn escaped(line: &str) -> String {
    let mut escaped = String::new();
    for character in line.chars() {
        if "[]{}\\".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// The strings of `permissions.deny`.
fn deny_rules(text: &str) -> Vec<String> {
    let Ok(settings) = serde_json::from_str::<Value>(text) else {
        return deny_rules_of_broken_settings(text);
    };
    let rules = settings["permissions"]["deny"]
        .as_array()
        .into_iter()
        .flatten();
    rules.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// The strings of each list called `deny`, in settings that are not JSON. A stray comma or a merge conflict in that
/// file must not uncover the secrets that it guards.
fn deny_rules_of_broken_settings(text: &str) -> Vec<String> {
    static STRING_OR_END: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\\n]|\\.)*"|\]"#).expect("the pattern is valid"));
    let mut rules = Vec::new();
    let mut in_deny = false;
    for token in STRING_OR_END.find_iter(text) {
        match token.as_str() {
            "\"deny\"" => in_deny = true,
            "]" => in_deny = false,
            string if in_deny => rules.extend(serde_json::from_str::<String>(string)),
            _ => {}
        }
    }
    rules
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn denies(rules: &[&str], path: &str) -> bool {
        let anchors = Anchors {
            project: "/no/home/app".into(),
            settings_source: "/no/home/app".into(),
            home: Some("/no/home".into()),
        };
        let settings = json!({"permissions": {"deny": rules}}).to_string();
        let path = anchors.project.join(path);
        let all = Patterns::of_settings(&anchors, &settings);
        all.iter()
            .any(|patterns| patterns.rule_against(&path).is_some())
    }

    #[test]
    fn each_anchor_reaches_as_far_as_claude_code_documents() {
        for (rule, denied, shown) in [
            ("Read(./keys/**)", "lib/keys/a", "keys2/a"),
            ("Read(keys/prod/**)", "keys/prod/a", "lib/keys/prod/a"),
            ("Read(/keys/**)", "keys/a", "lib/keys/a"),
            ("Read(*.tfvars)", "a/b.tfvars", "a/b.tf"),
            ("Read(./#notes)", "#notes", "notes"),
            ("Read(./build)", "build/out/a", "builder/a"),
            ("Read(~/app/k*/a)", "keys/a", "lib/keys/a"),
            ("Read(//no/home/app/keys/)", "keys/a", "lib/keys/a"),
            ("Read(//**/token)", "lib/token", "lib/tokens"),
            ("Read(./a{b.txt)", "a{b.txt", "ab.txt"),
        ] {
            assert!(denies(&[rule], denied), "{rule} {denied}");
            assert!(!denies(&[rule], shown), "{rule} {shown}");
        }
        assert!(!denies(
            &["Read", "Edit(./a)", "Bash(cat a)", "Read(/no/home/app/a)"],
            "a"
        ));
    }

    #[test]
    fn a_negation_carves_only_out_of_earlier_relative_rules() {
        assert!(!denies(&["Read(*.ini)", "Read(!tox.ini)"], "tox.ini"));
        assert!(denies(&["Read(!tox.ini)", "Read(*.ini)"], "tox.ini"));
        assert!(denies(&["Read(/*.ini)", "Read(!tox.ini)"], "tox.ini"));
        assert!(denies(
            &["Read(keys/**)", "Read(!keys/public/**)"],
            "keys/public/a"
        ));
    }

    #[test]
    fn settings_that_are_not_json_still_give_their_rules() {
        let text = r#"{"permissions": {"allow": ["Read(a)"], "deny": ["Read([bc])", // old
            "Read(d)",], "ask": ["Read(e)"]"#;
        assert_eq!(deny_rules(text), ["Read([bc])", "Read(d)"]);
    }
}
