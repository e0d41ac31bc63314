//! What a reader finds, in byte offsets.

use std::ops::Range;

/// When something that was found is listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Listed {
    #[default]
    Always,
    /// A prototype or an overload's signature: only if no sibling of that name has a body.
    UnlessDefined,
    /// A plain value: only if definitions lie inside it.
    IfHolder,
}

/// A definition before it has lines, a parent or a signature. A reader may give them in any order: one whose span lies
/// inside another's becomes its child.
#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    /// The word that an outline shows, such as `function`, `class` or `section`.
    pub(super) kind: &'static str,
    /// With decorators and attributes, but without the doc comment.
    pub(super) span: Range<usize>,
    /// The signature is made from this part.
    pub(super) head: Range<usize>,
    pub(super) name: Range<usize>,
    /// The receiver or qualifier, where it is written beside the name instead of around the definition.
    pub(super) owner: Option<Range<usize>>,
    pub(super) listed: Listed,
}

/// The kind of a part of the text that is no definition, since its grammar could not read it.
pub(super) const NOT_UNDERSTOOD: &str = "not understood";
