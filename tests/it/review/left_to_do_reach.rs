//! How far a trace reaches: to modules, imports and traits, to every overload and literal, and to no namesake.

use insta::assert_snapshot;
use serde_json::json;

use super::left_to_do::left_to_do;
use super::left_to_do_kinds::{CARGO, GO_MOD, after};
use super::refactoring::briefly;

#[test]
fn an_import_of_a_python_module_that_is_gone_is_named() {
    let repo = briefly(&[
        ("app/__init__.py", ""),
        ("app/views.py", "def index(): ...\n"),
        (
            "app/urls.py",
            "from . import views\nimport app.views\nfrom app import views as pages\n",
        ),
        ("blog/__init__.py", ""),
        ("blog/views.py", "def index(): ...\n"),
        ("blog/urls.py", "from . import views\n"),
    ]);
    repo.git(&["rm", "-q", "app/views.py"]);
    repo.git(&["reset", "-q"]);
    assert_snapshot!(left_to_do(&repo), @"Still used: app/views.py, which is gone, at app/urls.py:1, app/urls.py:2, app/urls.py:3");
    repo.write("app/views/__init__.py", "def index(): ...\n");
    assert_eq!(left_to_do(&repo), "");
}

#[test]
fn a_go_import_binds_its_name_without_a_version() {
    let text = "package a\nimport (\n\t\"example.com/go-chi/v5\"\n\t\"example.com/go-chi/v5/middleware\"\n\t\"gopkg.in/yaml.v3\"\n)\nfunc f() {\n\tchi.New(middleware.Log)\n\tyaml.Load()\n}\n";
    let files = [("l.go", text), GO_MOD];
    assert_snapshot!(after(&files, &[("\t\"example.com/go-chi/v5\"\n", "")]), @"Still used: chi, which is gone from l.go, at l.go:7");
    assert_snapshot!(after(&files, &[("\t\"gopkg.in/yaml.v3\"\n", "")]), @"Still used: yaml, which is gone from l.go, at l.go:8");
    assert_eq!(after(&files, &[("yaml.v3", "yaml.v4")]), "");
}

#[test]
fn a_program_is_another_crate_than_its_library() {
    let files = [
        ("src/lib.rs", "pub fn load() {}\n"),
        CARGO,
        ("src/main.rs", "fn main() { a::load(); }\n"),
        ("src/bin/tool.rs", "fn main() { a::load(); }\n"),
    ];
    assert_snapshot!(after(&files, &[("pub", "pub(crate)")]), @"Still used: load, which is now less visible in src/lib.rs, at src/bin/tool.rs:1, src/main.rs:1");
}

