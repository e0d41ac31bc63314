//! Gives the best results of `find_code` their code, within the size of the reply.

use super::results::RankedPassage;
use crate::reply::Budget;
use crate::source::Scope;

/// The size of a reply with code, unless the call names a budget.
pub(super) const CODE_TOKENS: usize = 2000;

/// In such a reply, the first result comes whole if it has at most so many lines, the second if it has so many, and so
/// on. A whole function can be edited at once, whereas a part of one usually takes another read.
const WHOLE_LINES: [usize; 6] = [100, 60, 40, 30, 20, 20];

/// Of a longer result, so many lines around its best one are shown.
const WINDOW_LINES: [usize; 6] = [30, 20, 12, 9, 9, 9];

/// Adds code to the first of `results`, for as long as the reply `fits`.
pub(super) fn add(
    scope: &Scope,
    results: &mut [RankedPassage],
    budget: Budget,
    fits: impl Fn(&[RankedPassage]) -> bool,
) {
    // A larger budget gives more of each result, and then more results.
    let scale = (budget.room() / CODE_TOKENS).max(1);
    for index in 0..results.len().min(WHOLE_LINES.len() * scale) {
        let result = &results[index];
        let is_shown = results[..index]
            .iter()
            .any(|other| other.content.is_some() && other.overlaps(result));
        if is_shown {
            continue;
        }
        let path = &result.path;
        // The file may have changed since it was ranked.
        let Ok(text) = scope.content(path).and_then(|content| content.text(path)) else {
            continue;
        };
        let place = index.min(WHOLE_LINES.len() - 1);
        let mut sizes = vec![WINDOW_LINES[place] * scale, WINDOW_LINES[place] / 2];
        if result.is_named_by_query || result.line_count() <= WHOLE_LINES[place] * scale {
            sizes.insert(0, WHOLE_LINES[place] * scale);
        }
        for most in sizes {
            let code = results[index].code(text.as_str().unwrap_or_default(), most);
            results[index].content = Some(code);
            if fits(results) {
                break;
            }
            results[index].content = None;
        }
        if results[index].content.is_none() {
            return;
        }
    }
}
