//! Turns declarations into a plan, and the plan into files.
