//! The transport on standard input and output: the SDK's own, with each line mended or answered first.

use std::io;

use rmcp::service::{RxJsonRpcMessage, TxJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::{StdioReader, StdioWriter, stdio_pipes};
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::mpsc::{Receiver, Sender, channel};

use super::request::{self, Unreadable};
use crate::common::json::MAX_REQUEST_BYTES;

const BUFFER_BYTES: usize = 64 << 10;

pub struct Stdio {
    sdk: AsyncRwTransport<RoleServer, DuplexStream, StdioWriter>,
    unreadable: Receiver<Unreadable>,
}

impl Stdio {
    pub fn open() -> Self {
        let (input, output) = stdio_pipes();
        let (near, far) = tokio::io::duplex(BUFFER_BYTES);
        let (report, unreadable) = channel(1);
        tokio::spawn(relay(input, near, report));
        Self {
            sdk: AsyncRwTransport::new(far, output),
            unreadable,
        }
    }
}

async fn relay(
    input: StdioReader,
    mut sdk: DuplexStream,
    report: Sender<Unreadable>,
) -> io::Result<()> {
    let mut input = BufReader::new(input);
    let mut starts_line = true;
    loop {
        let mut piece = Vec::new();
        if (&mut input)
            .take(MAX_REQUEST_BYTES as u64)
            .read_until(b'\n', &mut piece)
            .await?
            == 0
        {
            return Ok(());
        }
        let ends_line = piece.ends_with(b"\n");
        let line = piece.trim_ascii();
        // The SDK refuses a line that passes the limit.
        match (starts_line && ends_line && !line.is_empty()).then(|| request::mend(line)) {
            Some(Ok(mended)) => sdk.write_all(&[&mended[..], b"\n"].concat()).await?,
            Some(Err(unreadable)) => _ = report.send(unreadable).await,
            None => sdk.write_all(&piece).await?,
        }
        starts_line = ends_line;
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        item: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.sdk.send(item)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            let Unreadable { cause, id } = tokio::select! {
                biased;
                Some(unreadable) = self.unreadable.recv() => unreadable,
                message = self.sdk.receive() => return message,
            };
            let error = ErrorData::parse_error(format!("The JSON does not parse: {cause}."), None);
            let id = id.and_then(|id| serde_json::from_value(id).ok());
            // In a task of its own, the answer goes out even if this future is dropped.
            _ = tokio::spawn(
                self.sdk
                    .send(TxJsonRpcMessage::<RoleServer>::error(error, id)),
            )
            .await;
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.sdk.close().await
    }
}
