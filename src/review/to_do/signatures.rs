//! Reads the files that use what was redeclared, and has each use judged.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::callers::{Unfollowed, UsingFile};
use super::edited::EditedFile;
use super::redeclared::{Redeclared, RedeclaredKind};
use super::report::{AffectedPlaces, ChangedSignature};
use super::types::TypeRules;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::outline::names::WantedWords;
use crate::outline::{CallReader, Language};
use crate::read::references::{CalledInstance, DeclaredTypes, Usage, declared_types};
use crate::review::words::words;
use crate::source::{Content, Scope, Workspace};

/// A function or a type with its uses, which are `None` if they were not looked for.
pub(super) struct TracedSignature<'a> {
    pub path: &'a RelPath,
    pub function: &'a Redeclared,
    pub uses: Option<&'a [Usage]>,
}

/// The uses in each file, each with the index of its signature.
type UsesByFile<'a> = BTreeMap<&'a RelPath, Vec<(usize, &'a Usage)>>;

pub(super) fn uses_by_file<'a>(traced: &[TracedSignature<'a>]) -> UsesByFile<'a> {
    let mut by_file = UsesByFile::new();
    for (index, each) in traced.iter().enumerate() {
        for usage in each.uses.into_iter().flatten() {
            if each.function.is_concerned_with(usage) {
                by_file.entry(&usage.path).or_default().push((index, usage));
            }
        }
    }
    by_file
}

/// The names in the types of each used signature in which some type gave way to another, with the signature's file. A
/// parameter that is only added or removed takes no search.
fn changed_type_names<'a>(traced: &[TracedSignature<'a>]) -> BTreeSet<(&'a RelPath, &'a str)> {
    let mut names = BTreeSet::new();
    for each in traced
        .iter()
        .filter(|each| each.uses.is_some_and(|uses| !uses.is_empty()))
    {
        let Some(heads) = &each.function.heads else {
            continue;
        };
        let types = heads.as_ref().map(|head| {
            let of_parameters = head
                .parameters
                .iter()
                .map(|parameter| parameter.r#type.as_str());
            BTreeSet::from_iter(of_parameters.chain([head.result.as_str()]))
        });
        let has_retyped_parameter = heads.before.parameters.iter().any(|old| {
            heads
                .after
                .parameters
                .iter()
                .any(|new| new.name == old.name && new.r#type != old.r#type)
        });
        let is_exchange =
            !types.before.is_subset(&types.after) && !types.after.is_subset(&types.before);
        if is_exchange || has_retyped_parameter || heads.before.result != heads.after.result {
            let all = types
                .before
                .union(&types.after)
                .flat_map(|text| words(text));
            names.extend(all.map(|name| (each.path, name)));
        }
    }
    names
}

/// What the judging of each file needs to know of the whole change.
struct Redeclarations<'a> {
    traced: &'a [TracedSignature<'a>],
    by_name: HashMap<&'a str, Vec<&'a Redeclared>>,
    types: DeclaredTypes,
}

pub(super) struct SignatureJudge<'a> {
    pub workspace: &'a Workspace,
    /// Where the uses were found, unless it is the work tree.
    pub revision: Option<&'a str>,
    /// What the change did to the files that have uses.
    pub edits: HashMap<&'a RelPath, &'a EditedFile>,
    pub removed_names: &'a HashSet<String>,
}

