//! The engines of the reading tools. None of them changes a file.
//!
//! | Room | Serves |
//! |---|---|
//! | `file` | `read_file`: pages of one file or of several |
//! | `data` | the same for JSON, tables, logs and notebooks, which give their shape |
//! | `search` | `grep_files`, and the matching lines of a read |
//! | `find` | `find_code`: definitions ranked by a query |
//! | `listing` | `list_files` and `list_code_definition_names` |
//! | `references` | `find_references` |
//!
//! They share `symbol` (a name's lines in one file), `definitions` (a name anywhere in the root), `code` (a definition
//! quoted beside a result), `frames` (stack traces), `manifests` and `notes`.

mod code;
mod data;
pub(crate) mod definitions;
pub(crate) mod file;
pub(crate) mod find;
mod frames;
pub(crate) mod listing;
mod manifests;
pub(crate) mod notes;
pub(crate) mod references;
pub(crate) mod search;
pub(crate) mod symbol;
mod words;
