//! How Rust declares and uses names.

use tree_sitter::Node;

use super::{imports, macros};
use crate::outline::lex::Syntax;
use crate::outline::names::{
    Builder, Expr, Extensions, IdleRules, InString, Meaning, MemberLookup, NO_NAMING, Namespaces,
    Naming, NodeExt, Rebinding, ScopeKind, Signature, Statement, UseKind, WordList,
};

pub(super) static NAMING: Naming = Naming {
    family: "rust",
    declare,
    expr,
    word_in_string,
    reshape: macros::unwrap_item_macros,
    idle: Some(IdleRules {
        syntax: Syntax::Rust,
        opens_body,
        binds_outside: |_| false,
    }),
    type_keywords: WordList("impl struct enum trait"),
    resolves: true,
    find_module: imports::find_module,
    find_unbound: imports::find_unbound,
    member_lookup: MemberLookup::Nowhere,
    rebinding: Rebinding::Shadows,
    functions_capture: false,
    patterns_match_constants: true,
    extensions: Extensions::Anywhere,
    pointers: WordList("Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard"),
    containers: WordList("Option Result Vec VecDeque HashSet BTreeSet BinaryHeap"),
    plain_types: WordList("String PathBuf HashMap BTreeMap"),
    keeping_methods: WordList(
        "iter iter_mut into_iter as_ref as_mut as_deref as_slice clone cloned copied map_err ok ok_or ok_or_else \
        context with_context take skip rev filter find first last next pop get get_mut peekable or or_else",
    ),
    taking_methods: WordList("unwrap expect unwrap_or unwrap_or_else unwrap_or_default"),
    making_methods: WordList("clone default to_owned new with_capacity"),
    ..NO_NAMING
};

/// The methods of an iterator, an `Option` or a `Vec` that call a closure with each item.
const VISITING_METHODS: WordList = WordList(
    "map filter for_each any all find position filter_map flat_map find_map and_then is_some_and is_none_or retain sort_by_key",
);
const TYPE_OR_VALUE: Namespaces = Namespaces::TYPE.and(Namespaces::VALUE);

/// `fn` with no name after it is a type, as in `impl Run for fn() {`.
fn opens_body(head: Statement) -> bool {
    let mut from_keyword = head.spellings().skip_while(|each| *each != "fn");
    from_keyword.nth(1).is_some_and(|name| name != "(")
}

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let name = node.field("name");
    match node.kind() {
        "function_item" | "function_signature_item" => declare_function(file, node, name),
        "macro_definition" => {
            file.declare_function(node, name, Namespaces::MACRO, Signature::default());
        }
        "struct_item" | "enum_item" | "union_item" | "enum_variant" | "trait_item"
        | "impl_item" | "mod_item" => {
            declare_holder(file, node);
        }
        "type_item" | "associated_type" => declare_alias(file, node),
        "const_item" | "static_item" | "const_parameter" => {
            declare_typed(file, node, Namespaces::VALUE)
        }
        "field_declaration" => declare_typed(file, node, Namespaces::FIELD),
        "ordered_field_declaration_list" => {
            for (index, declared) in node.fields("type").into_iter().enumerate() {
                let value = Meaning::Value(file.expr(declared).instance());
                file.bind(
                    file.scope_around(node),
                    &index.to_string(),
                    declared,
                    Namespaces::FIELD,
                    value,
                );
            }
        }
        "type_parameter" => {
            if let Some(name) = name {
                file.declare_type_parameter(name, file.expr(node.field("bounds")));
            }
        }
        // What `if let` binds is not in scope in the `else`.
        "if_expression" => {
            let scope = file.open(ScopeKind::Block, node);
            file.names[scope].range.end = node.field("consequence").unwrap_or(node).end_byte();
        }
        "block" | "closure_expression" | "while_expression" => {
            file.open(ScopeKind::Block, node);
        }
        "for_expression" => {
            let scope = file.open(ScopeKind::Block, node);
            let item = file.expr(node.field("value")).item();
            bind_pattern(
                file,
                node.field("pattern"),
                item,
                file.names[scope].body_start,
            );
        }
        "match_arm" => {
            let matched = file.expr(file.ancestor(2).and_then(|whole| whole.field("value")));
            let pattern = node.field("pattern").and_then(NodeExt::first_part);
            file.open(ScopeKind::Block, node);
            bind_pattern(
                file,
                pattern,
                matched,
                pattern.map_or(0, |pattern| pattern.end_byte()),
            );
        }
        "let_declaration" | "let_condition" | "parameter" => {
            let mut value = match node.field("type") {
                Some(declared) => file.expr(declared).instance(),
                None => file.expr(node.field("value")),
            };
            // Under `cfg`, an earlier variable of its name may be the one that is compiled.
            let before = file.text[..node.start_byte()].trim_end();
            if before.ends_with(")]")
                && before
                    .rsplit('#')
                    .next()
                    .is_some_and(|rest| rest.starts_with("[cfg"))
            {
                value = Expr::Either(vec![value, Expr::Unknown]);
            }
            bind_pattern(file, node.field("pattern"), value, node.end_byte());
        }
        "closure_parameters" => {
            let callee = file.expr(file.ancestor(3).and_then(|call| call.field("function")));
            let mut item = callee.item_for_callback(VISITING_METHODS);
            for pattern in node.parts() {
                bind_pattern(
                    file,
                    Some(pattern),
                    item.take().unwrap_or_default(),
                    node.end_byte(),
                );
            }
        }
        "field_initializer" | "shorthand_field_initializer" => note_initializer(file, node),
        "type_binding" | "lifetime" | "label" => note_label(file, node),
        "use_declaration" | "extern_crate_declaration" => imports::declare(file, node),
        "token_tree" | "token_repetition" => macros::note_tokens(file, node),
        _ => {}
    }
}

