//! The MCP server, on standard input and output or HTTP.

mod call;
mod command;
mod cors;
mod http;
mod limits;
mod project;
mod request;
mod server;
mod stdio;

pub use command::{command, run};
