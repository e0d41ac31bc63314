//! One entry of an outline.

/// One named thing in a file. Lines count from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Definition {
    pub(crate) name: String,
    /// `function`, `method`, `class`, `struct`, `heading`, ...
    pub(crate) kind: &'static str,
    /// Where the name is.
    pub(crate) line: usize,
    /// The first line of the span, with decorators, attributes and doc comment.
    pub(crate) start_line: usize,
    pub(crate) end_line: usize,
    /// The index of the definition that holds this one.
    pub(crate) parent: Option<usize>,
    /// 0 at the top level.
    pub(crate) depth: usize,
    /// The declaration without its body, on one line of bounded length. It holds the name.
    pub(crate) signature: String,
    /// What it belongs to without being nested in it: a Go receiver, or `Foo` of `void Foo::bar() {}`.
    pub(crate) owner: Option<String>,
}

impl Definition {
    pub(crate) fn line_count(&self) -> usize {
        self.end_line + 1 - self.start_line
    }

    /// Whether its body is statements to run, rather than members.
    pub(crate) fn is_callable(&self) -> bool {
        matches!(self.kind, "function" | "method" | "constructor" | "test")
    }

    /// Whether it only carries the name of something that is defined elsewhere, as `impl Point` and a re-export do.
    pub(crate) fn borrows_its_name(&self) -> bool {
        matches!(self.kind, "export" | "extension" | "impl" | "test")
    }
}
