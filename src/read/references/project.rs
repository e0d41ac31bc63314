//! The files that names can lead into, each read and parsed when it is first needed.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::code_files::{CodeFiles, FoundInFiles, is_code};
use super::notebook::{NotebookCode, is_notebook};
use super::type_index::{TypeIndex, TypeNames};
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::outline::names::{Files, Importer, Names, Naming, Origin, WantedWords};
use crate::outline::{Language, Manifest, Outline};
use crate::source::{Content, Scope, Workspace};

pub(super) struct ParsedFile {
    /// Differs for each parse, also of one path.
    pub id: usize,
    pub path: RelPath,
    pub naming: &'static Naming,
    pub names: Rc<Names>,
    /// The words whose occurrences `names` has, if a search asked for them.
    searched_for: BTreeSet<String>,
}

/// What parsing a text gives. Unlike a [`ParsedFile`], it can be made on another thread.
pub(super) struct Parse {
    pub naming: &'static Naming,
    pub names: Names,
    searched_for: BTreeSet<String>,
}

type PathsByName = FxHashMap<String, Vec<RelPath>>;

pub(super) struct Project<'a> {
    pub workspace: &'a Workspace,
    pub scope: Rc<Scope<'a>>,
    code: Rc<OnceCell<CodeFiles>>,
    /// Texts that stand in for those files, whether they exist or not.
    pub overlay: BTreeMap<RelPath, String>,
    /// The occurrences to note in a file that a name leads into.
    pub wanted_on_demand: WantedWords,
    tree: OnceCell<Rc<ProjectFiles>>,
    texts: RefCell<FxHashMap<RelPath, Option<Rc<str>>>>,
    files: RefCell<FxHashMap<RelPath, Option<Rc<ParsedFile>>>>,
    parses: Cell<usize>,
    /// Where each import leads, by the id of its file and its specifier.
    imports: RefCell<FxHashMap<(usize, String), Vec<Origin>>>,
    manifests: RefCell<FxHashMap<RelPath, Option<ManifestOrProblem>>>,
    /// The manifests that an import needed and that do not parse, with the parser's complaint.
    broken_manifests: RefCell<BTreeMap<RelPath, String>>,
    /// By the family of languages.
    types: RefCell<FxHashMap<&'static str, TypeIndex>>,
    /// For each name of a manifest's file, the manifests of each package. Those that do not parse are under no name.
    packages: RefCell<FxHashMap<String, PathsByName>>,
}

type ManifestOrProblem = std::result::Result<Rc<Manifest>, String>;

#[derive(Default)]
struct ProjectFiles {
    /// Every folder, with the files directly in it, in order.
    by_folder: FxHashMap<RelPath, Vec<RelPath>>,
    /// Files and folders by the last part of their paths.
    by_name: FxHashMap<Vec<u8>, Vec<RelPath>>,
}

impl Parse {
    /// `None` for a file that has no grammar, or is past a limit of the parser.
    pub fn of(path: &RelPath, text: &str, wanted: &WantedWords) -> Option<Self> {
        if is_notebook(path) {
            let code = NotebookCode::of(text)?;
            let mut parse = Self::of(&RelPath::new("cells.py"), &code.text, wanted)?;
            parse.names.renumber(|line| code.line_in_file(line));
            return Some(parse);
        }
        let language = Language::detect(path.as_bytes(), text.as_bytes())?;
        if !language.is_code() {
            return None;
        }
        Some(Self {
            naming: language.naming(),
            names: Names::of(language, text, wanted)?,
            searched_for: match wanted {
                WantedWords::Some { .. } => wanted.present_in(text),
                WantedWords::None | WantedWords::All => BTreeSet::new(),
            },
        })
    }
}

impl<'a> Project<'a> {
    /// The files of `revision`, or else of the work tree.
    pub fn new(workspace: &'a Workspace, revision: Option<&str>) -> Result<Self> {
        let scope = Scope::new(workspace, revision, &[])?;
        Ok(Self::of_scope(workspace, Rc::new(scope)))
    }

