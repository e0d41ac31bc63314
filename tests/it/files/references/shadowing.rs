//! Names whose nearest binding is not the one that they mean.

use serde_json::json;

use super::{check, repo_of};

#[test]
fn a_trait_method_may_be_taken_before_an_inherent_one() {
    let text = |inherent: &str, mark: &str| {
        format!(
            "
--- src/lib.rs
pub trait Size {{ fn size(&self) -> u8 {{ 0 }} }}
pub struct A;
impl Size for A {{}}
impl A {{ {inherent} -> u8 {{ 1 }} }}
fn f(a: &A) {{ a.size(); }} // {mark}"
        )
    };
    check("Size::size", &text("pub fn size(&mut self)", "=MAYBE"));
    check("Size::size", &text("fn size(&self)", "=MAYBE"));
    check("Size::size", &text("pub fn size(&self)", ""));
}

#[test]
fn a_pattern_may_name_a_constant_that_has_no_capital() {
    check(
        "limit",
        "
--- src/lib.rs
const limit: u8 = 3;
fn f(n: u8) -> bool {
    match n {
        limit => true, // =MAYBE
        _ => false,
    }
}",
    );
}

#[test]
fn a_private_method_of_a_base_hides_no_outer_one() {
    let text = |modifier: &str, mark: &str| {
        format!(
            "
--- Outer.java
class Outer {{
    void ping() {{}}
    class Inner extends Base {{ void go() {{ ping(); }} }} // {mark}
}}
--- Base.java
class Base {{ {modifier} void ping() {{}} }}"
        )
    };
    check("Outer.ping", &text("private", "=MAYBE"));
    check("Outer.ping", &text("public", ""));
}

#[test]
fn a_dotted_namespace_declares_each_of_its_parts() {
    check(
        "Util.trim",
        "
--- a.ts
namespace App.Util {
  export function trim() {}
  trim() // =YES
}
function trim() {}
trim()
App.Util.trim() // =YES",
    );
}

#[test]
fn this_is_what_its_parameter_declares() {
    check(
        "Other.draw",
        "
--- a.ts
class Other { draw() {} }
class Own {
  draw() {}
  borrow(this: Other) { this.draw() } // =YES
  keep() { this.draw() }
}",
    );
}

#[test]
fn this_in_an_object_literal_may_be_a_copy_of_it() {
    check(
        "loud.speak",
        "
--- a.js
const loud = { ...base,
  speak() {} }
const base = {
  speak() {},
  greet() { this.speak() }, // =MAYBE
}",
    );
}

#[test]
fn super_reaches_only_ancestors_and_the_next_base_of_a_descendant() {
    check(
        "Audited.save",
        "
--- a.py
import abc
class Base:
    def save(self): pass  # =BASE
class Audited(Base):
    def save(self): pass
class Cached(Base):
    def flush(self): super().save()  # =MAYBE
class Both(Cached, Audited): pass
class Apart(Base):
    def flush(self): super().save()
class Foreign(abc.ABC):
    def flush(self): super().save()",
    );
}

#[test]
fn a_key_or_a_literal_type_is_no_name() {
    check(
        "load",
        "
--- a.py
from typing import Literal
def load(): pass
def f(mode: Literal['load']): return HOOKS['load']",
    );
}