/// Whether `#[proc_macro]` is among the attributes, which are the lines since the last closing brace.
fn is_procedural_macro(file: &Builder, function: Node) -> bool {
    let mut above = file.text[..function.start_byte()].lines().rev().take(8);
    above
        .find(|line| line.starts_with('}') || line.starts_with("#[proc_macro"))
        .is_some_and(|line| line.starts_with('#'))
}

fn declare_function<'a>(file: &mut Builder<'a>, node: Node<'a>, name: Option<Node<'a>>) {
    let is_method = file.names[file.scope_around(node)].kind.has_members();
    let namespaces = if is_method {
        Namespaces::VALUE.and(Namespaces::METHOD)
    } else if is_procedural_macro(file, node) {
        Namespaces::VALUE.and(Namespaces::MACRO)
    } else {
        Namespaces::VALUE
    };
    let returns = file.expr(node.field("return_type")).instance();
    let receiver = node
        .field("parameters")
        .and_then(|list| list.part_of_kind("self_parameter"));
    let signature = Signature {
        returns,
        receiver: receiver.map(|receiver| file.text_of(receiver).to_owned()),
        ..Signature::default()
    };
    file.declare_function(node, name, namespaces, signature);
    if is_method && node.part_of_kind("visibility_modifier").is_none() {
        file.mark_private(name);
    }
}

fn declare_holder<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    let name = node.field("name");
    let has_named_fields = node
        .field("body")
        .is_some_and(|body| body.kind() == "field_declaration_list");
    match node.kind() {
        "impl_item" => {
            let scope = file.open_extension(node, file.expr(node.field("type")));
            let implemented = node.field("trait").map(|name| file.expr(name));
            file.names[scope].bases.extend(implemented);
        }
        "trait_item" => {
            let scope = file.declare_holder(ScopeKind::Interface, node, name, Namespaces::TYPE);
            for bound in node.parts_inside("trait_bounds") {
                if !matches!(bound.kind(), "lifetime" | "removed_trait_bound") {
                    let base = file.expr(bound);
                    file.names[scope].bases.push(base);
                }
            }
        }
        "mod_item" if node.field("body").is_none() => imports::declare_module_file(file, node),
        "mod_item" => {
            file.declare_holder(ScopeKind::Module, node, name, Namespaces::TYPE);
        }
        // A value of a variant has the methods of its enum.
        "enum_variant" => {
            let enumeration = file.scope_around(node);
            let scope = file.declare_holder(ScopeKind::Type, node, name, TYPE_OR_VALUE);
            file.names[scope].bases.push(Expr::Scope(enumeration));
        }
        "struct_item" if !has_named_fields => {
            file.declare_holder(ScopeKind::Type, node, name, TYPE_OR_VALUE);
        }
        _ => {
            file.declare_holder(ScopeKind::Type, node, name, Namespaces::TYPE);
        }
    }
}

