//! What the root declares of some types, which are known only by their names.

use std::collections::{BTreeSet, HashMap};

use super::project::Project;
use super::resolve::{FileScope, Resolver, Value};
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::names::{Expr, Meaning, Namespaces, ScopeId, ScopeKind, Word};
use crate::source::Workspace;

/// By their names. A name that nothing in the root declares has no entry.
pub(crate) type DeclaredTypes = HashMap<String, DeclaredType>;

/// Where several types have one name, it tells what holds of any of them.
#[derive(Default)]
pub(crate) struct DeclaredType {
    pub is_interface: bool,
    /// Whether it is another name for a type, as after TypeScript's `type`.
    pub is_alias: bool,
    /// The names of all that it extends or implements, at any remove.
    pub ancestors: Vec<String>,
    /// Whether some of those lie outside the root, so that their own ancestors are not known.
    pub has_foreign_base: bool,
}

/// `names` has each name with a file that uses it. They are looked for at `revision`, or else in the work tree.
pub(crate) fn declared_types(
    workspace: &Workspace,
    revision: Option<&str>,
    names: &BTreeSet<(&RelPath, &str)>,
) -> Result<DeclaredTypes> {
    let mut found = DeclaredTypes::new();
    if names.is_empty() {
        return Ok(found);
    }
    let project = Project::new(workspace, revision)?;
    let resolver = Resolver::new(&project);
    for &(path, name) in names {
        workspace.control.check()?;
        if found.contains_key(name) {
            continue;
        }
        let Some(user) = project.file(path) else {
            continue;
        };
        let namesakes = resolver.types_named(&FileScope::new(&user, ScopeId::FILE), name);
        let mut places = Vec::from_iter(namesakes.into_iter().map(|namesake| namesake.place));
        let word = Word {
            text: name.to_owned(),
            offset: project.text(path).map_or(0, |text| text.len()),
            namespaces: Namespaces::TYPE,
        };
        let meant = resolver.resolve(&user, &Expr::Name(word));
        if meant
            .symbols()
            .any(|symbol| !matches!(symbol.binding().meaning, Meaning::Holder(_)))
        {
            // `type Options = { … }` declares a type of its own, as an interface does.
            match resolver
                .contents(&meant)
                .values
                .first()
                .and_then(Value::place)
            {
                Some(place) if place.name() == name => places.push(place.clone()),
                _ => found.entry(name.to_owned()).or_default().is_alias = true,
            }
        }
        for place in places {
            let known = found.entry(name.to_owned()).or_default();
            let ancestry = resolver.ancestry(&place);
            known.is_interface |= place.kind() == ScopeKind::Interface;
            known.has_foreign_base |= !ancestry.outside.is_empty();
            known.ancestors.extend(ancestry.outside.iter().cloned());
            for ancestor in &ancestry.in_root {
                known.ancestors.push(ancestor.place.name().to_owned());
            }
        }
    }
    Ok(found)
}
