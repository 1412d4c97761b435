//! A second Straggler, written from the manual alone, and tests that the two agree.
//!
//! It is slow on purpose. It keeps plain lists, works each answer out from scratch, and visits every instant.
//! Change it when the manual changes, and never just to fit the product.

mod adaptive;
mod aggregate;
mod batch;
mod calendar;
mod cases;
mod clock;
mod files;
mod grid;
mod handler;
mod join;
mod outlet;
mod pairs;
mod patterns;
mod pipeline;
mod query;
mod readers;
mod rollup;
mod scenario;
mod scores;
mod seen;
mod sessions;
mod setting;
mod stream;
mod tests;
mod windows;
mod worker;
