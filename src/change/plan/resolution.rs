//! Matches a caller's resolutions with conflicts, and works out what each file becomes.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use bstr::ByteSlice;

use super::syntax::stops_parsing;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::message::{Message, message};
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::change::list::conflict_groups::{ConflictKind, ConflictShape};
use crate::change::list::conflicts::ConflictedFile;
use crate::patch::{
    Id, MarkedRegion, MarkedText, Merge, MergeSide, Mode, Text, TreeEntry, USUAL_MARKER_SIZE,
    added_markers, without_ending,
};

const BOM: &str = "\u{feff}";

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Choice {
    Side(MergeSide),
    /// The current side's lines, and then the incoming side's.
    Both,
    /// The file as it was edited.
    WorkTree,
    Text(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum ConflictRef {
    /// An ID, or its beginning.
    Id(String),
    /// A file or a folder.
    Path(RelPath),
}

#[derive(Clone)]
pub(crate) struct Resolution {
    pub of: ConflictRef,
    pub choice: Choice,
}

/// The resolutions of one call, and which of them have met their conflict.
pub(crate) struct Resolutions<'a> {
    by_target: HashMap<&'a ConflictRef, (&'a Choice, bool)>,
    given: &'a [Resolution],
    /// What a folder's side has removed. The caller may never have seen those conflicts.
    removed: BTreeSet<RelPath>,
    /// The files that it has left as someone edited them.
    taken_as_edited: BTreeSet<RelPath>,
}

/// What was chosen for one file: for all of it, and for each of its conflicts.
pub(crate) struct Chosen<'a> {
    pub whole: Option<&'a Choice>,
    pub regions: Vec<Option<&'a Choice>>,
}

impl Chosen<'_> {
    /// Whether any conflict gets the current side or the base alone.
    pub fn leaves_out_incoming_lines(&self) -> bool {
        let mut choices = self.regions.iter().chain([&self.whole]).flatten();
        choices.any(|choice| matches!(choice, Choice::Side(MergeSide::Current | MergeSide::Base)))
    }
}

impl<'a> Resolutions<'a> {
    pub fn new(given: &'a [Resolution]) -> Result<Self> {
        let mut by_target = HashMap::new();
        for Resolution { of, choice } in given {
            if by_target
                .insert(of, (choice, false))
                .is_some_and(|(other, _)| other != choice)
            {
                return Err(Error::invalid(
                    format!("There are two different resolutions for {of}."),
                    "Give one.",
                ));
            }
        }
        Ok(Self {
            by_target,
            given,
            removed: BTreeSet::new(),
            taken_as_edited: BTreeSet::new(),
        })
    }

    fn take(&mut self, mut names: impl Iterator<Item = ConflictRef>) -> Option<&'a Choice> {
        names.find_map(|name| {
            let (choice, is_used) = self.by_target.get_mut(&name)?;
            *is_used = true;
            Some(*choice)
        })
    }

    fn of_id(&mut self, id: &Id) -> Option<&'a Choice> {
        let id = id.as_str();
        self.take(
            (1..=id.len())
                .rev()
                .map(|digits| ConflictRef::Id(id[..digits].to_owned())),
        )
    }

    /// An ID counts before a path, and a file's path before its folder's.
    /// Without `by_path`, only IDs count.
    pub fn choose(&mut self, file: &ConflictedFile, by_path: bool) -> Chosen<'a> {
        let mut whole = self.of_id(&file.id);
        if by_path {
            let members = file.members.iter().map(|member| &member.path);
            let own = members.chain([file.shown_path()]).cloned();
            let folders = file.path.and_folders().skip(1).chain([RelPath::default()]);
            if let Some(choice) = self.take(own.map(ConflictRef::Path)) {
                whole = whole.or(Some(choice));
            } else if let Some(choice) = self.take(folders.map(ConflictRef::Path))
                && whole.is_none()
            {
                whole = Some(self.for_file_in_folder(file, choice));
            }
        }
        Chosen {
            whole,
            regions: file.region_ids.iter().map(|id| self.of_id(id)).collect(),
        }
    }

    /// What a folder's `choice` means for one of its files. It is not to undo work that no side opposed.
    fn for_file_in_folder(&mut self, file: &ConflictedFile, choice: &'a Choice) -> &'a Choice {
        if file.is_ready {
            if *choice != Choice::WorkTree {
                self.taken_as_edited.insert(file.path.clone());
            }
            return &Choice::WorkTree;
        }
        let Choice::Side(side) = choice else {
            return choice;
        };
        if file.is_new_in_renamed_folder() {
            return match file.keeper() {
                MergeSide::Current => &Choice::Side(MergeSide::Current),
                _ => &Choice::Side(MergeSide::Incoming),
            };
        }
        let lacks_file = file
            .members
            .iter()
            .all(|member| member.stages[*side].is_none());
        let is_displaced = matches!(file.shape, ConflictShape::Displaced { .. });
        if is_displaced || (lacks_file && file.text.is_none()) {
            self.removed.insert(file.shown_path().clone());
        }
        choice
    }

    /// What folders' sides have done beyond choosing among lines.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.removed.is_empty() {
            let paths = some_of(self.removed.iter());
            warnings.push(format!(
                "The side that was taken removes what the other has at {paths}."
            ));
        }
        if !self.taken_as_edited.is_empty() {
            let paths = some_of(self.taken_as_edited.iter());
            warnings.push(format!("Taken as edited, with no markers left: {paths}."));
        }
        warnings
    }

    /// Those that met no conflict.
    pub fn unused(&self) -> Vec<&'a ConflictRef> {
        let targets = self.given.iter().map(|resolution| &resolution.of);
        targets.filter(|of| !self.by_target[of].1).collect()
    }
}

