//! The user's git configuration, as `git config --list` prints it. One process reads it for a whole call.

use bstr::ByteSlice;

/// One line of a configuration file.
pub(super) struct Setting {
    /// As git prints it: in lower case, but for a subsection such as a branch's name.
    pub key: Vec<u8>,
    /// `None` for a key that stands alone, which means true.
    pub value: Option<Vec<u8>>,
}

/// Every setting, in the order in which git reads them. The last value of a key counts.
pub(super) struct Settings(Vec<Setting>);

impl Setting {
    /// `filter` for `filter.lfs.smudge`.
    pub fn section(&self) -> &[u8] {
        self.key.split_once_str(".").unwrap_or_default().0
    }

    /// `smudge` for `filter.lfs.smudge`, and `None` for a key that has no subsection.
    pub fn name_in_subsection(&self) -> Option<&[u8]> {
        let (_, rest) = self.key.split_once_str(".")?;
        Some(rest.rsplit_once_str(".")?.1)
    }
}

impl Settings {
    /// Reads the output of `git config -z --list`.
    pub fn parse(listing: &[u8]) -> Self {
        let mut settings = Vec::new();
        for row in listing.split_str("\0").filter(|row| !row.is_empty()) {
            let mut parts = row.splitn_str(2, "\n").map(<[u8]>::to_vec);
            settings.push(Setting {
                key: parts.next().unwrap_or_default(),
                value: parts.next(),
            });
        }
        Self(settings)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter()
    }

    /// Each line that sets `key`. Its section and its last name may be in any case.
    fn of_key(&self, key: &str) -> impl Iterator<Item = &Setting> {
        let mut printed = key.as_bytes().to_vec();
        printed[..key.find('.').unwrap_or(0)].make_ascii_lowercase();
        printed[key.rfind('.').unwrap_or(0)..].make_ascii_lowercase();
        self.iter().filter(move |setting| setting.key == printed)
    }

    /// Every value of a key that may have several.
    pub fn texts(&self, key: &str) -> Vec<String> {
        let values = self.of_key(key).map(|setting| setting.value.as_deref());
        let text = |value: Option<&[u8]>| value.unwrap_or_default().to_str_lossy().into_owned();
        values.map(text).collect()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        self.texts(key).pop()
    }

    /// The value of a boolean setting. `None` also for one that is no boolean, such as `merge.ff=only`.
    pub fn switch(&self, key: &str) -> Option<bool> {
        let Some(value) = &self.of_key(key).last()?.value else {
            return Some(true);
        };
        match &value.to_ascii_lowercase()[..] {
            b"true" | b"yes" | b"on" => Some(true),
            b"false" | b"no" | b"off" | b"" => Some(false),
            number => Some(number.to_str().ok()?.parse::<i64>().ok()? != 0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_subsection_has_a_case_and_the_last_value_counts() {
        let settings =
            Settings::parse(b"branch.A.b.mergeoptions\n-n\0branch.A.b.mergeoptions\n-q\0");
        assert_eq!(settings.text("branch.A.b.mergeOptions").unwrap(), "-q");
        assert_eq!(settings.text("branch.a.b.mergeOptions"), None);
    }

    #[test]
    fn a_switch_is_read_as_git_reads_it() {
        let settings =
            Settings::parse(b"a.bare\0a.empty\n\0a.word\nOn\0a.zero\n0\0a.other\nonly\0");
        let values =
            ["a.bare", "a.empty", "a.word", "a.zero", "a.other"].map(|key| settings.switch(key));
        assert_eq!(
            values,
            [Some(true), Some(false), Some(true), Some(false), None]
        );
    }
}
