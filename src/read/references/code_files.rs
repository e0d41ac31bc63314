//! The files of the root, listed and read once however many times a search goes over them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::notebook::is_notebook;
use crate::base::error::Result;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::outline::Language;
use crate::outline::names::WordList;
use crate::read::notes::too_large;
use crate::source::role::Role;
use crate::source::{Content, FileText, Scope, Survey};

/// So much code is kept in memory. The rest is read again for each pass.
const MAX_KEPT_BYTES: usize = 32 << 20;

/// Code that has no grammar here and that listings do not count as code: templates, and build scripts.
const TEMPLATE_EXTENSIONS: WordList = WordList(
    "html htm erb haml slim ejs hbs jinja j2 twig liquid tmpl gohtml jsp cshtml razor xaml heex eex gradle pyx pxd",
);

pub(super) struct CodeFiles {
    /// Every file, code or not, in order.
    pub paths: Vec<RelPath>,
    /// The files of code, each with its text if that is kept; and those that could not be read.
    pub survey: Survey<Option<FileText>>,
}

/// What a pass made of each file in which it found something, in the order of the paths.
pub(super) type FoundInFiles<T> = Vec<(RelPath, T)>;

impl CodeFiles {
    /// Lists and reads the files, and makes the first pass over the code on the way.
    pub fn read<T: Send>(
        scope: &Scope,
        look: impl Fn(&RelPath, &str) -> Option<T> + Sync,
    ) -> Result<(Self, FoundInFiles<T>)> {
        let paths = Mutex::new(Vec::new());
        let found = Mutex::new(Vec::new());
        let bytes_read = AtomicUsize::new(0);
        let may_be_code = |path: &RelPath| {
            push(&paths, path.clone());
            is_code(path, "") || path.to_os().extension().is_none()
        };
        let survey = scope.survey(may_be_code, |path, content| {
            let Content::Text(whole) = content else {
                return Ok(None);
            };
            let text = match whole.as_str() {
                Some(text) if is_code(path, text) => text,
                None if is_code(path, "") => return Err(too_large()),
                _ => return Ok(None),
            };
            if let Some(result) = look(path, text) {
                push(&found, (path.clone(), result));
            }
            let is_kept = bytes_read.fetch_add(text.len(), Ordering::Relaxed) < MAX_KEPT_BYTES;
            Ok(Some(is_kept.then_some(whole)))
        })?;
        let mut found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
        found.sort_by(|(one, _), (other, _)| one.cmp(other));
        let paths = with_links(paths, &survey);
        Ok((Self { paths, survey }, found))
    }

    /// Every file of the scope, in order. It reads none.
    pub fn list(scope: &Scope) -> Result<Vec<RelPath>> {
        let paths = Mutex::new(Vec::new());
        let note = |path: &RelPath| {
            push(&paths, path.clone());
            false
        };
        let survey = scope.survey(note, |_, _| Ok(None::<()>))?;
        Ok(with_links(paths, &survey))
    }

    /// A further pass over the code in the files that `admits`, on all cores.
    pub fn pass<T: Send>(
        &self,
        scope: &Scope,
        admits: impl Fn(&RelPath) -> bool,
        look: impl Fn(&RelPath, &str) -> Option<T> + Sync,
    ) -> FoundInFiles<T> {
        let files: Vec<_> = self
            .survey
            .found
            .iter()
            .filter(|(path, _)| admits(path))
            .collect();
        let found = parallel::map(&files, |(path, kept)| {
            let result = match kept {
                Some(text) => look(path, text.as_str()?),
                None => look(path, scope.content(path).ok()?.text(path).ok()?.as_str()?),
            };
            Some((path.clone(), result?))
        });
        found.into_iter().flatten().collect()
    }

    pub fn kept_text(&self, path: &RelPath) -> Option<&str> {
        self.entry(path)?.as_ref()?.as_str()
    }

    /// The files that are no code: documents, data and whatever else.
    pub fn others(&self) -> impl Iterator<Item = &RelPath> {
        self.paths.iter().filter(|path| {
            self.entry(path).is_none()
                && !is_code(path, "")
                && self.survey.links.binary_search(path).is_err()
        })
    }

    fn entry(&self, path: &RelPath) -> Option<&Option<FileText>> {
        let code = &self.survey.found;
        let index = code.binary_search_by(|(each, _)| each.cmp(path)).ok()?;
        Some(&code[index].1)
    }
}

fn push<T>(list: &Mutex<Vec<T>>, item: T) {
    list.lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(item);
}

fn with_links<T>(paths: Mutex<Vec<RelPath>>, survey: &Survey<T>) -> Vec<RelPath> {
    let mut paths = paths.into_inner().unwrap_or_else(PoisonError::into_inner);
    paths.extend(survey.links.iter().cloned());
    paths.sort();
    paths.dedup();
    paths
}

/// `text` is only needed for a script that has no extension, whose shebang tells.
pub(super) fn is_code(path: &RelPath, text: &str) -> bool {
    let is_template = || {
        let extension = path
            .as_bytes()
            .rsplit(|byte| *byte == b'.')
            .next()
            .unwrap_or_default();
        TEMPLATE_EXTENSIONS.has(&String::from_utf8_lossy(extension))
    };
    Role::is_code(path)
        || is_notebook(path)
        || is_template()
        || Language::detect(path.as_bytes(), text.as_bytes()).is_some_and(Language::is_code)
}