impl std::fmt::Display for ConflictRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Id(id) => write!(f, "the ID {id}"),
            Self::Path(path) => write!(f, "the path {:?}", path.to_argument()),
        }
    }
}

/// What a path is to hold.
pub(crate) enum Resolved {
    /// An entry that git has, or nothing.
    Entry(Option<TreeEntry>),
    /// A file with this content, which has yet to be stored.
    Blob { bytes: Vec<u8>, mode: Mode },
    /// What git's merge, or an edit since, has left in the work tree. Never for a merge in memory.
    AsItIs,
}

/// What the resolutions make of one conflicted file.
pub(crate) struct Settlement {
    pub changes: Vec<(RelPath, Resolved)>,
    pub settled: Vec<Id>,
    /// Whether the file has no conflict left.
    pub is_complete: bool,
    /// Whether the caller wrote any of it, and did not only take sides.
    has_own_text: bool,
    /// The line of the first conflict in which `both` repeats some of the base's lines, or undoes an edit of them.
    line_of_doubled_base: Option<usize>,
}

impl Settlement {
    fn of_whole(file: &ConflictedFile, changes: Vec<(RelPath, Resolved)>) -> Self {
        Self {
            changes,
            settled: file.ids().to_vec(),
            is_complete: true,
            has_own_text: false,
            line_of_doubled_base: None,
        }
    }

    /// A warning if `both` was given for edits, which it does not combine.
    pub fn doubling_warning(&self, file: &ConflictedFile) -> Option<Message> {
        Some(message!(
            "`both` wrote two whole sides at {}:{}, so a line that one side left alone is there twice, or beside the other's edit of it. Check that place: only `text` combines two edits.",
            file.shown_path(),
            self.line_of_doubled_base?
        ))
    }

    /// Where both sides parse and the result does not: an error for sides that were taken, unless the caller accepts
    /// them, and otherwise a warning. A grammar may lag its language, so the caller's own text is never refused.
    pub fn check_syntax(&self, file: &ConflictedFile, accept: bool) -> Result<Option<String>> {
        let (Some(text), [(path, Resolved::Blob { bytes, .. })]) =
            (&file.text, self.changes.as_slice())
        else {
            return Ok(None);
        };
        let sides = [
            text.versions.current.bytes(),
            text.versions.incoming.bytes(),
        ];
        if !self.is_complete || !stops_parsing(path, bytes, &sides) {
            return Ok(None);
        }
        if accept || self.has_own_text {
            return Ok(Some(format!("{path} no longer parses.")));
        }
        Err(ErrorKind::Conflict.error(
            format!(
                "{path} would no longer parse with the sides that are taken, though both sides do."
            ),
            message!("Nothing was changed. Give `text` for its conflicts. If it is meant so,"),
        ).lifted_by("accept"))
    }
}

/// What the file becomes; none if nothing was chosen. A conflict with no choice keeps its markers.
pub(crate) fn settle(file: &ConflictedFile, chosen: &Chosen) -> Result<Option<Settlement>> {
    let path = &file.path;
    let is_work_tree_by_id = chosen.regions.contains(&Some(&Choice::WorkTree));
    if file.is_in_memory && (is_work_tree_by_id || chosen.whole == Some(&Choice::WorkTree)) {
        return Err(Error::invalid(
            format!(
                "This merge is made in memory, so the work tree has no merged {path} for `worktree` to take."
            ),
            message!("Take a side, or give `text`."),
        ));
    }
    if is_work_tree_by_id {
        return Err(Error::invalid(
            "`worktree` takes a whole file.",
            format!("Give it with the path {path}."),
        ));
    }
    let Some(text) = &file.text else {
        let changes = chosen
            .whole
            .map(|choice| whole_file(file, choice))
            .transpose()?;
        return Ok(changes.map(|changes| Settlement::of_whole(file, changes)));
    };
    match chosen.whole {
        Some(Choice::WorkTree) => match text.first_marker() {
            Some(line) => Err(still_marked(path, line)),
            None => Ok(Some(Settlement::of_whole(
                file,
                vec![(path.clone(), Resolved::AsItIs)],
            ))),
        },
        Some(_) if text.regions.is_empty() => Err(ErrorKind::Conflict.error(
            format!("{path} was edited, and has no whole conflict left to choose in."),
            "Take `worktree` once it has no markers.",
        )),
        Some(Choice::Text(given)) => {
            check_is_one_conflict(path, text, given)?;
            settle_regions(file, text, chosen)
        }
        _ => settle_regions(file, text, chosen),
    }
}

