//! Several files in one budget: small ones come whole, and large ones share what is left evenly.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::json;

use super::page::{Page, Position};
use super::reading::{Reading, Request, too_large};
use crate::base::error::{Error, Result};
use crate::base::wording::{clip, count, put};
use crate::reply::{Budget, LineRange, MAX_REPLY_BYTES, Next, Reply};
use crate::source::Source;
use crate::tools::spec::Context;

/// A smaller share would be mostly notes, so the file waits for the next page.
const LEAST_SHARE: usize = 300;

const START: Position = Position { line: 1, column: 1 };

/// Costs more in `next` than any real position.
const FARTHEST: Position = Position {
    line: 999_999_999,
    column: 999_999_999,
};

/// A path as the caller gave it, and where its read goes on.
pub(crate) type Wanted = (String, Position);

#[derive(Serialize)]
pub(crate) struct Pages {
    files: Vec<File>,
    #[serde(skip_serializing_if = "Option::is_none")]
    info: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Next>,
}

/// One file that cannot be read does not cost the caller the others.
#[derive(Serialize)]
#[serde(untagged)]
enum File {
    Read(Box<Page>),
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
pub(crate) fn wanted(paths: Vec<String>, resume: &[String]) -> Result<Vec<Wanted>> {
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

pub(crate) fn read(
    cx: &Context,
    source: &mut Source,
    request: Request,
    wanted: &[Wanted],
    budget: Option<Budget>,
    max_tokens: usize,
) -> Result<Pages> {
    let mut read_one = |(given, from): &Wanted, budget: Option<Budget>| {
        let page = page_of(cx, source, request, given, *from, budget);
        cx.control.check()?;
        Ok(match page {
            Ok(page) => File::Read(Box::new(page)),
            Err(error) => File::Failed {
                path: given.clone(),
                error: budget.map_or(error.clone(), |room| room.fit_error(error)),
            },
        })
    };
    let finish = |files: Vec<File>| {
        let cut = wanted
            .iter()
            .zip(&files)
            .filter_map(|((path, _), file)| Some((path.clone(), file.rest()?)));
        let left: Vec<_> = cut.chain(wanted[files.len()..].iter().cloned()).collect();
        Pages::new(cx, files, &left, max_tokens)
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
    if let Some(File::Failed { error, .. }) = files.first()
        && files.len() == wanted.len()
        && files.iter().all(|file| matches!(file, File::Failed { .. }))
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
            served == 1 || needs[*index] > LEAST_SHARE || pages.files[*index].rest().is_some()
        };
        let cut = (0..served)
            .filter(may_be_cut)
            .map(|index| (wanted[index].0.clone(), FARTHEST));
        let left: Vec<_> = cut.chain(wanted[served..].iter().cloned()).collect();
        budget.less(budget.cost(&Pages::new(cx, Vec::new(), &left, max_tokens).text()))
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
    let mut files = pages.files;
    files.truncate(served);
    for (done, index) in order.into_iter().enumerate() {
        let share = budget.room() / (served - done);
        if needs[index] > share {
            files[index] = read_one(&wanted[index], Some(budget.less(budget.room() - share)))?;
        }
        budget = budget.less(budget.cost(&files[index].text()));
    }
    Ok(finish(files))
}

fn page_of(
    cx: &Context,
    source: &mut Source,
    mut request: Request,
    given: &str,
    from: Position,
    budget: Option<Budget>,
) -> Result<Page> {
    if from != START {
        request.range = LineRange::new(Some(from.line), Some(request.range.end()))?;
        request.column = from.column;
    }
    let path = source.resolve(given)?;
    let text = source.content(&path)?.text(&path)?;
    Reading {
        cx,
        request,
        path: &path,
        text: &text,
        budget,
        next: &|_| None,
    }
    .page()
}

impl Pages {
    fn new(cx: &Context, files: Vec<File>, left: &[Wanted], max_tokens: usize) -> Self {
        let position = |(_, at): &Wanted| match at.column {
            1 => at.line.to_string(),
            column => format!("{}:{column}", at.line),
        };
        let begun = left
            .iter()
            .rposition(|(_, at)| *at != START)
            .map(|last| &left[..=last]);
        let resume: Option<Vec<_>> = begun.map(|begun| begun.iter().map(position).collect());
        let paths: Vec<_> = left.iter().map(|(path, _)| path).collect();
        let next = (!left.is_empty()).then(|| {
            cx.next(
                json!({"path": null, "paths": paths, "resume": resume, "max_tokens": max_tokens}),
            )
        });
        let info = next
            .as_ref()
            .map(|_| format!("{} to finish.", count(left.len(), "file")));
        Self { files, info, next }
    }
}

impl File {
    fn rest(&self) -> Option<Position> {
        if let Self::Read(page) = self {
            page.rest
        } else {
            None
        }
    }
}

impl Reply for File {
    fn write(&self, out: &mut String) {
        match self {
            Self::Read(page) => page.write(out),
            Self::Failed { path, error } if error.message().contains(path) => {
                out.push_str(&error.text())
            }
            Self::Failed { path, error } => {
                put!(out, "{:?}: {}", clip(path, 100), error.text().trim_end())
            }
        }
    }
}

impl Reply for Pages {
    fn write(&self, out: &mut String) {
        self.files.iter().for_each(|file| file.write(out));
        out.extend(self.info.as_deref());
    }

    fn next(&self) -> Option<&Next> {
        self.next.as_ref()
    }
}
