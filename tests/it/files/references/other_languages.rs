//! Implementations, and what is no use, in the languages whose names are not resolved.

use super::check;

#[test]
fn php() {
    check(
        "Writer::output",
        r#"
--- Writer.php
<?php
interface Writer {
    function output();
}
--- Base.php
<?php
use App\Writer as Contract;
abstract class Base implements Contract {}
--- Html.php
<?php
class Html extends \App\Base {
    private $output;
    function output() { // =IMPL
        $output = $this->output;
        return $this->output(); // =MAYBE
    }
}
class Other { function output() {} }
$a = new class implements Writer { function output() {} }; // =IMPL
array_map([$a, 'output'], []); // =MAYBE"#,
    );
}

#[test]
fn ruby() {
    check(
        "Base.close",
        r#"
--- base.rb
module Base
  def close; end
end
--- pool.rb
class Pool
  include Base
end
class Db::Small < Pool
  def close # =IMPL
    @close = 1
  end
  def f(close)
    puts close, 'close' # close
    close() # =MAYBE
  end
end
class Other
  def close; end
end
close # =MAYBE"#,
    );
}

#[test]
fn csharp() {
    check(
        "IStore.Save",
        r#"
--- a.cs
interface IStore<T> {
    void Save(T item);
}
--- b.cs
partial class Disk : Base, IStore<int> {}
class Memory : App.IStore<int> {
    void IStore<int>.Save(int item) {} // =IMPL
}
class Other { void Save() {} }
--- c.cs
partial class Disk {
    public void Save(int item) { // =IMPL?
        Save(1); // =MAYBE
    }
}"#,
    );
}

#[test]
fn kotlin_implements_java() {
    check(
        "Store.save",
        r#"
--- Store.java
interface Store {
  void save();
}
--- a.kt
open class Disk(val a: Int) : Base(), Store {
    override fun save() {} // =IMPL
}
val memory = object : Store {
    override fun save() {} // =IMPL
}
class Other {
    fun save() {}
    fun f(save: Int) = save
}"#,
    );
}

#[test]
fn scala() {
    check(
        "Store.save",
        r#"
--- a.scala
trait Store {
  def save(): Unit
}
class Disk extends Base(1) with Store {
  def save(): Unit = () // =IMPL
}
object Other {
  val memory = new Store { def save(): Unit = () } // =IMPL
  def save(): Unit = ()
}"#,
    );
}

#[test]
fn swift() {
    check(
        "Store.save",
        r#"
--- a.swift
protocol Store {
    func save()
}
class Disk: Base, Store {
    func save() {} // =IMPL
}
struct Memory {
    func save() {} // =IMPL
}
extension Memory: Store {}
struct Other {
    func save() {}
}"#,
    );
}

#[test]
fn cpp() {
    check(
        "Store::save",
        r#"
--- a.hpp
class Store {
  virtual void save() = 0;
};
class LIB_API Disk : public Store {
  void save() override; // =IMPL
};
struct Other { void save() {} };
--- a.cpp
void Disk::save() { // =IMPL
  int save = 1;
  other->save(); // =MAYBE
}"#,
    );
}

#[test]
fn elixir() {
    check(
        "Store.save",
        r#"
--- a.ex
defprotocol App.Store do
  def save(item)
end
defimpl App.Store, for: List do
  def save(item), do: item # =IMPL
end
defmodule Other do
  def save(item), do: item
end"#,
    );
}

#[test]
fn a_function_and_its_prototype_are_one() {
    check(
        "add",
        r#"
--- a.c
int add(int a, int b) { return a + b; }
int twice(int add) { return add * 2; }
--- a.h
int add(int a, int b); // =DECL
--- main.c
int main(void) { return add(1, 2); } // =MAYBE"#,
    );
}

#[test]
fn a_shell_string_may_be_run() {
    check(
        "clean",
        r#"
--- a.sh
clean() { :; }
trap 'clean' EXIT # =MAYBE"#,
    );
}

#[test]
fn a_ruby_method_in_a_block_is_called_from_anywhere() {
    check(
        "close",
        r#"
--- a.rb
Pool = Struct.new(:size) do
  def close; end
end
--- b.rb
pool.close # =MAYBE"#,
    );
}

#[test]
fn a_label_is_no_variable() {
    check(
        "Pool.size",
        r#"
--- a.cs
class Pool {
    public int size { get; set; }
    Pool Make(int size) {
        return new Pool { size = size }; // =MAYBE
    }
}"#,
    );
}

#[test]
fn what_reads_like_a_declaration_in_a_cpp_function_may_be_an_expression() {
    check(
        "Grid.cols",
        "
--- grid.cpp
struct Grid {
  int cols;
  void f() { Cells cells(rows * cols); } // =MAYBE
  void g() { archive & cols; } // =MAYBE
  void h(int cols) { use(cols); }
};",
    );
}