/// The error for taking a file from the work tree that has a marker at the index `line`.
pub(crate) fn still_marked(path: &RelPath, line: usize) -> Error {
    let message = format!("{path} still has a conflict marker, on line {}.", line + 1);
    ErrorKind::Conflict.error(message, "Edit the markers away, or take a side.")
}

fn settle_regions(
    file: &ConflictedFile,
    text: &MarkedText,
    chosen: &Chosen,
) -> Result<Option<Settlement>> {
    let choices: Vec<_> = chosen
        .regions
        .iter()
        .map(|choice| choice.or(chosen.whole))
        .collect();
    let mut replacements = vec![None; choices.len()];
    let mut settled = Vec::new();
    let mut doubled = None;
    for (index, choice) in choices.iter().enumerate() {
        if let Some(choice) = choice {
            replacements[index] = Some(lines_for(&file.path, text, &text.regions[index], choice)?);
            settled.push(file.region_ids[index].clone());
            if **choice == Choice::Both && keeps_a_line_of_the_base(&text.regions[index]) {
                doubled.get_or_insert(index);
            }
        }
    }
    if settled.is_empty() {
        return Ok(None);
    }
    let (merged, places) = text.replaced(|index| replacements[index].as_deref());
    // Where the sides added the file with two modes, the side that wins everywhere brings its own.
    let is_all_incoming = choices
        .iter()
        .all(|choice| *choice == Some(&Choice::Side(MergeSide::Incoming)));
    let mode = file.mode_for(
        (file.kind == ConflictKind::Added && is_all_incoming).then_some(MergeSide::Incoming),
    );
    Ok(Some(Settlement {
        changes: vec![(
            file.path.clone(),
            Resolved::Blob {
                bytes: merged.bytes().to_vec(),
                mode,
            },
        )],
        is_complete: settled.len() == choices.len() && text.stray.is_none(),
        has_own_text: choices
            .iter()
            .any(|choice| matches!(choice, Some(Choice::Text(_)))),
        line_of_doubled_base: doubled.map(|index| places[index].start + 1),
        settled,
    }))
}

/// Whether a side still has a line of the base with words in it. Two whole sides then have more than both edits.
fn keeps_a_line_of_the_base(region: &MarkedRegion) -> bool {
    let mut base: HashSet<&[u8]> = region.sides.base.bytes().lines().collect();
    base.retain(|line| line.iter().any(u8::is_ascii_alphanumeric));
    let keeps = |side: &MergeSide| {
        region.sides[*side]
            .bytes()
            .lines()
            .any(|line| base.contains(line))
    };
    region.is_base_known && MergeSide::CHANGED.iter().any(keeps)
}

/// With a path, `text` could be meant for the whole file.
fn check_is_one_conflict(path: &RelPath, text: &MarkedText, given: &str) -> Result<()> {
    let above = text.text.slice(0..text.regions[0].lines.start);
    let repeats_above = !above.trim().is_empty()
        && given
            .as_bytes()
            .lines()
            .take(above.lines().count())
            .eq(above.lines());
    if text.regions.len() == 1 && !repeats_above {
        return Ok(());
    }
    Err(Error::invalid(
        message!(
            "`text` replaces the lines of one conflict, not all of {}.",
            path
        ),
        message!("Give it with that conflict's `id`."),
    ))
}

