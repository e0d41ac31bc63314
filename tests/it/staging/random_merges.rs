//! Draws two branches that conflict in every way that git knows, for the law of conflicts.

use fastrand::Rng;

use crate::support::{Scratch, numbered};

const COMMON_LINES: [&str; 3] = ["}", "", "    end"];
const LIKE_MARKERS: [&str; 7] = [
    "<<<<<<< HEAD",
    "<<<<<<< ours",
    "||||||| base",
    "=======",
    ">>>>>>> side",
    ">>>>>>> theirs",
    ">>> 1 + 1",
];
/// Attributes under which git merges a file by its lines.
const BY_LINES: [&str; 11] = [
    "",
    "",
    "",
    "conflict-marker-size=32",
    "conflict-marker-size=4",
    "eol=crlf",
    "text=auto eol=crlf",
    "filter=rot13",
    "working-tree-encoding=UTF-16LE",
    "merge=union",
    "merge=ours",
];
/// Attributes under which a conflict is settled by a side's whole file.
const WHOLE: [&str; 5] = [
    "filter=lfs diff=lfs merge=lfs -text",
    "filter=base64",
    "merge=fails",
    "merge=garbles",
    "binary",
];
const SETTINGS: [(&str, &str); 10] = [
    ("filter.rot13.clean", "tr a-z n-za-m"),
    ("filter.rot13.smudge", "tr a-z n-za-m"),
    ("filter.base64.clean", "base64 | tr -d '\\n'"),
    ("filter.base64.smudge", "base64 -d"),
    ("filter.lfs.process", "git-lfs filter-process"),
    ("filter.lfs.required", "true"),
    ("merge.ours.driver", "true"),
    ("merge.fails.driver", "false"),
    ("merge.garbles.driver", "echo half done > %A; false"),
    ("core.safecrlf", "false"),
];

