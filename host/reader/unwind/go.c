/* Go's functions preserve no register, so its rules recover only the stack pointer and the return address. */
#include "unwind/go.h"

#include <dwarf.h>

#include "binary/binary_private.h"

enum {
    /* Where the return address is while `syscall.rawVforkSyscall` and `runtime.asyncPreempt` have popped it. */
    X86_64_R12 = 12,
    ARM64_R27 = 27,
    /* Below an interrupted arm64 frame, the handler keeps the link register in this many bytes. */
    ARM64_INJECTED_SIZE = 16,
};

static bool is(const struct go_frame *frame, const char *function)
{
    return strcmp(frame->function, function) == 0;
}

enum go_role go_role_of(const struct go_frame *frame)
{
    /* Of two functions with one name, the one that is not assembly is a wrapper. */
    if (!(frame->flags & GO_ASSEMBLY))
        return is(frame, "runtime.sigpanic") ? GO_INJECTED : GO_PLAIN;
    if (is(frame, "runtime.asyncPreempt") || is(frame, "runtime.sigpanic0") || is(frame, "runtime.debugCallV2"))
        return GO_INJECTED;
    /* The kernel's signal frame lies above the first. The second leaves a frame that leads on from either stack. */
    if (is(frame, "runtime.sigtramp") || is(frame, "runtime.cgocallback"))
        return GO_PLAIN;
    if (frame->flags & GO_TOP_FRAME || (starts_with(frame->function, "_rt0_") && !strstr(frame->function, "_lib")))
        return GO_ROOT;
    if (!(frame->flags & GO_WRITES_STACK_POINTER))
        return GO_PLAIN;
    if (is(frame, "runtime.mcall") || is(frame, "gogo"))
        return GO_SCHEDULER;
    return starts_with(frame->function, "runtime.morestack") ? GO_GROWTH : GO_SWITCH;
}

bool module_has_go_table(struct symbolizer *symbolizer, const struct module *module)
{
    const struct binary *binary = symbolizer_binary(symbolizer, module);
    return binary && binary_go_table(binary)->function_count;
}

bool go_frame_in_module(struct symbolizer *symbolizer, const struct module *module, uint64_t address,
                        struct go_frame *frame)
{
    const struct binary *binary = symbolizer_binary(symbolizer, module);
    uint64_t link_address;
    return binary && symbolizer_link_address(symbolizer, module, address, &link_address) &&
           go_table_frame(binary_go_table(binary), link_address, frame);
}

static void cut(struct rule *rule, uint32_t end)
{
    rule->flags = RULE_CUT;
    rule->end = end;
}

/* On x86 the return address lies above the frame, and on arm64 at the bottom of what the prologue took. */
static void follow_size(const struct architecture *architecture, const struct go_frame *frame, struct rule *rule)
{
    const int32_t pushed = has_link_register(architecture) ? 0 : architecture->word_size;
    rule->cfa_offset = frame->size + pushed;
    if (pushed || frame->size)
        rule_save(rule, architecture->return_register, pushed ? -pushed : -MAX(frame->prologue_size, 0));
    else
        rule->flags = RULE_IN_LINK_REGISTER;
}

static void follow_arm64_injection(const struct architecture *architecture, int32_t size, struct arena *arena,
                                   struct rule *rule)
{
    rule->cfa_offset = size + ARM64_INJECTED_SIZE;
    rule->return_register = architecture->program_counter;
    rule_save(rule, ARM64_LINK_REGISTER, -ARM64_INJECTED_SIZE);
    if (size) {
        rule_save(rule, architecture->program_counter, -rule->cfa_offset);
        return;
    }
    static const uint8_t link_register[] = {DW_OP_reg30};
    struct computations *computations = arena_allocate(arena, sizeof *computations + sizeof *computations->registers);
    computations->registers[computations->count++] =
        (struct computed_register){{link_register, sizeof link_register}, architecture->program_counter};
    rule->computations = computations;
}

static void follow_popped_address(const struct architecture *architecture, const struct go_frame *frame,
                                  struct rule *rule)
{
    if (architecture->machine == EM_X86_64 && is(frame, "syscall.rawVforkSyscall")) {
        rule->return_register = X86_64_R12;
    } else if (architecture->machine == EM_AARCH64 && is(frame, "runtime.asyncPreempt")) {
        rule->return_register = ARM64_R27;
        rule->flags = RULE_INJECTED;
    } else {
        cut(rule, END_GO_UNLINKED);
    }
}

/* The frame size says nothing once the stack pointer was written. A frame pointer that C code has preserved still
 * leads to the caller, which is in the copy if the function stayed on its stack, as the scheduler does for the time. */
static void follow_switch(const struct architecture *architecture, const struct go_frame *frame, bool interrupted,
                          struct rule *rule)
{
    const bool is_arm64 = architecture->machine == EM_AARCH64;
    if (architecture->machine == EM_386 || (is_arm64 && is(frame, "runtime.asmcgocall"))) {
        cut(rule, END_GO_UNLINKED);
    } else if (interrupted || frame->size <= 0 || is(frame, "runtime.systemstack")) {
        cut(rule, END_GO_SWITCHED);
    } else {
        follow_size(architecture, frame, rule);
        rule->cfa_register = architecture->frame_pointer;
        rule->cfa_offset = architecture->word_size + (is_arm64 ? frame->prologue_size : architecture->word_size);
        rule->flags = RULE_FRAME_POINTER;
        rule->end = END_GO_SWITCHED;
    }
}

bool go_rule(const struct binary *binary, const struct architecture *architecture, const struct code_place *place,
             struct arena *arena, struct rule *rule)
{
    enum { LARGEST_FRAME = 1 << 30 };
    struct go_frame frame;
    const struct go_table *go = binary_go_table(binary);
    if (!go->function_count || binary_machine(binary) != architecture->machine ||
        !go_table_frame(go, place->link_address, &frame) || MAX(frame.size, frame.prologue_size) > LARGEST_FRAME)
        return false;
    *rule =
        (struct rule){.cfa_register = architecture->stack_pointer, .return_register = architecture->return_register};
    const enum go_role role = go_role_of(&frame);
    const bool has_started = frame.offset || !place->interrupted;
    if (role == GO_ROOT) {
        rule->flags = RULE_ROOT;
    } else if (architecture->machine == EM_X86_64 && starts_with(frame.function, "runtime.sigreturn")) {
        guess_signal_frame(architecture, rule);
    } else if (role == GO_SWITCH && has_started) {
        follow_switch(architecture, &frame, place->interrupted, rule);
    } else if ((role == GO_SCHEDULER || role == GO_GROWTH) && has_started) {
        cut(rule, role == GO_SCHEDULER ? END_GO_SCHEDULER : END_GO_UNLINKED);
    } else if (frame.size < 0) {
        follow_popped_address(architecture, &frame, rule);
    } else if (has_link_register(architecture) && !frame.size && !place->interrupted) {
        /* It has called without a frame, and so moved its return address to some other register. */
        cut(rule, END_GO_UNLINKED);
    } else {
        if (role == GO_INJECTED && has_link_register(architecture))
            follow_arm64_injection(architecture, frame.size, arena, rule);
        else
            follow_size(architecture, &frame, rule);
        rule->flags |= role == GO_INJECTED ? RULE_INJECTED : is(&frame, "runtime.sigtramp") ? RULE_GO_HANDLER : 0;
        rule->flags |= RULE_HAS_CALLER;
    }
    return true;
}
