//! The overview of moves, renames, reformattings and merges, and the history of what moved.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Scratch, tokens};

fn function(index: usize) -> String {
    format!(
        "def step{index}(load, limit):\n    total = weigh(load) + {index}\n    if total > limit:\n        \
         log(\"step {index} is full\")\n        total = limit - {index}\n    return total * {index}\n\n\n"
    )
}

fn functions(indexes: impl Iterator<Item = usize>) -> String {
    indexes.map(function).collect()
}

fn briefly(files: &[(&str, &str)]) -> Scratch {
    let mut repo = Scratch::with(files);
    repo.options.brief_tokens = 2500;
    repo
}

fn head() -> Value {
    json!({"revision": "HEAD"})
}

fn share_of_git(repo: &Scratch) -> f64 {
    tokens(&repo.text("git_diff", head())) as f64 / tokens(&repo.git(&["show"])) as f64
}

/// Twenty of forty functions move, and one of them is edited on the way.
fn moved() -> Scratch {
    let repo = briefly(&[("a.py", &functions(0..40)), ("b.py", &functions(40..41))]);
    repo.write("a.py", functions(0..20));
    repo.write(
        "b.py",
        (functions(40..41) + &functions(20..40)).replace("limit - 25", "limit + 25"),
    );
    repo.commit("move");
    repo
}

#[test]
fn a_move_shows_its_edit_and_nothing_else() {
    let mut repo = moved();
    let reply = repo.json("git_diff", head());
    let edited: Vec<_> = reply["moves"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|each| each["edited"] == true)
        .collect();
    assert_eq!(
        edited,
        [&json!({"symbol": "step25", "from": "a.py", "to": "b.py", "edited": true})]
    );
    assert_eq!(reply["moves"].as_array().unwrap().len(), 20);
    let text = repo.text("git_diff", head());
    assert!(text.contains(" step25, moved\n"), "{text}");
    assert!(
        text.contains("-        total = limit - 25\n+        total = limit + 25\n"),
        "{text}"
    );
    assert!(
        !text.contains("+step2") && share_of_git(&repo) < 0.25,
        "{text}"
    );

    repo.options.brief_tokens = 0;
    let whole = repo.json("git_diff", head());
    assert_eq!(whole["moves"], reply["moves"]);
    assert!(
        repo.git(&["show"])
            .ends_with(whole["files"][1]["diff"].as_str().unwrap())
    );
}

#[test]
fn methods_that_move_to_another_class_name_both_classes_once() {
    let class = |name: &str, methods: String| {
        let lines = methods
            .lines()
            .map(|line| format!("    {line}").trim_end().to_owned() + "\n");
        format!("class {name}:\n{}", lines.collect::<String>())
    };
    let repo = briefly(&[
        ("a.py", &class("Old", functions(0..5))),
        ("b.py", &class("New", functions(5..8))),
    ]);
    repo.write("a.py", class("Old", functions(0..3)));
    repo.write("b.py", class("New", functions(3..8)));
    let text = repo.text("git_diff", json!({}));
    assert!(
        text.contains("Moved a.py → b.py, Old → New: step3, step4\n"),
        "{text}"
    );
}

#[test]
fn thousands_of_moves_leave_no_claim_of_layout() {
    let repo = briefly(&[("a.py", &functions(0..2400))]);
    repo.write("a.py", functions((0..2400).step_by(2)));
    repo.write("b.py", functions((1..2400).step_by(2)));
    repo.commit("move");
    let reply = repo.json(
        "git_diff",
        json!({"revision": "HEAD", "max_tokens": 200_000}),
    );
    assert_eq!(reply["moves"].as_array().unwrap().len(), 1200);
    assert_eq!(reply.get("formatting"), None);
}

#[test]
fn a_bracket_in_the_midst_of_a_rewrite_is_shown() {
    let old =
        "package p\n\nfunc f() {\n\tfor d := range all {\n\t\tkeep(d)\n\t}\n\torder(kept)\n}\n";
    let new = "package p\n\nfunc f() {\n\tby(func() int {\n\t\tif a {\n\t\t\treturn 1\n\t\t}\n\t\treturn 2\n\t})\n}\n";
    let repo = briefly(&[("a.go", old)]);
    repo.write("a.go", new);
    let text = repo.text("git_diff", json!({}));
    assert!(
        text.contains("return 1\n+\t\t}\n+\t\treturn 2") && !text.contains("Layout"),
        "{text}"
    );
}