/// What a version has at a path.
#[derive(Clone)]
pub enum Thing {
    File(String),
    Executable(String),
    Link(&'static str),
    Submodule(char),
}

pub type Version = Vec<(&'static str, Thing)>;

pub struct Case {
    attributes: &'static str,
    pub is_by_lines: bool,
    base: Version,
    pub current: Version,
    incoming: Version,
}

pub fn draw_case(random: &mut Rng) -> Case {
    let file = |name, text: &str| (name, Thing::File(text.to_owned()));
    let long = format!("{}{}", numbered(12), random.u64(..))
        .replace("line", &format!("{}", random.u64(..)));
    let edited = |word: &str| long.replacen('\n', &format!(" {word}\n"), 1);
    let whole = |attributes, base, current, incoming| Case {
        attributes,
        is_by_lines: false,
        base,
        current,
        incoming,
    };
    let marker_size = random
        .choice(["", "conflict-marker-size=12", "conflict-marker-size=4"])
        .unwrap();
    match random.u8(..18) {
        0..=2 => whole(
            random.choice(WHOLE).unwrap(),
            vec![file("f", &long)],
            vec![file("f", &edited("ours"))],
            vec![file("f", &edited("theirs"))],
        ),
        3 => whole(
            marker_size,
            vec![file("f", &long)],
            vec![file("one", &edited("ours"))],
            vec![file("two", &edited("theirs"))],
        ),
        4 => whole(
            "",
            vec![file("f", &long)],
            vec![],
            vec![file(
                random.choice(["f", "renamed"]).unwrap(),
                &edited("theirs"),
            )],
        ),
        5 => whole(
            "",
            vec![],
            vec![file("d/inner", &long)],
            vec![file("d", "a file\n")],
        ),
        6 => {
            let other = if random.bool() {
                Thing::Link("theirs")
            } else {
                Thing::File(long.clone())
            };
            whole(
                "",
                vec![("f", Thing::Link("base"))],
                vec![("f", Thing::Link("ours"))],
                vec![("f", other)],
            )
        }
        7 => {
            let text = if random.bool() {
                long.clone()
            } else {
                edited("theirs")
            };
            whole(
                "",
                vec![],
                vec![file("f", &long)],
                vec![("f", Thing::Executable(text))],
            )
        }
        8 => whole(
            "",
            vec![("m", Thing::Submodule('1'))],
            vec![("m", Thing::Submodule('2'))],
            vec![("m", Thing::Submodule('3'))],
        ),
        // One side renames a file that both edit to a name that the other side gives to a new file.
        9 => {
            let renaming = vec![file("new", &edited("theirs"))];
            whole(
                marker_size,
                vec![file("f", &long)],
                vec![file("f", &edited("ours")), file("new", "other\n")],
                renaming,
            )
        }
        _ => draw_texts(random),
    }
}

/// Three texts with many lines in common.
fn draw_texts(random: &mut Rng) -> Case {
    let has_marker_lines = random.u8(..3) == 0;
    let line = |random: &mut Rng, word: &str| match random.u8(..10) {
        0..=2 => random.choice(COMMON_LINES).unwrap().to_owned(),
        3 if has_marker_lines => random.choice(LIKE_MARKERS).unwrap().to_owned(),
        _ => format!("{word} {}", random.u32(..)),
    };
    let base: Vec<_> = (0..random.usize(1..25))
        .map(|_| line(random, "base"))
        .collect();
    let (mut current, mut incoming) = (Vec::new(), Vec::new());
    for kept in base.iter().map(Some).chain([None]) {
        let is_contested = random.u8(..7) == 0;
        let shared: Vec<_> = (0..random.usize(..6))
            .map(|_| line(random, "shared"))
            .collect();
        for (word, side) in [("ours", &mut current), ("theirs", &mut incoming)] {
            if !is_contested && random.u8(..20) > 0 {
                side.extend(kept.cloned());
                continue;
            }
            side.extend((0..random.usize(..3)).map(|_| line(random, word)));
            if is_contested {
                side.extend(shared.clone());
                side.extend((0..random.usize(..2)).map(|_| line(random, word)));
            }
            if random.bool() {
                side.extend(kept.cloned());
            }
        }
    }
    let mut version = |lines: Vec<String>| {
        let ending = if random.u8(..8) == 0 { "" } else { "\n" };
        vec![("f", Thing::File(lines.join("\n") + ending))]
    };
    let (base, current, incoming) = (version(base), version(current), version(incoming));
    Case {
        attributes: random.choice(BY_LINES).unwrap(),
        is_by_lines: true,
        base,
        current,
        incoming,
    }
}

fn commit_version(repo: &Scratch, cases: &[Case], version: fn(&Case) -> &Version) {
    let mut submodules = Vec::new();
    for (number, case) in cases.iter().enumerate() {
        _ = std::fs::remove_dir_all(repo.root.join(format!("{number}")));
        repo.write(
            format!("{number}/.gitattributes"),
            format!("[a-z]* {}\n", case.attributes),
        );
        for (name, thing) in version(case) {
            let path = format!("{number}/{name}");
            match thing {
                Thing::File(text) if case.attributes.contains("UTF-16") => {
                    repo.write(
                        &path,
                        text.encode_utf16()
                            .flat_map(u16::to_le_bytes)
                            .collect::<Vec<_>>(),
                    );
                }
                Thing::File(text) => repo.write(&path, text),
                Thing::Executable(text) => {
                    repo.write(&path, text);
                    repo.chmod(&path, 0o755);
                }
                Thing::Link(target) => {
                    std::os::unix::fs::symlink(target, repo.root.join(&path)).unwrap()
                }
                Thing::Submodule(digit) => {
                    std::fs::create_dir(repo.root.join(&path)).unwrap();
                    submodules.push(format!("160000,{},{path}", digit.to_string().repeat(40)));
                }
            }
        }
    }
    for entry in submodules {
        repo.git(&["update-index", "--add", "--cacheinfo", &entry]);
    }
    repo.commit("a version");
}

/// `main` is the current side and is checked out, and `side` is the incoming one.
pub fn repository(cases: &[Case], style: &str) -> Scratch {
    let repo = Scratch::repo();
    let mut config = repo.read(".git/config");
    for (key, value) in SETTINGS.into_iter().chain([("merge.conflictStyle", style)]) {
        let (section, name) = key.rsplit_once('.').unwrap();
        config += &format!("[{section}]\n{name} = {value:?}\n");
    }
    repo.write(".git/config", config);
    commit_version(&repo, cases, |case| &case.base);
    repo.git(&["tag", "base"]);
    commit_version(&repo, cases, |case| &case.incoming);
    repo.git(&["branch", "side"]);
    repo.git(&["reset", "-q", "--hard", "base"]);
    commit_version(&repo, cases, |case| &case.current);
    repo.git(&["reset", "-q", "--hard"]);
    repo
}
