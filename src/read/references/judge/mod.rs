//! Says what an occurrence is to one definition. It is left out only on proof that it means something else.

mod declarations;
mod references;

use std::rc::Rc;

use super::constructions::Constructor;
use super::declared::symbols_of;
use super::other_names::OtherNames;
use super::project::ParsedFile;
use super::resolve::{FileScope, Leads, Resolver, Symbol, Value};
use super::target::Target;
use super::verdict::{Certainty, Destination, Relation, Verdict};
use crate::outline::names::{
    DEFAULT_EXPORT, Expr, Meaning, Namespaces, Occurrence, ScopeKind, Spelling, UseKind,
};

/// The expression that wraps a definition is taken to span no more than this.
const MAX_WRAPPER_LINES: usize = 12;

pub(super) struct Judge<'a, 'p> {
    pub resolver: &'a Resolver<'p>,
    pub target: &'a Target,
    /// The bindings that declare the target. There are none in a language that notes no such binding.
    pub symbols: Vec<Symbol>,
    pub other_names: &'a OtherNames,
}

impl<'a, 'p> Judge<'a, 'p> {
    pub fn new(
        resolver: &'a Resolver<'p>,
        target: &'a Target,
        other_names: &'a OtherNames,
    ) -> Self {
        Self {
            resolver,
            target,
            symbols: symbols_of(resolver.project, target),
            other_names,
        }
    }

    pub fn verdict(&self, file: &Rc<ParsedFile>, index: usize) -> Verdict {
        let occurrence = &file.names.occurrences[index];
        let all_leads = self.resolver.occurrence(file, index);
        let mut verdicts = Vec::new();
        if self.is_constructor() && occurrence.kind == UseKind::Call {
            verdicts.extend(all_leads.iter().filter_map(|leads| {
                self.construction(&occurrence.name, occurrence.arguments, leads)
            }));
        }
        // C++ constructs with no call, in `Pool pool;`. Where names are not resolved, any mention of the class may.
        let is_class = self.other_names.imported_as.contains(&occurrence.name)
            && occurrence.declares.is_none();
        if is_class && !file.naming.resolves && self.is_constructor() {
            verdicts.push(Verdict::POSSIBLE);
        }
        for (expr, leads) in occurrence.refers_to.iter().zip(&all_leads) {
            if occurrence.name == self.target.word {
                verdicts.push(self.reference(file, expr, leads));
            } else if !self.is_constructor() {
                verdicts.extend(self.alias(expr, leads));
            }
            // `import("./Page").then((module) => module.default)`
            let may_be_default = || {
                let text = self.resolver.project.text(&file.path).unwrap_or_default();
                occurrence.name == DEFAULT_EXPORT && self.other_names.may_be_imported_by(&text)
            };
            // An accessor that Lombok makes may implement one of an interface.
            let is_of_base = |found: &Symbol| {
                let mut own = self.symbols.iter();
                own.any(|own| {
                    own.is_member()
                        && self
                            .resolver
                            .descends(&own.place(), &found.place())
                            .is_some()
                })
            };
            if self.is_other_spelling(file, &occurrence.name) && leads.symbols().any(is_of_base) {
                verdicts.push(Verdict::POSSIBLE);
            }
            if leads.has_unknown()
                && (self.is_other_spelling(file, &occurrence.name) || may_be_default())
            {
                verdicts.push(Verdict::POSSIBLE);
            }
        }
        let is_injected = |own: &Symbol| {
            own.binding()
                .signature()
                .is_some_and(|signature| signature.is_injected)
        };
        if self.symbols.iter().any(is_injected) && self.is_other_spelling(file, &occurrence.name) {
            verdicts.push(Verdict::POSSIBLE);
        }
        if let Some(id) = occurrence.declares
            && occurrence.name == self.target.word
        {
            let declared = self.declaration(&Symbol::new(file, id));
            if declared == Verdict::Itself {
                return declared;
            }
            verdicts.push(declared);
        }
        let is_method = |id| {
            let declared = Symbol::new(file, id);
            declared.place().kind() == ScopeKind::Object && declared.binding().signature().is_some()
        };
        match verdicts.into_iter().min().unwrap_or(Verdict::Unrelated) {
            Verdict::Use { certainty, .. } if occurrence.base_of.is_some() && self.is_type() => {
                let is_only_type = !file.naming.resolves && self.is_only_type_of_its_name();
                let certainty = if is_only_type {
                    Certainty::Resolved
                } else {
                    certainty
                };
                Verdict::Related(Relation::Implementation, certainty)
            }
            // A function in the object with which a test replaces a module.
            Verdict::Use {
                certainty,
                via: None,
            } if occurrence.declares.is_some_and(is_method) && !occurrence.refers_to.is_empty() => {
                Verdict::Related(Relation::Implementation, certainty)
            }
            verdict => verdict,
        }
    }

