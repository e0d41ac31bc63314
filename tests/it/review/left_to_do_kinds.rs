//! The kinds of change, other than to a function's name or parameters, that leave other places to be edited.

use insta::assert_snapshot;
use serde_json::json;

use super::left_to_do::left_to_do;
use super::refactoring::briefly;

pub const CARGO: (&str, &str) = ("Cargo.toml", "[package]\nname = \"a\"\n");
pub const GO_MOD: (&str, &str) = ("go.mod", "module m\n");

/// What is left to do once `edits`, each an old text and its new one, are made in the first of `files`.
pub fn after(files: &[(&str, &str)], edits: &[(&str, &str)]) -> String {
    let repo = briefly(files);
    let (path, mut text) = (files[0].0, files[0].1.to_owned());
    for (old, new) in edits {
        assert!(text.contains(old), "{old}");
        text = text.replacen(old, new, 1);
    }
    repo.write(path, text);
    left_to_do(&repo)
}

#[test]
fn an_export_that_goes_away_leaves_its_importers() {
    let library = "export function a() {}\nexport default function b() {}\nconst z = 1\nconst y = 2\nexport { z as zed, y }\nexport { far } from './far'\nexport function kept() {}\n";
    let files = [
        ("l.ts", library),
        ("far.ts", "export const far = 1\n"),
        ("index.ts", "export * from './l'\n"),
        (
            "u.ts",
            "import { a } from './l'\nimport bee from './l'\nimport { zed } from './l'\nimport { y } from './l'\nimport { far } from './index'\nimport { kept } from './l'\n",
        ),
    ];
    let edits = [
        ("export function a", "function a"),
        ("default ", ""),
        ("zed, y", "zee"),
        ("export { far } from './far'\n", ""),
        (
            "export function kept() {}",
            "function kept() {}\nexport { kept }",
        ),
    ];
    assert_snapshot!(after(&files, &edits), @"
    Still used: default, which is gone from l.ts, at u.ts:2
    Still used: a, which is now less visible in l.ts, at u.ts:1
    Still used: y, which is now less visible in l.ts, at u.ts:4
    Still used: far, which is gone from l.ts, at u.ts:5
    Still used: zed, which is gone from l.ts, at u.ts:3
    ");
}

#[test]
fn an_import_that_goes_away_leaves_its_own_file_and_those_that_took_it_from_there() {
    let python = [
        (
            "l.py",
            "import os\nimport re\nfrom z import q\n\ndef f():\n    return os.sep\n\ndef g():\n    import re\n    return re.I\n",
        ),
        ("z.py", "def q(): ...\n"),
        ("u.py", "from l import q\nq()\n"),
        ("v.py", "from z import q\nimport os\nq(os)\n"),
    ];
    assert_snapshot!(after(&python, &[("import os\nimport re\nfrom z import q\n", "")]), @"
    Still used: q, which is gone from l.py, at u.py:1, u.py:2
    Still used: os, which is gone from l.py, at l.py:3
    ");
    let rust = [
        ("src/lib.rs", "mod a;\nmod u;\npub use a::Thing;\n"),
        CARGO,
        ("src/a.rs", "pub struct Thing;\n"),
        (
            "src/u.rs",
            "fn f(_: crate::Thing) {}\nfn g(_: crate::a::Thing) {}\n",
        ),
    ];
    assert_snapshot!(after(&rust, &[("pub use a::Thing;\n", "")]), @"Still used: Thing, which is gone from src/lib.rs, at src/u.rs:1");
}

#[test]
fn a_file_that_moves_or_goes_leaves_the_imports_that_spell_no_name() {
    let repo = briefly(&[
        ("s/a.ts", "import { b } from './b'\nexport const a = b\n"),
        ("s/b.ts", "export const b = 1\n"),
        ("s/poly.ts", "globalThis.x = 1\n"),
        ("s/i.ts", "import './poly'\nexport * from './a'\n"),
        ("s/sub/poly.ts", "import './poly'\n"),
    ]);
    repo.git(&["mv", "s/a.ts", "s/sub/a.ts"]);
    repo.git(&["rm", "-q", "s/poly.ts"]);
    let text = repo.text("git_diff_file", json!({"status": "staged"}));
    assert_snapshot!(text.split_once("index.\n").unwrap().1, @"
    Still used: s/poly.ts, which is gone, at s/i.ts:1
    Still used: s/a.ts, which was renamed to s/sub/a.ts, at s/sub/a.ts:1, s/i.ts:2
    ");
}

#[test]
fn narrowed_visibility_names_the_uses_that_lose_sight_of_it() {
    let rust = [
        (
            "src/a.rs",
            "mod inner;\npub fn hidden() {}\npub fn internal() {}\npub struct S {\n    pub size: u8,\n}\n",
        ),
        CARGO,
        (
            "src/lib.rs",
            "pub mod a;\nfn f(s: a::S) {\n    a::hidden();\n    a::internal();\n    g(s.size);\n}\n",
        ),
        ("src/a/inner.rs", "fn f() { super::hidden() }\n"),
        ("tests/t.rs", "fn f() { a::a::internal() }\n"),
    ];
    let edits = [
        ("pub fn h", "fn h"),
        ("pub fn i", "pub(crate) fn i"),
        ("pub size", "size"),
    ];
    assert_snapshot!(after(&rust, &edits), @"
    Still used: hidden, which is now less visible in src/a.rs, at src/lib.rs:3
    Still used: internal, which is now less visible in src/a.rs, at tests/t.rs:1
    Still used: S.size, which is now less visible in src/a.rs, at src/lib.rs:5
    Tests that use it: tests/t.rs (f)
    ");
    let java = [
        (
            "p/L.java",
            "package p;\npublic class L {\n  public void a() {}\n  public void b() {}\n  public void c() {}\n}\n",
        ),
        (
            "p/Near.java",
            "package p;\nclass Near { void f(L l) {\n  l.a();\n  l.b();\n  l.c();\n} }\n",
        ),
        (
            "q/Far.java",
            "package q;\nimport p.L;\nclass Far extends L { void f(L l) {\n  l.b();\n  l.c();\n  c();\n} }\n",
        ),
    ];
    let edits = [
        ("public void a", "private void a"),
        ("public void b", "void b"),
        ("public void c", "protected void c"),
    ];
    assert_snapshot!(after(&java, &edits), @"
    Still used: L.a, which is now less visible in p/L.java, at p/Near.java:3
    Still used: L.b, which is now less visible in p/L.java, at q/Far.java:4
    Possible uses, not proven to be affected: L.c (1)
    ");
}

#[test]
fn a_property_is_read_and_a_method_is_called() {
    let python = [
        (
            "l.py",
            "class C:\n    def p(self):\n        return 1\n\n    @property\n    def m(self):\n        return 1\n",
        ),
        ("u.py", "from l import C\nC().p()\nprint(C().m)\n"),
    ];
    let edits = [
        ("    @property\n", ""),
        ("    def p", "    @property\n    def p"),
    ];
    assert_snapshot!(after(&python, &edits), @"
    Signature of C.p changed; calls not updated: u.py:2
    Signature of C.m changed; calls not updated: u.py:3
    ");
    let typescript = [
        ("l.ts", "export class C {\n  size() { return 1 }\n}\n"),
        ("u.ts", "import { C } from './l'\nnew C().size()\n"),
    ];
    assert_snapshot!(after(&typescript, &[("size", "get size")]), @"Signature of C.size changed; calls not updated: u.ts:2");
}

#[test]
fn a_constructor_that_comes_or_goes_changes_how_its_class_is_called() {
    let python = [
        (
            "l.py",
            "class K:\n    def __init__(self, x):\n        pass\n\nclass N:\n    size = 1\n\nclass E(Exception):\n    code = 1\n",
        ),
        (
            "u.py",
            "from l import E, K, N\nK(1)\nN()\nE('a')\nE('a', 2)\n",
        ),
    ];
    let edits = [
        ("    def __init__(self, x):\n    ", ""),
        ("size = 1", "def __init__(self, size): ..."),
        ("code = 1", "def __init__(self, text, code): ..."),
    ];
    assert_snapshot!(after(&python, &edits), @"
    Signature of K changed; calls not updated: u.py:2
    Signature of N.__init__ changed; calls not updated: u.py:3
    Signature of E.__init__ changed; calls not updated: u.py:4
    ");
    let java = [
        ("L.java", "class L {\n}\n"),
        ("U.java", "class U {\n  L l = new L();\n}\n"),
    ];
    assert_snapshot!(after(&java, &[("{\n", "{\n  L(int size) {}\n")]), @"Signature of L.L changed; calls not updated: U.java:2");
    assert_eq!(
        after(&java, &[("{\n", "{\n  L(int size) {}\n  L() {}\n")]),
        ""
    );
}

#[test]
fn a_dropped_overload_names_only_its_own_calls() {
    let files = [
        (
            "L.java",
            "class L {\n  void save(String s) {}\n  void save(int s) {}\n  void save(L a, L b) {}\n  void save() {}\n}\n",
        ),
        (
            "U.java",
            "class U { void t(L l, String name) {\n  l.save(1);\n  l.save(name);\n  l.save(l, l);\n  l.save();\n} }\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("  void save(String s) {}\n", "")]), @"Signature of L.save changed; calls not updated: U.java:3");
    assert_snapshot!(after(&files, &[("  void save(L a, L b) {}\n", "")]), @"Signature of L.save changed; calls not updated: U.java:4");
}

#[test]
fn a_new_field_names_the_constructions_that_lack_it() {
    let python = [
        ("l.py", "@dataclass\nclass D:\n    a: int\n"),
        ("u.py", "from l import D\nD(1)\nD(a=1)\nx: D\n"),
    ];
    assert_snapshot!(after(&python, &[("a: int\n", "a: int\n    b: int\n")]), @"Signature of D changed; calls not updated: u.py:2, u.py:3");
    assert_eq!(
        after(&python, &[("a: int\n", "a: int\n    b: int = 0\n")]),
        ""
    );

    let rust = [
        (
            "src/lib.rs",
            "mod u;\npub struct T(pub u8);\npub struct S {\n    pub a: u8,\n}\npub enum E {\n    Alpha(u8),\n    Unit,\n}\nimpl S {\n    fn new() -> Self {\n        Self { a: 1 }\n    }\n}\n",
        ),
        CARGO,
        (
            "src/u.rs",
            "use crate::{E, S, T};\nfn f(s: S, e: E) {\n    T(1);\n    g(S { a: 1 });\n    g(S { a: 1, ..s });\n    let S { a, .. } = s;\n    g(vec![S { a }]);\n    if let E::Alpha(x) = e {}\n    if let E::Alpha(..) = e {}\n    g(E::Unit);\n}\n",
        ),
    ];
    let edits = [
        ("(pub u8", "(pub u8, u8"),
        ("a: u8,", "a: u8,\n    pub b: u8,"),
        ("Alpha(u8", "Alpha(u8, u8"),
        ("Unit", "Unit(u8)"),
    ];
    assert_snapshot!(after(&rust, &edits), @"
    Signature of T changed; calls not updated: src/u.rs:3
    Signature of S changed; calls not updated: src/lib.rs:13, src/u.rs:4, src/u.rs:7
    Signature of E::Alpha changed; calls not updated: src/u.rs:8
    Signature of E::Unit changed; calls not updated: src/u.rs:10
    ");

    let java = [
        ("R.java", "record R(int a) {}\n"),
        ("U.java", "class U {\n  R r = new R(1);\n}\n"),
    ];
    assert_snapshot!(after(&java, &[("int a", "int a, int b")]), @"Signature of R changed; calls not updated: U.java:2");

    let go = [
        ("a.go", "package a\n\ntype P struct {\n\tX int\n}\n"),
        ("go.mod", "module m\n"),
        (
            "u.go",
            "package a\n\nvar a = P{1}\nvar b = P{X: 1}\nvar c = P{}\nvar d = (*P)(nil)\n",
        ),
    ];
    assert_snapshot!(after(&go, &[("X int\n", "X int\n\tY int\n")]), @"Signature of P changed; calls not updated: u.go:3");

    let typescript = [
        (
            "card.tsx",
            "export interface Props {\n  title: string\n}\nexport function Card(p: Props) { return null }\n",
        ),
        (
            "app.tsx",
            "import { Card, Props } from './card'\nconst a = <Card title=\"x\" />\nconst b: Props = { title: 'x' }\nconst c: Props = { ...b, title: 'x' }\nprint(b.title)\n",
        ),
    ];
    assert_snapshot!(after(&typescript, &[("string\n", "string\n  id: number\n")]), @"Signature of Props changed; calls not updated: app.tsx:2, app.tsx:3");
    assert_eq!(
        after(&typescript, &[("string\n", "string\n  id?: number\n")]),
        ""
    );
}

#[test]
fn another_result_names_the_calls_that_use_it() {
    let files = [
        (
            "a.go",
            "package a\n\nfunc Load() int { return 1 }\n\nfunc one() {\n\tsize := Load()\n\tprint(size)\n\tprint(1)\n}\n\nfunc two() {\n\tsize := Load()\n\tuse(size)\n}\n",
        ),
        ("go.mod", "module m\n"),
    ];
    let edits = [
        ("() int", "() *int"),
        ("print(1)", "print(2)"),
        ("use(size)", "use(*size)"),
    ];
    assert_snapshot!(after(&files, &edits), @"Signature of Load changed; calls not updated: a.go:6");
}

#[test]
fn implementations_follow_the_members_that_their_base_loses_or_requires() {
    let rust = [
        (
            "src/t.rs",
            "pub trait T {\n    fn two(&self) {}\n    fn three(&self);\n}\npub struct S;\nimpl S { pub fn eat(&self) {} }\nimpl T for S {\n    fn two(&self) {}\n    fn three(&self) {}\n}\n",
        ),
        CARGO,
        (
            "src/lib.rs",
            "mod t;\nstruct X;\nimpl t::T for X {\n    fn three(&self) {}\n}\nfn f(s: &t::S) { s.eat(); }\n",
        ),
    ];
    let edits = [
        ("two(&self) {}\n    fn three(&self);", "two(&self);"),
        ("eat(&self)", "eat(&mut self)"),
    ];
    assert_snapshot!(after(&rust, &edits), @"
    Still used: T::three, which is gone from src/t.rs, at src/lib.rs:4, src/t.rs:8
    T::two is newly required; implementations not updated: src/lib.rs:3
    Signature of S::eat changed; calls not updated: src/lib.rs:6
    ");
    let java = [
        (
            "L.java",
            "class L {\n  void close() {}\n  void io() {}\n}\ninterface I {\n  void a();\n}\n",
        ),
        (
            "S.java",
            "class S extends L {\n  @Override void close() {}\n  void a() { io(); }\n}\nclass V implements I {\n  public void a() {}\n}\ninterface J extends I {}\n",
        ),
    ];
    let edits = [
        ("  void close() {}\n", ""),
        ("io() ", "io() throws Exception "),
        ("a();", "a();\n  void b();\n  default void c() {}"),
    ];
    assert_snapshot!(after(&java, &edits), @"
    Still used: L.close, which is gone from L.java, at S.java:2
    Signature of L.io changed; calls not updated: S.java:3
    I.b is newly required; implementations not updated: S.java:5
    ");
}

#[test]
fn a_member_that_leaves_its_base_behind_is_named_with_it() {
    let files = [
        (
            "disk.ts",
            "import { Store } from './store'\nexport class Disk implements Store {\n  put(key: string) {}\n}\n",
        ),
        (
            "store.ts",
            "export interface Store {\n  put(key: string): void\n}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("key: string", "key: string, size: number")]), @"Signature of Disk.put changed at disk.ts:3; bases or implementations not updated: store.ts:2");
    assert_snapshot!(after(&files, &[("put", "write")]), @"Still used: Disk.put, which was renamed to write, at store.ts:2");
}

#[test]
fn a_getter_that_a_macro_may_make_is_not_called_gone() {
    let files = [
        (
            "k.rb",
            "class K\n  def full_name\n    @full_name\n  end\nend\n",
        ),
        ("u.rb", "K.new.full_name\n"),
    ];
    let edits = [(
        "def full_name\n    @full_name\n  end",
        "attr_reader :full_name",
    )];
    assert_snapshot!(after(&files, &edits), @"Possible uses, not proven to be affected: K.full_name (2)");
}
