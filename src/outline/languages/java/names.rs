//! How Java declares and uses names.

use tree_sitter::Node;

use super::implicit;
use super::imports::{declare_import, find_in_package, find_unbound, path_names};
use crate::outline::lex::Syntax;
use crate::outline::names::{
    Builder, Expr, IdleRules, Meaning, NO_NAMING, Namespaces, Naming, NodeExt, Origin, Parameter,
    Rebinding, ScopeKind, Signature, Statement, UseKind, WordList,
};

pub(super) static NAMING: Naming = Naming {
    family: "jvm",
    declare,
    expr,
    idle: Some(IdleRules {
        syntax: Syntax::Java,
        opens_body,
        binds_outside: implicit::returns_lambda,
    }),
    type_keywords: WordList("class interface enum record"),
    resolves: true,
    find_in_package,
    find_module: |_, _| vec![Origin::Package(String::new())],
    find_unbound,
    rebinding: Rebinding::Shadows,
    has_overloads: true,
    word_in_string: implicit::word_in_string,
    other_spellings: implicit::other_spellings,
    empty_bases: WordList(
        "Object Runnable Callable Serializable Cloneable AutoCloseable Closeable Comparable Supplier",
    ),
    constructor_words: WordList("super this"),
    is_implicit_member: |name| {
        matches!(
            name,
            "toString" | "equals" | "hashCode" | "clone" | "finalize"
        )
    },
    containers: WordList("List ArrayList LinkedList Set HashSet Collection Optional Deque Queue"),
    plain_types: WordList("String StringBuilder Map HashMap LinkedHashMap TreeMap Class"),
    keeping_methods: WordList("iterator stream filter sorted distinct findFirst"),
    taking_methods: WordList("get next poll peek orElse orElseThrow"),
    ..NO_NAMING
};

/// The methods of a collection, a stream or an `Optional` that call a lambda with each item.
const VISITING_METHODS: WordList =
    WordList("forEach map flatMap filter anyMatch allMatch noneMatch removeIf ifPresent");
const VARIABLE: Namespaces = Namespaces::VALUE.and(Namespaces::FIELD);
const VARIABLE_OR_TYPE: Namespaces = VARIABLE.and(Namespaces::TYPE);

/// The block of a method, a lambda or a statement, or the body of an anonymous class.
fn opens_body(head: Statement) -> bool {
    let is_of_type = head.spellings().any(|each| NAMING.type_keywords.has(each));
    let is_lambda = head.before_end(0) == ">" && head.before_end(1) == "-";
    let ends_parameters =
        head.before_end(0) == ")" || head.spellings().any(|each| each == "throws");
    is_lambda || (ends_parameters && !is_of_type)
}

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    declare_names(file, node);
    note_visibility(file, node);
    implicit::note_calls(file, node);
    implicit::note_lambda(file, node);
}

/// A subclass does not always inherit a member that is neither public nor protected, and never an interface's static method.
fn note_visibility(file: &mut Builder, node: Node) {
    let level = if node.kind() == "variable_declarator" {
        2
    } else {
        1
    };
    let declaration = match file.ancestor(1) {
        Some(field) if level == 2 => field,
        _ => node,
    };
    let says = |word| {
        let modifiers = declaration.part_of_kind("modifiers");
        modifiers.is_some_and(|modifiers| modifiers.has_token(word))
    };
    let is_private = match file.ancestor_kind(level) {
        "class_body" | "enum_body_declarations" => !says("public") && !says("protected"),
        "interface_body" => {
            says("private") || (says("static") && node.kind() == "method_declaration")
        }
        _ => false,
    };
    if is_private {
        file.mark_private(node.field("name"));
    }
}

