//! The MCP handler: what the server offers, and each call's cancellation and progress.

use std::sync::Arc;
use std::time::Duration;

use morsel::{Control, ToolSpec};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, Prompt, PromptMessage, Role,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, watch};
use tokio::time::{Instant, interval_at};

use super::call::{self, ToolCall};
use super::project::ServedProject;
use super::{limits, request};
use crate::common::skills::{SKILLS, Skill};
use crate::common::{definitions, habits};

/// More calls than this wait their turn.
const MAX_RUNNING_CALLS: u32 = 32;
const FIRST_PROGRESS: Duration = Duration::from_millis(250);
const LATER_PROGRESS: Duration = Duration::from_secs(1);

/// The tools that every task needs. Claude Code hides the others behind a search.
const ALWAYS_LOADED: [&str; 6] = [
    "read_file",
    "grep_files",
    "find_code",
    "git_diff",
    "git_list_patches",
    "git_commit",
];

type RpcContext = RequestContext<RoleServer>;

#[derive(Clone)]
pub struct Server {
    project: Arc<ServedProject>,
    json: bool,
    turns: Arc<Semaphore>,
}

impl Server {
    pub fn new(project: ServedProject, json: bool) -> Self {
        Self {
            project: Arc::new(project),
            json,
            turns: Arc::new(Semaphore::new(MAX_RUNNING_CALLS as usize)),
        }
    }

    /// Waits for the running calls, so that the process never ends in the middle of a write.
    pub async fn finish(&self) {
        _ = self.turns.acquire_many(MAX_RUNNING_CALLS).await;
    }

    fn offers(&self, tool: &str) -> bool {
        self.project.own.specs().any(|spec| spec.name() == tool)
    }

    fn skills(&self) -> impl Iterator<Item = &'static Skill> {
        SKILLS.iter().filter(|skill| self.offers(skill.tool))
    }

    async fn run(
        &self,
        call: ToolCall,
        step: watch::Receiver<String>,
        cx: &RpcContext,
    ) -> Option<CallToolResult> {
        let _cancel = CancelOnDrop(call.control.clone());
        let turn = self.turns.clone().acquire_owned().await.ok()?;
        let mut running = tokio::task::spawn_blocking(move || (call.run(), turn).0);
        let Some(token) = cx.meta.get_progress_token() else {
            return running.await.ok();
        };
        let mut ticks = interval_at(Instant::now() + FIRST_PROGRESS, LATER_PROGRESS);
        let mut sent = 0.0;
        loop {
            tokio::select! {
                result = &mut running => return result.ok(),
                _ = ticks.tick() => {
                    sent += 1.0;
                    let progress = ProgressNotificationParam::new(token.clone(), sent);
                    let progress = progress.with_message(step.borrow().clone());
                    _ = cx.peer.notify_progress(progress).await;
                }
            }
        }
    }
}

fn definition(spec: &ToolSpec) -> Value {
    let mut definition = definitions::mcp(spec);
    if ALWAYS_LOADED.contains(&spec.name()) {
        definition["_meta"] = json!({"anthropic/alwaysLoad": true});
    }
    definition
}

/// Ends the call and its git processes when nobody waits for it any more.
struct CancelOnDrop(Control);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_prompts()
                .enable_tools()
                .build(),
        )
        .with_server_info(Implementation::new("morsel", env!("CARGO_PKG_VERSION")))
        .with_instructions(habits::text(&self.project.own))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RpcContext,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_value(self.project.own.specs().map(definition).collect());
        tools
            .map(ListToolsResult::with_all_items)
            .map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RpcContext,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = self
            .skills()
            .map(|skill| Prompt::new(skill.name, Some(skill.description()), None));
        Ok(ListPromptsResult::with_all_items(prompts.collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RpcContext,
    ) -> Result<GetPromptResponse, ErrorData> {
        let Some(skill) = self.skills().find(|skill| skill.name == request.name) else {
            let names: Vec<_> = self.skills().map(|skill| skill.name).collect();
            return Err(ErrorData::invalid_params(
                format!("No such prompt. There are: {}.", names.join(", ")),
                None,
            ));
        };
        let message = PromptMessage::new_text(Role::User, skill.body());
        Ok(GetPromptResult::new(vec![message])
            .with_description(skill.description())
            .into())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        cx: RpcContext,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(spec) = definitions::find(&request.name) else {
            // The toolbox runs nothing for such a name, and words the error with the nearest one.
            let error = self.project.own.call(&request.name, Value::Null).err();
            return Err(ErrorData::invalid_params(
                error.map(|error| error.text()).unwrap_or_default(),
                None,
            ));
        };
        let toolbox = match self.project.toolbox(&cx).await {
            Ok(toolbox) => toolbox,
            Err(refusal) => return Ok(call::result(Err(refusal), self.json).into()),
        };
        let (report, step) = watch::channel(format!("running {}", spec.name()));
        let call = ToolCall {
            toolbox,
            spec,
            arguments: request::arguments(request.arguments),
            limit: cx
                .client_info()
                .map(|client| limits::of_client(&client.name))
                .unwrap_or_default(),
            json: self.json,
            control: Control::with_progress(move |step| _ = report.send(step.to_owned())),
        };
        let result = cx
            .ct
            .run_until_cancelled(self.run(call, step, &cx))
            .await
            .flatten();
        result
            .map(Into::into)
            .ok_or_else(|| ErrorData::internal_error("The call was cancelled.", None))
    }
}
