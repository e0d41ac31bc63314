//! How Python declares and uses names.

use tree_sitter::Node;

use super::bodies::without_idle_bodies;
use super::expressions::{CONTAINERS, POINTERS, either, expr};
use super::handover::handed_to;
use super::imports;
use super::strings::{fixture_name, other_spellings, word_in_string};
use crate::outline::names::{
    BindingId, Builder, Conformance, Expr, Meaning, MemberLookup, NO_NAMING, Namespaces, Naming,
    NodeExt, Parameter, ScopeId, ScopeKind, Signature, UseKind, WordList,
};

pub(super) static NAMING: Naming = Naming {
    family: "python",
    declare,
    expr,
    word_in_string,
    handed_to,
    shorten: |text, wanted| without_idle_bodies(text, &|word| wanted.has(word)),
    type_keywords: WordList("class"),
    resolves: true,
    find_module: imports::find_module,
    find_in_package: imports::find_in_package,
    find_unbound: imports::find_unbound,
    module_word: imports::module_word,
    glob_marks: &["import *", "import*"],
    injects_into_tests: true,
    member_lookup: MemberLookup::ClassBody,
    conformance: Conformance::DeclaredOrStructural,
    is_dynamic: true,
    other_spellings,
    constructor_words: WordList("cls type __class__"),
    is_implicit_member: |name| name.starts_with("__") && name.ends_with("__"),
    pointers: POINTERS,
    containers: CONTAINERS,
    plain_types: WordList(
        "str bytes bytearray int float bool dict Dict tuple Tuple defaultdict OrderedDict",
    ),
    keeping_methods: WordList("copy"),
    taking_methods: WordList("pop popleft"),
    ..NO_NAMING
};

/// A keyword argument can set a field, as of a dataclass, and nothing else that has a name outside the call.
const NO_FIELD: Namespaces = Namespaces::ALL.without(Namespaces::FIELD);
const CONSTRUCTORS: WordList = WordList("__init__ __new__ __post_init__");
const CONDITIONS: WordList = WordList(
    "if_statement elif_clause while_statement assert_statement not_operator boolean_operator conditional_expression",
);
const PROPERTY_DECORATORS: WordList = WordList("setter deleter getter");
/// Decorators after which a function still returns what its annotation says.
const HARMLESS_DECORATORS: WordList = WordList(
    "staticmethod classmethod abstractmethod overload override final cache lru_cache wraps deprecated",
);

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    match node.kind() {
        "function_definition" | "lambda" => declare_function(file, node),
        "class_definition" => declare_class(file, node),
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => {
            let scope = file.open(ScopeKind::Block, node);
            if let Some(iterable) = node
                .part_of_kind("for_in_clause")
                .and_then(|first| first.field("right"))
            {
                file.names[scope].outside = iterable.byte_range();
            }
        }
        "call" if file.text_of(node.field("function")) == "isinstance" => {
            if let [variable, tested] = node.parts_inside("argument_list")[..] {
                let classes = if tested.kind() == "tuple" {
                    tested.parts()
                } else {
                    vec![tested]
                };
                file.may_also_hold(variable, either(file, &classes).instance());
            }
        }
        "call"
            if matches!(
                file.text_of(node.field("function")),
                "type(self)" | "self.__class__"
            ) =>
        {
            note_own_class(file, node)
        }
        "call" => note_guard(file, node),
        "assignment" => {
            let value = match node.field("type") {
                Some(declared) if !file.text_of(declared).ends_with("TypeAlias") => {
                    file.expr(declared).instance()
                }
                _ => as_held(file, node, file.expr(node.field("right"))),
            };
            assign(file, node.field("left"), value, node.end_byte());
        }
        "type_alias_statement" => {
            let name = node.first_part().and_then(NodeExt::first_part);
            assign(file, name, file.expr(node.last_part()), 0);
        }
        "named_expression" => assign(file, node.field("name"), file.expr(node.field("value")), 0),
        "for_statement" | "for_in_clause" => {
            assign(
                file,
                node.field("left"),
                file.expr(node.field("right")).item(),
                0,
            );
        }
        "as_pattern" => {
            let target = node.field("alias").and_then(NodeExt::first_part);
            let mut value = Expr::Unknown;
            if let Some(manager) = node.first_part()
                && file.ancestor_kind(1) == "with_item"
            {
                let mut enter = file.word(manager, Namespaces::ALL);
                let is_async = file
                    .ancestor(3)
                    .is_some_and(|statement| statement.has_token("async"));
                enter.text = if is_async { "__aenter__" } else { "__enter__" }.to_owned();
                value = file.expr(manager).member(enter).called(Some(0));
            }
            assign(file, target, value, 0);
        }
        "global_statement" | "nonlocal_statement" => declare_outer_names(file, node),
        "keyword_argument" => {
            let callee = file.ancestor(2).and_then(|call| call.field("function"));
            if let Some(name) = node.field("name") {
                let keyword = Expr::Keyword(
                    Box::new(file.expr(callee)),
                    file.word(name, Namespaces::FIELD),
                );
                file.refer(name, keyword, UseKind::Other);
            }
        }
        // `case [pool]:` binds a variable.
        "dotted_name" if matches!(file.ancestor_kind(1), "case_pattern" | "keyword_pattern") => {
            if let [name] = node.parts()[..] {
                assign(file, Some(name), Expr::Unknown, 0);
            }
        }
        // `case Pool():` tests the type of what is matched.
        "class_pattern" => {
            let statement = file
                .ancestors()
                .find(|outer| outer.kind() == "match_statement");
            if let Some(subject) = statement.and_then(|statement| statement.field("subject")) {
                file.may_also_hold(subject, file.expr(node.first_part()).instance());
            }
        }
        // `case Point(x=0)` reads the attribute `x`.
        "keyword_pattern" => {
            if let Some(name) = node.first_part() {
                let attribute = file.member(Expr::Unknown, Some(name), Namespaces::ALL);
                file.refer(name, attribute, UseKind::Other);
            }
        }
        "import_statement" | "import_from_statement" => imports::declare(file, node),
        _ => {}
    }
}

