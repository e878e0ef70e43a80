//! The parts of a sample's data source: what kind of memory access it was, and where it found its data.

macro_rules! parts {
    ($($(#[$about:meta])* $Name:ident;)*) => {$(
        $(#[$about])*
        ///
        /// It holds a sample's whole `data_src`, and can be a key. Its name is empty where the CPU did not tell it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $Name(pub u64);
    )*};
}

parts! {
    /// The kind of a memory access.
    DataOperation;
    /// Where a memory access looked for its data.
    DataLevel;
    /// Whether a memory access found its data at its [`DataLevel`].
    DataHit;
    /// What other cores' caches answered to a memory access.
    DataSnoop;
    /// How the address of a memory access was translated.
    DataTlb;
    /// Whether a memory access was atomic.
    DataLock;
}

/// The bit-fields of the kernel's `perf_mem_data_src`, each as its first bit and its width.
type Field = (u32, u32);
const OPERATION: Field = (0, 5);
const LEVEL: Field = (5, 14);
const SNOOP: Field = (19, 5);
const LOCK: Field = (24, 2);
const TLB: Field = (26, 7);
const LEVEL_NUMBER: Field = (33, 4);
const REMOTE: Field = (37, 1);
const SNOOP_MORE: Field = (38, 2);

/// The level and the TLB start with these bits, and have their levels after them.
const NOT_AVAILABLE: usize = 1 << 0;
const HIT: usize = 1 << 1;
const MISS: usize = 1 << 2;
const FIRST_LEVEL_BIT: u32 = 3;

fn bits(source: u64, (first, width): Field) -> usize {
    (source >> first & ((1 << width) - 1)) as usize
}

/// The first name whose bits are all set.
fn first_name(bits: usize, names: &[(usize, &'static str)]) -> &'static str {
    names.iter().find(|&&(wanted, _)| bits & wanted == wanted).map_or("", |&(_, name)| name)
}

impl DataOperation {
    /// `load`, `store`, `load and store`, `prefetch` or `exec`.
    pub fn name(self) -> &'static str {
        let names =
            [(0b110, "load and store"), (1 << 1, "load"), (1 << 2, "store"), (1 << 3, "prefetch"), (1 << 4, "exec")];
        first_name(bits(self.0, OPERATION), &names)
    }
}

impl DataLevel {
    /// Such as `L1`, `LFB`, `L3`, `RAM` or `remote cache`. Where the CPU names several, it is the farthest.
    pub fn name(self) -> &'static str {
        const NUMBERED: [&str; 14] = [
            "remote L1",
            "remote L2",
            "remote L3",
            "remote L4",
            "remote L2 MHB",
            "remote memory-side cache",
            "remote L0",
            "remote uncached",
            "remote CXL",
            "remote I/O",
            "remote cache",
            "remote LFB",
            "remote RAM",
            "remote PMEM",
        ];
        // Older kernels have a bit for each.
        const NAMED: [&str; 12] = [
            "",
            "L1",
            "LFB",
            "L2",
            "L3",
            "RAM",
            "remote RAM",
            "remote RAM",
            "remote cache",
            "remote cache",
            "I/O",
            "uncached",
        ];
        match NUMBERED.get(bits(self.0, LEVEL_NUMBER).wrapping_sub(1)) {
            Some(name) if bits(self.0, REMOTE) == 0 => &name["remote ".len()..],
            Some(name) => name,
            None => NAMED[(usize::BITS - (bits(self.0, LEVEL) >> FIRST_LEVEL_BIT).leading_zeros()) as usize],
        }
    }
}

impl DataHit {
    /// `hit` or `miss`.
    pub fn name(self) -> &'static str {
        first_name(bits(self.0, LEVEL), &[(HIT, "hit"), (MISS, "miss")])
    }
}

impl DataSnoop {
    /// `hit modified`, `forward`, `peer`, `hit`, `miss`, or `none` if no other cache was asked.
    pub fn name(self) -> &'static str {
        let names = [
            (1 << 4, "hit modified"),
            (1 << 5, "forward"),
            (1 << 6, "peer"),
            (1 << 2, "hit"),
            (1 << 3, "miss"),
            (1 << 1, "none"),
        ];
        first_name(bits(self.0, SNOOP) | bits(self.0, SNOOP_MORE) << SNOOP.1, &names)
    }
}

impl DataTlb {
    /// `hit` or `miss`, after `L1` or `L2` if the CPU names just one; `walk` of the page tables; or `fault`.
    pub fn name(self) -> &'static str {
        let bits = bits(self.0, TLB);
        let levels = bits >> FIRST_LEVEL_BIT & 3;
        let hit = ["hit", "L1 hit", "L2 hit", "hit"][levels];
        let miss = ["miss", "L1 miss", "L2 miss", "miss"][levels];
        first_name(bits, &[(1 << 6, "fault"), (1 << 5, "walk"), (HIT, hit), (MISS, miss)])
    }
}

impl DataLock {
    /// `locked` or `unlocked`.
    pub fn name(self) -> &'static str {
        let otherwise = if self.0 == 0 { "" } else { "unlocked" };
        first_name(bits(self.0, LOCK), &[(1 << 1, "locked"), (NOT_AVAILABLE, ""), (0, otherwise)])
    }
}
