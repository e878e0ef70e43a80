"""Intel PT packets, written by libipt's encoder."""

import ctypes
import ctypes.util
import functools
import struct

# enum pt_packet_type
(PAD, PSB, PSBEND, FUP, TIP, TIP_PGE, TIP_PGD, TNT_8, TNT_64, MODE, PIP, VMCS, CBR, TSC, TMA, MTC, CYC, STOP, OVF, MNT,
 EXSTOP, MWAIT, PWRE, PWRX, PTW) = range(2, 27)  # fmt: skip
# enum pt_ip_compression and enum pt_mode_leaf
SUPPRESSED, UPDATE_16, UPDATE_32, SIGN_EXTENDED_48 = range(4)
EXEC_LEAF, TSX_LEAF = 0, 0x20
PACKET_STRUCT_SIZE = 24


def available():
    return ctypes.util.find_library("ipt") is not None


@functools.cache
def encoder():
    library = ctypes.CDLL(ctypes.util.find_library("ipt"))
    library.pt_alloc_encoder.restype = ctypes.c_void_p
    buffer = ctypes.create_string_buffer(64)
    # A struct pt_config may end after its buffer.
    config = struct.pack("NPP", 24, ctypes.addressof(buffer), ctypes.addressof(buffer) + len(buffer))
    return library, ctypes.c_void_p(library.pt_alloc_encoder(config)), buffer


@functools.lru_cache(maxsize=1 << 16)
def packet(kind, layout="", *values):
    """`layout` and `values` are the payload's member of struct pt_packet."""
    library, handle, buffer = encoder()
    library.pt_enc_sync_set(handle, ctypes.c_uint64(0))
    size = library.pt_enc_next(handle, struct.pack("Q" + layout, kind, *values).ljust(PACKET_STRUCT_SIZE, b"\0"))
    assert size > 0, f"libipt refuses packet {kind} {values}: {size}"
    return buffer.raw[:size]


def taken_bits(bits, count):
    return packet(TNT_8 if count <= 6 else TNT_64, "BQ", count, bits)


def address(kind, ip, last_ip=0):
    """A FUP or TIP packet in its shortest form. With no `ip` it is suppressed."""
    if not ip:
        return packet(kind, "IQ", SUPPRESSED, 0)
    for compression, width in ((UPDATE_16, 16), (UPDATE_32, 32)):
        if ip >> width == last_ip >> width:
            return packet(kind, "IQ", compression, ip % 2**width)
    return packet(kind, "IQ", SIGN_EXTENDED_48, ip % 2**48)


def exec_mode(bits):
    return packet(MODE, "II", EXEC_LEAF, {64: 1, 32: 2}[bits])


def transaction(active, aborted=False):
    return packet(MODE, "II", TSX_LEAF, active | aborted << 1)
