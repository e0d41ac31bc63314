//! The kinds of reply that `read_file` has.

use serde::Serialize;

use super::page::FilePage;
use super::set::FileSet;
use crate::base::message::Message;
use crate::base::path::RelPath;
use crate::base::wording::put;
use crate::read::data::DataPage;
use crate::read::data::notebook::Cells;
use crate::read::definitions::DefinitionRow;
use crate::reply::{Body, Image, write_info};

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum ReadReply {
    One(FilePage),
    Several(FileSet),
    Image(Picture),
    Choices(Choices),
    Data(DataPage),
    Notebook(Cells),
}

/// The definitions that a symbol may mean, for the caller to pick from.
#[derive(Serialize)]
pub(crate) struct Choices {
    pub definitions: Vec<DefinitionRow>,
    pub total: usize,
}

#[derive(Serialize)]
pub(crate) struct Picture {
    path: RelPath,
    mime_type: &'static str,
    size: usize,
    #[serde(skip)]
    image: Image,
}

impl Picture {
    pub fn new(path: &RelPath, image: Image) -> Self {
        Self {
            path: path.clone(),
            mime_type: image.mime_type,
            size: image.bytes.len(),
            image,
        }
    }
}

impl Body for ReadReply {
    fn write(&self, out: &mut String) {
        self.write_with_info(out, "");
    }

    fn write_with_info(&self, out: &mut String, info: &str) {
        match self {
            Self::One(page) => return page.write_with_info(out, info),
            Self::Several(files) => files.write(out),
            Self::Choices(choices) => {
                for row in &choices.definitions {
                    put!(out, "{row} ({}): {}", row.span(), row.signature);
                }
            }
            Self::Data(data) => data.write(out),
            Self::Notebook(cells) => cells.write(out),
            Self::Image(picture) => {
                put!(
                    out,
                    "{} is {} of {} bytes.",
                    picture.path,
                    picture.image.description,
                    picture.size
                );
            }
        }
        write_info(out, info);
    }

    fn messages(&mut self) -> Vec<&mut Message> {
        match self {
            Self::One(page) => page.messages(),
            Self::Several(files) => files.messages(),
            _ => Vec::new(),
        }
    }

    fn has_fenced_content(&self) -> bool {
        true
    }

    fn image(&self) -> Option<&Image> {
        match self {
            Self::Image(picture) => Some(&picture.image),
            _ => None,
        }
    }
}
