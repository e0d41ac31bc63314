//! Reads a call: its arguments, and what becomes of its result. A struct's literal or pattern counts as a call of it.

use std::ops::RangeInclusive;

use tree_sitter::Node;

use super::reader::{CallReader, MAX_CLIMB};
use super::values::EvidentType;
use crate::outline::names::NodeExt;

/// The statements that run a call and drop its result.
const DROPPING_STATEMENTS: [&str; 3] = ["expression_statement", "defer_statement", "go_statement"];
const BROWSING_FUNCTIONS: [&str; 5] = ["len", "print", "println", "fmt.Println", "console.log"];
/// Go's grammar reads `Get[int](key)` as a conversion, with the argument in the place of a list.
const GO_CONVERSION: &str = "type_conversion_expression";

pub(crate) struct CallSite<'a> {
    pub arguments: Vec<CallArgument<'a>>,
    /// Whether an argument such as `*values` stands for any number of them.
    pub has_spread: bool,
    /// Whether it may leave out any field, as `Pool { size, .. }` and Go's `Pool{size: 1}` do.
    pub is_open: bool,
    /// Whether it is written as `Type::method(value)` or `Base.method(self)`, with the receiver as an argument.
    pub passes_receiver: bool,
    /// Whether anything stands before its name, as in `pool.close()`.
    pub is_qualified: bool,
    pub is_awaited: bool,
    /// Whether the function around it gives its result.
    pub is_returned: bool,
    /// Whether it is a JSX element, whose one argument a component need not take.
    pub is_element: bool,
    /// The type of `pool` in `pool.close()`.
    pub receiver: EvidentType,
    /// Whether it is inside a `try`, or a function that declares exceptions.
    pub may_throw: bool,
    pub result_use: ResultUse,
    /// From its name to its closing bracket.
    pub text: &'a str,
    pub lines: RangeInclusive<usize>,
    /// The lines of the statement that it is a part of.
    pub statement_lines: RangeInclusive<usize>,
    /// What that statement assigns to, such as `rows, err`.
    pub assigned_to: &'a str,
    /// The text of the outermost function around it, or else that of the file.
    pub surroundings: &'a str,
}

pub(crate) struct CallArgument<'a> {
    pub name: Option<&'a str>,
    pub text: &'a str,
    pub r#type: EvidentType,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ResultUse {
    /// The call is a statement of its own.
    Dropped,
    /// The same after `?` or `await`, so that only the `Result` or `Promise` around the value matters.
    Unwrapped,
    /// It is looped over, measured or printed, which values of many types can be.
    Browsed,
    Used,
}

