"""Verifies certificates, and says why a TLS connection failed.

Twisted's own check trusts only OpenSSL's default paths, which are empty on Windows and macOS, and
reports every bad certificate as "certificate verify failed".
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from ipaddress import ip_address

import certifi
from OpenSSL import SSL
from OpenSSL.crypto import X509
from scrapy.settings import BaseSettings
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.protocols.tls import TLSMemoryBIOProtocol
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

_Code = SSL.X509VerificationCodes
_VERSIONS = {
    "TLSv1.0": SSL.TLS1_VERSION,
    "TLSv1.1": SSL.TLS1_1_VERSION,
    "TLSv1.2": SSL.TLS1_2_VERSION,
    "TLSv1.3": SSL.TLS1_3_VERSION,
}
_ADD_CERTIFICATE = "put that certificate in a PEM file, and set the variable SSL_CERT_FILE to it."
_UNCHECKED = "To go on unprotected, add -s DOWNLOAD_VERIFY_CERTIFICATES=0."
_NOT_TLS = ("wrong version number", "packet length too long", "record layer failure")
_OLD_PROTOCOL = ("unsupported protocol", "alert protocol version")
_WEAK_CIPHER = ("key too small", "alert handshake failure", "wrong signature type")
_ALLOW_WEAK = "-s DOWNLOADER_CLIENT_TLS_CIPHERS=DEFAULT:@SECLEVEL=0"


class BadCertificate(Exception):
    """The message gives the cause, and what to do."""


@implementer(IPolicyForHTTPS)
class VerifyingPolicy:
    """Trusts certifi's roots, and those in OpenSSL's default paths or in `SSL_CERT_FILE`."""

    def __init__(self, settings: BaseSettings) -> None:
        self._settings = settings

    def creatorForNetloc(self, hostname: bytes, port: int) -> _ConnectionCreator:
        return _ConnectionCreator(self._context, hostname.decode("ascii"))

    @cached_property
    def _context(self) -> SSL.Context:
        """Shared by all connections, since the roots are slow to load."""
        settings = self._settings
        context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        context.set_default_verify_paths()
        context.load_verify_locations(certifi.where())
        context.set_options(SSL.OP_ALL)  # OpenSSL's harmless workarounds for faulty servers.
        context.set_min_proto_version(_VERSIONS[settings["DOWNLOAD_TLS_MIN_VERSION"] or "TLSv1.2"])
        context.set_max_proto_version(_VERSIONS[settings["DOWNLOAD_TLS_MAX_VERSION"] or "TLSv1.3"])
        context.set_cipher_list((settings["DOWNLOADER_CLIENT_TLS_CIPHERS"] or "DEFAULT").encode())
        return context


@implementer(IOpenSSLClientConnectionCreator)
@dataclass(frozen=True)
class _ConnectionCreator:
    context: SSL.Context
    host: str

    def clientConnectionForTLS(self, tlsProtocol: TLSMemoryBIOProtocol) -> SSL.Connection:
        def verify(_: SSL.Connection, certificate: X509, code: int, depth: int, ok: int) -> bool:
            if not ok:
                fault = _chain_fault(certificate, code, depth)
            elif depth == 0 and not _is_for(certificate, self.host):
                fault = f"Its certificate is for another name. Check the address. {_UNCHECKED}"
            else:
                return True
            tlsProtocol.failVerification(Failure(BadCertificate(fault)))  # type: ignore[no-untyped-call]
            return False

        connection = SSL.Connection(self.context)
        connection.set_verify(SSL.VERIFY_PEER, verify)
        if not _is_ip_address(self.host):  # RFC 6066 allows only a name here.
            connection.set_tlsext_host_name(self.host.removesuffix(".").encode())
        return connection


def _is_ip_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


def _is_for(certificate: X509, host: str) -> bool:
    check = verify_certificate_ip_address if _is_ip_address(host) else verify_certificate_hostname
    try:
        check(certificate.to_cryptography(), host.removesuffix("."))
    except (CertificateError, VerificationError, ValueError):
        return False
    return True


def _chain_fault(certificate: X509, code: int, depth: int) -> str:
    """OpenSSL's `code` in words. The site's own certificate has depth 0, and its issuer's 1."""
    match code:
        case _Code.ERR_CERT_HAS_EXPIRED:
            return f"Its certificate has expired. Check this computer's date. {_UNCHECKED}"
        case _Code.ERR_CERT_NOT_YET_VALID:
            return "Its certificate is not valid yet. Check this computer's date."
        case _Code.ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
            return f"Its certificate is self-signed. If you trust it, {_ADD_CERTIFICATE}"
        case _Code.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY if depth == 0:
            return (
                "Its certificate chain is incomplete: it does not send the certificate of its "
                "issuer, which is an intermediate or an unknown authority. A browser can export "
                f"it; {_ADD_CERTIFICATE}"
            )
        case _Code.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY | _Code.ERR_SELF_SIGNED_CERT_IN_CHAIN:
            return (
                "Its certificate comes from an unknown authority, such as an office proxy. "
                f"If you trust that authority and have its certificate, {_ADD_CERTIFICATE}"
            )
    return f"Its certificate is not valid (OpenSSL's verification error {code}). {_UNCHECKED}"


def tls_fault(exception: BaseException) -> str | None:
    """The cause and its remedy, if a download failed in TLS."""
    for cause in _causes(exception):
        if isinstance(cause, BadCertificate):
            return str(cause)
        if isinstance(cause, SSL.Error):
            return _handshake_fault(str(cause))
    return None


def _handshake_fault(error: str) -> str:
    if any(reason in error for reason in _NOT_TLS):
        return "It does not speak TLS on this port. Try the address with http://."
    if any(reason in error for reason in _OLD_PROTOCOL):
        return (
            "It speaks only an old protocol version. To accept that, add "
            f"-s DOWNLOAD_TLS_MIN_VERSION=TLSv1.0 {_ALLOW_WEAK}"
        )
    if any(reason in error for reason in _WEAK_CIPHER):
        return f"The handshake failed, perhaps on weak ciphers. To accept those, add {_ALLOW_WEAK}"
    return f"OpenSSL reports {error}."


def _causes(exception: BaseException) -> Iterator[BaseException]:
    """An exception and all behind it. Twisted keeps them as failures, in `reasons`."""
    yield exception
    behind = [failure.value for failure in getattr(exception, "reasons", ())]
    for cause in filter(None, [*behind, exception.__cause__]):
        yield from _causes(cause)
