//! Reads the head of a function: its parameters, its result, and how it is called.

use tree_sitter::Node;

use super::reader::{CallReader, MAX_CLIMB};
use crate::outline::names::NodeExt;

/// The words before a function's name that change how it is called.
const CALL_MODIFIERS: [&str; 4] = ["async", "suspend", "unsafe", "static"];
/// The decorators that do so.
const CALL_DECORATORS: [&str; 2] = ["contextmanager", "asynccontextmanager"];

/// What a caller needs to know of a function, or of a type that is constructed.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FunctionHead {
    /// Whether it declares `self` or the like, which is not among `parameters`.
    pub has_receiver: bool,
    /// Whether that is Rust's `&mut self`.
    pub mutates_receiver: bool,
    /// Whether it is Rust's `self` by value.
    pub consumes_receiver: bool,
    pub parameters: Vec<DeclaredParameter>,
    /// Whether it inherits parameters that are not known, so that those of `parameters` have no known position.
    pub inherits_parameters: bool,
    /// Whether it is used with no brackets, as a property or a variant without fields is.
    pub is_property: bool,
    /// The type that it returns. It is empty if that is left to be inferred.
    pub result: String,
    /// Such as `async`.
    pub modifiers: Vec<String>,
    /// The exceptions that it declares.
    pub throws: Vec<String>,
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

impl CallReader<'_> {
    /// The head of the function whose name is on `line`.
    pub fn function(&self, name: &str, line: usize) -> Option<FunctionHead> {
        let (function, list) = self.words(name, line).find_map(parameter_list)?;
        let mut head = self.parameters(list)?;
        let fields = ["return_type", "result", "returns", "type"];
        head.result = match fields.iter().find_map(|field| function.field(field)) {
            Some(result) => self.type_text(result),
            None => self.language.entry().unwritten_result.to_owned(),
        };
        let before_list = self.text.get(function.start_byte()..list.start_byte())?;
        for word in before_list.split_whitespace() {
            if CALL_MODIFIERS.contains(&word) {
                head.modifiers.push(word.to_owned());
            }
        }
        for exception in function.parts_inside("throws") {
            head.throws.push(self.type_text(exception));
        }
        head.is_property = function.has_token("get") || function.has_token("set");
        for decorator in self.decorators(function) {
            let name = decorator_name(decorator);
            head.is_property |= name.ends_with("property") || name == "setter";
            if CALL_DECORATORS.contains(&name) {
                head.modifiers.push(name.to_owned());
            }
        }
        Some(head)
    }

    /// The lines of the names in the heads that TypeScript writes above a function, and that alone say how it is called.
    pub fn overload_lines(&self, name: &str, line: usize) -> Vec<usize> {
        let mut lines = Vec::new();
        let mut statement = self.words(name, line).find_map(|word| word.parent());
        if let Some(export) = statement.and_then(|function| function.parent())
            && export.kind() == "export_statement"
        {
            statement = Some(export);
        }
        let earlier = std::iter::successors(statement, Node::prev_named_sibling).skip(1);
        for node in earlier.filter(|node| !node.is_extra()) {
            let head = node.field("declaration").unwrap_or(node);
            match head.field("name") {
                Some(own) if head.kind().ends_with("_signature") && self.text_of(own) == name => {
                    lines.insert(0, own.start_position().row + 1);
                }
                _ => break,
            }
        }
        lines
    }

    /// How many parameters each lambda has that begins on `line`.
    pub fn lambda_arities(&self, line: usize) -> Vec<usize> {
        let mut arities = Vec::new();
        for arrow in self.words("->", line) {
            if let Some(list) = arrow.parent().and_then(|lambda| lambda.field("parameters")) {
                arities.push(if list.child_count() == 0 {
                    1
                } else {
                    list.parts().len()
                });
            }
        }
        arities
    }

    /// The name of the method in each reference such as `Pool::close` on `line`.
    pub fn referenced_methods(&self, line: usize) -> Vec<&str> {
        let names = self
            .words("::", line)
            .filter_map(|marks| marks.next_sibling());
        names.map(|name| self.text_of(name)).collect()
    }

    /// Whether the member whose name is on `line` leaves its body to subtypes, which have to give it one.
    pub fn is_abstract(&self, name: &str, line: usize) -> bool {
        let Some((function, _)) = self.words(name, line).find_map(parameter_list) else {
            return false;
        };
        let mut decorators = self.decorators(function).into_iter();
        let has_body = function
            .field("body")
            .or(function.part_of_kind("function_body"))
            .is_some();
        decorators.any(|each| decorator_name(each) == "abstractmethod")
            || !(has_body || function.has_token("?"))
    }

    /// The text of each decorator of a Python function or class.
    pub(super) fn decorators(&self, definition: Node) -> Vec<&str> {
        let mut decorators = Vec::new();
        if let Some(parent) = definition.parent()
            && parent.kind() == "decorated_definition"
        {
            for part in parent.parts() {
                if part.kind() == "decorator" {
                    decorators.push(self.text_of(part));
                }
            }
        }
        decorators
    }

    pub(super) fn parameters(&self, list: Node) -> Option<FunctionHead> {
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
                head.mutates_receiver = text.starts_with('&') && text.contains("mut ");
                head.consumes_receiver = node.kind() == "self_parameter" && !text.starts_with('&');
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
}

/// `dataclass` for `@dataclasses.dataclass(frozen=True)`.
pub(super) fn decorator_name(decorator: &str) -> &str {
    let path = decorator.split('(').next().unwrap_or_default();
    path.rsplit(['.', '@']).next().unwrap_or_default().trim()
}

/// The type of a declaration such as `onDone: (row: Row) => void`, if it is that of a function.
fn function_type(declaration: Node<'_>) -> Option<Node<'_>> {
    let mut written = declaration.field("type")?;
    if written.kind() == "type_annotation" {
        written = written.first_part()?;
    }
    (written.kind() == "function_type").then_some(written)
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
        for function in [Some(node), function_type(node), value]
            .into_iter()
            .flatten()
        {
            let list = function
                .child_by_field_name("parameters")
                .or(function.child_by_field_name("parameter"))
                .or_else(|| function.part_of_kind("function_value_parameters"));
            if let Some(list) = list.filter(|list| list.start_byte() >= name.end_byte()) {
                return Some((function, list));
            }
        }
    }
    None
}