    /// The same files, with these texts standing in for some. What has been read and parsed of the others is shared.
    pub fn with_overlay(&self, overlay: BTreeMap<RelPath, String>) -> Self {
        let mut files = self.files.borrow().clone();
        files.retain(|path, _| !overlay.contains_key(path));
        let mut texts = self.texts.borrow().clone();
        texts.retain(|path, _| !overlay.contains_key(path) && !self.overlay.contains_key(path));
        let mut tree = OnceCell::new();
        if overlay.keys().all(|path| self.exists(path)) {
            tree = self.tree.clone();
        }
        Self {
            code: Rc::clone(&self.code),
            overlay,
            tree,
            texts: RefCell::new(texts),
            files: RefCell::new(files),
            parses: self.parses.clone(),
            ..Self::of_scope(self.workspace, Rc::clone(&self.scope))
        }
    }

    fn of_scope(workspace: &'a Workspace, scope: Rc<Scope<'a>>) -> Self {
        Self {
            workspace,
            scope,
            code: Rc::default(),
            overlay: BTreeMap::new(),
            wanted_on_demand: WantedWords::None,
            tree: OnceCell::new(),
            texts: RefCell::default(),
            files: RefCell::default(),
            parses: Cell::new(0),
            manifests: RefCell::default(),
            broken_manifests: RefCell::default(),
            types: RefCell::default(),
            packages: RefCell::default(),
            imports: RefCell::default(),
        }
    }

    /// What `look` makes of the code in each file that `admits`. The first pass reads the files, and the others share that.
    pub fn pass<T: Send>(
        &self,
        admits: impl Fn(&RelPath) -> bool + Sync,
        look: impl Fn(&RelPath, &str) -> Option<T> + Sync,
    ) -> Result<FoundInFiles<T>> {
        let overlay = &self.overlay;
        let is_stored = |path: &RelPath| admits(path) && !overlay.contains_key(path);
        let mut found = match self.code.get() {
            Some(code) => code.pass(&self.scope, is_stored, &look),
            None => {
                let look_if_stored = |path: &RelPath, text: &str| {
                    if is_stored(path) {
                        look(path, text)
                    } else {
                        None
                    }
                };
                let (code, found) = CodeFiles::read(&self.scope, look_if_stored)?;
                self.code.get_or_init(|| code);
                found
            }
        };
        for (path, text) in overlay {
            let is_allowed = self.workspace.root().check_allowed(path).is_ok();
            if is_allowed && admits(path) && is_code(path, text) {
                found.extend(look(path, text).map(|result| (path.clone(), result)));
            }
        }
        self.workspace.control.check()?;
        Ok(found)
    }

    /// `None` until the first pass.
    pub fn code_files(&self) -> Option<&CodeFiles> {
        self.code.get()
    }

    /// The parse of a file, if one has been made that has the occurrences of all these words.
    pub fn parsed_for(&self, path: &RelPath, words: &BTreeSet<String>) -> Option<Rc<ParsedFile>> {
        let known = self.files.borrow().get(path)?.clone()?;
        words.is_subset(&known.searched_for).then_some(known)
    }

    /// Where the module that `file` imports as `specifier` lies.
    pub fn find_module(&self, file: &ParsedFile, specifier: &str) -> Vec<Origin> {
        let key = (file.id, specifier.to_owned());
        if let Some(known) = self.imports.borrow().get(&key) {
            return known.clone();
        }
        let origins = (file.naming.find_module)(&self.importer(file), specifier);
        log::debug!(
            "{}: the import {specifier:?} leads to {origins:?}",
            file.path
        );
        self.imports.borrow_mut().insert(key, origins.clone());
        origins
    }

    /// Takes in a file that was parsed elsewhere, in place of any earlier parse of it.
    pub fn add(&self, path: RelPath, parse: Parse) -> Rc<ParsedFile> {
        let file = Rc::new(ParsedFile {
            id: self.parses.replace(self.parses.get() + 1),
            path: path.clone(),
            naming: parse.naming,
            names: Rc::new(parse.names),
            searched_for: parse.searched_for,
        });
        self.files.borrow_mut().insert(path, Some(Rc::clone(&file)));
        file
    }

    /// A file is read once, so that its lines are shown from the very text that was parsed.
    pub fn text(&self, path: &RelPath) -> Option<Rc<str>> {
        let mut texts = self.texts.borrow_mut();
        if let Some(known) = texts.get(path) {
            return known.clone();
        }
        let text = self.read(path);
        texts.insert(path.clone(), text.clone());
        text
    }

