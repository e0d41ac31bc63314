//! From a definition in an outline to the bindings that declare it.

use super::project::Project;
use super::resolve::Symbol;
use super::target::Target;
use crate::outline::names::ScopeKind;
use crate::read::definitions::last_word;

/// There are none in a language that notes no such binding.
pub(super) fn symbols_of(project: &Project, target: &Target) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    for declaration in &target.declarations {
        let Some(file) = project.file(&declaration.path) else {
            continue;
        };
        let declares_it = |symbol: &Symbol| {
            let binding = symbol.binding();
            binding.line == declaration.definition.line
                && last_word(&binding.name) == target.word
                && !binding.is_alias()
        };
        let mut on_line: Vec<_> = file
            .names
            .binding_ids()
            .map(|id| Symbol::new(&file, id))
            .filter(declares_it)
            .collect();
        // A parameter may have the name of its function, and a constructor that of its class.
        let is_outer =
            |symbol: &Symbol| symbol.is_member() || symbol.place().kind() == ScopeKind::Module;
        if on_line.iter().any(is_outer) {
            on_line.retain(is_outer);
        }
        let holder = declaration
            .definition
            .parent
            .map(|parent| &declaration.outline.definitions()[parent].name);
        if on_line
            .iter()
            .any(|symbol| Some(symbol.place().name()) == holder.map(String::as_str))
        {
            on_line.retain(|symbol| Some(symbol.place().name()) == holder.map(String::as_str));
        } else if let Some(first) = on_line.first().map(Symbol::place) {
            on_line.retain(|symbol| symbol.place() == first);
        }
        symbols.extend(on_line);
    }
    symbols
}
