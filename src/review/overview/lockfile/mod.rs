//! Lock files, as the packages whose version, source or checksum changed. Pure.

mod changes;
mod formats;
mod package;

pub(super) use changes::PackageChange;
pub(super) use formats::LockFormat;
