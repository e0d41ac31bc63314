//! Says what an occurrence is to one definition. It is left out only on proof that it means something else.

use std::rc::Rc;

use super::constructions::Constructor;
use super::declared::symbols_of;
use super::other_names::OtherNames;
use super::project::ParsedFile;
use super::relations::{
    dispatch, is_reached_from_outside, overrides_unseen, relation, super_may_reach,
};
use super::resolve::{BUILT_IN, FileScope, Leads, OutsideKind, Resolver, Symbol, Value};
use super::target::Target;
use super::verdict::{Certainty, Destination, Relation, Verdict};
use crate::outline::names::{
    DEFAULT_EXPORT, Expr, Meaning, MemberLookup, Namespaces, Occurrence, ScopeKind, Spelling,
    UseKind,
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
            own == found
                || (own_binding.scope == binding.scope
                    && own.file.id == found.file.id
                    && own_binding.name == binding.name
                    && own_binding.namespaces.meets(binding.namespaces)
                    && !is_overload
                    && !own.place().rebinding_shadows())
        })
    }

    /// The target's own name, as it refers to something.
    fn reference(&self, file: &Rc<ParsedFile>, expr: &Expr, leads: &Leads) -> Verdict {
        if leads.symbols().any(|found| self.is_target(found)) {
            let is_all_target = leads
                .values
                .iter()
                .all(|value| value.symbol().is_some_and(|found| self.is_target(found)));
            return Verdict::used(Certainty::proven_if(!leads.is_split || is_all_target));
        }
        if let Some(verdict) = self.out_of_reach_of_super(file, expr, leads) {
            return verdict;
        }
        let of_value = |value: &Value| match value {
            _ if value.is_unknown() => self.unknown(file, expr),
            Value::Symbol(found) if leads.is_declared && self.other_names.stands_for(found) => {
                Verdict::through(found.whole_name())
            }
            Value::Symbol(found) if leads.is_overridable => {
                self.other_symbol(found).min(self.unknown(file, expr))
            }
            Value::Symbol(found) => self.other_symbol(found),
            Value::Outside(outside) if self.may_be_reached_from_outside(outside.kind) => {
                Verdict::POSSIBLE
            }
            Value::Outside(outside) => {
                Verdict::Elsewhere(Destination::Package(outside.package.to_string()))
            }
            Value::Holder(module) => Verdict::Elsewhere(Destination::Definition {
                path: module.file.path.clone(),
                line: module.scope().line,
            }),
            _ => Verdict::LOCAL,
        };
        leads
            .values
            .iter()
            .map(of_value)
            .min()
            .unwrap_or(Verdict::POSSIBLE)
    }

    /// What a member of `super` means, if it cannot be the target. No override can take its place.
    fn out_of_reach_of_super(
        &self,
        file: &Rc<ParsedFile>,
        expr: &Expr,
        leads: &Leads,
    ) -> Option<Verdict> {
        let Expr::Member(holder, _) = expr else {
            return None;
        };
        let Expr::Bases(class) = **holder else {
            return None;
        };
        let class = FileScope::new(file, class);
        let is_out_of_reach = |own: &Symbol| {
            own.is_member()
                && own.binding().signature().is_some()
                && own.place().kind() == ScopeKind::Type
                && !super_may_reach(self.resolver, &class, &own.place())
        };
        if self.symbols.is_empty() || !self.symbols.iter().all(is_out_of_reach) {
            return None;
        }
        if let Some(found) = leads.symbols().next() {
            return Some(elsewhere(found));
        }
        let package = self.resolver.ancestry(&class).package.clone();
        let package = package.as_deref().unwrap_or(BUILT_IN).to_owned();
        Some(Verdict::Elsewhere(Destination::Package(package)))
    }

    /// A name that leads nowhere known is possible, unless the language keeps its kind of name apart from the target's.
    fn unknown(&self, file: &Rc<ParsedFile>, expr: &Expr) -> Verdict {
        let Some(word) = expr.last_word() else {
            return Verdict::POSSIBLE;
        };
        let can_mean = |own: &Symbol| {
            let binding = own.binding();
            let naming = own.file.naming;
            let is_bare = matches!(expr, Expr::Name(_));
            let is_method = own.is_member() && binding.signature().is_some();
            // What a function declares for itself cannot be named from another file, nor as the member of a value.
            let names = &own.file.names;
            // That changes once it is handed out, as by `return { reset }`.
            let is_handed_out = || {
                let mut scopes = names.scope_ids();
                scopes.any(|id| {
                    names[id].kind == ScopeKind::Object
                        && !names.bound(id, &binding.name).is_empty()
                })
            };
            let is_nested = !own.is_member()
                && naming.resolves
                && (is_bare || !is_handed_out())
                && names
                    .outwards_from(binding.scope)
                    .any(|id| names[id].kind == ScopeKind::Function);
            let is_other_language = !std::ptr::eq(naming, file.naming)
                && (naming.family != file.naming.family
                    || !naming.resolves
                    || !file.naming.resolves);
            is_other_language
                || (word.namespaces.meets(binding.namespaces)
                    && !(is_bare && is_method && naming.member_lookup != MemberLookup::Inside)
                    && (!is_nested || own.file.id == file.id && (is_bare || !naming.is_dynamic)))
        };
        if self.symbols.is_empty() || self.symbols.iter().any(can_mean) {
            Verdict::POSSIBLE
        } else {
            Verdict::LOCAL
        }
    }

    /// A name that leads to another binding may reach the target all the same: by dispatch, or as a variable that holds it.
    fn other_symbol(&self, found: &Symbol) -> Verdict {
        if self.symbols.is_empty() && found.is_member() {
            return Verdict::POSSIBLE;
        }
        if self.is_declared_by(found) {
            return Verdict::POSSIBLE;
        }
        let dispatched = self
            .symbols
            .iter()
            .filter_map(|own| dispatch(self.resolver, own, found))
            .min();
        match dispatched {
            Some(verdict) => verdict,
            None if self.holds_target(found) || self.is_wrapped_by(found) => Verdict::POSSIBLE,
            None if self.is_injected_into(found) || self.is_matched_by(found) => Verdict::POSSIBLE,
            None => elsewhere(found),
        }
    }

    /// Whether a declaration that has no code of its own may stand for the target.
    fn is_declared_by(&self, found: &Symbol) -> bool {
        let is_outer = found.is_member() || found.place().kind() == ScopeKind::Module;
        let can_be_meant = |own: &Symbol| {
            own.file.naming.family == found.file.naming.family
                && !own.is_ambient()
                && own
                    .binding()
                    .namespaces
                    .shared_with(found.binding().namespaces)
                    .meets(Namespaces::VALUE)
                && (!own.is_member()
                    || own.place().kind() == ScopeKind::Object
                    || own.place().name() == found.place().name())
        };
        is_outer && found.is_ambient() && self.symbols.iter().any(can_be_meant)
    }

    /// `close = pool.close`, or `load` in `{ load }`.
    fn holds_target(&self, variable: &Symbol) -> bool {
        let is_callable = self.symbols.iter().any(|own| !own.binding().is_variable());
        if !is_callable || !variable.binding().is_variable() {
            return false;
        }
        let held = self
            .resolver
            .contents(&Value::Symbol(variable.clone()).into());
        held.values.iter().any(|value| match value {
            Value::Symbol(function) => self.is_target(function),
            Value::Holder(place) => self.is_own_scope(place),
            // An embedded field of Go is named by its type.
            Value::Instance(place) => variable.is_member() && self.is_own_scope(place),
            Value::Unknown(Some(name)) => **name == self.target.word,
            _ => false,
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

    fn may_be_reached_from_outside(&self, kind: OutsideKind) -> bool {
        // A foreign name that Rust imports may be of any kind, and then hides no macro.
        let is_macro = |own: &Symbol| own.binding().namespaces == Namespaces::MACRO;
        if self
            .symbols
            .iter()
            .any(|own| own.is_ambient() || is_macro(own))
        {
            return true;
        }
        if matches!(kind, OutsideKind::Module | OutsideKind::Item) {
            return false;
        }
        let can_be_reached = |own: &Symbol| is_reached_from_outside(self.resolver, own, kind);
        self.symbols.is_empty()
            || self
                .symbols
                .iter()
                .filter(|own| own.is_member())
                .any(can_be_reached)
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

    /// The target's name, as it declares something.
    fn declaration(&self, declared: &Symbol) -> Verdict {
        if self.symbols.first() == Some(declared) {
            return Verdict::Itself;
        }
        // Elixir's outline gives a protocol's function and its implementation one name.
        if let Some(related @ Verdict::Related(..)) = self
            .symbols
            .first()
            .and_then(|own| relation(self.resolver, own, declared))
        {
            return related;
        }
        if self.is_target(declared) {
            // A property's setter is a variable that holds nothing.
            let is_assignment = matches!(&declared.binding().meaning, Meaning::Value(value) if !matches!(value, Expr::Nothing));
            let is_same_line = self.symbols.contains(declared)
                && self.symbols[0].binding().line == declared.binding().line;
            return match (is_same_line, is_assignment) {
                (true, _) => Verdict::Itself,
                (false, true) => Verdict::used(Certainty::Resolved),
                (false, false) => Verdict::Declaration,
            };
        }
        // Java's constructor has the name of its class, and must follow a rename.
        if declared.is_constructor() && self.is_own_scope(&declared.place()) {
            return Verdict::Declaration;
        }
        // The component of a Java record declares a method too.
        let place = declared.place();
        let mut on_line: Vec<_> = place.symbols(&declared.binding().name).take(2).collect();
        on_line.retain(|each| {
            each != declared
                && each.binding().line == declared.binding().line
                && declared.binding().is_variable()
        });
        on_line.push(declared.clone());
        let mut related = Vec::new();
        for own in &self.symbols {
            related.extend(
                on_line
                    .iter()
                    .filter_map(|other| relation(self.resolver, own, other)),
            );
        }
        // `Base.prototype.close = …` belongs to no known type, so any subclass may override it.
        if self.symbols.is_empty()
            && declared.is_member()
            && place.kind() == ScopeKind::Type
            && self.resolver.ancestry(&place).has_unknown_base
            && declared.file.naming.defines_by_assignment
        {
            related.push(Verdict::Related(
                Relation::Implementation,
                Certainty::Possible,
            ));
        }
        match related.into_iter().min() {
            Some(verdict) => verdict,
            None if self.is_injected_into(declared)
                || self.is_fallback(declared)
                || self.is_matched_by(declared) =>
            {
                Verdict::POSSIBLE
            }
            None if self.may_be_overridden()
                && overrides_unseen(self.resolver, &self.symbols, declared) =>
            {
                Verdict::Related(Relation::Implementation, Certainty::Possible)
            }
            None => elsewhere(declared),
        }
    }

    /// Whether it stands in for an import of the target, as a class after `except ImportError:` does.
    fn is_fallback(&self, declared: &Symbol) -> bool {
        let place = declared.place();
        let imports_target = |other: Symbol| match &other.binding().meaning {
            Meaning::Alias(imported) if other.binding().reach == declared.binding().reach => {
                let leads = self.resolver.resolve(&other.file, imported);
                leads.symbols().any(|found| {
                    self.is_target(found)
                        && found
                            .binding()
                            .namespaces
                            .meets(declared.binding().namespaces)
                })
            }
            _ => false,
        };
        !place.rebinding_shadows() && place.symbols(&declared.binding().name).any(imports_target)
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
