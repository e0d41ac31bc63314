//! Uses that do not spell the definition's name, and names whose definition is out of sight.

use insta::assert_snapshot;
use serde_json::json;

use super::{check, repo_of};

#[test]
fn a_name_that_a_macro_defines_lists_its_occurrences() {
    let repo = repo_of(
        "
--- benches/a.rs
criterion_group!(benchmarks, run);
criterion_main!(benchmarks);
fn other(benchmarks: u8) -> u8 { benchmarks }",
    );
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "benchmarks"})), @r#"
    No definition of "benchmarks" was found: 2 possible uses (?)
    benches/a.rs
     1? criterion_group!(benchmarks, run);
     2? criterion_main!(benchmarks);
    Left out: 2 of variables and other kinds of name.
    It may be made by a macro or a generator, or lie outside the root.
    "#);
    let at_line = json!({"symbol": "benchmarks", "path": "benches/a.rs", "line": 1});
    assert_eq!(repo.json("find_references", at_line)["total"], 2);
}

#[test]
fn a_reader_that_ruby_defines_lists_its_occurrences() {
    let repo = repo_of("\n--- a.rb\nclass A\n  attr_reader :token\nend\nA.new.token");
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "token"})), @r#"
    No definition of "token" was found: 2 possible uses (?)
    a.rb
     [A] 2? attr_reader :token
     [top level] 4? A.new.token
    It may be made by a macro or a generator, or lie outside the root.
    "#);
}

#[test]
fn a_constant_inside_a_function_is_found_by_its_name_and_line() {
    let repo = repo_of("\n--- a.rs\nfn a() {\n    const MOST: u8 = 1;\n    b(|| MOST);\n}");
    let arguments = json!({"symbol": "MOST", "path": "a.rs", "line": 2});
    assert_snapshot!(repo.shown("find_references", arguments), @"
    a.rs:2 MOST: 1 use
    a.rs
     [a] 3: b(|| MOST);
    ");
}

#[test]
fn a_default_export_is_used_as_a_member_of_its_module() {
    check(
        "load",
        r#"
--- load.ts
export default function load() {}
--- index.ts
export * as ns from "./load";
export { default } from "./load"; // =YES
--- app.ts
import { ns } from "./index";
ns.default(); // =YES
--- lazy.ts
import("./load").then((module) => module.default); // =MAYBE"#,
    );
}

#[test]
fn a_component_in_a_wrapper_may_be_used_under_any_name() {
    check(
        "Row",
        r#"
--- Row.tsx
import { memo } from "react";
function Row() { return null }
export default memo(Row); // =YES
--- App.tsx
import Row from "./Row"; // =MAYBE
const a = <Row />; // =MAYBE
--- Other.tsx
import Line from "./Row"; // =MAYBE
const b = <Line />; // =MAYBE"#,
    );
}

#[test]
fn a_function_that_a_hook_hands_out_may_be_used_in_other_files() {
    check(
        "reset",
        r#"
--- hook.js
export function useA() {
  function reset() {}
  return { reset }; // =YES
}
--- b.js
import { useA } from "./hook";
const { reset } = useA(); // =MAYBE
reset(); // =MAYBE"#,
    );
}

#[test]
fn java_runs_a_constructor_that_no_line_names() {
    check(
        "Pool.Pool",
        "
--- Pool.java
class Pool { Pool() {} }
--- Sub.java
class Bare extends Pool {} // =YES
class Own extends Pool {
    Own() { int a = 1; } // =YES
    Own(int a) { this(); }
}
class Other { Other() {} }",
    );
    check(
        "Size.Size",
        "
--- Size.java
enum Size {
    SMALL(1); // =YES
    Size(int bytes) {}
}",
    );
}

#[test]
fn an_annotation_with_one_argument_uses_its_value() {
    check(
        "Tag.value",
        r#"
--- Tag.java
@interface Tag { String value(); }
--- A.java
@Tag("x") class A {} // =YES
@Tag(value = "x") class B {} // =YES
class C { Tag tag; }"#,
    );
}

#[test]
fn accessors_and_properties_are_spellings_of_each_other() {
    check(
        "email",
        r#"
--- User.java
@lombok.Data class User { private String email; }
--- A.java
class A {
    String a(User user) { return user.getEmail(); } // =MAYBE
    Object b() { return User.builder().email("x"); } // =MAYBE
}"#,
    );
    check(
        "getTitle",
        r#"
--- Page.java
class Page { String getTitle() { return ""; } }
--- a.kt
fun a(page: Page) = page.title // =MAYBE
--- B.java
class B { Object b() { return c().title; } }"#,
    );
    check(
        "title",
        "
--- Page.kt
class Page(val title: String)
--- B.java
class B { Object b(Page page) { return page.getTitle(); } } // =MAYBE",
    );
}

#[test]
fn an_attribute_is_used_without_its_ending() {
    check(
        "AuditAttribute",
        "\n--- a.cs\nclass AuditAttribute {}\n[Audit] class Q {} // =MAYBE",
    );
}

#[test]
fn a_field_of_a_model_is_a_part_of_a_keyword() {
    check(
        "nick",
        r#"
--- models.py
class User(models.Model):
    nick = models.CharField()
--- views.py
User.objects.filter(nick__icontains="a")  # =MAYBE
Post.objects.filter(user__nick="a")  # =MAYBE
Post.objects.filter(nickname__in=[])"#,
    );
}

#[test]
fn a_string_that_reflection_reads_is_a_name() {
    check(
        "check",
        r#"
--- a.rb
class A
  def check; end
  before(*%i[check]) # =MAYBE
  def b = send("check") # =MAYBE
  def c = puts("check")
end"#,
    );
    check(
        "cases",
        r#"
--- A.java
class A {
    static int[] cases() { return null; }
    @MethodSource("cases") void b() {} // =MAYBE
    @DisplayName("cases") void c() {}
}"#,
    );
}

#[test]
fn an_annotation_that_is_hidden_from_the_grammar_is_still_listed() {
    check(
        "Audit",
        "\n--- a.kt\nannotation class Audit\n@Audit // =MAYBE\nclass B",
    );
}

#[test]
fn a_key_of_a_typed_dictionary_is_a_string() {
    check(
        "size",
        r#"
--- a.py
class Options(TypedDict):
    size: int
options["size"]  # =MAYBE
print("the size")"#,
    );
}

#[test]
fn a_fixture_is_used_under_the_name_that_it_gives() {
    check(
        "make_store",
        r#"
--- conftest.py
@pytest.fixture(name="store")
def make_store(): pass
--- test_a.py
def test_a(store): pass  # =MAYBE"#,
    );
}

#[test]
fn a_type_of_jsdoc_is_a_use() {
    check(
        "Pool",
        "
--- a.js
class Pool {}
/** @param {Pool} pool */ // =YES
/** @param {number} size of the Pool */",
    );
}

#[test]
fn the_reply_says_which_lambdas_are_listed() {
    let repo =
        repo_of("\n--- A.java\ninterface Task { void run(); }\nclass A { Task task = () -> {}; }");
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "Task.run"})), @"
    A.java:1 Task.run: 0 uses; 1 implementation
    implementations:
    A.java
     [A] 2: class A { Task task = () -> {}; }
    A lambda is listed only where its variable, parameter or result is declared as Task.
    ");
}

