//! Work that Ctrl-C can stop, and its errors as exceptions.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use straggler::experiment::Monitor;
use straggler_core::error::{Error, Result};
use straggler_host::parallel;

pub fn exception(error: Error) -> PyErr {
    if error.is_bad_input() {
        PyValueError::new_err(error.to_string())
    } else {
        PyRuntimeError::new_err(error.to_string())
    }
}

/// Does `work` on threads of its own, so that this one can listen for Ctrl-C.
pub fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(&Monitor) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let pool = parallel::thread_pool(threads).map_err(exception)?;
    let (monitor, (sender, receiver)) = (Arc::new(Monitor::default()), mpsc::channel());
    let watched = Arc::clone(&monitor);
    std::thread::spawn(move || sender.send(pool.install(|| work(&watched))).is_ok());
    py.detach(move || {
        loop {
            match receiver.recv_timeout(Duration::from_millis(50)) {
                Ok(outcome) => return outcome.map_err(exception),
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("this is a bug in Straggler; please report it"));
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
            if let Err(interrupt) = Python::attach(|py| py.check_signals()) {
                monitor.cancelled.store(true, Relaxed);
                // A run stops within moments. Reading a trace does not, and is left to end by itself.
                let _ = receiver.recv_timeout(Duration::from_secs(1));
                return Err(interrupt);
            }
        }
    })
}
