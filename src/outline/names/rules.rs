//! How each language's grammar spells scopes, declarations, members and calls. Lists are parted by spaces.

use super::model::{Family, ScopeKind};

/// A field of a node. `<` is its first named child, `>` its last, and the empty field is none.
pub(super) type Field = &'static str;

pub(super) struct Rules {
    pub family: Family,
    /// Kinds of node that open a scope. One with a `name` also declares that.
    pub scopes: &'static [(ScopeKind, &'static str)],
    /// Kinds that declare values, with the fields of the pattern, the type and the value.
    pub values: &'static [(&'static str, Field, Field, Field)],
    /// Kinds whose own identifiers are declared by standing there, as parameters are.
    pub name_lists: &'static str,
    pub returns: Field,
    /// Kinds of the children of a type that list what it extends.
    pub bases: &'static str,
    /// Kinds that reach a member, with the fields of the holder and the member.
    pub members: &'static [(&'static str, Field, Field)],
    /// Kinds that call or construct, with the field of what they do.
    pub calls: &'static [(&'static str, Field)],
    /// Kinds that stand for one of their parts.
    pub wrappers: &'static [(&'static str, Field)],
    /// Generic types that have the members of their first argument.
    pub pointers: &'static str,
    /// Kinds whose field is a key or a label, which no scope binds.
    pub keys: &'static [(&'static str, Field)],
    pub imports: &'static str,
    /// The words for the present instance, and for its type.
    pub own: [&'static str; 2],
}

pub(super) fn has(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|each| each == word)
}

pub(super) fn of(language: &str) -> Option<&'static Rules> {
    match language {
        "python" => Some(&PYTHON),
        "javascript" | "typescript" | "tsx" | "flow" => Some(&SCRIPT),
        "rust" => Some(&RUST),
        "go" => Some(&GO),
        "java" => Some(&JAVA),
        _ => None,
    }
}

const PYTHON: Rules = Rules {
    family: Family::Python,
    scopes: &[
        (ScopeKind::Function, "function_definition lambda"),
        (ScopeKind::Type, "class_definition"),
        (
            ScopeKind::Block,
            "list_comprehension set_comprehension dictionary_comprehension generator_expression",
        ),
    ],
    values: &[
        ("assignment", "left", "type", "right"),
        ("typed_parameter", "<", "type", ""),
        (
            "default_parameter typed_default_parameter",
            "name",
            "type",
            "",
        ),
        ("for_statement for_in_clause", "left", "", ""),
        ("as_pattern", "alias", "", ""),
        ("named_expression", "name", "", "value"),
    ],
    name_lists: "parameters lambda_parameters list_splat_pattern dictionary_splat_pattern",
    returns: "return_type",
    bases: "argument_list",
    members: &[("attribute", "object", "attribute")],
    calls: &[("call", "function")],
    wrappers: &[("type parenthesized_expression await", "<")],
    pointers: "Optional Type type Final ClassVar Annotated",
    keys: &[("keyword_argument", "name")],
    imports: "import_statement import_from_statement",
    own: ["self", "cls"],
};

const SCRIPT: Rules = Rules {
    family: Family::Script,
    scopes: &[
        (
            ScopeKind::Function,
            "function_declaration generator_function_declaration function_expression arrow_function \
            function_signature method_definition method_signature abstract_method_signature function_type",
        ),
        (
            ScopeKind::Type,
            "class_declaration abstract_class_declaration class enum_declaration",
        ),
        (
            ScopeKind::Interface,
            "interface_declaration type_alias_declaration object",
        ),
        (ScopeKind::Module, "internal_module"),
        (
            ScopeKind::Block,
            "statement_block for_statement for_in_statement catch_clause",
        ),
    ],
    values: &[
        (
            "variable_declarator public_field_definition property_signature",
            "name",
            "type",
            "value",
        ),
        ("field_definition", "property", "", "value"),
        (
            "required_parameter optional_parameter",
            "pattern",
            "type",
            "",
        ),
        ("for_in_statement", "left", "", ""),
        ("catch_clause arrow_function", "parameter", "", ""),
        ("type_parameter", "name", "constraint", ""),
        ("enum_assignment", "name", "", ""),
    ],
    name_lists: "formal_parameters enum_body",
    returns: "return_type",
    bases: "class_heritage extends_type_clause",
    members: &[
        ("member_expression", "object", "property"),
        ("nested_type_identifier", "module", "name"),
        ("nested_identifier", "object", "property"),
    ],
    calls: &[
        ("call_expression", "function"),
        ("new_expression", "constructor"),
        ("jsx_opening_element jsx_self_closing_element", "name"),
    ],
    wrappers: &[(
        "type_annotation constraint parenthesized_expression parenthesized_type await_expression non_null_expression",
        "<",
    )],
    pointers: "Promise Readonly Partial Required NonNullable",
    keys: &[("pair pair_pattern", "key"), ("jsx_attribute", "<")],
    imports: "import_statement export_statement",
    own: ["this", ""],
};