    fn read(&self, path: &RelPath) -> Option<Rc<str>> {
        let root = self.workspace.root();
        root.check_allowed(path).ok()?;
        if let Some(text) = self.overlay.get(path) {
            return Some(text.as_str().into());
        }
        if let Some(text) = self.code.get().and_then(|code| code.kept_text(path)) {
            return Some(text.into());
        }
        if self.scope.is_work_tree() {
            root.check_allowed(&root.resolve_target(&path.to_argument()).ok()?)
                .ok()?;
        }
        let Content::Text(text) = self.scope.content(path).ok()? else {
            return None;
        };
        text.as_str().map(Rc::from)
    }

    pub fn file(&self, path: &RelPath) -> Option<Rc<ParsedFile>> {
        if let Some(known) = self.files.borrow().get(path) {
            return known.clone();
        }
        match self
            .text(path)
            .and_then(|text| Parse::of(path, &text, &self.wanted_on_demand))
        {
            Some(parse) => Some(self.add(path.clone(), parse)),
            None => {
                self.files.borrow_mut().insert(path.clone(), None);
                None
            }
        }
    }

    pub fn outline(&self, path: &RelPath) -> Option<Arc<Outline>> {
        self.workspace
            .outlines()
            .of_bytes(path, self.text(path)?.as_bytes())
    }

    /// The outline of each of these files, made on all cores.
    pub fn outline_all(&self, paths: &[&RelPath]) -> Vec<Option<Arc<Outline>>> {
        let texts: Vec<_> = paths
            .iter()
            .map(|path| self.text(path).unwrap_or_default())
            .collect();
        let jobs: Vec<_> = paths
            .iter()
            .zip(&texts)
            .map(|(path, text)| (*path, text.as_bytes()))
            .collect();
        let outlines = self.workspace.outlines();
        parallel::map(&jobs, |(path, text)| outlines.of_bytes(path, text))
    }

    pub fn importer<'f>(&'f self, file: &'f ParsedFile) -> Importer<'f> {
        Importer {
            files: self,
            path: &file.path,
            names: &file.names,
        }
    }

    pub fn broken_manifests(&self) -> BTreeMap<RelPath, String> {
        self.broken_manifests.borrow().clone()
    }

    fn tree(&self) -> &ProjectFiles {
        self.tree.get_or_init(|| {
            let mut paths = match self.code.get() {
                Some(code) => code.paths.clone(),
                None => CodeFiles::list(&self.scope).unwrap_or_default(),
            };
            paths.extend(self.overlay.keys().cloned());
            paths.sort();
            paths.dedup();
            Rc::new(ProjectFiles::of(paths))
        })
    }

    fn parsed_manifest(&self, path: &RelPath) -> Option<ManifestOrProblem> {
        let parse = || {
            let text = if self.exists(path) {
                self.text(path)?
            } else {
                return None;
            };
            Some(Manifest::parse(path.folder_and_name().1, &text)?.map(Rc::new))
        };
        self.manifests
            .borrow_mut()
            .entry(path.clone())
            .or_insert_with(parse)
            .clone()
    }

    fn index_packages(&self, file_name: &str) -> PathsByName {
        let mut index = PathsByName::default();
        for path in self.ending_in(file_name) {
            let mut names = match self.parsed_manifest(path) {
                Some(Ok(manifest)) => manifest
                    .name
                    .iter()
                    .chain(&manifest.imported_as)
                    .cloned()
                    .collect(),
                _ => vec![String::new()],
            };
            names.dedup();
            for name in names {
                index.entry(name).or_default().push(path.clone());
            }
        }
        index
    }

    /// One pass over the family's files, which parses none.
    fn index_types(&self, family: &str) -> TypeIndex {
        let naming_of = |path: &RelPath| {
            let naming = Language::detect(path.as_bytes(), b"").map(Language::naming);
            naming.filter(|naming| naming.family == family)
        };
        let names_in = |path: &RelPath, text: &str| Some(TypeNames::of(text, naming_of(path)?));
        let mut index = TypeIndex::default();
        for (path, names) in self
            .pass(|path| naming_of(path).is_some(), names_in)
            .unwrap_or_default()
        {
            index.add(&path, names);
        }
        index
    }

