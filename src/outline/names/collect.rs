//! One walk through a syntax tree, which notes its scopes, its bindings, and the uses of some names.

mod uses;

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Node;

use super::expression::{Reader, children, is_name, part};
use super::imports::imports;
use super::model::{Binding, Expr, Family, Meaning, Names, Scope, ScopeKind};
use super::rules::{self, Field, has};
use crate::outline::bodies::without_idle_bodies;
use crate::outline::grammar::syntax_tree;
use crate::outline::language::Language;

/// What the rules make of one kind of node.
#[derive(Clone, Copy)]
struct Part {
    scope: Option<ScopeKind>,
    value: Option<(Field, Field, Field)>,
    lists_names: bool,
    imports: bool,
}

struct Collector<'a, 't> {
    text: &'a str,
    reader: Option<Reader<'a>>,
    wanted: &'a dyn Fn(&str) -> bool,
    names: Names,
    parts: FxHashMap<u16, Part>,
    /// The nodes around the present one, the outermost first.
    around: Vec<Node<'t>>,
    /// By offset, the identifiers that declare a name, and those in imports with what they mean.
    declaring: FxHashSet<usize>,
    imported: FxHashMap<usize, Expr>,
    /// Python's `global` and `nonlocal` names, by scope.
    outer_names: FxHashSet<(usize, &'a str)>,
}

impl Names {
    /// `None` where the text cannot be parsed.
    pub fn of(language: Language, text: &str, wanted: &dyn Fn(&str) -> bool) -> Option<Self> {
        let text = &*if language.name() == "python" {
            without_idle_bodies(text, wanted)
        } else {
            text.into()
        };
        let tree = syntax_tree(language, text).ok()??;
        let reader = rules::of(language.name()).map(|rules| Reader { rules, text });
        let (parts, around, declaring, imported, outer_names) = Default::default();
        let names = Self {
            family: reader.map(|reader| reader.rules.family),
            ..Self::default()
        };
        let mut collector = Collector {
            text,
            reader,
            wanted,
            names,
            parts,
            around,
            declaring,
            imported,
            outer_names,
        };
        collector.open(ScopeKind::Module, tree.root_node());
        collector.names.scopes[0].range = 0..text.len();
        let mut cursor = tree.walk();
        loop {
            let node = cursor.node();
            collector.enter(node);
            if cursor.goto_first_child() {
                collector.around.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Some(collector.names);
                }
                collector.around.pop();
            }
        }
    }
}

impl<'a, 't> Collector<'a, 't> {
    fn enter(&mut self, node: Node<'t>) {
        if node.child_count() == 0 || node.kind().ends_with("comment") {
            return self.leaf(node);
        }
        let Some(reader) = self.reader.filter(|_| node.is_named()) else {
            return;
        };
        let (rules, kind) = (reader.rules, node.kind());
        let own = *self.parts.entry(node.kind_id()).or_insert_with(|| Part {
            scope: rules
                .scopes
                .iter()
                .find(|(_, kinds)| has(kinds, kind))
                .map(|(scope, _)| *scope),
            value: rules
                .values
                .iter()
                .find(|(kinds, ..)| has(kinds, kind))
                .map(|(_, name, of_type, value)| (*name, *of_type, *value)),
            lists_names: has(rules.name_lists, kind),
            imports: has(rules.imports, kind),
        });
        if own.imports {
            self.import(reader, node);
        }
        if let Some(scope) = own
            .scope
            .filter(|_| kind != "mod_item" || part(node, "body").is_some())
        {
            self.declare(reader, node, scope);
        }
        if let Some(fields) = own.value {
            self.values(reader, node, fields);
        }
        if own.lists_names {
            children(node)
                .into_iter()
                .for_each(|child| self.unknown_values(reader, child, node.start_byte(), true));
        }
        match kind {
            "global_statement" | "nonlocal_statement" => {
                let scope = self.scope_of(node);
                self.outer_names.extend(
                    children(node)
                        .into_iter()
                        .map(|name| (scope, reader.word(name))),
                );
            }
            // An anonymous class of Java.
            "class_body"
                if self
                    .around
                    .last()
                    .is_some_and(|outer| outer.kind() == "object_creation_expression") =>
            {
                let base = reader.expr(self.around.last().and_then(|outer| part(*outer, "type")));
                self.open(ScopeKind::Type, node).bases.push(base);
            }
            _ => {}
        }
    }

