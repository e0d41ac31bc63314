//! The folder that the server works in: a named one, the one it was started in, or the one that the client has open.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use morsel::{Caller, Error, ErrorKind, Options, Toolbox, Via};
use percent_encoding::percent_decode_str;
use rmcp::RoleServer;
use rmcp::service::RequestContext;

use crate::common::failure::Failure;
use crate::common::root;
use crate::common::settings::{self, Settings};

const PATIENCE: Duration = Duration::from_secs(10);

/// The keys of a call's `_meta` that name its conversation: morsel's own, for any client, and that of Codex.
const CONVERSATION_KEYS: [&str; 2] = ["morsel/conversation", "threadId"];

pub struct ServedProject {
    /// Has the tools on offer, even where its root is refused.
    pub own: Toolbox,
    /// The answer to a call where nobody named the root and it is too wide to serve.
    ///
    /// The server still starts then, because a client shows the model a tool's error, and not why a server ended.
    pub refusal: Option<Error>,
    options: Options,
    start: SystemTime,
    caller: Caller,
    /// Only a client that started the server may pick its folder. One on the network may not.
    asks_client: bool,
    /// The toolbox of the client's folder, kept for its caches.
    opened: Mutex<Option<Toolbox>>,
}

impl ServedProject {
    pub fn choose(settings: &Settings, json: bool, asks_client: bool) -> Result<Self, Failure> {
        let start = SystemTime::now();
        let folder = match &settings.root {
            Some(named) => named.clone(),
            None => root::unnamed(settings::current_folder()?),
        };
        let refusal = (settings.root.is_none() && root::is_too_wide(&folder)).then(|| {
            ErrorKind::Denied.error(
                format!("morsel was started in {folder:?}, which holds more than a project, so it serves nothing."),
                "Ask the user to open or start it in the project, or to add --root DIR to its command.",
            )
        });
        let mut options = settings.for_models(json);
        options.git_env.extend(passed_author());
        let mut caller = settings.caller(Via::Mcp);
        // A server on the network has many clients, and its variables are not theirs.
        if !asks_client {
            caller.inherited = None;
        }
        Ok(Self {
            own: Toolbox::new(folder, options.clone())?.serving_since(start),
            refusal,
            start,
            caller,
            options,
            asks_client,
            opened: Mutex::default(),
        })
    }

    /// The toolbox for one call.
    pub async fn toolbox(&self, cx: &RequestContext<RoleServer>) -> Result<Toolbox, Error> {
        let mut caller = self.caller.clone();
        if caller.named.is_none() {
            let mut ids = CONVERSATION_KEYS
                .iter()
                .filter_map(|key| cx.meta.get(*key)?.as_str());
            caller.named = ids
                .find(|id| settings::is_conversation_id(id))
                .map(String::from);
        }
        Ok(self.of_folder(cx).await?.called_by(caller))
    }

    /// Where the client picks the folder it is asked each time, since its window may get another.
    async fn of_folder(&self, cx: &RequestContext<RoleServer>) -> Result<Toolbox, Error> {
        let Some(refusal) = &self.refusal else {
            return Ok(self.own.clone());
        };
        if !self.asks_client {
            return Err(refusal.clone());
        }
        let folder = open_folder(cx).await.ok_or_else(|| refusal.clone())?;
        let mut opened = self.opened.lock().expect("no holder panics");
        let toolbox = match opened.take() {
            Some(toolbox) if toolbox.root() == folder => toolbox,
            _ => Toolbox::new(folder, self.options.clone())?.serving_since(self.start),
        };
        Ok(opened.insert(toolbox).clone())
    }
}

/// Gemini CLI drops the variables with `AUTH` in their names. Its entry passes these under other names, since it
/// makes an unset one empty, and git refuses an empty author.
fn passed_author() -> impl Iterator<Item = (OsString, OsString)> {
    let passed = |name: &str| Some((name.into(), env::var_os(format!("MORSEL_{name}"))?));
    ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"]
        .into_iter()
        .filter_map(passed)
        .filter(|(_, value)| !value.is_empty())
}

/// The project of the first of the client's roots that has one.
async fn open_folder(cx: &RequestContext<RoleServer>) -> Option<PathBuf> {
    #[allow(deprecated, reason = "VS Code has no other way to name its folder")]
    let uris = {
        cx.client_capabilities()?.roots?;
        let listed = tokio::time::timeout(PATIENCE, cx.peer.list_roots()).await;
        listed.ok()?.ok()?.roots.into_iter().map(|root| root.uri)
    };
    uris.filter_map(|uri| local_path(&uri)?.canonicalize().ok())
        .filter(|folder| folder.is_dir())
        .map(root::around)
        .find(|folder| !root::is_too_wide(folder))
}

fn local_path(uri: &str) -> Option<PathBuf> {
    let path = percent_decode_str(uri.strip_prefix("file:///")?);
    let top = if cfg!(windows) { "" } else { "/" };
    Some(format!("{top}{}", path.decode_utf8().ok()?).into())
}
