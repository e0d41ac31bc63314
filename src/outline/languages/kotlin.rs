//! Kotlin: types, objects, functions and properties.

use tree_sitter::Node;

use std::borrow::Cow;
use std::ops::Range;

use crate::outline::entry::{LanguageEntry, Namesake, OutlineReader, PLAIN};
use crate::outline::grammar::Keep;
use crate::outline::label::without_brackets;
use crate::outline::lex::Syntax;
use crate::outline::lines::lines;
use crate::outline::mask::overwritten;
use crate::outline::names::{
    Builder, Expr, InString, NO_NAMING, Namespaces, Naming, NodeExt, Reach, ScopeKind, Signature,
    Spelling, WordList,
};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "kotlin",
    extensions: &["kt", "kts"],
    interpreters: &["kotlin"],
    syntax: Syntax::Kotlin,
    grammar: Some(|| tree_sitter_kotlin_ng::LANGUAGE.into()),
    mask,
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: Some(&KEEP),
    },
    is_native_name,
    naming: &NAMING,
    ..PLAIN
};

const KEEP: Keep = Keep::words(&["class", "interface", "object"], &["class", "fun"]);

const QUERY: &str = r#"
(class_declaration "interface" name: _ @name (class_body)? @body) @definition.interface
(class_declaration name: _ @name (enum_class_body) @body) @definition.enum
(class_declaration name: _ @name (class_body)? @body) @definition.class
(object_declaration name: _ @name (class_body)? @body) @definition.object
(companion_object name: _ @name (class_body)? @body) @definition.object
(type_alias type: _ @name) @definition.type

