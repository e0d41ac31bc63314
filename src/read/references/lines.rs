//! The text of the lines that were found, and the definitions around them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::notebook::is_notebook;
use super::project::Project;
use crate::base::path::RelPath;
use crate::base::wording::clip;
use crate::outline::Outline;

const LINE_CHARS: usize = 120;
/// A call is taken to span no more than this.
const MAX_CALL_LINES: usize = 40;
const MAX_CALL_BYTES: usize = 4000;

/// Splits and outlines each file once.
pub(super) struct LineReader<'a> {
    project: &'a Project<'a>,
    files: RefCell<HashMap<RelPath, Rc<LinesOfFile>>>,
    outlines: RefCell<HashMap<RelPath, Option<Arc<Outline>>>>,
}

struct LinesOfFile {
    text: Rc<str>,
    /// The offset of each line.
    starts: Vec<usize>,
}

impl<'a> LineReader<'a> {
    pub fn new(project: &'a Project<'a>) -> Self {
        Self {
            project,
            files: RefCell::default(),
            outlines: RefCell::default(),
        }
    }

    /// Outlines these files on all cores. The other methods would do it one by one.
    pub fn prepare<'p>(&self, paths: impl Iterator<Item = &'p RelPath>) {
        let mut outlines = self.outlines.borrow_mut();
        let new: BTreeSet<_> = paths.filter(|path| !outlines.contains_key(path)).collect();
        let new = Vec::from_iter(new);
        let outlined = self.project.outline_all(&new);
        outlines.extend(new.into_iter().cloned().zip(outlined));
    }

    fn file(&self, path: &RelPath) -> Rc<LinesOfFile> {
        let split = || {
            let text = self.project.text(path).unwrap_or_default();
            let mut starts = vec![0];
            starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
            Rc::new(LinesOfFile { text, starts })
        };
        Rc::clone(
            self.files
                .borrow_mut()
                .entry(path.clone())
                .or_insert_with(split),
        )
    }

    /// One line, trimmed and clipped. A notebook's is without the quotes that its JSON gives it.
    pub fn shown(&self, path: &RelPath, line: usize) -> String {
        let file = self.file(path);
        let text = file.line(line).trim();
        if is_notebook(path)
            && let Ok(code) = serde_json::from_str::<String>(text.trim_end_matches(','))
            && code.trim().lines().count() == 1
        {
            return clip(code.trim(), LINE_CHARS).into_owned();
        }
        clip(text, LINE_CHARS).into_owned()
    }

    /// The lines from this one on, as far as its parentheses reach, with their line ends.
    pub fn call(&self, path: &RelPath, line: usize) -> String {
        let file = self.file(path);
        let mut call = String::new();
        let mut open = 0;
        for text in (line..line + MAX_CALL_LINES).map(|line| file.line(line)) {
            let text = &text[..text.floor_char_boundary(MAX_CALL_BYTES)];
            call.push_str(text);
            open = (open + text.matches('(').count()).saturating_sub(text.matches(')').count());
            if open == 0 {
                break;
            }
        }
        call
    }

    pub fn outline(&self, path: &RelPath) -> Option<Arc<Outline>> {
        self.prepare([path].into_iter());
        self.outlines.borrow()[path].clone()
    }

    /// The qualified name of the definition around a line.
    pub fn enclosing(&self, path: &RelPath, line: usize) -> Option<String> {
        let outline = self.outline(path)?;
        Some(outline.qualified_name(outline.sole_enclosing(line)?))
    }
}

impl LinesOfFile {
    fn line(&self, number: usize) -> &str {
        let Some(start) = self.starts.get(number - 1) else {
            return "";
        };
        &self.text[*start..self.starts.get(number).copied().unwrap_or(self.text.len())]
    }
}
