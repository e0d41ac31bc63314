//! What a language uses to note the scopes and bindings of a file, while its syntax tree is walked from the top down.

use std::cell::Cell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::expr::{Argument, Expr, Namespaces, ScopeId, Word};
use super::model::{
    Binding, BindingId, LexicalScope, Meaning, Names, Reach, ScopeKind, Signature, UseKind,
};
use super::syntax::NodeExt;
use super::wanted::is_letter;

/// An expression that nests deeper is unknown from there on.
const MAX_DEPTH: usize = 32;
/// In a longer list, no argument is matched with its parameter.
const MAX_ARGUMENTS: usize = 64;

pub(crate) type ExprReader = fn(&Builder, Node) -> Expr;

pub(crate) struct Builder<'a> {
    pub text: &'a str,
    pub names: Names,
    /// The nodes around the present one, the outermost first.
    pub(super) around: Vec<Node<'a>>,
    /// By offset, the names that declare a binding.
    pub(super) declarations: FxHashMap<usize, BindingId>,
    /// By offset, the names that refer to something which the expression around them does not show.
    pub(super) references: FxHashMap<usize, NotedReference>,
    /// By its text, what a member such as `self.pool` has been tested to be, and the bytes in which that may hold.
    narrowed: FxHashMap<&'a str, Vec<(Range<usize>, Expr)>>,
    read_expr: ExprReader,
    depth: Cell<usize>,
}

pub(crate) struct NotedReference {
    pub refers_to: Vec<Expr>,
    pub kind: UseKind,
    pub arguments: Option<usize>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(text: &'a str, root: Node, read_expr: ExprReader) -> Self {
        let mut builder = Self {
            text,
            names: Names::default(),
            around: Vec::new(),
            declarations: FxHashMap::default(),
            references: FxHashMap::default(),
            narrowed: FxHashMap::default(),
            read_expr,
            depth: Cell::new(0),
        };
        builder.open(ScopeKind::Module, root);
        builder.names[ScopeId::FILE].range = 0..text.len();
        builder
    }

