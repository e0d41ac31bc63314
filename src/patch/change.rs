//! A value before and after a change, as one value.

/// The two states of something that changes, such as a path's entry or a branch's tip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Change<T> {
    pub before: T,
    pub after: T,
}
