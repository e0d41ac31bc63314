//! A pipe gets the exact bytes; a terminal gets colour, and no control character raw.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use clap::{Arg, ArgAction};
use morsel::{Error, Output};
use serde_json::Value;

use super::paint;
use crate::common::failure::Failure;
use crate::common::settings::Levels;

pub fn flags() -> [Arg; 3] {
    let flag = |name: &'static str| {
        Arg::new(name)
            .long(name)
            .overrides_with(name)
            .help_heading("Output")
    };
    [
        flag("json")
            .action(ArgAction::SetTrue)
            .help("Print the reply, or the error, as one JSON object"),
        flag("color")
            .value_name("WHEN")
            .value_parser(["auto", "always", "never"])
            .help("When to use colour"),
        flag("no-color").action(ArgAction::SetTrue).hide(true),
    ]
}

pub struct Terminal {
    pub json: bool,
    /// What `--color` says, unless it leaves the choice to the stream.
    color: Option<bool>,
}

impl Terminal {
    pub fn new(levels: Levels) -> Self {
        let when = levels
            .iter()
            .rev()
            .find_map(|level| level.get_one::<String>("color"));
        let color = match when.map(String::as_str) {
            _ if levels.iter().any(|level| level.get_flag("no-color")) => Some(false),
            Some("always") => Some(true),
            Some("never") => Some(false),
            _ => None,
        };
        Self {
            json: levels.iter().any(|level| level.get_flag("json")),
            color,
        }
    }

    /// Prints a tool's reply just as a model gets it.
    pub fn reply(&self, tool: &str, output: &Output) -> Result<(), Failure> {
        if self.json {
            print_json(output.json())
        } else {
            self.painted(tool, output.text())
        }
    }

    /// Prints text in the colours of a tool's replies.
    pub fn painted(&self, tool: &str, text: &str) -> Result<(), Failure> {
        self.text(text, |text| paint::reply(tool, text))
    }

    /// Prints a line on standard error.
    pub fn aside(&self, line: &str) {
        _ = writeln!(
            io::stderr(),
            "{}",
            self.dress(io::stderr(), line, str::to_owned)
        );
    }

    /// Prints text that is no tool's reply.
    pub fn plain(&self, text: &str) -> Result<(), Failure> {
        self.text(text, str::to_owned)
    }

    fn text(&self, text: &str, paint: impl Fn(&str) -> String) -> Result<(), Failure> {
        print(self.dress(io::stdout(), text, paint).as_bytes())
    }

    pub fn error(&self, error: &Error) {
        if !self.json || print_json(&error.json()).is_err() {
            _ = io::stderr().write_all(
                self.dress(io::stderr(), &error.text(), paint::error)
                    .as_bytes(),
            );
        }
    }

    fn dress<'a>(
        &self,
        stream: impl RawStream,
        text: &'a str,
        paint: impl Fn(&str) -> String,
    ) -> Cow<'a, str> {
        let is_terminal = stream.is_terminal();
        if self.color.unwrap_or_else(|| takes_color(stream)) {
            paint(&visible(text)).into()
        } else if is_terminal {
            visible(text).into()
        } else {
            text.into()
        }
    }
}

/// Whether this is a terminal that understands escape sequences, and `NO_COLOR` is not set.
fn takes_color(stream: impl RawStream) -> bool {
    if !stream.is_terminal() || AutoStream::choice(&stream) == ColorChoice::Never {
        return false;
    }
    // This turns on escape sequences in a Windows console.
    AutoStream::always_ansi(stream);
    true
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(bytes: &[u8]) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::io("write the output", &cause))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &Value) -> Result<(), Failure> {
    let text = if IsTerminal::is_terminal(&io::stdout()) {
        visible(&format!("{value:#}\n"))
    } else {
        format!("{value}\n")
    };
    print(text.as_bytes())
}

/// Spells out each character that could steer a terminal or reorder what it shows, in a way that JSON reads back.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (offset, c) in text.char_indices() {
        let is_layout = c == '\n' || c == '\t' || text[offset..].starts_with("\r\n");
        if (c.is_control() && !is_layout)
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            _ = write!(shown, "\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}
