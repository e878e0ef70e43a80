<abi-corpus version='2.1'>
  <elf-variable-symbols>
    <elf-symbol name='abi_constants' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_initialize_new_script' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_new_script' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_perfhost_counter_api' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_aggregate_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_aggregates_api' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_aux_record' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_branch' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_cell' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_column' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_comm_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_comm_record' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_counter_api' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_counter_value' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_counters' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_decode_error' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_event' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_event_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_frame' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_frame_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_host' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_lost_record' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_measure_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_mmap_record' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_module' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_module_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_option' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_output' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_plugin' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_processed_event_header' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_processed_file_header' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_profile_frame' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_profile_stack' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_profile_summary' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_profiles_api' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_read_value' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_recording' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_registers' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_sample' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_script' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_source' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_span' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_spans_api' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_spans_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_stack_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_status' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_switch_record' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_symbol' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_symbol_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_system_names_api' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_task' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_task_record' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_thread' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_thread_id' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_throttle_record' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_trace_api' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_trace_array' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_trace_field' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_trace_handler' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_ph_trace_parameter' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_processed_event_header' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='abi_processed_file_header' size='8' type='object-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-variable-symbols>
  <abi-instr address-size='64' path='abi.c' language='LANG_C99'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='384' id='36d7f119'>
      <subrange length='48' type-id='f0981eeb' id='8f6d2a81'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='abi_constants' id='49b48d8c'>
      <underlying-type type-id='94b8df49'/>
      <enumerator name='widest' value='-9223372036854775807'/>
      <enumerator name='is_PH_ABI_MAJOR' value='1'/>
      <enumerator name='is_PH_ABI_MINOR' value='1'/>
      <enumerator name='is_PH_AUX_ACTION_PAUSE' value='2'/>
      <enumerator name='is_PH_AUX_ACTION_RESUME' value='4'/>
      <enumerator name='is_PH_AUX_ACTION_START_PAUSED' value='1'/>
      <enumerator name='is_PH_AUX_ARM_SPE' value='4'/>
      <enumerator name='is_PH_AUX_CORESIGHT' value='3'/>
      <enumerator name='is_PH_AUX_INTEL_BTS' value='2'/>
      <enumerator name='is_PH_AUX_INTEL_PT' value='1'/>
      <enumerator name='is_PH_AUX_UNKNOWN' value='0'/>
      <enumerator name='is_PH_BRANCH_ASYNC' value='32'/>
      <enumerator name='is_PH_BRANCH_CALL' value='2'/>
      <enumerator name='is_PH_BRANCH_CONDITIONAL' value='8'/>
      <enumerator name='is_PH_BRANCH_INTERRUPT' value='64'/>
      <enumerator name='is_PH_BRANCH_IN_TX' value='1024'/>
      <enumerator name='is_PH_BRANCH_RETURN' value='4'/>
      <enumerator name='is_PH_BRANCH_SYSCALL' value='16'/>
      <enumerator name='is_PH_BRANCH_TAKEN' value='1'/>
      <enumerator name='is_PH_BRANCH_TRACE_BEGIN' value='256'/>
      <enumerator name='is_PH_BRANCH_TRACE_END' value='512'/>
      <enumerator name='is_PH_BRANCH_TX_ABORT' value='128'/>
      <enumerator name='is_PH_BRANCH_VM_ENTRY' value='2048'/>
      <enumerator name='is_PH_BRANCH_VM_EXIT' value='4096'/>
      <enumerator name='is_PH_CELL_BLANK' value='0'/>
      <enumerator name='is_PH_CELL_REAL' value='3'/>
      <enumerator name='is_PH_CELL_SIGNED' value='2'/>
      <enumerator name='is_PH_CELL_TEXT' value='4'/>
      <enumerator name='is_PH_CELL_UNSIGNED' value='1'/>
      <enumerator name='is_PH_CHECK_FAILED' value='-3'/>
      <enumerator name='is_PH_COLUMN_ADDRESS' value='3'/>
      <enumerator name='is_PH_COLUMN_AT_MAXIMUM' value='39'/>
      <enumerator name='is_PH_COLUMN_COMM' value='6'/>
      <enumerator name='is_PH_COLUMN_COMPUTED' value='41'/>
      <enumerator name='is_PH_COLUMN_COUNT' value='32'/>
      <enumerator name='is_PH_COLUMN_ERRNO' value='13'/>
      <enumerator name='is_PH_COLUMN_EVENT' value='5'/>
      <enumerator name='is_PH_COLUMN_HIDDEN' value='1'/>
      <enumerator name='is_PH_COLUMN_HISTOGRAM' value='38'/>
      <enumerator name='is_PH_COLUMN_INTEGER' value='1'/>
      <enumerator name='is_PH_COLUMN_MAXIMUM' value='35'/>
      <enumerator name='is_PH_COLUMN_MEAN' value='36'/>
      <enumerator name='is_PH_COLUMN_MINIMUM' value='34'/>
      <enumerator name='is_PH_COLUMN_MODULE' value='9'/>
      <enumerator name='is_PH_COLUMN_PERCENTILE' value='37'/>
      <enumerator name='is_PH_COLUMN_PROCESS' value='8'/>
      <enumerator name='is_PH_COLUMN_SHARE' value='40'/>
      <enumerator name='is_PH_COLUMN_SIGNAL' value='14'/>
      <enumerator name='is_PH_COLUMN_SIGNED' value='2'/>
      <enumerator name='is_PH_COLUMN_STACK' value='11'/>
      <enumerator name='is_PH_COLUMN_SUM' value='33'/>
      <enumerator name='is_PH_COLUMN_SYMBOL' value='10'/>
      <enumerator name='is_PH_COLUMN_SYSCALL' value='12'/>
      <enumerator name='is_PH_COLUMN_TEXT' value='4'/>
      <enumerator name='is_PH_COLUMN_THREAD' value='7'/>
      <enumerator name='is_PH_COLUMN_UNSIGNED' value='2'/>
      <enumerator name='is_PH_COMM_EXEC' value='1'/>
      <enumerator name='is_PH_CONTINUE' value='0'/>
      <enumerator name='is_PH_COUNT_CHILDREN' value='1'/>
      <enumerator name='is_PH_COUNT_FROM_EXEC' value='2'/>
      <enumerator name='is_PH_END_AS_RECORDED' value='0'/>
      <enumerator name='is_PH_END_MAX_STACK' value='4'/>
      <enumerator name='is_PH_END_NO_UNWIND_DATA' value='3'/>
      <enumerator name='is_PH_END_OF_COPY' value='2'/>
      <enumerator name='is_PH_END_ROOT' value='1'/>
      <enumerator name='is_PH_ENTRY_NAME_perfhost_plugin' value='0'/>
      <enumerator name='is_PH_ERROR' value='-1'/>
      <enumerator name='is_PH_EVENT_EXCLUDES_KERNEL' value='4'/>
      <enumerator name='is_PH_EVENT_EXCLUDES_USER' value='2'/>
      <enumerator name='is_PH_EVENT_FREQUENCY' value='1'/>
      <enumerator name='is_PH_EVENT_HYBRID' value='64'/>
      <enumerator name='is_PH_EVENT_OFF_CPU' value='32'/>
      <enumerator name='is_PH_EVENT_REQUESTED' value='128'/>
      <enumerator name='is_PH_EVENT_SWITCHES' value='8'/>
      <enumerator name='is_PH_EVENT_SYNTHESIZED' value='16'/>
      <enumerator name='is_PH_EVENT_TYPE_BREAKPOINT' value='5'/>
      <enumerator name='is_PH_EVENT_TYPE_CACHE' value='3'/>
      <enumerator name='is_PH_EVENT_TYPE_HARDWARE' value='0'/>
      <enumerator name='is_PH_EVENT_TYPE_RAW' value='4'/>
      <enumerator name='is_PH_EVENT_TYPE_SOFTWARE' value='1'/>
      <enumerator name='is_PH_EVENT_TYPE_TRACEPOINT' value='2'/>
      <enumerator name='is_PH_EXTENSION_AGGREGATES_aggregates_1' value='0'/>
      <enumerator name='is_PH_EXTENSION_PROFILES_profiles_1' value='0'/>
      <enumerator name='is_PH_EXTENSION_SPANS_spans_1' value='0'/>
      <enumerator name='is_PH_EXTENSION_SYSTEM_NAMES_system_names_1' value='0'/>
      <enumerator name='is_PH_FIELD_ADDR' value='8'/>
      <enumerator name='is_PH_FIELD_AUX' value='1048576'/>
      <enumerator name='is_PH_FIELD_BRANCH_STACK' value='2048'/>
      <enumerator name='is_PH_FIELD_CALLCHAIN' value='32'/>
      <enumerator name='is_PH_FIELD_CGROUP' value='2097152'/>
      <enumerator name='is_PH_FIELD_CODE_PAGE_SIZE' value='8388608'/>
      <enumerator name='is_PH_FIELD_CPU' value='128'/>
      <enumerator name='is_PH_FIELD_DATA_PAGE_SIZE' value='4194304'/>
      <enumerator name='is_PH_FIELD_DATA_SRC' value='32768'/>
      <enumerator name='is_PH_FIELD_ID' value='64'/>
      <enumerator name='is_PH_FIELD_IDENTIFIER' value='65536'/>
      <enumerator name='is_PH_FIELD_IP' value='1'/>
      <enumerator name='is_PH_FIELD_PERIOD' value='256'/>
      <enumerator name='is_PH_FIELD_PHYS_ADDR' value='524288'/>
      <enumerator name='is_PH_FIELD_RAW' value='1024'/>
      <enumerator name='is_PH_FIELD_READ' value='16'/>
      <enumerator name='is_PH_FIELD_REGS_INTR' value='262144'/>
      <enumerator name='is_PH_FIELD_REGS_USER' value='4096'/>
      <enumerator name='is_PH_FIELD_STACK_USER' value='8192'/>
      <enumerator name='is_PH_FIELD_STREAM_ID' value='512'/>
      <enumerator name='is_PH_FIELD_TID' value='2'/>
      <enumerator name='is_PH_FIELD_TIME' value='4'/>
      <enumerator name='is_PH_FIELD_TRANSACTION' value='131072'/>
      <enumerator name='is_PH_FIELD_WEIGHT' value='16384'/>
      <enumerator name='is_PH_FIELD_WEIGHT_STRUCT' value='16777216'/>
      <enumerator name='is_PH_FOLDED_MARK_KERNEL' value='8'/>
      <enumerator name='is_PH_FOLDED_MODULES' value='32'/>
      <enumerator name='is_PH_FOLDED_NO_COMM' value='4'/>
      <enumerator name='is_PH_FOLDED_PID' value='1'/>
      <enumerator name='is_PH_FOLDED_TID' value='2'/>
      <enumerator name='is_PH_FOLDED_TIDY_JAVA' value='16'/>
      <enumerator name='is_PH_FRAME_INLINED' value='2'/>
      <enumerator name='is_PH_FRAME_KERNEL' value='4'/>
      <enumerator name='is_PH_FRAME_RETURN' value='1'/>
      <enumerator name='is_PH_FRAME_UNWOUND' value='8'/>
      <enumerator name='is_PH_LOST_SAMPLES' value='1'/>
      <enumerator name='is_PH_MAX_COLUMNS' value='64'/>
      <enumerator name='is_PH_MAX_PROFILE_STEPS' value='16777216'/>
      <enumerator name='is_PH_MAX_SPAN_PAYLOAD' value='65536'/>
      <enumerator name='is_PH_MMAP_DATA' value='2'/>
      <enumerator name='is_PH_MMAP_DETAILED' value='1'/>
      <enumerator name='is_PH_MODE_GUEST_KERNEL' value='4'/>
      <enumerator name='is_PH_MODE_GUEST_USER' value='5'/>
      <enumerator name='is_PH_MODE_HYPERVISOR' value='3'/>
      <enumerator name='is_PH_MODE_KERNEL' value='1'/>
      <enumerator name='is_PH_MODE_UNKNOWN' value='0'/>
      <enumerator name='is_PH_MODE_USER' value='2'/>
      <enumerator name='is_PH_MODULE_ANONYMOUS' value='8'/>
      <enumerator name='is_PH_MODULE_JIT' value='2'/>
      <enumerator name='is_PH_MODULE_KERNEL' value='1'/>
      <enumerator name='is_PH_MODULE_VDSO' value='4'/>
      <enumerator name='is_PH_NAME_SIZE' value='48'/>
      <enumerator name='is_PH_NOTE_INCOMPLETE' value='1'/>
      <enumerator name='is_PH_NO_VALUE' value='-9223372036854775808'/>
      <enumerator name='is_PH_OPTION_CHOICE' value='3'/>
      <enumerator name='is_PH_OPTION_FLAG' value='0'/>
      <enumerator name='is_PH_OPTION_INTEGER' value='2'/>
      <enumerator name='is_PH_OPTION_RELATIVE_TIME' value='2'/>
      <enumerator name='is_PH_OPTION_SHAPES_STATE' value='1'/>
      <enumerator name='is_PH_OPTION_TEXT' value='1'/>
      <enumerator name='is_PH_OUTPUT_ROOM' value='65536'/>
      <enumerator name='is_PH_PLUGIN_AGGREGATES' value='256'/>
      <enumerator name='is_PH_PLUGIN_APPENDS' value='4'/>
      <enumerator name='is_PH_PLUGIN_BASE_PROFILE' value='2048'/>
      <enumerator name='is_PH_PLUGIN_BINARY_OUTPUT' value='2'/>
      <enumerator name='is_PH_PLUGIN_PROFILES' value='512'/>
      <enumerator name='is_PH_PLUGIN_SAMPLE_PROFILE' value='1024'/>
      <enumerator name='is_PH_PLUGIN_USES_SYMBOLS' value='1'/>
      <enumerator name='is_PH_PROBE_STACK_FIELD_perfhost_stack' value='0'/>
      <enumerator name='is_PH_PROFILE_BY_CPU' value='4'/>
      <enumerator name='is_PH_PROFILE_BY_LINE' value='2'/>
      <enumerator name='is_PH_PROFILE_BY_THREAD' value='1'/>
      <enumerator name='is_PH_PROFILE_COUNTS_SAMPLES' value='1'/>
      <enumerator name='is_PH_PROFILE_FORMAT_FOLDED' value='1'/>
      <enumerator name='is_PH_PROFILE_FORMAT_HTML' value='2'/>
      <enumerator name='is_PH_PROFILE_FORMAT_PPROF' value='4'/>
      <enumerator name='is_PH_PROFILE_FORMAT_SVG' value='3'/>
      <enumerator name='is_PH_RECORDING_COMPRESSED' value='4'/>
      <enumerator name='is_PH_RECORDING_DIRECTORY' value='2'/>
      <enumerator name='is_PH_RECORDING_LIVE' value='16'/>
      <enumerator name='is_PH_RECORDING_ONE_OF_SEVERAL' value='32'/>
      <enumerator name='is_PH_RECORDING_PIPE' value='1'/>
      <enumerator name='is_PH_RECORDING_SWAPPED' value='8'/>
      <enumerator name='is_PH_REQUEST_EVENT' value='1'/>
      <enumerator name='is_PH_REQUEST_FILE_ORDER' value='4'/>
      <enumerator name='is_PH_REQUEST_ITRACE' value='3'/>
      <enumerator name='is_PH_REQUEST_PROBE' value='5'/>
      <enumerator name='is_PH_REQUEST_RECORD_ARGUMENT' value='2'/>
      <enumerator name='is_PH_SPANS_ANY_THREAD' value='1'/>
      <enumerator name='is_PH_SPANS_DROP_UNFINISHED' value='8'/>
      <enumerator name='is_PH_SPANS_FILTER_AT_END' value='16'/>
      <enumerator name='is_PH_SPANS_IGNORE_LOSSES' value='32'/>
      <enumerator name='is_PH_SPANS_NESTED' value='2'/>
      <enumerator name='is_PH_SPANS_PER_PROCESS' value='64'/>
      <enumerator name='is_PH_SPANS_STACK' value='4'/>
      <enumerator name='is_PH_SPAN_ACROSS_LOSS' value='2'/>
      <enumerator name='is_PH_SPAN_NO_BEGINNING' value='1'/>
      <enumerator name='is_PH_SPAN_NO_END' value='3'/>
      <enumerator name='is_PH_SPAN_PAIRED' value='0'/>
      <enumerator name='is_PH_SPAN_STILL_OPEN' value='5'/>
      <enumerator name='is_PH_SPAN_THREAD_EXITED' value='4'/>
      <enumerator name='is_PH_STACK_IN_BASE' value='1'/>
      <enumerator name='is_PH_STACK_OFF_CPU' value='2'/>
      <enumerator name='is_PH_STOP' value='1'/>
      <enumerator name='is_PH_SWITCH_CPU_WIDE' value='4'/>
      <enumerator name='is_PH_SWITCH_OUT' value='1'/>
      <enumerator name='is_PH_SWITCH_PREEMPTED' value='2'/>
      <enumerator name='is_PH_SYMBOL_INLINED' value='1'/>
      <enumerator name='is_PH_THROTTLE_ENDED' value='1'/>
      <enumerator name='is_PH_TRACE_OPTIONAL' value='1'/>
      <enumerator name='is_PH_TYPE_ARRAY' value='10'/>
      <enumerator name='is_PH_TYPE_INT16' value='3'/>
      <enumerator name='is_PH_TYPE_INT32' value='5'/>
      <enumerator name='is_PH_TYPE_INT64' value='7'/>
      <enumerator name='is_PH_TYPE_INT64_POINTER' value='11'/>
      <enumerator name='is_PH_TYPE_INT8' value='1'/>
      <enumerator name='is_PH_TYPE_STRING' value='9'/>
      <enumerator name='is_PH_TYPE_UINT16' value='4'/>
      <enumerator name='is_PH_TYPE_UINT32' value='6'/>
      <enumerator name='is_PH_TYPE_UINT64' value='8'/>
      <enumerator name='is_PH_TYPE_UINT64_POINTER' value='12'/>
      <enumerator name='is_PH_TYPE_UINT8' value='2'/>
      <enumerator name='is_PH_UNIT_BYTES' value='2'/>
      <enumerator name='is_PH_UNIT_MICROSECONDS' value='3'/>
      <enumerator name='is_PH_UNIT_MILLISECONDS' value='4'/>
      <enumerator name='is_PH_UNIT_NANOSECONDS' value='1'/>
      <enumerator name='is_PH_UNIT_NONE' value='0'/>
      <enumerator name='is_PH_UNIT_PERCENT' value='6'/>
      <enumerator name='is_PH_UNIT_SECONDS' value='5'/>
      <enumerator name='is_PH_UNKNOWN' value='0'/>
      <enumerator name='is_PH_UNSUBSCRIBE' value='2'/>
      <enumerator name='is_PH_USAGE_ERROR' value='-2'/>
      <enumerator name='is_PH_VIEW_NO_INLINES' value='1'/>
      <enumerator name='is_PH_VIEW_PERF' value='2'/>
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='new_script' size-in-bits='448' is-struct='yes' visibility='default' id='6d445d19'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='file' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='handle' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='begin' type-id='debb4ee8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='end' type-id='debb4ee8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='process_file_header' type-id='585e1de9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='process_event_header' type-id='585e1de9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='process_event_raw_data' type-id='3235578e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_aggregates_api' size-in-bits='768' is-struct='yes' visibility='default' id='2607d025'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='create' type-id='41417dc6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='set_sort' type-id='20c088b8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='set_top' type-id='a3e90e73' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='set_hidden' type-id='a3e90e74' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='text_key' type-id='ba56cb86' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='add' type-id='bb695157' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='row_count' type-id='89ea88f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='top_count' type-id='89ea88f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='cell' type-id='411a9368' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='set_cell' type-id='1b9f0097' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='print' type-id='1cd715ab' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_aux_record' size-in-bits='448' is-struct='yes' visibility='default' id='ea0a364c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='reference' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='buffer' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='cpu' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_branch' size-in-bits='192' is-struct='yes' visibility='default' id='d721bd16'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='from' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='to' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='details' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_cell' size-in-bits='256' is-struct='yes' visibility='default' id='c61473fe'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='integer' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='real' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='text' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_column' size-in-bits='320' is-struct='yes' visibility='default' id='8c29d93c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='of' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='unit' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='percentile' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_comm_record' size-in-bits='256' is-struct='yes' visibility='default' id='e2880a82'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='origin' type-id='8676ec33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='thread' type-id='7c00d643' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='comm' type-id='89b2325b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_counter_api' size-in-bits='1344' is-struct='yes' visibility='default' id='dbef03a9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='create' type-id='42a6fe70' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='destroy' type-id='4db82c62' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='error' type-id='4fb6a4b2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='add_events' type-id='a658270a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='set_cpus' type-id='a658270a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='add_thread' type-id='4cbd6ea2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='add_process' type-id='4cbd6ea2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='open' type-id='cdbf5469' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='enable' type-id='f6c3831b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='disable' type-id='f6c3831b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='close' type-id='4db82c62' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='event_count' type-id='189c1907' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='event_name' type-id='6a10e658' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='cpu_count' type-id='189c1907' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='cpu_at' type-id='8096b640' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='thread_count' type-id='189c1907' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='thread_at' type-id='8096b640' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='read' type-id='be98ef60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='event_unit' type-id='6a10e658' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='event_scale' type-id='903bd4ce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_counter_value' size-in-bits='320' is-struct='yes' visibility='default' id='74ae6bd8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time_enabled' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='time_running' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='scaled' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_decode_error' size-in-bits='192' is-struct='yes' visibility='default' id='d8fa2cc9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='code' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='origin' type-id='8676ec33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='message' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_event' size-in-bits='704' is-struct='yes' visibility='default' id='e4b7bb52'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='540ad871' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pmu' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='config' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='fields' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='leader' type-id='540ad871' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='aux_action' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='attr' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='attr_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='kernel_id_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='kernel_ids' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_frame' size-in-bits='192' is-struct='yes' visibility='default' id='96241db7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='889c958a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='address' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='module' type-id='bbabe2af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_host' size-in-bits='2624' is-struct='yes' visibility='default' id='cac73850'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='abi_major' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='48'>
        <var-decl name='abi_minor' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='trace' type-id='3b6cc385' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='counters' type-id='c4a56b7e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='output' type-id='b51d2097' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='make_room' type-id='312b2859' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='write' type-id='bdb134bd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='output_path' type-id='ebff54c2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='fail' type-id='294c39b0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='note' type-id='20c088b8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='resize' type-id='cf55bb6d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='option' type-id='4b1d1113' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='command' type-id='de741171' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='declare_fields' type-id='a3e90e75' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='request' type-id='09a129cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='recording' type-id='53880032' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='feature' type-id='1f0a24bc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='event_count' type-id='91e9129f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='event' type-id='354a056d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='record_origin' type-id='888d90c7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='record_is_kept' type-id='91e9129f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='thread' type-id='d86969cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='find_thread' type-id='17d7cb8b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='comm_name' type-id='b4c68ec8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='module' type-id='4062209b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='symbol' type-id='dbc048df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='frame' type-id='7310c91a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='sample_frame' type-id='f7103075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='address_frame' type-id='4f054df7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='sample_stack' type-id='f7103075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='stack_frames' type-id='2d379faa' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='stack_end' type-id='89ea88f6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='frame_symbol' type-id='89ea88f6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='frame_perf_symbol' type-id='89ea88f6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='frame_inlines' type-id='f8109c34' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='frame_source' type-id='4a44eb24' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='frame_link_address' type-id='89ea88f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='read_code' type-id='6e1b7569' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2432'>
        <var-decl name='frame_perf_source_file' type-id='b4c68ec8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='extension' type-id='da1e362a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2560'>
        <var-decl name='sample_addresses' type-id='8df4a835' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_lost_record' size-in-bits='256' is-struct='yes' visibility='default' id='62d898f8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='origin' type-id='8676ec33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_mmap_record' size-in-bits='832' is-struct='yes' visibility='default' id='901bd3d3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='origin' type-id='8676ec33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='file_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='module' type-id='bbabe2af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='protection' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='map_flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='build_id_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='build_id' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='device_major' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='device_minor' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='inode' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='inode_generation' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_module' size-in-bits='320' is-struct='yes' visibility='default' id='8d426572'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='bbabe2af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='build_id' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='build_id_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_option' size-in-bits='320' is-struct='yes' visibility='default' id='530fe78b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='help' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='default_value' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='flags' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='304'>
        <var-decl name='letter' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='312'>
        <var-decl name='reserved' type-id='b96825af' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_output' size-in-bits='128' is-struct='yes' visibility='default' id='8aee4fef'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cursor' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='end' type-id='26a90f95' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_plugin' size-in-bits='1024' is-struct='yes' visibility='default' id='b6de9861'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='abi_major' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='48'>
        <var-decl name='abi_minor' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='required_minor' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='80'>
        <var-decl name='reserved' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='36d7f119' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='summary' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='script' type-id='e8ea824c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='state_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='needs' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='wants' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='options' type-id='f077e34e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='option_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='992'>
        <var-decl name='state_version' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_processed_event_header' size-in-bits='64' is-struct='yes' visibility='default' id='359fdf27'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='misc' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='48'>
        <var-decl name='size' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_processed_file_header' size-in-bits='192' is-struct='yes' visibility='default' id='fffdfb73'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_profile_frame' size-in-bits='384' is-struct='yes' visibility='default' id='488938b9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='function' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='label' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='module' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='function_line' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_profile_stack' size-in-bits='512' is-struct='yes' visibility='default' id='5a3dcc44'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='comm' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='frames' type-id='a6798dcc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='frame_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='cpu' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='step' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='weight' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_profile_summary' size-in-bits='640' is-struct='yes' visibility='default' id='ea6e3764'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='unit' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='event' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='stack_count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='frame_count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='weight' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='recordings' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='base_weight' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='base_recordings' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='first_step' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='end_step' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_profiles_api' size-in-bits='640' is-struct='yes' visibility='default' id='f2c0e857'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='create_measure' type-id='dbef3b24' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='add' type-id='481a3f89' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='group_by' type-id='312b285a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='set_step' type-id='312b2859' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='set_default_format' type-id='312b285a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='write' type-id='a3e90e74' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='summary' type-id='72a73539' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='stack' type-id='92d7cecb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='frame' type-id='ecf53d44' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_read_value' size-in-bits='192' is-struct='yes' visibility='default' id='29b0d290'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='event' type-id='540ad871' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='lost' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_recording' size-in-bits='1216' is-struct='yes' visibility='default' id='56936f55'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='hostname' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='os_release' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='perf_version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='arch' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='cpu_description' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='cpu_id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='command' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='command_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='cpus_online' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='cpus_available' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='672'>
        <var-decl name='clock_id' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='wall_time_reference' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='clock_time_reference' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='first_sample_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='last_sample_time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='memory_kilobytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='lost_records' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='lost_chunks' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='lost_samples' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_registers' size-in-bits='192' is-struct='yes' visibility='default' id='ed09c2f4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='abi' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='mask' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='values' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_sample' size-in-bits='2624' is-struct='yes' visibility='default' id='852bd9f4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='event' type-id='540ad871' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='thread' type-id='7c00d643' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='comm' type-id='89b2325b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='fields' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ip' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='addr' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='period' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='cpu' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='misc' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='560'>
        <var-decl name='mode' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='stream_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='callchain' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='callchain_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='800'>
        <var-decl name='raw_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='raw' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='branches' type-id='a015f959' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='branch_counters' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='branch_hardware_index' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='branch_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1120'>
        <var-decl name='read_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='reads' type-id='8c64010b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='time_enabled' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='time_running' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='user_registers' type-id='afd6c13d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='interrupt_registers' type-id='afd6c13d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='user_stack' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='user_stack_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='aux' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='aux_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='weight' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='data_src' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='transaction' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='phys_addr' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='cgroup' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='data_page_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='code_page_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2432'>
        <var-decl name='weight2' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2448'>
        <var-decl name='weight3' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2464'>
        <var-decl name='branch_flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='instruction' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2560'>
        <var-decl name='instruction_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2592'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_script' size-in-bits='1408' is-struct='yes' visibility='default' id='f5f7b985'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='configure' type-id='ebcbf916' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='begin' type-id='ebcbf916' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='end' type-id='ebcbf916' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='destroy' type-id='ddf3d045' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='process_file_header' type-id='e745817d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='process_event_header' type-id='474d9879' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='process_event_raw_data' type-id='14828a8a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='sample' type-id='2a8bd1e8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='comm' type-id='24a3b386' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='fork' type-id='39f6690f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='exit' type-id='39f6690f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='mmap' type-id='6f07ad0d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='context_switch' type-id='1af8fb7a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='lost' type-id='eb9a3018' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='throttle' type-id='15e1e3e2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='aux' type-id='65dfef58' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='decode_error' type-id='fed9d093' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='save' type-id='ebcbf916' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='merge' type-id='762454dc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='run' type-id='ebcbf916' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='finish' type-id='ebcbf916' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_source' size-in-bits='256' is-struct='yes' visibility='default' id='fdd6e3cb'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='file' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='column' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='discriminator' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='function_line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_span' size-in-bits='512' is-struct='yes' visibility='default' id='cb1638de'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='status' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='begin' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='end' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='duration' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='thread' type-id='7c00d643' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='comm' type-id='89b2325b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='stack' type-id='551417d1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='payload' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_spans_api' size-in-bits='576' is-struct='yes' visibility='default' id='802ceaa8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='create' type-id='9456f277' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='begin' type-id='d93350af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='end' type-id='16b89a87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='find' type-id='16b89a87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='cancel' type-id='8925f311' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='unfinished' type-id='2137680f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='select_task' type-id='77517a80' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='is_reported' type-id='91e9129f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_switch_record' size-in-bits='192' is-struct='yes' visibility='default' id='7d582ad2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='origin' type-id='8676ec33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='other_pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='other_tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_symbol' size-in-bits='384' is-struct='yes' visibility='default' id='53aa00fe'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='e4357393' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='linkage_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='start' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='length' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='module' type-id='bbabe2af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='flags' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='368'>
        <var-decl name='binding' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_system_names_api' size-in-bits='320' is-struct='yes' visibility='default' id='db868077'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='syscall_name' type-id='87327689' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='errno_name' type-id='87327689' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='signal_name' type-id='87327689' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='set_architecture' type-id='8e948eda' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_task' size-in-bits='128' is-struct='yes' visibility='default' id='e3f1a59b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='index' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='comm' type-id='89b2325b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_task_record' size-in-bits='320' is-struct='yes' visibility='default' id='88b6e7a9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='thread' type-id='7c00d643' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='origin' type-id='8676ec33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='parent_pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='parent_tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_thread' size-in-bits='192' is-struct='yes' visibility='default' id='39bed4c2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='id' type-id='7c00d643' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='pid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='tid' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='comm' type-id='89b2325b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='process' type-id='7c00d643' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_throttle_record' size-in-bits='320' is-struct='yes' visibility='default' id='727e73c6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='origin' type-id='8676ec33' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='time' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='stream_id' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_trace_api' size-in-bits='640' is-struct='yes' visibility='default' id='fd8ccb04'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='add_handler' type-id='6ccdd5e2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='field_count' type-id='89ea88f6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='field_at' type-id='d6967019' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='find_field' type-id='f991bb1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='read_integer' type-id='449337eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='read_string' type-id='867ecf58' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='read_array' type-id='4d27be8c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='value_name' type-id='fe0fd788' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='format' type-id='c6f843fa' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_trace_array' size-in-bits='192' is-struct='yes' visibility='default' id='9ffc7da1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='elements' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='element_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='is_signed' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_trace_field' size-in-bits='256' is-struct='yes' visibility='default' id='9dd50710'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='event' type-id='540ad871' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='declaration' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='is_common' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_trace_handler' size-in-bits='320' is-struct='yes' visibility='default' id='b68c4e30'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='event' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='function' type-id='953b12f8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='parameters' type-id='5ad1d8b4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='parameter_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='ph_trace_parameter' size-in-bits='128' is-struct='yes' visibility='default' id='4d69c0b3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='processed_event_header' size-in-bits='64' is-struct='yes' visibility='default' id='c4f5954c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='misc' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='48'>
        <var-decl name='size' type-id='149c6638' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='processed_file_header' size-in-bits='192' is-struct='yes' visibility='default' id='c3d8537e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint16_t' type-id='f0981eec' id='253c2d2a'/>
    <typedef-decl name='__uint32_t' type-id='f0981eed' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='ph_aggregate_id' type-id='8f92235e' id='2a83ae7c'/>
    <typedef-decl name='ph_aggregates_api' type-id='2607d025' id='cef6fa52'/>
    <typedef-decl name='ph_aux_record' type-id='ea0a364c' id='34f7b6bb'/>
    <typedef-decl name='ph_branch' type-id='d721bd16' id='b953ad79'/>
    <typedef-decl name='ph_cell' type-id='c61473fe' id='a183f149'/>
    <typedef-decl name='ph_column' type-id='8c29d93c' id='9955459b'/>
    <typedef-decl name='ph_comm_id' type-id='8f92235e' id='89b2325b'/>
    <typedef-decl name='ph_comm_record' type-id='e2880a82' id='6a1fc643'/>
    <typedef-decl name='ph_counter_api' type-id='dbef03a9' id='36a7adf0'/>
    <typedef-decl name='ph_counter_value' type-id='74ae6bd8' id='0e648451'/>
    <typedef-decl name='ph_counters' type-id='fcbc4e4f' id='1e485684'/>
    <typedef-decl name='ph_decode_error' type-id='d8fa2cc9' id='c06ec1e2'/>
    <typedef-decl name='ph_event' type-id='e4b7bb52' id='27d0d24b'/>
    <typedef-decl name='ph_event_id' type-id='8f92235e' id='540ad871'/>
    <typedef-decl name='ph_frame' type-id='96241db7' id='0bd84d22'/>
    <typedef-decl name='ph_frame_id' type-id='8f92235e' id='889c958a'/>
    <typedef-decl name='ph_host' type-id='cac73850' id='f9094ccb'/>
    <typedef-decl name='ph_lost_record' type-id='62d898f8' id='37a47f25'/>
    <typedef-decl name='ph_measure_id' type-id='8f92235e' id='72302779'/>
    <typedef-decl name='ph_mmap_record' type-id='901bd3d3' id='9607efb6'/>
    <typedef-decl name='ph_module' type-id='8d426572' id='ae2b8649'/>
    <typedef-decl name='ph_module_id' type-id='8f92235e' id='bbabe2af'/>
    <typedef-decl name='ph_option' type-id='530fe78b' id='69ef5520'/>
    <typedef-decl name='ph_output' type-id='8aee4fef' id='975007f8'/>
    <typedef-decl name='ph_plugin' type-id='b6de9861' id='9479faf6'/>
    <typedef-decl name='ph_processed_event_header' type-id='359fdf27' id='54551dd0'/>
    <typedef-decl name='ph_processed_file_header' type-id='fffdfb73' id='1b62b38a'/>
    <typedef-decl name='ph_profile_frame' type-id='488938b9' id='13a6ec0c'/>
    <typedef-decl name='ph_profile_stack' type-id='5a3dcc44' id='ce139a99'/>
    <typedef-decl name='ph_profile_summary' type-id='ea6e3764' id='e1740f61'/>
    <typedef-decl name='ph_profiles_api' type-id='f2c0e857' id='86e988cc'/>
    <typedef-decl name='ph_read_value' type-id='29b0d290' id='11d46193'/>
    <typedef-decl name='ph_recording' type-id='56936f55' id='436a15b8'/>
    <typedef-decl name='ph_registers' type-id='ed09c2f4' id='afd6c13d'/>
    <typedef-decl name='ph_sample' type-id='852bd9f4' id='c5f6741b'/>
    <typedef-decl name='ph_script' type-id='f5f7b985' id='cdd87d7e'/>
    <typedef-decl name='ph_source' type-id='fdd6e3cb' id='d4e5c7ec'/>
    <typedef-decl name='ph_span' type-id='cb1638de' id='4d746415'/>
    <typedef-decl name='ph_spans_api' type-id='802ceaa8' id='ca669dad'/>
    <typedef-decl name='ph_spans_id' type-id='9c313c2d' id='d8832c3a'/>
    <typedef-decl name='ph_stack_id' type-id='8f92235e' id='551417d1'/>
    <typedef-decl name='ph_status' type-id='3ff5601b' id='78d4e9b3'/>
    <typedef-decl name='ph_switch_record' type-id='7d582ad2' id='3256a863'/>
    <typedef-decl name='ph_symbol' type-id='53aa00fe' id='bb8f4865'/>
    <typedef-decl name='ph_symbol_id' type-id='8f92235e' id='e4357393'/>
    <typedef-decl name='ph_system_names_api' type-id='db868077' id='260be188'/>
    <typedef-decl name='ph_task' type-id='e3f1a59b' id='e12ebe00'/>
    <typedef-decl name='ph_task_record' type-id='88b6e7a9' id='1c906d24'/>
    <typedef-decl name='ph_thread' type-id='39bed4c2' id='9cd3ebd5'/>
    <typedef-decl name='ph_thread_id' type-id='8f92235e' id='7c00d643'/>
    <typedef-decl name='ph_throttle_record' type-id='727e73c6' id='6dc52a47'/>
    <typedef-decl name='ph_trace_api' type-id='fd8ccb04' id='8e1c745d'/>
    <typedef-decl name='ph_trace_array' type-id='9ffc7da1' id='db5f65a4'/>
    <typedef-decl name='ph_trace_field' type-id='9dd50710' id='edcb0979'/>
    <typedef-decl name='ph_trace_handler' type-id='b68c4e30' id='883cfce1'/>
    <typedef-decl name='ph_trace_parameter' type-id='4d69c0b3' id='bbe725e6'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <type-decl name='unnamed-enum-underlying-type-64' is-anonymous='yes' size-in-bits='64' alignment-in-bits='64' id='94b8df49'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eed'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eec'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='9b4982d0' size-in-bits='64' id='4fb6a4b2'/>
    <pointer-type-def type-id='1ae77c8e' size-in-bits='64' id='6a10e658'/>
    <pointer-type-def type-id='a1416eb0' size-in-bits='64' id='ebff54c2'/>
    <pointer-type-def type-id='7013177f' size-in-bits='64' id='4b1d1113'/>
    <pointer-type-def type-id='ae5f42b0' size-in-bits='64' id='c6f843fa'/>
    <pointer-type-def type-id='d9e8265e' size-in-bits='64' id='867ecf58'/>
    <pointer-type-def type-id='b066c036' size-in-bits='64' id='fe0fd788'/>
    <pointer-type-def type-id='94c4387d' size-in-bits='64' id='87327689'/>
    <pointer-type-def type-id='bfcbba6e' size-in-bits='64' id='b4c68ec8'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <pointer-type-def type-id='8c8900e5' size-in-bits='64' id='de741171'/>
    <qualified-type-def type-id='34f7b6bb' const='yes' id='e0bc840b'/>
    <pointer-type-def type-id='e0bc840b' size-in-bits='64' id='e9c3fff3'/>
    <qualified-type-def type-id='b953ad79' const='yes' id='22c59cc9'/>
    <pointer-type-def type-id='22c59cc9' size-in-bits='64' id='a015f959'/>
    <qualified-type-def type-id='a183f149' const='yes' id='413469b9'/>
    <pointer-type-def type-id='413469b9' size-in-bits='64' id='38823269'/>
    <pointer-type-def type-id='0ec09746' size-in-bits='64' id='411a9368'/>
    <qualified-type-def type-id='9955459b' const='yes' id='a16841ab'/>
    <pointer-type-def type-id='a16841ab' size-in-bits='64' id='981f1e13'/>
    <qualified-type-def type-id='6a1fc643' const='yes' id='b45c5733'/>
    <pointer-type-def type-id='b45c5733' size-in-bits='64' id='065d1c5b'/>
    <qualified-type-def type-id='dbef03a9' const='yes' id='977d8d60'/>
    <qualified-type-def type-id='36a7adf0' const='yes' id='977d8d61'/>
    <pointer-type-def type-id='977d8d60' size-in-bits='64' id='c4a56b7e'/>
    <pointer-type-def type-id='977d8d61' size-in-bits='64' id='c4a56b7f'/>
    <pointer-type-def type-id='7b3105e1' size-in-bits='64' id='b4e99e85'/>
    <qualified-type-def type-id='1e485684' const='yes' id='e6169b34'/>
    <pointer-type-def type-id='e6169b34' size-in-bits='64' id='5396303a'/>
    <qualified-type-def type-id='c06ec1e2' const='yes' id='7830fc12'/>
    <pointer-type-def type-id='7830fc12' size-in-bits='64' id='6d1d0c28'/>
    <qualified-type-def type-id='27d0d24b' const='yes' id='3660a8db'/>
    <pointer-type-def type-id='3660a8db' size-in-bits='64' id='8b29f363'/>
    <pointer-type-def type-id='bcd96b31' size-in-bits='64' id='354a056d'/>
    <qualified-type-def type-id='0bd84d22' const='yes' id='32d9ec12'/>
    <pointer-type-def type-id='32d9ec12' size-in-bits='64' id='450edc28'/>
    <pointer-type-def type-id='57bce4a0' size-in-bits='64' id='7310c91a'/>
    <qualified-type-def type-id='889c958a' const='yes' id='a7a026ba'/>
    <pointer-type-def type-id='a7a026ba' size-in-bits='64' id='711cb4b0'/>
    <pointer-type-def type-id='f1134132' size-in-bits='64' id='f8109c34'/>
    <pointer-type-def type-id='071bd358' size-in-bits='64' id='2d379faa'/>
    <qualified-type-def type-id='37a47f25' const='yes' id='d641c415'/>
    <pointer-type-def type-id='d641c415' size-in-bits='64' id='8887ef2d'/>
    <qualified-type-def type-id='9607efb6' const='yes' id='c73f5d86'/>
    <pointer-type-def type-id='c73f5d86' size-in-bits='64' id='54c075c4'/>
    <qualified-type-def type-id='ae2b8649' const='yes' id='0e005659'/>
    <pointer-type-def type-id='0e005659' size-in-bits='64' id='7d881709'/>
    <pointer-type-def type-id='4d7382df' size-in-bits='64' id='4062209b'/>
    <qualified-type-def type-id='69ef5520' const='yes' id='1a7f5810'/>
    <pointer-type-def type-id='1a7f5810' size-in-bits='64' id='f077e34e'/>
    <qualified-type-def type-id='54551dd0' const='yes' id='7234d160'/>
    <pointer-type-def type-id='7234d160' size-in-bits='64' id='1325777e'/>
    <qualified-type-def type-id='1b62b38a' const='yes' id='3182a07a'/>
    <pointer-type-def type-id='3182a07a' size-in-bits='64' id='40a25df0'/>
    <qualified-type-def type-id='13a6ec0c' const='yes' id='f7e751dc'/>
    <pointer-type-def type-id='f7e751dc' size-in-bits='64' id='37260642'/>
    <pointer-type-def type-id='78d606da' size-in-bits='64' id='ecf53d44'/>
    <qualified-type-def type-id='ce139a99' const='yes' id='86ca7f09'/>
    <pointer-type-def type-id='86ca7f09' size-in-bits='64' id='53c62419'/>
    <pointer-type-def type-id='e9d33f47' size-in-bits='64' id='92d7cecb'/>
    <qualified-type-def type-id='e1740f61' const='yes' id='35a02f11'/>
    <pointer-type-def type-id='35a02f11' size-in-bits='64' id='a62a59e1'/>
    <pointer-type-def type-id='cf941845' size-in-bits='64' id='72a73539'/>
    <qualified-type-def type-id='11d46193' const='yes' id='7a878d83'/>
    <pointer-type-def type-id='7a878d83' size-in-bits='64' id='8c64010b'/>
    <qualified-type-def type-id='436a15b8' const='yes' id='98877148'/>
    <pointer-type-def type-id='98877148' size-in-bits='64' id='7f377d46'/>
    <pointer-type-def type-id='ffe2d190' size-in-bits='64' id='53880032'/>
    <qualified-type-def type-id='c5f6741b' const='yes' id='7ed28ecb'/>
    <pointer-type-def type-id='7ed28ecb' size-in-bits='64' id='8676ec33'/>
    <pointer-type-def type-id='a208f9b3' size-in-bits='64' id='888d90c7'/>
    <qualified-type-def type-id='cdd87d7e' const='yes' id='72e9142e'/>
    <pointer-type-def type-id='72e9142e' size-in-bits='64' id='e8ea824c'/>
    <qualified-type-def type-id='d4e5c7ec' const='yes' id='371ab47c'/>
    <pointer-type-def type-id='371ab47c' size-in-bits='64' id='1509e362'/>
    <pointer-type-def type-id='1e2e891a' size-in-bits='64' id='4a44eb24'/>
    <qualified-type-def type-id='4d746415' const='yes' id='214044c5'/>
    <pointer-type-def type-id='214044c5' size-in-bits='64' id='472c843d'/>
    <pointer-type-def type-id='808363e3' size-in-bits='64' id='2137680f'/>
    <pointer-type-def type-id='5c7b8fd3' size-in-bits='64' id='16b89a87'/>
    <qualified-type-def type-id='3256a863' const='yes' id='9cf07e33'/>
    <pointer-type-def type-id='9cf07e33' size-in-bits='64' id='2796815b'/>
    <qualified-type-def type-id='bb8f4865' const='yes' id='dc735495'/>
    <pointer-type-def type-id='dc735495' size-in-bits='64' id='c88e68ad'/>
    <pointer-type-def type-id='5d604223' size-in-bits='64' id='dbc048df'/>
    <qualified-type-def type-id='e12ebe00' const='yes' id='59b05230'/>
    <pointer-type-def type-id='59b05230' size-in-bits='64' id='4a913eee'/>
    <pointer-type-def type-id='f74af35e' size-in-bits='64' id='77517a80'/>
    <qualified-type-def type-id='1c906d24' const='yes' id='b6044414'/>
    <pointer-type-def type-id='b6044414' size-in-bits='64' id='c6b76d9a'/>
    <qualified-type-def type-id='9cd3ebd5' const='yes' id='d4d33405'/>
    <pointer-type-def type-id='d4d33405' size-in-bits='64' id='377b25fd'/>
    <pointer-type-def type-id='ec9eca33' size-in-bits='64' id='d86969cf'/>
    <qualified-type-def type-id='6dc52a47' const='yes' id='08cba9b7'/>
    <pointer-type-def type-id='08cba9b7' size-in-bits='64' id='759c0227'/>
    <qualified-type-def type-id='fd8ccb04' const='yes' id='8cd5b5ad'/>
    <pointer-type-def type-id='8cd5b5ad' size-in-bits='64' id='3b6cc385'/>
    <qualified-type-def type-id='db5f65a4' const='yes' id='84457d34'/>
    <pointer-type-def type-id='84457d34' size-in-bits='64' id='5763f63a'/>
    <pointer-type-def type-id='48b86cea' size-in-bits='64' id='4d27be8c'/>
    <qualified-type-def type-id='edcb0979' const='yes' id='d45174e9'/>
    <pointer-type-def type-id='d45174e9' size-in-bits='64' id='ff3acef9'/>
    <pointer-type-def type-id='afdb2f88' size-in-bits='64' id='f991bb1a'/>
    <pointer-type-def type-id='b96330fd' size-in-bits='64' id='d6967019'/>
    <qualified-type-def type-id='883cfce1' const='yes' id='9c1bf631'/>
    <pointer-type-def type-id='9c1bf631' size-in-bits='64' id='db046c81'/>
    <qualified-type-def type-id='bbe725e6' const='yes' id='0c4e04d6'/>
    <pointer-type-def type-id='0c4e04d6' size-in-bits='64' id='5ad1d8b4'/>
    <qualified-type-def type-id='8f92235e' const='yes' id='b9930aae'/>
    <pointer-type-def type-id='b9930aae' size-in-bits='64' id='a6798dcc'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <pointer-type-def type-id='84dbbe61' size-in-bits='64' id='8df4a835'/>
    <qualified-type-def type-id='b96825af' const='yes' id='2b61797f'/>
    <pointer-type-def type-id='2b61797f' size-in-bits='64' id='9f7200cf'/>
    <pointer-type-def type-id='6a94a572' size-in-bits='64' id='1f0a24bc'/>
    <pointer-type-def type-id='b84eee84' size-in-bits='64' id='903bd4ce'/>
    <pointer-type-def type-id='29791aec' size-in-bits='64' id='3235578e'/>
    <pointer-type-def type-id='96ee24a5' size-in-bits='64' id='585e1de9'/>
    <pointer-type-def type-id='6d445d19' size-in-bits='64' id='b3230991'/>
    <pointer-type-def type-id='2a83ae7c' size-in-bits='64' id='8c15a3eb'/>
    <pointer-type-def type-id='cef6fa52' size-in-bits='64' id='14b454e5'/>
    <pointer-type-def type-id='34f7b6bb' size-in-bits='64' id='01b1b88a'/>
    <pointer-type-def type-id='b953ad79' size-in-bits='64' id='3a435b3c'/>
    <pointer-type-def type-id='a183f149' size-in-bits='64' id='7f83d604'/>
    <pointer-type-def type-id='9955459b' size-in-bits='64' id='467587ea'/>
    <pointer-type-def type-id='89b2325b' size-in-bits='64' id='89479864'/>
    <pointer-type-def type-id='6a1fc643' size-in-bits='64' id='07a2ffc0'/>
    <pointer-type-def type-id='36a7adf0' size-in-bits='64' id='2eaaf2b1'/>
    <pointer-type-def type-id='0e648451' size-in-bits='64' id='4b4aab2e'/>
    <pointer-type-def type-id='1e485684' size-in-bits='64' id='28b66447'/>
    <pointer-type-def type-id='46656136' size-in-bits='64' id='42a6fe70'/>
    <pointer-type-def type-id='c06ec1e2' size-in-bits='64' id='ef19f7b1'/>
    <pointer-type-def type-id='27d0d24b' size-in-bits='64' id='0cc751b0'/>
    <pointer-type-def type-id='540ad871' size-in-bits='64' id='310d7348'/>
    <pointer-type-def type-id='0bd84d22' size-in-bits='64' id='81528ecf'/>
    <pointer-type-def type-id='889c958a' size-in-bits='64' id='85cdf655'/>
    <pointer-type-def type-id='f9094ccb' size-in-bits='64' id='dedaf136'/>
    <pointer-type-def type-id='37a47f25' size-in-bits='64' id='20e6aaae'/>
    <pointer-type-def type-id='72302779' size-in-bits='64' id='890811c0'/>
    <pointer-type-def type-id='9607efb6' size-in-bits='64' id='22c6b653'/>
    <pointer-type-def type-id='ae2b8649' size-in-bits='64' id='14386680'/>
    <pointer-type-def type-id='bbabe2af' size-in-bits='64' id='fc7d83d8'/>
    <pointer-type-def type-id='69ef5520' size-in-bits='64' id='f015fbbb'/>
    <pointer-type-def type-id='975007f8' size-in-bits='64' id='b51d2097'/>
    <pointer-type-def type-id='9479faf6' size-in-bits='64' id='89042629'/>
    <pointer-type-def type-id='54551dd0' size-in-bits='64' id='e77b704f'/>
    <pointer-type-def type-id='1b62b38a' size-in-bits='64' id='5c709ad3'/>
    <pointer-type-def type-id='13a6ec0c' size-in-bits='64' id='bf072bb1'/>
    <pointer-type-def type-id='ce139a99' size-in-bits='64' id='2386d4b2'/>
    <pointer-type-def type-id='e1740f61' size-in-bits='64' id='817be4f2'/>
    <pointer-type-def type-id='86e988cc' size-in-bits='64' id='7596a13f'/>
    <pointer-type-def type-id='11d46193' size-in-bits='64' id='67957776'/>
    <pointer-type-def type-id='436a15b8' size-in-bits='64' id='20a5db55'/>
    <pointer-type-def type-id='afd6c13d' size-in-bits='64' id='90dd8582'/>
    <pointer-type-def type-id='c5f6741b' size-in-bits='64' id='e4e62be2'/>
    <pointer-type-def type-id='cdd87d7e' size-in-bits='64' id='d2221195'/>
    <pointer-type-def type-id='d4e5c7ec' size-in-bits='64' id='700fffeb'/>
    <pointer-type-def type-id='4d746415' size-in-bits='64' id='3eb1fd74'/>
    <pointer-type-def type-id='ca669dad' size-in-bits='64' id='5a83984e'/>
    <pointer-type-def type-id='d8832c3a' size-in-bits='64' id='6972e8d5'/>
    <pointer-type-def type-id='551417d1' size-in-bits='64' id='df7f827c'/>
    <pointer-type-def type-id='78d4e9b3' size-in-bits='64' id='eb9ba86e'/>
    <pointer-type-def type-id='3256a863' size-in-bits='64' id='573cf2c0'/>
    <pointer-type-def type-id='bb8f4865' size-in-bits='64' id='60fb9524'/>
    <pointer-type-def type-id='e4357393' size-in-bits='64' id='4baa1fd4'/>
    <pointer-type-def type-id='260be188' size-in-bits='64' id='2d655c5f'/>
    <pointer-type-def type-id='e12ebe00' size-in-bits='64' id='c8bea1bb'/>
    <pointer-type-def type-id='1c906d24' size-in-bits='64' id='a5263c21'/>
    <pointer-type-def type-id='9cd3ebd5' size-in-bits='64' id='0dd7e5b0'/>
    <pointer-type-def type-id='7c00d643' size-in-bits='64' id='1064cf48'/>
    <pointer-type-def type-id='6dc52a47' size-in-bits='64' id='86950aac'/>
    <pointer-type-def type-id='8e1c745d' size-in-bits='64' id='1f172d22'/>
    <pointer-type-def type-id='db5f65a4' size-in-bits='64' id='8f6573a9'/>
    <pointer-type-def type-id='edcb0979' size-in-bits='64' id='b7ade096'/>
    <pointer-type-def type-id='883cfce1' size-in-bits='64' id='775d2ec6'/>
    <pointer-type-def type-id='bbe725e6' size-in-bits='64' id='ee1c9e73'/>
    <pointer-type-def type-id='c4f5954c' size-in-bits='64' id='6b53637a'/>
    <pointer-type-def type-id='c3d8537e' size-in-bits='64' id='f653cb04'/>
    <pointer-type-def type-id='8aa1511e' size-in-bits='64' id='8096b640'/>
    <pointer-type-def type-id='a1c7d88c' size-in-bits='64' id='41417dc6'/>
    <pointer-type-def type-id='8cb78a71' size-in-bits='64' id='f7103075'/>
    <pointer-type-def type-id='d601ff53' size-in-bits='64' id='4f054df7'/>
    <pointer-type-def type-id='80baafea' size-in-bits='64' id='dbef3b24'/>
    <pointer-type-def type-id='771c5b4b' size-in-bits='64' id='9456f277'/>
    <pointer-type-def type-id='fd1d09a7' size-in-bits='64' id='f6c3831b'/>
    <pointer-type-def type-id='71aef100' size-in-bits='64' id='a658270a'/>
    <pointer-type-def type-id='f78cacd0' size-in-bits='64' id='4cbd6ea2'/>
    <pointer-type-def type-id='30e7ba95' size-in-bits='64' id='cdbf5469'/>
    <pointer-type-def type-id='bc41c9fe' size-in-bits='64' id='be98ef60'/>
    <pointer-type-def type-id='da153d60' size-in-bits='64' id='6ccdd5e2'/>
    <pointer-type-def type-id='c1cf6b9e' size-in-bits='64' id='294c39b0'/>
    <pointer-type-def type-id='6d375206' size-in-bits='64' id='65dfef58'/>
    <pointer-type-def type-id='6ccdc2d4' size-in-bits='64' id='24a3b386'/>
    <pointer-type-def type-id='64bcd117' size-in-bits='64' id='fed9d093'/>
    <pointer-type-def type-id='fad541ee' size-in-bits='64' id='eb9a3018'/>
    <pointer-type-def type-id='863a8259' size-in-bits='64' id='6f07ad0d'/>
    <pointer-type-def type-id='8d5e7f65' size-in-bits='64' id='474d9879'/>
    <pointer-type-def type-id='2d313bb9' size-in-bits='64' id='e745817d'/>
    <pointer-type-def type-id='af21f906' size-in-bits='64' id='2a8bd1e8'/>
    <pointer-type-def type-id='ba3043c8' size-in-bits='64' id='1af8fb7a'/>
    <pointer-type-def type-id='6d4afcab' size-in-bits='64' id='39f6690f'/>
    <pointer-type-def type-id='971e6a70' size-in-bits='64' id='15e1e3e2'/>
    <pointer-type-def type-id='646cfa48' size-in-bits='64' id='14828a8a'/>
    <pointer-type-def type-id='588bbf8a' size-in-bits='64' id='762454dc'/>
    <pointer-type-def type-id='2403125c' size-in-bits='64' id='ebcbf916'/>
    <pointer-type-def type-id='7f03699b' size-in-bits='64' id='189c1907'/>
    <pointer-type-def type-id='cdfc1363' size-in-bits='64' id='91e9129f'/>
    <pointer-type-def type-id='83978177' size-in-bits='64' id='17d7cb8b'/>
    <pointer-type-def type-id='b37efd09' size-in-bits='64' id='89ea88f6'/>
    <pointer-type-def type-id='c53d3382' size-in-bits='64' id='09a129cc'/>
    <pointer-type-def type-id='e13b0e94' size-in-bits='64' id='ba56cb86'/>
    <pointer-type-def type-id='473689cf' size-in-bits='64' id='449337eb'/>
    <pointer-type-def type-id='b37efd0a' size-in-bits='64' id='89ea88f5'/>
    <pointer-type-def type-id='9011493d' size-in-bits='64' id='6e1b7569'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='ee076206' size-in-bits='64' id='953b12f8'/>
    <pointer-type-def type-id='ef9b72ea' size-in-bits='64' id='4cc15184'/>
    <pointer-type-def type-id='aab30210' size-in-bits='64' id='4db82c62'/>
    <pointer-type-def type-id='6c242b1f' size-in-bits='64' id='1cd715ab'/>
    <pointer-type-def type-id='cda3f638' size-in-bits='64' id='8e948eda'/>
    <pointer-type-def type-id='67742c0b' size-in-bits='64' id='bb695157'/>
    <pointer-type-def type-id='23fce7d7' size-in-bits='64' id='a3e90e74'/>
    <pointer-type-def type-id='23fce7d8' size-in-bits='64' id='a3e90e73'/>
    <pointer-type-def type-id='88e9a7cb' size-in-bits='64' id='1b9f0097'/>
    <pointer-type-def type-id='7f2bcf3d' size-in-bits='64' id='481a3f89'/>
    <pointer-type-def type-id='bc11235d' size-in-bits='64' id='8925f311'/>
    <pointer-type-def type-id='307a677b' size-in-bits='64' id='d93350af'/>
    <pointer-type-def type-id='6475734d' size-in-bits='64' id='312b285a'/>
    <pointer-type-def type-id='acb0f7be' size-in-bits='64' id='20c088b8'/>
    <pointer-type-def type-id='6475734e' size-in-bits='64' id='312b2859'/>
    <pointer-type-def type-id='23fce7d9' size-in-bits='64' id='a3e90e75'/>
    <pointer-type-def type-id='100802a1' size-in-bits='64' id='bdb134bd'/>
    <pointer-type-def type-id='a3a058b1' size-in-bits='64' id='ddf3d045'/>
    <pointer-type-def type-id='c039af2e' size-in-bits='64' id='debb4ee8'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='fb40ba60' size-in-bits='64' id='da1e362a'/>
    <pointer-type-def type-id='d2046c19' size-in-bits='64' id='cf55bb6d'/>
    <class-decl name='ph_counters' is-struct='yes' visibility='default' is-declaration-only='yes' id='fcbc4e4f'/>
    <type-decl name='void' id='48b5725f'/>
    <var-decl name='abi_constants' type-id='49b48d8c' mangled-name='abi_constants' visibility='default' elf-symbol-id='abi_constants'/>
    <var-decl name='abi_initialize_new_script' type-id='4cc15184' mangled-name='abi_initialize_new_script' visibility='default' elf-symbol-id='abi_initialize_new_script'/>
    <var-decl name='abi_perfhost_counter_api' type-id='b4e99e85' mangled-name='abi_perfhost_counter_api' visibility='default' elf-symbol-id='abi_perfhost_counter_api'/>
    <var-decl name='abi_ph_aggregate_id' type-id='8c15a3eb' mangled-name='abi_ph_aggregate_id' visibility='default' elf-symbol-id='abi_ph_aggregate_id'/>
    <var-decl name='abi_ph_aggregates_api' type-id='14b454e5' mangled-name='abi_ph_aggregates_api' visibility='default' elf-symbol-id='abi_ph_aggregates_api'/>
    <var-decl name='abi_ph_aux_record' type-id='01b1b88a' mangled-name='abi_ph_aux_record' visibility='default' elf-symbol-id='abi_ph_aux_record'/>
    <var-decl name='abi_ph_branch' type-id='3a435b3c' mangled-name='abi_ph_branch' visibility='default' elf-symbol-id='abi_ph_branch'/>
    <var-decl name='abi_ph_cell' type-id='7f83d604' mangled-name='abi_ph_cell' visibility='default' elf-symbol-id='abi_ph_cell'/>
    <var-decl name='abi_ph_column' type-id='467587ea' mangled-name='abi_ph_column' visibility='default' elf-symbol-id='abi_ph_column'/>
    <var-decl name='abi_ph_comm_id' type-id='89479864' mangled-name='abi_ph_comm_id' visibility='default' elf-symbol-id='abi_ph_comm_id'/>
    <var-decl name='abi_ph_comm_record' type-id='07a2ffc0' mangled-name='abi_ph_comm_record' visibility='default' elf-symbol-id='abi_ph_comm_record'/>
    <var-decl name='abi_ph_counter_api' type-id='2eaaf2b1' mangled-name='abi_ph_counter_api' visibility='default' elf-symbol-id='abi_ph_counter_api'/>
    <var-decl name='abi_ph_counter_value' type-id='4b4aab2e' mangled-name='abi_ph_counter_value' visibility='default' elf-symbol-id='abi_ph_counter_value'/>
    <var-decl name='abi_ph_counters' type-id='28b66447' mangled-name='abi_ph_counters' visibility='default' elf-symbol-id='abi_ph_counters'/>
    <var-decl name='abi_ph_decode_error' type-id='ef19f7b1' mangled-name='abi_ph_decode_error' visibility='default' elf-symbol-id='abi_ph_decode_error'/>
    <var-decl name='abi_ph_event' type-id='0cc751b0' mangled-name='abi_ph_event' visibility='default' elf-symbol-id='abi_ph_event'/>
    <var-decl name='abi_ph_event_id' type-id='310d7348' mangled-name='abi_ph_event_id' visibility='default' elf-symbol-id='abi_ph_event_id'/>
    <var-decl name='abi_ph_frame' type-id='81528ecf' mangled-name='abi_ph_frame' visibility='default' elf-symbol-id='abi_ph_frame'/>
    <var-decl name='abi_ph_frame_id' type-id='85cdf655' mangled-name='abi_ph_frame_id' visibility='default' elf-symbol-id='abi_ph_frame_id'/>
    <var-decl name='abi_ph_host' type-id='dedaf136' mangled-name='abi_ph_host' visibility='default' elf-symbol-id='abi_ph_host'/>
    <var-decl name='abi_ph_lost_record' type-id='20e6aaae' mangled-name='abi_ph_lost_record' visibility='default' elf-symbol-id='abi_ph_lost_record'/>
    <var-decl name='abi_ph_measure_id' type-id='890811c0' mangled-name='abi_ph_measure_id' visibility='default' elf-symbol-id='abi_ph_measure_id'/>
    <var-decl name='abi_ph_mmap_record' type-id='22c6b653' mangled-name='abi_ph_mmap_record' visibility='default' elf-symbol-id='abi_ph_mmap_record'/>
    <var-decl name='abi_ph_module' type-id='14386680' mangled-name='abi_ph_module' visibility='default' elf-symbol-id='abi_ph_module'/>
    <var-decl name='abi_ph_module_id' type-id='fc7d83d8' mangled-name='abi_ph_module_id' visibility='default' elf-symbol-id='abi_ph_module_id'/>
    <var-decl name='abi_ph_option' type-id='f015fbbb' mangled-name='abi_ph_option' visibility='default' elf-symbol-id='abi_ph_option'/>
    <var-decl name='abi_ph_output' type-id='b51d2097' mangled-name='abi_ph_output' visibility='default' elf-symbol-id='abi_ph_output'/>
    <var-decl name='abi_ph_plugin' type-id='89042629' mangled-name='abi_ph_plugin' visibility='default' elf-symbol-id='abi_ph_plugin'/>
    <var-decl name='abi_ph_processed_event_header' type-id='e77b704f' mangled-name='abi_ph_processed_event_header' visibility='default' elf-symbol-id='abi_ph_processed_event_header'/>
    <var-decl name='abi_ph_processed_file_header' type-id='5c709ad3' mangled-name='abi_ph_processed_file_header' visibility='default' elf-symbol-id='abi_ph_processed_file_header'/>
    <var-decl name='abi_ph_profile_frame' type-id='bf072bb1' mangled-name='abi_ph_profile_frame' visibility='default' elf-symbol-id='abi_ph_profile_frame'/>
    <var-decl name='abi_ph_profile_stack' type-id='2386d4b2' mangled-name='abi_ph_profile_stack' visibility='default' elf-symbol-id='abi_ph_profile_stack'/>
    <var-decl name='abi_ph_profile_summary' type-id='817be4f2' mangled-name='abi_ph_profile_summary' visibility='default' elf-symbol-id='abi_ph_profile_summary'/>
    <var-decl name='abi_ph_profiles_api' type-id='7596a13f' mangled-name='abi_ph_profiles_api' visibility='default' elf-symbol-id='abi_ph_profiles_api'/>
    <var-decl name='abi_ph_read_value' type-id='67957776' mangled-name='abi_ph_read_value' visibility='default' elf-symbol-id='abi_ph_read_value'/>
    <var-decl name='abi_ph_recording' type-id='20a5db55' mangled-name='abi_ph_recording' visibility='default' elf-symbol-id='abi_ph_recording'/>
    <var-decl name='abi_ph_registers' type-id='90dd8582' mangled-name='abi_ph_registers' visibility='default' elf-symbol-id='abi_ph_registers'/>
    <var-decl name='abi_ph_sample' type-id='e4e62be2' mangled-name='abi_ph_sample' visibility='default' elf-symbol-id='abi_ph_sample'/>
    <var-decl name='abi_ph_script' type-id='d2221195' mangled-name='abi_ph_script' visibility='default' elf-symbol-id='abi_ph_script'/>
    <var-decl name='abi_ph_source' type-id='700fffeb' mangled-name='abi_ph_source' visibility='default' elf-symbol-id='abi_ph_source'/>
    <var-decl name='abi_ph_span' type-id='3eb1fd74' mangled-name='abi_ph_span' visibility='default' elf-symbol-id='abi_ph_span'/>
    <var-decl name='abi_ph_spans_api' type-id='5a83984e' mangled-name='abi_ph_spans_api' visibility='default' elf-symbol-id='abi_ph_spans_api'/>
    <var-decl name='abi_ph_spans_id' type-id='6972e8d5' mangled-name='abi_ph_spans_id' visibility='default' elf-symbol-id='abi_ph_spans_id'/>
    <var-decl name='abi_ph_stack_id' type-id='df7f827c' mangled-name='abi_ph_stack_id' visibility='default' elf-symbol-id='abi_ph_stack_id'/>
    <var-decl name='abi_ph_status' type-id='eb9ba86e' mangled-name='abi_ph_status' visibility='default' elf-symbol-id='abi_ph_status'/>
    <var-decl name='abi_ph_switch_record' type-id='573cf2c0' mangled-name='abi_ph_switch_record' visibility='default' elf-symbol-id='abi_ph_switch_record'/>
    <var-decl name='abi_ph_symbol' type-id='60fb9524' mangled-name='abi_ph_symbol' visibility='default' elf-symbol-id='abi_ph_symbol'/>
    <var-decl name='abi_ph_symbol_id' type-id='4baa1fd4' mangled-name='abi_ph_symbol_id' visibility='default' elf-symbol-id='abi_ph_symbol_id'/>
    <var-decl name='abi_ph_system_names_api' type-id='2d655c5f' mangled-name='abi_ph_system_names_api' visibility='default' elf-symbol-id='abi_ph_system_names_api'/>
    <var-decl name='abi_ph_task' type-id='c8bea1bb' mangled-name='abi_ph_task' visibility='default' elf-symbol-id='abi_ph_task'/>
    <var-decl name='abi_ph_task_record' type-id='a5263c21' mangled-name='abi_ph_task_record' visibility='default' elf-symbol-id='abi_ph_task_record'/>
    <var-decl name='abi_ph_thread' type-id='0dd7e5b0' mangled-name='abi_ph_thread' visibility='default' elf-symbol-id='abi_ph_thread'/>
    <var-decl name='abi_ph_thread_id' type-id='1064cf48' mangled-name='abi_ph_thread_id' visibility='default' elf-symbol-id='abi_ph_thread_id'/>
    <var-decl name='abi_ph_throttle_record' type-id='86950aac' mangled-name='abi_ph_throttle_record' visibility='default' elf-symbol-id='abi_ph_throttle_record'/>
    <var-decl name='abi_ph_trace_api' type-id='1f172d22' mangled-name='abi_ph_trace_api' visibility='default' elf-symbol-id='abi_ph_trace_api'/>
    <var-decl name='abi_ph_trace_array' type-id='8f6573a9' mangled-name='abi_ph_trace_array' visibility='default' elf-symbol-id='abi_ph_trace_array'/>
    <var-decl name='abi_ph_trace_field' type-id='b7ade096' mangled-name='abi_ph_trace_field' visibility='default' elf-symbol-id='abi_ph_trace_field'/>
    <var-decl name='abi_ph_trace_handler' type-id='775d2ec6' mangled-name='abi_ph_trace_handler' visibility='default' elf-symbol-id='abi_ph_trace_handler'/>
    <var-decl name='abi_ph_trace_parameter' type-id='ee1c9e73' mangled-name='abi_ph_trace_parameter' visibility='default' elf-symbol-id='abi_ph_trace_parameter'/>
    <var-decl name='abi_new_script' type-id='b3230991' mangled-name='abi_new_script' visibility='default' elf-symbol-id='abi_new_script'/>
    <var-decl name='abi_processed_event_header' type-id='6b53637a' mangled-name='abi_processed_event_header' visibility='default' elf-symbol-id='abi_processed_event_header'/>
    <var-decl name='abi_processed_file_header' type-id='f653cb04' mangled-name='abi_processed_file_header' visibility='default' elf-symbol-id='abi_processed_file_header'/>
    <function-type size-in-bits='64' id='9b4982d0'>
      <parameter type-id='5396303a'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='1ae77c8e'>
      <parameter type-id='5396303a'/>
      <parameter type-id='8f92235e'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='a1416eb0'>
      <parameter type-id='dedaf136'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='7013177f'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='ae5f42b0'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='8676ec33'/>
      <parameter type-id='90421557'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='d9e8265e'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='ff3acef9'/>
      <parameter type-id='8676ec33'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='b066c036'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='ff3acef9'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='94c4387d'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='9da381c4'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='bfcbba6e'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='89b2325b'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='8c8900e5'>
      <parameter type-id='dedaf136'/>
      <return type-id='13956559'/>
    </function-type>
    <function-type size-in-bits='64' id='0ec09746'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='2a83ae7c'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='80f4b756'/>
      <return type-id='38823269'/>
    </function-type>
    <function-type size-in-bits='64' id='7b3105e1'>
      <return type-id='c4a56b7f'/>
    </function-type>
    <function-type size-in-bits='64' id='bcd96b31'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='540ad871'/>
      <return type-id='8b29f363'/>
    </function-type>
    <function-type size-in-bits='64' id='57bce4a0'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='889c958a'/>
      <return type-id='450edc28'/>
    </function-type>
    <function-type size-in-bits='64' id='f1134132'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='889c958a'/>
      <parameter type-id='90421557'/>
      <return type-id='711cb4b0'/>
    </function-type>
    <function-type size-in-bits='64' id='071bd358'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='551417d1'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='711cb4b0'/>
    </function-type>
    <function-type size-in-bits='64' id='4d7382df'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='bbabe2af'/>
      <return type-id='7d881709'/>
    </function-type>
    <function-type size-in-bits='64' id='78d606da'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='37260642'/>
    </function-type>
    <function-type size-in-bits='64' id='e9d33f47'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='53c62419'/>
    </function-type>
    <function-type size-in-bits='64' id='cf941845'>
      <parameter type-id='dedaf136'/>
      <return type-id='a62a59e1'/>
    </function-type>
    <function-type size-in-bits='64' id='ffe2d190'>
      <parameter type-id='dedaf136'/>
      <return type-id='7f377d46'/>
    </function-type>
    <function-type size-in-bits='64' id='a208f9b3'>
      <parameter type-id='dedaf136'/>
      <return type-id='8676ec33'/>
    </function-type>
    <function-type size-in-bits='64' id='1e2e891a'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='889c958a'/>
      <return type-id='1509e362'/>
    </function-type>
    <function-type size-in-bits='64' id='808363e3'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='d8832c3a'/>
      <return type-id='472c843d'/>
    </function-type>
    <function-type size-in-bits='64' id='5c7b8fd3'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='d8832c3a'/>
      <parameter type-id='8676ec33'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='472c843d'/>
    </function-type>
    <function-type size-in-bits='64' id='5d604223'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='e4357393'/>
      <return type-id='c88e68ad'/>
    </function-type>
    <function-type size-in-bits='64' id='f74af35e'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='80f4b756'/>
      <return type-id='4a913eee'/>
    </function-type>
    <function-type size-in-bits='64' id='ec9eca33'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='7c00d643'/>
      <return type-id='377b25fd'/>
    </function-type>
    <function-type size-in-bits='64' id='48b86cea'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='ff3acef9'/>
      <parameter type-id='8676ec33'/>
      <return type-id='5763f63a'/>
    </function-type>
    <function-type size-in-bits='64' id='afdb2f88'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='540ad871'/>
      <parameter type-id='80f4b756'/>
      <return type-id='ff3acef9'/>
    </function-type>
    <function-type size-in-bits='64' id='b96330fd'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='540ad871'/>
      <parameter type-id='8f92235e'/>
      <return type-id='ff3acef9'/>
    </function-type>
    <function-type size-in-bits='64' id='84dbbe61'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='8676ec33'/>
      <parameter type-id='8f92235e'/>
      <return type-id='713a56f5'/>
    </function-type>
    <function-type size-in-bits='64' id='6a94a572'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='9f7200cf'/>
    </function-type>
    <function-type size-in-bits='64' id='b84eee84'>
      <parameter type-id='5396303a'/>
      <parameter type-id='8f92235e'/>
      <return type-id='a0eb0f08'/>
    </function-type>
    <function-type size-in-bits='64' id='8aa1511e'>
      <parameter type-id='5396303a'/>
      <parameter type-id='8f92235e'/>
      <return type-id='3ff5601b'/>
    </function-type>
    <function-type size-in-bits='64' id='fd1d09a7'>
      <parameter type-id='28b66447'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='71aef100'>
      <parameter type-id='28b66447'/>
      <parameter type-id='80f4b756'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='f78cacd0'>
      <parameter type-id='28b66447'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='30e7ba95'>
      <parameter type-id='28b66447'/>
      <parameter type-id='8f92235e'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='bc41c9fe'>
      <parameter type-id='28b66447'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='4b4aab2e'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='da153d60'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='db046c81'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='c1cf6b9e'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='78d4e9b3'/>
      <parameter type-id='80f4b756'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='6d375206'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='e9c3fff3'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='6ccdc2d4'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='065d1c5b'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='64bcd117'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='6d1d0c28'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='fad541ee'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8887ef2d'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='863a8259'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='54c075c4'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='8d5e7f65'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='1325777e'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='2d313bb9'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='40a25df0'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='af21f906'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8676ec33'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='ba3043c8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='2796815b'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='6d4afcab'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='c6b76d9a'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='971e6a70'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='759c0227'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='646cfa48'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9f7200cf'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='588bbf8a'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9f7200cf'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='29791aec'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='2403125c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='dedaf136'/>
      <return type-id='78d4e9b3'/>
    </function-type>
    <function-type size-in-bits='64' id='96ee24a5'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='46656136'>
      <return type-id='28b66447'/>
    </function-type>
    <function-type size-in-bits='64' id='7f03699b'>
      <parameter type-id='5396303a'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='cdfc1363'>
      <parameter type-id='dedaf136'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='e13b0e94'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='80f4b756'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='a1c7d88c'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='981f1e13'/>
      <parameter type-id='8f92235e'/>
      <return type-id='2a83ae7c'/>
    </function-type>
    <function-type size-in-bits='64' id='80baafea'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <return type-id='72302779'/>
    </function-type>
    <function-type size-in-bits='64' id='8cb78a71'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='8676ec33'/>
      <return type-id='889c958a'/>
    </function-type>
    <function-type size-in-bits='64' id='d601ff53'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='8676ec33'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='889c958a'/>
    </function-type>
    <function-type size-in-bits='64' id='473689cf'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='ff3acef9'/>
      <parameter type-id='8676ec33'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='83978177'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='1064cf48'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='b37efd09'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='540ad871'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='b37efd0a'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='889c958a'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='c53d3382'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='771c5b4b'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='d8832c3a'/>
    </function-type>
    <function-type size-in-bits='64' id='9011493d'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='bbabe2af'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='ee076206'>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ef9b72ea'>
      <parameter type-id='b3230991'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='aab30210'>
      <parameter type-id='28b66447'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='6c242b1f'>
      <parameter type-id='dedaf136'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='cda3f638'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='6475734d'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='8f92235e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='6475734e'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='acb0f7be'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='bc11235d'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='d8832c3a'/>
      <parameter type-id='8676ec33'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='307a677b'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='d8832c3a'/>
      <parameter type-id='8676ec33'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='67742c0b'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='2a83ae7c'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='23fce7d7'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='2a83ae7c'/>
      <parameter type-id='8f92235e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='23fce7d8'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='2a83ae7c'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='23fce7d9'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='88e9a7cb'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='2a83ae7c'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='7f2bcf3d'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='72302779'/>
      <parameter type-id='7c00d643'/>
      <parameter type-id='89b2325b'/>
      <parameter type-id='551417d1'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='100802a1'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='a3a058b1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='dedaf136'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='c039af2e'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fb40ba60'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='80f4b756'/>
      <return type-id='eaa32e2f'/>
    </function-type>
    <function-type size-in-bits='64' id='d2046c19'>
      <parameter type-id='dedaf136'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='eaa32e2f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