    fn scope_of(&self, node: Node) -> usize {
        self.names.scopes_at(node.start_byte()).next().unwrap_or(0)
    }

    fn open(&mut self, kind: ScopeKind, node: Node) -> &mut Scope {
        let parent = self.names.scopes_at(node.start_byte()).next();
        let body_start = part(node, "body").unwrap_or(node).start_byte();
        let (name, owner, bases, globs) = Default::default();
        self.names.scopes.push_mut(Scope {
            kind,
            range: node.byte_range(),
            body_start,
            parent,
            name,
            owner,
            bases,
            globs,
        })
    }

    fn bind(
        &mut self,
        name: &str,
        node: Node,
        scope: usize,
        visible_from: usize,
        meaning: Meaning,
    ) {
        if self.outer_names.contains(&(scope, name)) {
            return;
        }
        let is_generic = self
            .around
            .last()
            .is_some_and(|outer| outer.kind().starts_with("type_parameter"));
        let is_member = self.names.scopes[scope].kind.has_members() && !is_generic;
        let (line, offset) = (node.start_position().row + 1, node.start_byte());
        if !matches!(meaning, Meaning::Alias(_)) {
            self.declaring.insert(offset);
        }
        self.names
            .bindings
            .entry(name.to_owned())
            .or_default()
            .push(Binding {
                scope,
                line,
                offset,
                visible_from,
                is_member,
                meaning,
            });
    }

    fn import(&mut self, reader: Reader, statement: Node) {
        let scope = self.scope_of(statement);
        for import in imports(&reader, statement) {
            for node in &import.nodes {
                self.imported
                    .entry(node.start_byte())
                    .or_insert_with(|| import.meaning.clone());
            }
            match import.name.as_deref() {
                None => self.names.scopes[scope].globs.push(import.meaning),
                Some("") => {}
                Some(name) => self.bind(
                    name,
                    import.nodes.last().copied().unwrap_or(statement),
                    scope,
                    0,
                    Meaning::Alias(import.meaning),
                ),
            }
        }
    }

    /// Opens the scope of a function, a type or a block, and binds its name outside it.
    fn declare(&mut self, reader: Reader, node: Node, mut kind: ScopeKind) {
        if let Some(receiver) = part(node, "receiver") {
            self.open(ScopeKind::Extension, node).owner = reader.expr(Some(receiver));
        }
        let (outer, name) = (
            self.scope_of(node),
            part(node, "name").filter(|name| is_name(*name) && kind != ScopeKind::Block),
        );
        let mut bases = Vec::new();
        if kind.has_members() {
            let mut pending: Vec<_> = children(node)
                .into_iter()
                .filter(|child| has(reader.rules.bases, child.kind()))
                .collect();
            // What an alias stands for, the trait of an `impl`, and what a Go type embeds.
            pending.extend(
                ["value", "trait"]
                    .iter()
                    .filter_map(|field| part(node, field)),
            );
            pending.extend(part(node, "type").filter(|_| kind != ScopeKind::Extension));
            while let Some(base) = pending.pop() {
                match base.kind() {
                    "field_declaration" => {
                        pending.extend(part(base, "type").filter(|_| part(base, "name").is_none()))
                    }
                    "method_elem" | "keyword_argument" | "object_type" | "type_arguments"
                    | "lifetime" => {}
                    list if has(reader.rules.bases, list)
                        || list.ends_with("_list")
                        || list.ends_with("_clause")
                        || has("struct_type interface_type intersection_type", list) =>
                    {
                        kind = if list == "interface_type" {
                            ScopeKind::Interface
                        } else {
                            kind
                        };
                        pending.extend(children(base).into_iter().rev());
                    }
                    _ => bases.push(reader.expr(Some(base))),
                }
            }
        }
        if bases.iter().any(|base| matches!(base, Expr::Name(name, _) | Expr::Member(_, name) if name == "Protocol")) {
            kind = ScopeKind::Interface;
        }
        let (index, scope) = (self.names.scopes.len(), self.open(kind, node));
        (scope.bases, scope.name) = (bases, name.map_or("", |name| reader.word(name)).to_owned());
        if kind == ScopeKind::Extension {
            scope.owner = reader.expr(part(node, "type"));
        }
        let Some(name) = name else { return };
        if node.kind() == "constructor_declaration" {
            self.declaring.insert(name.start_byte());
            return;
        }
        let returns = reader.expr(part(node, reader.rules.returns)).called();
        let before = node
            .prev_named_sibling()
            .map_or("", |decorator| reader.word(decorator));
        let is_getter = node
            .children(&mut node.walk())
            .any(|word| word.kind() == "get")
            || (before.starts_with('@') && before.ends_with("property"));
        let meaning = match kind {
            ScopeKind::Function if is_getter => Meaning::Value(returns),
            ScopeKind::Function => {
                let listed = part(node, "parameters")
                    .map(children)
                    .filter(|_| reader.rules.family == Family::Java);
                let fixed =
                    listed.filter(|all| all.iter().all(|each| each.kind() != "spread_parameter"));
                Meaning::Function {
                    returns,
                    parameters: fixed.map(|all| all.len()),
                }
            }
            _ => Meaning::Holder(index),
        };
        // The name of a function expression holds only inside it.
        let home = if has("function_expression", node.kind()) {
            index
        } else {
            outer
        };
        self.bind(reader.word(name), name, home, 0, meaning);
    }

