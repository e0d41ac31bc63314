//! A data file that is too long to read as text: its shape, and how to ask for a part.

use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeSeed;
use serde_json::value::RawValue;

use super::json_shape::{At, Learn, Shape};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::matcher::{MatchOptions, Matcher};
use crate::base::path::RelPath;
use crate::base::wording::{clip, count, put};
use crate::reply::{Body, Budget, Page, Pager, Position};
use crate::source::{Text, Workspace};

const LINE_CHARS: usize = 200;
const MOST_LINES: usize = 10;
const MOST_COLUMNS: usize = 100;
/// The levels and the keys of each object that a shape shows, from the most detail to the least.
const DETAILS: [(usize, usize); 8] = [
    (8, 60),
    (4, 60),
    (3, 30),
    (2, 60),
    (2, 15),
    (1, 60),
    (1, 10),
    (0, 0),
];
const BY_LINES: &str = "For a part, give `start_line` and `end_line`, or `pattern`.";

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Json,
    JsonLines,
    Csv,
    Log,
    Notebook,
}

impl Format {
    pub fn of(path: &RelPath) -> Option<Self> {
        let name = path.folder_and_name().1.to_ascii_lowercase();
        // A rotated log ends in a number.
        let mut endings = name
            .rsplit(|byte| *byte == b'.')
            .skip_while(|part| part.iter().all(u8::is_ascii_digit));
        Some(match endings.next().filter(|_| endings.next().is_some())? {
            b"json" | b"geojson" | b"har" => Self::Json,
            b"jsonl" | b"ndjson" => Self::JsonLines,
            b"csv" | b"tsv" => Self::Csv,
            b"log" => Self::Log,
            b"ipynb" => Self::Notebook,
            _ => return None,
        })
    }
}

#[derive(Serialize)]
pub(crate) struct DataPage {
    path: RelPath,
    format: Format,
    size: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    shape: String,
    /// The text of the value at a pointer.
    #[serde(skip_serializing_if = "String::is_empty")]
    content: String,
}

pub(crate) struct DataReader<'a> {
    pub workspace: &'a Workspace,
    pub path: &'a RelPath,
    pub text: &'a Text,
    pub pager: &'a Pager<'a, Position>,
}

/// Why a file is not in the format that its name says.
pub(crate) type Malformed = String;