fn declare_alias(file: &mut Builder, node: Node) {
    let meant = file.expr(node.field("type").or(node.field("bounds")));
    if let Some(name) = node.field("name") {
        file.declare(
            file.scope_around(node),
            name,
            Namespaces::TYPE,
            Meaning::Value(meant),
        );
    }
    // The alias's own type parameters hold only inside it.
    file.open(ScopeKind::Block, node);
}

fn declare_typed(file: &mut Builder, node: Node, namespaces: Namespaces) {
    let value = file.expr(node.field("type")).instance();
    if let Some(name) = node.field("name") {
        file.declare(
            file.scope_around(node),
            name,
            namespaces,
            Meaning::Value(value),
        );
    }
}

/// Binds the variables of a pattern that is matched against `value`.
fn bind_pattern(file: &mut Builder, pattern: Option<Node>, value: Expr, visible_from: usize) {
    let mut pending = Vec::from_iter(pattern.map(|pattern| (pattern, value)));
    while let Some((pattern, value)) = pending.pop() {
        let mut parts = pattern.parts();
        match pattern.kind() {
            // A name with a capital is a variant or a constant.
            "identifier" | "shorthand_field_identifier"
                if !file.text_of(pattern).starts_with(char::is_uppercase) =>
            {
                let scope = file.scope_around(pattern);
                file.declare(scope, pattern, Namespaces::VALUE, Meaning::Value(value))
                    .visible_from = visible_from;
            }
            "mut_pattern" | "ref_pattern" | "reference_pattern" => {
                pending.extend(parts.pop().map(|inner| (inner, value)));
            }
            "tuple_struct_pattern" => {
                let variant = pattern.field("type");
                // After `..`, the positions are not known.
                let is_counted = pattern.part_of_kind("remaining_field_pattern").is_none();
                for (index, part) in parts.into_iter().skip(1).enumerate() {
                    let mut position = file.word(part, Namespaces::FIELD);
                    position.text = index.to_string();
                    let inner = match file.text_of(variant) {
                        "Some" | "Ok" => value.clone().item(),
                        _ if is_counted => file.expr(variant).member(position),
                        _ => Expr::Unknown,
                    };
                    pending.push((part, inner));
                }
            }
            "struct_pattern" => {
                let holder = file.expr(pattern.field("type"));
                for part in parts
                    .into_iter()
                    .filter(|part| part.kind() == "field_pattern")
                {
                    let Some(name) = part.field("name") else {
                        continue;
                    };
                    let field = file.member(holder.clone(), Some(name), Namespaces::FIELD);
                    file.refer(name, field.clone(), UseKind::Other);
                    pending.push((part.field("pattern").unwrap_or(name), field));
                }
            }
            "tuple_pattern" | "slice_pattern" | "or_pattern" | "captured_pattern" => {
                pending.extend(parts.into_iter().map(|part| (part, Expr::Unknown)));
            }
            _ => {}
        }
    }
}

/// `Pool { size: 3 }` uses the field, and `Pool { size }` uses a variable too.
fn note_initializer(file: &mut Builder, node: Node) {
    let holder = file.expr(file.ancestor(2).and_then(|whole| whole.field("name")));
    let Some(name) = node.field("field").or(node.part_of_kind("identifier")) else {
        return;
    };
    file.refer(
        name,
        file.member(holder, Some(name), Namespaces::FIELD),
        UseKind::Other,
    );
    if node.kind() == "shorthand_field_initializer" {
        file.refer(name, file.expr(name), UseKind::Other);
    }
}

/// `Item` in `Iterator<Item = u8>` is the trait's member, and a lifetime or a label is local.
fn note_label(file: &mut Builder, node: Node) {
    let Some(name) = node.first_part() else {
        return;
    };
    let meant = if node.kind() == "type_binding" {
        let holder = file.expr(file.ancestor(2).and_then(|generic| generic.field("type")));
        file.member(holder, Some(name), Namespaces::TYPE)
    } else {
        Expr::Local
    };
    file.refer(name, meant, UseKind::Other);
}

