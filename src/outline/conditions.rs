//! How a language puts code under a condition or a visibility without putting it inside a block.

/// The ways of one language. Blocks, such as an `if` or a class, need no entry: the syntax tree has them.
pub(super) struct Conditions {
    /// Whether it has `#if`, `#else` and `#endif`.
    pub has_preprocessor: bool,
    /// The words that set the visibility of all the members after them, as C++'s `private:` does.
    pub visibility_labels: &'static [&'static str],
    /// How a line begins that makes the block below it conditional.
    pub above_block: &'static [&'static str],
    /// How a line begins that makes its whole file conditional.
    pub of_file: &'static [&'static str],
}

impl Conditions {
    pub const NONE: Self = Self {
        has_preprocessor: false,
        visibility_labels: &[],
        above_block: &[],
        of_file: &[],
    };

    pub const PREPROCESSOR: Self = Self {
        has_preprocessor: true,
        ..Self::NONE
    };
}
