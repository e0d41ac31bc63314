//! Spares a long series of merges the git process that each would take.
//!
//! Each merge builds on the result of the one before, so git cannot be given them all at once. But most results can be
//! predicted. So the series is first run through on predictions, and one git process then makes all the merges whose
//! prediction is not certain, from the predicted trees. Only git's own answers and certain results are kept, each under
//! the three trees that it came from. After a wrong prediction, the later ones are therefore simply never asked for.

use std::collections::{HashMap, VecDeque};

use crate::base::error::Result;
use crate::git::{Oid, Sandbox};
use crate::patch::{Change, Merge};

/// How many merges are made ahead at a time, between which the call can report its progress.
const MAX_MERGES_AHEAD: usize = 200;

#[derive(Default)]
pub(super) struct MergesAhead {
    /// The changes that are going to be merged, each onto the result of the one before.
    upcoming: VecDeque<Change<Oid>>,
    results: HashMap<Merge<Oid>, Oid>,
}

impl MergesAhead {
    pub fn expect(&mut self, changes: VecDeque<Change<Oid>>) {
        self.upcoming = changes;
    }

    /// The result of a merge that has no conflict, if it can be had without a process of its own.
    pub fn result(&mut self, sandbox: &mut Sandbox, trees: Merge<&Oid>) -> Result<Option<Oid>> {
        let is_next =
            |next: &mut Change<Oid>| next.before == *trees.base && next.after == *trees.incoming;
        let is_expected = self.upcoming.pop_front_if(is_next).is_some();
        if let Some(result) = trees.trivial() {
            return Ok(Some(Oid::clone(result)));
        }
        let key = trees.map(Oid::clone);
        if !self.results.contains_key(&key) {
            if !is_expected || self.upcoming.is_empty() {
                let certain = sandbox.builder.predict_merge(trees, false)?;
                return Ok(certain.map(|merge| merge.tree));
            }
            self.run_ahead(sandbox, trees)?;
        }
        Ok(self.results.get(&key).cloned())
    }

    /// Finds the results of the merge `first` and of those after it, as far as they can be predicted.
    fn run_ahead(&mut self, sandbox: &mut Sandbox, first: Merge<&Oid>) -> Result<()> {
        let own_change = Change {
            before: first.base,
            after: first.incoming,
        };
        let later = self.upcoming.iter().map(Change::as_ref);
        let mut current = first.current.clone();
        let mut uncertain = Vec::new();
        let mut predicted = Vec::new();
        for change in [own_change].into_iter().chain(later).take(MAX_MERGES_AHEAD) {
            let trees = Merge {
                base: change.before.clone(),
                current: current.clone(),
                incoming: change.after.clone(),
            };
            if let Some(result) = trees.trivial() {
                current = result.clone();
                continue;
            }
            let Some(merge) = sandbox.builder.predict_merge(trees.as_ref(), true)? else {
                break;
            };
            if merge.is_certain {
                self.results.insert(trees, merge.tree.clone());
            } else {
                // One git process knows one set of attributes.
                if let Some(Merge {
                    current: earlier, ..
                }) = uncertain.first()
                    && sandbox.attribute_files(earlier)? != sandbox.attribute_files(&current)?
                {
                    break;
                }
                uncertain.push(trees);
                predicted.push(merge.tree.clone());
            }
            current = merge.tree;
        }
        let answers = sandbox.clean_merges(&uncertain)?;
        // Whatever made git merge differently, such as a driver, would spoil the next predictions too.
        if answers != predicted {
            self.upcoming.clear();
        }
        self.results.extend(uncertain.into_iter().zip(answers));
        Ok(())
    }
}
