//! Reads `pyproject.toml`, in the standard form and in Poetry's, and pip's `requirements.txt`.

use toml_edit::Item;

use super::model::{Dependency, Manifest, toml, toml_entries, toml_item, toml_string};

pub(super) fn parse_pyproject(text: &str) -> Result<Manifest, String> {
    let document = toml(text)?;
    let top = document.as_item();
    let field = |key| {
        toml_string(top, &["project", key]).or_else(|| toml_string(top, &["tool", "poetry", key]))
    };
    let name = field("name");
    let imported_as = name.as_deref().map(import_name);

    let mut modules = Vec::from_iter(imported_as.clone());
    for table in [&["project", "scripts"][..], &["tool", "poetry", "scripts"]] {
        for (_, script) in toml_entries(top, table) {
            // A script is `package.module:function`.
            if let Some((module, _)) = script.as_str().and_then(|text| text.split_once(':')) {
                modules.push(module.replace('.', "/"));
            }
        }
    }
    let mut entry_points = Vec::new();
    for module in modules {
        for file in [format!("{module}.py"), format!("{module}/__init__.py")] {
            entry_points.extend([format!("src/{file}"), file]);
        }
    }

    Ok(Manifest {
        name,
        imported_as,
        description: field("description"),
        entry_points,
        dependencies: requirements(top)
            .into_iter()
            .filter_map(dependency)
            .collect(),
        ..Manifest::default()
    })
}

pub(super) fn parse_requirements(text: &str) -> Manifest {
    Manifest {
        dependencies: text.lines().filter_map(dependency).collect(),
        ..Manifest::default()
    }
}

/// The requirements of every group, such as `httpx[http2]>=0.27`.
fn requirements(top: &Item) -> Vec<&str> {
    let mut lists = Vec::from_iter(toml_item(top, &["project", "dependencies"]));
    for table in [
        &["project", "optional-dependencies"][..],
        &["dependency-groups"],
    ] {
        lists.extend(toml_entries(top, table).into_iter().map(|(_, list)| list));
    }
    let mut found = Vec::new();
    for list in lists.into_iter().filter_map(Item::as_array) {
        found.extend(list.iter().filter_map(|each| each.as_str()));
    }
    let mut poetry_groups = Vec::from_iter(toml_item(top, &["tool", "poetry"]));
    for (_, group) in toml_entries(top, &["tool", "poetry", "group"]) {
        poetry_groups.push(group);
    }
    for group in poetry_groups {
        found.extend(
            toml_entries(group, &["dependencies"])
                .into_iter()
                .map(|(name, _)| name),
        );
    }
    found
}

/// `None` for a line that names no package: a comment, an option or a path.
fn dependency(requirement: &str) -> Option<Dependency> {
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.');
    let package = requirement.trim().split(|c| !is_in_name(c)).next()?;
    if !package.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    Some(Dependency {
        imported_as: import_name(package),
        package: package.to_owned(),
        folder: None,
    })
}

/// The module that a distribution has by convention.
fn import_name(package: &str) -> String {
    package.to_lowercase().replace(['-', '.'], "_")
}
