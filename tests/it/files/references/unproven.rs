//! Occurrences that seem to mean something else, where nothing proves it.

use super::check;

#[test]
fn an_inherited_method_implements_the_interface_of_a_subclass() {
    let text = |on_interface: &str, on_method: &str, on_call: &str| {
        format!(
            "
--- A.java
interface Handler {{ void handle(); }} // {on_interface}
class Base {{ public void handle() {{}} }} // {on_method}
class Apart {{ public void handle() {{}} }}
class Middle extends Base {{}}
class Sub extends Middle implements Handler {{}}
class A {{ void a(Handler handler) {{ handler.handle(); }} }} // {on_call}"
        )
    };
    check("Base.handle", &text("=BASE", "", "=MAYBE"));
    check("Handler.handle", &text("", "=IMPL", "=YES"));
}

#[test]
fn a_mixin_overrides_a_method_of_the_class_that_it_is_mixed_with() {
    check(
        "Mixin.render",
        "
--- mixin.py
class Mixin:
    def render(self): pass
--- view.py
class View:
    def render(self): pass  # =BASE
    def get(self): self.render()  # =MAYBE
class Apart:
    def render(self): pass
    def get(self): self.render()
--- page.py
from mixin import Mixin
from view import View
class Page(Mixin, View): pass",
    );
}

#[test]
fn a_method_of_an_embedded_struct_implements_an_interface() {
    check(
        "Store.Get",
        "
--- a.go
package m
type Store interface { Get(); Put() }
type base struct{}
func (base) Get() {} // =IMPL
type Disk struct{ base }
func (Disk) Put() {}
type apart struct{}
func (apart) Get() {}",
    );
}

#[test]
fn a_foreign_base_may_hide_a_method_of_the_outer_class() {
    check(
        "A.size",
        "
--- A.java
import java.util.ArrayList;
class A {
    static int size() { return 99; }
    class L extends ArrayList<String> { int n() { return size(); } } // =MAYBE
    class R implements Runnable { public void run() { size(); } } // =YES
}",
    );
}

#[test]
fn a_keyword_sets_a_field_unless_it_is_a_parameter() {
    check(
        "User.age",
        "
--- a.py
from dataclasses import dataclass, replace
@dataclass
class User:
    age: int
def grow(age): pass
user = User(age=1)  # =YES
replace(user, age=2)  # =MAYBE
grow(age=3)",
    );
    check(
        "User.age",
        "
--- a.py
class User:
    age = 0
    def __init__(self, age): pass
User(age=1)",
    );
}

#[test]
fn a_test_of_a_members_type_narrows_it() {
    check(
        "Pool.close",
        "
--- a.py
class Pool:
    def close(self): pass
class Other:
    def close(self): pass
class A:
    held: Other
    def a(self):
        if isinstance(self.held, Pool):
            self.held.close()  # =MAYBE
    def b(self):
        self.held.close()
    def c(self, given: Other):
        match given:
            case Pool():
                given.close()  # =MAYBE",
    );
    check(
        "Pool.close",
        "
--- a.ts
class Pool { close() {} }
class Other { close() {} }
class A {
  held: Other;
  a() { if (this.held instanceof Pool) this.held.close(); } // =MAYBE
  b() { this.held.close(); }
}",
    );
}

#[test]
fn the_bound_of_a_type_parameter_does_not_prove_whose_member_is_meant() {
    check(
        "Entry.name",
        "
--- a.ts
interface Entry { name: string }
--- b.ts
declare function first<T extends { name: string }>(all: T[]): T;
first(entries).name; // =MAYBE",
    );
}

#[test]
fn a_fallback_for_an_import_must_follow_a_rename() {
    check(
        "Pool",
        "
--- db.py
class Pool: pass
--- a.py
try:
    from db import Pool  # =YES
except ImportError:
    class Pool: pass  # =MAYBE",
    );
}

#[test]
fn a_field_in_brackets_is_called() {
    check(
        "write",
        "
--- a.rs
struct A { write: fn() }
impl A { fn a(&self) { (self.write)() } } // =YES",
    );
}

#[test]
fn a_mock_of_a_module_implements_its_functions() {
    check(
        "load",
        r#"
--- db.ts
export function load() {}
--- a.test.ts
vi.mock("./db", () => {
  return { async load() {} }; // =IMPL
});
jest.mock("./db", () => ({ load: jest.fn() })); // =YES
const other = { load() {} };"#,
    );
}

#[test]
fn a_constructor_overrides_that_of_its_base_where_there_are_no_overloads() {
    check(
        "A.initialize",
        "
--- a.rb
class A
  def initialize; end
end
--- b.rb
class B < A # =MAYBE
  def initialize; end # =IMPL
end",
    );
}

