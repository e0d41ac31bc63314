//! The headers without which a browser keeps a page of an allowed origin from calling.

use axum::extract::Request;
use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, ACCESS_CONTROL_REQUEST_HEADERS, ORIGIN,
    VARY,
};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;

use super::server::Server;

pub type Service = StreamableHttpService<Server, LocalSessionManager>;

/// Answers a preflight, which has no token, and lets the page read any other response.
pub async fn answer(service: Service, request: Request, next: Next) -> Response {
    let Some(origin) = request.headers().get(ORIGIN).cloned() else {
        return next.run(request).await;
    };
    // The SDK keeps its rule for hosts and origins private, but applies it before it turns down this method.
    let mut question = Request::new(axum::body::Body::empty());
    *question.method_mut() = Method::OPTIONS;
    *question.uri_mut() = request.uri().clone();
    *question.headers_mut() = request.headers().clone();
    let verdict = service.handle(question).await;
    if verdict.status() != StatusCode::METHOD_NOT_ALLOWED {
        return verdict.into_response();
    }

    let mut response = if request.method() == Method::OPTIONS {
        let asked = request.headers().get(ACCESS_CONTROL_REQUEST_HEADERS);
        let allowed = [
            (ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
            (ACCESS_CONTROL_MAX_AGE, "600"),
        ];
        let headers = asked.map(|names| [(ACCESS_CONTROL_ALLOW_HEADERS, names.clone())]);
        (StatusCode::NO_CONTENT, allowed, headers, ()).into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(
        ACCESS_CONTROL_EXPOSE_HEADERS,
        HeaderValue::from_static("Mcp-Session-Id, WWW-Authenticate"),
    );
    headers.append(VARY, HeaderValue::from_static("Origin"));
    response
}
