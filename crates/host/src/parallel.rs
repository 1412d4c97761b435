//! Work on several threads, or without the feature `threads`, on this one. No result depends on which.

#[cfg(feature = "threads")]
mod threads {
    use rayon::prelude::*;
    pub use rayon::{current_num_threads as thread_count, join};
    use straggler_core::error::{Error, Result};

    /// In the order of `items`. Each is a task of its own, as they may take very different times.
    pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
        items.par_iter().with_max_len(1).map(work).collect()
    }

    /// With 0 `threads`, there is one for each core.
    pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.map_err(|cause| Error::failure(format!("cannot start the threads: {cause}. Ask for fewer with --threads")))
    }

    pub fn on_at_most<R: Send>(threads: usize, work: impl FnOnce() -> Result<R> + Send) -> Result<R> {
        if threads < thread_count() { thread_pool(threads)?.install(work) } else { work() }
    }
}

#[cfg(not(feature = "threads"))]
mod threads {
    use straggler_core::error::Result;

    pub fn thread_count() -> usize {
        1
    }

    pub fn join<A, B>(a: impl FnOnce() -> A, b: impl FnOnce() -> B) -> (A, B) {
        (a(), b())
    }

    pub fn map<T, R>(items: &[T], work: impl Fn(&T) -> R) -> Vec<R> {
        items.iter().map(work).collect()
    }

    pub fn on_at_most<R>(_: usize, work: impl FnOnce() -> Result<R>) -> Result<R> {
        work()
    }
}

pub use threads::*;
