//! ROCm installations, their versions, GPU architectures and loader environment.

pub mod topology;
