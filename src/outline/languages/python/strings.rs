//! The strings and keywords in which Python's tools and libraries read a name.

use tree_sitter::Node;

use crate::outline::names::{
    Binding, Builder, Expr, Importer, InString, Meaning, NodeExt, Reach, Spelling, WordList,
};

/// Functions that take the name of a type or an attribute as a string.
const TAKERS_OF_NAMES: WordList = WordList(
    "getattr setattr hasattr delattr cast TypeVar patch object spy attrgetter methodcaller usefixtures getfixturevalue",
);

/// In a path such as `"app.views.index"`, in an annotation, in `__all__`, as an argument of `getattr` and the like, and in `Optional["Pool"]`.
pub(super) fn word_in_string(file: &Builder, offset: usize) -> InString {
    let string = file
        .ancestors()
        .take(2)
        .find(|node| node.kind() == "string_content");
    let is_path = file
        .text_of(string)
        .chars()
        .all(|c| c.is_alphanumeric() || matches!(c, '_' | '.' | ':'));
    if is_path && file.text[..offset].ends_with(['.', ':']) {
        return InString::AnyName;
    }
    let last_name = |node: Option<Node>| file.text_of(node).rsplit('.').next().unwrap_or_default();
    // The strings of `Literal["close"]` are values, though they stand in a type.
    let is_literal = |node: Node| {
        matches!(node.kind(), "subscript" | "generic_type")
            && last_name(node.first_part()) == "Literal"
    };
    if file.ancestors().take(6).any(is_literal) {
        return InString::Text;
    }
    for node in file.ancestors().take(12) {
        let is_name = match node.kind() {
            "type" => true,
            "subscript" => is_spelt_as_type(last_name(node.field("value"))),
            "assignment" | "augmented_assignment" => {
                matches!(file.text_of(node.field("left")), "__all__" | "__slots__")
                    || file.text_of(node.field("type")).ends_with("TypeAlias")
            }
            "call" => {
                let callee = node.field("function");
                // Pydantic's `@field_validator("age")`.
                if last_name(callee).ends_with("validator") {
                    return InString::AnyName;
                }
                if !file.text_of(callee).starts_with("__all__.") {
                    return InString::any_name_if(TAKERS_OF_NAMES.has(last_name(callee)));
                }
                true
            }
            "block" => break,
            _ => false,
        };
        if is_name {
            return InString::Name;
        }
    }
    InString::Text
}

/// By custom, `Optional` is a type, and `pools` and `POOLS` are values.
pub(super) fn is_spelt_as_type(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
        && name.contains(char::is_lowercase)
}

/// A key of a `TypedDict` is a string. A query of Django names a model's field as a part of a keyword: `filter(nick__icontains=…)`.
pub(super) fn other_spellings(importer: &Importer, binding: &Binding) -> Vec<Spelling> {
    if let Some(name) = binding
        .signature()
        .and_then(|signature| signature.injected_as.clone())
    {
        return vec![Spelling::Word(name)];
    }
    let mut bases = importer.names[binding.scope].bases.iter();
    if bases.any(|base| {
        base.last_word()
            .is_some_and(|word| word.text == "TypedDict")
    }) {
        return vec![Spelling::Quoted];
    }
    let Meaning::Value(Expr::Call { callee, .. }) = &binding.meaning else {
        return Vec::new();
    };
    let is_model_field = callee
        .last_word()
        .is_some_and(|class| class.text.ends_with("Field") || class.text == "ForeignKey");
    if is_model_field && binding.reach == Reach::Member {
        vec![
            Spelling::JoinedBy("__"),
            Spelling::Quoted,
            Spelling::Word(format!("get_{}_display", binding.name)),
            Spelling::Word(format!("{}_id", binding.name)),
        ]
    } else {
        Vec::new()
    }
}

/// `db` of `@pytest.fixture(name="db")`, among the decorators of the present function.
pub(super) fn fixture_name(file: &Builder, function: Node) -> Option<String> {
    let decorators = &file.text[file.ancestor(1)?.start_byte()..function.start_byte()];
    let (_, arguments) = decorators.split_once("fixture(")?;
    let (_, value) = arguments.split_once("name=")?;
    Some(value.split(['"', '\'']).nth(1)?.to_owned())
}
