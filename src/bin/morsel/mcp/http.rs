//! Streamable HTTP: who may connect, and the listener.

use std::env;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH, WWW_AUTHENTICATE};
use axum::http::{Method, StatusCode, Uri};
use axum::middleware::from_fn;
use axum::response::IntoResponse;
use axum::routing::any;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use clap::{Arg, ArgAction, ArgMatches};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::cors;
use super::request::mend;
use super::server::Server;
use crate::common::failure::Failure;
use crate::common::json::MAX_REQUEST_BYTES;

const TOKEN_VARIABLE: &str = "MORSEL_HTTP_TOKEN";
const LOOPBACK_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub fn flags() -> [Arg; 3] {
    let flag = |name: &'static str, value: &'static str| {
        Arg::new(name)
            .long(name)
            .value_name(value)
            .help_heading("HTTP")
    };
    let list = |name, value| flag(name, value).action(ArgAction::Append).requires("http");
    [
        flag("http", "ADDR").value_parser(address).help(format!(
            "Serve HTTP at PORT on loopback, or at HOST:PORT. Clients send the bearer token in {TOKEN_VARIABLE}; \
             without it, one is made and printed"
        )),
        list("allow-host", "HOST").help("A name, beside loopback and the address, that the Host header may have"),
        list("allow-origin", "ORIGIN").value_parser(origin).help("A web origin, beside loopback, that may call: https://example.com:443"),
    ]
}

fn address(text: &str) -> Result<SocketAddr, String> {
    if let Ok(port) = text.strip_prefix(':').unwrap_or(text).parse() {
        return Ok(SocketAddr::from(([127, 0, 0, 1], port)));
    }
    let found = text
        .to_socket_addrs()
        .map_err(|cause| format!("{cause}; give PORT or HOST:PORT"))?;
    found
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| "that name has no address".into())
}

/// The SDK would pass over a bad one in silence.
fn origin(text: &str) -> Result<String, &'static str> {
    let bare = text.trim().trim_end_matches(":*");
    let has_scheme = bare.parse::<Uri>().is_ok_and(|uri| uri.scheme().is_some());
    (has_scheme || bare.eq_ignore_ascii_case("null"))
        .then(|| text.into())
        .ok_or("give a scheme and a host, as in https://example.com:443")
}

pub struct Endpoint {
    address: SocketAddr,
    token: String,
    token_is_new: bool,
    config: StreamableHttpServerConfig,
}

impl Endpoint {
    pub fn read(matches: &ArgMatches) -> Result<Option<Self>, Failure> {
        let Some(&address) = matches.get_one::<SocketAddr>("http") else {
            return Ok(None);
        };
        let given = |name| {
            matches
                .get_many::<String>(name)
                .into_iter()
                .flatten()
                .cloned()
        };
        let own = address
            .to_string()
            .rsplit_once(':')
            .map(|(host, _)| host.to_owned());
        let origins = LOOPBACK_NAMES
            .into_iter()
            .flat_map(|name| ["http", "https"].map(|scheme| format!("{scheme}://{name}:*")));
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(
                LOOPBACK_NAMES
                    .map(String::from)
                    .into_iter()
                    .chain(own)
                    .chain(given("allow-host")),
            )
            .with_allowed_origins(origins.chain(given("allow-origin")))
            .with_max_request_body_bytes(MAX_REQUEST_BYTES);

        let named = env::var_os(TOKEN_VARIABLE)
            .unwrap_or_default()
            .to_string_lossy()
            .trim()
            .to_owned();
        if !named.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Failure::usage(format!(
                "{TOKEN_VARIABLE} must be printable ASCII with no spaces"
            )));
        }
        let token_is_new = named.is_empty();
        let token = if token_is_new { new_token()? } else { named };
        Ok(Some(Self {
            address,
            token,
            token_is_new,
            config,
        }))
    }

    pub async fn serve(self, server: Server, stop: CancellationToken) -> Result<(), Failure> {
        let failed = |cause| Failure::io(format_args!("listen on {}", self.address), &cause);
        let listener = TcpListener::bind(self.address).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        eprintln!("listening on http://{address}/mcp");
        if self.token_is_new {
            eprintln!("Authorization: Bearer {}", self.token);
        }
        if !address.ip().is_loopback() {
            eprintln!(
                "warning: other machines can connect, and nothing is encrypted; put a TLS proxy in front"
            );
        }

        let config = self.config.with_cancellation_token(stop.clone());
        let service = StreamableHttpService::new(
            move || Ok(server.clone()),
            Arc::new(LocalSessionManager::default()),
            config,
        );
        let judge = service.clone();
        let cors = from_fn(move |request, next| cors::answer(judge.clone(), request, next));
        let token = self.token;
        let handle = move |request: Request| async move {
            if !has_token(&request, &token) {
                let hint = "Send the header `Authorization: Bearer TOKEN`.\n";
                return (
                    StatusCode::UNAUTHORIZED,
                    [(WWW_AUTHENTICATE, "Bearer")],
                    hint,
                )
                    .into_response();
            }
            let ends_session = request.method() == Method::DELETE;
            let Some(request) = mended(request).await else {
                return (
                    StatusCode::PAYLOAD_TOO_LARGE,
                    "A request is at most 16 MiB.\n",
                )
                    .into_response();
            };
            let mut response = service.handle(request).await.into_response();
            // The official Python client reports rmcp's 202 as a failure.
            if ends_session && response.status() == StatusCode::ACCEPTED {
                *response.status_mut() = StatusCode::NO_CONTENT;
            }
            response
        };
        let router = Router::new().route("/mcp", any(handle).layer(cors));
        let serving = axum::serve(listener, router).into_future();
        stop.run_until_cancelled(serving)
            .await
            .unwrap_or(Ok(()))
            .map_err(failed)
    }
}

/// None if the body cannot be read within the limit. One that is not JSON stays, for the SDK to refuse.
async fn mended(request: Request) -> Option<Request> {
    let (mut head, body) = request.into_parts();
    let body = to_bytes(body, MAX_REQUEST_BYTES).await.ok()?;
    head.headers.remove(CONTENT_LENGTH);
    Some(Request::from_parts(
        head,
        mend(&body).map_or_else(|_| body.into(), Body::from),
    ))
}

fn new_token() -> Result<String, Failure> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Failure::io("make a token", &std::io::Error::other(cause.to_string())))?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}

fn has_token(request: &Request, token: &str) -> bool {
    let header = request
        .headers()
        .get(AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some((scheme, given)) = header.map(|(scheme, given)| (scheme, given.trim())) else {
        return false;
    };
    // Every byte is compared, so the time says nothing of where the first difference is.
    let difference = given
        .bytes()
        .zip(token.bytes())
        .fold(0, |sum, (a, b)| std::hint::black_box(sum | (a ^ b)));
    scheme.eq_ignore_ascii_case("bearer") && given.len() == token.len() && difference == 0
}
