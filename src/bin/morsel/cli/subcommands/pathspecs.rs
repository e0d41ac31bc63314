//! Words that git reads as more than a path: `*.ts`, `:!tests`, `:/src` and `:(literal)a*b`.
//!
//! Each is honoured or refused. Taken for a file's name, it would match nothing, and the reply would silently have too
//! much or too little.

use std::path::{Component, Path};

use super::request::Request;
use crate::common::failure::Failure;

/// Goes before a path to say that it is just a path.
const LITERAL: &str = ":(literal)";

#[derive(Debug, Default, PartialEq)]
struct Pathspec<'a> {
    /// The path or the glob.
    pattern: &'a str,
    excludes: bool,
    from_top: bool,
    is_literal: bool,
}

impl<'a> Pathspec<'a> {
    /// Fails with the magic word that morsel lacks, such as `icase`.
    fn parse(word: &'a str) -> Result<Self, &'a str> {
        let mut spec = Self {
            pattern: word,
            ..Self::default()
        };
        if let Some((magic, rest)) = word
            .strip_prefix(":(")
            .and_then(|rest| rest.split_once(')'))
        {
            spec.pattern = rest;
            for name in magic.split(',') {
                match name {
                    "exclude" => spec.excludes = true,
                    "top" => spec.from_top = true,
                    "literal" => spec.is_literal = true,
                    other => return Err(other),
                }
            }
        } else if let Some(rest) = word.strip_prefix(':')
            && rest.starts_with(['!', '^', '/'])
        {
            let pattern = rest.trim_start_matches(['!', '^', '/']);
            let magic = &rest[..rest.len() - pattern.len()];
            spec.pattern = pattern.strip_prefix(':').unwrap_or(pattern);
            spec.excludes = magic.contains(['!', '^']);
            spec.from_top = magic.contains('/');
        }
        Ok(spec)
    }

    /// Brackets alone make no glob here, since many real files have them, such as `[id].tsx`.
    fn is_glob(&self) -> bool {
        !self.is_literal && self.pattern.contains(['*', '?'])
    }
}

/// What a subcommand does with a glob among its paths.
#[derive(Clone, Copy, PartialEq)]
pub enum Globs {
    /// Its tool has the argument `globs`.
    Honoured,
    Refused,
    /// Its tool reads files, and says itself what to do about one.
    LeftToTheTool,
}

/// Adds `word` to the request's paths or globs. A file that has just this name is that file.
pub fn add(request: &mut Request, word: &Path, globs: Globs) -> Result<(), Failure> {
    let (Some(text), false) = (word.to_str(), request.folder.has(word)) else {
        request.add_paths(&[word]);
        return Ok(());
    };
    let spec = Pathspec::parse(text)
        .map_err(|magic| Failure::usage(format!("morsel lacks git's :({magic}); use git")))?;
    let path = if !spec.from_top {
        request.folder.argument(Path::new(spec.pattern))
    } else if spec.pattern.is_empty() {
        ".".to_owned()
    } else {
        spec.pattern.to_owned()
    };
    if !spec.excludes && (!spec.is_glob() || globs == Globs::LeftToTheTool) {
        request.paths.push(path);
        return Ok(());
    }
    if globs != Globs::Honoured || spec.is_literal {
        return Err(Failure::usage(format!(
            "{text} is a pattern, and here paths are literal. Name the files; `diff` and `show` take such patterns, and \
            `grep`, `ls` and `outline` take -g. For a file of just that name, write {LITERAL}{text}"
        )));
    }
    let negation = if spec.excludes { "!" } else { "" };
    let glob = without_dots(&path, request.folder.root());
    request.push("globs", format!("{negation}{glob}"));
    Ok(())
}

/// A glob as the tools take it: from the root, and with no `.` or `..`.
fn without_dots(glob: &str, root: &Path) -> String {
    let glob = Path::new(glob);
    let mut parts = Vec::new();
    for part in glob.strip_prefix(root).unwrap_or(glob).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            part => parts.push(part.as_os_str().to_string_lossy()),
        }
    }
    if parts.is_empty() {
        return "*".to_owned();
    }
    parts.join("/")
}

/// The word for a path, such that [`add`] takes it for nothing else.
pub fn literal(path: String) -> String {
    if path.starts_with(':') || path.contains(['*', '?']) {
        format!("{LITERAL}{path}")
    } else {
        path
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_and_the_long_magic_are_the_same() {
        for (short, long) in [
            (":!a", ":(exclude)a"),
            (":^/a", ":(top,exclude)a"),
            (":/", ":(top)"),
        ] {
            assert_eq!(Pathspec::parse(short), Pathspec::parse(long));
        }
        assert_eq!(Pathspec::parse(":(icase)a"), Err("icase"));
        assert_eq!(Pathspec::parse(":a").unwrap().pattern, ":a");
    }

    #[test]
    fn a_glob_loses_its_dots_but_not_a_way_out_of_the_root() {
        let root = Path::new("/root");
        assert_eq!(without_dots("src/../docs/./*.md", root), "docs/*.md");
        assert_eq!(without_dots("/root/*.md", root), "*.md");
        assert_eq!(without_dots("../../*", root), "../../*");
    }
}
