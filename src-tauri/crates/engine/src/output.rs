//! What a worker prints during one call.

use std::{mem, sync::Arc};

use functray_base::{Redactor, limits::MB, text::Ends};
use parking_lot::Mutex;

use crate::{Progress, Setup};

/// How much of the start and of the end is kept.
const HEAD_BYTES: usize = 16 * MB;
const TAIL_BYTES: usize = 64 * 1024;

/// The call holds it, not the worker, so that it survives the worker's end.
#[derive(Clone)]
pub struct Output {
    printed: Arc<Mutex<Ends>>,
    progress: Progress,
}

impl Default for Output {
    fn default() -> Self {
        Self::new(Progress::default())
    }
}

impl Output {
    pub fn new(progress: Progress) -> Self {
        Self { printed: Arc::new(Mutex::new(Ends::new(HEAD_BYTES, TAIL_BYTES))), progress }
    }

    /// Also reports the latest line as the call's progress.
    pub fn push(&self, bytes: &[u8]) {
        let mut printed = self.printed.lock();
        printed.push(bytes);
        let text = printed.end();
        let end = text[text.len().saturating_sub(200)..].trim_ascii_end();
        if let Some(line @ [_, ..]) = end.rsplit(|byte| matches!(byte, b'\n' | b'\r')).next() {
            self.progress.report(String::from_utf8_lossy(line));
        }
    }

    pub fn take(&self) -> String {
        let text =
            mem::replace(&mut *self.printed.lock(), Ends::new(HEAD_BYTES, TAIL_BYTES)).into_text();
        if cfg!(windows) { text.replace("\r\n", "\n") } else { text }
    }
}

/// The end of what a worker printed before it died, which usually names the cause. It is for the
/// log, so it is without secrets and without the call's `arguments`.
pub fn last_words(printed: &str, setup: &Setup, arguments: &[&str]) -> String {
    let end = |text: &str, bytes| text.ceil_char_boundary(text.len().saturating_sub(bytes));
    let mut redactor = Redactor::new(setup.variables());
    arguments.iter().for_each(|text| redactor.add(text));
    let clean = redactor.redact(&printed[end(printed, TAIL_BYTES)..]);
    clean[end(&clean, 2000)..].trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_printing_keeps_its_two_ends() {
        let output = Output::default();
        (0..20).for_each(|_| output.push(&vec![b'x'; MB]));
        output.push(b"\nlast line\n");
        let text = output.take();
        assert!(text.len() < HEAD_BYTES + 2 * TAIL_BYTES);
        assert!(text.contains("were not kept") && text.ends_with("last line\n"));
    }
}
