//! How a type is constructed where no constructor is written: by its fields, as a struct, a record or a dataclass is, or
//! with no arguments at all. Also what an interface asks of the literals and the classes of its type.

use tree_sitter::Node;

use super::heads::{DeclaredParameter, FunctionHead, Passing, decorator_name};
use super::reader::{CallReader, MAX_CLIMB};
use crate::outline::names::NodeExt;

/// The decorators that give a Python class a constructor of its fields, from `dataclasses` and `attrs`.
const DATACLASS_DECORATORS: [&str; 3] = ["dataclass", "define", "frozen"];
/// The bases of a Python class that add no field.
const EMPTY_BASES: [&str; 4] = ["Generic", "ABC", "object", "NamedTuple"];

/// The constructor that a type, or one variant of it, gets from its declaration.
pub(crate) struct ImplicitConstructor {
    /// That of the type or the variant.
    pub name: String,
    pub line: usize,
    pub head: FunctionHead,
}

/// A field whose type is written.
pub(crate) struct TypedField<'a> {
    pub name: &'a str,
    pub line: usize,
    pub r#type: String,
}

/// Whether a type has a member that its base asks for.
#[derive(PartialEq)]
pub(crate) enum MemberPresence {
    Missing,
    /// Another base or an annotation may give it the member.
    PerhapsInherited,
    /// It has the member, is abstract itself, or is not understood.
    Fine,
}