    /// Whether an occurrence would be a possible use, if nothing were known of where it leads.
    pub fn could_mean(&self, file: &Rc<ParsedFile>, occurrence: &Occurrence) -> bool {
        let is_named = |expr: &&Expr| !matches!(expr, Expr::Local);
        let mut names = occurrence.refers_to.iter().filter(is_named);
        names.any(|expr| self.unknown(file, expr) == Verdict::POSSIBLE)
    }

    pub fn is_constructor(&self) -> bool {
        self.symbols.iter().any(Symbol::is_constructor)
    }

    fn is_type(&self) -> bool {
        let is_type = |symbol: &Symbol| {
            symbol.binding().namespaces.meets(Namespaces::TYPE)
                && symbol.binding().signature().is_none()
        };
        self.symbols.iter().any(is_type)
    }

    fn is_only_type_of_its_name(&self) -> bool {
        let namesakes = self
            .resolver
            .types_named(&self.symbols[0].place(), &self.target.word);
        namesakes.iter().all(|namesake| namesake.is_proven)
    }

    /// Several bindings of one name in one scope are one thing, unless they are overloads or the later shadows the earlier.
    pub fn is_target(&self, found: &Symbol) -> bool {
        self.symbols.iter().any(|own| {
            let (own_binding, binding) = (own.binding(), found.binding());
            let is_overload = own.file.naming.has_overloads && binding.signature().is_some();
            let is_merged = own.file.naming.merges_declarations && !own.is_member();
            own == found
                || (own_binding.scope == binding.scope
                    && own.file.id == found.file.id
                    && own_binding.name == binding.name
                    && (is_merged || own_binding.namespaces.meets(binding.namespaces))
                    && !is_overload
                    && !own.shadows_namesakes()
                    && !found.shadows_namesakes())
        })
    }

    /// Whether a variable outside any function may be the target in a wrapper, as in `export default memo(Row)`. Nothing
    /// is known of its value, and the lines that give it one use the target.
    pub fn is_wrapped_by(&self, variable: &Symbol) -> bool {
        let binding = variable.binding();
        let is_of_call = matches!(
            binding.meaning,
            Meaning::Value(Expr::Call { .. } | Expr::New { .. } | Expr::Unknown)
        );
        if !is_of_call || variable.place().kind() != ScopeKind::Module {
            return false;
        }
        let file = &variable.file;
        let uses_target = |(index, occurrence): (usize, &Occurrence)| {
            let is_named_so = occurrence.name == self.target.word
                || self.other_names.imported_as.contains(&occurrence.name);
            let leads_there = |leads: &Leads| leads.symbols().any(|found| self.is_target(found));
            is_named_so
                && (binding.line..binding.line + MAX_WRAPPER_LINES).contains(&occurrence.line)
                && (occurrence.kind != UseKind::Call || occurrence.scope != binding.scope)
                && self
                    .resolver
                    .occurrence(file, index)
                    .iter()
                    .any(leads_there)
        };
        file.names.occurrences.iter().enumerate().any(uses_target)
            && self
                .resolver
                .contents(&Value::Symbol(variable.clone()).into())
                .has_unknown()
    }

    fn is_injected_into(&self, variable: &Symbol) -> bool {
        let mut signatures = self
            .symbols
            .iter()
            .filter_map(|own| own.binding().signature());
        variable.place().kind() == ScopeKind::Function
            && signatures.any(|signature| signature.is_injected)
    }

