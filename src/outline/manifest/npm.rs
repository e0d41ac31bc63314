//! Reads `package.json`, and the `tsconfig.json` or `jsconfig.json` that says what a bare import means.

use serde_json::Value;

use super::model::{Dependency, Manifest, PathMapping};

const DEPENDENCY_TABLES: [&str; 4] = [
    "dependencies",
    "devDependencies",
    "peerDependencies",
    "optionalDependencies",
];
/// The fields that name a package's main file, the likeliest to be source first.
const MAIN_FIELDS: [&str; 4] = ["source", "main", "module", "types"];
/// The folders into which a build puts what it makes of `src`.
const BUILD_FOLDERS: [&str; 4] = ["dist/", "build/", "lib/", "out/"];

pub(super) fn parse_package(text: &str) -> Result<Manifest, String> {
    let package: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let mut exports = mappings(&package["exports"]);
    if !exports.iter().any(|each| each.pattern.starts_with('.')) {
        // Without subpaths, all of `exports` describes the package itself.
        exports = vec![PathMapping {
            pattern: ".".to_owned(),
            targets: strings_in(&package["exports"]),
        }];
    }
    let main_fields = MAIN_FIELDS.iter();
    exports.push(PathMapping {
        pattern: ".".to_owned(),
        targets: main_fields
            .flat_map(|field| strings_in(&package[field]))
            .collect(),
    });

    let mut published = strings_in(&package["bin"]);
    published.extend(exports.iter().flat_map(|each| each.apply(".")));
    published.push("src/index.js".to_owned());
    let mut entry_points = Vec::new();
    for file in published {
        let stem = Manifest::source_stem(&file);
        entry_points.extend([file, format!("{stem}.ts"), format!("{stem}.js")]);
    }

    let name = package["name"].as_str().map(str::to_owned);
    Ok(Manifest {
        imported_as: name.clone(),
        name,
        description: package["description"].as_str().map(str::to_owned),
        entry_points,
        dependencies: dependencies(&package),
        exports,
        aliases: mappings(&package["imports"]),
        ..Manifest::default()
    })
}

pub(super) fn parse_tsconfig(text: &str) -> Result<Manifest, String> {
    let config: Value = jsonc_parser::parse_to_serde_value(text, &Default::default())
        .map_err(|error| error.to_string())?;
    let options = &config["compilerOptions"];
    Ok(Manifest {
        aliases: mappings(&options["paths"]),
        base_folder: options["baseUrl"].as_str().map(str::to_owned),
        extends: strings_in(&config["extends"]),
        ..Manifest::default()
    })
}

impl Manifest {
    /// The source that a published file was probably built from, without an extension: `src/cli` for `./dist/cli.d.ts`.
    pub(crate) fn source_stem(published: &str) -> String {
        let path = published.trim_start_matches("./");
        let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
        let stem_end = path[name_start..]
            .find('.')
            .map_or(path.len(), |dot| name_start + dot);
        let stem = &path[..stem_end];
        match BUILD_FOLDERS
            .iter()
            .find_map(|folder| stem.strip_prefix(folder))
        {
            Some(inside) => format!("src/{inside}"),
            None => stem.to_owned(),
        }
    }
}

fn dependencies(package: &Value) -> Vec<Dependency> {
    let mut found = Vec::new();
    for table in DEPENDENCY_TABLES {
        for (name, version) in package[table].as_object().into_iter().flatten() {
            let version = version.as_str().unwrap_or_default();
            let (protocol, rest) = version.split_once(':').unwrap_or_default();
            let mut dependency = Dependency {
                imported_as: name.clone(),
                package: name.clone(),
                folder: None,
            };
            if matches!(protocol, "file" | "link" | "portal") || rest.starts_with('.') {
                dependency.folder = Some(rest.to_owned());
            } else if matches!(protocol, "npm" | "workspace")
                && let Some((package, _version)) = rest.rsplit_once('@')
                && !package.is_empty()
            {
                // `"old": "npm:new@2"` imports `new` as `old`.
                dependency.package = package.to_owned();
            }
            found.push(dependency);
        }
    }
    found
}

fn mappings(table: &Value) -> Vec<PathMapping> {
    let entries = table.as_object().into_iter().flatten();
    let mapping = |(pattern, targets): (&String, &Value)| PathMapping {
        pattern: pattern.clone(),
        targets: strings_in(targets),
    };
    entries.map(mapping).collect()
}

/// Every string in a value, at any depth. An export nests them under conditions such as `import` and `types`.
fn strings_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(entries) => entries.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}
