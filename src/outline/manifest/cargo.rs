//! Reads `Cargo.toml`.

use toml_edit::Item;

use super::model::{Dependency, Manifest, toml, toml_entries, toml_string};

const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

pub(super) fn parse(text: &str) -> Result<Manifest, String> {
    let document = toml(text)?;
    let top = document.as_item();
    let name = toml_string(top, &["package", "name"]);
    let library = toml_string(top, &["lib", "path"]).unwrap_or_else(|| "src/lib.rs".to_owned());

    let mut entry_points = Vec::new();
    if let Some(binaries) = top.get("bin").and_then(Item::as_array_of_tables) {
        for binary in binaries {
            entry_points.extend(binary.get("path").and_then(Item::as_str).map(str::to_owned));
        }
    }
    entry_points.extend(["src/main.rs".to_owned(), library.clone()]);

    let mut holders = vec![top];
    holders.extend(top.get("workspace"));
    for (_, platform) in toml_entries(top, &["target"]) {
        holders.push(platform);
    }
    let mut dependencies = Vec::new();
    for holder in holders {
        for table in DEPENDENCY_TABLES {
            for (key, details) in toml_entries(holder, &[table]) {
                dependencies.push(Dependency {
                    imported_as: key.replace('-', "_"),
                    package: toml_string(details, &["package"]).unwrap_or_else(|| key.to_owned()),
                    folder: toml_string(details, &["path"]),
                });
            }
        }
    }

    let library_name = toml_string(top, &["lib", "name"]).or_else(|| name.clone());
    Ok(Manifest {
        name,
        imported_as: library_name.map(|name| name.replace('-', "_")),
        description: toml_string(top, &["package", "description"]),
        entry_points,
        library: Some(library),
        dependencies,
        ..Manifest::default()
    })
}