impl CallReader<'_> {
    /// The calls of `name` on `line`.
    pub fn calls(&self, name: &str, line: usize) -> Vec<CallSite<'_>> {
        let mut calls = Vec::new();
        for word in self.words(name, line) {
            calls.extend(self.call_of(word));
            for (list, item) in literals_without_type(word) {
                calls.extend(self.site(word, list, item));
            }
        }
        calls
    }

    /// If `line` opens a Rust `impl` of the type `name`, the literals in that block that call the type `Self`.
    pub fn calls_as_self(&self, name: &str, line: usize) -> Vec<CallSite<'_>> {
        let mut calls = Vec::new();
        for word in self.words(name, line) {
            let mut own_type = word;
            if let Some(generic) = word.parent()
                && generic.kind() == "generic_type"
            {
                own_type = generic;
            }
            if let Some(block) = own_type.parent()
                && block.kind() == "impl_item"
                && block.field("type") == Some(own_type)
            {
                for inner_line in lines_of(block) {
                    calls.extend(self.calls("Self", inner_line));
                }
            }
        }
        calls
    }

    /// The object literals and JSX elements that give the field `name` on `line`, each as a call with named arguments.
    pub fn literals_with(&self, name: &str, line: usize) -> Vec<CallSite<'_>> {
        self.words(name, line)
            .filter_map(|word| self.literal_around(word))
            .collect()
    }

    fn literal_around(&self, key: Node) -> Option<CallSite<'_>> {
        let mut literal = key.parent()?;
        if literal.kind() != "object" && literal.first_part() == Some(key) {
            literal = literal.parent()?;
        }
        if literal.kind() != "object" && !is_element(literal) {
            return None;
        }
        let mut site = self.site_without_arguments(literal, literal, literal)?;
        let keys = self.keys_of(literal);
        let is_cast = literal
            .parent()
            .is_some_and(|outer| outer.kind() == "as_expression");
        site.is_open = is_cast || keys.is_none();
        for name in keys.unwrap_or_default() {
            site.arguments.push(CallArgument {
                name: Some(name),
                text: name,
                r#type: EvidentType::Unknown,
            });
        }
        Some(site)
    }

    /// The call that `word` names the function of.
    fn call_of(&self, word: Node) -> Option<CallSite<'_>> {
        if word.parent()?.kind() == "token_tree" {
            return self.call_in_macro(word);
        }
        if let Some(element) = word.parent().filter(|parent| is_element(*parent)) {
            return self.call_as_element(word, element);
        }
        let (call, list) = field_list(word).or_else(|| argument_list(word))?;
        self.site(word, call, list)
    }

    /// The calls of what a call of `name` on `line` gives, as in `Sender()(body)`.
    pub fn calls_of_result(&self, name: &str, line: usize) -> Vec<CallSite<'_>> {
        let outer_call = |word| {
            let (inner, _) = argument_list(word)?;
            let outer = inner
                .parent()
                .filter(|outer| outer.field("function") == Some(inner))?;
            self.site(word, outer, outer.field("arguments")?)
        };
        self.words(name, line).filter_map(outer_call).collect()
    }

    /// A JSX element calls its component with one object.
    fn call_as_element(&self, word: Node, element: Node) -> Option<CallSite<'_>> {
        let mut site = self.site_without_arguments(word, element, element)?;
        site.is_element = true;
        site.arguments.push(CallArgument {
            name: None,
            text: site.text,
            r#type: self.object_type(element),
        });
        Some(site)
    }

    fn site(&self, word: Node, call: Node, list: Node) -> Option<CallSite<'_>> {
        let mut site = self.site_without_arguments(word, call, list)?;
        let mut nodes = list.parts();
        if list == call {
            // A pattern such as `Pair(a, b)` has no node for its list.
            nodes.retain(|node| node.start_byte() > word.end_byte());
        } else if list.kind() == "generator_expression"
            || list.kind().contains("string")
            || call.kind() == GO_CONVERSION
        {
            // It stands in the place of the list, as in `f(x for x in y)`.
            nodes = vec![list];
        }
        nodes.retain(|node| !node.kind().contains("attribute_item"));
        site.is_open = list.kind() == "literal_value" && nodes.is_empty();
        for node in nodes {
            let text = self.text_of(node);
            let kind = node.kind();
            site.is_open |= matches!(
                kind,
                "base_field_initializer" | "remaining_field_pattern" | "keyed_element"
            );
            site.has_spread |=
                kind.contains("splat") || text.starts_with("...") || text.ends_with("...");
            let mut argument = self.argument(node);
            if list == call {
                argument.r#type = EvidentType::Pattern;
            }
            site.arguments.push(argument);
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

    fn argument(&self, node: Node) -> CallArgument<'_> {
        let kind = node.kind();
        let is_keyword =
            (kind.contains("argument") || kind == "pair") && node.named_child_count() > 1;
        let mut name = None;
        let mut value = node;
        if is_keyword
            || kind.ends_with("field_initializer")
            || matches!(kind, "field_pattern" | "keyed_element")
        {
            let mut parts = node.parts();
            parts.retain(|part| part.kind() != "attribute_item");
            name = node.field("name").or(parts.first().copied());
            value = parts.pop().unwrap_or(node);
        }
        CallArgument {
            name: name.map(|name| self.text_of(name)),
            text: self.text_of(value),
            r#type: self.evident_type(value),
        }
    }

    /// The input of a Rust macro is mere tokens, which are split at their commas here.
    fn call_in_macro(&self, word: Node) -> Option<CallSite<'_>> {
        let list = word.next_sibling()?;
        let has_fields = self.text_of(list).starts_with('{');
        let is_type = self.text_of(word).starts_with(char::is_uppercase);
        let is_list = self.text_of(list).starts_with('(') || (has_fields && is_type);
        if list.kind() != "token_tree" || !is_list {
            return None;
        }
        let mut tokens: Vec<Node> = list.children(&mut list.walk()).collect();
        tokens.retain(|token| !token.is_extra());
        let tokens = tokens.get(1..tokens.len().checked_sub(1)?)?;
        // A closure and type arguments have commas of their own, and a macro's variable may stand for many.
        let may_hide_commas = |token: &Node| self.text_of(*token).starts_with(['|', '<', '$', '#']);
        if tokens.iter().any(may_hide_commas) {
            return None;
        }
        let mut site = self.site_without_arguments(word, word, list)?;
        site.passes_receiver = self.text[..word.start_byte()].ends_with("::");
        for argument in tokens.split(|token| self.text_of(*token) == ",") {
            let (Some(first), Some(last)) = (argument.first(), argument.last()) else {
                continue;
            };
            let text = &self.text[first.start_byte()..last.end_byte()];
            site.is_open |= text == ".." || (has_fields && text.starts_with(".."));
            let before_colon = text.split(':').next().unwrap_or_default();
            let field = before_colon.split_whitespace().last();
            site.arguments.push(CallArgument {
                name: if has_fields { field } else { None },
                text,
                r#type: EvidentType::Unknown,
            });
        }
        Some(site)
    }

    fn site_without_arguments(&self, word: Node, call: Node, list: Node) -> Option<CallSite<'_>> {
        let mut statement = call;
        let mut assigned_to = "";
        while let Some(outer) = statement.parent()
            && !holds_statements(outer)
        {
            statement = outer;
            let fields = ["left", "pattern", "name"];
            let assigns = ["assignment", "decl"]
                .iter()
                .any(|word| outer.kind().contains(word));
            if assigns && let Some(target) = fields.iter().find_map(|field| outer.field(field)) {
                assigned_to = self.text_of(target);
            }
        }
        Some(CallSite {
            arguments: Vec::new(),
            has_spread: false,
            is_open: false,
            passes_receiver: false,
            is_element: false,
            is_qualified: call.start_byte() < word.start_byte(),
            is_awaited: self.is_awaited(call),
            is_returned: call
                .parent()
                .is_some_and(|outer| matches!(outer.kind(), "return_statement" | "arrow_function")),
            receiver: word
                .prev_named_sibling()
                .map_or(EvidentType::Unknown, |node| self.evident_type(node)),
            may_throw: may_throw(call),
            result_use: if self.is_browsed(call) {
                ResultUse::Browsed
            } else {
                result_use(call)
            },
            text: self.text.get(word.start_byte()..list.end_byte())?,
            lines: word.start_position().row + 1..=list.end_position().row + 1,
            statement_lines: lines_of(statement),
            assigned_to,
            surroundings: outermost_function(call).map_or(&self.text, |node| self.text_of(node)),
        })
    }

    /// Also where it is handed to `Promise.all` or the like, or where an `async` function of JavaScript returns it.
    fn is_awaited(&self, call: Node) -> bool {
        let around = || std::iter::successors(call.parent(), Node::parent);
        let gathers = |node: Node| {
            let callee = node.field("function").map(|callee| self.text_of(callee));
            callee.is_some_and(|callee| {
                callee.starts_with("Promise.") || callee.starts_with("asyncio.")
            })
        };
        match call.parent().map(|outer| outer.kind()) {
            Some("await" | "await_expression") => true,
            Some("member_expression") => {
                let member = call.next_named_sibling().map(|name| self.text_of(name));
                matches!(member, Some("then" | "catch" | "finally"))
            }
            Some("return_statement") if !self.language.has_type_hints() => {
                let function = around().find(|node| node.field("parameters").is_some());
                function.is_some_and(|function| function.has_token("async"))
            }
            _ => around()
                .take_while(|node| !holds_statements(*node))
                .any(gathers),
        }
    }

    fn is_browsed(&self, call: Node) -> bool {
        let Some(outer) = call.parent() else {
            return false;
        };
        let taker = outer.parent().and_then(|taker| taker.field("function"));
        let is_looped = outer.kind().contains("for_") || outer.kind() == "range_clause";
        (is_looped && outer.field("right").or(outer.field("value")) == Some(call))
            || matches!(outer.kind(), "template_substitution" | "interpolation")
            || taker.is_some_and(|taker| BROWSING_FUNCTIONS.contains(&self.text_of(taker)))
    }
}

