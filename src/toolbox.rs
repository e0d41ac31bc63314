//! The way in: finds the tool, reads its arguments, runs it, and holds every reply and error to its budget.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;

use crate::base::control::Control;
use crate::base::conversation::Caller;
use crate::base::error::{Error, ErrorKind, Result, retrying};
use crate::base::message::{Wording, argument, message, tool_named};
use crate::base::options::{Options, ReplyLimit};
use crate::base::wording::clip;
use crate::conversation::identify;
use crate::reply::{Budget, MAX_REPLY_BYTES, Output};
use crate::source::work_trees::LinkedWorkTrees;
use crate::source::{self, Workspace};
use crate::tools::REGISTRY;
use crate::tools::spec::arguments::{self, Arguments, nearest};
use crate::tools::spec::placement::{self, Circumstances, InWorkTree};
use crate::tools::spec::{Context, TOOLSETS, ToolSpec, WORK_TREE};

/// The tools, serving one folder. Clones share their caches, and calls may run on many threads at once.
#[derive(Clone)]
pub struct Toolbox {
    workspace: Workspace,
    limit: ReplyLimit,
    wording: Option<Arc<dyn Wording>>,
    /// The `work_tree` of a call that names none.
    work_tree: Option<String>,
    serving_since: Option<SystemTime>,
    caller: Caller,
}

impl Toolbox {
    /// Serves `root`. Nothing outside it is read or written.
    pub fn new(root: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        Self::of_workspace(Workspace::open(root.as_ref(), options)?)
    }

    /// Serves the work tree that git would use in `folder`. Unlike [`Toolbox::new`], it follows this process's
    /// `GIT_DIR`, `GIT_WORK_TREE` and `GIT_INDEX_FILE`, as a command in a shell or a hook should.
    pub fn discover(folder: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        Self::of_workspace(Workspace::discover(folder.as_ref(), options)?)
    }

    fn of_workspace(workspace: Workspace) -> Result<Self> {
        let options = workspace.options();
        if let Some(unknown) = options
            .toolsets
            .iter()
            .find(|name| !TOOLSETS.contains(&name.as_str()))
        {
            let hint = format!("Pick from {}.", TOOLSETS.join(", "));
            return Err(Error::invalid(
                format!("There is no toolset {unknown:?}."),
                hint,
            ));
        }
        if [
            options.max_read_lines,
            options.max_diff_lines,
            options.max_tokens,
        ]
        .contains(&0)
        {
            return Err(Error::invalid(
                "A limit on lines or tokens is 0.",
                "Set it to 1 or more.",
            ));
        }
        Ok(Self {
            workspace,
            limit: ReplyLimit::default(),
            wording: None,
            work_tree: None,
            serving_since: None,
            caller: Caller::default(),
        })
    }

    /// The usual root: the top of the git work tree around `folder`, or else `folder`.
    pub fn find_root(folder: impl AsRef<Path>) -> PathBuf {
        source::find_root(folder.as_ref())
    }

    /// The same toolbox for a client that cuts long replies itself. It pages first, explicit ranges included.
    #[must_use]
    pub fn limited(&self, limit: ReplyLimit) -> Self {
        Self {
            limit,
            ..self.clone()
        }
    }

    /// The same toolbox for a front end that has its own names for tools and arguments, as a command line has.
    #[must_use]
    pub fn worded(&self, wording: impl Wording + 'static) -> Self {
        Self {
            wording: Some(Arc::new(wording)),
            ..self.clone()
        }
    }

    /// The same toolbox for the calls of one conversation, or of whichever one the hooks announce.
    #[must_use]
    pub fn called_by(&self, caller: Caller) -> Self {
        Self {
            caller,
            ..self.clone()
        }
    }

    /// The same toolbox for a server that started at `start`, and whose agent may since have moved to another work tree.
    ///
    /// Where there are several, each reply names the one that it used. With [`Options::linked_work_trees`], a write
    /// that does not say which it means is refused once another one has been made or changed.
    #[must_use]
    pub fn serving_since(&self, start: SystemTime) -> Self {
        Self {
            serving_since: Some(start),
            ..self.clone()
        }
    }

    /// The same toolbox for calls that all have this `work_tree`, and the folder that their paths then count from.
    pub fn in_work_tree(&self, folder: &str) -> Result<(Self, PathBuf), Error> {
        let entered = placement::named_work_tree(&self.workspace, folder)
            .map_err(|error| finish(error, &self.wording, self.budget(None)))?;
        let toolbox = Self {
            work_tree: Some(folder.to_owned()),
            ..self.clone()
        };
        Ok((toolbox, entered.root().path().to_owned()))
    }

    /// The folder that it serves, with symlinks resolved.
    pub fn root(&self) -> &Path {
        self.workspace.root().path()
    }