fn declare_names<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    match node.kind() {
        "package_declaration" => {
            let path = node.last_part();
            file.names.package = file.text_of(path).to_owned();
            for name in path_names(path) {
                file.refer(name, Expr::Local, UseKind::Other);
            }
        }
        "import_declaration" => declare_import(file, node),
        "class_declaration" | "enum_declaration" | "record_declaration" => {
            declare_type(file, node, ScopeKind::Type)
        }
        "interface_declaration" | "annotation_type_declaration" => {
            declare_type(file, node, ScopeKind::Interface)
        }
        "class_body" => declare_anonymous_class(file, node),
        "method_declaration" | "annotation_type_element_declaration" => {
            file.declare_function(
                node,
                node.field("name"),
                Namespaces::METHOD,
                signature(file, node),
            );
        }
        // No name leads to a constructor: `new Pool()` names the class.
        "constructor_declaration" | "compact_constructor_declaration" => {
            file.declare_function(
                node,
                node.field("name"),
                Namespaces::NONE,
                signature(file, node),
            );
            file.mark_constructor();
        }
        "lambda_expression" => {
            file.open(ScopeKind::Block, node);
            let names = match node.field("parameters") {
                Some(list) if list.kind() == "inferred_parameters" => list.parts(),
                single => Vec::from_iter(single.filter(|name| name.kind() == "identifier")),
            };
            let mut item = match file.expr(file.ancestor(2)) {
                Expr::Call { callee, .. } if file.ancestor_kind(1) == "argument_list" => {
                    callee.item_for_callback(VISITING_METHODS)
                }
                _ => None,
            };
            for name in names {
                declare_variable(file, Some(name), item.take().unwrap_or_default());
            }
        }
        // A resource is not in scope in `catch` or `finally`.
        "try_with_resources_statement" => {
            let scope = file.open(ScopeKind::Block, node);
            file.names[scope].range.end = node.field("body").unwrap_or(node).end_byte();
        }
        "block" | "for_statement" | "catch_clause" | "switch_block" => {
            file.open(ScopeKind::Block, node);
        }
        "enhanced_for_statement" => {
            let scope = file.open(ScopeKind::Block, node);
            file.names[scope].outside = node
                .field("value")
                .map(|value| value.byte_range())
                .unwrap_or_default();
            let value = declared_or(
                file,
                node.field("type"),
                file.expr(node.field("value")).item(),
            );
            declare_variable(file, node.field("name"), value);
        }
        "type_parameter" => {
            let bounds = node.parts_inside("type_bound");
            let bound = match bounds[..] {
                [] => Expr::Unknown,
                _ => Expr::Either(bounds.iter().map(|each| file.expr(*each)).collect()),
            };
            if let Some(name) = node.part_of_kind("type_identifier") {
                file.declare_type_parameter(name, bound);
            }
        }
        "explicit_constructor_invocation"
        | "element_value_pair"
        | "switch_label"
        | "method_reference" => {
            note_implicit_use(file, node);
        }
        _ => declare_variables(file, node),
    }
}

fn declare_variables(file: &mut Builder, node: Node) {
    let value = match node.kind() {
        "variable_declarator" => {
            let declared = file
                .ancestor(1)
                .and_then(|declaration| declaration.field("type"));
            declared_or(file, declared, file.expr(node.field("value")))
        }
        "formal_parameter" | "resource" => {
            declared_or(file, node.field("type"), file.expr(node.field("value")))
        }
        "catch_formal_parameter" => {
            let caught = node.parts_inside("catch_type");
            Expr::Either(
                caught
                    .into_iter()
                    .map(|each| file.expr(each).instance())
                    .collect(),
            )
        }
        "instanceof_expression" => file.expr(node.field("right")).instance(),
        "enum_constant" => Expr::Scope(file.scope_around(node)).instance(),
        "type_pattern" | "record_pattern_component" => {
            declare_variable(
                file,
                node.last_part(),
                file.expr(node.first_part()).instance(),
            );
            return;
        }
        _ => return,
    };
    let is_array = node.field("dimensions").is_some();
    declare_variable(
        file,
        node.field("name"),
        if is_array { value.container() } else { value },
    );
}

