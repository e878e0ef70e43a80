//! What the results lack.

use crate::Text;

kinds! {
    /// What kind of thing is missing. The manual's page on gaps says what each means, and what its subject and amounts are.
    GapCode(u32) {
        /// `other`.
        Unclassified = PH_GAP_OTHER,
        /// `left-out`.
        LeftOut = PH_GAP_LEFT_OUT,
        /// `damaged`.
        Damaged = PH_GAP_DAMAGED,
        /// `damaged-header`.
        DamagedHeader = PH_GAP_DAMAGED_HEADER,
        /// `file-changed`.
        FileChanged = PH_GAP_FILE_CHANGED,
        /// `lost`.
        Lost = PH_GAP_LOST,
        /// `throttled`.
        Throttled = PH_GAP_THROTTLED,
        /// `late-records`.
        LateRecords = PH_GAP_LATE_RECORDS,
        /// `unknown-records`.
        UnknownRecords = PH_GAP_UNKNOWN_RECORDS,
        /// `missing-mappings`.
        MissingMappings = PH_GAP_MISSING_MAPPINGS,
        /// `no-symbols`.
        NoSymbols = PH_GAP_NO_SYMBOLS,
        /// `missing-names`.
        MissingNames = PH_GAP_MISSING_NAMES,
        /// `unreadable-debug-data`.
        UnreadableDebugData = PH_GAP_UNREADABLE_DEBUG_DATA,
        /// `cut-stacks`.
        CutStacks = PH_GAP_CUT_STACKS,
        /// `skipped-callers`.
        SkippedCallers = PH_GAP_SKIPPED_CALLERS,
        /// `undecoded-trace`.
        UndecodedTrace = PH_GAP_UNDECODED_TRACE,
        /// `trace-errors`.
        TraceErrors = PH_GAP_TRACE_ERRORS,
        /// `unmatched-name`.
        UnmatchedName = PH_GAP_UNMATCHED_NAME,
        /// `nothing-kept`.
        NothingKept = PH_GAP_NOTHING_KEPT,
        /// `shared-code`.
        SharedCode = PH_GAP_SHARED_CODE,
        /// `unfinished-spans`.
        UnfinishedSpans = PH_GAP_UNFINISHED_SPANS,
        /// `short-payload`.
        ShortPayload = PH_GAP_SHORT_PAYLOAD,
        /// `plugin-note`.
        PluginNote = PH_GAP_PLUGIN_NOTE,
        /// `missing-calls`.
        MissingCalls = PH_GAP_MISSING_CALLS,
        /// `unknown-files`.
        UnknownFiles = PH_GAP_UNKNOWN_FILES,
    }
}

kinds! {
    /// Whose [`Gap`] it is.
    GapOwner(u32) {
        /// The recording's.
        Recording = PH_OWNER_RECORDING,
        /// One module's.
        Module = PH_OWNER_MODULE,
        /// One plugin's.
        Plugin = PH_OWNER_PLUGIN,
    }
}

flags! {
    /// Facts about a [`Gap`].
    GapFlags(u32) {
        /// [`Gap::samples`] and [`Gap::share`] are known.
        HAS_SHARE = PH_GAP_HAS_SHARE,
    }
}

view! {
    /// One thing that the results lack.
    Gap(ph_gap) {
        /// What kind of thing is missing.
        code: GapCode = code;
        /// The code as a word, such as `no-symbols`.
        name: &'a Text = name;
        /// Whose gap it is.
        owner_kind: GapOwner = owner_kind;
        /// The name of the module or the plugin; empty for the recording.
        owner: &'a Text = owner;
        /// The file or name that it is about, or empty.
        subject: &'a Text = subject;
        /// Whether its share is known.
        flags: GapFlags = flags;
        /// The samples that it affects.
        samples: u64 = samples;
        /// Their share of all, from 0 to 1.
        share: f64 = share;
        /// Their meaning depends on the code.
        amounts: [u64; 3] = amounts;
        /// For people: the words may change.
        message: &'a Text = message;
        /// Empty when there is none.
        cure: &'a Text = cure;
    }
}