/// The lines that take the place of one conflict.
fn lines_for(
    path: &RelPath,
    text: &MarkedText,
    region: &MarkedRegion,
    choice: &Choice,
) -> Result<Arc<Text>> {
    let Merge {
        current, incoming, ..
    } = &region.sides;
    let given = match choice {
        Choice::Side(MergeSide::Base) if !region.is_base_known => {
            return Err(ErrorKind::Conflict.error(
                format!("Which of the base's lines the conflict at {path}:{} stands for cannot be told.", region.line_as_written + 1),
                message!("Take another side, or give `text`."),
            ));
        }
        Choice::Side(side) => return Ok(Arc::clone(&region.sides[*side])),
        Choice::Text(given) => given,
        Choice::Both | Choice::WorkTree => {
            let mut second = incoming.bytes();
            if current.bytes().starts_with_str(BOM) {
                second = second.strip_prefix(BOM.as_bytes()).unwrap_or(second);
            }
            let second = Text::new(second);
            let mut both = Text::clone(current);
            both.extend(&second, 0..second.len());
            return Ok(Arc::new(both));
        }
    };
    let is_open = |side: &Text| side.bytes().last().is_some_and(|byte| *byte != b'\n');
    let keeps_bom =
        current.bytes().starts_with_str(BOM) && !given.starts_with(BOM) && !given.is_empty();
    let given = [if keeps_bom { BOM } else { "" }, given].concat();
    // Git ends its markers as the file ends its lines.
    let mut bytes = in_style_of(path, &text.text, region.first_marker, &given)?;
    if is_open(current) && is_open(incoming) && !given.ends_with('\n') {
        bytes.truncate(without_ending(&bytes).len());
    }
    Ok(Arc::new(Text::new(bytes)))
}

/// A caller's lines with the ending that `model` has at a line.
fn in_style_of(path: &RelPath, model: &Text, line: usize, given: &str) -> Result<Vec<u8>> {
    if !given.is_ascii() && !model.bytes().is_utf8() {
        let message = message!(
            "{} is not UTF-8, so `text` would mix two encodings in it.",
            path
        );
        return Err(ErrorKind::Unsupported
            .error(message, message!("Take a side, or keep `text` to ASCII.")));
    }
    if added_markers(given.as_bytes(), &[], USUAL_MARKER_SIZE).is_some() {
        let message = message!("The `text` for {} has conflict markers.", path);
        return Err(Error::invalid(
            message,
            "Give only the lines that are to stay.",
        ));
    }
    let ending = model.ending_near(line).unwrap_or(b"\n");
    Ok(given
        .as_bytes()
        .lines()
        .flat_map(|line| [line, ending])
        .flatten()
        .copied()
        .collect())
}

/// A choice for a conflict that has no lines to choose among.
fn whole_file(file: &ConflictedFile, choice: &Choice) -> Result<Vec<(RelPath, Resolved)>> {
    let path = &file.path;
    match (choice, &file.shape, &file.survivor) {
        (Choice::Side(_), ..) if file.kind == ConflictKind::Text => Err(ErrorKind::Conflict.error(
            format!("{path} is gone from the work tree, with what had merged in it."),
            "Take `worktree` to delete it, or abort.",
        )),
        (Choice::Side(side), ..) => Ok(entries_of(file, &[*side])),
        (Choice::Both, ConflictShape::RenamedApart(_), _) => {
            Ok(entries_of(file, &MergeSide::CHANGED))
        }
        (Choice::WorkTree, ..) => Ok(file
            .members
            .iter()
            .map(|member| (member.path.clone(), Resolved::AsItIs))
            .collect()),
        (Choice::Text(given), _, Some(survivor)) => {
            let bytes = in_style_of(path, &survivor.after, 0, given)?;
            Ok(vec![(
                path.clone(),
                Resolved::Blob {
                    bytes,
                    mode: file.mode_for(Some(file.keeper())),
                },
            )])
        }
        (Choice::Both | Choice::Text(_), ..) => Err(Error::invalid(
            message!(
                "The conflict in {} is not one of lines, so neither `both` nor `text` can settle it.",
                path
            ),
            "Take `current` or `incoming`.",
        )),
    }
}

/// Gives each of the file's names what the `sides` have there, and removes its other names.
fn entries_of(file: &ConflictedFile, sides: &[MergeSide]) -> Vec<(RelPath, Resolved)> {
    let mut changes = BTreeMap::new();
    for member in &file.members {
        changes
            .entry(member.path.clone())
            .or_insert(Resolved::Entry(None));
        for &side in sides {
            let mut entry = &member.stages[side];
            // If only one side changed a file that all have, the conflict is about its place, and that change stays.
            if side != MergeSide::Base && member.stages.iter().all(Option::is_some) {
                entry = member.stages.trivial().unwrap_or(entry);
            }
            let Some(entry) = entry else {
                continue;
            };
            let resolved = match &file.unmarked[side] {
                Some(bytes) => Resolved::Blob {
                    bytes: bytes.clone(),
                    mode: entry.mode,
                },
                None => Resolved::Entry(Some(entry.clone())),
            };
            let path = match &file.shape {
                ConflictShape::Displaced { origin } => origin,
                _ => &member.path,
            };
            changes.insert(path.clone(), resolved);
        }
    }
    changes.into_iter().collect()
}
