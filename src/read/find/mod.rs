//! Ranks definitions by a query, with no index.
//!
//! 1. `query` reads the caller's text: `sections` tells an issue's parts apart, `vocabulary` picks and weighs its terms,
//!    and `mentions` finds the files that it names.
//! 2. One pass counts the terms in every file with `stems`, and `file_signals` gives each file its promise.
//! 3. Only the most promising files are outlined, and `passages` divides them into their definitions.
//! 4. `passage_signals` measures those, and what they tell of their files.
//! 5. `order` ranks the files, and the passages within each.
//! 6. `results` shows the best, and `code` adds their lines.
//!
//! `ranker` runs the steps. `signals` lists all that is measured, and `weights` has what each signal counts.

mod code;
mod file_signals;
mod mentions;
mod order;
mod passage_signals;
mod passages;
mod query;
mod ranker;
mod results;
mod sections;
mod signals;
mod stems;
mod terms;
mod vocabulary;
mod weights;

use self::ranker::{Ranker, Ranking};
use self::results::{RankedPassage, RankedPassages};
use crate::base::error::Result;
use crate::base::wording::count;
use crate::reply::{Entries, Page, Pager};
use crate::source::{Scope, Workspace};

pub(crate) const USUAL_COUNT: usize = 10;

pub(crate) struct FindRequest<'a> {
    pub query: &'a str,
    pub scope: Scope<'a>,
    pub glob: Option<&'a str>,
    pub count: usize,
    pub offset: usize,
    /// Whether the best results come with their code. By default they do in a brief reply.
    pub with_code: Option<bool>,
    pub has_own_budget: bool,
}

pub(crate) fn find(
    workspace: &Workspace,
    request: &FindRequest,
    pager: &Pager,
) -> Result<Page<RankedPassages>> {
    let ranker = Ranker::new(workspace, &request.scope, request.query)?;
    let Ranking { mut results, notes } =
        ranker.rank(request.offset + request.count, request.glob)?;
    let page_of = |results: &[RankedPassage]| {
        Page::new(RankedPassages {
            results: results.to_vec(),
        })
        .note(notes.clone())
    };
    if request.with_code.unwrap_or(pager.brief().is_some()) {
        let mut budget = pager.brief().unwrap_or(pager.budget);
        if !request.has_own_budget {
            budget = budget.at_most(code::CODE_TOKENS);
        }
        let offset = request.offset.min(results.len());
        code::add(&request.scope, &mut results[offset..], budget, |results| {
            budget.fits(&page_of(results).text())
        });
    }
    let entries = Entries::new("Results", request.offset, results.len())
        .called(count(results.len(), "best result"));
    pager.paged(entries, |range| page_of(&results[range]))
}
