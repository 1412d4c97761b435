//! Results go to standard output; progress, notes and warnings to standard error.

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use straggler_core::error::{Error, Result, shortened};

use crate::experiment::Monitor;

/// A reader that has stopped reading, such as `head`, is no error.
pub(super) fn stream(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = io::stdout().lock();
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::failure(format!("cannot write to standard output: {cause}")))
        }
        _ => Ok(()),
    }
}

pub(super) fn print(text: &str) -> Result<()> {
    stream(|out| out.write_all(text.as_bytes()))
}

/// Whatever a message quotes, no control character but the line break reaches the terminal.
pub(super) fn say(text: &str) {
    let lines: Vec<_> = text.lines().map(|line| shortened(line, usize::MAX)).collect();
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

pub(super) fn tell(notes: &[String], warnings: &[String]) {
    notes.iter().for_each(|note| say(&format!("note: {note}")));
    warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
}

/// Shows a bar on a terminal once `work` has taken a second.
pub(super) fn with_progress<T>(runs: u64, work: impl FnOnce(&Monitor) -> T) -> T {
    let (monitor, (finished, waiting)) = (&Monitor::default(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let is_running =
                |millis| waiting.recv_timeout(Duration::from_millis(millis)) == Err(RecvTimeoutError::Timeout);
            if is_running(1000) {
                let style = ProgressStyle::with_template("{wide_bar} {percent}%, about {eta} left")
                    .unwrap_or_else(|_| ProgressStyle::default_bar());
                let bar = ProgressBar::new(runs * Monitor::PER_RUN).with_style(style);
                while is_running(100) {
                    bar.set_position(monitor.done.load(Relaxed));
                }
                bar.finish_and_clear();
            }
        });
        let _finished = finished;
        work(monitor)
    })
}
