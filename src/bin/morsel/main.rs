//! The `morsel` command. It uses only the library's public items.
//!
//! Imports run down this list: `cli`, then `mcp` and `install`, then `terminal`, then `common`.

mod cli;
mod common;
mod install;
#[cfg(feature = "mcp")]
mod mcp;
mod terminal;

fn main() -> std::process::ExitCode {
    common::logging::start();
    cli::run()
}
