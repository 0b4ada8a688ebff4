//! Keeps a client waiting through a long call. For sessionless requests the SDK sends nothing, not
//! even headers, until the call has a message, and agents give up on such silence.

use std::{pin::Pin, time::Duration};

use axum::{
    body::{Body, Bytes, HttpBody},
    http::header::{CACHE_CONTROL, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, stream};
use http_body_util::BodyExt;
use tokio::time::timeout;

use super::KEEP_ALIVE;

const HEADERS_WITHIN: Duration = Duration::from_millis(500);
const QUICK: Duration = Duration::from_millis(20);
const EVENT_STREAM: &str = "text/event-stream";

pub(super) async fn respond_early(
    response: impl Future<Output = Response> + Send + 'static,
) -> Response {
    let mut response = Box::pin(response);
    match timeout(HEADERS_WITHIN, &mut response).await {
        Ok(response) => in_one_piece(response).await,
        Err(_) => {
            ([(CONTENT_TYPE, EVENT_STREAM), (CACHE_CONTROL, "no-cache")], late_events(response))
                .into_response()
        }
    }
}

/// `held` is dropped with the response's body, whether that was sent or abandoned.
pub(super) fn holding(response: Response, held: impl Send + 'static) -> Response {
    response.map(|body| {
        Body::new(body.map_err(move |fault| {
            let _held = &held;
            fault
        }))
    })
}

/// The SDK streams every answer in a session. A quick one is cheaper to send in one write.
async fn in_one_piece(response: Response) -> Response {
    if response.body().size_hint().exact().is_some() {
        return response;
    }
    let (head, body) = response.into_parts();
    let (mut rest, mut begun) = (body.into_data_stream(), Vec::new());
    let gather = async {
        while let Some(Ok(piece)) = rest.next().await {
            begun.extend_from_slice(&piece);
        }
    };
    let body = match timeout(QUICK, gather).await {
        Ok(()) => Body::from(begun),
        Err(_) => Body::from_stream(stream::iter([Ok(Bytes::from(begun))]).chain(rest)),
    };
    Response::from_parts(head, body)
}

/// Comments until the response comes, and then its messages as events.
fn late_events(response: Pin<Box<impl Future<Output = Response> + Send + 'static>>) -> Body {
    let comment = || Body::from(": waiting\n\n");
    let later = stream::unfold(Some(response), move |response| async move {
        let mut response = response?;
        Some(match timeout(KEEP_ALIVE, &mut response).await {
            Ok(response) => (as_events(response).await, None),
            Err(_) => (comment(), Some(response)),
        })
    });
    Body::from_stream(stream::iter([comment()]).chain(later).flat_map(Body::into_data_stream))
}

async fn as_events(response: Response) -> Body {
    if response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind == EVENT_STREAM) {
        return response.into_body();
    }
    let message =
        response.into_body().collect().await.map(|body| body.to_bytes()).unwrap_or_default();
    Bytes::from([b"data: ", &message[..], b"\n\n"].concat()).into()
}
