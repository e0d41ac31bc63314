//! What the command line, the server and the installer all use.

pub mod definitions;
pub mod failure;
pub mod habits;
pub mod help;
pub mod json;
pub mod logging;
pub mod root;
pub mod settings;
pub mod skills;