#[test]
fn a_use_counts_on_the_line_of_an_override() {
    let repo = repo_of(
        "
--- a.ts
class Base { draw() {} run() { this.draw() } }
class Sub extends Base {
  draw() {} }",
    );
    insta::assert_snapshot!(repo.shown("find_references", json!({"symbol": "Sub.draw"})), @"
    a.ts:3 Sub.draw: 1 use, 1 of them only possible (?)
    implements or overrides:
    a.ts
     [Base] 1: class Base { draw() {} run() { this.draw() } }
    uses:
    a.ts
     [Base] 1? class Base { draw() {} run() { this.draw() } } (through Base.draw)
    ");
}

#[test]
fn a_local_hides_a_field_only_after_its_value_and_inside_its_statement() {
    check(
        "A.name",
        "
--- a.kt
class A {
    var name: String? = null
    fun f() {
        val name = name ?: return // =MAYBE
        println(name)
    }
}",
    );
    check(
        "A.count",
        "
--- a.cs
class A {
    int count;
    void F() {
        for (int count = 0; count < 3; count++) {}
        count++; // =MAYBE
    }
}",
    );
}

#[test]
fn a_short_declaration_reuses_a_parameter() {
    check(
        "B.Do",
        "
--- a.go
package a
type I interface{ Do() } // =BASE
type A struct{}
type B struct{}
func (A) Do() {}
func (B) Do() {}
func f(it I) {
	it, ok := A{}, true
	it.Do() // =MAYBE
}",
    );
}

#[test]
fn an_import_hides_no_macro() {
    check(
        "error",
        "
--- src/macros.rs
macro_rules! error { () => {} }
--- src/a.rs
use std::error; // =MAYBE
fn f() { error!(); } // =MAYBE",
    );
}

#[test]
fn an_override_whose_base_is_not_understood_is_listed() {
    check(
        "Base.run",
        "
--- a.cpp
struct Base { virtual void run(); };
template <class T> struct Logged : T { void run() override {} }; // =IMPL?
struct Job : Logged<Base> { void run() override {} }; // =IMPL?",
    );
    check(
        "Named.name",
        "
--- A.java
interface Named { String name(); }
record User(String name) implements Named {} // =IMPL",
    );
}

#[test]
fn a_definition_with_no_use_names_the_lines_that_were_set_aside() {
    let repo = repo_of(
        "
--- a.py
class Pool:
    def close(self): pass
class File:
    def close(self): pass
File().close()
close = 3",
    );
    insta::assert_snapshot!(repo.shown("find_references", json!({"symbol": "Pool.close"})), @"
    a.py:2 Pool.close: 0 uses
    Left out: 2 of a.py:4, 1 of a.py:6.
    Before you delete it, look at the lines that were left out by syntax alone: a.py:5.
    ");
}

#[test]
fn a_defined_type_of_go_drops_the_methods_that_are_not_promoted() {
    check(
        "Base.Encode",
        "
--- a.go
package a
type Base struct{}
func (Base) Encode() {}
type User struct{ Base }
func (user User) Encode() { // =IMPL
	type plain User
	plain(user).Encode() // =YES
}",
    );
}

#[test]
fn a_class_body_is_not_seen_from_the_scopes_inside_it() {
    check(
        "LIMIT",
        "
--- a.py
LIMIT = 1
class A:
    LIMIT = 2
    same = LIMIT
    all = [LIMIT for _ in range(3)]  # =YES
    class B:
        inner = LIMIT  # =YES",
    );
}

#[test]
fn a_line_names_the_field_or_variable_that_it_binds() {
    let repo = repo_of(
        "\n--- a.py\nsize = 1\nclass Pool:\n    def open(self):\n        self.limit = size\n        self.limit = 2",
    );
    let name_at = |line: usize| {
        repo.json("find_references", json!({"path": "a.py", "line": line}))["definitions"][0]["name"].clone()
    };
    assert_eq!([1, 4, 5].map(name_at), ["size", "Pool.limit", "Pool.open"]);
}

#[test]
fn an_implementation_for_a_pointer_may_be_taken_before_that_for_its_type() {
    check(
        "save",
        "
--- src/shared.rs
impl crate::Store for std::sync::Arc<crate::Disk> { fn save(&self) {} }
--- src/lib.rs
mod shared;
pub trait Store { fn save(&self); } // =BASE
pub struct Disk;
impl Store for Disk { fn save(&self) {} }
fn f(disk: std::sync::Arc<Disk>) { disk.save() } // =MAYBE",
    );
}
