//! `read_file`: decides which kind of reply a call gets, and finds the files that it names.
//!
//! One text file goes to `reader`, which selects its lines and fits them to the budget. Several go to `set`, which
//! shares the budget among them. A long data file gives its shape instead (`read::data`), and an image comes as it is.

mod first_page;
mod folds;
mod lines;
mod page;
mod place;
mod reader;
mod related;
mod reply;
mod set;
mod spans;

use self::lines::FileReader;
pub(crate) use self::lines::ReadRequest;
pub(crate) use self::place::{Part, Place};
use self::reply::{Choices, Picture, ReadReply};
pub(crate) use self::set::Bookmarks;
use self::set::Wanted;
use super::data::{DataFormat, DataReader, Malformed, notebook};
use super::definitions::{Located, locate, the_one};
use crate::base::error::{Error, Result};
use crate::base::message::message;
use crate::base::path::RelPath;
use crate::base::wording::some_of;
use crate::reply::{Budget, Page, Pager, Position};
use crate::source::{FileText, Scope, Source, Workspace};

/// In a brief reply, up to so many definitions of one name are all read, if they have few lines between them.
const MAX_NAMESAKES: usize = 4;
const MAX_NAMESAKE_LINES: usize = 160;

/// One call of `read_file`.
pub(crate) struct ReadCall<'a> {
    pub workspace: &'a Workspace,
    pub request: ReadRequest<'a>,
    pub revision: Option<&'a str>,
    pub pointer: Option<&'a str>,
    pub cell: Option<usize>,
    /// `None` for a range that is the caller's own window, which comes back whole.
    pub budget: Option<Budget>,
    pub pager: Pager<'a, ReadRest>,
}

/// Where a read goes on.
pub(crate) enum ReadRest {
    /// In the one file. `found` is set if the call named only a symbol.
    At {
        position: Position,
        found: Option<FoundSymbol>,
    },
    /// At this cell of a notebook, counted from 1.
    Cell(usize),
    Paths(Bookmarks),
    Symbols(Bookmarks),
}

/// The file that has a symbol, and the name that finds it there.
#[derive(Clone)]
pub(crate) struct FoundSymbol {
    pub path: RelPath,
    pub name: String,
}

impl FoundSymbol {
    /// The name stays `symbol`, unless that also names the module, as `db.Pool` does.
    fn of(located: &Located, symbol: &str) -> Self {
        let name = if located.outline.find(symbol).is_empty() {
            located.outline.qualified_name(&located.definition)
        } else {
            symbol.to_owned()
        };
        Self {
            path: located.path.clone(),
            name,
        }
    }

    fn place(&self) -> Place {
        Place {
            path: self.path.to_argument(),
            part: Part::Symbol(self.name.clone()),
        }
    }
}

