//! Which commit last changed each line, whatever the user's configuration.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use bstr::ByteSlice;

use super::log::{Commit, iso_date};
use super::{Oid, Repo};
use crate::base::error::{ErrorKind, Result};
use crate::base::message::message;
use crate::base::path::{RelPath, os_string};

const BLAME: &str = "-c mailmap.file= -c blame.showRoot=false  -c diff.indentHeuristic=true -c diff.algorithm=myers blame --incremental \
    --no-ignore-revs-file --no-textconv --encoding=UTF-8";

#[derive(Default)]
pub(crate) struct Blame {
    /// In order. The SHA of lines that are not committed is all zeros.
    pub runs: Vec<(Oid, RangeInclusive<usize>)>,
    pub commits: HashMap<Oid, Commit>,
    /// The commits with no parent, behind which there is nothing to look for.
    pub roots: Vec<Oid>,
}

impl Repo {
    /// Blames `spans` of the file as `commit` has it, or else as the work tree does. With `follow` it looks through moved
    /// and copied lines, and the commits that the project asks blame to ignore.
    pub fn blame(
        &self,
        commit: Option<&Oid>,
        path: &RelPath,
        spans: &[RangeInclusive<usize>],
        follow: bool,
    ) -> Result<Blame> {
        let mut git = self.git([]).args(BLAME.split_whitespace());
        let ignored = self.top().join(".git-blame-ignore-revs");
        if follow {
            git = git.args(["-M", "-C"]);
            // Git would quote from the target of a link.
            if ignored
                .symlink_metadata()
                .is_ok_and(|found| found.is_file())
            {
                git = git.arg("--ignore-revs-file").arg(ignored);
            }
        }
        let git = git.args(
            spans
                .iter()
                .map(|span| format!("-L{},{}", span.start(), span.end())),
        );
        let answer = git
            .args(commit.map(Oid::as_str))
            .arg("--")
            .arg(os_string(&self.git_path(path)))
            .finish()?;
        if !answer.succeeded()
            && ["no such path", "no such ref"]
                .iter()
                .any(|cause| answer.stderr.contains(cause))
        {
            return Err(ErrorKind::NotFound.error(
                format!("{path} is in no commit yet."),
                message!("<read_file> shows it."),
            ));
        }
        Ok(parse(&answer.ok()?))
    }
}

/// An entry is `SHA source first count`, then fields, which describe a commit only once, and last `filename`.
fn parse(output: &[u8]) -> Blame {
    let (mut blame, mut lines) = (Blame::default(), output.lines());
    while let Some(opening) = lines.next() {
        let opening = opening.to_str_lossy();
        let [sha, _, first, count] = opening.split(' ').collect::<Vec<_>>()[..] else {
            break;
        };
        let (sha, Ok(first), Ok(count)) = (
            Oid::new(sha),
            first.parse::<usize>(),
            count.parse::<usize>(),
        ) else {
            break;
        };
        let fields = lines
            .by_ref()
            .take_while(|line| !line.starts_with(b"filename "));
        let fields: HashMap<_, _> = fields
            .map(|line| line.split_once_str(" ").unwrap_or((line, b"")))
            .collect();
        if fields.contains_key(&b"boundary"[..]) {
            blame.roots.push(sha.clone());
        }
        let field = |name: &str| fields.get(name.as_bytes()).copied().unwrap_or_default();
        blame.commits.entry(sha.clone()).or_insert_with(|| {
            let date = iso_date(
                &field("author-time").to_str_lossy(),
                &field("author-tz").to_str_lossy(),
            );
            Commit::new(
                sha.clone(),
                field("author"),
                date.unwrap_or_default(),
                field("summary"),
            )
        });
        blame.runs.push((sha, first..=first + count - 1));
    }
    blame.runs.sort_by_key(|(_, lines)| *lines.start());
    blame.runs.dedup_by(|(sha, lines), (earlier_sha, earlier)| {
        let joins = sha == earlier_sha && earlier.end() + 1 == *lines.start();
        if joins {
            *earlier = *earlier.start()..=*lines.end();
        }
        joins
    });
    blame
}
