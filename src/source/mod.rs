//! The one way to a file's text, in the work tree or in a revision. The root and the deny list hold in both.

pub(crate) mod checkpoint;
mod cursor;
mod deny;
mod edit;
mod encoding;
mod excerpt;
mod file;
mod glob;
mod listing;
mod origin;
mod outlines;
mod renames;
pub(crate) mod role;
mod root;
mod search;
mod suggest;
mod survey;
mod text;
mod walk;
mod workspace;

pub(crate) use deny::ChangeRules;
pub(crate) use edit::{RawFile, RawKind};
pub(crate) use encoding::Charset;
pub(crate) use encoding::decode;
pub(crate) use excerpt::{Around, Clip, Row};
pub(crate) use file::{Content, is_folder_error};
pub(crate) use origin::Source;
pub(crate) use outlines::NoOutline;
pub(crate) use root::{Root, find_root};
pub(crate) use search::Hit;
pub(crate) use suggest::{did_you_mean, near_paths};
pub(crate) use survey::{Scope, Survey};
pub(crate) use text::{Span, Text, Window};
pub(crate) use walk::{Glob, Kind};
pub(crate) use workspace::Workspace;