fn expr(file: &Builder, node: Node) -> Expr {
    let field = |name| file.expr(node.field(name));
    match node.kind() {
        "identifier" | "self" => imports::name_or_self(file, node, Namespaces::VALUE),
        // The grammar takes the constant in `Buffer<SIZE>` for a type.
        "type_identifier" if !file.text_of(node).contains(char::is_lowercase) => {
            imports::name_or_self(file, node, TYPE_OR_VALUE)
        }
        "type_identifier" => imports::name_or_self(file, node, Namespaces::TYPE),
        "field_identifier" => file.member(Expr::Unknown, Some(node), Namespaces::FIELD),
        "metavariable" => Expr::Local,
        "scoped_identifier" => imports::path(file, node, Namespaces::VALUE),
        "scoped_type_identifier" => imports::path(file, node, Namespaces::TYPE),
        "field_expression" => file.member(field("value"), node.field("field"), Namespaces::FIELD),
        "call_expression" => call(file, node),
        "struct_expression" => field("name").constructed(None),
        "macro_invocation" => field("macro").within(Namespaces::MACRO).called(None),
        "generic_type" | "generic_type_with_turbofish" => {
            let arguments = node.parts_inside("type_arguments");
            let first = arguments.into_iter().find(|each| each.kind() != "lifetime");
            field("type")
                .within(Namespaces::TYPE)
                .generic(file.expr(first))
        }
        "reference_type" | "pointer_type" => field("type"),
        "type_cast_expression" => field("type").instance(),
        "dynamic_type" | "abstract_type" => field("trait"),
        // `<Pool as Close>::close` is the implementation's, or else the trait's own.
        "qualified_type" => Expr::Either(vec![field("type"), field("alias")]),
        "reference_expression" => field("value"),
        "generic_function" => field("function"),
        "parenthesized_expression" | "await_expression" | "bracketed_type" => {
            file.expr(node.first_part())
        }
        "trait_bounds" | "bounded_type" => {
            let bounds = node
                .parts()
                .into_iter()
                .filter(|each| each.kind() != "lifetime");
            Expr::Either(bounds.map(|each| file.expr(each)).collect())
        }
        "try_expression" => file.expr(node.first_part()).item(),
        "index_expression" if node.part_of_kind("range_expression").is_none() => {
            file.expr(node.first_part()).item()
        }
        "array_type" => field("element").instance().container(),
        "primitive_type" | "string_literal" | "integer_literal" | "float_literal"
        | "char_literal" => Expr::BuiltIn,
        _ => Expr::Unknown,
    }
}

fn call(file: &Builder, node: Node) -> Expr {
    let arguments = node
        .field("arguments")
        .map(NodeExt::parts)
        .unwrap_or_default();
    let mut callee = file.expr(node.field("function"));
    // `(self.write)(…)` calls a field.
    let is_bracketed = node
        .field("function")
        .is_some_and(|callee| callee.kind() == "parenthesized_expression");
    if let Expr::Member(_, word) = &mut callee
        && !is_bracketed
        && word.namespaces == Namespaces::FIELD
    {
        word.namespaces = Namespaces::METHOD;
    }
    let first = || file.expr(arguments.first().copied());
    match file.text_of(node.field("function")) {
        "Box::new" | "Rc::new" | "Arc::new" => first(),
        "Some" | "Ok" => first().container(),
        _ => callee.called(Some(arguments.len())),
    }
}

/// `{total}` and `{:width$}` in a format string, and any word in an attribute such as `#[serde(with = "load")]`.
fn word_in_string(file: &Builder, offset: usize) -> InString {
    let after = file.text[offset..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let is_captured = (file.text[..offset].ends_with('{') && after.starts_with(['}', ':']))
        || after.starts_with('$');
    let attribute = file
        .ancestors()
        .take(6)
        .find(|node| node.kind() == "attribute");
    let is_for_tool = attribute.is_some_and(|attribute| {
        let is_whole_string =
            file.text[..offset].ends_with(['"', ':']) && after.starts_with(['"', ':', '(']);
        is_whole_string && !matches!(file.text_of(attribute.first_part()), "doc" | "cfg" | "path")
    });
    if is_captured {
        InString::Name
    } else {
        InString::any_name_if(is_for_tool)
    }
}
