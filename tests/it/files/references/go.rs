//! References in Go.

use super::check;

#[test]
fn packages_embedding_and_interfaces_are_followed() {
    check(
        "Pool.Close",
        r#"
--- db/pool.go
package db
type Pool struct{}
func (p *Pool) Close() {}
func New() (*Pool, error) { return nil, nil }
--- go.mod
module example.com/app // the application
--- main.go
package main
import ("example.com/app/db"; "io"; "os")
type Closer interface{ Close() } // =BASE
type App struct{ *db.Pool }
type File struct{}
func (f File) Close() {}
func run(c Closer, a App, f File, i io.Closer, o *os.File) {
    p, _ := db.New()
    p.Close() // =YES
    a.Close() // =YES
    c.Close() // =MAYBE
    i.Close() // =MAYBE
    f.Close()
    o.Close()
}"#,
    );
}

#[test]
fn a_package_is_known_by_the_name_that_it_declares() {
    check(
        "Load",
        r#"
--- api/v1/a.go
package v1
func Load() {}
--- go.mod
module m
--- main.go
package main
import "m/api/v1"
func main() { v1.Load() } // =YES"#,
    );
    check(
        "Load",
        r#"
--- storage-layer/a.go
package db
func Load() {}
--- go.mod
module m
--- main.go
package main
import "m/storage-layer"
func main() { db.Load() } // =YES"#,
    );
}

#[test]
fn a_function_for_each_platform_is_used_on_each() {
    check(
        "open",
        r#"
--- a_windows.go
package a
func open() {}
--- a_linux.go
package a
func open() {}
--- a.go
package a
func f() { open() } // =YES"#,
    );
}

#[test]
fn an_interface_is_implemented_by_method_sets() {
    check(
        "Store.Save",
        r#"
--- a/a.go
package a
type Loader interface{ Load() }
type Store interface {
    Loader
    Save(key string)
}
--- go.mod
module m
--- b/b.go
package b
type Disk struct{ base }
func (d *Disk) Save(key string) {} // =IMPL
type Behind struct{ base }
func (b Behind) Save() {} // =IMPL?
type Half struct{}
func (h Half) Save(key string) {}
--- b/base.go
package b
type base struct{}
func (base) Load() {}"#,
    );
    check(
        "Store",
        r#"
--- a/a.go
package a
type Store interface{ Save() }
--- b/b.go
package b
type Disk struct{} // =IMPL
func (d *Disk) Save() {}
type Other struct{}
--- b/c.go
package b
type Cached struct{ *Disk } // =IMPL"#,
    );
}

#[test]
fn a_key_is_a_field_or_a_value() {
    check(
        "size",
        r#"
--- a.go
package a
const size = 1
type S struct{ size int }
type M map[int]int
var a = S{size: 1}
var b = []S{{size: 1}}
var c = map[int]int{size: 1} // =YES
var d = M{size: 1} // =YES"#,
    );
}

#[test]
fn an_embedded_field_is_named_by_its_type() {
    check(
        "Pool",
        r#"
--- a.go
package a
type Pool struct{}
type Wrap struct{ *Pool } // =YES
func f(w Wrap) { _ = w.Pool } // =MAYBE"#,
    );
}

#[test]
fn what_reads_like_a_generic_type_may_be_a_call() {
    let text = |marks: [&str; 3]| {
        format!(
            "
--- a.go
package a
func Get[T any](key string) {{}}
const kind = 1
type Mux struct {{ routes map[int]func(int) }}
func f(mux Mux, all []func(a, b int)) {{
    _ = Get[int](\"a\") // {}
    all[kind](1, 2) // {}
    mux.routes[other](1) // {}
}}",
            marks[0], marks[1], marks[2]
        )
    };
    check("Get", &text(["=YES", "", ""]));
    check("kind", &text(["", "=YES", ""]));
    check("Mux.routes", &text(["", "", "=YES"]));
}

#[test]
fn a_key_of_a_foreign_type_may_be_a_constant() {
    check(
        "auth",
        "
--- a.go
package a
import \"net/http\"
const auth = \"Authorization\"
var header = http.Header{auth: nil} // =MAYBE",
    );
}
