//! Classes that are passed for others of their shape, and lambdas that are passed for interfaces.

use serde_json::json;

use super::check;
use crate::support::{Scratch, seeds};

#[test]
fn a_class_that_is_passed_for_another_gets_the_calls_of_that_one() {
    let text = |statements: &str, mark: &str| {
        format!(
            "
--- toy.ts
export class Toy {{ bark() {{}} }}
--- dog.ts
export class Dog {{
  bark() {{}}
  greet() {{ this.bark() }}
}}
export function walk(dog: Dog) {{ dog.bark() }} // {mark}
new Dog().bark()
--- main.ts
import {{ Toy }} from './toy'
import {{ Dog, walk }} from './dog'
function play(toy: Toy) {{}}
function main() {{
  {statements}
}}"
        )
    };
    for passed in [
        "walk(new Toy());",
        "const toy = new Toy();\n walk(toy);",
        "const dog: Dog = new Toy();",
        "walk(new Toy() as unknown as Dog);",
    ] {
        check("Toy.bark", &text(passed, "=MAYBE"));
    }
    for kept in ["const toy = new Toy();", "play(new Toy());"] {
        check("Toy.bark", &text(kept, ""));
    }
}

/// A fake reaches a function that declares the real class, by random routes. Python says which lines call its method.
#[test]
fn every_call_that_python_makes_of_a_fake_is_listed() {
    for seed in seeds(12) {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = Scratch::folder();
        repo.write(
            "app.py",
            "class Pool:
    def open(self): pass
    def close(self): pass
def stop(pool: Pool):
    pool.close()
class Service:
    def __init__(self, pool: Pool):
        self.pool = pool
    def stop(self):
        self.pool.close()
",
        );
        let makings = [
            "fake = Fake()",
            "fake: Fake = Fake()",
            "def make():\n    return Fake()\nfake = make()",
            "def make() -> Fake:\n    return Fake()\nfake = make()",
            "fake = [Fake()][0]",
            "class Sub(Fake): pass\nfake = Sub()",
        ];
        let passings = [
            "stop(fake)",
            "stop(pool=fake)",
            "Service(fake).stop()",
            "service = Service(Pool())\nservice.pool = fake\nservice.stop()",
            "def relay(any):\n    stop(any)\nrelay(fake)",
            "same = fake\nstop(same)",
        ];
        let test = format!(
            "import sys
from app import Pool, Service, stop
class Fake:
    def close(self): print(sys._getframe(1).f_lineno)
{}
{}
",
            random.choice(makings).unwrap(),
            random.choice(passings).unwrap()
        );
        repo.write("test_app.py", &test);
        let run = repo
            .command("python3")
            .args(["-B", "test_app.py"])
            .output()
            .unwrap();
        let called_at: u64 = String::from_utf8(run.stdout)
            .unwrap()
            .trim()
            .parse()
            .unwrap();

        let reply = repo.json("find_references", json!({"symbol": "Fake.close"}));
        let mut listed = reply["references"].as_array().unwrap().iter();
        assert!(
            listed.any(|each| each["path"] == "app.py" && each["line"] == called_at),
            "seed {seed}:\n{test}\n{reply}"
        );
    }
}

#[test]
fn lambdas_implement_the_interface_that_their_place_declares() {
    check(
        "Step.run",
        "
--- Step.java
interface Step {
    void run(int times);
    default void twice() { run(2); } // =YES
}
--- Plan.java
class Plan {
    Step first = times -> {}; // =IMPL
    Plan(String name, Step step) {}
    void add(Step step) {}
    void each(Runnable other) {}
    static void walk(int times) {}
    Step last() {
        return Plan::walk; // =IMPL
    }
}
--- Main.java
class Main {
    void main(Plan plan, java.util.function.Supplier<Plan> later) {
        plan.add(times -> {}); // =IMPL
        plan.each(() -> {});
        plan.first = Plan::walk; // =IMPL
        new Plan(\"a\", times -> {}); // =IMPL
        later.get().add(times -> {}); // =IMPL?
    }
}",
    );
}

#[test]
fn an_interface_that_is_passed_for_another_gets_its_uses() {
    let text = |statement: &str, mark: &str| {
        format!(
            "
--- a.ts
interface Form {{ email: string }}
interface Row {{ email: string }}
function save(row: Row) {{ return row.email }} // {mark}
function submit(form: Form) {{ {statement} }}"
        )
    };
    check("Form.email", &text("save(form)", "=MAYBE"));
    check("Form.email", &text("console.log(form)", ""));
}

#[test]
fn the_fakes_of_tests_get_the_calls_of_what_they_replace() {
    check(
        "fake.query",
        "
--- db.test.ts
const fake = { query() {} }
--- db.ts
export class Db { query() {} }
export function load(db: Db) { db.query() } // =MAYBE",
    );
    check(
        "go",
        "
--- api.ts
export function go() {}
--- __mocks__/api.ts
export function go() {} // =IMPL?",
    );
}
