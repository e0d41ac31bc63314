//! Turns paths that are relative to the current folder into tools' arguments, and back.

use std::path::{Path, PathBuf};

use morsel::Toolbox;

#[derive(Clone)]
pub struct Folder {
    /// The root of the work tree that the call is about.
    root: PathBuf,
    /// The same before `--work-tree` named another.
    first_root: PathBuf,
    current: PathBuf,
    /// The file that the path `-` stands for.
    pub standard_input: Option<PathBuf>,
}

impl Folder {
    pub fn new(root: &Path, current: PathBuf) -> Self {
        Self {
            root: root.to_owned(),
            first_root: root.to_owned(),
            current,
            standard_input: None,
        }
    }

    /// The same current folder, for a call in the work tree at `root`.
    pub fn in_work_tree(&self, root: &Path) -> Self {
        let mut folder = self.clone();
        folder.root = root.to_owned();
        // The current folder may be in a third work tree that lies below that one, where the same names are other files.
        if folder.prefix().is_some()
            && Toolbox::find_root(&self.current) != Toolbox::find_root(root)
        {
            folder.current = root.to_owned();
        }
        folder
    }

    /// A folder that the command line names, as an absolute path.
    pub fn absolute(&self, folder: &Path) -> String {
        spell(&self.current.join(folder))
    }

    /// What `--root` must be to repeat the call.
    pub fn first_root(&self) -> &Path {
        &self.first_root
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The current folder as a path of the root, if it is inside.
    fn prefix(&self) -> Option<&Path> {
        self.current.strip_prefix(&self.root).ok()
    }

    /// The argument for the current folder, unless the root is meant anyway.
    pub fn here(&self) -> Option<String> {
        self.prefix()
            .filter(|prefix| *prefix != Path::new(""))
            .map(spell)
    }

    pub fn has(&self, path: &Path) -> bool {
        self.root.join(self.rooted(path)).symlink_metadata().is_ok()
    }

    /// The argument for a path of the command line. A name that a reply showed in quotes can be pasted as it is.
    pub fn argument(&self, path: &Path) -> String {
        if let Some(copy) = &self.standard_input
            && path == Path::new("-")
        {
            return spell(copy);
        }
        if let Some(name) = path.to_str().and_then(unquoted)
            && !self.has(path)
            && let Some(prefix) = self.prefix()
            && prefix != Path::new("")
        {
            return format!("\"{}/{name}\"", escape(prefix));
        }
        spell(&self.rooted(path))
    }

    /// From outside the root, as with git, a path that does not lead into the root starts from it.
    fn rooted(&self, path: &Path) -> PathBuf {
        if let Some(prefix) = self.prefix() {
            return self
                .in_other_work_tree(path)
                .unwrap_or_else(|| prefix.join(path));
        }
        let joined = self.current.join(path);
        let real = joined
            .ancestors()
            .find_map(|ancestor| ancestor.canonicalize().ok());
        if real.is_some_and(|real| real.starts_with(&self.root)) {
            joined
        } else {
            path.to_owned()
        }
    }

    /// `path` made absolute, if it leads by `..` out of the root and into a work tree. That names the work tree.
    fn in_other_work_tree(&self, path: &Path) -> Option<PathBuf> {
        if !path.starts_with("..") {
            return None;
        }
        let joined = self.current.join(path);
        let mut existing = joined
            .ancestors()
            .filter_map(|folder| folder.canonicalize().ok());
        let real = existing.next()?;
        let is_in_work_tree = Toolbox::find_root(&real).join(".git").exists();
        (is_in_work_tree && !real.starts_with(&self.root)).then_some(joined)
    }

    /// The word that `argument` turns into this argument. It is on one line.
    pub fn word(&self, argument: &str) -> Option<String> {
        match unquoted(argument) {
            Some(name) => Some(format!("\"{}\"", self.relative(name)?)),
            None if argument.contains(char::is_control) => {
                Some(quote(Path::new(&self.relative(argument)?)))
            }
            None => self.relative(argument),
        }
    }

    fn relative(&self, argument: &str) -> Option<String> {
        let path = Path::new(if argument == "." { "" } else { argument });
        let word = match self.prefix() {
            _ if path.is_absolute() => path.to_owned(),
            None => self.root.join(path),
            Some(prefix) => prefix.ancestors().enumerate().find_map(|(ups, shared)| {
                Some(Path::new(&"../".repeat(ups)).join(path.strip_prefix(shared).ok()?))
            })?,
        };
        word.to_str()
            .map(|word| if word.is_empty() { "." } else { word }.to_owned())
    }
}

/// A path as JSON can hold it: in C quotes where it is not UTF-8.
fn spell(path: &Path) -> String {
    path.to_str().map_or_else(|| quote(path), String::from)
}

fn quote(path: &Path) -> String {
    format!("\"{}\"", escape(path))
}

/// What is between the quotes of a quoted name, with its escapes.
fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix('"')?
        .strip_suffix('"')
        .filter(|name| name.contains('\\'))
}

fn escape(path: &Path) -> String {
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    path.as_os_str()
        .as_encoded_bytes()
        .iter()
        .map(escape)
        .collect()
}
