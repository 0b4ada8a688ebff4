use std::time::Duration;

use anyhow::Result;
use clap::Args;
use functray_base::{Home, text::shorten};
use functray_server::store::activity::{Activity, CallFilter, CallRecord};

use crate::terminal::{one_line, say, time};

#[derive(Args)]
pub struct LogArgs {
    /// Keep printing new calls
    #[arg(long, short)]
    follow: bool,
    /// How many of the latest calls to print
    #[arg(long, value_name = "N", default_value_t = 100)]
    last: u32,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Forget all calls
    #[arg(long, conflicts_with_all = ["follow", "json"])]
    clear: bool,
}

pub fn run(args: LogArgs, home: &Home) -> Result<()> {
    let activity = Activity::open(home)?;
    if args.clear {
        return Ok(activity.clear()?);
    }
    let mut filter = CallFilter { limit: Some(args.last.max(1)), ..CallFilter::default() };
    loop {
        let calls = activity.calls(&filter)?;
        // The newest call marks where to follow from, even if none is to be printed.
        let shown = if filter.limit.is_some() { args.last as usize } else { calls.len() };
        filter = CallFilter {
            after_id: calls.first().map(|newest| newest.id).or(filter.after_id),
            ..CallFilter::default()
        };
        for call in calls.iter().take(shown).rev() {
            say(if args.json { serde_json::to_string(call)? } else { line(call) })?;
        }
        if !args.follow {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn line(call: &CallRecord) -> String {
    let brief = |text: &Option<String>| shorten(text.as_deref().unwrap_or("-"), 200).into_owned();
    one_line(&format!(
        "{}  {:9}  {:8.1} ms  {}  {}  {} {} -> {}",
        time(call.time),
        call.outcome.as_ref(),
        call.milliseconds,
        call.token.as_deref().unwrap_or("user"),
        call.agent,
        call.function,
        brief(&call.arguments),
        brief(&call.result),
    ))
}
