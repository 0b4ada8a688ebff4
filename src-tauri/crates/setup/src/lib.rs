//! Connects agents to Functray, and checks everything between an agent and a function.

pub mod connect;
pub mod diagnostics;
pub mod doctor;
