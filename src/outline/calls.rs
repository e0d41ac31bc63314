//! The parameters of a function and the arguments of a call, read from the syntax tree.
//!
//! Grammars name these parts much alike, so one reader serves for all. Where it does not recognise a shape it gives
//! `None`, and a review then cannot say that a call still fits.

use std::ops::RangeInclusive;

use tree_sitter::{Node, Tree};

use super::grammar::syntax_tree;
use super::language::Language;

/// A function's name is at most this many nodes below the one that has its parameters. The same goes for a call.
const MAX_CLIMB: usize = 4;
/// The words before a function's name that change how it is called.
const CALL_MODIFIERS: [&str; 4] = ["async", "suspend", "unsafe", "static"];

/// What a caller needs to know of a function.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FunctionHead {
    /// Whether it declares `self` or the like, which is not among `parameters`.
    pub has_receiver: bool,
    pub parameters: Vec<DeclaredParameter>,
    /// The type that it returns, if that is written.
    pub result: String,
    /// Such as `async`.
    pub modifiers: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DeclaredParameter {
    pub name: String,
    /// Empty if none is written.
    pub r#type: String,
    pub is_optional: bool,
    /// Whether it stands before Python's `/`, so that no call may name it.
    pub is_position_only: bool,
    pub passing: Passing,
}

/// How a parameter gets its argument.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Passing {
    /// By position, or by name where the language allows it.
    #[default]
    Position,
    NameOnly,
    /// All further arguments, as `*args` and `...rest` do.
    Rest,
    /// All further named arguments, as `**options` does.
    NamedRest,
}

pub(crate) struct CallSite<'a> {
    pub arguments: Vec<CallArgument<'a>>,
    /// Whether an argument such as `*values` stands for any number of them.
    pub has_spread: bool,
    /// Whether it is written as `Type::method(value)` or `Base.method(self)`, with the receiver as an argument.
    pub passes_receiver: bool,
    /// False where the call is a statement of its own.
    pub uses_result: bool,
    /// From its name to its closing bracket.
    pub text: &'a str,
    pub lines: RangeInclusive<usize>,
}

pub(crate) struct CallArgument<'a> {
    pub name: Option<&'a str>,
    pub text: &'a str,
}

/// A parsed text, in which functions and calls are looked up by their name and its line.
pub(crate) struct CallReader<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    tree: Tree,
}

impl<'a> CallReader<'a> {
    pub fn new(language: Language, text: &'a str) -> Option<Self> {
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        Some(Self {
            text,
            line_starts: [0].into_iter().chain(line_ends).collect(),
            tree: syntax_tree(language, text).ok()??,
        })
    }

    /// The head of the function whose name is on `line`.
    pub fn function(&self, name: &str, line: usize) -> Option<FunctionHead> {
        let (function, list) = self.words(name, line).find_map(parameter_list)?;
        let mut head = self.parameters(list)?;
        let fields = ["return_type", "result", "returns", "type"];
        if let Some(result) = fields
            .iter()
            .find_map(|field| function.child_by_field_name(field))
        {
            head.result = self.type_text(result);
        }
        let before_list = self.text.get(function.start_byte()..list.start_byte())?;
        let words = before_list.split_whitespace();
        head.modifiers = words
            .filter(|word| CALL_MODIFIERS.contains(word))
            .map(str::to_owned)
            .collect();
        Some(head)
    }

