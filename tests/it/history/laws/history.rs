//! Random histories that use git's own features: attributes, drivers, LFS, renames, links, modes and submodules.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Stdio;

use fastrand::Rng;

use crate::support::Scratch;

/// Lines of `.gitattributes`. Each is added, and removed or replaced, on either side.
const ATTRIBUTES: [&str; 14] = [
    "*.txt eol=crlf",
    "*.txt text eol=lf",
    "*.txt -text",
    "* text=auto",
    "*.cfg filter=upper",
    "*.cfg working-tree-encoding=UTF-16LE",
    "*.md working-tree-encoding=UTF-16LE eol=crlf",
    "*.txt conflict-marker-size=12",
    "*.md merge=union",
    "*.txt merge=union",
    "*.cfg merge=ours",
    "*.md merge=fails",
    "*.txt merge=beside",
    "*.cfg -merge",
];
const LFS: &str = "*.bin filter=lfs diff=lfs merge=lfs -text";
const SETTINGS: &str = r#"
[core]
    checkStat = minimal
    trustctime = false
[maintenance]
    auto = false
[uploadpack]
    allowFilter = true
[filter "upper"]
    smudge = tr a-z A-Z
    clean = tr A-Z a-z
[merge "ours"]
    driver = true
[merge "fails"]
    driver = false
[merge "beside"]
    driver = ./beside.sh %A %O %B %P
"#;
/// A driver that is part of the repository, and leaves a file beside its result.
const BESIDE: &str = "#!/bin/sh\ngit merge-file --union \"$1\" \"$2\" \"$3\"\necho junk > \"$4.beside\" 2> /dev/null\nexit 0\n";
const MESSAGES: [&[u8]; 4] = [
    b"#1 begins with a hash\n\n# and goes on\n",
    b"",
    b"caf\xe9\n",
    b"two\nlines\n\nbody\n",
];
const MARKERS: [&str; 3] = ["<<<<<<< looks\n", "=======\n", ">>>>>>> like it\n"];

/// A file outside the sparse cone that no commit changes, so that git never needs its blob.
pub const COLD: &str = "out/cold/never.dat";
/// A name that commits may add, and that the work tree may have as an ignored file.
pub const IGNORED: &str = "in/build.txt";

#[derive(Clone, PartialEq)]
struct File {
    mode: &'static str,
    content: String,
}

type Tree = BTreeMap<String, File>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CloneKind {
    Whole,
    Sparse,
    SparseAndBlobless,
    Shallow,
}

struct Generator<'a> {
    rng: &'a mut Rng,
    repo: &'a Scratch,
    uses_lfs: bool,
    /// The input of `git fast-import`.
    stream: Vec<u8>,
    commits: usize,
}

/// A repository on the branch `topic`, which has left `main`. Each has one to three commits of its own.
pub fn diverged(rng: &mut Rng) -> (Scratch, CloneKind) {
    let repo = Scratch::repo();
    let kinds = [
        CloneKind::Sparse,
        CloneKind::SparseAndBlobless,
        CloneKind::Shallow,
    ];
    let kind = kinds
        .get(rng.usize(..8))
        .copied()
        .unwrap_or(CloneKind::Whole);
    let uses_lfs = matches!(kind, CloneKind::Whole | CloneKind::Sparse) && rng.usize(..12) == 0;
    let mut settings = SETTINGS.to_owned();
    if uses_lfs {
        settings += "[filter \"lfs\"]\nprocess = git-lfs filter-process\nrequired = true\n";
    }
    repo.write("../.gitconfig", settings);

    let mut generator = Generator {
        rng,
        repo: &repo,
        uses_lfs,
        stream: Vec::new(),
        commits: 0,
    };
    generator.history();
    with_input(&repo, &["fast-import", "--quiet"], &generator.stream);
    check_out(&repo, kind);
    (repo, kind)
}

fn check_out(repo: &Scratch, kind: CloneKind) {
    let flag = match kind {
        CloneKind::SparseAndBlobless => Some("--filter=blob:none"),
        CloneKind::Shallow => Some("--shallow-exclude=old"),
        CloneKind::Whole | CloneKind::Sparse => None,
    };
    if let Some(flag) = flag {
        let origin = repo.root.with_file_name("origin");
        std::fs::rename(&repo.root, &origin).unwrap();
        std::fs::create_dir(&repo.root).unwrap();
        let url = format!("file://{}", origin.display());
        repo.git(&[
            "clone",
            "-q",
            "--no-checkout",
            "--no-tags",
            "--template=",
            flag,
            &url,
            ".",
        ]);
        // Fetched by its name, the branch has no remote-tracking ref, and so does not count as pushed.
        repo.git(&["fetch", "-q", "--refmap=", "origin", "topic:topic"]);
        repo.git(&["update-ref", "-d", "refs/remotes/origin/topic"]);
    }
    if matches!(kind, CloneKind::Sparse | CloneKind::SparseAndBlobless) {
        repo.git(&["sparse-checkout", "set", "--cone", "in"]);
    }
    repo.git(&["checkout", "-qf", "topic"]);
    repo.write(".git/info/exclude", format!("/{IGNORED}\n"));
}

