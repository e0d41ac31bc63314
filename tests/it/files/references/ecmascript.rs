//! References in JavaScript and TypeScript.

use serde_json::json;

use super::{check, mark_of, repo_of};

#[test]
fn default_exports_barrels_and_require_are_followed() {
    check(
        "load",
        r#"
--- src/load.ts
export default function load() {}
export { load } // =YES
--- src/index.ts
export * from './load.js'
--- src/a.ts
import fetchAll from './load' // =YES
import * as all from '.'
fetchAll() // =YES
all.load() // =YES
all["load"]() // =YES
{ const load = 1; load; $load }
--- src/lazy.ts
lazy(() => import('./load')) // =YES
--- src/b.js
const { load } = require('./index') // =YES
load() // =YES
--- src/c.vue
<script>
load() // =MAYBE
</script>"#,
    );
}

#[test]
fn a_private_member_belongs_to_its_class() {
    check(
        "Pool.#free",
        r#"
--- a.ts
class Pool {
  #free() {}
  close() { this.#free() } // =YES
}
class B {
  #free() {}
  f() { this.#free() }
}"#,
    );
}

#[test]
fn a_whole_export_is_required_under_any_name() {
    check(
        "load",
        r#"
--- lib/loader.js
function load() {}
module.exports = load // =YES
--- index.js
module.exports = require('./lib/loader') // =YES
--- a.js
const fetchAll = require('./lib/loader') // =YES
fetchAll() // =YES
--- test/b.js
const tool = require('..') // =YES
tool() // =YES
--- c.js
require('./lib/loader')() // =YES"#,
    );
    check(
        "load",
        r#"
--- a.js
function load() {}
module.exports = {
  fetch: load, // =YES
}
--- b.js
const a = require('./a')
a.fetch() // =YES"#,
    );
    check(
        "load",
        r#"
--- a.js
exports.load = function () {}
--- b.js
require('./a').load() // =YES"#,
    );
}

#[test]
fn paths_come_from_the_tsconfig() {
    check(
        "total",
        r#"
--- app/src/utils.ts
export function total() {}
--- app/src/pages/utils.ts
export function total() {}
--- tsconfig.base.json
{ "compilerOptions": { "paths": { "@/*": ["./app/src/*"], } } } // a comment
--- app/tsconfig.json
{ "extends": "../tsconfig.base" }
--- app/src/pages/a.ts
import { total as sum } from '@/utils' // =YES
import { total } from './utils'
sum() // =YES
total()"#,
    );
}

#[test]
fn an_alias_of_an_import_that_is_not_understood_is_possible() {
    check(
        "total",
        r#"
--- src/utils.ts
export function total() {}
--- src/pages/utils.ts
export function total() {}
--- src/pages/a.ts
import { total as sum } from '@/utils' // =MAYBE
import { total } from 'lodash'
sum() // =MAYBE
total()
other.sum()
--- package.json
{"dependencies": {"lodash": "4"}}"#,
    );
}

#[test]
fn a_workspace_package_leads_to_its_source() {
    check(
        "total",
        r#"
--- packages/core/src/math.ts
export function total() {}
--- packages/core/src/index.ts
export * from './math'
--- packages/core/package.json
{"name":"@acme/core","exports":{".":"./dist/esm/index.js","./math":"./dist/esm/math.js"}}
--- packages/app/package.json
{"dependencies":{"@acme/core":"*"}}
--- packages/app/a.ts
import { total } from '@acme/core' // =YES
import * as math from '@acme/core/math'
math.total() // =YES"#,
    );
}

#[test]
fn classes_and_typed_object_literals_implement_an_interface() {
    check(
        "Store.save",
        r#"
--- a.ts
export interface Store {
  save(): void
}
class Disk implements Store {
  save() {} // =IMPL
}
class Alike {
  save() {} // =IMPL?
}
const memory: Store = {
  save() {}, // =IMPL
}
function make(): Store {
  return { save: () => {} } // =IMPL
}
function take(store: Store) {
  store.save() // =YES
}
take({ save() {} }) // =IMPL
const loose = { save() {} } // =IMPL?"#,
    );
    check(
        "memory.save",
        r#"
--- a.ts
interface Store {
  save(): void // =BASE
}
export const memory: Store = {
  save() {},
}
memory.save() // =MAYBE"#,
    );
}

#[test]
fn a_constructor_is_used_by_new_and_super() {
    check(
        "Pool.constructor",
        r#"
--- a.ts
export class Pool {
  constructor(size: number) {}
  static small() { return new this(1) } // =YES
}
class Big extends Pool {
  constructor() { // =IMPL
    super(9) // =YES
  }
}
new Pool(1) // =YES
new Big()"#,
    );
}

#[test]
fn a_reassigned_variable_may_hold_either_type() {
    check(
        "Pool.close",
        r#"
--- a.js
class Pool {
  close() {}
}
class File {
  close() {}
}
let a = new File()
a = new Pool()
a.close() // =MAYBE
new File().close()"#,
    );
}

#[test]
fn a_component_may_import_a_default_export_under_any_name() {
    check(
        "load",
        r#"
--- src/loader.ts
export default function load() {}
--- src/App.vue
<script>
import fetchAll from '@/loader' // =MAYBE
</script>"#,
    );
}

#[test]
fn a_base_may_be_wrapped() {
    check(
        "Store.save",
        r#"
--- a.ts
interface Store {
  save(): void
}
class Disk implements Omit<Store, 'load'> {
  save() {} // =IMPL
}
function f(store: Partial<Store>) { store.save() } // =YES"#,
    );
}

#[test]
fn a_member_may_be_added_to_a_built_in_type() {
    check(
        "lastOne",
        r#"
--- a.d.ts
interface Array<T> {
  lastOne(): T
}
--- b.ts
function f(x: string[]) { x.lastOne() } // =MAYBE"#,
    );
}

#[test]
fn a_test_may_give_a_value_another_type() {
    check(
        "Pool.close",
        r#"
--- a.ts
class Pool { close() {} }
class Other { close() {} }
function f(x: Other) {
  if (x instanceof Pool) x.close() // =MAYBE
}"#,
    );
}

#[test]
fn a_type_and_a_value_of_one_name_are_one_thing() {
    let repo = repo_of(
        "
--- row.ts
export interface Row { id: number }
export const Row = make()
const first: Row = Row.parse()
Row.check()",
    );
    let reply = repo.json(
        "find_references",
        json!({"symbol": "Row", "path": "row.ts", "line": 1}),
    );
    let marks = Vec::from_iter(reply["references"].as_array().unwrap().iter().map(mark_of));
    assert_eq!(marks, ["=DECL", "=YES", "=YES"]);
}

#[test]
fn a_name_of_an_export_may_be_a_member_of_any_value() {
    check(
        "_max",
        "
--- api.ts
export function _max() {}
--- checks.ts
export { _max as max } from './api' // =YES
--- use.ts
import * as checks from './checks'
const all = { ...checks }
all.max() // =MAYBE",
    );
}

#[test]
fn an_assignment_that_destructures_reads_its_keys() {
    check(
        "Pool.size",
        r#"
--- db.ts
class Pool { size = 1 }
function f(pool: Pool) {
  let size, count;
  ({ size } = pool); // =YES
  ({ size: count } = pool); // =YES
  return size
}"#,
    );
}
