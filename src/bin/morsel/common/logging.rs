//! `MORSEL_LOG`: what morsel does and why, on standard error.

use std::io::Write;

use log::LevelFilter;

/// Starts the log if the variable is set. `1` logs everything, and a filter such as `morsel::git=debug` a part.
pub fn start() {
    let setting = std::env::var("MORSEL_LOG").unwrap_or_default();
    if matches!(setting.trim(), "" | "0") {
        return;
    }
    let mut logger = env_logger::Builder::new();
    if setting.contains("morsel") {
        logger.parse_filters(&setting);
    } else {
        logger.filter_module("morsel", setting.parse().unwrap_or(LevelFilter::Debug));
    }
    // Names from the repository must not break the line or steer a terminal.
    logger.format(|out, record| {
        let line = record
            .args()
            .to_string()
            .replace(char::is_control, "\u{fffd}");
        writeln!(out, "[{}] {line}", record.target())
    });
    logger.init();
}
