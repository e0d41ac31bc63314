//! Several files in one budget: small ones come whole, and large ones share what is left evenly.

use std::collections::HashSet;

use serde::Serialize;

use super::lines::{FileReader, ReadRequest};
use super::page::FilePage;
use super::place::Place;
use crate::base::error::{Error, Result};
use crate::base::message::{Message, message};
use crate::base::wording::{clip, count};
use crate::read::notes::too_large;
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

/// A place or a symbol as the caller gave it, and where its read goes on.
#[derive(Clone)]
pub(super) struct Bookmark {
    pub given: String,
    from: Position,
}

/// The two lists of a call that reads several things: what to read, and in `resume` where each goes on.
pub(crate) struct Bookmarks(pub(super) Vec<Bookmark>);

impl Bookmarks {
    /// Pairs each name with its entry of `resume`. A repeated name counts once.
    pub fn new<'a>(names: impl Iterator<Item = &'a String>, resume: &[String]) -> Result<Self> {
        let positions = resume
            .iter()
            .map(|text| parse_position(text))
            .collect::<Result<Vec<_>>>()?;
        let mut seen = HashSet::new();
        let mut bookmarks = Vec::new();
        for (index, given) in names.enumerate() {
            if seen.insert(given) {
                let from = positions.get(index).copied().unwrap_or(START);
                bookmarks.push(Bookmark {
                    given: given.clone(),
                    from,
                });
            }
        }
        Ok(Self(bookmarks))
    }

    pub fn names(&self) -> Vec<String> {
        self.0
            .iter()
            .map(|bookmark| bookmark.given.clone())
            .collect()
    }

    /// The `resume` argument that leads back here. It ends with the last read that has begun.
    pub fn resume(&self) -> Vec<String> {
        let last_begun = self.0.iter().rposition(|bookmark| bookmark.from != START);
        let begun = &self.0[..last_begun.map_or(0, |last| last + 1)];
        let spelt = |Bookmark { from, .. }: &Bookmark| match from.column {
            1 => from.line.to_string(),
            column => format!("{}:{column}", from.line),
        };
        begun.iter().map(spelt).collect()
    }
}

fn parse_position(text: &str) -> Result<Position> {
    let number = |digits: &str| match digits.parse() {
        Ok(number) if (1..usize::MAX / 2).contains(&number) => Ok(number),
        _ => Err(Error::invalid(
            message!("`resume` cannot hold {}.", format!("{:?}", clip(text, 40))),
            "Send the next call as it came.",
        )),
    };
    let (line, column) = text.split_once(':').unwrap_or((text, "1"));
    Ok(Position {
        line: number(line)?,
        column: number(column)?,
    })
}

/// One thing to read, or the reason why it was not found.
pub(super) struct Wanted {
    pub bookmark: Bookmark,
    pub place: Result<Place>,
}

impl Wanted {
    pub fn from_start(place: Place) -> Self {
        Self {
            bookmark: Bookmark {
                given: place.to_string(),
                from: START,
            },
            place: Ok(place),
        }
    }

    fn going_on(&self, from: Position) -> Bookmark {
        Bookmark {
            given: self.bookmark.given.clone(),
            from,
        }
    }
}

#[derive(Serialize)]
pub(crate) struct FileSet {
    files: Vec<SetMember>,
}

/// One file that cannot be read does not cost the caller the others.
#[derive(Serialize)]
#[serde(untagged)]
enum SetMember {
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

struct SetReader<'a, 's> {
    workspace: &'a Workspace,
    source: &'a mut Source<'s>,
    request: ReadRequest<'a>,
    wanted: &'a [Wanted],
    pager: &'a Pager<'a, Bookmarks>,
}

/// Reads as much of `wanted` as fits. It fails only if every one of them does.
pub(super) fn read(
    workspace: &Workspace,
    source: &mut Source,
    request: ReadRequest,
    wanted: &[Wanted],
    budget: Option<Budget>,
    pager: &Pager<Bookmarks>,
) -> Result<Page<FileSet>> {
    let mut reader = SetReader {
        workspace,
        source,
        request,
        wanted,
        pager,
    };
    let files = reader.each_at_full_budget(budget)?;
    let all_failed = files.len() == wanted.len()
        && files
            .iter()
            .all(|file| matches!(file, SetMember::Failed { .. }));
    if all_failed && let Some(SetMember::Failed { error, .. }) = files.first() {
        if files.len() == 1 {
            return Err(error.clone());
        }
        let summary = format!("None of the {} could be read.", files.len());
        let error = error.kind().error(summary, "Each line above says why.");
        return Err(error.with_notes(files.iter().filter_map(SetMember::failure)));
    }
    let page = reader.page(files);
    match budget {
        Some(budget) if !budget.fits(&page.text()) => reader.shared_out(page.body.files, budget),
        _ => Ok(page),
    }
}

impl SetReader<'_, '_> {
    /// Reads each file as if it were alone, for as long as all of them could still have a useful share.
    fn each_at_full_budget(&mut self, budget: Option<Budget>) -> Result<Vec<SetMember>> {
        let mut files = Vec::new();
        let mut bytes = 0;
        let mut least_cost = 0;
        for index in 0..self.wanted.len() {
            let file = self.member(index, budget)?;
            let text = file.text();
            files.push(file);
            bytes += text.len();
            match budget {
                Some(budget) => {
                    least_cost += budget.cost(&text).min(LEAST_SHARE);
                    if least_cost > budget.room() {
                        break;
                    }
                }
                None if bytes > MAX_REPLY_BYTES => return Err(too_large()),
                None => {}
            }
        }
        Ok(files)
    }

