//! What an occurrence of a name can be to one definition.

use serde::Serialize;

use crate::base::path::RelPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Certainty {
    Resolved,
    Possible,
}

/// How a declaration stands to the definition that was asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Relation {
    /// It implements, overrides or extends that definition.
    Implementation,
    /// That definition implements or overrides it.
    Base,
}

/// In the order of their strength: where an occurrence means several things, the first counts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Related(Relation, Certainty),
    Use {
        certainty: Certainty,
        /// The member of an interface or a base class that it goes through.
        via: Option<String>,
    },
    /// The definition's own name, where it is defined.
    Itself,
    /// A prototype of the definition, or another declaration of the same thing.
    Declaration,
    Elsewhere(Destination),
    /// A word that is an alias of the definition somewhere, and is something else here.
    Unrelated,
}

/// What an occurrence was proven to mean, other than the definition.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Destination {
    Definition {
        path: RelPath,
        line: usize,
    },
    /// Something outside the root.
    Package(String),
    /// A variable or a parameter, or a kind of name that the language keeps apart from the definition's kind.
    Local,
}

impl Certainty {
    pub fn proven_if(is_proven: bool) -> Self {
        if is_proven {
            Self::Resolved
        } else {
            Self::Possible
        }
    }
}

impl Verdict {
    pub const POSSIBLE: Self = Self::used(Certainty::Possible);
    pub const LOCAL: Self = Self::Elsewhere(Destination::Local);

    pub const fn used(certainty: Certainty) -> Self {
        Self::Use {
            certainty,
            via: None,
        }
    }

    pub fn through(member: String) -> Self {
        Self::Use {
            certainty: Certainty::Possible,
            via: Some(member),
        }
    }

    /// What is left of it where the scopes around the occurrence cannot be trusted.
    pub fn weakened(&self) -> Self {
        match self {
            Self::Related(relation, _) => Self::Related(*relation, Certainty::Possible),
            Self::Use { via: None, .. } | Self::Elsewhere(_) => Self::POSSIBLE,
            other => other.clone(),
        }
    }
}
