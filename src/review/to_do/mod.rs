//! What a change leaves to do: the uses of what it removed or hid, the calls and implementations that did not follow a
//! signature, and the tests to run.
//!
//! 1. `edited` reads both versions of each changed file.
//! 2. `definitions`, `members` and `redeclared` compare them, and `concerned` gathers what they find.
//! 3. `find` has the references engine trace those definitions.
//! 4. `still_used` picks out the uses of what is gone. `signatures` has `callers` and `implementations` judge each use.
//!    They ask `fit` whether a call suits the new head, and `nearby` and `callbacks` whether the change saw to it.
//!    `fit` rests on `binding` for the arguments, and on `types`, `shapes` and `known_types` for their types.
//! 5. `report` is the result, and its text. `listing` gives every place instead.
//!
//! Uses are looked for at the revision that the diff ends at, or else in the work tree.

mod binding;
mod callbacks;
mod callers;
mod concerned;
mod definitions;
mod edited;
mod find;
mod fit;
mod implementations;
mod known_types;
mod listing;
mod members;
mod nearby;
mod redeclared;
mod report;
mod shapes;
mod signatures;
mod still_used;
mod types;

pub(crate) use find::{ToDoRequest, Tracing};
pub(crate) use listing::{ToDoListing, list};
pub(crate) use report::LeftToDo;
