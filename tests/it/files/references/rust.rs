//! References in Rust.

use super::check;

#[test]
fn modules_results_and_macros_are_followed() {
    check(
        "Pool::close",
        r#"
--- src/db.rs
pub struct Pool { close: bool }
impl Pool {
    pub fn new() -> Result<Self> { todo!() }
    pub fn close(&self) {}
}
pub struct File;
impl File { fn close(&self) {} }
--- src/lib.rs
mod db;
use crate::db::{File, Pool};
fn f(file: &File, all: Vec<Pool>, lazy: std::sync::LazyLock<Pool>) {
    let pool = Pool::new()?;
    pool.close(); // =YES
    assert!(pool.close()); // =YES
    file.close();
    for each in all.iter() { each.close() } // =YES
    lazy.close(); // =MAYBE
    let pool = other();
    pool.close(); // =MAYBE
    let close = pool.close;
}"#,
    );
}

#[test]
fn crates_are_found_by_their_manifests() {
    check(
        "load",
        r#"
--- db/src/lib.rs
pub fn load() {}
--- db/Cargo.toml
[package]
name    = "my-db"
--- Cargo.toml
[workspace.dependencies]
store = { package = "my-db", version = "1" }
--- one/Cargo.toml
[dependencies]
my-db = "1"
serde = "1"
--- one/src/main.rs
fn main() {
    my_db::load(); // =YES
    serde::load();
    mystery::load(); // =MAYBE
}
--- two/Cargo.toml
[dependencies]
store.workspace = true
--- two/src/main.rs
use store::load; // =YES"#,
    );
}

#[test]
fn a_binary_beside_a_library_is_a_crate_of_its_own() {
    check(
        "load",
        r#"
--- src/main.rs
mod cli;
fn load() {}
--- src/cli.rs
fn f() { crate::load() } // =YES
--- src/lib.rs
mod db;
pub fn load() {}
--- src/db.rs
fn f() { crate::load() }
--- src/bin/tool.rs
fn load() {}
fn f() { crate::load() }"#,
    );
}

#[test]
fn imports_under_cfg_lead_to_both() {
    check(
        "open",
        r#"
--- src/windows.rs
pub fn open() {}
--- src/unix.rs
pub fn open() {}
--- src/lib.rs
mod unix;
mod windows;
#[cfg(unix)]
use unix::open;
#[cfg(windows)]
use windows::open; // =YES
fn f() { open() } // =YES"#,
    );
}

#[test]
fn a_field_is_used_by_its_shorthand() {
    check(
        "S::size",
        r#"
--- src/lib.rs
struct S { size: u8 }
fn f(size: u8) -> S {
    let S { size: n } = g(); // =YES
    let S { size } = g(); // =YES
    S { size } // =YES
}"#,
    );
}

#[test]
fn items_inside_a_macro_are_defined() {
    check(
        "load",
        r#"
--- src/io.rs
cfg_io! {
    pub fn load() {}
}
--- src/lib.rs
cfg_io! {
    mod io;
    pub use io::load; // =YES
}
fn f() { load() } // =YES"#,
    );
}

#[test]
fn a_module_and_a_function_may_share_a_name() {
    check(
        "parse",
        r#"
--- src/parse.rs
pub fn parse() {}
pub fn other() {}
--- src/lib.rs
mod parse;
pub use parse::parse; // =YES
fn f(text: &str) {
    parse(); // =YES
    parse::other();
    text.trim().parse();
}"#,
    );
}

#[test]
fn a_trait_lists_its_implementations() {
    check(
        "Close::close",
        r#"
--- src/lib.rs
trait Close { fn close(&self); }
struct Pool;
impl Close for Pool {
    fn close(&self) {} // =IMPL
}
impl<T: Close> Close for Vec<T> {
    fn close(&self) { // =IMPL
        self[0].close() // =YES
    }
}
impl<T: Close> Close for &T {
    fn close(&self) {} // =IMPL
}
fn f(a: &dyn Close) { a.close() } // =YES"#,
    );
}

