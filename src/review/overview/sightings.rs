//! What one file shows of the words that were exchanged in it. These exchanges are always shown:
//!
//! - keywords, and words in strings;
//! - a variable, unless its declaration and all of its uses are renamed;
//! - a name that may be a value, such as `O_RDONLY` or `assertTrue`, unless it is renamed;
//! - a file that has both names before and after, where only the places tell what changed;
//! - a new name that already means something there;
//! - the declaration of a name whose spelling makes it public or private, as Go's capital and Python's `_` do;
//! - the declaration of a method in a type with a base, which may have either name.

use std::collections::{HashMap, HashSet};

use super::bindings::{Access, FileBindings, NameRole, is_bare};
use super::exchanges::{Evidence, Exchange};
use super::versions::ComparedFile;
use crate::base::parallel;
use crate::outline::names::{Occurrence, ScopeId, WantedWords};
use crate::outline::{Surroundings, WordKind};
use crate::patch::Change;
use crate::review::words::{is_in_capitals, is_meaningful, whole_words};
use crate::source::role::Role;

const MAX_WORD_BYTES: usize = 80;

/// An old word and the new one in its place.
pub(super) type WordPair<'a> = (&'a str, &'a str);

#[derive(Clone)]
pub(super) enum Sighting {
    /// The rest of the change has no bearing on it.
    Settled(Evidence),
    /// It renames something that other files may use.
    Declaration { evidence: Evidence, is_member: bool },
    /// It gives a declaration a name that is taken, so that no use of either name is sure to keep its meaning.
    Clash,
    /// It is `Renamed` if a declaration that it could mean is.
    Use { access: Access, otherwise: Evidence },
    /// It declares a member of the name that a base gives it, and so is a use of that one.
    Override,
}

/// One for each of `exchanges`. `changed_lines` are those of `old` that are still in the hunks.
pub(super) fn sightings_in(
    old: &ComparedFile,
    new: &ComparedFile,
    exchanges: &[&mut Exchange],
    changed_lines: &HashSet<usize>,
) -> Vec<Sighting> {
    let all = |evidence| vec![Sighting::Settled(evidence); exchanges.len()];
    if !Role::is_code(&new.path) && Role::of(&new.path, [None; 2]) == Role::Docs {
        return all(Evidence::Prose);
    }
    let mut parsed = parallel::map(&[old, new], |version| version.surroundings()).into_iter();
    let (Some(Some(old_syntax)), Some(Some(new_syntax))) = (parsed.next(), parsed.next()) else {
        return all(Evidence::Lacking);
    };
    let texts = Change {
        before: &old.text[..],
        after: &new.text[..],
    };
    let kinds = word_kinds(
        texts,
        Change {
            before: &old_syntax,
            after: &new_syntax,
        },
        exchanges,
    );
    // A tree takes many times the memory of its text.
    drop(new_syntax);

    let mut identifiers = None;
    if kinds.contains(&WordKind::Identifier) {
        let words = exchanges
            .iter()
            .flat_map(|each| [each.words.before, each.words.after]);
        identifiers =
            FileBindings::of(old, &old_syntax, &WantedWords::of(words.map(str::to_owned)));
    }
    let judge = identifiers
        .as_ref()
        .map(|bindings| IdentifierJudge::new(bindings, &old_syntax, exchanges, changed_lines));
    let mut sightings = Vec::new();
    for (exchange, kind) in exchanges.iter().zip(kinds) {
        sightings.push(match (kind, &judge) {
            (WordKind::Prose, _) => Sighting::Settled(Evidence::Prose),
            (WordKind::Identifier, Some(judge)) => judge.sighting(exchange),
            _ => Sighting::Settled(Evidence::Lacking),
        });
    }
    sightings
}

