//! The table of clients: where each keeps its servers, skills, instructions and hooks, and in what form.

use super::events::{self, ToolHooks};
use super::places::UserFolder::{self, Applications, ClineData, Home, Named, Zed};
use super::places::{ClientPaths, XDG};

pub struct Client {
    pub name: &'static str,
    pub servers: ClientPaths,
    /// The key that holds the servers.
    pub section: &'static str,
    pub style: Style,
    pub skills: ClientPaths,
    pub instructions: ClientPaths,
    /// Its hook for the start of a conversation, if it has one.
    pub hook: Option<(HookFormat, ClientPaths)>,
    /// Its hooks around tools, if morsel records steps from them. They go in the same file.
    pub tool_hooks: Option<&'static ToolHooks>,
    /// What the user does next.
    pub then: &'static str,
}

/// How it spells a server.
#[derive(PartialEq)]
pub enum Style {
    /// `command` and `args`.
    Plain,
    /// The same with `type`.
    Typed,
    /// The same with the open folder as the root, since an editor may start the server anywhere.
    Editor,
    /// `command` is a list of all the words.
    OneList,
}

/// How it spells a hook.
#[derive(Clone, Copy, PartialEq)]
pub enum HookFormat {
    /// `hooks.SessionStart` lists groups, each with its `hooks`.
    Grouped,
    /// `hooks.sessionStart` lists the commands, and the file has a `version`.
    Flat,
    /// A JavaScript module.
    Module,
}

const CLAUDE: UserFolder = Named("CLAUDE_CONFIG_DIR", ".claude");
const CODEX: UserFolder = Named("CODEX_HOME", ".codex");
const COPILOT: UserFolder = Named("COPILOT_HOME", ".copilot");
const GEMINI_HOME: UserFolder = Named("GEMINI_CLI_HOME", "");
const GOOSE_HOME: UserFolder = Named("GOOSE_PATH_ROOT", "");

const fn place(
    project: &'static [&'static str],
    user: &'static [(UserFolder, &'static str)],
) -> ClientPaths {
    ClientPaths { project, user }
}

const SHARED_SKILLS: ClientPaths = place(&[".agents/skills"], &[(Home, ".agents/skills")]);
const GEMINI_SETTINGS: ClientPaths = place(
    &[".gemini/settings.json"],
    &[(GEMINI_HOME, ".gemini/settings.json")],
);

