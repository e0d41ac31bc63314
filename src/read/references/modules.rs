//! Which file or folder an import means, by the customs of each language.

use super::project::Project;
use crate::base::path::RelPath;
use crate::outline::names::Family;

const SCRIPT_ENDINGS: [&str; 8] = [
    ".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cjs", ".d.ts",
];

pub(super) enum Module {
    File(RelPath),
    /// A package of Go or of Python with no file of its own.
    Folder(RelPath),
    /// A package of Java, which may lie in several folders.
    Package(String),
    /// It is not in the root.
    Foreign,
    Unknown,
}

pub(super) fn folder_of(path: &RelPath) -> RelPath {
    RelPath::new(path.folder_and_name().0)
}

/// `relative` from `folder`, with `.` and `..` worked out.
fn beside(folder: &RelPath, relative: &str) -> RelPath {
    relative
        .split('/')
        .fold(folder.clone(), |path, part| match part {
            "" | "." => path,
            ".." => folder_of(&path),
            name => path.join(&RelPath::new(name)),
        })
}

impl Project<'_> {
    pub fn module(&self, family: Family, from: &RelPath, spelt: &str) -> Module {
        match family {
            Family::Python => self.python(from, spelt),
            Family::Script => self.script(from, spelt),
            Family::Rust => self.rust(from, spelt),
            Family::Go => self.go(from, spelt),
            Family::Java => Module::Package(spelt.replace('.', "/")),
        }
    }

    fn first_of(
        &self,
        folder: &RelPath,
        names: impl IntoIterator<Item = String>,
    ) -> Option<Module> {
        names
            .into_iter()
            .map(|name| beside(folder, &name))
            .find(|path| self.exists(path))
            .map(Module::File)
    }

    /// The module `name`, which may have slashes, in a Python package.
    pub fn python_inside(&self, folder: &RelPath, name: &str) -> Option<Module> {
        let file = self.first_of(
            folder,
            ["/__init__.py", ".py", ".pyi"].map(|ending| format!("{name}{ending}")),
        );
        file.or_else(|| {
            Some(beside(folder, name))
                .filter(|folder| !self.in_folder(folder).is_empty())
                .map(Module::Folder)
        })
    }

    fn python(&self, from: &RelPath, spelt: &str) -> Module {
        let name = spelt.trim_start_matches('.').replace('.', "/");
        if let Some(ups) = (spelt.len() - name.len()).checked_sub(1) {
            return self
                .python_inside(&beside(&folder_of(from), &"../".repeat(ups)), &name)
                .unwrap_or(Module::Unknown);
        }
        let tails = [format!("{name}/__init__.py"), format!("{name}.py")];
        // An absolute import starts at a folder that is no package itself.
        let mut found = tails.iter().flat_map(|tail| {
            let top = move |path: &RelPath| beside(path, &"../".repeat(tail.split('/').count()));
            self.ending_in(tail, from)
                .into_iter()
                .filter(move |path| !self.exists(&beside(&top(path), "__init__.py")))
        });
        let root_name = self
            .workspace
            .root()
            .path()
            .file_name()
            .and_then(|name| name.to_str());
        match found.next() {
            Some(path) => Module::File(path.clone()),
            None if name.split('/').next() == root_name => Module::Unknown,
            None => ["", "src"]
                .iter()
                .find_map(|top| self.python_inside(&RelPath::new(*top), &name))
                .unwrap_or(Module::Foreign),
        }
    }

    fn script(&self, from: &RelPath, spelt: &str) -> Module {
        let stem = [".js", ".jsx", ".mjs"]
            .iter()
            .find_map(|ending| spelt.strip_suffix(ending))
            .unwrap_or(spelt);
        let names = |stem: &str| {
            let files = ["", "/index"]
                .into_iter()
                .flat_map(|index| SCRIPT_ENDINGS.map(|ending| format!("{stem}{index}{ending}")));
            files.collect::<Vec<_>>()
        };
        if spelt.starts_with('.') {
            return self
                .first_of(
                    &folder_of(from),
                    names(stem).into_iter().chain([spelt.to_owned()]),
                )
                .unwrap_or(Module::Unknown);
        }
        if spelt.starts_with("node:") {
            return Module::Foreign;
        }
        if let Some(inside) = stem.strip_prefix("@/").or(stem.strip_prefix("~/")) {
            let mut tops = from
                .and_folders()
                .skip(1)
                .flat_map(|folder| [beside(&folder, "src"), folder]);
            return tops
                .find_map(|top| self.first_of(&top, names(inside)))
                .unwrap_or(Module::Unknown);
        }
        // A package of the same workspace. Any other name may be an alias that a build tool defines.
        let declares = |manifest: &&RelPath| {
            self.text(manifest)
                .is_some_and(|text| text.contains(&format!("\"name\": \"{spelt}\"")))
        };
        let package = self
            .ending_in("package.json", from)
            .into_iter()
            .find(declares)
            .map(folder_of);
        package
            .and_then(|folder| self.first_of(&folder, [names("src"), names(".")].concat()))
            .unwrap_or(Module::Unknown)
    }

    fn rust(&self, from: &RelPath, name: &str) -> Module {
        let own = RelPath::new(
            from.as_bytes()
                .strip_suffix(b".rs")
                .unwrap_or(from.as_bytes()),
        );
        let files = || [format!("{name}.rs"), format!("{name}/mod.rs")];
        self.first_of(&own, files())
            .or_else(|| self.first_of(&folder_of(from), files()))
            .unwrap_or(Module::Unknown)
    }

    /// The file of the Rust module that holds that of `from`.
    pub fn rust_parent(&self, from: &RelPath) -> Module {
        let folder = if from.folder_and_name().1 == b"mod.rs" {
            folder_of(&folder_of(from))
        } else {
            folder_of(from)
        };
        let sibling = format!("../{}.rs", RelPath::new(folder.folder_and_name().1));
        self.first_of(
            &folder,
            [
                "mod.rs".to_owned(),
                sibling,
                "lib.rs".to_owned(),
                "main.rs".to_owned(),
            ],
        )
        .unwrap_or(Module::Unknown)
    }

    pub fn rust_crate(&self, from: &RelPath, name: &str) -> Module {
        if name == "crate" {
            let is_top = matches!(from.folder_and_name().1, b"lib.rs" | b"main.rs");
            let top = from.and_folders().skip(1).find_map(|folder| {
                self.first_of(&folder, ["lib.rs", "main.rs"].map(str::to_owned))
            });
            return if is_top {
                Module::File(from.clone())
            } else {
                top.unwrap_or(Module::Unknown)
            };
        }
        let declares = |manifest: &&RelPath| {
            self.text(manifest).is_some_and(|text| {
                text.lines()
                    .any(|line| line.replace('-', "_") == format!("name = \"{name}\""))
            })
        };
        let package = self
            .ending_in("Cargo.toml", from)
            .into_iter()
            .find(declares)
            .map(folder_of);
        package.map_or(Module::Foreign, |folder| {
            self.first_of(&folder, ["src/lib.rs".to_owned()])
                .unwrap_or(Module::Unknown)
        })
    }

    fn go(&self, from: &RelPath, spelt: &str) -> Module {
        let manifests = self.ending_in("go.mod", from);
        let inside = manifests.iter().filter_map(|manifest| {
            let text = self.text(manifest)?;
            let rest = spelt.strip_prefix(
                text.lines()
                    .find_map(|line| line.strip_prefix("module "))?
                    .trim(),
            )?;
            (rest.is_empty() || rest.starts_with('/')).then(|| beside(&folder_of(manifest), rest))
        });
        let is_standard = spelt
            .split('/')
            .next()
            .is_some_and(|first| !first.contains('.'));
        match inside
            .into_iter()
            .find(|folder| !self.in_folder(folder).is_empty())
        {
            Some(folder) => Module::Folder(folder),
            None if manifests.is_empty() && !is_standard => Module::Unknown,
            None => Module::Foreign,
        }
    }
}
