//! The law of references: no occurrence of a name vanishes, and no true use is left out.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, seeds};

const NAME: &str = "thing";

fn sum(rows: &Value, count_of: impl Fn(&Value) -> u64) -> u64 {
    rows.as_array().unwrap().iter().map(count_of).sum()
}

/// Each language's sample, in which random words become the name, and which is sometimes damaged.
#[test]
fn every_occurrence_is_listed_or_counted() {
    let extensions = "c cpp cs ex go java jsx kt lua php py rb rs scala sh swift ts tsx vue";
    for seed in seeds(3) {
        let mut random = fastrand::Rng::with_seed(seed);
        for extension in extensions.split(' ') {
            let sample =
                fs::read_to_string(format!("src/outline/tests/samples/{extension}.txt")).unwrap();
            let text = with_name(&sample, &mut random);
            let repo = Scratch::folder();
            repo.write("defined.py", format!("def {NAME}(): pass\n"));
            repo.write(format!("sample.{extension}"), &text);
            let arguments = json!({"symbol": NAME, "path": "defined.py", "max_tokens": 100_000});
            let reply = repo.json("find_references", arguments);

            let listed = sum(&reply["references"], |row| {
                row["count"].as_u64().unwrap_or(1)
            });
            let elsewhere = sum(&reply["elsewhere"], |row| row["count"].as_u64().unwrap());
            let in_text = reply["excluded"]["comments"].as_u64().unwrap()
                + reply["excluded"]["strings"].as_u64().unwrap();
            let occurrences = text.matches(NAME).count() as u64;
            assert_eq!(
                listed + elsewhere + in_text,
                occurrences,
                "seed {seed}, {extension}:\n{text}\n{reply}"
            );
        }
    }
}

/// The text with some of its words replaced by the name, wherever they stand, and perhaps without one bracket.
fn with_name(sample: &str, random: &mut fastrand::Rng) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || "_$#".contains(c);
    let mut is_replaced = BTreeMap::new();
    let mut text = String::new();
    for piece in sample
        .replace(NAME, "it")
        .split_inclusive(|c| !is_in_word(c))
    {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        // Longer words are seldom keywords, so most texts still parse.
        let is_name = word.len() > 3 && word.chars().all(char::is_alphabetic);
        if is_name
            && *is_replaced
                .entry(word.to_owned())
                .or_insert_with(|| random.u8(..6) == 0)
        {
            text += &piece.replacen(word, NAME, 1);
        } else {
            text += piece;
        }
    }
    let brackets: Vec<_> = text
        .match_indices(['(', '}', '"'])
        .map(|(offset, _)| offset)
        .collect();
    if random.bool()
        && let Some(offset) = random.choice(brackets)
    {
        text.remove(offset);
    }
    text
}

/// Random modules import, rename, wrap and shadow two functions of one name. Python runs them, and says which lines
/// reach which.
#[test]
fn every_call_that_python_makes_is_listed() {
    for seed in seeds(12) {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = Scratch::folder();
        let report = "import sys; caller = sys._getframe(1); print(caller.f_globals['__name__'], caller.f_lineno)";
        repo.write("m0.py", format!("def {NAME}():\n    {report}\n"));
        repo.write("m1.py", format!("def {NAME}(): pass\n"));
        // Each module has one of the functions under this name.
        let mut names = vec![NAME.to_owned(); 2];
        for index in 2..8 {
            let (text, name) = random_module(index, &names, &mut random);
            repo.write(format!("m{index}.py"), text);
            names.push(name);
        }
        let run = repo
            .command("python3")
            .args(["-B", "-c", "import m2, m3, m4, m5, m6, m7"])
            .output()
            .unwrap();
        assert!(
            run.status.success(),
            "seed {seed}: {}",
            String::from_utf8_lossy(&run.stderr)
        );

        let arguments = json!({"symbol": NAME, "path": "m0.py", "max_tokens": 100_000});
        let reply = repo.json("find_references", arguments);
        let references = reply["references"].as_array().unwrap().iter();
        let listed: Vec<_> = references
            .map(|each| format!("{} {}", each["path"].as_str().unwrap(), each["line"]))
            .collect();
        for call in String::from_utf8(run.stdout).unwrap().lines() {
            assert!(
                listed.contains(&call.replace(' ', ".py ")),
                "seed {seed}: {call} is not among {listed:?}"
            );
        }
    }
}

/// A module that gets a function from an earlier one and calls it, and the name under which it has that function.
fn random_module(index: usize, names: &[String], random: &mut fastrand::Rng) -> (String, String) {
    let from = random.usize(..index);
    let other = random.usize(..index);
    let theirs = &names[from];
    let own = if random.bool() {
        theirs.clone()
    } else {
        format!("alias{index}")
    };
    let import = format!("from m{from} import {theirs} as {own}");
    let binding = match random.u8(..7) {
        0 => format!("try:\n    {import}\nexcept ImportError:\n    {own} = None"),
        1 => format!("try:\n    from missing import {own}\nexcept ImportError:\n    {import}"),
        2 => format!("{import}\n{own} = (lambda same: same)({own})"),
        3 => format!("from m{other} import {} as {own}\n{import}", names[other]),
        4 if own == *theirs => format!("def {own}(): pass\nfrom m{from} import *"),
        5 => format!("def bind():\n    global {own}\n    {import}\nbind()"),
        _ => import,
    };
    let calls = [
        format!("{own}()"),
        format!("import m{from}\nm{from}.{theirs}()"),
        format!("class C:\n    {own} = 1\n    def f(self):\n        {own}()\nC().f()"),
        format!("def f({own}={own}()): pass"),
        format!("[{own}() for _ in [1]]"),
        format!("f'{{{own}()}}'"),
    ];
    (format!("{binding}\n{}\n", calls.join("\n")), own)
}
