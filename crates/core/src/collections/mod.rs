//! Containers that know nothing of streams.

mod keyed;
mod radix_heap;
mod slots;
mod tournament;

pub use keyed::Keyed;
pub use radix_heap::RadixHeap;
pub use slots::Slots;
pub use tournament::Tournament;
