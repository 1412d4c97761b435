//! The engine as WebAssembly. `src/playground/wasm.ts` is the other side.
//!
//! The page writes bytes into the buffer that `reserve` gives it, and calls `ask` or `attach`. An answer replaces the
//! buffer's contents.

mod document;
mod file;
mod messages;
mod playground;

use std::cell::RefCell;

use playground::Playground;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::default();
    static PLAYGROUND: RefCell<Playground> = RefCell::default();
}

#[cfg(target_family = "wasm")]
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn progress(share: f64);
}

#[cfg(not(target_family = "wasm"))]
extern "C" fn progress(_: f64) {}

/// Gives the buffer this length, and returns its address.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    })
}

/// The buffer holds a file's name, of this length, and then its bytes.
#[unsafe(no_mangle)]
pub extern "C" fn attach(name_length: usize) {
    let buffer = BUFFER.take();
    let (name, bytes) = buffer.split_at(name_length);
    PLAYGROUND.with_borrow_mut(|playground| playground.attach(&String::from_utf8_lossy(name), bytes));
}

/// The buffer holds a request in JSON. Returns the length of the answer.
#[unsafe(no_mangle)]
pub extern "C" fn ask() -> usize {
    let request = BUFFER.take();
    BUFFER.set(PLAYGROUND.with_borrow(|playground| playground.answer(&request, |share| progress(share))));
    BUFFER.with_borrow(Vec::len)
}
