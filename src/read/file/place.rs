//! A path with a part of its file, as callers write it: `a.py`, `a.py:12`, `a.py:12-30` or `a.py:Pool.acquire`.

use std::fmt;

use crate::source::Source;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub path: String,
    pub part: Part,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Whole,
    /// The definition around this line.
    Line(usize),
    /// `12-30`, or `12-` for the rest of the file.
    Lines {
        start: usize,
        end: Option<usize>,
    },
    Symbol(String),
}

impl Place {
    /// A file whose name really has a colon wins over any reading of that colon.
    pub fn parse(source: &mut Source, given: &str) -> Self {
        Self::parse_with(given, |path| source.has(path))
    }

    /// The place, if `given` is a part of a file that exists, as `db.py:Pool` and `db.py:10-20` are.
    pub fn of_part(source: &mut Source, given: &str) -> Option<Self> {
        let place = Self::parse(source, given);
        let is_part = match &place.part {
            Part::Whole => false,
            // In `fs::read` and in Lua's `file:read`, a folder of that name is a coincidence.
            Part::Symbol(name) => place.path.contains(['.', '/']) && !name.starts_with(':'),
            Part::Line(_) | Part::Lines { .. } => true,
        };
        (is_part && source.has(&place.path)).then_some(place)
    }

    fn parse_with(given: &str, mut exists: impl FnMut(&str) -> bool) -> Self {
        let whole = Self {
            path: given.to_owned(),
            part: Part::Whole,
        };
        if !given.contains(':') || exists(given) {
            return whole;
        }
        let mut readings = Vec::new();
        for (colon, _) in given.match_indices(':').take(8) {
            if colon > 0 {
                readings.push(Self {
                    path: given[..colon].to_owned(),
                    part: Part::parse(&given[colon + 1..]),
                });
            }
        }
        // Where no file exists, the error should name the likeliest one, so that it can suggest near names.
        let looks_like_place =
            |place: &&Self| !matches!(place.part, Part::Symbol(_)) || place.path.contains('.');
        let found = readings.iter().rfind(|place| exists(&place.path));
        found
            .or_else(|| readings.iter().find(looks_like_place))
            .cloned()
            .unwrap_or(whole)
    }
}

impl Part {
    fn parse(text: &str) -> Self {
        // Compilers print `12:5:`, with a column.
        let text = text.trim_end_matches(':');
        if text.is_empty() {
            return Self::Whole;
        }
        let numbers: Result<Vec<usize>, _> = text.split(':').map(str::parse).collect();
        if let Ok([line] | [line, _]) = numbers.as_deref() {
            return Self::Line(*line);
        }
        if let Some((start, end)) = text.split_once(['-', ','])
            && let Ok(start) = start.parse()
            && (end.is_empty() || end.parse::<usize>().is_ok())
        {
            return Self::Lines {
                start,
                end: end.parse().ok(),
            };
        }
        Self::Symbol(text.to_owned())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        match &self.part {
            Part::Whole => Ok(()),
            Part::Line(line) => write!(f, ":{line}"),
            Part::Lines { start, end: None } => write!(f, ":{start}-"),
            Part::Lines {
                start,
                end: Some(end),
            } => write!(f, ":{start}-{end}"),
            Part::Symbol(name) => write!(f, ":{name}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colon_that_ends_a_file_s_name_begins_the_part() {
        let symbol = |name: &str| Part::Symbol(name.to_owned());
        for (given, path, part) in [
            ("a.rs", "a.rs", Part::Whole),
            ("a.rs:12", "a.rs", Part::Line(12)),
            ("a.rs:12:5:", "a.rs", Part::Line(12)),
            (
                "a.rs:12-30",
                "a.rs",
                Part::Lines {
                    start: 12,
                    end: Some(30),
                },
            ),
            (
                "a.rs:12-",
                "a.rs",
                Part::Lines {
                    start: 12,
                    end: None,
                },
            ),
            ("a.rs:Pool::new", "a.rs", symbol("Pool::new")),
            ("log:12", "log:12", Part::Whole),
            ("log:12:3", "log:12", Part::Line(3)),
            ("gone.rs:Pool::new", "gone.rs", symbol("Pool::new")),
            ("gone:7", "gone", Part::Line(7)),
            ("not:there", "not:there", Part::Whole),
        ] {
            let place = Place::parse_with(given, |path| ["a.rs", "log:12"].contains(&path));
            assert_eq!(
                place,
                Place {
                    path: path.to_owned(),
                    part
                },
                "{given}"
            );
        }
    }
}