/// A value of the declared type, or with `var` the one that is given.
fn declared_or(file: &Builder, declared: Option<Node>, given: Expr) -> Expr {
    if file.text_of(declared) == "var" {
        given
    } else {
        file.expr(declared).instance()
    }
}

fn declare_variable(file: &mut Builder, name: Option<Node>, value: Expr) {
    let Some(name) = name else { return };
    let scope = file.scope_around(name);
    if !file.names[scope].kind.has_members() {
        let is_pattern = name.parent().is_some_and(|outer| {
            matches!(
                outer.kind(),
                "instanceof_expression" | "type_pattern" | "record_pattern_component"
            )
        });
        let variable = file.declare(scope, name, Namespaces::VALUE, Meaning::Value(value));
        variable.visible_from = name.end_byte();
        variable.is_conditional = is_pattern;
        return;
    }
    // A record's component is a method too.
    if file.ancestor_kind(2) == "record_declaration" && file.ancestor_kind(1) == "formal_parameters"
    {
        let accessor = Signature {
            returns: value.clone(),
            ..Signature::default()
        };
        file.bind(
            scope,
            file.text_of(name),
            name,
            Namespaces::METHOD,
            Meaning::function(accessor),
        );
    }
    file.declare(scope, name, VARIABLE, Meaning::Value(value));
}

fn declare_type(file: &mut Builder, node: Node, kind: ScopeKind) {
    let mut bases = node.parts_inside("superclass");
    for clause in ["super_interfaces", "extends_interfaces"] {
        bases.extend(
            node.parts_inside(clause)
                .into_iter()
                .flat_map(NodeExt::parts),
        );
    }
    let scope = file.declare_holder(kind, node, node.field("name"), Namespaces::TYPE);
    file.names[scope].bases = bases.into_iter().map(|base| file.expr(base)).collect();
}

/// The body in `new Task() { … }`, or after an enum's constant.
fn declare_anonymous_class(file: &mut Builder, body: Node) {
    let base = match file.ancestor(1) {
        Some(creation) if creation.kind() == "object_creation_expression" => {
            file.expr(creation.field("type"))
        }
        Some(constant) if constant.kind() == "enum_constant" => {
            Expr::Scope(file.scope_around(body))
        }
        _ => return,
    };
    let scope = file.open(ScopeKind::Type, body);
    file.names[scope].bases.push(base);
}

fn signature(file: &Builder, method: Node) -> Signature {
    let mut listed = method
        .field("parameters")
        .map(NodeExt::parts)
        .unwrap_or_default();
    listed.retain(|parameter| parameter.kind() != "receiver_parameter");
    let parameter = |node: &Node| {
        let spelt = file.text_of(node.field("type"));
        let name = spelt
            .split('<')
            .next()
            .and_then(|path| path.rsplit('.').next())
            .unwrap_or(spelt);
        // By custom, a type variable has no small letter.
        let is_comparable = name.contains(char::is_lowercase);
        Parameter {
            type_name: is_comparable.then(|| name.to_owned()),
            value: file.expr(node.field("type")).instance(),
            ..Parameter::default()
        }
    };
    Signature {
        returns: file.expr(method.field("type")).instance(),
        parameters: listed.iter().map(parameter).collect(),
        is_abstract: method.kind() == "method_declaration" && method.field("body").is_none(),
        is_variadic: listed
            .iter()
            .any(|parameter| parameter.kind() == "spread_parameter"),
        ..Signature::default()
    }
}

