//! How Go declares and uses names.

use tree_sitter::Node;

use super::imports::{declare_import, find_in_package, find_module, find_unbound, usual_names};
use crate::outline::lex::Syntax;
use crate::outline::names::{
    Builder, Conformance, Expr, Extensions, IdleRules, InString, Meaning, MemberLookup, NO_NAMING,
    Namespaces, Naming, NodeExt, Parameter, Rebinding, ScopeId, ScopeKind, Signature, UseKind,
    WordList,
};

pub(super) static NAMING: Naming = Naming {
    family: "go",
    declare,
    expr,
    idle: Some(IdleRules {
        syntax: Syntax::Go,
        opens_body: |head| !matches!(head.before_end(0), "struct" | "interface"),
        binds_outside: |_| false,
    }),
    word_in_string: |file, offset| {
        InString::any_name_if_given_to(WordList("MethodByName FieldByName"), file.text, offset)
    },
    type_keywords: WordList("type"),
    resolves: true,
    find_module,
    find_in_package,
    find_unbound,
    package_names: usual_names,
    member_lookup: MemberLookup::Nowhere,
    rebinding: Rebinding::Shadows,
    conformance: Conformance::Structural,
    extensions: Extensions::SameFolder,
    is_implicit_member: |name| IMPLICIT_METHODS.has(name),
    is_for_folder: |name| name.starts_with(char::is_lowercase),
    plain_types: WordList("string"),
    ..NO_NAMING
};

const TOP_LEVEL: Namespaces = Namespaces::TYPE.and(Namespaces::VALUE);
const MEMBER: Namespaces = Namespaces::FIELD.and(Namespaces::METHOD);
/// Methods of the standard library's commonest interfaces, through which it calls them.
const IMPLICIT_METHODS: WordList = WordList(
    "String Error Unwrap Read Write Close Len Less Swap ServeHTTP MarshalJSON UnmarshalJSON MarshalText UnmarshalText",
);
fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    match node.kind() {
        "package_clause" => {
            if let Some(name) = node.first_part() {
                file.names.package = file.text_of(name).to_owned();
                file.refer(name, Expr::Local, UseKind::Other);
            }
        }
        "import_spec" => declare_import(file, node),
        "function_declaration" | "func_literal" | "function_type" => {
            file.declare_function(
                node,
                node.field("name"),
                Namespaces::VALUE,
                signature(file, node),
            );
        }
        "method_declaration" | "method_elem" => {
            if let Some(receiver) = node.field("receiver").and_then(NodeExt::first_part) {
                file.open_extension(node, file.expr(receiver.field("type")));
            }
            file.declare_function(
                node,
                node.field("name"),
                Namespaces::METHOD,
                signature(file, node),
            );
            declare_type_parameters_of_receiver(file, node);
        }
        "type_spec" | "type_alias" => declare_type(file, node),
        "struct_type" | "interface_type" if file.ancestor_kind(1) != "type_spec" => {
            file.open(kind_of_type(Some(node)), node);
        }
        "field_declaration" => declare_field(file, node),
        "type_elem" if file.ancestor_kind(1) == "interface_type" => {
            let scope = file.scope_around(node);
            let embedded = file.expr(node.first_part());
            file.names[scope].bases.push(embedded);
        }
        "type_parameter_declaration" => {
            for name in node.fields("name") {
                file.declare_type_parameter(name, file.expr(node.field("type")));
            }
        }
        "block"
        | "if_statement"
        | "for_statement"
        | "expression_switch_statement"
        | "expression_case"
        | "type_case"
        | "default_case"
        | "communication_case" => {
            file.open(ScopeKind::Block, node);
        }
        "type_switch_statement" => {
            file.open(ScopeKind::Block, node);
            let names = node.field("alias").map(NodeExt::parts).unwrap_or_default();
            let visible_from = node.field("value").map_or(0, |value| value.end_byte());
            declare_variables(file, &names, Vec::new(), visible_from);
        }
        "keyed_element" => note_key(file, node),
        _ => declare_values(file, node),
    }
}

/// `Item` in `func (list *List[Item]) Add(…)`.
fn declare_type_parameters_of_receiver(file: &mut Builder, method: Node) {
    let receiver = method.field("receiver").and_then(NodeExt::first_part);
    let mut declared = receiver.and_then(|receiver| receiver.field("type"));
    if declared.is_some_and(|each| each.kind() == "pointer_type") {
        declared = declared.and_then(NodeExt::first_part);
    }
    for argument in declared
        .map(|generic| generic.parts_inside("type_arguments"))
        .unwrap_or_default()
    {
        file.declare_type_parameter(argument.first_part().unwrap_or(argument), Expr::Unknown);
    }
}

