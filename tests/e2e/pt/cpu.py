"""The trace unit of one CPU: what it writes for each thing that happens."""

from dataclasses import dataclass

from . import packets as p

# The TSC runs at 2.4 GHz, and 100 times as fast as the crystal clock.
NOMINAL_RATIO, TICKS_PER_CRYSTAL, START_TSC = 24, 100, 120 * 2_400_000_000


@dataclass
class Features:
    tsc: bool = True
    mtc_shift: int | None = None
    cyc: bool = False
    compress_returns: bool = True
    # A TNT packet is filled up before the TIP packets of the branches between its bits are written.
    defer_targets: bool = False
    bits_per_packet: int = 6
    psb_bytes: int = 512
    # The erratum BDM70.
    address_in_idle_psb: bool = False


class TraceUnit:
    def __init__(self, features, mode=64):
        self.features, self.mode, self.data = features, mode, bytearray()
        self.tsc = self.timed_until = START_TSC
        self.ratio = 31
        self.bits = self.bit_count = self.last_ip = self.next_psb = 0
        self.returns, self.deferred = [], []
        self.enabled = self.in_transaction = False

    def cycles_until(self, tsc):
        count = tsc * self.ratio // NOMINAL_RATIO - self.timed_until * self.ratio // NOMINAL_RATIO
        self.timed_until = tsc
        return p.packet(p.CYC, "Q", count) if self.features.cyc and count else b""

    def tell_time(self):
        shift = self.features.mtc_shift
        if shift is not None:
            period = TICKS_PER_CRYSTAL << shift
            for count in range(self.timed_until // period + 1, self.tsc // period + 1):
                self.data += self.cycles_until(count * period) + p.packet(p.MTC, "B", count % 256)
        self.data += self.cycles_until(self.tsc)

    def spend(self, ticks):
        """Taken bits are written before the next MTC packet is."""
        shift = self.features.mtc_shift
        if shift is not None and self.tsc % (TICKS_PER_CRYSTAL << shift) + ticks >= TICKS_PER_CRYSTAL << shift:
            self.flush()
        self.tsc += ticks

    def flush(self):
        if self.bit_count:
            self.tell_time()
            self.data += p.taken_bits(self.bits, self.bit_count) + b"".join(self.deferred)
            self.bits = self.bit_count = 0
            self.deferred.clear()

    def write(self, data):
        self.flush()
        self.tell_time()
        self.data += data

    def address(self, kind, ip):
        data = p.address(kind, ip, self.last_ip)
        self.last_ip = ip or self.last_ip
        return data

    def stamp(self):
        if not self.features.tsc:
            return b""
        crystal, fast = divmod(self.tsc, TICKS_PER_CRYSTAL)
        alignment = p.packet(p.TMA, "HH", crystal % 2**16, fast) if self.features.mtc_shift is not None else b""
        return p.packet(p.TSC, "Q", self.tsc) + alignment

    def synchronize(self, ip):
        self.last_ip, self.timed_until = 0, self.timed_until if self.data else self.tsc
        header = p.packet(p.PSB) + p.transaction(self.in_transaction) + p.exec_mode(self.mode)
        if self.enabled or self.features.address_in_idle_psb:
            header += self.address(p.FUP, ip)
        self.write(header + self.stamp() + p.packet(p.CBR, "B", self.ratio) + p.packet(p.PSBEND) + p.packet(p.PAD))
        self.returns.clear()
        self.next_psb = len(self.data) + self.features.psb_bytes

    def enable(self, ip):
        self.write(self.stamp() + self.address(p.TIP_PGE, ip))
        self.enabled = True

    def disable(self, target=0):
        self.write(self.address(p.TIP_PGD, target))
        self.enabled = False

    def bit(self, taken):
        self.bits, self.bit_count = self.bits << 1 | taken, self.bit_count + 1
        if self.bit_count == self.features.bits_per_packet:
            self.flush()

    def target(self, ip, deferrable=False):
        if deferrable and self.bit_count and self.features.defer_targets:
            self.deferred.append(self.address(p.TIP, ip))
        else:
            self.write(self.address(p.TIP, ip))

    def call(self, return_address):
        self.returns.append(return_address)
        del self.returns[:-64]

    def return_to(self, ip):
        if self.returns and self.returns.pop() == ip and self.features.compress_returns:
            self.bit(True)
        else:
            self.target(ip)

    def event_at(self, ip, before=b"", after=b""):
        self.write(before + self.address(p.FUP, ip) + after)

    def overflow(self, ip):
        """Tracing goes on at `ip`, and what happened since it was switched off is lost."""
        self.event_at(ip, p.packet(p.OVF))
        self.returns.clear()
        self.enabled = True