/// A call in a condition may be a type guard, and `type(pool) is Pool` is a test too.
fn note_guard(file: &mut Builder, call: Node) {
    let (Some(outer), Some(tested)) = (
        file.ancestor(1),
        call.field("arguments").and_then(NodeExt::first_part),
    ) else {
        return;
    };
    let callee = call.field("function");
    if !matches!(tested.kind(), "identifier" | "attribute") {
        return;
    }
    if outer.kind() == "comparison_operator" && file.text_of(callee) == "type" {
        file.may_also_hold(tested, file.expr(outer.last_part()).instance());
    } else if CONDITIONS.has(outer.kind()) {
        file.may_also_hold(tested, Expr::Guarded(Box::new(file.expr(callee))));
    }
}

/// What a name holds that is assigned `value`. In the body of a class, a base may make something else of a literal, as
/// `Enum` makes an instance of the class.
fn as_held(file: &Builder, assignment: Node, value: Expr) -> Expr {
    let scope = file.scope_around(assignment);
    let bases = &file.names[scope].bases;
    let is_enumeration = |base: &Expr| {
        let name = base.last_word().map_or("", |word| &word.text);
        name.ends_with("Enum") || name.ends_with("Flag") || name.ends_with("Choices")
    };
    if bases.iter().any(is_enumeration) {
        Expr::Scope(scope).instance()
    } else if !bases.is_empty() && matches!(value, Expr::BuiltIn) {
        Expr::Unknown
    } else {
        value
    }
}

/// The last names of the decorators of the present definition: `setter` for `@size.setter`.
fn decorators<'a>(file: &Builder<'a>) -> Vec<&'a str> {
    let Some(decorated) = file
        .ancestor(1)
        .filter(|node| node.kind() == "decorated_definition")
    else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for part in decorated
        .parts()
        .into_iter()
        .filter(|part| part.kind() == "decorator")
    {
        let path = file
            .text_of(part)
            .split(['(', '#'])
            .next()
            .unwrap_or_default();
        names.extend(path.trim().rsplit(['.', '@']).next());
    }
    names
}

