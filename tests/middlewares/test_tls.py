import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from typing import NamedTuple

import certifi
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from OpenSSL.crypto import X509, X509StoreContext
from scrapy.settings import Settings

from hwcrawl.middlewares.tls import VerifyingPolicy
from hwcrawl.site import Site
from tests.middlewares.wire import crawl, pages

PEM = serialization.Encoding.PEM
HERE = x509.IPAddress(ip_address("127.0.0.1"))


class Issued(NamedTuple):
    certificate: x509.Certificate
    key: ec.EllipticCurvePrivateKey

    @property
    def pem(self):
        return self.certificate.public_bytes(PEM)


def issue(name, issuer=None, *, host=None, days_left=1):
    """A server's certificate for `host`, or else an authority's."""
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(name)
    end = datetime.now(UTC) + timedelta(days_left)
    signer = issuer.certificate.subject if issuer else subject
    builder = x509.CertificateBuilder(signer, subject, key.public_key(), 1, end - timedelta(9), end)
    role = x509.SubjectAlternativeName([host]) if host else x509.BasicConstraints(True, None)
    builder = builder.add_extension(role, critical=False)
    return Issued(builder.sign(issuer.key if issuer else key, hashes.SHA256()), key)


ROOT, STRANGER = issue("CN=root"), issue("CN=stranger")
MIDDLE = issue("CN=middle", ROOT)
GOOD = issue("CN=site", MIDDLE, host=HERE)


@pytest.fixture
def https(serve, tmp_path):
    def start(own, *chain, newest=ssl.TLSVersion.TLSv1_3):
        key = own.key.private_bytes(
            PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        (tmp_path / "pem").write_bytes(key + b"".join(each.pem for each in (own, *chain)))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.set_ciphers("DEFAULT:@SECLEVEL=0")
        context.minimum_version, context.maximum_version = ssl.TLSVersion.MINIMUM_SUPPORTED, newest
        context.load_cert_chain(tmp_path / "pem")
        return serve(tls=context).url

    return start


def visit(urls, tmp_path, trusted, **settings):
    (tmp_path / "trusted").write_bytes(b"".join(each.pem for each in trusted))
    asks = [ask for url in urls for ask in pages(Site(url, 99), "/a")]
    run = crawl(asks, environ={"SSL_CERT_FILE": str(tmp_path / "trusted")}, **settings)
    return run, {end.url.removesuffix("/a"): end for end in run.ends}


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
def test_each_fault_is_named_and_costs_one_request(https, serve, tmp_path):
    faults = {
        https(issue("CN=site", host=HERE)): "self-signed",
        https(issue("CN=site", STRANGER, host=HERE), STRANGER): "from an unknown authority",
        https(GOOD): "chain is incomplete",
        https(issue("CN=site", ROOT, host=HERE, days_left=-1)): "expired",
        https(issue("CN=site", ROOT, host=x509.DNSName("other.test"))): "another name",
        https(GOOD, MIDDLE, newest=ssl.TLSVersion.TLSv1): "old protocol",
        serve().url.replace("http", "https"): "does not speak TLS",
    }
    run, ends = visit(faults, tmp_path, [ROOT])
    for url, cause in faults.items():
        assert cause in ends[url].message
        assert "VERIFY_CERTIFICATES" not in ends[url].message.partition(cause)[0]
    assert run.requests == [1] * len(faults)


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion")
def test_the_remedies_work(https, tmp_path):
    own = issue("CN=own", host=HERE)
    by_name = https(issue("CN=site", ROOT, host=x509.DNSName("localhost")))
    urls = [
        https(GOOD),
        https(own),
        by_name.replace("127.0.0.1", "localhost"),
        https(GOOD, MIDDLE, newest=ssl.TLSVersion.TLSv1),
    ]
    old = {
        "DOWNLOAD_TLS_MIN_VERSION": "TLSv1.0",
        "DOWNLOADER_CLIENT_TLS_CIPHERS": "DEFAULT:@SECLEVEL=0",
    }
    run, _ = visit(urls, tmp_path, [ROOT, MIDDLE, own], **old)
    assert run.outcomes == [200] * 4


def test_verification_can_be_turned_off(https, tmp_path):
    run, _ = visit([https(GOOD)], tmp_path, [STRANGER], DOWNLOAD_VERIFY_CERTIFICATES=False)
    assert run.outcomes == [200]


def test_certifi_is_trusted_where_the_system_has_no_roots(monkeypatch, tmp_path):
    (tmp_path / "bundle").write_bytes(ROOT.pem)
    monkeypatch.setattr(certifi, "where", lambda: str(tmp_path / "bundle"))
    for name in "SSL_CERT_FILE", "SSL_CERT_DIR":
        monkeypatch.setenv(name, str(tmp_path / "nothing"))
    context = VerifyingPolicy(Settings()).creatorForNetloc(b"a.test", 443).context
    store = context.get_cert_store()  # It lives only as long as its context.
    chain = X509StoreContext(store, X509.from_cryptography(MIDDLE.certificate)).get_verified_chain()
    assert chain[-1].to_cryptography() == ROOT.certificate