fn declare_values(file: &mut Builder, node: Node) {
    let listed = |field| node.field(field).map(NodeExt::parts).unwrap_or_default();
    let values = |field| {
        listed(field)
            .into_iter()
            .map(|value| file.expr(value))
            .collect()
    };
    match node.kind() {
        "var_spec" | "const_spec" | "parameter_declaration" | "variadic_parameter_declaration" => {
            let names = node.fields("name");
            let values = match node.field("type") {
                Some(item) if node.has_token("...") => vec![file.expr(item).instance().container()],
                Some(declared) => vec![file.expr(declared).instance(); names.len()],
                None => values("value"),
            };
            let scope = &file.names[file.scope_around(node)];
            let visible_from = match scope.kind {
                ScopeKind::Module => 0,
                // A parameter does not hide a type or a package from the rest of the signature.
                ScopeKind::Function if scope.body_start == scope.range.start => usize::MAX,
                _ => scope.body_start.max(node.end_byte()),
            };
            declare_variables(file, &names, values, visible_from);
        }
        "short_var_declaration" => {
            let values = values("right");
            declare_variables(file, &listed("left"), values, node.end_byte());
        }
        "range_clause" | "receive_statement" if node.has_token(":=") => {
            let item = file.expr(node.field("right")).item();
            declare_variables(
                file,
                &listed("left"),
                vec![Expr::Unknown, item],
                node.end_byte(),
            );
        }
        _ => {}
    }
}

/// Of `pool, err := open()`, only the first name gets a value, which is the call's first result.
fn declare_variables(file: &mut Builder, names: &[Node], values: Vec<Expr>, visible_from: usize) {
    let mut values = values.into_iter();
    for name in names {
        let value = Meaning::Value(values.next().unwrap_or_default());
        if is_declared_already(file, *name) {
            continue;
        }
        file.declare(file.scope_around(*name), *name, Namespaces::VALUE, value)
            .visible_from = visible_from;
    }
}

/// `:=` only assigns to a variable that its block has already. The body of a function has its parameters.
fn is_declared_already(file: &Builder, name: Node) -> bool {
    let block = file.scope_around(name);
    let has_it = |scope| !file.names.bound(scope, file.text_of(name)).is_empty();
    let is_body_of = |function: ScopeId| {
        file.names[function].kind == ScopeKind::Function
            && file.names[function].body_start == file.names[block].range.start
    };
    file.names[block].kind == ScopeKind::Block
        && (has_it(block)
            || file.names[block]
                .parent
                .is_some_and(|outer| is_body_of(outer) && has_it(outer)))
}

fn signature(file: &Builder, function: Node) -> Signature {
    let mut parameters = Vec::new();
    for group in function
        .field("parameters")
        .map(NodeExt::parts)
        .unwrap_or_default()
    {
        // Only the type's own name is compared, since files may know its package by different names.
        let spelt = file
            .text_of(group.field("type"))
            .rsplit(['.', '*', ']'])
            .next()
            .unwrap_or_default();
        let is_comparable =
            spelt.len() > 1 && spelt != "any" && spelt.chars().all(char::is_alphanumeric);
        for _ in 0..group.fields("name").len().max(1) {
            parameters.push(Parameter {
                type_name: is_comparable.then(|| spelt.to_owned()),
                ..Parameter::default()
            });
        }
    }
    let first_result = match function.field("result") {
        Some(list) if list.kind() == "parameter_list" => {
            list.first_part().and_then(|first| first.field("type"))
        }
        single => single,
    };
    Signature {
        returns: file.expr(first_result).instance(),
        parameters,
        ..Signature::default()
    }
}

fn kind_of_type(definition: Option<Node>) -> ScopeKind {
    match definition.map(|node| node.kind()) {
        Some("interface_type") => ScopeKind::Interface,
        _ => ScopeKind::Type,
    }
}

fn declare_type(file: &mut Builder, node: Node) {
    let definition = node.field("type");
    let Some(name) = node.field("name") else {
        return;
    };
    if node.kind() == "type_alias" {
        file.declare(
            file.scope_around(node),
            name,
            Namespaces::TYPE,
            Meaning::Value(file.expr(definition)),
        );
        return;
    }
    // Where it is embedded, its name is a field too.
    let scope = file.declare_holder(
        kind_of_type(definition),
        node,
        Some(name),
        Namespaces::TYPE.and(Namespaces::FIELD),
    );
    // `type Admin User` has the fields of `User` and what those promote, and none of its own methods.
    if definition.is_some_and(|node| {
        matches!(
            node.kind(),
            "type_identifier" | "qualified_type" | "generic_type"
        )
    }) {
        file.names[scope].owner = file.expr(definition);
    }
}

