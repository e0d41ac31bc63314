//! References in Java.

use super::check;

#[test]
fn packages_fields_and_inheritance_are_followed() {
    check(
        "Pool.close",
        r#"
--- src/db/Pool.java
package db;
public class Pool {
  public void close() {}
}
--- src/app/App.java
package app;
import db.*;
import java.io.File;
import java.util.List;
class App extends Pool {
  Pool pool;
  void f(File file, List<Pool> all, int close) {
    pool.close(); // =YES
    close(); // =YES
    all.get(close).close(); // =YES
    all.forEach(Pool::close); // =YES
    file.close();
    new Pool() {
      public void close() {} // =IMPL
    };
  }
}
--- src/app/InFull.java
package app;
class InFull {
  void f(db.Pool pool, java.io.File file) {
    pool.close(); // =YES
    new db.Pool().close(); // =YES
    file.close();
  }
}"#,
    );
}

#[test]
fn a_call_that_no_overload_takes_is_still_a_use() {
    check(
        "Pool.close",
        r#"
--- Pool.java
class Pool {
  void close(boolean now) {}
  void f() { close(); } // =YES
}
class Small extends Pool {
  @Override void close() {} // =IMPL
}"#,
    );
}

#[test]
fn a_call_that_another_overload_takes_is_left_out() {
    check(
        "Small.close",
        r#"
--- Small.java
class Small extends Pool {
  void close(boolean now) {}
  void f() {
    close();
    close(true); // =YES
  }
}
--- Pool.java
class Pool {
  void close() {} // =BASE
}"#,
    );
}

#[test]
fn a_constructor_is_used_by_new_and_super() {
    check(
        "Pool.Pool",
        r#"
--- Pool.java
class Pool {
  Pool(int size) {}
}
--- Big.java
class Big extends Pool {
  Pool other = new Pool(1); // =YES
  Big() {
    super(9); // =YES
  }
}"#,
    );
}

#[test]
fn a_type_lists_what_extends_it() {
    check(
        "Store",
        r#"
--- Store.java
interface Store {}
class Disk implements Store {} // =IMPL
class User { Store store; } // =YES"#,
    );
}

#[test]
fn a_pattern_variable_may_not_hide_a_field() {
    check(
        "Conn.close",
        r#"
--- A.java
class Conn { void close() {} }
class Other { void close() {} }
class A {
  Conn c;
  void f(Object o) {
    if (o instanceof Conn only) {
      only.close(); // =YES
    }
    if (o instanceof Other c) { return; }
    c.close(); // =MAYBE
  }
}"#,
    );
}
