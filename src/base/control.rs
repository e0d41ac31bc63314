//! Cancelling a running call, and hearing how it goes.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::error::{ErrorKind, Result};

/// Work that can be ended from another thread, such as a git process.
pub(crate) trait Interrupt: Send + Sync {
    fn interrupt(&self);
}

type Progress = dyn Fn(&str) + Send + Sync;

/// A handle on one call of [`Toolbox::call_with`](crate::Toolbox::call_with). Clones share their state.
#[derive(Clone, Default)]
pub struct Control {
    cancelled: Arc<AtomicBool>,
    running: Arc<Mutex<Vec<Weak<dyn Interrupt>>>>,
    progress: Option<Arc<Progress>>,
}

impl Control {
    /// A handle that hears a few words each time the call begins a step that may take long.
    pub fn with_progress(progress: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            progress: Some(Arc::new(progress)),
            ..Self::default()
        }
    }

    /// Ends the call and its git processes. A write that has begun to change the repository still finishes.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::SeqCst);
        let running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        for work in running.iter().filter_map(Weak::upgrade) {
            work.interrupt();
        }
    }

    /// Fails once the call is cancelled. Long loops ask now and then.
    pub(crate) fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::SeqCst) {
            return Err(ErrorKind::Io.error("The call was cancelled.", "Call again to start over."));
        }
        Ok(())
    }

    pub(crate) fn report(&self, step: &str) {
        if let Some(progress) = &self.progress {
            progress(step);
        }
    }

    /// Interrupts `work` if the call is cancelled while it lives.
    pub(crate) fn watch(&self, work: &Arc<impl Interrupt + 'static>) {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        running.retain(|work| work.strong_count() > 0);
        running.push(Arc::downgrade(work) as Weak<dyn Interrupt>);
        if self.cancelled.load(Ordering::SeqCst) {
            work.interrupt();
        }
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control")
            .field("cancelled", &self.cancelled)
            .finish_non_exhaustive()
    }
}
