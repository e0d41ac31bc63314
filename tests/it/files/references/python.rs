//! References in Python.

use super::check;

#[test]
fn aliases_re_exports_and_shadowing_are_followed() {
    check(
        "connect",
        r#"
--- pkg/db.py
def connect(): pass
--- pkg/__init__.py
from .db import connect as open_db # =YES
--- app.py
import pkg.db, socket
from pkg import open_db # =YES
open_db() # =YES
pkg.db.connect() # =YES
socket.connect()
def f(connect):
    connect('connect', connect=1) # connect"#,
    );
}

#[test]
fn receivers_are_followed_by_their_types() {
    check(
        "Pool.close",
        r#"
--- db.py
class Base:
    def close(self): pass # =BASE
class Pool(Base):
    def close(self): pass
class Small(Pool):
    def close(self): # =IMPL
        super().close() # =YES
class File:
    def close(self): pass
--- app.py
from db import Base, File, Pool
def make() -> 'Pool': pass
class App:
    def __init__(self):
        self.pool = None
    def start(self):
        self.pool = Pool()
    def stop(self, base: Base, file: File, other, pools: list[Pool]):
        self.pool.close() # =YES
        make().close() # =YES
        base.close() # =MAYBE
        file.close()
        other.close() # =MAYBE
        getattr(other, 'x').close() # =MAYBE
        getattr(other, 'close')() # =MAYBE
        for each in pools:
            each.close() # =YES
        close = 3
        return close"#,
    );
}

#[test]
fn a_name_with_several_bindings_leads_to_all() {
    check(
        "load",
        r#"
--- a.py
def load(): pass
--- fallback.py
try:
    from a import load # =YES
except ImportError:
    load = None # =MAYBE
load() # =YES
--- wrapped.py
from functools import cache
from a import load # =YES
load = cache(load) # =YES
load() # =YES
--- starred.py
from a import *
load() # =YES"#,
    );
}

#[test]
fn a_reassigned_variable_may_hold_either_type() {
    check(
        "Pool.close",
        r#"
--- a.py
class Pool:
    def close(self): pass
class Other:
    def close(self): pass
def f(p):
    p = p or Other()
    p.close() # =MAYBE
def g():
    p = Other()
    p = Pool()
    p.close() # =MAYBE"#,
    );
}

#[test]
fn a_type_inside_a_foreign_wrapper_is_unknown() {
    check(
        "Pool.close",
        r#"
--- a.py
from django.db.models import ForeignKey
from django.conf import settings
from sqlalchemy.orm import Mapped
class Pool:
    def close(self): pass
class User:
    pool = ForeignKey(Pool)
    spare: Mapped[Pool]
    def f(self):
        self.pool.close() # =MAYBE
        self.spare.close() # =MAYBE
        settings.close() # =MAYBE
--- pyproject.toml
[project]
dependencies = ["django", "sqlalchemy"]"#,
    );
}

#[test]
fn packages_are_found_wherever_they_lie() {
    check(
        "load",
        r#"
--- backend/app/db.py
def load(): pass
--- backend/__init__.py
--- backend/app/__init__.py
--- backend/app/main.py
from app.db import load # =YES
load() # =YES"#,
    );
    check(
        "load",
        r#"
--- libs/one/src/corp/db/io.py
def load(): pass
--- libs/two/src/corp/web/main.py
import corp.db.io
from corp.db import io
corp.db.io.load() # =YES
io.load() # =YES"#,
    );
}

#[test]
fn only_a_manifest_or_the_standard_library_leads_outside() {
    check(
        "load",
        r#"
--- a.py
def load(): pass
--- b.py
import json, yaml, mystery
from mystery import load as fetch # =MAYBE
json.load()
yaml.load()
mystery.load() # =MAYBE
fetch() # =MAYBE
--- requirements.txt
yaml>=1"#,
    );
}

#[test]
fn a_constructor_is_used_by_the_calls_of_its_class() {
    check(
        "Pool.__init__",
        r#"
--- a.py
class Pool:
    def __init__(self, size): pass
    @classmethod
    def small(cls):
        return cls(1) # =YES
class Big(Pool): pass
class Own(Pool):
    def __init__(self): # =IMPL
        super().__init__(2) # =YES
--- b.py
from a import Pool as P, Own
P(3) # =YES
Own()
isinstance(1, P)
--- c.py
from a import Big
Big(4) # =YES"#,
    );
}

#[test]
fn a_property_is_read_and_written() {
    check(
        "Pool.size",
        r#"
--- a.py
class Pool:
    @property
    def size(self): pass
    @size.setter # =YES
    def size(self, value): pass # =DECL
    def grow(self):
        self.size = 2 # =YES
print(Pool().size) # =YES"#,
    );
}

#[test]
fn a_global_is_assigned_from_a_function() {
    check(
        "TOTAL",
        r#"
--- a.py
TOTAL = 0
def add():
    global TOTAL # =YES
    TOTAL = 1 # =YES
def other():
    TOTAL = 2"#,
    );
}

#[test]
fn the_cells_of_a_notebook_are_code() {
    check(
        "load",
        r#"
--- a.py
def load(): pass
--- n.ipynb
{"cells": [
 {"cell_type": "markdown", "source": ["load"]},
 {"cell_type": "code", "source": [
  "%matplotlib inline\n",
  "from a import load # =YES",
  "load() # =YES"
 ]}]}"#,
    );
}

#[test]
fn a_dependency_may_be_a_project_of_the_same_repository() {
    check(
        "load",
        r#"
--- libs/core/core/__init__.py
def load(): pass
--- app/requirements.txt
core==1.0
--- app/main.py
from core import load # =MAYBE"#,
    );
}

#[test]
fn a_framework_finds_a_function_by_a_parameter_or_a_path() {
    check(
        "pool",
        r#"
--- conftest.py
import pytest
@pytest.fixture
def pool(): pass
--- test_a.py
def test_open(pool): pass # =MAYBE
HOOKS = ["conftest.pool"] # =MAYBE
print("a pool")"#,
    );
}

#[test]
fn a_subclass_or_a_test_may_give_a_value_another_type() {
    check(
        "Dog.speak",
        r#"
--- a.py
class Dog:
    def speak(self): pass
class Cat:
    def speak(self): pass
class Keeper:
    pet = Cat()
    def run(self): self.pet.speak() # =MAYBE
class DogKeeper(Keeper):
    pet = Dog()
def f(a: dict, b: Cat):
    if isinstance(a, Dog): a.speak() # =MAYBE
    if isinstance(b, (Dog, int)): b.speak() # =MAYBE
class _Generic(Dog, Generic[T]): pass
class Puppy(_Generic[int]):
    def speak(self): pass # =IMPL"#,
    );
}

#[test]
fn the_first_iterable_of_a_comprehension_is_outside_it() {
    check(
        "items",
        r#"
--- a.py
def items(): pass
def f(): return [items for items in items()] # =YES"#,
    );
}

#[test]
fn a_generic_class_is_constructed_with_its_type_arguments() {
    check(
        "Pool.__init__",
        r#"
--- db.py
class Pool(Generic[T]):
    def __init__(self, size): ...
    def copy(self):
        return type(self)(1)  # =YES
Pool[int](1)  # =YES
Pools = list[Pool[int]]"#,
    );
}
