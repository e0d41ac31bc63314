//! Packages and projects in which an import has several candidates.

use super::check;

#[test]
fn declarations_do_not_hide_the_code_of_a_package() {
    check(
        "go",
        r#"
--- lib/index.js
exports.go = function () {}
--- index.d.ts
export declare function go(): void;
--- package.json
{"name": "a", "main": "lib/index.js", "types": "index.d.ts"}
--- test/a.js
require("..").go() // =YES"#,
    );
}

#[test]
fn each_condition_of_an_import_has_its_file() {
    check(
        "go",
        r##"
--- node.mjs
export function go() {}
--- browser.mjs
export function go() {}
--- package.json
{"imports": {"#db": {"browser": "./browser.mjs", "node": "./node.mjs"}}}
--- main.mjs
import { go } from "#db" // =YES"##,
    );
}

#[test]
fn configurations_that_disagree_prove_nothing() {
    check(
        "go",
        r#"
--- server/util.ts
export function go() {}
--- src/util.ts
export function go() {}
--- tsconfig.app.json
{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}
--- tsconfig.node.json
{"compilerOptions": {"paths": {"@/*": ["./server/*"]}}}
--- server/main.ts
import { go } from "@/util" // =MAYBE"#,
    );
}

#[test]
fn a_dot_is_a_folder() {
    check(
        "go",
        r#"
--- lib/index.js
exports.go = function () {}
--- lib.js
exports.go = function () {}
--- lib/main.js
require(".").go() // =YES"#,
    );
}

#[test]
fn a_declared_module_may_be_a_dependency() {
    check(
        "go",
        r#"
--- types.d.ts
declare module "legacy" {
  export function go(): void
}
--- package.json
{"dependencies": {"legacy": "1"}}
--- main.ts
import { go } from "legacy" // =MAYBE"#,
    );
}

#[test]
fn a_path_with_leading_colons_is_a_crates() {
    check(
        "Config",
        r#"
--- config/src/lib.rs
pub struct Config;
--- config/Cargo.toml
[package]
name = "config"
--- Cargo.toml
[package]
name = "app"
[dependencies]
config = { path = "config" }
--- src/lib.rs
mod config { pub struct Config; }
use ::config::Config as Raw; // =YES
fn f(_: ::config::Config) {} // =YES
fn g(_: config::Config) {}"#,
    );
}

#[test]
fn a_glob_under_cfg_competes_with_an_item() {
    check(
        "unix::open",
        "
--- src/lib.rs
mod unix {
    pub fn open() {}
}
#[cfg(unix)] pub use unix::*;
#[cfg(not(unix))] pub fn open() {}
fn f() { open() } // =YES",
    );
}

#[test]
fn main_code_does_not_see_the_classes_of_tests() {
    check(
        "U.run",
        "
--- core/src/main/java/p/U.java
package p; public class U { public static void run() {} }
--- app/pom.xml
<project/>
--- app/src/test/java/p/U.java
package p; public class U { public static void run() {} }
--- app/src/main/java/p/A.java
package p; class A { void f() { U.run(); } } // =YES",
    );
}