/// The names that mean something other than what a lookup at their place would find.
fn note_implicit_use(file: &mut Builder, node: Node) {
    match node.kind() {
        "explicit_constructor_invocation" => {
            if let Some(keyword) = node.field("constructor") {
                let class = match file.expr(keyword) {
                    Expr::Instance(own) => *own,
                    bases => bases,
                };
                file.refer(keyword, class, UseKind::Call).arguments = argument_count(node);
            }
        }
        // `Pool::new`
        "method_reference" if node.has_token("new") => {
            if let Some(class) = node.first_part().filter(|class| class.child_count() == 0) {
                file.refer(class, file.expr(class), UseKind::Call);
            }
        }
        "element_value_pair" => {
            let annotation = file.expr(
                file.ancestor(2)
                    .and_then(|annotation| annotation.field("name")),
            );
            if let Some(key) = node.field("key") {
                file.refer(
                    key,
                    file.member(annotation, Some(key), Namespaces::METHOD),
                    UseKind::Other,
                );
            }
        }
        // `case RED:` is a constant of the enum that is switched on, or else an ordinary constant.
        "switch_label" => {
            let switch = file
                .ancestors()
                .find(|outer| outer.kind() == "switch_expression");
            let subject = file.expr(switch.and_then(|switch| switch.field("condition")));
            for name in node
                .parts()
                .into_iter()
                .filter(|part| part.kind() == "identifier")
            {
                file.refer(
                    name,
                    file.member(subject.clone(), Some(name), VARIABLE),
                    UseKind::Other,
                );
                file.refer(name, file.expr(name), UseKind::Other);
            }
        }
        _ => {}
    }
}

fn argument_count(call: Node) -> Option<usize> {
    Some(call.field("arguments")?.parts().len())
}

fn expr(file: &Builder, node: Node) -> Expr {
    let field = |name| file.expr(node.field(name));
    let own_type = || file.enclosing(node, ScopeKind::has_members);
    match node.kind() {
        "identifier" => Expr::Name(file.word(node, VARIABLE_OR_TYPE)),
        "type_identifier" => Expr::Name(file.word(node, Namespaces::TYPE)),
        "this" => own_type().map_or(Expr::Unknown, |scope| Expr::Scope(scope).instance()),
        "super" => own_type().map_or(Expr::Unknown, Expr::Bases),
        // `Outer.this`
        "field_access" if file.text_of(node.field("field")) == "this" => field("object").instance(),
        "field_access" => file.member(field("object"), node.field("field"), VARIABLE_OR_TYPE),
        "scoped_identifier" => file.member(field("scope"), node.field("name"), VARIABLE_OR_TYPE),
        "scoped_type_identifier" => file.member(
            file.expr(node.first_part()),
            node.last_part(),
            Namespaces::TYPE,
        ),
        "method_reference" if !node.has_token("new") => file.member(
            file.expr(node.first_part()),
            node.last_part(),
            Namespaces::METHOD,
        ),
        "method_invocation" => {
            let callee = match node.field("object") {
                // `Outer.super.close()`
                Some(object) if object.kind() != "super" && node.has_token("super") => {
                    file.member(Expr::Unknown, node.field("name"), Namespaces::METHOD)
                }
                Some(object) => {
                    file.member(file.expr(object), node.field("name"), Namespaces::METHOD)
                }
                None => field("name").within(Namespaces::METHOD),
            };
            callee.called(argument_count(node))
        }
        "object_creation_expression" => field("type").constructed(argument_count(node)),
        "cast_expression" => field("type").instance(),
        "generic_type" => {
            let first = node.parts_inside("type_arguments").first().copied();
            file.expr(node.first_part()).generic(file.expr(first))
        }
        "parenthesized_expression" => file.expr(node.first_part()),
        "annotated_type" => file.expr(node.last_part()),
        "ternary_expression" => Expr::Either(vec![field("consequence"), field("alternative")]),
        "array_type" => field("element").instance().container(),
        "array_access" => field("array").item(),
        "null_literal" => Expr::Nothing,
        "string_literal"
        | "class_literal"
        | "integral_type"
        | "floating_point_type"
        | "boolean_type" => Expr::BuiltIn,
        _ => Expr::Unknown,
    }
}
