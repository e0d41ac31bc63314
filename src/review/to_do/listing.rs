//! Every place that a change leaves to do, one a line and in pages. The usual text only counts the possible ones.

use std::ops::Range;

use serde::Serialize;

use super::find::{ToDoRequest, Tracing};
use super::report::{AffectedPlace, LeftToDo};
use crate::base::error::Result;
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::{clip, put};
use crate::read::references::Certainty;
use crate::reply::{Body, Entries, Page, Pager};
use crate::review::scan::DiffScan;
use crate::review::sides::DiffSides;
use crate::source::Workspace;

const MAX_LINE_CHARS: usize = 120;

#[derive(Serialize)]
pub(crate) struct ToDoListing {
    places: Vec<ListedPlace>,
    total: usize,
}

#[derive(Clone, Serialize)]
struct ListedPlace {
    /// The definition that changed.
    symbol: String,
    #[serde(skip)]
    heading: String,
    #[serde(flatten)]
    place: AffectedPlace,
    text: String,
}

impl Body for ToDoListing {
    fn write(&self, out: &mut String) {
        for run in self
            .places
            .chunk_by(|one, other| one.heading == other.heading)
        {
            put!(out, "{}:", run[0].heading);
            for ListedPlace { place, text, .. } in run {
                let mark = if place.certainty == Certainty::Resolved {
                    ':'
                } else {
                    '?'
                };
                put!(out, " {}:{}{mark} {text}", place.path, place.line);
            }
        }
    }
}

/// The places from the one at `offset`.
pub(crate) fn list(
    workspace: &Workspace,
    sides: &DiffSides,
    paths: &[RelPath],
    offset: usize,
    pager: &Pager<usize>,
) -> Result<Page<ToDoListing>> {
    let mut scan = DiffScan::start(workspace, &sides.repo, &sides.comparison, paths, None)?;
    while scan.next_line()?.is_some() {}
    let request = ToDoRequest {
        workspace,
        sides,
        paths,
        summary: &scan.finish(None)?,
        tracing: Tracing::Uses,
    };
    let to_do = request.find(None)?;
    let places = places_of(&to_do);
    let total = places.len();
    let show = |range: Range<usize>| {
        let shown = places[range].to_vec();
        let mut page = Page::new(ToDoListing {
            places: Vec::new(),
            total,
        });
        if shown
            .iter()
            .any(|each| each.place.certainty == Certainty::Possible)
        {
            page = page.note("A place with ? is only possible.");
        }
        if total == 0 {
            page = page.note(message!(
                "No place was found, which does not prove that there is none."
            ));
        }
        page.body.places = shown;
        page.notes(to_do.limits_reached())
    };
    pager.paged(Entries::new("Places", offset, total), show)
}

fn places_of(to_do: &LeftToDo) -> Vec<ListedPlace> {
    let mut lists = Vec::new();
    for each in &to_do.still_used {
        lists.push((&each.symbol, each.heading(), &each.places));
    }
    for each in &to_do.signatures {
        for places in each.callers.iter().chain([&each.implementations]) {
            lists.push((&each.symbol, each.heading(), places));
        }
    }
    let mut listed = Vec::new();
    for (symbol, heading, places) in lists {
        for place in places.misfits() {
            listed.push(ListedPlace {
                symbol: symbol.clone(),
                heading: heading.clone(),
                text: clip(&place.text, MAX_LINE_CHARS).into_owned(),
                place: place.clone(),
            });
        }
    }
    listed
}
