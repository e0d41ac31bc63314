//! The files that a query names: in the frames of a stack trace, by a path, or as a module such as `app.db.pool`.

use std::collections::{HashMap, HashSet};

use bstr::ByteSlice;

use crate::base::path::RelPath;
use crate::read::frames::{Frame, frames_in, has_python_frame};

const MAX_FRAMES: usize = 200;
/// A module has the name of its folder if its file has one of these.
const INDEX_NAMES: [&str; 4] = ["__init__", "mod", "index", "init"];
/// What a frame counts in a file that has the right name, but is in another folder.
const IN_OTHER_FOLDER: f64 = 0.2;

pub(super) struct Mentions {
    /// The innermost first, each once.
    frames: Vec<Frame>,
    frame_names: HashSet<Vec<u8>>,
    /// For each part of a path or a dotted name, the parts that follow it in the query.
    successors: HashMap<String, HashSet<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mention {
    None,
    /// `db.pool` or `db::pool`, for `db/pool.py`.
    AsModule,
    /// `pool.py`.
    AsFile,
}

impl Mentions {
    pub fn of(query: &str) -> Self {
        let mut frames = frames_in(query);
        if has_python_frame(query) {
            frames.reverse();
        }
        let mut seen = HashSet::new();
        frames.retain(|frame| seen.insert((frame.path.clone(), frame.line)));
        frames.truncate(MAX_FRAMES);
        let frame_names = frames
            .iter()
            .filter_map(|frame| frame.path.rsplit('/').next());

        let mut successors: HashMap<String, HashSet<String>> = HashMap::new();
        for chain in query.split(|c: char| !c.is_alphanumeric() && !"_-./\\:".contains(c)) {
            let parts: Vec<_> = chain
                .split(['.', '/', '\\', ':'])
                .filter(|part| !part.is_empty())
                .collect();
            for pair in parts.windows(2) {
                successors
                    .entry(pair[0].to_owned())
                    .or_default()
                    .insert(pair[1].to_owned());
            }
        }
        // A frame counts by its depth in the trace, and not once more as a name.
        for (stem, ending) in frame_names.clone().filter_map(|name| name.rsplit_once('.')) {
            if let Some(next) = successors.get_mut(stem) {
                next.remove(ending);
            }
        }
        Self {
            frame_names: frame_names.map(Vec::from).collect(),
            frames,
            successors,
        }
    }

    pub fn has_frames(&self) -> bool {
        !self.frames.is_empty()
    }

    pub fn may_have_frame_in(&self, path: &RelPath) -> bool {
        self.frame_names.contains(path.folder_and_name().1)
    }

    pub fn mention_of(&self, module: &ModulePath) -> Mention {
        let follows = |first: &str, second: &str| {
            self.successors
                .get(first)
                .is_some_and(|next| next.contains(second))
        };
        if follows(&module.name, &module.ending) {
            Mention::AsFile
        } else if module
            .folders
            .last()
            .is_some_and(|folder| follows(folder, &module.name))
        {
            Mention::AsModule
        } else {
            Mention::None
        }
    }

    /// Finds the frames among `paths`. The trace may come from another machine, so the end of a path is enough.
    pub fn trace_in<'a>(&self, paths: impl Iterator<Item = &'a RelPath>) -> Trace {
        let namesakes: Vec<_> = paths.filter(|path| self.may_have_frame_in(path)).collect();
        let mut trace = Trace::default();
        // Frames of libraries are not counted, so the innermost one of the project's own weighs 1.
        let mut depth = 0.0;
        for frame in &self.frames {
            let fits: Vec<_> = namesakes.iter().map(|path| fit_of(frame, path)).collect();
            for (path, fit) in namesakes.iter().zip(&fits) {
                if *fit > 0.0 {
                    trace
                        .lines
                        .entry((*path).clone())
                        .or_default()
                        .push(TracedLine {
                            line: frame.line,
                            weight: fit * 4.0 / (4.0 + depth),
                        });
                }
            }
            if fits.iter().any(|fit| *fit > IN_OTHER_FOLDER) {
                depth += 1.0;
            } else if !trace.foreign.contains(&frame.path) {
                trace.foreign.push(frame.path.clone());
            }
        }
        trace
    }
}

/// 1 if the frame is in the file, 0 if it is not, and [`IN_OTHER_FOLDER`] if only the name fits.
fn fit_of(frame: &Frame, path: &RelPath) -> f64 {
    let parts = frame.path.rsplit('/').zip(path.as_bytes().rsplit_str("/"));
    let comparable = parts.clone().count();
    match parts
        .take_while(|(traced, own)| traced.as_bytes() == *own)
        .count()
    {
        0 => 0.0,
        1 if comparable > 1 => IN_OTHER_FOLDER,
        _ => 1.0,
    }
}

/// A path as a program imports it: `db/pool/__init__.py` is the module `pool` in `db`.
pub(super) struct ModulePath {
    pub folders: Vec<String>,
    pub name: String,
    pub ending: String,
}

impl ModulePath {
    pub fn of(path: &RelPath) -> Self {
        let text = path.as_bytes().to_str_lossy();
        let mut folders: Vec<_> = text.split('/').map(str::to_owned).collect();
        let file_name = folders.pop().unwrap_or_default();
        let (stem, ending) = file_name.rsplit_once('.').unwrap_or((&file_name, ""));
        let mut name = stem.to_owned();
        if INDEX_NAMES.contains(&stem)
            && let Some(folder) = folders.pop()
        {
            name = folder;
        }
        Self {
            folders,
            name,
            ending: ending.to_owned(),
        }
    }
}

/// Where the frames of a stack trace are, among the files that were searched.
#[derive(Default)]
pub(super) struct Trace {
    lines: HashMap<RelPath, Vec<TracedLine>>,
    /// The paths of the frames that are in none of them.
    pub foreign: Vec<String>,
}

/// A line that a stack trace names.
#[derive(Clone, Copy)]
pub(super) struct TracedLine {
    pub line: usize,
    /// 1 for the innermost frame, and less further out.
    pub weight: f64,
}

impl Trace {
    pub fn lines_in(&self, path: &RelPath) -> &[TracedLine] {
        self.lines.get(path).map_or(&[], Vec::as_slice)
    }

    /// The weight of the innermost frame in the file, or 0.
    pub fn weight_of(&self, path: &RelPath) -> f64 {
        self.lines_in(path)
            .iter()
            .map(|traced| traced.weight)
            .fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_by_its_name_or_as_a_module() {
        let mentions =
            Mentions::of("See cache.py: `from app.db.pool import Pool` and net::http::get.");
        for (path, mention) in [
            ("app/cache.py", Mention::AsFile),
            ("app/cache.rs", Mention::None),
            ("app/db/pool.py", Mention::AsModule),
            ("app/web/pool.py", Mention::None),
            ("src/net/http/mod.rs", Mention::AsModule),
        ] {
            assert_eq!(
                mentions.mention_of(&ModulePath::of(&RelPath::new(path))),
                mention,
                "{path}"
            );
        }
    }

    #[test]
    fn the_frames_of_libraries_are_set_apart() {
        let mentions = Mentions::of(
            "at node_modules/pg/client.js:9\nat /srv/app/db.js:4\nat /srv/app/main.js:2",
        );
        let paths = ["app/db.js", "app/main.js", "web/client.js"].map(RelPath::new);
        let trace = mentions.trace_in(paths.iter());
        assert_eq!(
            paths.map(|path| trace.weight_of(&path)),
            [1.0, 0.8, IN_OTHER_FOLDER]
        );
        assert_eq!(trace.foreign, ["node_modules/pg/client.js"]);
    }
}
