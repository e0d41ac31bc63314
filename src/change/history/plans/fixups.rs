//! Commits whose subjects say that they belong to an earlier one, as `git commit --fixup` and `--squash` make them.

use std::collections::HashMap;

use crate::git::CommitObject;

/// The fewest digits by which a subject names a commit.
const SHA_DIGITS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum FixMark {
    /// The fix's message is dropped.
    Fixup,
    /// Its body is added to the message.
    Squash,
    /// Its body replaces the message.
    Amend,
}

const MARKS: [(&str, FixMark); 3] = [
    ("fixup! ", FixMark::Fixup),
    ("squash! ", FixMark::Squash),
    ("amend! ", FixMark::Amend),
];

/// Why commits become one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joining {
    /// Their subjects say so. As in git, the body of a `fixup!` commit is a note that goes with it.
    Autosquash,
    /// The caller says so, and has not been shown the bodies, so they all stay.
    Squash,
}

/// The mark that a subject begins with, and the rest.
fn split_mark(subject: &str) -> Option<(FixMark, &str)> {
    MARKS
        .iter()
        .find_map(|(text, mark)| Some((*mark, subject.strip_prefix(text)?.trim_start())))
}

/// What a marked subject names. A fix of a fix names what that one does.
fn named_by(subject: &str) -> Option<&str> {
    let (_, mut name) = split_mark(subject)?;
    while let Some((_, rest)) = split_mark(name) {
        name = rest;
    }
    Some(name)
}

/// Indexes of commits.
pub(super) struct FixGroups {
    /// Each commit that is no fix, followed by its fixes.
    pub commits: Vec<Vec<usize>>,
    /// The fixes that name no commit before them, and so stay where they are.
    pub strays: Vec<usize>,
}

/// A fix names a commit by its whole subject, else by its SHA, else by the start of its subject. A merge takes no fix.
pub(super) fn group(commits: &[CommitObject]) -> FixGroups {
    let subjects: Vec<_> = commits.iter().map(CommitObject::subject).collect();
    let mut groups = FixGroups {
        commits: Vec::new(),
        strays: Vec::new(),
    };
    let mut group_of = Vec::new();
    let mut by_subject = HashMap::new();
    for (index, subject) in subjects.iter().enumerate() {
        let name = named_by(subject).filter(|name| !name.is_empty() && !commits[index].is_merge());
        let target = name.and_then(|name| {
            let earlier = || (0..index).filter(|earlier| !commits[*earlier].is_merge());
            let has_sha = |at: &usize| {
                name.len() >= SHA_DIGITS && commits[*at].oid.as_str().starts_with(name)
            };
            let whole = by_subject.get(name).copied();
            whole
                .or_else(|| earlier().find(has_sha))
                .or_else(|| earlier().find(|at| subjects[*at].starts_with(name)))
        });
        let group = match target {
            Some(target) => group_of[target],
            None => {
                if name.is_some() {
                    groups.strays.push(index);
                }
                groups.commits.push(Vec::new());
                groups.commits.len() - 1
            }
        };
        groups.commits[group].push(index);
        group_of.push(group);
        if !commits[index].is_merge() {
            by_subject.entry(subject.as_str()).or_insert(index);
        }
    }
    groups
}

/// The message of commits that become one, or `None` if that is just the first one's.
pub(super) fn joined_message(commits: &[&CommitObject], joining: Joining) -> Option<String> {
    let (first, rest) = commits.split_first()?;
    let mut parts = vec![first.text()];
    let mut has_squash = false;
    for commit in rest {
        let text = commit.text();
        let Some((mark, _)) = split_mark(&commit.subject()) else {
            parts.push(text);
            continue;
        };
        let body = body_of(&text);
        match mark {
            FixMark::Fixup if joining == Joining::Autosquash => continue,
            // Git keeps what an earlier `squash!` added.
            FixMark::Amend if !body.is_empty() && !has_squash => parts.clear(),
            FixMark::Squash => has_squash = true,
            FixMark::Fixup | FixMark::Amend => {}
        }
        // A fix often has nothing to say but a trailer that is there already.
        let is_said = |line| {
            parts
                .iter()
                .any(|part| part.lines().any(|said| said == line))
        };
        if !body.lines().all(is_said) {
            parts.push(body);
        }
    }
    (parts != [first.text()]).then(|| parts.join("\n"))
}

/// A message less its subject, which is all of its first paragraph.
fn body_of(message: &str) -> String {
    let is_blank = |line: &&str| line.trim().is_empty();
    let lines = message.lines().skip_while(is_blank);
    let body = lines
        .skip_while(|line| !is_blank(line))
        .skip_while(is_blank);
    body.map(|line| format!("{line}\n")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::Oid;

    fn commits(messages: &[&str]) -> Vec<CommitObject> {
        let commit = |(number, message): (usize, &&str)| CommitObject {
            oid: Oid::new(number.to_string().repeat(40)),
            tree: Oid::new("f"),
            parents: Vec::new(),
            author: Vec::new(),
            encoding: None,
            message: format!("{message}\n").into_bytes(),
            other_headers: Vec::new(),
        };
        messages.iter().enumerate().map(commit).collect()
    }

    fn joined(messages: &[&str], joining: Joining) -> Option<String> {
        joined_message(&commits(messages).iter().collect::<Vec<_>>(), joining)
    }

    #[test]
    fn a_fix_names_a_commit_by_its_subject_its_sha_or_its_start() {
        let messages = [
            "Two\nlines",
            "Other",
            "fixup! Two lines",
            "squash! 1111",
            "fixup! fixup! Oth",
            "fixup! None",
        ];
        let groups = group(&commits(&messages));
        assert_eq!(groups.commits, [vec![0, 2], vec![1, 3, 4], vec![5]]);
        assert_eq!(groups.strays, [5]);
    }

    #[test]
    fn only_autosquash_drops_the_body_of_a_fixup() {
        let messages = ["One", "fixup! One\n\nA note"];
        assert_eq!(joined(&messages, Joining::Autosquash), None);
        assert_eq!(
            joined(&messages, Joining::Squash).unwrap(),
            "One\n\nA note\n"
        );
    }

    #[test]
    fn the_body_of_an_amend_replaces_the_message() {
        assert_eq!(
            joined(&["One", "amend! One\n\nTwo"], Joining::Autosquash).unwrap(),
            "Two\n"
        );
    }
}