    /// The files of a family of languages that may declare a type of this name, or add members to it.
    pub fn declaring_in_family(&self, family: &'static str, name: &str) -> Vec<RelPath> {
        let mut types = self.types.borrow_mut();
        let index = types
            .entry(family)
            .or_insert_with(|| self.index_types(family));
        index.declaring.get(name).cloned().unwrap_or_default()
    }

    /// Whether a file of a family of languages may make this name an alias of a type.
    pub fn is_alias_in_family(&self, family: &'static str, name: &str) -> bool {
        let mut types = self.types.borrow_mut();
        let index = types
            .entry(family)
            .or_insert_with(|| self.index_types(family));
        index.aliases.contains(name)
    }

    /// The files of a family of languages that may declare a type with a base of this name.
    pub fn extending_in_family(&self, family: &'static str, name: &str) -> Vec<RelPath> {
        let mut types = self.types.borrow_mut();
        let index = types
            .entry(family)
            .or_insert_with(|| self.index_types(family));
        index.extending.get(name).cloned().unwrap_or_default()
    }
}

impl ProjectFiles {
    /// `paths` are in order.
    fn of(paths: Vec<RelPath>) -> Self {
        let mut tree = Self::default();
        for path in paths {
            for folder in path.and_folders().skip(1) {
                if tree.by_folder.contains_key(&folder) {
                    break;
                }
                tree.by_name
                    .entry(folder.folder_and_name().1.to_vec())
                    .or_default()
                    .push(folder.clone());
                tree.by_folder.insert(folder, Vec::new());
            }
            tree.by_name
                .entry(path.folder_and_name().1.to_vec())
                .or_default()
                .push(path.clone());
            tree.by_folder.entry(path.folder()).or_default().push(path);
        }
        tree
    }
}

impl Files for Project<'_> {
    fn exists(&self, path: &RelPath) -> bool {
        self.in_folder(&path.folder()).binary_search(path).is_ok()
    }

    fn is_folder(&self, path: &RelPath) -> bool {
        self.tree().by_folder.contains_key(path)
    }

    fn in_folder(&self, folder: &RelPath) -> &[RelPath] {
        self.tree().by_folder.get(folder).map_or(&[], Vec::as_slice)
    }

    fn ending_in(&self, tail: &str) -> Vec<&RelPath> {
        let name = tail.rsplit('/').next().unwrap_or(tail);
        let named = self
            .tree()
            .by_name
            .get(name.as_bytes())
            .into_iter()
            .flatten();
        let has_tail = |path: &&RelPath| {
            matches!(
                path.as_bytes().strip_suffix(tail.as_bytes()),
                Some([] | [.., b'/'])
            )
        };
        named.filter(has_tail).collect()
    }

    fn has_any(&self, ending: &str) -> bool {
        self.tree()
            .by_name
            .keys()
            .any(|name| name.ends_with(ending.as_bytes()))
    }

    fn mentions(&self, path: &RelPath, text: &str) -> bool {
        let whole = self.text(path);
        whole.is_some_and(|whole| memchr::memmem::find(whole.as_bytes(), text.as_bytes()).is_some())
    }

    fn names(&self, path: &RelPath) -> Option<Rc<Names>> {
        Some(Rc::clone(&self.file(path)?.names))
    }

    fn declaring_type(&self, importer: &RelPath, name: &str) -> Vec<RelPath> {
        match self.file(importer) {
            Some(file) => self.declaring_in_family(file.naming.family, name),
            None => Vec::new(),
        }
    }

    fn manifest(&self, path: &RelPath) -> Option<Rc<Manifest>> {
        match self.parsed_manifest(path)? {
            Ok(manifest) => Some(manifest),
            Err(problem) => {
                self.broken_manifests
                    .borrow_mut()
                    .insert(path.clone(), problem);
                None
            }
        }
    }

    fn declaring_package(&self, file_name: &str, name: &str) -> Vec<RelPath> {
        let mut packages = self.packages.borrow_mut();
        let index = packages
            .entry(file_name.to_owned())
            .or_insert_with(|| self.index_packages(file_name));
        let mut found = index.get(name).cloned().unwrap_or_default();
        for broken in index.get("").into_iter().flatten() {
            if self.mentions(broken, name) || self.mentions(broken, &name.replace('_', "-")) {
                self.manifest(broken);
                found.push(broken.clone());
            }
        }
        found
    }
}
