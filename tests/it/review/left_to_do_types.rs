//! What a change of a type leaves to do: of a field, of a callback, of both ends of a value, and of what an interface asks.

use insta::assert_snapshot;

use super::left_to_do_kinds::{CARGO, GO_MOD, after};

#[test]
fn a_type_that_changed_at_both_ends_is_only_counted() {
    let files = [
        (
            "l.go",
            "package a\ntype U struct { ID int }\nfunc Save(id int) {}\nfunc Next() int { return 1 }\n",
        ),
        GO_MOD,
        (
            "u.go",
            "package a\nfunc f(u U) {\n\tSave(u.ID)\n\tn := Next()\n\tSave(n)\n}\nfunc g(n int) {\n\tSave(n)\n}\n",
        ),
    ];
    let [field, parameter, result] = [
        ("ID int", "ID string"),
        ("id int", "id string"),
        (") int", ") string"),
    ];
    assert_snapshot!(after(&files, &[parameter]), @"Signature of Save changed; calls not updated: u.go:3, u.go:5, u.go:8");
    assert_snapshot!(after(&files, &[field, parameter, result]), @"
    Signature of Save changed; calls not updated: u.go:8, 2 possible
    Possible uses, not proven to be affected: U.ID (1), Next (1)
    ");
}

#[test]
fn a_literal_with_a_key_that_its_type_lost_is_named() {
    let files = [
        (
            "l.ts",
            "export interface Options { size?: number }\nexport function run(options: Options) {}\n",
        ),
        (
            "u.ts",
            "import { run, Options } from './l'\nrun({ size: 1 })\nconst o: Options = { size }\nconst size = 1\nconst other = { size: 2 }\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("size", "width")]), @"Still used: Options.size, which is gone from l.ts, at u.ts:2, u.ts:3");
    let moved = (
        "interface Options {",
        "interface Options extends Base {}\ninterface Base {",
    );
    assert_eq!(after(&files, &[moved]), "");
}

#[test]
fn a_callback_is_called_as_a_function_is() {
    let files = [
        (
            "l.ts",
            "export type Hook = (row: string) => void\nexport interface Props { onDone: (name: string) => void }\n",
        ),
        (
            "u.ts",
            "import { Hook, Props } from './l'\nfunction f(hook: Hook, props: Props) {\n  props.onDone('a')\n}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("name: string", "name: string, at: Date")]), @"Signature of Props.onDone changed; calls not updated: u.ts:3");
    assert_snapshot!(after(&files, &[("row: string", "row: string, at: Date")]), @"Possible uses, not proven to be affected: Hook (1)");
    assert_eq!(
        after(&files, &[("name: string", "name: string, at?: Date")]),
        ""
    );
}

#[test]
fn the_uses_of_a_field_of_another_type_are_counted() {
    let files = [
        ("src/lib.rs", "mod u;\npub struct Pool { pub size: u32 }\n"),
        CARGO,
        (
            "src/u.rs",
            "fn f(pool: &crate::Pool) -> u32 {\n    pool.size + 1\n}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("u32", "Option<u32>")]), @"Possible uses, not proven to be affected: Pool.size (1)");
}

#[test]
fn go_calls_with_type_arguments_and_lost_imports_are_named() {
    let files = [
        (
            "l.go",
            "package a\nimport (\n\t\"os\"\n\t\"log\"\n)\nfunc Get[T any](key string) { log.Print(os.Args) }\n",
        ),
        GO_MOD,
        (
            "u.go",
            "package a\nfunc f() {\n\t_ = Get[int](\"a\")\n\t_ = Get[int](\"a\", 1)\n\t_ = Get[int]()\n}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("key string", "key string, or T")]), @"Signature of Get changed; calls not updated: u.go:3, 1 possible");
    assert_snapshot!(after(&files, &[("\t\"os\"\n", "")]), @"Still used: os, which is gone from l.go, at l.go:5");
    assert_eq!(after(&files, &[("\"log\"", "\"example.com/log/v2\"")]), "");
}

#[test]
fn a_removed_method_that_a_base_requires_is_named_there() {
    let java = [
        (
            "Disk.java",
            "class Disk implements Store {\n  public void put() {}\n  public void sync() {}\n}\n",
        ),
        (
            "Store.java",
            "interface Store {\n  void put();\n  default void sync() {}\n}\n",
        ),
    ];
    let put = ("  public void put() {}\n", "");
    assert_snapshot!(after(&java, &[put]), @"Still used: Disk.put, which is gone from Disk.java, at Store.java:2");
    assert_eq!(after(&java, &[("  public void sync() {}\n", "")]), "");
    assert_eq!(after(&java, &[put, (" implements Store", "")]), "");
    assert_eq!(after(&java, &[put, ("class", "abstract class")]), "");

    let go = [
        (
            "disk.go",
            "package a\ntype Disk struct{}\nfunc (Disk) Get() {}\nfunc (Disk) Put() {}\n",
        ),
        GO_MOD,
        (
            "store.go",
            "package a\ntype Store interface {\n\tGet()\n\tPut()\n}\n",
        ),
    ];
    let put = ("func (Disk) Put() {}\n", "");
    assert_snapshot!(after(&go, &[put]), @"Still used: Disk.Put, which is gone from disk.go, at store.go:4");
    assert_eq!(after(&go, &[put, ("func (Disk) Get() {}\n", "")]), "");
}

#[test]
fn an_edit_of_the_callers_head_does_not_hide_an_argument_that_still_clashes() {
    let files = [(
        "l.go",
        "package a\nfunc Save(id int) {}\n\nfunc f(n int) {\n\tprintln()\n\tSave(n)\n}\n",
    )];
    let retyped = ("id int", "id string");
    assert_snapshot!(after(&files, &[retyped, ("n int", "n int, more bool")]), @"Signature of Save changed; calls not updated: l.go:6");
    assert_eq!(after(&files, &[retyped, ("n int", "n string")]), "");
}

#[test]
fn a_result_is_named_where_its_use_needs_the_old_type() {
    let go = [(
        "l.go",
        "package a\nfunc Get() (int, error)\n\nfunc f() {\n\t_, err := Get()\n\tn, _ := Get()\n}\n",
    )];
    assert_snapshot!(after(&go, &[("(int", "(string")]), @"Signature of Get changed; calls not updated: l.go:6");
    let python = [(
        "l.py",
        "def get() -> tuple[int, int]: ...\n\ndef f():\n    a, b = get()\n    for each in get(): ...\n",
    )];
    assert_snapshot!(after(&python, &[("int]", "int, int]")]), @"Signature of get changed; calls not updated: l.py:4, 1 possible");
}

#[test]
fn only_the_heads_of_overloads_say_how_a_function_is_called() {
    let files = [
        (
            "l.ts",
            "export function put(key: string): void\nexport function put(id: number): void\nexport function put(any: any) {}\n",
        ),
        ("u.ts", "import { put } from './l'\nput('a')\nput(1)\n"),
    ];
    assert_snapshot!(after(&files, &[("key: string", "key: string, ttl: number")]), @"Signature of put changed; calls not updated: u.ts:2");
    assert_eq!(after(&files, &[("any: any", "...all: any[]")]), "");
}

#[test]
fn a_required_field_concerns_whole_literals_and_classes() {
    let files = [
        (
            "l.ts",
            "export interface Row {\n  id: number\n}\nexport function patch(row: Partial<Row>) {}\n",
        ),
        (
            "u.ts",
            "import { Row, patch } from './l'\npatch({ id: 1 })\nconst row: Row = { id: 1 }\nclass Own implements Row {}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("number\n", "number\n  name: string\n")]), @"
    Row.name is newly required; implementations not updated: u.ts:4
    Signature of Row changed; calls not updated: u.ts:3, 1 possible
    ");
}

#[test]
fn what_typescript_lets_pass_is_not_named() {
    let files = [
        (
            "l.ts",
            "export function load() {}\nexport interface Task {\n  run(id: number): void\n}\n",
        ),
        (
            "u.ts",
            "import { load, Task } from './l'\nasync function f() { return load() }\nPromise.all([load()])\nuse(load())\nclass Own implements Task {\n  run(id: number) {}\n}\n",
        ),
    ];
    assert_snapshot!(after(&files, &[("function", "async function")]), @"Signature of load changed; calls not updated: u.ts:4");
    assert_snapshot!(after(&files, &[("number", "number, at: Date")]), @"Possible uses, not proven to be affected: Task.run (1)");
}

#[test]
fn a_result_that_is_used_alike_is_only_counted() {
    let files = [
        (
            "src/lib.rs",
            "fn name() -> String {}\n\nfn f() { name().len(); }\n",
        ),
        CARGO,
    ];
    assert_snapshot!(after(&files, &[("String", "&'static str")]), @"Possible uses, not proven to be affected: name (1)");
    assert_snapshot!(after(&files, &[("String", "Option<String>")]), @"Signature of name changed; calls not updated: src/lib.rs:3");
}

#[test]
fn a_new_field_reaches_tables_and_models() {
    let go = [
        ("l.go", "package a\ntype Pair struct {\n\tA int\n}\n"),
        GO_MOD,
        (
            "u.go",
            "package a\nvar all = []Pair{\n\t{1},\n}\nvar keyed = []Pair{{A: 1}}\n",
        ),
    ];
    assert_snapshot!(after(&go, &[("A int", "A int\n\tB int")]), @"Signature of Pair changed; calls not updated: u.go:2");
    let python = [(
        "l.py",
        "from pydantic import Field\nclass New(Base):\n    id: int\n\n\nNew(id=1)\n",
    )];
    assert_snapshot!(after(&python, &[("int\n", "int\n    name: str = Field(...)\n")]), @"Signature of New changed; calls not updated: l.py:7");
    assert_eq!(
        after(&python, &[("int\n", "int\n    name: str = Field('a')\n")]),
        ""
    );
}

#[test]
fn a_required_member_is_named_only_where_nothing_may_supply_it() {
    let rust = [
        (
            "src/lib.rs",
            "trait Task {\n    fn run();\n}\nimpl Task for A { fn run() {} }\n",
        ),
        CARGO,
    ];
    assert_snapshot!(after(&rust, &[("{\n", "{\n    type Error;\n")]), @"Task.Error is newly required; implementations not updated: src/lib.rs:5");
    let java = [(
        "A.java",
        "interface Named {\n}\nrecord User(String name) implements Named {}\n",
    )];
    assert_eq!(after(&java, &[("{\n", "{\n  String name();\n")]), "");
    let python = [(
        "l.py",
        "class Store(ABC):\n    @abstractmethod\n    def get(self): ...\n\nclass Sql(Store): ...\nclass Disk(Store):\n    def get(self): ...\n",
    )];
    assert_snapshot!(after(&python, &[("...\n", "...\n    @abstractmethod\n    def put(self): ...\n")]), @"Store.put is newly required; implementations not updated: l.py:8, 1 possible");
}
