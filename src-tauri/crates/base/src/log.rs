//! The log in the home, which every process of that home appends to. It never holds a secret or a
//! call's arguments. A `warn!` is something that the user must act on, and is also shown to them.

use std::{
    fmt,
    fs::{self, File},
    io::{self, Seek, Write},
    path::PathBuf,
    sync::Mutex,
};

use tracing::{Event, Level, Subscriber, field::Field, level_filters::LevelFilter};
use tracing_subscriber::{
    Layer,
    filter::Targets,
    layer::{Context, SubscriberExt},
    util::SubscriberInitExt,
};

use crate::{Home, VERSION, files, limits::MB};

const FOLDER: &str = "logs";
const CURRENT: &str = "functray.log";
const PREVIOUS: &str = "functray.old.log";
const FILE_BYTES: u64 = 2 * MB as u64;

/// Starts this process's log, at the level in `FUNCTRAY_LOG`. `show` gets each warning.
pub fn start(home: &Home, program: &str, show: impl Fn(String) + Send + Sync + 'static) {
    let level = std::env::var("FUNCTRAY_LOG").ok().filter(|level| !level.is_empty());
    let level = level.map_or(Ok(LevelFilter::INFO), |level| level.parse());
    // Libraries' events stay off, since they may hold requests.
    let own = |level: LevelFilter| Targets::new().with_target("functray", level);
    let file = tracing_subscriber::fmt::layer()
        .with_writer(Mutex::new(LogFile { home: home.clone(), file: None }))
        .with_target(false)
        .log_internal_errors(false)
        .with_filter(own(level.clone().unwrap_or(LevelFilter::INFO)));
    tracing_subscriber::registry()
        .with(file)
        .with(Warnings(show).with_filter(own(LevelFilter::WARN)))
        .init();

    let print_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        // Its message may quote an argument, so only its place is kept.
        tracing::error!(at = panic.location().map(ToString::to_string), "Panicked");
        print_panic(panic);
    }));
    let system = std::env::consts::OS;
    tracing::info!(version = VERSION, system, pid = std::process::id(), "Started {program}");
    if level.is_err() {
        tracing::warn!("FUNCTRAY_LOG takes off, error, warn, info, debug or trace.");
    }
}

pub fn path(home: &Home) -> PathBuf {
    home.path().join(FOLDER).join(CURRENT)
}

/// The last lines, oldest first.
pub fn tail(home: &Home, lines: usize) -> String {
    let read = |name| files::read_text(&path(home).with_file_name(name)).unwrap_or_default();
    let text = read(PREVIOUS) + &read(CURRENT);
    let all: Vec<_> = text.lines().collect();
    all[all.len().saturating_sub(lines)..].join("\n")
}

/// Bounded by size, whichever processes write to it. The usual appenders assume only one.
struct LogFile {
    home: Home,
    file: Option<File>,
}

impl LogFile {
    fn open(&self) -> io::Result<File> {
        let current = self.home.folder(FOLDER).map_err(io::Error::other)?.join(CURRENT);
        // Another process may have begun the next file already.
        if fs::metadata(&current).is_ok_and(|file| file.len() >= FILE_BYTES) {
            fs::rename(&current, current.with_file_name(PREVIOUS))?;
        }
        files::open_private(&current)?;
        File::options().append(true).open(current)
    }
}

impl Write for LogFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut file = self.file.take().map_or_else(|| self.open(), Ok)?;
        file.write_all(line)?;
        self.file = (file.stream_position()? < FILE_BYTES).then_some(file);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Warnings<F>(F);

impl<S: Subscriber, F: Fn(String) + 'static> Layer<S> for Warnings<F> {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        if *event.metadata().level() == Level::WARN {
            event.record(&mut |_: &Field, text: &dyn fmt::Debug| self.0(format!("{text:?}")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_writers_stay_within_two_files_and_keep_the_latest_lines() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::open(Some(folder.path().to_owned())).unwrap();
        let mut writers = [(); 2].map(|()| LogFile { home: home.clone(), file: None });
        for line in 0..7000 {
            writers[line % 2].write_all(format!("{line:1000}\n").as_bytes()).unwrap();
        }
        let files = fs::read_dir(home.path().join(FOLDER)).unwrap();
        let sizes: Vec<_> = files.map(|file| file.unwrap().metadata().unwrap().len()).collect();
        assert!(sizes.len() == 2 && sizes.iter().all(|size| *size < FILE_BYTES + 3000));
        assert_eq!(Vec::from_iter(tail(&home, 2).split_whitespace()), ["6998", "6999"]);
    }
}