#[test]
fn a_function_that_is_rewritten_in_place_has_not_moved() {
    let repo = briefly(&[("a.py", &functions(0..3))]);
    repo.write(
        "a.py",
        functions(0..3)
            .replace("step1(load, limit)", "step1(load)")
            .replace("+ 1\n", "+ 9\n"),
    );
    assert_eq!(repo.json("git_diff", json!({})).get("moves"), None);
}

#[test]
fn a_rename_is_one_line_that_counts_what_is_left() {
    let repo = briefly(&[("a.py", &functions(0..30)), ("b.py", "weigh(1)\n")]);
    repo.write("a.py", functions(0..30).replace("weigh", "measure"));
    repo.commit("rename");
    assert_eq!(
        repo.json("git_diff", head())["replacements"],
        json!([{"old": "weigh", "new": "measure", "count": 30, "left": 1}])
    );
    assert!(share_of_git(&repo) < 0.1);
}

#[test]
fn layout_and_the_order_in_an_import_are_said_apart() {
    let old = format!("from m import b, a\nX = 1\n{}", functions(0..30));
    let repo = briefly(&[("a.py", &old)]);
    repo.write(
        "a.py",
        old.replace("b, a", "a, b").replace("(load) +", "( load )+"),
    );
    repo.commit("format");
    assert_eq!(
        repo.json("git_diff", head())["formatting"],
        json!([{"path": "a.py", "layout": 30, "import_order": 1}])
    );
    assert!(share_of_git(&repo) < 0.1);
}

#[test]
fn a_changed_signature_names_the_calls_that_were_left_behind() {
    let uses = "from lib import send\nsend(1)\nsend(\n    2,\n)\n";
    let repo = briefly(&[
        ("lib.py", "def send(body):\n    pass\n"),
        ("app.py", uses),
        ("other.py", "def send(): ...\nsend()\n"),
    ]);
    repo.write("lib.py", "def send(body, retries):\n    pass\n");
    repo.write("app.py", uses.replace("2,", "2, 3,"));
    let wanted = json!([{"path": "app.py", "line": 2, "certainty": "resolved"}]);
    assert_eq!(
        repo.json("git_diff", json!({}))["signatures"][0]["callers"],
        wanted
    );
    repo.commit("retries");
    repo.write("app.py", "");
    assert_eq!(
        repo.json("git_diff", head())["signatures"][0]["callers"],
        wanted
    );
    assert!(
        repo.text("git_diff", head())
            .contains("calls not updated: app.py:2\n")
    );
}

#[test]
fn a_merge_opens_with_its_resolutions() {
    let repo = briefly(&[("f", "base\n")]);
    repo.git(&["switch", "-qc", "side"]);
    repo.write("f", "side\n");
    repo.write("g", "clean\n");
    repo.commit("side");
    repo.git(&["switch", "-q", "-"]);
    repo.write("f", "main\n");
    repo.commit("main");
    repo.git_stops(&["merge", "side"]);
    repo.write("f", "neither\n");
    repo.commit("merge");
    let objects = repo.git(&["count-objects"]);
    let resolutions = &repo.json("git_diff", head())["resolutions"];
    let diff = resolutions[0]["diff"].as_str().unwrap();
    assert!(
        diff.contains("-main\n-=======\n-side\n") && diff.contains("+neither\n"),
        "{diff}"
    );
    assert_eq!(
        (
            resolutions.as_array().unwrap().len(),
            repo.git(&["count-objects"])
        ),
        (1, objects)
    );
}

/// Each plant changes what the program does, by one token or by its indentation.
const PLANTS: [(&str, &str); 7] = [
    (" > ", " < "),
    (" is full", " is  full"),
    (" is full", " is empty"),
    ("        total = limit", "    total = limit"),
    ("return total", "return limit"),
    (" * ", " ** "),
    ("(load", "(limit"),
];