    fn values(
        &mut self,
        reader: Reader,
        node: Node,
        (pattern, of_type, value): (Field, Field, Field),
    ) {
        let outer = self.around.last().copied().unwrap_or(node);
        let (kind, family) = (node.kind(), reader.rules.family);
        let declared = part(node, of_type).or_else(|| {
            part(outer, "type").filter(|_| family == Family::Java && kind == "variable_declarator")
        });
        let meaning = match declared.filter(|declared| reader.word(*declared) != "var") {
            Some(declared) if kind == "type_parameter" => reader.expr(Some(declared)),
            Some(declared) => reader.expr(Some(declared)).called(),
            None if family == Family::Java && kind != "enhanced_for_statement" => {
                reader.expr(part(node, "value"))
            }
            None => reader.expr(part(node, value)),
        };
        let scope = self.scope_of(node);
        let own = &self.names.scopes[scope];
        let visible_from = match () {
            () if kind.contains("type_parameter")
                || kind == "for_in_clause"
                || has("const_item static_item", kind) =>
            {
                0
            }
            () if own.kind == ScopeKind::Module
                || (own.kind.has_members() && family != Family::Python) =>
            {
                0
            }
            () if kind == "match_arm" || own.range == node.byte_range() => own
                .body_start
                .max(part(node, pattern).map_or(0, |pattern| pattern.start_byte())),
            () if family == Family::Python && kind.ends_with("parameter") => own.body_start,
            () => part(node, "body").map_or(node.end_byte(), |body| body.start_byte()),
        };
        let patterns: Vec<_> = match pattern {
            "<" => part(node, pattern).into_iter().collect(),
            field => node
                .children_by_field_name(field, &mut node.walk())
                .collect(),
        };
        for pattern in patterns {
            // Go's `value, err := f()` gives the first its type.
            let first = if pattern.kind() == "expression_list" {
                part(pattern, "<").unwrap_or(pattern)
            } else {
                pattern
            };
            let inside = part(first, ">").filter(|_| {
                first.kind() == "tuple_struct_pattern"
                    && ["Some(", "Ok("]
                        .iter()
                        .any(|start| reader.word(first).starts_with(start))
            });
            let (first, meaning) = inside.map_or((first, meaning.clone()), |inner| {
                (inner, Expr::Unwrapped(Box::new(meaning.clone())))
            });
            let own_type = self
                .names
                .scopes_at(node.start_byte())
                .find(|index| self.names.scopes[*index].kind == ScopeKind::Type);
            if is_name(first) && !self.is_rust_constant(reader, first, kind) {
                let meaning_of = || {
                    if is_required(&meaning) {
                        Meaning::Alias(meaning.clone())
                    } else {
                        Meaning::Value(meaning.clone())
                    }
                };
                self.bind(reader.word(first), first, scope, visible_from, meaning_of());
                // A parameter of a TypeScript constructor that also declares a field.
                if let Some(own_type) = own_type.filter(|_| {
                    kind.ends_with("_parameter")
                        && ["private", "public", "protected", "readonly"]
                            .iter()
                            .any(|word| reader.word(node).split(' ').next() == Some(word))
                }) {
                    self.bind(reader.word(first), first, own_type, 0, meaning_of());
                }
            } else if let Some((own_type, field)) = own_type.zip(part(first, "attribute")) {
                if part(first, "object").is_some_and(|holder| reader.word(holder) == "self") {
                    self.bind(
                        reader.word(field),
                        field,
                        own_type,
                        usize::MAX,
                        Meaning::Value(meaning),
                    );
                    self.declaring.remove(&field.start_byte());
                }
            } else if first.kind() == "object_pattern" {
                self.destructure(reader, first, &meaning, scope, visible_from);
            }
            self.unknown_values(reader, pattern, visible_from, false);
        }
    }