#[test]
fn annotations_and_templates_name_members_in_strings() {
    check(
        "T.cases",
        r#"
--- T.java
class T {
    static Object cases() { return null; }
    @MethodSource({"others", "cases"}) void a() {} // =MAYBE
    @MethodSource("app.T#cases") void b() {} // =MAYBE
    @Bean(initMethod = "cases") void c() {} // =MAYBE
    @DisplayName("cases") void d() {}
}"#,
    );
    check(
        "Page.Title",
        "
--- a.go
package a
type Page struct{ Title string }
const page = `<b>{{.Title}}</b>` // =MAYBE
const text = `{{.Other}} Title`",
    );
    check(
        "Editor.save",
        r#"
--- a.ts
@Component({ template: `<b (click)="save()"></b>` }) // =MAYBE
class Editor { save() {} }"#,
    );
    check(
        "Post.rank",
        r#"
--- a.py
class Post(models.Model):
    rank = models.IntegerField()
Post.objects.order_by("-rank")  # =MAYBE
post.get_rank_display()  # =MAYBE"#,
    );
}

#[test]
fn a_getter_that_lombok_makes_is_called_through_an_interface() {
    check(
        "User.name",
        "
--- User.java
import lombok.Getter;
interface Named { String getName(); }
@Getter class User implements Named { private String name; }
class Main { void f(Named named) { named.getName(); } } // =MAYBE",
    );
}

#[test]
fn a_definition_with_no_use_says_what_marks_it() {
    let repo = repo_of("\n--- a.py\n@app.route('/')\ndef index(): pass\nHOME = 'index'");
    assert_snapshot!(repo.shown("find_references", json!({"symbol": "index"})), @r#"
    a.py:2 index: 0 uses
    Left out: 1 in strings.
    Before you delete it, look at the lines that were left out by syntax alone: a.py:3. It is marked "app.route", so a framework may use it.
    "#);
}
