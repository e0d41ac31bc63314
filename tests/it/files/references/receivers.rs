//! Receivers whose type is not written beside them.

use super::check;

#[test]
fn a_callback_gets_the_types_that_its_place_declares() {
    check(
        "Query.fetch",
        "
--- a.ts
class Query { fetch() {} }
class Other { fetch() {} }
type Listener = (query: Query) => void
interface Config { onDone?: (data: unknown, query: Query) => void }
declare function each(visit: (other: Other, query: Query) => void): void
declare function listen(listener: Listener): void
function f(queries: Query[], unknown) {
  queries.filter((query) => true).map((query) => query.fetch()) // =YES
  const config: Config = { onDone: (_, query) => query.fetch() } // =YES
  each((other, query) => query.fetch()) // =YES
  each((other) => other.fetch())
  listen(query => query.fetch()) // =YES
  unknown.map((query) => query.fetch()) // =MAYBE
}",
    );
    check(
        "Query::fetch",
        "
--- src/lib.rs
struct Query;
impl Query { fn fetch(&self) {} }
fn f(queries: Vec<Query>, result: Result<Query, Unknown>) {
    queries.iter().for_each(|query| query.fetch()); // =YES
    result.map_err(|error| error.fetch()); // =MAYBE
}",
    );
    check(
        "Query.fetch",
        "
--- Query.java
import java.util.List;
class Query {
    void fetch() {}
    void f(List<Query> queries) { queries.stream().forEach(query -> query.fetch()); } // =YES
}",
    );
}

#[test]
fn a_member_that_go_does_not_export_is_its_own_packages() {
    check(
        "Entry.reset",
        "
--- a/a.go
package a
type Entry struct{}
func (Entry) reset() {}
func f() { pool.Get().reset() } // =YES
--- b/b.go
package b
type Entry struct{}
func (Entry) reset() {}
func f() { pool.Get().reset() }",
    );
}

#[test]
fn a_member_of_an_enumeration_is_an_instance_of_it() {
    check(
        "Color.label",
        "
--- a.py
from enum import Enum
class Color(Enum):
    RED = 'red'
    def label(self): pass
Color.RED.label()  # =YES",
    );
}

#[test]
fn a_type_guard_narrows_its_argument() {
    check(
        "Named.name",
        "
--- a.ts
interface Named { name: string }
interface Thing { name?: string }
declare function isNamed(thing: unknown): thing is Named
declare function isBig(thing: unknown): boolean
function f(thing: Thing) { if (isNamed(thing)) thing.name } // =MAYBE
function g(thing: Thing) { if (isBig(thing)) thing.name }
function h(things: Thing[]) { things.filter(isNamed).map((each) => each.name) } // =MAYBE
function i(things: Thing[]) { things.filter(isBig).map((each) => each.name) }
declare function assertNamed(thing: unknown): asserts thing is Named
function j(thing: Thing) { assertNamed(thing); return thing.name } // =MAYBE",
    );
    check(
        "B.go",
        "
--- a.py
class A:
    def go(self): pass
class B:
    def go(self): pass
def is_b(it) -> TypeGuard[B]: pass
def f(it: A):
    if is_b(it): it.go()  # =MAYBE
def g(it: A):
    if type(it) is B: it.go()  # =MAYBE",
    );
}

#[test]
fn the_value_of_a_key_may_be_replaced() {
    check(
        "Fake.send",
        "
--- a.js
class Real { send() {} }
class Fake { send() {} }
const deps = { mailer: new Real() }
deps.mailer.send() // =MAYBE",
    );
}

#[test]
fn a_literal_that_is_a_key_has_the_type_of_the_keys() {
    check(
        "Key.ID",
        "
--- a.go
package a
type Key struct{ ID int }
type Value struct{ ID int }
var _ = map[Key]Value{
	{ID: 1}: // =YES
	{ID: 2},
}",
    );
}

#[test]
fn a_type_parameter_has_the_members_of_all_its_bounds() {
    check(
        "Q.go",
        "
--- A.java
interface P { void go(int times); }
interface Q { void go(); }
class A { <T extends P & Q> void f(T it) { it.go(); } } // =YES",
    );
}

#[test]
fn a_method_that_returns_its_receiver_keeps_the_subtype() {
    check(
        "Pool.request",
        "
--- a.py
class Base:
    async def __aenter__(self: T) -> T: pass
    def copy(self) -> Self: pass
class Pool(Base):
    def request(self): pass
async def f():
    async with Pool() as pool:
        pool.request()  # =YES
    Pool().copy().request()  # =YES",
    );
}

#[test]
fn a_class_that_is_called_through_its_package_gives_an_instance() {
    check(
        "Pool.close",
        "
--- db/pool.py
class Pool:
    def close(self): ...
--- db/__init__.py
from .pool import *
--- app.py
import db
pool = db.Pool()
pool.close() # =YES",
    );
}