/// What the old version's bindings say of exchanged identifiers.
struct IdentifierJudge<'a> {
    bindings: &'a FileBindings<'a>,
    syntax: &'a Surroundings<'a>,
    /// The words that stand for a global somewhere in the file.
    globals: HashSet<&'a str>,
    /// The variables that are renamed in every place, to a name that their scope has no use of.
    renamed_variables: HashSet<(ScopeId, WordPair<'a>)>,
    /// The parameters whose name picks their value.
    injected: HashSet<(ScopeId, &'a str)>,
}

impl<'a> IdentifierJudge<'a> {
    fn new(
        bindings: &'a FileBindings<'a>,
        syntax: &'a Surroundings<'a>,
        exchanges: &'a [&mut Exchange],
        changed_lines: &HashSet<usize>,
    ) -> Self {
        let mut renamed_variables = HashSet::new();
        let mut injected = HashSet::new();
        let mut lines_with_exchanges = HashSet::new();
        // For a variable and a line, how many of its occurrences there are exchanged.
        let mut exchanged: HashMap<(ScopeId, &str, usize), usize> = HashMap::new();
        for exchange in exchanges {
            lines_with_exchanges.insert(exchange.old_line);
            let role = occurrence_of(bindings, exchange).map(|each| bindings.role_of(each));
            if let Some(NameRole::LocalDeclaration(scope)) = role {
                renamed_variables.insert((scope, exchange.both()));
                if bindings.is_injected(scope, exchange.offsets.before) {
                    injected.insert((scope, exchange.words.before));
                }
            }
            if let Some(NameRole::LocalDeclaration(scope) | NameRole::Local(scope)) = role {
                *exchanged
                    .entry((scope, exchange.words.before, exchange.old_line))
                    .or_default() += 1;
            }
        }

        let mut globals = HashSet::new();
        let mut used_in_scope = HashSet::new();
        let mut missed = HashSet::new();
        let mut kept_keywords = HashSet::new();
        for occurrence in bindings.occurrences() {
            let name = occurrence.name.as_str();
            if let Some(callee) = FileBindings::callee_of_keyword(occurrence)
                && !changed_lines.contains(&occurrence.line)
            {
                kept_keywords.insert((callee, name));
            }
            match bindings.role_of(occurrence) {
                // A bare one is a member that needs no `this`, and that a variable would hide.
                NameRole::Other if is_bare(occurrence) => {}
                NameRole::Other | NameRole::Declaration => continue,
                NameRole::Global => _ = globals.insert(name),
                NameRole::LocalDeclaration(scope) | NameRole::Local(scope) => {
                    let line = occurrence.line;
                    let is_shown =
                        changed_lines.contains(&line) && !lines_with_exchanges.contains(&line);
                    match exchanged.get_mut(&(scope, name, line)) {
                        Some(count) if *count > 0 => *count -= 1,
                        _ if is_shown => {}
                        _ => _ = missed.insert((scope, name)),
                    }
                }
            }
            used_in_scope.extend(
                bindings
                    .scopes_around(occurrence)
                    .map(|scope| (scope, name)),
            );
        }
        renamed_variables.retain(|&(scope, (old, new))| {
            !missed.contains(&(scope, old))
                && !bindings
                    .called_name(scope)
                    .is_some_and(|callee| kept_keywords.contains(&(callee, old)))
                && !used_in_scope.contains(&(scope, new))
        });
        Self {
            bindings,
            syntax,
            globals,
            renamed_variables,
            injected,
        }
    }

    fn sighting(&self, exchange: &Exchange) -> Sighting {
        let Change { before, after } = exchange.words;
        let otherwise = if may_be_value(exchange) {
            Evidence::Against
        } else {
            Evidence::Switched
        };
        let Some(occurrence) = occurrence_of(self.bindings, exchange) else {
            return Sighting::Settled(otherwise);
        };
        let start = exchange.offsets.before;
        match self.bindings.role_of(occurrence) {
            NameRole::LocalDeclaration(scope) | NameRole::Local(scope) => {
                if !self.renamed_variables.contains(&(scope, exchange.both())) {
                    Sighting::Settled(Evidence::Against)
                } else if self.injected.contains(&(scope, before)) {
                    Sighting::Use {
                        access: Access::Unknown,
                        otherwise,
                    }
                } else {
                    Sighting::Settled(Evidence::Renamed)
                }
            }
            NameRole::Declaration => self.declaration(exchange, occurrence),
            // The bindings of C lack its global variables.
            _ if self.syntax.is_declarator(start..start + before.len()) => {
                self.declaration(exchange, occurrence)
            }
            _ if self.bindings.would_be_hidden(occurrence, after) => {
                Sighting::Settled(Evidence::Against)
            }
            NameRole::Global if self.globals.contains(after) => Sighting::Settled(otherwise),
            // A component reads its attributes by their names, so only the rename of a member speaks for one.
            NameRole::Other if FileBindings::is_attribute(occurrence) => Sighting::Use {
                access: Access::Member { holder: None },
                otherwise: Evidence::Against,
            },
            NameRole::Global | NameRole::Other => Sighting::Use {
                access: self.bindings.access(occurrence),
                otherwise,
            },
        }
    }

    fn declaration(&self, exchange: &Exchange, occurrence: &Occurrence) -> Sighting {
        let Change { before, after } = exchange.words;
        let is_member = self.bindings.declares_member(occurrence);
        if self.bindings.is_declared_beside(occurrence, after)
            || (!is_member && self.globals.contains(after))
        {
            return Sighting::Clash;
        }
        if self.bindings.overrides(occurrence) {
            return Sighting::Override;
        }
        let underscores = |word: &str| word.len() - word.trim_start_matches('_').len();
        let changes_visibility = underscores(before) != underscores(after)
            || self
                .bindings
                .language
                .visibility()
                .is_changed_by_rename(before, after);
        let evidence = if changes_visibility || self.bindings.may_override(occurrence) {
            Evidence::Lacking
        } else {
            Evidence::Declares
        };
        Sighting::Declaration {
            evidence,
            is_member,
        }
    }
}

fn occurrence_of<'a>(bindings: &'a FileBindings, exchange: &Exchange) -> Option<&'a Occurrence> {
    bindings.occurrence_at(
        exchange.words.before,
        exchange.old_line,
        exchange.old_column,
    )
}

