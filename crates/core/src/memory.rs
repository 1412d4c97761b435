//! A limit on memory.
//!
//! A process that takes too much is aborted or killed, with no chance to say why. So large jobs ask here first.

use crate::units::human_bytes;

/// A need this small is granted without asking, as asking takes longer than a small run.
const TRIFLE: u64 = 32 << 20;

/// The bytes that are left under the tightest limit.
#[derive(Debug, Clone, Copy)]
pub struct Room {
    pub bytes: u64,
    /// Which limit that is, to follow the words "is left".
    pub under: &'static str,
}

impl Room {
    pub const UNLIMITED: Self = Self { bytes: u64::MAX, under: "" };
}

/// How to learn how much memory is left. The core cannot look at the machine, so its caller says.
#[derive(Debug, Clone, Copy)]
pub struct Memory {
    pub room: fn() -> Result<Room, String>,
}

impl Memory {
    /// Refuses nothing.
    pub const UNLIMITED: Self = Self { room: || Ok(Room::UNLIMITED) };

    /// Fails unless `need` more bytes fit. The message begins with `what` needs them, and ends with the `remedy`.
    pub fn check(self, need: u64, what: &str, remedy: &str) -> Result<(), String> {
        let room = if need <= TRIFLE { Room::UNLIMITED } else { (self.room)()? };
        if need <= room.bytes {
            return Ok(());
        }
        Err(format!(
            "{what} would need about {} of memory. That is past the limit: {} is left {}. {remedy}, or give it more memory",
            human_bytes(need),
            human_bytes(room.bytes),
            room.under
        ))
    }
}