#[test]
fn an_override_in_a_file_that_does_not_parse_is_possible() {
    check(
        "close",
        "
--- a.kt
open class Pool
internal constructor(val size: Int) {
    open fun close() {}
}
--- b.kt
class Small
@JvmOverloads constructor() : Pool(1) {
    override fun close() {} // =IMPL
}
--- c.kt
class Broken ?? : Pool(1) {
    override fun close() {} // =IMPL?
}",
    );
    check(
        "close",
        "
--- a.kt
open class ?? Pool {
    open fun close() {} // =MAYBE
}
--- b.kt
class Small : Pool(), Serializable {
    override fun close() {} // =IMPL?
}",
    );
}

#[test]
fn what_a_pattern_takes_out_of_a_foreign_type_may_be_anything() {
    check(
        "Fault::report",
        "
--- a.rs
struct Fault;
impl Fault { fn report(&self) {} }
fn a() {
    if let Err(fault) = b() { fault.report() } // =MAYBE
    if let std::task::Poll::Ready(fault) = b() { fault.report() } // =MAYBE
}",
    );
}

#[test]
fn a_pattern_may_hide_a_variable_of_another_type() {
    check(
        "Pool::close",
        "
--- a.rs
struct Pool;
impl Pool { fn close(&self) -> bool { true } }
struct File;
impl File { fn close(&self) -> bool { true } }
fn a(it: File) { matches!(b(), Some(it) if it.close()); } // =MAYBE
fn c(it: File) { select! { it = b() => { it.close() } } } // =MAYBE
fn d(it: File) { assert!(it.close()); }",
    );
    check(
        "Pool.close",
        "
--- a.py
class Pool:
    def close(self): pass
class File:
    def close(self): pass
def a(it: File, all):
    match all:
        case [it]: it.close()  # =MAYBE",
    );
}

#[test]
fn a_platforms_function_implements_the_expected_one() {
    check(
        "Pool.close",
        "
--- common/Pool.kt
expect class Pool {
    fun close()
}
--- jvm/Pool.kt
actual class Pool {
    actual fun close() {} // =IMPL?
}
actual class File {
    actual fun close() {}
}",
    );
}

#[test]
fn a_member_of_an_intersection_is_that_of_each_part() {
    let text = "
--- a.ts
interface A { size: number }
interface B { size: number }
function c(both: A & B) { return both.size } // =MAYBE";
    check("A.size", text);
    check("B.size", text);
}

#[test]
fn a_small_tag_is_an_intrinsic_element_and_no_other_member() {
    let text = |mark: &str| {
        format!(
            "
--- a.tsx
interface IntrinsicElements {{ label: object }}
interface Field {{ label: string }}
const a = <label />; // {mark}"
        )
    };
    check("IntrinsicElements.label", &text("=MAYBE"));
    check("Field.label", &text(""));
}

#[test]
fn a_base_that_is_computed_or_aliased_may_be_any_type() {
    check(
        "Kid.render",
        "
--- a.ts
class Base { render() {} } // =BASE
class Kid extends Mixin(Base) { render() {} }
function draw(base: Base) { base.render() } // =MAYBE",
    );
    check(
        "Repo.save",
        "
--- a.py
class Repo:
    def save(self): pass
class Sql(make_base()):
    def save(self): pass  # =IMPL?
class Apart(Exception):
    def save(self): pass",
    );
    check(
        "Shape::area",
        "
--- a.cpp
struct Shape { virtual int area() const = 0; };
using Alias = Shape;
struct Circle : Alias { int area() const override { return 1; } }; // =IMPL?",
    );
    check(
        "Job.run",
        "
--- a.rb
class Job
  def run; end
end
Kid = Class.new(Job) do
  def run; end # =IMPL
end",
    );
}

#[test]
fn a_resource_is_out_of_scope_after_its_block() {
    check(
        "Link.ping",
        "
--- A.java
class Link { void ping() {} }
class Resource { void ping() {} }
class A {
    Link it;
    void a() {
        try (Resource it = b()) { it.ping(); }
        finally { it.ping(); } // =YES
    }
}",
    );
}

#[test]
fn an_enum_and_a_merged_namespace_see_their_own_names() {
    check(
        "Right.Read",
        "
--- a.ts
const Read = 1;
enum Right {
  Read = 1,
  Write = Read << 1, // =YES
}",
    );
    check(
        "Space.util",
        "
--- a.ts
namespace Space { export function util() {} }
namespace Space { export const a = util() } // =YES
function util() {}",
    );
}

#[test]
fn a_class_with_an_export_macro_may_have_a_small_name() {
    check(
        "flush",
        "
--- a.hpp
class LIB_API sink {
    virtual void flush() = 0;
};
--- b.hpp
class file_sink : public sink {
    void flush() override; // =IMPL
};",
    );
}