fn may_be_value(exchange: &Exchange) -> bool {
    let (old_part, new_part) = &exchange.key;
    is_in_capitals(exchange.words.before) || is_meaningful(old_part) || is_meaningful(new_part)
}

/// What the words of each exchange are. It is `Other` unless both are of one kind, and their places do not matter.
fn word_kinds(
    texts: Change<&str>,
    syntax: Change<&Surroundings>,
    exchanges: &[&mut Exchange],
) -> Vec<WordKind> {
    // The language itself calls a method such as `__eq__`.
    let is_special = |word: &str| word.starts_with("__") && word.ends_with("__");
    let is_no_name =
        |word: &str| word.len() > MAX_WORD_BYTES || is_meaningful(word) || is_special(word);
    let mut has_both_names: HashMap<WordPair, bool> = HashMap::new();
    let mut kinds = Vec::new();
    for exchange in exchanges {
        let Change { before, after } = exchange.words;
        let offsets = exchange.offsets;
        let is_ambiguous = *has_both_names.entry((before, after)).or_insert_with(|| {
            has_identifier(texts.before, syntax.before, after)
                && has_identifier(texts.after, syntax.after, before)
        });
        let old_kind = syntax
            .before
            .word_kind(offsets.before..offsets.before + before.len());
        let new_kind = syntax
            .after
            .word_kind(offsets.after..offsets.after + after.len());
        if old_kind != new_kind || is_ambiguous || is_no_name(before) || is_no_name(after) {
            kinds.push(WordKind::Other);
        } else {
            kinds.push(old_kind);
        }
    }
    kinds
}

fn has_identifier(text: &str, syntax: &Surroundings, name: &str) -> bool {
    whole_words(text, name)
        .any(|start| syntax.word_kind(start..start + name.len()) == WordKind::Identifier)
}