(function_declaration name: _ @name (function_body)? @body) @definition.function
(secondary_constructor "constructor" @name (function_value_parameters) @head) @definition.constructor
((property_declaration (variable_declaration (identifier) @name) @head) @definition.property (#top-level?))

[(block) (lambda_literal) (getter) (setter)] @local
"#;

/// The arguments of an annotation are followed no further than this.
const MAX_ANNOTATION_BYTES: usize = 4096;

/// What stands in for an annotation, so that the declaration still begins there.
const MODIFIER: &str = "open";

/// Hides what misleads the grammar: `dynamic` and `suspend` as names, which it takes for keywords; annotations at the top
/// level, after two of which it takes a declaration for an expression; and a primary constructor on a line of its own.
fn mask(text: &str) -> Cow<'_, str> {
    let mut initials = Vec::new();
    for word in ["dynamic", "suspend"] {
        for (start, _) in text.match_indices(word) {
            let is_name = ["fun ", "val ", "var ", "."]
                .iter()
                .any(|lead| text[..start].ends_with(lead));
            if is_name || word == "dynamic" {
                initials.push(start..start + 1);
            }
        }
    }
    initials.sort_by_key(|initial| initial.start);
    let annotations = top_level_annotations(text);
    let mut masked =
        overwritten(&overwritten(text, &initials, 'x'), &annotations, ' ').into_owned();
    for annotation in annotations {
        masked.replace_range(
            annotation.start..annotation.start + MODIFIER.len(),
            MODIFIER,
        );
    }
    for head in constructors_on_later_lines(&masked) {
        // The bracket moves up to the class's name, and all else keeps its line.
        let passed = &masked.as_bytes()[head.start..head.end - 1];
        let blanks = passed
            .iter()
            .map(|byte| if *byte == b'\n' { '\n' } else { ' ' });
        let moved: String = ['('].into_iter().chain(blanks).collect();
        masked.replace_range(head, &moved);
    }
    masked.into()
}

/// From the end of a line such as `class Pool` to the bracket of an `internal constructor(` below it, with that bracket.
fn constructors_on_later_lines(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut name_end = None;
    for (start, line) in lines(text) {
        let code = line.trim();
        let before_keyword = line.split_once("constructor(").map(|(before, _)| before);
        if let (Some(end), Some(before)) = (name_end, before_keyword)
            && !before.contains("class ")
            && !code.starts_with(['/', '*'])
        {
            found.push(end..start + before.len() + "constructor(".len());
            name_end = None;
        } else if !code.starts_with(['@', '/', '*']) {
            let is_bare_head =
                code.split(' ').any(|word| word == "class") && !code.contains(['(', '{', '/']);
            name_end = is_bare_head.then_some(start + line.trim_end().len());
        }
    }
    found
}

/// The annotations that begin a line, with their arguments, if they are long enough to make room for [`MODIFIER`].
fn top_level_annotations(text: &str) -> Vec<Range<usize>> {
    let mut annotations: Vec<Range<usize>> = Vec::new();
    for (start, line) in lines(text) {
        let is_in_last = annotations.last().is_some_and(|last| start < last.end);
        if is_in_last || !line.starts_with('@') || line.starts_with("@file") {
            continue;
        }
        let after_name =
            line[1..].trim_start_matches(|c: char| c.is_alphanumeric() || "_.:".contains(c));
        let mut end = start + line.len() - after_name.len();
        if after_name.starts_with('(') {
            let Some(length) = arguments_length(&text[end..]) else {
                continue;
            };
            end += length;
        }
        if end - start >= MODIFIER.len() {
            annotations.push(start..end);
        }
    }
    annotations
}

/// The length of the `(…)` that `text` begins with.
fn arguments_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut in_string = false;
    for (index, byte) in text.bytes().take(MAX_ANNOTATION_BYTES).enumerate() {
        match byte {
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'(' => depth += 1,
            b')' if depth == 1 => return Some(index + 1),
            b')' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// `String.shout` names the extension `fun String.shout()`.
fn is_native_name(symbol: &str, namesake: &Namesake<'_>) -> bool {
    let signature = &namesake.definition.signature;
    let before_parameters = signature.split(['(', ':']).next().unwrap_or_default();
    symbol.contains('.')
        && without_brackets(before_parameters)
            .strip_suffix(symbol)
            .is_some_and(|modifiers| modifiers.ends_with(' '))
}

static NAMING: Naming = Naming {
    family: "jvm",
    declare,
    word_in_string: |file, offset| InString::any_name_if(file.text[..offset].ends_with('$')),
    shorten: |text, _| (ENTRY.mask)(text),
    type_keywords: WordList("class interface object"),
    // Java reads a property through its accessors.
    other_spellings: |importer, binding| {
        if !binding.is_variable()
            || binding.reach != Reach::Member
            || !importer.files.has_any(".java")
        {
            return Vec::new();
        }
        let accessors = Spelling::accessors(&binding.name).into_iter();
        accessors.map(Spelling::WordInOtherLanguage).collect()
    },
    has_overloads: true,
    is_implicit_member: |name| {
        matches!(
            name,
            "toString" | "equals" | "hashCode" | "invoke" | "compareTo"
        )
    },
    ..NO_NAMING
};

fn declare<'a>(file: &mut Builder<'a>, node: Node<'a>) {
    match node.kind() {
        "class_declaration" | "object_declaration" | "companion_object" | "object_literal" => {
            let specifiers = node.parts_inside("delegation_specifiers").into_iter();
            let bases: Vec<_> = specifiers.filter_map(NodeExt::last_part).collect();
            file.declare_type(node, node.field("name"), &bases);
        }
        // The body after an enum's entry overrides the enum's methods.
        "class_body" if file.ancestor_kind(1) == "enum_entry" => {
            let enumeration = file.scope_around(node);
            let scope = file.open(ScopeKind::Type, node);
            file.names[scope].bases.push(Expr::Scope(enumeration));
        }
        "function_declaration" => {
            let parameters = node.parts_inside("function_value_parameters").into_iter();
            let mut signature =
                Signature::counted(parameters.filter(|each| each.kind() == "parameter").count());
            let modifiers = node.parts_inside("modifiers");
            signature.is_for_platform =
                modifiers.iter().any(|each| file.text_of(*each) == "actual");
            file.declare_function(node, node.field("name"), Namespaces::METHOD, signature);
        }
        "block"
        | "lambda_literal"
        | "for_statement"
        | "secondary_constructor"
        | "function_type"
        | "setter" => {
            file.open(ScopeKind::Block, node);
        }
        // Without `val` or `var`, it is no property.
        "class_parameter" if !node.has_token("val") && !node.has_token("var") => {}
        "variable_declaration" | "parameter" | "class_parameter" => {
            file.declare_variable(node, node.part_of_kind("identifier"))
        }
        _ => {}
    }
}
