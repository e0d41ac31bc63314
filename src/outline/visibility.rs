//! Which files may use a definition, as the words before its name say.

use crate::base::path::RelPath;

/// From the narrowest to the widest, as far as one language has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    File,
    /// Its Rust module and those below it.
    Module,
    ParentModule,
    Crate,
    /// Its Java package.
    Package,
    /// Its file, and the subclasses of its class.
    Subclasses,
    PackageAndSubclasses,
    Public,
}

/// How a language writes visibility.
pub(crate) struct VisibilityRules {
    pub(super) modifiers: &'static [(&'static str, Visibility)],
    /// That of a definition which has none of the modifiers.
    pub(super) of_top_level: Visibility,
    pub(super) of_member: Visibility,
    /// That of a name which a file imports.
    pub(super) of_import: Visibility,
    /// Whether a capital letter makes a name public, as in Go.
    pub(super) is_by_capital: bool,
}

impl VisibilityRules {
    pub(super) const UNMARKED: Self = Self {
        modifiers: &[],
        of_top_level: Visibility::Public,
        of_member: Visibility::Public,
        of_import: Visibility::File,
        is_by_capital: false,
    };

    /// Whether another file can take from a file what that one only imports.
    pub(crate) fn passes_imports_on(&self) -> bool {
        self.of_import > Visibility::File
    }

    /// Whether renaming a definition in this way makes it public or private.
    pub(crate) fn is_changed_by_rename(&self, old: &str, new: &str) -> bool {
        self.is_by_capital
            && old.starts_with(char::is_uppercase) != new.starts_with(char::is_uppercase)
    }

    /// The visibility of a declaration that has this text before its name, such as `pub(crate) fn `.
    pub(crate) fn of(&self, before_name: &str, is_member: bool) -> Visibility {
        for word in before_name.split_whitespace().rev() {
            if let Some((_, visibility)) = self.modifiers.iter().find(|(known, _)| *known == word) {
                return *visibility;
            }
        }
        if is_member {
            self.of_member
        } else {
            self.of_top_level
        }
    }
}

impl Visibility {
    /// Whether the file `user` may see a definition of the file `home`, other than from a subclass. In doubt it may.
    pub(crate) fn reaches(self, home: &RelPath, user: &RelPath) -> bool {
        if home == user {
            return true;
        }
        match self {
            Self::File | Self::Subclasses => false,
            Self::Module => is_in_module(user, &module_folder(home)),
            Self::ParentModule => is_in_module(user, &module_folder(home).folder()),
            Self::Crate => home
                .and_folders()
                .find(|folder| folder.folder_and_name().1 == b"src")
                .is_none_or(|sources| {
                    // Each program is a crate of its own.
                    let programs = sources.reach("bin");
                    let is_other_program = (user.is_within(&programs)
                        && !home.is_within(&programs))
                        || (*user == sources.reach("main.rs") && *home == sources.reach("lib.rs"));
                    user.is_within(&sources) && !is_other_program
                }),
            // A package's tests are below another root, in a folder of the same name.
            Self::Package | Self::PackageAndSubclasses => {
                home.folder().folder_and_name().1 == user.folder().folder_and_name().1
            }
            Self::Public => true,
        }
    }

    pub(crate) fn includes_subclasses(self) -> bool {
        self >= Self::Subclasses
    }
}

/// The folder of the modules below that of a Rust file: `a/b` for `a/b.rs` and for `a/b/mod.rs`.
fn module_folder(file: &RelPath) -> RelPath {
    match file.folder_and_name().1 {
        b"mod.rs" | b"lib.rs" | b"main.rs" => file.folder(),
        _ => RelPath::from_os(&file.to_os().with_extension("")),
    }
}

fn is_in_module(file: &RelPath, folder: &RelPath) -> bool {
    module_folder(file).is_within(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rust_item_reaches_its_module_its_parent_or_its_crate() {
        let reached = |visibility: Visibility| {
            let users = ["src/a/b/c.rs", "src/a.rs", "src/lib.rs", "tests/t.rs"];
            users.map(|user| visibility.reaches(&RelPath::new("src/a/b.rs"), &RelPath::new(user)))
        };
        assert_eq!(reached(Visibility::Module), [true, false, false, false]);
        assert_eq!(
            reached(Visibility::ParentModule),
            [true, true, false, false]
        );
        assert_eq!(reached(Visibility::Crate), [true, true, true, false]);
    }
}
