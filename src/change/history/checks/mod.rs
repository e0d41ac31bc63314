//! What the pipeline looks at before it stores a plan's commits. A loss of content is a refusal, which `accept` lifts.
//! Anything less is a warning.

pub(super) mod content;
pub(super) mod definitions;
pub(super) mod flattening;
pub(super) mod losses;
