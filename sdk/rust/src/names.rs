//! What the ids stand for: threads, modules, symbols and frames.

use crate::{CommId, FrameId, ModuleId, SymbolId, Text, ThreadId};

view! {
    /// One life of a tid: a tid that is used again is another thread.
    Thread(ph_thread) {
        /// Its id.
        id: ThreadId = id;
        /// -1 until a record tells it.
        pid: i32 = pid;
        /// The kernel's id for it.
        tid: i32 = tid;
        /// Its latest name.
        comm: CommId = comm;
        /// The main thread of its process, which may be itself.
        process: ThreadId = process;
    }
}

flags! {
    /// What kind of thing a [`Module`] is.
    ModuleFlags(u32) {
        /// The kernel, one of its modules, or code that it made, such as a BPF program.
        KERNEL = PH_MODULE_KERNEL,
        /// Code that a runtime made.
        JIT = PH_MODULE_JIT,
        /// The vDSO.
        VDSO = PH_MODULE_VDSO,
        /// Memory without a file behind it, such as a heap or a stack.
        ANONYMOUS = PH_MODULE_ANONYMOUS,
    }
}

view! {
    /// Something that was mapped.
    Module(ph_module) {
        /// Its id.
        id: ModuleId = id;
        /// As perf prints it: `/usr/lib/libc.so.6`, `[kernel.kallsyms]`.
        path: &'a Text = path;
        /// Without the folder: `libc.so.6`.
        name: &'a Text = name;
        /// From the recording, or else from the file once a name in it was looked up. Empty when unknown.
        build_id: &'a [u8] = build_id, build_id_size;
        /// What kind of thing it is.
        flags: ModuleFlags = flags;
    }
}

flags! {
    /// Facts about a [`Symbol`].
    SymbolFlags(u16) {
        /// The function is known only as inlined into another, so it has no start or length.
        INLINED = PH_SYMBOL_INLINED,
    }
}

view! {
    /// A function.
    Symbol(ph_symbol) {
        /// Its id.
        id: SymbolId = id;
        /// Demangled, unless the user passed `--no-demangle`.
        name: &'a Text = name;
        /// As the file has it.
        linkage_name: &'a Text = linkage_name;
        /// Comparable with the [`address`](Frame::address) of its frames.
        start: u64 = start;
        /// In bytes.
        length: u64 = length;
        /// The module that holds it.
        module: ModuleId = module;
        /// Whether it is inlined.
        flags: SymbolFlags = flags;
        /// ELF's `STB_LOCAL` (0), `STB_GLOBAL` (1) or `STB_WEAK` (2).
        binding: u16 = binding;
    }
}

flags! {
    /// Facts about a [`Frame`].
    FrameFlags(u32) {
        /// The address is a return address, so its symbol and line are looked up one byte back, inside the call.
        RETURN = PH_FRAME_RETURN,
        /// The frame is a function inlined into the next frame, at the same address.
        INLINED = PH_FRAME_INLINED,
        /// The frame is in the kernel.
        KERNEL = PH_FRAME_KERNEL,
        /// The frame was found by unwinding a stack copy.
        UNWOUND = PH_FRAME_UNWOUND,
    }
}

view! {
    /// A place in code. Every process that maps a module shares its frames.
    Frame(ph_frame) {
        /// Its id.
        id: FrameId = id;
        /// The offset in the module's file. For the kernel, anonymous memory and no module, the run-time address.
        address: u64 = address;
        /// The module that holds it.
        module: ModuleId = module;
        /// How it was found.
        flags: FrameFlags = flags;
    }
}

view! {
    /// A place in source code. In a frame that others were inlined into, it is the place of the inlined call.
    Source(ph_source) {
        /// Empty when unknown.
        file: &'a Text = file;
        /// 0 when unknown.
        line: u32 = line;
        /// 0 when unknown.
        column: u32 = column;
        /// Tells apart the blocks on one line.
        discriminator: u32 = discriminator;
        /// The line at which the frame's function is declared.
        function_line: u32 = function_line;
    }
}

flags! {
    /// A way to see a stack. The default has the right names, and inlined frames unless the user passed `--no-inline`.
    View(u32) {
        /// Without inlined frames.
        NO_INLINES = PH_VIEW_NO_INLINES,
        /// The same names in the format of `perf script` 6.1: only unwound frames show inlines, and an unwound return
        /// address is given less one, without [`FrameFlags::RETURN`].
        PERF = PH_VIEW_PERF,
    }
}

kinds! {
    /// Why a stack ends where it does.
    StackEnd(u32) {
        /// The kernel or the hardware made the chain, and does not say.
        AsRecorded = PH_END_AS_RECORDED,
        /// The stack is whole.
        Root = PH_END_ROOT,
        /// The copy of the stack was too short.
        EndOfCopy = PH_END_OF_COPY,
        /// The last frame's code has no unwind data.
        NoUnwindData = PH_END_NO_UNWIND_DATA,
        /// A limit on frames cut it: `--max-stack`, or that of the kernel.
        MaxStack = PH_END_MAX_STACK,
    }
}

impl StackEnd {
    /// What outputs put at the root of a stack that is cut.
    pub const TRUNCATED_NAME: &'static str = "[truncated]";

    /// A word for it, such as `end-of-copy`.
    pub fn name(self) -> &'static str {
        match self {
            Self::AsRecorded => "as-recorded",
            Self::Root => "root",
            Self::EndOfCopy => "end-of-copy",
            Self::NoUnwindData => "no-unwind-data",
            Self::MaxStack => "max-stack",
            Self::Other(_) => "unknown",
        }
    }

    /// Whether the stack lacks its outermost callers.
    #[inline]
    pub fn is_cut(self) -> bool {
        !matches!(self, Self::AsRecorded | Self::Root)
    }
}

/// How many of the bars at `bar` belong to a function's name.
fn own_bars(name: &[u8], bar: usize) -> usize {
    let count = name[bar..].iter().take_while(|&&letter| letter == b'|').count();
    let rest = &name[bar + count..];
    // .NET's local functions are called "<Main>g__Local|0_0".
    let next = match rest.first() {
        Some(next) if bar > 0 && !next.is_ascii_digit() => next,
        _ => return count,
    };
    let is_operator = name[..bar].ends_with(b"operator");
    let may_start_name = !b"=(>,) ".contains(next) || rest.starts_with(b"(anonymous");
    // A '<' starts a template's arguments after an operator, and elsewhere a name in Rust.
    let separates = may_start_name && if is_operator { *next != b'<' } else { count == 1 };
    count - usize::from(separates)
}

/// Folded functions are named by a list, such as `a|operator||+3`. This gives the length of its first name. A `|` follows
/// that, unless it is the last.
pub fn folded_name_length(list: &[u8]) -> usize {
    // V8 names the code of a regular expression after its text.
    let mut at = if list.starts_with(b"RegExp:") || list.starts_with(b"RegExp.") { list.len() } else { 0 };
    while at < list.len() {
        match if list[at] == b'|' { own_bars(list, at) } else { 1 } {
            0 => break,
            own if list[at] == b'|' && list.get(at + own) == Some(&b'|') => return at + own,
            own => at += own,
        }
    }
    at
}
