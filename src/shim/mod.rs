//! Runs one entry.