    /// The text of a node, which is empty if there is none.
    pub fn text_of<'t>(&self, node: impl Into<Option<Node<'t>>>) -> &'a str {
        node.into().map_or("", |node| &self.text[node.byte_range()])
    }

    pub fn unquoted(&self, string: Node) -> String {
        self.text_of(string)
            .trim_matches(['"', '\'', '`'])
            .to_owned()
    }

    /// The name that a node spells, without the quotes of a key or the `r#` of a raw identifier.
    pub fn word(&self, node: Node, namespaces: Namespaces) -> Word {
        let whole = self.text_of(node);
        let name = whole
            .trim_start_matches("r#")
            .trim_start_matches(['"', '\'', '`']);
        Word {
            text: name.trim_end_matches(['"', '\'', '`']).to_owned(),
            offset: node.end_byte() - name.len(),
            namespaces,
        }
    }

    /// The node so many `levels` above the present one. Its parent is level 1.
    pub fn ancestor(&self, levels: usize) -> Option<Node<'a>> {
        self.around
            .get(self.around.len().checked_sub(levels)?)
            .copied()
    }

    pub fn ancestor_kind(&self, levels: usize) -> &'a str {
        self.ancestor(levels).map_or("", |node| node.kind())
    }

    /// The nodes around the present one, the innermost first.
    pub fn ancestors(&self) -> impl Iterator<Item = Node<'a>> {
        self.around.iter().rev().copied()
    }

    /// What an expression or a type refers to, as the language reads it.
    pub fn expr<'t>(&self, node: impl Into<Option<Node<'t>>>) -> Expr {
        let depth = self.depth.get();
        match node.into() {
            Some(node) if depth < MAX_DEPTH => {
                self.depth.set(depth + 1);
                let expr = (self.read_expr)(self, node);
                self.depth.set(depth);
                expr
            }
            _ => Expr::Unknown,
        }
    }

    /// The member `name` of what `holder` refers to.
    pub fn member(&self, holder: Expr, name: Option<Node>, namespaces: Namespaces) -> Expr {
        match name {
            Some(name) => holder.member(self.word(name, namespaces)),
            None => Expr::Unknown,
        }
    }

    /// A value of the type that `callee` declares for one of the `arguments` of a call.
    pub fn expected_by(&self, callee: Expr, arguments: Node, argument: Node) -> Expr {
        if arguments.named_child_count() > MAX_ARGUMENTS {
            return Expr::Unknown;
        }
        match arguments.parts().iter().position(|each| *each == argument) {
            Some(index) => callee.parameter(Argument::Position(index)),
            None => Expr::Unknown,
        }
    }

    /// The innermost scope that has been opened around a node.
    pub fn scope_around(&self, node: Node) -> ScopeId {
        self.names
            .scopes_at(node.start_byte())
            .next()
            .unwrap_or(ScopeId::FILE)
    }

    /// The innermost such scope whose kind passes `test`.
    pub fn enclosing(&self, node: Node, test: impl Fn(ScopeKind) -> bool) -> Option<ScopeId> {
        self.names
            .scopes_at(node.start_byte())
            .find(|id| test(self.names[*id].kind))
    }

    /// Opens a scope that spans `node`. Scopes must be opened in the order of their starts.
    pub fn open(&mut self, kind: ScopeKind, node: Node) -> ScopeId {
        let id = ScopeId(self.names.scopes.len());
        let parent = (id != ScopeId::FILE).then(|| self.scope_around(node));
        self.names.scopes.push(LexicalScope {
            kind,
            range: node.byte_range(),
            body_start: node.field("body").unwrap_or(node).start_byte(),
            outside: 0..0,
            parent,
            name: String::new(),
            line: node.start_position().row + 1,
            owner: Expr::Unknown,
            bases: Vec::new(),
            globs: Vec::new(),
            globs_compete: false,
            constructors: Vec::new(),
            bound: FxHashMap::default(),
        });
        id
    }

    /// Opens the scope of members that are added to the type `owner`.
    pub fn open_extension(&mut self, node: Node, owner: Expr) -> ScopeId {
        let id = self.open(ScopeKind::Extension, node);
        if let Some(word) = owner.head().last_word() {
            self.names[id].name = word.text.clone();
            self.names
                .extensions
                .entry(word.text.clone())
                .or_default()
                .push(id);
        }
        self.names[id].owner = owner;
        id
    }

    /// Opens the scope of a type or a module, and declares its name, if it has one, in the scope around it.
    pub fn declare_holder(
        &mut self,
        kind: ScopeKind,
        node: Node,
        name: Option<Node>,
        namespaces: Namespaces,
    ) -> ScopeId {
        let outer = self.scope_around(node);
        let id = self.open(kind, node);
        if let Some(name) = name {
            self.names[id].name = self.word(name, namespaces).text;
            self.names[id].line = name.start_position().row + 1;
            self.declare(outer, name, namespaces, Meaning::Holder(id));
        }
        id
    }

    /// Opens the scope of a function, and declares its name, if it has one, in the scope around it.
    pub fn declare_function(
        &mut self,
        node: Node,
        name: Option<Node>,
        namespaces: Namespaces,
        mut signature: Signature,
    ) -> ScopeId {
        let whole = self.text_of(node);
        let head = whole.split(['{', ';']).next().unwrap_or(whole);
        signature.says_override = head.contains("@Override")
            || head.split(|c| !is_letter(c)).any(|word| word == "override");
        if let Some(name) = name {
            self.declare(
                self.scope_around(node),
                name,
                namespaces,
                Meaning::function(signature),
            );
        }
        self.open(ScopeKind::Function, node)
    }

    /// Notes that the binding made last is a constructor of its type.
    pub fn mark_constructor(&mut self) {
        if let Some(binding) = self.names.bindings.last() {
            let scope = binding.scope;
            let id = BindingId(self.names.bindings.len() - 1);
            self.names[scope].constructors.push(id);
        }
    }

    /// Notes that some code cannot see the member which this name declares.
    pub fn mark_private(&mut self, name: Option<Node>) {
        let offset = name.map(|name| self.word(name, Namespaces::ALL).offset);
        if let Some(id) = offset.and_then(|offset| self.declarations.get(&offset)) {
            self.names[*id].is_private = true;
        }
    }

    /// Binds the name that a node spells, and notes that this occurrence of it is the declaration.
    pub fn declare(
        &mut self,
        scope: ScopeId,
        name: Node,
        namespaces: Namespaces,
        meaning: Meaning,
    ) -> &mut Binding {
        let word = self.word(name, namespaces);
        self.declarations
            .insert(word.offset, BindingId(self.names.bindings.len()));
        self.bind(scope, &word.text, name, namespaces, meaning)
    }

    /// Binds `name` on the line of `node`, with no occurrence that declares it. It is visible throughout its scope.
    pub fn bind(
        &mut self,
        scope: ScopeId,
        name: &str,
        node: Node,
        namespaces: Namespaces,
        meaning: Meaning,
    ) -> &mut Binding {
        let id = BindingId(self.names.bindings.len());
        self.names[scope]
            .bound
            .entry(name.to_owned())
            .or_default()
            .push(id);
        let reach = if self.names[scope].kind.has_members() {
            Reach::Member
        } else {
            Reach::Lexical
        };
        self.names.bindings.push_mut(Binding {
            name: name.to_owned(),
            scope,
            line: node.start_position().row + 1,
            visible_from: 0,
            visible_until: usize::MAX,
            is_conditional: false,
            is_type_parameter: false,
            is_private: false,
            namespaces,
            reach,
            meaning,
        })
    }

    /// What stands before the dot of a member, with all that a test of its type has shown that it may be.
    pub fn receiver(&self, node: Option<Node>) -> Expr {
        let declared = self.expr(node);
        let (Some(node), Some(tests)) = (node, self.narrowed.get(self.text_of(node))) else {
            return declared;
        };
        let mut choices = vec![declared];
        for (range, value) in tests.iter().rev().take(MAX_DEPTH) {
            if range.contains(&node.start_byte()) {
                choices.push(value.clone());
            }
        }
        Expr::Either(choices)
    }

    /// Notes one more value that a variable or a member may hold, as after an assignment or a test of its type.
    pub fn may_also_hold(&mut self, name: Node, value: Expr) {
        let text = self.text_of(name);
        if name.child_count() > 0 {
            let function = self.enclosing(name, |kind| kind == ScopeKind::Function);
            let range = self.names[function.unwrap_or(ScopeId::FILE)].range.clone();
            self.narrowed.entry(text).or_default().push((range, value));
            return;
        }
        let mut around = self
            .names
            .scopes_at(name.start_byte())
            .filter(|id| !self.names[*id].kind.has_members());
        let nearest = around.find_map(|id| self.names.bound(id, text).first().copied());
        drop(around);
        if let Some(variable) = nearest.map(|id| &self.names[id])
            && variable.is_variable()
        {
            let (scope, namespaces) = (variable.scope, variable.namespaces);
            self.bind(scope, text, name, namespaces, Meaning::Value(value))
                .visible_from = usize::MAX;
        }
    }

    /// Declares a type parameter, which has the members of its `bound` and is no member itself.
    pub fn declare_type_parameter(&mut self, name: Node, bound: Expr) {
        let scope = self.scope_around(name);
        let parameter = self.declare(scope, name, Namespaces::TYPE, Meaning::Value(bound));
        parameter.reach = Reach::Lexical;
        parameter.is_type_parameter = true;
    }

    /// Notes that a name refers to `expr`, whatever the expression around it would say.
    pub fn refer(&mut self, name: Node, expr: Expr, kind: UseKind) -> &mut NotedReference {
        let offset = self.word(name, Namespaces::ALL).offset;
        let noted = self.references.entry(offset).or_insert(NotedReference {
            refers_to: Vec::new(),
            kind,
            arguments: None,
        });
        noted.refers_to.push(expr);
        noted
    }

    /// Binds what an import brings in under `alias`, or else under its own `name`.
    pub fn import(&mut self, name: Node, alias: Option<Node>, imported: Expr) -> &mut Binding {
        self.refer(name, imported.clone(), UseKind::Import);
        if let Some(alias) = alias {
            self.refer(alias, imported.clone(), UseKind::Import);
        }
        let local = alias.unwrap_or(name);
        let text = self.word(local, Namespaces::ALL).text;
        let scope = self.scope_around(local);
        self.bind(
            scope,
            &text,
            local,
            Namespaces::ALL,
            Meaning::Alias(imported),
        )
    }
}
