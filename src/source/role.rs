//! What a file is for, from its path, its name and `.gitattributes`.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::Serialize;

use super::workspace::Workspace;
use crate::base::path::RelPath;
use crate::outline::{Definition, Language, Outline};

/// Either overrules the guesses here, both ways.
pub(crate) const ATTRIBUTES: [&str; 2] = ["linguist-generated", "linguist-vendored"];

const VENDOR_FOLDERS: &str =
    "vendor vendored _vendor node_modules bower_components third_party third-party";
const GENERATED_ENDINGS: &str =
    ".pb.go .pb.cc .pb.h _pb2.py _pb2.pyi _pb2_grpc.py .g.dart .designer.cs .js.map .css.map";
const BUILT_ENDINGS: &str = ".min.js .min.mjs .min.css .lock -lock.json -lock.yaml go.sum .snap";
const BUILT_FOLDERS: &str = "dist generated __generated__ __snapshots__";
const TEST_FOLDERS: &str = "test tests testing e2e fixture fixtures testdata mocks fuzz";
/// These hold tests only beside the source, as Ruby's `spec/` and the `t/` of Perl and git do. `src/spec/` is source.
const OUTER_TEST_FOLDERS: &str = "spec specs t xt";
const SPEC_ENDINGS: &str = "_spec.rb _spec.lua _spec.exs _spec.js _spec.ts Spec.js Spec.scala Spec.groovy Spec.kt Spec.swift Spec.hs";
const EXAMPLE_FOLDERS: &str = "example examples sample samples demo demos playground playgrounds bench benches benchmark benchmarks";
const SOURCE_FOLDERS: &str = "src lib pkg internal";
const DOC_FOLDERS: &str = "doc docs documentation man website changelog";
const DOC_ENDINGS: &str =
    ".md .mdx .rst .txt .adoc .tex license copying authors notice changelog readme";
/// Code in languages that have no grammar here.
const OTHER_CODE_ENDINGS: &str = ".dart .zig .hs .ml .mli .erl .clj .r .jl .pl .pm .m .mm .fs .vb .groovy .nim .sol .proto \
    .astro .elm .f90 .asm .s .ps1 .tf .cu .scm .el";

/// In the order that a reply puts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Source,
    Test,
    Example,
    Docs,
    /// Also data and assets: whatever is neither code nor prose.
    Config,
    Generated,
    Vendored,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Test => "test",
            Self::Example => "example",
            Self::Docs => "docs",
            Self::Config => "config",
            Self::Generated => "generated",
            Self::Vendored => "vendored",
        }
    }

    /// For a file that no one reviews line by line. `attributes` are its [`ATTRIBUTES`].
    pub fn of_foreign(path: &RelPath, [generated, vendored]: [Option<bool>; 2]) -> Option<Self> {
        let mut folders = path.folder_and_name().0.split_str("/");
        if generated.unwrap_or_else(|| ends_with_any(path.as_bytes(), GENERATED_ENDINGS)) {
            return Some(Self::Generated);
        }
        vendored
            .unwrap_or_else(|| folders.any(|folder| is_any(folder, VENDOR_FOLDERS)))
            .then_some(Self::Vendored)
    }

    /// Whether its name says that it is in a programming language.
    pub fn is_code(path: &RelPath) -> bool {
        Language::detect(path.as_bytes(), b"").is_some_and(Language::is_code)
            || ends_with_any(
                &path.folder_and_name().1.to_ascii_lowercase(),
                OTHER_CODE_ENDINGS,
            )
    }

    pub fn of(path: &RelPath, attributes: [Option<bool>; 2]) -> Self {
        if let Some(foreign) = Self::of_foreign(path, attributes) {
            return foreign;
        }
        let file = FileTraits::of(path);
        let [generated, _] = attributes;
        if generated.is_none()
            && (ends_with_any(&file.lower_name, BUILT_ENDINGS) || file.is_in(BUILT_FOLDERS))
        {
            Self::Generated
        } else if file.is_test() {
            Self::Test
        } else if file.is_beside_source_in(EXAMPLE_FOLDERS)
            || file
                .folders()
                .any(|folder| folder.starts_with(b"template-"))
        {
            Self::Example
        } else if file.is_setting_named_as_text() {
            Self::Config
        } else if file.is_beside_source_in(DOC_FOLDERS)
            || (!file.is_code && ends_with_any(&file.lower_name, DOC_ENDINGS))
        {
            Self::Docs
        } else if file.is_code && !file.is_code_that_configures() {
            Self::Source
        } else {
            Self::Config
        }
    }
}

/// What a path says of its file.
struct FileTraits<'a> {
    name: &'a [u8],
    lower_name: Vec<u8>,
    lower_folder: Vec<u8>,
    is_code: bool,
}

impl<'a> FileTraits<'a> {
    fn of(path: &'a RelPath) -> Self {
        let (folder, name) = path.folder_and_name();
        Self {
            name,
            lower_name: name.to_ascii_lowercase(),
            lower_folder: folder.to_ascii_lowercase(),
            is_code: Role::is_code(path),
        }
    }

    /// From the top down. Those below `java/` and the like are left out, since they spell a package: `com/example`.
    fn folders(&self) -> impl Iterator<Item = &[u8]> {
        self.lower_folder
            .split_str("/")
            .take_while(|folder| !is_any(folder, "java kotlin scala"))
    }

    fn is_in(&self, names: &str) -> bool {
        self.folders().any(|folder| is_any(folder, names))
    }