const RUST: Rules = Rules {
    family: Family::Rust,
    scopes: &[
        (
            ScopeKind::Function,
            "function_item function_signature_item closure_expression macro_definition",
        ),
        (
            ScopeKind::Type,
            "struct_item enum_item union_item type_item enum_variant",
        ),
        (ScopeKind::Interface, "trait_item"),
        (ScopeKind::Extension, "impl_item"),
        (ScopeKind::Module, "mod_item"),
        (
            ScopeKind::Block,
            "block match_arm for_expression if_expression while_expression",
        ),
    ],
    values: &[
        (
            "let_declaration parameter let_condition",
            "pattern",
            "type",
            "value",
        ),
        (
            "const_item static_item field_declaration associated_type",
            "name",
            "type",
            "",
        ),
        ("for_expression match_arm", "pattern", "", ""),
        ("type_parameter", "name", "bounds", ""),
    ],
    name_lists: "closure_parameters",
    returns: "return_type",
    bases: "trait_bounds",
    members: &[
        ("field_expression", "value", "field"),
        ("scoped_identifier scoped_type_identifier", "path", "name"),
    ],
    calls: &[
        ("call_expression", "function"),
        ("struct_expression", "name"),
        ("macro_invocation", "macro"),
    ],
    wrappers: &[
        ("reference_type pointer_type", "type"),
        ("dynamic_type abstract_type", "trait"),
        ("reference_expression", "value"),
        ("generic_function", "function"),
        (
            "parenthesized_expression await_expression unary_expression trait_bounds bounded_type",
            "<",
        ),
    ],
    pointers: "Box Rc Arc Pin Cow Ref RefMut MutexGuard",
    keys: &[
        ("field_initializer", "field"),
        ("field_pattern type_binding", "name"),
    ],
    imports: "use_declaration mod_item",
    own: ["self", "Self"],
};

const GO: Rules = Rules {
    family: Family::Go,
    scopes: &[
        (
            ScopeKind::Function,
            "function_declaration method_declaration func_literal method_elem function_type",
        ),
        (ScopeKind::Type, "type_spec type_alias"),
        (
            ScopeKind::Block,
            "block if_statement for_statement expression_switch_statement type_switch_statement",
        ),
    ],
    values: &[
        (
            "var_spec const_spec parameter_declaration field_declaration",
            "name",
            "type",
            "value",
        ),
        ("short_var_declaration", "left", "", "right"),
        (
            "variadic_parameter_declaration type_parameter_declaration",
            "name",
            "",
            "",
        ),
        ("range_clause", "left", "", ""),
        ("type_switch_statement", "alias", "", ""),
    ],
    name_lists: "",
    returns: "result",
    bases: "",
    members: &[
        ("selector_expression", "operand", "field"),
        ("qualified_type", "package", "name"),
    ],
    calls: &[
        ("call_expression", "function"),
        ("composite_literal type_assertion_expression", "type"),
    ],
    wrappers: &[
        (
            "pointer_type parenthesized_expression expression_list parameter_list type_elem",
            "<",
        ),
        ("unary_expression", "operand"),
        ("parameter_declaration", "type"),
    ],
    pointers: "",
    keys: &[],
    imports: "import_spec",
    own: ["", ""],
};

const JAVA: Rules = Rules {
    family: Family::Java,
    scopes: &[
        (
            ScopeKind::Function,
            "method_declaration constructor_declaration lambda_expression",
        ),
        (
            ScopeKind::Type,
            "class_declaration enum_declaration record_declaration",
        ),
        (
            ScopeKind::Interface,
            "interface_declaration annotation_type_declaration",
        ),
        (
            ScopeKind::Block,
            "block for_statement enhanced_for_statement catch_clause try_with_resources_statement",
        ),
    ],
    values: &[
        (
            "variable_declarator formal_parameter resource enhanced_for_statement catch_formal_parameter",
            "name",
            "type",
            "",
        ),
        ("enum_constant", "name", "", ""),
        ("instanceof_expression", "name", "right", ""),
        ("type_parameter", "<", "", ""),
    ],
    name_lists: "inferred_parameters",
    returns: "type",
    bases: "superclass super_interfaces extends_interfaces",
    members: &[
        ("field_access", "object", "field"),
        ("method_invocation", "object", "name"),
        ("scoped_identifier", "scope", "name"),
        ("scoped_type_identifier method_reference", "<", ">"),
    ],
    calls: &[
        ("method_invocation", "name"),
        ("object_creation_expression cast_expression", "type"),
    ],
    wrappers: &[("parenthesized_expression", "<"), ("annotated_type", ">")],
    pointers: "",
    keys: &[("element_value_pair", "key")],
    imports: "import_declaration",
    own: ["this", ""],
};
