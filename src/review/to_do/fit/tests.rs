//! Tables of verdicts. A row has the old head, the new head, a call and the verdict, parted by ` ¦ `.

use std::collections::HashSet;

use super::*;
use crate::outline::names::WantedWords;
use crate::outline::{CallReader, Language};
use crate::read::references::DeclaredTypes;

/// `define` and `calling` are texts of the language at `path`, with `@` where a row's head or call goes.
fn check(path: &str, define: &str, calling: &str, table: &str) {
    let language = Language::detect(path.as_bytes(), b"").unwrap();
    let head = |text: &str| {
        let text = define.replace('@', text);
        let reader = CallReader::new(language, &text, &WantedWords::All).unwrap();
        reader.function("f", 1).unwrap()
    };
    let types = TypeRules {
        language: Some(language),
        removed: &HashSet::from(["Old".to_owned()]),
        declared: &DeclaredTypes::default(),
    };
    let mut wrong = Vec::new();
    for row in table.trim().lines() {
        let cells = Vec::from_iter(row.trim().split(" ¦ "));
        let &[old, new, call, expected] = &cells[..] else {
            panic!("{row}");
        };
        let heads = Change {
            before: head(old),
            after: head(new),
        };
        let text = calling.replace('@', call);
        let reader = CallReader::new(language, &text, &WantedWords::All).unwrap();
        let calls = reader.calls("f", 1);
        let verdict = match judge(&heads, calls.first(), &types) {
            Fit::OtherTypes { result: true, .. } => "OtherResult".to_owned(),
            Fit::OtherTypes { arguments, .. } => format!("OtherType {}", arguments.join(", ")),
            fit => format!("{fit:?}"),
        };
        if verdict != expected {
            wrong.push(format!("{row}: {verdict}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn python_binds_by_position_and_by_name() {
    let table = "
        a ¦ a, b ¦ f(1) ¦ Broken
        a ¦ a, b=2 ¦ f(1) ¦ Fits
        a ¦ b ¦ f(1) ¦ Fits
        a ¦ b ¦ f(a=1) ¦ Broken
        a, b ¦ b, a ¦ f(1, 2) ¦ Shifted
        a, b ¦ b, a ¦ f(a=1, b=2) ¦ Fits
        a, b=1 ¦ a, *, b=1 ¦ f(1, 2) ¦ Broken
        a, b ¦ a, **rest ¦ f(1, b=2) ¦ Fits
        self, a ¦ self, a, b ¦ x.f(1) ¦ Broken
        self, a ¦ self, a, b ¦ Base.f(self, 1) ¦ Broken
        a ¦ a, / ¦ f(a=1) ¦ Broken
        a ¦ self, a ¦ C.f(1) ¦ Doubtful
        a ¦ a, b ¦ f(*all) ¦ Doubtful
        a ¦ a, b=1 ¦ f(*all) ¦ Fits
        a ¦ a: int ¦ f(1) ¦ Fits
        a: t.Optional[t.List[int]] ¦ a: list[int] | None ¦ f(x) ¦ Fits
        a: 'Pool' ¦ a: Pool ¦ f(x) ¦ Fits
        a: list['Pool'] ¦ a: list[Pool] ¦ f(x) ¦ Fits
        a: int ¦ a: str ¦ f(1) ¦ OtherType 1
        a: str ¦ a: list[str] ¦ f(x) ¦ OtherType x
        a: int | str ¦ a: str ¦ f(1) ¦ OtherType 1
        a: int | str ¦ a: str ¦ f('x') ¦ Fits
        a: int | str ¦ a: str ¦ f(g()) ¦ Doubtful
        a: int ¦ a: str ¦ def g(x: str): f(x) ¦ Fits
        a: int ¦ a: Annotated[int, Gt(0)] ¦ f(x) ¦ Fits
        a: Callable[[int], None] ¦ a: Callable[..., Any] ¦ f(x) ¦ Fits
        a: Event ¦ a: Ping ¦ f(x) ¦ OtherType x
        a: Event ¦ a: Ping ¦ if isinstance(x, Ping): f(x) ¦ Fits";
    check("a.py", "def f(@): pass\n", "@", table);
}

#[test]
fn typescript_compares_shapes() {
    let table = "
        function f(a: A) ¦ function f(a: A, b?: B) ¦ f(x) ¦ Fits
        const f = (a: A) => ¦ const f = (a: A, b: B) => ¦ f(x) ¦ Broken
        function f(a: A) ¦ function f(a: A | B) ¦ f<T>(x) ¦ Fits
        function f(a: A) ¦ function f(a: A[]) ¦ f(x) ¦ OtherType x
        function f(a: Row) ¦ function f(a: Row[]) ¦ f(x) ¦ OtherType x
        function f(a: User) ¦ function f(a: Account) ¦ f(x) ¦ OtherType x
        function f(a: Element) ¦ function f(a: Node | null) ¦ f(x) ¦ Doubtful
        function f(a: Partial<Sides>) ¦ function f(a: Padding) ¦ f(x) ¦ Doubtful
        function f(a: Ref<Row>) ¦ function f(a: Ref<Row | null>) ¦ f(x) ¦ Fits
        function f(a: 'up' | 'down') ¦ function f(a: 1 | -1) ¦ f('up') ¦ OtherType 'up'
        function f(a: 'up' | 'down') ¦ function f(a: 'up' | 'left') ¦ f('up') ¦ Fits
        function f(a: A) ¦ async function f(a: A) ¦ f(x) ¦ OtherResult
        function f(a: A) ¦ async function f(a: A) ¦ await f(x) ¦ Fits
        function f(): Row ¦ async function f(): Promise<Row> ¦ g(await f()) ¦ Fits
        function f(): Row ¦ function f(): Row | undefined ¦ g(f()) ¦ OtherResult
        function f(): void ¦ function f(): boolean ¦ g(() => f()) ¦ Fits
        function f(a): boolean ¦ function f(a): a is Row ¦ g(f(x)) ¦ Fits
        function f(a: string) ¦ function f(a: Record<string, Row>) ¦ f(x) ¦ OtherType x
        function f(a: Old) ¦ function f(a: New) ¦ f(x) ¦ Fits
        function f(a) ¦ function f(a, ...b) ¦ f(x) ¦ Fits
        function f(a: (| A | B)[]) ¦ function f(a: (A | B)[]) ¦ f(x) ¦ Fits
        function f(a: { b: B }) ¦ function f(a: { b: B; c?: C }) ¦ f(x) ¦ Fits
        function f(a: { b: B }) ¦ function f(a: { b: B; c: C }) ¦ f(x) ¦ Doubtful
        function f(a: { b: B }) ¦ function f(a: { b: B; c: C }) ¦ f({ b }) ¦ OtherType { b }
        function f(a: { b: B }) ¦ function f(a: Options) ¦ f({ b }) ¦ Doubtful
        function f(a: { b?: B; c?: C }) ¦ function f(a: { b?: B }) ¦ f({ b }) ¦ Fits
        function f(a: { b?: B; c?: C }) ¦ function f(a: { b?: B }) ¦ f({ c }) ¦ OtherType { c }
        function f(a: { b?: B; c?: C }) ¦ function f(a: { b?: B }) ¦ f({ ...x }) ¦ Doubtful
        function f(a: P & { b?: B }) ¦ function f(a: P & { b?: B; c?: C }) ¦ f(x) ¦ Fits
        function f(a: string) ¦ type Id = string; function f(a: Id) ¦ f(x) ¦ Fits";
    check("a.ts", "@ {}", "@", table);
}

#[test]
fn rust_compares_references_and_results() {
    let table = "
        (&self) ¦ (&self, a: u8) ¦ T::f(x) ¦ Broken
        (a: &'a io::Row<'a>) ¦ (b: &Row) ¦ f(x) ¦ Fits
        (a: &Row) ¦ (a: &mut Row) ¦ f::<u8>(x) ¦ OtherType x
        () -> Row ¦ () -> Option<Row> ¦ h(f()) ¦ OtherResult
        () -> Row ¦ () ¦ h(f()) ¦ OtherResult
        () ¦ () -> Row ¦ f() ¦ Fits
        () ¦ () -> io::Result<()> ¦ f() ¦ OtherResult
        () -> Result<u8> ¦ () -> Result<bool> ¦ f()? ¦ Fits
        () -> Result<u8> ¦ () -> Result<bool> ¦ h(f()?) ¦ OtherResult
        () -> Option<Value> ¦ () -> Option<Table> ¦ h(f()) ¦ Doubtful
        (a: Row) ¦ (a: impl Into<Row>) ¦ f(x) ¦ Doubtful
        (a: A) ¦ (a: A, b: B) ¦ m!(f(h(1, 2)), 3) ¦ Broken
        (a: A) ¦ (a: A, b: B) ¦ m!(f(1, 2)) ¦ Fits
        (a: &Option<Row>) ¦ (a: Option<&Row>) ¦ f(&x) ¦ Shifted
        () -> Server<L, A> ¦ () -> Server<L, A, B> ¦ h(f()) ¦ Fits
        () -> Vec<Row> ¦ () -> Vec<Option<Row>> ¦ h(f()) ¦ OtherResult
        (a: &String) ¦ (a: &str) ¦ f(&x) ¦ Doubtful";
    check("a.rs", "fn f@ {}", "fn g() { @; }", table);
}

#[test]
fn go_lets_an_interface_take_a_pointer() {
    let table = "
        f(a, b int) ¦ f(a int) ¦ f(1, 2) ¦ Broken
        (r R) f() ¦ (r R) f(o ...O) ¦ r.f() ¦ Fits
        f(a *os.File) ¦ f(a io.Reader) ¦ f(x) ¦ Doubtful
        f(a *http.Request) ¦ f(a *url.URL) ¦ f(x) ¦ OtherType x
        f(a Row) ¦ f(a *Row) ¦ f(x) ¦ OtherType x
        f(a int) ¦ f(a time.Duration) ¦ f(5) ¦ Doubtful
        f() (n int) ¦ f() (int) ¦ h(f()) ¦ Fits
        f() int ¦ f() (int, error) ¦ h(f()) ¦ OtherResult";
    check("a.go", "func @ {}", "func g() { @ }", table);
}

#[test]
fn java_reaches_a_static_method_from_an_instance() {
    let table = "
        void f(int a) ¦ void f(int a, B... b) ¦ d.f(1) ¦ Fits
        void f(int a) ¦ void f(long a, B b) ¦ f(1) ¦ Broken
        void f(int a) ¦ void f(Integer a) ¦ f(x) ¦ Fits
        void f() ¦ static void f() ¦ f() ¦ Fits
        static void f() ¦ void f() ¦ C.f() ¦ OtherResult
        void f(String a) ¦ void f(Path a) ¦ f(x) ¦ OtherType x";
    check("A.java", "@ {}", "class C { int c = @; }", table);
}

#[test]
fn other_languages_count_their_arguments() {
    check(
        "a.c",
        "int f(@) {}",
        "int g() { @; }",
        "void ¦ char *a ¦ f() ¦ Broken",
    );
    check("a.rb", "def f(@) end", "@", "a ¦ a, b: 1 ¦ f(1) ¦ Fits");
    check(
        "a.kt",
        "fun f(@) {}",
        "fun g() { @ }",
        "a: A ¦ a: A, b: B = c ¦ f(1) ¦ Fits",
    );
    check(
        "a.php",
        "<?php function f(@) {}",
        "<?php @;",
        "$a ¦ $a, $b ¦ f(1) ¦ Broken",
    );
}