impl SignatureJudge<'_> {
    /// Each signature with its callers and implementations. Other than a function, one is among them only if some use
    /// does not fit.
    pub fn judge(&self, traced: &[TracedSignature]) -> Result<Vec<ChangedSignature>> {
        let by_file = Vec::from_iter(uses_by_file(traced));
        let mut scope = None;
        if by_file
            .iter()
            .any(|(path, _)| !self.edits.contains_key(path))
        {
            scope = Some(Scope::new(self.workspace, self.revision, &[])?);
        }
        let declared = declared_types(self.workspace, self.revision, &changed_type_names(traced))?;
        let mut redeclared = HashMap::<_, Vec<_>>::new();
        for TracedSignature { function, .. } in traced {
            redeclared
                .entry(function.name.as_str())
                .or_default()
                .push(*function);
        }
        let change = Redeclarations {
            traced,
            by_name: redeclared,
            types: declared,
        };
        let judged = parallel::map(&by_file, |(path, uses)| {
            if let Some(edit) = self.edits.get(path) {
                return self.judge_file(path, &edit.texts.after, uses, &change);
            }
            let content = scope.as_ref().map(|scope| scope.content(path));
            let text = match &content {
                Some(Ok(Content::Text(text))) => text.as_str(),
                _ => None,
            };
            self.judge_file(path, text.unwrap_or_default(), uses, &change)
        });
        self.workspace.control.check()?;

        let mut calls = vec![Vec::new(); traced.len()];
        let mut implementations = calls.clone();
        let mut literals = HashSet::new();
        for (index, unfollowed) in judged.into_iter().flatten() {
            match unfollowed {
                // A type's literals may be found by several of its keys, and are listed once, under the first.
                Unfollowed::Call(place) if traced[index].function.kind == RedeclaredKind::Shape => {
                    let own = &traced[index];
                    let is_same = |other: &TracedSignature| {
                        (other.path, &other.function.symbol, &other.function.kind)
                            == (own.path, &own.function.symbol, &own.function.kind)
                    };
                    let first = traced.iter().position(is_same).unwrap_or(index);
                    if literals.insert((first, place.path.clone(), place.line)) {
                        calls[first].push(place);
                    }
                }
                Unfollowed::Call(place) => calls[index].push(place),
                Unfollowed::Implementation(place) => implementations[index].push(place),
            }
        }
        for places in &mut calls {
            places.sort_by(|one, other| (&one.path, one.line).cmp(&(&other.path, other.line)));
        }
        let mut signatures = Vec::new();
        for ((each, calls), implementations) in traced.iter().zip(calls).zip(implementations) {
            let TracedSignature {
                path,
                function,
                uses,
            } = *each;
            let callers = AffectedPlaces::new(calls);
            let implementations = AffectedPlaces::new(implementations);
            if function.kind != RedeclaredKind::Function
                && !callers.has_misfits()
                && !implementations.has_misfits()
            {
                continue;
            }
            signatures.push(ChangedSignature {
                path: path.clone(),
                line: function.line,
                symbol: function.symbol.clone(),
                old: function.signatures.before.clone(),
                new: function.signatures.after.clone(),
                callers: uses.is_some().then_some(callers),
                more_callers: 0,
                implementations,
                more_implementations: 0,
            });
        }
        Ok(signatures)
    }

    fn judge_file(
        &self,
        path: &RelPath,
        text: &str,
        uses: &[(usize, &Usage)],
        change: &Redeclarations,
    ) -> Vec<(usize, Unfollowed)> {
        let traced = change.traced;
        let mut names = HashSet::new();
        for (index, usage) in uses {
            if let Some(CalledInstance::Variable(name) | CalledInstance::NewOfClass(name)) =
                &usage.called_instance
            {
                names.insert(name.as_str());
            }
            let function = traced[*index].function;
            names.extend(function.names_at(usage));
            if function.kind == RedeclaredKind::Type {
                names.insert("Self");
            }
        }
        let is_lambda = |(index, usage): &(usize, &Usage)| {
            let function = traced[*index].function;
            function.is_abstract && usage.relation.is_some() && !usage.text.contains(&function.name)
        };
        let mut wanted = WantedWords::of(names.into_iter().map(str::to_owned));
        // The items of Go's `[]Pair{…}` do not name their type.
        let is_list = |(index, usage): &(usize, &Usage)| {
            traced[*index].function.kind == RedeclaredKind::Type && usage.text.contains(']')
        };
        if uses.iter().any(|each| is_lambda(each) || is_list(each)) {
            wanted = WantedWords::All;
        }
        let language = Language::detect(path.as_bytes(), text.as_bytes());
        let edit = self.edits.get(path).copied();
        let outlines = edit.and_then(|edit| edit.outlines(self.workspace));
        let file = UsingFile {
            reader: language.and_then(|language| CallReader::new(language, text, &wanted)),
            outline: outlines.as_ref().map(|outlines| &*outlines.after),
            edit,
            redeclared: &change.by_name,
            types: TypeRules {
                language,
                removed: self.removed_names,
                declared: &change.types,
            },
        };
        let mut judged = Vec::new();
        for &(index, usage) in uses {
            for unfollowed in file.judge(traced[index].function, usage) {
                judged.push((index, unfollowed));
            }
        }
        judged
    }
}