impl DataReader<'_> {
    pub fn shape(&self, format: Format) -> Result<Result<Page<DataPage>, Malformed>> {
        let shapes = match format {
            Format::Json | Format::Notebook => self
                .json_shape(&[])?
                .map(|shape| shape_texts(&shape, "top")),
            Format::JsonLines => self.json_lines()?,
            Format::Csv => self.table()?,
            Format::Log => Ok(self.log()?),
        };
        let note = match format {
            Format::Json => {
                "This is its shape. For a part, give `pointer`, such as /key/0, or `pattern`."
                    .to_owned()
            }
            _ => format!("This is its shape. {BY_LINES}"),
        };
        let page_of = |shape| {
            self.pager.before_whole(
                self.page(format, shape, String::new()).note(note.clone()),
                Position::line(1),
            )
        };
        Ok(shapes.map(|shapes| richest(self.pager.summary_budget(), shapes, page_of)))
    }

    /// The value at a JSON Pointer, or its shape if it does not fit.
    pub fn part(&self, pointer: &str) -> Result<Page<DataPage>> {
        let steps = pointer
            .strip_prefix('/')
            .unwrap_or(pointer)
            .split('/')
            .filter(|_| pointer != "/");
        let steps: Vec<_> = steps
            .map(|step| step.replace("~1", "/").replace("~0", "~"))
            .collect();
        let missing = |cause: String| {
            let message = format!(
                "{} has no value at {:?}{cause}.",
                self.path,
                clip(pointer, 100)
            );
            ErrorKind::NotFound.error(message, "Write keys and indexes from 0 as /items/0/name. A shorter `pointer` shows what there is.")
        };
        let shape = self
            .json_shape(&steps)?
            .map_err(|cause| missing(format!(": {cause}")))?;
        if shape.seen == 0 {
            return Err(missing(String::new()));
        }
        let budget = self.pager.brief().unwrap_or(self.pager.budget);
        if shape.bytes <= budget.most_bytes() / 10 {
            let raw = self
                .stream(At {
                    steps: &steps,
                    seed: PhantomData::<Box<RawValue>>,
                })?
                .ok()
                .flatten();
            let whole = raw.map(|raw| self.page(Format::Json, String::new(), format!("{raw}\n")));
            if let Some(page) = budget.first_fitting(whole) {
                return Ok(page);
            }
        }
        let note = "The value is long, so this is its shape. Give a longer `pointer`, or a larger `max_tokens`.";
        let page_of = |shape| {
            self.page(Format::Json, shape, String::new())
                .note(note.to_owned())
        };
        Ok(richest(
            self.pager.summary_budget(),
            shape_texts(&shape, &clip(pointer, 100)),
            page_of,
        ))
    }

    fn page(&self, format: Format, shape: String, content: String) -> Page<DataPage> {
        Page::new(DataPage {
            path: self.path.clone(),
            format,
            size: self.text.size(),
            shape,
            content,
        })
    }

    fn stream<S: for<'de> DeserializeSeed<'de, Value = V>, V>(
        &self,
        seed: S,
    ) -> Result<Result<V, Malformed>> {
        let mut input =
            serde_json::Deserializer::from_reader(self.text.reader(&self.workspace.control)?);
        let value = seed
            .deserialize(&mut input)
            .and_then(|value| input.end().map(|()| value));
        self.workspace.control.check()?;
        Ok(value.map_err(|cause| clip(&cause.to_string(), LINE_CHARS).into_owned()))
    }

    fn json_shape(&self, steps: &[String]) -> Result<Result<Shape, Malformed>> {
        let mut shape = Shape::default();
        let read = self.stream(At {
            steps,
            seed: Learn {
                shape: &mut shape,
                nodes: &mut 0,
            },
        })?;
        Ok(read.map(|_| shape))
    }

    fn json_lines(&self) -> Result<Result<Vec<String>, Malformed>> {
        let (mut shape, mut nodes) = (Shape::default(), 0);
        let mut input =
            serde_json::Deserializer::from_reader(self.text.reader(&self.workspace.control)?);
        while input.end().is_err() {
            if let Err(cause) = (Learn {
                shape: &mut shape,
                nodes: &mut nodes,
            })
            .deserialize(&mut input)
            {
                return Ok(Err(cause.to_string()));
            }
        }
        let (ends, heading) = (self.ends()?, count(shape.seen, "record"));
        Ok(Ok(shape_texts(&shape, &heading)
            .into_iter()
            .flat_map(|shape| [shape.clone() + &ends.text(1), shape])
            .collect()))
    }

    fn table(&self) -> Result<Result<Vec<String>, Malformed>> {
        let ends = self.ends()?;
        let header = ends.first.first().map_or("", String::as_str);
        // Spreadsheets save with semicolons where the comma is a decimal mark.
        let delimiter = *b"|\t;,"
            .iter()
            .max_by_key(|mark| header.bytes().filter(|byte| byte == *mark).count())
            .unwrap_or(&b',');
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .from_reader(self.text.reader(&self.workspace.control)?);
        let names = reader.headers().cloned().unwrap_or_default();
        // For each column, how many of its values are numbers, and how many are empty.
        let (mut tallies, mut rows, mut record) =
            (vec![[0; 2]; names.len()], 0, csv::StringRecord::new());
        loop {
            match reader.read_record(&mut record) {
                Ok(true) => rows += 1,
                Ok(false) => break,
                Err(cause) => return Ok(Err(cause.to_string().replacen("CSV error: ", "", 1))),
            }
            for ([numbers, empty], value) in tallies.iter_mut().zip(&record) {
                *numbers += usize::from(value.trim().parse::<f64>().is_ok());
                *empty += usize::from(value.is_empty());
            }
        }
        let columns = names.iter().zip(&tallies).map(|(name, [numbers, empty])| {
            let kind = if *numbers > 0 && numbers + empty == rows {
                "number"
            } else {
                "text"
            };
            let empty = if *empty > 0 {
                format!(", {empty} empty")
            } else {
                String::new()
            };
            format!("{} ({kind}{empty})", clip(name, 60).escape_debug())
        });
        let columns: Vec<_> = columns.take(MOST_COLUMNS).collect();
        let text = |(shown, lines): (usize, usize)| {
            let more = if names.len() > shown { ", …" } else { "" };
            let named = columns[..shown.min(columns.len())].join(", ");
            format!(
                "{}, {}: {named}{more}\n{}",
                count(rows, "row"),
                count(names.len(), "column"),
                ends.text(lines)
            )
        };
        Ok(Ok([(MOST_COLUMNS, 4), (MOST_COLUMNS, 2), (20, 2), (5, 0)]
            .map(text)
            .into()))
    }

    fn log(&self) -> Result<Vec<String>> {
        let mut levels = String::new();
        for pattern in ["error|fatal|panic|exception|fail", "warn"] {
            let matcher = Matcher::with(
                "pattern",
                pattern,
                MatchOptions {
                    ignore_case: true,
                    ..MatchOptions::default()
                },
            )?;
            let (mut lines, mut first, mut last) = (0, 0, 0);
            self.text.search(
                &matcher,
                &(1..=usize::MAX),
                &self.workspace.control,
                |hit| {
                    (lines, first, last) = (
                        lines + 1,
                        if lines == 0 { hit.line } else { first },
                        hit.line,
                    );
                },
            )?;
            if lines > 0 {
                put!(
                    levels,
                    "(?i){pattern} matches {}, from line {first} to {last}",
                    count(lines, "line")
                );
            }
        }
        let ends = self.ends()?;
        Ok([MOST_LINES, 5, 2, 0]
            .map(|lines| {
                format!(
                    "{}\n{levels}{}",
                    count(ends.total, "line"),
                    ends.text(lines)
                )
            })
            .into())
    }

    fn ends(&self) -> Result<Ends> {
        let failed = |cause| Error::io(format_args!("read {}", self.path), &cause);
        let (mut reader, mut ends, mut line) = (
            self.text.reader(&self.workspace.control)?,
            Ends::default(),
            Vec::new(),
        );
        while reader
            .by_ref()
            .take(5 * LINE_CHARS as u64)
            .read_until(b'\n', &mut line)
            .map_err(failed)?
            > 0
        {
            if !line.ends_with(b"\n") {
                reader.skip_until(b'\n').map_err(failed)?;
            }
            ends.total += 1;
            if ends.first.len() < MOST_LINES {
                ends.first.push(String::from_utf8_lossy(&line).into_owned());
            }
            ends.last.push_back(line);
            line = if ends.last.len() > MOST_LINES {
                ends.last.pop_front().unwrap_or_default()
            } else {
                Vec::new()
            };
            line.clear();
        }
        Ok(ends)
    }
}

