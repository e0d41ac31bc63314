//! The files that names can lead into, each parsed at most once.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::outline::Language;
use crate::outline::names::Names;
use crate::source::{Content, Source, Workspace};

pub(super) struct File {
    pub path: RelPath,
    pub names: Names,
}

type Reader<'a> = dyn Fn(&RelPath) -> Result<Content> + 'a;

struct Revision<'a> {
    paths: Vec<RelPath>,
    content: Box<Reader<'a>>,
}

pub(super) struct Project<'a> {
    pub workspace: &'a Workspace,
    /// Where the files come from, unless from the work tree.
    revision: Option<Revision<'a>>,
    /// The paths by their last part. Listed when an import first needs it.
    by_name: OnceCell<HashMap<Vec<u8>, Vec<RelPath>>>,
    by_folder: OnceCell<HashMap<RelPath, Vec<RelPath>>>,
    texts: RefCell<HashMap<RelPath, Option<Rc<str>>>>,
    files: RefCell<HashMap<RelPath, Option<Rc<File>>>>,
}

impl<'a> Project<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        let (by_name, by_folder, texts, files) = Default::default();
        Self {
            workspace,
            revision: None,
            by_name,
            by_folder,
            texts,
            files,
        }
    }

    pub fn at(workspace: &'a Workspace, revision: Option<&str>) -> Result<Self> {
        let mut project = Self::new(workspace);
        if revision.is_some() {
            let source = RefCell::new(Source::new(workspace, revision)?);
            let (paths, _) = source.borrow_mut().files(&RelPath::default())?;
            project.revision = Some(Revision {
                paths,
                content: Box::new(move |path| source.borrow_mut().content(path)),
            });
        }
        Ok(project)
    }

    /// Takes in a file that was parsed elsewhere, and gives the project's own.
    pub fn add(&self, path: RelPath, names: Names) -> Rc<File> {
        let file = Rc::new(File {
            path: path.clone(),
            names,
        });
        self.files.borrow_mut().insert(path, Some(Rc::clone(&file)));
        file
    }

    pub fn text(&self, path: &RelPath) -> Option<Rc<str>> {
        let read = || {
            let root = self.workspace.root();
            root.check_allowed(path).ok()?;
            let content = match &self.revision {
                Some(revision) => (revision.content)(path),
                None => {
                    root.check_allowed(&root.resolve_target(&path.to_argument()).ok()?)
                        .ok()?;
                    root.walked_content(path)
                }
            };
            let Content::Text(text) = content.ok()? else {
                return None;
            };
            text.as_str().map(Rc::from)
        };
        self.texts
            .borrow_mut()
            .entry(path.clone())
            .or_insert_with(read)
            .clone()
    }

    pub fn file(&self, path: &RelPath) -> Option<Rc<File>> {
        let parse = || {
            let text = self.text(path)?;
            let names = Names::of(
                Language::detect(path.as_bytes(), text.as_bytes())?,
                &text,
                &|_| false,
            )?;
            Some(Rc::new(File {
                path: path.clone(),
                names,
            }))
        };
        self.files
            .borrow_mut()
            .entry(path.clone())
            .or_insert_with(parse)
            .clone()
    }

    pub fn exists(&self, path: &RelPath) -> bool {
        self.in_folder(&RelPath::new(path.folder_and_name().0))
            .binary_search(path)
            .is_ok()
    }

    /// The files of one folder, in order.
    pub fn in_folder(&self, folder: &RelPath) -> &[RelPath] {
        self.folders().get(folder).map_or(&[], Vec::as_slice)
    }

    /// The files whose paths end in `tail`, the nearest to `from` first.
    pub fn ending_in(&self, tail: &str, from: &RelPath) -> Vec<&RelPath> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            self.folders().values().flatten().for_each(|path| {
                by_name
                    .entry(path.folder_and_name().1.to_vec())
                    .or_default()
                    .push(path.clone())
            });
            by_name
        });
        let named = by_name
            .get(tail.rsplit('/').next().unwrap_or(tail).as_bytes())
            .into_iter()
            .flatten();
        let mut found: Vec<_> = named
            .filter(|path| {
                matches!(
                    path.as_bytes().strip_suffix(tail.as_bytes()),
                    Some([] | [.., b'/'])
                )
            })
            .collect();
        let shared = |path: &RelPath| {
            path.as_bytes()
                .iter()
                .zip(from.as_bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        found.sort_by_key(|path| {
            (
                std::cmp::Reverse(shared(path)),
                path.as_bytes().len(),
                *path,
            )
        });
        found
    }

    fn folders(&self) -> &HashMap<RelPath, Vec<RelPath>> {
        self.by_folder.get_or_init(|| {
            let mut folders = HashMap::<_, Vec<_>>::new();
            let top = RelPath::default();
            let paths = match &self.revision {
                Some(revision) => Ok(revision.paths.clone()),
                None => self
                    .workspace
                    .walk(&top, |_| Some(()))
                    .map(|walked| walked.found.into_iter().map(|(path, ())| path).collect()),
            };
            for path in paths.unwrap_or_default() {
                folders
                    .entry(RelPath::new(path.folder_and_name().0))
                    .or_default()
                    .push(path);
            }
            folders
        })
    }
}
