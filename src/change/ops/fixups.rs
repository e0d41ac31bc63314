//! Commits whose subjects say that they belong to an earlier one, as `git commit --fixup` and `--squash` make them.

use std::collections::HashMap;

use crate::git::CommitObject;

const MARKS: [&str; 3] = ["fixup! ", "squash! ", "amend! "];
/// The fewest digits by which a subject names a commit.
const SHA_DIGITS: usize = 4;

/// What a marked subject names. A fix of a fix names what that one does.
fn named_by(subject: &str) -> Option<&str> {
    std::iter::successors(after_mark(subject), |rest| after_mark(rest)).last()
}

fn after_mark(subject: &str) -> Option<&str> {
    let rest = MARKS.iter().find_map(|mark| subject.strip_prefix(mark))?;
    Some(rest.trim_start())
}

/// The indexes of `commits`, each fix after the commit that it names by its subject, its SHA or the start of its subject.
/// And the fixes that name none before them, which stay where they are.
pub(super) fn groups(commits: &[CommitObject]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let subjects: Vec<_> = commits.iter().map(CommitObject::subject).collect();
    let (mut groups, mut group_of, mut strays) = (Vec::<Vec<_>>::new(), Vec::new(), Vec::new());
    let mut by_subject = HashMap::new();
    for (index, subject) in subjects.iter().enumerate() {
        let named = named_by(subject).filter(|name| !name.is_empty());
        let target = named.and_then(|name| {
            let has_sha = |at: &usize| {
                name.len() >= SHA_DIGITS && commits[*at].oid.as_str().starts_with(name)
            };
            let whole = by_subject.get(name).copied();
            whole
                .or_else(|| (0..index).find(has_sha))
                .or_else(|| (0..index).find(|at| subjects[*at].starts_with(name)))
        });
        let group = target.map_or(groups.len(), |target| group_of[target]);
        if target.is_none() {
            groups.push(Vec::new());
            strays.extend(named.map(|_| index));
        }
        groups[group].push(index);
        group_of.push(group);
        by_subject.entry(subject.as_str()).or_insert(index);
    }
    (groups, strays)
}

/// The messages of commits that become one. A marked subject after the first is dropped, and what stands below
/// `amend!` replaces all before it.
pub(super) fn joined_message(commits: &[&CommitObject]) -> String {
    let mut parts = Vec::<String>::new();
    for commit in commits {
        let (text, subject) = (commit.text(), commit.subject());
        if parts.is_empty() || named_by(&subject).is_none() {
            parts.push(text);
            continue;
        }
        let body = text.trim_start()[subject.len()..].trim_start();
        if subject.starts_with("amend! ") && !body.is_empty() {
            parts.clear();
        }
        // A fix often has nothing to say but a trailer that is there already.
        let is_said = |line| {
            parts
                .iter()
                .any(|part| part.lines().any(|said| said == line))
        };
        if !body.lines().all(is_said) {
            parts.push(body.to_owned());
        }
    }
    parts.join("\n")
}
