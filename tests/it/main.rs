//! Tests of the tools from outside, in scratch repositories, with git as the oracle.

mod conversations;
mod files;
mod front;
mod history;
mod layers;
mod machines;
mod paging;
mod review;
mod staging;
mod support;
