/* Made by scripts/abi-baseline. */
#include <stddef.h>
#include <stdint.h>
#define PERFHOST_ABI_H
#define PERFHOST_ABI_BASE_H
#define PH_ABI_MAJOR 1
#define PH_ABI_MINOR 2
#define PH_HAS(pointer,member) ((size_t)((const char *)(&(pointer)->member + 1) - (const char *)(pointer)) <= (pointer)->size)
typedef int32_t ph_status;
#define PH_CONTINUE 0
#define PH_STOP 1
#define PH_UNSUBSCRIBE 2
#define PH_ERROR (-1)
#define PH_USAGE_ERROR (-2)
#define PH_CHECK_FAILED (-3)
typedef uint32_t ph_event_id;
typedef uint32_t ph_thread_id;
typedef uint32_t ph_comm_id;
typedef uint32_t ph_module_id;
typedef uint32_t ph_symbol_id;
typedef uint32_t ph_frame_id;
typedef uint32_t ph_stack_id;
#define PH_UNKNOWN 0
typedef struct ph_host ph_host;
#define PH_REFUSING_PREFIX "refusing-"
#define PERFHOST_ABI_COUNTERS_H
typedef struct ph_counters ph_counters;
#define PH_COUNT_CHILDREN 0x1U
#define PH_COUNT_FROM_EXEC 0x2U
typedef struct ph_counter_value {
    uint32_t size;
    uint32_t reserved;
    uint64_t value;
    uint64_t time_enabled;
    uint64_t time_running;
    uint64_t scaled;
} ph_counter_value;
typedef struct ph_counter_api {
    uint32_t size;
    uint32_t reserved;
    ph_counters *(*create)(void);
    void (*destroy)(ph_counters *counters);
    const char *(*error)(const ph_counters *counters);
    ph_status (*add_events)(ph_counters *counters, const char *list);
    ph_status (*set_cpus)(ph_counters *counters, const char *list);
    ph_status (*add_thread)(ph_counters *counters, int32_t tid);
    ph_status (*add_process)(ph_counters *counters, int32_t pid);
    ph_status (*open)(ph_counters *counters, uint32_t flags);
    ph_status (*enable)(ph_counters *counters);
    ph_status (*disable)(ph_counters *counters);
    void (*close)(ph_counters *counters);
    uint32_t (*event_count)(const ph_counters *counters);
    const char *(*event_name)(const ph_counters *counters, uint32_t event);
    uint32_t (*cpu_count)(const ph_counters *counters);
    int32_t (*cpu_at)(const ph_counters *counters, uint32_t index);
    uint32_t (*thread_count)(const ph_counters *counters);
    int32_t (*thread_at)(const ph_counters *counters, uint32_t index);
    ph_status (*read)(ph_counters *counters, uint32_t event, uint32_t cpu, uint32_t thread, ph_counter_value *count);
    const char *(*event_unit)(const ph_counters *counters, uint32_t event);
    double (*event_scale)(const ph_counters *counters, uint32_t event);
} ph_counter_api;
#define PERFHOST_ABI_HOST_H
#define PERFHOST_ABI_NAMES_H
typedef struct ph_thread {
    uint32_t size;
    ph_thread_id id;
    int32_t pid;
    int32_t tid;
    ph_comm_id comm;
    ph_thread_id process;
} ph_thread;
#define PH_MODULE_KERNEL 0x1U
#define PH_MODULE_JIT 0x2U
#define PH_MODULE_VDSO 0x4U
#define PH_MODULE_ANONYMOUS 0x8U
typedef struct ph_module {
    uint32_t size;
    ph_module_id id;
    const char *path;
    const char *name;
    const uint8_t *build_id;
    uint32_t build_id_size;
    uint32_t flags;
} ph_module;
#define PH_SYMBOL_INLINED 0x1U
typedef struct ph_symbol {
    uint32_t size;
    ph_symbol_id id;
    const char *name;
    const char *linkage_name;
    uint64_t start;
    uint64_t length;
    ph_module_id module;
    uint16_t flags;
    uint16_t binding;
} ph_symbol;
#define PH_FRAME_RETURN 0x1U
#define PH_FRAME_INLINED 0x2U
#define PH_FRAME_KERNEL 0x4U
#define PH_FRAME_UNWOUND 0x8U
typedef struct ph_frame {
    uint32_t size;
    ph_frame_id id;
    uint64_t address;
    ph_module_id module;
    uint32_t flags;
} ph_frame;
typedef struct ph_source {
    uint32_t size;
    uint32_t line;
    const char *file;
    uint32_t column;
    uint32_t discriminator;
    uint32_t function_line;
    uint32_t reserved;
} ph_source;
#define PH_VIEW_NO_INLINES 0x1U
#define PH_VIEW_PERF 0x2U
#define PH_END_AS_RECORDED 0
#define PH_END_ROOT 1
#define PH_END_OF_COPY 2
#define PH_END_NO_UNWIND_DATA 3
#define PH_END_MAX_STACK 4
#define PERFHOST_ABI_RECORDING_H
#define PH_RECORDING_PIPE 0x1U
#define PH_RECORDING_DIRECTORY 0x2U
#define PH_RECORDING_COMPRESSED 0x4U
#define PH_RECORDING_SWAPPED 0x8U
#define PH_RECORDING_LIVE 0x10U
#define PH_RECORDING_ONE_OF_SEVERAL 0x20U
#define PH_RECORDING_IN_INTERVALS 0x40U
typedef struct ph_recording {
    uint32_t size;
    uint32_t flags;
    const char *path;
    const char *hostname;
    const char *os_release;
    const char *perf_version;
    const char *arch;
    const char *cpu_description;
    const char *cpu_id;
    const char *const *command;
    uint32_t command_count;
    uint32_t cpus_online;
    uint32_t cpus_available;
    int32_t clock_id;
    uint64_t wall_time_reference;
    uint64_t clock_time_reference;
    uint64_t first_sample_time;
    uint64_t last_sample_time;
    uint64_t memory_kilobytes;
    uint64_t lost_records;
    uint64_t lost_chunks;
    uint64_t lost_samples;
} ph_recording;
#define PH_EVENT_TYPE_HARDWARE 0
#define PH_EVENT_TYPE_SOFTWARE 1
#define PH_EVENT_TYPE_TRACEPOINT 2
#define PH_EVENT_TYPE_CACHE 3
#define PH_EVENT_TYPE_RAW 4
#define PH_EVENT_TYPE_BREAKPOINT 5
#define PH_EVENT_FREQUENCY 0x1U
#define PH_EVENT_EXCLUDES_USER 0x2U
#define PH_EVENT_EXCLUDES_KERNEL 0x4U
#define PH_EVENT_SWITCHES 0x8U
#define PH_EVENT_SYNTHESIZED 0x10U
#define PH_EVENT_OFF_CPU 0x20U
#define PH_EVENT_HYBRID 0x40U
#define PH_EVENT_REQUESTED 0x80U
#define PH_AUX_ACTION_START_PAUSED 0x1U
#define PH_AUX_ACTION_PAUSE 0x2U
#define PH_AUX_ACTION_RESUME 0x4U
typedef struct ph_event {
    uint32_t size;
    ph_event_id id;
    const char *name;
    const char *pmu;
    uint32_t type;
    uint32_t flags;
    uint64_t config;
    uint64_t period;
    uint64_t fields;
    ph_event_id leader;
    uint32_t aux_action;
    const uint8_t *attr;
    uint32_t attr_size;
    uint32_t kernel_id_count;
    const uint64_t *kernel_ids;
} ph_event;
#define PERFHOST_ABI_SAMPLE_H
#define PH_FIELD_IP 0x1ULL
#define PH_FIELD_TID 0x2ULL
#define PH_FIELD_TIME 0x4ULL
#define PH_FIELD_ADDR 0x8ULL
#define PH_FIELD_READ 0x10ULL
#define PH_FIELD_CALLCHAIN 0x20ULL
#define PH_FIELD_ID 0x40ULL
#define PH_FIELD_CPU 0x80ULL
#define PH_FIELD_PERIOD 0x100ULL
#define PH_FIELD_STREAM_ID 0x200ULL
#define PH_FIELD_RAW 0x400ULL
#define PH_FIELD_BRANCH_STACK 0x800ULL
#define PH_FIELD_REGS_USER 0x1000ULL
#define PH_FIELD_STACK_USER 0x2000ULL
#define PH_FIELD_WEIGHT 0x4000ULL
#define PH_FIELD_DATA_SRC 0x8000ULL
#define PH_FIELD_IDENTIFIER 0x10000ULL
#define PH_FIELD_TRANSACTION 0x20000ULL
#define PH_FIELD_REGS_INTR 0x40000ULL
#define PH_FIELD_PHYS_ADDR 0x80000ULL
#define PH_FIELD_AUX 0x100000ULL
#define PH_FIELD_CGROUP 0x200000ULL
#define PH_FIELD_DATA_PAGE_SIZE 0x400000ULL
#define PH_FIELD_CODE_PAGE_SIZE 0x800000ULL
#define PH_FIELD_WEIGHT_STRUCT 0x1000000ULL
#define PH_MODE_UNKNOWN 0
#define PH_MODE_KERNEL 1
#define PH_MODE_USER 2
#define PH_MODE_HYPERVISOR 3
#define PH_MODE_GUEST_KERNEL 4
#define PH_MODE_GUEST_USER 5
#define PH_BRANCH_TAKEN 0x1U
#define PH_BRANCH_CALL 0x2U
#define PH_BRANCH_RETURN 0x4U
#define PH_BRANCH_CONDITIONAL 0x8U
#define PH_BRANCH_SYSCALL 0x10U
#define PH_BRANCH_ASYNC 0x20U
#define PH_BRANCH_INTERRUPT 0x40U
#define PH_BRANCH_TX_ABORT 0x80U
#define PH_BRANCH_TRACE_BEGIN 0x100U
#define PH_BRANCH_TRACE_END 0x200U
#define PH_BRANCH_IN_TX 0x400U
#define PH_BRANCH_VM_ENTRY 0x800U
#define PH_BRANCH_VM_EXIT 0x1000U
typedef struct ph_branch {
    uint64_t from;
    uint64_t to;
    uint64_t details;
} ph_branch;
typedef struct ph_read_value {
    ph_event_id event;
    uint32_t reserved;
    uint64_t value;
    uint64_t lost;
} ph_read_value;
typedef struct ph_registers {
    uint64_t abi;
    uint64_t mask;
    const uint64_t *values;
} ph_registers;
typedef struct ph_sample {
    uint32_t size;
    ph_event_id event;
    ph_thread_id thread;
    ph_comm_id comm;
    uint64_t fields;
    uint64_t time;
    uint64_t ip;
    uint64_t addr;
    uint64_t period;
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    uint16_t misc;
    uint16_t mode;
    uint64_t id;
    uint64_t stream_id;
    const uint64_t *callchain;
    uint32_t callchain_count;
    uint32_t raw_size;
    const uint8_t *raw;
    const ph_branch *branches;
    const uint64_t *branch_counters;
    uint64_t branch_hardware_index;
    uint32_t branch_count;
    uint32_t read_count;
    const ph_read_value *reads;
    uint64_t time_enabled;
    uint64_t time_running;
    ph_registers user_registers;
    ph_registers interrupt_registers;
    const uint8_t *user_stack;
    uint64_t user_stack_size;
    const uint8_t *aux;
    uint64_t aux_size;
    uint64_t weight;
    uint64_t data_src;
    uint64_t transaction;
    uint64_t phys_addr;
    uint64_t cgroup;
    uint64_t data_page_size;
    uint64_t code_page_size;
    uint16_t weight2;
    uint16_t weight3;
    uint32_t branch_flags;
    const uint8_t *instruction;
    uint32_t instruction_size;
    uint32_t reserved;
} ph_sample;
typedef struct ph_output {
    char *cursor;
    char *end;
} ph_output;
#define PH_OUTPUT_ROOM 65536
#define PH_REQUEST_EVENT 1
#define PH_EVENT_FILTER_MARK " if "
#define PH_REQUEST_RECORD_ARGUMENT 2
#define PH_REQUEST_ITRACE 3
#define PH_REQUEST_FILE_ORDER 4
#define PH_REQUEST_PROBE 5
#define PH_REQUEST_PROBE_UNTIL_JUMP 6
#define PH_PROBE_STACK_FIELD "perfhost_stack"
#define PH_PROBE_CALLER_FIELD "perfhost_caller"
#define PH_PROBE_FUNCTION_FIELD "perfhost_function"
#define PH_PROBE_NAME_FIELD "perfhost_name"
#define PH_PROBE_LONGEST_NAME 512
#define PH_PROBE_ARGUMENT_FIELD "perfhost_arg"
#define PH_PROBE_RESULT_FIELD "perfhost_result"
#define PH_PROBE_GOROUTINE_FIELD "perfhost_goroutine"
#define PH_PROBE_STACK_TOP_FIELD "perfhost_stack_top"
#define PH_PROBE_STEPS_FIELD "perfhost_steps"
#define PH_PROBE_ENTRY 0x1U
#define PH_PROBE_ARRIVAL 0x2U
#define PH_PROBE_NOT_TAKEN 0x4U
#define PH_PROBE_REPEAT 0x8U
#define PH_PROBE_JUMP 0x10U
#define PH_PROBE_FOLLOWED 0x20U
#define PH_PROBE_UNFOLLOWED 0x40U
#define PH_PROBE_RETURN 0x80U
#define PH_PROBE_SHARED 0x100U
#define PH_PROBE_IN_CALLEE 0x200U
#define PH_NOTE_INCOMPLETE 0x1U
#define PH_NOTE_MISUSE 0x2U
struct ph_host {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    const char *version;
    const struct ph_trace_api *trace;
    const struct ph_counter_api *counters;
    ph_output *output;
    void (*make_room)(ph_host *host, uint64_t bytes);
    void (*write)(ph_host *host, const void *bytes, uint64_t count);
    const char *(*output_path)(ph_host *host);
    ph_status (*fail)(ph_host *host, ph_status status, const char *message);
    void (*note)(ph_host *host, uint32_t flags, const char *message);
    void *(*resize)(ph_host *host, void *memory, uint64_t bytes);
    const char *(*option)(ph_host *host, const char *name, uint32_t index);
    const char *const *(*command)(ph_host *host);
    void (*declare_fields)(ph_host *host, uint64_t needs, uint64_t wants);
    uint32_t (*request)(ph_host *host, uint32_t kind, const char *text);
    const ph_recording *(*recording)(ph_host *host);
    const uint8_t *(*feature)(ph_host *host, uint32_t bit, uint64_t *size);
    uint32_t (*event_count)(ph_host *host);
    const ph_event *(*event)(ph_host *host, ph_event_id event);
    const ph_sample *(*record_origin)(ph_host *host);
    uint32_t (*record_is_kept)(ph_host *host);
    const ph_thread *(*thread)(ph_host *host, ph_thread_id thread);
    uint32_t (*find_thread)(ph_host *host, int32_t tid, ph_thread_id *thread);
    const char *(*comm_name)(ph_host *host, ph_comm_id comm);
    const ph_module *(*module)(ph_host *host, ph_module_id module);
    const ph_symbol *(*symbol)(ph_host *host, ph_symbol_id symbol);
    const ph_frame *(*frame)(ph_host *host, ph_frame_id frame);
    ph_frame_id (*sample_frame)(ph_host *host, const ph_sample *sample);
    ph_frame_id (*address_frame)(ph_host *host, const ph_sample *sample, uint64_t address);
    ph_stack_id (*sample_stack)(ph_host *host, const ph_sample *sample);
    const ph_frame_id *(*stack_frames)(ph_host *host, ph_stack_id stack, uint32_t view, uint32_t *count);
    uint32_t (*stack_end)(ph_host *host, ph_stack_id stack);
    ph_symbol_id (*frame_symbol)(ph_host *host, ph_frame_id frame);
    ph_symbol_id (*frame_perf_symbol)(ph_host *host, ph_frame_id frame);
    const ph_frame_id *(*frame_inlines)(ph_host *host, ph_frame_id frame, uint32_t *count);
    const ph_source *(*frame_source)(ph_host *host, ph_frame_id frame);
    uint64_t (*frame_link_address)(ph_host *host, ph_frame_id frame);
    uint64_t (*read_code)(ph_host *host, ph_module_id module, uint64_t address, void *bytes, uint64_t count);
    const char *(*frame_perf_source_file)(ph_host *host, ph_frame_id frame);
    const void *(*extension)(ph_host *host, const char *name);
    const uint64_t *(*sample_addresses)(ph_host *host, const ph_sample *sample, uint32_t view);
};
#define PERFHOST_ABI_PLUGIN_H
#define PERFHOST_ABI_RECORDS_H
typedef struct ph_processed_file_header {
    uint64_t size;
    uint64_t data_size;
    uint64_t data_offset;
} ph_processed_file_header;
typedef struct ph_processed_event_header {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
} ph_processed_event_header;
#define PH_COMM_EXEC 0x1U
typedef struct ph_comm_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    int32_t pid;
    int32_t tid;
    ph_thread_id thread;
    ph_comm_id comm;
} ph_comm_record;
typedef struct ph_task_record {
    uint32_t size;
    ph_thread_id thread;
    const ph_sample *origin;
    int32_t pid;
    int32_t tid;
    int32_t parent_pid;
    int32_t parent_tid;
    uint64_t time;
} ph_task_record;
#define PH_MMAP_DETAILED 0x1U
#define PH_MMAP_DATA 0x2U
typedef struct ph_mmap_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    int32_t pid;
    int32_t tid;
    uint64_t start;
    uint64_t length;
    uint64_t file_offset;
    const char *path;
    ph_module_id module;
    uint32_t protection;
    uint32_t map_flags;
    uint32_t build_id_size;
    const uint8_t *build_id;
    uint32_t device_major;
    uint32_t device_minor;
    uint64_t inode;
    uint64_t inode_generation;
} ph_mmap_record;
#define PH_SWITCH_OUT 0x1U
#define PH_SWITCH_PREEMPTED 0x2U
#define PH_SWITCH_CPU_WIDE 0x4U
typedef struct ph_switch_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    int32_t other_pid;
    int32_t other_tid;
} ph_switch_record;
#define PH_LOST_SAMPLES 0x1U
typedef struct ph_lost_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    uint64_t id;
    uint64_t count;
} ph_lost_record;
#define PH_THROTTLE_ENDED 0x1U
typedef struct ph_throttle_record {
    uint32_t size;
    uint32_t flags;
    const ph_sample *origin;
    uint64_t time;
    uint64_t id;
    uint64_t stream_id;
} ph_throttle_record;
#define PH_AUX_UNKNOWN 0
#define PH_AUX_INTEL_PT 1
#define PH_AUX_INTEL_BTS 2
#define PH_AUX_CORESIGHT 3
#define PH_AUX_ARM_SPE 4
typedef struct ph_aux_record {
    uint32_t size;
    uint32_t kind;
    const uint8_t *data;
    uint64_t data_size;
    uint64_t offset;
    uint64_t reference;
    uint32_t buffer;
    int32_t tid;
    int32_t cpu;
    uint32_t reserved;
} ph_aux_record;
typedef struct ph_decode_error {
    uint32_t size;
    uint32_t code;
    const ph_sample *origin;
    const char *message;
} ph_decode_error;
#define PH_INTERVAL_LAST 0x1U
#define PH_INTERVAL_FOLLOWS_IN_OUTPUT 0x2U
#define PH_INTERVAL_FOLLOWED_IN_OUTPUT 0x4U
typedef struct ph_interval {
    uint32_t size;
    uint32_t flags;
    uint64_t number;
    uint64_t start;
    uint64_t end;
    uint64_t origin;
} ph_interval;
typedef struct ph_script {
    uint32_t size;
    uint32_t reserved;
    ph_status (*configure)(void *state, ph_host *host);
    ph_status (*begin)(void *state, ph_host *host);
    ph_status (*end)(void *state, ph_host *host);
    void (*destroy)(void *state, ph_host *host);
    ph_status (*process_file_header)(void *state, const ph_processed_file_header *header, ph_host *host);
    ph_status (*process_event_header)(void *state, const ph_processed_event_header *header, ph_host *host);
    ph_status (*process_event_raw_data)(void *state, const uint8_t *data, uint32_t size, ph_host *host);
    ph_status (*sample)(void *state, const ph_sample *sample, ph_host *host);
    ph_status (*comm)(void *state, const ph_comm_record *record, ph_host *host);
    ph_status (*fork)(void *state, const ph_task_record *record, ph_host *host);
    ph_status (*exit)(void *state, const ph_task_record *record, ph_host *host);
    ph_status (*mmap)(void *state, const ph_mmap_record *record, ph_host *host);
    ph_status (*context_switch)(void *state, const ph_switch_record *record, ph_host *host);
    ph_status (*lost)(void *state, const ph_lost_record *record, ph_host *host);
    ph_status (*throttle)(void *state, const ph_throttle_record *record, ph_host *host);
    ph_status (*aux)(void *state, const ph_aux_record *record, ph_host *host);
    ph_status (*decode_error)(void *state, const ph_decode_error *error, ph_host *host);
    ph_status (*save)(void *state, ph_host *host);
    ph_status (*merge)(void *state, const uint8_t *data, uint64_t size, uint32_t version, ph_host *host);
    ph_status (*run)(void *state, ph_host *host);
    ph_status (*finish)(void *state, ph_host *host);
    ph_status (*interval)(void *state, const ph_interval *interval, ph_host *host);
} ph_script;
#define PH_OPTION_FLAG 0
#define PH_OPTION_TEXT 1
#define PH_OPTION_INTEGER 2
#define PH_OPTION_CHOICE 3
#define PH_OPTION_DURATION 4
#define PH_OPTION_SHAPES_STATE 0x1U
#define PH_OPTION_RELATIVE_TIME 0x2U
typedef struct ph_option {
    const char *name;
    const char *help;
    const char *value_name;
    const char *default_value;
    uint32_t kind;
    uint16_t flags;
    uint8_t letter;
    uint8_t reserved;
} ph_option;
#define PH_PLUGIN_USES_SYMBOLS 0x1U
#define PH_PLUGIN_BINARY_OUTPUT 0x2U
#define PH_PLUGIN_APPENDS 0x4U
#define PH_PLUGIN_USES_LINES 0x8U
#define PH_NAME_SIZE 48
typedef struct ph_plugin {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    uint16_t required_minor;
    uint16_t reserved;
    uint32_t flags;
    char name[48];
    const char *summary;
    const char *description;
    const ph_script *script;
    uint64_t state_size;
    uint64_t needs;
    uint64_t wants;
    const ph_option *options;
    uint32_t option_size;
    uint32_t state_version;
} ph_plugin;
#define PH_ENTRY_NAME "perfhost_plugin"
#define PERFHOST_ABI_TOOLKIT_H
#define PERFHOST_ABI_AGGREGATES_H
#define PH_EXTENSION_AGGREGATES "aggregates/1"
#define PH_NO_VALUE 0x8000000000000000ULL
#define PH_MAX_COLUMNS 64
#define PH_COLUMN_INTEGER 1
#define PH_COLUMN_UNSIGNED 2
#define PH_COLUMN_ADDRESS 3
#define PH_COLUMN_TEXT 4
#define PH_COLUMN_EVENT 5
#define PH_COLUMN_COMM 6
#define PH_COLUMN_THREAD 7
#define PH_COLUMN_PROCESS 8
#define PH_COLUMN_MODULE 9
#define PH_COLUMN_SYMBOL 10
#define PH_COLUMN_STACK 11
#define PH_COLUMN_SYSCALL 12
#define PH_COLUMN_ERRNO 13
#define PH_COLUMN_SIGNAL 14
#define PH_COLUMN_FRAME 15
#define PH_COLUMN_LINE 16
#define PH_COLUMN_CGROUP 17
#define PH_COLUMN_DATA_SYMBOL 18
#define PH_COLUMN_DATA_OPERATION 19
#define PH_COLUMN_DATA_LEVEL 20
#define PH_COLUMN_DATA_HIT 21
#define PH_COLUMN_DATA_SNOOP 22
#define PH_COLUMN_DATA_TLB 23
#define PH_COLUMN_DATA_LOCK 24
#define PH_COLUMN_COUNT 32
#define PH_COLUMN_SUM 33
#define PH_COLUMN_MINIMUM 34
#define PH_COLUMN_MAXIMUM 35
#define PH_COLUMN_MEAN 36
#define PH_COLUMN_PERCENTILE 37
#define PH_COLUMN_HISTOGRAM 38
#define PH_COLUMN_AT_MAXIMUM 39
#define PH_COLUMN_SHARE 40
#define PH_COLUMN_COMPUTED 41
#define PH_COLUMN_RATIO 42
#define PH_COLUMN_RATE 43
#define PH_COLUMN_EVENT_SUM 44
#define PH_COLUMN_BUCKETS 45
#define PH_MAX_BUCKET_BOUNDS 500
#define PH_UNIT_NONE 0
#define PH_UNIT_NANOSECONDS 1
#define PH_UNIT_BYTES 2
#define PH_UNIT_MICROSECONDS 3
#define PH_UNIT_MILLISECONDS 4
#define PH_UNIT_SECONDS 5
#define PH_UNIT_PERCENT 6
#define PH_COLUMN_HIDDEN 0x1U
#define PH_COLUMN_SIGNED 0x2U
typedef struct ph_column {
    uint32_t kind;
    uint32_t reserved;
    const char *name;
    const char *of;
    uint32_t unit;
    uint32_t flags;
    double percentile;
} ph_column;
#define PH_CELL_BLANK 0
#define PH_CELL_UNSIGNED 1
#define PH_CELL_SIGNED 2
#define PH_CELL_REAL 3
#define PH_CELL_TEXT 4
typedef struct ph_cell {
    uint32_t size;
    uint32_t type;
    uint64_t integer;
    double real;
    const char *text;
} ph_cell;
typedef uint32_t ph_aggregate_id;
typedef struct ph_aggregates_api {
    uint32_t size;
    uint32_t reserved;
    ph_aggregate_id (*create)(ph_host *host, const char *name, const ph_column *columns, uint32_t count);
    void (*set_sort)(ph_host *host, ph_aggregate_id aggregate, const char *columns);
    void (*set_top)(ph_host *host, ph_aggregate_id aggregate, uint64_t rows);
    void (*set_hidden)(ph_host *host, ph_aggregate_id aggregate, uint32_t hidden);
    uint64_t (*text_key)(ph_host *host, const char *text);
    void (*add)(ph_host *host, ph_aggregate_id aggregate, const uint64_t *inputs, uint32_t count, uint64_t times);
    uint64_t (*row_count)(ph_host *host, ph_aggregate_id aggregate);
    uint64_t (*top_count)(ph_host *host, ph_aggregate_id aggregate);
    const ph_cell *(*cell)(ph_host *host, ph_aggregate_id aggregate, uint64_t row, const char *column);
    void (*set_cell)(ph_host *host, ph_aggregate_id aggregate, uint64_t row, const char *column, double value);
    void (*print)(ph_host *host);
    void (*add_exact)(ph_host *host, ph_aggregate_id aggregate, const uint64_t *inputs, uint32_t count, uint64_t times,
                      uint64_t missing);
    void (*set_buckets)(ph_host *host, ph_aggregate_id aggregate, const char *column, const uint64_t *bounds,
                        uint32_t count);
    const char *(*key_name)(ph_host *host, uint32_t kind, uint64_t input);
} ph_aggregates_api;
#define PERFHOST_ABI_CALLS_H
#define PERFHOST_ABI_FILES_H
#define PH_EXTENSION_FILES "files/1"
#define PH_FILE_NONE 0
#define PH_FILE_UNKNOWN 1
#define PH_FILE_PATH 2
#define PH_FILE_SOCKET 3
#define PH_FILE_PIPE 4
#define PH_FILE_OTHER 5
#define PH_FILE_CUT 0x1U
#define PH_FILE_RELATIVE 0x2U
typedef struct ph_file {
    uint32_t size;
    uint32_t kind;
    uint64_t key;
    const char *name;
    uint32_t flags;
    uint32_t reserved;
} ph_file;
typedef struct ph_files_api {
    uint32_t size;
    uint32_t reserved;
    void (*track)(ph_host *host);
    const ph_file *(*find)(ph_host *host, int32_t descriptor);
} ph_files_api;
#define PERFHOST_ABI_TRACE_H
#define PH_TYPE_INT8 1
#define PH_TYPE_UINT8 2
#define PH_TYPE_INT16 3
#define PH_TYPE_UINT16 4
#define PH_TYPE_INT32 5
#define PH_TYPE_UINT32 6
#define PH_TYPE_INT64 7
#define PH_TYPE_UINT64 8
#define PH_TYPE_STRING 9
#define PH_TYPE_ARRAY 10
#define PH_TYPE_INT64_POINTER 11
#define PH_TYPE_UINT64_POINTER 12
typedef struct ph_trace_array {
    uint32_t size;
    uint32_t count;
    const void *elements;
    uint32_t element_size;
    uint32_t is_signed;
} ph_trace_array;
#define PH_TRACE_OPTIONAL 0x1U
typedef struct ph_trace_parameter {
    const char *name;
    uint32_t type;
    uint32_t flags;
} ph_trace_parameter;
typedef struct ph_trace_handler {
    uint32_t size;
    uint32_t flags;
    const char *event;
    void (*function)(void);
    const ph_trace_parameter *parameters;
    uint32_t parameter_count;
    uint32_t reserved;
} ph_trace_handler;
typedef struct ph_trace_field {
    uint32_t size;
    ph_event_id event;
    const char *name;
    const char *declaration;
    uint32_t type;
    uint32_t is_common;
} ph_trace_field;
typedef struct ph_trace_api {
    uint32_t size;
    uint32_t reserved;
    ph_status (*add_handler)(ph_host *host, const ph_trace_handler *handler);
    uint32_t (*field_count)(ph_host *host, ph_event_id event);
    const ph_trace_field *(*field_at)(ph_host *host, ph_event_id event, uint32_t index);
    const ph_trace_field *(*find_field)(ph_host *host, ph_event_id event, const char *name);
    uint64_t (*read_integer)(ph_host *host, const ph_trace_field *field, const ph_sample *sample);
    const char *(*read_string)(ph_host *host, const ph_trace_field *field, const ph_sample *sample);
    const ph_trace_array *(*read_array)(ph_host *host, const ph_trace_field *field, const ph_sample *sample);
    const char *(*value_name)(ph_host *host, const ph_trace_field *field, uint64_t value);
    const char *(*format)(ph_host *host, const ph_sample *sample, uint32_t *length);
} ph_trace_api;
#define PH_EXTENSION_CALLS "calls/1"
#define PH_CALL_RETURNED 0
#define PH_CALL_NO_BEGINNING 1
#define PH_CALL_ACROSS_LOSS 2
#define PH_CALL_NO_END 3
#define PH_CALL_THREAD_EXITED 4
#define PH_CALL_STILL_OPEN 5
#define PH_CALL_UNWOUND 6
#define PH_CALL_JUMPED 7
#define PH_CALL_HAS_ARGUMENTS 0x1U
#define PH_CALL_HAS_RESULT 0x2U
#define PH_CALL_FAILED 0x4U
#define PH_CALL_WAS_UNDER_WAY 0x8U
#define PH_CALL_ARGUMENTS 6
#define PH_MAX_CALL_PARAMETERS 8
typedef struct ph_call {
    uint32_t size;
    uint16_t status;
    uint16_t flags;
    const char *name;
    uint64_t key;
    uint64_t begin;
    uint64_t end;
    uint64_t duration;
    ph_thread_id thread;
    ph_comm_id comm;
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    ph_stack_id stack;
    int64_t result;
    uint64_t arguments[6];
    uint64_t bytes_read;
    uint64_t bytes_written;
    const ph_file *file;
    const ph_file *target;
    const ph_sample *sample;
    const uint64_t *values;
} ph_call;
#define PH_CALLS_STACK 0x1U
#define PH_CALLS_FILES 0x2U
#define PH_CALLS_RESULT_ONLY 0x4U
#define PH_CALLS_END_OPTIONAL 0x8U
#define PH_CALLS_UNTIL_JUMP 0x10U
#define PH_CALLS_FAILED_ONLY 0x20U
typedef struct ph_call_handler {
    uint32_t size;
    uint32_t flags;
    const char *syscalls;
    const char *probe;
    const char *begin;
    const char *end;
    const char *key;
    ph_status (*function)(void *state, const ph_call *call, ph_host *host);
    const ph_trace_parameter *parameters;
    uint32_t parameter_count;
    uint32_t reserved;
} ph_call_handler;
typedef struct ph_calls_api {
    uint32_t size;
    uint32_t reserved;
    ph_status (*add_handler)(ph_host *host, const ph_call_handler *handler);
} ph_calls_api;
#define PERFHOST_ABI_LOCALS_H
#define PH_EXTENSION_LOCALS "locals/1"
#define PH_PER_THREAD 1
#define PH_PER_PROCESS 2
#define PH_PER_CPU 3
#define PH_LOCALS_INHERITED 0x1U
#define PH_LOCALS_END_AT_EXEC 0x2U
#define PH_MAX_LOCAL_SIZE 65536
#define PH_LOCAL_EXITED 0
#define PH_LOCAL_EXEC 1
#define PH_LOCAL_RECORDING_ENDED 2
typedef struct ph_ended_local {
    uint32_t size;
    uint32_t cause;
    uint64_t time;
    ph_thread_id thread;
    ph_comm_id comm;
    int32_t cpu;
    uint32_t reserved;
    void *value;
} ph_ended_local;
typedef uint64_t ph_locals_id;
typedef struct ph_locals_api {
    uint32_t size;
    uint32_t reserved;
    ph_locals_id (*create)(ph_host *host, uint32_t owner, uint32_t flags, uint32_t size);
    void *(*get)(ph_host *host, ph_locals_id locals, uint32_t size);
    void (*set_end_handler)(ph_host *host, ph_locals_id locals,
                            ph_status (*function)(void *state, const ph_ended_local *local, ph_host *host));
} ph_locals_api;
#define PERFHOST_ABI_PROFILES_H
#define PERFHOST_ABI_PROFILE_TABLES_H
#define PH_TABLES_SORTED 0x1U
#define PH_TABLES_JOIN_CPUS 0x2U
#define PH_TABLES_JOIN_RECORDINGS 0x4U
#define PH_TABLES_JOIN_STEPS 0x8U
#define PH_TABLES_PREFER_COUNTS 0x10U
#define PH_TABLES_NOTE_LEFT_OUT 0x20U
#define PH_PROFILE_EVENT_MEASURE 0x1U
#define PH_PROFILE_EVENT_CPU_TIME 0x2U
#define PH_PROFILE_EVENT_WALL_TIME 0x4U
typedef struct ph_profile_event {
    uint32_t name;
    uint32_t flags;
    uint32_t unit;
    uint32_t reserved;
    uint64_t samples;
    uint64_t sampled_period;
} ph_profile_event;
#define PH_PLACE_KERNEL 0x1U
#define PH_PLACE_INLINED 0x2U
#define PH_PLACE_IN_FILE 0x4U
#define PH_PLACE_UNNAMED 0x8U
typedef struct ph_profile_place {
    const char *label;
    uint32_t flags;
    uint32_t function;
    uint32_t module;
    uint32_t build_id;
    uint32_t linkage_name;
    uint32_t file;
    uint32_t line;
    uint32_t function_line;
    uint64_t address;
    uint64_t code_offset;
} ph_profile_place;
typedef struct ph_profile_labels {
    uint32_t event;
    uint32_t comm;
    uint32_t flags;
    uint32_t unit;
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    int32_t step;
    int64_t recording;
} ph_profile_labels;
typedef struct ph_profile_cost {
    uint32_t labels;
    uint32_t stack;
    uint64_t samples;
    uint64_t period;
    double variance;
} ph_profile_cost;
typedef struct ph_profile_tables {
    uint32_t size;
    uint32_t flags;
    const char *const *strings;
    const ph_profile_event *events;
    const ph_profile_place *places;
    const ph_profile_labels *labels;
    const ph_profile_cost *costs;
    const uint32_t *stack_places;
    const uint64_t *stack_ends;
    uint32_t string_count;
    uint32_t event_count;
    uint32_t place_count;
    uint32_t labels_count;
    uint32_t cost_count;
    uint32_t stack_count;
    uint32_t event_size;
    uint32_t place_size;
    uint32_t labels_size;
    uint32_t cost_size;
    uint64_t recordings;
    uint64_t base_recordings;
    double missed_share;
    double base_missed_share;
    double base_scale;
    uint64_t duration;
    uint64_t step;
    uint32_t first_step;
    uint32_t end_step;
} ph_profile_tables;
#define PH_EXTENSION_PROFILES "profiles/1"
#define PH_PROFILE_BY_THREAD 0x1U
#define PH_PROFILE_BY_LINE 0x2U
#define PH_PROFILE_BY_CPU 0x4U
#define PH_PROFILE_BY_RECORDING 0x8U
#define PH_PROFILE_BY_TIME 0x10U
#define PH_PROFILE_STEP_RANGES 0x20U
#define PH_PROFILE_HIDES_NAMES 0x100U
#define PH_PROFILE_HIDES_CALLERS 0x200U
#define PH_PROFILE_FORMAT_FOLDED 1
#define PH_PROFILE_FORMAT_HTML 2
#define PH_PROFILE_FORMAT_SVG 3
#define PH_PROFILE_FORMAT_PPROF 4
#define PH_FOLDED_PID 0x1U
#define PH_FOLDED_TID 0x2U
#define PH_FOLDED_NO_COMM 0x4U
#define PH_FOLDED_MARK_KERNEL 0x8U
#define PH_FOLDED_TIDY_JAVA 0x10U
#define PH_FOLDED_MODULES 0x20U
#define PH_MAX_PROFILE_STEPS 0x1000000
#define PH_PROFILE_COUNTS_SAMPLES 0x1U
#define PH_PROFILE_WALL_TIME 0x2U
typedef struct ph_profile_summary {
    uint32_t size;
    uint32_t unit;
    const char *event;
    uint64_t stack_count;
    uint64_t frame_count;
    uint64_t weight;
    uint64_t recordings;
    uint64_t base_weight;
    uint64_t base_recordings;
    uint32_t first_step;
    uint32_t end_step;
    uint32_t flags;
    uint32_t reserved;
    double missed_share;
    double base_missed_share;
    uint64_t step_origin;
} ph_profile_summary;
#define PH_STACK_IN_BASE 0x1U
#define PH_STACK_OFF_CPU 0x2U
#define PH_STACK_PERIODIC 0x4U
#define PH_STACK_PREEMPTED 0x8U
#define PH_STACK_OF_MEASURE 0x10U
typedef struct ph_profile_stack {
    uint32_t size;
    uint32_t flags;
    const char *comm;
    const uint32_t *frames;
    uint32_t frame_count;
    int32_t pid;
    int32_t tid;
    int32_t cpu;
    int32_t step;
    uint32_t reserved;
    uint64_t samples;
    uint64_t weight;
    double variance;
    int64_t recording;
    uint64_t step_count;
} ph_profile_stack;
typedef struct ph_profile_frame {
    uint32_t size;
    uint32_t flags;
    const char *function;
    const char *label;
    const char *module;
    const char *file;
    uint32_t line;
    uint32_t function_line;
} ph_profile_frame;
typedef uint32_t ph_measure_id;
typedef struct ph_profiles_api {
    uint32_t size;
    uint32_t reserved;
    ph_measure_id (*create_measure)(ph_host *host, const char *name, uint32_t unit);
    void (*add)(ph_host *host, ph_measure_id measure, ph_thread_id thread, ph_comm_id comm, ph_stack_id stack,
                uint64_t weight);
    void (*group_by)(ph_host *host, uint32_t keys);
    void (*set_step)(ph_host *host, uint64_t nanoseconds);
    void (*set_default_format)(ph_host *host, uint32_t format);
    void (*write)(ph_host *host, uint32_t format, uint32_t style);
    const ph_profile_summary *(*summary)(ph_host *host);
    const ph_profile_stack *(*stack)(ph_host *host, uint64_t index);
    const ph_profile_frame *(*frame)(ph_host *host, uint64_t index);
    const ph_profile_tables *(*tables)(ph_host *host, uint32_t flags, uint64_t shortest_step);
    void (*keep_main_event)(ph_host *host, uint64_t *samples, uint32_t count, uint32_t flags);
} ph_profiles_api;
#define PERFHOST_ABI_SOURCES_H
#define PH_EXTENSION_SOURCES "sources/1"
#define PH_SOURCE_UNKNOWN 0
#define PH_SOURCE_FITS 1
#define PH_SOURCE_NEWER 2
#define PH_SOURCE_DIFFERS 3
typedef struct ph_sources_api {
    uint32_t size;
    uint32_t reserved;
    void (*keep_in_states)(ph_host *host);
    uint32_t (*check)(ph_host *host, const char *module, const char *file, const char *path);
} ph_sources_api;
#define PERFHOST_ABI_SPANS_H
#define PH_EXTENSION_SPANS "spans/1"
#define PH_SPANS_ANY_THREAD 0x1U
#define PH_SPANS_NESTED 0x2U
#define PH_SPANS_STACK 0x4U
#define PH_SPANS_DROP_UNFINISHED 0x8U
#define PH_SPANS_FILTER_AT_END 0x10U
#define PH_SPANS_IGNORE_LOSSES 0x20U
#define PH_SPANS_PER_PROCESS 0x40U
#define PH_MAX_SPAN_PAYLOAD 65536
#define PH_SPAN_PAIRED 0
#define PH_SPAN_NO_BEGINNING 1
#define PH_SPAN_ACROSS_LOSS 2
#define PH_SPAN_NO_END 3
#define PH_SPAN_THREAD_EXITED 4
#define PH_SPAN_STILL_OPEN 5
typedef struct ph_span {
    uint32_t size;
    uint32_t status;
    uint64_t key;
    uint64_t begin;
    uint64_t end;
    uint64_t duration;
    ph_thread_id thread;
    ph_comm_id comm;
    int32_t tid;
    ph_stack_id stack;
    void *payload;
} ph_span;
typedef struct ph_task {
    uint32_t size;
    uint32_t index;
    int32_t tid;
    ph_comm_id comm;
    ph_thread_id thread;
} ph_task;
typedef uint64_t ph_spans_id;
typedef struct ph_spans_api {
    uint32_t size;
    uint32_t reserved;
    ph_spans_id (*create)(ph_host *host, uint32_t flags, uint32_t payload_size);
    void (*begin)(ph_host *host, ph_spans_id spans, const ph_sample *sample, uint64_t key, const void *payload,
                  uint32_t payload_size);
    const ph_span *(*end)(ph_host *host, ph_spans_id spans, const ph_sample *sample, uint64_t key);
    const ph_span *(*find)(ph_host *host, ph_spans_id spans, const ph_sample *sample, uint64_t key);
    void (*cancel)(ph_host *host, ph_spans_id spans, const ph_sample *sample, uint64_t key);
    const ph_span *(*unfinished)(ph_host *host, ph_spans_id spans);
    const ph_task *(*select_task)(ph_host *host, int32_t tid, const char *comm);
    uint32_t (*is_reported)(ph_host *host);
    void (*set_unfinished_handler)(ph_host *host, ph_spans_id spans,
                                   ph_status (*function)(void *state, const ph_span *span, ph_host *host));
    const ph_task *(*find_task)(ph_host *host, int32_t tid, const char *comm);
} ph_spans_api;
#define PERFHOST_ABI_SYSTEM_NAMES_H
#define PH_EXTENSION_SYSTEM_NAMES "system-names/1"
typedef struct ph_system_names_api {
    uint32_t size;
    uint32_t reserved;
    const char *(*syscall_name)(ph_host *host, int64_t number);
    const char *(*errno_name)(ph_host *host, int64_t number);
    const char *(*signal_name)(ph_host *host, int64_t number);
    void (*set_architecture)(ph_host *host, const char *architecture);
} ph_system_names_api;
#define PH_PLUGIN_AGGREGATES 0x100U
#define PH_PLUGIN_PROFILES 0x200U
#define PH_PLUGIN_SAMPLE_PROFILE 0x400U
#define PH_PLUGIN_BASE_PROFILE 0x800U
#define PH_PLUGIN_NEEDS_BASE 0x1000U
#define PERFHOST_COUNTERS_H
__attribute__((visibility("default"))) const ph_counter_api *perfhost_counter_api(void);
#define PERFHOST_NEW_SCRIPT_H
struct processed_file_header {
    uint64_t size;
    uint64_t data_size;
    uint64_t data_offset;
};
struct processed_event_header {
    uint32_t type;
    uint16_t misc;
    uint16_t size;
};
struct new_script {
    char *file;
    void *handle;
    void (*begin)(void *data, void *ctx);
    void (*end)(void *data, void *ctx);
    int (*process_file_header)(void *data, void *ctx);
    int (*process_event_header)(void *data, void *ctx);
    int (*process_event_raw_data)(void *data, int size, void *ctx);
};
void initialize_new_script(struct new_script *script);
#define PERFHOST_ABI_READER_H
#define PH_READ_NO_INLINES 0x1U
#define PH_READ_NO_DEMANGLE 0x2U
#define PH_READ_FILE_ORDER 0x4U
#define PH_READ_NO_ITRACE 0x8U
#define PH_READ_RAW 0x10U
#define PH_READ_AUX 0x20U
#define PH_READ_DROPPED 0x40U
typedef struct ph_read_options {
    uint32_t size;
    uint32_t flags;
    const char *event;
    const char *pid;
    const char *tid;
    const char *comms;
    const char *cpu;
    const char *time;
    const char *dsos;
    const char *symbols;
    const char *in_stack;
    const char *symfs;
    const char *kallsyms;
    const char *vmlinux;
    const char *buildid_dir;
    const char *jit_dir;
    const char *itrace;
    uint32_t max_stack;
    uint32_t threads;
} ph_read_options;
#define PH_RECORD_SAMPLE 0
#define PH_RECORD_COMM 1
#define PH_RECORD_FORK 2
#define PH_RECORD_EXIT 3
#define PH_RECORD_MMAP 4
#define PH_RECORD_CONTEXT_SWITCH 5
#define PH_RECORD_LOST 6
#define PH_RECORD_THROTTLE 7
#define PH_RECORD_AUX 8
#define PH_RECORD_DECODE_ERROR 9
#define PH_RECORD_RAW 10
#define PH_RECORD_PAUSE 11
#define PH_DROPPED_BY_FILTER 0x1U
typedef union ph_record_data {
    const ph_sample *sample;
    const ph_comm_record *comm;
    const ph_task_record *task;
    const ph_mmap_record *mmap;
    const ph_switch_record *context_switch;
    const ph_lost_record *lost;
    const ph_throttle_record *throttle;
    const ph_aux_record *aux;
    const ph_decode_error *decode_error;
    const ph_processed_event_header *raw;
} ph_record_data;
typedef struct ph_record {
    uint32_t size;
    uint16_t kind;
    uint16_t flags;
    ph_record_data as;
} ph_record;
#define PH_READ_ERROR_FAILED 0
#define PH_READ_ERROR_MISUSED 1
#define PH_READ_ERROR_DAMAGED 2
typedef struct ph_read_error {
    uint32_t size;
    uint32_t kind;
    const char *message;
} ph_read_error;
#define PH_GAP_OTHER 0
#define PH_GAP_LEFT_OUT 1
#define PH_GAP_DAMAGED 2
#define PH_GAP_DAMAGED_HEADER 3
#define PH_GAP_FILE_CHANGED 4
#define PH_GAP_LOST 5
#define PH_GAP_THROTTLED 6
#define PH_GAP_LATE_RECORDS 7
#define PH_GAP_UNKNOWN_RECORDS 8
#define PH_GAP_MISSING_MAPPINGS 9
#define PH_GAP_NO_SYMBOLS 10
#define PH_GAP_MISSING_NAMES 11
#define PH_GAP_UNREADABLE_DEBUG_DATA 12
#define PH_GAP_CUT_STACKS 13
#define PH_GAP_SKIPPED_CALLERS 14
#define PH_GAP_UNDECODED_TRACE 15
#define PH_GAP_TRACE_ERRORS 16
#define PH_GAP_UNMATCHED_NAME 17
#define PH_GAP_NOTHING_KEPT 18
#define PH_GAP_SHARED_CODE 19
#define PH_GAP_UNFINISHED_SPANS 20
#define PH_GAP_SHORT_PAYLOAD 21
#define PH_GAP_PLUGIN_NOTE 22
#define PH_GAP_MISSING_CALLS 23
#define PH_GAP_UNKNOWN_FILES 24
#define PH_OWNER_RECORDING 0
#define PH_OWNER_MODULE 1
#define PH_OWNER_PLUGIN 2
#define PH_GAP_HAS_SHARE 0x1U
typedef struct ph_gap {
    uint32_t size;
    uint32_t code;
    uint32_t owner_kind;
    uint32_t flags;
    const char *name;
    const char *owner;
    const char *subject;
    uint64_t samples;
    double share;
    uint64_t amounts[3];
    const char *message;
    const char *cure;
} ph_gap;
typedef struct ph_recording_reader ph_recording_reader;
#pragma GCC visibility push(default)
ph_recording_reader *ph_recording_open(const char *path, const ph_read_options *options);
void ph_recording_close(ph_recording_reader *reader);
const ph_record *ph_recording_next(ph_recording_reader *reader);
const ph_sample *ph_recording_next_sample(ph_recording_reader *reader);
const ph_read_error *ph_recording_error(ph_recording_reader *reader);
const ph_gap *const *ph_recording_gaps(ph_recording_reader *reader, size_t *count);
ph_host *ph_recording_host(ph_recording_reader *reader);
void ph_catch_file_faults(void);
#pragma GCC visibility pop