    /// Every tool there is, whatever the settings.
    pub fn all_specs() -> impl Iterator<Item = &'static ToolSpec> {
        REGISTRY.iter()
    }

    /// The tools that the settings offer.
    pub fn specs(&self) -> impl Iterator<Item = &'static ToolSpec> {
        Self::all_specs().filter(|spec| self.check_offered(spec).is_ok())
    }

    /// Runs a tool. `arguments` is a JSON object, read as leniently as models need.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Output, Error> {
        self.call_with(tool, arguments, &Control::default())
    }

    /// Runs a tool under a handle that can cancel it and hear its progress.
    pub fn call_with(
        &self,
        tool: &str,
        arguments: Value,
        control: &Control,
    ) -> Result<Output, Error> {
        let usual_budget = self.budget(None);
        let as_sent = arguments.clone();
        let read = self.find(tool).and_then(|spec| {
            let schema = spec.documented_schema();
            let writes = !spec.is_read_only();
            Ok((
                spec,
                arguments::normalize(spec.name(), schema, writes, arguments)?,
            ))
        });
        let (spec, arguments) = read.map_err(|error| finish(error, &self.wording, usual_budget))?;
        let max_tokens = arguments.values.get("max_tokens").and_then(Value::as_u64);
        let max_tokens = max_tokens.map(|tokens| tokens as usize);
        let budget = self.budget(max_tokens);
        let cx = self
            .context(spec, arguments, &as_sent, control)
            .map_err(|error| finish(error, &self.wording, budget))?;
        let output = if spec.is_read_only() {
            retrying(|| spec.run(&cx)).and_then(|output| {
                // An explicit range of lines comes back whole, unless the call or a setting gives it a budget.
                let has_range = ["start_line", "end_line"]
                    .iter()
                    .any(|bound| cx.arguments.values.contains_key(*bound));
                let is_exempt = has_range && cx.range_budget(max_tokens).is_none();
                check_size(&output, (!is_exempt).then_some(budget))?;
                Ok(output)
            })
        } else {
            // A write tries again under its own lock. Once it has happened its reply must stand, so it fits its own.
            spec.run(&cx)
        };
        output.map_err(|error| {
            let mut notes = cx.arguments.warnings.clone();
            notes.extend([cx.placement.heading(), cx.placement.note.clone()]);
            notes.retain(|note| !note.is_empty());
            let error = cx
                .name_unstable_file(error)
                .with_call_to_go_on(spec.name(), &cx.arguments.values)
                .with_notes(notes);
            finish(error, &cx.wording, budget)
        })
    }

    fn budget(&self, max_tokens: Option<usize>) -> Budget {
        let usual = self.workspace.options().max_tokens;
        Budget::new(max_tokens.unwrap_or(usual), self.limit)
    }

    /// Finds the work tree that the call is about.
    fn context(
        &self,
        spec: &ToolSpec,
        mut arguments: Arguments,
        as_sent: &Value,
        control: &Control,
    ) -> Result<Context> {
        let only_reads_files = spec.toolset() == "read";
        let own = self.workspace.for_call(control, only_reads_files);
        let values = &mut arguments.values;
        let asks_git = !only_reads_files || values.contains_key("revision");
        // Finding the conversation starts git, which a plain read of a file is spared.
        let may_move = self.serving_since.is_some() && LinkedWorkTrees::may_exist(&own);
        let mut identity = None;
        if asks_git || may_move {
            identity = identify(&own, &self.caller, spec.name(), as_sent);
        }
        let own = own.in_conversation(identity.as_ref().map(|identity| identity.id.clone()));
        if let Some(folder) = &self.work_tree {
            values.entry(WORK_TREE).or_insert(folder.as_str().into());
        }
        let circumstances = Circumstances {
            writes: !spec.is_read_only() && values.get("list") != Some(&Value::Bool(true)),
            asks_git,
            serving_since: self.serving_since,
            identity: identity.as_ref(),
        };
        let (workspace, placement) = placement::place(&own, values, &circumstances)?;
        let mut wording = self.wording.clone();
        if let Some(work_tree) = placement.work_tree.clone() {
            wording = Some(Arc::new(InWorkTree {
                work_tree,
                front_end: wording,
            }));
        }
        Ok(Context {
            workspace,
            arguments,
            limit: self.limit,
            placement,
            wording,
        })
    }

    fn find(&self, tool: &str) -> Result<&'static ToolSpec> {
        let Some(spec) =
            Self::all_specs().find(|spec| spec.name() == tool || spec.aliases().contains(&tool))
        else {
            let tool = clip(tool, 60);
            let names: Vec<_> = self.specs().map(ToolSpec::name).collect();
            let hint = match nearest(&tool, names.iter().copied()) {
                Some(name) => format!("Did you mean {name}?"),
                None => format!("The tools are {}.", names.join(", ")),
            };
            return Err(ErrorKind::NotFound.error(format!("There is no tool {tool:?}."), hint));
        };
        self.check_offered(spec).map(|()| spec)
    }

    fn check_offered(&self, spec: &ToolSpec) -> Result<()> {
        let (options, name, toolset) = (self.workspace.options(), spec.name(), spec.toolset());
        if options.read_only && !spec.is_read_only() {
            let message = message!(
                "{} writes, and morsel runs with --read-only.",
                tool_named(name)
            );
            return Err(ErrorKind::Denied
                .error(message, "Ask the user to start morsel without --read-only."));
        }
        options.check_toolset(toolset, name)
    }
}

/// Puts an error in the front end's words, and within the budget.
fn finish(error: Error, wording: &Option<Arc<dyn Wording>>, budget: Budget) -> Error {
    match wording {
        Some(wording) => budget.fit_error(error.reworded(wording.as_ref())),
        None => budget.fit_error(error),
    }
}

/// The last guard against a flood: it trips when a budget is too small for even one entry and its `next`.
fn check_size(output: &Output, budget: Option<Budget>) -> Result<()> {
    if output.text().len() > MAX_REPLY_BYTES {
        return Err(ErrorKind::TooLarge.error(
            "The reply would pass the limit of 16 MiB.",
            "Ask for a smaller range.",
        ));
    }
    match budget {
        Some(budget) if !budget.fits(output.text()) => {
            let needed = budget.cost(output.text()).next_multiple_of(50) + 50;
            Err(Error::invalid(
                "The budget is too small for any page.",
                message!("Use {} or more.", argument("max_tokens").set_to(needed)),
            ))
        }
        _ => Ok(()),
    }
}

impl fmt::Debug for Toolbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toolbox")
            .field("root", &self.root())
            .finish_non_exhaustive()
    }
}
