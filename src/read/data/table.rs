//! The shape of a table in CSV or TSV: how many rows it has, and its columns with their types.
//!
//! Neither the delimiter nor the header's line is fixed. Spreadsheets save with semicolons where the comma is a decimal
//! mark, and people put a title or comments above the header. The first lines decide both.

use std::collections::HashMap;
use std::io::Read;

use csv::{ByteRecord, ReaderBuilder};

use super::Malformed;
use super::ends::FileEnds;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::wording::{clip, count};
use crate::source::FileText;

/// Where two fit equally well, the later one is taken.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const SAMPLE_BYTES: u64 = 64 << 10;
const SAMPLE_RECORDS: usize = 50;
const MOST_COLUMNS: usize = 100;

/// One way to read a table.
#[derive(Clone, Copy)]
struct TableLayout {
    delimiter: u8,
    /// Whether a field that opens with `"` runs to the next one. In many TSV files, a quote is just a character.
    has_quoting: bool,
    columns: usize,
}

struct Table {
    has_preamble: bool,
    columns: Vec<Column>,
    rows: usize,
    /// The first row that has a line break inside a quoted field.
    first_long_row: Option<usize>,
}

struct Column {
    name: String,
    numbers: usize,
    empty: usize,
}

pub(super) fn shapes(text: &FileText, control: &Control) -> Result<Result<Vec<String>, Malformed>> {
    let ends = FileEnds::of(text, control, |_, _| {})?;
    let mut sample = Vec::new();
    // The pass above has met any failure to read.
    _ = text
        .reader(control)?
        .take(SAMPLE_BYTES)
        .read_to_end(&mut sample);
    let layout = TableLayout::of(&sample);
    let mut table = layout.read(text.reader(control)?);
    // A stray quote swallows the rows after it. If each line is a whole row as it stands, no quote is meant as one.
    if !table
        .as_ref()
        .is_ok_and(|table| table.first_long_row.is_none())
        && let Ok(by_lines) = (TableLayout {
            has_quoting: false,
            ..layout
        })
        .read(text.reader(control)?)
        && layout.columns > 1
    {
        table = Ok(by_lines);
    }
    control.check()?;
    Ok(table.map(|table| {
        let shape = |columns, lines| format!("{}\n{}", table.describe(columns), ends.text(lines));
        vec![
            shape(MOST_COLUMNS, 4),
            shape(MOST_COLUMNS, 2),
            shape(20, 2),
            shape(5, 0),
        ]
    }))
}

impl TableLayout {
    /// The layout under which the most lines of `sample` have one number of fields. A table of one column has none.
    fn of(sample: &[u8]) -> Self {
        let mut best = Self {
            delimiter: b',',
            has_quoting: true,
            columns: 1,
        };
        let mut best_agreement = 0;
        for delimiter in DELIMITERS {
            for has_quoting in [false, true] {
                let layout = Self {
                    delimiter,
                    has_quoting,
                    columns: 0,
                };
                let mut reader = layout.reader(sample);
                let records = reader
                    .byte_records()
                    .flatten()
                    .filter(|record| !is_comment(record));
                let widths: Vec<_> = records
                    .take(SAMPLE_RECORDS)
                    .map(|record| record.len())
                    .collect();
                let mut counts = HashMap::<usize, usize>::new();
                for width in &widths {
                    *counts.entry(*width).or_default() += 1;
                }
                let Some((columns, agreeing)) = counts
                    .into_iter()
                    .max_by_key(|(width, count)| (*count, *width))
                else {
                    continue;
                };
                if columns > 1 && agreeing >= best_agreement {
                    best = Self {
                        delimiter,
                        has_quoting: true,
                        columns,
                    };
                    best_agreement = agreeing;
                }
            }
        }
        best
    }

    fn reader<R: Read>(self, input: R) -> csv::Reader<R> {
        let mut builder = ReaderBuilder::new();
        builder
            .delimiter(self.delimiter)
            .quoting(self.has_quoting)
            .has_headers(false)
            .flexible(true);
        builder.from_reader(input)
    }

