//! `morsel mcp`: starts the runtime, and serves until the client leaves or a signal comes.

use std::io::{self, IsTerminal};

use clap::{Arg, ArgMatches, Command};
use morsel::ErrorKind;
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio_util::sync::CancellationToken;

use super::project::ServedProject;
use super::server::Server;
use super::{http, stdio};
use crate::common::failure::Failure;
use crate::common::help::examples;
use crate::common::settings::Settings;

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
            "morsel mcp --toolsets read,review # only these tools",
            "morsel mcp --read-only --deny '*.pem' # no writes, and no keys",
            "morsel mcp --http 8765 # at http://127.0.0.1:8765/mcp",
        ]))
}

pub fn run(matches: &ArgMatches, settings: &Settings) -> Result<(), Failure> {
    let json = matches
        .get_one::<String>("format")
        .is_some_and(|format| format == "json");
    let endpoint = http::Endpoint::read(matches)?;
    let project = ServedProject::choose(settings, json, endpoint.is_none())?;
    if let Some(refusal) = &project.refusal {
        eprint!("{}", refusal.text());
    }
    let server = Server::new(project, json);

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|cause| Failure::io("start the server", &cause))?;
    let served = runtime.block_on(async {
        let stop = CancellationToken::new();
        stop_on_signal(&stop).map_err(|cause| Failure::io("listen for signals", &cause))?;
        let served = match endpoint {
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
