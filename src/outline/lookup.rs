//! Finding definitions by line and by name.

use super::entry::Namesake;
use super::label::without_brackets;
use super::{Definition, Outline};

impl Outline {
    /// The innermost definition whose span holds the line.
    pub(crate) fn enclosing(&self, line: usize) -> Option<&Definition> {
        let begun = self
            .definitions
            .partition_point(|definition| definition.start_line <= line);
        self.lineage(self.definitions[..begun].last()?)
            .find(|definition| line <= definition.end_line)
    }

    /// The same, of those that share the line with no neighbour, and so hold whatever is on it.
    pub(crate) fn sole_enclosing(&self, line: usize) -> Option<&Definition> {
        let inside_out: Vec<_> = self.lineage(self.enclosing(line)?).collect();
        let stands_alone = |definition: &&Definition| {
            self.previous_sibling(definition)
                .is_none_or(|sibling| sibling.end_line < line)
        };
        inside_out.into_iter().rev().take_while(stands_alone).last()
    }

    /// The entry before a definition is its parent, or else its previous sibling or something inside that.
    fn previous_sibling(&self, definition: &Definition) -> Option<&Definition> {
        let before = self
            .definitions
            .element_offset(definition)?
            .checked_sub(1)?;
        self.lineage(&self.definitions[before])
            .find(|other| other.depth == definition.depth)
    }

    /// The name with what holds it, as `Class.method` or `Type::method`. [`Outline::find`] accepts it.
    pub(crate) fn qualified_name(&self, definition: &Definition) -> String {
        if definition.kind == "heading" {
            return definition.name.clone();
        }
        let mut names: Vec<&str> = self.names_outward(definition).collect();
        names.reverse();
        names.join(
            self.language
                .map_or(".", |language| language.entry().separator),
        )
    }

    /// The definitions that `symbol` names, in source order. None of them lies inside another. The ways of writing a
    /// symbol are tried from the most exact to the loosest, and the first that finds anything counts.
    pub(crate) fn find(&self, symbol: &str) -> Vec<&Definition> {
        let symbol = symbol.trim();
        let mut found = self.matching(|definition| self.answers_to(definition, symbol));
        if found.is_empty() {
            found = self.matching(|definition| is_declared_as(definition, symbol));
        }
        if found.is_empty() {
            let plain = without_decoration(symbol);
            found = self.matching(|definition| self.answers_to(definition, &plain));
            keep_overloads_that_fit(&mut found, symbol);
        }
        if found.is_empty() {
            let title = symbol.trim_start_matches('#').trim_start().to_lowercase();
            found = self.matching(|definition| {
                definition.kind == "heading" && definition.name.to_lowercase() == title
            });
        }
        if found.is_empty() {
            found = self.matching(|definition| is_made_by_macro(definition, symbol));
        }
        if found.is_empty() {
            found = self.matching(|definition| self.is_written_natively(definition, symbol));
        }
        // A type's name means the type, not the blocks and tests that are named after it.
        if !found.iter().all(|definition| definition.borrows_its_name()) {
            found.retain(|definition| !definition.borrows_its_name());
        }
        found
    }

    /// The outermost definitions that are `wanted`.
    fn matching(&self, wanted: impl Fn(&Definition) -> bool) -> Vec<&Definition> {
        let mut covered = vec![false; self.definitions.len()];
        let mut found = Vec::new();
        for (index, definition) in self.definitions.iter().enumerate() {
            covered[index] = definition.parent.is_some_and(|parent| covered[parent]);
            if !covered[index] && wanted(definition) {
                covered[index] = true;
                found.push(definition);
            }
        }
        found
    }

    /// The definition, then those around it.
    fn lineage<'a>(&'a self, definition: &'a Definition) -> impl Iterator<Item = &'a Definition> {
        std::iter::successors(Some(definition), |inner| {
            self.definitions.get(inner.parent?)
        })
    }

    fn names_outward<'a>(&'a self, definition: &'a Definition) -> impl Iterator<Item = &'a str> {
        self.lineage(definition)
            .flat_map(|each| std::iter::once(each.name.as_str()).chain(each.owner.as_deref()))
    }

    /// Whether `symbol` is the definition in a notation that only its language has.
    fn is_written_natively(&self, definition: &Definition, symbol: &str) -> bool {
        let namesake = Namesake {
            definition,
            in_file: &self.definitions,
            answers_to: &|name| self.answers_to(definition, name),
        };
        self.language
            .is_some_and(|language| (language.entry().is_native_name)(symbol, &namesake))
    }