    /// In a pattern, Rust takes such a name for a variant or a constant.
    fn is_rust_constant(&self, reader: Reader, name: Node, kind: &str) -> bool {
        reader.rules.family == Family::Rust
            && !has(
                "const_item static_item type_parameter associated_type",
                kind,
            )
            && reader.word(name).starts_with(char::is_uppercase)
    }

    /// `{a, b: c} = holder` uses the members `a` and `b`.
    fn destructure(
        &mut self,
        reader: Reader,
        pattern: Node,
        holder: &Expr,
        scope: usize,
        visible_from: usize,
    ) {
        for item in children(pattern) {
            let key = part(item, "key").or(part(item, "left")).unwrap_or(item);
            let name = part(item, "value").unwrap_or(key);
            if is_name(key) {
                let meaning = holder.clone().member(reader.word(key));
                self.imported.insert(key.start_byte(), meaning.clone());
                if is_name(name) {
                    let meaning = if is_required(&meaning) {
                        Meaning::Alias(meaning)
                    } else {
                        Meaning::Value(meaning)
                    };
                    self.bind(reader.word(name), name, scope, visible_from, meaning);
                    self.declaring.insert(name.start_byte());
                }
            }
        }
    }

    /// Binds the names of a pattern that have no binding yet.
    fn unknown_values(
        &mut self,
        reader: Reader,
        pattern: Node,
        visible_from: usize,
        in_list: bool,
    ) {
        let (scope, mut pending) = (self.scope_of(pattern), vec![pattern]);
        while let Some(node) = pending.pop() {
            let kind = node.kind();
            if is_name(node) {
                let is_bound = self.declaring.contains(&node.start_byte())
                    || (!in_list
                        && node == pattern
                        && !kind.starts_with("shorthand")
                        && self.is_bound_at(reader, node));
                if !is_bound
                    && kind != "field_identifier"
                    && !self.is_rust_constant(reader, node, "")
                {
                    self.bind(
                        reader.word(node),
                        node,
                        scope,
                        visible_from,
                        Meaning::Value(Expr::Unknown),
                    );
                }
            } else if kind.ends_with("pattern")
                || has("pattern_list expression_list as_pattern_target tuple", kind)
            {
                let is_part = |child: &Node| {
                    ["type", "right", "key", "condition"]
                        .iter()
                        .all(|field| part(node, field) != Some(*child))
                };
                pending.extend(children(node).into_iter().filter(is_part));
            }
        }
    }

    fn is_bound_at(&self, reader: Reader, name: Node) -> bool {
        self.names
            .bound(reader.word(name))
            .last()
            .is_some_and(|binding| binding.offset == name.start_byte())
    }
}

/// Whether it is what `require` gives, or a member of that.
fn is_required(meaning: &Expr) -> bool {
    match meaning {
        Expr::Member(holder, _) => matches!(**holder, Expr::Module(_)),
        other => matches!(other, Expr::Module(_)),
    }
}
