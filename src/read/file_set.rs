//! Several files in one budget: small ones come whole, and large ones share what is left evenly.

use std::collections::HashSet;

use serde::Serialize;

use super::notes::too_large;
use super::page::FilePage;
use super::reading::{FileReader, ReadRequest};
use crate::base::error::{Error, Result};
use crate::base::path::RelPath;
use crate::base::wording::{clip, count};
use crate::reply::{Body, Budget, LineRange, MAX_REPLY_BYTES, Page, Pager, Position};
use crate::source::{Source, Workspace};

/// A smaller share would be mostly notes, so the file waits for the next page.
const LEAST_SHARE: usize = 300;

const START: Position = Position::line(1);

/// Costs more in `next` than any real position.
const FARTHEST: Position = Position {
    line: 999_999_999,
    column: 999_999_999,
};

/// A path or a symbol as the caller gave it, and where its read goes on.
pub(crate) type Bookmark = (String, Position);

#[derive(Serialize)]
pub(crate) struct FileSet {
    files: Vec<Member>,
}

/// One file that cannot be read does not cost the caller the others.
#[derive(Serialize)]
#[serde(untagged)]
enum Member {
    Read(Box<Page<FilePage>>),
    Failed {
        path: String,
        #[serde(serialize_with = "error_fields")]
        error: Error,
    },
}

fn error_fields<S: serde::Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    error.json()["error"].serialize(serializer)
}

/// Pairs each path with its entry of `resume`. A repeated path counts once.
pub(crate) fn bookmarks(paths: Vec<String>, resume: &[String]) -> Result<Vec<Bookmark>> {
    let parse = |text: &String| {
        let (line, column) = text.split_once(':').unwrap_or((text, "1"));
        let number = |digits: &str| {
            digits
                .parse()
                .ok()
                .filter(|number| (1..usize::MAX / 2).contains(number))
        };
        let position = number(line)
            .zip(number(column))
            .map(|(line, column)| Position { line, column });
        position.ok_or_else(|| {
            Error::invalid(
                format!("`resume` cannot hold {:?}.", clip(text, 40)),
                "Send `next` as it came.",
            )
        })
    };
    let positions = resume.iter().map(parse).collect::<Result<Vec<_>>>()?;
    let mut seen = HashSet::new();
    let all = paths
        .into_iter()
        .zip(positions.into_iter().chain(std::iter::repeat(START)));
    Ok(all.filter(|(path, _)| seen.insert(path.clone())).collect())
}

