//! Finds out which hook made a git command fail.
//!
//! Git prints nothing of its own when a hook refuses, and exits as it does for other failures. Its Trace2 events, one
//! JSON object a line, name each hook that it starts and give its exit code.

use std::collections::HashMap;
use std::io::BufRead;

use serde::Deserialize;

/// Names the file to which git, and every git below it, appends its events.
pub(super) const VARIABLE: &str = "GIT_TRACE2_EVENT";

#[derive(Deserialize)]
struct TraceEvent {
    event: String,
    /// Identifies the git process.
    sid: String,
    child_id: u64,
    hook_name: Option<String>,
    code: Option<i64>,
}

/// The name of the last hook that failed, of those whose failure stops a command.
pub(super) fn failed_hook(events: impl BufRead) -> Option<String> {
    let mut running = HashMap::new();
    let mut failed = None;
    for line in events.split(b'\n').map_while(Result::ok) {
        // Only the events about a child process have these fields.
        let Ok(event) = serde_json::from_slice::<TraceEvent>(&line) else {
            continue;
        };
        let child = (event.sid, event.child_id);
        if let Some(name) = event.hook_name {
            running.insert(child, name);
        } else if event.event == "child_exit"
            && let Some(name) = running.remove(&child)
            && !name.starts_with("post-")
        {
            // A hook that passes clears the failures of the hooks that its own git commands ran.
            let sid = child.0;
            if event.code != Some(0) {
                failed = Some((sid, name));
            } else {
                failed.take_if(|(inner, _)| inner.starts_with(&format!("{sid}/")));
            }
        }
    }
    failed.map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::failed_hook;

    fn start(sid: &str, name: &str) -> String {
        format!(r#"{{"event":"child_start","sid":"{sid}","child_id":0,"hook_name":"{name}"}}"#)
    }

    fn exit(sid: &str, code: i32) -> String {
        format!(r#"{{"event":"child_exit","sid":"{sid}","child_id":0,"code":{code}}}"#)
    }

    fn failed(events: &[String]) -> Option<String> {
        failed_hook(events.join("\n").as_bytes())
    }

    #[test]
    fn only_a_hook_that_can_refuse_is_blamed() {
        let refusal = [start("a", "commit-msg"), exit("a", 1)];
        assert_eq!(failed(&refusal).as_deref(), Some("commit-msg"));
        assert_eq!(failed(&[start("a", "post-commit"), exit("a", 1)]), None);
        let inner_failure = [
            start("a", "pre-commit"),
            start("a/b", "commit-msg"),
            exit("a/b", 1),
            exit("a", 0),
        ];
        assert_eq!(failed(&inner_failure), None);
    }
}
