//! Finds the bodies of Python's functions by their indentation, so that the grammar need not parse those that hold
//! nothing wanted.

use std::borrow::Cow;
use std::ops::Range;

use crate::outline::lines::lines;

/// The bytes of each outermost `def`'s body, where its head is one line and its end is plain.
fn bodies(text: &str) -> Vec<Range<usize>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut bodies = Vec::new();
    // The indentation of the `def` that has not ended, and the start of its body.
    let mut open = None::<(usize, usize)>;
    for (start, line) in lines(text)
        .chain([(text.len(), "#")])
        .filter(|(_, line)| !line.trim().is_empty())
    {
        let head = line.trim();
        if let Some((_, from)) = open.take_if(|(depth, _)| indent(line) <= *depth) {
            let body = &text[from.min(start)..start];
            // A line of a string, a comment or a bracket may be indented less than the function.
            let is_whole = start == text.len()
                || ["def ", "async def ", "class ", "@"]
                    .iter()
                    .any(|word| head.starts_with(word));
            let has_pairs = ["\"\"\"", "'''"]
                .iter()
                .all(|quotes| body.matches(quotes).count().is_multiple_of(2));
            if is_whole && has_pairs && !body.trim().is_empty() {
                bodies.push(from..start);
            }
        }
        if open.is_none()
            && head.trim_start_matches("async ").starts_with("def ")
            && head.ends_with(':')
            && !head.contains('#')
            && head.matches('(').count() == head.matches(')').count()
        {
            let end = text[start..].find('\n');
            open = Some((indent(line), end.map_or(text.len(), |end| start + end + 1)));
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
    let mut shorter = String::new();
    let mut copied = 0;
    for body in bodies(text)
        .into_iter()
        .filter(|body| is_idle(&text[body.clone()]))
    {
        let before = &text[copied..body.start];
        let lines = &text[body.clone()];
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_body_that_cannot_matter_is_dropped() {
        let shorten = |text| without_idle_bodies(text, &|word| word == "save");
        assert_eq!(
            shorten("def a():\n    x = 1\n    y = 2\ndef b():\n    save()\n"),
            "def a():0\n\n\ndef b():\n    save()\n"
        );
        for kept in [
            "def a(self):\n    self.pool = Pool()\n",
            "def a():\n    global pool\n    pool = Pool()\n",
            "def a():\n    x = '''\ndef b(): pass\n'''\n",
            "def a():\n    x = (\n1)\n",
        ] {
            assert_eq!(shorten(kept), kept);
        }
    }
}