    /// Whether what looks like a local variable may be a pattern that names the target, a constant with no capital.
    fn is_matched_by(&self, variable: &Symbol) -> bool {
        let is_constant = |own: &Symbol| {
            let binding = own.binding();
            own.file.naming.patterns_match_constants
                && binding.namespaces.meets(Namespaces::VALUE)
                && binding.signature().is_none()
                && binding.visible_from == 0
        };
        variable.file.naming.patterns_match_constants
            && variable.binding().visible_from > 0
            && self.symbols.iter().any(is_constant)
    }

    pub fn is_own_scope(&self, place: &FileScope) -> bool {
        self.own_scopes().any(|own| own == *place)
    }

    /// The scopes of the target's members, if it is a type.
    pub fn own_scopes(&self) -> impl Iterator<Item = FileScope> {
        self.symbols
            .iter()
            .filter_map(|own| match own.binding().meaning {
                Meaning::Holder(scope) => Some(FileScope::new(&own.file, scope)),
                _ => None,
            })
    }

    /// Another word, which an import somewhere makes a name of the target.
    pub fn alias(&self, expr: &Expr, leads: &Leads) -> Option<Verdict> {
        if leads.symbols().any(|found| self.is_target(found)) {
            return Some(Verdict::used(Certainty::proven_if(!leads.is_split)));
        }
        if leads
            .symbols()
            .any(|found| found.binding().name == DEFAULT_EXPORT && self.is_wrapped_by(found))
        {
            return Some(Verdict::POSSIBLE);
        }
        // `x.sum` of an unknown `x` is too far from an import of `total as sum` to count.
        let own_name = match expr {
            Expr::Member(holder, word)
                if !matches!(**holder, Expr::Module(_) | Expr::Required(_)) =>
            {
                Some(&word.text)
            }
            _ => None,
        };
        let may_be_target = |value: &Value| match value {
            Value::Unknown(Some(name)) => {
                **name == self.target.word
                    || self.other_names.exported_as.contains(&**name)
                    || (self.other_names.imported_as.contains(&**name)
                        && own_name.is_none_or(|own| **own != **name))
            }
            _ => false,
        };
        leads
            .values
            .iter()
            .any(may_be_target)
            .then_some(Verdict::POSSIBLE)
    }

    /// A call of what is spelt `callee` and leads to `leads`, if it runs the constructor that is the target.
    pub fn construction(
        &self,
        callee: &str,
        arguments: Option<usize>,
        leads: &Leads,
    ) -> Option<Verdict> {
        let classes = self.resolver.contents(leads);
        let constructor = Constructor {
            resolver: self.resolver,
            symbols: &self.symbols,
        };
        let may_be_class = |class: &Value| match class {
            Value::Unknown(name) => self
                .other_names
                .imported_as
                .contains(name.as_deref().unwrap_or(callee)),
            _ => false,
        };
        let unproven = classes
            .values
            .iter()
            .any(may_be_class)
            .then_some(Verdict::POSSIBLE);
        constructor.run_by(&classes, arguments).or(unproven)
    }

    /// Whether a word that leads nowhere known is another spelling of the target.
    fn is_other_spelling(&self, file: &ParsedFile, name: &str) -> bool {
        let is_other_language = self
            .symbols
            .iter()
            .all(|own| !std::ptr::eq(own.file.naming, file.naming));
        self.other_names
            .spellings
            .iter()
            .any(|spelling| match spelling {
                Spelling::Word(word) => word == name,
                Spelling::WordInOtherLanguage(word) => word == name && is_other_language,
                Spelling::JoinedBy(_) | Spelling::Quoted => false,
            })
    }

    /// A member may. So may whatever a syntax error has cut loose from its type.
    pub fn may_be_overridden(&self) -> bool {
        self.symbols.is_empty()
            || self
                .symbols
                .iter()
                .any(|own| own.is_member() || own.file.names.has_errors)
    }
}

fn elsewhere(symbol: &Symbol) -> Verdict {
    let binding = symbol.binding();
    let is_outer = symbol.is_member() || symbol.place().kind() == ScopeKind::Module;
    if binding.is_variable() && !is_outer {
        return Verdict::LOCAL;
    }
    Verdict::Elsewhere(Destination::Definition {
        path: symbol.file.path.clone(),
        line: binding.line,
    })
}
