"""Ed25519, ECDSA and RSA keys, read as providers' dashboards show them."""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa

from hookscope.vendors.signing.scheme import Scheme

PublicKey = ed25519.Ed25519PublicKey | ec.EllipticCurvePublicKey | rsa.RSAPublicKey
PrivateKey = ed25519.Ed25519PrivateKey | ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey

_PUBLIC_TYPES = {
    "ed25519": ed25519.Ed25519PublicKey,
    "ecdsa": ec.EllipticCurvePublicKey,
    "rsa": rsa.RSAPublicKey,
}
_HASHES: dict[str, Callable[[], hashes.HashAlgorithm]] = {
    "md5": hashes.MD5,
    "sha1": hashes.SHA1,
    "sha256": hashes.SHA256,
    "sha384": hashes.SHA384,
    "sha512": hashes.SHA512,
}
_LOADERS: tuple[Callable[[bytes], object], ...] = (
    ed25519.Ed25519PublicKey.from_public_bytes,
    serialization.load_der_public_key,
    lambda der: x509.load_der_x509_certificate(der).public_key(),
    lambda der: serialization.load_der_private_key(der, None),
)
_PEM = re.compile(r"-----BEGIN [A-Z0-9 ]+-----(.*?)-----END", re.DOTALL)


class KeyPair:
    """A public key, and its private key if it is a test key pair."""

    def __init__(self, public: PublicKey, private: PrivateKey | None = None) -> None:
        self.public, self.private = public, private

    def private_text(self) -> str:
        """The private key on one line, as `read` takes it."""
        assert self.private is not None
        der = self.private.private_bytes(
            serialization.Encoding.DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        return base64.b64encode(der).decode()

    def public_bytes(self) -> bytes:
        """An Ed25519 key's 32 bytes, or any other key in DER."""
        if isinstance(self.public, ed25519.Ed25519PublicKey):
            return self.public.public_bytes_raw()
        return self.public.public_bytes(
            serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
        )

    def public_text(self, scheme: Scheme) -> str:
        """The public key as the vendor's dashboard would show it, for the user's handler."""
        if scheme.key == "text":
            spki = serialization.PublicFormat.SubjectPublicKeyInfo
            return self.public.public_bytes(serialization.Encoding.PEM, spki).decode()
        raw = self.public_bytes()
        return scheme.key_prefix + (raw.hex() if scheme.key == "hex" else base64.b64encode(raw).decode())

    def sign(self, scheme: Scheme, signed: bytes) -> bytes:
        private, hash_algorithm = self.private, _HASHES[scheme.hash]()
        assert private is not None
        if isinstance(private, rsa.RSAPrivateKey):
            return private.sign(signed, padding.PKCS1v15(), hash_algorithm)
        if isinstance(private, ec.EllipticCurvePrivateKey):
            return private.sign(signed, ec.ECDSA(hash_algorithm))
        return private.sign(signed)

    def verifies(self, scheme: Scheme, signature: bytes, signed: bytes) -> bool:
        public, hash_algorithm = self.public, _HASHES[scheme.hash]()
        try:
            if isinstance(public, rsa.RSAPublicKey):
                public.verify(signature, signed, padding.PKCS1v15(), hash_algorithm)
            elif isinstance(public, ec.EllipticCurvePublicKey):
                public.verify(signature, signed, ec.ECDSA(hash_algorithm))
            else:
                public.verify(signature, signed)
        except (InvalidSignature, UnsupportedAlgorithm):
            return False
        return True


def read(scheme: Scheme, secret: str) -> KeyPair | None:
    """Reads PEM, a certificate, or a key in hex or base64. Returns None unless it suits the scheme."""
    return _read(scheme.algorithm, secret.removeprefix(scheme.key_prefix))


def generate(scheme: Scheme) -> KeyPair:
    private: PrivateKey
    if scheme.algorithm == "rsa":
        private = rsa.generate_private_key(65537, 2048)
    elif scheme.algorithm == "ecdsa":
        private = ec.generate_private_key(ec.SECP384R1() if scheme.hash == "sha384" else ec.SECP256R1())
    else:
        private = ed25519.Ed25519PrivateKey.generate()
    return KeyPair(private.public_key(), private)


@lru_cache(32)
def _read(algorithm: str, text: str) -> KeyPair | None:
    for raw in _decodings(text):
        for load in _LOADERS:
            with suppress(ValueError, TypeError, UnsupportedAlgorithm):
                key = load(raw)
                pair = KeyPair(key.public_key(), key) if isinstance(key, PrivateKey) else None
                pair = KeyPair(key) if isinstance(key, PublicKey) else pair
                if pair and isinstance(pair.public, _PUBLIC_TYPES[algorithm]):
                    return pair
    return None


def _decodings(text: str) -> Iterator[bytes]:
    """The bytes that a key's text may stand for. Of a chain of certificates, the first is the signer's."""
    pem = _PEM.search(text)
    bare = re.sub(r"\s|\\[nr]", "", pem[1] if pem else text)  # JSON and .env files write line ends as \n.
    with suppress(ValueError):
        yield bytes.fromhex(bare)
    with suppress(ValueError):
        yield base64.b64decode(bare + "=" * (-len(bare) % 4), validate=True)