/// The starts of the first and of the last lines of a text.
#[derive(Default)]
struct Ends {
    first: Vec<String>,
    last: VecDeque<Vec<u8>>,
    total: usize,
}

impl Ends {
    /// So many `lines` of each end, numbered.
    fn text(&self, lines: usize) -> String {
        let mut out = String::new();
        let mut row =
            |number: usize, line: &str| put!(out, "{number}:{}", clip(line.trim_end(), LINE_CHARS));
        (1..)
            .zip(&self.first)
            .take(lines)
            .for_each(|(number, line)| row(number, line));
        let last = (self.total + 1 - self.last.len()..).zip(&self.last);
        last.filter(|(number, _)| *number > lines && number + lines > self.total)
            .for_each(|(number, line)| row(number, &String::from_utf8_lossy(line)));
        out
    }
}

fn shape_texts(shape: &Shape, name: &str) -> Vec<String> {
    let text = |(levels, keys)| {
        let mut out = String::new();
        shape.write(&mut out, name, 0, levels, keys);
        out
    };
    DETAILS.map(text).into()
}

/// The page of the first of `shapes` that fits, or else of the last.
fn richest(
    budget: Budget,
    mut shapes: Vec<String>,
    page_of: impl Fn(String) -> Page<DataPage>,
) -> Page<DataPage> {
    let least = shapes.pop().unwrap_or_default();
    budget
        .first_fitting(shapes.into_iter().map(&page_of))
        .unwrap_or_else(|| page_of(least))
}

impl Body for DataPage {
    fn write(&self, out: &mut String) {
        put!(out, "{}, {}", self.path, count(self.size, "byte"));
        out.extend([&self.shape, &self.content].map(String::as_str));
    }
}
