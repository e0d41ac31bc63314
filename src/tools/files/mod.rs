//! The tools for reading files.

mod find_code;
mod find_references;
mod grep_files;
mod list_definitions;
mod list_files;
mod read_file;

use crate::tools::spec::ToolSpec;

pub(super) fn specs() -> Vec<ToolSpec> {
    vec![
        ToolSpec::of::<read_file::ReadFile>(),
        ToolSpec::of::<list_definitions::ListDefinitions>(),
        ToolSpec::of::<grep_files::GrepFiles>(),
        ToolSpec::of::<list_files::ListFiles>(),
        ToolSpec::of::<find_code::FindCode>(),
        ToolSpec::of::<find_references::FindReferences>(),
    ]
}