    fn read(self, input: impl Read) -> Result<Table, Malformed> {
        let mut reader = self.reader(input);
        let mut table: Option<Table> = None;
        let mut record = ByteRecord::new();
        while reader
            .read_byte_record(&mut record)
            .map_err(|cause| cause.to_string())?
        {
            let is_blank = record.iter().all(|field| field.trim_ascii().is_empty());
            match &mut table {
                _ if is_blank => {}
                None if self.is_header(&record) => table = Some(Table::under(&record)),
                None => {}
                Some(table) if record.len() == self.columns => table.add(&record, self.delimiter),
                Some(_) if is_comment(&record) => {}
                Some(table) => {
                    return Err(format!(
                        "row {} has {}, and the header has {}",
                        table.rows + 1,
                        count(record.len(), "field"),
                        self.columns
                    ));
                }
            }
        }
        table.ok_or_else(|| "no line is a header".to_owned())
    }

    /// A spreadsheet pads its title to the table's width, so the right number of fields is not enough.
    fn is_header(self, record: &ByteRecord) -> bool {
        let is_title = self.columns > 1
            && record
                .iter()
                .skip(1)
                .all(|field| field.trim_ascii().is_empty());
        record.len() == self.columns && !is_title && !is_comment(record)
    }
}

/// `# exported on Monday`. A header may be `#id` or `#`, with no space after the mark.
fn is_comment(record: &ByteRecord) -> bool {
    match record.get(0) {
        Some([b'#', b' ' | b'#', ..]) => true,
        Some([b'#', ..]) => record.len() == 1,
        _ => false,
    }
}

impl Table {
    fn under(header: &ByteRecord) -> Self {
        let column = |name| Column {
            name: String::from_utf8_lossy(name).into_owned(),
            numbers: 0,
            empty: 0,
        };
        Self {
            has_preamble: header
                .position()
                .is_some_and(|position| position.record() > 0),
            columns: header.iter().map(column).collect(),
            rows: 0,
            first_long_row: None,
        }
    }

    fn add(&mut self, row: &ByteRecord, delimiter: u8) {
        self.rows += 1;
        if self.first_long_row.is_none() && row.as_slice().contains(&b'\n') {
            self.first_long_row = Some(self.rows);
        }
        for (column, value) in self.columns.iter_mut().zip(row) {
            if value.is_empty() {
                column.empty += 1;
            } else if is_number(value, delimiter) {
                column.numbers += 1;
            }
        }
    }

    /// `90 rows, 2 columns: name (text), age (number, 3 empty)`, with at most `shown` columns.
    fn describe(&self, shown: usize) -> String {
        let mut named: Vec<_> = self
            .columns
            .iter()
            .take(shown)
            .map(|column| column.describe(self.rows))
            .collect();
        if self.columns.len() > shown {
            named.push("…".to_owned());
        }
        let mut out = format!(
            "{}, {}: {}",
            count(self.rows, "row"),
            count(self.columns.len(), "column"),
            named.join(", ")
        );
        if self.has_preamble {
            out += "\nthe header has other lines above it";
        }
        if let Some(row) = self.first_long_row {
            out += &format!("\nsome quoted fields span lines, the first in row {row}");
        }
        out
    }
}

impl Column {
    fn describe(&self, rows: usize) -> String {
        let is_numeric = self.numbers > 0 && self.numbers + self.empty == rows;
        let mut about = if is_numeric { "number" } else { "text" }.to_owned();
        if self.empty > 0 {
            about += &format!(", {} empty", self.empty);
        }
        let name = clip(&self.name, 60);
        // Commas part the columns in the reply too.
        if name.contains(',') {
            return format!("{name:?} ({about})");
        }
        format!("{} ({about})", name.escape_debug())
    }
}

fn is_number(value: &[u8], delimiter: u8) -> bool {
    let Ok(text) = str::from_utf8(value.trim_ascii()) else {
        return false;
    };
    let has_decimal_comma =
        || delimiter != b',' && text.replacen(',', ".", 1).parse::<f64>().is_ok();
    text.parse::<f64>().is_ok() || has_decimal_comma()
}