    /// The calls of `name` on `line`.
    pub fn calls(&self, name: &str, line: usize) -> Vec<CallSite<'a>> {
        self.words(name, line)
            .filter_map(|word| self.call_of(word))
            .collect()
    }

    /// The tokens on `line` that are `name`.
    fn words<'s>(&'s self, name: &'s str, line: usize) -> impl Iterator<Item = Node<'s>> {
        let offset = |index: usize| {
            self.line_starts
                .get(index)
                .copied()
                .unwrap_or(self.text.len())
        };
        let start = offset(line.saturating_sub(1));
        let found = self.text[start..offset(line)].match_indices(name);
        found.filter_map(move |(column, _)| {
            let range = start + column..start + column + name.len();
            let node = self
                .tree
                .root_node()
                .descendant_for_byte_range(range.start, range.end)?;
            (node.byte_range() == range).then_some(node)
        })
    }

    fn text_of(&self, node: Node) -> &'a str {
        &self.text[node.byte_range()]
    }

    fn type_text(&self, node: Node) -> String {
        let words: Vec<&str> = self
            .text_of(node)
            .trim_start_matches(':')
            .split_whitespace()
            .collect();
        words.join(" ")
    }

    fn parameters(&self, list: Node) -> Option<FunctionHead> {
        if list.has_error() {
            return None;
        }
        let mut head = FunctionHead::default();
        // The one parameter of `x => …` has no brackets.
        let mut children: Vec<Node> = list.children(&mut list.walk()).collect();
        if children.is_empty() {
            children.push(list);
        }
        let mut are_named_only = false;
        let mut is_default_value = false;
        for node in children.into_iter().filter(|node| !node.is_extra()) {
            let text = self.text_of(node);
            // Kotlin's grammar puts a default value beside its parameter.
            if text == "=" {
                head.parameters.last_mut()?.is_optional = true;
                is_default_value = true;
                continue;
            }
            if text == "/" {
                for earlier in &mut head.parameters {
                    earlier.is_position_only = true;
                }
            }
            are_named_only |= text == "*";
            let is_mark = matches!(text, "*" | "/" | "void") || (!node.is_named() && text != "...");
            let is_modifier = ["attribute", "modifier", "block"]
                .iter()
                .any(|word| node.kind().contains(word));
            if is_mark || is_modifier || std::mem::take(&mut is_default_value) {
                continue;
            }
            let mut parameter = self.parameter(node);
            let is_first = head.parameters.is_empty() && !head.has_receiver;
            let is_receiver = node.kind() == "self_parameter"
                || matches!(parameter.name.as_str(), "self" | "cls" | "this");
            if is_first && is_receiver {
                head.has_receiver = true;
                continue;
            }
            if are_named_only && parameter.passing == Passing::Position {
                parameter.passing = Passing::NameOnly;
            }
            are_named_only |= parameter.passing == Passing::Rest;
            // Go gives several names one type: `a, b int`.
            let mut cursor = node.walk();
            for name in node.children_by_field_name("name", &mut cursor).skip(1) {
                head.parameters.push(parameter.clone());
                parameter.name = self.text_of(name).to_owned();
            }
            head.parameters.push(parameter);
        }
        Some(head)
    }

    fn parameter(&self, node: Node) -> DeclaredParameter {
        let text = self.text_of(node);
        let children: Vec<Node> = node.children(&mut node.walk()).collect();
        let name = ["name", "pattern", "left", "declarator"]
            .iter()
            .find_map(|field| node.child_by_field_name(field))
            .or(node.named_child(0))
            .unwrap_or(node);
        let mut r#type = node
            .child_by_field_name("type")
            .map(|node| self.type_text(node));
        // C writes a part of the type with the name, as in `char *name`.
        if let Some(declarator) = node.child_by_field_name("declarator") {
            let marks = self.text_of(declarator).matches(['*', '&', '[']);
            r#type.get_or_insert_default().extend(marks);
        }
        let has_rest_mark = children
            .iter()
            .any(|child| matches!(child.kind(), "..." | "params"));
        let passing = if text.starts_with("**") {
            Passing::NamedRest
        } else if has_rest_mark
            || text.starts_with("...")
            || node.kind().contains("splat")
            || node
                .named_child(0)
                .is_some_and(|name| name.kind().contains("splat"))
        {
            Passing::Rest
        } else if node.kind() == "keyword_parameter" {
            Passing::NameOnly
        } else {
            Passing::Position
        };
        DeclaredParameter {
            name: self
                .text_of(name)
                .trim_start_matches(['$', '*', '&', '.'])
                .to_owned(),
            r#type: r#type.unwrap_or_default(),
            is_optional: node.child_by_field_name("value").is_some()
                || children
                    .iter()
                    .any(|child| matches!(child.kind(), "=" | "?")),
            is_position_only: false,
            passing,
        }
    }

    /// The call that `word` names the function of.
    fn call_of(&self, word: Node) -> Option<CallSite<'a>> {
        let (call, list) = argument_list(word)?;
        let mut site = CallSite {
            arguments: Vec::new(),
            has_spread: false,
            passes_receiver: false,
            uses_result: call
                .parent()
                .is_none_or(|parent| parent.kind() != "expression_statement"),
            text: self.text.get(word.start_byte()..list.end_byte())?,
            lines: word.start_position().row + 1..=list.end_position().row + 1,
        };
        // A generator stands in the place of the list in `f(x for x in y)`.
        let mut nodes = vec![list];
        if list.kind().contains("argument") {
            nodes = list.named_children(&mut list.walk()).collect();
        }
        nodes.retain(|node| !node.is_extra() && !node.kind().contains("attribute_item"));
        for node in nodes {
            let text = self.text_of(node);
            let kind = node.kind();
            site.has_spread |=
                kind.contains("splat") || text.starts_with("...") || text.ends_with("...");
            let is_named = kind.contains("argument") || kind == "pair";
            let mut name = None;
            if is_named && node.named_child_count() > 1 {
                name = node.named_child(0).map(|name| self.text_of(name));
            }
            site.arguments.push(CallArgument { name, text });
        }
        let qualifier = self.text.get(call.start_byte()..word.start_byte())?;
        let is_first_self = site
            .arguments
            .first()
            .is_some_and(|first| first.text == "self");
        let names_class = qualifier
            .rsplit('.')
            .nth(1)
            .is_some_and(|last| last.starts_with(char::is_uppercase));
        site.passes_receiver = qualifier.ends_with("::") || (names_class && is_first_self);
        Some(site)
    }
}

/// The function that `name` names, and its list of parameters.
fn parameter_list(name: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut node = name;
    for _ in 0..MAX_CLIMB {
        node = node.parent()?;
        // In `const f = (a) => …` the function is the value of what has the name.
        let value = node
            .child_by_field_name("value")
            .or(node.child_by_field_name("right"));
        for function in [Some(node), value].into_iter().flatten() {
            let list = function
                .child_by_field_name("parameters")
                .or(function.child_by_field_name("parameter"))
                .or_else(|| child_of_kind(function, "function_value_parameters"));
            if let Some(list) = list.filter(|list| list.start_byte() >= name.end_byte()) {
                return Some((function, list));
            }
        }
    }
    None
}

/// The call of `name`, and its list of arguments. Only type arguments may come between the two.
fn argument_list(name: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut node = name;
    for _ in 0..MAX_CLIMB {
        let mut next = node.next_named_sibling();
        if let Some(types) = next.filter(|next| next.kind().starts_with("type_argument")) {
            next = types.next_named_sibling();
        }
        let parent = node.parent()?;
        if let Some(next) = next {
            let is_list = parent.child_by_field_name("arguments") == Some(next)
                || next.kind() == "value_arguments";
            return (is_list && !next.has_error()).then_some((parent, next));
        }
        if parent.kind().contains("argument") || parent.kind().contains("parenthesized") {
            return None;
        }
        node = parent;
    }
    None
}

fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.children(&mut node.walk())
        .find(|child| child.kind() == kind)
}
