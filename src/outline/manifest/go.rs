//! Reads `go.mod`: a directive on each line, or a directive and a block of its arguments in brackets.

use super::model::{Dependency, Manifest};

pub(super) fn parse(text: &str) -> Result<Manifest, String> {
    let mut manifest = Manifest::default();
    let mut open_block = None;
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or_default();
        let words: Vec<_> = code
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '`']))
            .collect();
        match (open_block, &words[..]) {
            (Some(_), [")"]) => open_block = None,
            (Some(directive), arguments) => read_directive(&mut manifest, directive, arguments),
            (None, [directive, "("]) => open_block = Some(*directive),
            (None, [directive, arguments @ ..]) => {
                read_directive(&mut manifest, directive, arguments);
            }
            (None, []) => {}
        }
    }
    let Some(module) = &manifest.name else {
        return Err("it has no `module` line".to_owned());
    };
    // The last part of the path may be a version, as in `example.com/tool/v2`.
    for name in module.rsplit('/').take(2) {
        manifest.entry_points.extend([
            format!("cmd/{name}/main.go"),
            format!("cmd/{name}/{name}.go"),
            format!("{name}.go"),
        ]);
    }
    manifest.imported_as = manifest.name.clone();
    Ok(manifest)
}

fn read_directive(manifest: &mut Manifest, directive: &str, arguments: &[&str]) {
    let dependency = |module: &str, folder: Option<&str>| Dependency {
        imported_as: module.to_owned(),
        package: module.to_owned(),
        folder: folder.map(str::to_owned),
    };
    match (directive, arguments) {
        ("module", [module]) => manifest.name = Some((*module).to_owned()),
        ("require", [module, _version]) => manifest.dependencies.push(dependency(module, None)),
        // A replacement with no version after it is a folder.
        ("replace", [module, .., "=>", folder]) => {
            manifest.dependencies.push(dependency(module, Some(folder)));
        }
        _ => {}
    }
}