fn declare_function<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let outer = file.scope_around(node);
    let is_method = file.names[outer].kind.has_members() && node.kind() != "lambda";
    let decorators = decorators(file);
    let takes_receiver = is_method && !decorators.contains(&"staticmethod");
    let parameters = node
        .field("parameters")
        .map(NodeExt::parts)
        .unwrap_or_default();
    if let Some(name) = node.field("name") {
        let returns = file.expr(node.field("return_type")).instance();
        let meaning = if decorators.iter().any(|each| each.ends_with("property")) {
            Meaning::Value(returns)
        } else if decorators.iter().any(|each| PROPERTY_DECORATORS.has(each)) {
            Meaning::Value(Expr::Nothing)
        } else if decorators.iter().all(|each| HARMLESS_DECORATORS.has(each)) {
            Meaning::function(Signature {
                guards: guarded_by(&returns),
                returns_receiver: takes_receiver && returns_receiver(file, node, &parameters),
                returns,
                parameters: parameters
                    .iter()
                    .skip(usize::from(takes_receiver))
                    .map(|each| Parameter {
                        keyword: Some(file.text_of(parameter_name(*each)).to_owned()),
                        value: file.expr(each.field("type")).instance(),
                        ..Parameter::default()
                    })
                    .collect(),
                ..Signature::default()
            })
        } else {
            Meaning::function(Signature {
                is_injected: decorators.contains(&"fixture"),
                injected_as: fixture_name(file, node),
                ..Signature::default()
            })
        };
        let visible_from = visible_from(file, outer, node.end_byte());
        file.declare(outer, name, NO_FIELD, meaning).visible_from = visible_from;
        if is_method && CONSTRUCTORS.has(file.text_of(name)) {
            file.mark_constructor();
        }
    }
    let scope = file.open(ScopeKind::Function, node);
    for (index, parameter) in parameters.into_iter().enumerate() {
        let name = parameter_name(parameter);
        let mut value = file.expr(parameter.field("type")).instance();
        if index == 0 && takes_receiver {
            value = Expr::Scope(outer);
            if !decorators.contains(&"classmethod") && file.text_of(name) != "cls" {
                value = value.instance();
            }
        }
        assign(file, name, value, file.names[scope].body_start);
    }
}

/// `type(self)(…)` and `self.__class__(…)` construct the class around them, or a subclass.
fn note_own_class(file: &mut Builder, call: Node) {
    let word = call
        .field("function")
        .and_then(|callee| callee.field("attribute").or(callee.field("function")));
    if let (Some(word), Some(class)) = (word, file.enclosing(call, ScopeKind::has_members)) {
        file.refer(word, Expr::Scope(class), UseKind::Call);
    }
}

/// `-> Self`, or `(self: T) -> T`.
fn returns_receiver(file: &Builder, method: Node, parameters: &[Node]) -> bool {
    let result = file.text_of(method.field("return_type"));
    let receiver = file.text_of(parameters.first().and_then(|first| first.field("type")));
    result.rsplit('.').next() == Some("Self") || (!result.is_empty() && result == receiver)
}

/// A value of `Pool`, for a function that returns `TypeGuard[Pool]`.
fn guarded_by(returns: &Expr) -> Option<Expr> {
    let Expr::Instance(declared) = returns else {
        return None;
    };
    match &**declared {
        Expr::Generic { head, argument }
            if head.names_type("TypeGuard") || head.names_type("TypeIs") =>
        {
            Some((**argument).clone())
        }
        _ => None,
    }
}

fn parameter_name(parameter: Node) -> Option<Node> {
    match parameter.kind() {
        "identifier" => Some(parameter),
        _ => parameter.first_part(),
    }
}

