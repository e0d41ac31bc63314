//! The writes that the model makes, each with the state that it expects.

use super::*;

impl Machine {
    pub(super) fn stage(&mut self) {
        let (picks, before) = (self.pick(INDEX), self.state.clone());
        if picks.is_empty() {
            return self.edit();
        }
        let expected = [
            before[HEAD].clone(),
            self.applied(INDEX, &picks),
            before[WORK_TREE].clone(),
        ];
        self.write("git_stage_patch", &picks, expected.clone());
        // Rule 1: what was staged whole answers to its old ID, as long as its file has staged lines to take it from.
        let has_lines = |file: usize| {
            before[INDEX][file].is_some()
                && expected[INDEX][file].is_some()
                && expected[HEAD][file].clone().unwrap_or_default() != self.lines(INDEX, file)
        };
        let answers = |(patch, taken): &Pick| {
            !taken.contains(&false)
                && (has_lines(patch.file) || before[HEAD][patch.file] == before[INDEX][patch.file])
        };
        if expected != before
            && picks.iter().all(|pick| {
                answers(pick) && expected[INDEX][pick.0.file] != before[INDEX][pick.0.file]
            })
            && self.rng.usize(0..3) == 0
        {
            self.call(
                "git_unstage",
                json!({"ids": picks.iter().map(|(patch, _)| &patch.id).collect::<Vec<_>>()}),
            );
            self.journal.push((expected, before.clone()));
            self.observe(before);
        }
    }

    /// Unstages or discards: the new state of the side is its old one with all that was not picked.
    pub(super) fn take_back(&mut self, tool: &str, side: usize) {
        let mut kept = self.pick(side);
        if kept.is_empty() {
            return self.edit();
        }
        kept.iter_mut()
            .filter(|(_, taken)| !taken.contains(&false))
            .for_each(|(_, taken)| taken.fill(false));
        let picks: Vec<_> = kept
            .iter()
            .map(|(patch, taken)| (patch.clone(), taken.iter().map(|taken| !taken).collect()))
            .collect::<Vec<Pick>>();
        kept.retain(|(_, taken)| taken.contains(&true));
        let others = self.listed[side]
            .iter()
            .filter(|patch| picks.iter().all(|(picked, _)| picked != *patch));
        kept.extend(
            others.map(|patch| (patch.clone(), vec![true; patch.old.len() + patch.new.len()])),
        );
        let mut expected = self.state.clone();
        expected[side + 1] = self.applied(side, &kept);
        self.write(tool, &picks, expected);
    }

    /// Commits staged patches, or unstaged ones of files that have nothing staged.
    pub(super) fn commit(&mut self) {
        let side = self.rng.usize(HEAD..=INDEX);
        let mut picks = self.pick(side);
        picks.retain(|(patch, _)| {
            side == HEAD || self.state[HEAD][patch.file] == self.state[INDEX][patch.file]
        });
        if picks.is_empty() {
            return self.stage();
        }
        let (mut expected, applied) = (self.state.clone(), self.applied(side, &picks));
        for (patch, _) in &picks {
            (HEAD..=side).for_each(|side| expected[side][patch.file] = applied[patch.file].clone());
        }
        self.write("git_commit", &picks, expected);
    }

    /// Rule 3: an ID that is no longer listed fails the whole call, and is named.
    pub(super) fn send_an_old_id(&mut self) {
        let mut gone: Vec<_> = self
            .meanings
            .keys()
            .filter(|id| self.listed[INDEX].iter().all(|patch| patch.id != **id))
            .cloned()
            .collect();
        gone.sort();
        let Some(old) = self.rng.choice(gone) else {
            return self.edit();
        };
        let ids: Vec<_> = self.listed[INDEX]
            .iter()
            .map(|patch| &patch.id)
            .chain([&old])
            .collect();
        let error = self.repo.error(
            self.rng.choice(["git_stage_patch", "git_discard"]).unwrap(),
            json!({"ids": ids}),
        );
        assert!(
            error.kind().as_str() == "stale" && error.message().contains(&old),
            "{}",
            error.text()
        );
        self.observe(self.state.clone());
    }

    pub(super) fn undo(&mut self) {
        let Some((before, after)) = self.journal.last().cloned() else {
            return self.edit();
        };
        let changed: Vec<_> = (0..9)
            .map(|at| (at / 3, at % 3))
            .filter(|(side, file)| before[*side][*file] != after[*side][*file])
            .collect();
        let mut expected = self.state.clone();
        if changed
            .iter()
            .all(|(side, file)| self.state[*side][*file] == after[*side][*file])
        {
            self.call("git_undo", json!({}));
            changed
                .iter()
                .for_each(|(side, file)| expected[*side][*file] = before[*side][*file].clone());
            self.journal.pop();
        } else if let Err(error) = self.toolbox.call("git_undo", json!({})) {
            assert_eq!(error.kind().as_str(), "conflict");
        } else {
            // Only a discard merges with later edits, and only in its own files.
            for (side, file) in changed {
                assert_eq!(side, WORK_TREE);
                let text = std::fs::read_to_string(self.repo.root.join(PATHS[file])).ok();
                expected[side][file] =
                    text.map(|text| text.split_inclusive('\n').map(str::to_owned).collect());
            }
            self.journal.pop();
        }
        self.observe(expected);
    }
}
