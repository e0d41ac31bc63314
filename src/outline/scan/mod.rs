//! Readers that need no grammar, for the languages whose grammar is too slow for them or is derailed by real files.

mod c;
mod c_head;
mod json;
mod markdown;
mod python;
mod re_exports;
mod restructured;
mod sql;
mod yaml;

pub(super) use c::scan as c;
pub(super) use json::scan as json;
pub(super) use markdown::scan as markdown;
pub(super) use python::scan as python;
pub(super) use re_exports::by_name as re_exports_by_name;
pub(super) use restructured::scan as restructured;
pub(super) use sql::scan as sql;
pub(super) use yaml::scan as yaml;
