//! Short text as one number, so that it is read without a loop whose length the processor would have to guess.

/// One to eight bytes, the first in the lowest place, with zeros above them.
#[inline(always)]
pub fn word(bytes: &[u8]) -> u64 {
    let length = bytes.len();
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(first), Some(last)) => {
            u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << (8 * (length - 4))
        }
        _ => {
            let byte = |place: usize| u64::from(bytes[place]) << (8 * place);
            byte(0) | byte(length / 2) | byte(length - 1)
        }
    }
}
