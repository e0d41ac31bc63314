//! HTML: headings, elements with an `id`, landmarks such as `nav`, and long scripts and styles.

use crate::outline::entry::{LanguageEntry, OutlineReader, PLAIN};

pub(super) static ENTRY: LanguageEntry = LanguageEntry {
    name: "html",
    extensions: &["html", "htm", "xhtml"],
    separator: " > ",
    grammar: Some(|| tree_sitter_html::LANGUAGE.into()),
    reader: OutlineReader::Query {
        sources: &[QUERY],
        keep: None,
    },
    is_code: false,
    ..PLAIN
};

const QUERY: &str = r#"
((element . (start_tag . (tag_name) @word)) @name @definition.heading (#any-of? @word "h1" "h2" "h3" "h4" "h5" "h6"))

((element . [
  (start_tag (attribute (attribute_name) @word [(attribute_value) @name (quoted_attribute_value (attribute_value) @name)]))
  (self_closing_tag (attribute (attribute_name) @word (quoted_attribute_value (attribute_value) @name)))
] @head) @definition.element
  (#any-of? @word "id"))

((element . (start_tag . (tag_name) @word @name) @head) @definition.element
  (#any-of? @word "head" "body" "header" "nav" "main" "section" "article" "aside" "footer" "form" "table" "template"))

([(script_element . (start_tag . (tag_name) @name) @head) (style_element . (start_tag . (tag_name) @name) @head)]
  @definition.element (#multiline?))

(start_tag) @opaque
"#;
