//! The client's end of a `wss://` connection.

use super::socket::{Stream, Tcp};
use crate::LiveError;
use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};
use std::io;
use std::sync::Arc;
use tilecraft_stream::Url;

#[derive(Debug)]
pub(super) struct Tls {
    config: Arc<ClientConfig>,
    host: ServerName<'static>,
}

impl Tls {
    /// Reads the system's certificates, or those that `SSL_CERT_FILE` names.
    pub(super) fn open(host: &str, url: &Url) -> Result<Self, LiveError> {
        let unusable = |error: &dyn std::fmt::Display| LiveError::Unusable(format!("TLS to {url}: {error}"));
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        #[allow(
            deprecated,
            reason = "ring has no post-quantum key exchange; a program can install a provider that has"
        )]
        let ring = || rustls::crypto::ring::default_provider().into();
        let provider = rustls::crypto::CryptoProvider::get_default().map_or_else(ring, Clone::clone);
        let config = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| unusable(&error))?;
        Ok(Self {
            config: config.with_root_certificates(roots).with_no_client_auth().into(),
            host: host.to_owned().try_into().map_err(|error| unusable(&error))?,
        })
    }

    pub(super) fn wrap(&self, stream: Tcp) -> io::Result<Box<dyn Stream>> {
        let connection =
            ClientConnection::new(self.config.clone(), self.host.clone()).map_err(io::Error::other)?;
        Ok(Box::new(StreamOwned::new(connection, stream)))
    }
}
