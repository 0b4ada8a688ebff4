//! The window's process, and the lines of JSON that pass between it and the app.

use std::{io, process::Stdio, sync::Arc};

use functray_base::Error;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Command,
    sync::mpsc::UnboundedReceiver,
    task::JoinSet,
};

use super::{
    App, Notice,
    contract::{Message, News, Question, answer},
};

/// The one line that is for the window's frame, not its page: come to the front.
pub const RAISE: &str = "raise";

type Openings = UnboundedReceiver<Option<News>>;

pub(super) async fn keep_window(app: Arc<App>, mut openings: Openings) {
    while let Some(opening) = openings.recv().await {
        if let Err(cause) = converse(&app, opening, &mut openings).await {
            tracing::error!(%cause, "Cannot open the window");
            (app.desktop.notify)(Notice::new("Cannot open the window", cause.to_string()));
        }
        // An app that is not serving cannot be reached by a second launch, so it must not linger.
        if app.host().await.is_err() {
            (app.desktop.quit)();
        }
    }
}

async fn converse(
    app: &Arc<App>,
    opening: Option<News>,
    openings: &mut Openings,
) -> io::Result<()> {
    let mut command = Command::from((app.desktop.window)());
    let mut window = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let pipes = window.stdin.take().zip(window.stdout.take());
    let (mut input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let (mut questions, mut news) = (BufReader::new(output).lines(), app.news.subscribe());
    let mut answers = JoinSet::new();

    let mut outgoing = opening.map(news_line).unwrap_or_default();
    loop {
        // A failed write means that the window is closing, which the wait below reports.
        let _ = input.write_all(outgoing.as_bytes()).await;
        outgoing = tokio::select! {
            _ = window.wait() => break,
            Some(opening) = openings.recv() => format!("{RAISE}\n{}", opening.map(news_line).unwrap_or_default()),
            news = news.recv() => news.map(news_line).unwrap_or_default(),
            Some(reply) = answers.join_next() => reply.unwrap_or_default(),
            Ok(Some(question)) = questions.next_line() => {
                // The toolkit's libraries may print here too.
                if let Ok(question) = serde_json::from_str(&question) {
                    answers.spawn(reply(app.clone(), question));
                }
                String::new()
            }
        };
    }
    // What the user set off goes on without the window.
    answers.detach_all();
    Ok(())
}

async fn reply(app: Arc<App>, Question { id, request }: Question) -> String {
    let answered = match serde_json::from_value(request) {
        Ok(request) => answer(app, request).await,
        Err(cause) => Err(Error::invalid(format!("That cannot be used: {cause}."))),
    };
    line(&match answered {
        Ok(value) => Message::Reply { id, value },
        Err(error) => Message::Failure { id, error },
    })
}

fn news_line(news: News) -> String {
    line(&Message::News { news })
}

fn line(message: &Message) -> String {
    serde_json::to_string(message).expect("a message holds only JSON and text") + "\n"
}
