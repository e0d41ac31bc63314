//! For the languages whose expressions are not read: what the text alone says of a name.

use super::builder::Builder;
use super::expr::{Expr, Namespaces, ScopeId, Word};
use super::model::{Meaning, ScopeKind};
use super::syntax::{NodeExt, WordList};
use super::wanted::is_letter;
use tree_sitter::Node;

/// The kind of each node between a variable's name and the block or statement that holds it has one of these.
const PARTS_OF_DECLARATIONS: WordList =
    WordList("declar definition parameter assignment condition_clause subject");

impl<'a> Builder<'a> {
    /// A name is a member after `.`, `->` or `::`, and is called before a bracket.
    pub fn expr_by_punctuation(&self, name: Node) -> Expr {
        if name.child_count() > 0 {
            return Expr::Unknown;
        }
        let before = self.text[..name.start_byte()].trim_end();
        let is_called = self.text[name.end_byte()..].starts_with('(');
        let namespaces = if is_called {
            Namespaces::METHOD.and(Namespaces::TYPE)
        } else if name.kind() == "type_identifier" {
            Namespaces::TYPE
        } else {
            Namespaces::ALL
        };
        let word = self.word(name, namespaces);
        // In `Pool(size = size)` and `Pool(size: size)`, the first name is no variable.
        let after = self.text[name.end_byte()..].trim_start();
        let is_label = before.ends_with(['(', '{', ','])
            && after.starts_with(['=', ':'])
            && !after[1..].starts_with(['=', ':', '>']);
        let expr = if is_label
            || name.kind() == "field_identifier"
            || before.ends_with('.')
            || before.ends_with("->")
            || before.ends_with("::")
        {
            Expr::Unknown.member(word)
        } else {
            Expr::Name(word)
        };
        if is_called { expr.called(None) } else { expr }
    }

    /// The bare name of a type: `Base` of `app.Base<T>(1)`.
    pub fn type_name(&self, node: Node) -> Expr {
        let whole = self.text_of(node);
        let path = whole
            .split(['<', '(', '[', '{', ' ', '\n'])
            .next()
            .unwrap_or(whole);
        let path = path.trim_end_matches(|c| !is_letter(c));
        let name = path.rsplit(|c| !is_letter(c)).next().unwrap_or(path);
        Expr::Name(Word {
            text: name.to_owned(),
            offset: node.start_byte() + path.len() - name.len(),
            namespaces: Namespaces::TYPE,
        })
    }

    /// Declares a type that extends the types which the nodes `bases` name.
    pub fn declare_type(&mut self, node: Node, name: Option<Node>, bases: &[Node]) -> ScopeId {
        let scope = self.declare_holder(ScopeKind::Type, node, name, Namespaces::ALL);
        self.extend(scope, bases);
        scope
    }

    pub fn extend(&mut self, scope: ScopeId, bases: &[Node]) {
        for base in bases {
            let name = self.type_name(*base);
            self.names[scope].bases.push(name);
        }
    }

    /// Declares a parameter or a variable of the present `node`: a field if it stands in a type, and otherwise a local.
    ///
    /// A local surely hides other names only after its value, and inside the block or statement that declares it.
    pub fn declare_variable(&mut self, node: Node<'a>, name: Option<Node>) {
        let Some(name) = name else { return };
        let scope = self.scope_around(name);
        if self.names[scope].kind.has_members() {
            self.declare(scope, name, Namespaces::ALL, Meaning::Value(Expr::Unknown))
                .visible_from = name.end_byte();
            return;
        }
        let mut visible = name.end_byte()..usize::MAX;
        for outer in [node].into_iter().chain(self.ancestors()) {
            // What a loop runs over does not see its variable.
            if outer.kind() == "for_statement" && visible.start == name.end_byte() {
                visible.start = outer.last_part().unwrap_or(outer).start_byte();
            }
            if outer.start_byte() <= self.names[scope].range.start
                && outer.end_byte() >= self.names[scope].range.end
            {
                break;
            }
            if !PARTS_OF_DECLARATIONS
                .words()
                .any(|part| outer.kind().contains(part))
            {
                visible.end = outer.end_byte();
                break;
            }
            if outer.has_token("=") {
                visible.start = outer.end_byte();
            }
        }
        // In C#'s `Color Color`, the name goes on meaning the type too.
        if self.text_of(name).starts_with(char::is_uppercase) {
            visible.end = 0;
        }
        let local = self.declare(
            scope,
            name,
            Namespaces::VALUE,
            Meaning::Value(Expr::Unknown),
        );
        local.visible_from = visible.start;
        local.visible_until = visible.end;
    }
}
