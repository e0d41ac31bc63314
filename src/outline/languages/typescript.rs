//! TypeScript, and the languages that are read with its grammar: TSX, Flow, and the scripts of Svelte and Vue.
//! Most of its query is in `ecmascript`.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::ecmascript;
use crate::outline::entry::{Dialect, LanguageEntry, OutlineReader, PLAIN};
use crate::outline::lex::Syntax;
use crate::outline::lines::lines;
use crate::outline::mask::overwritten;

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "typescript",
    extensions: &["ts", "mts", "cts"],
    interpreters: &["deno", "ts-node", "tsx"],
    syntax: Syntax::JavaScript,
    grammar: Some(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
    reader: READER,
    refine: ecmascript::re_exports_by_name,
    // Qt keeps its translations, which are XML, in `.ts` files.
    is_foreign: |extension, head| extension == "ts" && head.starts_with(b"<?xml"),
    layout: Some(&ecmascript::LAYOUT),
    conditions: ecmascript::CONDITIONS,
    visibility: ecmascript::VISIBILITY,
    naming: &ecmascript::names::TYPESCRIPT,
    ..PLAIN
};

pub(super) static TSX: LanguageEntry = LanguageEntry {
    name: "tsx",
    extensions: &["tsx"],
    syntax: Syntax::JavaScript,
    grammar: Some(|| tree_sitter_typescript::LANGUAGE_TSX.into()),
    reader: READER,
    refine: ecmascript::re_exports_by_name,
    layout: Some(&ecmascript::LAYOUT),
    conditions: ecmascript::CONDITIONS,
    visibility: ecmascript::VISIBILITY,
    naming: &ecmascript::names::TYPESCRIPT,
    ..PLAIN
};

/// JavaScript with Flow's types, which are closest to TypeScript's.
pub(super) static FLOW: LanguageEntry = LanguageEntry {
    name: "flow",
    extensions: &["flow"],
    syntax: Syntax::JavaScript,
    grammar: Some(|| tree_sitter_typescript::LANGUAGE_TSX.into()),
    reader: READER,
    refine: ecmascript::re_exports_by_name,
    dialect: Some(Dialect {
        extensions: &["js", "jsx"],
        is_used_by: |head| head[..head.len().min(1024)].contains_str("@flow"),
    }),
    naming: &ecmascript::names::TYPESCRIPT,
    ..PLAIN
};

pub(super) static SVELTE: LanguageEntry = LanguageEntry {
    name: "svelte",
    extensions: &["svelte"],
    syntax: Syntax::JavaScript,
    grammar: Some(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
    mask: only_scripts,
    is_embedded: true,
    reader: READER,
    refine: ecmascript::re_exports_by_name,
    naming: &ecmascript::names::TYPESCRIPT,
    ..PLAIN
};

pub(super) static VUE: LanguageEntry = LanguageEntry {
    name: "vue",
    extensions: &["vue"],
    syntax: Syntax::JavaScript,
    grammar: Some(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()),
    mask: only_scripts,
    is_embedded: true,
    reader: READER,
    refine: ecmascript::re_exports_by_name,
    naming: &ecmascript::names::TYPESCRIPT,
    ..PLAIN
};

const READER: OutlineReader = OutlineReader::Query {
    sources: &[QUERY, ecmascript::QUERY],
    keep: Some(&ecmascript::KEEP),
};

const QUERY: &str = r#"
(ambient_declaration "global" @name @head) @definition.module
(ambient_declaration) @wrapper
((expression_statement . (internal_module)) @wrapper)
[(internal_module name: _ @name) (module name: _ @name)] @definition.namespace
((statement_block) @plain (#child-of? "internal_module" "module" "ambient_declaration"))

(abstract_class_declaration name: _ @name) @definition.class
(interface_declaration name: _ @name) @definition.interface
(enum_declaration name: _ @name) @definition.enum
(type_alias_declaration name: _ @name value: _ @body) @definition.type

(function_signature name: _ @name) @declaration.function
((method_signature name: _ @name) @declaration.method (#child-of? "class_body" "interface_body"))
(abstract_method_signature name: _ @name) @definition.method
(public_field_definition name: _ @name value: [(arrow_function body: _ @body) (function_expression body: _ @body)])
  @definition.method
(public_field_definition name: _ @name value: (object)) @holder.property
((variable_declarator name: (identifier) @name) @definition.variable (#wrapped-in? "ambient_declaration"))

[(type_annotation) (type_parameters) (type_arguments) (object_type)] @opaque
"#;

/// Of a Vue or Svelte component, keeps only what its `<script>` elements hold.
fn only_scripts(text: &str) -> Cow<'_, str> {
    let mut markup = Vec::new();
    let mut markup_start = 0;
    for (start, line) in lines(text) {
        if start < markup_start || !line.trim_start().starts_with("<script") {
            continue;
        }
        let Some(length) = tag_length(&text[start..]) else {
            continue;
        };
        let script_start = start + length;
        markup.push(markup_start..script_start);
        markup_start = match text[script_start..].find("</script") {
            Some(length) => script_start + length,
            None => text.len(),
        };
    }
    markup.push(markup_start..text.len());
    overwritten(text, &markup, '\n')
}

/// The length of the tag that `text` begins with. A `>` in quotes, as in `generic="T extends A<B>"`, does not end it.
fn tag_length(text: &str) -> Option<usize> {
    let mut in_string = false;
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'"' => in_string = !in_string,
            b'>' if !in_string => return Some(index + 1),
            _ => {}
        }
    }
    None
}
