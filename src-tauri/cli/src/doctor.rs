use std::process::ExitCode;

use anyhow::Result;
use functray_agent_config::Machine;
use functray_base::Home;
use functray_setup::doctor::{self, Health};

use crate::terminal::table;

pub async fn run(home: Home) -> Result<ExitCode> {
    let findings = doctor::examine(home, &Machine::current()?).await;
    let has_fault = findings.iter().any(|finding| finding.health == Health::Fault);
    table(findings.into_iter().map(|finding| {
        let mark = match finding.health {
            Health::Good => "ok",
            Health::Note => "note",
            Health::Fault => "FAULT",
        };
        [mark.to_owned(), finding.topic, finding.message]
    }))?;
    Ok(ExitCode::from(u8::from(has_fault)))
}
