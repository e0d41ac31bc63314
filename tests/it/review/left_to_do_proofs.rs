//! Which places are named and which only counted, and the uses that do not spell the name of what changed.

use insta::assert_snapshot;
use serde_json::json;

use super::left_to_do::left_to_do;
use super::left_to_do_kinds::{CARGO, GO_MOD, after};
use super::refactoring::briefly;

#[test]
fn a_possible_place_is_only_counted_and_one_call_lists_it() {
    let repo = briefly(&[
        ("l.py", "class C:\n    def load_rows(self): ...\n"),
        (
            "u.py",
            "from l import C\ndef f(c):\n    c.load_rows()\n    C().load_rows()\n",
        ),
    ]);
    repo.write("l.py", "class C:\n    pass\n");
    repo.git(&["add", "l.py"]);
    let text = repo.text("git_diff_file", json!({"status": "staged"}));
    assert_snapshot!(text.split_once("pass\n").unwrap().1, @r#"
    git_diff {"status":"staged","left_to_do":true} lists the places that are only counted. Compared: HEAD → index.
    Still used: C.load_rows, which is gone from l.py, at u.py:4, 1 possible
    "#);
    let listing = json!({"status": "staged", "left_to_do": true});
    assert_snapshot!(repo.shown("git_diff", listing.clone()), @"
    Still used: C.load_rows, which is gone from l.py:
     u.py:4: C().load_rows()
     u.py:3? c.load_rows()
    A place with ? is only possible.
    ");
    assert_snapshot!(repo.json("git_diff", listing), @r#"{"places":[{"symbol":"C.load_rows","path":"u.py","line":4,"certainty":"resolved","text":"C().load_rows()"},{"symbol":"C.load_rows","path":"u.py","line":3,"certainty":"possible","text":"c.load_rows()"}],"total":2,"info":"A place with ? is only possible."}"#);
    assert_snapshot!(repo.shown("git_diff", json!({"left_to_do": true})), @"No place was found, which does not prove that there is none.");
}

#[test]
fn the_pages_of_the_listing_have_every_place() {
    let calls = format!("def f(c):\n{}", "    c.load_rows()\n".repeat(700));
    let repo = briefly(&[
        ("l.py", "class C:\n    def load_rows(self): ...\n"),
        ("u.py", &calls),
    ]);
    repo.write("l.py", "class C:\n    pass\n");
    let mut arguments = json!({"left_to_do": true, "max_tokens": 3000});
    let mut lines = Vec::new();
    while !arguments.is_null() {
        let page = repo.json("git_diff", arguments);
        let places = page["places"].as_array().unwrap();
        lines.extend(places.iter().map(|place| place["line"].as_u64().unwrap()));
        arguments = page["next"]["arguments"].clone();
    }
    assert_eq!(lines, Vec::from_iter(2..=701));
}

#[test]
fn a_function_that_goes_where_a_type_is_declared_is_named() {
    let typescript = [
        ("l.ts", "export function tick(run: () => void) {}\n"),
        (
            "u.ts",
            "import { tick } from './l'\nconst a: Scheduler = tick\nstart({ tick })\nconst b = tick\nexpect(tick)\nexport { tick }\n",
        ),
    ];
    assert_snapshot!(after(&typescript, &[("void", "void, ms: number")]), @"Signature of tick changed; calls not updated: u.ts:2, u.ts:3, 2 possible");
    assert_eq!(after(&typescript, &[("void", "void, ms?: number")]), "");

    let go = [
        (
            "l.go",
            "package a\n\ntype Hook func(n int)\n\nfunc Tick(n int) {}\n",
        ),
        GO_MOD,
        (
            "u.go",
            "package a\n\nfunc f(c *Config) {\n\tc.Hook = Tick\n\tuse(Config{Hook: Tick})\n\tg := Tick\n}\n",
        ),
    ];
    let of_function = ("Tick(n int", "Tick(n int, at time.Time");
    assert_snapshot!(after(&go, &[of_function]), @"Signature of Tick changed; calls not updated: u.go:4, u.go:5, 1 possible");
    // Whoever takes it has followed.
    assert_snapshot!(after(&go, &[of_function, ("func(n int", "func(n int, at time.Time")]), @"Possible uses, not proven to be affected: Hook (2), Tick (3)");
}

#[test]
fn a_supertype_or_an_alias_takes_the_old_arguments() {
    let java = [
        ("Vet.java", "class Vet {\n  void treat(Dog pet) {}\n}\n"),
        (
            "Dog.java",
            "class Dog extends Mammal {}\nclass Mammal implements Animal {}\ninterface Animal {}\nclass Car {}\n",
        ),
        (
            "U.java",
            "class U { void f(Vet vet, Dog dog) {\n  vet.treat(dog);\n} }\n",
        ),
    ];
    assert_eq!(after(&java, &[("Dog", "Animal")]), "");
    assert_snapshot!(after(&java, &[("Dog", "Car")]), @"Signature of Vet.treat changed; calls not updated: U.java:2");

    let typescript = [
        (
            "l.ts",
            "import { Ids, Row } from './types'\nexport function skip(ids: number[]) {}\n",
        ),
        (
            "types.ts",
            "export type Ids = number[] | (() => number[])\nexport type Row = { id: number }\n",
        ),
        ("u.ts", "import { skip } from './l'\nskip(all())\n"),
    ];
    assert_snapshot!(after(&typescript, &[("number[]", "Ids")]), @"Possible uses, not proven to be affected: skip (1)");
    assert_snapshot!(after(&typescript, &[("number[]", "Row")]), @"Signature of skip changed; calls not updated: u.ts:2");
}

#[test]
fn an_override_may_narrow_its_result_and_concerns_no_other_overload() {
    let java = [
        (
            "Sub.java",
            "class Sub extends Base {\n  @Override Base copy() { return this; }\n  @Override void put(String a) {}\n}\n",
        ),
        (
            "Base.java",
            "class Base {\n  Base copy() { return this; }\n  void put(String a) {}\n  void put(int a) {}\n}\n",
        ),
    ];
    let edits = [("Base copy", "Sub copy"), ("String a", "String a, int b")];
    assert_snapshot!(after(&java, &edits), @"Signature of Sub.put changed at Sub.java:3; bases or implementations not updated: Base.java:3");
}

#[test]
fn a_new_method_of_a_go_interface_names_the_types_that_lack_it() {
    let methods = |name: &str| format!("func (s {name}) Put() {{}}\nfunc (s {name}) Get() {{}}\n");
    let disk = format!(
        "package a\n\ntype Disk struct{{}}\n\n{}func (s Disk) Drop() {{}}\n",
        methods("Disk")
    );
    let memory = format!(
        "package b\n\ntype Memory struct{{}}\n\n{}",
        methods("Memory")
    );
    let files = [
        (
            "store.go",
            "package a\n\ntype Store interface {\n\tPut()\n\tGet()\n}\n\ntype Getter interface {\n\tGet()\n}\n",
        ),
        GO_MOD,
        ("disk.go", &disk),
        ("b/memory.go", &memory),
        ("wrap.go", "package a\n\ntype Logged struct{ Store }\n"),
    ];
    assert_snapshot!(after(&files, &[("Put()", "Put()\n\tDrop()")]), @"Store.Drop is newly required; implementations not updated: b/memory.go:3");
    // A type may have one method by chance.
    assert_snapshot!(after(&files, &[("Getter interface {", "Getter interface {\n\tDrop()")]), @"Possible uses, not proven to be affected: Getter.Drop (2)");
}

#[test]
fn a_re_export_that_becomes_an_import_names_those_that_took_it() {
    let rust = [
        (
            "src/a.rs",
            "mod inner;\npub use inner::Thing;\npub use inner::{\n    Other,\n};\nfn f(_: Thing) {}\n",
        ),
        CARGO,
        (
            "src/a/inner.rs",
            "pub struct Thing;\npub struct Other;\nfn f(_: super::Thing) {}\n",
        ),
        (
            "src/lib.rs",
            "pub mod a;\nmod g;\nuse a::Thing;\nfn f(_: a::Other) {}\n",
        ),
        ("src/g.rs", "use crate::a::*;\nfn f(_: Other) {}\n"),
    ];
    assert_snapshot!(after(&rust, &[("pub use", "use"), ("pub use", "use")]), @"
    Still used: Other, which is now less visible in src/a.rs, at src/g.rs:2, src/lib.rs:4
    Still used: Thing, which is now less visible in src/a.rs, at src/lib.rs:3
    ");
    assert_eq!(after(&rust, &[("pub use", "pub(crate) use")]), "");

    let typescript = [
        ("index.ts", "export { far } from './far'\n"),
        ("far.ts", "export const far = 1\n"),
        ("u.ts", "import { far } from './index'\n"),
        ("v.ts", "import { far } from './far'\n"),
    ];
    assert_snapshot!(after(&typescript, &[("export", "import")]), @"Still used: far, which is now less visible in index.ts, at u.ts:1");
}

#[test]
fn the_calls_of_an_instance_follow_its_call_method() {
    let files = [
        (
            "l.py",
            "class C:\n    def __call__(self, a): ...\n\nclass D(C): ...\n\nshared = C()\n",
        ),
        (
            "u.py",
            "from l import C, D\nC()(1)\nC()(1, 2)\ndef f(d: D, other):\n    d(1)\n    other(1)\n    return C()\n",
        ),
        ("v.py", "from l import shared\nshared(1)\n"),
    ];
    assert_snapshot!(after(&files, &[("self, a", "self, a, b")]), @"
    Signature of C.__call__ changed; calls not updated: u.py:2, u.py:5, v.py:2
    Uses may be missing for 1 changed definition.
    ");
}

#[test]
fn lambdas_follow_the_parameters_of_their_interface_and_not_its_names() {
    let files = [
        ("Hook.java", "interface Hook {\n  void run(int a);\n}\n"),
        (
            "U.java",
            "class U {\n  Hook a = x -> {};\n  Hook b = (x, y) -> {};\n  Hook c = U::log;\n  void on(Hook hook) {\n    on(x -> {});\n  }\n  static void log(int a) {}\n}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("int a", "int a, int b")]), @"Signature of Hook.run changed; implementations not updated: U.java:2, U.java:4, U.java:6");
    assert_eq!(after(&files, &[("run", "start")]), "");
}

#[test]
fn a_function_whose_parameter_is_renamed_may_be_given_it_by_name_elsewhere() {
    let repo = briefly(&[
        ("l.py", "def part(a, b): ...\n"),
        ("u.py", "from l import part\npartial(part, b=1)\n"),
    ]);
    repo.write("l.py", "def part(a, c): ...\n");
    assert_snapshot!(left_to_do(&repo), @"Possible uses, not proven to be affected: part (1)");
}

#[test]
fn a_receiver_of_several_types_is_counted_when_one_of_them_loses_the_method() {
    let files = [
        (
            "l.py",
            "class A:\n    def close(self): ...\n\nclass B:\n    def close(self): ...\n",
        ),
        (
            "u.py",
            "from l import A, B\ndef f(either: A | B):\n    either.close()\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("close", "shut")]), @"Possible uses, not proven to be affected: A.close (1)");
}

#[test]
fn a_receiver_is_proven_by_the_calls_on_it_that_followed() {
    let uses =
        "def f(pool, other):\n    pool.take()\n    print(1)\n    pool.take()\n    other.take()\n";
    let left = |head: &str, call: &str| {
        let repo = briefly(&[
            ("l.py", "class Pool:\n    def take(self): ...\n"),
            ("u.py", uses),
        ]);
        repo.write("l.py", format!("class Pool:\n    def {head}: ...\n"));
        repo.write("u.py", uses.replacen("take()", call, 1));
        left_to_do(&repo)
    };
    assert_snapshot!(left("lend(self)", "lend()"), @"Still used: Pool.take, which was renamed to lend, at u.py:4, 1 possible");
    assert_snapshot!(left("lend(self)", "pop()"), @"Possible uses, not proven to be affected: Pool.take (2)");
    assert_snapshot!(left("take(self, n)", "take(1)"), @"Signature of Pool.take changed; calls not updated: u.py:4, 1 possible");
}

#[test]
fn the_calls_of_a_renamed_override_are_named_with_its_base() {
    let files = [
        (
            "Disk.java",
            "class Disk implements Store {\n  public void put() {}\n}\n",
        ),
        ("Store.java", "interface Store {\n  void put();\n}\n"),
        (
            "U.java",
            "class U { void f(Disk disk) {\n  disk.put();\n} }\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("put", "write")]), @"Still used: Disk.put, which was renamed to write, at Store.java:2, U.java:2");
}