#[test]
fn a_macro_may_make_a_call_of_a_bare_name() {
    check(
        "Pool::close",
        r#"
--- src/lib.rs
struct Pool;
impl Pool { fn close(&self) {} }
forward!(Pool, close); // =MAYBE"#,
    );
}

#[test]
fn a_procedural_macro_is_used_by_its_invocations() {
    check(
        "sql",
        r#"
--- macros/src/lib.rs
#[proc_macro]
pub fn sql(input: TokenStream) -> TokenStream { input }
--- macros/Cargo.toml
[package]
name = "macros"
--- src/main.rs
fn main() { macros::sql!(); } // =YES"#,
    );
}

#[test]
fn a_positional_field_has_its_type() {
    check(
        "Pool::close",
        r#"
--- src/lib.rs
struct Pool;
impl Pool { fn close(&self) {} }
struct Shared(u8, Pool);
enum Source { Pooled(Pool) }
fn f(shared: Shared, source: Source) {
    shared.1.close(); // =YES
    match source { Source::Pooled(pool) => pool.close() } // =YES
}"#,
    );
}

#[test]
fn a_variable_hides_nothing_where_it_is_out_of_scope() {
    check(
        "path",
        r#"
--- src/lib.rs
fn path() {}
fn a(o: Option<u8>) {
    if let Some(path) = o { path } else {
        path() // =YES
    }
}
fn b(path: u8) {
    fn inner() { path() } // =YES
}"#,
    );
}

#[test]
fn quoted_code_is_looked_up_somewhere_else() {
    check(
        "Rule",
        r#"
--- src/lib.rs
struct Rule;
fn f() { quote! { impl Parser<Rule> for A {} } } // =MAYBE"#,
    );
}

#[test]
fn a_second_name_for_a_package_is_another_release_of_it() {
    check(
        "Value",
        "
--- core/src/lib.rs
pub struct Value;
--- core/Cargo.toml
[package]
name = \"table\"
--- bench/Cargo.toml
[package]
name = \"bench\"
[dependencies]
table = { path = \"../core\" }
table_old = { version = \"0.5\", package = \"table\" }
--- bench/src/lib.rs
fn f(value: table_old::Value) {}
fn g(value: table::Value) {} // =YES",
    );
}

#[test]
fn the_items_of_a_block_under_two_cfgs_are_both_used() {
    check(
        "Small::new",
        r#"
--- src/lib.rs
struct Small;
impl Small { fn new() -> Self { Small } }
struct Large;
impl Large { fn new() -> Self { Large } }
fn f() {
    #[cfg(feature = "small")]
    type Buffer = Small;
    #[cfg(not(feature = "small"))]
    type Buffer = Large;
    Buffer::new(); // =MAYBE
}"#,
    );
    check(
        "fill",
        r#"
--- src/lib.rs
fn f() {
    #[cfg(unix)]
    fn fill() {}
    fill(); // =YES
    let fill = || ();
    fill();
}"#,
    );
}

#[test]
fn an_import_as_an_underscore_binds_no_name() {
    check(
        "Close",
        r#"
--- src/db.rs
pub trait Close {}
--- src/lib.rs
mod db;
use db::Close as _; // =YES
fn f() { let all: Vec<_> = Vec::new(); }"#,
    );
}

#[test]
fn an_option_of_an_attribute_is_only_possible() {
    check(
        "skip",
        r#"
--- src/lib.rs
fn skip() {}
#[instrument(skip)] // =MAYBE
fn f() {}
#[arg(value_parser = skip)] // =YES
fn g() {}"#,
    );
}

#[test]
fn a_constant_may_be_a_generic_argument() {
    check(
        "SIZE",
        r#"
--- src/lib.rs
const SIZE: usize = 8;
struct Pool { buffer: Buffer<SIZE> } // =YES
fn f() { fill::<SIZE>(); } // =YES"#,
    );
}
