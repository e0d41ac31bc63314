//! The skills, built into the binary so that `install` and the MCP prompts need no other file.

pub struct Skill {
    pub name: &'static str,
    /// A tool without which it is of no use.
    #[cfg(feature = "mcp")]
    pub tool: &'static str,
    /// The whole SKILL.md.
    pub text: &'static str,
}

macro_rules! skill {
    ($name:literal, $tool:literal) => {
        Skill {
            name: $name,
            #[cfg(feature = "mcp")]
            tool: $tool,
            text: include_str!(concat!("../../../../skills/", $name, "/SKILL.md")),
        }
    };
}

pub const SKILLS: &[Skill] = &[
    skill!("git-reading", "read_file"),
    skill!("git-staging", "git_commit"),
    skill!("git-history", "git_rewrite"),
];

#[cfg(feature = "mcp")]
impl Skill {
    /// The `description` of its front matter.
    pub fn description(&self) -> &'static str {
        self.text
            .lines()
            .find_map(|line| line.strip_prefix("description:"))
            .unwrap_or_default()
            .trim()
            .trim_matches('"')
    }

    /// The text after its front matter.
    pub fn body(&self) -> &'static str {
        self.text
            .split_once("\n---")
            .map_or(self.text, |(_, body)| body.trim_start())
    }
}