fn declare_class<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let listed = node
        .field("superclasses")
        .map(NodeExt::parts)
        .unwrap_or_default();
    let listed = listed
        .into_iter()
        .filter(|base| base.kind() != "keyword_argument");
    let bases: Vec<_> = listed.map(|base| file.expr(base)).collect();
    let is_protocol = |base: &Expr| {
        base.head()
            .last_word()
            .is_some_and(|word| word.text == "Protocol")
    };
    let kind = if bases.iter().any(is_protocol) {
        ScopeKind::Interface
    } else {
        ScopeKind::Type
    };
    let scope = file.declare_holder(kind, node, node.field("name"), NO_FIELD);
    file.names[scope].bases = bases;
}

/// From where a name that is bound in `scope`, by a statement that ends at `bound_at`, hides one outside it.
fn visible_from(file: &Builder, scope: ScopeId, bound_at: usize) -> usize {
    match file.names[scope].kind {
        // A name that a function assigns anywhere is local in all of its body.
        ScopeKind::Function => file.names[scope].body_start,
        ScopeKind::Type | ScopeKind::Interface => bound_at,
        _ => 0,
    }
}

/// Binds each name of an assignment's target.
fn assign(file: &mut Builder, target: Option<Node>, value: Expr, bound_at: usize) {
    let mut pending = Vec::from_iter(target.map(|target| (target, value)));
    while let Some((target, value)) = pending.pop() {
        match target.kind() {
            "identifier" => assign_name(file, target, value, bound_at),
            "attribute" => assign_attribute(file, target, value),
            "pattern_list"
            | "tuple_pattern"
            | "list_pattern"
            | "tuple"
            | "list"
            | "list_splat_pattern"
            | "dictionary_splat_pattern" => {
                pending.extend(target.parts().into_iter().map(|part| (part, Expr::Unknown)));
            }
            _ => {}
        }
    }
}

fn assign_name(file: &mut Builder, name: Node, value: Expr, bound_at: usize) {
    let scope = imports::binding_scope(file, name);
    let namespaces = if file.names[scope].kind.has_members() {
        Namespaces::ALL
    } else {
        NO_FIELD
    };
    let visible_from = visible_from(file, scope, bound_at);
    file.declare(scope, name, namespaces, Meaning::Value(value))
        .visible_from = visible_from;
}

/// `self.pool = …` gives the class a field.
fn assign_attribute(file: &mut Builder, target: Node, value: Expr) {
    let Some(function) = file.enclosing(target, |kind| kind == ScopeKind::Function) else {
        return;
    };
    let receiver = file
        .names
        .bound(function, file.text_of(target.field("object")))
        .first();
    let is_self = receiver.is_some_and(|id| match &file.names[*id].meaning {
        Meaning::Value(value) => matches!(value.head(), Expr::Scope(_)),
        _ => false,
    });
    if is_self
        && let Some(class) = file.names[function].parent
        && let Some(name) = target.field("attribute")
    {
        // An assignment to a property calls its setter, and leaves its type as it is.
        let text = file.text_of(name);
        let is_property = |id: BindingId| {
            !file.names[id].namespaces.meets(Namespaces::FIELD) && file.names[id].is_variable()
        };
        if !file
            .names
            .bound(class, text)
            .first()
            .copied()
            .is_some_and(is_property)
        {
            file.bind(class, text, name, Namespaces::ALL, Meaning::Value(value))
                .visible_from = usize::MAX;
        }
    }
}

fn declare_outer_names(file: &mut Builder, statement: Node) {
    let scope = file.scope_around(statement);
    for name in statement.parts() {
        let text = file.text_of(name);
        let outer = if statement.kind() == "global_statement" {
            Expr::Scope(ScopeId::FILE)
        } else {
            let mut around = file.names.outwards_from(scope).skip(1);
            let binder = around.find(|id| !file.names.bound(*id, text).is_empty());
            binder.map_or(Expr::Unknown, Expr::Scope)
        };
        let variable = file.member(outer, Some(name), Namespaces::ALL);
        if scope != ScopeId::FILE {
            file.bind(scope, text, name, Namespaces::ALL, Meaning::Alias(variable));
        }
    }
}
