//! Processes, signals and locks, behind one seam.
