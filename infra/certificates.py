"""A team's own certificate authority, and the one certificate that its servers share."""

import ipaddress
from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from deskstream.schemas.fields import utc_now

LIFETIME = timedelta(days=3650)


class Certificates(NamedTuple):
    """As PEM. The authority's key is thrown away, so nothing else can ever pass for the team."""

    ca: str
    certificate: str
    key: str


def make_certificates(hosts: Iterable[str]) -> Certificates:
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))

    def issue(name: str, public: ec.EllipticCurvePublicKey, *extensions: x509.ExtensionType) -> str:
        builder = x509.CertificateBuilder(
            issuer_name=x509.Name.from_rfc4514_string("CN=deskstream CA"),
            subject_name=x509.Name.from_rfc4514_string(f"CN={name}"),
            public_key=public,
            serial_number=x509.random_serial_number(),
            not_valid_before=(utc_now() - timedelta(days=2)).replace(tzinfo=None),
            not_valid_after=(utc_now() + LIFETIME).replace(tzinfo=None),
        )
        for extension in (x509.SubjectKeyIdentifier.from_public_key(public), *extensions):
            critical = isinstance(extension, x509.BasicConstraints | x509.KeyUsage)
            builder = builder.add_extension(extension, critical)
        return (
            builder.sign(ca_key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()
        )

    signs_certificates = x509.KeyUsage(*(use == 5 for use in range(9)))  # keyCertSign alone
    return Certificates(
        issue(
            "deskstream CA", ca_key.public_key(), x509.BasicConstraints(True, 0), signs_certificates
        ),
        issue(
            "deskstream",
            key.public_key(),
            x509.SubjectAlternativeName(map(_alternative_name, dict.fromkeys(hosts))),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(ca_key.public_key()),
        ),
        key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        ).decode(),
    )


def _alternative_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
