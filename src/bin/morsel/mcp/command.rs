//! `morsel mcp`: chooses the root, starts the runtime, and serves until the client leaves or a signal comes.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command};
use morsel::{Error, ErrorKind, Toolbox};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio_util::sync::CancellationToken;

use super::server::Server;
use super::{http, stdio};
use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::settings::{self, Settings};

pub fn command() -> Command {
    let format = Arg::new("format")
        .long("format")
        .value_name("FORMAT")
        .value_parser(["text", "json"]);
    Command::new("mcp")
        .about("Serve the tools over MCP, on standard input and output or HTTP")
        .arg(
            format
                .default_value("text")
                .help("The form of replies; json costs more tokens"),
        )
        .args(http::flags())
        .after_help(examples(&[
            "morsel mcp --toolsets read,review,stage,history # every tool",
            "morsel mcp --read-only --deny '*.pem' # no writes, and no keys",
            "morsel mcp --http 8765 # at http://127.0.0.1:8765/mcp",
        ]))
}

pub fn run(matches: &ArgMatches, settings: &Settings) -> Result<(), Failure> {
    let (root, refusal) = choose_root(settings)?;
    if let Some(refusal) = &refusal {
        eprint!("{}", refusal.text());
    }
    let json = matches
        .get_one::<String>("format")
        .is_some_and(|format| format == "json");
    let server = Server::new(
        Toolbox::new(root, settings.for_models(json))?,
        refusal,
        json,
    );

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|cause| Failure::io("start the server", &cause))?;
    let served = runtime.block_on(async {
        let stop = CancellationToken::new();
        stop_on_signal(&stop).map_err(|cause| Failure::io("listen for signals", &cause))?;
        let served = match http::Endpoint::read(matches)? {
            Some(endpoint) => endpoint.serve(server.clone(), stop).await,
            None => serve_stdio(server.clone(), stop).await,
        };
        server.finish().await;
        served
    });
    // A read of standard input may still be waiting.
    runtime.shutdown_background();
    served
}

async fn serve_stdio(server: Server, stop: CancellationToken) -> Result<(), Failure> {
    if io::stdin().is_terminal() {
        eprintln!(
            "Waiting for an MCP client on standard input. `morsel install CLIENT` sets one up."
        );
    }
    match server.serve_with_ct(stdio::Stdio::open(), stop).await {
        Ok(running) => _ = running.waiting().await,
        Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {}
        Err(cause) => {
            let hint = "An MCP client starts `morsel mcp`. From a shell, use `morsel call`.";
            return Err(Failure::new(
                ErrorKind::Io,
                format!("The MCP handshake failed: {cause}."),
                hint,
            ));
        }
    }
    Ok(())
}

fn stop_on_signal(stop: &CancellationToken) -> io::Result<()> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        [
            signal(SignalKind::interrupt())?,
            signal(SignalKind::terminate())?,
        ]
    };
    #[cfg(windows)]
    let signals = [tokio::signal::windows::ctrl_c()?];
    for mut signal in signals {
        let stop = stop.clone();
        tokio::spawn(async move { signal.recv().await.inspect(|()| stop.cancel()) });
    }
    Ok(())
}

/// The root, and the answer to every call where nobody named it and it is too wide to serve.
///
/// The server still starts then, because a client shows the model a tool's error, and not why a server ended.
fn choose_root(settings: &Settings) -> Result<(PathBuf, Option<Error>), Failure> {
    if let Some(root) = &settings.root {
        return Ok((root.clone(), None));
    }
    let root = match settings::folder_variable("CLAUDE_PROJECT_DIR") {
        Some(project) => project.canonicalize().unwrap_or(project),
        None => {
            // A home folder that is itself a repository must not swallow the projects below it.
            let current = settings::current_folder()?;
            Some(Toolbox::find_root(&current))
                .filter(|top| !is_too_wide(top))
                .unwrap_or(current)
        }
    };
    let refusal = is_too_wide(&root).then(|| {
        let message = format!(
            "morsel was started in {root:?}, which holds more than a project, so it serves nothing."
        );
        ErrorKind::Denied.error(
            message,
            "Ask the user to start it in the project, or to add --root DIR to its command.",
        )
    });
    Ok((root, refusal))
}

fn is_too_wide(folder: &Path) -> bool {
    let home = env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}
