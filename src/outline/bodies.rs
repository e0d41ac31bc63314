//! Finds the bodies of functions by their indentation, so that a grammar need not parse those that hold nothing wanted.

use std::borrow::Cow;
use std::ops::Range;

use super::lines::lines;

/// The bytes of each outermost `def`'s body, for one whose head is a line. Python's ends at the next line that is not
/// indented further, and Ruby's must have `end` there.
pub(super) fn of_defs(text: &str, needs_end: bool) -> Vec<Range<usize>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut bodies, mut open) = (Vec::new(), None::<(usize, usize)>);
    for (start, line) in lines(text)
        .chain([(text.len(), "#")])
        .filter(|(_, line)| !line.trim().is_empty())
    {
        if let Some((depth, from)) = open.take_if(|(depth, _)| indent(line) <= *depth) {
            let body = &text[from.min(start)..start];
            // A line of a string, a comment or a bracket may be indented less than the function.
            let is_whole = match needs_end {
                true => line.trim() == "end" && indent(line) == depth,
                false => {
                    start == text.len()
                        || ["def ", "async def ", "class ", "@"]
                            .iter()
                            .any(|word| line.trim_start().starts_with(word))
                }
            };
            let has_pairs = ["\"\"\"", "'''"]
                .iter()
                .all(|quotes| body.matches(quotes).count().is_multiple_of(2));
            bodies
                .extend((is_whole && has_pairs && !body.trim().is_empty()).then_some(from..start));
        }
        let head = line.trim();
        let is_complete = head.matches('(').count() == head.matches(')').count()
            && if needs_end {
                !head.ends_with([',', '=', '\\'])
            } else {
                head.ends_with(':') && !head.contains('#')
            };
        if open.is_none() && head.trim_start_matches("async ").starts_with("def ") && is_complete {
            open = Some((
                indent(line),
                text[start..]
                    .find('\n')
                    .map_or(text.len(), |end| start + end + 1),
            ));
        }
    }
    bodies
}

/// Python with `0` for each body that has no wanted word and binds nothing outside itself. Lines keep their numbers.
pub(super) fn without_idle_bodies<'a>(
    text: &'a str,
    wanted: &dyn Fn(&str) -> bool,
) -> Cow<'a, str> {
    let binds_outside = |line: &str| {
        line.contains("global ")
            || line
                .split_once('=')
                .is_some_and(|(targets, _)| targets.contains("self.") && !targets.contains('('))
    };
    let is_idle = |body: &str| {
        !body
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| !word.is_empty() && wanted(word))
            && !body.lines().any(binds_outside)
    };
    let (mut shorter, mut copied) = (String::new(), 0);
    for body in of_defs(text, false)
        .into_iter()
        .filter(|body| is_idle(&text[body.clone()]))
    {
        let (before, lines) = (&text[copied..body.start], &text[body.clone()]);
        shorter.extend([
            before.trim_end(),
            "0",
            &"\n".repeat(1 + lines.matches('\n').count()),
        ]);
        copied = body.end;
    }
    if copied == 0 {
        text.into()
    } else {
        (shorter + &text[copied..]).into()
    }
}
