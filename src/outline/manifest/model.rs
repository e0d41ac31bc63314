//! The one form into which every manifest is read. Paths in it count from the manifest's own folder.

#[derive(Clone, Debug, Default)]
pub(crate) struct Manifest {
    /// As its registry knows it: `my-app`, `@scope/ui`, or a Go module's path.
    pub name: Option<String>,
    /// As code spells it in an import: `my_app`.
    pub imported_as: Option<String>,
    pub description: Option<String>,
    /// The files at which its code may begin. They need not exist.
    pub entry_points: Vec<String>,
    /// The root file of a Cargo package's library.
    pub library: Option<String>,
    pub dependencies: Vec<Dependency>,
    /// What other packages can import from an npm package, with `.` for the package itself.
    pub exports: Vec<PathMapping>,
    /// What its own files can import by another name: `imports` of `package.json`, and `paths` of `tsconfig.json`.
    pub aliases: Vec<PathMapping>,
    /// `baseUrl` of `tsconfig.json`: the folder from which bare imports and `aliases` count.
    pub base_folder: Option<String>,
    /// The files whose settings a `tsconfig.json` inherits.
    pub extends: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Dependency {
    /// The first part of an import of it. It differs from `package` where the dependency is renamed.
    pub imported_as: String,
    pub package: String,
    /// Where it lies, if it comes from a folder and not from a registry.
    pub folder: Option<String>,
}

/// A pattern with at most one `*`, and the paths that it stands for: `@/*` and `src/*`.
#[derive(Clone, Debug)]
pub(crate) struct PathMapping {
    pub pattern: String,
    pub targets: Vec<String>,
}

impl PathMapping {
    /// The paths that `specifier` stands for, which are none if the pattern does not match it.
    pub fn apply(&self, specifier: &str) -> Vec<String> {
        let matched = match self.pattern.split_once('*') {
            Some((before, after)) => specifier
                .strip_prefix(before)
                .and_then(|rest| rest.strip_suffix(after)),
            None if specifier == self.pattern => Some(""),
            None => None,
        };
        let Some(matched) = matched else {
            return Vec::new();
        };
        self.targets
            .iter()
            .map(|target| target.replace('*', matched))
            .collect()
    }
}

/// A TOML document, or its parser's complaint on one line.
pub(super) fn toml(text: &str) -> Result<toml_edit::DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let complaint = error.message().lines().next();
        complaint.unwrap_or("invalid TOML").to_owned()
    })
}

/// The item that `keys` lead to from `item`.
pub(super) fn toml_item<'a>(
    item: &'a toml_edit::Item,
    keys: &[&str],
) -> Option<&'a toml_edit::Item> {
    keys.iter().try_fold(item, |item, key| item.get(key))
}

pub(super) fn toml_string(item: &toml_edit::Item, keys: &[&str]) -> Option<String> {
    Some(toml_item(item, keys)?.as_str()?.to_owned())
}

/// The keys and values of the table that `keys` lead to, which are none if there is no such table.
pub(super) fn toml_entries<'a>(
    item: &'a toml_edit::Item,
    keys: &[&str],
) -> Vec<(&'a str, &'a toml_edit::Item)> {
    let table = toml_item(item, keys).and_then(toml_edit::Item::as_table_like);
    table.map_or_else(Vec::new, |table| table.iter().collect())
}