    /// The page of as many of `files` as can have a useful share, with those that need more than theirs read again.
    fn shared_out(&mut self, mut files: Vec<SetMember>, budget: Budget) -> Result<Page<FileSet>> {
        let needs: Vec<_> = files.iter().map(|file| budget.cost(&file.text())).collect();
        // What the first `served` files have between them, beside the longest `next` that they could need.
        let room_for = |served: usize| {
            let mut left = Vec::new();
            for (index, wanted) in self.wanted.iter().enumerate() {
                if index >= served {
                    left.push(wanted.bookmark.clone());
                } else if served == 1 || needs[index] > LEAST_SHARE || files[index].rest().is_some()
                {
                    left.push(wanted.going_on(FARTHEST));
                }
            }
            budget.less(budget.cost(&self.page_with(Vec::new(), left).text()))
        };
        let can_serve = |served: &usize| {
            let least: usize = needs[..*served]
                .iter()
                .map(|need| LEAST_SHARE.min(*need))
                .sum();
            least <= room_for(*served).room()
        };
        let counts: Vec<_> = (1..=needs.len()).collect();
        let served = counts.partition_point(can_serve).max(1);
        let mut budget = room_for(served);
        files.truncate(served);

        // The smallest first, so that what one leaves of its share goes to those after it.
        let mut order: Vec<_> = (0..served).collect();
        order.sort_by_key(|index| needs[*index]);
        for (done, index) in order.into_iter().enumerate() {
            let share = budget.room() / (served - done);
            if needs[index] > share {
                files[index] = self.member(index, Some(budget.at_most(share)))?;
            }
            budget = budget.less(budget.cost(&files[index].text()));
        }
        Ok(self.page(files))
    }

    /// The page of `files`, which are the first of those wanted. Its `next` has those that were cut, and the others.
    fn page(&self, files: Vec<SetMember>) -> Page<FileSet> {
        let mut left = Vec::new();
        for (index, wanted) in self.wanted.iter().enumerate() {
            match files.get(index) {
                Some(file) => left.extend(file.rest().map(|rest| wanted.going_on(rest))),
                None => left.push(wanted.bookmark.clone()),
            }
        }
        self.page_with(files, left)
    }

    fn page_with(&self, files: Vec<SetMember>, left: Vec<Bookmark>) -> Page<FileSet> {
        if left.is_empty() {
            return Page::new(FileSet { files });
        }
        let note = format!("{} to finish.", count(left.len(), "file"));
        self.pager
            .page(FileSet { files }, Some(Bookmarks(left)))
            .note(note)
    }

    fn member(&mut self, index: usize, budget: Option<Budget>) -> Result<SetMember> {
        let wanted = &self.wanted[index];
        let page = self.read_one(wanted, budget);
        self.workspace.control.check()?;
        let error = match (page, budget) {
            (Ok(page), _) => return Ok(SetMember::Read(Box::new(page))),
            (Err(error), Some(budget)) => budget.fit_error(error),
            (Err(error), None) => error,
        };
        Ok(SetMember::Failed {
            path: wanted.bookmark.given.clone(),
            error,
        })
    }

    fn read_one(&mut self, wanted: &Wanted, budget: Option<Budget>) -> Result<Page<FilePage>> {
        let place = wanted.place.as_ref().map_err(Error::clone)?;
        let mut request = self.request.for_part(&place.part)?;
        let from = wanted.bookmark.from;
        if from != START {
            request.range = LineRange::new(Some(from.line), Some(request.range.end()))?;
            request.column = from.column;
        }
        let path = self.source.resolve(&place.path)?;
        let text = self.source.content(&path)?.text(&path)?;
        let reader = FileReader {
            workspace: self.workspace,
            request,
            path: &path,
            text: &text,
            budget,
            brief: self.pager.brief(),
            pager: None,
        };
        reader.page()
    }
}

impl SetMember {
    fn rest(&self) -> Option<Position> {
        match self {
            Self::Read(page) => page.body.rest,
            Self::Failed { .. } => None,
        }
    }

    /// Why it could not be read, and the way on.
    fn failure(&self) -> Option<Message> {
        let Self::Failed { error, .. } = self else {
            return None;
        };
        let mut failure = error.message.clone();
        failure.push_sentence(error.hint.clone());
        Some(failure)
    }

    fn text(&self) -> String {
        let (given, error) = match self {
            Self::Read(page) => return page.text(),
            Self::Failed { path, error } => (path, error),
        };
        // On one line, since a line that opens with `hint:` is reserved for a call that fails as a whole.
        let line = format!(
            "error ({}): {} {}\n",
            error.kind().as_str(),
            error.message(),
            error.hint()
        );
        if error.message().contains(given) {
            return line;
        }
        format!("{:?}: {line}", clip(given, 100))
    }
}

impl Body for FileSet {
    fn write(&self, out: &mut String) {
        out.extend(self.files.iter().map(SetMember::text));
    }

    fn messages(&mut self) -> Vec<&mut Message> {
        let mut messages = Vec::new();
        for file in &mut self.files {
            match file {
                SetMember::Read(page) => messages.extend(page.messages()),
                SetMember::Failed { error, .. } => {
                    messages.extend([&mut error.message, &mut error.hint])
                }
            }
        }
        messages
    }
}
