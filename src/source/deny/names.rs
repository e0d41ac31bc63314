//! The names that are denied without any setting. Case is ignored, since many file systems ignore it too.

use bstr::ByteSlice;

use crate::base::path::RelPath;

const TEMPLATE_WORDS: [&str; 3] = ["example", "sample", "template"];

/// A leading `*` stands for any start of the name.
const SECRET_NAMES: [&str; 10] = [
    "*.env",
    ".envrc",
    "*.pem",
    "*.key",
    "*.p12",
    "*.pfx",
    ".netrc",
    "_netrc",
    ".pypirc",
    ".git-credentials",
];

/// The names that `ssh-keygen` gives. People add a suffix, as in `id_rsa_work`, and the public half ends in `.pub`.
const SSH_KEY_NAMES: [&str; 4] = ["id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"];

/// The pattern that denies `path` whether or not git tracks it.
pub(super) fn always_denied(path: &RelPath) -> Option<&'static str> {
    let mut parts = path.as_bytes().split_str("/");
    if parts.any(|part| part.eq_ignore_ascii_case(b".git")) {
        return Some(".git/");
    }
    let name = lower_case_name(path);
    if name == ".env" {
        return Some(".env");
    }
    let is_template = name
        .rsplit_once('.')
        .is_some_and(|(_, ending)| TEMPLATE_WORDS.contains(&ending));
    if name.starts_with(".env.") && !is_template {
        return Some(".env.*");
    }
    None
}

/// The pattern that denies `path` unless git tracks it. Repositories do track such files, as fixtures and certificates.
pub(super) fn denied_if_untracked(path: &RelPath) -> Option<&'static str> {
    let name = lower_case_name(path);
    let pattern = secret_name(&name).or_else(|| ssh_key(&name))?;
    if is_named_as_template(&name) {
        return None;
    }
    Some(pattern)
}

fn lower_case_name(path: &RelPath) -> String {
    path.folder_and_name().1.to_str_lossy().to_ascii_lowercase()
}

fn secret_name(name: &str) -> Option<&'static str> {
    SECRET_NAMES
        .into_iter()
        .find(|pattern| match pattern.strip_prefix('*') {
            Some(ending) => name.ends_with(ending),
            None => name == *pattern,
        })
}

fn ssh_key(name: &str) -> Option<&'static str> {
    // With an extension it is the public half, or code such as `id_rsa_test.go`.
    if name.contains('.') {
        return None;
    }
    if name.starts_with("ssh_host_") && name.ends_with("_key") {
        return Some("ssh_host_*_key");
    }
    SSH_KEY_NAMES
        .into_iter()
        .find(|pattern| name.starts_with(pattern.trim_end_matches('*')))
}

/// True of `sample.env` and `tls-example.key`, but not of `example.com.key`, which is named after a host.
fn is_named_as_template(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphanumeric()).peekable();
    while let Some(word) = words.next() {
        let is_host = matches!(words.peek(), Some(&("com" | "net" | "org")));
        if TEMPLATE_WORDS.contains(&word) && !is_host {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_told_from_their_templates_and_namesakes() {
        for (name, pattern) in [
            ("deploy/PROD.ENV", Some("*.env")),
            ("example.com.key", Some("*.key")),
            ("resample.pem", Some("*.pem")),
            (".ssh/id_ed25519_work", Some("id_ed25519*")),
            ("ssh_host_rsa_key", Some("ssh_host_*_key")),
            ("sample.env", None),
            ("tls-example.key", None),
            (".envrc.template", None),
            ("id_rsa.pub", None),
            ("id_rsa_test.go", None),
            ("keyboard.rs", None),
        ] {
            assert_eq!(denied_if_untracked(&RelPath::new(name)), pattern, "{name}");
        }
    }
}