#[test]
fn no_folding_hides_a_planted_change() {
    let repo = briefly(&[("a.py", &functions(0..12)), ("b.py", &functions(12..13))]);
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let kept = if random.bool() { 4 } else { 12 };
        let mut files = [functions(0..kept), functions(12..13) + &functions(kept..12)];
        for (old, new) in [
            ("weigh", "measure"),
            (") + ", ")+"),
            ("log(\"", "log( \""),
            ("limit):", "limit,):"),
            ("= weigh(load)", "= (weigh(load))"),
        ] {
            if random.bool() {
                files = files.map(|text| text.replace(old, new));
            }
        }
        let (file, (old, new)) = (
            &mut files[random.usize(..2)],
            PLANTS[random.usize(..PLANTS.len())],
        );
        let places: Vec<_> = file.match_indices(old).map(|(at, _)| at).collect();
        let at = places[random.usize(..places.len())];
        file.replace_range(at..at + old.len(), new);
        let line = file[file[..at].rfind('\n').map_or(0, |end| end + 1)..]
            .lines()
            .next()
            .unwrap()
            .to_owned();
        repo.write("a.py", &files[0]);
        repo.write("b.py", &files[1]);
        let text = repo.text("git_diff", json!({}));
        assert!(
            text.contains(&format!("\n+{line}\n")),
            "seed {seed}: {line}\n{text}"
        );
    }
}

#[test]
fn history_follows_a_definition_into_another_file() {
    let repo = moved();
    repo.write(
        "b.py",
        repo.read("b.py")
            .replace("total * 25", "total * 52")
            .replace("total * 30", "total"),
    );
    repo.commit("later");
    let log = repo.json(
        "git_log",
        json!({"paths": "b.py", "symbol": "step25", "patch": true}),
    );
    let [later, moved, first] = &log["commits"].as_array().unwrap()[..] else {
        panic!("{log}")
    };
    let patch = later["patch"].as_str().unwrap();
    assert!(
        patch.contains("+    return total * 52\n") && !patch.contains("30"),
        "{patch}"
    );
    assert_eq!(moved["moved_from"], "a.py");
    assert_eq!(
        moved["patch"],
        "-        total = limit - 25\n+        total = limit + 25\n"
    );
    assert_eq!(first["sha"], repo.git(&["rev-parse", "HEAD~2"]).trim());
}

#[test]
fn blame_looks_through_a_move_when_asked_and_offers_to() {
    let repo = moved();
    assert!(
        repo.text("git_blame", json!({"path": "b.py"}))
            .contains("`follow` looks through it")
    );
    let followed = repo.json(
        "git_blame",
        json!({"path": "b.py", "symbol": "step30", "follow": true}),
    );
    assert_eq!(
        followed["commits"][0]["sha"],
        repo.git(&["rev-parse", "HEAD~"]).trim()
    );

    repo.write("b.py", repo.read("b.py").replace("    ", "  "));
    repo.write(".git-blame-ignore-revs", repo.commit("format").trim());
    let followed = repo.text(
        "git_blame",
        json!({"path": "b.py", "symbol": "step30", "follow": true}),
    );
    assert!(!followed.contains("format"), "{followed}");
}

#[test]
fn the_callers_of_a_constructor_are_those_of_its_class() {
    let class = "class Pool:\n    def __init__(self, size):\n        pass\n";
    let uses = "from lib import Pool\nPool(1)\nclass Other(Exception):\n    def f(self):\n        super().__init__()\n";
    let repo = briefly(&[("lib.py", class), ("app.py", uses)]);
    repo.write("lib.py", class.replace("size", "least, most"));
    assert_eq!(
        repo.json("git_diff", json!({}))["signatures"][0]["callers"],
        json!([{"path": "app.py", "line": 2, "certainty": "resolved"}])
    );
}

#[test]
fn a_rename_is_a_move_only_where_the_place_changes() {
    let repo = briefly(&[("a.py", &functions(0..3)), ("b.py", "X = 1\n")]);
    repo.write("a.py", functions(0..2).replace("step1(", "stride1("));
    repo.write(
        "b.py",
        "X = 1\n".to_owned() + &function(2).replace("step2(", "_step2("),
    );
    assert_eq!(
        repo.json("git_diff", json!({}))["moves"],
        json!([{"symbol": "_step2", "old_symbol": "step2", "from": "a.py", "to": "b.py", "edited": true}])
    );
}

/// The overview of one file's change, among others that make the reply brief.
fn overview_of(path: &str, old: &str, new: &str) -> String {
    let repo = briefly(&[(path, old), ("z.py", &functions(0..9))]);
    repo.write(path, new);
    repo.write("z.py", functions(0..9).replace("weigh", "measure"));
    repo.text("git_diff", json!({}))
}

