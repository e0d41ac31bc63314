//! The parameters of a function and the arguments of a call, read from the syntax tree.
//!
//! `heads` reads what a function takes, `constructors` what a type's own declaration takes, `sites` what a call gives, and
//! `destinations` where a function goes that is not called.
//! Grammars name these parts much alike, so one reader serves for all. Where it does not recognise a shape it gives
//! `None`, and a review then cannot say that a call still fits.

mod constructors;
mod destinations;
mod heads;
mod reader;
mod sites;
mod values;

pub(crate) use constructors::{ImplicitConstructor, MemberPresence};
pub(crate) use destinations::ValueDestination;
pub(crate) use heads::{DeclaredParameter, FunctionHead, Passing};
pub(crate) use reader::CallReader;
pub(crate) use sites::{CallArgument, CallSite, ResultUse};
pub(crate) use values::EvidentType;