fn declare_field(file: &mut Builder, node: Node) {
    let scope = file.scope_around(node);
    let declared = file.expr(node.field("type"));
    let names = node.fields("name");
    for name in &names {
        file.declare(
            scope,
            *name,
            Namespaces::FIELD,
            Meaning::Value(declared.clone().instance()),
        );
    }
    // An embedded type gives its members, and is a field under its own name.
    if names.is_empty()
        && let Some(word) = declared.head().last_word()
    {
        let namespaces = Namespaces::FIELD;
        let embedded = declared.head().clone().within(Namespaces::TYPE);
        file.bind(
            scope,
            &word.text,
            node,
            namespaces,
            Meaning::Value(embedded.instance()),
        );
        file.names[scope].bases.push(declared);
    }
}

/// The key of `Pool{size: 3}` is a field, and that of `map[string]int{size: 3}` is a value.
fn note_key(file: &mut Builder, element: Node) {
    let Some(key) = element
        .first_part()
        .and_then(NodeExt::first_part)
        .filter(|key| key.kind() == "identifier")
    else {
        return;
    };
    // The type of an inner literal is left out: `[]Pool{{size: 3}}`, `map[Key]bool{{size: 3}: true}`.
    let mut are_keys = Vec::new();
    let mut spelt = None;
    for (level, outer) in (1..).zip(file.ancestors().take(12)) {
        if outer.kind() == "composite_literal" {
            spelt = outer.field("type");
            break;
        }
        if outer.kind() == "literal_element" {
            let pair = file
                .ancestor(level + 1)
                .filter(|pair| pair.kind() == "keyed_element");
            are_keys.push(pair.and_then(NodeExt::first_part) == Some(outer));
        }
    }
    for is_key in are_keys.into_iter().rev() {
        spelt = spelt.and_then(|outer| {
            if is_key {
                outer.field("key")
            } else {
                outer.field("element").or(outer.field("value"))
            }
        });
    }
    let holder = file.expr(spelt);
    if matches!(holder, Expr::Container(_)) {
        return;
    }
    // A named type may be a map too, which only its declaration tells.
    let field = file.member(holder, Some(key), Namespaces::FIELD);
    let meant = match spelt {
        Some(_) => Expr::Otherwise(Box::new(field), Box::new(file.expr(key))),
        None => Expr::Either(vec![field, file.expr(key)]),
    };
    file.refer(key, meant, UseKind::Other);
}

fn expr(file: &Builder, node: Node) -> Expr {
    let field = |name| file.expr(node.field(name));
    match node.kind() {
        // Go has one namespace for these, and the grammar has to guess: it reads `handlers[kind](request)` as types.
        "identifier" | "type_identifier" | "package_identifier" => {
            Expr::Name(file.word(node, TOP_LEVEL))
        }
        "field_identifier" => file.member(Expr::Unknown, Some(node), MEMBER),
        "label_name" => Expr::Local,
        "selector_expression" => {
            let may_be_package = node
                .field("operand")
                .is_some_and(|operand| operand.kind() == "identifier");
            let namespaces = if may_be_package {
                Namespaces::ALL
            } else {
                MEMBER
            };
            file.member(field("operand"), node.field("field"), namespaces)
        }
        "qualified_type" => file.member(field("package"), node.field("name"), Namespaces::ALL),
        "call_expression" => {
            let arguments = node
                .field("arguments")
                .map(NodeExt::parts)
                .unwrap_or_default();
            match file.text_of(node.field("function")) {
                "new" | "make" | "append" => file.expr(arguments.first().copied()).instance(),
                _ => field("function").called(Some(arguments.len())),
            }
        }
        "composite_literal" => field("type").constructed(None),
        "type_conversion_expression"
            if node
                .field("type")
                .is_some_and(|to| to.kind() == "generic_type") =>
        {
            field("type").called(Some(1))
        }
        "type_assertion_expression" | "type_conversion_expression" => field("type").instance(),
        "pointer_type" => Expr::Concrete(Box::new(file.expr(node.first_part()))),
        "generic_type" | "type_instantiation_expression" => field("type"),
        "parenthesized_expression" | "parenthesized_type" | "type_constraint" | "type_elem" => {
            file.expr(node.first_part())
        }
        "unary_expression" if node.has_token("&") || node.has_token("*") => field("operand"),
        "index_expression" => field("operand").item(),
        "slice_expression" => field("operand"),
        "slice_type" | "array_type" | "implicit_length_array_type" => {
            field("element").instance().container()
        }
        "map_type" => field("value").instance().container(),
        "struct_type" | "interface_type" => Expr::ScopeAt(node.start_byte()),
        "interpreted_string_literal" | "raw_string_literal" | "int_literal" => Expr::BuiltIn,
        _ => Expr::Unknown,
    }
}
