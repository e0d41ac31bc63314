//! Reads a diff once, and picks the page that was asked for.

use super::collector::DiffSearch;
use super::frame::{DiffPage, DiffPager, Limits, PageFrame};
use super::window::DiffWindow;
use crate::base::error::Result;
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::reply::{Page, Position};
use crate::review::map;
use crate::review::notes::{why_empty, why_one_sided};
use crate::review::scan::DiffScan;
use crate::review::sides::DiffSides;
use crate::review::to_do::{LeftToDo, ToDoRequest, Tracing};
use crate::source::Workspace;

pub(crate) struct PageRequest<'a> {
    pub paths: Vec<RelPath>,
    /// A regex, and how many lines to show on each side of a match.
    pub pattern: Option<(&'a str, usize)>,
    pub unified: Option<usize>,
    pub column: usize,
    pub snapshot: Option<&'a str>,
    pub limits: Limits,
    pub caution: Option<Message>,
}

/// Picks the page from what was collected, once the whole diff is known.
type Selector = Box<dyn Fn(&PageFrame) -> Page<DiffPage>>;

pub(crate) fn page(
    workspace: &Workspace,
    sides: &DiffSides,
    request: &PageRequest,
    pager: &DiffPager,
) -> Result<Page<DiffPage>> {
    let DiffSides {
        repo, comparison, ..
    } = sides;
    let paths = &request.paths;
    let limits = request.limits;
    let mut found_nothing = false;
    let mut scan = DiffScan::start(workspace, repo, comparison, paths, request.unified)?;
    let select: Selector = match request.pattern {
        Some((pattern, context)) => {
            let search = DiffSearch::collect(&mut scan, pattern, context, limits)?;
            found_nothing = search.matches == 0;
            Box::new(move |frame| search.select(frame))
        }
        None => {
            let window = DiffWindow::collect(&mut scan, request.column, limits)?;
            Box::new(move |frame| window.select(frame))
        }
    };
    let summary = scan.finish(request.snapshot)?;
    let mut frame = PageFrame {
        pager,
        summary: &summary,
        compared: &sides.compared,
        limits,
        last: *limits.range.within(summary.total_lines)?.end(),
        map: Vec::new(),
        cautions: Vec::from_iter(request.caution.clone()),
        to_do: LeftToDo::default(),
    };
    // Only the first page has these notes. Later ones are asked for with its snapshot.
    if request.snapshot.is_none() {
        let why = why_one_sided(repo, comparison, paths, &summary, limits.budget)?;
        frame.cautions.extend(why);
        if found_nothing && !summary.without_lines.is_empty() {
            frame.cautions.push(message!(
                "Not searched, as binary or denied: {}.",
                some_of(summary.without_lines.iter())
            ));
        }
        frame
            .cautions
            .extend(sides.left_out(paths, found_nothing || summary.total_lines == 0)?);
    }
    if summary.total_lines == 0 {
        let why = why_empty(workspace, repo, comparison, paths)?;
        return Ok(frame.page(String::new(), Position::line(1), [Some(why)]));
    }
    if let Some(budget) = limits.budget
        && !limits.range.is_explicit()
    {
        // Agents look over their own work with this page, so it ends with what they may have forgotten.
        if let Some(brief) = pager.brief()
            && request.pattern.is_none()
            && sides.new_commit().is_none()
        {
            let request = ToDoRequest {
                workspace,
                sides,
                paths,
                summary: &summary,
                tracing: Tracing::Uses,
            };
            let to_do = request.find(None)?;
            frame.to_do = to_do.within(brief.at_most(brief.room() / 2));
        }
        frame.map = map::fit(&summary.files, budget, budget.room() / 4);
        if let Some(page) = budget.first_fitting([select(&frame)]) {
            return Ok(page);
        }
        // In the smallest budgets, lines come before the map and what is left to do.
        frame.map.clear();
        frame.to_do = LeftToDo::default();
    }
    Ok(select(&frame))
}
