//! Reads PHP's `composer.json`.

use serde_json::Value;

use super::model::{Dependency, Manifest};

pub(super) fn parse(text: &str) -> Result<Manifest, String> {
    let package: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let mut dependencies = Vec::new();
    for table in ["require", "require-dev"] {
        for (name, _) in package[table].as_object().into_iter().flatten() {
            dependencies.push(Dependency {
                imported_as: name.clone(),
                package: name.clone(),
                folder: None,
            });
        }
    }
    let programs = package["bin"].as_array().into_iter().flatten();
    Ok(Manifest {
        name: package["name"].as_str().map(str::to_owned),
        description: package["description"].as_str().map(str::to_owned),
        entry_points: programs
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect(),
        dependencies,
        ..Manifest::default()
    })
}
