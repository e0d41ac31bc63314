//! What an expression gives: a call its result, a variable its value, a type its instances.

use std::rc::Rc;

use super::resolver::{Resolver, Topic};
use super::value::{FileScope, Leads, Outside, OutsideKind, Symbol, Value};
use crate::outline::names::{
    Argument, Conformance, Expr, Meaning, Namespaces, Parameter, ScopeId, ScopeKind, WHOLE_EXPORT,
    Word,
};
use crate::read::references::project::ParsedFile;

/// Of more assignments to one variable, the rest count as unknown.
const MAX_ASSIGNMENTS: usize = 24;

impl Resolver<'_> {
    /// For each thing that a file's occurrence refers to, where it leads. Overloads that a call does not fit are left out.
    pub fn occurrence(&self, file: &Rc<ParsedFile>, index: usize) -> Vec<Leads> {
        let occurrence = &file.names.occurrences[index];
        let resolve = |(part, expr)| {
            self.remembered(file.id, Topic::Occurrence(index, part), Leads::unknown, || {
                let leads = fitting(self.resolve(file, expr), occurrence.arguments).or_unknown();
                if log::log_enabled!(log::Level::Debug) {
                    let (path, line, name) = (&file.path, occurrence.line, &occurrence.name);
                    match expr {
                        Expr::Member(holder, _) => {
                            let holders = self.values(file, holder);
                            log::debug!("{path}:{line} {name} is a member of {holders}, and leads to {leads}");
                        }
                        _ => log::debug!("{path}:{line} {name} leads to {leads}"),
                    }
                }
                leads
            })
        };
        occurrence
            .refers_to
            .iter()
            .enumerate()
            .map(resolve)
            .collect()
    }

    /// The bindings that a name means, or the value that any other expression has.
    pub fn resolve(&self, file: &Rc<ParsedFile>, expr: &Expr) -> Leads {
        self.resolve_within(file, expr, Namespaces::ALL)
    }

    /// What an expression holds: the value of a variable in place of the variable.
    pub fn values(&self, file: &Rc<ParsedFile>, expr: &Expr) -> Leads {
        self.contents(&self.resolve(file, expr))
    }

    /// As [`Self::resolve`], where the last name can mean only some kinds of binding.
    pub(super) fn resolve_within(
        &self,
        file: &Rc<ParsedFile>,
        expr: &Expr,
        only: Namespaces,
    ) -> Leads {
        self.step(|| match expr {
            Expr::Unknown => Leads::unknown(),
            Expr::Nothing => Leads::default(),
            Expr::BuiltIn => Value::built_in(OutsideKind::BuiltIn).into(),
            Expr::Local => Value::Local.into(),
            Expr::Name(word) => self.look_up(file, word, word.namespaces.shared_with(only)),
            Expr::Member(holder, word) => self.member_of_any(
                file,
                &self.values(file, holder),
                &word.text,
                word.namespaces.shared_with(only),
            ),
            Expr::Call { callee, arguments } => self.result(file, callee, *arguments),
            Expr::New { class, .. } | Expr::Concrete(class) => self.instances(file, class, true),
            Expr::Instance(declared) => {
                let mut leads = self.instances(file, declared, false);
                match **declared {
                    Expr::Scope(own) => {
                        leads.is_overridable |= file.names[own].kind == ScopeKind::Object
                    }
                    _ => leads.is_declared = true,
                }
                leads
            }
            Expr::Generic { head, argument } => self.generic(file, head, argument),
            Expr::Container(item) => {
                let items = self.values(file, item);
                // What `filter` is given need not be a type guard.
                if items.is_empty() && matches!(**item, Expr::Guarded(_)) {
                    items
                } else {
                    Value::Container(items).into()
                }
            }
            Expr::Item(container) => {
                self.values(file, container)
                    .or_unknown()
                    .flat_map(|value| match value {
                        Value::Container(items) => items.clone(),
                        _ => Leads::unknown(),
                    })
            }
            Expr::Either(choices) => {
                let mut all = Leads::default();
                for choice in choices {
                    all.merge(self.resolve_within(file, choice, only));
                }
                all
            }
            Expr::Otherwise(first, second) => {
                let mut leads = self.resolve(file, first);
                let is_foreign = |value: &Value| matches!(value, Value::Outside(_));
                if leads.has_unknown() {
                    leads.merge(self.resolve(file, second));
                } else if leads.values.iter().any(is_foreign) {
                    for symbol in self.resolve(file, second).symbols() {
                        leads.add(Value::Symbol(symbol.clone()));
                        leads.is_split = true;
                    }
                }
                leads
            }
            Expr::Scope(scope) => self.owners(&FileScope::new(file, *scope)),
            Expr::ScopeAt(start) => match file.names.scopes_at(*start).next() {
                Some(scope) if file.names[scope].range.start == *start => Leads {
                    is_overridable: file.names[scope].globs_compete,
                    ..Value::Holder(FileScope::new(file, scope)).into()
                },
                _ => Leads::unknown(),
            },
            Expr::Bases(scope) => Value::Bases(FileScope::new(file, *scope)).into(),
            Expr::Module(specifier) => self.module(file, specifier),
            Expr::Required(specifier) => self.required(file, specifier),
            Expr::Keyword(callee, word) => self.keyword(file, callee, word),
            Expr::Guarded(callee) => self.guarded(file, callee),
            Expr::Parameter { callee, argument } => self.parameter(file, callee, argument),
        })
    }

    /// Each variable's value in its place, and each type's scope in place of its name. A function stands for itself.
    pub fn contents(&self, leads: &Leads) -> Leads {
        leads.flat_map(|value| match value {
            Value::Symbol(symbol) => match &symbol.binding().meaning {
                Meaning::Holder(scope) => {
                    Value::Holder(FileScope::new(&symbol.file, *scope)).into()
                }
                Meaning::Function(_) => value.clone().into(),
                Meaning::Value(_) | Meaning::Alias(_) => self.variable(symbol),
            },
            other => other.clone().into(),
        })
    }

    /// All that is ever assigned to a variable.
    fn variable(&self, symbol: &Symbol) -> Leads {
        self.remembered(
            symbol.file.id,
            Topic::Contents(symbol.id),
            Leads::unknown,
            || {
                let place = symbol.place();
                let own = symbol.binding();
                let mut assignments = vec![symbol.clone()];
                if !symbol.shadows_namesakes() {
                    let is_same = |other: &Symbol| {
                        other.binding().namespaces.meets(own.namespaces)
                            && !other.shadows_namesakes()
                    };
                    assignments = place
                        .symbols(&own.name)
                        .filter(is_same)
                        .take(MAX_ASSIGNMENTS)
                        .collect();
                }
                let mut all = Leads {
                    is_overridable: own.is_type_parameter && symbol.file.naming.is_dynamic,
                    ..Leads::default()
                };
                for assignment in &assignments {
                    if let Meaning::Value(expr) = &assignment.binding().meaning {
                        all.merge(self.values(&symbol.file, expr));
                        let is_declared = matches!(expr, Expr::Instance(_));
                        all.is_overridable |= !is_declared
                            && symbol.file.naming.is_dynamic
                            && matches!(place.kind(), ScopeKind::Type | ScopeKind::Object);
                    }
                }
                if assignments.len() == MAX_ASSIGNMENTS {
                    all.add(Value::Unknown(None));
                }
                all
            },
        )
    }

    /// The type or module whose members a scope holds. For an extension, that is the type which it extends.
    pub fn owners(&self, place: &FileScope) -> Leads {
        if !place.is_extension() {
            return Value::Holder(place.clone()).into();
        }
        self.remembered(
            place.file.id,
            Topic::Owner(place.id),
            Leads::unknown,
            || {
                self.values(&place.file, &place.scope().owner)
                    .or_unknown()
                    .flat_map(|value| match value {
                        Value::Instance(place) => Value::Holder(place.clone()).into(),
                        other => other.clone().into(),
                    })
            },
        )
    }

    /// The values of a declared type. `is_concrete` says that it is no interface.
    fn instances(&self, file: &Rc<ParsedFile>, declared: &Expr, is_concrete: bool) -> Leads {
        let naming = file.naming;
        self.values(file, declared).flat_map(|value| match value {
            Value::Holder(place) if place.kind().has_members() => {
                Value::Instance(place.clone()).into()
            }
            Value::Outside(outside)
                if matches!(outside.kind, OutsideKind::Item | OutsideKind::MemberOfItem) =>
            {
                let name = &*outside.name;
                if outside.is_standard && naming.containers.has(name) {
                    Value::Container(Leads::unknown()).into()
                } else if outside.is_standard && naming.plain_types.has(name) {
                    Value::built_in(OutsideKind::BuiltIn).into()
                } else if naming.conformance == Conformance::Declared
                    || (is_concrete && !naming.is_dynamic)
                {
                    let kind = OutsideKind::Instance;
                    Value::Outside(Outside {
                        kind,
                        ..outside.clone()
                    })
                    .into()
                } else {
                    // Any type in the root that has the right members can stand for it, or it may pass them on.
                    Leads::unknown()
                }
            }
            Value::Unknown(_) => Leads::unknown(),
            other => other.clone().into(),
        })
    }

    /// A foreign generic type may pass members on to its argument, so it is unknown unless the language lists it.
    fn generic(&self, file: &Rc<ParsedFile>, head: &Expr, argument: &Expr) -> Leads {
        let naming = file.naming;
        let name = head.last_word().map_or("", |word| &word.text);
        self.values(file, head)
            .or_unknown()
            .flat_map(|value| match value {
                Value::Holder(place) | Value::Instance(place) => {
                    Value::Instance(place.clone()).into()
                }
                // An alias that says what it holds: `type Result<E> = std::result::Result<Pool, E>`.
                Value::Container(items) if !items.has_unknown() => value.clone().into(),
                _ if naming.pointers.has(name) => {
                    let mut leads = self.values(file, argument);
                    leads.is_partial |= naming.partial_types.has(name);
                    leads
                }
                _ if naming.containers.has(name) => {
                    Value::Container(self.values(file, argument)).into()
                }
                _ if naming.plain_types.has(name) => Value::built_in(OutsideKind::BuiltIn).into(),
                _ => Leads::unknown(),
            })
    }

    /// What calling `callee` gives.
    fn result(&self, file: &Rc<ParsedFile>, callee: &Expr, arguments: Option<usize>) -> Leads {
        let Expr::Member(holder, word) = callee else {
            return self.returned_by(file, self.resolve(file, callee), arguments);
        };
        let holders = self.values(file, holder).or_unknown();
        // A Python package is two holders, of which only one has the name.
        if holders.values.iter().all(Value::is_module) {
            return self.returned_by(file, self.resolve(file, callee), arguments);
        }
        holders.flat_map(|holder| self.result_of_method(file, holder, word, arguments))
    }

    fn result_of_method(
        &self,
        file: &Rc<ParsedFile>,
        holder: &Value,
        method: &Word,
        arguments: Option<usize>,
    ) -> Leads {
        let naming = file.naming;
        let name = &method.text;
        let is_making = naming.making_methods.has(name);
        match holder {
            Value::Container(items) if naming.taking_methods.has(name) => return items.clone(),
            Value::Container(_) if naming.keeping_methods.has(name) || is_making => {
                return holder.clone().into();
            }
            Value::Outside(outside) if is_making && outside.is_standard => {
                let is_plain =
                    naming.containers.has(&outside.name) || naming.plain_types.has(&outside.name);
                if is_plain || outside.kind == OutsideKind::BuiltIn {
                    return Value::built_in(OutsideKind::BuiltIn).into();
                }
            }
            _ => {}
        }
        let methods = self.member(file, holder, name, method.namespaces);
        let returns_receiver = |method: &Value| {
            let signature = method
                .symbol()
                .and_then(|method| method.binding().signature());
            signature.is_some_and(|signature| signature.returns_receiver)
        };
        match holder.place() {
            Some(place) if !methods.is_empty() && methods.values.iter().all(returns_receiver) => {
                Value::Instance(place.clone()).into()
            }
            Some(place) if is_making && methods.is_empty() && place.kind().has_members() => {
                Value::Instance(place.clone()).into()
            }
            _ => self.returned_by(file, methods, arguments),
        }
    }

    fn returned_by(
        &self,
        file: &Rc<ParsedFile>,
        callees: Leads,
        arguments: Option<usize>,
    ) -> Leads {
        let naming = file.naming;
        self.contents(&fitting(callees, arguments))
            .or_unknown()
            .flat_map(|callee| match callee {
                Value::Symbol(function) => match function.binding().signature() {
                    Some(signature) => self.values(&function.file, &signature.returns).or_unknown(),
                    None => Leads::unknown(),
                },
                Value::Holder(class) if class.kind().has_members() => {
                    Value::Instance(class.clone()).into()
                }
                Value::Outside(outside)
                    if outside.is_standard
                        && outside.kind == OutsideKind::Item
                        && (naming.plain_types.has(&outside.name)
                            || naming.containers.has(&outside.name)) =>
                {
                    Value::built_in(OutsideKind::BuiltIn).into()
                }
                // A foreign function can give anything, also what it was given.
                _ => Leads::unknown(),
            })
    }

    fn required(&self, file: &Rc<ParsedFile>, specifier: &str) -> Leads {
        self.module(file, specifier)
            .flat_map(|module| match module {
                Value::Holder(place)
                    if !place
                        .file
                        .names
                        .bound(ScopeId::FILE, WHOLE_EXPORT)
                        .is_empty() =>
                {
                    self.member(file, module, WHOLE_EXPORT, Namespaces::ALL)
                        .or_unknown()
                }
                other => other.clone().into(),
            })
    }

    /// A class with no constructor takes its fields as keywords. Any callee that does not declare the keyword may pass it
    /// on to such a class, as `dataclasses.replace` does.
    fn keyword(&self, file: &Rc<ParsedFile>, callee: &Expr, word: &Word) -> Leads {
        let argument = Argument::Keyword(word.text.clone());
        let declares_it = |function: &Symbol| {
            let signature = function.binding().signature();
            signature.is_some_and(|signature| signature.parameter(&argument).is_some())
        };
        self.values(file, callee)
            .or_unknown()
            .flat_map(|callee| match callee {
                Value::Symbol(function) if declares_it(function) => Value::Local.into(),
                Value::Holder(class) if class.kind().has_members() => {
                    let ancestry = self.ancestry(class);
                    let mut classes = [class]
                        .into_iter()
                        .chain(ancestry.in_root.iter().map(|each| &each.place));
                    // One that takes only `self`, as `__post_init__` does, gets no keyword.
                    let constructor = classes.find_map(|each| {
                        let mut own = each
                            .scope()
                            .constructors
                            .iter()
                            .map(|id| Symbol::new(&each.file, *id));
                        own.find(|constructor| {
                            constructor
                                .binding()
                                .signature()
                                .is_some_and(|signature| !signature.parameters.is_empty())
                        })
                    });
                    match constructor {
                        None => self
                            .member_of_type(class, &word.text, word.namespaces)
                            .or_unknown(),
                        Some(own) if own.place() == *class && declares_it(&own) => {
                            Value::Local.into()
                        }
                        Some(_) => Leads::unknown(),
                    }
                }
                _ => Leads::unknown(),
            })
    }

    fn guarded(&self, file: &Rc<ParsedFile>, callee: &Expr) -> Leads {
        let mut all = Leads::default();
        for function in self.values(file, callee).symbols() {
            let signature = function.binding().signature();
            if let Some(guarded) = signature.and_then(|signature| signature.guards.as_ref()) {
                all.merge(self.values(&function.file, guarded));
            }
        }
        all
    }

    /// Where the callee is itself a parameter, its type may be written in place: `each(visit: (pool: Pool) => void)`.
    fn parameter(&self, file: &Rc<ParsedFile>, callee: &Expr, argument: &Argument) -> Leads {
        if let (
            Expr::Parameter {
                callee: taker,
                argument: callback,
            },
            Argument::Position(index),
        ) = (callee, argument)
        {
            let in_place = self.declared_for(file, taker, callback, |parameter| {
                parameter.callback.get(*index)
            });
            if !in_place.has_unknown() {
                return in_place;
            }
        }
        self.declared_for(file, callee, argument, |parameter| Some(&parameter.value))
    }

    /// The values of one `part` of the parameter that takes an argument.
    fn declared_for(
        &self,
        file: &Rc<ParsedFile>,
        callee: &Expr,
        argument: &Argument,
        part: impl Fn(&Parameter) -> Option<&Expr>,
    ) -> Leads {
        let of_function = |function: &Symbol| {
            let signature = function.binding().signature();
            match signature.and_then(|signature| part(signature.parameter(argument)?)) {
                Some(declared) => self.values(&function.file, declared),
                None => Leads::unknown(),
            }
        };
        self.values(file, callee)
            .or_unknown()
            .flat_map(|callee| match callee {
                Value::Symbol(function) => of_function(function),
                Value::Holder(class) => {
                    let mut all = Leads::default();
                    for constructor in &class.scope().constructors {
                        all.merge(of_function(&Symbol::new(&class.file, *constructor)));
                    }
                    all.or_unknown()
                }
                _ => Leads::unknown(),
            })
    }
}

/// Leaves out the overloads that cannot take so many arguments, if another can. A call that fits none may be one that
/// has yet to follow a change, so it keeps them all.
pub(crate) fn fitting(mut leads: Leads, arguments: Option<usize>) -> Leads {
    let signature_takes = |value: &Value| {
        let overload = value
            .symbol()
            .filter(|symbol| symbol.file.naming.has_overloads)?;
        let signature = overload.binding().signature()?;
        Some(arguments.is_none_or(|count| signature.takes(count)))
    };
    if leads
        .values
        .iter()
        .any(|value| signature_takes(value) == Some(true))
    {
        leads
            .values
            .retain(|value| signature_takes(value) != Some(false));
    }
    // Which of several is called depends on the arguments' types.
    leads.is_split |= leads.values.iter().filter_map(signature_takes).count() > 1;
    leads
}
