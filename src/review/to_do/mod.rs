//! What a change leaves to do: the uses of what it removed, the calls and implementations that did not follow a
//! signature, and the tests to run.
//!
//! `definitions` compares the outlines of each changed file. `find` has the references engine trace those definitions,
//! and `fit` judges each call against the new parameters. `report` is the result, and its text.
//!
//! Uses are looked for at the revision that the diff ends at, or else in the work tree.

mod callers;
mod definitions;
mod edited;
mod find;
mod fit;
mod members;
mod report;

pub(crate) use find::Tracing;
pub(crate) use report::LeftToDo;
