//! The look of every command's help.

use anstyle::AnsiColor;
use clap::builder::Styles;

pub const STYLES: Styles = Styles::styled()
    .header(AnsiColor::Green.on_default().bold())
    .usage(AnsiColor::Green.on_default().bold())
    .literal(AnsiColor::Cyan.on_default().bold())
    .placeholder(AnsiColor::Cyan.on_default());

/// The last section of a command's help. Each example is `COMMAND # WHAT IT DOES`.
pub fn examples(examples: &[&str]) -> String {
    let (header, literal) = (STYLES.get_header(), STYLES.get_literal());
    let lines = examples.iter().map(|example| {
        let (line, effect) = example.rsplit_once(" # ").unwrap_or((example, ""));
        format!("\n  # {effect}\n  {literal}{line}{literal:#}")
    });
    format!("{header}Examples:{header:#}{}", lines.collect::<String>())
}
