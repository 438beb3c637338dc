//! The worker's host object, as the engine's `Host`.

use spyhop_engine::host::{Backend, Host, Pending, Source};
use spyhop_engine::{Fault, FileRef, JobError, Result};
use std::borrow::Cow;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use wasm_bindgen::prelude::*;

/// Each read from a browser's file is a round trip to another process.
const BUFFER_BYTES: usize = 1 << 18;

#[wasm_bindgen]
extern "C" {
    /// What `pkg/worker.js` gives each job.
    #[derive(Clone)]
    pub type JsHost;

    #[wasm_bindgen(method, catch)]
    async fn asset(this: &JsHost, name: &str) -> std::result::Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn size(this: &JsHost, handle: &str) -> std::result::Result<f64, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn read(
        this: &JsHost,
        handle: &str,
        offset: f64,
        into: &mut [u8],
    ) -> std::result::Result<(), JsValue>;
    #[wasm_bindgen(method)]
    async fn pause(this: &JsHost) -> JsValue;
    /// Sends a progress event.
    #[wasm_bindgen(method)]
    pub fn progress(this: &JsHost, value: JsValue);
    #[wasm_bindgen(method, getter, js_name = usesGpu)]
    fn uses_gpu(this: &JsHost) -> bool;

    #[wasm_bindgen(method, catch)]
    async fn create(this: &JsHost, name: &str) -> std::result::Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    async fn discard(this: &JsHost, name: &str);

    /// What `createStored` in `pkg/store.js` gives.
    type JsSink;

    #[wasm_bindgen(method, catch)]
    fn append(this: &JsSink, bytes: &[u8]) -> std::result::Result<(), JsValue>;
    #[wasm_bindgen(method)]
    fn close(this: &JsSink);

    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

/// The message of whatever JavaScript threw.
pub fn message(thrown: JsValue) -> String {
    thrown.unchecked_into::<js_sys::Error>().message().into()
}

pub struct WebHost(pub JsHost);

impl Host for WebHost {
    fn asset<'a>(&'a self, name: &'a str) -> Pending<'a, Result<Cow<'static, [u8]>>> {
        Box::pin(async move {
            let bytes = self
                .0
                .asset(name)
                .await
                .map_err(|thrown| JobError::new(Fault::Asset, message(thrown)))?;
            Ok(bytes.unchecked_into::<js_sys::Uint8Array>().to_vec().into())
        })
    }

    fn open(&self, file: &FileRef) -> Result<Box<dyn Source>> {
        let size =
            self.0.size(&file.handle).map_err(|thrown| JobError::input(message(thrown)))? as u64;
        let file =
            HostFile { host: self.0.clone(), handle: file.handle.clone(), size, position: 0 };
        Ok(Box::new(BufReader::with_capacity(BUFFER_BYTES, file)))
    }

    fn create<'a>(&'a self, name: &'a str) -> Pending<'a, Result<Box<dyn Write>>> {
        Box::pin(async move {
            let sink =
                self.0.create(name).await.map_err(|thrown| JobError::input(message(thrown)))?;
            Ok(Box::new(StoredFile(sink.unchecked_into())) as Box<dyn Write>)
        })
    }

    fn discard<'a>(&'a self, name: &'a str) -> Pending<'a, ()> {
        Box::pin(self.0.discard(name))
    }

    fn now_ms(&self) -> f64 {
        now()
    }

    fn entropy(&self) -> [u8; 32] {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).expect("every browser has getRandomValues");
        bytes
    }

    fn pause(&self) -> Pending<'_, bool> {
        Box::pin(async { self.0.pause().await.is_truthy() })
    }

    fn backend(&self) -> Backend {
        if self.0.uses_gpu() { Backend::Gpu } else { Backend::Cpu }
    }
}

struct StoredFile(JsSink);

impl Write for StoredFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.append(bytes).map_err(|thrown| io::Error::other(message(thrown)))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for StoredFile {
    fn drop(&mut self) {
        self.0.close();
    }
}

struct HostFile {
    host: JsHost,
    handle: String,
    size: u64,
    position: u64,
}

impl Read for HostFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.size.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        let read = self.host.read(&self.handle, self.position as f64, &mut buffer[..length]);
        read.map_err(|thrown| io::Error::other(message(thrown)))?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for HostFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
