//! The overview of moves, renames, reformattings and merges, and the history of what moved.

use fastrand::Rng;
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::overview::after_heading;
use crate::support::{Scratch, seeds, tokens};

fn function(index: usize) -> String {
    format!(
        "def step{index}(load, limit):\n    total = weigh(load) + {index}\n    if total > limit:\n        \
         log(\"step {index} is full\")\n        total = limit - {index}\n    return total * {index}\n\n\n"
    )
}

fn functions(indexes: impl Iterator<Item = usize>) -> String {
    indexes.map(function).collect()
}

pub fn briefly(files: &[(&str, &str)]) -> Scratch {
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
    assert_snapshot!(after_heading(&repo.shown("git_diff", head())), @r#"
    move

    Compared: [sha2] → [sha1].
    2 files +160 -160
    Moved a.py → b.py: step20, step21, step22, step23, step24, step25 (edited), step26, step27, step28, step29, step30, step31, step32, step33, step34, step35, step36, step37, step38, step39
    Those lines are folded out of the hunks.
    === b.py
    @@ 52 step25, moved
             log("step 25 is full")
    -        total = limit - 25
    +        total = limit + 25
         return total * 25
    "#);
    assert!(share_of_git(&repo) < 0.25);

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
    assert_snapshot!(repo.shown("git_diff", json!({})), @"
    Compared: index → work tree.
    2 files +16 -16
    Moved a.py → b.py, Old → New: step3, step4
    Those lines are folded out of the hunks.
    ");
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
    assert_snapshot!(repo.shown("git_diff", json!({})), @"
    Compared: index → work tree.
    a.go +6 -4 #1-19: f
    === a.go
    @@ -1,8 +1,10 @@
     package p
     
     func f() {
    -	for d := range all {
    -		keep(d)
    -	}
    -	order(kept)
    +	by(func() int {
    +		if a {
    +			return 1
    +		}
    +		return 2
    +	})
     }
    ");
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
    let code = functions(0..29) + "def weigh(load):\n    return load\n";
    let repo = briefly(&[("a.py", &code), ("b.py", "weigh(1)\n")]);
    repo.write("a.py", code.replace("weigh", "measure"));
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
    assert_snapshot!(after_heading(&repo.shown("git_diff", head())), @"
    merge

    === f (from git's own merge to the result)
    @@ -1,5 +1 @@
    -<<<<<<< [sha2]
    -main
    -=======
    -side
    ->>>>>>> [sha3]
    +neither
    Compared: [sha2] → [sha1].
    2 files +2 -1
    f +1 -1 #1-7
    g +1 #8-14 (new)
    === f
    @@ -1 +1 @@
    -main
    +neither
    === g
    @@ -0,0 +1 @@
    +clean
    ");
    assert_eq!(repo.git(&["count-objects"]), objects);
    assert_snapshot!(after_heading(&repo.stable(&repo.run(&["show", "--stat"]))), @"
    merge

    Compared: [sha2] → [sha1].
    2 files +2 -1
    f +1 -1 #1-7
    g +1 #8-14 (new)
    `morsel diff --revision HEAD` has the hunks.
    ");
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
    for seed in seeds(60) {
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
    assert_snapshot!(later["patch"].as_str().unwrap(), @r#"
    @@ -49,6 +49,6 @@
     def step25(load, limit):
         total = weigh(load) + 25
         if total > limit:
             log("step 25 is full")
             total = limit + 25
    -    return total * 25
    +    return total * 52
    "#);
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
    let other = functions(0..8) + "def weigh(load):\n    return load\n";
    let repo = briefly(&[(path, old), ("z.py", &other)]);
    repo.write(path, new);
    repo.write("z.py", other.replace("weigh", "measure"));
    repo.text("git_diff", json!({}))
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
    assert_snapshot!(overview_of("a.py", &old, &new), @"
    Compared: index → work tree.
    2 files +19 -18
    Replaced weigh → measure 9 times; 0 of the old are left
    Those lines are folded out of the hunks.
    Nothing else changed in z.py
    === a.py
    @@ 1 f
     def f():
    -    call0()
    -… and 8 more lines, now at line 3
    +    with lock:
    +        call0()
    +… 7 lines as they were after line 2, indented +4
    +        call8()
    ");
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
    assert_snapshot!(repo.shown("git_diff", json!({})), @"
    Compared: index → work tree.
    2 files +6 -6
    Moved a.py → b.py: A.f (was f, reindented, edited)
    Those lines are folded out of the hunks.
    === b.py
    @@ 6 f, moved
             text = '''
    -    a'''
    +        a'''
             return y
    ");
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
    assert_snapshot!(repo.json("git_diff", head())["resolutions"], @r#"[{"path":"d","diff":"It conflicted, and has the first parent's, not the second's deletion.\n"}]"#);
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
