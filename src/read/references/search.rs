//! Finds every use of a name, and judges where each leads.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use super::project::{File, Project};
use super::resolve::{Place, Resolver, Symbol, Value};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::{Expr, Family, Meaning, Names, ScopeKind, Use, UseKind};
use crate::outline::{Language, Outline};
use crate::read::definitions::Located;
use crate::source::role::Role;
use crate::source::{Content, Scope, Survey, Workspace};

/// An alias of an alias is followed this far.
const MAX_ALIAS_ROUNDS: usize = 3;
const PROSE_ENDINGS: [&str; 4] = [".md", ".mdx", ".rst", ".adoc"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Certainty {
    Resolved,
    Possible,
}

pub(super) struct Hit {
    pub path: RelPath,
    pub line: usize,
    pub kind: UseKind,
    pub certainty: Certainty,
    /// The member of an interface, a trait or a base class that it goes through.
    pub via: Option<String>,
    /// Whether the line defines the member anew, or declares what the target implements.
    pub redefines: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Excluded {
    pub comments: usize,
    pub strings: usize,
    /// Bound to other definitions.
    pub elsewhere: usize,
}

/// What a file that has one of the words gives.
pub(super) struct Parsed {
    pub names: Option<Names>,
    pub outline: Option<Arc<Outline>>,
    /// Its lines with a word, where it could not be parsed.
    lines: Vec<usize>,
    /// A document, whose mentions are no uses.
    pub is_prose: bool,
}

/// Parses the files of `scope` that have one of `words`, or else `trigger`.
pub(super) fn parse(
    workspace: &Workspace,
    scope: &Scope,
    words: &BTreeSet<String>,
    trigger: Option<&str>,
) -> Result<Survey<Parsed>> {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let has_word = |text: &str| {
        words.iter().map(String::as_str).chain(trigger).any(|word| {
            memchr::memmem::find_iter(text.as_bytes(), word).any(|at| {
                !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
            })
        })
    };
    let is_prose = |path: &RelPath| {
        PROSE_ENDINGS
            .iter()
            .any(|ending| path.as_bytes().ends_with(ending.as_bytes()))
    };
    let is_wanted = |path: &RelPath| {
        Role::is_code(path) || path.to_os().extension().is_none() || is_prose(path)
    };
    scope.survey(is_wanted, |path, content| {
        let Content::Text(content) = content else {
            return Ok(None);
        };
        let text = content.as_str().ok_or_else(crate::read::notes::too_large)?;
        if is_prose(path) {
            return Ok(has_word(text).then(|| Parsed {
                names: None,
                outline: None,
                lines: Vec::new(),
                is_prose: true,
            }));
        }
        let language = Language::detect(path.as_bytes(), text.as_bytes());
        if !has_word(text) || (language.is_none() && !Role::is_code(path)) {
            return Ok(None);
        }
        let names =
            language.and_then(|language| Names::of(language, text, &|word| words.contains(word)));
        let lines = (1..)
            .zip(text.lines())
            .filter(|(_, line)| names.is_none() && has_word(line))
            .map(|(number, _)| number)
            .collect();
        // The bindings tell where no outline is needed.
        let word_is_bound = |names: &Names| {
            words
                .iter()
                .flat_map(|word| names.bound(word))
                .any(|each| !matches!(each.meaning, Meaning::Alias(_)))
        };
        let may_define = names.as_ref().is_none_or(|names| {
            names.family.is_none_or(|family| family == Family::Script) || word_is_bound(names)
        });
        let outline = may_define
            .then(|| workspace.outlines().of_text(path, &content).ok())
            .flatten()
            .map(|(_, outline)| outline);
        Ok(Some(Parsed {
            names,
            outline,
            lines,
            is_prose: false,
        }))
    })
}

/// The files that have the name.
pub(super) struct Search<'a> {
    project: &'a Project<'a>,
    files: Vec<Rc<File>>,
    pub unparsed: Vec<(RelPath, Vec<usize>)>,
}

impl<'a> Search<'a> {
    pub fn new(project: &'a Project<'a>, parsed: Vec<(RelPath, Parsed)>) -> Self {
        let (mut files, mut unparsed) = (Vec::new(), Vec::new());
        for (path, Parsed { names, lines, .. }) in
            parsed.into_iter().filter(|(_, each)| !each.is_prose)
        {
            match names {
                Some(names) => files.push(project.add(path, names)),
                None => unparsed.push((path, lines)),
            }
        }
        Self {
            project,
            files,
            unparsed,
        }
    }

    /// The same with the files that know the target by another name.
    pub fn with_aliases(mut self, scope: &Scope, target: &Located, word: &str) -> Result<Self> {
        let (mut words, mut trigger) = (BTreeSet::from([word.to_owned()]), None);
        for _ in 0..MAX_ALIAS_ROUNDS {
            let judge = Judge::new(&self, target, word);
            let mut aliases = BTreeSet::new();
            for file in &self.files {
                for (name, binding) in file
                    .names
                    .bindings
                    .iter()
                    .flat_map(|(name, all)| all.iter().map(move |each| (name, each)))
                {
                    let Meaning::Alias(expr @ (Expr::Name(last, _) | Expr::Member(_, last))) =
                        &binding.meaning
                    else {
                        continue;
                    };
                    let may_lead_there =
                        name != last && (words.contains(last) || last == "default");
                    if may_lead_there
                        && matches!(judge.resolver.resolve(file, expr, true), Value::Symbol(found) if judge.is_target(&found))
                    {
                        aliases.insert(name.clone());
                    }
                }
            }
            // Whoever imports a default export names only its file.
            let stem = target.path.to_os().with_extension("");
            let stem = stem
                .iter()
                .rev()
                .filter_map(|part| part.to_str())
                .find(|part| *part != "index")
                .map(str::to_owned);
            let is_newly_default = aliases.remove("default") && trigger.is_none();
            if aliases.is_subset(&words) && !is_newly_default {
                break;
            }
            trigger = if is_newly_default { stem } else { trigger };
            words.extend(aliases);
            self = Self::new(
                self.project,
                parse(self.project.workspace, scope, &words, trigger.as_deref())?.found,
            );
        }
        Ok(self)
    }

    pub fn hits(
        &self,
        target: &Located,
        word: &str,
        definitions: &[Located],
    ) -> Result<(Vec<Hit>, Excluded)> {
        let (judge, mut hits, mut excluded) = (
            Judge::new(self, target, word),
            Vec::new(),
            Excluded::default(),
        );
        let declared: HashSet<_> = definitions
            .iter()
            .map(|each| (&each.path, each.definition().line))
            .collect();
        for file in &self.files {
            self.project.workspace.control.check()?;
            excluded.comments += file.names.in_comments;
            excluded.strings += file.names.in_strings;
            let mut seen = HashSet::new();
            for each in &file.names.uses {
                // Where declarations are not known by their syntax, the first word on a definition's line is its name.
                let is_declaration = (file.names.family.is_none() || judge.symbols.is_empty())
                    && declared.contains(&(&file.path, each.line))
                    && seen.insert(each.line);
                match judge.verdict(file, each).filter(|_| !is_declaration) {
                    Some((certainty, via)) => hits.push(Hit {
                        path: file.path.clone(),
                        line: each.line,
                        kind: each.kind,
                        certainty,
                        via,
                        redefines: false,
                    }),
                    None => excluded.elsewhere += usize::from(!is_declaration),
                }
            }
            for (binding, each) in file
                .names
                .bound(word)
                .iter()
                .enumerate()
                .filter(|(_, each)| each.is_member)
            {
                let other = Symbol {
                    place: Place(Rc::clone(file), each.scope),
                    name: word.to_owned(),
                    binding,
                };
                let is_kin = |own: &Symbol| {
                    judge.extends(own, &other.place) || judge.extends(&other, &own.place)
                };
                if !judge.is_target(&other) && judge.symbols.iter().any(is_kin) {
                    hits.push(Hit {
                        path: file.path.clone(),
                        line: each.line,
                        kind: UseKind::Other,
                        certainty: Certainty::Possible,
                        via: None,
                        redefines: true,
                    });
                }
            }
        }
        for (path, lines) in &self.unparsed {
            hits.extend(lines.iter().map(|line| Hit {
                path: path.clone(),
                line: *line,
                kind: UseKind::Other,
                certainty: Certainty::Possible,
                via: None,
                redefines: false,
            }));
        }
        hits.sort_by(|a, b| (&a.path, a.line, a.certainty).cmp(&(&b.path, b.line, b.certainty)));
        hits.dedup_by(|a, b| a.path == b.path && a.line == b.line);
        Ok((hits, excluded))
    }
}

/// Tells for one definition whether a use leads to it.
struct Judge<'a> {
    resolver: Resolver<'a>,
    /// Empty where no binding stands for the definition, as in a language with no rules.
    symbols: Vec<Symbol>,
    family: Option<Family>,
    word: &'a str,
}

