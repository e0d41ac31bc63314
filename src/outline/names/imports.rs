//! What the import statements of each language bind.

use tree_sitter::Node;

use super::expression::{Reader, children, is_name, part};
use super::model::{Expr, Family};

const MAX_NESTING: usize = 16;

/// One imported thing.
pub(super) struct Import<'t> {
    /// The name that it gets here, or `None` for all the names of a module.
    pub name: Option<String>,
    pub meaning: Expr,
    /// The identifiers that spell it and its alias.
    pub nodes: Vec<Node<'t>>,
}

pub(super) fn imports<'t>(reader: &Reader, statement: Node<'t>) -> Vec<Import<'t>> {
    let mut found = Imports {
        reader,
        all: Vec::new(),
    };
    match reader.rules.family {
        Family::Python => found.python(statement),
        Family::Script => found.script(statement),
        Family::Rust if statement.kind() == "mod_item" => found.rust_module(statement),
        Family::Rust => found.rust(part(statement, "argument"), None, 0),
        Family::Go => found.go(statement),
        Family::Java => found.java(statement),
    };
    found.all
}

struct Imports<'a, 't> {
    reader: &'a Reader<'a>,
    all: Vec<Import<'t>>,
}

impl<'t> Imports<'_, 't> {
    fn bind(&mut self, name: Node<'t>, alias: Option<Node<'t>>, meaning: Expr) {
        let bound = self.reader.word(alias.unwrap_or(name)).to_owned();
        self.all.push(Import {
            name: Some(bound),
            meaning,
            nodes: [name].into_iter().chain(alias).collect(),
        });
    }

    fn bind_as(&mut self, name: Option<&str>, meaning: Expr) {
        self.all.push(Import {
            name: name.map(str::to_owned),
            meaning,
            nodes: Vec::new(),
        });
    }

    fn python(&mut self, statement: Node<'t>) -> Option<()> {
        let from = part(statement, "module_name")
            .map(|module| Expr::Module(self.reader.word(module).to_owned()));
        for item in children(statement)
            .into_iter()
            .skip(usize::from(from.is_some()))
        {
            let (dotted, alias) = (part(item, "name").unwrap_or(item), part(item, "alias"));
            match (&from, part(dotted, "<")) {
                (Some(module), None) => self.bind_as(None, module.clone()),
                (Some(module), Some(name)) => {
                    self.bind(name, alias, module.clone().member(self.reader.word(name)))
                }
                (None, first) => self.bind(
                    first?,
                    alias,
                    Expr::Module(
                        self.reader
                            .word(alias.map_or(first?, |_| dotted))
                            .to_owned(),
                    ),
                ),
            }
        }
        Some(())
    }

    fn script(&mut self, statement: Node<'t>) -> Option<()> {
        let module =
            part(statement, "source").map(|source| Expr::Module(self.reader.unquoted(source)));
        let words: Vec<_> = statement
            .children(&mut statement.walk())
            .map(|child| child.kind())
            .collect();
        if words.contains(&"default") {
            let name = part(statement, "declaration")
                .and_then(|declared| part(declared, "name"))
                .or(part(statement, "value"));
            self.bind_as(Some("default"), self.reader.expr(name));
        }
        if words.contains(&"*") {
            self.bind_as(None, module.clone()?);
        }
        let mut pending = children(statement);
        while let Some(node) = pending.pop() {
            match node.kind() {
                "import_clause" | "named_imports" | "export_clause" => {
                    pending.extend(children(node))
                }
                "identifier" if statement.kind() == "import_statement" => {
                    self.bind(node, None, module.clone()?.member("default"))
                }
                "namespace_import" | "namespace_export" => {
                    self.bind(part(node, "<")?, None, module.clone()?)
                }
                "import_specifier" | "export_specifier" => {
                    let (name, alias) = (part(node, "name")?, part(node, "alias"));
                    let is_renamed = alias
                        .is_some_and(|alias| self.reader.word(alias) != self.reader.word(name));
                    match &module {
                        Some(module) => {
                            self.bind(name, alias, module.clone().member(self.reader.word(name)))
                        }
                        None if is_renamed => self.bind(name, alias, self.reader.expr(Some(name))),
                        None => {}
                    }
                }
                _ => {}
            }
        }
        Some(())
    }

    fn rust_module(&mut self, item: Node<'t>) -> Option<()> {
        let name = part(item, "name").filter(|_| part(item, "body").is_none())?;
        self.bind(name, None, Expr::Module(self.reader.word(name).to_owned()));
        Some(())
    }

    fn rust(&mut self, tree: Option<Node<'t>>, prefix: Option<&Expr>, depth: usize) -> Option<()> {
        let tree = tree.filter(|_| depth < MAX_NESTING)?;
        match tree.kind() {
            "use_list" => children(tree)
                .into_iter()
                .for_each(|item| _ = self.rust(Some(item), prefix, depth + 1)),
            "scoped_use_list" => {
                let prefix = self.rust_path(part(tree, "path"), prefix);
                self.rust(part(tree, "list"), prefix.as_ref(), depth + 1);
            }
            "use_wildcard" => {
                let module = self.rust_path(part(tree, "<"), prefix)?;
                self.bind_as(None, module);
            }
            _ => {
                let alias = part(tree, "alias");
                let path = alias.and(part(tree, "path")).unwrap_or(tree);
                let (meaning, last) = (
                    self.rust_path(Some(path), prefix)?,
                    part(path, "name").unwrap_or(path),
                );
                match &meaning {
                    Expr::Member(_, name) | Expr::Name(name, _)
                        if last.kind() == "self" && alias.is_none() =>
                    {
                        self.bind_as(Some(&name.clone()), meaning)
                    }
                    _ => self.bind(last, alias, meaning),
                }
            }
        }
        Some(())
    }

    /// The path after `prefix`. Each of its parts is noted, as a use that binds nothing.
    fn rust_path(&mut self, path: Option<Node<'t>>, prefix: Option<&Expr>) -> Option<Expr> {
        let outwards = std::iter::successors(path, |node| part(*node, "path")).take(MAX_NESTING);
        let parts: Vec<_> = outwards
            .map(|node| part(node, "name").unwrap_or(node))
            .collect();
        let mut meaning = prefix.cloned();
        for node in parts.into_iter().rev() {
            let word = self.reader.word(node);
            meaning = Some(match meaning {
                Some(holder) if word == "self" => holder,
                Some(holder) => holder.member(word),
                None => Expr::Name(word.to_owned(), node.start_byte()),
            });
            self.all.push(Import {
                name: Some(String::new()),
                meaning: meaning.clone()?,
                nodes: vec![node],
            });
        }
        meaning
    }

    fn go(&mut self, spec: Node<'t>) -> Option<()> {
        let path = self.reader.unquoted(part(spec, "path")?);
        let is_version = |part: &&str| {
            part.strip_prefix('v')
                .is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let usual = path
            .rsplit('/')
            .find(|part| !is_version(part))?
            .split('.')
            .next()?
            .trim_start_matches("go-");
        let name = part(spec, "name").map_or(usual, |name| self.reader.word(name));
        self.bind_as(
            Some(name).filter(|name| *name != "."),
            Expr::Module(path.clone()),
        );
        Some(())
    }

    fn java(&mut self, statement: Node<'t>) -> Option<()> {
        let path = part(statement, "<").filter(|path| !is_name(*path))?;
        if part(statement, ">")?.kind() == "asterisk" {
            self.bind_as(None, Expr::Module(self.reader.word(path).to_owned()));
        } else {
            let name = part(path, "name")?;
            self.bind(
                name,
                None,
                Expr::Module(self.reader.word(part(path, "scope")?).to_owned())
                    .member(self.reader.word(name)),
            );
        }
        // The type in the middle of a static or a nested import is used too.
        for outer in
            std::iter::successors(Some(path), |node| part(*node, "scope")).take(MAX_NESTING)
        {
            let meaning = Expr::Module(self.reader.word(outer).to_owned());
            self.all.push(Import {
                name: Some(String::new()),
                meaning,
                nodes: vec![part(outer, "name").unwrap_or(outer)],
            });
        }
        Some(())
    }
}
