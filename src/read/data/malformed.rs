//! A data file whose name promises a format that it does not have. It is no error: the file is read as text instead.

/// Why the file is not in that format.
pub(in crate::read) type Malformed = String;
