//! The replies of `find_references`, as JSON and as text.

use serde::Serialize;

use super::verdict::{Certainty, Relation};
use crate::base::path::RelPath;
use crate::base::wording::{count, put};
use crate::outline::names::UseKind;
use crate::read::definitions::DefinitionRow;
use crate::reply::Body;

/// The text names so many of the other things that the name means.
const NAMED_ELSEWHERE: usize = 3;

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum ReferencesReply {
    Uses(UseList),
    Chain(CallChain),
}

/// The uses of one definition, or with `is_choice` the definitions to choose from.
#[derive(Default, Serialize)]
pub(crate) struct UseList {
    pub(super) definitions: Vec<CountedDefinition>,
    pub(super) total: usize,
    pub(super) resolved: usize,
    pub(super) references: Vec<Reference>,
    pub(super) elsewhere: Vec<ElsewhereRow>,
    pub(super) excluded: ExcludedCounts,
    #[serde(skip)]
    pub(super) word: String,
    #[serde(skip)]
    pub(super) tally: UseTally,
    #[serde(skip)]
    pub(super) is_choice: bool,
}

#[derive(Clone, Serialize)]
pub(super) struct CountedDefinition {
    #[serde(flatten)]
    pub row: DefinitionRow,
    /// Where a definition has yet to be chosen: its resolved uses, and its possible ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolved: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub possible: Option<usize>,
}

#[derive(Clone, Serialize)]
pub(super) struct Reference {
    pub path: RelPath,
    pub line: usize,
    pub text: String,
    /// The definition around it.
    pub symbol: Option<String>,
    pub kind: UseKind,
    pub certainty: Certainty,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<Relation>,
    /// Whether it declares a member that overrides the definition, or that the definition overrides.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub redefines: bool,
    /// The occurrences on the line, where there are several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_test: bool,
    #[serde(skip)]
    pub section: UseSection,
}

/// The parts of the list, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum UseSection {
    Implementations,
    Bases,
    Declarations,
    Uses,
    UsesInTests,
    /// In a long list, the possible uses come after all the resolved ones.
    Possible,
    PossibleInTests,
}

/// Something else that the name means, and how often.
#[derive(Clone, Default, Serialize)]
pub(super) struct ElsewhereRow {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<RelPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub local: bool,
    /// In the last row of a very long list: how many further things it stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub others: Option<usize>,
    pub count: usize,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct ExcludedCounts {
    pub comments: usize,
    pub strings: usize,
    pub elsewhere: usize,
}

#[derive(Clone, Copy, Default)]
pub(super) struct UseTally {
    pub uses: usize,
    pub possible_uses: usize,
    pub implementations: usize,
}

#[derive(Serialize)]
pub(crate) struct CallChain {
    pub(super) definitions: Vec<DefinitionRow>,
    /// Empty if none was found.
    pub(super) chain: Vec<ChainCall>,
}

#[derive(Clone, Serialize)]
pub(super) struct ChainCall {
    pub path: RelPath,
    pub line: usize,
    /// The definition that makes the call.
    pub symbol: String,
    /// The definition that it calls.
    pub calls: String,
    pub text: String,
    pub certainty: Certainty,
}

impl Body for ReferencesReply {
    fn write(&self, out: &mut String) {
        match self {
            Self::Uses(list) => {
                list.write_definitions(out);
                list.write_references(out);
                list.write_left_out(out);
            }
            Self::Chain(chain) => chain.write(out),
        }
    }
}

impl UseList {
    fn write_definitions(&self, out: &mut String) {
        if self.definitions.is_empty() && !self.is_choice {
            let uses = count(self.tally.uses, "possible use");
            put!(
                out,
                "No definition of {:?} was found: {uses} (?)",
                self.word
            );
        }
        for CountedDefinition {
            row,
            resolved,
            possible,
        } in &self.definitions
        {
            if let Some((resolved, possible)) = resolved.zip(*possible) {
                put!(out, "{row}: {resolved} resolved, {possible} possible");
                continue;
            }
            if self.is_choice {
                put!(out, "{row}");
                continue;
            }
            let mut summary = count(self.tally.uses, "use");
            if self.tally.possible_uses > 0 {
                summary += &format!(", {} of them only possible (?)", self.tally.possible_uses);
            }
            if self.tally.implementations > 0 {
                summary += &format!("; {}", count(self.tally.implementations, "implementation"));
            }
            put!(out, "{row}: {summary}");
        }
    }

    fn write_references(&self, out: &mut String) {
        for (index, section) in self
            .references
            .chunk_by(|one, other| one.section == other.section)
            .enumerate()
        {
            match section[0].section {
                UseSection::Implementations => put!(out, "implementations:"),
                UseSection::Bases => put!(out, "implements or overrides:"),
                UseSection::Declarations => put!(out, "also declared:"),
                UseSection::Uses if index == 0 => {}
                UseSection::Uses => put!(out, "uses:"),
                UseSection::UsesInTests => put!(out, "in tests:"),
                UseSection::Possible => put!(out, "only possible:"),
                UseSection::PossibleInTests => put!(out, "only possible, in tests:"),
            }
            for in_file in section.chunk_by(|one, other| one.path == other.path) {
                put!(out, "{}", in_file[0].path);
                write_lines(out, in_file);
            }
        }
    }

    fn write_left_out(&self, out: &mut String) {
        let mut reasons = Vec::new();
        if self.excluded.comments > 0 {
            reasons.push(format!("{} in comments", self.excluded.comments));
        }
        if self.excluded.strings > 0 {
            reasons.push(format!("{} in strings", self.excluded.strings));
        }
        let mut unnamed = self.excluded.elsewhere;
        for row in self.elsewhere.iter().take(NAMED_ELSEWHERE) {
            unnamed -= row.count;
            reasons.push(match (&row.path, row.line, &row.package) {
                (Some(path), Some(line), _) => format!("{} of {path}:{line}", row.count),
                (_, _, Some(package)) => format!("{} of {package:?}", row.count),
                _ => format!("{} of variables and other kinds of name", row.count),
            });
        }
        if unnamed > 0 {
            reasons.push(format!("{unnamed} bound to something else"));
        }
        if !reasons.is_empty() {
            put!(out, "Left out: {}.", reasons.join(", "));
        }
    }
}

/// The references of one file. A caller is named before the first of its lines.
fn write_lines(out: &mut String, references: &[Reference]) {
    let mut caller = None;
    for each in references {
        let label = match &each.symbol {
            same if same.as_ref() == caller => String::new(),
            Some(symbol) => format!("[{symbol}] "),
            None => "[top level] ".to_owned(),
        };
        caller = each.symbol.as_ref();
        let remark = each
            .via
            .as_ref()
            .map(|via| format!(" (through {via})"))
            .unwrap_or_default();
        put!(
            out,
            " {label}{}{} {}{remark}",
            each.line,
            mark(each.certainty),
            each.text
        );
    }
}

fn mark(certainty: Certainty) -> char {
    match certainty {
        Certainty::Resolved => ':',
        Certainty::Possible => '?',
    }
}

impl CallChain {
    fn write(&self, out: &mut String) {
        for row in &self.definitions {
            put!(out, "{row}");
        }
        for call in &self.chain {
            put!(
                out,
                " [{}] {}:{}{} {}",
                call.symbol,
                call.path,
                call.line,
                mark(call.certainty),
                call.text
            );
        }
    }
}
