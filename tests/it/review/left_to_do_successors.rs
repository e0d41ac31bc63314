//! What is left to do where something else takes a definition's place: a new name, a wrapper, a derive or a base.

use insta::assert_snapshot;
use serde_json::json;

use super::left_to_do::left_to_do;
use super::left_to_do_kinds::{CARGO, GO_MOD, after};
use super::refactoring::briefly;

#[test]
fn a_call_that_took_the_new_name_has_to_take_the_new_parameter_too() {
    let repo = briefly(&[
        ("l.py", "def load(path): ...\n"),
        ("u.py", "from l import load\nload(1)\nload(2)\n"),
    ]);
    repo.write("l.py", "def read(path, mode): ...\n");
    repo.write("u.py", "from l import read\nread(1)\nread(2, 'r')\n");
    assert_snapshot!(left_to_do(&repo), @"Signature of read changed; calls not updated: u.py:2");
}

#[test]
fn the_members_of_a_renamed_class_are_compared_with_its_successors() {
    let class = "class Old:\n    def __init__(self): ...\n    def run(self): ...\n    def stop(self): ...\n    def kept(self): ...\n";
    let uses =
        "from l import Old\ndef f():\n    x = Old()\n    x.run()\n    x.stop()\n    x.kept()\n";
    let repo = briefly(&[("l.py", class), ("u.py", uses)]);
    let renamed = class.replace("Old", "New");
    repo.write("u.py", uses.replace("Old", "New"));
    repo.write("l.py", &renamed);
    assert_eq!(left_to_do(&repo), "");
    let edited = renamed
        .replace("__(self", "__(self, size")
        .replace("run(self", "run(self, n")
        .replace("stop", "halt");
    repo.write("l.py", edited);
    assert_snapshot!(left_to_do(&repo), @"
    Still used: Old.stop, which is gone from l.py, at u.py:5
    Signature of New.__init__ changed; calls not updated: u.py:3
    Signature of New.run changed; calls not updated: u.py:4
    ");
}

#[test]
fn a_default_export_is_no_longer_imported_by_its_name() {
    let files = [
        ("l.ts", "export function load() {}\n"),
        ("u.ts", "import { load } from './l'\nload()\n"),
        ("v.ts", "import load from './l'\nload()\n"),
    ];
    assert_snapshot!(after(&files, &[("export", "export default")]), @"Still used: load, which is now less visible in l.ts, at u.ts:1");
    assert_eq!(after(&files, &[("{}\n", "{}\nexport default load\n")]), "");
}

#[test]
fn a_function_in_a_new_wrapper_is_only_counted() {
    let component = [
        ("l.tsx", "export const Row = (props: P) => null\n"),
        (
            "u.tsx",
            "import { Row } from './l'\nconst x = <Row a={1} />\n",
        ),
    ];
    assert_snapshot!(after(&component, &[("(props: P) => null", "memo((props: P) => null)")]), @"Possible uses, not proven to be affected: Row (1)");
    let command = [(
        "l.py",
        "@command\ndef main(name): ...\ndef load(id): ...\nmain()\nload(1)\n",
    )];
    assert_snapshot!(after(&command, &[("name", "name, verbose")]), @"Possible uses, not proven to be affected: main (1)");
    assert_snapshot!(after(&command, &[("def load(", "@with_session\ndef load(session, ")]), @"Possible uses, not proven to be affected: load (1)");
}

#[test]
fn a_member_that_may_now_come_from_outside_is_only_counted() {
    let implementation = "impl Default for S {\n    fn default() -> Self { S }\n}\n";
    let library = format!("mod u;\npub struct S;\n{implementation}");
    let rust = [
        ("src/lib.rs", library.as_str()),
        CARGO,
        ("src/u.rs", "fn f() { crate::S::default(); }\n"),
    ];
    assert_snapshot!(after(&rust, &[(implementation, ""), ("pub struct", "#[derive(Default)]\npub struct")]), @"Possible uses, not proven to be affected: default (1)");

    let go = [
        (
            "l.go",
            "package a\nimport \"io\"\ntype File interface {\n\tClose() error\n\tRead() io.Reader\n}\n",
        ),
        GO_MOD,
        ("u.go", "package a\nfunc f(file File) { file.Close() }\n"),
    ];
    assert_snapshot!(after(&go, &[("Close() error", "io.Closer")]), @"Possible uses, not proven to be affected: File.Close (1)");
    assert_snapshot!(after(&go, &[("\tClose() error\n", "")]), @"Still used: File.Close, which is gone from l.go, at u.go:2");
}

#[test]
fn the_keys_of_a_constant_and_fixtures_are_definitions_too() {
    let routes = [
        ("l.ts", "export const ROUTES = {\n  home: '/',\n}\n"),
        ("u.ts", "import { ROUTES } from './l'\ngo(ROUTES.home)\n"),
    ];
    assert_snapshot!(after(&routes, &[("home", "start")]), @"Still used: ROUTES.home, which is gone from l.ts, at u.ts:2");
    let fixture = [
        ("conftest.py", "@fixture\ndef db(): ...\n"),
        ("test_a.py", "def test_a(db): ...\n"),
    ];
    assert_snapshot!(after(&fixture, &[("db", "database")]), @"Possible uses, not proven to be affected: db (1)");
}

#[test]
fn a_type_that_moves_to_an_untracked_file_is_compared_there() {
    let class = "@dataclass\nclass Row:\n    id: int\n";
    let mut repo = briefly(&[("l.py", class), ("u.py", "from l import Row\nRow(1)\n")]);
    repo.write("l.py", "\n");
    repo.write("u.py", "from rows import Row\nRow(1)\n");
    repo.write("rows.py", class);
    assert_eq!(left_to_do(&repo), "");
    repo.write("rows.py", format!("{class}    name: str\n"));
    assert_snapshot!(left_to_do(&repo), @"Signature of Row changed; calls not updated: u.py:2");
    repo.options.deny = vec!["rows.py".into()];
    let reply = repo.json("git_diff", json!({})).to_string();
    assert!(!reply.contains("name: str"), "{reply}");
}

#[test]
fn a_method_does_not_stand_in_for_a_field_of_its_name() {
    let typescript = [
        ("l.ts", "export class Pool {\n  size = 0\n}\n"),
        ("u.ts", "import { Pool } from './l'\nnew Pool().size + 1\n"),
    ];
    assert_snapshot!(after(&typescript, &[("size = 0", "size() { return 0 }")]), @"Signature of Pool.size changed; calls not updated: u.ts:2");
    let java = [
        ("Pool.java", "class Pool {\n  int size;\n}\n"),
        (
            "U.java",
            "class U { int f(Pool pool) { return pool.size; } }\n",
        ),
    ];
    assert_snapshot!(after(&java, &[("size;", "size() { return 0; }")]), @"Still used: Pool.size, which is gone from Pool.java, at U.java:1");
}

#[test]
fn an_anonymous_class_is_not_taken_for_one_of_another_base() {
    let files = [(
        "A.java",
        "interface F { int tail(); }\ninterface V { void tail(); }\nclass A {\n  F f = new F() {\n    public int tail() {}\n  };\n  V v = new V() {\n    public void tail() {}\n  };\n}\n",
    )];
    let rename = ("int tail", "int leave");
    assert_snapshot!(after(&files, &[rename]), @"Still used: F.tail, which was renamed to leave, at A.java:5");
    assert_eq!(after(&files, &[rename, rename]), "");
}

#[test]
fn a_function_that_is_called_as_before_is_not_named() {
    let python = [(
        "l.py",
        "class P:\n    @staticmethod\n    def of(text): ...\n\n\nP.of('a')\n",
    )];
    assert_snapshot!(after(&python, &[("static", "class"), ("(text", "(cls, text")]), @"Possible uses, not proven to be affected: P.of (1)");
    let typescript = [(
        "l.ts",
        "function load(): Promise<Row> {}\n\nconst pending = load()\n",
    )];
    assert_eq!(after(&typescript, &[("function", "async function")]), "");
    let go = [(
        "l.go",
        "package a\nfunc Work(jobs chan int) {}\n\nfunc f(c chan int) { Work(c) }\n",
    )];
    assert_eq!(after(&go, &[("jobs chan", "jobs <-chan")]), "");
}

#[test]
fn a_type_that_is_renamed_everywhere_leaves_overloads_and_overrides_alone() {
    let java = "class Leaf { int depth; }\nclass Twig extends Leaf {}\nclass Root {}\ninterface Visitor {\n  void visit(Leaf node);\n  void visit(Root node);\n  Leaf last();\n}\n";
    let printer = "class Printer implements Visitor {\n  public void visit(Leaf node) {}\n\n  public void visit(Root node) {}\n\n  public Twig last() {}\n}\n";
    let repo = briefly(&[("Leaf.java", java), ("Printer.java", printer)]);
    repo.write("Leaf.java", java.replace("Leaf", "Tip"));
    repo.write("Printer.java", printer.replace("Leaf", "Tip"));
    assert_eq!(left_to_do(&repo), "");
}

#[test]
fn an_override_with_a_result_of_its_own_is_only_counted() {
    let files = [
        (
            "A.java",
            "interface Source {\n  Object next();\n}\nclass Animal {}\nclass Dog extends Animal {}\n",
        ),
        (
            "B.java",
            "class Kennel implements Source {\n  public Dog next() {}\n}\nclass Heap implements Source {\n  public Object next() {}\n}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("Object", "Animal")]), @"Signature of Source.next changed; implementations not updated: B.java:5, 1 possible");
}

#[test]
fn arguments_that_are_not_seen_are_only_counted() {
    let files = [
        (
            "l.py",
            "from pydantic import BaseModel\nclass User(BaseModel):\n    name: str\n    age: int\n",
        ),
        (
            "u.py",
            "from l import User\nUser(**row)\nUser(age=1, **row)\n",
        ),
    ];
    assert_eq!(
        after(&files, &[("    age", "    nick: str = ''\n    age")]),
        ""
    );
    assert_snapshot!(after(&files, &[("    age", "    nick: str\n    age")]), @"Possible uses, not proven to be affected: User (2)");
    let function = [(
        "l.py",
        "def load(path, mode): ...\n\nload(**row)\nload(mode=1, **row)\n",
    )];
    assert_snapshot!(after(&function, &[(", mode)", ")")]), @"Signature of load changed; calls not updated: l.py:4, 1 possible");

    let typescript = [
        ("l.ts", "export function draw(at: { x: number }) {}\n"),
        (
            "u.ts",
            "import { draw } from './l'\ndraw(origin)\ndraw({ x: 1 })\n",
        ),
    ];
    assert_snapshot!(after(&typescript, &[("{ x", "{ left")]), @"Signature of draw changed; calls not updated: u.ts:3, 1 possible");
}

#[test]
fn a_field_that_moves_to_an_embedded_struct_leaves_the_keyed_literals() {
    let files = [
        (
            "l.go",
            "package a\ntype Base struct {\n\tID int\n}\ntype User struct {\n\tName string\n\tAge int\n}\n",
        ),
        GO_MOD,
        (
            "u.go",
            "package a\nvar a = User{Age: 1}\nvar b = User{Name: \"b\"}\nvar c = a.Age\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("\tAge int", "\tBase"), ("ID int", "ID int\n\tAge int")]), @"Signature of User changed; calls not updated: u.go:2");
    assert_snapshot!(after(&files, &[("Age", "Years")]), @"Still used: User.Age, which is gone from l.go, at u.go:2, u.go:4");
}

#[test]
fn a_keyed_literal_fits_a_new_field_in_any_call() {
    let go = [(
        "l.go",
        "package a\ntype Options struct {\n\tSize int\n}\n\nvar a = New(1, Options{Size: 2})\n",
    )];
    assert_eq!(after(&go, &[("Size int", "Size int\n\tName string")]), "");
}

#[test]
fn a_base_is_not_named_for_a_method_that_moved_up_or_overrides_another() {
    let method = "  public void stop() {}\n";
    let classes = format!(
        "interface Job {{\n  void stop();\n}}\nabstract class Timed implements Job {{\n  int time;\n  void onStop() {{}}\n}}\nclass Backup extends Timed {{\n{method}}}\n"
    );
    let files = [("A.java", classes.as_str())];
    let in_base = format!("time;\n{method}");
    assert_snapshot!(after(&files, &[(method, "")]), @"Still used: Backup.stop, which is gone from A.java, at A.java:2");
    assert_eq!(after(&files, &[(method, ""), ("time;\n", &in_base)]), "");

    let python = [(
        "l.py",
        "class Job:\n    def run(self): ...\n    def step(self): ...\nclass Backup(Job):\n    def run(self):\n        pass\nBackup().run()\n",
    )];
    assert_eq!(after(&python, &[("run(self):\n", "step(self):\n")]), "");
    assert_snapshot!(after(&python, &[("run(self):\n", "start(self):\n")]), @"Still used: Backup.run, which was renamed to start, at l.py:2, l.py:7");
}

#[test]
fn a_construction_may_fit_what_moved_up_to_a_base() {
    let python = [
        (
            "l.py",
            "from dataclasses import dataclass\n@dataclass\nclass Base:\n    id: int\n@dataclass\nclass User(Base):\n    name: str\n    age: int\n",
        ),
        (
            "u.py",
            "from l import User\nUser(1, 'a', 2)\nUser(id=1, name='a', age=2)\n",
        ),
    ];
    assert_snapshot!(after(&python, &[("    name: str\n", ""), ("id: int", "id: int\n    name: str")]), @"Possible uses, not proven to be affected: Base (1), User (1)");

    let constructor = "  constructor(name: string) {}\n";
    let class = format!(
        "export class Base {{\n  id = 0\n}}\nexport class User extends Base {{\n{constructor}  age = 0\n}}\n"
    );
    let typescript = [
        ("l.ts", class.as_str()),
        ("u.ts", "import { User } from './l'\nnew User('a')\n"),
    ];
    let in_base = format!("id = 0\n{constructor}");
    let mut edits = vec![(constructor, ""), ("id = 0\n", &in_base)];
    assert_eq!(after(&typescript, &edits), "");
    edits.push(("string", "string, size: number"));
    assert_snapshot!(after(&typescript, &edits), @"Possible uses, not proven to be affected: Base.constructor (1)");
}
