//! What a package manager's manifest says: the package's name, where its code begins, and what it depends on.
//!
//! Each format is one file here, and is read by a real parser into the one [`Manifest`] type. Listings use it to describe
//! packages, and references to tell where an import leads.

mod cargo;
mod composer;
mod go;
mod maven;
mod model;
mod npm;
mod python;

pub(crate) use model::Manifest;

type ManifestParser = fn(&str) -> Result<Manifest, String>;

/// The files that declare a package.
const PACKAGE_FORMATS: [(&str, ManifestParser); 6] = [
    ("Cargo.toml", cargo::parse),
    ("composer.json", composer::parse),
    ("go.mod", go::parse),
    ("package.json", npm::parse_package),
    ("pom.xml", maven::parse),
    ("pyproject.toml", python::parse_pyproject),
];

impl Manifest {
    /// Whether a file of this name declares a package, as `Cargo.toml` does and `tsconfig.json` does not.
    pub(crate) fn declares_package(file_name: &[u8]) -> bool {
        PACKAGE_FORMATS
            .iter()
            .any(|(name, _)| name.as_bytes() == file_name)
    }

    /// `None` if no manifest has such a name, and the parser's complaint if the text is malformed.
    ///
    /// Any other `.json` file is read as a `tsconfig.json`, since those extend each other under any name.
    pub(crate) fn parse(file_name: &[u8], text: &str) -> Option<Result<Self, String>> {
        let text = text.trim_start_matches('\u{feff}');
        for (name, parse) in PACKAGE_FORMATS {
            if name.as_bytes() == file_name {
                return Some(parse(text));
            }
        }
        if file_name.ends_with(b".json") {
            return Some(npm::parse_tsconfig(text));
        }
        if file_name.starts_with(b"requirements") && file_name.ends_with(b".txt") {
            return Some(Ok(python::parse_requirements(text)));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::model::Dependency;
    use super::*;

    fn parsed(name: &str, text: &str) -> Manifest {
        Manifest::parse(name.as_bytes(), text).unwrap().unwrap()
    }

    fn dependencies(manifest: &Manifest) -> Vec<String> {
        let describe = |each: &Dependency| match &each.folder {
            Some(folder) => format!("{}={} in {folder}", each.imported_as, each.package),
            None => format!("{}={}", each.imported_as, each.package),
        };
        manifest.dependencies.iter().map(describe).collect()
    }

    #[test]
    fn cargo_gives_renamed_and_local_dependencies() {
        let manifest = parsed(
            "Cargo.toml",
            "[package]\nname    = 'my-app' # aligned\n[lib]\npath = 'lib/top.rs'\n\
             [dependencies]\ndb = { package = 'my-db', path = '../db' }\n\
             [target.'cfg(unix)'.dev-dependencies]\nserde-json = '1'\n",
        );
        assert_eq!(manifest.name.as_deref(), Some("my-app"));
        assert_eq!(manifest.imported_as.as_deref(), Some("my_app"));
        assert_eq!(manifest.library.as_deref(), Some("lib/top.rs"));
        assert_eq!(
            dependencies(&manifest),
            ["db=my-db in ../db", "serde_json=serde-json"]
        );
    }

    #[test]
    fn go_looks_through_comments_quotes_and_blocks() {
        let manifest = parsed(
            "go.mod",
            "module \"a.io/m\" // Deprecated\nrequire (\n\tb.io/x v1.0.0 // indirect\n)\nreplace b.io/y v1.0.0 => ./y\n",
        );
        assert_eq!(manifest.name.as_deref(), Some("a.io/m"));
        assert_eq!(
            dependencies(&manifest),
            ["b.io/x=b.io/x", "b.io/y=b.io/y in ./y"]
        );
    }

    #[test]
    fn a_tsconfig_may_have_comments_and_trailing_commas() {
        let manifest = parsed(
            "tsconfig.app.json",
            r#"{ /* c */ "extends": "../base", "compilerOptions": { "paths": { "@/*": ["src/*"], }, } }"#,
        );
        assert_eq!(manifest.extends, ["../base"]);
        assert_eq!(manifest.aliases[0].apply("@/a/b"), ["src/a/b"]);
        assert!(manifest.aliases[0].apply("a/b").is_empty());
    }

    #[test]
    fn npm_flattens_the_conditions_of_an_export() {
        let manifest = parsed(
            "package.json",
            r#"{"name": "p", "exports": {"./x": {"import": {"default": "./dist/x.js"}}}}"#,
        );
        assert_eq!(manifest.exports[0].apply("./x"), ["./dist/x.js"]);
    }

    #[test]
    fn python_names_are_normalised() {
        let manifest = parsed(
            "pyproject.toml",
            "[project]\nname = 'My-App'\ndependencies = ['Typing-Extensions>=4; python_version<\"3.11\"']\n",
        );
        assert_eq!(manifest.imported_as.as_deref(), Some("my_app"));
        assert_eq!(
            dependencies(&manifest),
            ["typing_extensions=Typing-Extensions"]
        );
    }

    #[test]
    fn maven_takes_its_own_name_and_not_its_parents() {
        let manifest = parsed(
            "pom.xml",
            "<project><parent><artifactId>top</artifactId></parent><artifactId>app</artifactId><dependencies>\
             <dependency><groupId>org.junit</groupId><artifactId>junit</artifactId></dependency></dependencies></project>",
        );
        assert_eq!(manifest.name.as_deref(), Some("app"));
        assert_eq!(dependencies(&manifest), ["org.junit=junit"]);
    }

    #[test]
    fn malformed_text_is_an_error_of_one_line() {
        for (name, _) in PACKAGE_FORMATS {
            let problem = Manifest::parse(name.as_bytes(), "{ [ <").unwrap().err();
            assert_eq!(problem.map(|text| text.lines().count()), Some(1), "{name}");
        }
    }
}
