//! What a tool is: one argument struct that yields its schema, its help and its behaviour.

use std::fmt;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::context::Context;
use super::schema::{Schemas, WORK_TREE};
use crate::base::error::{Error, Result};
use crate::reply::{Body, Call, Output, Page};

pub(crate) const TOOLSETS: [&str; 4] = ["read", "review", "stage", "history"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Reads,
    /// Writes, and takes nothing out of the work tree or the history.
    Adds,
    /// Replaces content or commits, which only the journal then has.
    Replaces,
}

pub(crate) struct Info {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// One of [`TOOLSETS`].
    pub toolset: &'static str,
    pub effect: Effect,
    /// What a model reads in every conversation, so a sentence or two.
    pub description: &'static str,
}

/// Implemented by a tool's argument struct. Its doc comment and those of its fields are the help and the reference.
pub(crate) trait Tool: DeserializeOwned + JsonSchema {
    const INFO: Info;

    fn run(self, cx: &Context) -> Result<Page<impl Body>>;
}

/// The definition of one tool.
pub struct ToolSpec {
    info: Info,
    /// Derived on first use, since a call from the command line needs only its own.
    schemas: OnceLock<Schemas>,
    derive: fn() -> Schemas,
    run: fn(&Context) -> Result<Output>,
}

impl ToolSpec {
    pub(crate) const fn of<T: Tool>() -> Self {
        Self {
            info: T::INFO,
            schemas: OnceLock::new(),
            derive: Schemas::of::<T>,
            run: run::<T>,
        }
    }

    pub(crate) fn run(&self, cx: &Context) -> Result<Output> {
        (self.run)(cx)
    }

    fn schemas(&self) -> &Schemas {
        self.schemas.get_or_init(self.derive)
    }

    /// The name to call it by.
    pub fn name(&self) -> &'static str {
        self.info.name
    }

    /// Other names that it answers to.
    pub fn aliases(&self) -> &'static [&'static str] {
        self.info.aliases
    }

    /// `read`, `review`, `stage` or `history`.
    pub fn toolset(&self) -> &'static str {
        self.info.toolset
    }

    /// A short description, for a model.
    pub fn description(&self) -> &'static str {
        self.info.description
    }

    /// The flat JSON schema of its arguments, for a model.
    pub fn input_schema(&self) -> &Value {
        &self.schemas().wire
    }

    /// The full description in Markdown, for people.
    pub fn help(&self) -> &str {
        &self.schemas().help
    }

    /// The schema for people. It describes every argument, and has the few that mainly the command line needs.
    pub fn documented_schema(&self) -> &Value {
        &self.schemas().documented
    }

    /// Whether it changes nothing.
    pub fn is_read_only(&self) -> bool {
        self.info.effect == Effect::Reads
    }

    /// Whether it can take content out of the work tree or commits off a branch.
    pub fn is_destructive(&self) -> bool {
        self.info.effect == Effect::Replaces
    }
}

impl fmt::Debug for ToolSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolSpec")
            .field("name", &self.info.name)
            .finish_non_exhaustive()
    }
}

fn run<T: Tool>(cx: &Context) -> Result<Output> {
    let tool = T::deserialize(&cx.arguments.values).map_err(|cause| {
        Error::invalid(
            format!("Bad arguments: {cause}."),
            "Follow the tool's schema.",
        )
    })?;
    let mut page = tool.run(cx)?.note(cx.placement.note.clone());
    if let (Some(next), Some(folder)) = (&mut page.next, &cx.placement.work_tree) {
        next.arguments
            .insert(WORK_TREE.into(), folder.as_str().into());
    }
    if let Some(wording) = &cx.wording {
        page.reword(wording.as_ref());
    }
    let warnings = cx.arguments.warnings.iter().cloned();
    let warnings: Vec<_> = warnings.map(|warning| cx.worded(warning)).collect();
    let mut output = Output::new(&page, &warnings)?;
    if let Some(root) = &cx.placement.named_root {
        output.name_work_tree(root, &cx.worded(cx.placement.heading()));
    }
    Ok(output)
}

impl<T: Tool + Serialize + Default> Call for T {
    const TOOL: &'static str = T::INFO.name;
}