#[test]
fn a_call_of_an_implementation_needs_the_traits_member() {
    let files = [
        (
            "src/lib.rs",
            "mod disk;\npub trait Load {\n    fn load(&self);\n}\n",
        ),
        CARGO,
        (
            "src/disk.rs",
            "use crate::Load;\nstruct Disk;\nimpl Load for Disk {\n    fn load(&self) {}\n}\nstruct Tape;\nimpl Tape {\n    fn load(&self) {}\n}\nfn f(disk: Disk, tape: Tape) {\n    disk.load();\n    tape.load();\n}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("load", "weight")]), @"Still used: Load::load, which was renamed to weight, at src/disk.rs:4, src/disk.rs:11");
}

#[test]
fn a_class_is_constructed_through_its_instance() {
    let class = "class Pool:\n    def __init__(self, size): ...\n    def copy(self):\n        return self.__class__(1)\n    def twin(self):\n        return self.__class__(1, 'a')\n    def other(self):\n        return type(self)(1)\nclass File:\n    def copy(self):\n        return self.__class__()\n";
    assert_snapshot!(after(&[("l.py", class)], &[("size", "size, name")]), @"Signature of Pool.__init__ changed; calls not updated: l.py:4, l.py:8");
}

#[test]
fn an_intersection_and_an_abstract_class_require_their_new_fields() {
    let intersection = [
        (
            "l.ts",
            "type Base = { id?: number }\nexport type Row = Base & {\n  size: number\n}\n",
        ),
        (
            "u.ts",
            "import { Row } from './l'\nconst row: Row = { size: 1 }\n",
        ),
    ];
    assert_snapshot!(after(&intersection, &[("size: number", "size: number\n  name: string")]), @"Signature of Row changed; calls not updated: u.ts:2");
    let class = [
        ("l.ts", "export abstract class Job {\n  size = 1\n}\n"),
        (
            "u.ts",
            "import { Job } from './l'\nclass Backup extends Job {}\n",
        ),
    ];
    assert_snapshot!(after(&class, &[("size = 1", "size = 1\n  abstract name: string")]), @"Job.name is newly required; implementations not updated: u.ts:2");
}

#[test]
fn a_go_package_may_have_another_name_than_its_path() {
    let text = "package a\nimport \"example.com/metrics\"\nfunc f() { metrics.Count() }\n";
    assert_eq!(
        after(
            &[("l.go", text), GO_MOD],
            &[("com/metrics", "com/metrics/compat")]
        ),
        ""
    );
}

#[test]
fn what_only_shares_a_line_or_a_name_is_not_named() {
    let go = "package a\ntype Raft struct {\n\tID int\n}\n\nfunc f(c Cluster) { c.Raft(1).(*Raft).Stop() }\n\nvar r = Raft{1}\n";
    assert_snapshot!(after(&[("l.go", go), GO_MOD], &[("ID int", "ID int\n\tTerm int")]), @"Signature of Raft changed; calls not updated: l.go:9");
    let test = "it('loads', () => {\n  const rows = () => 1\n  load({ rows })\n})\n";
    assert_eq!(after(&[("l.test.ts", test)], &[("loads", "reads")]), "");
    let java =
        "class A {\n  void when(Predicate<A> test) {}\n\n  void f() { when(a -> true); }\n}\n";
    assert_snapshot!(after(&[("A.java", java)], &[("Predicate", "Check")]), @"Possible uses, not proven to be affected: A.when (1)");
}

#[test]
fn the_calls_of_each_overload_that_is_gone_are_named() {
    let files = [
        (
            "A.java",
            "class A {\n  static void put(int a) {}\n  static void put(int a, int b) {}\n}\n",
        ),
        (
            "B.java",
            "class B {\n  void f() { A.put(1); }\n  void g() { A.put(1, 2); }\n}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("put", "set"), ("put", "set")]), @"Still used: A.put, which was renamed to set, at B.java:2, B.java:3");
}

#[test]
fn a_file_that_was_moved_without_git_has_to_mend_its_imports() {
    let text = "import { size } from './size'\nexport function load() { return size }\n";
    let repo = briefly(&[("size.ts", "export const size = 1\n"), ("load.ts", text)]);
    repo.git(&["rm", "-q", "load.ts"]);
    repo.git(&["reset", "-q"]);
    repo.write("io/load.ts", text);
    assert_snapshot!(left_to_do(&repo), @"Still used: load.ts, which was renamed to io/load.ts, at io/load.ts:1");
    repo.write("io/load.ts", text.replace("./", "../"));
    assert_eq!(left_to_do(&repo), "");
}

#[test]
fn an_implementation_takes_its_receiver_as_the_trait_does() {
    let text =
        "trait Load {\n    fn load(&self);\n}\nimpl Load for Disk {\n    fn load(&self) {}\n}\n";
    for receiver in ["&mut self", "self"] {
        let (files, edit) = ([("src/lib.rs", text), CARGO], ("&self", receiver));
        assert_eq!(
            after(&files, &[edit]),
            "Signature of Load::load changed; implementations not updated: src/lib.rs:5\n"
        );
        assert_eq!(after(&files, &[edit, edit]), "");
    }
}

#[test]
fn a_go_package_may_be_named_like_a_version() {
    let import = "import v1 \"example.com/core/v1\"\n";
    let text = format!("package a\n{import}func f() {{ v1.Get() }}\n");
    assert_eq!(after(&[("l.go", &text), GO_MOD], &[("v1 ", "")]), "");
    let bare = [text.as_str(), import].map(|text| text.replacen("v1 ", "", 1));
    assert_snapshot!(after(&[("l.go", &bare[0]), GO_MOD], &[(&bare[1], "")]), @"Still used: v1, which is gone from l.go, at l.go:2");
}

#[test]
fn an_import_may_give_way_to_a_global() {
    let import = "import fetch from 'node-fetch'\n";
    let text = format!("{import}export const rows = fetch('/rows')\n");
    assert_snapshot!(after(&[("l.ts", &text)], &[(import, "")]), @"Possible uses, not proven to be affected: fetch (1)");
}

#[test]
fn a_common_name_gets_the_files_that_rare_ones_leave() {
    let mut library = String::from("def query(): ...\n");
    for number in 0..29 {
        library += &format!("def rare{number}(): ...\n");
    }
    let users = Vec::from_iter((0..60).map(|number| format!("u{number}.py")));
    let mut files = vec![("l.py", library.as_str())];
    files.extend(
        users
            .iter()
            .map(|name| (name.as_str(), "import l\nl.query()\n")),
    );
    let repo = briefly(&files);
    repo.write("l.py", library.replace("()", "(size)"));
    let listing = repo.shown("git_diff", json!({"left_to_do": true}));
    assert_eq!(listing.matches(":2: l.query()").count(), users.len());
}

#[test]
fn the_literals_of_a_type_with_no_required_field_are_found_by_its_optional_ones() {
    let files = [
        (
            "l.ts",
            "export interface Options {\n  size?: number\n  name?: string\n}\n",
        ),
        (
            "u.ts",
            "import { Options } from './l'\nconst a: Options = { size: 1, name: '' }\nconst b: Options = { name: '' }\nconst c: Options = { size: 1 }\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("string\n", "string\n  mode: number\n")]), @"Signature of Options changed; calls not updated: u.ts:2, u.ts:3, u.ts:4");
    assert_snapshot!(after(&files, &[("string\n", "string\n  run(): void\n")]), @"Signature of Options changed; calls not updated: u.ts:2, u.ts:3, u.ts:4");
    assert_snapshot!(after(&files, &[("size?", "size")]), @"Signature of Options changed; calls not updated: u.ts:3");
    assert_eq!(
        after(&files, &[("string\n", "string\n  mode?: number\n")]),
        ""
    );
}

#[test]
fn a_file_with_the_same_licence_is_not_the_new_name() {
    let licence = "// Copyright\n// Licence\n// Terms\n// Warranty\n";
    let text = format!("{licence}export function load() {{}}\n");
    let repo = briefly(&[("load.ts", &text), ("u.ts", "import './load'\n")]);
    repo.git(&["rm", "-q", "load.ts"]);
    repo.git(&["reset", "-q"]);
    repo.write(
        "a.ts",
        format!("{licence}import {{ load }} from './io/load'\n"),
    );
    assert_snapshot!(left_to_do(&repo), @"
    Still used: load.ts, which is gone, at u.ts:1
    Possible uses, not proven to be affected: load (1)
    ");
    repo.write("io/load.ts", &text);
    assert_snapshot!(left_to_do(&repo), @"Still used: load.ts, which was renamed to io/load.ts, at u.ts:1");
}
