//! What a request must pass before the protocol sees it.

use axum::{
    body::Bytes,
    http::{
        StatusCode,
        header::{AUTHORIZATION, HOST, ORIGIN},
        request::Parts,
        uri::Authority,
    },
    response::{IntoResponse, Response},
};
use functray_base::{TOKEN_HEADER, limits};
use functray_server::access::{Token, authenticate};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};

use super::READ_TIME;
use crate::stdio::ENVELOPE;

/// A status with a reason in plain text.
pub(super) struct Rejection(pub StatusCode, pub String);

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}

/// Keeps out web pages, also those whose name was made to resolve to this computer.
pub(super) fn check_origin(request: &Parts) -> Result<(), Rejection> {
    let host = request.headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_local = |host: Authority| {
        ["127.0.0.1", "localhost", "[::1]"]
            .iter()
            .any(|local| host.host().eq_ignore_ascii_case(local))
    };
    if !host.is_some_and(is_local) {
        return Err(Rejection(
            StatusCode::FORBIDDEN,
            "The Host must be 127.0.0.1 or localhost.".to_owned(),
        ));
    }
    // No page has the server's own origin, since it serves none, but a client may send it.
    let own = [b"http://", request.headers[HOST].as_bytes()].concat();
    if request.headers.get_all(ORIGIN).iter().any(|origin| origin.as_bytes() != own) {
        return Err(Rejection(
            StatusCode::FORBIDDEN,
            "Requests from web pages, which carry an Origin, are refused.".to_owned(),
        ));
    }
    Ok(())
}

/// Takes the secret out of the request, so that nothing further in can log it.
pub(super) fn take_token<'a>(
    request: &mut Parts,
    tokens: &'a [Token],
) -> Result<&'a Token, Rejection> {
    let (own, standard) =
        (request.headers.remove(TOKEN_HEADER), request.headers.remove(AUTHORIZATION));
    let bearer = || {
        let (scheme, token) = standard.as_ref()?.to_str().ok()?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("Bearer").then_some(token)
    };
    let presented = own.as_ref().map(|token| token.to_str().unwrap_or_default()).or_else(bearer);
    let missing = || {
        format!("An access token is missing. Send it in {TOKEN_HEADER} or Authorization: Bearer.")
    };
    let token = presented.ok_or_else(missing).and_then(|presented| {
        authenticate(tokens, presented, functray_base::unix_now()).map_err(|fault| fault.message)
    });
    token.map_err(|reason| Rejection(StatusCode::UNAUTHORIZED, reason))
}

pub(super) async fn read_body(body: Incoming) -> Result<Bytes, Rejection> {
    let too_large = || Rejection(StatusCode::PAYLOAD_TOO_LARGE, limits::request_too_large());
    if body.size_hint().lower() > limits::REQUEST_BYTES as u64 {
        // A client that is still sending would see a reset in place of the refusal.
        tokio::spawn(tokio::time::timeout(READ_TIME, async move {
            let mut body = body;
            while let Some(Ok(_)) = body.frame().await {}
        }));
        return Err(too_large());
    }
    let body =
        match tokio::time::timeout(READ_TIME, Limited::new(body, limits::REQUEST_BYTES).collect())
            .await
        {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(fault)) if fault.is::<LengthLimitError>() => return Err(too_large()),
            Ok(Err(fault)) => {
                return Err(Rejection(
                    StatusCode::BAD_REQUEST,
                    format!("The request's body is malformed: {fault}"),
                ));
            }
            Err(_) => {
                return Err(Rejection(
                    StatusCode::REQUEST_TIMEOUT,
                    format!("The request's body did not arrive within {READ_TIME:?}."),
                ));
            }
        };
    if limits::nests_too_deeply(&body, ENVELOPE) {
        return Err(Rejection(StatusCode::BAD_REQUEST, limits::nested_too_deeply()));
    }
    Ok(body)
}