fn with_input(repo: &Scratch, arguments: &[&str], input: &[u8]) -> String {
    let mut command = repo.command("git");
    let command = command
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "git {arguments:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn regular(content: String) -> File {
    let mode = "100644";
    File { mode, content }
}

impl Generator<'_> {
    fn history(&mut self) {
        let base = self.first_tree();
        self.commit("old", &base, &[]);
        let fork = self.commit("main", &base, &[1]);
        let mut main = vec![(fork, base.clone())];
        for _ in 0..self.rng.usize(1..=3) {
            let (parent, mut tree) = main[main.len() - 1].clone();
            self.change(&mut tree);
            main.push((self.commit("main", &tree, &[parent]), tree));
        }
        let (mut tip, mut tree) = main[0].clone();
        for number in 0..self.rng.usize(1..=3) {
            if number == 1
                && self.rng.usize(..2) == 0
                && let Some(merged) = merged_file_by_file(&base, &tree, &main[1].1)
            {
                tree = merged;
                tip = self.commit("topic", &tree, &[tip, main[1].0]);
            }
            self.change(&mut tree);
            tip = self.commit("topic", &tree, &[tip]);
        }
    }

    fn first_tree(&mut self) -> Tree {
        let mut tree = Tree::new();
        for path in ["a.txt", "b.cfg", "in/c.md", "in/d.txt", "out/e.txt", COLD] {
            let mut lines: Vec<_> = (0..16).map(|_| self.line()).collect();
            if self.rng.usize(..8) == 0 {
                for marker in MARKERS {
                    lines.insert(self.rng.usize(..lines.len()), marker.to_owned());
                }
            }
            tree.insert(path.to_owned(), regular(lines.concat()));
        }
        let driver = File {
            mode: "100755",
            content: BESIDE.to_owned(),
        };
        tree.insert("beside.sh".to_owned(), driver);
        for _ in 0..self.rng.usize(..3) {
            self.change_attributes(&mut tree);
        }
        if self.uses_lfs {
            self.change_lfs(&mut tree);
        }
        if self.rng.usize(..5) == 0 {
            self.change_submodule(&mut tree);
        }
        tree
    }

    /// A line that no other file has.
    fn line(&mut self) -> String {
        std::iter::repeat_with(|| self.rng.lowercase())
            .take(12)
            .collect::<String>()
            + "\n"
    }

    fn change(&mut self, tree: &mut Tree) {
        for _ in 0..self.rng.usize(1..=2) {
            let is_text = |path: &&String| {
                [".txt", ".cfg", ".md"]
                    .iter()
                    .any(|ending| path.ends_with(ending))
            };
            let paths: Vec<_> = tree
                .keys()
                .filter(is_text)
                .filter(|path| tree[*path].mode.starts_with("100"))
                .collect();
            // Both sides often take the first file, so that they meet.
            let among = if self.rng.bool() { 1 } else { paths.len() };
            let Some(path) = self
                .rng
                .choice(&paths[..among.min(paths.len())])
                .map(|path| String::clone(path))
            else {
                return self.add_file(tree, "last.txt".to_owned());
            };
            let ending = path.rsplit('.').next().unwrap();
            match self.rng.usize(..28) {
                0..=4 => self.change_attributes(tree),
                5 | 6 => {
                    let folder = self.rng.choice(["", "in/", "out/"]).unwrap();
                    let name = format!("{folder}moved{}.{ending}", self.rng.usize(..3));
                    let file = tree.remove(&path).unwrap();
                    put(tree, name, file);
                }
                7 => _ = tree.remove(&path),
                8 => {
                    let name = self
                        .rng
                        .choice(["new.txt", "in/new.md", "out/new.txt", IGNORED])
                        .unwrap();
                    self.add_file(tree, name.to_owned());
                }
                9 => self.add_file(tree, format!("{path}/inner.{ending}")),
                10 => tree.get_mut(&path).unwrap().mode = "100755",
                11 => {
                    let link = File {
                        mode: "120000",
                        content: format!("nowhere{}", self.rng.usize(..3)),
                    };
                    put(
                        tree,
                        self.rng.choice(["link".to_owned(), path]).unwrap(),
                        link,
                    );
                }
                12 => self.change_submodule(tree),
                13..=19 if self.uses_lfs => self.change_lfs(tree),
                _ => self.edit(tree.get_mut(&path).unwrap()),
            }
        }
    }

    fn edit(&mut self, file: &mut File) {
        let mut lines: Vec<_> = file
            .content
            .split_inclusive('\n')
            .map(str::to_owned)
            .collect();
        let reach = if self.rng.bool() { 2 } else { lines.len() };
        let start = self.rng.usize(..=reach.min(lines.len()));
        let end = lines.len().min(start + self.rng.usize(..2));
        lines.splice(start..end, [self.line()]);
        file.content = lines.concat();
    }

    fn add_file(&mut self, tree: &mut Tree, path: String) {
        let lines: String = (0..6).map(|_| self.line()).collect();
        put(tree, path, regular(lines));
    }

    fn change_attributes(&mut self, tree: &mut Tree) {
        let path = self.rng.choice([
            ".gitattributes",
            ".gitattributes",
            "in/.gitattributes",
            "out/.gitattributes",
        ]);
        let path = path.unwrap();
        let old = tree
            .remove(path)
            .map(|file| file.content)
            .unwrap_or_default();
        let mut lines: Vec<_> = old.lines().collect();
        if !lines.is_empty() && self.rng.usize(..3) == 0 {
            lines.remove(self.rng.usize(..lines.len()));
        } else {
            let line = self.rng.choice(ATTRIBUTES).unwrap();
            lines.insert(self.rng.usize(..=lines.len()), line);
        }
        if !lines.is_empty() {
            tree.insert(path.to_owned(), regular(lines.join("\n") + "\n"));
        }
    }

    fn change_lfs(&mut self, tree: &mut Tree) {
        let attributes = tree
            .entry(".gitattributes".to_owned())
            .or_insert(regular(String::new()));
        if !attributes.content.contains(LFS) && self.rng.usize(..3) > 0 {
            attributes.content += &format!("{LFS}\n");
        }
        let content = format!("\0{}", self.line());
        let pointer = with_input(self.repo, &["lfs", "clean"], content.as_bytes());
        tree.insert(
            format!("in/large{}.bin", self.rng.usize(..2)),
            regular(pointer),
        );
    }

    fn change_submodule(&mut self, tree: &mut Tree) {
        let submodule = File {
            mode: "160000",
            content: self.rng.usize(1..10).to_string().repeat(40),
        };
        tree.insert("module".to_owned(), submodule);
    }

    /// Adds a commit to the stream, and returns its mark.
    fn commit(&mut self, branch: &str, tree: &Tree, parents: &[usize]) -> usize {
        self.commits += 1;
        let mark = self.commits;
        let usual = format!("{branch} {mark}\n");
        let message = MESSAGES
            .get(self.rng.usize(..12))
            .copied()
            .unwrap_or(usual.as_bytes());
        let encoding = if message.is_ascii() {
            ""
        } else {
            "encoding ISO-8859-1\n"
        };
        let person = format!(
            "Writer {mark} <{mark}@example.com> {} +0100",
            1_000_000_000 + mark
        );
        let length = message.len();
        let head = format!(
            "commit refs/heads/{branch}\nmark :{mark}\nauthor {person}\ncommitter {person}\n{encoding}data {length}\n"
        );
        let mut body = "\n".to_owned();
        for (word, parent) in ["from", "merge"].iter().zip(parents) {
            body += &format!("{word} :{parent}\n");
        }
        body += "deleteall\n";
        for (path, File { mode, content }) in tree {
            body += &match *mode {
                "160000" => format!("M {mode} {content} {path}\n"),
                _ => format!(
                    "M {mode} inline {path}\ndata {}\n{content}\n",
                    content.len()
                ),
            };
        }
        self.stream
            .extend([head.as_bytes(), message, body.as_bytes()].concat());
        mark
    }
}

/// Adds a file in place of whatever is above it or below it.
fn put(tree: &mut Tree, path: String, file: File) {
    tree.retain(|other, _| !is_below(other, &path) && !is_below(&path, other));
    tree.insert(path, file);
}

fn is_below(path: &str, folder: &str) -> bool {
    path.starts_with(&format!("{folder}/"))
}

/// The merge of two trees that changed different files.
fn merged_file_by_file(base: &Tree, one: &Tree, other: &Tree) -> Option<Tree> {
    let mut merged = one.clone();
    for path in base
        .keys()
        .chain(other.keys())
        .filter(|path| base.get(*path) != other.get(*path))
    {
        let clashes = |own: &String| {
            one.get(own) != base.get(own)
                && (own == path || is_below(own, path) || is_below(path, own))
        };
        if base.keys().chain(one.keys()).any(clashes) {
            return None;
        }
        match other.get(path) {
            Some(file) => merged.insert(path.clone(), file.clone()),
            None => merged.remove(path),
        };
    }
    Some(merged)
}