impl ReadCall<'_> {
    /// Reads the file at `path`. With a symbol, `path` may also be a folder to look in, or absent for the root.
    pub fn one(&self, source: &mut Source, path: Option<&str>) -> Result<Page<ReadReply>> {
        if let Some(given) = path {
            let resolved = source.resolve(given)?;
            if self.request.symbol.is_none() || !source.is_folder(&resolved)? {
                return self.file(source, &resolved, None);
            }
        }
        match self.request.symbol {
            Some(symbol) => self.by_name(source, path, symbol),
            None => Err(Error::invalid(
                message!("<read_file> needs `path`."),
                message!("Give `path`, `paths` for several files, or `symbol`."),
            )),
        }
    }

    /// Reads several places, such as `a.py`, `b.py:40-60` and `c.py:Pool`, in one budget.
    pub fn places(&self, source: &mut Source, places: Bookmarks) -> Result<Page<ReadReply>> {
        let mut wanted = Vec::new();
        for bookmark in places.0 {
            let place = Ok(Place::parse(source, &bookmark.given));
            wanted.push(Wanted { bookmark, place });
        }
        self.set(source, &wanted, ReadRest::Paths)
    }

    /// Reads several definitions, each of which is looked for in `paths`, in one budget.
    pub fn symbols(
        &self,
        source: &mut Source,
        symbols: Bookmarks,
        paths: &[String],
    ) -> Result<Page<ReadReply>> {
        let scope = Scope::new(self.workspace, self.revision, paths)?;
        let mut wanted = Vec::new();
        for bookmark in symbols.0 {
            let symbol = bookmark.given.as_str();
            if let Some(place) = Place::of_part(source, symbol) {
                wanted.push(Wanted {
                    bookmark,
                    place: Ok(place),
                });
                continue;
            }
            let found = match locate(self.workspace, &scope, symbol) {
                Ok(found) => found,
                Err(error) => {
                    wanted.push(Wanted {
                        bookmark,
                        place: Err(error),
                    });
                    continue;
                }
            };
            if let Some(one) = the_one(&found) {
                let place = Ok(FoundSymbol::of(one, symbol).place());
                wanted.push(Wanted { bookmark, place });
            } else if let Some(namesakes) = self.short_namesakes(&found, symbol) {
                wanted.extend(namesakes);
            } else {
                let place = Err(Error::invalid(
                    format!(
                        "{symbol:?} has several definitions: {}.",
                        some_of(found.iter().map(Located::row))
                    ),
                    message!("Give its whole name, or `paths` to look in."),
                ));
                wanted.push(Wanted { bookmark, place });
            }
        }
        self.set(source, &wanted, ReadRest::Symbols)
    }

    fn set(
        &self,
        source: &mut Source,
        wanted: &[Wanted],
        rest: fn(Bookmarks) -> ReadRest,
    ) -> Result<Page<ReadReply>> {
        let pager = self.pager.resuming(rest);
        let page = set::read(
            self.workspace,
            source,
            self.request,
            wanted,
            self.budget,
            &pager,
        )?;
        Ok(page.map(ReadReply::Several))
    }

    fn by_name(
        &self,
        source: &mut Source,
        folder: Option<&str>,
        symbol: &str,
    ) -> Result<Page<ReadReply>> {
        let folders: Vec<_> = folder.into_iter().map(str::to_owned).collect();
        let scope = Scope::new(self.workspace, self.revision, &folders)?;
        let found = locate(self.workspace, &scope, symbol)?;
        let Some(one) = the_one(&found) else {
            return match self.short_namesakes(&found, symbol) {
                Some(namesakes) => self.set(source, &namesakes, ReadRest::Symbols),
                None => Ok(self.choices(&found)),
            };
        };
        let page = self.file(source, &one.path, Some(&FoundSymbol::of(one, symbol)))?;
        let others: Vec<_> = found
            .iter()
            .map(|each| &each.path)
            .filter(|path| **path != one.path)
            .collect();
        if others.is_empty() {
            return Ok(page);
        }
        let note = format!("Also defined in {}.", some_of(others.iter()));
        if !self.pager.budget.fits(&format!("{}{note}\n", page.text())) {
            return Ok(page);
        }
        Ok(page.note(note))
    }

    /// All of `found`, if reading them costs less than the turn that asking which is meant would.
    fn short_namesakes(&self, found: &[Located], symbol: &str) -> Option<Vec<Wanted>> {
        self.pager.brief()?;
        let lines: usize = found.iter().map(|each| each.definition.line_count()).sum();
        if found.len() > MAX_NAMESAKES
            || lines > MAX_NAMESAKE_LINES
            || self.request.range.is_explicit()
        {
            return None;
        }
        // A read by symbol gives all its definitions in one file, so each file is wanted once.
        let in_files = found.chunk_by(|a, b| a.path == b.path);
        Some(
            in_files
                .map(|in_file| Wanted::from_start(FoundSymbol::of(&in_file[0], symbol).place()))
                .collect(),
        )
    }

    fn choices(&self, found: &[Located]) -> Page<ReadReply> {
        let rows: Vec<_> = found.iter().map(Located::row).collect();
        let total = rows.len();
        let budget = self.pager.brief().unwrap_or(self.pager.budget);
        budget.fill(total, |shown| {
            let definitions = rows[..shown].to_vec();
            Page::new(ReadReply::Choices(Choices { definitions, total })).note(message!(
                "Showing {} of {} definitions. Give one's `path` too, or its whole name.",
                shown,
                total
            ))
        })
    }

    fn file(
        &self,
        source: &mut Source,
        path: &RelPath,
        found: Option<&FoundSymbol>,
    ) -> Result<Page<ReadReply>> {
        let mut content = source.content(path)?;
        if let Some(image) = content.image(path)? {
            return Ok(Page::new(ReadReply::Image(Picture::new(path, image))));
        }
        let text = &content.text(path)?;
        let pager = self.pager.resuming(|position| ReadRest::At {
            position,
            found: found.cloned(),
        });
        let data = DataReader {
            workspace: self.workspace,
            path,
            text,
            pager: &pager,
        };
        if let Some(pointer) = self.pointer {
            return Ok(data.part(pointer)?.map(ReadReply::Data));
        }
        let mut reader = FileReader {
            workspace: self.workspace,
            request: self.request,
            path,
            text,
            budget: self.budget,
            brief: pager.brief(),
            pager: Some(&pager),
        };
        if let Some(found) = found {
            reader.request.symbol = Some(&found.name);
        }
        let cause = match self.as_data(&data)? {
            Some(Ok(page)) => return Ok(page),
            Some(Err(cause)) => cause,
            None => return Ok(reader.page()?.map(ReadReply::One)),
        };
        let note = format!("It is read as text, since it is malformed: {cause}.");
        let budget = pager.brief().unwrap_or(pager.budget);
        reader.budget = Some(budget.less(budget.cost(&note) + 2));
        Ok(reader.page()?.lead(note).map(ReadReply::One))
    }

    /// A notebook's cells, or the shape of a long data file. `None` where the file is to be read as text.
    fn as_data(&self, data: &DataReader) -> Result<Option<Result<Page<ReadReply>, Malformed>>> {
        let Some(format) = DataFormat::of(data.path) else {
            return Ok(None);
        };
        let is_brief = self.pager.brief().is_some() && self.request.is_for_whole_file();
        if format == DataFormat::Notebook && (is_brief || self.cell.is_some()) {
            let pager = self.pager.resuming(|offset| ReadRest::Cell(offset + 1));
            let offset = self.cell.unwrap_or(1) - 1;
            let cells = notebook::cells(self.workspace, data.path, data.text, offset, &pager)?;
            return Ok(Some(cells.map(|page| page.map(ReadReply::Notebook))));
        }
        if !is_brief || !self.is_too_long_as_text(format, data.text) {
            return Ok(None);
        }
        Ok(Some(
            data.shape(format)?.map(|page| page.map(ReadReply::Data)),
        ))
    }

    fn is_too_long_as_text(&self, format: DataFormat, text: &FileText) -> bool {
        let Some(whole) = text.as_str() else {
            return true;
        };
        // People write YAML by hand, and mostly read it in order to edit it, so it stays text for as long as source does.
        if format == DataFormat::Yaml {
            return whole.lines().count() > self.workspace.options().max_read_lines;
        }
        self.pager.brief().is_some_and(|brief| !brief.fits(whole))
    }
}
