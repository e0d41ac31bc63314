//! A value before and after a change, as one value.

/// The two states of something that changes, such as a path's entry or a branch's tip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Change<T> {
    pub before: T,
    pub after: T,
}

impl<T: Clone> Change<T> {
    /// For something that stays as it is.
    pub fn same(value: T) -> Self {
        let before = value.clone();
        Self {
            before,
            after: value,
        }
    }
}

impl<T> Change<T> {
    pub fn as_ref(&self) -> Change<&T> {
        Change {
            before: &self.before,
            after: &self.after,
        }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Change<U> {
        Change {
            before: convert(self.before),
            after: convert(self.after),
        }
    }
}