impl CallReader<'_> {
    /// For the type that names `base` on `line`.
    pub fn member_presence(&self, base: &str, line: usize, member: &str) -> MemberPresence {
        let around = self.words(base, line).flat_map(|word| {
            std::iter::successors(word.parent(), Node::parent).take(MAX_CLIMB + 1)
        });
        for node in around {
            let Some(body) = node.field("body").or(node.part_of_kind("class_body")) else {
                continue;
            };
            let head = &self.text[node.start_byte()..body.start_byte()];
            let words =
                Vec::from_iter(head.split(|each: char| !each.is_alphanumeric() && each != '_'));
            let is_abstract = ["abstract", "interface", "trait", "ABC", "Protocol"]
                .iter()
                .any(|word| words.contains(word));
            let body = self.text_of(body);
            // The head of a record declares its accessors.
            if is_abstract
                || words.contains(&member)
                || body.contains("abstractmethod")
                || body
                    .split(|each: char| !each.is_alphanumeric() && each != '_')
                    .any(|word| word == member)
            {
                return MemberPresence::Fine;
            }
            let has_other_base = (words.contains(&"extends") && words.contains(&"implements"))
                || node.parts_inside("argument_list").len() > 1;
            return if has_other_base || self.text.contains("lombok") {
                MemberPresence::PerhapsInherited
            } else {
                MemberPresence::Missing
            };
        }
        MemberPresence::Fine
    }

    /// The members of the type whose name is on `line`.
    fn members(&self, name: &str, line: usize) -> Vec<Node<'_>> {
        let body = self.words(name, line).find_map(|word| {
            let declaration = word.parent()?;
            let of_go = || {
                declaration
                    .field("type")?
                    .part_of_kind("field_declaration_list")
            };
            declaration
                .field("body")
                .or(declaration.field("value"))
                .or_else(of_go)
        });
        // An intersection, such as `Base & { size: number }`, has the members of all its parts.
        let mut pending = Vec::from_iter(body);
        let mut members = Vec::new();
        while let Some(body) = pending.pop() {
            if body.kind() == "intersection_type" {
                pending.extend(
                    body.parts()
                        .into_iter()
                        .rev()
                        .filter(|part| matches!(part.kind(), "intersection_type" | "object_type")),
                );
            } else {
                members.extend(body.parts());
            }
        }
        members
    }

    /// Those of the type whose name is on `line`.
    pub fn typed_fields(&self, name: &str, line: usize) -> Vec<TypedField<'_>> {
        let mut fields = Vec::new();
        for member in self.members(name, line) {
            let member = member.part_of_kind("assignment").unwrap_or(member);
            // The type of a Java method is its result.
            let (Some(r#type), None) = (member.field("type"), member.field("parameters")) else {
                continue;
            };
            let mut names = member.fields("name");
            names.extend(member.field("left"));
            names.extend(
                member
                    .fields("declarator")
                    .iter()
                    .filter_map(|each| each.field("name")),
            );
            for name in names {
                fields.push(TypedField {
                    name: self.text_of(name),
                    line: name.start_position().row + 1,
                    r#type: self.type_text(r#type),
                });
            }
        }
        fields
    }

    /// The required fields of the TypeScript type, or the constants and types of the Rust trait, whose name is on `line`.
    /// Each has its line.
    pub fn required_fields(&self, name: &str, line: usize) -> Vec<(&str, usize)> {
        let mut fields = Vec::new();
        for member in self.members(name, line) {
            let is_required = match member.kind() {
                "property_signature" | "method_signature" => !member.has_token("?"),
                "public_field_definition" => member.has_token("abstract") && !member.has_token("?"),
                "const_item" => member.field("value").is_none(),
                kind => kind == "associated_type",
            };
            if is_required
                && let Some(name) = member.field("name")
                && name.kind().ends_with("identifier")
            {
                fields.push((self.text_of(name), name.start_position().row + 1));
            }
        }
        fields
    }

    /// Those of the type whose name is on `line`. There are none if it inherits its constructor, or is not understood.
    pub fn implicit_constructors(&self, name: &str, line: usize) -> Vec<ImplicitConstructor> {
        let Some(declaration) = self.words(name, line).find_map(|word| word.parent()) else {
            return Vec::new();
        };
        let mut constructed = vec![declaration];
        if declaration.kind() == "enum_item" {
            constructed = declaration.parts_inside("enum_variant_list");
        }
        let mut found = Vec::new();
        for node in constructed {
            if !node.has_error()
                && let Some(name) = node.field("name")
                && let Some(head) = self.implicit_head(node)
            {
                found.push(ImplicitConstructor {
                    name: self.text_of(name).to_owned(),
                    line: name.start_position().row + 1,
                    head,
                });
            }
        }
        found
    }

    fn implicit_head(&self, declaration: Node) -> Option<FunctionHead> {
        match declaration.kind() {
            "struct_item" | "enum_variant" => Some(self.rust_fields(declaration.field("body"))),
            "type_spec" => self.go_fields(declaration.field("type")?),
            "record_declaration" => {
                let list = declaration.field("parameters");
                self.parameters(list.or(declaration.part_of_kind("parameter_list"))?)
            }
            "class_definition" => self.python_fields(declaration),
            "class_declaration" => {
                let has_other_constructor = declaration.parts().into_iter().any(|part| {
                    let is_inherited = matches!(part.kind(), "class_heritage" | "base_clause")
                        && self.text_of(part).starts_with("extends");
                    is_inherited || matches!(part.kind(), "primary_constructor" | "parameter_list")
                });
                (!has_other_constructor).then(FunctionHead::default)
            }
            _ => None,
        }
    }

    fn rust_fields(&self, list: Option<Node>) -> FunctionHead {
        let mut head = FunctionHead::default();
        let Some(list) = list else {
            head.is_property = true;
            return head;
        };
        let mut is_conditional = false;
        for part in list.parts() {
            match part.kind() {
                "attribute_item" => is_conditional |= self.text_of(part).starts_with("#[cfg("),
                "visibility_modifier" => {}
                _ => {
                    let mut field = DeclaredParameter {
                        r#type: self.type_text(part.field("type").unwrap_or(part)),
                        is_optional: std::mem::take(&mut is_conditional),
                        ..DeclaredParameter::default()
                    };
                    if part.kind() == "field_declaration" {
                        field.name = self.text_in(part.field("name")).to_owned();
                        field.passing = Passing::NameOnly;
                    }
                    head.parameters.push(field);
                }
            }
        }
        head
    }

    /// A literal that names no field has to give them all, in order.
    fn go_fields(&self, r#type: Node) -> Option<FunctionHead> {
        let mut head = FunctionHead::default();
        for field in r#type.part_of_kind("field_declaration_list")?.parts() {
            let r#type = field.field("type")?;
            let mut names = field.fields("name");
            if names.is_empty() {
                names.push(r#type);
            }
            for name in names {
                // An embedded `pkg.List[T]` is the field `List`.
                let path = self.text_of(name).split('[').next()?;
                head.parameters.push(DeclaredParameter {
                    name: path.rsplit(['.', '*']).next()?.to_owned(),
                    r#type: self.type_text(r#type),
                    ..DeclaredParameter::default()
                });
            }
        }
        Some(head)
    }

    fn python_fields(&self, class: Node) -> Option<FunctionHead> {
        let decorators = self.decorators(class);
        let dataclass = decorators
            .iter()
            .find(|decorator| DATACLASS_DECORATORS.contains(&decorator_name(decorator)));
        let mut bases: Vec<&str> = Vec::new();
        for base in class.parts_inside("argument_list") {
            let path = self.text_of(base).split('[').next()?;
            bases.extend(path.rsplit('.').next());
        }
        let has_fields = dataclass.is_some()
            || bases.contains(&"NamedTuple")
            || bases.contains(&"BaseModel")
            || (!bases.is_empty() && self.text.contains("pydantic"));
        let mut head = FunctionHead {
            inherits_parameters: bases.iter().any(|base| !EMPTY_BASES.contains(base)),
            ..FunctionHead::default()
        };
        if !has_fields {
            return (!head.inherits_parameters && decorators.is_empty()).then_some(head);
        }
        let options = dataclass.copied().unwrap_or_default();
        if options.contains("init=False") {
            return None;
        }
        let mut are_named_only = head.inherits_parameters || options.contains("kw_only=True");
        for statement in class.field("body")?.parts() {
            let assignment = statement.part_of_kind("assignment").unwrap_or(statement);
            let (Some(name), Some(hint)) = (assignment.field("left"), assignment.field("type"))
            else {
                continue;
            };
            let hint = self.type_text(hint);
            let value = self.text_in(assignment.field("right"));
            are_named_only |= hint.ends_with("KW_ONLY");
            if hint.ends_with("KW_ONLY")
                || hint.contains("ClassVar")
                || value.contains("init=False")
            {
                continue;
            }
            let is_named_only = are_named_only || value.contains("kw_only=True");
            let name = self.text_of(name);
            // Each library has its own rule for a private field.
            if name.starts_with('_') {
                return None;
            }
            head.parameters.push(DeclaredParameter {
                name: name.to_owned(),
                r#type: hint,
                is_optional: !value.is_empty() && !only_describes(value),
                is_position_only: false,
                passing: if is_named_only {
                    Passing::NameOnly
                } else {
                    Passing::Position
                },
            });
        }
        if head.inherits_parameters {
            head.parameters.push(DeclaredParameter {
                passing: Passing::NamedRest,
                ..DeclaredParameter::default()
            });
        }
        Some(head)
    }

    fn text_in(&self, node: Option<Node>) -> &str {
        node.map_or("", |node| self.text_of(node))
    }
}

/// Whether the value of a Python field gives it no default, as `field(repr=False)` and pydantic's `Field(...)` do.
fn only_describes(value: &str) -> bool {
    let arguments = value
        .split_once('(')
        .map_or("", |(_, rest)| rest.trim_start());
    let first = arguments.split([',', ')']).next().unwrap_or_default();
    matches!(decorator_name(value), "field" | "Field")
        && (first.is_empty() || first == "..." || first.contains('='))
        && !value.contains("default")
        && !value.contains("factory")
}
