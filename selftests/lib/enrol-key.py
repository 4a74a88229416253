# SPDX-License-Identifier: MIT
"""enrol-key.py CERTIFICATE <vmlinux >vmlinux: makes a guest kernel trust another key.

Debian's kernel has one built-in certificate, in DER, followed by its size twice (see
certs/system_certificates.S). The new one takes its place, so it must be no longer.
"""
import re
import struct
import sys

with open(sys.argv[1], "rb") as file:
    certificate = file.read()
image = bytearray(sys.stdin.buffer.read())

for match in re.finditer(rb"\x30\x82(..)\x30\x82..\xa0\x03\x02\x01\x02", image, re.DOTALL):
    start, size = match.start(), 4 + int.from_bytes(match[1], "big")
    sizes = image.find(struct.pack("<QQ", size, size), start + size, start + size + 24)
    if sizes >= 0 and len(certificate) <= size:
        break
else:
    sys.exit("no built-in certificate has room for this one")

image[start:start + len(certificate)] = certificate
struct.pack_into("<QQ", image, sizes, len(certificate), len(certificate))
sys.stdout.buffer.write(image)