pub const CLIENTS: [Client; 11] = [
    Client {
        name: "claude-code",
        servers: place(
            &[".mcp.json"],
            &[(Named("CLAUDE_CONFIG_DIR", ""), ".claude.json")],
        ),
        section: "mcpServers",
        style: Style::Typed,
        skills: place(&[".claude/skills"], &[(CLAUDE, "skills")]),
        // It reads AGENTS.md only while there is no CLAUDE.md, so making one would hide the project's own rules.
        instructions: place(
            &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
            &[(CLAUDE, "CLAUDE.md")],
        ),
        hook: Some((
            HookFormat::Grouped,
            place(&[".claude/settings.json"], &[(CLAUDE, "settings.json")]),
        )),
        tool_hooks: Some(&events::CLAUDE_CODE),
        then: "Start Claude Code, and approve the server if it asks.",
    },
    Client {
        name: "cline",
        servers: place(&[], &[(ClineData, "settings/cline_mcp_settings.json")]),
        section: "mcpServers",
        style: Style::Typed,
        skills: SHARED_SKILLS,
        instructions: place(&[], &[(Home, ".agents/AGENTS.md")]),
        // Its TaskStart runs before every turn.
        hook: None,
        tool_hooks: None,
        then: "Start Cline. The server works in that root whichever project is open, so install again to change it.",
    },
    Client {
        name: "codex",
        servers: place(&[".codex/config.toml"], &[(CODEX, "config.toml")]),
        section: "mcp_servers",
        style: Style::Plain,
        skills: SHARED_SKILLS,
        instructions: place(&["AGENTS.md"], &[(CODEX, "AGENTS.md")]),
        hook: Some((
            HookFormat::Grouped,
            place(&[".codex/hooks.json"], &[(CODEX, "hooks.json")]),
        )),
        tool_hooks: Some(&events::CODEX),
        then: "Start Codex, and trust the project and any hook if it asks.",
    },
    Client {
        name: "copilot",
        // It reads only the first that exists.
        servers: place(
            &[".mcp.json", ".github/mcp.json"],
            &[(COPILOT, "mcp-config.json")],
        ),
        section: "mcpServers",
        style: Style::Typed,
        skills: SHARED_SKILLS,
        instructions: place(&["AGENTS.md"], &[(COPILOT, "copilot-instructions.md")]),
        hook: Some((
            HookFormat::Flat,
            place(
                &[".github/hooks/morsel.json"],
                &[(COPILOT, "hooks/morsel.json")],
            ),
        )),
        tool_hooks: None,
        then: "Start Copilot CLI, and trust the folder if it asks.",
    },
    Client {
        name: "cursor",
        servers: place(&[".cursor/mcp.json"], &[(Home, ".cursor/mcp.json")]),
        section: "mcpServers",
        style: Style::Editor,
        skills: SHARED_SKILLS,
        instructions: place(&["AGENTS.md"], &[]),
        hook: Some((
            HookFormat::Flat,
            place(&[".cursor/hooks.json"], &[(Home, ".cursor/hooks.json")]),
        )),
        tool_hooks: None,
        then: "Turn the server on in Cursor's MCP settings.",
    },
    Client {
        name: "gemini",
        servers: GEMINI_SETTINGS,
        section: "mcpServers",
        style: Style::Plain,
        skills: place(&[".agents/skills"], &[(GEMINI_HOME, ".agents/skills")]),
        instructions: place(&["GEMINI.md"], &[(GEMINI_HOME, ".gemini/GEMINI.md")]),
        hook: Some((HookFormat::Grouped, GEMINI_SETTINGS)),
        tool_hooks: Some(&events::GEMINI),
        then: "Start Gemini CLI, and trust the folder if it asks.",
    },
    // As a plugin, since its config.yaml has neither projects nor hooks.
    Client {
        name: "goose",
        servers: place(
            &[".agents/plugins/morsel/.mcp.json"],
            &[(GOOSE_HOME, ".agents/plugins/morsel/.mcp.json")],
        ),
        section: "mcpServers",
        style: Style::Plain,
        skills: SHARED_SKILLS,
        instructions: place(&["AGENTS.md"], &[(GOOSE_HOME, ".agents/AGENTS.md")]),
        hook: Some((
            HookFormat::Grouped,
            place(
                &[".agents/plugins/morsel/hooks/hooks.json"],
                &[(GOOSE_HOME, ".agents/plugins/morsel/hooks/hooks.json")],
            ),
        )),
        tool_hooks: None,
        then: "Start a new Goose session at the top of the project.",
    },
    Client {
        name: "kilo",
        servers: place(
            &[
                "kilo.json",
                "kilo.jsonc",
                ".kilo/kilo.json",
                ".kilo/kilo.jsonc",
            ],
            &[(XDG, "kilo/kilo.json"), (XDG, "kilo/kilo.jsonc")],
        ),
        section: "mcp",
        style: Style::OneList,
        skills: SHARED_SKILLS,
        instructions: place(
            &["AGENTS.md", "CLAUDE.md"],
            &[(XDG, "kilo/AGENTS.md"), (Home, ".claude/CLAUDE.md")],
        ),
        hook: Some((
            HookFormat::Module,
            place(
                &[".kilo/plugins/morsel.js"],
                &[(XDG, "kilo/plugins/morsel.js")],
            ),
        )),
        tool_hooks: None,
        then: "Start Kilo Code.",
    },
    Client {
        name: "opencode",
        servers: place(
            &["opencode.json", "opencode.jsonc"],
            &[
                (XDG, "opencode/opencode.json"),
                (XDG, "opencode/opencode.jsonc"),
            ],
        ),
        section: "mcp",
        style: Style::OneList,
        skills: SHARED_SKILLS,
        instructions: place(
            &["AGENTS.md", "CLAUDE.md"],
            &[(XDG, "opencode/AGENTS.md"), (Home, ".claude/CLAUDE.md")],
        ),
        hook: Some((
            HookFormat::Module,
            place(
                &[".opencode/plugins/morsel.js"],
                &[(XDG, "opencode/plugins/morsel.js")],
            ),
        )),
        tool_hooks: None,
        then: "Start opencode.",
    },
    Client {
        name: "vscode",
        servers: place(
            &[".vscode/mcp.json"],
            &[(Applications, "Code/User/mcp.json")],
        ),
        section: "servers",
        style: Style::Editor,
        skills: SHARED_SKILLS,
        instructions: place(
            &["AGENTS.md"],
            &[(Home, ".copilot/copilot-instructions.md")],
        ),
        hook: Some((
            HookFormat::Flat,
            place(
                &[".github/hooks/morsel.json"],
                &[(Home, ".copilot/hooks/morsel.json")],
            ),
        )),
        tool_hooks: None,
        then: "Open the chat in VS Code, and trust the server if it asks.",
    },
    Client {
        name: "zed",
        servers: place(&[".zed/settings.json"], &[(Zed, "settings.json")]),
        section: "context_servers",
        style: Style::Plain,
        skills: SHARED_SKILLS,
        // It reads only the first that exists.
        instructions: place(
            &[
                ".rules",
                ".cursorrules",
                ".windsurfrules",
                ".clinerules",
                ".github/copilot-instructions.md",
                "AGENT.md",
                "AGENTS.md",
                "CLAUDE.md",
                "GEMINI.md",
            ],
            &[(Zed, "AGENTS.md")],
        ),
        hook: None,
        tool_hooks: None,
        then: "Open the agent panel in Zed, and trust the project if it asks.",
    },
];

/// The argument that names a client.
pub fn argument() -> clap::Arg {
    clap::Arg::new("client")
        .value_name("CLIENT")
        .required(true)
        .value_parser(CLIENTS.map(|client| client.name))
}

pub fn named(matches: &clap::ArgMatches) -> &'static Client {
    let name: &String = matches.get_one("client").expect("the client is required");
    let found = CLIENTS.iter().find(|client| client.name == name);
    found.expect("clap knows only the table's names")
}
