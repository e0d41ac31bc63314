//! Stores the contents that a plan needs as git objects.

use crate::base::error::Result;
use crate::base::path::RelPath;
use crate::change::errors::changed_meanwhile;
use crate::change::plan::timeline::Timeline;
use crate::git::{Mode, Oid, Writer};
use crate::patch::{Text, Time};

/// Stores what the files are up to `time`, and gives every later text its object ID.
pub(crate) fn store(writer: &Writer, timeline: &mut Timeline, time: Time) -> Result<()> {
    let (mut texts, mut files) = (Vec::new(), Vec::new());
    for track in &mut timeline.tracks {
        for (at, version) in &mut track.states {
            let Some(version) = version else { continue };
            let is_needed = *at <= time || version.oid.is_none();
            if !is_needed || version.stored || version.mode == Mode::Submodule {
                continue;
            }
            match (track.steps.last(), &version.text) {
                // On disk it has its latest name, whatever it was called then.
                (Some(latest), None) => files.push((&latest.change.path, version.entry().oid)),
                _ => texts.push(version),
            }
        }
    }
    let contents = texts.iter().filter_map(|version| version.text.as_deref());
    let oids = writer.store_blobs(&contents.map(Text::bytes).collect::<Vec<_>>())?;
    for (version, oid) in texts.into_iter().zip(oids) {
        version.oid = Some(oid);
    }
    store_files(writer, &files)
}

/// Stores work-tree files, each of which must still make the blob that it was listed as.
pub(crate) fn store_files(writer: &Writer, files: &[(&RelPath, Oid)]) -> Result<()> {
    let paths: Vec<_> = files.iter().map(|(path, _)| *path).collect();
    for ((path, listed), stored) in files.iter().zip(writer.store_files(&paths)?) {
        if stored.as_ref() != Some(listed) {
            return Err(changed_meanwhile(path));
        }
    }
    Ok(())
}
