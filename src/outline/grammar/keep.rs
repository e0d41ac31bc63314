//! Which blocks in braces can hold definitions.

/// A block stays in the skeleton if a container word comes before it, or a trigger word is anywhere inside it.
/// Keeping too much costs only time; keeping too little loses definitions.
pub(crate) struct Keep {
    pub(super) containers: &'static [&'static str],
    pub(super) triggers: &'static [&'static str],
    /// Every block is worth keeping in the block around it.
    pub(super) nested_blocks: bool,
}

impl Keep {
    /// Keeps every block that has a block inside it, as nested rules of CSS need.
    pub(crate) const NESTED: Self = Self {
        nested_blocks: true,
        ..Self::words(&[], &[])
    };

    pub(crate) const fn words(
        containers: &'static [&'static str],
        triggers: &'static [&'static str],
    ) -> Self {
        Self {
            containers,
            triggers,
            nested_blocks: false,
        }
    }
}