#[test]
fn only_what_a_language_does_not_read_is_formatting() {
    for (path, old, new, is_folded) in [
        (
            "a.py",
            "x = f('a', 1)\n",
            "x = f(\n    \"a\",\n    1,\n)\n",
            true,
        ),
        (
            "a.py",
            "x = (a +\n     b) * c\n",
            "x = ((a + b) * c)\n",
            true,
        ),
        ("a.js", "f('a', [1, 2]);\n", "f(\"a\", [1, 2,])\n", true),
        (
            "a.rs",
            "fn f(a: u8) {}\n",
            "fn f(\n    a: u8,\n) {}\n",
            true,
        ),
        ("a.py", "x = (a + b) * c\n", "x = a + b * c\n", false),
        ("a.py", "x = (a)\n", "x = (a,)\n", false),
        ("a.py", "x = y[a]\n", "x = y[a,]\n", false),
        ("a.py", "x = f\n", "x = f()\n", false),
        ("a.js", "x = (a?.b).c\n", "x = a?.b.c\n", false),
        ("a.js", "x = [1,]\n", "x = [1,,]\n", false),
        (
            "a.rs",
            "fn f() -> u8 { g() }\n",
            "fn f() -> u8 { g(); }\n",
            false,
        ),
        ("a.rs", "fn f() { g((1)) }\n", "fn f() { g((1,)) }\n", false),
        ("a.c", "int x = f('a');\n", "int x = f(\"a\");\n", false),
        ("a.tsv", "a\tb\t\n", "a\tb\n", false),
        ("Makefile", "A = b\n", "A = b \n", false),
        (
            "a.go",
            "package a\n// #include <x.h>\nimport \"C\"\n",
            "package a\n// #include <x.h>\n\n\nimport \"C\"\n",
            false,
        ),
    ] {
        let text = overview_of(path, old, new);
        assert_eq!(
            (
                text.contains("Layout changed"),
                text.contains(&format!("=== {path}"))
            ),
            (is_folded, !is_folded),
            "{new}: {text}"
        );
    }
}

#[test]
fn a_block_that_is_only_indented_or_moved_shows_its_two_ends() {
    let block: String = (0..9)
        .map(|number| format!("    call{number}()\n"))
        .collect();
    let (old, new) = (
        format!("def f():\n{block}"),
        format!(
            "def f():\n    with lock:\n{}",
            block.replace("    ", "        ")
        ),
    );
    let text = overview_of("a.py", &old, &new);
    assert!(text.contains("+    with lock:\n+        call0()\n+… 7 lines as they were after line 2, indented +4\n+        call8()\n"), "{text}");
    for (line, planted) in [
        ("call4()", "call4(1)"),
        ("        call8()", "    call8(1)"),
        ("        call6()", "            call6()"),
    ] {
        assert!(overview_of("a.py", &old, &new.replace(line, planted)).contains(planted));
    }
}

#[test]
fn indentation_inside_a_moved_string_is_an_edit() {
    let function = "def f(x):\n    y = 1\n    z = 2\n    text = '''\n    a'''\n    return y\n";
    let repo = briefly(&[("a.py", function), ("b.py", "class A:\n    z = 1\n")]);
    repo.write("a.py", "");
    repo.write(
        "b.py",
        repo.read("b.py")
            + &function
                .lines()
                .map(|line| format!("    {line}\n"))
                .collect::<String>(),
    );
    assert!(
        repo.text("git_diff", json!({}))
            .contains("-    a'''\n+        a'''\n")
    );
}

#[test]
fn a_merge_names_a_conflict_that_had_no_markers() {
    let repo = briefly(&[("d", "1\n")]);
    repo.git(&["switch", "-qc", "side"]);
    repo.git(&["rm", "-q", "d"]);
    repo.commit("side");
    repo.git(&["switch", "-q", "-"]);
    repo.write("d", "2\n");
    repo.commit("main");
    repo.git_stops(&["merge", "side"]);
    repo.commit("merge");
    assert!(
        repo.json("git_diff", head())["resolutions"][0]["diff"]
            .as_str()
            .unwrap()
            .contains("not the second's deletion")
    );
}

#[test]
fn history_follows_a_definition_that_moved_under_an_earlier_name() {
    let repo = moved();
    repo.write("b.py", repo.read("b.py").replace("step30(", "renamed("));
    repo.commit("rename");
    let log = repo.json("git_log", json!({"paths": "b.py", "symbol": "renamed"}));
    let subjects: Vec<_> = log["commits"]
        .as_array()
        .unwrap()
        .iter()
        .map(|commit| &commit["subject"])
        .collect();
    assert_eq!(subjects, ["rename", "move", "base"]);
}
