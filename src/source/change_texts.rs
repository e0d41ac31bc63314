//! The stored texts that patches are cut from, byte for byte, and which files' lines may be shown.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::deny::ChangeRules;
use super::root::Root;
use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::git::{Comparison, Objects, Oid, Repo, TreeReader};
use crate::patch::{FileDiff, Text};

pub(crate) struct ChangeTexts<'a> {
    repo: Repo,
    root: &'a Root,
    /// The deny list for the side that was asked about last.
    rules: Option<ChangeRules<'a>>,
    /// The new names that the index has for files whose content is hidden, once a file has needed them.
    renamed_from_hidden: Option<HashSet<RelPath>>,
    /// The files of HEAD. Its process reads all other objects too.
    head: Option<TreeReader>,
    texts: HashMap<Oid, Arc<Text>>,
}

impl<'a> ChangeTexts<'a> {
    pub fn new(repo: &Repo, root: &'a Root) -> Self {
        Self {
            repo: repo.clone(),
            root,
            rules: None,
            renamed_from_hidden: None,
            head: None,
            texts: HashMap::new(),
        }
    }

    /// Whether the lines of a changed file are hidden, under its name or under one that it had.
    pub fn is_hidden(&mut self, side: &Comparison, file: &FileDiff) -> Result<bool> {
        self.rules.take_if(|rules| !rules.is_for(side));
        let rules = self
            .rules
            .get_or_insert_with(|| self.root.rules_for_change(&self.repo, side));
        if rules.hides_content(&file.path) || rules.hides_content(&file.old_path) {
            return Ok(true);
        }
        if *side != Comparison::Unstaged || file.old.is_none() {
            return Ok(false);
        }
        // After `git mv .env conf`, an unstaged edit has only the new name, which HEAD lacks.
        let in_head = self.head()?.entry(&file.path)?;
        if in_head.is_some_and(|entry| entry.mode.is_regular()) {
            return Ok(false);
        }
        if self.renamed_from_hidden.is_none() {
            self.renamed_from_hidden =
                Some(self.root.renamed_from_hidden(&self.repo, side, &[])?);
        }
        let names = self.renamed_from_hidden.as_ref();
        Ok(names.is_some_and(|names| names.contains(&file.path)))
    }

    pub fn text(&mut self, blob: &Oid) -> Result<Arc<Text>> {
        if !self.texts.contains_key(blob) {
            let text = Arc::new(Text::new(self.objects()?.read(blob)?));
            self.texts.insert(blob.clone(), text);
        }
        Ok(Arc::clone(&self.texts[blob]))
    }

    /// The git process behind [`ChangeTexts::text`], which can also read commits.
    pub fn objects(&mut self) -> Result<&mut Objects> {
        Ok(&mut self.head()?.objects)
    }

    fn head(&mut self) -> Result<&mut TreeReader> {
        let head = match self.head.take() {
            Some(running) => running,
            None => self.repo.files_of_head()?,
        };
        Ok(self.head.insert(head))
    }
}
