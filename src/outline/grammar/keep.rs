//! Which blocks of each brace language can hold definitions.

/// A block stays in the skeleton if a container word comes before it, or a trigger word is anywhere inside it.
/// Keeping too much costs only time; keeping too little loses definitions.
pub(crate) struct Keep {
    pub(super) containers: &'static [&'static str],
    pub(super) triggers: &'static [&'static str],
    /// Every block is worth keeping in the block around it.
    pub(super) nested_blocks: bool,
}

impl Keep {
    const fn words(containers: &'static [&'static str], triggers: &'static [&'static str]) -> Self {
        Self {
            containers,
            triggers,
            nested_blocks: false,
        }
    }

    pub(crate) const CSHARP: Self = Self::words(
        &[
            "class",
            "extension",
            "interface",
            "namespace",
            "record",
            "struct",
            "union",
        ],
        &[],
    );
    pub(crate) const GO: Self = Self::words(&["interface"], &[]);
    pub(crate) const JAVA: Self =
        Self::words(&["class", "enum", "interface", "new", "record"], &[]);
    pub(crate) const KOTLIN: Self =
        Self::words(&["class", "interface", "object"], &["class", "fun"]);
    pub(crate) const NESTED: Self = Self {
        nested_blocks: true,
        ..Self::words(&[], &[])
    };
    pub(crate) const PHP: Self = Self::words(
        &["class", "enum", "interface", "namespace", "trait"],
        &["function"],
    );
    pub(crate) const RUST: Self = Self::words(
        &["extern", "impl", "mod", "trait"],
        &["enum", "fn", "macro_rules", "struct", "union"],
    );
    pub(crate) const SCALA: Self = Self::words(
        &[
            "class",
            "enum",
            "extension",
            "given",
            "object",
            "package",
            "trait",
        ],
        &["class", "def", "object"],
    );
    pub(crate) const SCRIPT: Self = Self::words(
        &["class", "global", "interface", "module", "namespace"],
        &[
            "context",
            "delete",
            "describe",
            "enum",
            "forwardRef",
            "function",
            "get",
            "it",
            "memo",
            "patch",
            "post",
            "put",
            "suite",
            "test",
            "type",
            "useCallback",
        ],
    );
    pub(crate) const SWIFT: Self = Self::words(
        &["actor", "class", "enum", "extension", "protocol", "struct"],
        &["func"],
    );
}