    /// Whether `symbol` is a tail of the qualified name. Names may hold separators themselves, as keys do.
    fn answers_to(&self, definition: &Definition, symbol: &str) -> bool {
        let mut rest = symbol;
        for (level, name) in self.names_outward(definition).enumerate() {
            let Some(before) = rest.strip_suffix(name) else {
                let is_tail = name
                    .strip_suffix(rest)
                    .is_some_and(|before| without_separator(before).is_some());
                return is_tail
                    && (level > 0
                        || matches!(definition.kind, "module" | "namespace" | "table" | "view"));
            };
            if before.is_empty() {
                return true;
            }
            match without_separator(before) {
                Some(outer) if !outer.is_empty() => rest = outer,
                _ => return false,
            }
        }
        false
    }
}

/// Keeps the overloads that the parameter list of `symbol` fits, if it has one and any does. Each parameter may be given
/// by its type, its name or both: `add(int, int)`, `add(a, b)`. `run()` is also how people write any function's name, so
/// an empty list picks nothing.
fn keep_overloads_that_fit(found: &mut Vec<&Definition>, symbol: &str) {
    let fits = |definition: &&Definition| {
        let given = parameters(symbol, &definition.name);
        let declared = parameters(&definition.signature, &definition.name);
        let is_among =
            |given: &[&str], declared: &[&str]| given.iter().all(|word| declared.contains(word));
        !given.is_empty()
            && given.len() == declared.len()
            && given.iter().zip(&declared).all(|(a, b)| is_among(a, b))
    };
    if found.iter().any(fits) {
        found.retain(fits);
    }
}

/// The words of each parameter in the brackets after `name`, without those of type arguments.
fn parameters<'a>(text: &'a str, name: &str) -> Vec<Vec<&'a str>> {
    let after_name = text.split_once(name).map_or("", |(_, after)| after);
    let list = after_name.split_once('(').map_or("", |(_, list)| list);
    let mut parameters = vec![Vec::new()];
    let mut depth = 0usize;
    for piece in list.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '_');
        if let (0, false, Some(words)) = (depth, word.is_empty(), parameters.last_mut()) {
            words.push(word);
        }
        match &piece[word.len()..] {
            ")" if depth == 0 => break,
            "," if depth == 0 => parameters.push(Vec::new()),
            "(" | "<" | "[" | "{" => depth += 1,
            ")" | ">" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    parameters.retain(|words| !words.is_empty());
    parameters
}

fn without_separator(text: &str) -> Option<&str> {
    ["::", ".prototype.", ".", "#", "->", " > ", ":", "/", "\\"]
        .iter()
        .find_map(|mark| text.strip_suffix(mark))
}

/// Whether `symbol` is the declaration as an outline shows it: `## Usage`, `impl Display for Point`, `add(int a)`.
fn is_declared_as(definition: &Definition, symbol: &str) -> bool {
    let signature = &definition.signature;
    match definition.kind {
        "heading" => signature == symbol,
        "impl" => {
            without_decoration(signature) == without_decoration(symbol)
                && symbol.starts_with("impl")
        }
        _ => {
            let has_parameters = symbol
                .strip_prefix(&definition.name)
                .is_some_and(|rest| rest.starts_with('('));
            signature == symbol
                || (has_parameters && symbol.ends_with(')') && signature.contains(symbol))
        }
    }
}

/// Whether `symbol` is `inflate` of `PREFIX(inflate)`, or `Grows` or `Buffer.Grows` of `TEST(Buffer, Grows)`.
fn is_made_by_macro(definition: &Definition, symbol: &str) -> bool {
    let call = if definition.name.ends_with(')') {
        &definition.name
    } else {
        &definition.signature
    };
    let Some((name, arguments)) = call.strip_suffix(')').and_then(|call| call.split_once('('))
    else {
        return false;
    };
    let path = arguments.replace(' ', "").replace(',', ".");
    let is_tail = path
        .strip_suffix(symbol)
        .is_some_and(|before| before.is_empty() || before.ends_with('.'));
    definition.kind == "function"
        && !symbol.is_empty()
        && !name.contains(char::is_lowercase)
        && is_tail
}

/// `Type.method` from `(*Type).method`, `Type<T>.method()` or `def method`.
fn without_decoration(symbol: &str) -> String {
    const KEYWORDS: [&str; 12] = [
        "async",
        "class",
        "def",
        "enum",
        "fn",
        "func",
        "function",
        "interface",
        "pub",
        "struct",
        "trait",
        "type",
    ];
    let mut rest = symbol;
    while let Some((_, after)) = rest
        .split_once(' ')
        .filter(|(word, _)| KEYWORDS.contains(word))
    {
        rest = after;
    }
    let mut plain = String::new();
    if let Some((receiver, method)) = rest
        .strip_prefix('(')
        .and_then(|inner| inner.split_once(')'))
    {
        plain = without_brackets(receiver.rsplit([' ', '*']).next().unwrap_or(receiver)) + ".";
        rest = method.trim_start_matches(['.', ' ']);
    }
    plain + &without_brackets(rest.split('(').next().unwrap_or(rest))
}