/// `locate` gives the file that a bookmark names, and what is asked of it.
pub(crate) fn read<'a>(
    workspace: &Workspace,
    source: &mut Source,
    locate: impl Fn(&mut Source, &'a str) -> Result<(RelPath, ReadRequest<'a>)>,
    wanted: &'a [Bookmark],
    budget: Option<Budget>,
    pager: &Pager<Vec<Bookmark>>,
) -> Result<Page<FileSet>> {
    let page_with = |files: Vec<Member>, left: Vec<Bookmark>| {
        let note = format!("{} to finish.", count(left.len(), "file"));
        let rest = (!left.is_empty()).then_some(left);
        let note = rest.as_ref().map(|_| note);
        pager.page(FileSet { files }, rest).note(note)
    };
    let mut read_one = |(given, from): &'a Bookmark, budget: Option<Budget>| {
        let page = locate(source, given)
            .and_then(|(path, request)| page_of(workspace, source, request, &path, *from, budget));
        workspace.control.check()?;
        Ok(match page {
            Ok(page) => Member::Read(Box::new(page)),
            Err(error) => Member::Failed {
                path: given.clone(),
                error: budget.map_or(error.clone(), |room| room.fit_error(error)),
            },
        })
    };
    let finish = |files: Vec<Member>| {
        let cut = wanted
            .iter()
            .zip(&files)
            .filter_map(|((path, _), file)| Some((path.clone(), file.rest()?)));
        let left = cut.chain(wanted[files.len()..].iter().cloned()).collect();
        page_with(files, left)
    };

    // Each file at the full budget, for as long as each can still have a useful share.
    let (mut files, mut needs, mut least, mut bytes) = (Vec::new(), Vec::new(), 0, 0);
    for file in wanted {
        let file = read_one(file, budget)?;
        let text = file.text();
        bytes += text.len();
        match budget {
            None if bytes > MAX_REPLY_BYTES => return Err(too_large()),
            None => {}
            Some(budget) => {
                let need = budget.cost(&text);
                least += need.min(LEAST_SHARE);
                needs.push(need);
            }
        }
        files.push(file);
        if budget.is_some_and(|budget| least > budget.room()) {
            break;
        }
    }
    if let Some(Member::Failed { error, .. }) = files.first()
        && files.len() == wanted.len()
        && files
            .iter()
            .all(|file| matches!(file, Member::Failed { .. }))
    {
        return Err(error.clone());
    }
    let pages = finish(files);
    let Some(budget) = budget.filter(|budget| !budget.fits(&pages.text())) else {
        return Ok(pages);
    };

    // What the first `served` files can share, beside the longest `next` that they could need.
    let shared = |served: usize| {
        let may_be_cut = |index: &usize| {
            served == 1 || needs[*index] > LEAST_SHARE || pages.body.files[*index].rest().is_some()
        };
        let cut = (0..served)
            .filter(may_be_cut)
            .map(|index| (wanted[index].0.clone(), FARTHEST));
        let left: Vec<_> = cut.chain(wanted[served..].iter().cloned()).collect();
        budget.less(budget.cost(&page_with(Vec::new(), left).text()))
    };
    let least = |served: usize| {
        needs[..served]
            .iter()
            .map(|need| LEAST_SHARE.min(*need))
            .sum::<usize>()
    };
    let counts: Vec<_> = (1..=needs.len()).collect();
    let served = counts
        .partition_point(|served| least(*served) <= shared(*served).room())
        .max(1);
    let mut budget = shared(served);

    // The smallest first, so that what one leaves of its share goes to those after it.
    let mut order: Vec<_> = (0..served).collect();
    order.sort_by_key(|index| needs[*index]);
    let mut files = pages.body.files;
    files.truncate(served);
    for (done, index) in order.into_iter().enumerate() {
        let share = budget.room() / (served - done);
        if needs[index] > share {
            files[index] = read_one(&wanted[index], Some(budget.at_most(share)))?;
        }
        budget = budget.less(budget.cost(&files[index].text()));
    }
    Ok(finish(files))
}

fn page_of(
    workspace: &Workspace,
    source: &mut Source,
    mut request: ReadRequest,
    path: &RelPath,
    from: Position,
    budget: Option<Budget>,
) -> Result<Page<FilePage>> {
    if from != START {
        request.range = LineRange::new(Some(from.line), Some(request.range.end()))?;
        request.column = from.column;
    }

    let text = source.content(path)?.text(path)?;
    FileReader {
        workspace,
        request,
        path,
        text: &text,
        budget,
        pager: None,
    }
    .page()
}

/// The `resume` argument that leads back to `bookmarks`.
pub(crate) fn resume(bookmarks: &[Bookmark]) -> Vec<String> {
    let begun = bookmarks.iter().rposition(|(_, at)| *at != START);
    let position = |(_, at): &Bookmark| match at.column {
        1 => at.line.to_string(),
        column => format!("{}:{column}", at.line),
    };
    let begun = begun.map_or(0, |last| last + 1);
    bookmarks[..begun].iter().map(position).collect()
}

impl Member {
    fn rest(&self) -> Option<Position> {
        match self {
            Self::Read(page) => page.body.rest,
            Self::Failed { .. } => None,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Read(page) => page.text(),
            Self::Failed { path, error } if error.message().contains(path) => error.text(),
            Self::Failed { path, error } => format!("{:?}: {}", clip(path, 100), error.text()),
        }
    }
}

impl Body for FileSet {
    fn write(&self, out: &mut String) {
        out.extend(self.files.iter().map(Member::text));
    }
}