fn is_element(node: Node) -> bool {
    matches!(
        node.kind(),
        "jsx_opening_element" | "jsx_self_closing_element"
    )
}

fn lines_of(node: Node) -> RangeInclusive<usize> {
    node.start_position().row + 1..=node.end_position().row + 1
}

fn holds_statements(node: Node) -> bool {
    let kind = node.kind();
    node.parent().is_none()
        || [
            "block",
            "body",
            "statement_list",
            "declaration_list",
            "compound_statement",
            "_case",
        ]
        .iter()
        .any(|ending| kind.ends_with(ending))
}

fn outermost_function(inner: Node<'_>) -> Option<Node<'_>> {
    let around = std::iter::successors(inner.parent(), Node::parent);
    around
        .filter(|node| node.field("parameters").is_some())
        .last()
}

fn may_throw(call: Node) -> bool {
    let mut around = std::iter::successors(call.parent(), Node::parent);
    around.any(|node| {
        node.kind().starts_with("try_")
            || node.kind().starts_with("lambda")
            || node.part_of_kind("throws").is_some()
    })
}

fn result_use(call: Node) -> ResultUse {
    let mut found = ResultUse::Dropped;
    let mut outer = call.parent();
    while let Some(node) = outer {
        if DROPPING_STATEMENTS.contains(&node.kind()) {
            return found;
        }
        if !matches!(node.kind(), "try_expression" | "await_expression" | "await") {
            break;
        }
        found = ResultUse::Unwrapped;
        outer = node.parent();
    }
    ResultUse::Used
}

/// The literal or pattern of the struct `name`, and its list of fields. A pattern is its own list.
fn field_list(name: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let mut node = name;
    for _ in 0..MAX_CLIMB {
        let parent = node.parent()?;
        let is_its_type = parent.field("name").or(parent.field("type")) == Some(node);
        if !is_its_type || parent.has_error() {
            return None;
        }
        match parent.kind() {
            "struct_expression" | "composite_literal" => {
                return Some((parent, parent.field("body")?));
            }
            "struct_pattern" | "tuple_struct_pattern" => return Some((parent, parent)),
            _ => node = parent,
        }
    }
    None
}

/// The items of Go's `[]Pair{{1, 2}, {3, 4}}` for `Pair`, each with the whole list.
fn literals_without_type(name: Node<'_>) -> Vec<(Node<'_>, Node<'_>)> {
    let mut around = std::iter::successors(name.parent(), Node::parent);
    let collection = around.find(|node| !matches!(node.kind(), "qualified_type" | "pointer_type"));
    let item_type = collection.and_then(|each| each.field("element").or(each.field("value")));
    let list = collection.and_then(|each| each.parent());
    let (Some(item_type), Some(list)) = (item_type, list) else {
        return Vec::new();
    };
    if list.kind() != "composite_literal" || item_type.end_byte() != name.end_byte() {
        return Vec::new();
    }
    let mut items = Vec::new();
    for mut element in list.parts_inside("literal_value") {
        if element.kind() == "keyed_element" {
            element = element.last_part().unwrap_or(element);
        }
        items.extend(
            element
                .part_of_kind("literal_value")
                .map(|item| (list, item)),
        );
    }
    items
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
        // With other than one argument, Go's grammar reads `Get[int]` as an index.
        if parent.kind() == "index_expression" && parent.field("operand") == Some(node) {
            next = None;
        }
        if let Some(next) = next {
            let is_list = parent.child_by_field_name("arguments") == Some(next)
                || parent.kind() == GO_CONVERSION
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
