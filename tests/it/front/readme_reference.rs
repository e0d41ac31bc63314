//! The README's exchanges are real: their commands are run here, and what they print is put in.

use super::reference::{document, keep_current};
use super::{run, shell};
use crate::conversations::Agent;
use crate::support::Scratch;

const CLIENT: &str = "\
def fetch(url, retries=3):
    for attempt in range(retries - 1):
        reply = get(url)
        if reply.ok:
            return reply.text
";

const SYNC: &str = "\
from client import fetch

def sync(feed):
    return fetch(feed.url)
";

const TEST: &str = "\
from sync import sync

def test_sync(feed):
    assert sync(feed)
";

/// The dates are fixed so that the commits' SHAs are.
fn project() -> Scratch {
    let mut repo = Scratch::repo();
    let dates = ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"]
        .map(|name| (name.into(), "2026-01-01T00:00:00Z".into()));
    repo.options.git_env.extend(dates);
    repo.write("client.py", CLIENT);
    repo.write("sync.py", SYNC);
    repo.write("tests/test_sync.py", TEST);
    repo.commit("Add the client");
    repo
}

/// Runs the commands of the exchange `name`, between the hooks if an agent is given, and fills in what they print.
fn fill(readme: &mut String, name: &str, repo: &Scratch, agent: Option<&Agent>) {
    let opening = format!("<!-- exchange: {name} -->\n```console\n");
    let start = readme.find(&opening).expect("no such exchange") + opening.len();
    let end = start + readme[start..].find("```\n").unwrap();
    let mut real = String::new();
    for line in readme[start..end].lines() {
        let Some(command) = line.strip_prefix("$ ") else {
            continue;
        };
        let step = agent.map(|agent| (agent, agent.open_shell(command)));
        real += &format!("{line}\n{}", run(&mut shell(repo, command)).ok());
        if let Some(told) = step.and_then(|(agent, event)| agent.close(&event)) {
            real += &format!("{}\n", told.trim_end());
        }
    }
    readme.replace_range(start..end, &real);
}

fn rescue(readme: &mut String) {
    let repo = project();
    let agent = Agent::new(&repo, "one");
    agent.begin();
    let edited = CLIENT.replace(" - 1", "");
    repo.write("client.py", &edited);
    repo.write("NOTES.md", "Ask about retries.\n");
    fill(readme, "rescue", &repo, Some(&agent));
    assert_eq!(repo.read("client.py"), edited);
    assert_eq!(repo.read("NOTES.md"), "Ask about retries.\n");
}

fn side_by_side(readme: &mut String) {
    let repo = project();
    let [one, other] = ["one", "other"].map(|name| Agent::new(&repo, name));
    one.begin();
    other.begin();
    one.replace("client.py", " - 1", "");
    other.replace("client.py", "reply.text", "reply.json()");
    repo.write("NOTES.md", "Ask about retries.\n");
    fill(readme, "side by side", &repo, Some(&one));
    let committed = repo.git(&["show", "HEAD:client.py"]);
    assert_eq!(committed, CLIENT.replace(" - 1", ""));
}

fn left_to_do(readme: &mut String) {
    let repo = project();
    repo.write("client.py", CLIENT.replace("(url, ", "(url, timeout, "));
    fill(readme, "left to do", &repo, None);
}

fn patches(readme: &mut String) {
    let repo = project();
    let fixed = CLIENT.replace(" - 1", "");
    let stray = "        print(reply)\n        if ";
    repo.write("client.py", fixed.replace("        if ", stray));
    fill(readme, "patches", &repo, None);
    assert_eq!(repo.git(&["show", "HEAD:client.py"]), fixed);
    assert_eq!(repo.read("client.py"), fixed);
}

#[test]
fn the_exchanges_are_real() {
    let mut readme = std::fs::read_to_string(document("README.md")).unwrap();
    for exchange in [rescue, side_by_side, left_to_do, patches] {
        exchange(&mut readme);
    }
    keep_current("README.md", &readme);
}