    /// As [`Self::is_in`], but code in `src/benchmark` or `lib/docs` is a part of the product.
    fn is_beside_source_in(&self, names: &str) -> bool {
        let mut outer = self
            .folders()
            .take_while(|folder| !self.is_code || !is_any(folder, SOURCE_FOLDERS));
        outer.any(|folder| is_any(folder, names))
    }

    fn is_test(&self) -> bool {
        let is_test_folder = |folder: &[u8]| {
            let folder = folder.trim_with(|c| c == '_');
            is_any(folder, TEST_FOLDERS)
                || ends_with_any(folder, "-test -tests _test _tests .tests")
        };
        if self.folders().any(is_test_folder) || self.is_beside_source_in(OUTER_TEST_FOLDERS) {
            return true;
        }
        // Maven and Gradle keep no test there, whatever it is called.
        let is_in_main = self.lower_folder.contains_str("src/main/");
        // Only some languages name their tests so. Elsewhere, as in `OpenApiSpec.java`, it means a specification.
        let is_spec = ends_with_any(self.name, SPEC_ENDINGS) && !self.is_in("lib");
        self.is_code && !is_in_main && (is_test_name(self.name) || is_spec)
    }

    fn is_setting_named_as_text(&self) -> bool {
        let lists_requirements = self.lower_name.starts_with(b"requirements") && !self.is_code;
        lists_requirements || self.lower_name == b"cmakelists.txt"
    }

    /// `vite.config.ts`, and whatever is hidden.
    fn is_code_that_configures(&self) -> bool {
        let is_hidden =
            self.name.starts_with(b".") || self.folders().any(|folder| folder.starts_with(b"."));
        is_hidden || self.lower_name.contains_str(".config.")
    }
}

/// Whether `definition` is a module of tests or lies in one, as Rust keeps them in the source.
pub(crate) fn is_in_test_module(outline: &Outline, definition: &Definition) -> bool {
    let all = outline.definitions();
    let mut outwards = std::iter::successors(Some(definition), |each| all.get(each.parent?));
    outwards.any(|each| each.kind == "module" && is_test_name(each.name.as_bytes()))
}

/// Whether a file or a module is named as tests are in any language.
pub(crate) fn is_test_name(name: &[u8]) -> bool {
    let stem = name.rsplit_once_str(".").map_or(name, |(stem, _)| stem);
    stem.starts_with(b"test_")
        || is_any(stem, "test tests conftest")
        || ends_with_any(
            stem,
            "_test _tests _mock .test .spec .test-d .bench Test Tests",
        )
}

fn is_any(word: &[u8], words: &str) -> bool {
    each_of(words).any(|each| each == word)
}

fn ends_with_any(text: &[u8], endings: &str) -> bool {
    each_of(endings).any(|ending| text.last() == ending.last() && text.ends_with(ending))
}

/// Splitting bytes is several times as quick as splitting a `str`, and a search asks for the role of every file.
fn each_of(list: &str) -> impl Iterator<Item = &[u8]> {
    list.as_bytes().split(|byte| *byte == b' ')
}

/// How many of `roles` are each role.
pub(crate) fn tally_roles(roles: impl Iterator<Item = Role>) -> BTreeMap<Role, usize> {
    let mut counts = BTreeMap::new();
    for role in roles {
        *counts.entry(role).or_default() += 1;
    }
    counts
}

/// "12 source, 3 test".
pub(crate) fn by_role(counts: &BTreeMap<Role, usize>) -> String {
    let parts: Vec<_> = counts
        .iter()
        .map(|(role, count)| format!("{count} {}", role.name()))
        .collect();
    parts.join(", ")
}

impl Workspace {
    pub fn roles(&self, paths: &[&RelPath]) -> Vec<Role> {
        // Few repositories have such attributes, and asking git takes a process.
        let folders = paths.iter().flat_map(|path| path.and_folders().skip(1));
        let folders: std::collections::HashSet<_> = folders.collect();
        let has_attributes = folders.iter().any(|folder| {
            let rules = self
                .root()
                .read_bytes(&folder.join(&RelPath::new(".gitattributes")), 1 << 20);
            rules.is_some_and(|rules| rules.contains_str("linguist-"))
        });
        let asked = has_attributes.then(|| {
            self.repo()
                .ok()?
                .flags(ATTRIBUTES, paths.iter().copied())
                .ok()
        });
        let attributes = asked
            .flatten()
            .into_iter()
            .flatten()
            .chain(std::iter::repeat([None; 2]));
        paths
            .iter()
            .zip(attributes)
            .map(|(path, attributes)| Role::of(path, attributes))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_counts_only_where_custom_gives_it_that_meaning() {
        for (path, role) in [
            ("src/benchmark/executor.rs", Role::Source),
            ("packages/a/lib/docs/render.js", Role::Source),
            ("src/requirements.py", Role::Source),
            ("requirements-dev.txt", Role::Config),
            ("api/OpenApiSpec.java", Role::Source),
            ("src/main/scala/ApiSpec.scala", Role::Source),
            ("core/ApiSpec.scala", Role::Test),
            ("lib/gem_spec.rb", Role::Source),
            ("spec/models/user.rb", Role::Test),
            ("src/tools/spec/context.rs", Role::Source),
            ("t/t0000-basic.sh", Role::Test),
            ("t/helper/test-tool.c", Role::Test),
            ("src/docs/guide.md", Role::Docs),
            ("src/tests/executor.rs", Role::Test),
            ("src/checker_mock.go", Role::Test),
            ("npm/tool/.yarn/releases/yarn.cjs", Role::Config),
            ("benchmark/src/main.rs", Role::Example),
            ("examples/app/src/main.rs", Role::Example),
        ] {
            assert_eq!(Role::of(&RelPath::new(path), [None; 2]), role, "{path}");
        }
    }
}