impl<'a> Judge<'a> {
    fn new(search: &Search<'a>, target: &Located, word: &'a str) -> Self {
        let file = search.project.file(&target.path);
        let symbols = file.iter().flat_map(|file| {
            let declared = file.names.bound(word).iter().enumerate();
            let own = declared.filter(|(_, each)| {
                each.line == target.definition().line && !matches!(each.meaning, Meaning::Alias(_))
            });
            own.take(1).map(|(binding, each)| Symbol {
                place: Place(Rc::clone(file), each.scope),
                name: word.to_owned(),
                binding,
            })
        });
        let family = file.as_ref().and_then(|file| file.names.family);
        Self {
            resolver: Resolver::new(search.project, search.files.clone()),
            symbols: symbols.collect(),
            family,
            word,
        }
    }

    fn is_target(&self, found: &Symbol) -> bool {
        self.symbols.iter().any(|own| own.is(found))
    }

    /// Whether the type that has `member` extends the one of `base`.
    fn extends(&self, member: &Symbol, base: &Place) -> bool {
        self.resolver
            .ancestors(&member.place)
            .iter()
            .any(|each| matches!(each, Value::Holder(place) if place.is(base)))
    }

    /// `None` for a use that provably leads elsewhere.
    fn verdict(&self, file: &Rc<File>, each: &Use) -> Option<(Certainty, Option<String>)> {
        let possible = Some((Certainty::Possible, None));
        let found = self
            .resolver
            .resolve(file, &each.expr, each.kind == UseKind::Call);
        if each.name != self.word {
            return matches!(&found, Value::Symbol(found) if self.is_target(found))
                .then_some((Certainty::Resolved, None));
        }
        let Some(own) = self
            .symbols
            .first()
            .filter(|_| file.names.family == self.family)
        else {
            let is_bound = self.family != file.names.family && matches!(found, Value::Symbol(_));
            return possible.filter(|_| !is_bound);
        };
        let is_member = own.binding().is_member;
        match found {
            Value::Symbol(found) if found.is(own) => self.among_overloads(own, each),
            Value::Symbol(found) => {
                // Go and TypeScript do not say what implements an interface, nor does a protocol of Python.
                let is_structural = |place: &Place| {
                    place.kind() == ScopeKind::Interface
                        && matches!(
                            self.family,
                            Some(Family::Go | Family::Script | Family::Python)
                        )
                };
                let is_through = is_member
                    && found.binding().is_member
                    && (is_structural(&found.place) || self.extends(own, &found.place));
                let is_implementation = is_member
                    && found.binding().is_member
                    && (own.place.kind() == ScopeKind::Interface
                        && self.extends(&found, &own.place));
                let via = is_through.then(|| format!("{}.{}", found.place.name(), found.name));
                (is_through || is_implementation).then_some((Certainty::Possible, via))
            }
            Value::Foreign(name) => {
                let of = name.trim_start_matches('_');
                let is_base = self
                    .resolver
                    .ancestors(&own.place)
                    .iter()
                    .any(|base| matches!(base, Value::Foreign(base) if base == of));
                // A Rust trait can give a method to any type.
                let is_open = self.family == Some(Family::Rust)
                    && (own.place.kind() == ScopeKind::Interface
                        || !matches!(self.resolver.owner(&own.place), Value::Holder(_)));
                (is_member && matches!(each.expr, Expr::Member(..)) && (is_base || is_open)).then(
                    || {
                        (
                            Certainty::Possible,
                            is_base.then(|| format!("{of}.{}", own.name)),
                        )
                    },
                )
            }
            Value::Unknown => {
                let is_local = !is_member && own.place.kind() != ScopeKind::Module;
                let can_reach = match &each.expr {
                    Expr::Name(..) => {
                        !is_local
                            && (!is_member
                                || matches!(self.family, Some(Family::Java | Family::Rust)))
                    }
                    _ if each.needs_member => is_member,
                    _ => !is_local || self.family == Some(Family::Script),
                };
                possible.filter(|_| can_reach && self.among_overloads(own, each).is_some())
            }
            _ => None,
        }
    }

    /// Of Java's methods of one name, only the number of arguments tells which is called.
    fn among_overloads(&self, own: &Symbol, each: &Use) -> Option<(Certainty, Option<String>)> {
        let fits = |meaning: &Meaning| match meaning {
            Meaning::Function { parameters, .. } => parameters
                .zip(each.arguments)
                .is_none_or(|(takes, given)| takes == given),
            _ => false,
        };
        if self.family != Some(Family::Java)
            || !matches!(own.binding().meaning, Meaning::Function { .. })
        {
            return Some((Certainty::Resolved, None));
        }
        let siblings = own
            .place
            .0
            .names
            .bound(&own.name)
            .iter()
            .filter(|other| other.scope == own.place.1);
        let certainty = if siblings.filter(|other| fits(&other.meaning)).count() > 1 {
            Certainty::Possible
        } else {
            Certainty::Resolved
        };
        fits(&own.binding().meaning).then_some((certainty, None))
    }
}
